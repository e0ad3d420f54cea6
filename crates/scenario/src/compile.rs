//! A diagram's fragments as a term.

use veristate_model::checked::scenario::{ArrowId, Fragment, Guard, Rounds, Scenario};
use veristate_model::run::MessageEnd;

use crate::Occurrence;
use crate::term::{ALL, EMPTY, Loop, Node, Term, Terms, only};

/// A loop of at most so many rounds is followed exactly, whatever the lag.
const FEW_ROUNDS: u32 = 8;

pub(crate) struct Compiler<'a> {
    pub scenario: &'a Scenario,
    pub terms: &'a mut Terms,
    /// Otherwise each may go either way.
    pub reads_guards: bool,
}

impl Compiler<'_> {
    pub fn sequence(&mut self, fragments: &[Fragment]) -> Term {
        let parts = self.each(fragments);
        self.terms.sequence(parts)
    }

    pub fn each(&mut self, fragments: &[Fragment]) -> Vec<Term> {
        fragments.iter().map(|it| self.fragment(it)).collect()
    }

    pub fn fragment(&mut self, fragment: &Fragment) -> Term {
        match fragment {
            Fragment::Message(arrow) => self.message(*arrow),
            Fragment::Alt(operands) => {
                let operand =
                    |(guard, body): &(_, Vec<_>)| (self.guard(*guard), self.sequence(body));
                let operands = operands.iter().map(operand).collect();
                self.terms.add(Node::Alt(operands))
            }
            Fragment::Loop { rounds, again, body } => {
                let (body, again) = (self.sequence(body), self.guard(*again));
                self.repeat(body, *rounds, again, again.opposite())
            }
            Fragment::Neg(..) => EMPTY,
            _ => {
                let parts = fragment.parts().into_iter().map(|it| self.fragment(it)).collect();
                self.combine(fragment, parts)
            }
        }
    }

    /// The terms of some parts of a fragment that is no choice and no loop, joined as it joins them.
    pub fn combine(&mut self, fragment: &Fragment, parts: Vec<Term>) -> Term {
        let node = match fragment {
            Fragment::Par(_) => Node::Seq { free: ALL, parts },
            Fragment::Coregion(lifelines, _) => {
                Node::Seq { free: lifelines.iter().fold(0, |all, &it| all | only(it)), parts }
            }
            Fragment::Strict(_) => Node::Strict(parts),
            Fragment::Critical(_) => {
                let body = self.terms.sequence(parts);
                let covered = self.terms.summary(body).lifelines;
                Node::Critical { covered, is_entered: false, body }
            }
            _ => Node::Seq { free: 0, parts },
        };
        self.terms.add(node)
    }

    pub fn repeat(&mut self, body: Term, rounds: Rounds, again: Guard, leave: Guard) -> Term {
        let has_lag = rounds.most.is_none_or(|most| most > FEW_ROUNDS);
        self.terms.add(Node::Loop(Loop { body, rounds, again, leave, has_lag }))
    }

    fn guard(&self, guard: Guard) -> Guard {
        if self.reads_guards { guard } else { Guard::default() }
    }

    fn message(&mut self, arrow: ArrowId) -> Term {
        let drawn = &self.scenario.arrows[arrow];
        let ends = [(drawn.sender, MessageEnd::Sending), (drawn.receiver, MessageEnd::Receipt)];
        let events = ends.into_iter().filter_map(|(lifeline, end)| {
            Some(self.terms.add(Node::Event(only(lifeline?), Occurrence { arrow, end })))
        });
        let events = events.collect();
        self.terms.add(Node::Strict(events))
    }
}
