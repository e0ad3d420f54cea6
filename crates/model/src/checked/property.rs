//! Requirements, and the formulas of temporal logic in them.
//!
//! A condition has the span of its text. In a formula, each part without a temporal operator is one
//! condition, so it is evaluated from the left and no further than it needs, as any expression is.

use super::scenario::Scenario;
use super::{Expr, Value};
use crate::Span;
pub use crate::syntax::Modality;

#[derive(Clone, Debug)]
pub struct Requirement {
    /// `paid`, or `served[2]`.
    pub name: String,
    /// In a family, the name and the value of the index.
    pub index: Option<(String, Value)>,
    pub property: Property,
    /// As it was written, after the colon.
    pub text: String,
    pub span: Span,
}

/// A bound is a length of time in the model's unit, and not negative.
#[derive(Clone, Debug)]
pub enum Property {
    /// Also `A[] P`.
    Always(Expr),
    Never(Expr),
    /// Also `E<> P`.
    Reachable(Expr),
    AlwaysReachable(Expr),
    /// Also `A<> P`.
    Eventually(Expr),
    Repeatedly(Expr),
    /// `E[] P`: on some fair run, P always holds.
    PossiblyAlways(Expr),
    /// Also `P --> Q`.
    LeadsTo(Expr, Expr),
    /// `P precedes Q`.
    Precedes(Expr, Expr),
    /// `never P between Q and R`, and with no R `never P after Q`.
    NeverBetween {
        never: Expr,
        opens: Expr,
        closes: Option<Expr>,
    },
    LeadsToWithin(Expr, Expr, Value),
    LeadsToNotBefore(Expr, Expr, Value),
    ReachableWithin(Expr, Value),
    EventuallyWithin(Expr, Value),
    /// It holds on every fair run.
    Ltl(Ltl),
    /// It holds in every initial state.
    Ctl(Ctl),
    Scenario(Box<Scenario>, Modality),
}

/// Conditions, joined by the connectives of logic and the temporal operators `T`.
#[derive(Clone, Debug)]
pub enum Formula<T> {
    Condition(Expr),
    Not(Box<Self>),
    /// Also `forall`.
    And(Vec<Self>),
    /// Also `exists`.
    Or(Vec<Self>),
    Implies(Box<Self>, Box<Self>),
    Temporal(Box<T>),
}

pub type Ltl = Formula<Linear>;
pub type Ctl = Formula<Branching>;

/// `X`, `F`, `G`, `U`, `R` and `W`.
#[derive(Clone, Debug)]
pub enum Linear {
    Next(Ltl),
    Finally(Ltl),
    Globally(Ltl),
    Until(Ltl, Ltl),
    Release(Ltl, Ltl),
    WeakUntil(Ltl, Ltl),
}

#[derive(Clone, Debug)]
pub enum Branching {
    Next(Runs, Ctl),
    Finally(Runs, Ctl),
    Globally(Runs, Ctl),
    Until(Runs, Ctl, Ctl),
}

/// `A` and `E`: of which fair runs an operator of CTL speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runs {
    All,
    Some,
}

/// The temporal operators of one logic.
pub trait Temporal: Sized {
    fn operands(&self) -> Vec<&Formula<Self>>;
}

impl Property {
    /// The formula of an untimed form that speaks of every run.
    ///
    /// Where [`Property::is_safety`], a finite run can break the requirement even if no infinite
    /// run begins with it.
    pub fn ltl(&self) -> Option<Ltl> {
        use Linear::{Finally, Globally, WeakUntil};
        let is = |condition: &Expr| Formula::Condition(condition.clone());
        let is_not = |condition: &Expr| Formula::Not(is(condition).into());
        let whenever = |premise, then: Linear| {
            Globally(Formula::Implies(is(premise).into(), Box::new(then.into())))
        };
        Some(Ltl::from(match self {
            Property::Always(claim) => Globally(is(claim)),
            Property::Never(claim) => Globally(is_not(claim)),
            Property::Eventually(aim) => Finally(is(aim)),
            Property::Repeatedly(aim) => Globally(Finally(is(aim)).into()),
            Property::LeadsTo(premise, aim) => whenever(premise, Finally(is(aim))),
            Property::Precedes(first, second) => WeakUntil(is_not(second), is(first)),
            Property::NeverBetween { never, opens, closes: Some(closes) } => {
                whenever(opens, WeakUntil(is_not(never), is(closes)))
            }
            Property::NeverBetween { never, opens, closes: None } => {
                whenever(opens, Globally(is_not(never)))
            }
            Property::Ltl(formula) => return Some(formula.clone()),
            _ => return None,
        }))
    }

