//! Assignments that commute with one another, although they all write one variable.
//!
//! Two that apply the same total function do. So do any that add a constant, unless in some order the
//! variable leaves its range. A step therefore tallies what it has added and taken away. If the worst
//! order might not fit, it is [in doubt](IN_DOUBT), and is taken again [carefully](CAREFUL), with those
//! actions parked.

use veristate_model::checked::{self as model, ExprKind, Operator, Value, VariableId};
use veristate_model::run::Violation;

use super::Lowering;
use super::commute::Resource;
use super::slots::Use;
use crate::{Block, CAREFUL, Expr, IN_DOUBT, Place, Stmt};

/// Updates of one variable commute if they are of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Update {
    Count,
    /// The function with this number.
    Apply(usize),
}

impl Lowering<'_> {
    /// `variable = value`, in a behaviour that runs to its end.
    pub(super) fn update(&mut self, variable: VariableId, value: &model::Expr, out: &mut Block) {
        if let Some(amount) = amount_added(variable, value) {
            self.frame.trace.impact.updates.insert((variable, Update::Count));
            return self.count(variable, amount, value, out);
        }
        let slot = self.program.variables[variable];
        let reads_before = std::mem::take(&mut self.frame.trace.impact.reads);
        let length = out.len();
        let result = self.value(value, out);
        let reads = std::mem::replace(&mut self.frame.trace.impact.reads, reads_before);
        let mut is_function = out.len() == length;
        result.for_each_read(&mut |place| is_function &= *place == Place::Slot(slot));
        if is_function {
            let fresh = self.functions.len();
            let number = *self.functions.entry(result.clone()).or_insert(fresh);
            self.frame.trace.impact.updates.insert((variable, Update::Apply(number)));
        } else {
            self.frame.trace.impact.reads.extend(reads);
            self.writes(Resource::Variable(variable));
        }
        out.push(Stmt::set(slot, result));
    }

    fn count(&mut self, variable: VariableId, amount: Value, value: &model::Expr, out: &mut Block) {
        let (object, slot) = (self.frame.object(), self.program.variables[variable]);
        let (low, high) = self.model.variables[variable].ty.bounds();
        let next = self.copy(Expr::plus(slot, amount), out);
        let is_outside = |margin: Expr| match amount {
            0.. => Expr::binary(Operator::Greater, Expr::plus(next.clone(), margin), high),
            _ => Expr::binary(Operator::Less, next.clone(), Expr::plus(margin, low)),
        };
        let mut check = Block::new();
        self.fail_if(is_outside(0.into()), Violation::Range(value.span), &mut check);
        if self.verdicts.tallied.contains(&(object, variable)) {
            let care = self.slot(Use::Care(object));
            let [same, opposite] =
                [amount >= 0, amount < 0].map(|up| self.slot(Use::Tally(variable, up, object)));
            let mut tally = Stmt::when(
                is_outside(opposite.into()),
                vec![Stmt::set(care, IN_DOUBT), Stmt::Pause],
            );
            let total = Expr::binary(
                Operator::Min,
                Expr::plus(same, amount.abs()),
                self.program.slots[same].high,
            );
            tally.push(Stmt::set(same, total));
            check = Stmt::branch(Expr::equal(care, CAREFUL), check, tally);
        }
        out.extend(check);
        out.push(Stmt::set(slot, next));
    }

    /// Whether the step is being taken carefully.
    pub(super) fn is_careful(&mut self) -> Expr {
        let object = self.frame.object();
        if self.verdicts.tallies(object) {
            Expr::equal(self.slot(Use::Care(object)), CAREFUL)
        } else {
            false.into()
        }
    }
}

/// For `variable += amount` and `variable -= amount`, on numbers so small that no tally overflows.
fn amount_added(variable: VariableId, value: &model::Expr) -> Option<Value> {
    let ExprKind::Within { value: sum, low, high } = &value.kind else { return None };
    let ExprKind::Binary(operator, left, right) = &sum.kind else { return None };
    let ExprKind::Constant(amount) = right.kind else { return None };
    let is_small = [*low, *high, amount].iter().all(|&each| i32::try_from(each).is_ok());
    match operator {
        _ if left.kind != ExprKind::Read(model::Place::Variable(variable)) || !is_small => None,
        Operator::Add => Some(amount),
        Operator::Subtract => Some(-amount),
        _ => None,
    }
}
