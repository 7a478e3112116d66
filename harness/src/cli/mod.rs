//! The command line. Results go to standard output, progress and logs to standard error.

mod exit;
mod logging;
mod merge;
mod nodes;
mod output;
mod publishing;
mod reports;
mod scenarios;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use exit::{Error, Exit};
use output::Stdout;

#[derive(Parser)]
#[command(version, about, after_help = examples(&["new", "run scenario.yaml"]))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    verbosity: logging::Verbosity,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Nodes(nodes::Command),
    #[command(flatten)]
    Scenarios(scenarios::Command),
    /// Make one report of the results of several shards, or of an earlier run
    #[command(visible_alias = "report", after_help = examples(&["merge shards/ --html report.html"]))]
    Merge(merge::Merge),
    #[command(flatten)]
    Reports(reports::Command),
    /// Print a shell's completions
    #[command(after_help = examples(&["completions bash > ~/.local/share/bash-completion/completions/kuberepro"]))]
    Completions { shell: Shell },
}

fn examples(commands: &[&str]) -> String {
    let lines: String = commands.iter().map(|command| format!("\n  kuberepro {command}")).collect();
    format!("Example{}:{lines}", if commands.len() == 1 { "" } else { "s" })
}

fn print_completions(shell: Shell) -> Exit {
    clap_complete::generate(shell, &mut Cli::command(), "kuberepro", &mut Stdout);
    Exit::Passed
}

/// Does what this process's arguments say.
pub fn main() -> ExitCode {
    // Wrapping would break the paths and log lines that people copy and search for.
    let _ = miette::set_hook(Box::new(|_| Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())));

    let cli = match Cli::try_parse() {
        // Such as a `--tool` that the commit failed to build, which git must not take for the failure.
        Err(usage) if usage.use_stderr() && std::env::args_os().any(|argument| argument == "--git-bisect") => {
            let _ = usage.print();
            return Exit::Untestable.into();
        }
        Err(help) if !help.use_stderr() => {
            output::remember(help.print());
            return Exit::Passed.given_the_output().into();
        }
        parsed => parsed.unwrap_or_else(|usage| usage.exit()),
    };
    cli.verbosity.start_logging();
    let result = match cli.command {
        Command::Nodes(command) => command.run(),
        Command::Scenarios(command) => command.run(),
        Command::Merge(merge) => merge.run(),
        Command::Reports(command) => command.run(),
        Command::Completions { shell } => Ok(print_completions(shell)),
    };
    result.unwrap_or_else(Error::report).given_the_output().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut commands = vec![Cli::command()];
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().unwrap_or_else(|| panic!("{command} has no example")).to_string();
            for example in help.lines().skip(1) {
                let words = example.split_whitespace().take_while(|word| !["<", ">"].contains(word));
                assert!(example.contains(command.get_name()) && Cli::try_parse_from(words).is_ok(), "{example}");
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
