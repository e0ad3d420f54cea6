//! The conditions of a requirement, numbered for a logic that knows nothing of models.

use veristate_logic::Ltl;
use veristate_model::checked::{self, Expr, ExprKind, Formula, Linear};

/// Each condition once, however often it is written, and without a `not` in front.
pub struct Propositions<'m>(Vec<&'m Expr>);

impl<'m> Propositions<'m> {
    pub fn of(conditions: impl IntoIterator<Item = &'m Expr>) -> Self {
        let mut all: Vec<&Expr> = Vec::new();
        for (condition, _) in conditions.into_iter().map(without_not) {
            if !all.iter().any(|it| it.says_the_same_as(condition)) {
                all.push(condition);
            }
        }
        Self(all)
    }

    /// In the order of their numbers.
    pub fn conditions(&self) -> &[&'m Expr] {
        &self.0
    }

    /// The number of one of the conditions, and the value of that proposition which makes it true.
    pub fn literal(&self, condition: &Expr) -> (usize, bool) {
        let (condition, value) = without_not(condition);
        let number = self.0.iter().position(|it| it.says_the_same_as(condition));
        (number.expect("the condition is one of these"), value)
    }

    /// A formula over these conditions.
    pub fn ltl(&self, formula: &checked::Ltl) -> Ltl {
        let one = |operand| Box::new(self.ltl(operand));
        let each = |operands: &[checked::Ltl]| operands.iter().map(|it| self.ltl(it)).collect();
        match formula {
            Formula::Condition(Expr { kind: ExprKind::Constant(value), .. }) => {
                Ltl::Constant(*value != 0)
            }
            Formula::Condition(condition) => match self.literal(condition) {
                (number, true) => Ltl::Proposition(number),
                (number, false) => !Ltl::Proposition(number),
            },
            Formula::Not(operand) => !self.ltl(operand),
            Formula::And(operands) => Ltl::And(each(operands)),
            Formula::Or(operands) => Ltl::Or(each(operands)),
            Formula::Implies(premise, conclusion) => {
                self.ltl(premise).implies(self.ltl(conclusion))
            }
            Formula::Temporal(operator) => match &**operator {
                Linear::Next(operand) => Ltl::Next(one(operand)),
                Linear::Finally(operand) => Ltl::Eventually(one(operand)),
                Linear::Globally(operand) => Ltl::Always(one(operand)),
                Linear::Until(left, right) => Ltl::Until(one(left), one(right)),
                Linear::Release(left, right) => Ltl::Release(one(left), one(right)),
                Linear::WeakUntil(left, right) => Ltl::WeakUntil(one(left), one(right)),
            },
        }
    }
}

fn without_not(mut condition: &Expr) -> (&Expr, bool) {
    let mut value = true;
    while let ExprKind::Not(operand) = &condition.kind {
        (condition, value) = (operand, !value);
    }
    (condition, value)
}
