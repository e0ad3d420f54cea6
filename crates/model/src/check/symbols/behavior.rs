//! Walks statements, expressions and types, with the local names that they bind.

use super::Kind;
use super::lookup::{Holder, Walker};
use crate::syntax::{
    Binding, EventPattern, Expr, ExprKind, Interval, LogPart, Loop, Message, Name, Property,
    Statement, StatementKind, Trigger, Type, TypeKind,
};

impl<'a> Walker<'a, '_> {
    pub fn statements(&mut self, body: &'a [Statement]) {
        self.in_block(|this| body.iter().for_each(|statement| this.statement(statement)));
    }

    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Assign { place, value, .. } => self.expressions([place, value]),
            StatementKind::AssignAny(it) | StatementKind::Assert(it) => self.expressions([it]),
            StatementKind::Let(name, value) => {
                let holder = self.expression(value);
                self.bind(name, holder);
            }
            StatementKind::If { condition, then, otherwise } => {
                self.expression(condition);
                self.statements(then);
                self.statements(otherwise);
            }
            StatementKind::Choose(branches) => branches.iter().for_each(|it| self.statements(it)),
            StatementKind::For(range, body) => self.in_loop(range, |this| this.statements(body)),
            StatementKind::Send { message, target, delay } => {
                self.message(message);
                self.expressions(target);
                delay.iter().for_each(|delay| self.interval(delay));
            }
            StatementKind::Broadcast(message) => self.message(message),
            StatementKind::Call { message, target, result } => {
                self.message(message);
                self.expressions(result.iter().chain([target]));
            }
            StatementKind::Return(value) => self.expressions(value),
            StatementKind::Log(parts) => self.expressions(parts.iter().filter_map(|it| match it {
                LogPart::Value(value) => Some(value),
                LogPart::Text(_) => None,
            })),
            StatementKind::Accept(binding) => self.bind_parameters(binding),
            StatementKind::Wait(interval) => self.interval(interval),
        }
    }

    /// Gives what the value, or each of its elements, refers to.
    pub fn expression(&mut self, expression: &'a Expr) -> Option<Holder> {
        match &expression.kind {
            ExprKind::Name(name) => return self.value(name, expression.span),
            ExprKind::SelfObject => return self.own(),
            ExprKind::Field(base, field) => match &base.kind {
                ExprKind::Name(ty) if self.meanings(ty).is_empty() => {
                    self.named_type(ty, base.span);
                    self.literal(ty, field);
                }
                _ => return self.expression(base).and_then(|holder| self.field(holder, field)),
            },
            ExprKind::Index(array, index) => {
                self.expression(index);
                return self.expression(array);
            }
            ExprKind::Array(all) => {
                return all.iter().fold(None, |any, it| any.or(self.expression(it)));
            }
            ExprKind::If(condition, then, otherwise) => {
                self.expression(condition);
                return self.expression(then).or(self.expression(otherwise));
            }
            ExprKind::Call(name, arguments) => {
                self.expressions(arguments);
                return self.function(name);
            }
            ExprKind::Not(it) | ExprKind::Negate(it) => self.expressions([&**it]),
            ExprKind::Binary(_, a, b) | ExprKind::Implies(a, b) => self.expressions([&**a, b]),
            ExprKind::And(all) | ExprKind::Or(all) | ExprKind::Temporal(_, all) => {
                self.expressions(all)
            }
            ExprKind::Quantified(_, range, body) => {
                self.in_loop(range, |it| it.expressions([&**body]))
            }
            ExprKind::In(subject, path) => {
                let holder = self.subject(subject.as_deref())?;
                self.state(holder, path);
            }
            ExprKind::Fired(subject, path) => {
                let holder = self.subject(subject.as_deref())?;
                self.transition(holder, path);
            }
            ExprKind::Finished(subject) => self.expressions(subject.as_deref()),
            ExprKind::Received(subject, pattern) | ExprKind::Sent(subject, pattern) => {
                self.expressions(subject.as_deref());
                self.pattern(pattern);
            }
            ExprKind::Integer(_)
            | ExprKind::Duration(..)
            | ExprKind::Bool(_)
            | ExprKind::None
            | ExprKind::Unknown(_) => {}
        }
        None
    }

    pub fn expressions(&mut self, all: impl IntoIterator<Item = &'a Expr>) {
        all.into_iter().for_each(|expression| _ = self.expression(expression));
    }

    /// `None` if there is a subject, and it is no object.
    fn subject(&mut self, subject: Option<&'a Expr>) -> Option<Option<Holder>> {
        subject.map_or(Some(None), |it| self.expression(it).map(Some))
    }

    pub fn property(&mut self, property: &'a Property) {
        use Property::*;
        match property {
            Always(a) | Never(a) | Reachable(a) | AlwaysReachable(a) | Eventually(a) => {
                self.expressions([a])
            }
            Repeatedly(a) | PossiblyAlways(a) | Ltl(a) | Ctl(a) => self.expressions([a]),
            LeadsTo(a, b) | Precedes(a, b) | NeverAfter(a, b) => self.expressions([a, b]),
            ReachableWithin(a, b) | EventuallyWithin(a, b) => self.expressions([a, b]),
            LeadsToWithin(a, b, c) | LeadsToNotBefore(a, b, c) | NeverBetween(a, b, c) => {
                self.expressions([a, b, c]);
            }
            Scenario(name, _) => {
                let declared = self.scenarios.get(&*name.text).copied();
                declared.into_iter().for_each(|span| self.join(name, span));
            }
        }
    }

    pub fn ty(&mut self, ty: &'a Type) {
        match &ty.kind {
            TypeKind::Bool => {}
            TypeKind::Range(low, high) => self.expressions([&**low, high]),
            TypeKind::Named(name) => self.named_type(name, ty.span),
            TypeKind::Array(element, length) => {
                self.ty(element);
                self.expression(length);
            }
        }
    }

    pub fn trigger(&mut self, trigger: &'a Trigger) {
        match trigger {
            Trigger::Event(binding) => self.bind_parameters(binding),
            Trigger::When(condition) => self.expressions([condition]),
            Trigger::After(interval) => self.interval(interval),
            Trigger::Any(_) => {}
        }
    }

    pub fn pattern(&mut self, pattern: &'a EventPattern) {
        self.event(&pattern.event);
        self.expressions(pattern.arguments.iter().flatten());
    }

    fn message(&mut self, message: &'a Message) {
        self.event(&message.event);
        self.expressions(&message.arguments);
    }

    pub fn interval(&mut self, interval: &'a Interval) {
        self.expressions(interval.high.iter().chain([&interval.low]));
    }

    pub fn bind_parameters(&mut self, binding: &'a Binding) {
        self.event(&binding.event);
        for name in binding.parameters.iter().flatten() {
            self.bind(name, self.argument(binding, &name.text).and_then(|it| it.1));
        }
    }

    pub fn bind(&mut self, name: &'a Name, holder: Option<Holder>) {
        self.declare_name(name, Kind::Local, None, holder);
        self.locals.push((&name.text, (name.span, holder)));
    }

    pub fn in_loop(&mut self, range: &'a Loop, work: impl FnOnce(&mut Self)) {
        self.expressions([&range.low, &range.high]);
        self.in_block(|this| {
            this.bind(&range.index, None);
            work(this);
        });
    }

    /// Forgets the names that `work` binds when it ends.
    pub fn in_block(&mut self, work: impl FnOnce(&mut Self)) {
        let outer = self.locals.len();
        work(self);
        self.locals.truncate(outer);
    }
}
