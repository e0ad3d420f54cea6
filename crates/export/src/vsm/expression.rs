//! Expressions, with the brackets that their binding needs.

use veristate_model::syntax::{EventPattern, Expr, ExprKind, Interval, Loop, Operator, Quantifier};

use super::{arguments, clause, list, name, path, word};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Quantifier,
    Implies,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Primary,
}

pub(super) fn expression(expr: &Expr) -> String {
    spell(expr).0
}

/// For a place where more of the line follows, which a quantifier or an `if` would take in.
pub(super) fn closed(expr: &Expr) -> String {
    operand(expr, Binding::Implies)
}

fn operand(expr: &Expr, loosest: Binding) -> String {
    let (text, binding) = spell(expr);
    if binding >= loosest { text } else { format!("({text})") }
}

fn spell(expr: &Expr) -> (String, Binding) {
    let chain = |operands: &[Expr], word: &str, loosest| {
        operands.iter().map(|each| operand(each, loosest)).collect::<Vec<_>>().join(word)
    };
    match &expr.kind {
        ExprKind::Integer(number) if *number < 0 => (number.to_string(), Binding::Sign),
        ExprKind::Integer(number) => (number.to_string(), Binding::Primary),
        ExprKind::Duration(number, unit) => {
            (format!("{number}{}", unit.suffix()), Binding::Primary)
        }
        ExprKind::Bool(value) => (value.to_string(), Binding::Primary),
        ExprKind::None => ("none".into(), Binding::Primary),
        ExprKind::SelfObject => ("self".into(), Binding::Primary),
        ExprKind::Name(text) => (word(text), Binding::Primary),
        ExprKind::Field(owner, field) => {
            (format!("{}.{}", operand(owner, Binding::Primary), name(field)), Binding::Primary)
        }
        ExprKind::Index(array, index) => (
            format!("{}[{}]", operand(array, Binding::Primary), expression(index)),
            Binding::Primary,
        ),
        ExprKind::Array(values) => (format!("[{}]", list(values, expression)), Binding::Primary),
        ExprKind::Call(function, values) => {
            (format!("{}({})", name(function), list(values, expression)), Binding::Primary)
        }
        ExprKind::Unknown(label) => {
            (format!("?{}", clause("", label.as_ref(), |it| word(it))), Binding::Primary)
        }
        ExprKind::Not(inner) => (format!("not {}", operand(inner, Binding::Sum)), Binding::Not),
        ExprKind::Negate(inner) => {
            (format!("-{}", operand(inner, Binding::Primary)), Binding::Sign)
        }
        ExprKind::Binary(operator, left, right) => binary(*operator, left, right),
        ExprKind::And(operands) => (chain(operands, " and ", Binding::Not), Binding::And),
        ExprKind::Or(operands) => (chain(operands, " or ", Binding::And), Binding::Or),
        ExprKind::Implies(left, right) => {
            (format!("{} implies {}", operand(left, Binding::Or), closed(right)), Binding::Implies)
        }
        ExprKind::If(condition, then, otherwise) => (
            format!(
                "if {} then {} else {}",
                closed(condition),
                closed(then),
                expression(otherwise)
            ),
            Binding::Quantifier,
        ),
        ExprKind::Quantified(quantifier, over, body) => {
            let word = match quantifier {
                Quantifier::Forall => "forall",
                Quantifier::Exists => "exists",
                Quantifier::Count => "count",
            };
            (format!("{word} {}: {}", range(over), expression(body)), Binding::Quantifier)
        }
        ExprKind::In(object, state) => observation(object, &format!("in {}", path(state))),
        ExprKind::Finished(object) => observation(object, "finished"),
        ExprKind::Received(object, event) => {
            observation(object, &format!("received {}", pattern(event, "_")))
        }
        ExprKind::Sent(object, event) => {
            observation(object, &format!("sent {}", pattern(event, "_")))
        }
        ExprKind::Fired(object, transition) => {
            observation(object, &format!("fired {}", path(transition)))
        }
        ExprKind::Temporal(..) => unreachable!("a requirement is printed as it was written"),
    }
}

fn binary(operator: Operator, left: &Expr, right: &Expr) -> (String, Binding) {
    let (sign, binding) = match operator {
        Operator::Min => {
            return (format!("min({}, {})", expression(left), expression(right)), Binding::Primary);
        }
        Operator::Max => {
            return (format!("max({}, {})", expression(left), expression(right)), Binding::Primary);
        }
        Operator::Add => ("+", Binding::Sum),
        Operator::Subtract => ("-", Binding::Sum),
        Operator::Multiply => ("*", Binding::Product),
        Operator::Divide => ("/", Binding::Product),
        Operator::Remainder => ("%", Binding::Product),
        Operator::Equal => ("==", Binding::Comparison),
        Operator::NotEqual => ("!=", Binding::Comparison),
        Operator::Less => ("<", Binding::Comparison),
        Operator::LessOrEqual => ("<=", Binding::Comparison),
        Operator::Greater => (">", Binding::Comparison),
        Operator::GreaterOrEqual => (">=", Binding::Comparison),
    };
    let (on_left, on_right) = match binding {
        Binding::Sum => (Binding::Sum, Binding::Product),
        Binding::Product => (Binding::Product, Binding::Sign),
        _ => (Binding::Sum, Binding::Sum),
    };
    (format!("{} {sign} {}", operand(left, on_left), operand(right, on_right)), binding)
}

fn observation(object: &Option<Box<Expr>>, rest: &str) -> (String, Binding) {
    let object = object.as_ref().map(|object| operand(object, Binding::Primary) + " ");
    (object.unwrap_or_default() + rest, Binding::Comparison)
}

/// `open` stands for an argument that is left open.
pub(super) fn pattern(pattern: &EventPattern, open: &str) -> String {
    let argument =
        |value: &Option<Expr>| value.as_ref().map_or_else(|| open.to_owned(), expression);
    name(&pattern.event) + &arguments(&pattern.arguments, argument)
}

pub(super) fn range(range: &Loop) -> String {
    format!("{} in {}..{}", name(&range.index), closed(&range.low), closed(&range.high))
}

pub(super) fn interval(interval: &Interval) -> String {
    closed(&interval.low) + &clause("..", interval.high.as_ref(), closed)
}
