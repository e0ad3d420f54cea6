//! The types of the language, before arrays are split into scalars, and how values move between them.

use std::rc::Rc;
use std::sync::Arc;

use super::declarations::{MachineId, NamedType};
use super::limits::{MAX_DIMENSIONS, MAX_LENGTH, MAX_MAGNITUDE};
use super::report::{Outcome, Reported};
use super::{Checker, fold};
use crate::checked::{Enumeration, Expr, Type, Value};
use crate::syntax::{self, TypeKind};
use crate::{Diagnostic, Span};

#[derive(Clone, Debug)]
pub(super) enum Ty {
    Bool,
    /// The ends count for what is declared. What a value can be is in the bounds of its expression.
    Range(Value, Value),
    /// In milliseconds.
    Duration,
    Enum(Arc<Enumeration>),
    /// To an object of this machine, or of one that extends it. `None` is the type of `none`.
    Reference(Option<MachineId>),
    Array(Rc<Ty>, usize),
}

pub(super) const NUMBER: Ty = Ty::Range(-Value::MAX, Value::MAX);

impl Ty {
    /// How many scalars it has.
    pub fn size(&self) -> usize {
        match self {
            Ty::Array(element, length) => element.size() * length,
            _ => 1,
        }
    }

    /// The type, the type of its elements, and so on.
    fn levels(&self) -> impl Iterator<Item = &Ty> {
        std::iter::successors(Some(self), |ty| match ty {
            Ty::Array(element, _) => Some(element),
            _ => None,
        })
    }

    fn dimensions(&self) -> usize {
        self.levels().count() - 1
    }

    pub fn scalar(&self) -> &Ty {
        match self {
            Ty::Array(element, _) => element.scalar(),
            _ => self,
        }
    }

    /// `seen`, or `seen[0]`, `seen[1]` and so on.
    pub fn scalar_names(&self, name: &str) -> Vec<String> {
        match self {
            Ty::Array(element, length) => (0..*length)
                .flat_map(|index| element.scalar_names(&format!("{name}[{index}]")))
                .collect(),
            _ => vec![name.to_owned()],
        }
    }
}

/// A value, with one expression for each of its scalars.
#[derive(Clone, Debug)]
pub(super) struct Typed {
    pub ty: Ty,
    pub scalars: Vec<Expr>,
}

impl Typed {
    pub fn scalar(ty: Ty, value: Expr) -> Self {
        Self { ty, scalars: vec![value] }
    }

    pub fn into_scalar(mut self) -> Expr {
        debug_assert!(!matches!(self.ty, Ty::Array(..)));
        self.scalars.pop().expect("a scalar has one expression")
    }
}

impl<'a> Checker<'a> {
    pub(super) fn ty(&mut self, ty: &'a syntax::Type) -> Outcome<Ty> {
        self.nested(ty.span, |this| match &ty.kind {
            TypeKind::Bool => Ok(Ty::Bool),
            TypeKind::Range(low, high) => this.range(low, high, ty.span),
            TypeKind::Named(name) => this.named_type(name, ty.span),
            TypeKind::Array(element, length) => {
                let (element, length) = (
                    this.ty(element),
                    this.number_in(length, 1..=MAX_LENGTH, "the length of an array"),
                );
                this.array(element?, length?, ty.span)
            }
        })
    }

    fn range(&mut self, low: &'a syntax::Expr, high: &'a syntax::Expr, span: Span) -> Outcome<Ty> {
        let (low, high) = (self.number(low), self.number(high));
        let (low, high) = (low?, high?);
        if low > high {
            return Err(self.wrong_value(
                span,
                format!("the range {low}..{high} is empty"),
                "the low end comes first, and both ends are included",
            ));
        }
        if low < -MAX_MAGNITUDE || high > MAX_MAGNITUDE || high - low > MAX_MAGNITUDE {
            let hint = format!(
                "a range has at most 2^32 values, each between -{MAX_MAGNITUDE} and {MAX_MAGNITUDE}"
            );
            return Err(self.wrong_value(
                span,
                format!("the range {low}..{high} is too wide"),
                hint,
            ));
        }
        Ok(Ty::Range(low, high))
    }

    pub(super) fn array(&mut self, element: Ty, length: usize, span: Span) -> Outcome<Ty> {
        if element.dimensions() >= MAX_DIMENSIONS {
            let message = format!("this array has more than {MAX_DIMENSIONS} dimensions");
            return Err(self.report.error(span, message, "merge some of them"));
        }
        if element.size().saturating_mul(length) > MAX_LENGTH {
            let message = format!("this array has more than {MAX_LENGTH} elements");
            return Err(self.wrong_value(
                span,
                message,
                "each element is part of every state, so keep arrays small",
            ));
        }
        Ok(Ty::Array(element.into(), length))
    }

    pub(super) fn named_type(&mut self, name: &'a str, span: Span) -> Outcome<Ty> {
        match self.declarations.types.get(name).cloned() {
            Some(NamedType::Alias(ty)) => {
                self.once(|this| &mut this.aliases, name, span, |this| this.ty(ty))
            }
            Some(NamedType::Enum(enumeration)) => Ok(Ty::Enum(enumeration)),
            Some(NamedType::Machine(machine)) => Ok(Ty::Reference(Some(machine))),
            None => {
                let error = Diagnostic::error(span, format!("there is no type `{name}`"));
                let known = self.declarations.types.keys().copied().chain(["bool"]);
                let cure = "every type is finite: use `bool`, a range such as `0..9`, an enum or a machine";
                Err(self.report.unknown(error, name, known, cure))
            }
        }
    }

