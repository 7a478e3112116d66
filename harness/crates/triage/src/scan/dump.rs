//! A Go crash or goroutine dump, read line by line in bounded memory.

use foldhash::HashMap;

use crate::failure::{Failure, GoroutineGroup, Kind};
use crate::pattern::{Pattern, pattern};
use crate::secrets::mask_secrets;
use crate::syntax::go;
use crate::text::truncate;

const MAX_FRAMES: usize = 64;
const MAX_NAME_LEN: usize = 200;
const MAX_STACKS: usize = 1000;
const GROUPS_KEPT: usize = 10;
const FRAMES_PER_GROUP: usize = 4;
/// Other programs can log between a dump's lines. This many such lines in a row end the dump.
const MAX_FOREIGN_LINES: u32 = 40;

static SIGNAL: Pattern =
    pattern(r"\[signal (SIG[A-Z]+: [a-z /-]+?|0x[0-9a-f]+) code=(\w+)|PC=0x[0-9a-f]+ m=\d+(?: sigcode=(\d+))?");
static RECOVERED: Pattern = pattern(r" \[recovered[^\]]*\]");

/// How the dump started.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Opening {
    /// With a line that starts with `panic:` or the like.
    Certain,
    /// With such words in the middle of a line. That is a crash only if a stack follows.
    Possible,
    /// With a goroutine, and no panic message before it.
    #[default]
    Missing,
}

#[derive(Default)]
pub struct Dump {
    pub program: Option<String>,
    pub line: u64,
    opening: Opening,
    reason: String,
    signal: Option<String>,
    sent_from_outside: bool,
    /// The stack that crashed, once all of it has been read.
    crashed: Option<Vec<String>>,
    /// The goroutine being read: its state, then one function a line.
    stack: String,
    depth: usize,
    others: HashMap<String, u64>,
    foreign_lines: u32,
}

impl Dump {
    pub fn new(opening: Opening, reason: &str, program: Option<&str>, line: u64) -> Self {
        let reason = RECOVERED.rewrite(truncate(reason, 4096), "").into_owned();
        Self { program: program.map(str::to_owned), line, opening, reason, ..Self::default() }
    }

    /// Consumes the line if it is part of a stack, and returns whether it was.
    pub fn take_frame(&mut self, line: &str) -> bool {
        if let Some(function) = go::called_function(line) {
            self.push("", function);
        } else if go::is_source_line(line) {
            // If line breaks were lost, the function is on the same line.
            if memchr::memchr(b')', line.as_bytes()).is_some() && (line.contains(") ") || line.contains(")\t")) {
                return !line.contains("goroutine ") && self.take_inline_frames(line);
            }
        } else if let Some(function) = go::creator(line) {
            self.push("created by ", function);
        } else {
            return false;
        }
        self.foreign_lines = 0;
        true
    }

    pub fn take_truncated_frame(&mut self, line: &str) -> bool {
        go::TRUNCATED_CALL.captures(line).map(|call| self.push("", &call[1])).is_some()
    }

    pub fn take_inline_frames(&mut self, text: &str) -> bool {
        let mut any = false;
        for (is_creator, function) in go::inline_frames(text) {
            self.push(if is_creator { "created by " } else { "" }, function);
            any = true;
        }
        any
    }

    /// Consumes the line if it names the signal, and returns whether it did.
    pub fn take_signal(&mut self, line: &str) -> bool {
        let Some(signal) = SIGNAL.for_text(line).and_then(|signal| signal.captures(line)) else { return false };
        self.signal = signal.get(1).map(|name| truncate(name.as_str(), 64).to_owned());
        self.sent_from_outside =
            signal.get(2).or(signal.get(3)).is_some_and(|code| matches!(code.as_str(), "0" | "0x0"));
        true
    }

    /// Consumes a second message of the same crash, such as `fatal error: fault` after `unexpected fault address`.
    pub fn take_reason(&mut self, reason: &str, line: u64) -> bool {
        let is_preamble = self.reason.starts_with("unexpected fault") || self.reason.starts_with("runtime: ");
        let has_stack = self.crashed.is_some() || !self.stack.is_empty();
        let is_same_crash =
            self.opening == Opening::Certain && !has_stack && self.foreign_lines < 4 && line - self.line < 8;
        if is_same_crash && is_preamble {
            self.reason = truncate(reason, 4096).to_owned();
        } else if is_same_crash && reason.starts_with("fatal error") && self.reason.starts_with("panic") {
            self.reason = format!("{}; {}", self.reason, truncate(reason, 256));
        } else {
            // A handler that panics again repeats the reason on the next line.
            return is_same_crash && self.foreign_lines == 0 && reason.starts_with("panic") && line - self.line < 3;
        }
        true
    }

