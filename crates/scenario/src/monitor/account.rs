//! Reads an accepted run once more, to say what it shows in terms of the diagram.

use std::collections::BTreeMap;

use veristate_model::Span;

use super::thread::{Stage, Thread};
use super::{Letter, Monitor, Watch};
use crate::automaton::State;
use crate::{Event, Occurrence, Truth};

/// What a run shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub finding: Finding,
    /// The `neg` or the `assert` that it breaks.
    pub rule: Option<Span>,
    /// The position of the letter in which the stretch begins, unless that is the whole run.
    pub since: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The stretch is a trace, which ends in the last step.
    Trace,
    /// An event of the last step is none of those that were expected.
    Stray {
        came: Event,
        /// On its own lifeline, if any are.
        expected: Vec<Occurrence>,
        /// Where it is drawn behind a guard that went the other way.
        barred: Option<Occurrence>,
    },
    /// None of these comes.
    Silence { expected: Vec<Occurrence> },
    /// Events go on for ever within an `assert`.
    Endless,
}

/// The states that the monitor may be in, each with the latest letter at which its stretch can begin.
type Front = BTreeMap<u32, Option<usize>>;

impl Monitor<'_> {
    /// Of the run `stem`, and then `cycle` for ever unless that is empty. `None` if it is not accepted.
    pub fn account(&mut self, stem: &[Letter], cycle: &[Letter]) -> Option<Account> {
        let mut front = self.after_all(Front::from([(0, None)]), stem, 0);
        let mut met = Vec::new();
        loop {
            let mut accepting = Vec::from_iter(front.clone());
            accepting
                .retain(|&(state, _)| self.is_accepting(state) && self.goes_round(state, cycle));
            if let Some(&(state, since)) = accepting.iter().max_by_key(|it| it.1) {
                return Some(self.tell(state, since, stem.last()?, cycle));
            } else if met.contains(&front) {
                return None;
            }
            met.push(front.clone());
            front = self.after_all(front, cycle, stem.len());
        }
    }

    /// Why `possible` fails where no stretch even begins.
    pub fn account_of_nothing(&mut self) -> Account {
        let starts = Vec::from_iter(self.whole.as_ref().map(|it| it.1));
        let expected = self.expected(&starts, Truth::EITHER);
        Account { finding: Finding::Silence { expected }, rule: None, since: None }
    }

    fn after_all(&mut self, mut front: Front, letters: &[Letter], first: usize) -> Front {
        for (position, letter) in (first..).zip(letters) {
            for (state, since) in std::mem::take(&mut front) {
                for next in self.after(state, letter) {
                    let is_stretch = !matches!(self.origin(next), Stage::Idle | Stage::Rounds);
                    let known = front.entry(next).or_default();
                    *known = since.or(is_stretch.then_some(position)).max(*known);
                }
            }
        }
        front
    }

    fn origin(&self, state: u32) -> &Stage {
        match &self.watches[state as usize].thread.stage {
            Stage::Found(turn) => &turn.stage,
            stage => stage,
        }
    }

    /// Whether the monitor can go round the cycle for ever from a state, and accept all the way.
    fn goes_round(&mut self, state: u32, cycle: &[Letter]) -> bool {
        let (mut front, mut met) = (Front::from([(state, Some(0))]), Vec::new());
        while !front.is_empty() && !met.contains(&front) {
            met.push(front.clone());
            front = self.after_all(front, cycle, 0);
            front.retain(|&it, _| self.is_accepting(it));
        }
        !front.is_empty()
    }

    fn tell(
        &mut self,
        state: u32,
        since: Option<usize>,
        last: &Letter,
        cycle: &[Letter],
    ) -> Account {
        let Watch { thread, truth, .. } = self.watches[state as usize].clone();
        let (rule, truth) = (thread.stage.rule(), truth.expect("the start has been read"));
        let is_quiet = cycle.iter().all(|letter| letter.events.is_empty());
        let finding = match &thread.stage {
            Stage::Found(turn) => match turn.stray {
                Some((position, before)) => self.stray(&thread, &last.events[position], before),
                None => Finding::Trace,
            },
            Stage::Assert(_) if !is_quiet => Finding::Endless,
            stage => {
                let due = rule.filter(|_| matches!(stage, Stage::Premise(_)));
                let due = due.and_then(|rule| self.conclusion(&thread, rule, truth));
                let states = &due.as_ref().unwrap_or(&thread).states;
                let mut expected = self.expected(states, truth);
                if expected.is_empty() {
                    expected = self.expected(states, Truth::EITHER);
                }
                Finding::Silence { expected }
            }
        };
        Account { finding, rule: rule.map(|rule| self.rules[rule].0.span), since }
    }

    fn stray(&mut self, thread: &Thread, came: &Event, before: Truth) -> Finding {
        let scenario = self.automaton.scenario;
        let mut expected = self.expected(&thread.states, before);
        let anyhow = self.expected(&thread.states, Truth::EITHER);
        let is_barred = |it: &Occurrence| came.is_drawn_as(*it, scenario) && !expected.contains(it);
        let barred = anyhow.into_iter().find(is_barred);
        let party = |channel, end| self.automaton.party(channel, end);
        let is_own = |it: &Occurrence| {
            party(scenario.arrows[it.arrow].channel, it.end) == party(came.channel, came.end)
        };
        if expected.iter().any(is_own) {
            expected.retain(is_own);
        }
        Finding::Stray { came: came.clone(), expected, barred }
    }

    /// From top to bottom.
    fn expected(&mut self, states: &[State], truth: Truth) -> Vec<Occurrence> {
        let mut all =
            Vec::from_iter(states.iter().flat_map(|&it| self.automaton.expected(it, truth)));
        all.sort_unstable();
        all.dedup();
        all
    }
}
