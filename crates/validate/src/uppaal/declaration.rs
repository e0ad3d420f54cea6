//! Declarations of types, variables, clocks, channels and functions, and the statements in these.

use std::collections::HashMap;
use std::rc::Rc;

use veristate_model::Span;
use veristate_model::checked::Value;

use super::expression::{LEXICON, Position};
use super::{Channel, Network};
use crate::code::{
    Cell, Function, Grammar, LONGEST_ARRAY, Place, Range, Read, Statement, Term, Tokens,
};

/// The range of a plain `int`.
const INT: Range = (i16::MIN as Value, i16::MAX as Value);

/// Reads the text of one element.
pub struct Reader<'r, 't> {
    pub tokens: Tokens<'t>,
    pub network: &'r mut Network,
    pub scopes: &'r mut Scopes,
    pub position: Position,
    /// What has been read since this was last cleared writes to the state.
    pub has_effect: bool,
}

#[derive(Default)]
pub struct Scopes {
    pub names: HashMap<String, Named>,
    /// The position of each is its number.
    pub locals: Vec<(String, Range)>,
    /// The template that is being read.
    pub process: Option<String>,
    pub names_deadlock: bool,
}

#[derive(Clone)]
pub enum Named {
    Type(Range),
    Constant(Value),
    /// Also a clock. An array has a length.
    Variable {
        first: usize,
        length: Option<usize>,
    },
    Channel(usize),
    Function(usize),
    Process {
        cell: usize,
        locations: Rc<HashMap<String, usize>>,
        members: Rc<HashMap<String, Named>>,
    },
}

impl Network {
    pub(super) fn add(&mut self, cell: Cell, initial: Value) -> usize {
        let id = self.code.cells.len();
        self.cells.insert(cell.name.clone(), id);
        self.ceilings.extend(cell.is_clock.then_some((id, 0)));
        self.code.cells.push(cell);
        self.initial.push(initial);
        id
    }
}

impl<'r, 't> Reader<'r, 't> {
    pub fn new(
        text: &'t str,
        span: Span,
        network: &'r mut Network,
        scopes: &'r mut Scopes,
    ) -> Self {
        let tokens = Tokens::new(text, span, &LEXICON);
        Self { tokens, network, scopes, position: Position::Value, has_effect: false }
    }

    pub fn declarations(&mut self) -> Read<()> {
        while !self.tokens.is("") {
            self.declaration()?;
        }
        Ok(())
    }

    /// `name : type`, which becomes a local.
    pub fn bound_name(&mut self) -> Read<Range> {
        let name = self.tokens.name()?;
        self.tokens.expect(":")?;
        let range = self.ty()?;
        self.scopes.locals.push((name.to_owned(), range));
        Ok(range)
    }

    fn declaration(&mut self) -> Read<()> {
        let channel = Channel {
            is_urgent: self.tokens.eat("urgent"),
            is_broadcast: self.tokens.eat("broadcast"),
        };
        if channel.is_urgent || channel.is_broadcast || self.tokens.is("chan") {
            self.tokens.expect("chan")?;
            self.names(|reader, _| {
                reader.network.channels.push(channel);
                Ok(Named::Channel(reader.network.channels.len() - 1))
            })
        } else if self.tokens.eat("typedef") {
            let range = self.ty()?;
            self.names(|_, _| Ok(Named::Type(range)))
        } else if self.tokens.eat("const") {
            self.ty()?;
            self.names(|it, _| {
                it.tokens.expect("=").and_then(|()| it.constant()).map(Named::Constant)
            })
        } else if self.tokens.eat("clock") {
            self.names(|reader, name| reader.variable(name, None))
        } else {
            let range = if self.tokens.eat("void") { None } else { Some(self.ty()?) };
            match range {
                Some(_) if self.tokens.ahead(1) != "(" => {
                    self.names(|it, name| it.variable(name, range))
                }
                _ => self.function(range),
            }
        }
    }

    /// The names of one declaration, each with what `rest` reads after it.
    fn names(&mut self, mut rest: impl FnMut(&mut Self, &str) -> Read<Named>) -> Read<()> {
        self.list(",", |reader| {
            let name = reader.new_name()?;
            let named = rest(reader, name)?;
            Ok(reader.scopes.names.insert(name.to_owned(), named))
        })?;
        self.tokens.expect(";")
    }

