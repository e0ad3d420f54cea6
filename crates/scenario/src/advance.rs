//! What an event leaves of a term.
//!
//! Sequencing is weak: an event may happen if its lifeline can *pass* all that is drawn above it, which
//! keeps just the traces in which that lifeline has no event there. To enter or to pass a fragment
//! reads its guards.

use veristate_model::checked::scenario::Guard;

use crate::Occurrence;
use crate::term::{ALL, EMPTY, Lifelines, NONE, Node, Term, Terms, Truth};

/// The events that are looked for.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    /// Just one.
    pub lifeline: Lifelines,
    pub truth: Truth,
    pub wanted: &'a dyn Fn(Occurrence) -> bool,
}

/// An event that may come next, and what is left after it.
pub(crate) type Move = (Occurrence, Term);

/// What happens outside a term.
#[derive(Clone, Copy)]
pub(crate) struct Passing {
    /// These have no further event in it.
    pub leaving: Lifelines,
    /// These have an event elsewhere, so a critical region that has locked one has ended.
    pub acting: Lifelines,
    /// A rule's conclusion is left as it is.
    pub spares_conclusion: bool,
    pub truth: Truth,
}

impl Passing {
    pub fn by(lifelines: Lifelines, truth: Truth) -> Self {
        Self { leaving: lifelines, acting: lifelines, spares_conclusion: false, truth }
    }
}

impl Terms {
    /// Whether no more events need come.
    pub fn may_end(&mut self, term: Term, truth: Truth) -> bool {
        self.pass(term, Passing::by(ALL, truth)) == EMPTY
    }

    /// What is left of a rule if its premise ends here, and [`NONE`] if it cannot.
    pub fn conclusion(&mut self, term: Term, truth: Truth) -> Term {
        self.pass(term, Passing { spares_conclusion: true, ..Passing::by(ALL, truth) })
    }

    pub fn awaits_conclusion(&mut self, term: Term, truth: Truth) -> bool {
        match self.node(term) {
            Node::Conclusion { .. } => !self.may_end(term, truth),
            node => node.parts().into_iter().any(|part| self.awaits_conclusion(part, truth)),
        }
    }

    pub fn moves(&mut self, term: Term, probe: Probe) -> Vec<Move> {
        if self.summary(term).lifelines & probe.lifeline == 0 || self.check_size().is_err() {
            return Vec::new();
        }
        match self.node(term).clone() {
            Node::None | Node::Empty => Vec::new(),
            Node::Event(_, it) => Vec::from_iter((probe.wanted)(it).then_some((it, EMPTY))),
            Node::Seq { free, parts } => {
                let moves = self.moves_among(&parts, probe.lifeline & !free, probe);
                self.wrap(moves, |parts| Node::Seq { free, parts })
            }
            Node::Strict(parts) => {
                let moves = self.moves_among(&parts, ALL, probe);
                self.wrap(moves, Node::Strict)
            }
            Node::Alt(operands) => {
                let mut moves = Vec::new();
                for (guard, body) in operands {
                    if self.holds(guard, probe.truth) {
                        moves.extend(self.moves(body, probe));
                    }
                }
                moves
            }
            Node::Loop(it) => self.moves_into_loop(it, probe),
            Node::Running(parts) => {
                let moves = self.moves_among(&parts, probe.lifeline, probe);
                self.within_lag(moves)
            }
            Node::Round { absent, rest } => {
                let moves = self.moves(rest, probe);
                self.wrap(moves, |rest| Node::Round { absent: absent & !probe.lifeline, rest })
            }
            Node::Critical { covered, body, .. } => {
                let moves = self.moves(body, probe);
                self.wrap(moves, |body| Node::Critical { covered, is_entered: true, body })
            }
            Node::Conclusion { body, .. } => {
                let moves = self.moves(body, probe);
                self.wrap(moves, |body| Node::Conclusion { needs_event: false, body })
            }
        }
    }

