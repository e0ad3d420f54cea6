//! The operators on two values, which the syntax tree, the checked model and step programs share.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Truncates; `range` if the divisor is zero.
    Divide,
    /// Has the sign of the dividend; `range` if the divisor is zero.
    Remainder,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    /// `None` for a division by zero, and past the range of `i64`.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            Operator::Divide => left.checked_div(right),
            Operator::Remainder => left.checked_rem(right),
            Operator::Min => Some(left.min(right)),
            Operator::Max => Some(left.max(right)),
            Operator::Equal => Some((left == right).into()),
            Operator::NotEqual => Some((left != right).into()),
            Operator::Less => Some((left < right).into()),
            Operator::LessOrEqual => Some((left <= right).into()),
            Operator::Greater => Some((left > right).into()),
            Operator::GreaterOrEqual => Some((left >= right).into()),
        }
    }

    /// As C spells it; `min` and `max` by their names.
    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Remainder => "%",
            Operator::Min => "min",
            Operator::Max => "max",
            Operator::Equal => "==",
            Operator::NotEqual => "!=",
            Operator::Less => "<",
            Operator::LessOrEqual => "<=",
            Operator::Greater => ">",
            Operator::GreaterOrEqual => ">=",
        }
    }
}
