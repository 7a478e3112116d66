//! Choosing, of all that went wrong, the one failure to show: the cause rather than the symptom.

use humantime::format_duration;

use super::{Ending, Search};
use crate::evidence::{Life, LifeId, Logs, Origin};
use crate::triage::{Failure, Kind, read_log};

type Blamed = (LifeId, Failure);

#[derive(Clone)]
pub struct Death {
    pub life: LifeId,
    failure: Failure,
}

impl Death {
    pub fn of(logs: &Logs, id: LifeId) -> Self {
        let life = &logs[id];
        let how = life.death.as_ref().map_or("", |(how, _)| how);
        // The last line of a process that was killed has nothing to do with its death.
        let was_killed = how.contains("code=killed") || how.contains("code=dumped");
        let last_line = last_line(life).filter(|_| !was_killed);
        let ends_in_a_symptom =
            || last_line.is_some_and(|line| Failure::from_line(&life.log, line).kind == Kind::Symptom);
        let last_words = worst(life).filter(|worst| is_deadly(worst) || (worst.cause.is_some() && ends_in_a_symptom()));
        Self {
            life: id,
            failure: last_words.unwrap_or_else(|| Failure::from_line(&life.log, last_line.unwrap_or(how))),
        }
    }

    pub fn is_like(&self, other: &Self, logs: &Logs) -> bool {
        let (this, that) = (&logs[self.life], &logs[other.life]);
        (&this.node, &this.log, &self.failure.signature) == (&that.node, &that.log, &other.failure.signature)
    }
}

/// The first death that happened twice.
pub fn repeated<'a>(deaths: &'a [Death], logs: &Logs) -> Option<&'a Death> {
    deaths.iter().find(|death| deaths.iter().any(|other| other.life != death.life && other.is_like(death, logs)))
}

fn worst(life: &Life) -> Option<Failure> {
    read_log(&life.log, &life.text()).failures.into_iter().next()
}

fn is_deadly(failure: &Failure) -> bool {
    matches!(failure.kind, Kind::Crash | Kind::Fatal)
}

fn last_line(life: &Life) -> Option<&str> {
    life.own_words().rfind(|line| !line.trim().is_empty())
}

pub struct Blame<'a> {
    pub logs: &'a Logs,
    pub ending: Ending,
    pub deaths: &'a [Death],
    /// The expectation's search, if it found all it wanted.
    pub matched: Option<&'a Search<'a>>,
}

