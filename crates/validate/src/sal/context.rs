//! The declarations of a context, and the sections of its module.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use veristate_model::checked::Value;
use veristate_model::{FileId, Span};

use super::expression::{LEXICON, Sort};
use super::{Command, Module};
use crate::code::{
    Cell, Evaluator, Function, Grammar, LONGEST_ARRAY, MOST_WAYS, Place, Range, Read, Statement,
    Term, Tokens, each_way,
};
use crate::formula::Formula;
use crate::text::Claim;

pub struct Reader<'t> {
    pub tokens: Tokens<'t>,
    pub names: HashMap<&'t str, Named>,
    /// The parameters and `LET` names in scope. The position of each is its number.
    pub locals: Vec<(&'t str, Type)>,
    pub is_in_theorem: bool,
    module: Module,
    module_name: Option<&'t str>,
}

#[derive(Clone)]
pub enum Named {
    Type(Type),
    Constant(Value, Sort),
    /// Also a variable that a `DEFINITION` gives, which has no parameters.
    Function {
        id: usize,
        parameters: Vec<Sort>,
        result: Sort,
    },
    Variable {
        first: usize,
        ty: Type,
    },
    /// A variable whose `DEFINITION` comes later.
    Undefined(Type),
    /// A module or a theorem.
    Other,
}

#[derive(Clone)]
pub struct Type {
    pub sort: Sort,
    pub range: Range,
    /// Of an array, whose indices are from 0.
    pub length: Option<usize>,
}

pub fn read(file: FileId, text: &str) -> Read<Module> {
    let mut reader = Reader {
        tokens: Tokens::new(text, Span::new(file, 0..text.len()), &LEXICON),
        names: HashMap::new(),
        locals: Vec::new(),
        is_in_theorem: false,
        module: Module::default(),
        module_name: None,
    };
    reader.tokens.name()?;
    reader.words(&[":", "CONTEXT", "=", "BEGIN"])?;
    while reader.module_name.is_none() || !reader.tokens.eat("END") {
        reader.declaration()?;
        reader.tokens.expect(";")?;
    }
    reader.tokens.expect("")?;
    Ok(reader.module)
}

impl<'t> Reader<'t> {
    pub fn words(&mut self, words: &[&str]) -> Read<()> {
        words.iter().try_for_each(|word| self.tokens.expect(word))
    }

    fn declaration(&mut self) -> Read<()> {
        let name = self.tokens.name()?;
        self.declare(name, Named::Other)?;
        if self.tokens.eat("(") {
            self.locals = self.variables()?;
            self.tokens.expect(")")?;
        }
        self.tokens.expect(":")?;
        let named = if self.locals.is_empty() && self.tokens.eat("TYPE") {
            self.tokens.expect("=")?;
            Named::Type(if self.tokens.eat("{") { self.scalar_type()? } else { self.ty()? })
        } else if self.locals.is_empty() && self.module_name.is_none() && self.tokens.eat("MODULE")
        {
            self.module_name = Some(name);
            return self.module();
        } else if ["THEOREM", "LEMMA", "CLAIM", "OBLIGATION"].iter().any(|it| self.tokens.eat(it)) {
            return self.theorem(name);
        } else {
            let ty = self.ty()?;
            self.function(name, &ty)?
        };
        self.names.insert(name, named);
        self.locals.clear();
        Ok(())
    }

    fn declare(&mut self, name: &'t str, named: Named) -> Read<()> {
        match self.names.insert(name, named) {
            None if !super::expression::is_temporal(name) => Ok(()),
            _ => Err(self.tokens.fault(format!("`{name}` is declared twice"))),
        }
    }

    /// From its `=`. The locals are its parameters.
    fn function(&mut self, name: &str, ty: &Type) -> Read<Named> {
        self.tokens.expect("=")?;
        let body = self.of_sort(&ty.sort)?;
        if let (&Term::Constant(value), []) = (&body, &self.locals[..]) {
            return Ok(Named::Constant(value, ty.sort.clone()));
        }
        let functions = &mut self.module.code.functions;
        functions.push(Function {
            name: name.to_owned(),
            parameters: self.locals.iter().map(|(_, it)| it.range).collect(),
            result: Some(ty.range),
            body: Statement::Return(Some(body)),
            has_effect: false,
        });
        let parameters = self.locals.iter().map(|(_, it)| it.sort.clone()).collect();
        Ok(Named::Function { id: functions.len() - 1, parameters, result: ty.sort.clone() })
    }

