//! Builds checked expressions, folding constants and working out bounds.
//!
//! Folding never hides a failure, nor brings one about: an operand is dropped only where it would
//! not have been evaluated. A comparison is not decided from bounds, so that a condition has the
//! bounds `(0, 0)` only if constants make it false.

use crate::Span;
use crate::checked::{Expr, ExprKind, LocalId, Operator, Value};

pub(super) fn constant(value: Value, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(value), bounds: (value, value), span }
}

pub(super) fn value_of(expr: &Expr) -> Option<Value> {
    match expr.kind {
        ExprKind::Constant(value) => Some(value),
        _ => None,
    }
}

pub(super) fn not(operand: Expr, span: Span) -> Expr {
    let bounds = (1 - operand.bounds.1, 1 - operand.bounds.0);
    match value_of(&operand) {
        Some(value) => constant(1 - value, span),
        None => Expr { kind: ExprKind::Not(operand.into()), bounds, span },
    }
}

pub(super) fn and(operands: Vec<Expr>, span: Span) -> Expr {
    short_circuit(operands, 0, ExprKind::And, Value::min, span)
}

pub(super) fn or(operands: Vec<Expr>, span: Span) -> Expr {
    short_circuit(operands, 1, ExprKind::Or, Value::max, span)
}

fn short_circuit(
    mut operands: Vec<Expr>,
    decisive: Value,
    kind: fn(Vec<Expr>) -> ExprKind,
    combine: fn(Value, Value) -> Value,
    span: Span,
) -> Expr {
    let neutral = 1 - decisive;
    operands.retain(|each| value_of(each) != Some(neutral));
    if let Some(last) = operands.iter().position(|each| value_of(each) == Some(decisive)) {
        operands.truncate(last + 1);
    }
    if operands.len() <= 1 {
        return operands.pop().unwrap_or_else(|| constant(neutral, span));
    }
    let bounds = operands.iter().fold((neutral, neutral), |(low, high), each| {
        (combine(low, each.bounds.0), combine(high, each.bounds.1))
    });
    Expr { kind: kind(operands), bounds, span }
}

pub(super) fn count(mut operands: Vec<Expr>, span: Span) -> Expr {
    operands.retain(|each| value_of(each) != Some(0));
    let bounds =
        operands.iter().fold((0, 0), |sum, each| (sum.0 + each.bounds.0, sum.1 + each.bounds.1));
    if operands.iter().all(|each| value_of(each).is_some()) {
        return constant(bounds.0, span);
    }
    Expr { kind: ExprKind::Count(operands), bounds, span }
}

/// `None` if the result might not fit a [`Value`], or its negation might not.
pub(super) fn binary(operator: Operator, left: Expr, right: Expr, span: Span) -> Option<Expr> {
    let (low, high) = binary_bounds(operator, left.bounds, right.bounds);
    let fitting = |end| Value::try_from(end).ok().filter(|&end| end != Value::MIN);
    let bounds = (fitting(low)?, fitting(high)?);
    let folded =
        value_of(&left).zip(value_of(&right)).and_then(|(left, right)| operator.apply(left, right));
    Some(match folded {
        Some(value) => constant(value, span),
        None => Expr { kind: ExprKind::Binary(operator, left.into(), right.into()), bounds, span },
    })
}

fn binary_bounds(operator: Operator, left: (Value, Value), right: (Value, Value)) -> (i128, i128) {
    let (low, high) = (i128::from(left.0), i128::from(left.1));
    let (right_low, right_high) = (i128::from(right.0), i128::from(right.1));
    let extremes = |rights: &[i128], apply: fn(i128, i128) -> i128| {
        let results = rights.iter().flat_map(|&right| [apply(low, right), apply(high, right)]);
        (results.clone().min().unwrap_or(0), results.max().unwrap_or(0))
    };
    let ends = [right_low, right_high];
    match operator {
        Operator::Add => extremes(&ends, |left, right| left + right),
        Operator::Subtract => extremes(&ends, |left, right| left - right),
        Operator::Multiply => extremes(&ends, |left, right| left * right),
        Operator::Min => extremes(&ends, i128::min),
        Operator::Max => extremes(&ends, i128::max),
        Operator::Divide => {
            let mut divisors = vec![right_low, -1, 1, right_high];
            divisors.retain(|&each| each != 0 && (right_low..=right_high).contains(&each));
            extremes(&divisors, |left, right| left / right)
        }
        Operator::Remainder => {
            let largest = (right_low.abs().max(right_high.abs()) - 1).max(0);
            (low.clamp(-largest, 0), high.clamp(0, largest))
        }
        Operator::Equal
        | Operator::NotEqual
        | Operator::Less
        | Operator::LessOrEqual
        | Operator::Greater
        | Operator::GreaterOrEqual => (0, 1),
    }
}

