//! What names, fields and indices refer to.
//!
//! A name is looked for among the locals, the parameters of the trigger, the machine's own names,
//! the top level, the enum literals, and last the machines around a submachine or, outside any
//! machine, the only object.

use std::rc::Rc;

use super::chart::{InstanceId, OUTERMOST};
use super::declarations::NamedType;
use super::report::{Outcome, Reported};
use super::scope::{Meaning, Purpose};
use super::types::{NUMBER, Ty, Typed};
use super::{Checker, fold};
use crate::checked::{Expr, ExprKind, ObjectId, Place, Value, VariableId};
use crate::syntax::{self, Name};
use crate::{Diagnostic, Span};

/// What a name with its fields and indices refers to, before it is read or written.
pub(super) enum Referent {
    Value(Rc<Typed>),
    Part(Part),
    /// A submachine state, which has attributes of its own.
    Submachine(ObjectId, InstanceId),
}

/// Some consecutive scalars of a variable.
pub(super) struct Part {
    first: VariableId,
    /// Of the whole variable.
    length: usize,
    offset: Expr,
    pub ty: Ty,
}

impl<'a> Checker<'a> {
    /// `like` picks among enums that share a literal.
    pub(super) fn referent(
        &mut self,
        expr: &'a syntax::Expr,
        like: Option<&Ty>,
    ) -> Outcome<Referent> {
        match &expr.kind {
            syntax::ExprKind::Name(name) => self.name(name, expr.span, like),
            syntax::ExprKind::Field(base, field) => {
                self.nested(expr.span, |this| this.field(base, field))
            }
            syntax::ExprKind::Index(base, index) => {
                self.nested(expr.span, |this| this.element(base, index, expr.span))
            }
            _ => Ok(Referent::Value(self.value_like(expr, like)?.into())),
        }
    }

    pub(super) fn read(&mut self, referent: Referent, span: Span) -> Outcome<Typed> {
        match referent {
            Referent::Value(value) => {
                self.spend(value.scalars.len(), span)?;
                let mut value = Rc::unwrap_or_clone(value);
                for named in value
                    .scalars
                    .iter_mut()
                    .filter(|it| matches!(it.kind, ExprKind::Constant(_) | ExprKind::Local(_)))
                {
                    named.span = span;
                }
                Ok(value)
            }
            Referent::Part(part) => {
                let (ty, bounds) = (part.ty.clone(), self.scalar_type(&part.ty).bounds());
                let read = |place| Expr { kind: ExprKind::Read(place), bounds, span };
                Ok(Typed { ty, scalars: self.places(part)?.into_iter().map(read).collect() })
            }
            Referent::Submachine(..) => Err(self.report.error(
                span,
                "a state is not a value",
                "test it with `in`, or name one of its attributes",
            )),
        }
    }

    pub(super) fn places(&mut self, part: Part) -> Outcome<Vec<Place>> {
        let Part { first, length, offset, ty } = part;
        let place = |(position, base): (Value, Expr)| {
            let position = fold::constant(position, base.span);
            let offset = fold::offset(base, position, 1);
            match fold::value_of(&offset) {
                Some(offset) => Place::Variable(VariableId(first.0 + offset as u32)),
                None => Place::Element { first, length: length as u32, offset: offset.into() },
            }
        };
        Ok((0..).zip(self.copies(offset, ty.size())?).map(place).collect())
    }

    fn name(&mut self, name: &'a str, span: Span, like: Option<&Ty>) -> Outcome<Referent> {
        if let Some(meaning) = self.meaning(name, span) {
            return self.referent_of(meaning, span);
        }
        if self.declarations.literals.contains_key(name) {
            return self.literal(name, span, like);
        }
        let around = self.scope.home.map(|(object, site)| (object, site.instance));
        if let Some((object, instance)) = around.or(self.only_object().map(|it| (it, OUTERMOST))) {
            let chart = self.objects[object].chart.clone();
            if let Some(found) = chart
                .instances_around(instance)
                .find_map(|each| self.attribute(object, each, name, span))
            {
                return found;
            }
        }
        if name.eq_ignore_ascii_case("finished") && self.scope.purpose == Purpose::Requirement {
            return Ok(Referent::Value(self.finished(None, span)?.into()));
        }
        Err(self.unknown_name(name, span))
    }

