//! Terms as guards and statements.
//!
//! TChecker has no `or`, negates only a comparison, and keeps truths apart from numbers, so all of
//! these go through `(if … then … else …)`. Only a statement can name a value.

use rustc_hash::FxHashMap;
use veristate_ir::SlotId;
use veristate_ir::commands::{Term, TermId, Terms};
use veristate_model::arena::IdMap;
use veristate_model::checked::{Operator, Value};

use crate::printer::{Level, Text};

/// The most operators and operands in one translation.
const MOST_WORDS: usize = 5_000_000;

/// A term that a statement uses twice gets a name if it has more operators and operands than this.
const SHORT: usize = 9;

/// Each function gives `None` once the translation has grown too long.
pub struct Code {
    slots: IdMap<SlotId, String>,
    /// The values that the statement at hand has named.
    locals: FxHashMap<TermId, String>,
    words: usize,
}

impl Code {
    pub fn new(slots: IdMap<SlotId, String>) -> Self {
        Self { slots, locals: FxHashMap::default(), words: 0 }
    }

    /// The parts that must all be true.
    pub fn guard(&mut self, terms: &Terms, term: TermId) -> Option<Vec<String>> {
        self.spend()?;
        if term == Terms::TRUE { Some(Vec::new()) } else { self.parts(terms, term, true) }
    }

    pub fn value(&mut self, terms: &Terms, term: TermId) -> Option<String> {
        Some(self.number(terms, term)?.0)
    }

    /// Runs each of `first` where its term is true, and then stores all values as if at once.
    pub fn statements(
        &mut self,
        terms: &Terms,
        first: &[(TermId, String)],
        values: &[(SlotId, TermId)],
    ) -> Option<Vec<String>> {
        let roots = first.iter().map(|it| it.0).chain(values.iter().map(|it| it.1));
        let mut out = self.name_shared(terms, roots.collect())?;
        for (condition, statement) in first {
            out.push(match self.guard(terms, *condition)?.join(" && ") {
                always if always.is_empty() => statement.clone(),
                condition => format!("if {condition} then {statement} end"),
            });
        }
        let mut pending = Vec::from_iter(
            values.iter().map(|&(slot, value)| (slot, value, terms.within([value]))),
        );
        while !pending.is_empty() {
            let is_read =
                |slot| pending.iter().any(|it| it.0 != slot && it.2.contains(&terms.slot(slot)));
            match pending.iter().position(|it| !is_read(it.0)) {
                Some(at) => {
                    let (slot, value, _) = pending.remove(at);
                    let value = self.value(terms, value)?;
                    out.push(format!("{} = {value}", self.slots[slot]));
                }
                // They read each other's slots, so one value is put aside.
                None => {
                    let (_, value, reads) = pending.iter_mut().find(|it| !it.2.is_empty())?;
                    reads.clear();
                    out.push(self.name(terms, *value)?);
                }
            }
        }
        self.locals.clear();
        Some(out)
    }

    fn name_shared(&mut self, terms: &Terms, roots: Vec<TermId>) -> Option<Vec<String>> {
        let all = terms.within(roots.clone());
        let (mut uses, mut sizes) = (FxHashMap::<_, usize>::default(), FxHashMap::default());
        let mentions = all.iter().flat_map(|&it| terms[it].operands()).chain(roots);
        mentions.for_each(|term| *uses.entry(term).or_default() += 1);
        let mut out = Vec::new();
        for term in all {
            let mut size = 1 + terms[term].operands().iter().map(|it| sizes[it]).sum::<usize>();
            if size > SHORT && uses[&term] > 1 {
                out.push(self.name(terms, term)?);
                size = 1;
            }
            sizes.insert(term, size);
        }
        Some(out)
    }

    /// No other name starts as these do.
    fn name(&mut self, terms: &Terms, term: TermId) -> Option<String> {
        let value = self.value(terms, term)?;
        let name = format!("_{}", self.locals.len() + 1);
        Some(match self.locals.contains_key(&term) {
            true => "nop".to_owned(),
            false => format!("local {} = {value}", self.locals.entry(term).or_insert(name)),
        })
    }

    fn spend(&mut self) -> Option<()> {
        self.words += 1;
        (self.words <= MOST_WORDS).then_some(())
    }

