//! Running a command in a container.

use std::fmt;
use std::pin::Pin;
use std::time::Duration;

use bollard::Docker;
use bollard::exec::{StartExecOptions, StartExecResults};
use bollard::models::ExecConfig;
use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::lines::Lines;
use super::{Container, Doing, Result, io_failure};

/// Far more than any command prints that ever ends.
const OUTPUT_KEPT: usize = 4 << 20;

/// A program and its arguments, which no shell reads.
#[derive(Clone, Debug)]
pub struct Command {
    pub(super) arguments: Vec<String>,
    pub(super) env: Vec<String>,
}

impl Command {
    pub fn new(arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { arguments: Vec::new(), env: Vec::new() }.args(arguments)
    }

    /// A bash script that stops at its first failing command. Further arguments are its `$1`, `$2`…
    pub fn script(script: &str) -> Self {
        Self::new(["bash", "-ec", script, "bash"])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.env.push(format!("{name}={value}"));
        self
    }
}

/// Quoted so that it can be pasted into a shell.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=/.,:@+".contains(c));
        for (index, word) in self.arguments.iter().enumerate() {
            let space = if index == 0 { "" } else { " " };
            if !word.is_empty() && is_plain(word) {
                write!(f, "{space}{word}")?;
            } else {
                write!(f, "{space}'{}'", word.replace('\'', r"'\''"))?;
            }
        }
        Ok(())
    }
}

/// A command that is running. Dropping this leaves it so.
pub struct Process {
    docker: Docker,
    id: String,
    pub output: Lines,
    input: Pin<Box<dyn AsyncWrite + Send>>,
}

pub struct Output {
    pub code: i64,
    /// Standard output and standard error, as they came.
    pub text: String,
}

impl Process {
    /// Reads the rest of the output, of which it keeps the end, and waits for the command to exit.
    pub async fn finish(mut self) -> Result<Output> {
        let mut text = String::new();
        while let Some(line) = self.output.next().await {
            text.extend([&line, "\n"]);
            if text.len() > 2 * OUTPUT_KEPT {
                text.drain(..text.ceil_char_boundary(text.len() - OUTPUT_KEPT));
            }
        }
        Ok(Output { code: exit_code(&self.docker, &self.id).await?, text })
    }
}

pub(super) async fn exit_code(docker: &Docker, exec: &str) -> Result<i64> {
    loop {
        let state = docker.inspect_exec(exec).await.doing("ask how a command ended")?;
        match state.exit_code {
            Some(code) if state.running != Some(true) => return Ok(code),
            // The output can end a moment before the engine has the code.
            _ => tokio::time::sleep(Duration::from_millis(20)).await,
        }
    }
}

impl Container {
    pub async fn spawn(&self, command: &Command) -> Result<Process> {
        self.spawn_with(command, false).await
    }

    pub async fn run(&self, command: &Command) -> Result<Output> {
        self.spawn(command).await?.finish().await
    }

    /// Writes a file as a process in the container would, so that its own mounts count.
    pub async fn write(&self, path: &str, contents: &[u8], mode: Option<u32>) -> Result<Output> {
        // Counting bytes spares closing half of the connection, which some proxies mishandle.
        let script = r#"mkdir -p "$(dirname "$1")"; head -c "$2" >"$1"; [ -z "$3" ] || chmod "$3" "$1""#;
        let mode = mode.map(|mode| format!("{mode:o}")).unwrap_or_default();
        self.feed(&Command::script(script).args([path, &contents.len().to_string(), &mode]), contents).await
    }

    /// Runs a command with `input` on its standard input, which is never closed.
    pub async fn feed(&self, command: &Command, input: &[u8]) -> Result<Output> {
        let mut process = self.spawn_with(command, true).await?;
        let sent = process.input.write_all(input).await;
        let output = process.finish().await?;
        match sent {
            Err(error) if output.code == 0 => Err(io_failure("send a file to a node", &error)),
            _ => Ok(output),
        }
    }

    async fn spawn_with(&self, command: &Command, stdin: bool) -> Result<Process> {
        let (id, output, input) = self.attach(command, stdin, false).await?;
        Ok(Process { docker: self.docker.clone(), id, output: Lines::new(output), input })
    }

    pub(super) async fn attach(&self, command: &Command, stdin: bool, tty: bool) -> Result<Attached> {
        let doing = format!("run {} in a node", command.arguments[0]);
        tracing::debug!("{}", Command::new(command.arguments.iter().map(|word| crate::triage::mask_secrets(word))));
        let config = ExecConfig {
            cmd: Some(command.arguments.clone()),
            env: Some(command.env.clone()),
            attach_stdin: Some(stdin),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            tty: Some(tty),
            ..Default::default()
        };
        let id = self.docker.create_exec(&self.id, config).await.doing(&doing)?.id;
        let options = StartExecOptions { tty, ..Default::default() };
        match self.docker.start_exec(&id, Some(options)).await.doing(&doing)? {
            StartExecResults::Attached { output, input } => Ok((id, output, input)),
            StartExecResults::Detached => unreachable!("detaching was not asked for"),
        }
    }
}

type Attached = (String, super::lines::Frames, Pin<Box<dyn AsyncWrite + Send>>);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_arguments_as_a_shell_would_need_them() {
        let command = Command::new(["yurtadm", "--v=5", "a b", "$(id)", "it's", ""]);
        assert_eq!(command.to_string(), r"yurtadm --v=5 'a b' '$(id)' 'it'\''s' ''");
    }
}
