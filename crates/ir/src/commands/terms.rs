//! Terms: expressions over the state before a step and its choices, each made once.
//!
//! A term has a value in every state: no divisor is zero. Its operands have lesser ids. A *truth* is
//! a comparison or a connective, and counts as 1 or 0 where a number is wanted. Guards, conditions
//! of `If` and operands of connectives are truths, or the constants 0 and 1.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::arena::IdMap;
use veristate_model::checked::{Operator, Value};
use veristate_model::id;

use crate::values::Values;
use crate::{Program, Role, SlotId};

id!(TermId);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Constant(Value),
    Slot(SlotId),
    Choice(Choice),
    /// A constant is subtracted by adding its negative, and stands on the right wherever it can.
    Binary(Operator, TermId, TermId),
    /// Only of a connective: a comparison is turned round.
    Not(TermId),
    And(Vec<TermId>),
    Or(Vec<TermId>),
    If(TermId, TermId, TermId),
}

/// Any value from 0 up to, and without, `count`. Commands share their choices, as only one is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Choice {
    /// How many choices the step may have made before.
    pub ordinal: u32,
    pub count: Value,
}

#[derive(Clone, Debug)]
pub struct Terms {
    terms: IdMap<TermId, (Term, Values)>,
    ids: FxHashMap<Term, TermId>,
    /// What [`Terms::binary`] made of a comparison with an `If`.
    pub(super) lifted: FxHashMap<(Operator, TermId, TermId), TermId>,
    slots: IdMap<SlotId, TermId>,
    /// For a place of a queue, the next one.
    pub(super) behind: FxHashMap<TermId, TermId>,
    /// For a region, what is 0 unless it has a certain value.
    pub(super) inside: FxHashMap<TermId, Vec<(Value, TermId)>>,
    /// For a slot and its value, as in a [`Tie`](crate::Tie): a region, and the value that it then has.
    pub(super) around: FxHashMap<(TermId, Option<Value>), (TermId, Value)>,
}

impl Terms {
    pub const FALSE: TermId = TermId(0);
    pub const TRUE: TermId = TermId(1);

    pub fn new(program: &Program) -> Self {
        let mut terms = Self {
            terms: IdMap::default(),
            ids: FxHashMap::default(),
            lifted: FxHashMap::default(),
            slots: IdMap::default(),
            behind: FxHashMap::default(),
            inside: FxHashMap::default(),
            around: FxHashMap::default(),
        };
        terms.constant(0);
        terms.constant(1);
        for (id, slot) in program.slots.iter() {
            let term = terms.intern(Term::Slot(id), Values::range(slot.low, slot.high));
            terms.slots.push(term);
        }
        for queue in program.queues.values() {
            let places = || queue.slots().map(|slot| terms.slots[slot]);
            terms.behind.extend(places().zip(places().skip(1)));
        }
        terms.learn_ties(program);
        terms
    }

    fn learn_ties(&mut self, program: &Program) {
        let mut codes = FxHashMap::default();
        for (id, slot) in program.slots.iter() {
            if let Role::Region(states) = &slot.role {
                codes.extend(
                    states.iter().zip(1..).map(|(state, code)| (state, (self.slots[id], code))),
                );
            }
        }
        for tie in &program.ties {
            let (slot, Some(&(region, code))) = (self.slots[tie.slot], codes.get(&tie.state))
            else {
                continue;
            };
            self.around.insert((slot, tie.value), (region, code));
            if tie.value.is_none() {
                self.inside.entry(region).or_default().push((code, slot));
            }
        }
    }

    pub fn constant(&mut self, value: Value) -> TermId {
        self.intern(Term::Constant(value), Values::single(value))
    }

    pub fn slot(&self, slot: SlotId) -> TermId {
        self.slots[slot]
    }

    pub(super) fn choice(&mut self, choice: Choice) -> TermId {
        self.add(Term::Choice(choice))
    }

    /// The term as it is, or a constant if it has only one value.
    pub(super) fn add(&mut self, term: Term) -> TermId {
        if let Some(&id) = self.ids.get(&term) {
            return id;
        }
        let values = term.values(|operand| self.values(operand));
        match values.only() {
            Some(value) => self.constant(value),
            None => self.intern(term, values),
        }
    }

    fn intern(&mut self, term: Term, values: Values) -> TermId {
        *self.ids.entry(term).or_insert_with_key(|term| self.terms.push((term.clone(), values)))
    }