    fn wrap<T>(&mut self, moves: Vec<(Occurrence, T)>, node: impl Fn(T) -> Node) -> Vec<Move> {
        let wrapped = moves.into_iter().map(|(event, inner)| (event, self.add(node(inner))));
        wrapped.filter(|&(_, rest)| rest != NONE).collect()
    }

    /// The moves of each part, once the lifelines in `leaving` have passed those before it.
    fn moves_among(
        &mut self,
        parts: &[Term],
        leaving: Lifelines,
        probe: Probe,
    ) -> Vec<(Occurrence, Vec<Term>)> {
        let before = Passing { acting: probe.lifeline, ..Passing::by(leaving, probe.truth) };
        let after = Passing { leaving: 0, ..before };
        let is_on = |&part: &Term| self.summary(part).lifelines & probe.lifeline != 0;
        let last = parts.iter().rposition(is_on).expect("the term has the lifeline");
        let (mut all, mut passed) = (Vec::new(), Vec::new());
        for (position, &part) in parts[..=last].iter().enumerate() {
            if position > 0 {
                match self.pass(parts[position - 1], before) {
                    NONE => break,
                    left => passed.push(left),
                }
            }
            for (event, rest) in self.moves(part, probe) {
                let mut whole = [&passed[..], &[rest]].concat();
                whole.extend(parts[position + 1..].iter().map(|&it| self.pass(it, after)));
                all.push((event, whole));
            }
        }
        all
    }

    pub fn pass(&mut self, term: Term, passing: Passing) -> Term {
        let summary = self.summary(term);
        if summary.lifelines & passing.leaving | summary.locked & passing.acting == 0 {
            return term;
        }
        let node = match self.node(term).clone() {
            Node::None | Node::Empty | Node::Event(..) => return NONE,
            Node::Seq { free, parts } => Node::Seq { free, parts: self.pass_each(parts, passing) },
            Node::Strict(parts) => Node::Strict(self.pass_each(parts, passing)),
            Node::Alt(mut operands) => {
                operands.retain(|&(guard, _)| self.holds(guard, passing.truth));
                let read = |(_, body)| (Guard::default(), self.pass(body, passing));
                Node::Alt(operands.into_iter().map(read).collect())
            }
            Node::Loop(it) => return self.pass_loop(it, passing),
            Node::Running(parts) => {
                let parts = self.pass_each(parts, passing);
                Node::Running(self.merged(parts))
            }
            Node::Round { absent, rest } => Node::Round { absent, rest: self.pass(rest, passing) },
            Node::Critical { covered, is_entered: true, body }
                if covered & (passing.acting | passing.leaving) != 0 =>
            {
                return self.pass(body, Passing { leaving: ALL, acting: ALL, ..passing });
            }
            Node::Critical { covered, is_entered, body } => {
                Node::Critical { covered, is_entered, body: self.pass(body, passing) }
            }
            Node::Conclusion { .. } if passing.spares_conclusion => return term,
            Node::Conclusion { needs_event, body } => {
                Node::Conclusion { needs_event, body: self.pass(body, passing) }
            }
        };
        self.add(node)
    }

    fn pass_each(&mut self, mut parts: Vec<Term>, passing: Passing) -> Vec<Term> {
        for part in &mut parts {
            *part = self.pass(*part, passing);
            if *part == NONE {
                break;
            }
        }
        parts
    }

    /// The events that may come next, on any lifeline.
    pub fn all_moves(&mut self, term: Term, truth: Truth) -> Vec<Move> {
        let lifelines = each(self.summary(term).lifelines);
        let probe = |lifeline| Probe { lifeline, truth, wanted: &|_| true };
        lifelines.flat_map(|lifeline| self.moves(term, probe(lifeline))).collect()
    }
}

/// Each lifeline of a set, by itself.
pub(crate) fn each(mut set: Lifelines) -> impl Iterator<Item = Lifelines> {
    std::iter::from_fn(move || {
        let lowest = set & set.wrapping_neg();
        set ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}
