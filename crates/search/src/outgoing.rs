//! All steps of some states, each with the group that made it.

use crate::{GoalId, GoalSet, GroupId, Limits, NextState, Shape, States, Stop, Successors, Worker};

pub struct Outgoing<'a> {
    shape: &'a Shape,
    worker: Box<dyn Worker + 'a>,
    buffer: Successors,
    successors: States,
    /// In ascending order of their sources, and then of their groups.
    pub steps: Vec<Step>,
    /// In ascending order of their sources.
    pub raised: Vec<(u32, GoalId)>,
}

#[derive(Clone, Copy)]
pub struct Step {
    /// A position among the states that were expanded.
    pub source: u32,
    pub group: GroupId,
    successor: Option<u32>,
}

impl<'a> Outgoing<'a> {
    pub fn new(space: &'a dyn NextState, limits: &Limits<'a>) -> Self {
        let shape = space.shape();
        Self {
            shape,
            worker: space.worker(*limits),
            buffer: Successors::new(shape.words),
            successors: States::new(shape.words),
            steps: Vec::new(),
            raised: Vec::new(),
        }
    }

    /// Replaces the steps by those of `from`.
    pub fn expand(&mut self, from: &States, settled: &GoalSet) -> Result<(), Stop> {
        self.successors.clear();
        self.steps.clear();
        self.raised.clear();
        let mut sources: Vec<u32> = (0..from.len() as u32).collect();
        let mut states = from.clone();
        let mut tier = 0;
        for (id, group) in self.shape.group_ids().zip(&self.shape.groups) {
            if std::mem::replace(&mut tier, group.tier) != group.tier {
                let mut has_step = vec![false; from.len()];
                self.steps.iter().for_each(|step| has_step[step.source as usize] = true);
                sources.retain(|&source| !has_step[source as usize]);
                states.clear();
                sources.iter().for_each(|&source| states.push(from.get(source as usize)));
            }
            if sources.is_empty() {
                break;
            }
            self.buffer.clear();
            self.worker.expand(id, &states, settled, &mut self.buffer)?;
            self.gather(id, &sources);
        }
        self.steps.sort_by_key(|step| step.source);
        self.raised.sort_by_key(|&(source, _)| source);
        Ok(())
    }

    fn gather(&mut self, group: GroupId, sources: &[u32]) {
        let step = |at: u32, successor| Step { source: sources[at as usize], group, successor };
        for (&at, state) in self.buffer.sources.iter().zip(self.buffer.states.iter()) {
            self.steps.push(step(at, Some(self.successors.len() as u32)));
            self.successors.push(state);
        }
        self.steps.extend(self.buffer.failed.iter().map(|&at| step(at, None)));
        self.raised
            .extend(self.buffer.raised.iter().map(|&(at, goal)| (sources[at as usize], goal)));
    }

    /// `None` if the step failed.
    pub fn successor(&self, step: &Step) -> Option<&[u64]> {
        step.successor.map(|index| self.successors.get(index as usize))
    }
}
