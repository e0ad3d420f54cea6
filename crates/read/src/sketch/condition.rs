//! Conditions that are partly or wholly prose.
//!
//! A piece of prose is a named unknown, so the same text agrees with itself within a step. A plain
//! negation is the negation of that unknown.

use std::sync::LazyLock;

use regex::Regex;
use veristate_model::Span;
use veristate_model::syntax::{Expr, ExprKind};

use super::names;
use super::scan::pattern;
use crate::drawing::Text;

/// Past this depth of brackets and negations, the rest is one piece of prose.
const MAX_DEPTH: usize = 20;

type Connective = fn(Vec<Expr>, Span) -> Expr;

/// Reads `text` down to the largest pieces that `piece` gives as code. It is told whether a piece
/// can be cut no further, and so becomes prose if it is no code.
pub(super) fn read(text: &Text, piece: &mut dyn FnMut(&Text, bool) -> Option<Expr>) -> Expr {
    read_within(text, piece, MAX_DEPTH)
}

fn read_within(
    text: &Text,
    piece: &mut dyn FnMut(&Text, bool) -> Option<Expr>,
    depth: usize,
) -> Expr {
    static OR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\|\|?|\s(?i:or)\s|∨"));
    static AND: LazyLock<Regex> = LazyLock::new(|| pattern(r"&&?|\s(?i:and)\s|∧"));
    static NOT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[!¬]|(?i:not?)\s|not\b)"));
    let span = text.span;
    let operands = |separator| {
        Some(text.split(separator))
            .filter(|parts| parts.len() > 1 && parts.iter().all(|part| !part.text.is_empty()))
    };
    let negated = || {
        NOT.find(&text.text).map(|not| text.after(not.end())).filter(|rest| !rest.text.is_empty())
    };
    let (parts, join): (Vec<Text>, Connective) = if depth == 0 {
        (vec![], all)
    } else if let Some(parts) = operands(&OR) {
        (parts, any)
    } else if let Some(parts) = operands(&AND) {
        (parts, all)
    } else if let Some(rest) = negated() {
        (vec![rest], |operands, span| not(all(operands, span)))
    } else {
        (text.inside('(', ')').into_iter().collect(), all)
    };
    match piece(text, parts.is_empty()) {
        Some(code) => code,
        None if parts.is_empty() => unknown(&text.text, span),
        None => join(parts.iter().map(|part| read_within(part, piece, depth - 1)).collect(), span),
    }
}

/// A piece of prose, in the one spelling that it shares with its plain negation.
pub(super) fn unknown(text: &str, span: Span) -> Expr {
    static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^((?:[^<>=!≤≥≠]|->)+?) ?(===?|!==?|<>|<=|>=|[=<>≤≥≠]) ?([^<>=!≤≥≠]+)$")
    });
    static DENIAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i: not\b)|\b(is|are|was|were)n't\b|(_|\b)not_|\b(is)Not"));
    let text = names::clean(text);
    let (name, is_negated) = if let Some(found) = COMPARISON.captures(&text) {
        let (operator, is_negated) = match &found[2] {
            "<" => ("<", false),
            ">" => (">", false),
            ">=" | "≥" => ("<", true),
            "<=" | "≤" => (">", true),
            operator => ("==", !operator.starts_with('=')),
        };
        match (operator, found[3].to_lowercase().as_str()) {
            ("==", "true") => (found[1].to_owned(), is_negated),
            ("==", "false") => (found[1].to_owned(), !is_negated),
            _ => (format!("{} {operator} {}", &found[1], &found[3]), is_negated),
        }
    } else {
        (DENIAL.replace(&text, "${1}${2}${3}").into_owned(), DENIAL.is_match(&text))
    };
    let unknown =
        Expr { kind: ExprKind::Unknown(Some(name).filter(|name| !name.is_empty())), span };
    if is_negated { not(unknown) } else { unknown }
}

pub(super) fn not(operand: Expr) -> Expr {
    let span = operand.span;
    match operand.kind {
        ExprKind::Not(inner) => *inner,
        ExprKind::Bool(value) => Expr { kind: ExprKind::Bool(!value), span },
        _ => Expr { kind: ExprKind::Not(Box::new(operand)), span },
    }
}

pub(super) fn all(operands: Vec<Expr>, span: Span) -> Expr {
    connect(operands, true, span)
}

pub(super) fn any(operands: Vec<Expr>, span: Span) -> Expr {
    connect(operands, false, span)
}

/// A conjunction if `neutral` is true, else a disjunction, with literals folded away.
fn connect(mut operands: Vec<Expr>, neutral: bool, span: Span) -> Expr {
    let is = |operand: &Expr, wanted: bool| matches!(operand.kind, ExprKind::Bool(value) if value == wanted);
    operands.retain(|operand| !is(operand, neutral));
    operands.dedup_by(|a, b| literal(a).is_some_and(|own| literal(b) == Some(own)));
    let kind = match operands.len() {
        _ if operands.iter().any(|operand| is(operand, !neutral)) => ExprKind::Bool(!neutral),
        0 => ExprKind::Bool(neutral),
        1 => return operands.remove(0),
        _ if neutral => ExprKind::And(operands),
        _ => ExprKind::Or(operands),
    };
    Expr { kind, span }
}

pub(super) fn has_prose(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Unknown(_) => true,
        ExprKind::Not(operand) => has_prose(operand),
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().any(has_prose),
        _ => false,
    }
}

/// `condition`, where all its prose goes the way that makes it `wanted`.
pub(super) fn granted(condition: &Expr, wanted: bool) -> Expr {
    let span = condition.span;
    let each =
        |operands: &[Expr]| operands.iter().map(|operand| granted(operand, wanted)).collect();
    match &condition.kind {
        ExprKind::Unknown(_) => Expr { kind: ExprKind::Bool(wanted), span },
        ExprKind::Not(operand) => not(granted(operand, !wanted)),
        ExprKind::And(operands) => all(each(operands), span),
        ExprKind::Or(operands) => any(each(operands), span),
        _ => condition.clone(),
    }
}

/// The name of the unknown that `condition` is or negates, and whether it is that unknown.
pub(super) fn literal(condition: &Expr) -> Option<(&str, bool)> {
    match &condition.kind {
        ExprKind::Unknown(name) => Some((name.as_deref()?, true)),
        ExprKind::Not(operand) => literal(operand).map(|(name, holds)| (name, !holds)),
        _ => None,
    }
}