    /// The parts that are all true just where the truth of `term` is `wanted`.
    fn parts(&mut self, terms: &Terms, term: TermId, wanted: bool) -> Option<Vec<String>> {
        self.spend()?;
        let part = match terms[term] {
            _ if self.locals.contains_key(&term) => self.test(terms, term, wanted)?,
            Term::Not(operand) => return self.parts(terms, operand, !wanted),
            Term::And(ref all) | Term::Or(ref all) if is_conjunction(&terms[term], wanted) => {
                let each = all.iter().map(|&it| self.parts(terms, it, wanted));
                return Some(each.collect::<Option<Vec<_>>>()?.concat());
            }
            Term::And(ref all) | Term::Or(ref all) => self.one_of(terms, all, wanted)?.0,
            Term::Binary(operator, left, right) => match comparison(operator) {
                Some(words) => {
                    let (left, right) = (self.value(terms, left)?, self.value(terms, right)?);
                    format!("{left} {} {right}", words[usize::from(wanted)])
                }
                None => self.test(terms, term, wanted)?,
            },
            _ => self.test(terms, term, wanted)?,
        };
        Some(vec![part])
    }

    /// 1 if the truth of one of these is `wanted`, and else 0.
    fn one_of(&mut self, terms: &Terms, all: &[TermId], wanted: bool) -> Option<Text> {
        let case = |&it: &TermId| {
            Some(format!("(if {} then 1 else ", self.parts(terms, it, wanted)?.join(" && ")))
        };
        let cases: String = all.iter().map(case).collect::<Option<_>>()?;
        Some(Text(format!("{cases}0{}", ")".repeat(all.len())), Level::Atom))
    }

    fn test(&mut self, terms: &Terms, term: TermId, wanted: bool) -> Option<String> {
        Some(format!("{} {} 0", self.value(terms, term)?, if wanted { "!=" } else { "==" }))
    }

    fn number(&mut self, terms: &Terms, term: TermId) -> Option<Text> {
        self.spend()?;
        Some(match terms[term] {
            _ if self.locals.contains_key(&term) => Text(self.locals[&term].clone(), Level::Atom),
            Term::Constant(value) => constant(value),
            Term::Slot(slot) => Text(self.slots[slot].clone(), Level::Atom),
            Term::Choice(_) => unreachable!("each value of a choice has its own edge"),
            Term::If(condition, then, otherwise) => {
                let condition = self.parts(terms, condition, true)?.join(" && ");
                select(&condition, &self.value(terms, then)?, &self.value(terms, otherwise)?)
            }
            Term::Binary(operator, left, right) if comparison(operator).is_none() => {
                self.arithmetic(terms, operator, left, right)?
            }
            Term::Or(ref all) => self.one_of(terms, all, true)?,
            _ => select(&self.parts(terms, term, true)?.join(" && "), "1", "0"),
        })
    }

    fn arithmetic(
        &mut self,
        terms: &Terms,
        operator: Operator,
        left: TermId,
        right: TermId,
    ) -> Option<Text> {
        let (a, b) = (self.number(terms, left)?, self.number(terms, right)?);
        let sum = |sign, b: String| Text(format!("{} {sign} {b}", a.at(Level::Sum)), Level::Sum);
        let product = |sign| {
            Text(format!("{} {sign} {}", a.at(Level::Atom), b.at(Level::Atom)), Level::Product)
        };
        let (least, greatest) = terms.bounds(right);
        let text = match operator {
            Operator::Add if least == greatest && least < 0 => {
                return Some(sum('-', (-least).to_string()));
            }
            Operator::Add => return Some(sum('+', b.at(Level::Product))),
            Operator::Subtract => return Some(sum('-', b.at(Level::Product))),
            Operator::Multiply => return Some(product('*')),
            Operator::Min => select(&format!("{} < {}", a.0, b.0), &a.0, &b.0),
            Operator::Max => select(&format!("{} > {}", a.0, b.0), &a.0, &b.0),
            _ => match product(if operator == Operator::Divide { '/' } else { '%' }) {
                // A guard is evaluated also where its step is not taken.
                text if (least..=greatest).contains(&0) => {
                    select(&format!("{} != 0", b.0), &text.0, "0")
                }
                text => text,
            },
        };
        // These say an operand twice.
        self.words += text.0.len() / 4;
        self.spend().map(|()| text)
    }
}

fn is_conjunction(connective: &Term, wanted: bool) -> bool {
    matches!(connective, Term::And(_)) == wanted
}

fn constant(value: Value) -> Text {
    Text(value.to_string(), if value < 0 { Level::Sum } else { Level::Atom })
}

fn select(condition: &str, then: &str, otherwise: &str) -> Text {
    Text(format!("(if {condition} then {then} else {otherwise})"), Level::Atom)
}

/// How to say that it is false, and that it is true.
fn comparison(operator: Operator) -> Option<[&'static str; 2]> {
    match operator {
        Operator::Equal => Some(["!=", "=="]),
        Operator::NotEqual => Some(["==", "!="]),
        Operator::Less => Some([">=", "<"]),
        Operator::LessOrEqual => Some([">", "<="]),
        Operator::Greater => Some(["<=", ">"]),
        Operator::GreaterOrEqual => Some(["<", ">="]),
        _ => None,
    }
}
