//! Inlines the calls of functions.

use super::chart::{OUTERMOST, Site};
use super::declarations::Distinct;
use super::report::{Outcome, Reported, all, counted};
use super::scope::{Purpose, Scope};
use super::types::{NUMBER, Ty, Typed};
use super::{Checker, fold};
use crate::checked::{Expr, LocalId, ObjectId, Operator};
use crate::syntax::{self, Function, Name};
use crate::{Diagnostic, Span};

/// A function, and the machine that declares it.
pub(super) type Callee<'a> = (&'a Function, Option<(ObjectId, Site)>);

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        name: &'a Name,
        arguments: &'a [syntax::Expr],
        span: Span,
    ) -> Outcome<Typed> {
        let Some(callee) = self.callee(&name.text) else {
            return self.built_in(name, arguments, span);
        };
        self.require_arguments(name, callee.0.parameters.len(), arguments.len())?;
        let (bindings, result) = self.inline(callee, arguments, name)?;
        self.bound_in(bindings, result, span)
    }

    /// Each scalar of an array evaluates the arguments for itself.
    fn bound_in(
        &mut self,
        bindings: Vec<(LocalId, Expr)>,
        result: Typed,
        span: Span,
    ) -> Outcome<Typed> {
        let Ty::Array(..) = result.ty else {
            return Ok(Typed::scalar(
                result.ty.clone(),
                fold::let_in(bindings, result.into_scalar(), span),
            ));
        };
        let scalars = result
            .scalars
            .into_iter()
            .map(|each| self.copy(&fold::let_in(bindings.clone(), each, span)));
        Ok(Typed { scalars: scalars.collect::<Outcome<_>>()?, ty: result.ty })
    }

    fn callee(&self, name: &str) -> Option<Callee<'a>> {
        let declared_in = |object: ObjectId, instance| {
            let chart = &self.objects[object].chart;
            Some((
                *chart.instances[instance].functions.get(name)?,
                Some((object, chart.site_of(instance))),
            ))
        };
        let global = || self.declarations.functions.get(name).map(|&function| (function, None));
        let Some((object, site)) = self.scope.home else {
            return global().or_else(|| declared_in(self.only_object()?, OUTERMOST));
        };
        let mut around = self.objects[object].chart.instances_around(site.instance);
        declared_in(object, site.instance)
            .or_else(global)
            .or_else(|| around.find_map(|each| declared_in(object, each)))
    }

    fn built_in(
        &mut self,
        name: &Name,
        arguments: &'a [syntax::Expr],
        span: Span,
    ) -> Outcome<Typed> {
        let operator = match name.text.as_str() {
            "min" => Operator::Min,
            "max" => Operator::Max,
            "abs" => {
                self.require_arguments(name, 1, arguments.len())?;
                return Ok(Typed::scalar(
                    NUMBER,
                    fold::abs(self.scalar(&arguments[0], &NUMBER)?, span),
                ));
            }
            _ => return Err(self.unknown_function(name)),
        };
        self.require_arguments(name, 2, arguments.len())?;
        self.binary(operator, &arguments[0], &arguments[1], span)
    }

    fn unknown_function(&mut self, Name { text, span }: &Name) -> Reported {
        let error = Diagnostic::error(*span, format!("there is no function `{text}`"));
        let own = self
            .scope
            .home
            .map(|(object, site)| &self.objects[object].chart.instances[site.instance].functions);
        let known =
            own.into_iter().chain([&self.declarations.functions]).flat_map(|it| it.keys().copied());
        let cure = format!("declare it, as in `function {text}(i: 0..3): bool = i > 0`");
        self.report.unknown(error, text, known.chain(["min", "max", "abs"]), cure)
    }

    pub(super) fn require_arguments(
        &mut self,
        name: &Name,
        wanted: usize,
        given: usize,
    ) -> Outcome<()> {
        if wanted == given {
            return Ok(());
        }
        let message =
            format!("`{}` takes {}, but has {given} here", name.text, counted(wanted, "argument"));
        Err(self.report.error(name.span, message, "give one for each parameter of its declaration"))
    }

    /// The locals that the arguments are bound to, and the function's body in terms of them.
    fn inline(
        &mut self,
        callee: Callee<'a>,
        arguments: &'a [syntax::Expr],
        name: &Name,
    ) -> Outcome<(Vec<(LocalId, Expr)>, Typed)> {
        let (function, home) = callee;
        let mut inner = Scope::new(home, self.scope.purpose);
        let mut bindings = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let ty = self.inside(callee, name, Scope::new(home, Purpose::Condition), |this| {
                this.ty(&parameter.ty)
            })?;
            let value = self
                .stored(argument, &ty)
                .map(|values| self.pass(&parameter.name, ty, values, &mut bindings));
            inner.bind(&parameter.name.text, Ok(value?).into());
        }
        Ok((bindings, self.inside(callee, name, inner, |this| this.result(function))?))
    }

    /// An argument as the function sees it: a constant stays one, and the rest get locals.
    fn pass(
        &mut self,
        name: &Name,
        ty: Ty,
        values: Vec<Expr>,
        bindings: &mut Vec<(LocalId, Expr)>,
    ) -> Typed {
        let named = ty.scalar_names(&name.text).into_iter().zip(values);
        let scalars = named.map(|(name, value)| {
            if fold::value_of(&value).is_some() {
                return value;
            }
            let (local, read) = self.new_local(name, self.type_holding(&ty, &value), value.span);
            bindings.push((local, value));
            read
        });
        Typed { scalars: scalars.collect(), ty }
    }

    fn result(&mut self, function: &'a Function) -> Outcome<Typed> {
        let ty = self.in_scope(Scope::new(self.scope.home, Purpose::Condition), |this| {
            this.ty(&function.result)
        })?;
        Ok(Typed { scalars: self.stored(&function.body, &ty)?, ty })
    }

    /// Does `work` on a part of the function's declaration, unless that is already under way.
    fn inside<T>(
        &mut self,
        (function, _): Callee<'a>,
        used: &Name,
        scope: Scope<'a>,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.calls.iter().any(|&open| std::ptr::eq(open, function)) {
            let hint = "a function is not recursive; use `forall`, `exists` or `count`, or a `for` in a behaviour";
            return Err(self.report.error(
                used.span,
                format!("`{}` calls itself", used.text),
                hint,
            ));
        }
        self.calls.push(function);
        let result = self.nested(used.span, |this| this.in_scope(scope, work));
        self.calls.pop();
        result
    }

    /// Checks the names and types of a function, whether or not anything calls it.
    pub(super) fn rehearse_function(&mut self, callee: Callee<'a>) {
        let (function, home) = callee;
        Distinct::require(function.parameters.iter().map(|each| &each.name), &mut self.report);
        // Any error has been reported, and nothing depends on the outcome.
        self.inside(callee, &function.name, Scope::new(home, Purpose::Any), |this| {
            let types = all(function.parameters.iter().map(|each| this.ty(&each.ty)))?;
            this.rehearse(true, |this| {
                for (parameter, ty) in function.parameters.iter().zip(types) {
                    let sample = this.sample(ty, parameter.name.span);
                    this.scope.bind(&parameter.name.text, Ok(sample).into());
                }
                this.result(function)
            })
        })
        .ok();
    }
}