    fn scalar_type(&mut self) -> Read<Type> {
        let literals = self.list(",", |it| it.tokens.name())?;
        let sort = Sort::Scalar(literals.iter().map(|&it| Arc::from(it)).collect());
        for (value, literal) in (0..).zip(&literals) {
            self.declare(literal, Named::Constant(value, sort.clone()))?;
        }
        self.tokens.expect("}")?;
        Ok(Type { sort, range: (0, literals.len() as Value - 1), length: None })
    }

    pub fn ty(&mut self) -> Read<Type> {
        let simple = |sort, range| Ok(Type { sort, range, length: None });
        if self.tokens.eat("BOOLEAN") {
            simple(Sort::Truth, (0, 1))
        } else if self.tokens.eat("INTEGER") {
            simple(Sort::Number, (Value::MIN, Value::MAX))
        } else if self.tokens.eat("NATURAL") {
            simple(Sort::Number, (0, Value::MAX))
        } else if self.tokens.eat("[") {
            let low = self.constant("..")?;
            simple(Sort::Number, (low, self.constant("]")?))
        } else if self.tokens.eat("ARRAY") {
            let depth = self.tokens.descend()?;
            let index = self.ty()?;
            self.tokens.expect("OF")?;
            let element = self.ty()?;
            self.tokens.rise(depth);
            match (index.sort, index.range, index.length.or(element.length)) {
                (Sort::Number, (0, high @ 0..LONGEST_ARRAY), None) => {
                    Ok(Type { length: Some(high as usize + 1), ..element })
                }
                _ => Err(self.tokens.fault("an array has scalars, and a short range from 0")),
            }
        } else {
            let name = self.tokens.name()?;
            match self.names.get(name) {
                Some(Named::Type(ty)) => Ok(ty.clone()),
                _ => Err(self.tokens.fault(format!("`{name}` is no type"))),
            }
        }
    }

    fn constant(&mut self, end: &str) -> Read<Value> {
        let Term::Constant(value) = self.of_sort(&Sort::Number)? else {
            return Err(self.tokens.fault("this bound is no constant"));
        };
        self.tokens.expect(end).map(|()| value)
    }

    /// `a, b: T, c: U`.
    fn variables(&mut self) -> Read<Vec<(&'t str, Type)>> {
        let groups = self.list(",", |reader| {
            let names = reader.list(",", |it| it.tokens.name())?;
            reader.tokens.expect(":")?;
            let ty = reader.ty()?;
            Ok(names.into_iter().map(move |name| (name, ty.clone())))
        })?;
        Ok(groups.into_iter().flatten().collect())
    }

    /// Its sections come in this order. A variable is defined before it is used.
    fn module(&mut self) -> Read<()> {
        self.words(&["=", "BEGIN"])?;
        let mut variables = Vec::new();
        while ["LOCAL", "OUTPUT", "GLOBAL"].iter().any(|it| self.tokens.eat(it)) {
            variables.extend(self.variables()?);
        }
        let defined = self.defined_names();
        for (name, ty) in variables {
            let named =
                if defined.contains(&name) { Named::Undefined(ty) } else { self.cells(name, ty) };
            self.declare(name, named)?;
        }
        if self.tokens.eat("DEFINITION") {
            self.statements(Self::definition)?;
        }
        self.tokens.expect("INITIALIZATION")?;
        self.initialization()?;
        self.words(&["TRANSITION", "["])?;
        self.module.commands = self.list("[]", |it| it.command(""))?;
        self.module.commands.sort_by_key(|it| it.guard.is_none());
        self.words(&["]", "END"])
    }

