//! What a bisect found, for a terminal, as Markdown and as JSON.

use serde_json::{Value, json};

use super::markdown::{self, code, fenced};
use super::terminal;
use crate::bisect::search::{Answer, Next};
use crate::bisect::{Candidates, Finding, Probe};
use crate::triage::{one_line, printable};
use crate::verdict::Verdict;
use crate::version::Version;

/// How a candidate's name is set in a sentence.
type Quote = fn(&str) -> String;

/// A line for a probe that has just ended.
pub fn probe(candidates: &Candidates, probe: &Probe) -> String {
    let value = &candidates.values[probe.candidate];
    let answer = match probe.answer() {
        Answer::Good => console::style("good").green(),
        Answer::Bad => console::style("bad").red(),
        Answer::Unknown => console::style("unknown").yellow(),
    };
    let seconds: f64 = probe.runs.iter().map(|run| run.seconds).sum();
    let time = if probe.is_resumed { "from before the interrupt".to_owned() } else { format!("in {seconds:.1} s") };
    let why = if probe.answer() == Answer::Unknown { terminal::details(probe.decisive()) } else { String::new() };
    format!("{answer:8}{}: {} {time}\n{why}", one_line(value), verdicts(probe)).trim_end().to_owned()
}

fn verdicts(probe: &Probe) -> String {
    let verdict = probe.decisive().verdict;
    match (probe.runs.iter().filter(|run| run.verdict == verdict).count(), probe.runs.len()) {
        _ if probe.has_another_failure => "another failure than the bad end's".to_owned(),
        (_, 1) => verdict.to_string(),
        (some, all) => format!("{verdict} {some} of {all}"),
    }
}