impl Blame<'_> {
    pub fn decisive(&self) -> Option<Blamed> {
        let own_words = self.steps_own_words();
        let explanation = own_words.clone().filter(|(_, failure)| failure.kind != Kind::Symptom);
        let expected = |life| self.matched.is_some_and(|hits| hits.is_in(life));
        self.counted(self.deaths.iter().find(|death| expected(death.life)))
            .or_else(|| explanation.clone().filter(|(life, _)| expected(*life)))
            .or_else(|| self.expected_line())
            .or_else(|| self.counted(repeated(self.deaths, self.logs)))
            .or(explanation)
            .or_else(|| self.counted(self.deaths.first()))
            .or_else(|| self.behind_the_symptom(own_words.is_some()))
            .or(own_words)
            .or_else(|| self.bare_ending())
    }

    /// A line for each expected pattern. Logs race each other, so what broke goes ahead of what was heard first.
    pub fn expected_lines(&self) -> Vec<(LifeId, &str)> {
        let mut broken: Vec<_> = self.deaths.iter().map(|death| death.life).collect();
        broken.extend(self.ending.failed_step());
        self.matched.map(|search| search.lines(&broken)).unwrap_or_default()
    }

    /// Only last words count: which ordinary errors came before them depends on timing.
    pub fn further(&self, id: LifeId, shown: &Failure) -> Vec<Failure> {
        if !self.exited(id) && self.logs[id].death.is_none() {
            return Vec::new();
        }
        let mut further = read_log(&self.logs[id].log, &self.logs[id].text()).failures;
        further.retain(|failure| is_deadly(failure) && failure.signature != shown.signature);
        further.sort_by(|one, other| one.message.cmp(&other.message));
        further
    }

    pub fn ended(&self) -> String {
        let step = |id: LifeId| match self.logs[id].origin {
            Origin::Step(Some(index)) => {
                format!("step {} ({}) on {}", index + 1, self.logs[id].log, self.logs[id].node)
            }
            _ => format!("the {} of {}", self.logs[id].log, self.logs[id].node),
        };
        match (self.ending, repeated(self.deaths, self.logs).or(self.deaths.first())) {
            (Ending::Exited { step: id, code }, _) => format!("{} exited with {code}", step(id)),
            (Ending::TimedOut { step: id, limit }, _) => format!("{} took over {}", step(id), format_duration(limit)),
            (_, None) => "every step worked".to_owned(),
            (_, Some(death)) => match &self.logs[death.life] {
                Life { origin: Origin::Console, node, death: Some((how, _)), .. } => format!("the node {node} {how}"),
                Life { log, node, .. } => format!("{log} died on {node}"),
            },
        }
    }

    fn exited(&self, life: LifeId) -> bool {
        matches!(self.ending, Ending::Exited { step, .. } if step == life)
    }

    fn counted(&self, death: Option<&Death>) -> Option<Blamed> {
        let death = death?;
        let count = self.deaths.iter().filter(|other| other.is_like(death, self.logs)).count() as u64;
        let mut failure = death.failure.clone();
        failure.count = count;
        Some((death.life, failure))
    }

    fn steps_own_words(&self) -> Option<Blamed> {
        // A step that ran out of time had not got to its last words.
        let Ending::Exited { step, .. } = self.ending else { return None };
        Some((step, worst(&self.logs[step])?))
    }

    /// The first expected line, where something that lived on logged it.
    fn expected_line(&self) -> Option<Blamed> {
        let (id, line) = self.expected_lines().into_iter().find(|(life, _)| !self.exited(*life))?;
        let life = &self.logs[id];
        if matches!(life.origin, Origin::Step(_)) && !self.deaths.is_empty() {
            return None;
        }
        let mut failure = Failure::from_line(&life.log, line);
        let in_context =
            read_log(&life.log, &life.text()).failures.into_iter().find(|it| it.signature == failure.signature);
        // Only the tally is taken over: the first repeat may be worded otherwise than the line that was expected.
        if let Some(Failure { count, line, .. }) = in_context {
            (failure.count, failure.line) = (count, line);
        }
        Some((id, failure))
    }

    /// What a component logged that explains a step which could only wait in vain.
    fn behind_the_symptom(&self, step_named_a_symptom: bool) -> Option<Blamed> {
        if !step_named_a_symptom && !matches!(self.ending, Ending::TimedOut { .. }) {
            return None;
        }
        let components =
            self.logs.lives().filter(|(_, life)| matches!(life.origin, Origin::Unit | Origin::Container { .. }));
        let found = components.filter_map(|(id, life)| Some((id, worst(life)?)));
        // Which ordinary error comes out on top depends on timing, and so must not reach a golden.
        let telling = found.filter(|(_, it)| it.kind != Kind::Symptom && (it.cause.is_some() || is_deadly(it)));
        telling.min_by_key(|(_, failure)| failure.cause.is_none())
    }

    fn bare_ending(&self) -> Option<Blamed> {
        let (step, message) = match self.ending {
            Ending::Exited { step, code } => {
                (step, last_line(&self.logs[step]).map_or_else(|| format!("exit status {code}"), str::to_owned))
            }
            Ending::TimedOut { step, .. } => (step, "the step ran out of time".to_owned()),
            Ending::Completed | Ending::Stopped => return None,
        };
        Some((step, Failure::from_line(&self.logs[step].log, &message)))
    }
}
