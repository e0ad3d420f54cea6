//! Expressions, and where a clock may stand in them.

use veristate_model::checked::{Operator, Value};

use super::declaration::{Named, Reader};
use crate::code::{Grammar, Infix, Lexicon, Place, Read, Term, Tokens};
use veristate_model::checked::common_unit;

pub const LEXICON: Lexicon = Lexicon {
    symbols: &[
        "-->", "==", "!=", "<=", ">=", "&&", "||", "<?", ">?", "[]", "<>", "+=", "-=", "++", "--",
        ":=",
    ],
    comments: &[("//", "\n"), ("/*", "*/")],
    in_names: "_",
    keywords: &[
        "and",
        "bool",
        "broadcast",
        "chan",
        "clock",
        "const",
        "deadlock",
        "do",
        "double",
        "else",
        "exists",
        "false",
        "for",
        "forall",
        "if",
        "imply",
        "int",
        "meta",
        "not",
        "or",
        "return",
        "struct",
        "sum",
        "system",
        "true",
        "typedef",
        "urgent",
        "void",
        "while",
        "xor",
    ],
    ignores_case: false,
    hint: "only the part of Uppaal that `export --to uppaal` writes is read",
};

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Value,
    Guard,
    /// On an edge with an urgent channel, where no clock may be read.
    UrgentGuard,
    Invariant,
    Query,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// Also a truth value.
    Number,
    Clock,
    /// A condition with a bound on a clock in it.
    Bounds,
    Void,
}

type Typed = (Term, Sort);

impl<'t> Grammar<'t> for Reader<'_, 't> {
    type Typed = Typed;

    const LEVELS: &'static [&'static [(&'static str, Infix)]] = {
        use Infix::Binary;
        use Operator::*;
        &[
            &[("||", Infix::Or), ("or", Infix::Or), ("imply", Infix::Implies)],
            &[("&&", Infix::And), ("and", Infix::And)],
            &[("==", Binary(Equal)), ("!=", Binary(NotEqual))],
            &[
                ("<", Binary(Less)),
                ("<=", Binary(LessOrEqual)),
                (">", Binary(Greater)),
                (">=", Binary(GreaterOrEqual)),
            ],
            &[("<?", Binary(Min)), (">?", Binary(Max))],
            &[("+", Binary(Add)), ("-", Binary(Subtract))],
            &[("*", Binary(Multiply)), ("/", Binary(Divide)), ("%", Binary(Remainder))],
        ]
    };

    fn tokens(&mut self) -> &mut Tokens<'t> {
        &mut self.tokens
    }

    fn operand(&mut self) -> Read<Typed> {
        let number = |term| Ok((term, Sort::Number));
        if let Some(value) = self.tokens.number() {
            i32::try_from(value).map_err(|_| self.tokens.fault("Uppaal has no such number"))?;
            number(Term::Constant(value))
        } else if let Some(truth) = ["false", "true"].iter().position(|it| self.tokens.eat(it)) {
            number(Term::Constant(truth as Value))
        } else if self.tokens.eat("!") || self.tokens.eat("not") {
            let (operand, sort) = self.infix(Self::LEVELS.len())?;
            self.truth_of(sort)?;
            self.note_open(sort == Sort::Bounds);
            Ok((Term::Not(operand.into()), sort))
        } else if self.tokens.eat("-") {
            let operand = self.infix(Self::LEVELS.len())?;
            number(Term::binary(Operator::Subtract, Term::Constant(0), self.number_of(operand)?))
        } else if self.tokens.is("(") {
            self.in_parentheses(Self::expression)
        } else if self.position == Position::Query && self.tokens.eat("deadlock") {
            self.scopes.names_deadlock = true;
            number(Term::Deadlock)
        } else if self.tokens.is_name() {
            self.named()
        } else {
            Err(self.tokens.expected("a value"))
        }
    }

    fn combine(&mut self, infix: Infix, left: Typed, right: Typed) -> Read<Typed> {
        let Infix::Binary(operator) = infix else {
            let (first, second) = (self.truth_of(left.1)?, self.truth_of(right.1)?);
            self.note_open(infix == Infix::Implies && first == Sort::Bounds);
            return Ok((
                infix.join(left.0, right.0),
                if first == second { first } else { Sort::Bounds },
            ));
        };
        let right = self.number_of(right)?;
        match left {
            (Term::Read(clock), Sort::Clock) if infix.is_comparison() => {
                self.bound(&clock, operator, &right)?;
                Ok((infix.join(Term::Read(clock), right), Sort::Bounds))
            }
            left => Ok((infix.join(self.number_of(left)?, right), Sort::Number)),
        }
    }
}

impl Reader<'_, '_> {
    /// A number or a truth value that changes nothing.
    pub fn condition(&mut self, position: Position) -> Read<Term> {
        let outer =
            (std::mem::replace(&mut self.position, position), std::mem::take(&mut self.has_effect));
        let (term, sort) = self.expression()?;
        self.truth_of(sort)?;
        if self.has_effect {
            return Err(self
                .tokens
                .fault("a function that changes the state is called for a value"));
        }
        (self.position, self.has_effect) = outer;
        Ok(term)
    }

