//! Merging results, and the reports that are made of them. `results-1.json` is what a real run wrote.

mod accepting;
mod formats;
mod merging;
mod unfinished;

use serde_json::{Value, json};

use crate::support::Project;

const FORMAT_1: &str = include_str!("../../formats/results-1.json");

/// The frozen results, with one case for each set of changed fields.
fn results(shard: Option<&str>, changes: &[Value]) -> String {
    let mut results: Value = serde_json::from_str(FORMAT_1).unwrap();
    let changed = |change: &Value| {
        let mut case = results["cases"][0].clone();
        case.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        case
    };
    results["cases"] = changes.iter().map(changed).collect();
    results["shard"] = json!(shard);
    results.to_string()
}

fn with_results(changes: &[Value]) -> Project {
    let project = Project::new();
    project.write("kuberepro-out/results.json", results(None, changes));
    project
}