    pub fn start_goroutine(&mut self, state: &str) {
        self.end_goroutine();
        self.stack.push_str(truncate(state, 64));
        self.foreign_lines = 0;
    }

    /// Counts a line that is not part of the dump, and returns whether the dump has ended.
    pub fn ends_at_foreign_line(&mut self) -> bool {
        self.foreign_lines += 1;
        self.foreign_lines > MAX_FOREIGN_LINES
    }

    pub fn is_on_first_stack(&self) -> bool {
        self.crashed.is_none()
    }

    fn push(&mut self, label: &str, function: &str) {
        if self.depth < MAX_FRAMES {
            self.depth += 1;
            self.stack.push('\n');
            if !label.is_empty() {
                self.stack.push_str(label);
            }
            self.stack.push_str(truncate(function, MAX_NAME_LEN));
        }
    }

    fn end_goroutine(&mut self) {
        if self.depth == 0 {
            // Nothing to keep.
        } else if self.crashed.is_none() {
            // When the runtime throws, the scheduler's stack comes first. The goroutine at fault follows it.
            let frames = || self.stack.lines().skip(1);
            let is_scheduler =
                matches!(self.stack.lines().next(), Some("" | "idle")) && go::own_functions(frames()).is_empty();
            if !is_scheduler {
                self.crashed = Some(frames().map(|frame| mask_secrets(frame).into_owned()).collect());
            }
        } else if let Some(count) = self.others.get_mut(&self.stack) {
            *count += 1;
        } else if self.others.len() < MAX_STACKS {
            self.others.insert(self.stack.clone(), 1);
        }
        self.stack.clear();
        self.depth = 0;
    }

    /// The crash, unless this was a dump of a healthy process or no dump at all.
    pub fn finish(mut self) -> Option<Failure> {
        let last_stack: Vec<_> = self.stack.lines().skip(1).map(|frame| mask_secrets(frame).into_owned()).collect();
        self.end_goroutine();
        let mut frames = self.crashed.take().unwrap_or(last_stack);
        let has_panicked =
            frames.iter().any(|frame| matches!(frame.as_str(), "panic" | "runtime.throw" | "runtime.gopanic"));
        let message = match (self.opening, &self.signal) {
            (Opening::Possible, _) if frames.is_empty() && go::runtime_fault(&self.reason).is_none() => return None,
            (Opening::Missing, None) if !has_panicked => return None,
            // An external signal lands on any thread, so the frames and Go's wording are arbitrary.
            (_, signal) if self.sent_from_outside => {
                frames.clear();
                format!("{} (sent by another process)", signal.as_ref().unwrap_or(&self.reason))
            }
            (Opening::Missing, Some(signal)) => signal.clone(),
            (Opening::Missing, None) => "goroutine dump of a panic whose message is missing".to_owned(),
            (_, Some(signal)) => format!("{} [signal {signal}]", self.reason),
            (_, None) => self.reason.clone(),
        };
        Some(Failure { goroutines: self.groups(), ..Failure::new(Kind::Crash, &message, frames) })
    }

    fn groups(&self) -> Vec<GoroutineGroup> {
        let mut stacks: Vec<_> = self.others.iter().collect();
        stacks.sort_by_key(|&(stack, count)| (std::cmp::Reverse(count), stack));
        let group = |(stack, count): (&String, &u64)| {
            let stack = mask_secrets(stack);
            let (state, functions) = stack.split_once('\n').unwrap_or_default();
            let own = go::own_functions(functions.lines());
            let shown = if own.is_empty() { functions.lines().collect() } else { own };
            let frames = shown.into_iter().take(FRAMES_PER_GROUP).map(str::to_owned).collect();
            GoroutineGroup { count: *count, state: state.to_owned(), frames }
        };
        stacks.into_iter().take(GROUPS_KEPT).map(group).collect()
    }
}
