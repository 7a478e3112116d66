//! Real nodes on a real engine. Without one, these fail.

mod bisect;
mod checkpoints;
mod confirm;
mod controls;
mod docker;
mod doctor;
mod export;
mod faults;
mod github;
mod health;
mod host_access;
mod images;
mod interrupts;
mod isolation;
mod kind;
mod kubeadm;
mod lifecycle;
mod limits;
mod logs;
mod matrices;
mod minimize;
mod network;
mod official;
mod own_build;
#[cfg(target_os = "linux")]
mod own_engine;
mod packages;
mod programs;
mod published;
mod recipes;
mod registry;
mod restart;
mod secrets;
mod services;
mod stalls;
mod steps;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use support::{Project, Ran, assert_holds};
use tokio::sync::{Semaphore, SemaphorePermit};

/// The release of every test that does not care which, so that few images are built.
const RELEASE: &str = "v1.30.3";

impl Project {
    /// Writes `scenario.yaml` with these keys, on [`RELEASE`] unless they name an image.
    fn scenario(keys: &str) -> Self {
        let project = Self::new();
        let image = if keys.contains("image:") { String::new() } else { format!("image: {RELEASE}\n") };
        project.write("scenario.yaml", format!("{image}{keys}"));
        project
    }

    fn run_json(&self, flags: &[&str]) -> Ran {
        self.run(["run", "scenario.yaml", "--json"].iter().chain(flags))
    }

    /// The text of the first file of that name, in any folder.
    fn find(&self, name: &str) -> Option<String> {
        let mut entries = walkdir::WalkDir::new(self.path("")).into_iter().flatten();
        std::fs::read_to_string(entries.find(|it| it.file_name() == name)?.path()).ok()
    }

    fn evidence(&self, case: &Value, file: &str) -> String {
        self.read(Path::new(case["evidence"].as_str().unwrap()).join(file).to_str().unwrap())
    }
}

impl Ran {
    fn case(&self) -> Value {
        self.json()["cases"][0].clone()
    }
}

/// Tests that start a control plane take turns, two at a time.
fn turn() -> SemaphorePermit<'static> {
    static TURNS: Semaphore = Semaphore::const_new(2);
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(TURNS.acquire()).unwrap()
}

/// Tests that keep a node take turns, since `shell` enters the one that was kept last.
fn keeping() -> MutexGuard<'static, ()> {
    static KEEPING: Mutex<()> = Mutex::new(());
    KEEPING.lock().unwrap_or_else(PoisonError::into_inner)
}
