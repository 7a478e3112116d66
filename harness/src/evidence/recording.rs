//! A case's logs and their times in one file, from which routine lines are learnt and verdicts are replayed.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use flate2::read::GzDecoder;

use super::{Evidence, Logs};

const NAME: &str = "recording.json";

impl Evidence {
    /// Only for those who work on kuberepro, since it holds every log a second time.
    pub fn record_if_asked(&self) {
        if std::env::var_os("KUBEREPRO_RECORD").is_some() {
            self.folder.save_json(NAME, &*self.logs());
        }
    }
}

impl Logs {
    /// Reads a recording that has been compressed with gzip.
    pub fn read(path: &Path) -> io::Result<Self> {
        Ok(serde_json::from_reader(BufReader::new(GzDecoder::new(File::open(path)?)))?)
    }

    /// Advances to `now`, adding all that the recording held by then.
    #[cfg(test)]
    pub fn replay(&mut self, recording: &Self, now: jiff::Timestamp) {
        for (id, process) in recording.processes().take_while(|(_, process)| process.opened <= now) {
            if id.0 == self.processes.len() {
                self.now = process.opened;
                self.begin(&process.node, &process.log, process.origin.clone());
            }
            self.now = now;
            for line in process.lines_after(self[id].line_count()).take_while(|line| line.at <= now) {
                self.push(id, line.clone());
            }
            if let Some((how, at)) = process.death.as_ref().filter(|(_, at)| *at <= now) {
                self.now = *at;
                self.died(id, how);
            }
        }
        self.now = now;
        self.steps = recording.steps.iter().filter(|step| step.process.0 < self.processes.len()).copied().collect();
        self.ending = recording.ending.filter(|(_, at)| *at <= now);
        self.activity = recording.activity.iter().filter(|check| check.at <= now).cloned().collect();
        self.checks = recording.checks.iter().filter(|check| check.at <= now).cloned().collect();
    }
}