/// `base + index * stride`, for a position in an array.
pub(super) fn offset(base: Expr, index: Expr, stride: usize) -> Expr {
    let span = index.span;
    let apply =
        |operator, left, right| binary(operator, left, right, span).expect("arrays are small");
    let step = match stride {
        1 => index,
        _ => apply(Operator::Multiply, index, constant(stride as Value, span)),
    };
    match (value_of(&base), value_of(&step)) {
        (Some(0), _) => step,
        (_, Some(0)) => base,
        _ => apply(Operator::Add, base, step),
    }
}

pub(super) fn abs(operand: Expr, span: Span) -> Expr {
    let (low, high) = operand.bounds;
    let bounds = (0.clamp(low, high).abs(), low.abs().max(high.abs()));
    match value_of(&operand) {
        Some(value) => constant(value.abs(), span),
        None => Expr { kind: ExprKind::Abs(operand.into()), bounds, span },
    }
}

pub(super) fn hull(one: (Value, Value), other: (Value, Value)) -> (Value, Value) {
    (one.0.min(other.0), one.1.max(other.1))
}

pub(super) fn conditional(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    match value_of(&condition) {
        Some(0) => otherwise,
        Some(_) => then,
        None => Expr {
            bounds: hull(then.bounds, otherwise.bounds),
            kind: ExprKind::If(condition.into(), then.into(), otherwise.into()),
            span,
        },
    }
}

/// With no case left it always fails, and takes the bounds `of_type`.
pub(super) fn select(
    selector: Expr,
    mut cases: Vec<(Value, Expr)>,
    of_type: (Value, Value),
    span: Span,
) -> Expr {
    cases.retain(|(value, _)| (selector.bounds.0..=selector.bounds.1).contains(value));
    if value_of(&selector).is_some()
        && let Some((_, chosen)) = cases.pop()
    {
        return chosen;
    }
    let bounds = cases.iter().map(|(_, case)| case.bounds).reduce(hull).unwrap_or(of_type);
    Expr { kind: ExprKind::Select { selector: selector.into(), cases }, bounds, span }
}

pub(super) fn within(value: Expr, low: Value, high: Value) -> Expr {
    let bounds = (value.bounds.0.clamp(low, high), value.bounds.1.clamp(low, high));
    if bounds == value.bounds {
        return value;
    }
    Expr { span: value.span, kind: ExprKind::Within { value: value.into(), low, high }, bounds }
}

pub(super) fn let_in(bindings: Vec<(LocalId, Expr)>, body: Expr, span: Span) -> Expr {
    if bindings.is_empty() {
        return body;
    }
    Expr { bounds: body.bounds, kind: ExprKind::Let(bindings, body.into()), span }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_hold_every_result() {
        use Operator::*;
        let ranges: Vec<(Value, Value)> =
            (-4..=4).flat_map(|low| (low..=4).map(move |high| (low, high))).collect();
        for operator in [Add, Subtract, Multiply, Divide, Remainder, Min, Max, Less] {
            for (&left, &right) in
                ranges.iter().flat_map(|left| ranges.iter().map(move |right| (left, right)))
            {
                let (low, high) = binary_bounds(operator, left, right);
                let pairs =
                    (left.0..=left.1).flat_map(|a| (right.0..=right.1).map(move |b| (a, b)));
                for result in pairs.filter_map(|(a, b)| operator.apply(a, b)) {
                    assert!(
                        (low..=high).contains(&result.into()),
                        "{left:?} {operator:?} {right:?}"
                    );
                }
            }
        }
    }
}
