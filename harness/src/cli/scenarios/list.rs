//! `kuberepro list`

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::num::NonZeroUsize;

use serde_json::json;

use super::Selecting;
use crate::cli::{Error, Exit, Stdout};
use crate::plan::{Case, Role, Shard};

#[derive(clap::Args)]
pub struct List {
    #[command(flatten)]
    selecting: Selecting,

    /// Print one JSON document
    #[arg(long)]
    json: bool,

    /// Print a GitHub Actions matrix of up to N shards
    #[arg(long, value_name = "N", conflicts_with_all = ["json", "shard"])]
    github_matrix: Option<NonZeroUsize>,
}

impl List {
    pub fn run(self) -> Result<Exit, Error> {
        let cases = self.selecting.cases()?;
        let mut out = io::BufWriter::new(Stdout);
        self.print(&cases, &mut out).and_then(|()| out.flush())?;
        Ok(Exit::Passed)
    }

    fn print(&self, cases: &[Case], out: &mut impl Write) -> io::Result<()> {
        if let Some(count) = self.github_matrix {
            return writeln!(out, "{}", github_matrix(cases, count.get()));
        }
        if self.json {
            return writeln!(out, "{:#}", json!({"cases": cases.iter().map(described).collect::<Vec<_>>()}));
        }
        let paths: Vec<_> = cases.iter().map(|case| case.scenario.display().to_string()).collect();
        let path_width = paths.iter().map(|path| path.chars().count()).max().unwrap_or(0);
        let name_width = cases.iter().map(|case| case.name.len()).max().unwrap_or(0);
        for (case, path) in cases.iter().zip(paths) {
            writeln!(out, "{path:path_width$}  {:name_width$}  {}", case.name, case.title)?;
        }
        Ok(())
    }
}

/// On one line, as a step's output must be. No shard is empty, and `images` serves as the key of a cache.
fn github_matrix(cases: &[Case], most: usize) -> serde_json::Value {
    const MOST_JOBS: usize = 256;
    let mut shards = BTreeMap::<usize, (Shard, usize, BTreeSet<String>)>::new();
    for (case, shard) in cases.iter().zip(Shard::assign(cases, most.min(cases.len()).min(MOST_JOBS))) {
        let (_, count, images) = shards.entry(shard.number).or_insert((shard, 0, BTreeSet::new()));
        *count += 1;
        images.extend(case.images());
    }
    let jobs = shards.into_values().map(
        |(shard, count, images)| json!({"shard": shard, "cases": count, "images": Vec::from_iter(images).join(" ")}),
    );
    json!({"include": jobs.collect::<Vec<_>>()})
}

fn described(case: &Case) -> serde_json::Value {
    let nodes = case.nodes.iter();
    let nodes =
        nodes.map(|node| json!({"name": node.name, "image": node.image.to_string(), "runtime": node.runtime.name}));
    json!({
        "scenario": case.scenario.to_string_lossy(),
        "case": case.name,
        "values": case.values,
        "title": case.title,
        "control": matches!(case.role, Role::Control { .. }),
        "nodes": nodes.collect::<Vec<_>>(),
    })
}
