//! Checks the types of expressions, and elaborates them.

use super::report::{Outcome, all};
use super::scope::Purpose;
use super::types::{NUMBER, Ty, Typed};
use super::{Checker, fold};
use crate::Span;
use crate::checked::{Expr, ExprKind, NONE, Operator, Value};
use crate::syntax::{self, ExprKind as Syntax, Quantifier};

impl<'a> Checker<'a> {
    pub(super) fn value(&mut self, expr: &'a syntax::Expr) -> Outcome<Typed> {
        self.value_like(expr, None)
    }

    /// `like` is the type that is expected. It only picks among enums that share a literal.
    pub(super) fn value_like(
        &mut self,
        expr: &'a syntax::Expr,
        like: Option<&Ty>,
    ) -> Outcome<Typed> {
        self.nested(expr.span, |this| this.elaborate(expr, like))
    }

    /// A value of the scalar type `ty`, whatever its range.
    pub(super) fn scalar(&mut self, expr: &'a syntax::Expr, ty: &Ty) -> Outcome<Expr> {
        let value = self.value_like(expr, Some(ty))?;
        self.require_type(&value.ty, ty, expr.span).map(|()| value.into_scalar())
    }

    pub(super) fn condition(&mut self, expr: &'a syntax::Expr) -> Outcome<Expr> {
        self.scalar(expr, &Ty::Bool)
    }

