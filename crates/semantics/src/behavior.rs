//! Statements, one at a time, so that a behaviour can stand still between any two.

use veristate_model::Span;
use veristate_model::checked::{
    Behavior, EventKind, Expr, LocalId, LogPart, Place, RouteId, Statement, StatementKind, Type,
    Value,
};
use veristate_model::run::{Message, MessageEnd, Timer, Violation};

use crate::Failure;
use crate::evaluate::{Locals, within};
use crate::execution::{Execution, Halt, Note};
use crate::state::Caller;

/// Where a behaviour stands, and the locals that are in scope there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Frame {
    /// The way down to the next statement, which is never a block. Empty once the behaviour has ended.
    position: Vec<Level>,
    locals: Locals,
    /// Set while the next statement is a call that has been made, or a `wait` that has begun.
    pub reply: Option<Reply>,
}

/// A place in one list of statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Level {
    /// Which list of the enclosing `if` or `choose` it is.
    arm: usize,
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reply {
    Awaited,
    Held(Value),
    /// It is held, and came as a reply on this route.
    Overheard(RouteId, Value),
}

impl Frame {
    pub fn start(behavior: &Behavior, message: Option<&Message>) -> Self {
        let mut frame = Self { position: Vec::new(), locals: Locals::new(), reply: None };
        if let Some(message) = message {
            frame.bind(&behavior.parameters, message);
        }
        frame.descend(behavior, 0);
        frame
    }

    /// `None` once the behaviour has ended.
    pub fn statement<'b>(&self, behavior: &'b Behavior) -> Option<&'b Statement> {
        let level = self.position.last()?;
        Some(&self.list(behavior)[level.index])
    }

    pub fn bind(&mut self, parameters: &[Option<LocalId>], message: &Message) {
        let pairs = parameters.iter().zip(&message.arguments);
        self.locals.extend(pairs.filter_map(|(local, value)| Some(((*local)?, *value))));
    }

    /// Goes past the next statement.
    pub fn advance(&mut self, behavior: &Behavior) {
        self.step_over();
        self.find_statement(behavior);
    }

    fn step_over(&mut self) {
        if let Some(level) = self.position.last_mut() {
            level.index += 1;
        }
    }

    fn descend(&mut self, behavior: &Behavior, arm: usize) {
        self.position.push(Level { arm, index: 0 });
        self.find_statement(behavior);
    }

    /// Goes into blocks, and out of lists that have ended, whose locals go out of scope.
    fn find_statement(&mut self, behavior: &Behavior) {
        while let Some(level) = self.position.last() {
            let list = self.list(behavior);
            match list.get(level.index).map(|statement| &statement.kind) {
                Some(StatementKind::Block(_)) => self.position.push(Level { arm: 0, index: 0 }),
                Some(_) => return,
                None => {
                    self.locals.retain(|local, _| !list.iter().any(|each| binds(each, *local)));
                    self.position.pop();
                    self.step_over();
                }
            }
        }
    }

    /// The innermost list of statements that it stands in.
    fn list<'b>(&self, behavior: &'b Behavior) -> &'b [Statement] {
        self.position.windows(2).fold(&behavior.body, |list, pair| {
            match (&list[pair[0].index].kind, pair[1].arm) {
                (StatementKind::If { then, .. }, 0) => then,
                (StatementKind::If { otherwise, .. }, _) => otherwise,
                (StatementKind::Choose(arms), arm) => &arms[arm],
                (StatementKind::Block(inner), _) => inner,
                _ => unreachable!("a position descends only into statements that hold others"),
            }
        })
    }
}

fn binds(statement: &Statement, local: LocalId) -> bool {
    match &statement.kind {
        StatementKind::Let(bindings) => bindings.iter().any(|(bound, _)| *bound == local),
        StatementKind::Accept { parameters, .. } => parameters.contains(&Some(local)),
        _ => false,
    }
}

