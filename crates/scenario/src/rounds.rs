//! Loops, and the lag that keeps their terms finite.
//!
//! A lifeline's *lead* is the number of rounds that it has entered and another lifeline has yet to.

use veristate_model::checked::scenario::{Guard, Rounds};

use crate::Occurrence;
use crate::advance::{Move, Passing, Probe};
use crate::term::{ALL, Doubt, Loop, NONE, Node, Term, Terms, Truth};

impl Loop {
    /// So many rounds of another body, with nothing left to read between them.
    fn settled(self, body: Term, rounds: Rounds) -> Node {
        Node::Loop(Loop { body, rounds, again: Guard::default(), leave: Guard::default(), ..self })
    }

    /// What is left when `done` rounds have begun.
    fn after(self, done: u32) -> Node {
        let Rounds { least, most } = self.rounds;
        let rounds = Rounds { least: least.saturating_sub(done), most: most.map(|it| it - done) };
        Node::Loop(Loop { rounds, ..self })
    }
}

impl Terms {
    /// The lifeline may pass some rounds, in which it has no event, before it enters one.
    pub fn moves_into_loop(&mut self, it: Loop, probe: Probe) -> Vec<Move> {
        let firsts = self.moves(it.body, probe);
        if firsts.is_empty() {
            return firsts;
        }
        let passed = self.pass(it.body, Passing::by(probe.lifeline, probe.truth));
        let Rounds { least, most } = it.rounds;
        let last = if passed == NONE { 0 } else { most.map_or(least, |most| most - 1) };
        let mut moves = Vec::new();
        for skipped in 0..=last {
            if self.check_size().is_err() || skipped >= least && !self.holds(it.again, probe.truth)
            {
                break;
            }
            let is_open = most.is_none() && skipped == least;
            let rounds = Rounds { least: skipped, most: Some(skipped).filter(|_| !is_open) };
            let before = self.add(it.settled(passed, rounds));
            let after = self.add(it.after(skipped.saturating_add(1)));
            for &(event, rest) in &firsts {
                let absent = if it.has_lag { !probe.lifeline } else { 0 };
                moves.push((event, vec![before, self.add(Node::Round { absent, rest }), after]));
            }
        }
        self.within_lag(moves)
    }

    /// To pass a loop is to pass each of its rounds, and so to read its guard for all at once.
    pub fn pass_loop(&mut self, it: Loop, passing: Passing) -> Term {
        let Rounds { least, most } = it.rounds;
        let is_fixed = most == Some(least);
        let may_leave = is_fixed || self.holds(it.leave, passing.truth);
        let may_go_on = is_fixed || self.holds(it.again, passing.truth);
        let rounds = match (may_go_on, may_leave, most) {
            (true, true, _) => it.rounds,
            (false, true, _) => Rounds { least, most: Some(least) },
            (true, false, Some(all)) => Rounds { least: all, most },
            (_, false, _) => return NONE,
        };
        let body = if rounds.most == Some(0) { NONE } else { self.pass(it.body, passing) };
        self.add(it.settled(body, rounds))
    }

    /// The moves of a running loop, each with the parts that it leaves.
    pub fn within_lag(&mut self, moves: Vec<(Occurrence, Vec<Term>)>) -> Vec<Move> {
        let mut bounded = Vec::new();
        for (event, parts) in moves.into_iter().filter(|(_, parts)| !parts.contains(&NONE)) {
            let mut pending = vec![parts];
            while let Some(parts) = pending.pop() {
                let parts = self.merged(parts);
                let behind: Vec<_> =
                    (0..parts.len()).filter_map(|at| self.behind(&parts, at)).collect();
                if behind.len() <= self.lag {
                    bounded.push((event, self.add(Node::Running(parts))));
                    continue;
                }
                // The traces that stay within the lag are those in which some lifelines have no event
                // in a round after all. It is too early to read a guard for them.
                self.doubt = Some(Doubt::Lag);
                for (at, passing) in behind {
                    let mut fewer = parts.clone();
                    fewer[at] = self.pass(parts[at], passing);
                    self.spend(parts.len());
                    let is_open = fewer[at] != NONE && self.check_size().is_ok();
                    pending.extend(is_open.then_some(fewer));
                }
            }
        }
        bounded
    }

    /// If the part at this position counts towards the lag: the position, and what makes it cease to.
    fn behind(&self, parts: &[Term], at: usize) -> Option<(usize, Passing)> {
        let lifelines = match self.node(parts[at]) {
            Node::Round { absent, .. } => *absent,
            // Loops pile up only where their guards were read at different times.
            _ if self.are_open_loops(&parts[at..]) => ALL,
            _ => 0,
        };
        (lifelines != 0).then_some((at, Passing::by(lifelines, Truth::NEITHER)))
    }

    /// Whether the first two are loops without bounds.
    fn are_open_loops(&self, parts: &[Term]) -> bool {
        let is_open =
            |part| matches!(self.node(part), Node::Loop(it) if it.rounds == Rounds::default());
        matches!(parts, &[first, second, ..] if is_open(first) && is_open(second))
    }

    /// The parts of a running loop as one list, without the loops that the next one includes.
    pub fn merged(&mut self, parts: Vec<Term>) -> Vec<Term> {
        let mut merged: Vec<Term> = Vec::new();
        for part in parts {
            let inner = match self.node(part) {
                Node::Running(inner) => inner.clone(),
                Node::Empty => Vec::new(),
                _ => vec![part],
            };
            for part in inner {
                while merged.last().is_some_and(|&last| self.includes(part, last)) {
                    merged.pop();
                }
                merged.push(part);
            }
        }
        merged
    }

    /// Whether `earlier` is `later` as it is left when some lifelines have passed it.
    fn includes(&mut self, later: Term, earlier: Term) -> bool {
        let gone = self.summary(later).lifelines & !self.summary(earlier).lifelines;
        self.are_open_loops(&[earlier, later])
            && !self.summary(later).has_guard
            && self.pass(later, Passing::by(gone, Truth::EITHER)) == earlier
    }
}