    /// Each case is one call, which keeps this frame small for deep nesting.
    fn elaborate(&mut self, expr: &'a syntax::Expr, like: Option<&Ty>) -> Outcome<Typed> {
        let span = expr.span;
        match &expr.kind {
            Syntax::Integer(value) => literal(NUMBER, *value, span),
            Syntax::Duration(count, unit) => self.duration(*count, *unit, span),
            Syntax::Bool(value) => literal(Ty::Bool, Value::from(*value), span),
            Syntax::None => literal(Ty::Reference(None), NONE, span),
            Syntax::SelfObject => self.subject(None, span),
            Syntax::Name(_) | Syntax::Field(..) | Syntax::Index(..) => self.named(expr, like),
            Syntax::Array(elements) => self.array_of(elements, like, span),
            Syntax::Call(name, arguments) => self.call(name, arguments, span),
            Syntax::Not(operand) => self.not(operand, span),
            Syntax::Negate(operand) => self.negate(operand, span),
            Syntax::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            Syntax::And(operands) => self.connect(operands, fold::and, span),
            Syntax::Or(operands) => self.connect(operands, fold::or, span),
            Syntax::Implies(premise, conclusion) => self.implies(premise, conclusion, span),
            Syntax::If(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], like, span)
            }
            Syntax::Quantified(quantifier, range, body) => {
                self.quantified(*quantifier, range, body, span)
            }
            Syntax::Unknown(name) => self.unknown(name.as_deref(), span),
            Syntax::In(subject, path) => self.is_in(subject.as_deref(), path, span),
            Syntax::Finished(subject) => self.finished(subject.as_deref(), span),
            Syntax::Received(subject, pattern) => {
                self.exchanged(false, subject.as_deref(), pattern, span)
            }
            Syntax::Sent(subject, pattern) => {
                self.exchanged(true, subject.as_deref(), pattern, span)
            }
            Syntax::Fired(subject, path) => self.fired(subject.as_deref(), path, span),
            Syntax::Temporal(operator, _) => self.misplaced_temporal(operator, span),
        }
    }

    fn misplaced_temporal(&mut self, operator: &str, span: Span) -> Outcome<Typed> {
        let message = format!("the temporal operator `{operator}` cannot stand inside a value");
        Err(self.report.error(
            span,
            message,
            "combine formulas with `not`, `and`, `or` and `->` only",
        ))
    }

    fn named(&mut self, expr: &'a syntax::Expr, like: Option<&Ty>) -> Outcome<Typed> {
        self.referent(expr, like).and_then(|referent| self.read(referent, expr.span))
    }

    fn array_of(
        &mut self,
        elements: &'a [syntax::Expr],
        like: Option<&Ty>,
        span: Span,
    ) -> Outcome<Typed> {
        let values = all(elements.iter().map(|each| self.value_like(each, like)))?;
        let Some(mut ty) = values.first().map(|first| first.ty.clone()) else {
            return Err(self.report.error(
                span,
                "an array cannot be empty",
                "give at least one element",
            ));
        };
        for (value, element) in values.iter().zip(elements) {
            ty = self.unify(&ty, &value.ty, element.span)?;
        }
        let ty = self.array(ty, values.len(), span)?;
        Ok(Typed { ty, scalars: values.into_iter().flat_map(|value| value.scalars).collect() })
    }

    /// The type that holds both. An error blames the second, at `span`.
    fn unify(&mut self, first: &Ty, second: &Ty, span: Span) -> Outcome<Ty> {
        self.common_type(first, second).ok_or_else(|| self.mismatch(second, first, span))
    }

    fn not(&mut self, operand: &'a syntax::Expr, span: Span) -> Outcome<Typed> {
        self.condition(operand).map(|operand| Typed::scalar(Ty::Bool, fold::not(operand, span)))
    }

    fn negate(&mut self, operand: &'a syntax::Expr, span: Span) -> Outcome<Typed> {
        let operand = self.scalar(operand, &NUMBER)?;
        Ok(Typed::scalar(
            NUMBER,
            self.apply(Operator::Subtract, fold::constant(0, span), operand, span)?,
        ))
    }

    fn connect(
        &mut self,
        operands: &'a [syntax::Expr],
        connect: fn(Vec<Expr>, Span) -> Expr,
        span: Span,
    ) -> Outcome<Typed> {
        let operands = all(operands.iter().map(|each| self.condition(each)))?;
        Ok(Typed::scalar(Ty::Bool, connect(operands, span)))
    }

    fn implies(
        &mut self,
        premise: &'a syntax::Expr,
        conclusion: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Typed> {
        let (unless, conclusion) = (self.condition(premise), self.condition(conclusion));
        Ok(Typed::scalar(
            Ty::Bool,
            fold::or(vec![fold::not(unless?, premise.span), conclusion?], span),
        ))
    }

    fn conditional(
        &mut self,
        condition: &'a syntax::Expr,
        branches: [&'a syntax::Expr; 2],
        like: Option<&Ty>,
        span: Span,
    ) -> Outcome<Typed> {
        let condition = self.condition(condition);
        let (then, otherwise) =
            (self.value_like(branches[0], like), self.value_like(branches[1], like));
        self.either(condition?, then?, otherwise?, branches[1].span, span)
    }

    fn either(
        &mut self,
        condition: Expr,
        then: Typed,
        otherwise: Typed,
        blamed: Span,
        span: Span,
    ) -> Outcome<Typed> {
        let ty = self.unify(&then.ty, &otherwise.ty, blamed)?;
        let conditions = self.copies(condition, ty.size())?.into_iter();
        let branches = then.scalars.into_iter().zip(otherwise.scalars);
        let pick =
            |(condition, (then, otherwise))| fold::conditional(condition, then, otherwise, span);
        Ok(Typed { ty, scalars: conditions.zip(branches).map(pick).collect() })
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        range: &'a syntax::Loop,
        body: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Typed> {
        let rounds = self.unroll_loop(range, |this| this.condition(body))?;
        Ok(match quantifier {
            Quantifier::Forall => Typed::scalar(Ty::Bool, fold::and(rounds, span)),
            Quantifier::Exists => Typed::scalar(Ty::Bool, fold::or(rounds, span)),
            Quantifier::Count => Typed::scalar(NUMBER, fold::count(rounds, span)),
        })
    }

    fn unknown(&mut self, name: Option<&'a str>, span: Span) -> Outcome<Typed> {
        if matches!(self.scope.purpose, Purpose::Condition | Purpose::Requirement) {
            let hint =
                "it can stand in a guard or a behaviour; set a variable there, and test that here";
            return Err(self.report.error(
                span,
                "`?` may go either way, but this needs one answer",
                hint,
            ));
        }
        let unknowns = &mut self.model.unknowns;
        let id = name.map(|name| {
            *self.unknowns.entry(name).or_insert_with(|| unknowns.push(name.to_owned()))
        });
        Ok(Typed::scalar(Ty::Bool, Expr::truth(ExprKind::Unknown(id), span)))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &'a syntax::Expr,
        right: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Typed> {
        let first = self.value(left);
        let second = self.value_like(right, first.as_ref().ok().map(|it| &it.ty));
        let operands = [(first?, left.span), (second?, right.span)];
        match operator {
            Operator::Equal | Operator::NotEqual => self.equality(operator, operands, span),
            _ => self.arithmetic(operator, operands, span),
        }
    }

    fn equality(
        &mut self,
        operator: Operator,
        operands: [(Typed, Span); 2],
        span: Span,
    ) -> Outcome<Typed> {
        let [(left, _), (right, right_span)] = operands;
        self.unify(&left.ty, &right.ty, right_span)?;
        let pairs = left.scalars.into_iter().zip(right.scalars);
        let each = all(pairs.map(|(left, right)| self.apply(operator, left, right, span)))?;
        let connect = if operator == Operator::Equal { fold::and } else { fold::or };
        Ok(Typed::scalar(Ty::Bool, connect(each, span)))
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        operands: [(Typed, Span); 2],
        span: Span,
    ) -> Outcome<Typed> {
        use Operator::{Divide, Greater, GreaterOrEqual, Less, LessOrEqual, Multiply};
        let [(left, left_span), (right, right_span)] = operands;
        let orders = matches!(operator, Less | LessOrEqual | Greater | GreaterOrEqual);
        let ty = match (operator, &left.ty, &right.ty) {
            (Multiply | Divide, Ty::Duration, Ty::Range(..))
            | (Multiply, Ty::Range(..), Ty::Duration) => Ty::Duration,
            (Divide, Ty::Duration, Ty::Duration) => NUMBER,
            (Multiply, Ty::Duration, other) => {
                return Err(self.mismatch(other, &NUMBER, right_span));
            }
            (_, Ty::Range(..) | Ty::Duration, _) => self.unify(&left.ty, &right.ty, right_span)?,
            (_, Ty::Enum(_), _) if orders => self.unify(&left.ty, &right.ty, right_span)?,
            (_, other, _) => return Err(self.mismatch(other, &NUMBER, left_span)),
        };
        let value = self.apply(operator, left.into_scalar(), right.into_scalar(), span)?;
        Ok(Typed::scalar(if orders { Ty::Bool } else { ty }, value))
    }

    pub(super) fn apply(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Outcome<Expr> {
        fold::binary(operator, left, right, span).ok_or_else(|| {
            self.wrong_value(
                span,
                "this might not fit in 64 bits",
                "use smaller ranges, or reduce the operands with `%` first",
            )
        })
    }
}

fn literal(ty: Ty, value: Value, span: Span) -> Outcome<Typed> {
    Ok(Typed::scalar(ty, fold::constant(value, span)))
}
