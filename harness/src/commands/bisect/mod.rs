//! `kuberepro bisect`

mod range;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use jiff::Timestamp;
use kuberepro_scenario::plan::{Case, ToolSource};
use kuberepro_scenario::{Scenario, folder_name};
use miette::miette;
use range::RangeOptions;
use serde_json::{Value, json};

use crate::cluster::preflight;
use crate::commands::common::launch::LaunchOptions;
use crate::commands::common::output::{PrintOptions, add_to_step_summary};
use crate::commands::common::{Error, Exit, SingleCaseOptions, print_warnings, with_cleanup};
use crate::output::bisect as report;
use crate::runner::bisect::{Bisect, Candidates, Finding, Journal};
use crate::support::{atomic, progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: SingleCaseOptions,
    #[command(flatten)]
    range: RangeOptions,
    /// For a flaky failure, call a candidate good only after this many runs without the failure
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    /// Start again, instead of resuming a bisect that was interrupted
    #[arg(long)]
    restart: bool,
    /// Print the candidates, from good to bad, without running any
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    launch: LaunchOptions,
    #[command(flatten)]
    printer: PrintOptions,
}

/// The end of a bisect, in each form.
pub struct Found {
    pub exit: Exit,
    pub json: Value,
    pub markdown: String,
}

impl Args {
    /// A bisect with the default for every other argument.
    pub fn between(
        selection: SingleCaseOptions,
        over: &str,
        [good, bad]: [String; 2],
        launch: LaunchOptions,
        printer: PrintOptions,
    ) -> Self {
        let range = RangeOptions::between(over, good, bad);
        Self { selection, range, repeat: NonZeroUsize::MIN, restart: false, dry_run: false, launch, printer }
    }

    pub async fn run(self) -> Result<Exit, Error> {
        let Found { exit, mut json, markdown } = match self.find().await? {
            Ok(found) => found,
            Err(exit) => return Ok(exit),
        };
        let path = self.launch.out.join(folder_name(&self.selection.path)).join("bisect.md");
        json["markdown"] = path.to_string_lossy().into();
        self.printer.document(&json);
        add_to_step_summary(|| markdown.clone());
        atomic::write(&path, markdown).map_err(Error::unwritable(&path))?;
        self.printer.show(&format!("Markdown to paste is in {}", path.display()));
        Ok(exit)
    }

    /// Searches, and shows each probe and the finding. The inner error is the exit code of a dry run or an interrupt.
    pub async fn find(&self) -> Result<Result<Found, Exit>, Error> {
        let scenario = self.selection.scenario()?;
        let runner = self.launch.runner(self.repeat).await;
        let candidates = self.range.candidates(&runner).await?;
        let cases = self.cases(&scenario, &candidates)?;
        if self.dry_run {
            self.printer.show(&candidates.values.join("\n"));
            self.printer.document(&json!({"candidates": candidates.values}));
            return Ok(Err(Exit::Passed));
        }

        let journal = Journal { folder: runner.scenario_folder(&self.selection.path), settings: self.settings(&cases) };
        if self.restart {
            journal.remove(&cases);
        }
        // A failure that needs repeats may depend on timing, so its runs are left alone.
        let looks_ahead = match &runner.engine {
            Ok(engine) if self.repeat.get() == 1 => preflight::default_jobs(engine.host(), &cases).await.get() > 1,
            _ => false,
        };
        let (tiers, repeat) = (&candidates.tiers, self.repeat);
        let bisect = Bisect { runner: &runner, cases: &cases, tiers, repeat, journal, looks_ahead };
        let show = |probe: &_| self.printer.show(&report::probe(&candidates, probe));
        let (end, probes) = match with_cleanup(runner.engine.as_ref().ok(), bisect.run(show)).await? {
            Ok(found) => found,
            Err(signal) => {
                progress::print("Run the same command again to resume this bisect");
                return Ok(Err(signal));
            }
        };

        let command = self.selection.set.command("bisect", std::slice::from_ref(&self.selection.path));
        let repeat = (self.repeat.get() > 1).then(|| format!("--repeat={}", self.repeat));
        let command = command.args(self.range.arguments(&candidates)).args(repeat).to_string();
        let finding = Finding { candidates: &candidates, end, probes: &probes, command: &command };
        self.printer.show(&finding.text());
        let exit = match (finding.is_exact(), finding.is_refuted()) {
            (true, _) => Exit::Passed,
            (_, true) => Exit::Failed,
            _ => Exit::CouldNotTell,
        };
        Ok(Ok(Found { exit, json: finding.json(), markdown: finding.markdown() }))
    }

    /// The case to run for each candidate.
    fn cases(&self, scenario: &Scenario, candidates: &Candidates) -> Result<Vec<Case>, Error> {
        let over = self.range.over.as_str();
        let case = |(index, value): (usize, &String)| {
            let plan = self.selection.plan(scenario, Some((over, value)))?;
            self.selection.single(if index == 0 { print_warnings(plan) } else { plan.cases })
        };
        let cases = candidates.values.iter().enumerate().map(case).collect::<Result<Vec<_>, _>>()?;
        let error = if cases[0].behaviour() == cases[1].behaviour() {
            miette!(
                help = "a value that is set on a node is not overridden; set it at the top level instead",
                "`{over}` makes no difference to this scenario"
            )
        } else if self.launch.tool.iter().any(|tool| tool.name == over && tool.release.is_none()) {
            miette!(help = format!("write --tool {over}@RELEASE=PATH"), "--tool {over} would replace every candidate")
        } else {
            return Ok(cases);
        };
        Err(Error::BadInput(error))
    }

    /// The journal's key. It has the modification times of local binaries and mounts, since a new one may give other answers.
    fn settings(&self, cases: &[Case]) -> String {
        let overrides = self.launch.tool.iter();
        let tools: Vec<_> =
            overrides.clone().map(|tool| (&tool.name, tool.release, tool.path.to_string_lossy())).collect();
        let sources = cases.iter().flat_map(|case| case.tools.values());
        let local = sources.filter_map(|source| if let ToolSource::Path(path) = source { Some(path) } else { None });
        let local = local
            .chain(cases.iter().flat_map(|case| &case.nodes).flat_map(|node| &node.mounts).map(|it| &it.host_path));
        let modified = |path: &PathBuf| Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok();
        let modified: Vec<_> = overrides.map(|tool| &tool.path).chain(local).map(modified).collect();
        json!({"tools": tools, "modified": modified, "repeat": self.repeat, "full": self.launch.full}).to_string()
    }
}