    fn meaning(&mut self, name: &'a str, span: Span) -> Option<Meaning> {
        if let Some(local) = self.scope.local(name) {
            return Some(local.clone());
        }
        if let Some(argument) = self.argument(name, span) {
            return Some(argument.into());
        }
        let own = self
            .scope
            .home
            .and_then(|(object, site)| self.objects[object].attributes[site.instance].get(name));
        if let Some(meaning) = own.or(self.globals.get(name)) {
            return Some(meaning.clone());
        }
        if self.declarations.constants.contains_key(name) {
            return Some(self.named_constant(name, span).map_or(Meaning::Failed, Meaning::Value));
        }
        self.declarations.values.contains(name).then_some(Meaning::Pending)
    }

    fn referent_of(&mut self, meaning: Meaning, span: Span) -> Outcome<Referent> {
        match meaning {
            Meaning::Value(value) => Ok(Referent::Value(value)),
            Meaning::Variable(first, ty) => Ok(Referent::Part(Part {
                first,
                length: ty.size(),
                offset: fold::constant(0, span),
                ty,
            })),
            Meaning::Pending => Err(self.needs_constant(span)),
            Meaning::Failed => Err(Reported),
        }
    }

    fn literal(&mut self, name: &str, span: Span, like: Option<&Ty>) -> Outcome<Referent> {
        let meanings = &self.declarations.literals[name];
        let wanted = like.map(Ty::scalar);
        let fitting = meanings
            .iter()
            .find(|(of, _)| matches!(wanted, Some(Ty::Enum(it)) if it.name == of.name));
        let Some((enumeration, value)) =
            fitting.or(meanings.first().filter(|_| meanings.len() == 1))
        else {
            let hint =
                format!("write `{}.{name}` or `{}.{name}`", meanings[0].0.name, meanings[1].0.name);
            return Err(self.report.error(
                span,
                format!("more than one enum has a literal `{name}`"),
                hint,
            ));
        };
        Ok(Referent::Value(
            Typed::scalar(Ty::Enum(enumeration.clone()), fold::constant(*value, span)).into(),
        ))
    }

    fn unknown_name(&mut self, name: &str, span: Span) -> Reported {
        let error =
            Diagnostic::error(span, format!("there is no variable, constant or object `{name}`"));
        let object = self.scope.home.map(|(object, _)| object).or(self.only_object());
        let mut origins = self.scope.origins.iter().flat_map(|origins| origins.iter().flatten());
        if origins.any(|binding| super::events::position_of(name, binding).is_some()) {
            let message = format!("`{name}` is not bound on every way here");
            let hint = "each trigger that can lead here must bind it, and one event always in the same position";
            return self.report.error(span, message, hint);
        }
        if object.is_some_and(|object| self.objects[object].chart.may_have_lost_parameter(name)) {
            return Reported;
        }
        let owner =
            self.objects.values().find(|each| each.attributes[OUTERMOST].contains_key(name));
        let cure = match (owner, object) {
            (Some(owner), _) => format!("name its object: `{}.{name}`", owner.name),
            (_, Some(object)) if self.objects[object].chart.has_vertex(name) => {
                format!("to test the state, write `in {name}`")
            }
            _ if self.declarations.find_machine(name).is_some() => {
                format!("`{name}` is a machine; name one of its objects")
            }
            _ if name == "deadlock" => {
                "`deadlock` is a built-in check, and needs no requirement".into()
            }
            _ => format!("declare it, as in `var {name}: 0..3`"),
        };
        let attributes = object
            .iter()
            .flat_map(|&it| self.objects[it].attributes.values())
            .flat_map(|it| it.keys());
        let known =
            attributes.chain(&self.declarations.values).chain(self.declarations.literals.keys());
        self.report.unknown(error, name, known.copied().chain(self.scope.local_names()), cure)
    }

    /// A variable, a parameter or a submachine state of one instance.
    fn attribute(
        &mut self,
        object: ObjectId,
        instance: InstanceId,
        name: &str,
        span: Span,
    ) -> Option<Outcome<Referent>> {
        if let Some(meaning) = self.objects[object].attributes[instance].get(name).cloned() {
            return Some(self.referent_of(meaning, span));
        }
        Some(Ok(Referent::Submachine(
            object,
            self.objects[object].chart.submachine(instance, name)?,
        )))
    }

