//! The signals that end a command in good order.

use std::io;
use std::process::{Command, Stdio};

use tokio::signal::unix::{Signal, SignalKind, signal};

use super::Exit;

pub struct Signals {
    interrupt: Signal,
    terminate: Signal,
    hangup: Option<Signal>,
}

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let hangup = (!is_hangup_ignored()).then(|| signal(SignalKind::hangup())).transpose()?;
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())?, hangup })
    }

    pub async fn next(&mut self) -> Exit {
        tokio::select! {
            _ = self.interrupt.recv() => Exit::Interrupted,
            _ = self.terminate.recv() => Exit::Terminated,
            Some(()) = async { self.hangup.as_mut()?.recv().await } => Exit::HungUp,
        }
    }
}

/// As under `nohup`, which a handler would undo. A child inherits the setting, and asking for it directly is `unsafe`.
fn is_hangup_ignored() -> bool {
    let mut child = Command::new("/bin/sh");
    child.args(["-c", "kill -HUP $$"]).stdin(Stdio::null()).stderr(Stdio::null());
    child.status().is_ok_and(|status| status.success())
}
