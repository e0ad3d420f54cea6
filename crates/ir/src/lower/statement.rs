//! Statements that run to their end at once.

use veristate_model::Span;
use veristate_model::checked::{
    self as model, Behavior, EventId, EventKind, LogPart, Operator, Statement, StatementKind, Type,
    Value,
};
use veristate_model::run::Violation;

use super::Lowering;
use super::commute::Resource;
use super::pool::Manner;
use super::slots::Use;
use crate::{Block, Expr, Mark, Stmt};

impl Lowering<'_> {
    /// Binds the parameters of `entry sig(a) / …` and its like, or of an `accept`.
    pub(super) fn bind_parameters(
        &mut self,
        event: EventId,
        parameters: &[Option<model::LocalId>],
        out: &mut Block,
    ) {
        for (position, local) in parameters.iter().enumerate() {
            if let Some(local) = *local {
                let value = self.argument(&[(event, position)]);
                self.bind_one(local, value, out);
            }
        }
    }

    /// A behaviour with no call, `accept` or `wait`, as the end of a procedure.
    pub(super) fn behavior(&mut self, event: Option<EventId>, behavior: &Behavior) -> Block {
        let mut out = Block::new();
        if let Some(event) = event {
            self.bind_parameters(event, &behavior.parameters, &mut out);
        }
        out.extend(self.statements(&behavior.body));
        out
    }

    fn statements(&mut self, statements: &[Statement]) -> Block {
        let mut out = Block::new();
        for statement in statements {
            match &statement.kind {
                StatementKind::If { condition, then, otherwise } => {
                    let condition = self.value(condition, &mut out);
                    if let Some(truth) = condition.constant() {
                        out.extend(self.statements(if truth != 0 { then } else { otherwise }));
                    } else {
                        out.extend(Stmt::branch(
                            condition,
                            self.statements(then),
                            self.statements(otherwise),
                        ));
                    }
                }
                StatementKind::Choose(branches) => {
                    let branches = branches.iter().map(|branch| self.statements(branch)).collect();
                    self.choose_branch(branches, &mut out);
                }
                StatementKind::Block(body) => out.extend(self.statements(body)),
                StatementKind::Assign(pairs)
                    if let [(model::Place::Variable(variable), value)] = &pairs[..] =>
                {
                    self.update(*variable, value, &mut out);
                }
                StatementKind::Return(value) => {
                    self.give_result(value.as_ref(), statement.span, &mut out);
                    out.push(Stmt::Return);
                }
                _ => self.simple_statement(statement, &mut out),
            }
        }
        out
    }

    /// A statement that holds no others, and after which the next one runs.
    pub(super) fn simple_statement(&mut self, statement: &Statement, out: &mut Block) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Assign(pairs) => self.assign(pairs, out),
            StatementKind::AssignAny(places) => {
                let targets: Vec<_> = places.iter().map(|place| self.target(place, out)).collect();
                for (place, target) in places.iter().zip(targets) {
                    let value = self.any_value(&self.type_of(place), out);
                    out.push(self.mark_with(Mark::Pick, vec![value.clone()]));
                    out.push(Stmt::Assign(target, value));
                }
            }
            StatementKind::Let(bindings) => self.bind(bindings, out),
            StatementKind::Send { event, arguments, target, delay } => {
                let manner = delay.as_ref().map_or(Manner::Now, Manner::After);
                self.send(*event, arguments, target, manner, span, out);
            }
            StatementKind::Broadcast { event, arguments } => {
                self.broadcast(*event, arguments, span, out)
            }
            StatementKind::Assert(condition) => {
                let holds = self.value(condition, out);
                self.fail_if(Expr::negate(holds), Violation::Assertion(span), out);
            }
            StatementKind::Log(parts) => self.log(parts, span, out),
            other => unreachable!("{other:?} is no simple statement"),
        }
    }

    pub(super) fn choose_branch(&mut self, branches: Vec<Block>, out: &mut Block) {
        let pick = self.choose(branches.len() as Value, out);
        out.push(self.mark_with(Mark::Pick, vec![pick.clone()]));
        out.extend(Stmt::switch(pick, (0..).zip(branches).collect(), Block::new()));
    }

    pub(super) fn any_value(&mut self, ty: &Type, out: &mut Block) -> Expr {
        let (low, high) = ty.bounds();
        let Type::Reference(objects) = ty else {
            return Expr::plus(self.choose(high - low + 1, out), low);
        };
        let pick = self.choose(objects.len() as Value + 1, out);
        let value = self.register();
        let cases = (0..).zip(ty.values().map(|each| vec![Stmt::set(value, each)]));
        out.extend(Stmt::switch(
            pick,
            cases.skip(1).collect(),
            vec![Stmt::set(value, model::NONE)],
        ));
        value.into()
    }

    /// A place that is about to be written.
    pub(super) fn target(&mut self, place: &model::Place, out: &mut Block) -> crate::Place {
        self.variables_of(place).for_each(|each| self.writes(Resource::Variable(each)));
        match self.place(place, out) {
            crate::Place::Element { first, length, offset } => {
                crate::Place::Element { first, length, offset: Box::new(self.copy(*offset, out)) }
            }
            slot => slot,
        }
    }

    fn assign(&mut self, pairs: &[(model::Place, model::Expr)], out: &mut Block) {
        let mut values = Vec::new();
        for (_, value) in pairs {
            let value = self.value(value, out);
            values.push(if pairs.len() > 1 { self.copy(value, out) } else { value });
        }
        let targets: Vec<_> = pairs.iter().map(|(place, _)| self.target(place, out)).collect();
        out.extend(targets.into_iter().zip(values).map(|(to, value)| Stmt::Assign(to, value)));
    }

    /// `return`: the result is kept only in a step that dispatches an operation which has one.
    pub(super) fn give_result(&mut self, value: Option<&model::Expr>, span: Span, out: &mut Block) {
        let Some(expr) = value else { return };
        let value = self.value(expr, out);
        let value = self.keep(value, out);
        let object = self.frame.object();
        let mut cases = Vec::new();
        for event in self.mail.events_to(object) {
            if let EventKind::Operation { result: Some(ty) } = &self.model.events[event].kind {
                self.writes(Resource::Result);
                let mut body = Block::new();
                let fitting = self.within(value.clone(), expr.bounds, ty.bounds(), span, &mut body);
                let above_default = Expr::binary(Operator::Subtract, fitting, ty.default_value());
                body.push(Stmt::set(self.slot(Use::Result(object)), above_default));
                cases.push((super::slots::event_code(event), body));
            }
        }
        out.extend(Stmt::switch(self.slot(Use::Event(object)).into(), cases, Block::new()));
    }

    fn log(&mut self, parts: &[LogPart], span: Span, out: &mut Block) {
        let mut values = Vec::new();
        for part in parts {
            if let LogPart::Value(value, _) = part {
                values.push(self.value(value, out));
            }
        }
        if self.settings.logs {
            self.writes(Resource::Log);
            out.push(self.mark_with(Mark::Log(span), values));
        }
    }
}
