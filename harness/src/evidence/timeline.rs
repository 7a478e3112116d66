//! Where a case's time went.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Logs;

/// The phases of a case so far. Each lasts until the next begins.
#[derive(Default)]
pub struct Timeline(Vec<(String, Instant)>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moment {
    pub name: String,
    /// Seconds since the case began.
    pub at: f64,
    /// How long a phase took. A death takes no time.
    pub seconds: Option<f64>,
}

impl Timeline {
    pub fn enter(&mut self, phase: String) {
        self.0.push((phase, Instant::now()));
    }

    /// The phases until now, and the deaths among them.
    pub fn moments(&self, logs: &Logs) -> Vec<Moment> {
        let Some(&(_, began)) = self.0.first() else { return Vec::new() };
        let between = |from: Instant, to: Instant| (to - from).as_millis() as f64 / 1000.0;
        let ends = self.0.iter().skip(1).map(|(_, start)| *start).chain([Instant::now()]);
        let phases = self.0.iter().zip(ends).map(|((name, start), end)| Moment {
            name: name.clone(),
            at: between(began, *start),
            seconds: Some(between(*start, end)),
        });
        let deaths = logs.lives().filter_map(|(_, life)| {
            let name = format!("{} died on {}", life.log, life.node);
            let ago = logs.since(life.death.as_ref()?.1);
            Some(Moment { name, at: between(began, Instant::now().checked_sub(ago)?), seconds: None })
        });
        let mut moments: Vec<_> = phases.chain(deaths).collect();
        moments.sort_by(|one, other| one.at.total_cmp(&other.at));
        moments
    }
}
