//! Reads one log line by line, and groups the lines into messages and crash dumps.

use super::dump::{Dump, Opening};
use super::event::{Crash, Emit, Event, Source};
use super::message::{LogMessage, MessageKind};
use super::output::{LogId, Output};
use super::run::{Progress, ToolRun};
use super::scanner::Scanner;
use crate::failure::{Failure, Kind};
use crate::findings::{Position, RunContext};
use crate::pattern::{Pattern, pattern};
use crate::report::Triage;
use crate::syntax::plain::{self, Plain};
use crate::syntax::record::{self, Level, Record};
use crate::syntax::{breaks, clock, escapes, fields, go};
use crate::text::sanitise;

/// How deeply a log may be nested, in escaped form, inside another.
const MAX_DEPTH: u8 = 4;

/// Info records that report a problem: kubeadm's retries, and panics in Go's HTTP server.
static NOTABLE_INFO: Pattern = pattern(r"will try again|will retry|discovery\] Failed|panic serving");
static UNIT_EXIT: Pattern = pattern(r"^([\w@.-]+)\.service: [Mm]ain process exited, code=exited, status=[1-9]");
static QUOTES_A_FAILURE: Pattern =
    pattern(r"\\n(?:\\t|\s)*(?:error execution phase|\[ERROR |panic: |goroutine \d|\[kubelet-check\]|Command Output)");

/// Reads the bare output of one component.
pub fn read_log(component: &str, text: &str) -> Triage {
    read_logs([(component, text)])
}

/// Reads `(component, text)` pairs, and ranks their failures together.
pub fn read_logs<'a>(logs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Triage {
    let mut scanner = Scanner::default();
    let mut apply = |event| scanner.apply(event);
    for (index, (component, text)) in logs.into_iter().enumerate() {
        let source = Source { file: None, component: Some(component.to_owned()) };
        let mut log = Log::new(&mut apply, LogId::InTurn(index), source);
        (1..).zip(text.lines()).for_each(|(number, line)| log.read(number, line));
        log.finish();
    }
    scanner.finish()
}

impl Failure {
    /// Makes a failure from one line, whatever its level.
    pub fn from_line(component: &str, line: &str) -> Self {
        read_log(component, line).failures.into_iter().next().unwrap_or_else(|| Self {
            component: component.to_owned(),
            ..Self::new(Kind::Error, &record::message_of(line), Vec::new())
        })
    }
}

pub struct Log<'a> {
    output: Output<'a>,
    line: u64,
    /// The position of the line that is being read.
    at: Position,
    run: ToolRun,
    depth: u8,
    dump: Option<Dump>,
    /// The latest message, held back because the next line may continue it or show that it was fatal.
    pending: Option<LogMessage>,
    /// The error that `kubeadm --v=5` is printing, root first, with a stack under each link.
    chain: Option<LogMessage>,
}

impl<'a> Log<'a> {
    pub fn new(emit: Emit<'a>, id: LogId, source: Source) -> Self {
        let output = Output::start(emit, id, source);
        let (at, run) = Default::default();
        Self { output, line: 0, at, run, depth: 0, dump: None, pending: None, chain: None }
    }

    pub fn read(&mut self, number: u64, line: &str) {
        self.line = number;
        let line = sanitise(line);
        let mut rest = self.read_first_of(line.trim_ascii_end(), MessageKind::Unmarked);
        while !rest.is_empty() {
            rest = self.read_first_of(rest, MessageKind::Unmarked);
        }
    }

    pub fn finish(mut self) {
        self.flush();
        self.close_dump();
        self.run.finish(&mut self.output);
        self.output.end();
    }

