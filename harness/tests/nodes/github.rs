//! Runs the commands of the action and the workflows as GitHub would, on a small catalogue.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::support::{Project, Ran, repository};
use crate::{RELEASE, assert_holds, turn};

const ACTION: &str = "./.github/actions/run";

/// The values of expressions, by their text.
type Context = HashMap<String, String>;

fn read(path: &str) -> Value {
    serde_yaml::from_str(&fs::read_to_string(repository().join(path)).unwrap()).unwrap()
}

fn filled(text: &Value, context: &Context) -> String {
    let expression = Regex::new(r"\$\{\{ (.*?) \}\}").unwrap();
    expression.replace_all(text.as_str().unwrap(), |found: &Captures| context[&found[1]].clone()).into_owned()
}

fn entries(mapping: &Value) -> impl Iterator<Item = (&String, &Value)> {
    mapping.as_object().into_iter().flatten()
}

struct Runner(Project);

impl Runner {
    fn new() -> Self {
        let project = Project::new();
        symlink(repository().join(".github"), project.path(".github")).unwrap();
        // Whatever a step asks of root, a test must not do.
        fs::create_dir(project.path("bin")).unwrap();
        symlink("/bin/true", project.path("bin/sudo")).unwrap();
        project.write("path", "");
        let scenario = "vars: {code: 1}\nsteps: [run: 'test ${{ code }} = 0 || { echo error; exit 1; }']\n\
            expect: {contains: error, within: 1ms}\ncontrol: {code: 0}";
        project.write("scenarios/a.yaml", format!("image: {RELEASE}\n{scenario}"));
        Self(project)
    }

    /// Runs a job, and returns its steps' outputs.
    fn job(&self, workflow: &str, name: &str, context: &[(&str, &str)]) -> Context {
        let context = context.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        self.0.write("output", "");
        self.steps(&read(&format!(".github/workflows/{workflow}.yml"))["jobs"][name]["steps"], &context);
        let outputs = self.0.read("output");
        outputs.lines().filter_map(|line| line.split_once('=')).map(|(key, value)| (key.into(), value.into())).collect()
    }

    fn steps(&self, steps: &Value, context: &Context) {
        for step in steps.as_array().unwrap() {
            let needs = |input: &str| step["if"].as_str().is_some_and(|it| it.contains(&format!("{input} != ''")));
            if context.iter().any(|(input, value)| value.is_empty() && needs(input)) {
                continue;
            }
            if step["uses"] == ACTION {
                let action = read(&format!("{ACTION}/action.yml"));
                let defaults = entries(&action["inputs"]).map(|(name, input)| (name, &input["default"]));
                let inputs = defaults.chain(entries(&step["with"]));
                let inputs = inputs.map(|(name, value)| (format!("inputs.{name}"), filled(value, context)));
                self.steps(&action["runs"]["steps"], &inputs.collect());
            } else if let Some(script) = step["run"].as_str() {
                self.script(script, entries(&step["env"]).map(|(name, value)| (name.clone(), filled(value, context))));
            }
        }
    }