    /// The variables that the `DEFINITION` ahead gives.
    fn defined_names(&self) -> Vec<&'t str> {
        let ends = |it: &str| it.is_empty() || it.eq_ignore_ascii_case("INITIALIZATION");
        let section = (0..).take_while(|&at| !ends(self.tokens.ahead(at)));
        let starts = section.filter(|&at| at == 0 || self.tokens.ahead(at) == ";");
        starts
            .filter(|_| self.tokens.is("DEFINITION"))
            .map(|at| self.tokens.ahead(at + 1))
            .collect()
    }

    fn cells(&mut self, name: &str, ty: Type) -> Named {
        let Module { code, cells, .. } = &mut self.module;
        let first = code.cells.len();
        let elements =
            ty.length.map(|length| (0..length).map(|it| format!("{name}[{it}]")).collect());
        for name in elements.unwrap_or_else(|| vec![name.to_owned()]) {
            cells.insert(name.clone(), code.cells.len());
            code.cells.push(Cell { symbols: ty.sort.symbols(), ..Cell::new(name, ty.range) });
        }
        Named::Variable { first, ty }
    }

    /// Statements that begin with a name, with `;` between them and perhaps after the last.
    fn statements<T>(&mut self, mut statement: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut all = Vec::new();
        while self.tokens.is_name() {
            all.push(statement(self)?);
            if !self.tokens.eat(";") {
                break;
            }
        }
        Ok(all)
    }

    fn definition(&mut self) -> Read<()> {
        let name = self.tokens.name()?;
        let Some(Named::Undefined(ty @ Type { length: None, .. })) = self.names.get(name).cloned()
        else {
            return Err(self
                .tokens
                .fault(format!("`{name}` is no variable that can be defined here")));
        };
        let named = self.function(name, &ty)?;
        if let Named::Function { id, .. } = named {
            self.module.definitions.insert(name.to_owned(), id);
        }
        self.names.insert(name, named);
        Ok(())
    }

    fn initialization(&mut self) -> Read<()> {
        let mut values = BTreeMap::new();
        for (place, value) in self.statements(|it| it.assignment(false))? {
            let mut evaluator = Evaluator::new(&self.module.code, &[]);
            let (&Place::Cell(cell), Term::Constant(_)) = (&place, &value) else {
                return Err(self.tokens.fault("an initial value here is no constant"));
            };
            let value = evaluator.value(&value).and_then(|value| evaluator.fitted(cell, value));
            if values.insert(cell, value.map_err(|why| self.tokens.fault(why))?).is_some() {
                return Err(self.tokens.fault("a variable here has two initial values"));
            }
        }
        let mut cells = self.module.code.cells.iter().enumerate();
        if let Some((_, cell)) = cells.find(|(at, _)| !values.contains_key(at)) {
            return Err(self.tokens.fault(format!("`{}` has no initial value", cell.name)));
        }
        self.module.initial = values.into_values().collect();
        Ok(())
    }

    fn assignment(&mut self, is_next: bool) -> Read<(Place, Term)> {
        let name = self.tokens.name()?;
        let Some(Named::Variable { first, ty }) = self.names.get(name).cloned() else {
            return Err(self.tokens.fault(format!("`{name}` is no variable that can be assigned")));
        };
        if is_next {
            self.tokens.expect("'")?;
        }
        let place = self.place(first, &ty)?;
        self.tokens.expect("=")?;
        Ok((place, self.of_sort(&ty.sort)?))
    }

    /// `label` is that of the family that it belongs to.
    fn command(&mut self, mut label: &'t str) -> Read<Command> {
        if self.tokens.ahead(1) == ":" {
            label = self.tokens.name()?;
            self.tokens.expect(":")?;
        }
        if self.locals.is_empty() && self.tokens.ahead(1) == "[]" && self.tokens.eat("(") {
            self.words(&["[]", "("])?;
            self.locals = self.variables()?;
            self.words(&[")", ":"])?;
            let command = self.command(label)?;
            self.locals.clear();
            return self.tokens.expect(")").map(|()| command);
        }
        let ranges: Vec<Range> = self.locals.iter().map(|(_, it)| it.range).collect();
        let too_many = || self.tokens.fault(format!("this is more than {MOST_WAYS} commands"));
        let ways = each_way(&ranges).ok_or_else(too_many)?;
        let guard = if self.tokens.eat("ELSE") { None } else { Some(self.of_sort(&Sort::Truth)?) };
        self.tokens.expect("-->")?;
        let assignments = self.statements(|it| it.assignment(true))?;
        let cell =
            |(place, _): &(Place, Term)| if let Place::Cell(it) = place { Some(*it) } else { None };
        let cells: Vec<_> = assignments.iter().filter_map(cell).collect();
        if (1..cells.len()).any(|at| cells[..at].contains(&cells[at])) {
            return Err(self.tokens.fault("this command assigns a variable twice"));
        }
        Ok(Command { name: label.into(), ways, guard, assignments })
    }

    fn theorem(&mut self, name: &str) -> Read<()> {
        if Some(self.tokens.name()?) != self.module_name {
            return Err(self.tokens.fault("this is not the module"));
        }
        self.tokens.expect("|-")?;
        self.is_in_theorem = true;
        let formula = self.of_sort(&Sort::Truth)?.formula(&mut self.module.atoms);
        self.is_in_theorem = false;
        let (mut is_linear, mut is_branching) = (false, false);
        formula.walk(&mut |it| {
            is_linear |= matches!(it, Formula::Linear(..));
            is_branching |= matches!(it, Formula::Branching(..));
        });
        if is_linear && is_branching {
            return Err(self.tokens.fault("this theorem mixes LTL and CTL"));
        }
        self.module.claims.push(Claim { name: name.to_owned(), formula, watch: None });
        Ok(())
    }
}
