//! Expressions, and their types.

use std::sync::Arc;

use veristate_model::checked::{Operator, Runs};

use super::context::{Named, Reader, Type};
use crate::code::{Grammar, Infix, Lexicon, Place, Read, Term, Tokens};
use crate::formula;

pub const LEXICON: Lexicon = Lexicon {
    symbols: &["-->", "<=>", "=>", "<=", ">=", "/=", "[]", "|-", ".."],
    comments: &[("%", "\n")],
    in_names: "_?",
    keywords: &[
        "AND",
        "ARRAY",
        "BEGIN",
        "BOOLEAN",
        "CLAIM",
        "CONTEXT",
        "DATATYPE",
        "DEFINITION",
        "DIV",
        "ELSE",
        "ELSIF",
        "END",
        "ENDIF",
        "EXISTS",
        "FALSE",
        "FORALL",
        "GLOBAL",
        "IF",
        "IN",
        "INITIALIZATION",
        "INPUT",
        "INTEGER",
        "LAMBDA",
        "LEMMA",
        "LET",
        "LOCAL",
        "MOD",
        "MODULE",
        "NATURAL",
        "NOT",
        "OBLIGATION",
        "OF",
        "OR",
        "OUTPUT",
        "REAL",
        "RENAME",
        "THEN",
        "THEOREM",
        "TO",
        "TRANSITION",
        "TRUE",
        "TYPE",
        "WITH",
        "XOR",
    ],
    ignores_case: true,
    hint: "only the part of SAL that `export --to sal` writes is read",
};

/// The level of `=`, which is the loosest that `NOT` spans.
const EQUALITY: usize = 4;

#[derive(Clone, PartialEq, Eq)]
pub enum Sort {
    Truth,
    Number,
    Scalar(Arc<[Arc<str>]>),
}

type Typed = (Term, Sort);

impl Sort {
    pub fn symbols(&self) -> Arc<[Arc<str>]> {
        if let Sort::Scalar(symbols) = self { symbols.clone() } else { [].into() }
    }

    fn words(&self) -> String {
        match self {
            Sort::Truth => "a truth value".to_owned(),
            Sort::Number => "a number".to_owned(),
            Sort::Scalar(symbols) => format!("a value of the type of `{}`", symbols[0]),
        }
    }
}

impl<'t> Grammar<'t> for Reader<'t> {
    type Typed = Typed;

    const LEVELS: &'static [&'static [(&'static str, Infix)]] = {
        use Infix::Binary;
        use Operator::*;
        &[
            &[("<=>", Binary(Equal))],
            &[("=>", Infix::Implies)],
            &[("OR", Infix::Or)],
            &[("AND", Infix::And)],
            &[("=", Binary(Equal)), ("/=", Binary(NotEqual))],
            &[
                ("<", Binary(Less)),
                ("<=", Binary(LessOrEqual)),
                (">", Binary(Greater)),
                (">=", Binary(GreaterOrEqual)),
            ],
            &[("+", Binary(Add)), ("-", Binary(Subtract))],
            &[("*", Binary(Multiply)), ("DIV", Binary(Divide)), ("MOD", Binary(Remainder))],
        ]
    };

    fn tokens(&mut self) -> &mut Tokens<'t> {
        &mut self.tokens
    }

    fn operand(&mut self) -> Read<Typed> {
        if let Some(number) = self.tokens.number() {
            Ok((Term::Constant(number), Sort::Number))
        } else if let Some(truth) = ["FALSE", "TRUE"].iter().position(|it| self.tokens.eat(it)) {
            Ok((Term::Constant(truth as i64), Sort::Truth))
        } else if self.tokens.eat("NOT") {
            Ok((Term::Not(self.at_level(EQUALITY, &Sort::Truth)?.into()), Sort::Truth))
        } else if self.tokens.eat("-") {
            let operand = self.at_level(Self::LEVELS.len(), &Sort::Number)?;
            Ok((Term::binary(Operator::Subtract, Term::Constant(0), operand), Sort::Number))
        } else if self.tokens.eat("(") {
            let inside = self.infix(0)?;
            self.tokens.expect(")").map(|()| inside)
        } else if self.tokens.eat("IF") {
            self.conditional()
        } else if self.tokens.eat("LET") {
            self.bindings()
        } else if self.tokens.is_name() {
            self.named()
        } else {
            Err(self.tokens.expected("a value"))
        }
    }

    fn combine(&mut self, infix: Infix, left: Typed, right: Typed) -> Read<Typed> {
        let sort = match infix {
            Infix::Implies | Infix::Or | Infix::And => Sort::Truth,
            Infix::Binary(Operator::Equal | Operator::NotEqual) => left.1.clone(),
            Infix::Binary(_) => Sort::Number,
        };
        let (mut left, mut right) = (self.checked(left, &sort)?, self.checked(right, &sort)?);
        if matches!(infix, Infix::Binary(Operator::Divide | Operator::Remainder)) {
            (left, right) = (Term::Natural(left.into()), Term::Natural(right.into()));
        }
        Ok((infix.join(left, right), if infix.is_comparison() { Sort::Truth } else { sort }))
    }
}

