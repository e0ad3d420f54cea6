//! The rules that `neg` and `assert` make of a diagram: all that is drawn above one, then its operand.

use std::ops::Range;

use veristate_model::Span;
use veristate_model::checked::scenario::{ArrowId, Fragment, Guard, Rounds};

use crate::compile::Compiler;
use crate::term::{Node, Term};

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub is_neg: bool,
    /// The premise, with a [`Node::Conclusion`] at its end.
    pub term: Term,
    /// The arrows of the conclusion.
    pub arrows: Range<ArrowId>,
    pub span: Span,
}

impl Compiler<'_> {
    /// The rules in a diagram or an operand, from top to bottom.
    pub fn rules(&mut self, fragments: &[Fragment]) -> Vec<Rule> {
        self.rules_among(&Vec::from_iter(fragments), &Fragment::Seq(Vec::new()))
    }

    /// The rules in `parts`, which are joined as in `whole`.
    fn rules_among(&mut self, parts: &[&Fragment], whole: &Fragment) -> Vec<Rule> {
        let mut rules = Vec::new();
        for (position, part) in parts.iter().enumerate() {
            for rule in self.rules_of(part) {
                let above = parts[..position].iter().map(|it| self.fragment(it));
                let parts = above.chain([rule.term]).collect();
                rules.push(Rule { term: self.combine(whole, parts), ..rule });
            }
        }
        rules
    }

    fn rules_of(&mut self, fragment: &Fragment) -> Vec<Rule> {
        let mut rules = Vec::new();
        match fragment {
            Fragment::Alt(operands) => {
                for (guard, body) in operands {
                    for rule in self.rules(body) {
                        rules.push(Rule { term: self.guarded(*guard, rule.term), ..rule });
                    }
                }
            }
            Fragment::Loop { rounds, again, body } => {
                for rule in self.rules(body).into_iter().filter(|_| rounds.most != Some(0)) {
                    let term = self.in_some_round(*rounds, *again, body, rule.term);
                    rules.push(Rule { term, ..rule });
                }
            }
            Fragment::Neg(span, operand) | Fragment::Assert(span, operand) => {
                let (is_neg, body) =
                    (matches!(fragment, Fragment::Neg(..)), self.sequence(operand));
                let term = self.terms.add(Node::Conclusion { needs_event: is_neg, body });
                let arrows = arrows(fragment).unwrap_or(ArrowId(0)..ArrowId(0));
                rules.push(Rule { is_neg, term, arrows, span: *span });
                rules.extend(self.rules(operand));
            }
            _ => rules = self.rules_among(&fragment.parts(), fragment),
        }
        rules
    }

    fn guarded(&mut self, guard: Guard, body: Term) -> Term {
        self.terms.add(Node::Alt(vec![(guard, body)]))
    }

    /// Whole rounds of a loop, and then `last`, which begins another.
    fn in_some_round(
        &mut self,
        rounds: Rounds,
        again: Guard,
        body: &[Fragment],
        last: Term,
    ) -> Term {
        let (body, anyway) = (self.sequence(body), Guard::default());
        let before_last = rounds.most.map(|most| most - 1);
        // The guard is not read for the rounds that the lower bound demands.
        let demanded = if again == anyway { 0 } else { rounds.least };
        let mut ways = Vec::new();
        if let Some(most) = demanded.checked_sub(1) {
            let before = self.repeat(body, Rounds { least: 0, most: Some(most) }, anyway, anyway);
            ways.push((anyway, self.terms.sequence(vec![before, last])));
        }
        if before_last.is_none_or(|most| most >= demanded) {
            let before =
                self.repeat(body, Rounds { least: demanded, most: before_last }, again, anyway);
            let last = self.guarded(again, last);
            ways.push((anyway, self.terms.sequence(vec![before, last])));
        }
        self.terms.add(Node::Alt(ways))
    }
}

/// Arrows are numbered from top to bottom, so those of one fragment are a range.
fn arrows(fragment: &Fragment) -> Option<Range<ArrowId>> {
    match fragment {
        Fragment::Message(arrow) => Some(*arrow..ArrowId(arrow.0 + 1)),
        _ => fragment.parts().into_iter().filter_map(arrows).reduce(|all, it| all.start..it.end),
    }
}
