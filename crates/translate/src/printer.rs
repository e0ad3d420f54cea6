//! Terms as expressions of a target. A long term that is used twice is named, not copied.

use rustc_hash::FxHashMap;
use veristate_ir::commands::{Choice, Term, TermId, Terms};
use veristate_model::checked::{Operator, Value};

use crate::lines::WIDTH;
use crate::vocabulary::{Sort, Vocabulary};

/// A term that is used twice gets a name if it is longer than this.
const SHORT: usize = 36;

/// How a target spells expressions. Its operators bind as those of C do.
pub struct Syntax {
    /// False and true.
    pub truths: [&'static str; 2],
    pub not: &'static str,
    pub and: &'static str,
    pub or: &'static str,
    /// An infix operator; for `Min` and `Max` a function, or nothing if the target has none.
    pub operator: fn(Operator) -> &'static str,
    /// The first value whose condition holds, else the last argument. It needs no parentheses.
    pub select: fn(&[(String, String)], &str) -> String,
    /// Truths and symbols are numbers, and need no conversion.
    pub is_untyped: bool,
}

/// How tightly a text binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Atom,
}

#[derive(Clone, Debug)]
pub struct Text(pub String, pub Level);

/// A named value. It speaks only of those that come before it.
pub struct Definition {
    pub name: String,
    pub term: TermId,
    pub sort: Sort,
    pub text: String,
}

pub struct Printer<'a> {
    syntax: &'a Syntax,
    pub vocabulary: Vocabulary,
    /// What names of values start with.
    pub prefix: String,
    /// What follows the name of a value.
    pub annotation: fn(&Vocabulary, Sort) -> String,
    /// `a + b - c` is ambiguous in the target.
    pub brackets_sums: bool,
    /// The names of the choices that were met.
    pub choices: std::collections::BTreeMap<Choice, String>,
    definitions: Vec<Definition>,
    uses: FxHashMap<TermId, u32>,
    titles: FxHashMap<TermId, String>,
    printed: FxHashMap<(TermId, Sort), Text>,
}

impl Text {
    /// As an operand of something at `level`.
    pub fn at(&self, level: Level) -> String {
        if self.1 < level { format!("({})", self.0) } else { self.0.clone() }
    }
}

impl<'a> Printer<'a> {
    pub fn new(syntax: &'a Syntax, vocabulary: Vocabulary) -> Self {
        Self {
            syntax,
            vocabulary,
            prefix: "value".to_owned(),
            annotation: |_, _| String::new(),
            brackets_sums: false,
            choices: Default::default(),
            definitions: Vec::new(),
            uses: FxHashMap::default(),
            titles: FxHashMap::default(),
            printed: FxHashMap::default(),
        }
    }

    /// Begins a scope in which these terms will be printed. The names of the scope before are gone.
    pub fn begin(&mut self, terms: &Terms, roots: impl IntoIterator<Item = TermId>) {
        let roots = Vec::from_iter(roots);
        self.uses.clear();
        self.printed.clear();
        let inner = terms.within(roots.clone()).into_iter().flat_map(|it| terms[it].operands());
        inner.chain(roots).for_each(|term| *self.uses.entry(term).or_default() += 1);
    }

    /// The term will get a name like this one, unless it has one or is a slot or a constant.
    pub fn entitle(&mut self, term: TermId, title: impl Into<String>) {
        self.titles.entry(term).or_insert(title.into());
    }

    /// Those that were made since they were last taken.
    pub fn take_definitions(&mut self) -> Vec<Definition> {
        std::mem::take(&mut self.definitions)
    }

    pub fn truth(&mut self, terms: &Terms, term: TermId) -> Text {
        self.print(terms, term, Sort::Truth)
    }

    pub fn constant(&self, value: Value, sort: Sort) -> Text {
        let name = match sort {
            Sort::Truth => Some(self.syntax.truths[usize::from(value != 0)].to_owned()),
            Sort::Symbol(domain) => {
                let symbols = &self.vocabulary.domains[domain].symbols;
                // A value that does not fit is stored only on a way that no step takes.
                let fitting = usize::try_from(value).ok().and_then(|it| symbols.get(it));
                fitting.or(symbols.first().filter(|_| !self.syntax.is_untyped)).cloned()
            }
            Sort::Number => None,
        };
        match name {
            Some(name) => Text(name, Level::Atom),
            None => Text(value.to_string(), if value < 0 { Level::Sum } else { Level::Atom }),
        }
    }

