//! Sets of values, as an analysis knows them: each operation gives at least all that can come of it.

use veristate_model::checked::{Operator, Value};

/// The values from `low` to `high` whose remainders by 64 are among `residues`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Values {
    pub low: Value,
    pub high: Value,
    residues: u64,
}

impl Values {
    pub const ANY: Self = Self { low: Value::MIN, high: Value::MAX, residues: u64::MAX };

    /// `low` is at most `high`.
    pub fn range(low: Value, high: Value) -> Self {
        let run = u64::MAX >> (63 - high.abs_diff(low).min(63));
        Self { low, high, residues: run.rotate_left(low.rem_euclid(64) as u32) }
    }

    pub fn single(value: Value) -> Self {
        Self::range(value, value)
    }

    pub fn truth(may_be_false: bool, may_be_true: bool) -> Self {
        Self::range((may_be_true && !may_be_false).into(), may_be_true.into())
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            residues: self.residues | other.residues,
        }
    }

    /// `None` if no value is in both.
    pub fn meet(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        let hull = (low <= high).then(|| Self::range(low, high))?;
        let residues = hull.residues & self.residues & other.residues;
        Self { residues, ..hull }.trimmed()
    }

    /// `None` if no other value is left.
    pub fn without(self, value: Value) -> Option<Self> {
        let Self { low, high, residues } = self;
        if !(low..=high).contains(&value) {
            Some(self)
        } else if high.abs_diff(low) < 64 {
            Self { residues: residues & !Self::single(value).residues, ..self }.trimmed()
        } else {
            self.meet(Self::range(
                low + Value::from(value == low),
                high - Value::from(value == high),
            ))
        }
    }

    /// The same values, with ends that are among them.
    fn trimmed(self) -> Option<Self> {
        let Self { low, high, residues } = self;
        (residues != 0).then(|| {
            let rise = residues.rotate_right(low.rem_euclid(64) as u32).trailing_zeros();
            let fall = residues.rotate_left(63 - high.rem_euclid(64) as u32).leading_zeros();
            Self { low: low + Value::from(rise), high: high - Value::from(fall), residues }
        })
    }

    pub fn only(self) -> Option<Value> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn may_be_false(self) -> bool {
        self.meet(Self::single(0)).is_some()
    }

    pub fn may_be_true(self) -> bool {
        (self.low, self.high) != (0, 0)
    }

    pub fn apply(self, operator: Operator, right: Self) -> Self {
        let are_constant = self.low == self.high && right.low == right.high;
        match operator {
            _ if are_constant => self.at_corners(operator, right),
            Operator::Equal => Self::truth(true, self.meet(right).is_some()),
            Operator::NotEqual => Self::truth(self.meet(right).is_some(), true),
            Operator::Remainder if self.low >= 0 && right.low > 0 => Self::range(0, right.high - 1),
            Operator::Remainder => Self::range(self.low.min(0), self.high.max(0)),
            Operator::Divide if right.low < 0 => {
                let most = self.low.saturating_abs().max(self.high.saturating_abs());
                Self::range((-most).min(self.low), most)
            }
            Operator::Divide if right.low == 0 => Self::range(self.low.min(0), self.high.max(0)),
            _ => self.at_corners(operator, right),
        }
    }

    /// For an operator that only rises or only falls with each operand while the other is fixed.
    fn at_corners(self, operator: Operator, right: Self) -> Self {
        let (mut low, mut high) = (Value::MAX, Value::MIN);
        for left in [self.low, self.high] {
            for right in [right.low, right.high] {
                let Some(value) = operator.apply(left, right) else { return Self::ANY };
                (low, high) = (low.min(value), high.max(value));
            }
        }
        Self::range(low, high)
    }
}

#[cfg(test)]
mod tests {
    use veristate_model::checked::Operator::*;

    use super::Values;

    #[test]
    fn an_operation_covers_every_result() {
        let ends = [-70, -3, -1, 0, 1, 2, 5, 64];
        let pairs = || ends.into_iter().flat_map(|a| ends.map(|b| [a, b]));
        let set = |[a, b]: [i64; 2]| Values::single(a).join(Values::single(b));
        let arithmetic = [Add, Subtract, Multiply, Divide, Remainder, Min, Max];
        let comparisons = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
        for operator in arithmetic.into_iter().chain(comparisons) {
            for (left, right) in pairs().flat_map(|left| pairs().map(move |right| (left, right))) {
                let whole = Values::range(left[0].min(left[1]), left[0].max(left[1]));
                let results = whole.apply(operator, set(right));
                for value in (whole.low..=whole.high).filter_map(|it| operator.apply(it, right[0]))
                {
                    let is_covered = results.meet(Values::single(value)).is_some();
                    assert!(is_covered, "{left:?} {operator:?} {right:?} can be {value}");
                }
            }
        }
    }

    #[test]
    fn a_value_between_two_others_is_left_out() {
        let ends = Values::single(1).join(Values::single(3));
        assert!(!ends.apply(Equal, Values::single(2)).may_be_true());
    }
}
