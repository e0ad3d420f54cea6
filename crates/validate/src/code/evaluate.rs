//! Runs terms and statements on the cells of one state.

use std::borrow::Cow;
use std::collections::HashMap;

use veristate_model::checked::Value;

use super::{Code, Place, Range, Statement, Term};

/// The value of a clock that is taken not to matter until it is set again.
pub const FORGOTTEN: Value = -1;

/// The most statements and calls of one evaluator. Functions that call each other twice, nested deep,
/// would take for ever.
const MOST_WORK: usize = 50_000_000;

/// The error is what the target's rules forbid.
type Evaluated<T = Value> = Result<T, String>;

pub struct Evaluator<'a> {
    code: &'a Code,
    pub cells: Cow<'a, [Value]>,
    pub locals: Vec<Value>,
    /// The value of [`Term::Deadlock`].
    pub deadlock: bool,
    /// The clocks that were read.
    pub clocks: Vec<usize>,
    /// The results of functions without parameters, until a cell changes.
    known: HashMap<usize, Value>,
    work: usize,
}

enum Flow {
    Onward,
    Returned(Option<Value>),
}

impl<'a> Evaluator<'a> {
    pub fn new(code: &'a Code, cells: &'a [Value]) -> Self {
        let (locals, clocks, known) = Default::default();
        Self { code, cells: cells.into(), locals, deadlock: false, clocks, known, work: 0 }
    }

    pub fn holds(&mut self, term: &Term) -> Evaluated<bool> {
        self.value(term).map(|value| value != 0)
    }

    pub fn value(&mut self, term: &Term) -> Evaluated {
        Ok(match term {
            Term::Constant(value) => *value,
            Term::Read(Place::Local(local, _)) => self.locals[*local],
            Term::Read(place) => {
                let cell = self.cell(place)?;
                self.clocks.extend(self.code.cells[cell].is_clock.then_some(cell));
                self.cells[cell]
            }
            Term::Not(operand) => (!self.holds(operand)?).into(),
            Term::Binary(operator, left, right) => (operator
                .apply(self.value(left)?, self.value(right)?))
            .ok_or("it divides by zero, or a number is too large")?,
            Term::Natural(operand) => (Some(self.value(operand)?).filter(|&it| it >= 0))
                .ok_or("it divides with a negative number, which tools round differently")?,
            Term::And(all) => (!self.some_is(false, all)?).into(),
            Term::Or(all) => self.some_is(true, all)?.into(),
            Term::Implies(left, right) => (!self.holds(left)? || self.holds(right)?).into(),
            Term::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let taken = if self.holds(condition)? { then } else { otherwise };
                self.value(taken)?
            }
            Term::Let(binding, body) => {
                self.assign(&binding.0, &binding.1)?;
                self.value(body)?
            }
            Term::Call(function, arguments) => self.call(*function, arguments)?,
            Term::Assign(place, value) => self.assign(place, value)?,
            Term::Deadlock => self.deadlock.into(),
            Term::Temporal(..) => return Err("a temporal operator stands in a value".to_owned()),
        })
    }

    /// The cell that a place of the state is now.
    pub fn cell(&mut self, place: &Place) -> Evaluated<usize> {
        match place {
            Place::Cell(cell) => Ok(*cell),
            Place::Element { first, length, index } => {
                let index = self.value(index)?;
                let within = usize::try_from(index).ok().filter(|it| it < length);
                let name = &self.code.cells[*first].name;
                let array = || name.split('[').next().unwrap_or(name);
                within
                    .map(|it| first + it)
                    .ok_or_else(|| format!("`{}` has no element {index}", array()))
            }
            Place::Local(..) => unreachable!("a local is no cell"),
        }
    }

    /// The value, if it may be stored in the cell.
    pub fn fitted(&self, cell: usize, value: Value) -> Evaluated {
        let cell = &self.code.cells[cell];
        fit(value, cell.range, || format!("`{}`", cell.name))
    }

    fn some_is(&mut self, truth: bool, all: &[Term]) -> Evaluated<bool> {
        for each in all {
            if self.holds(each)? == truth {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn assign(&mut self, place: &Place, value: &Term) -> Evaluated {
        let value = self.value(value)?;
        if let Place::Local(local, range) = *place {
            self.set_local(local, fit(value, range, || "a local".to_owned())?);
        } else {
            let cell = self.cell(place)?;
            self.cells.to_mut()[cell] = self.fitted(cell, value)?;
            self.known.clear();
        }
        Ok(value)
    }

    fn set_local(&mut self, local: usize, value: Value) {
        self.locals.resize(self.locals.len().max(local + 1), 0);
        self.locals[local] = value;
    }

    fn call(&mut self, id: usize, arguments: &[Term]) -> Evaluated {
        if let Some(&value) = self.known.get(&id) {
            return Ok(value);
        }
        let function = &self.code.functions[id];
        let name = &function.name;
        let pass = |(argument, &range)| {
            fit(self.value(argument)?, range, || format!("a parameter of `{name}`"))
        };
        let locals =
            arguments.iter().zip(&function.parameters).map(pass).collect::<Evaluated<_>>()?;
        let outer = std::mem::replace(&mut self.locals, locals);
        let flow = self.run(&function.body);
        self.locals = outer;
        let value = match (flow?, function.result) {
            (_, None) => 0,
            (Flow::Returned(Some(value)), Some(range)) => {
                fit(value, range, || format!("`{name}`"))?
            }
            _ => return Err(format!("`{name}` returns no value")),
        };
        if arguments.is_empty() && !function.has_effect {
            self.known.insert(id, value);
        }
        Ok(value)
    }

    fn run(&mut self, statement: &Statement) -> Evaluated<Flow> {
        self.work += 1;
        if self.work > MOST_WORK {
            return Err("its functions take too long".to_owned());
        }
        match statement {
            Statement::Do(term) => _ = self.value(term)?,
            Statement::Block(all) => {
                for each in all {
                    if let returned @ Flow::Returned(_) = self.run(each)? {
                        return Ok(returned);
                    }
                }
            }
            Statement::If(condition, then, otherwise) => {
                let taken = if self.holds(condition)? { then } else { otherwise };
                return self.run(taken);
            }
            Statement::For(local, (low, high), body) => {
                for value in *low..=*high {
                    self.set_local(*local, value);
                    if let returned @ Flow::Returned(_) = self.run(body)? {
                        return Ok(returned);
                    }
                }
            }
            Statement::Return(value) => {
                return Ok(Flow::Returned(value.as_ref().map(|it| self.value(it)).transpose()?));
            }
        }
        Ok(Flow::Onward)
    }
}

fn fit(value: Value, (low, high): Range, what: impl Fn() -> String) -> Evaluated {
    match (low..=high).contains(&value) {
        true => Ok(value),
        false => Err(format!("{} would be {value}, outside {low}..{high}", what())),
    }
}
