//! The state of one log while it is read: what its next line may be the rest of.

use super::Scanner;
use super::dump::{Dump, Opening};
use super::run::{Progress, Run};
use super::statement::{Statement, Voice};
use crate::triage::findings::{Position, Setting};
use crate::triage::pattern::pattern;
use crate::triage::signature::Signature;
use crate::triage::syntax::plain::{self, Plain};
use crate::triage::syntax::record::{Level, Record};
use crate::triage::syntax::{breaks, clock, escapes, fields, go};
use crate::triage::text::tidy;

/// How many times over a log may be escaped inside another.
const DEEPEST: u8 = 4;

pattern!(
    /// kubeadm tells why it waits, and Go's HTTP server that it panicked, at no level.
    NOTABLE_INFO = r"will try again|will retry|discovery\] Failed|panic serving"
);
pattern!(UNIT_EXIT = r"^([\w@.-]+)\.service: [Mm]ain process exited, code=exited, status=[1-9]");
pattern!(
    QUOTES_A_FAILURE =
        r"\\n(?:\\t|\s)*(?:error execution phase|\[ERROR |panic: |goroutine \d|\[kubelet-check\]|Command Output)"
);

pub struct Log<'a> {
    scanner: &'a mut Scanner,
    line: u64,
    /// Where the piece that is being read stands.
    at: Position,
    run: Run,
    depth: u8,
    dump: Option<Dump>,
    /// The latest statement, held back because the next line may continue or explain it.
    pending: Option<Statement>,
    /// The error that `kubeadm --v=5` is printing, root first, with a stack under each link.
    chain: Option<Statement>,
    /// The latest complaint of a journal's program: its last words, if systemd now sees it exit.
    complaint: Option<(String, Signature)>,
}

impl<'a> Log<'a> {
    pub(super) fn new(scanner: &'a mut Scanner) -> Self {
        let (at, run) = Default::default();
        Self { scanner, line: 0, at, run, depth: 0, dump: None, pending: None, chain: None, complaint: None }
    }

    pub fn read(&mut self, number: u64, line: &str) {
        self.line = number;
        let line = tidy(line);
        let mut rest = line.trim_ascii_end();
        loop {
            rest = self.read_first_of(rest, None);
            if rest.is_empty() {
                break;
            }
        }
    }

    pub fn finish(mut self) {
        self.settle();
        self.close_dump();
        self.run.finish(&mut self.scanner.findings);
    }