    pub(super) fn count(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn values(&self, term: TermId) -> Values {
        self.terms[term].1
    }

    /// No value lies outside these, in any state.
    pub fn bounds(&self, term: TermId) -> (Value, Value) {
        (self.values(term).low, self.values(term).high)
    }

    pub fn as_constant(&self, term: TermId) -> Option<Value> {
        match self[term] {
            Term::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_truth(&self, term: TermId) -> bool {
        match self[term] {
            Term::Binary(operator, ..) => opposite(operator).is_some(),
            Term::Not(_) | Term::And(_) | Term::Or(_) => true,
            Term::Constant(_) | Term::Slot(_) | Term::Choice(_) | Term::If(..) => false,
        }
    }

    /// The operands of an `And`, or else the term itself unless it is true.
    pub fn conjuncts(&self, term: TermId) -> Vec<TermId> {
        match &self[term] {
            Term::And(all) => all.clone(),
            _ => Vec::from_iter((term != Self::TRUE).then_some(term)),
        }
    }

    /// These and all terms in them, each once, and after its operands.
    pub fn within(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let mut pending = Vec::from_iter(roots);
        let mut found = FxHashSet::default();
        while let Some(term) = pending.pop() {
            if found.insert(term) {
                pending.extend(self[term].operands());
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        found
    }

    /// The choices in these terms, ascending.
    pub fn choices(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<Choice> {
        let choice = |term| match self[term] {
            Term::Choice(choice) => Some(choice),
            _ => None,
        };
        let mut choices: Vec<_> = self.within(roots).into_iter().filter_map(choice).collect();
        choices.sort_unstable();
        choices
    }

    /// The value of `term`, where `leaf` gives those of slots and choices. `memo` keeps the values
    /// of terms that were met, and serves as long as those of the leaves stay.
    pub fn evaluate(
        &self,
        term: TermId,
        leaf: &impl Fn(&Term) -> Value,
        memo: &mut FxHashMap<TermId, Value>,
    ) -> Value {
        if let Some(value) = self.as_constant(term).or_else(|| memo.get(&term).copied()) {
            return value;
        }
        let mut of = |operand| self.evaluate(operand, leaf, memo);
        let value = match self[term] {
            Term::Constant(_) | Term::Slot(_) | Term::Choice(_) => return leaf(&self[term]),
            // Arithmetic can overflow only on a way that the step does not take.
            Term::Binary(operator, a, b) => operator.apply(of(a), of(b)).unwrap_or(0),
            Term::Not(operand) => (of(operand) == 0).into(),
            Term::And(ref all) => all.iter().all(|&each| of(each) != 0).into(),
            Term::Or(ref all) => all.iter().any(|&each| of(each) != 0).into(),
            Term::If(condition, then, otherwise) => {
                let taken = if of(condition) != 0 { then } else { otherwise };
                of(taken)
            }
        };
        memo.insert(term, value);
        value
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id].0
    }
}

impl Term {
    pub fn operands(&self) -> Vec<TermId> {
        match *self {
            Term::Constant(_) | Term::Slot(_) | Term::Choice(_) => Vec::new(),
            Term::Binary(_, left, right) => vec![left, right],
            Term::Not(operand) => vec![operand],
            Term::And(ref all) | Term::Or(ref all) => all.clone(),
            Term::If(condition, then, otherwise) => vec![condition, then, otherwise],
        }
    }

    /// What it can be, given what its operands can.
    pub(super) fn values(&self, mut of: impl FnMut(TermId) -> Values) -> Values {
        match *self {
            Term::Constant(value) => Values::single(value),
            Term::Slot(_) => Values::ANY,
            Term::Choice(choice) => Values::range(0, choice.count - 1),
            Term::Binary(operator, left, right) => of(left).apply(operator, of(right)),
            Term::Not(operand) => of(operand).apply(Operator::Equal, Values::single(0)),
            Term::And(ref all) | Term::Or(ref all) => {
                let decisive = Value::from(matches!(self, Term::Or(_)));
                let mut result = Values::single(1 - decisive);
                for &operand in all {
                    match of(operand).only() {
                        Some(value) if value == decisive => return Values::single(decisive),
                        Some(_) => {}
                        None => result = Values::range(0, 1),
                    }
                }
                result
            }
            Term::If(condition, then, otherwise) => match of(condition).only() {
                Some(0) => of(otherwise),
                Some(_) => of(then),
                None => of(then).join(of(otherwise)),
            },
        }
    }
}

/// The comparison that is true just where this one is false. `None` for arithmetic.
pub(super) fn opposite(operator: Operator) -> Option<Operator> {
    use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let pairs = [(Equal, NotEqual), (Less, GreaterOrEqual), (Greater, LessOrEqual)];
    let both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.into_iter().find(|pair| pair.0 == operator).map(|pair| pair.1)
}

/// The operator that gives the same with its operands exchanged, if there is one.
pub(super) fn mirror(operator: Operator) -> Option<Operator> {
    Some(match operator {
        Operator::Subtract | Operator::Divide | Operator::Remainder => return None,
        Operator::Less => Operator::Greater,
        Operator::Greater => Operator::Less,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        symmetric => symmetric,
    })
}
