//! Requirements, and the expressions that a user watches.

use super::Checker;
use super::limits::MAX_LENGTH;
use super::report::Outcome;
use super::scope::{Purpose, Scope};
use super::types::Ty;
use crate::checked::{Expr, Property, Requirement, Type, Value};
use crate::syntax::{self, Check, Property as Syntax};

impl<'a> Checker<'a> {
    pub(super) fn requirement(&mut self, check: &'a Check) -> Outcome<Vec<Requirement>> {
        let syntax::Requirement { property, text, span } = &check.requirement;
        let named = |this: &mut Self, name, index| {
            Ok(Requirement {
                name,
                index,
                property: this.property(property)?,
                text: text.clone(),
                span: *span,
            })
        };
        self.in_scope(Scope::new(None, Purpose::Requirement), |this| {
            let Some(family) = &check.family else {
                return Ok(vec![named(this, check.name.text.clone(), None)?]);
            };
            let count =
                this.number_in(&family.count, 0..=MAX_LENGTH, "the number of requirements")?;
            this.unroll(&family.index, 0..=count as Value - 1, |this, index| {
                let name = format!("{}[{index}]", check.name.text);
                named(this, name, Some((family.index.text.clone(), index)))
            })
        })
    }

    pub(super) fn watch(&mut self, expr: &'a syntax::Expr) -> Outcome<(Expr, Type)> {
        let value =
            self.in_scope(Scope::new(None, Purpose::Requirement), |this| this.value(expr))?;
        if let Ty::Array(..) = value.ty {
            return Err(self.mismatch(&value.ty, value.ty.scalar(), expr.span));
        }
        let ty = self.type_holding(&value.ty, &value.scalars[0]);
        Ok((value.into_scalar(), ty))
    }

    fn property(&mut self, property: &'a Syntax) -> Outcome<Property> {
        Ok(match property {
            Syntax::Always(p) => Property::Always(self.claim(p)?),
            Syntax::Never(p) => Property::Never(self.claim(p)?),
            Syntax::Reachable(p) => Property::Reachable(self.claim(p)?),
            Syntax::AlwaysReachable(p) => Property::AlwaysReachable(self.claim(p)?),
            Syntax::Eventually(p) => Property::Eventually(self.claim(p)?),
            Syntax::Repeatedly(p) => Property::Repeatedly(self.claim(p)?),
            Syntax::PossiblyAlways(p) => Property::PossiblyAlways(self.claim(p)?),
            Syntax::LeadsTo(p, q) => {
                let (p, q) = (self.claim(p), self.claim(q));
                Property::LeadsTo(p?, q?)
            }
            Syntax::Precedes(p, q) => {
                let (p, q) = (self.claim(p), self.claim(q));
                Property::Precedes(p?, q?)
            }
            Syntax::NeverBetween(p, q, r) => {
                let (p, q, r) = (self.claim(p), self.claim(q), self.claim(r));
                Property::NeverBetween { never: p?, opens: q?, closes: Some(r?) }
            }
            Syntax::NeverAfter(p, q) => {
                let (p, q) = (self.claim(p), self.claim(q));
                Property::NeverBetween { never: p?, opens: q?, closes: None }
            }
            Syntax::LeadsToWithin(p, q, bound) => {
                let (p, q, bound) = (self.claim(p), self.claim(q), self.bound(bound));
                Property::LeadsToWithin(p?, q?, bound?)
            }
            Syntax::LeadsToNotBefore(p, q, bound) => {
                let (p, q, bound) = (self.claim(p), self.claim(q), self.bound(bound));
                Property::LeadsToNotBefore(p?, q?, bound?)
            }
            Syntax::ReachableWithin(p, bound) => {
                let (p, bound) = (self.claim(p), self.bound(bound));
                Property::ReachableWithin(p?, bound?)
            }
            Syntax::EventuallyWithin(p, bound) => {
                let (p, bound) = (self.claim(p), self.bound(bound));
                Property::EventuallyWithin(p?, bound?)
            }
            Syntax::Ltl(formula) => Property::Ltl(self.formula(formula)?),
            Syntax::Ctl(formula) => Property::Ctl(self.formula(formula)?),
            Syntax::Scenario(name, modality) => {
                Property::Scenario(self.scenario(name)?.into(), *modality)
            }
        })
    }

    /// A condition of a requirement. However it folds, it keeps the span of its whole text.
    pub(super) fn claim(&mut self, condition: &'a syntax::Expr) -> Outcome<Expr> {
        Ok(Expr { span: condition.span, ..self.condition(condition)? })
    }

    fn bound(&mut self, bound: &'a syntax::Expr) -> Outcome<Value> {
        let time = self.time(bound)?;
        Ok(self.require_constants(&[time])?[0])
    }
}
