//! Constants: what must be known before the search starts.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::limits::MAX_LENGTH;
use super::report::{Outcome, Reported};
use super::scope::Scope;
use super::types::{NUMBER, Ty, Typed};
use super::{Checker, fold};
use crate::checked::{Expr, ExprKind, Operator, Value};
use crate::syntax::{self, Name};
use crate::{Diagnostic, Span};

/// Declarations that are worked out when first needed. `None` marks one that is under way.
pub(super) type Memo<'a, T> = FxHashMap<&'a str, Option<Outcome<T>>>;

impl<'a> Checker<'a> {
    /// Works out the top-level declaration `name`, unless that has been done.
    pub(super) fn once<T: Clone>(
        &mut self,
        memo: for<'m> fn(&'m mut Self) -> &'m mut Memo<'a, T>,
        name: &'a str,
        used_at: Span,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        match memo(self).get(name).cloned() {
            Some(Some(known)) => return known,
            Some(None) => return Err(self.circular(name, used_at)),
            None => memo(self).insert(name, None),
        };
        let outcome = self.rehearse(false, |this| this.in_scope(Scope::default(), work));
        memo(self).insert(name, Some(outcome.clone()));
        outcome
    }

    fn circular(&mut self, name: &str, span: Span) -> Reported {
        self.report.error(
            span,
            format!("`{name}` is defined in terms of itself"),
            "break the circle",
        )
    }

    pub(super) fn named_constant(&mut self, name: &'a str, used_at: Span) -> Outcome<Rc<Typed>> {
        self.once(
            |this| &mut this.constants,
            name,
            used_at,
            |this| {
                let written = this.constant(this.declarations.constants[name], None)?;
                match this.settings.defines.iter().rfind(|(defined, _)| defined.text == name) {
                    Some((_, value)) => this.overriding(value, &written.ty).map(Rc::new),
                    None => Ok(written.into()),
                }
            },
        )
    }

    /// The value of a `-D`. It has the type of the constant, but an array may change its length.
    fn overriding(&mut self, value: &'a syntax::Expr, written: &Ty) -> Outcome<Typed> {
        let new = self.constant(value, Some(written))?;
        let comparable = match (&new.ty, written) {
            (Ty::Array(new, _), Ty::Array(old, _)) => self.common_type(new, old),
            (new, old) => self.common_type(new, old),
        };
        if comparable.is_none() {
            Err(self.mismatch(&new.ty, written, value.span))
        } else {
            Ok(new)
        }
    }

    pub(super) fn refuse_unknown_defines(&mut self) {
        let constants = &self.declarations.constants;
        for (Name { text, span }, _) in &self.settings.defines {
            if !constants.contains_key(text.as_str()) {
                let error = Diagnostic::error(*span, format!("the model has no constant `{text}`"));
                let cure = format!("`-D` gives a new value to a line such as `const {text} = 1`");
                self.report.unknown(error, text, constants.keys().copied(), cure);
            }
        }
    }

    fn constant(&mut self, expr: &'a syntax::Expr, like: Option<&Ty>) -> Outcome<Typed> {
        let value = self.value_like(expr, like)?;
        self.require_constants(&value.scalars)?;
        Ok(value)
    }

    /// The scalars of a constant of the type `ty`.
    pub(super) fn constant_of(&mut self, expr: &'a syntax::Expr, ty: &Ty) -> Outcome<Vec<Value>> {
        let scalars = self.stored(expr, ty)?;
        self.require_constants(&scalars)
    }

    pub(super) fn number(&mut self, expr: &'a syntax::Expr) -> Outcome<Value> {
        Ok(self.constant_of(expr, &NUMBER)?[0])
    }

    pub(super) fn number_in(
        &mut self,
        expr: &'a syntax::Expr,
        allowed: RangeInclusive<usize>,
        what: &str,
    ) -> Outcome<usize> {
        let number = self.number(expr)?;
        usize::try_from(number).ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
            let hint = format!("it can be from {} to {}", allowed.start(), allowed.end());
            self.wrong_value(expr.span, format!("{what} cannot be {number}"), hint)
        })
    }

    pub(super) fn require_constants(&mut self, scalars: &[Expr]) -> Outcome<Vec<Value>> {
        scalars
            .iter()
            .map(|each| fold::value_of(each).ok_or_else(|| self.not_constant(each)))
            .collect()
    }

    /// Finds the part that kept `expr` from being folded.
    fn not_constant(&mut self, expr: &Expr) -> Reported {
        let (mut varying, mut failing) = (None, None);
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Within { value, low, high } => {
                let outside = fold::value_of(value)
                    .map(|value| format!("{value} lies outside {low}..{high}"));
                failing = failing.take().or(outside.map(|message| (part.span, message)));
            }
            ExprKind::Binary(Operator::Divide | Operator::Remainder, _, right)
                if right.bounds == (0, 0) =>
            {
                failing.get_or_insert((part.span, "this divides by zero".to_owned()));
            }
            ExprKind::Select { cases, .. } if cases.is_empty() => {
                failing.get_or_insert((part.span, "there is no such element".to_owned()));
            }
            ExprKind::Read(_)
            | ExprKind::Local(_)
            | ExprKind::Argument(_)
            | ExprKind::In(_)
            | ExprKind::Unknown(_) => {
                varying.get_or_insert(part.span);
            }
            _ => {}
        });
        match failing {
            Some((span, message)) => {
                self.wrong_value(span, message, "check the constants that this depends on")
            }
            None => self.needs_constant(varying.unwrap_or(expr.span)),
        }
    }

    pub(super) fn needs_constant(&mut self, span: Span) -> Reported {
        let hint =
            "use only numbers, literals, constants, objects and the machine's earlier parameters";
        self.report.error(span, "a constant is needed here", hint)
    }

    /// What `round` gives for each value of a loop's index. An empty loop is rehearsed once, so
    /// that its names and types are checked all the same.
    pub(super) fn unroll<T>(
        &mut self,
        index: &'a Name,
        values: RangeInclusive<Value>,
        mut round: impl FnMut(&mut Self, Value) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let mut with_index = |this: &mut Self, value| {
            this.spend(1, index.span)?;
            this.in_block(|this| {
                let constant = Typed::scalar(NUMBER, fold::constant(value, index.span));
                this.scope.bind(&index.text, Ok(constant).into());
                round(this, value)
            })
        };
        if values.is_empty() {
            // Any error that matters has been reported.
            self.rehearse(true, |this| with_index(this, *values.start())).ok();
        }
        values.map(|value| with_index(self, value)).collect()
    }

    pub(super) fn unroll_loop<T>(
        &mut self,
        range: &'a syntax::Loop,
        mut round: impl FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let values = self.loop_values(range)?;
        self.unroll(&range.index, values, |this, _| round(this))
    }

    fn loop_values(&mut self, range: &'a syntax::Loop) -> Outcome<RangeInclusive<Value>> {
        let (low, high) = (self.number(&range.low), self.number(&range.high));
        let (low, high) = (low?, high?);
        if high.saturating_sub(low) >= MAX_LENGTH as Value {
            let message = format!("this loop has more than {MAX_LENGTH} rounds");
            return Err(self.wrong_value(
                range.low.span.to(range.high.span),
                message,
                "loops are unrolled, so keep them short",
            ));
        }
        Ok(low..=high)
    }
}
