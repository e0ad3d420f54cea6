//! Where an expression stands: which names it sees, and what it may use.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Checker;
use super::chart::{Origins, Site};
use super::limits::{MAX_DEPTH, MAX_SIZE};
use super::report::{Outcome, Reported};
use super::types::{Ty, Typed};
use crate::Span;
use crate::checked::{Expr, ExprKind, Local, LocalId, ObjectId, Type, VariableId};
use crate::syntax::Name;

/// What a name stands for.
#[derive(Clone)]
pub(super) enum Meaning {
    /// A constant, a parameter, an object or a local name.
    Value(Rc<Typed>),
    /// With the id of its first scalar.
    Variable(VariableId, Ty),
    /// It is declared, but a type or a constant is being worked out that must come before it.
    Pending,
    /// Its declaration has an error.
    Failed,
}

impl From<Outcome<Typed>> for Meaning {
    fn from(value: Outcome<Typed>) -> Self {
        value.map_or(Meaning::Failed, |value| Meaning::Value(value.into()))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Purpose {
    /// What must depend on the state alone: an invariant, or an assumption of the environment.
    #[default]
    Condition,
    Requirement,
    /// A guard, a trigger or a behaviour within a step.
    Step,
    Activity,
    /// A function that is checked by itself, and so may be meant for any of these.
    Any,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// The object whose machine it is written in, and where.
    pub home: Option<(ObjectId, Site)>,
    pub purpose: Purpose,
    pub origins: Option<Origins<'a>>,
    /// For each name, its meanings from the outermost block inwards.
    locals: FxHashMap<&'a str, Vec<Meaning>>,
    bound: Vec<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn new(home: Option<(ObjectId, Site)>, purpose: Purpose) -> Self {
        Self { home, purpose, ..Self::default() }
    }

    pub fn with_origins(self, origins: Origins<'a>) -> Self {
        Self { origins: Some(origins), ..self }
    }

    pub fn bind(&mut self, name: &'a str, meaning: Meaning) {
        self.locals.entry(name).or_default().push(meaning);
        self.bound.push(name);
    }

    pub fn local(&self, name: &str) -> Option<&Meaning> {
        self.locals.get(name)?.last()
    }

    pub fn local_names(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.bound.iter().copied()
    }
}

impl<'a> Checker<'a> {
    pub(super) fn in_scope<T>(&mut self, scope: Scope<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    /// Forgets the names that `work` binds when it ends.
    pub(super) fn in_block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.bound.len();
        let result = work(self);
        for name in self.scope.bound.drain(outer..) {
            self.scope.locals.get_mut(name).and_then(Vec::pop);
        }
        result
    }

    /// Runs `work` on code that never runs, with made-up values for its parameters.
    pub(super) fn rehearse<T>(&mut self, rehearsing: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.rehearsing, rehearsing);
        let result = work(self);
        self.rehearsing = outer;
        result
    }

    /// An error that depends on the values of constants, and so says nothing in a rehearsal.
    pub(super) fn wrong_value(
        &mut self,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Reported {
        if self.rehearsing { Reported } else { self.report.error(span, message, hint) }
    }

    /// Does `work` one level further down.
    pub(super) fn nested<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.depth >= MAX_DEPTH {
            return Err(self.too_deep(span));
        }
        self.spend(1, span)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn too_deep(&mut self, span: Span) -> Reported {
        let message = format!(
            "this is nested more than {MAX_DEPTH} deep, with the functions and constants that lead here"
        );
        self.report.error(span, message, "use fewer levels")
    }

    /// Counts `size` more parts of the model.
    pub(super) fn spend(&mut self, size: usize, span: Span) -> Outcome<()> {
        if self.size > MAX_SIZE {
            return Err(Reported);
        }
        self.size += size;
        if self.size <= MAX_SIZE {
            return Ok(());
        }
        let message = format!("the model grows past {MAX_SIZE} parts here");
        let hint = "each object, round of a loop and call of a function is a copy; use fewer or smaller ones";
        Err(self.report.error(span, message, hint))
    }

    /// A copy of an expression that is written once, but evaluated more than once.
    pub(super) fn copy(&mut self, expr: &Expr) -> Outcome<Expr> {
        let (mut copy, mut size, mut unknown) = (expr.clone(), 0, None);
        // A local is bound in one place, so each copy of an inlined function gets its own.
        let mut renewed = FxHashMap::default();
        copy.rewrite(&mut |part| {
            size += 1;
            match &mut part.kind {
                ExprKind::Unknown(None) => unknown = Some(part.span),
                ExprKind::Local(local) => *local = renewed.get(local).copied().unwrap_or(*local),
                ExprKind::Let(bindings, _) => {
                    for (local, _) in bindings {
                        let fresh = self.model.locals.push(self.model.locals[*local].clone());
                        renewed.insert(std::mem::replace(local, fresh), fresh);
                    }
                }
                _ => {}
            }
        });
        if let Some(span) = unknown {
            let hint = "give it a name, as in `?ready`, or bind the value with `let` first";
            return Err(self.report.error(span, "this `?` would be decided more than once", hint));
        }
        self.spend(size, expr.span).map(|()| copy)
    }

    /// `count` of an expression that is written once.
    pub(super) fn copies(&mut self, expr: Expr, count: usize) -> Outcome<Vec<Expr>> {
        let mut copies = (1..count).map(|_| self.copy(&expr)).collect::<Outcome<Vec<_>>>()?;
        copies.push(expr);
        Ok(copies)
    }

    /// A new local, and the expression that reads it.
    pub(super) fn new_local(&mut self, name: String, ty: Type, span: Span) -> (LocalId, Expr) {
        let bounds = ty.bounds();
        let local = self.model.locals.push(Local { name, ty });
        (local, Expr { kind: ExprKind::Local(local), bounds, span })
    }

    /// Binds `name` to new locals that can hold any value of `ty`.
    pub(super) fn bind_locals(&mut self, name: &'a Name, ty: &Ty) -> Vec<LocalId> {
        let names = ty.scalar_names(&name.text).into_iter();
        let (locals, scalars) =
            names.map(|each| self.new_local(each, self.scalar_type(ty), name.span)).unzip();
        self.scope.bind(&name.text, Ok(Typed { ty: ty.clone(), scalars }).into());
        locals
    }
}
