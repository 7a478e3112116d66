//! Classifies messages on the thread that reads them, so that little is left for the one that gathers the findings.

use foldhash::HashSet;

use super::event::{Event, MessageKey};
use super::scanner::MAX_CACHED;

/// The messages that this thread has seen. The scanner most likely has those in its cache.
#[derive(Default)]
pub struct Ahead(HashSet<MessageKey>);

impl Ahead {
    pub fn classify(&mut self, event: &mut Event) {
        let Event::Message(logged) = event else { return };
        if self.0.len() == MAX_CACHED {
            self.0.clear();
        }
        if self.0.insert(logged.key) {
            logged.classified = Some(logged.message.classify().map(Box::new));
        }
    }
}