    /// An assignment or a call.
    pub fn update(&mut self) -> Read<Term> {
        let (target, sort) = self.operand()?;
        let Term::Read(place) = target.clone() else { return Ok(target) };
        self.has_effect |= !matches!(place, Place::Local(..));
        let forms = [("++", "+=", Operator::Add), ("--", "-=", Operator::Subtract)];
        let form = forms.into_iter().find(|it| self.tokens.is(it.0) || self.tokens.is(it.1));
        let value = match form.filter(|_| sort == Sort::Number) {
            Some((by_one, by_any, operator)) => {
                let amount = match self.tokens.eat(by_one) {
                    true => Term::Constant(1),
                    false => {
                        self.tokens.expect(by_any).and_then(|()| self.condition(Position::Value))?
                    }
                };
                Term::binary(operator, target, amount)
            }
            None if self.tokens.eat("=") || self.tokens.eat(":=") => {
                self.condition(Position::Value)?
            }
            None => return Err(self.tokens.expected("`=`")),
        };
        if sort == Sort::Clock {
            self.count_in(&value);
        }
        Ok(Term::Assign(place, value.into()))
    }

    fn expression(&mut self) -> Read<Typed> {
        let depth = self.tokens.descend()?;
        let mut typed = self.infix(0)?;
        if self.tokens.eat("?") {
            let then = self.expression()?;
            self.tokens.expect(":")?;
            let otherwise = self.expression()?;
            let parts = [self.number_of(typed)?, self.number_of(then)?, self.number_of(otherwise)?];
            typed = (Term::If(parts.into()), Sort::Number);
        }
        self.tokens.rise(depth);
        Ok(typed)
    }

    fn named(&mut self) -> Read<Typed> {
        let mut name = self.tokens.name()?;
        if let Some(local) = self.scopes.locals.iter().rposition(|(it, _)| it == name) {
            return Ok((
                Term::Read(Place::Local(local, self.scopes.locals[local].1)),
                Sort::Number,
            ));
        }
        let mut named = self.scopes.names.get(name).cloned();
        if let (Some(Named::Process { cell, locations, members }), Position::Query) =
            (&named, self.position)
        {
            self.tokens.expect(".")?;
            name = self.tokens.name()?;
            if let Some(&location) = locations.get(name) {
                let (process, location) =
                    (Term::Read(Place::Cell(*cell)), Term::Constant(location as Value));
                return Ok((Term::binary(Operator::Equal, process, location), Sort::Number));
            }
            named = members.get(name).cloned();
        }
        match named {
            Some(Named::Constant(value)) => Ok((Term::Constant(value), Sort::Number)),
            Some(Named::Variable { first, length }) => self.variable_at(first, length),
            Some(Named::Function(id)) => self.call(id),
            _ => Err(self.tokens.fault(format!("`{name}` has no value here"))),
        }
    }

    fn variable_at(&mut self, first: usize, length: Option<usize>) -> Read<Typed> {
        let sort = if self.network.code.cells[first].is_clock { Sort::Clock } else { Sort::Number };
        let Some(length) = length else { return Ok((Term::Read(Place::Cell(first)), sort)) };
        self.tokens.expect("[")?;
        let index = self.condition(Position::Value)?;
        self.tokens.expect("]").map(|()| (Term::Read(Place::element(first, length, index)), sort))
    }

    fn call(&mut self, id: usize) -> Read<Typed> {
        let arguments = self.in_parentheses(|reader| match reader.tokens.is(")") {
            true => Ok(Vec::new()),
            false => reader.list(",", |it| it.condition(Position::Value)),
        })?;
        let function = &self.network.code.functions[id];
        if arguments.len() != function.parameters.len() {
            return Err(self.tokens.fault(format!("`{}` has other parameters", function.name)));
        }
        self.has_effect |= function.has_effect;
        Ok((Term::Call(id, arguments), function.result.map_or(Sort::Void, |_| Sort::Number)))
    }

    /// Notes that a clock is compared with `bound`.
    fn bound(&mut self, clock: &Place, operator: Operator, bound: &Term) -> Read<()> {
        if matches!(self.position, Position::Value | Position::UrgentGuard) {
            return Err(self.tokens.fault("no clock may be read here"));
        }
        let greatest = match *bound {
            Term::Constant(value) => value,
            Term::Read(Place::Cell(first) | Place::Element { first, .. }) => {
                self.network.code.cells[first].range.1
            }
            _ => return Err(self.tokens.fault("a clock's bound is a constant or a variable")),
        };
        let clocks = match *clock {
            Place::Element { first, length, .. } => first..first + length,
            Place::Cell(cell) => cell..cell + 1,
            Place::Local(..) => unreachable!("no local is a clock"),
        };
        for clock in clocks {
            self.network.ceilings.entry(clock).and_modify(|it| *it = greatest.max(*it));
        }
        self.count_in(bound);
        self.note_open(matches!(operator, Operator::Less | Operator::Greater | Operator::NotEqual));
        Ok(())
    }

    /// Makes the unit of time one that divides `length`.
    fn count_in(&mut self, length: &Term) {
        let length = if let Term::Constant(value) = *length { value } else { 1 };
        self.network.unit = common_unit(self.network.unit, length);
    }

    fn note_open(&mut self, is_open: bool) {
        if is_open && self.position != Position::Query {
            let fault = self.tokens.fault(
                "this bound of a clock leaves out its end, which whole units of time cannot judge",
            );
            self.network.open_bound.get_or_insert(fault);
        }
    }

    fn truth_of(&self, sort: Sort) -> Read<Sort> {
        match sort {
            Sort::Number | Sort::Bounds => Ok(sort),
            Sort::Clock | Sort::Void => Err(self.tokens.fault("expected a number or a condition")),
        }
    }

    fn number_of(&self, (term, sort): Typed) -> Read<Term> {
        if sort == Sort::Number { Ok(term) } else { Err(self.tokens.fault("expected a number")) }
    }
}