    fn required_attribute(
        &mut self,
        object: ObjectId,
        instance: InstanceId,
        field: &Name,
    ) -> Outcome<Referent> {
        if !self.objects_are_ready {
            return Err(self.needs_constant(field.span));
        }
        self.attribute(object, instance, &field.text, field.span).unwrap_or_else(|| {
            let (object, name) = (&self.objects[object], &field.text);
            let message = format!(
                "`{}` has no attribute `{name}`",
                object.chart.instances[instance].machine.text
            );
            let cure = if object.chart.has_vertex(name) {
                format!("to test the state, write `{} in {name}`", object.name)
            } else {
                format!("declare it there, as in `var {name}: 0..3`")
            };
            let known = object.attributes[instance].keys().copied();
            Err(self.report.unknown(Diagnostic::error(field.span, message), name, known, cure))
        })
    }

    fn field(&mut self, base: &'a syntax::Expr, field: &'a Name) -> Outcome<Referent> {
        if let syntax::ExprKind::Name(name) = &base.kind
            && let Some(NamedType::Enum(_) | NamedType::Alias(_)) =
                self.declarations.types.get(name.as_str())
            && self.meaning(name, base.span).is_none()
        {
            return self.qualified_literal(name, base.span, field);
        }
        let reference = match self.referent(base, None)? {
            Referent::Submachine(object, instance) => {
                return self.required_attribute(object, instance, field);
            }
            other => self.read(other, base.span)?,
        };
        let span = base.span.to(field.span);
        if let Some(object) = self.known_object(&reference) {
            return self.required_attribute(object, OUTERMOST, field);
        }
        let value = self.through(reference, base.span, span, |this, object| {
            let attribute = this.required_attribute(object, OUTERMOST, field)?;
            this.read(attribute, span)
        });
        Ok(Referent::Value(value?.into()))
    }

    fn qualified_literal(&mut self, ty: &'a str, span: Span, literal: &Name) -> Outcome<Referent> {
        let Ty::Enum(enumeration) = self.named_type(ty, span)? else {
            return Err(self.report.error(
                span,
                format!("`{ty}` is not an enum"),
                "only an enum or an object can stand before `.`",
            ));
        };
        let mut meanings =
            self.declarations.literals.get(literal.text.as_str()).into_iter().flatten();
        if meanings.any(|(of, _)| of.name == enumeration.name) {
            return self.literal(
                &literal.text,
                span.to(literal.span),
                Some(&Ty::Enum(enumeration)),
            );
        }
        let error =
            Diagnostic::error(literal.span, format!("`{ty}` has no literal `{}`", literal.text));
        let known = enumeration.literals.iter().map(String::as_str);
        Err(self.report.unknown(error, &literal.text, known, "add it to the enum"))
    }

    fn element(
        &mut self,
        base: &'a syntax::Expr,
        index: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Referent> {
        let (array, index) = (self.referent(base, None), self.scalar(index, &NUMBER));
        self.element_of(array?, index?, base.span, span)
    }

    fn element_of(
        &mut self,
        array: Referent,
        index: Expr,
        array_span: Span,
        span: Span,
    ) -> Outcome<Referent> {
        let ty = match &array {
            Referent::Value(value) => Some(&value.ty),
            Referent::Part(part) => Some(&part.ty),
            Referent::Submachine(..) => None,
        };
        let Some(Ty::Array(element, length)) = ty.cloned() else {
            return Err(self.report.error(array_span, "this is not an array", "remove the index"));
        };
        let (ty, size) = (Ty::clone(&element), element.size());
        let Referent::Value(array) = array else {
            let Referent::Part(part) = array else { unreachable!("a state is not an array") };
            let offset =
                fold::offset(part.offset, fold::within(index, 0, length as Value - 1), size);
            return Ok(Referent::Part(Part { offset, ty, ..part }));
        };
        let reachable = index.bounds.0.max(0)..=index.bounds.1.min(length as Value - 1);
        let mut scalars = Vec::new();
        for (position, selector) in self.copies(index, size)?.into_iter().enumerate() {
            let case =
                |index: Value| (index, array.scalars[index as usize * size + position].clone());
            let cases: Vec<_> = reachable.clone().map(case).collect();
            self.spend(cases.len(), span)?;
            scalars.push(fold::select(selector, cases, self.failing_bounds(&ty), span));
        }
        Ok(Referent::Value(Typed { ty, scalars }.into()))
    }

    /// Bounds for an expression of the type `ty` that always fails.
    pub(super) fn failing_bounds(&self, ty: &Ty) -> (Value, Value) {
        match ty.scalar() {
            Ty::Range(..) | Ty::Duration => (0, 0),
            other => self.scalar_type(other).bounds(),
        }
    }
}
