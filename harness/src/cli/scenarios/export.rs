//! `kuberepro export`

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use miette::miette;

use super::SelectingOne;
use crate::cli::{Error, Exit, Stdout};
use crate::plan::Withheld;
use crate::{export, progress};

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    selecting: SelectingOne,

    /// The folder to write [default: the scenario's name and "-kind"]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn run(self) -> Result<Exit, Error> {
        let scenario = self.selecting.scenario()?;
        let (withheld, case) = Withheld::secrets_of(&scenario, &self.selecting.case(&scenario)?)?;
        let mut files =
            export::files(&case).map_err(|why| Error::BadInput(miette!("cannot export this case: {why}")))?;
        let variables = export::ask_for_secrets(&mut files, &withheld);
        let name = || format!("{}-kind", case.scenario.file_stem().unwrap_or_default().display()).into();
        let folder = self.out.unwrap_or_else(name);
        if let Some(taken) = files.iter().map(|file| folder.join(&file.name)).find(|path| path.exists()) {
            let help = "move it, or choose another folder with --out";
            return Err(Error::BadInput(miette!(help = help, "{} exists already", taken.display())));
        }
        for export::File { name, text } in &files {
            let (path, mode) = (folder.join(name), if text.starts_with("#!") { 0o777 } else { 0o666 });
            fs::create_dir_all(&folder)
                .and_then(|()| File::options().write(true).create_new(true).mode(mode).open(&path))
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map_err(Error::unwritable(&path))?;
            writeln!(Stdout, "{}", path.display())?;
        }
        if !variables.is_empty() {
            progress::tell(&format!("The script takes its secrets from the environment: {}", variables.join(", ")));
        }
        Ok(Exit::Passed)
    }
}
