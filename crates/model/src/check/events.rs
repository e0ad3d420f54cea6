//! Signals and operations: their declarations, their arguments, and the names that bind those.

use std::rc::Rc;

use super::declarations::{DeclaredEvent, Distinct};
use super::report::{Outcome, all, counted};
use super::scope::Meaning;
use super::types::{Ty, Typed};
use super::{Checker, fold};
use crate::checked::{Event, EventId, EventKind, Expr, ExprKind, LocalId, Parameter};
use crate::syntax::{self, Binding, EventPattern, Name};
use crate::{Diagnostic, Span};

pub(super) struct Signature {
    pub parameters: Vec<Ty>,
    pub result: Option<Ty>,
}

/// Which parameter of its event `binding` calls `name`.
pub(super) fn position_of(name: &str, binding: &Binding) -> Option<usize> {
    binding.parameters.iter().position(|each| each.as_ref().is_some_and(|it| it.text == name))
}

impl<'a> Checker<'a> {
    pub(super) fn declare_events(&mut self) {
        for id in self.declarations.events.ids() {
            let DeclaredEvent { syntax, is_operation } = self.declarations.events[id];
            let signature = self.signature(syntax);
            let mut parameters = Vec::new();
            for (parameter, ty) in
                syntax.parameters.iter().zip(signature.iter().flat_map(|it| &it.parameters))
            {
                let names = ty.scalar_names(&parameter.name.text).into_iter();
                parameters.extend(names.map(|name| Parameter { name, ty: self.scalar_type(ty) }));
            }
            let result =
                signature.iter().flat_map(|it| &it.result).map(|ty| self.scalar_type(ty)).next();
            let kind =
                if is_operation { EventKind::Operation { result } } else { EventKind::Signal };
            self.model.events.push(Event {
                name: syntax.name.text.clone(),
                parameters,
                kind,
                span: syntax.name.span,
            });
            self.signatures.push(signature.map(Rc::new));
        }
    }

    fn signature(&mut self, event: &'a syntax::Event) -> Outcome<Signature> {
        Distinct::require(event.parameters.iter().map(|each| &each.name), &mut self.report);
        let parameters = all(event.parameters.iter().map(|each| self.ty(&each.ty)));
        let result = event.result.as_ref().map(|result| match self.ty(result)? {
            Ty::Array(..) => Err(self.report.error(
                result.span,
                "an operation cannot return an array",
                "return one element, or let the caller read an attribute",
            )),
            scalar => Ok(scalar),
        });
        let signature = Signature { result: result.transpose()?, parameters: parameters? };
        self.spend(signature.parameters.iter().map(Ty::size).sum(), event.name.span)
            .map(|()| signature)
    }

    pub(super) fn event(&mut self, Name { text, span }: &Name) -> Outcome<EventId> {
        self.declarations.event_ids.get(text.as_str()).copied().ok_or_else(|| {
            let error =
                Diagnostic::error(*span, format!("there is no signal or operation `{text}`"));
            let known = self.declarations.event_ids.keys().copied();
            self.report.unknown(error, text, known, format!("declare it: `signal {text}`"))
        })
    }

    pub(super) fn signal(&mut self, name: &Name) -> Outcome<EventId> {
        let event = self.event(name)?;
        if self.declarations.events[event].is_operation {
            let hint = format!(
                "an object calls it, with `call {} on obj`, and a transition takes it",
                name.text
            );
            return Err(self.report.error(
                name.span,
                format!("`{}` is an operation, not a signal", name.text),
                hint,
            ));
        }
        Ok(event)
    }

    pub(super) fn operation(&mut self, name: &Name) -> Outcome<EventId> {
        let event = self.event(name)?;
        if !self.declarations.events[event].is_operation {
            let hint = format!("write `send {} to obj`", name.text);
            return Err(self.report.error(
                name.span,
                format!("`{}` is a signal, not an operation", name.text),
                hint,
            ));
        }
        Ok(event)
    }

    pub(super) fn arguments(
        &mut self,
        event: EventId,
        message: &'a syntax::Message,
    ) -> Outcome<Vec<Expr>> {
        let signature = self.signatures[event].clone()?;
        self.require_arguments(
            &message.event,
            signature.parameters.len(),
            message.arguments.len(),
        )?;
        let arguments = message.arguments.iter().zip(&signature.parameters);
        Ok(all(arguments.map(|(argument, ty)| self.stored(argument, ty)))?.concat())
    }

