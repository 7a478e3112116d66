//! `kuberepro review`

use std::io::{self, Write};

use console::style;

use super::pending::{Choosing, shown};
use crate::cli::{Error, Exit, Stdout};
use crate::golden::{self, Pending};

#[derive(clap::Args)]
pub struct Review {
    #[command(flatten)]
    choosing: Choosing,
}

enum Answer {
    Accept,
    Reject,
    Skip,
    Quit,
}

impl Review {
    pub fn run(self) -> Result<Exit, Error> {
        let mut has_quit = false;
        self.choosing.each(|pending| {
            let answer = if has_quit { Answer::Quit } else { show_and_ask(pending)? };
            has_quit = matches!(answer, Answer::Quit);
            let outcome = match answer {
                Answer::Accept => return self.choosing.accept(pending),
                Answer::Reject => pending.reject().map(|()| "rejected").map_err(|error| Error::Broke(error.into()))?,
                Answer::Skip | Answer::Quit => "skipped",
            };
            writeln!(Stdout, "{outcome} {}", shown(&pending.golden))?;
            Ok(Exit::Passed)
        })
    }
}

/// Where nobody answers, as in CI, every diff is shown and nothing changes.
fn show_and_ask(pending: &Pending) -> io::Result<Answer> {
    writeln!(Stdout, "\n{}\n{}", style(shown(&pending.golden)).bold(), golden::coloured(&pending.diff()))?;
    loop {
        let _ = write!(io::stderr(), "[a]ccept, [r]eject, [s]kip or [q]uit? ");
        let mut line = String::new();
        if !io::stdin().read_line(&mut line).is_ok_and(|length| length > 0) {
            let _ = writeln!(io::stderr());
            return Ok(Answer::Skip);
        }
        match line.trim().to_lowercase().as_str() {
            "a" | "accept" => return Ok(Answer::Accept),
            "r" | "reject" => return Ok(Answer::Reject),
            "s" | "skip" => return Ok(Answer::Skip),
            "q" | "quit" => return Ok(Answer::Quit),
            _ => {}
        }
    }
}