    /// Reads up to where a line break was lost, and returns what is left.
    fn read_first_of<'t>(&mut self, line: &'t str, voice: Option<Voice>) -> &'t str {
        if line.is_empty() {
            self.run.note_plain("", "", self.at);
            self.read_blank();
            return "";
        }
        if self.take_frame(line) {
            return "";
        }
        let (breaks::Line { program, prefix, text, record }, rest) = breaks::first_line(line);
        let is_progress = record.as_ref().is_some_and(|it| it.level == Level::Info && !NOTABLE_INFO.is_match(it.body));
        let time = clock::time_in(if record.is_some() { line } else { prefix });
        self.at = self.scanner.advance(program, self.line, time, is_progress);
        self.scanner.versions.notice(text);
        if let Some(progress) = Progress::of(text, record.is_some()) {
            if !matches!(progress, Progress::Reached(_)) {
                self.settle();
            }
            self.run.note_progress(progress, self.at, &mut self.scanner.findings);
        }
        match record {
            Some(record) => {
                if prefix.ends_with("stderr: ") || text.starts_with("Command Output:") {
                    self.run.note_plain(prefix, text, self.at);
                }
                self.run.note_record(is_progress);
                self.read_record(record, program, is_progress);
            }
            None => {
                if program.is_none() {
                    self.scanner.typed_versions.notice_typed(&line[..prefix.len() + text.len()]);
                    self.run.note_plain(prefix, text, self.at);
                }
                self.read_plain(text, program, voice.unwrap_or(Voice::Remark));
            }
        }
        rest
    }

    fn take_frame(&mut self, line: &str) -> bool {
        // A whole dump on one line ends as a frame does.
        const LONGEST_FRAME: usize = 600;
        let Some(dump) = self.dump.as_mut().filter(|_| line.len() < LONGEST_FRAME) else { return false };
        if dump.is_on_first_stack() {
            self.scanner.versions.notice(line);
        }
        // Later goroutines need none of the care that the first line of a crash gets.
        if line.ends_with("]:")
            && !dump.is_on_first_stack()
            && let Some((state, "")) = go::goroutine_header(line)
        {
            dump.start_goroutine(state);
            return true;
        }
        dump.take_frame(line)
    }

    fn read_record(&mut self, record: Record, program: Option<&str>, is_progress: bool) {
        self.settle();
        self.pass_foreign_line();
        if QUOTES_A_FAILURE.is_match(record.body) && self.read_embedded(record.body) {
            return;
        }
        if is_progress {
            self.complaint.take_if(|(complainer, _)| program == Some(complainer));
            return;
        }
        if record.level == Level::Fatal {
            self.close_dump();
        }
        if record.body.contains("panic")
            && let Some(reason) = go::recovered_panic(&fields::message(record.body))
        {
            return self.open_dump(Opening::Certain, &format!("panic: {reason}"), program);
        }
        let statement = self.statement(record.body, Voice::Logged(record.level), program);
        self.pending = Some(Statement { caller: record.caller.to_owned(), ..statement });
    }

    fn statement(&mut self, text: &str, voice: Voice, program: Option<&str>) -> Statement {
        let mut statement = Statement::new(text, voice, program, self.at);
        // What a journal holds is no part of a tool's output.
        if program.is_none() {
            let is_record = matches!(voice, Voice::Logged(_));
            statement.setting = self.run.note_statement(text, is_record, statement.is_last_words(), self.line);
        }
        if statement.setting == Setting::FailedCommand && voice == Voice::Remark && plain::is_commands_complaint(text) {
            statement.voice = Voice::Output;
        }
        statement
    }

    fn read_blank(&mut self) {
        if !self.pending.as_ref().is_some_and(|pending| pending.is_heading) {
            self.settle();
        }
    }

    fn read_plain(&mut self, text: &str, program: Option<&str>, voice: Voice) {
        if text.is_empty() {
            return self.read_blank();
        }
        if let Some(pending) = self.pending.as_mut().filter(|pending| pending.is_in_block())
            && pending.program.as_deref() == program
            && !breaks::starts_a_line(text)
        {
            return pending.append(text);
        }
        let form = plain::classify(text);
        let is_own_message = matches!(form, Plain::LastWords(words) if !text[..text.len() - words.len()].contains(['"', '\\']))
            && !QUOTES_A_FAILURE.is_match(text);
        if !is_own_message && self.read_embedded(text) || self.read_crash(text, program) || self.read_error_stack(text)
        {
            return;
        }
        self.pass_foreign_line();
        let is_old_event = matches!(form, Plain::Event(_)) && plain::has_repeated_for_long(text);
        let (text, voice) = match form {
            Plain::LastWords(words) => (words, Voice::LastWords),
            Plain::Event(message) => (message, Voice::Logged(Level::Error)),
            Plain::CommandOutput(output) => return self.read_command_output(output),
            Plain::Epilogue => {
                self.take_pending_as_last_words();
                return self.settle();
            }
            Plain::Aside => return self.settle(),
            Plain::Other => match &mut self.pending {
                Some(pending) if program.is_none() && pending.continues_with(text) && !breaks::starts_a_line(text) => {
                    return pending.append(text);
                }
                // Before 1.9, kubeadm did not mark its failed checks.
                Some(heading) if heading.text.ends_with("fatal errors occurred:") && !breaks::starts_a_line(text) => {
                    (text, Voice::LastWords)
                }
                _ => (text, voice),
            },
        };
        // Right under a stack, this may be the next link of the chain.
        if self.pending.is_some() {
            self.settle();
        }
        if let Some(exit) = UNIT_EXIT.captures(text)
            && let Some((_, signature)) = self.complaint.take_if(|(complainer, _)| complainer.starts_with(&exit[1]))
            && let Some(finding) = self.scanner.findings.get_mut(signature)
        {
            finding.mark_fatal();
        }
        self.pending = Some(Statement { is_old_event, ..self.statement(text, voice, program) });
    }

    fn read_command_output(&mut self, output: &str) {
        self.settle();
        if self.depth < DEEPEST {
            self.depth += 1;
            let rest = self.read_first_of(output, Some(Voice::Output));
            if !rest.is_empty() {
                self.read(self.line, rest);
            }
            self.depth -= 1;
        }
    }

    /// Whether the line held escaped output, which has then been read.
    fn read_embedded(&mut self, text: &str) -> bool {
        let Some(output) = (self.depth < DEEPEST).then(|| escapes::embedded_output(text)).flatten() else {
            return false;
        };
        self.depth += 1;
        output.lines().for_each(|line| self.read(self.line, line));
        self.depth -= 1;
        true
    }

    /// Whether the line was part of a Go crash.
    fn read_crash(&mut self, text: &str, program: Option<&str>) -> bool {
        if let Some((state, frames)) = go::goroutine_header(text) {
            self.settle();
            let dump = self.dump.get_or_insert_with(|| Dump::new(Opening::Missing, "", program, self.line));
            dump.start_goroutine(state);
            dump.take_run_together(frames);
            return true;
        }
        if text.contains("[signal ") && self.dump.is_none() {
            self.open_dump(Opening::Missing, "", program);
        }
        if self.dump.as_mut().is_some_and(|dump| dump.take_signal(text) || dump.take_cut_frame(text)) {
            return true;
        }
        if let Some(reason) = go::recovered_panic(text) {
            self.open_dump(Opening::Doubtful, &format!("panic: {reason}"), program);
            return true;
        }
        let Some(reason) = go::crash_start(text) else { return false };
        let opening = if reason.len() == text.len() { Opening::Certain } else { Opening::Doubtful };
        if !self.dump.as_mut().is_some_and(|dump| dump.take_reason(reason, self.line)) {
            self.open_dump(opening, reason, program);
        }
        opening == Opening::Certain
    }

    /// Whether the line was part of the stack that a Go error carries: `pkg.Function`, then `file.go:12`.
    fn read_error_stack(&mut self, text: &str) -> bool {
        if !go::is_source_line(text) {
            return go::is_bare_function(text) && !self.pending.as_ref().is_some_and(|said| said.continues_with(text));
        }
        self.take_pending_as_last_words();
        if let Some(link) = self.pending.take_if(|pending| pending.voice == Voice::LastWords) {
            self.chain = Some(match self.chain.take() {
                Some(inner) => link.wrapping(inner),
                None => link,
            });
        }
        true
    }

    fn take_pending_as_last_words(&mut self) {
        if let Some(pending) =
            self.pending.as_mut().filter(|pending| matches!(pending.voice, Voice::Remark | Voice::Output))
            && self.line - pending.at.line <= 2
            && go::called_function(&pending.text).is_none()
        {
            (pending.voice, pending.ends_its_run) = (Voice::LastWords, true);
        }
    }

    /// Judges what was held back.
    fn settle(&mut self) {
        if self.chain.is_none() && self.pending.is_none() {
            return;
        }
        for statement in [self.chain.take(), self.pending.take()].into_iter().flatten() {
            let id = self.scanner.hear(&statement);
            if let (Some(id), Some(program)) = (id, statement.program.filter(|program| program != "systemd")) {
                self.complaint = Some((program, id));
            }
        }
    }

    fn open_dump(&mut self, opening: Opening, reason: &str, program: Option<&str>) {
        self.settle();
        self.close_dump();
        self.complaint = None;
        self.dump = Some(Dump::new(opening, reason, program, self.line));
    }

    fn pass_foreign_line(&mut self) {
        if self.dump.as_mut().is_some_and(Dump::ends_at_foreign_line) {
            self.close_dump();
        }
    }

    fn close_dump(&mut self) {
        if let Some(dump) = self.dump.take() {
            self.scanner.close_dump(dump);
        }
    }
}
