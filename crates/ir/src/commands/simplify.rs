//! The constructors of terms. Each gives the simplest form that it sees.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::checked::Operator::{self, Add, Divide, Equal, Multiply, NotEqual};
use veristate_model::checked::Value;

use super::terms::{mirror, opposite};
use super::{Term, TermId, Terms};
use crate::{Expr, Place};

impl Terms {
    pub fn binary(&mut self, operator: Operator, left: TermId, right: TermId) -> TermId {
        use Operator::{Remainder, Subtract};
        match (operator, self.as_constant(left), self.as_constant(right)) {
            (_, Some(a), Some(b)) => self.constant(operator.apply(a, b).unwrap_or(0)),
            (_, Some(_), None) if let Some(turned) = mirror(operator) => {
                self.binary(turned, right, left)
            }
            (Add | Subtract, _, Some(0)) | (Multiply | Divide, _, Some(1)) => left,
            (Subtract, _, Some(amount)) if amount != Value::MIN => {
                self.with_constant(Add, left, -amount)
            }
            (Add, _, Some(amount))
                if let (base, offset) = self.split_offset(left)
                    && offset != 0
                    && let Some(sum) = offset.checked_add(amount) =>
            {
                self.with_constant(Add, base, sum)
            }
            (Divide | Remainder, ..) => {
                let divisor = self.never_zero(right);
                self.add(Term::Binary(operator, left, divisor))
            }
            _ if opposite(operator).is_some() => self.compare(operator, left, right),
            _ => self.add(Term::Binary(operator, left, right)),
        }
    }

    pub fn with_constant(&mut self, operator: Operator, left: TermId, right: Value) -> TermId {
        let right = self.constant(right);
        self.binary(operator, left, right)
    }

    /// The truth that `term` lies in `low..=high`.
    pub fn between(&mut self, term: TermId, low: Value, high: Value) -> TermId {
        if low == high {
            return self.with_constant(Equal, term, low);
        }
        let above = self.with_constant(Operator::GreaterOrEqual, term, low);
        let below = self.with_constant(Operator::LessOrEqual, term, high);
        self.all([above, below])
    }

    fn compare(&mut self, operator: Operator, left: TermId, right: TermId) -> TermId {
        let ((base, offset), (other, other_offset)) =
            (self.split_offset(left), self.split_offset(right));
        let holds = |a: Value, b: Value| operator.apply(a, b) == Some(1);
        if base == other {
            return self.constant(holds(offset, other_offset).into());
        }
        let Some(limit) = self.as_constant(right) else {
            return self.add(Term::Binary(operator, left, right));
        };
        if offset != 0
            && let Some(limit) = limit.checked_sub(offset)
        {
            return self.with_constant(operator, base, limit);
        }
        if let Term::If(condition, then, otherwise) = self[left]
            && (self.is_plain(then) || self.is_plain(otherwise))
        {
            if let Some(&known) = self.lifted.get(&(operator, left, right)) {
                return known;
            }
            let [then, otherwise] = [then, otherwise].map(|it| self.binary(operator, it, right));
            let lifted = self.select_truth(condition, then, otherwise);
            self.lifted.insert((operator, left, right), lifted);
            return lifted;
        }
        // Of two values, one is named.
        let (low, high) = self.bounds(left);
        if high.abs_diff(low) != 1 {
            return self.add(Term::Binary(operator, left, right));
        }
        match (holds(low, limit), holds(high, limit)) {
            (at_low, at_high) if at_low == at_high => self.constant(at_low.into()),
            (true, _) if self.is_truth(left) => self.not(left),
            (false, _) if self.is_truth(left) => left,
            (at_low, _) => {
                let named = self.constant(if at_low { low } else { high });
                self.add(Term::Binary(Equal, left, named))
            }
        }
    }

    /// A term and a constant whose sum is `term`.
    fn split_offset(&self, term: TermId) -> (TermId, Value) {
        match self[term] {
            Term::Binary(Add, base, offset) if let Some(offset) = self.as_constant(offset) => {
                (base, offset)
            }
            _ => (term, 0),
        }
    }

    fn is_plain(&self, term: TermId) -> bool {
        self.as_constant(term).is_some() || self.is_truth(term)
    }

    /// A step that would divide by zero has failed before, so any other divisor will do there.
    fn never_zero(&mut self, divisor: TermId) -> TermId {
        if let Term::If(test, Self::TRUE, guarded) = self[divisor]
            && test == self.with_constant(Equal, guarded, 0)
        {
            return divisor;
        }
        match self.with_constant(Equal, divisor, 0) {
            Self::FALSE => divisor,
            Self::TRUE => Self::TRUE,
            is_zero => self.add(Term::If(is_zero, Self::TRUE, divisor)),
        }
    }

    /// The truth that `term` is not 0.
    pub fn truth(&mut self, term: TermId) -> TermId {
        if self.is_truth(term) { term } else { self.binary(NotEqual, term, Self::FALSE) }
    }

