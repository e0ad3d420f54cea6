//! What an expression can learn of an object: its states, and what it has just done.

use super::chart::OUTERMOST;
use super::report::{Outcome, all};
use super::scope::Purpose;
use super::types::{Ty, Typed};
use super::{Checker, fold};
use crate::Span;
use crate::checked::{EventId, Expr, ExprKind, ObjectId, Occurrence, Value};
use crate::syntax::{self, EventPattern, Path};

type Subject<'a> = Option<&'a syntax::Expr>;

impl<'a> Checker<'a> {
    pub(super) fn is_in(
        &mut self,
        subject: Subject<'a>,
        path: &Path,
        span: Span,
    ) -> Outcome<Typed> {
        let home = self.scope.home.filter(|_| subject.is_none());
        self.observe(subject, span, |this, object| {
            let entry = &this.objects[object];
            let site = home.map_or(entry.chart.site_of(OUTERMOST), |(_, site)| site);
            Ok(ExprKind::In(entry.vertex(entry.chart.state(path, site, &mut this.report)?)))
        })
    }

    pub(super) fn finished(&mut self, subject: Subject<'a>, span: Span) -> Outcome<Typed> {
        self.only_in_requirement("finished", span)?;
        self.observe(subject, span, |_, object| Ok(ExprKind::Finished(object)))
    }

    pub(super) fn fired(
        &mut self,
        subject: Subject<'a>,
        path: &Path,
        span: Span,
    ) -> Outcome<Typed> {
        self.only_in_requirement("fired", span)?;
        self.observe(subject, span, |this, object| {
            let entry = &this.objects[object];
            let transition = entry.transition(entry.chart.transition(path, &mut this.report)?);
            Ok(ExprKind::Happened(Occurrence::Fired(transition)))
        })
    }

    pub(super) fn exchanged(
        &mut self,
        sent: bool,
        subject: Subject<'a>,
        pattern: &'a EventPattern,
        span: Span,
    ) -> Outcome<Typed> {
        self.only_in_requirement(if sent { "sent" } else { "received" }, span)?;
        let fixed = self.fixed_arguments(pattern);
        self.observe(subject, span, |_, object| {
            let (event, arguments) = fixed.clone()?;
            Ok(ExprKind::Happened(if sent {
                Occurrence::Sent { object, event, arguments }
            } else {
                Occurrence::Received { object, event, arguments }
            }))
        })
    }

    pub(super) fn fixed_arguments(
        &mut self,
        pattern: &'a EventPattern,
    ) -> Outcome<(EventId, Vec<Option<Value>>)> {
        let event = self.event(&pattern.event)?;
        let arguments = self.open_arguments(event, pattern)?.into_iter();
        let fixed =
            arguments.map(|each| each.map(|it| Ok(self.require_constants(&[it])?[0])).transpose());
        Ok((event, all(fixed)?))
    }

    fn only_in_requirement(&mut self, word: &str, span: Span) -> Outcome<()> {
        if matches!(self.scope.purpose, Purpose::Requirement | Purpose::Any) {
            return Ok(());
        }
        let hint = "a machine learns this by a signal, a variable or `obj in State`";
        Err(self.report.error(span, format!("`{word}` can only be used in a requirement"), hint))
    }

    fn observe(
        &mut self,
        subject: Subject<'a>,
        span: Span,
        mut observation: impl FnMut(&mut Self, ObjectId) -> Outcome<ExprKind>,
    ) -> Outcome<Typed> {
        if !self.objects_are_ready {
            return Err(self.needs_constant(span));
        }
        let reference = self.subject(subject, span)?;
        self.through(reference, subject.map_or(span, |it| it.span), span, |this, object| {
            Ok(Typed::scalar(Ty::Bool, Expr::truth(observation(this, object)?, span)))
        })
    }

    /// The object that is named, or else the machine's own, or else the only one.
    pub(super) fn subject(&mut self, subject: Subject<'a>, span: Span) -> Outcome<Typed> {
        if let Some(subject) = subject {
            let reference = self.value(subject)?;
            return self.require_reference(&reference.ty, subject.span).map(|()| reference);
        }
        match self.scope.home.map(|(object, _)| object).or(self.only_object()) {
            Some(object) => Ok(self.reference_to(object, span)),
            None => {
                let example = self.objects.values().next().map_or("door", |first| &first.name);
                let hint = format!(
                    "name it, such as `{example}`; only a model's one object may be left out"
                );
                Err(self.report.error(span, "it is not clear which object is meant", hint))
            }
        }
    }

    fn require_reference(&mut self, ty: &Ty, span: Span) -> Outcome<()> {
        let hint = match ty {
            Ty::Reference(_) => return Ok(()),
            Ty::Array(..) => "pick one, as in `a[0]`",
            _ => "name an object, or a parameter or variable that refers to one",
        };
        Err(self.report.error(
            span,
            format!("expected an object, found {}", self.describe(ty)),
            hint,
        ))
    }

    pub(super) fn reference_to(&self, object: ObjectId, span: Span) -> Typed {
        Typed::scalar(
            Ty::Reference(Some(self.objects[object].machine)),
            fold::constant(object.reference(), span),
        )
    }

    pub(super) fn known_object(&self, reference: &Typed) -> Option<ObjectId> {
        let Ty::Reference(_) = reference.ty else { return None };
        ObjectId::referred_to_by(fold::value_of(&reference.scalars[0])?)
    }

    /// What `read` gives for the object that `reference` refers to when it is evaluated.
    pub(super) fn through(
        &mut self,
        reference: Typed,
        reference_span: Span,
        span: Span,
        mut read: impl FnMut(&mut Self, ObjectId) -> Outcome<Typed>,
    ) -> Outcome<Typed> {
        self.require_reference(&reference.ty, reference_span)?;
        if let Some(object) = self.known_object(&reference) {
            return read(self, object);
        }
        let Ty::Reference(Some(machine)) = reference.ty else {
            return Err(self.report.error(
                reference_span,
                "`none` refers to no object",
                "name an object",
            ));
        };
        // Where the machine has no object, its stand-in tells the type of what cannot be read.
        let members = self.members[machine].clone();
        let first = members.first().copied().or(self.stand_ins[machine]);
        let mut ty = match first.map(|first| read(self, first)) {
            Some(Ok(value)) => value.ty,
            Some(Err(reported)) if !members.is_empty() || self.report.has_errors() => {
                return Err(reported);
            }
            _ => {
                let name = &self.declarations.machines[machine].name.text;
                let hint = format!("make one: `object first = {name}(…)`");
                return Err(self.report.error(
                    reference_span,
                    format!("`{name}` has no objects"),
                    hint,
                ));
            }
        };
        let mut cases = vec![Vec::new(); ty.size()];
        for &object in members.iter() {
            let value = read(self, object)?;
            self.spend(1, span)?;
            ty = self
                .common_type(&value.ty, &ty)
                .ok_or_else(|| self.mismatch(&value.ty, &ty, span))?;
            for (cases, scalar) in cases.iter_mut().zip(value.scalars) {
                cases.push((object.reference(), scalar));
            }
        }
        let selectors = self.copies(reference.into_scalar(), ty.size())?.into_iter();
        let select =
            |(selector, cases)| fold::select(selector, cases, self.failing_bounds(&ty), span);
        Ok(Typed { scalars: selectors.zip(cases).map(select).collect(), ty })
    }
}
