//! Dropping the steps, flags, patches and nodes that a failure does not need.

mod parts;
mod search;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use parts::Kind;

use crate::plan::{self, Action, Case, Condition, Withheld};
use crate::run::CaseResult;
use crate::scenario::yaml::Node;
use crate::scenario::{self, Scenario};
use crate::triage::Failure;

/// A scenario in the making, which is to be saved at `path`.
pub struct Draft<'a> {
    path: &'a Path,
    tree: Node,
    withheld: Withheld,
}

impl<'a> Draft<'a> {
    pub fn new(scenario: &Scenario, case: &Case, path: &'a Path) -> Self {
        let (withheld, case) = Withheld::values_of(case);
        let mut tree = plan::flattened(scenario, &case);
        if !withheld.has_spaces() {
            parts::split_command_lines(&mut tree);
        }
        Self { path, tree, withheld }
    }

    /// Its text and its case. The control stays only if it still makes sense.
    pub fn planned(&self) -> Result<(String, Case), scenario::Error> {
        let plan = |tree: &Node| {
            let (text, selection) = self.withheld.as_variables(tree.to_yaml().replace("${{", "$${{"));
            let case = plan::plan(&[Scenario::parse(self.path, &text)?], &selection)?.cases.remove(0);
            Ok((text, case))
        };
        plan(&self.tree).or_else(|_: scenario::Error| {
            let mut tree = self.tree.clone();
            tree.entries().shift_remove("control");
            plan(&tree)
        })
    }

    /// How many steps, flags and patches, and named nodes it has.
    pub fn size(&self) -> [usize; 3] {
        KINDS.map(|kind| parts::of(&self.tree, kind).len())
    }

    /// Drops parts for as long as `still_fails` says that a case without them does. It is asked once of each case.
    pub async fn shrink(&mut self, mut still_fails: impl AsyncFnMut(&Case, [usize; 3]) -> bool) {
        let (mut answers, mut size) = (HashMap::new(), None);
        while size.replace(self.size()) != Some(self.size()) {
            for kind in KINDS {
                let (path, tree) = (self.path, self.tree.clone());
                let parts = parts::of(&tree, kind);
                let suffices = async |kept: &[usize]| {
                    let trial =
                        Draft { path, tree: parts::keeping(&tree, &parts, kept), withheld: self.withheld.clone() };
                    // One that has a mistake, such as a join with no init, costs no run.
                    let Ok((_, case)) = trial.planned() else { return false };
                    let fails = match answers.entry(case.behaviour()) {
                        Entry::Occupied(known) => *known.get(),
                        Entry::Vacant(new) => *new.insert(still_fails(&case, trial.size()).await),
                    };
                    // At once, so that an interrupt leaves the smallest so far.
                    if fails {
                        self.tree = trial.tree;
                    }
                    fails
                };
                search::smallest(parts.len(), suffices).await;
            }
        }
    }
}

const KINDS: [Kind; 3] = [Kind::Steps, Kind::FlagsAndPatches, Kind::Nodes];

/// Whether a run showed the failure that the original did. Words such as `exit status 1` are alike in any script, so
/// a script's failure must also be the same script's.
pub fn shows_the_same(run: (&Case, &CaseResult), original: (&Case, &CaseResult)) -> bool {
    fn failed_script<'a>((case, result): (&'a Case, &CaseResult)) -> Option<&'a str> {
        match &case.steps[result.point.filter(|point| point.step_failed)?.step].action {
            Action::Run(script) | Action::Wait(Condition::Succeeds(script)) => Some(script),
            _ => None,
        }
    }
    let is_a_steps = |it: &Failure| original.0.steps.iter().any(|step| step.action.log() == it.component);
    let needs_its_script = original.1.failure.as_ref().is_some_and(is_a_steps);
    run.1.fails_like(original.1) && (!needs_its_script || failed_script(run) == failed_script(original))
}