impl Execution<'_> {
    /// Runs the next statement, for the step or the do-activity that `runner` names. A call or a
    /// `wait` takes two such runs: one begins it, and one ends it.
    pub fn run_statement(
        &mut self,
        behavior: &Behavior,
        frame: &mut Frame,
        runner: Caller,
    ) -> Result<(), Halt> {
        let statement = frame.statement(behavior).expect("a behaviour that has ended is not run");
        match (&statement.kind, frame.reply.take()) {
            (StatementKind::If { condition, .. }, _) => {
                let holds = self.compute(&mut frame.locals, |it| it.holds(condition))?;
                frame.descend(behavior, usize::from(!holds));
            }
            (StatementKind::Choose(arms), _) => {
                let arm = self.journal.pick(&Type::Range(0, arms.len() as Value - 1));
                frame.descend(behavior, arm as usize);
            }
            (StatementKind::Call { event, arguments, target, .. }, None) => {
                let (message, callee) =
                    self.address(&mut frame.locals, *event, arguments, target, statement.span)?;
                frame.reply = Some(self.call(message, callee, runner, statement.span)?);
            }
            (
                StatementKind::Call { result, .. },
                Some(reply @ (Reply::Held(value) | Reply::Overheard(_, value))),
            ) => {
                if let Reply::Overheard(route, _) = reply {
                    self.tell_reply(route, MessageEnd::Receipt, value);
                }
                if let Some(place) = result {
                    self.store_result(&mut frame.locals, place, value, statement.span)?;
                }
                frame.advance(behavior);
            }
            (StatementKind::Wait(bounds), None) => {
                let Caller::Activity(state) = runner else {
                    unreachable!("only an activity waits")
                };
                self.start_timer(Timer::Wait(state), &mut frame.locals, bounds)?;
                frame.reply = Some(Reply::Awaited);
            }
            (StatementKind::Wait(_), Some(_)) => frame.advance(behavior),
            (StatementKind::Return(value), _) => {
                if let Some(value) = value {
                    self.give_result(&mut frame.locals, value, runner, statement.span)?;
                }
                frame.position.clear();
            }
            _ => {
                self.run_simple(statement, &mut frame.locals)?;
                frame.advance(behavior);
            }
        }
        Ok(())
    }

    fn run_simple(&mut self, statement: &Statement, locals: &mut Locals) -> Result<(), Halt> {
        match &statement.kind {
            StatementKind::Assign(pairs) => self.assign(locals, pairs)?,
            StatementKind::AssignAny(places) => {
                for place in places {
                    let variable = self.compute(locals, |it| it.variable(place))?;
                    let value = self.journal.pick(&self.model.variables[variable].ty);
                    self.progress.system.variables[variable] = value;
                }
            }
            StatementKind::Let(bindings) => self.compute(locals, |it| it.bind(bindings))?,
            StatementKind::Send { event, arguments, target, delay } => {
                let (message, receiver) =
                    self.address(locals, *event, arguments, target, statement.span)?;
                match delay.as_ref().map(|bounds| self.wind_up(locals, bounds)).transpose()? {
                    Some(timer) => self.send_later(message, receiver, timer, statement.span)?,
                    None => self.send(message, receiver, None, statement.span)?,
                }
            }
            StatementKind::Broadcast { event, arguments } => {
                let arguments = self.compute(locals, |it| it.values(arguments))?;
                self.broadcast(Message { event: *event, arguments }, statement.span)?;
            }
            StatementKind::Assert(condition) => {
                if !self.compute(locals, |it| it.holds(condition))? {
                    return Err(Violation::Assertion(statement.span).into());
                }
            }
            StatementKind::Log(parts) => self.log(locals, parts)?,
            _ => unreachable!("a statement that must wait is not run"),
        }
        Ok(())
    }

    fn assign(&mut self, locals: &mut Locals, pairs: &[(Place, Expr)]) -> Result<(), Failure> {
        let mut stores = Vec::new();
        for (place, value) in pairs {
            let value = self.compute(locals, |it| it.value(value))?;
            stores.push((self.compute(locals, |it| it.variable(place))?, value));
        }
        for (variable, value) in stores {
            self.progress.system.variables[variable] = value;
        }
        Ok(())
    }

    fn log(&mut self, locals: &mut Locals, parts: &[LogPart]) -> Result<(), Failure> {
        let mut line = String::new();
        for part in parts {
            match part {
                LogPart::Text(text) => line += text,
                LogPart::Value(value, ty) => {
                    let value = self.compute(locals, |it| it.value(value))?;
                    line += &self.model.show(ty, value);
                }
            }
        }
        self.journal.note(Note::Log(line));
        Ok(())
    }

    /// Only a step that dispatches an operation has anyone to give a result to.
    fn give_result(
        &mut self,
        locals: &mut Locals,
        value: &Expr,
        runner: Caller,
        span: Span,
    ) -> Result<(), Failure> {
        let value = self.compute(locals, |it| it.value(value))?;
        if let (Caller::Step(_), Some(event)) = (runner, self.event())
            && let EventKind::Operation { result: Some(ty) } = &self.model.events[event].kind
        {
            self.progress.turn.result =
                within(value, ty.bounds()).map_err(|fault| Failure { span, fault })?;
        }
        Ok(())
    }

    fn store_result(
        &mut self,
        locals: &mut Locals,
        place: &Place,
        value: Value,
        span: Span,
    ) -> Result<(), Failure> {
        let variable = self.compute(locals, |it| it.variable(place))?;
        let bounds = self.model.variables[variable].ty.bounds();
        self.progress.system.variables[variable] =
            within(value, bounds).map_err(|fault| Failure { span, fault })?;
        Ok(())
    }
}
