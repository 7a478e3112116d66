//! The arguments that choose cases, for every command that takes scenarios.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use miette::miette;
use regex::Regex;

use crate::cli::Error;
use crate::engine::Command;
use crate::plan::{self, Case, Plan, Selection, Shard};
use crate::progress;
use crate::scenario::{self, Scenario};
use crate::triage::secrets::{SECRET, is_given_secret, mask_secrets};

#[derive(Clone, Debug, clap::Args)]
pub struct Selecting {
    /// Scenario files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub setting: Setting,

    /// Take only the cases whose "SCENARIO CASE" matches this regular expression (repeatable)
    #[arg(long, value_name = "PATTERN")]
    filter: Vec<Regex>,

    /// Leave out the cases that match this one (repeatable)
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<Regex>,

    /// Take the controls instead of the cases
    #[arg(long)]
    pub control: bool,

    /// Take only part I of N; cases that share an image stay together
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Setting {
    /// Narrow an axis to this value, or set the image, the runtime or a variable (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

impl Selecting {
    /// The chosen cases, of which a shard may have none. Warnings go to standard error.
    pub fn cases(&self) -> Result<Vec<Case>, Error> {
        let selection = Selection { set: self.setting.set.clone(), controls: self.control };
        let mut cases = warned(plan::load_and_plan(&self.paths, &selection)?);
        let matches = |patterns: &[Regex], case: &Case| {
            patterns.iter().any(|pattern| pattern.is_match(&format!("{} {}", case.scenario.display(), case.name)))
        };
        cases.retain(|case| (self.filter.is_empty() || matches(&self.filter, case)) && !matches(&self.exclude, case));
        if cases.is_empty() {
            let help = "`kuberepro list` without --filter, --exclude and --set shows them all";
            return Err(Error::BadInput(miette!(help = help, "no case is left to take")));
        }
        Ok(match self.shard {
            Some(shard) => shard.take(cases),
            None => cases,
        })
    }
}

/// For a command that works on one case.
#[derive(Clone, Debug, clap::Args)]
pub struct SelectingOne {
    /// A scenario file
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,

    #[command(flatten)]
    pub setting: Setting,
}

impl SelectingOne {
    pub fn scenario(&self) -> Result<Scenario, Error> {
        if self.path.is_dir() {
            return Err(Error::BadInput(miette!("{} is a folder: name one scenario file", self.path.display())));
        }
        Ok(scenario::load_all(std::slice::from_ref(&self.path))?.remove(0))
    }

    pub fn case(&self, scenario: &Scenario) -> Result<Case, Error> {
        self.only(warned(self.plan(scenario, None)?))
    }

    /// The cases with one more name set.
    pub fn plan(&self, scenario: &Scenario, further: Option<(&str, &str)>) -> Result<Plan, Error> {
        let further = further.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let selection = Selection { set: self.setting.set.iter().cloned().chain(further).collect(), controls: false };
        Ok(plan::plan(std::slice::from_ref(scenario), &selection)?)
    }

    pub fn only(&self, mut cases: Vec<Case>) -> Result<Case, Error> {
        let path = self.path.display();
        let Some((first, others)) = cases.split_first() else {
            return Err(Error::BadInput(miette!("the matrix of {path} excludes this case")));
        };
        if others.is_empty() {
            return Ok(cases.remove(0));
        }
        let open =
            first.values.iter().filter(|(axis, value)| others.iter().any(|it| it.values.get(*axis) != Some(value)));
        let example = Command::new(open.flat_map(|(axis, value)| ["--set".to_owned(), format!("{axis}={value}")]));
        let help = format!("choose one, as with {example}");
        Err(Error::BadInput(miette!(help = help, "{path} has {} cases, and this takes one", cases.len())))
    }
}

impl Setting {
    /// The command that takes the same cases on another machine, where this one's folders mean nothing.
    pub fn command(&self, verb: &str, paths: &[PathBuf]) -> Command {
        let name = |path: &Path| {
            let name = if path.is_absolute() { path.file_name().unwrap_or_default() } else { path.as_os_str() };
            name.to_string_lossy().into_owned()
        };
        let set = self.set.iter().map(|(name, value)| format!("--set={name}={}", shown(name, value)));
        Command::new(["kuberepro", verb]).args(paths.iter().map(|path| name(path))).args(set)
    }
}

/// Masked before it is quoted for a shell, and however short it is.
fn shown<'a>(name: &str, value: &'a str) -> Cow<'a, str> {
    if is_given_secret(name, value) { SECRET.into() } else { mask_secrets(value) }
}

pub fn warned(plan: Plan) -> Vec<Case> {
    plan.warnings.iter().for_each(|warning| progress::note(&format!("{warning:?}")));
    plan.cases
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => {
            // Before any file is read, whose mistakes might quote it.
            plan::remember_secret(name, value);
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("write NAME=VALUE, as in image=v1.30.3"),
    }
}
