//! The action and delay transitions of a state.

use veristate_model::checked::Value;

use super::{Direction, Edge, Location, Network, Process};
use crate::code::{Evaluator, FORGOTTEN, Term};
use crate::text::{Move, State};

/// An edge whose guard is true for these values of its `select`.
#[derive(Clone, Copy)]
struct Enabled<'n> {
    /// The position of its process.
    process: usize,
    edge: &'n Edge,
    way: &'n [Value],
}

/// The edges of one transition, the sender first.
type Action<'n> = Vec<Enabled<'n>>;

impl Network {
    /// The actions of a state, and the state one unit of time later if that may pass.
    pub(super) fn successors(&self, from: &[Value]) -> (Vec<Move>, Option<Result<State, String>>) {
        let mut moves = Vec::new();
        let enabled = self.enabled(from, &mut moves);
        let actions = self.actions(&enabled);
        let is_committed = |process: &Process| process.location(from).is_committed;
        let must_commit = self.processes.iter().any(is_committed);
        for action in &actions {
            if !must_commit || action.iter().any(|it| is_committed(&self.processes[it.process])) {
                let name = Some(action[0].edge.name.clone());
                moves.extend(self.take(action, from).transpose().map(|to| Move { name, to }));
            }
        }
        let is_urgent =
            |it: &Action| it[0].edge.sync.is_some_and(|it| self.channels[it.0].is_urgent);
        let stands_still = must_commit
            || self.processes.iter().any(|it| it.location(from).is_urgent)
            || actions.iter().any(is_urgent);
        (moves, if stands_still { None } else { self.delay(from).transpose() })
    }

    /// Whether no action is possible, now or after any delay.
    pub(super) fn is_deadlock(&self, state: &[Value]) -> bool {
        let mut passed = vec![State::from(state)];
        let verdict = loop {
            let now = passed.last().expect("it starts with a state");
            if let Some(&known) = self.deadlocks.borrow().get(now) {
                break known;
            }
            match self.successors(now) {
                (moves, _) if !moves.is_empty() => break false,
                (_, Some(Ok(later))) if later != *now => passed.push(later),
                _ => break true,
            }
        };
        self.deadlocks.borrow_mut().extend(passed.into_iter().map(|it| (it, verdict)));
        verdict
    }

    /// `prepare` gives the evaluator what the term reads besides the state.
    pub(super) fn truth(
        &self,
        term: &Term,
        state: &[Value],
        prepare: impl FnOnce(&mut Evaluator),
    ) -> Result<bool, String> {
        let mut evaluator = Evaluator::new(&self.code, state);
        prepare(&mut evaluator);
        let truth = evaluator.holds(term)?;
        self.remember(&evaluator).map(|()| truth)
    }

    /// The state with the clocks forgotten that nothing reads, or `None` if it breaks an invariant.
    pub(super) fn settle(&self, mut state: State) -> Result<Option<State>, String> {
        let mut evaluator = Evaluator::new(&self.code, &state);
        for process in &self.processes {
            let holds = evaluator.holds(&process.location(&state).invariant)?;
            self.remember(&evaluator)?;
            if !holds {
                return Ok(None);
            }
        }
        // A query that has no value says so when it is asked.
        self.atoms.iter().for_each(|atom| drop(evaluator.holds(atom)));
        self.remember(&evaluator)?;
        let (read, kept) = (evaluator.clocks, self.kept.borrow());
        for clock in self.ceilings.keys().filter(|it| !read.contains(it) && !kept.contains(it)) {
            state[*clock] = FORGOTTEN;
        }
        Ok(Some(state))
    }

    /// Fails, and keeps the clock from now on, if one was read that had been forgotten.
    fn remember(&self, evaluator: &Evaluator) -> Result<(), String> {
        let Some(&clock) = evaluator.clocks.iter().find(|&&it| evaluator.cells[it] == FORGOTTEN)
        else {
            return Ok(());
        };
        self.has_learnt.set(self.kept.borrow_mut().insert(clock) || self.has_learnt.get());
        Err(format!("`{}` was forgotten", self.code.cells[clock].name))
    }

    /// A guard that has no value is added to `faults`.
    fn enabled(&self, from: &[Value], faults: &mut Vec<Move>) -> Vec<Enabled<'_>> {
        let mut enabled = Vec::new();
        for (process, it) in self.processes.iter().enumerate() {
            for edge in &it.location(from).edges {
                for way in &edge.ways {
                    match self.truth(&edge.guard, from, |it| it.locals.clone_from(way)) {
                        Ok(holds) => {
                            enabled.extend(holds.then_some(Enabled { process, edge, way }))
                        }
                        Err(why) => {
                            faults.push(Move { name: Some(edge.name.clone()), to: Err(why) })
                        }
                    }
                }
            }
        }
        enabled
    }

    fn actions<'n>(&self, enabled: &[Enabled<'n>]) -> Vec<Action<'n>> {
        let mut actions = Vec::new();
        for &first in enabled {
            let channel = match first.edge.sync {
                None => {
                    actions.push(vec![first]);
                    continue;
                }
                Some((_, Direction::Receives)) => continue,
                Some((channel, Direction::Sends)) => channel,
            };
            let listens = |it: &Enabled| {
                it.process != first.process && it.edge.sync == Some((channel, Direction::Receives))
            };
            let receivers: Vec<_> = enabled.iter().copied().filter(listens).collect();
            if !self.channels[channel].is_broadcast {
                actions.extend(receivers.iter().map(|&receiver| vec![first, receiver]));
                continue;
            }
            let mut begun = vec![vec![first]];
            for own in receivers.chunk_by(|a, b| a.process == b.process) {
                let joined =
                    |action: Action<'n>| own.iter().map(move |&it| [&action[..], &[it]].concat());
                begun = begun.into_iter().flat_map(joined).collect();
            }
            actions.extend(begun);
        }
        actions
    }

    fn take(&self, action: &Action, from: &[Value]) -> Result<Option<State>, String> {
        let mut evaluator = Evaluator::new(&self.code, from);
        for Enabled { process, edge, way } in action {
            evaluator.locals = way.to_vec();
            edge.updates.iter().try_for_each(|update| evaluator.value(update).map(drop))?;
            evaluator.cells.to_mut()[self.processes[*process].cell] = edge.target;
        }
        self.settle(evaluator.cells.into())
    }

    fn delay(&self, from: &[Value]) -> Result<Option<State>, String> {
        let mut later = State::from(from);
        for (&clock, ceiling) in &self.ceilings {
            if (0..=*ceiling).contains(&later[clock]) {
                later[clock] += self.unit.max(1);
            }
        }
        self.settle(later)
    }
}

impl Process {
    fn location(&self, state: &[Value]) -> &Location {
        &self.locations[state[self.cell] as usize]
    }
}