    /// Whether it is an untimed form that forbids certain finite runs, whatever the fairness.
    pub fn is_safety(&self) -> bool {
        use Property::{Always, Never, NeverBetween, Precedes};
        matches!(self, Always(_) | Never(_) | Precedes(..) | NeverBetween { .. })
    }

    /// Whether it speaks of fair runs alone.
    pub fn assumes_fairness(&self) -> bool {
        use Property::{Ctl, Eventually, LeadsTo, Ltl, PossiblyAlways, Repeatedly};
        matches!(
            self,
            Eventually(_) | Repeatedly(_) | PossiblyAlways(_) | LeadsTo(..) | Ltl(_) | Ctl(_)
        )
    }

    /// The length of time of a timed form.
    pub fn bound(&self) -> Option<Value> {
        match *self {
            Property::LeadsToWithin(_, _, bound)
            | Property::LeadsToNotBefore(_, _, bound)
            | Property::ReachableWithin(_, bound)
            | Property::EventuallyWithin(_, bound) => Some(bound),
            _ => None,
        }
    }

    /// Its conditions, in the order of the text.
    pub fn conditions(&self) -> Vec<&Expr> {
        match self {
            Property::Always(only)
            | Property::Never(only)
            | Property::Reachable(only)
            | Property::AlwaysReachable(only)
            | Property::Eventually(only)
            | Property::Repeatedly(only)
            | Property::PossiblyAlways(only)
            | Property::ReachableWithin(only, _)
            | Property::EventuallyWithin(only, _) => vec![only],
            Property::LeadsTo(left, right)
            | Property::Precedes(left, right)
            | Property::LeadsToWithin(left, right, _)
            | Property::LeadsToNotBefore(left, right, _) => vec![left, right],
            Property::NeverBetween { never, opens, closes } => {
                [never, opens].into_iter().chain(closes).collect()
            }
            Property::Ltl(formula) => formula.conditions(),
            Property::Ctl(formula) => formula.conditions(),
            Property::Scenario(..) => Vec::new(),
        }
    }

    /// What the user calls it, such as `leads to`.
    pub fn form(&self) -> &'static str {
        match self {
            Property::Always(_) => "always",
            Property::Never(_) => "never",
            Property::Reachable(_) => "reachable",
            Property::AlwaysReachable(_) => "always reachable",
            Property::Eventually(_) => "eventually",
            Property::Repeatedly(_) => "repeatedly",
            Property::PossiblyAlways(_) => "E[]",
            Property::LeadsTo(..) => "leads to",
            Property::Precedes(..) => "precedes",
            Property::NeverBetween { closes: Some(_), .. } => "never … between",
            Property::NeverBetween { closes: None, .. } => "never … after",
            Property::LeadsToWithin(..) => "leads to … within",
            Property::LeadsToNotBefore(..) => "leads to … not before",
            Property::ReachableWithin(..) => "reachable … within",
            Property::EventuallyWithin(..) => "eventually … within",
            Property::Ltl(_) => "ltl",
            Property::Ctl(_) => "ctl",
            Property::Scenario(..) => "scenario",
        }
    }
}

impl<T: Temporal> Formula<T> {
    /// The formulas directly inside this one.
    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Formula::Condition(_) => Vec::new(),
            Formula::Not(operand) => vec![operand],
            Formula::And(all) | Formula::Or(all) => all.iter().collect(),
            Formula::Implies(premise, conclusion) => vec![premise, conclusion],
            Formula::Temporal(operator) => operator.operands(),
        }
    }

    /// Its conditions, from the left.
    pub fn conditions(&self) -> Vec<&Expr> {
        match self {
            Formula::Condition(condition) => vec![condition],
            _ => self.operands().into_iter().flat_map(Self::conditions).collect(),
        }
    }
}

impl Ltl {
    /// Whether it has an `X`, and so counts steps.
    pub fn has_next(&self) -> bool {
        matches!(self, Formula::Temporal(it) if matches!(**it, Linear::Next(_)))
            || self.operands().into_iter().any(Self::has_next)
    }
}

impl<T: Temporal> From<T> for Formula<T> {
    fn from(operator: T) -> Self {
        Formula::Temporal(operator.into())
    }
}

impl Temporal for Linear {
    fn operands(&self) -> Vec<&Ltl> {
        match self {
            Linear::Next(only) | Linear::Finally(only) | Linear::Globally(only) => vec![only],
            Linear::Until(left, right)
            | Linear::Release(left, right)
            | Linear::WeakUntil(left, right) => vec![left, right],
        }
    }
}

impl Temporal for Branching {
    fn operands(&self) -> Vec<&Ctl> {
        match self {
            Branching::Next(_, only)
            | Branching::Finally(_, only)
            | Branching::Globally(_, only) => vec![only],
            Branching::Until(_, left, right) => vec![left, right],
        }
    }
}