    fn script(&self, script: &str, env: impl Iterator<Item = (String, String)>) -> String {
        assert!(!script.contains("${{"), "an expression in a script lets its value be run: {script}");
        let project = &self.0;
        let added = project.read("path").replace('\n', ":");
        let mut bash = Command::new("bash");
        bash.args(["-eo", "pipefail", "-c", script]).current_dir(project.path("")).envs(env);
        bash.env("PATH", format!("{added}{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap()));
        bash.envs([("CI", "true"), ("GITHUB_ACTIONS", "true"), ("KUBEREPRO_NO_FETCH", "1"), ("PROFILE", "dev")]);
        bash.env("GITHUB_REF_NAME", concat!("v", env!("CARGO_PKG_VERSION")));
        let paths = [("GITHUB_OUTPUT", "output"), ("GITHUB_PATH", "path"), ("GITHUB_STEP_SUMMARY", "summary.md")];
        let paths = paths.into_iter().chain([("RUNNER_TEMP", "temp"), ("GITHUB_ACTION_PATH", ACTION)]);
        bash.envs(paths.map(|(name, path)| (name, project.path(path))));
        // Its own folder, or it would replace the binary that other tests are running.
        bash.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed"));
        bash.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        // Those that cargo sets for a test would make it build everything anew.
        for (name, _) in
            std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG") || name.starts_with("CARGO_MANIFEST"))
        {
            bash.env_remove(name);
        }
        Ran::from(bash.output().unwrap()).exits(0).stdout
    }
}

#[test]
fn every_job_is_one_that_a_test_runs() {
    let mut jobs = Vec::new();
    for file in repository().join(".github/workflows").read_dir().unwrap() {
        let workflow = read(file.unwrap().path().to_str().unwrap());
        jobs.extend(entries(&workflow["jobs"]).map(|(name, _)| name.clone()));
    }
    jobs.sort();
    // `ci` is what runs the tests.
    assert_eq!(jobs, ["binary", "bisect", "cases", "ci", "controls", "plan", "report"]);
}

#[test]
#[ignore = "slow"]
fn the_catalogue_is_planned_run_in_shards_and_merged() {
    let _turn = turn();
    let runner = Runner::new();
    runner.0.run(["run", "scenarios", "--accept", "--out=first"]).exits(0);
    let plan = runner.job("catalogue", "plan", &[]);
    for job in ["cases", "controls"] {
        let shard = &serde_json::from_str::<Value>(&plan[job]).unwrap()["include"][0];
        let [number, images] = ["shard", "images"].map(|key| shard[key].as_str().unwrap());
        runner.job(
            "catalogue",
            job,
            &[("matrix.shard", number), ("matrix.images", images), ("strategy.job-index", "0")],
        );
        let folder = runner.0.path(if job == "cases" { "shards" } else { "others" });
        fs::create_dir(&folder).unwrap();
        fs::rename(runner.0.path("kuberepro-out"), folder.join("artifact")).unwrap();
    }
    runner.job("catalogue", "report", &[]);
    assert_holds(runner.0.read("report/index.html"), "steps/01-run.log");
    assert_eq!(runner.0.read("summary.md").matches("## kuberepro: 1 passed").count(), 3);
    let loaded = runner.script(".github/scripts/images load temp/kuberepro-images", std::iter::empty());
    assert_holds(loaded, &format!("Loaded image: kuberepro/node:{RELEASE}"));
}

#[test]
#[ignore = "slow"]
fn the_action_lets_the_named_cases_be_skipped() {
    let runner = Runner::new();
    runner.0.write("scenarios/a.yaml", format!("image: {RELEASE}\ntools: {{yurtadm: v1.4.4}}\nsteps: [run: yurtadm]"));
    let inputs = serde_json::json!({"arguments": "--deny-skips", "allow-skip": "other\na.yaml default$\n"});
    runner.steps(&serde_json::json!([{"uses": ACTION, "with": inputs}]), &Context::new());
    assert_holds(runner.0.read("summary.md"), "0 passed, 0 failed, 1 skipped");
}

#[test]
#[ignore = "slow"]
fn a_bisect_on_demand_ends_in_the_summary() {
    let runner = Runner::new();
    let inputs = [("inputs.scenario", "scenarios/a.yaml"), ("inputs.good", "0"), ("inputs.bad", "1")];
    runner.job("bisect", "bisect", &[&inputs[..], &[("inputs.arguments", "--over code --among 0,1")]].concat());
    assert_holds(runner.0.read("summary.md"), "The failure begins with `1`.");
}

#[test]
#[ignore = "slow"]
fn a_release_is_an_archive_with_its_checksum() {
    let runner = Runner::new();
    runner.job("release", "binary", &[]);
    let said =
        runner.script("cd dist; shasum --check ./*.sha256; tar -xf ./*.gz; ./kuberepro --version", std::iter::empty());
    assert_holds(said, concat!("OK\nkuberepro ", env!("CARGO_PKG_VERSION")));
}
