//! Comparisons in prose that cannot hold together, such as `level > 0` and `level == 0`.

use std::cmp::Ordering;

use veristate_model::syntax::{Expr, ExprKind};

use super::graph::{EdgeId, Graph};
use super::{branches, condition};

/// Each guard is held against this many before it, which keeps the model linear in the diagram.
const MAX_RIVALS: usize = 16;

/// Has each of `rivals` also deny the comparisons before it that contradict its own.
pub(super) fn keep_apart(graph: &mut Graph, rivals: &[EdgeId]) {
    let conjuncts = |&edge: &EdgeId| match branches::guard(&graph.edges[edge].label) {
        Some(Expr { kind: ExprKind::And(operands), .. }) => operands.clone(),
        guard => guard.into_iter().cloned().collect(),
    };
    let guards: Vec<Vec<Expr>> = rivals.iter().map(conjuncts).collect();
    for (index, own) in guards.iter().enumerate() {
        let own: Vec<Comparison> = own.iter().filter_map(Comparison::of).collect();
        let is_denied = |earlier: &&Expr| {
            Comparison::of(earlier).is_some_and(|it| own.iter().any(|each| each.excludes(&it)))
        };
        let earlier = guards[index.saturating_sub(MAX_RIVALS)..index].iter();
        for denied in earlier.filter_map(|conjuncts| conjuncts.iter().find(is_denied)) {
            branches::require(
                &mut graph.edges[rivals[index]].label,
                condition::not(denied.clone()),
            );
        }
    }
}

/// `left` is, or is not, on this side of `right`.
struct Comparison<'a> {
    left: &'a str,
    side: Ordering,
    right: &'a str,
    holds: bool,
}

impl<'a> Comparison<'a> {
    fn of(literal: &'a Expr) -> Option<Self> {
        let (name, holds) = condition::literal(literal)?;
        let signs =
            [(" < ", Ordering::Less), (" == ", Ordering::Equal), (" > ", Ordering::Greater)];
        signs.into_iter().find_map(|(sign, side)| {
            name.split_once(sign).map(|(left, right)| Self { left, side, right, holds })
        })
    }

    /// Whether they contradict each other, other than by being a plain negation.
    fn excludes(&self, other: &Self) -> bool {
        if self.left != other.left || (self.side, self.right) == (other.side, other.right) {
            return false;
        }
        let is_constant = |text: &str| {
            text.starts_with(|first: char| first.is_uppercase() || "\"'".contains(first))
        };
        let bounds = match (self.right.parse::<f64>(), other.right.parse::<f64>()) {
            (Ok(own), Ok(theirs)) => (own, theirs),
            _ if self.right == other.right => (0.0, 0.0),
            _ => {
                return [self, other]
                    .iter()
                    .all(|it| it.holds && it.side.is_eq() && is_constant(it.right));
            }
        };
        let allows =
            |it: &Self, bound: f64, value: f64| (value.total_cmp(&bound) == it.side) == it.holds;
        let samples = [f64::MIN, bounds.0, f64::midpoint(bounds.0, bounds.1), bounds.1, f64::MAX];
        !samples
            .into_iter()
            .any(|value| allows(self, bounds.0, value) && allows(other, bounds.1, value))
    }
}
