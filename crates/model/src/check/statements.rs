//! Elaborates behaviours. Each statement stays one statement, since a do-activity counts them.

use super::limits::MAX_CHOICES;
use super::names::Referent;
use super::report::{Outcome, Reported, all};
use super::scope::{Meaning, Purpose};
use super::types::{NUMBER, Ty, Typed};
use super::{Checker, fold};
use crate::Span;
use crate::checked::{
    Behavior, EventId, Expr, ExprKind, LogPart, Operator, Place, Statement, StatementKind, Type,
};
use crate::syntax::{self, Message, Name, StatementKind as Syntax};

impl<'a> Checker<'a> {
    pub(super) fn behavior(&mut self, behavior: &'a syntax::Behavior) -> Behavior {
        Behavior {
            parameters: Vec::new(),
            body: self.statements(&behavior.body),
            span: behavior.span,
        }
    }

    /// Leaves out those with an error, which has been reported.
    fn statements(&mut self, statements: &'a [syntax::Statement]) -> Vec<Statement> {
        self.in_block(|this| {
            let mut checked = Vec::new();
            for syntax::Statement { kind, span } in statements {
                let kinds = this.nested(*span, |this| match kind {
                    Syntax::If { condition, then, otherwise } => {
                        this.branch(condition, then, otherwise)
                    }
                    Syntax::Choose(branches) => this.choose(branches),
                    Syntax::For(range, body) => this
                        .unroll_loop(range, |this| Ok(StatementKind::Block(this.statements(body)))),
                    simple => this.simple_statement(simple, *span),
                });
                checked.extend(
                    kinds.into_iter().flatten().map(|kind| Statement { kind, span: *span }),
                );
            }
            checked
        })
    }

    fn branch(
        &mut self,
        condition: &'a syntax::Expr,
        then: &'a [syntax::Statement],
        otherwise: &'a [syntax::Statement],
    ) -> Outcome<Vec<StatementKind>> {
        let (condition, then, otherwise) =
            (self.condition(condition), self.statements(then), self.statements(otherwise));
        Ok(vec![StatementKind::If { condition: condition?, then, otherwise }])
    }

    fn choose(&mut self, branches: &'a [Vec<syntax::Statement>]) -> Outcome<Vec<StatementKind>> {
        Ok(vec![StatementKind::Choose(branches.iter().map(|each| self.statements(each)).collect())])
    }

    fn simple_statement(
        &mut self,
        statement: &'a Syntax,
        span: Span,
    ) -> Outcome<Vec<StatementKind>> {
        let kind = match statement {
            Syntax::If { .. } | Syntax::Choose(_) | Syntax::For(..) => {
                unreachable!("`statements` takes these")
            }
            Syntax::Assign { place, operator: None, value } => self.assign(place, value),
            Syntax::Assign { place, operator: Some(operator), value } => {
                self.update(place, *operator, value, span)
            }
            Syntax::AssignAny(place) => self.assign_any(place),
            Syntax::Let(name, value) => self.bind(name, value),
            Syntax::Send { message, target, delay } => {
                self.send(message, target.as_ref(), delay.as_deref(), span)
            }
            Syntax::Broadcast(message) => self
                .sent_signal(message)
                .map(|(event, arguments)| StatementKind::Broadcast { event, arguments }),
            Syntax::Call { message, target, result } => {
                self.call_operation(message, target, result.as_ref())
            }
            Syntax::Return(value) => {
                value.as_ref().map(|it| self.returned(it)).transpose().map(StatementKind::Return)
            }
            Syntax::Assert(condition) => self.condition(condition).map(StatementKind::Assert),
            Syntax::Log(parts) => all(parts.iter().map(|part| self.log_part(part)))
                .map(|it| StatementKind::Log(it.concat())),
            Syntax::Accept(binding) => self.accept(binding, span),
            Syntax::Wait(interval) => {
                self.only_in_activity("wait", span)?;
                self.interval(interval, "wait").map(StatementKind::Wait)
            }
        };
        Ok(vec![kind?])
    }

