//! Expressions with infix operators, by a table of how tightly each binds.

use veristate_model::checked::Operator;

use super::{Read, Term, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Implies,
    Or,
    And,
    Binary(Operator),
}

pub trait Grammar<'t> {
    /// A term, with what the language knows of its type.
    type Typed;

    /// The loosest first. All group to the left.
    const LEVELS: &'static [&'static [(&'static str, Infix)]];

    fn tokens(&mut self) -> &mut Tokens<'t>;

    /// What stands between the operators.
    fn operand(&mut self) -> Read<Self::Typed>;

    fn combine(&mut self, infix: Infix, left: Self::Typed, right: Self::Typed)
    -> Read<Self::Typed>;

    /// An expression whose operators are all of this level or a later one.
    fn infix(&mut self, level: usize) -> Read<Self::Typed> {
        let depth = self.tokens().descend()?;
        let mut left = self.operand()?;
        loop {
            let levels = Self::LEVELS.iter().enumerate().skip(level);
            let mut all = levels.flat_map(|(level, all)| all.iter().map(move |it| (level, it)));
            let Some((found, &(_, infix))) = all.find(|(_, it)| self.tokens().eat(it.0)) else {
                break;
            };
            if !matches!(infix, Infix::And | Infix::Or) {
                self.tokens().descend()?;
            }
            let right = self.infix(found + 1)?;
            left = self.combine(infix, left, right)?;
        }
        self.tokens().rise(depth);
        Ok(left)
    }

    /// One or more items, with `separator` between them.
    fn list<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.tokens().eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

impl Infix {
    pub fn join(self, left: Term, right: Term) -> Term {
        let longer = |mut all: Vec<Term>, last| {
            all.push(last);
            all
        };
        match (self, left) {
            (Infix::And, Term::And(all)) => Term::And(longer(all, right)),
            (Infix::Or, Term::Or(all)) => Term::Or(longer(all, right)),
            (Infix::And, left) => Term::And(vec![left, right]),
            (Infix::Or, left) => Term::Or(vec![left, right]),
            (Infix::Implies, left) => Term::Implies(left.into(), right.into()),
            (Infix::Binary(operator), left) => Term::binary(operator, left, right),
        }
    }

    pub fn is_comparison(self) -> bool {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        matches!(
            self,
            Infix::Binary(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
        )
    }
}
