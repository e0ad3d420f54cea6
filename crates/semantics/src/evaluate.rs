//! Expressions: from the left, and no more than is needed.

use std::collections::BTreeMap;

use veristate_model::checked::{
    CheckedModel, EventId, Expr, ExprKind, LocalId, Place, UnknownId, Value, VariableId,
};
use veristate_model::run::Message;

use crate::chooser::Chooser;
use crate::{Failure, Fault, Story, SystemState};

pub(crate) type Locals = BTreeMap<LocalId, Value>;

/// The way that each `?name` has gone in this step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Unknowns(pub BTreeMap<UnknownId, Value>);

impl Unknowns {
    /// The value of `?name` if it has one, else what `fresh` gives.
    pub fn recall(&mut self, name: Option<UnknownId>, fresh: impl FnOnce() -> Value) -> Value {
        match name {
            Some(name) => *self.0.entry(name).or_insert_with(fresh),
            None => fresh(),
        }
    }

    pub fn decide(&mut self, name: Option<UnknownId>, chooser: &Chooser) -> Value {
        self.recall(name, || chooser.up_to(1) as Value)
    }
}

pub(crate) struct Evaluator<'a> {
    pub model: &'a CheckedModel,
    pub state: &'a SystemState,
    /// The event being dispatched.
    pub message: Option<&'a Message>,
    /// The step that led to the state, for a requirement.
    pub last: Option<&'a Story>,
    pub locals: &'a mut Locals,
    /// Gives the value of a `?`.
    pub decide: &'a mut dyn FnMut(Option<UnknownId>) -> Value,
}

impl Evaluator<'_> {
    pub fn value(&mut self, expression: &Expr) -> Result<Value, Failure> {
        let failure = |fault| Failure { span: expression.span, fault };
        Ok(match &expression.kind {
            ExprKind::Constant(value) => *value,
            ExprKind::Read(place) => {
                let variable = self.variable(place)?;
                self.state.variables[variable]
            }
            ExprKind::Local(local) => self.locals[local],
            ExprKind::Argument(positions) => self.argument(positions),
            ExprKind::In(vertex) => self.state.is_active(self.model, *vertex).into(),
            ExprKind::Not(operand) => (!self.holds(operand)?).into(),
            ExprKind::Binary(operator, left, right) => operator
                .apply(self.value(left)?, self.value(right)?)
                .ok_or(failure(Fault::DivisionByZero))?,
            ExprKind::And(operands) => (!self.finds(false, operands)?).into(),
            ExprKind::Or(operands) => self.finds(true, operands)?.into(),
            ExprKind::Count(operands) => self.values(operands)?.into_iter().sum(),
            ExprKind::Abs(operand) => self.value(operand)?.abs(),
            ExprKind::If(condition, then, otherwise) => {
                let taken = if self.holds(condition)? { then } else { otherwise };
                self.value(taken)?
            }
            ExprKind::Select { selector, cases } => {
                let selected = self.value(selector)?;
                let case = cases.iter().find(|(value, _)| *value == selected);
                self.value(&case.ok_or(failure(Fault::NoSuchCase(selected)))?.1)?
            }
            ExprKind::Within { value, low, high } => {
                within(self.value(value)?, (*low, *high)).map_err(failure)?
            }
            ExprKind::Let(bindings, body) => {
                self.bind(bindings)?;
                let value = self.value(body)?;
                self.locals.retain(|local, _| bindings.iter().all(|(bound, _)| bound != local));
                value
            }
            ExprKind::Unknown(name) => (self.decide)(*name),
            ExprKind::Finished(object) => self.state.is_finished(*object).into(),
            ExprKind::Happened(it) => self.last.is_some_and(|story| story.includes(it)).into(),
        })
    }

    pub fn holds(&mut self, condition: &Expr) -> Result<bool, Failure> {
        Ok(self.value(condition)? != 0)
    }

    pub fn values(&mut self, expressions: &[Expr]) -> Result<Vec<Value>, Failure> {
        expressions.iter().map(|each| self.value(each)).collect()
    }

    pub fn bind(&mut self, bindings: &[(LocalId, Expr)]) -> Result<(), Failure> {
        for (local, expression) in bindings {
            let value = self.value(expression)?;
            self.locals.insert(*local, value);
        }
        Ok(())
    }

    pub fn variable(&mut self, place: &Place) -> Result<VariableId, Failure> {
        Ok(match place {
            Place::Variable(variable) => *variable,
            Place::Element { first, offset, .. } => {
                VariableId(first.0 + self.value(offset)? as u32)
            }
        })
    }

    /// Whether an operand has this truth value. The first that does ends the evaluation.
    fn finds(&mut self, wanted: bool, operands: &[Expr]) -> Result<bool, Failure> {
        for operand in operands {
            if self.holds(operand)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn argument(&self, positions: &[(EventId, usize)]) -> Value {
        let argument = self.message.and_then(|message| {
            let (_, position) = positions.iter().find(|(event, _)| *event == message.event)?;
            Some(message.arguments[*position])
        });
        argument.expect("a parameter is visible only where each event that leads there has it")
    }
}

pub(crate) fn within(value: Value, (low, high): (Value, Value)) -> Result<Value, Fault> {
    if (low..=high).contains(&value) { Ok(value) } else { Err(Fault::Outside { value, low, high }) }
}