    pub fn not(&mut self, term: TermId) -> TermId {
        match self[term] {
            Term::Not(operand) => operand,
            Term::And(_) | Term::Or(_) => self.add(Term::Not(term)),
            Term::Binary(operator, left, right) if let Some(opposite) = opposite(operator) => {
                self.binary(opposite, left, right)
            }
            _ => self.binary(Equal, term, Self::FALSE),
        }
    }

    pub fn all(&mut self, operands: impl IntoIterator<Item = TermId>) -> TermId {
        self.connect(operands, Self::TRUE)
    }

    pub fn any(&mut self, operands: impl IntoIterator<Item = TermId>) -> TermId {
        self.connect(operands, Self::FALSE)
    }

    fn connect(&mut self, operands: impl IntoIterator<Item = TermId>, neutral: TermId) -> TermId {
        let decisive = self.not(neutral);
        let (mut kept, mut seen) = (Vec::new(), FxHashSet::default());
        for operand in operands {
            let operand = self.truth(operand);
            let parts = match (&self[operand], neutral) {
                (Term::And(all), Self::TRUE) | (Term::Or(all), Self::FALSE) => all.clone(),
                _ => vec![operand],
            };
            for part in parts.into_iter().filter(|&part| part != neutral) {
                if part == decisive || seen.contains(&self.not(part)) {
                    return decisive;
                }
                kept.extend(seen.insert(part).then_some(part));
            }
        }
        match kept[..] {
            [] => neutral,
            [only] => only,
            _ if neutral == Self::TRUE => self.add(Term::And(kept)),
            _ => self.add(Term::Or(kept)),
        }
    }

    pub fn select(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        let condition = self.truth(condition);
        let is_bit = |term| term == Self::TRUE || term == Self::FALSE;
        match (condition, &self[condition], &self[then], &self[otherwise]) {
            (Self::TRUE, ..) => then,
            (Self::FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, &Term::Not(opposite), ..) => self.select(opposite, otherwise, then),
            (_, _, &Term::If(same, then, _), _) if same == condition => {
                self.select(condition, then, otherwise)
            }
            (_, _, _, &Term::If(same, _, otherwise)) if same == condition => {
                self.select(condition, then, otherwise)
            }
            // Where the two are equal, either will do.
            (_, &Term::Binary(Equal, a, b), ..) if (a, b) == (otherwise, then) => otherwise,
            _ if is_bit(then) && self.is_truth(otherwise)
                || is_bit(otherwise) && self.is_truth(then)
                || is_bit(then) && is_bit(otherwise) =>
            {
                self.select_truth(condition, then, otherwise)
            }
            _ => self.add(Term::If(condition, then, otherwise)),
        }
    }

    pub(super) fn select_truth(
        &mut self,
        condition: TermId,
        then: TermId,
        otherwise: TermId,
    ) -> TermId {
        let opposite = self.not(condition);
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Self::TRUE, _) => self.any([condition, otherwise]),
            (_, Self::TRUE) => self.any([opposite, then]),
            _ => {
                let ways = [self.all([condition, then]), self.all([opposite, otherwise])];
                self.any(ways)
            }
        }
    }

    /// The term of an expression, where `read` gives those of its places.
    pub fn of_expr(
        &mut self,
        expr: &Expr,
        read: &mut impl FnMut(&mut Self, &Place) -> TermId,
    ) -> TermId {
        match expr {
            Expr::Constant(value) => self.constant(*value),
            Expr::Read(place) => read(self, place),
            Expr::Binary(operator, left, right) => {
                let [left, right] = [left, right].map(|it| self.of_expr(it, read));
                self.binary(*operator, left, right)
            }
            Expr::Not(operand) => {
                let operand = self.of_expr(operand, read);
                self.not(operand)
            }
            Expr::And(all) | Expr::Or(all) => {
                let operands: Vec<_> = all.iter().map(|it| self.of_expr(it, read)).collect();
                if matches!(expr, Expr::And(_)) { self.all(operands) } else { self.any(operands) }
            }
            Expr::If(a, b, c) => {
                let [condition, then, otherwise] = [a, b, c].map(|it| self.of_expr(it, read));
                self.select(condition, then, otherwise)
            }
        }
    }

    /// `term`, with each key of `replaced` replaced by its value. What is made on the way is added
    /// to `replaced`, which then serves other terms the faster.
    pub fn substitute(&mut self, term: TermId, replaced: &mut FxHashMap<TermId, TermId>) -> TermId {
        if let Some(&done) = replaced.get(&term) {
            return done;
        }
        let result = self.rebuild(term, |terms, operand| terms.substitute(operand, replaced));
        replaced.insert(term, result);
        result
    }

    /// `term`, on what `change` makes of its operands.
    pub(super) fn rebuild(
        &mut self,
        term: TermId,
        mut change: impl FnMut(&mut Self, TermId) -> TermId,
    ) -> TermId {
        let before = self[term].operands();
        let after: Vec<_> = before.iter().map(|&operand| change(self, operand)).collect();
        match self[term] {
            _ if after == before => term,
            Term::Binary(operator, ..) => self.binary(operator, after[0], after[1]),
            Term::Not(_) => self.not(after[0]),
            Term::And(_) => self.all(after),
            Term::Or(_) => self.any(after),
            _ => self.select(after[0], after[1], after[2]),
        }
    }
}