    /// The type and the scalars of what is assigned to.
    fn target(&mut self, place: &'a syntax::Expr) -> Outcome<(Ty, Vec<Place>)> {
        let referent = self.referent(place, None)?;
        let Referent::Part(part) = referent else {
            return Err(self.not_assignable(place));
        };
        let (ty, places) = (part.ty.clone(), self.places(part)?);
        let mut owner = place;
        while let syntax::ExprKind::Index(base, _) | syntax::ExprKind::Field(base, _) = &owner.kind
        {
            owner = base;
        }
        // `peer.x` is refused even in an object that is its own peer.
        let is_own = matches!(owner.kind, syntax::ExprKind::SelfObject)
            || !matches!(self.referent(owner, None)?, Referent::Value(_));
        let (Place::Variable(first) | Place::Element { first, .. }) = places[0];
        let home = self.scope.home.map(|(object, _)| object);
        let is_foreign = self.model.variables[first].owner.is_some_and(|owner| Some(owner) != home);
        if is_own && !is_foreign { Ok((ty, places)) } else { Err(self.not_assignable(place)) }
    }

    fn not_assignable(&mut self, place: &syntax::Expr) -> Reported {
        let mut base = place;
        while let syntax::ExprKind::Index(array, _) = &base.kind {
            base = array;
        }
        let (message, hint) = match &base.kind {
            syntax::ExprKind::Name(name) => (
                format!("`{name}` cannot be changed"),
                "only what is declared with `var` can be assigned to",
            ),
            _ => (
                "only an object itself can write its variables".to_owned(),
                "send it a signal, or use a shared variable",
            ),
        };
        self.report.error(place.span, message, hint)
    }

    fn assign(
        &mut self,
        place: &'a syntax::Expr,
        value: &'a syntax::Expr,
    ) -> Outcome<StatementKind> {
        let (ty, places) = self.target(place)?;
        Ok(StatementKind::Assign(places.into_iter().zip(self.stored(value, &ty)?).collect()))
    }

