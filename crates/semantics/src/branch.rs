//! Branches: the strands of a step that run side by side, and what each may do next.
//!
//! A branch keeps no list of things to do. It says where it is going, and the active states say
//! how far it has come; so the first branch of a fork to reach a state enters it, and the others
//! find it entered.

use veristate_model::checked::{CheckedModel, PseudostateKind, RegionId, TransitionId, VertexId};
use veristate_model::run::Action;

use crate::execution::{Execution, Halt, Note};
use crate::nesting::Nesting;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Branch {
    /// Has begun the segment: it leaves what it must, then runs the effect.
    Along(TransitionId),
    /// Enters the states down to `target`. With `deep`, it restores them for a deep history.
    Towards { target: VertexId, deep: bool },
    /// Has come to a fork, and leaves what its segments leave together. That may be the states around it.
    Forking(VertexId),
}

/// An action, and the branch that takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Move {
    pub branch: Branch,
    pub act: Act,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Act {
    Exit(VertexId),
    Effect(TransitionId),
    Enter(VertexId),
    /// Picks a path from a pseudostate for which none is planned, or from a root.
    Pick(VertexId),
    /// Stops the other branches in the regions that this segment is to leave.
    Abandon(TransitionId),
    /// Passes a history from which the branch may come round again. It is an action only so
    /// that such a round is seen as a livelock.
    Recall(VertexId),
    Terminate,
}

enum Next {
    /// Any one of these; there are several when orthogonal regions are left, and none when the
    /// branch waits for others.
    Acts(Vec<Act>),
    /// Something that is no action, and happens at once.
    Passage(Passage),
}

#[derive(Clone, Copy)]
enum Passage {
    /// A segment with no effect.
    Traverse(TransitionId),
    History(VertexId),
    /// A fork whose segments are planned is reached.
    Fork(VertexId),
    /// A pseudostate, along the segments that are planned there.
    Planned(VertexId),
    /// The target was active all along.
    End,
}

impl Branch {
    pub fn towards(target: VertexId) -> Self {
        Self::Towards { target, deep: false }
    }

    pub fn segment(self) -> Option<TransitionId> {
        if let Self::Along(segment) = self { Some(segment) } else { None }
    }

    /// A vertex that tells in which states and regions the branch runs.
    pub fn place(self, model: &CheckedModel) -> VertexId {
        match self {
            Self::Towards { target, .. } | Self::Forking(target) => target,
            Self::Along(segment) => {
                let source = model.source(segment);
                let inward = model.is(source, PseudostateKind::Fork)
                    || model.region_led_into(segment).is_some();
                if inward { model.transitions[segment].targets[0] } else { source }
            }
        }
    }
}

impl Act {
    /// What a label says of it.
    pub fn action(self) -> Option<Action> {
        match self {
            Self::Exit(state) => Some(Action::Exit(state)),
            Self::Effect(segment) => Some(Action::Traverse(segment)),
            Self::Enter(state) => Some(Action::Enter(state)),
            Self::Pick(_) | Self::Abandon(_) | Self::Recall(_) | Self::Terminate => None,
        }
    }
}

