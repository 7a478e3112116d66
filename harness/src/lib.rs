//! Reproduces Kubernetes cluster-setup failures on real nodes, and names their cause.
//!
//! The library offers what needs no Docker: reading a [`scenario`], making a [`plan`] of its cases, the [`triage`] of
//! a log, and checking a [`golden`]. To run cases, use the command and its JSON.
//!
//! ```
//! let log = "Error: failed to parse kubelet flag: unknown flag: --network-plugin";
//! let triage = kuberepro::triage::read_log("kubelet", log);
//! assert_eq!(triage.decisive().and_then(|failure| failure.cause).unwrap().id, "unknown-flag");
//! ```

pub mod golden;
pub mod plan;
pub mod scenario;
pub mod triage;

pub use cli::main;
pub use runtime::Runtime;
pub use verdict::Verdict;
pub use version::Version;

/// For this package's own tests. No promise is made of it.
#[doc(hidden)]
pub mod internal {
    pub use crate::arch::Arch;
    pub use crate::checkpoint::Checkpoint;
    pub use crate::evidence::{Logs, between};
    pub use crate::tools::{Error, Override, Places, Tool, Toolbox};
}

mod arch;
mod atomic;
mod bisect;
mod cache;
mod checkpoint;
mod cli;
mod cluster;
mod download;
mod draft;
mod engine;
mod evidence;
mod export;
mod fitness;
mod image;
mod masked;
mod minimize;
mod obstacle;
mod progress;
mod releases;
mod report;
mod run;
mod runtime;
mod storage;
mod tools;
mod verdict;
mod version;
mod workflow;