    /// `term`, where a value of `sort` is wanted.
    pub fn print(&mut self, terms: &Terms, term: TermId, sort: Sort) -> Text {
        if let Some(text) = self.printed.get(&(term, sort)) {
            return text.clone();
        }
        let own = self.own_sort(terms, term).unwrap_or(sort);
        let mut text = match own == sort {
            true => self.spell(terms, term, sort),
            false => {
                let text = self.print(terms, term, own);
                return self.convert(text, own, sort, terms.bounds(term));
            }
        };
        let is_shared = self.uses.get(&term).is_some_and(|&uses| uses > 1);
        let title = self.titles.get(&term).filter(|_| sort == Sort::Truth);
        let is_long = text.0.len() > if is_shared { SHORT } else { 2 * WIDTH };
        let is_leaf = |&it: &TermId| terms[it].operands().is_empty();
        let is_plain = is_leaf(&term)
            || matches!(terms[term], Term::Binary(_, a, b) if is_leaf(&a) && is_leaf(&b));
        if is_long && !is_plain || title.is_some() && !is_leaf(&term) {
            let name = self.vocabulary.names.fresh(title.unwrap_or(&self.prefix))
                + &(self.annotation)(&self.vocabulary, sort);
            let body = std::mem::replace(&mut text, Text(name.clone(), Level::Atom));
            self.definitions.push(Definition { name, term, sort, text: body.0 });
        }
        self.printed.insert((term, sort), text.clone());
        text
    }

    /// `None` for a term that can be spelt in any sort.
    fn own_sort(&self, terms: &Terms, term: TermId) -> Option<Sort> {
        match terms[term] {
            Term::Constant(_) | Term::If(..) => None,
            Term::Slot(slot) => Some(self.vocabulary.sorts[slot]),
            _ if terms.is_truth(term) => Some(Sort::Truth),
            _ => Some(Sort::Number),
        }
    }

    /// The sort in which the two can be compared for equality with the fewest conversions.
    fn common_sort(&self, terms: &Terms, left: TermId, right: TermId) -> Sort {
        let mut sort = None;
        let (mut pending, mut seen) = (vec![left, right], rustc_hash::FxHashSet::default());
        while let Some(term) = pending.pop() {
            match (&terms[term], self.own_sort(terms, term)) {
                (&Term::If(_, then, otherwise), _) if seen.insert(term) => {
                    pending.extend([then, otherwise]);
                }
                (_, Some(own)) if *sort.get_or_insert(own) != own => return Sort::Number,
                _ => {}
            }
        }
        let highest = match sort {
            Some(Sort::Truth) => 1,
            Some(Sort::Symbol(it)) => self.vocabulary.domains[it].symbols.len() as Value - 1,
            _ => return Sort::Number,
        };
        let fits = |term| terms.bounds(term).0 >= 0 && terms.bounds(term).1 <= highest;
        sort.filter(|_| fits(left) && fits(right)).unwrap_or(Sort::Number)
    }

    fn convert(&self, text: Text, from: Sort, to: Sort, (low, high): (Value, Value)) -> Text {
        let (equal, differ) = (Operator::Equal, Operator::NotEqual);
        let compare = |operator, value| {
            let (operator, value) = ((self.syntax.operator)(operator), self.constant(value, from));
            Text(format!("{} {operator} {}", text.at(Level::Sum), value.0), Level::Comparison)
        };
        match (from, to) {
            _ if self.syntax.is_untyped => text,
            (_, Sort::Truth) => compare(differ, 0),
            (Sort::Truth, _) => {
                let cases = [(text.0.clone(), self.constant(1, to).0)];
                Text((self.syntax.select)(&cases, &self.constant(0, to).0), Level::Atom)
            }
            _ => {
                let most = match to {
                    Sort::Symbol(it) => self.vocabulary.domains[it].symbols.len() as Value - 1,
                    _ => high,
                };
                let (low, high) = (low.max(0), high.min(most));
                let case = |value| (compare(equal, value).0, self.constant(value, to).0);
                match (low..high).map(case).collect::<Vec<_>>() {
                    cases if cases.is_empty() => self.constant(high, to),
                    cases => {
                        Text((self.syntax.select)(&cases, &self.constant(high, to).0), Level::Atom)
                    }
                }
            }
        }
    }