    /// `+=` and `-=`.
    fn update(
        &mut self,
        place: &'a syntax::Expr,
        operator: Operator,
        value: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<StatementKind> {
        let (target, change) = (self.target(place), self.scalar(value, &NUMBER));
        let (ty, mut places) = target?;
        let Ty::Range(low, high) = ty else {
            return Err(self.mismatch(&ty, &NUMBER, place.span));
        };
        let written = places.remove(0);
        let old = self.copy(&Expr {
            kind: ExprKind::Read(written.clone()),
            bounds: (low, high),
            span: place.span,
        })?;
        let new = self.apply(operator, old, change?, span)?;
        Ok(StatementKind::Assign(vec![(written, fold::within(new, low, high))]))
    }

    fn assign_any(&mut self, place: &'a syntax::Expr) -> Outcome<StatementKind> {
        let (ty, places) = self.target(place)?;
        self.require_few_choices(&vec![self.scalar_type(&ty); places.len()], place.span)?;
        Ok(StatementKind::AssignAny(places))
    }

    /// Checks that an `any` for each of `types` does not stand for too many values.
    pub(super) fn require_few_choices(&mut self, types: &[Type], span: Span) -> Outcome<()> {
        let count = |ty: &Type| match ty {
            Type::Reference(objects) => objects.len() as u128 + 1,
            _ => u128::from(ty.bounds().1.abs_diff(ty.bounds().0)) + 1,
        };
        if types.iter().map(count).fold(1, u128::saturating_mul) <= MAX_CHOICES {
            return Ok(());
        }
        let message = format!("`any` stands for more than {MAX_CHOICES} values here");
        Err(self.wrong_value(span, message, "each one is tried, so use a smaller type"))
    }

    fn bind(&mut self, name: &'a Name, value: &'a syntax::Expr) -> Outcome<StatementKind> {
        let value =
            self.value(value).inspect_err(|_| self.scope.bind(&name.text, Meaning::Failed))?;
        let (mut bindings, mut scalars) = (Vec::new(), Vec::new());
        for (scalar_name, scalar) in
            value.ty.scalar_names(&name.text).into_iter().zip(value.scalars)
        {
            let (local, read) =
                self.new_local(scalar_name, self.type_holding(&value.ty, &scalar), name.span);
            bindings.push((local, scalar));
            scalars.push(read);
        }
        self.scope.bind(&name.text, Ok(Typed { ty: value.ty, scalars }).into());
        Ok(StatementKind::Let(bindings))
    }

    fn sent_signal(&mut self, message: &'a Message) -> Outcome<(EventId, Vec<Expr>)> {
        let event = self.signal(&message.event)?;
        if !self.rehearsing {
            self.sent.insert(event);
        }
        Ok((event, self.arguments(event, message)?))
    }

    fn send(
        &mut self,
        message: &'a Message,
        target: Option<&'a syntax::Expr>,
        delay: Option<&'a syntax::Interval>,
        span: Span,
    ) -> Outcome<StatementKind> {
        let (signal, target) = (self.sent_signal(message), self.subject(target, span));
        let delay = delay.map(|delay| self.interval(delay, "send … after")).transpose();
        let (event, arguments) = signal?;
        Ok(StatementKind::Send { event, arguments, target: target?.into_scalar(), delay: delay? })
    }

    fn call_operation(
        &mut self,
        message: &'a Message,
        target: &'a syntax::Expr,
        result: Option<&'a syntax::Expr>,
    ) -> Outcome<StatementKind> {
        let (event, target) =
            (self.operation(&message.event), self.subject(Some(target), target.span));
        let (event, name) = (event?, &message.event);
        let arguments = self.arguments(event, message);
        let result = result.map(|place| {
            let (ty, mut places) = self.target(place)?;
            let Some(returned) = self.signatures[event].clone()?.result.clone() else {
                let hint = format!("give it a result type: `operation {}(…): bool`", name.text);
                return Err(self.report.error(
                    name.span,
                    format!("`{}` has no result", name.text),
                    hint,
                ));
            };
            self.require_type(&returned, &ty, name.span).map(|()| places.remove(0))
        });
        Ok(StatementKind::Call {
            event,
            result: result.transpose()?,
            arguments: arguments?,
            target: target?.into_scalar(),
        })
    }

    /// The value of a `return`, which must suit each operation that is known to lead here.
    fn returned(&mut self, expr: &'a syntax::Expr) -> Outcome<Expr> {
        let origins = self.scope.origins.iter().flat_map(|origins| origins.iter().flatten());
        let events = origins
            .filter_map(|binding| self.declarations.event_ids.get(binding.event.text.as_str()));
        let results: Vec<Ty> = events
            .filter_map(|&event| self.signatures[event].as_ref().ok()?.result.clone())
            .collect();
        let value = self.value_like(expr, results.first())?;
        for result in &results {
            self.require_type(&value.ty, result, expr.span)?;
        }
        if let Ty::Array(..) = value.ty {
            return Err(self.mismatch(&value.ty, value.ty.scalar(), expr.span));
        }
        Ok(value.into_scalar())
    }

    fn log_part(&mut self, part: &'a syntax::LogPart) -> Outcome<Vec<LogPart>> {
        match part {
            syntax::LogPart::Text(text) => Ok(vec![LogPart::Text(text.clone())]),
            syntax::LogPart::Value(value) => {
                let (Typed { ty, scalars }, mut parts) = (self.value(value)?, Vec::new());
                self.log_value(&ty, &mut scalars.into_iter(), &mut parts);
                Ok(parts)
            }
        }
    }

    fn log_value(
        &self,
        ty: &Ty,
        scalars: &mut impl Iterator<Item = Expr>,
        parts: &mut Vec<LogPart>,
    ) {
        let Ty::Array(element, length) = ty else {
            let value = scalars.next().expect("the type tells how many there are");
            let ty = self.type_holding(ty, &value);
            return parts.push(LogPart::Value(value, ty));
        };
        for position in 0..*length {
            parts.push(LogPart::Text(if position == 0 { "[" } else { ", " }.to_owned()));
            self.log_value(element, scalars, parts);
        }
        parts.push(LogPart::Text("]".to_owned()));
    }

    fn accept(&mut self, binding: &'a syntax::Binding, span: Span) -> Outcome<StatementKind> {
        let event =
            self.only_in_activity("accept", span).and_then(|()| self.signal(&binding.event));
        let (event, parameters) = self.bind_parameters(event, binding)?;
        self.mentions.insert(event);
        Ok(StatementKind::Accept { event, parameters })
    }

    fn only_in_activity(&mut self, keyword: &str, span: Span) -> Outcome<()> {
        if self.scope.purpose == Purpose::Activity {
            return Ok(());
        }
        let hint = "a step runs to completion; wait in a state, with a transition or with `do /`";
        Err(self.report.error(span, format!("`{keyword}` can only be used in a do-activity"), hint))
    }
}
