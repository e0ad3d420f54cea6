//! The operators that formulas for SPIN and Spot have besides ours, put in terms of ours.

use veristate_model::Span;
use veristate_model::syntax::{Expr, ExprKind};

use super::Parsed;
use super::lexer::Kind;
use super::parser::{Parser, error};

/// Each of these operators doubles its operands.
const MOST_DOUBLINGS: usize = 10;

/// An operator between two operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Derived {
    /// `<->`.
    Equivalent,
    Xor,
    /// `M`.
    StrongRelease,
}

impl Parser<'_> {
    /// `G` for `[]`, and `F` for `<>`.
    pub(super) fn box_or_diamond(&self, ahead: usize) -> Option<&'static str> {
        match (self.kind(ahead), self.kind(ahead + 1)) {
            (Kind::OpenBracket, Kind::CloseBracket) => Some("G"),
            (Kind::Less, Kind::Greater) => Some("F"),
            _ => None,
        }
    }

    pub(super) fn derived(
        &mut self,
        operator: Derived,
        left: Expr,
        right: Expr,
    ) -> Parsed<ExprKind> {
        let span = Span { end: right.span.end, ..left.span };
        let inside = self.doubled.iter().rev().take_while(|(it, _)| it.end > span.start);
        let depth = 1 + inside.map(|&(_, depth)| depth).max().unwrap_or(0);
        if depth > MOST_DOUBLINGS {
            let message = format!("`<->`, `xor` and `M` nest more than {MOST_DOUBLINGS} deep here");
            return Err(error(span, message, "compare conditions on one state with `==` or `!=`"));
        }
        self.doubled.push((span, depth));
        let node = |kind| Expr { kind, span };
        let implies =
            |a: &Expr, b: &Expr| node(ExprKind::Implies(a.clone().into(), b.clone().into()));
        let equivalent = || ExprKind::And(vec![implies(&left, &right), implies(&right, &left)]);
        Ok(match operator {
            Derived::Equivalent => equivalent(),
            Derived::Xor => ExprKind::Not(node(equivalent()).into()),
            Derived::StrongRelease => ExprKind::And(vec![
                node(ExprKind::Temporal("F", vec![left.clone()])),
                node(ExprKind::Temporal("R", vec![left, right])),
            ]),
        })
    }
}
