//! Choosing, of all that went wrong, the one failure to show: the cause rather than the symptom.

use humantime::format_duration;

use super::breakage::Breakage;
use super::deaths::{Death, is_deadly, last_line, repeated, worst};
use super::expected::Match;
use crate::evidence::{Ending, HealthProblem, Life, LifeId, Origin};
use crate::triage::{Failure, Kind, read_log};

#[derive(Clone)]
pub struct Blamed {
    /// `None` for what only the health check saw.
    life: Option<LifeId>,
    pub node: String,
    pub failure: Failure,
}

pub struct Blame<'a> {
    pub broken: &'a Breakage<'a>,
    /// A line for each expected pattern, or none unless all have one.
    pub matches: &'a [Match<'a>],
}

impl Blame<'_> {
    pub fn decisive(&self) -> Option<Blamed> {
        let Breakage { logs, deaths, .. } = self.broken;
        let own_words = self.steps_own_words();
        let explanation = own_words.clone().filter(|blamed| blamed.failure.kind != Kind::Symptom);
        let expected = |life| self.matches.iter().any(|(shown_by, _)| Some(*shown_by) == life);
        self.counted(deaths.iter().copied().find(|death| expected(Some(death.life))))
            .or_else(|| explanation.clone().filter(|blamed| expected(blamed.life)))
            .or_else(|| self.expected_line())
            .or_else(|| self.counted(repeated(deaths, logs)))
            .or(explanation)
            .or_else(|| self.counted(deaths.first().copied()))
            .or_else(|| self.behind_the_symptom(own_words.is_some()))
            .or(own_words)
            .or_else(|| self.bare_ending())
    }

    /// Only last words count: which ordinary errors came before them depends on timing.
    pub fn further(&self, shown: &Blamed) -> Vec<Failure> {
        let logs = self.broken.logs;
        let Some(id) = shown.life.filter(|id| self.exited(*id) || logs[*id].death.is_some()) else { return Vec::new() };
        let mut further = read_log(&logs[id].log, &logs[id].text()).failures;
        further.retain(|failure| is_deadly(failure) && failure.signature != shown.failure.signature);
        further.sort_by(|one, other| one.message.cmp(&other.message));
        further
    }

    pub fn ended(&self) -> String {
        let Breakage { logs, ending, deaths, unhealthy } = self.broken;
        let step = |id: LifeId| match logs[id].origin {
            Origin::Step(Some(index)) => format!("step {} ({}) on {}", index + 1, logs[id].log, logs[id].node),
            _ => format!("the {} of {}", logs[id].log, logs[id].node),
        };
        match (*ending, repeated(deaths, logs).or(deaths.first().copied()), unhealthy) {
            (Ending::Exited { step: id, code }, ..) => format!("{} exited with {code}", step(id)),
            (Ending::TimedOut { step: id, limit }, ..) => format!("{} took over {}", step(id), format_duration(limit)),
            (_, Some(death), _) => match &logs[death.life] {
                Life { origin: Origin::Console, node, death: Some((how, _)), .. } => format!("the node {node} {how}"),
                Life { log, node, .. } => format!("{log} died on {node}"),
            },
            (_, None, Some(problem)) => format!("the cluster did not become healthy: {problem}"),
            (_, None, None) => "every step worked".to_owned(),
        }
    }

    fn blamed(&self, life: LifeId, failure: Failure) -> Blamed {
        Blamed { life: Some(life), node: self.broken.logs[life].node.clone(), failure }
    }

    fn exited(&self, life: LifeId) -> bool {
        matches!(self.broken.ending, Ending::Exited { step, .. } if step == life)
    }

    fn counted(&self, death: Option<&Death>) -> Option<Blamed> {
        let death = death?;
        let mut failure = death.failure.clone();
        failure.count = self.broken.deaths.iter().filter(|other| other.is_like(death, self.broken.logs)).count() as u64;
        Some(self.blamed(death.life, failure))
    }

    fn steps_own_words(&self) -> Option<Blamed> {
        // A step that ran out of time had not got to its last words.
        let Ending::Exited { step, .. } = self.broken.ending else { return None };
        Some(self.blamed(step, worst(&self.broken.logs[step])?))
    }

    /// The first expected line, where something that lived on logged it.
    fn expected_line(&self) -> Option<Blamed> {
        let &(id, line) = self.matches.iter().find(|(life, _)| !self.exited(*life))?;
        let life = &self.broken.logs[id];
        if !life.is_component() && !self.broken.deaths.is_empty() {
            return None;
        }
        let mut failure = Failure::from_line(&life.log, line);
        let in_context =
            read_log(&life.log, &life.text()).failures.into_iter().find(|it| it.signature == failure.signature);
        // Only the tally is taken over: the first repeat may be worded otherwise than the line that was expected.
        if let Some(Failure { count, line, .. }) = in_context {
            (failure.count, failure.line) = (count, line);
        }
        Some(self.blamed(id, failure))
    }

    /// What a component logged that explains a step or a health check which could only wait in vain.
    fn behind_the_symptom(&self, step_named_a_symptom: bool) -> Option<Blamed> {
        let Breakage { logs, ending, unhealthy, .. } = self.broken;
        if !step_named_a_symptom && !matches!(ending, Ending::TimedOut { .. }) && unhealthy.is_none() {
            return None;
        }
        let components = logs.lives().filter(|(_, it)| matches!(it.origin, Origin::Unit | Origin::Container { .. }));
        let found = components.filter_map(|(id, life)| Some((id, worst(life)?)));
        // Which ordinary error comes out on top depends on timing, and so must not reach a golden.
        let telling = found.filter(|(_, it)| it.kind != Kind::Symptom && (it.cause.is_some() || is_deadly(it)));
        telling.min_by_key(|(_, failure)| failure.cause.is_none()).map(|(id, failure)| self.blamed(id, failure))
    }

    fn bare_ending(&self) -> Option<Blamed> {
        let logs = self.broken.logs;
        let (step, message) = match self.broken.ending {
            Ending::Exited { step, code } => {
                (step, last_line(&logs[step]).map_or_else(|| format!("exit status {code}"), str::to_owned))
            }
            Ending::TimedOut { step, .. } => (step, "the step ran out of time".to_owned()),
            Ending::Completed | Ending::Stopped => {
                let HealthProblem { node, component, what } = self.broken.unhealthy?;
                let failure = Failure::from_line(component, &format!("{component} {what}"));
                return Some(Blamed { life: None, node: node.clone(), failure });
            }
        };
        Some(self.blamed(step, Failure::from_line(&logs[step].log, &message)))
    }
}
