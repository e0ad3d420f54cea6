//! Requirements, and the expressions that a user watches.

use super::Checker;
use super::limits::MAX_LENGTH;
use super::report::{Outcome, all};
use super::scope::{Purpose, Scope};
use super::types::Ty;
use crate::Diagnostic;
use crate::checked::{Expr, Property, Requirement, Type, Value};
use crate::syntax::{self, Check, ExprKind, Name, Property as Syntax};

impl<'a> Checker<'a> {
    pub(super) fn requirement(&mut self, check: &'a Check) -> Outcome<Vec<Requirement>> {
        let syntax::Requirement { property, text, span } = &check.requirement;
        let named = |this: &mut Self, name| {
            Ok(Requirement {
                name,
                property: this.property(property)?,
                text: text.clone(),
                span: *span,
            })
        };
        self.in_scope(Scope::new(None, Purpose::Requirement), |this| {
            let Some(family) = &check.family else {
                return Ok(vec![named(this, check.name.text.clone())?]);
            };
            let count =
                this.number_in(&family.count, 0..=MAX_LENGTH, "the number of requirements")?;
            this.unroll(&family.index, 0..=count as Value - 1, |this, index| {
                named(this, format!("{}[{index}]", check.name.text))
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
        let (form, conditions, bound) = match property {
            Syntax::Always(condition) => return self.condition(condition).map(Property::Always),
            Syntax::Never(condition) => return self.condition(condition).map(Property::Never),
            Syntax::Reachable(condition) => {
                return self.condition(condition).map(Property::Reachable);
            }
            Syntax::AlwaysReachable(condition) => {
                return self.condition(condition).map(Property::AlwaysReachable);
            }
            Syntax::Ltl(formula) => {
                return self.formula(formula).map(|()| Property::Temporal { form: "ltl" });
            }
            Syntax::Ctl(formula) => {
                return self.formula(formula).map(|()| Property::Temporal { form: "ctl" });
            }
            Syntax::Scenario(name, _) => {
                return self.scenario(name).map(|()| Property::Temporal { form: "scenario" });
            }
            Syntax::Eventually(p) => ("eventually", vec![p], None),
            Syntax::Repeatedly(p) => ("repeatedly", vec![p], None),
            Syntax::PossiblyAlways(p) => ("E[]", vec![p], None),
            Syntax::LeadsTo(p, q) => ("leads to", vec![p, q], None),
            Syntax::LeadsToWithin(p, q, bound) => ("leads to … within", vec![p, q], Some(bound)),
            Syntax::LeadsToNotBefore(p, q, bound) => {
                ("leads to … not before", vec![p, q], Some(bound))
            }
            Syntax::ReachableWithin(p, bound) => ("reachable … within", vec![p], Some(bound)),
            Syntax::EventuallyWithin(p, bound) => ("eventually … within", vec![p], Some(bound)),
            Syntax::Precedes(p, q) => ("precedes", vec![p, q], None),
            Syntax::NeverBetween(p, q, r) => ("never … between", vec![p, q, r], None),
            Syntax::NeverAfter(p, q) => ("never … after", vec![p, q], None),
        };
        let conditions = all(conditions.into_iter().map(|each| self.condition(each)));
        if let Some(bound) = bound {
            let time = self.time(bound)?;
            self.require_constants(&[time])?;
        }
        conditions.map(|_| Property::Temporal { form })
    }

    /// Checks the conditions in a formula of LTL or CTL.
    fn formula(&mut self, formula: &'a syntax::Expr) -> Outcome<()> {
        self.nested(formula.span, |this| match &formula.kind {
            ExprKind::Temporal(_, operands) | ExprKind::And(operands) | ExprKind::Or(operands) => {
                all(operands.iter().map(|each| this.formula(each))).map(drop)
            }
            ExprKind::Not(operand) => this.formula(operand),
            ExprKind::Implies(premise, conclusion) => {
                this.formula(premise).and(this.formula(conclusion))
            }
            ExprKind::Quantified(
                syntax::Quantifier::Forall | syntax::Quantifier::Exists,
                range,
                body,
            ) => this.unroll_loop(range, |this| this.formula(body)).map(drop),
            _ => this.condition(formula).map(drop),
        })
    }

    fn scenario(&mut self, Name { text, span }: &Name) -> Outcome<()> {
        if self.declarations.scenarios.contains(text.as_str()) {
            return Ok(());
        }
        let error = Diagnostic::error(*span, format!("there is no sequence diagram `{text}`"));
        let cure = format!("import one: `import \"file.puml\" as {text}`");
        Err(self.report.unknown(error, text, self.declarations.scenarios.iter().copied(), cure))
    }
}