impl Finding<'_> {
    /// The conclusion, and then what qualifies it.
    fn sentences(&self, quote: Quote) -> Vec<String> {
        let Next::Between { good: from, bad: to } = self.ended else { return self.without_footing(quote) };
        let [good, bad] = self.sides().map(|probe| quote(self.value(probe)));
        let mut sentences = vec![match (self.is_exact(), self.candidates.finds_fix) {
            (true, false) => format!("The failure begins with {bad}. The last good candidate is {good}."),
            (true, true) => format!("The failure is gone in {good}. The last bad candidate is {bad}."),
            (false, false) => format!("The failure begins after {good}, and no later than {bad}."),
            (false, true) => format!("The failure goes after {bad}, and no later than {good}."),
        }];
        if !self.is_exact() {
            let unknown: Vec<_> = self.candidates.values[from + 1..to].iter().map(|value| quote(value)).collect();
            sentences.push(format!("These lie between, and could not be judged: {}.", unknown.join(", ")));
        }
        let unavailable = self.unavailable();
        if !unavailable.is_empty() {
            sentences.push(format!("These releases lie between, and were not available: {}.", unavailable.join("; ")));
        }
        let (probed, all) = (self.probes.len(), self.candidates.values.len());
        if probed < all {
            sentences.push(format!(
                "{probed} of {all} candidates were probed. A failure that comes and goes may have other boundaries."
            ));
        }
        sentences
    }

    fn without_footing(&self, quote: Quote) -> Vec<String> {
        let [good, bad] = self.sides();
        let ends = [(good, Answer::Good, "--good"), (bad, Answer::Bad, "--bad")];
        let complaints =
            ends.into_iter().filter(|(probe, claim, _)| probe.answer() != *claim).map(|(probe, _, flag)| {
                let finding = match probe.answer() {
                    Answer::Good => "does not show the failure".to_owned(),
                    Answer::Bad => "shows the failure".to_owned(),
                    Answer::Unknown => format!("could not be judged ({})", verdicts(probe)),
                };
                format!("{} was given as {}, and {finding}.", quote(self.value(probe)), quote(flag))
            });
        let hint = match (good.answer(), bad.answer()) {
            (Answer::Bad, Answer::Good) => Some("The two may be the wrong way round."),
            (Answer::Good, Answer::Good) => Some("It may come and go between them, or show only in some runs."),
            (Answer::Bad, Answer::Bad) => Some("It may be older than both, or go and come back between them."),
            _ => None,
        };
        ["Nothing was bisected.".to_owned()].into_iter().chain(complaints).chain(hint.map(str::to_owned)).collect()
    }

    fn only_kubernetes_varied(&self) -> Option<&'static str> {
        let mut nodes = self.sides().into_iter().flat_map(|probe| &probe.decisive().nodes);
        let are_assembled = nodes.all(|node| node.image.parse::<Version>().is_ok());
        let differences = self.differences();
        (are_assembled && !differences.is_empty() && differences.iter().all(|[name, ..]| name == "Kubernetes"))
            .then_some("Only Kubernetes varied: assembled images share one containerd and one etcd.")
    }

    /// The differences under their headings, if a boundary was found.
    fn comparison(&self) -> Vec<Vec<String>> {
        let rows = if self.ended == Next::NoFooting { Vec::new() } else { self.differences() };
        let headings = (!rows.is_empty()).then(|| ["differs", "good", "bad"].map(str::to_owned));
        headings.into_iter().chain(rows).map(Vec::from).collect()
    }

    pub fn text(&self) -> String {
        let mut sentences = self.sentences(one_line);
        sentences[0] = console::style(&sentences[0]).bold().to_string();
        let mut blocks = vec![sentences.join("\n")];
        if let rows @ [_, ..] = self.comparison().as_slice() {
            blocks.push(terminal::table(rows) + self.only_kubernetes_varied().unwrap_or_default());
        }
        for probe in self.sides() {
            let heading = format!("{}: {}", one_line(self.value(probe)), verdicts(probe));
            blocks.push(format!("{}\n{}", console::style(heading).bold(), terminal::details(probe.decisive())));
        }
        blocks.iter().map(|block| format!("\n{}\n", block.trim_end())).collect()
    }

    pub fn markdown(&self) -> String {
        let [_, bad] = self.sides().map(Probe::decisive);
        let mut blocks = vec![format!("### Bisect of {}", code(&bad.title)), self.sentences(code).join(" ")];
        if let [headings, rows @ ..] = self.comparison().as_slice() {
            let rows = rows.iter().map(|row| row.iter().map(|cell| code(cell)).collect());
            blocks.push(markdown::table(std::iter::once(headings.clone()).chain(rows)));
            blocks.extend(self.only_kubernetes_varied().map(str::to_owned));
        }
        for probe in self.sides() {
            let Some(failure) = &probe.decisive().failure else { continue };
            let quote = format!("{}: {}", failure.component, failure.message);
            blocks.extend([format!("With {}:", code(self.value(probe))), fenced(&quote)]);
            blocks
                .extend(failure.cause.map(|cause| format!("**Cause.** {} **Fix.** {}", cause.explanation, cause.fix)));
        }
        let mut probes: Vec<_> = self.probes.iter().collect();
        probes.sort_by_key(|probe| probe.candidate);
        let rows = probes.into_iter().map(|probe| vec![code(self.value(probe)), verdicts(probe)]);
        blocks.push(markdown::table(std::iter::once(vec!["probed".to_owned(), "verdict".to_owned()]).chain(rows)));
        blocks.extend(["To run it again:".to_owned(), fenced(self.command)]);
        blocks.iter().map(|block| block.trim_end()).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    pub fn json(&self) -> Value {
        let [good, bad] = self.sides().map(|probe| (self.ended != Next::NoFooting).then(|| self.value(probe)));
        let unknown = self.probes.iter().filter(|probe| probe.answer() == Answer::Unknown);
        let described = |probe: &Probe| {
            let decisive = probe.decisive();
            json!({
                "value": self.value(probe),
                "verdict": decisive.verdict,
                "answer": probe.answer(),
                "runs": probe.runs.len(),
                "reproduced": probe.runs.iter().filter(|run| run.verdict == Verdict::Reproduced).count(),
                "resumed": probe.is_resumed,
                "reason": decisive.reason,
                "failure": decisive.failure,
                "evidence": decisive.evidence.to_string_lossy(),
            })
        };
        let difference = |row: &Vec<String>| json!({"name": row[0], "good": row[1], "bad": row[2]});
        json!({
            "last_good": good,
            "first_bad": bad,
            "skipped": unknown.map(|probe| self.value(probe)).collect::<Vec<_>>(),
            "probes": self.probes.iter().map(described).collect::<Vec<_>>(),
            "finds": if self.candidates.finds_fix { "fix" } else { "failure" },
            "exact": self.is_exact(),
            "unavailable": self.unavailable(),
            "differences": self.comparison().iter().skip(1).map(difference).collect::<Vec<_>>(),
            "conclusion": self.sentences(|text| printable(text).into_owned()).join(" "),
        })
    }
}