    /// The type of each scalar of `ty`, in the checked model.
    pub(super) fn scalar_type(&self, ty: &Ty) -> Type {
        match ty {
            Ty::Bool => Type::Bool,
            Ty::Range(low, high) => Type::Range(*low, *high),
            Ty::Duration => self.scalar_type(&NUMBER),
            Ty::Enum(enumeration) => Type::Enum(enumeration.clone()),
            Ty::Reference(Some(machine)) => Type::Reference(self.members[*machine].clone()),
            Ty::Reference(None) => Type::Reference(Arc::new([])),
            Ty::Array(element, _) => self.scalar_type(element),
        }
    }

    /// The least type that holds all that `value`, a scalar of `ty`, can be.
    pub(super) fn type_holding(&self, ty: &Ty, value: &Expr) -> Type {
        match ty.scalar() {
            Ty::Range(..) | Ty::Duration => Type::Range(value.bounds.0, value.bounds.1),
            other => self.scalar_type(other),
        }
    }

    /// A type that holds the values of both, if they can be compared.
    pub(super) fn common_type(&self, one: &Ty, other: &Ty) -> Option<Ty> {
        match (one, other) {
            (Ty::Bool, Ty::Bool) | (Ty::Duration, Ty::Duration) => Some(one.clone()),
            (Ty::Range(..), Ty::Range(..)) => Some(NUMBER),
            (Ty::Enum(left), Ty::Enum(right)) if Arc::ptr_eq(left, right) => Some(one.clone()),
            (Ty::Reference(None), either @ Ty::Reference(_))
            | (either @ Ty::Reference(_), Ty::Reference(None)) => Some(either.clone()),
            (&Ty::Reference(Some(left)), &Ty::Reference(Some(right))) => {
                let shared =
                    |&base: &MachineId| self.hierarchy.lineage(right).any(|each| each == base);
                self.hierarchy.lineage(left).find(shared).map(|base| Ty::Reference(Some(base)))
            }
            (Ty::Array(left, length), Ty::Array(right, other_length)) if length == other_length => {
                Some(Ty::Array(self.common_type(left, right)?.into(), *length))
            }
            _ => None,
        }
    }

    /// Checks that a value of the type `found` may stand for one of `wanted`, ranges aside.
    pub(super) fn require_type(&mut self, found: &Ty, wanted: &Ty, span: Span) -> Outcome<()> {
        match (self.common_type(found, wanted).as_ref().map(Ty::scalar), wanted.scalar()) {
            (Some(Ty::Reference(common)), Ty::Reference(machine)) if common != machine => {}
            (Some(_), _) => return Ok(()),
            (None, _) => {}
        }
        Err(self.mismatch(found, wanted, span))
    }

    pub(super) fn mismatch(&mut self, found: &Ty, wanted: &Ty, span: Span) -> Reported {
        let message = format!("expected {}, found {}", self.describe(wanted), self.describe(found));
        let hint = match (found, wanted) {
            (Ty::Range(..), Ty::Bool) => "compare it, as in `x != 0`".into(),
            (Ty::Bool, Ty::Range(..)) => {
                "write `if c then 1 else 0`; comparisons do not chain".into()
            }
            (Ty::Range(..), Ty::Duration) => "give it a unit: `ms`, `s`, `min` or `h`".into(),
            (Ty::Array(..), Ty::Array(..)) => {
                "both must have the same length and the same kind of element".into()
            }
            (Ty::Array(..), _) => "pick one element, as in `a[0]`".into(),
            (_, Ty::Enum(enumeration)) => {
                format!("write one of its literals, such as `{}`", enumeration.literals[0])
            }
            _ => "a value is never converted from one type to another".to_owned(),
        };
        // The length of an array may depend on a parameter.
        if matches!((found, wanted), (Ty::Array(..), Ty::Array(..))) {
            return self.wrong_value(span, message, hint);
        }
        self.report.error(span, message, hint)
    }

    pub(super) fn describe(&self, ty: &Ty) -> String {
        match ty {
            Ty::Bool => "a truth value".into(),
            Ty::Range(..) => "a number".into(),
            Ty::Duration => "a duration".into(),
            Ty::Enum(enumeration) => format!("a value of `{}`", enumeration.name),
            Ty::Reference(Some(machine)) => {
                format!("an object of `{}`", self.declarations.machines[*machine].name.text)
            }
            Ty::Reference(None) => "`none`".into(),
            Ty::Array(element, length) => {
                format!("an array of {length}, each {}", self.describe(element))
            }
        }
    }

    /// The scalars of `expr` as a value of `ty`, with a check wherever one might not fit.
    /// One value serves for every element of an array.
    pub(super) fn stored(&mut self, expr: &'a syntax::Expr, ty: &Ty) -> Outcome<Vec<Expr>> {
        let value = self.value_like(expr, Some(ty))?;
        let element =
            ty.levels().find(|level| level.dimensions() == value.ty.dimensions()).unwrap_or(ty);
        self.require_type(&value.ty, element, expr.span)?;
        let mut scalars = value.scalars;
        let distinct = scalars.len();
        for position in distinct..ty.size() {
            scalars.push(self.copy(&scalars[position % distinct])?);
        }
        Ok(match *ty.scalar() {
            Ty::Range(low, high) => {
                scalars.into_iter().map(|each| fold::within(each, low, high)).collect()
            }
            _ => scalars,
        })
    }
}
