//! What a case's steps have set up, and so what must be healthy.

use std::collections::{BTreeMap, BTreeSet};

use crate::cluster::flags::Flags;
use crate::plan::{Action, Case, Condition};

pub struct Scope {
    /// The nodes that have run `init` or `join`, and no `reset` since.
    pub set_up: BTreeSet<usize>,
    /// The nodes that cannot be expected to reach the control plane.
    pub cut_off: BTreeSet<usize>,
    /// The last step that could have changed anything.
    pub last_change: usize,
}

impl Scope {
    pub fn of(case: &Case) -> Self {
        let (mut set_up, mut partitions) = (BTreeSet::new(), BTreeMap::<usize, Vec<usize>>::new());
        for step in &case.steps {
            match &step.action {
                Action::Init(init) if !Flags::read(&init.flags).has("dry-run") => {
                    set_up.insert(step.node);
                }
                Action::Join { bootstrap, .. } if !Flags::read(&bootstrap.flags).has("dry-run") => {
                    set_up.insert(step.node);
                }
                Action::Reset(_) => _ = set_up.remove(&step.node),
                Action::Partition(cut) => partitions.entry(step.node).or_default().extend(&cut.from),
                Action::Heal => _ = partitions.remove(&step.node),
                _ => {}
            }
        }
        let only_looks = |action: &Action| matches!(action, Action::Wait(Condition::Ready(_) | Condition::Logged(_)));
        Self {
            set_up,
            cut_off: partitions.into_iter().flat_map(|(node, from)| from.into_iter().chain([node])).collect(),
            last_change: case.steps.iter().rposition(|step| !only_looks(&step.action)).unwrap_or_default(),
        }
    }

    /// What a first step of `init` has set up, whatever became of the other nodes.
    pub fn of_first_step(case: &Case) -> Self {
        let first = case.steps[0].node;
        let others = (0..case.nodes.len()).filter(|node| *node != first).collect();
        Self { set_up: [first].into(), cut_off: others, last_change: 0 }
    }
}
