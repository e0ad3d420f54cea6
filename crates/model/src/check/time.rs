//! Durations, and the rule that a model uses units everywhere or nowhere.

use rustc_hash::FxHashSet;

use super::report::Outcome;
use super::types::{NUMBER, Ty, Typed};
use super::{Checker, fold};
use crate::checked::{Expr, Interval, LONGEST, Value};
use crate::syntax::Unit;
use crate::{Diagnostic, Span, syntax};

const TOO_LONG: &str = "this duration is too long";
const LONGEST_WITH_UNIT: &str = "the longest is 10^12 ms, which is over 31 years";

#[derive(Default)]
pub(super) struct Durations {
    first_with_unit: Option<Span>,
    first_without: Option<Span>,
    /// The constructs in the model's list, which has each once.
    listed: FxHashSet<Span>,
}

impl<'a> Checker<'a> {
    /// The bounds of a timer, which makes the model a timed one. `construct` is what it is called.
    pub(super) fn interval(
        &mut self,
        interval: &'a syntax::Interval,
        construct: &'static str,
    ) -> Outcome<Interval> {
        let span = interval.span();
        if !self.rehearsing && self.durations.listed.insert(span) {
            self.model.timed.push((construct, span));
        }
        let (low, high) =
            (self.time(&interval.low), interval.high.as_ref().map(|it| self.time(it)));
        let (low, high) = (low?, high.transpose()?);
        if high.as_ref().is_some_and(|high| low.bounds.0 > high.bounds.1) {
            return Err(self.wrong_value(
                span,
                "this interval is empty",
                "the shorter duration comes first",
            ));
        }
        Ok(Interval { low, high, span })
    }

    /// A number with a unit.
    pub(super) fn duration(&mut self, count: Value, unit: Unit, span: Span) -> Outcome<Typed> {
        match count.checked_mul(unit.milliseconds()) {
            Some(length) => Ok(Typed::scalar(Ty::Duration, fold::constant(length, span))),
            None => Err(self.wrong_value(span, TOO_LONG, LONGEST_WITH_UNIT)),
        }
    }

    /// A length of time, in milliseconds if it has a unit.
    pub(super) fn time(&mut self, expr: &'a syntax::Expr) -> Outcome<Expr> {
        let value = self.value(expr)?;
        let has_unit = matches!(value.ty, Ty::Duration);
        if !has_unit {
            self.require_type(&value.ty, &NUMBER, expr.span)?;
        }
        let time = value.into_scalar();
        if time.bounds.1 < 0 {
            return Err(self.wrong_value(
                expr.span,
                "a duration cannot be negative",
                "the shortest is 0",
            ));
        }
        if time.bounds.0 > LONGEST {
            let hint = if has_unit {
                LONGEST_WITH_UNIT
            } else {
                "the longest is 10^12: count in a larger unit"
            };
            return Err(self.wrong_value(expr.span, TOO_LONG, hint));
        }
        if has_unit {
            self.model.has_units = true;
            self.durations.first_with_unit.get_or_insert(expr.span);
        } else if time.bounds != (0, 0) {
            self.durations.first_without.get_or_insert(expr.span);
        }
        Ok(fold::within(time, 0, LONGEST))
    }

    pub(super) fn refuse_mixed_units(&mut self) {
        if let Some((with_unit, without)) =
            self.durations.first_with_unit.zip(self.durations.first_without)
        {
            let error =
                Diagnostic::error(without, "this duration has no unit, but another has one")
                    .with_related(with_unit, "this one has a unit")
                    .with_hint("use units everywhere or nowhere: `ms`, `s`, `min`, `h`");
            self.report.add(error);
        }
    }
}