impl Reader<'_> {
    pub fn of_sort(&mut self, sort: &Sort) -> Read<Term> {
        self.at_level(0, sort)
    }

    /// A variable whose name has been read, with its index if it is an array.
    pub fn place(&mut self, first: usize, ty: &Type) -> Read<Place> {
        let Some(length) = ty.length else { return Ok(Place::Cell(first)) };
        self.tokens.expect("[")?;
        let index = self.of_sort(&Sort::Number)?;
        self.tokens.expect("]").map(|()| Place::element(first, length, index))
    }

    fn at_level(&mut self, level: usize, sort: &Sort) -> Read<Term> {
        let typed = self.infix(level)?;
        self.checked(typed, sort)
    }

    fn checked(&self, (term, found): Typed, sort: &Sort) -> Read<Term> {
        match found == *sort {
            true => Ok(term),
            false => Err(self.tokens.fault(format!(
                "expected {}, found {}",
                sort.words(),
                found.words()
            ))),
        }
    }

    /// From its condition on.
    fn conditional(&mut self) -> Read<Typed> {
        self.tokens.descend()?;
        let condition = self.of_sort(&Sort::Truth)?;
        self.tokens.expect("THEN")?;
        let (then, sort) = self.infix(0)?;
        let otherwise = if self.tokens.eat("ELSIF") {
            let rest = self.conditional()?;
            self.checked(rest, &sort)?
        } else {
            self.tokens.expect("ELSE")?;
            let last = self.of_sort(&sort)?;
            self.tokens.expect("ENDIF").map(|()| last)?
        };
        Ok((Term::If([condition, then, otherwise].into()), sort))
    }

    /// After `LET`. It binds one name.
    fn bindings(&mut self) -> Read<Typed> {
        let name = self.tokens.name()?;
        self.tokens.expect(":")?;
        let ty = self.ty()?;
        self.tokens.expect("=")?;
        let binding = (Place::Local(self.locals.len(), ty.range), self.of_sort(&ty.sort)?);
        self.tokens.expect("IN")?;
        self.locals.push((name, ty));
        let (body, sort) = self.infix(0)?;
        self.locals.pop();
        Ok((Term::Let(binding.into(), body.into()), sort))
    }

    fn named(&mut self) -> Read<Typed> {
        let name = self.tokens.name()?;
        if let Some(local) = self.locals.iter().rposition(|(it, _)| *it == name) {
            let ty = &self.locals[local].1;
            return Ok((Term::Read(Place::Local(local, ty.range)), ty.sort.clone()));
        }
        if let Some((runs, operator, count)) = temporal(name).filter(|_| self.is_in_theorem) {
            let operands = self.arguments(&vec![Sort::Truth; count])?;
            return Ok((Term::Temporal(runs, operator, operands), Sort::Truth));
        }
        match self.names.get(name).cloned() {
            Some(Named::Constant(value, sort)) => Ok((Term::Constant(value), sort)),
            Some(Named::Variable { first, ty }) => {
                Ok((Term::Read(self.place(first, &ty)?), ty.sort))
            }
            Some(Named::Function { id, parameters, result }) => {
                Ok((Term::Call(id, self.arguments(&parameters)?), result))
            }
            _ => Err(self.tokens.fault(format!("`{name}` has no value here"))),
        }
    }

    fn arguments(&mut self, sorts: &[Sort]) -> Read<Vec<Term>> {
        let mut arguments = Vec::new();
        for sort in sorts {
            self.tokens.expect(if arguments.is_empty() { "(" } else { "," })?;
            arguments.push(self.of_sort(sort)?);
        }
        if !sorts.is_empty() {
            self.tokens.expect(")")?;
        }
        Ok(arguments)
    }
}

pub fn is_temporal(name: &str) -> bool {
    temporal(name).is_some()
}

/// The operator of this name, and how many operands it has.
fn temporal(name: &str) -> Option<(Option<Runs>, formula::Operator, usize)> {
    use formula::Operator::{Finally, Globally, Next, Release, Until, WeakUntil};
    let (runs, letter) = match name.split_at_checked(1)? {
        ("A", letter) => (Some(Runs::All), letter),
        ("E", letter) => (Some(Runs::Some), letter),
        _ => (None, name),
    };
    let unary =
        [("X", Next), ("F", Finally), ("G", Globally)].map(|(it, operator)| (it, operator, 1));
    let binary =
        [("U", Until), ("R", Release), ("W", WeakUntil)].map(|(it, operator)| (it, operator, 2));
    let (_, operator, count) = unary.into_iter().chain(binary).find(|it| it.0 == letter)?;
    Some((runs, operator, count))
}