    fn new_name(&mut self) -> Read<&'t str> {
        let name = self.tokens.name()?;
        match self.scopes.names.contains_key(name) {
            true => Err(self.tokens.fault(format!("`{name}` is declared twice"))),
            false => Ok(name),
        }
    }

    fn is_type(&self) -> bool {
        let word = self.tokens.ahead(0);
        ["int", "bool"].contains(&word)
            || matches!(self.scopes.names.get(word), Some(Named::Type(_)))
    }

    fn ty(&mut self) -> Read<Range> {
        if self.tokens.eat("bool") {
            return Ok((0, 1));
        }
        if let Some(&Named::Type(range)) = self.scopes.names.get(self.tokens.ahead(0)) {
            self.tokens.at += 1;
            return Ok(range);
        }
        if !self.tokens.eat("int") {
            return Err(self.tokens.expected("a type"));
        }
        if !self.tokens.eat("[") {
            return Ok(INT);
        }
        let low = self.constant()?;
        self.tokens.expect(",")?;
        let high = self.constant()?;
        self.tokens.expect("]").map(|()| (low, high))
    }

    fn constant(&mut self) -> Read<Value> {
        match self.condition(Position::Value)? {
            Term::Constant(value) => Ok(value),
            _ => Err(self.tokens.fault("this is no constant")),
        }
    }

    /// After its name. A clock has no range.
    fn variable(&mut self, name: &str, range: Option<Range>) -> Read<Named> {
        let mut length = None;
        if self.tokens.eat("[") {
            let count = Some(self.constant()?).filter(|it| (1..=LONGEST_ARRAY).contains(it));
            length =
                Some(count.ok_or_else(|| self.tokens.fault("no array has this length"))? as usize);
            self.tokens.expect("]")?;
        }
        let values = match (range.is_some() && self.tokens.eat("="), length) {
            (false, _) => vec![0; length.unwrap_or(1)],
            (true, None) => vec![self.constant()?],
            (true, Some(_)) => {
                self.tokens.expect("{")?;
                let values = self.list(",", Self::constant)?;
                self.tokens.expect("}").map(|()| values)?
            }
        };
        let (is_clock, range) = (range.is_none(), range.unwrap_or((0, Value::MAX)));
        if values.len() != length.unwrap_or(1)
            || !values.iter().all(|it| (range.0..=range.1).contains(it))
        {
            return Err(self.tokens.fault(format!("the initial value of `{name}` does not fit")));
        }
        let owner = self.scopes.process.as_ref().map(|it| format!("{it}.")).unwrap_or_default();
        let first = self.network.code.cells.len();
        for (at, value) in values.into_iter().enumerate() {
            let index = length.map(|_| format!("[{at}]")).unwrap_or_default();
            self.network
                .add(Cell { is_clock, ..Cell::new(format!("{owner}{name}{index}"), range) }, value);
        }
        Ok(Named::Variable { first, length })
    }

    fn function(&mut self, result: Option<Range>) -> Read<()> {
        let name = self.new_name()?.to_owned();
        self.tokens.expect("(")?;
        let parameter = |reader: &mut Self| {
            let range = reader.ty()?;
            reader.scopes.locals.push((reader.tokens.name()?.to_owned(), range));
            Ok(range)
        };
        let parameters = if self.tokens.is(")") { Vec::new() } else { self.list(",", parameter)? };
        self.tokens.expect(")")?;
        self.tokens.expect("{")?;
        self.has_effect = false;
        let body = self.block()?;
        self.scopes.locals.clear();
        let functions = &mut self.network.code.functions;
        self.scopes.names.insert(name.clone(), Named::Function(functions.len()));
        functions.push(Function { name, parameters, result, body, has_effect: self.has_effect });
        Ok(())
    }

    /// After its `{`. Its locals are declared first, each with a value.
    fn block(&mut self) -> Read<Statement> {
        let (outer, mut all) = (self.scopes.locals.len(), Vec::new());
        while self.is_type() {
            let (range, name) = (self.ty()?, self.tokens.name()?);
            self.tokens.expect("=")?;
            let (local, value) = (self.scopes.locals.len(), self.condition(Position::Value)?);
            self.tokens.expect(";")?;
            self.scopes.locals.push((name.to_owned(), range));
            all.push(Statement::Do(Term::Assign(Place::Local(local, range), value.into())));
        }
        while !self.tokens.eat("}") {
            all.push(self.statement()?);
        }
        self.scopes.locals.truncate(outer);
        Ok(Statement::Block(all))
    }

    fn statement(&mut self) -> Read<Statement> {
        let depth = self.tokens.descend()?;
        let statement = if self.tokens.eat("{") {
            self.block()?
        } else if self.tokens.eat("if") {
            let condition = self.in_parentheses(|it| it.condition(Position::Value))?;
            let then = self.statement()?;
            let otherwise =
                if self.tokens.eat("else") { self.statement()? } else { Statement::Block(vec![]) };
            Statement::If(condition, then.into(), otherwise.into())
        } else if self.tokens.eat("for") {
            let range = self.in_parentheses(Self::bound_name)?;
            let body = self.statement()?;
            self.scopes.locals.pop();
            Statement::For(self.scopes.locals.len(), range, body.into())
        } else {
            let simple = match self.tokens.eat("return") {
                true if self.tokens.is(";") => Statement::Return(None),
                true => Statement::Return(Some(self.condition(Position::Value)?)),
                false => Statement::Do(self.update()?),
            };
            self.tokens.expect(";").map(|()| simple)?
        };
        self.tokens.rise(depth);
        Ok(statement)
    }

    pub fn in_parentheses<T>(&mut self, inside: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.tokens.expect("(")?;
        let value = inside(self)?;
        self.tokens.expect(")").map(|()| value)
    }
}