impl Execution<'_> {
    /// Starts a branch along a segment.
    pub fn begin(&mut self, segment: TransitionId) {
        self.journal.note(Note::Fired(segment));
        self.progress.turn.branches.insert(Branch::Along(segment));
    }

    /// The actions that may come next, by the order of their regions in the text.
    pub fn moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        for &branch in &self.progress.turn.branches {
            if let Next::Acts(acts) = self.next(branch) {
                moves.extend(acts.into_iter().map(|act| Move { branch, act }));
            }
        }
        moves.sort_by_cached_key(|it| {
            let place =
                if let Act::Exit(state) = it.act { state } else { it.branch.place(self.model) };
            let mut regions: Vec<RegionId> = self.model.regions_around(place).collect();
            regions.reverse();
            regions
        });
        if self.model.options.ordered_regions {
            moves.truncate(1);
        }
        moves
    }

    /// Does something, then takes every branch on to its next action, and raises the completion
    /// events that all this has earned.
    pub fn then_settle(
        &mut self,
        action: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let complete = self.complete_states();
        action(self)?;
        while let Some((branch, passage)) = self.next_passage() {
            self.pass(branch, passage);
        }
        self.raise_completions(&complete);
        Ok(())
    }

    fn next_passage(&self) -> Option<(Branch, Passage)> {
        let turn = &self.progress.turn;
        let interrupted = turn.interrupted.as_ref().map(|(it, _)| it.branch);
        let mut running = turn.branches.iter().filter(|&&it| Some(it) != interrupted);
        running.find_map(|&branch| match self.next(branch) {
            Next::Passage(Passage::Traverse(it)) if !self.journal.lets_pass(it) => None,
            Next::Passage(passage) => Some((branch, passage)),
            Next::Acts(_) => None,
        })
    }

    fn pass(&mut self, branch: Branch, passage: Passage) {
        self.progress.turn.branches.remove(&branch);
        match passage {
            Passage::Traverse(segment) => {
                self.journal.act(Action::Traverse(segment));
                self.arrive(segment);
            }
            Passage::History(history) => self.recall(history),
            Passage::Fork(fork) => _ = self.progress.turn.branches.insert(Branch::Forking(fork)),
            Passage::Planned(vertex) => {
                for &segment in &self.model.vertices[vertex].outgoing {
                    if self.progress.turn.plan.remove(&segment) {
                        self.begin(segment);
                    }
                }
            }
            Passage::End => {}
        }
    }

    fn next(&self, branch: Branch) -> Next {
        match branch {
            Branch::Along(segment) => self.next_along(branch, segment),
            Branch::Towards { target, .. } => self.next_towards(target),
            Branch::Forking(fork) => self
                .leaving(branch, self.model.vertices[fork].outgoing[0])
                .map_or(Next::Passage(Passage::Planned(fork)), Next::Acts),
        }
    }

    fn next_along(&self, branch: Branch, segment: TransitionId) -> Next {
        let (model, source) = (self.model, self.model.source(segment));
        // A segment from an entry point into no region comes after the regions have been entered.
        if model.is(source, PseudostateKind::EntryPoint)
            && model.region_led_into(segment).is_none()
            && let Some(state) = model.kept_state(segment)
            && self.others_in(branch, model.vertices[state].regions()).next().is_some()
        {
            return Next::Acts(Vec::new());
        }
        // The segments of a fork did their leaving together, before they began.
        if !model.is(source, PseudostateKind::Fork)
            && let Some(acts) = self.leaving(branch, segment)
        {
            return Next::Acts(acts);
        }
        match model.transitions[segment].effect {
            Some(_) => Next::Acts(vec![Act::Effect(segment)]),
            None => Next::Passage(Passage::Traverse(segment)),
        }
    }

    fn next_towards(&self, target: VertexId) -> Next {
        let (model, only) = (self.model, |act| Next::Acts(vec![act]));
        let states = model.lineage(target).filter(|&it| model.vertices[it].pseudostate().is_none());
        if let Some(outermost) = states.take_while(|&state| !self.is_active(state)).last() {
            return only(Act::Enter(outermost));
        }
        let outgoing = &model.vertices[target].outgoing;
        let planned = outgoing.iter().find(|it| self.progress.turn.plan.contains(it));
        match (model.vertices[target].pseudostate(), planned) {
            (None, _) if target == self.root() => only(Act::Pick(target)),
            (None, _) => Next::Passage(Passage::End),
            (Some(PseudostateKind::Terminate), _) => only(Act::Terminate),
            _ if self.is_history(target) && self.may_circle(target) => only(Act::Recall(target)),
            _ if self.is_history(target) => Next::Passage(Passage::History(target)),
            (Some(PseudostateKind::EntryPoint), _) if outgoing.is_empty() => {
                Next::Passage(Passage::End)
            }
            (Some(PseudostateKind::Fork), Some(_)) => Next::Passage(Passage::Fork(target)),
            (_, Some(_)) => Next::Passage(Passage::Planned(target)),
            (_, None) => only(Act::Pick(target)),
        }
    }

    /// What may be done next to empty the regions that the segment leaves, unless they are empty.
    fn leaving(&self, branch: Branch, segment: TransitionId) -> Option<Vec<Act>> {
        let regions = self.departure(segment);
        if self.others_in(branch, &regions).next().is_some() {
            return Some(vec![Act::Abandon(segment)]);
        }
        let leaves = regions.iter().flat_map(|&region| self.own().leaves(self.model, region));
        Some(leaves.map(Act::Exit).collect::<Vec<_>>()).filter(|exits| !exits.is_empty())
    }

    pub fn others_in(&self, branch: Branch, regions: &[RegionId]) -> impl Iterator<Item = Branch> {
        let others = self.progress.turn.branches.iter().copied().filter(move |&it| it != branch);
        others.filter(move |other| self.model.lies_in(other.place(self.model), regions))
    }
}
