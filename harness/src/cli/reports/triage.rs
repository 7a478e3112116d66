use std::io::{self, Write};
use std::path::PathBuf;

use console::style;

use crate::cli::{Error, Exit, Stdout};
use crate::triage::{Failure, Kind, Triage};
use crate::workflow;

const FAILURES_SHOWN: usize = 5;
const FRAMES_SHOWN: usize = 16;
const GROUPS_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// A pasted issue or log, a folder of logs, a .gz, .tar.gz or .zip, or `-` for standard input
    #[arg(value_name = "FILE|DIR|-")]
    report: PathBuf,
    /// Show every failure, with whole stacks
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(self) -> Result<Exit, Error> {
        let triage = super::read(&self.report)?;
        if self.json {
            writeln!(Stdout, "{}", workflow::defused_json(&triage))?;
        } else {
            let mut text = Vec::new();
            self.print(&mut text, &triage)?;
            write!(Stdout, "{}", workflow::defused(&String::from_utf8_lossy(&text)))?;
        }
        Ok(Exit::Passed)
    }

    fn print(&self, out: &mut impl Write, triage: &Triage) -> io::Result<()> {
        match triage.decisive() {
            None => writeln!(out, "No failure found.")?,
            Some(failure) if failure.kind == Kind::Symptom => {
                writeln!(out, "{}\n", style("This report has only a symptom, and not its cause.").bold())?;
            }
            Some(_) => {}
        }
        let shown = self.limit(FAILURES_SHOWN).min(triage.failures.len());
        for (index, failure) in triage.failures[..shown].iter().enumerate() {
            write!(out, "{}{}. ", if index == 0 { "" } else { "\n" }, index + 1)?;
            self.print_failure(out, failure)?;
            print_cause(out, failure, index == 0)?;
        }
        if shown < triage.failures.len() {
            writeln!(out, "\n{} more; `--all` shows them.", triage.failures.len() - shown)?;
        }
        if triage.omitted > 0 {
            writeln!(out, "\n{} further errors were not kept.", triage.omitted)?;
        }
        for (index, (product, versions)) in triage.versions.iter().enumerate() {
            writeln!(out, "{}{:11} {}", if index == 0 { "\n" } else { "" }, style(product).dim(), versions.join(", "))?;
        }
        Ok(())
    }

    fn print_failure(&self, out: &mut impl Write, failure: &Failure) -> io::Result<()> {
        let place = match &failure.file {
            Some(file) => format!("{file}:{}", failure.line),
            None => format!("line {}", failure.line),
        };
        let times = if failure.count == 1 { "once".to_owned() } else { format!("{} times", failure.count) };
        let details = style(format!("{place}, {times}, signature {}", failure.signature)).dim();
        writeln!(out, "{} {}  {details}", style(&failure.component).bold(), style(failure.kind).red())?;
        writeln!(out, "   {}", failure.message)?;

        let mut frames = failure.own_frames();
        if self.all || frames.is_empty() {
            frames = failure.frames.iter().map(String::as_str).collect();
        }
        let shown = self.limit(FRAMES_SHOWN).min(frames.len());
        frames[..shown].iter().try_for_each(|function| writeln!(out, "     {function}"))?;
        if shown < frames.len() {
            writeln!(out, "     … {} more", frames.len() - shown)?;
        }
        for (index, group) in failure.goroutines.iter().take(self.limit(GROUPS_SHOWN)).enumerate() {
            let function = group.frames.first().map_or("", String::as_str);
            field(
                out,
                if index == 0 { "others" } else { "" },
                &format!("{} × [{}] {function}", group.count, group.state),
            )?;
        }
        Ok(())
    }

    fn limit(&self, usually: usize) -> usize {
        if self.all { usize::MAX } else { usually }
    }
}

fn print_cause(out: &mut impl Write, failure: &Failure, is_decisive: bool) -> io::Result<()> {
    match (failure.cause, failure.symptom) {
        (Some(cause), _) => {
            field(out, "cause", &cause.explanation)?;
            field(out, "fix", &cause.fix)?;
            field(out, "source", &cause.source)?;
            cause.scenario.iter().try_for_each(|scenario| field(out, "scenario", scenario))
        }
        (None, Some(symptom)) if is_decisive => {
            field(out, "means", &symptom.meaning)?;
            field(out, "ask for", &symptom.ask_for)
        }
        (None, Some(symptom)) => field(out, "means", &symptom.meaning),
        (None, None) => field(out, "cause", "unknown"),
    }
}

fn field(out: &mut impl Write, label: &str, value: &str) -> io::Result<()> {
    writeln!(out, "   {:8} {value}", style(label).dim())
}