    fn spell(&mut self, terms: &Terms, term: TermId, sort: Sort) -> Text {
        let syntax = self.syntax;
        match terms[term] {
            Term::Constant(value) => self.constant(value, sort),
            Term::Slot(slot) => Text(self.vocabulary.slots[slot].clone(), Level::Atom),
            Term::Choice(choice) => Text(self.choice(choice), Level::Atom),
            Term::Binary(operator, left, right) => self.binary(terms, operator, left, right),
            Term::Not(operand) => {
                let operand = self.truth(terms, operand);
                self.negation(&operand)
            }
            Term::And(ref all) | Term::Or(ref all) => {
                let is_and = matches!(terms[term], Term::And(_));
                let parts: Vec<_> =
                    all.iter().map(|&it| self.truth(terms, it).at(Level::Comparison)).collect();
                let (word, level) =
                    if is_and { (syntax.and, Level::And) } else { (syntax.or, Level::Or) };
                Text(parts.join(&format!(" {word} ")), level)
            }
            Term::If(..) => {
                let (mut cases, mut rest) = (Vec::new(), term);
                while let Term::If(condition, then, otherwise) = terms[rest]
                    && (rest == term || self.uses.get(&rest).is_none_or(|&uses| uses == 1))
                {
                    cases.push((self.truth(terms, condition).0, self.print(terms, then, sort).0));
                    rest = otherwise;
                }
                Text((syntax.select)(&cases, &self.print(terms, rest, sort).0), Level::Atom)
            }
        }
    }

    pub fn choice(&mut self, choice: Choice) -> String {
        let title = format!("choice{} of {}", choice.ordinal + 1, choice.count);
        self.choices.entry(choice).or_insert_with(|| self.vocabulary.names.fresh(&title)).clone()
    }

    pub fn negation(&self, operand: &Text) -> Text {
        // As a comparison, it gets parentheses wherever languages differ on how tightly it binds.
        let operand = match operand.0.starts_with(self.syntax.not) {
            true => format!("({})", operand.0),
            false => operand.at(Level::Atom),
        };
        Text(format!("{}{operand}", self.syntax.not), Level::Comparison)
    }

    fn binary(&mut self, terms: &Terms, operator: Operator, left: TermId, right: TermId) -> Text {
        use Operator::{Add, Divide, Equal, Max, Min, Multiply, NotEqual, Remainder, Subtract};
        let is_equality = matches!(operator, Equal | NotEqual);
        let sort = if is_equality { self.common_sort(terms, left, right) } else { Sort::Number };
        let [a, b] = [left, right].map(|it| self.print(terms, it, sort));
        let word = (self.syntax.operator)(operator);
        let infix = |level, a: String, b: String| Text(format!("{a} {word} {b}"), level);
        let first = if self.brackets_sums { Level::Product } else { Level::Sum };
        match (operator, terms.as_constant(right)) {
            (Equal | NotEqual, Some(value)) if sort == Sort::Truth => {
                if (value != 0) == (operator == Equal) { a } else { self.negation(&a) }
            }
            (Add, Some(amount)) if amount < 0 => {
                Text(format!("{} - {}", a.at(first), amount.unsigned_abs()), Level::Sum)
            }
            (Add | Subtract, _) => infix(Level::Sum, a.at(first), b.at(Level::Product)),
            (Multiply | Divide | Remainder, _) => {
                infix(Level::Product, a.at(Level::Atom), b.at(Level::Atom))
            }
            (Min | Max, _) if word.is_empty() => {
                let order = if operator == Min { "<" } else { ">" };
                let test = format!("{} {order} {}", a.at(Level::Sum), b.at(Level::Sum));
                Text((self.syntax.select)(&[(test, a.0)], &b.0), Level::Atom)
            }
            (Min | Max, _) => Text(format!("{word}({}, {})", a.0, b.0), Level::Atom),
            _ => infix(Level::Comparison, a.at(Level::Sum), b.at(Level::Sum)),
        }
    }
}
