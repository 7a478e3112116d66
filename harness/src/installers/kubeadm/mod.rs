//! kubeadm: one file for each of its commands, and the configuration that `init` and `join` share.

mod checkpoints;
mod config;
mod configure;
mod coredns;
mod crictl;
mod discovery;
mod dry_run;
mod init;
mod join;
mod kube_proxy;
mod pause_image;
mod reset;
mod retries;
mod upgrade;

pub use checkpoints::{CheckpointMode, Checkpoints, preferred_subnet};
pub use config::{TOKEN, flags_as_patches};
pub use dry_run::check_patches;
pub use init::init;
pub use join::Kubeadm;
pub use reset::{reset, reset_command};
pub use upgrade::upgrade;
