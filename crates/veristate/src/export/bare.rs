//! A formula of LTL with no model. Whatever is no connective is a proposition, known by its text.

use std::sync::Arc;

use veristate_decide::too_large;
use veristate_logic::{Ltl, translate};
use veristate_model::syntax::{Expr, ExprKind};
use veristate_model::{Diagnostic, Sources, Span};
use veristate_read::vsm::{self, Parsed};

use super::described::Described;
use crate::load::Places;
use crate::report::COMMAND_LINE;
use crate::{Report, words};

pub(super) const AS_WRITTEN: &str =
    "Accepts the runs on which the formula holds. To verify it, use the automaton of its negation.";

const FLAG: &str = "--ltl ";

pub(super) fn automaton(formula: &str) -> Result<Described, Box<Report>> {
    let (line, mut sources) = (format!("{FLAG}{formula}"), Sources::default());
    let span = Span::new(sources.add(COMMAND_LINE, line.clone()), FLAG.len()..line.len());
    let mut reader = Reader { line: &line, propositions: Vec::new() };
    let buchi = vsm::ltl(formula, span)
        .and_then(|formula| reader.formula(&formula))
        .and_then(|formula| translate(&formula).map_err(|why| too_large(why, span).into()))
        .map_err(|fault| {
            let places = Places::new(sources, Vec::new());
            let report = Report::empty(COMMAND_LINE, Arc::clone(&places.sources));
            Report { diagnostics: vec![places.diagnostic(&fault)], ..report }
        })?;
    let (name, remarks) = (words::one_line(formula), vec![AS_WRITTEN.to_owned()]);
    Ok(Described { buchi, name, propositions: reader.propositions, remarks })
}

struct Reader<'a> {
    /// The text that spans point into.
    line: &'a str,
    propositions: Vec<String>,
}

impl Reader<'_> {
    fn formula(&mut self, formula: &Expr) -> Parsed<Ltl> {
        Ok(match &formula.kind {
            ExprKind::Bool(value) => Ltl::Constant(*value),
            ExprKind::Integer(value @ 0..=1) => Ltl::Constant(*value == 1),
            ExprKind::Not(operand) => !self.formula(operand)?,
            ExprKind::And(operands) => Ltl::And(self.each(operands)?),
            ExprKind::Or(operands) => Ltl::Or(self.each(operands)?),
            ExprKind::Implies(premise, rest) => self.formula(premise)?.implies(self.formula(rest)?),
            ExprKind::Temporal(operator, operands) => {
                let mut operands = self.each(operands)?.into_iter().map(Box::new);
                let mut next = || operands.next().expect("an operator has its operands");
                match *operator {
                    "X" => Ltl::Next(next()),
                    "F" => Ltl::Eventually(next()),
                    "G" => Ltl::Always(next()),
                    "U" => Ltl::Until(next(), next()),
                    "R" => Ltl::Release(next(), next()),
                    _ => Ltl::WeakUntil(next(), next()),
                }
            }
            _ => self.proposition(formula)?,
        })
    }

    fn each(&mut self, formulas: &[Expr]) -> Parsed<Vec<Ltl>> {
        formulas.iter().map(|it| self.formula(it)).collect()
    }

    fn proposition(&mut self, condition: &Expr) -> Parsed<Ltl> {
        let written = words::one_line(&self.line[condition.span.range()]);
        let written = words::without_outer_parentheses(&written);
        let refused = |message: String, hint: &str| {
            Err(Diagnostic::error(condition.span, message).with_hint(hint).into())
        };
        let text = match &condition.kind {
            ExprKind::Name(name) if name == written && looks_temporal(name) => {
                let hint = "put a space after an operator, or a name between backticks";
                return refused(
                    format!("`{name}` could be a name, or start with an operator"),
                    hint,
                );
            }
            ExprKind::Name(name) => name,
            _ if !is_plain(condition) => {
                let hint =
                    "name a model to take it from, or write it out with `and`, `or` and `not`";
                return refused("this is no proposition without a model".to_owned(), hint);
            }
            _ => written,
        };
        let known = self.propositions.iter().position(|it| it == text);
        self.propositions.extend(known.is_none().then(|| text.to_owned()));
        Ok(Ltl::Proposition(known.unwrap_or(self.propositions.len() - 1)))
    }
}

/// Other tools read `GFa` as `G F a`. `Green` is too plainly a word for that.
fn looks_temporal(name: &str) -> bool {
    let rest = name.trim_start_matches(['X', 'F', 'G']);
    let letters = rest.trim_end_matches(|it: char| it.is_ascii_digit());
    match name.len() - rest.len() {
        0 => false,
        _ if rest.is_empty() => true,
        1 => letters.len() == 1 && letters.starts_with(|it: char| it.is_ascii_lowercase()),
        _ => rest.starts_with(|it: char| it.is_ascii_lowercase()),
    }
}

/// Whether it can be true or false in one state. A temporal operator may hide in the other kinds.
fn is_plain(condition: &Expr) -> bool {
    let is_value = |it: &Expr| matches!(it.kind, ExprKind::Integer(_)) || is_plain(it);
    match &condition.kind {
        ExprKind::Field(only, _) | ExprKind::Negate(only) => is_value(only),
        ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => {
            is_value(left) && is_value(right)
        }
        ExprKind::Call(_, arguments) => arguments.iter().all(is_value),
        ExprKind::In(object, _)
        | ExprKind::Finished(object)
        | ExprKind::Received(object, _)
        | ExprKind::Sent(object, _)
        | ExprKind::Fired(object, _) => object.as_deref().is_none_or(is_plain),
        ExprKind::Name(_) | ExprKind::Bool(_) | ExprKind::None => true,
        _ => false,
    }
}