    /// Reads up to the first lost line break, and returns the rest. `kind` applies if the line has no level.
    fn read_first_of<'t>(&mut self, line: &'t str, kind: MessageKind) -> &'t str {
        if line.is_empty() {
            self.run.track_plain("", "", self.at);
            self.read_blank();
            return "";
        }
        if self.take_frame(line) {
            return "";
        }
        let (breaks::Line { program, prefix, text, record }, rest) = breaks::first_line(line);
        let is_progress =
            record.as_ref().is_some_and(|record| record.level == Level::Info && !NOTABLE_INFO.is_match(record.body));
        let time = clock::time_in(if record.is_some() { line } else { prefix });
        self.at = self.output.advance(program, self.line, time, is_progress);
        self.output.versions_in(text);
        if let Some(progress) = Progress::of(text, record.is_some()) {
            if !matches!(progress, Progress::Reached(_)) {
                self.flush();
            }
            self.run.track_progress(progress, self.at, &mut self.output);
        }
        match record {
            Some(record) => {
                if prefix.ends_with("stderr: ") || text.starts_with("Command Output:") {
                    self.run.track_plain(prefix, text, self.at);
                }
                self.run.track_record(is_progress);
                self.read_record(record, program, is_progress);
            }
            None => {
                if program.is_none() {
                    self.output.prose(&line[..prefix.len() + text.len()]);
                    self.run.track_plain(prefix, text, self.at);
                }
                self.read_plain(text, program, kind);
            }
        }
        rest
    }

    fn take_frame(&mut self, line: &str) -> bool {
        // A whole dump on one line also ends like a frame, so long lines take the slow path.
        const MAX_FRAME_LEN: usize = 600;
        let Some(dump) = self.dump.as_mut().filter(|_| line.len() < MAX_FRAME_LEN) else { return false };
        if dump.is_on_first_stack() {
            self.output.versions_in(line);
        }
        // Fast path for the goroutines after the one that crashed.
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
        self.flush();
        self.pass_foreign_line();
        if QUOTES_A_FAILURE.is_match(record.body) && self.read_embedded(record.body) {
            return;
        }
        if is_progress {
            return self.output.kept_running(self.at.writer);
        }
        if record.level == Level::Fatal {
            self.close_dump();
        }
        if record.body.contains("panic")
            && let Some(reason) = go::recovered_panic(&fields::message(record.body))
        {
            return self.open_dump(Opening::Certain, &format!("panic: {reason}"), program);
        }
        let message = self.new_message(record.body, MessageKind::Record(record.level), program);
        self.pending = Some(LogMessage { caller: record.caller.to_owned(), ..message });
    }

    fn new_message(&mut self, text: &str, kind: MessageKind, program: Option<&str>) -> LogMessage {
        let mut message = LogMessage::new(text, kind, program, self.at);
        // A journal line is not part of a tool's output.
        if program.is_none() {
            let is_record = matches!(kind, MessageKind::Record(_));
            message.context = self.run.track_message(text, is_record, message.is_fatal(), self.line);
        }
        if message.context == RunContext::FailedCommand
            && kind == MessageKind::Unmarked
            && plain::is_command_error(text)
        {
            message.kind = MessageKind::CommandOutput;
        }
        message
    }

    fn read_blank(&mut self) {
        if !self.pending.as_ref().is_some_and(|pending| pending.is_heading) {
            self.flush();
        }
    }

    fn read_plain(&mut self, text: &str, program: Option<&str>, kind: MessageKind) {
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
        let is_own_message = matches!(form, Plain::Fatal(error) if !text[..text.len() - error.len()].contains(['"', '\\']))
            && !QUOTES_A_FAILURE.is_match(text);
        if !is_own_message && self.read_embedded(text) || self.read_crash(text, program) || self.read_error_stack(text)
        {
            return;
        }
        self.pass_foreign_line();
        let is_old_event = matches!(form, Plain::Event(_)) && plain::OLD_EVENT.is_match(text);
        let (text, kind) = match form {
            Plain::Fatal(error) => (error, MessageKind::Fatal),
            Plain::Event(message) => (message, MessageKind::Record(Level::Error)),
            Plain::CommandOutput(output) => return self.read_command_output(output),
            Plain::ExitHint => {
                self.mark_pending_fatal();
                return self.flush();
            }
            Plain::Ignored => return self.flush(),
            Plain::Other => match &mut self.pending {
                Some(pending) if program.is_none() && pending.continues_with(text) && !breaks::starts_a_line(text) => {
                    return pending.append(text);
                }
                // Before 1.9, kubeadm did not mark its failed checks.
                Some(heading) if heading.text.ends_with("fatal errors occurred:") && !breaks::starts_a_line(text) => {
                    (text, MessageKind::Fatal)
                }
                _ => (text, kind),
            },
        };
        // Directly below a stack, this may be the next link of the error chain, so keep the chain open.
        if self.pending.is_some() {
            self.flush();
        }
        if let Some(exit) = UNIT_EXIT.for_text(text).and_then(|exit| exit.captures(text)) {
            self.output.emit(Event::UnitExit(exit[1].into()));
        }
        self.pending = Some(LogMessage { is_old_event, ..self.new_message(text, kind, program) });
    }

    fn read_command_output(&mut self, output: &str) {
        self.flush();
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            let rest = self.read_first_of(output, MessageKind::CommandOutput);
            if !rest.is_empty() {
                self.read(self.line, rest);
            }
            self.depth -= 1;
        }
    }

    /// Reads any escaped output that the line contains, and returns whether there was some.
    fn read_embedded(&mut self, text: &str) -> bool {
        let Some(output) = (self.depth < MAX_DEPTH).then(|| escapes::embedded_output(text)).flatten() else {
            return false;
        };
        self.depth += 1;
        output.lines().for_each(|line| self.read(self.line, line));
        self.depth -= 1;
        true
    }

    /// Consumes the line if it is part of a Go crash, and returns whether it was.
    fn read_crash(&mut self, text: &str, program: Option<&str>) -> bool {
        if let Some((state, frames)) = go::goroutine_header(text) {
            self.flush();
            let dump = self.dump.get_or_insert_with(|| Dump::new(Opening::Missing, "", program, self.line));
            dump.start_goroutine(state);
            dump.take_inline_frames(frames);
            return true;
        }
        if text.contains("[signal ") && self.dump.is_none() {
            self.open_dump(Opening::Missing, "", program);
        }
        if self.dump.as_mut().is_some_and(|dump| dump.take_signal(text) || dump.take_truncated_frame(text)) {
            return true;
        }
        if let Some(reason) = go::recovered_panic(text) {
            self.open_dump(Opening::Possible, &format!("panic: {reason}"), program);
            return true;
        }
        let Some(reason) = go::crash_start(text) else { return false };
        let opening = if reason.len() == text.len() { Opening::Certain } else { Opening::Possible };
        if !self.dump.as_mut().is_some_and(|dump| dump.take_reason(reason, self.line)) {
            self.open_dump(opening, reason, program);
        }
        opening == Opening::Certain
    }

    /// Consumes the line if it is part of a Go error's stack (`pkg.Function`, then `file.go:12`).
    fn read_error_stack(&mut self, text: &str) -> bool {
        if !go::is_source_line(text) {
            return go::BARE_FUNCTION.is_match(text)
                && !self.pending.as_ref().is_some_and(|pending| pending.continues_with(text));
        }
        self.mark_pending_fatal();
        if let Some(link) = self.pending.take_if(|pending| pending.kind == MessageKind::Fatal) {
            self.chain = Some(match self.chain.take() {
                Some(inner) => link.wrapping(inner),
                None => link,
            });
        }
        true
    }

    fn mark_pending_fatal(&mut self) {
        if let Some(pending) = &mut self.pending
            && matches!(pending.kind, MessageKind::Unmarked | MessageKind::CommandOutput)
            && self.line - pending.at.line <= 2
            && go::called_function(&pending.text).is_none()
        {
            (pending.kind, pending.ends_its_run) = (MessageKind::Fatal, true);
        }
    }

    /// Passes on the messages that were held back.
    fn flush(&mut self) {
        // Fast path: this runs on every record.
        if self.chain.is_none() && self.pending.is_none() {
            return;
        }
        for message in [self.chain.take(), self.pending.take()].into_iter().flatten() {
            self.output.message(message);
        }
    }

    fn open_dump(&mut self, opening: Opening, reason: &str, program: Option<&str>) {
        self.flush();
        self.close_dump();
        self.output.emit(Event::DumpOpened);
        self.dump = Some(Dump::new(opening, reason, program, self.line));
    }

    fn pass_foreign_line(&mut self) {
        if self.dump.as_mut().is_some_and(Dump::ends_at_foreign_line) {
            self.close_dump();
        }
    }

    fn close_dump(&mut self) {
        let Some(mut dump) = self.dump.take() else { return };
        let (program, line) = (dump.program.take(), dump.line);
        if let Some(failure) = dump.finish() {
            let at = self.output.advance(program.as_deref(), line, None, false);
            self.output.emit(Event::Crash(Box::new(Crash { failure, program, at })));
        }
    }
}