    /// One for each scalar parameter; `None` where the pattern leaves it open.
    pub(super) fn open_arguments(
        &mut self,
        event: EventId,
        pattern: &'a EventPattern,
    ) -> Outcome<Vec<Option<Expr>>> {
        let signature = self.signatures[event].clone()?;
        if !pattern.arguments.is_empty() {
            self.require_arguments(
                &pattern.event,
                signature.parameters.len(),
                pattern.arguments.len(),
            )?;
        }
        let arguments = signature.parameters.iter().enumerate().map(|(position, ty)| match pattern
            .arguments
            .get(position)
            .and_then(Option::as_ref)
        {
            Some(argument) => Ok(self.stored(argument, ty)?.into_iter().map(Some).collect()),
            None => Ok(vec![None; ty.size()]),
        });
        Ok(all(arguments)?.concat())
    }

    /// Checks that `binding` names all parameters of `event`, or none.
    pub(super) fn require_parameters(
        &mut self,
        event: EventId,
        binding: &'a Binding,
    ) -> Outcome<Rc<Signature>> {
        Distinct::require(binding.parameters.iter().flatten(), &mut self.report);
        let signature = self.signatures[event].clone()?;
        let (declared, named) = (signature.parameters.len(), binding.parameters.len());
        if named != 0 && named != declared {
            let message = format!(
                "`{}` has {}, not {named}",
                binding.event.text,
                counted(declared, "parameter")
            );
            return Err(self.report.error(
                binding.event.span,
                message,
                "name all of them or none; `_` skips one",
            ));
        }
        Ok(signature)
    }

    /// Binds the parameters of an `accept` or of a form such as `entry sig(a)` to new locals.
    pub(super) fn bind_parameters(
        &mut self,
        event: Outcome<EventId>,
        binding: &'a Binding,
    ) -> Outcome<(EventId, Vec<Option<LocalId>>)> {
        for name in binding.parameters.iter().flatten() {
            self.scope.bind(&name.text, Meaning::Failed);
        }
        let (event, mut locals) = (event?, Vec::new());
        for (position, ty) in self.require_parameters(event, binding)?.parameters.iter().enumerate()
        {
            self.spend(ty.size(), binding.event.span)?;
            match binding.parameters.get(position).and_then(Option::as_ref) {
                Some(name) => locals.extend(self.bind_locals(name, ty).into_iter().map(Some)),
                None => locals.extend(vec![None; ty.size()]),
            }
        }
        Ok((event, locals))
    }

    /// The argument of the event being dispatched, if every trigger that can lead here binds `name`.
    pub(super) fn argument(&mut self, name: &str, span: Span) -> Option<Outcome<Typed>> {
        let origins = self.scope.origins.clone().filter(|origins| !origins.is_empty())?;
        let bound = origins.iter().map(|&origin| Some((origin?, position_of(name, origin?)?)));
        let mut bound = bound.collect::<Option<Vec<_>>>()?;
        bound.sort_by_key(|&(binding, position)| (&binding.event.text, position));
        bound.dedup_by_key(|&mut (binding, position)| (&binding.event.text, position));
        let is_clear = bound.windows(2).all(|pair| pair[0].0.event.text != pair[1].0.event.text);
        is_clear.then(|| self.argument_at(&bound, span))
    }

    fn argument_at(&mut self, bound: &[(&'a Binding, usize)], span: Span) -> Outcome<Typed> {
        let mut places = Vec::new();
        let mut merged: Option<(Ty, _)> = None;
        for &(binding, position) in bound {
            let event = self.event(&binding.event)?;
            let signature = self.require_parameters(event, binding)?;
            let ty = &signature.parameters[position];
            places.push((
                event,
                signature.parameters[..position].iter().map(Ty::size).sum::<usize>(),
            ));
            let bounds = self.scalar_type(ty).bounds();
            let (so_far, hull) = merged.unwrap_or((ty.clone(), bounds));
            let common = self.common_type(&so_far, ty).ok_or_else(|| {
                let message = "the triggers that can lead here give this name different types";
                self.report.error(span, message, "give each trigger a transition of its own")
            })?;
            merged = Some((common, fold::hull(hull, bounds)));
        }
        let (ty, bounds) = merged.expect("some trigger binds it");
        self.spend(places.len() * ty.size(), span)?;
        let scalar = |offset| {
            let places = places.iter().map(|&(event, first)| (event, first + offset)).collect();
            Expr { kind: ExprKind::Argument(places), bounds, span }
        };
        Ok(Typed { scalars: (0..ty.size()).map(scalar).collect(), ty })
    }
}
