//! Which objects can change places without changing what the program does.
//!
//! A [`Swap`] of two objects is guessed from the order of what they hold, and then proved: with its
//! names exchanged, the code of each object and the set of conditions must be what they were, up to
//! the order of operands that commute. So a swap takes each step to a step, and what a step or a state
//! shows to its counterpart (Ip and Dill, "Better verification through symmetry", 1996). Names in the
//! model play no part. Values stay as they are, except for `badges`, so objects that the code tells apart
//! by a number or a reference in any other way are not symmetric.

mod badges;
mod swap;
mod term;

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;
use veristate_model::checked::{CheckedModel, ObjectId, TransitionId, Value, VertexId};

use self::swap::Holdings;
pub use self::swap::{Renaming, Swap};
use self::term::{Term, Terms, Unit};
use crate::{ConditionId, Program, SlotId};

/// An object is tried against this many classes of its shape, so that many objects which only look
/// alike, as in a ring, cost no more than they take to read.
const MOST_ATTEMPTS: usize = 4;

/// The classes of objects that can be put in any order. A class is given by the swaps of its first
/// member with the second, the second with the third, and so on. A swap is made only if it also
/// `keeps_start`: objects start one after another, which their rules do not show.
pub fn symmetric_classes(
    model: &CheckedModel,
    program: &Program,
    mut keeps_start: impl FnMut(&Swap) -> bool,
) -> Vec<Vec<Swap>> {
    if program.objects.len() < 2 {
        return Vec::new();
    }
    let holdings = Holdings::of(model, program);
    let mut prover = None;
    let mut classes: Vec<(ObjectId, Vec<Swap>)> = Vec::new();
    let mut of_shape = FxHashMap::<_, Vec<usize>>::default();
    for object in program.objects.ids() {
        let alike = of_shape.entry(holdings.shape(object)).or_default();
        let joined = alike.iter().rev().take(MOST_ATTEMPTS).find_map(|&class| {
            let guess = holdings.swap(classes[class].0, object)?;
            let prover = prover.get_or_insert_with(|| Prover::new(program, &holdings));
            Some((class, prover.prove(guess).filter(&mut keeps_start)?))
        });
        if let Some((class, swap)) = joined {
            classes[class].0 = object;
            classes[class].1.push(swap);
        } else {
            alike.push(classes.len());
            classes.push((object, Vec::new()));
        }
    }
    classes.into_iter().map(|(_, swaps)| swaps).filter(|swaps| !swaps.is_empty()).collect()
}

struct Prover<'p> {
    terms: Terms<'p>,
    /// With no name exchanged.
    plain: FxHashMap<Unit, Term>,
    /// The conditions that have each plain term, ascending.
    conditions: FxHashMap<Term, Vec<ConditionId>>,
    /// For each object, the code that names it or anything that it holds.
    naming: IdMap<ObjectId, Vec<Unit>>,
}

impl<'p> Prover<'p> {
    fn new(program: &'p Program, holdings: &Holdings) -> Self {
        let mut prover = Self {
            terms: Terms::new(program),
            plain: FxHashMap::default(),
            conditions: FxHashMap::default(),
            naming: program.objects.map(|_| Vec::new()),
        };
        let objects = program.objects.ids().map(Unit::Object);
        for unit in objects.chain(program.conditions.ids().map(Unit::Condition)) {
            let census = Census { holdings, named: RefCell::default() };
            let term = prover.terms.of(unit, &census);
            prover.plain.insert(unit, term);
            census.named.take().into_iter().for_each(|object| prover.naming[object].push(unit));
            if let Unit::Condition(id) = unit {
                prover.conditions.entry(term).or_default().push(id);
            }
        }
        prover
    }

    /// `swap`, with what it does to the conditions, if it is a symmetry.
    fn prove(&mut self, mut swap: Swap) -> Option<Swap> {
        let [first, second] = swap.objects;
        // A swap undoes itself, so this also shows that the second's code becomes the first's.
        if self.terms.of(Unit::Object(first), &swap) != self.plain[&Unit::Object(second)] {
            return None;
        }
        let affected = self.naming[first].iter().chain(&self.naming[second]);
        for &unit in BTreeSet::from_iter(affected) {
            match unit {
                Unit::Object(object) if swap.objects.contains(&object) => {}
                Unit::Object(_) if self.terms.of(unit, &swap) == self.plain[&unit] => {}
                Unit::Object(_) => return None,
                Unit::Condition(id) => {
                    // Equal conditions go to equal ones in turn, so that each is the image of one.
                    let equals = &self.conditions[&self.plain[&unit]];
                    let images = self.conditions.get(&self.terms.of(unit, &swap))?;
                    let turn = equals.binary_search(&id).ok()?;
                    if equals.len() != images.len() {
                        return None;
                    }
                    swap.conditions.insert(id, images[turn]);
                }
            }
        }
        Some(swap)
    }
}

/// Renames nothing, and notes the objects whose swaps could.
struct Census<'a> {
    holdings: &'a Holdings<'a>,
    named: RefCell<BTreeSet<ObjectId>>,
}

impl Renaming for Census<'_> {
    fn object(&self, object: ObjectId) -> ObjectId {
        self.named.borrow_mut().insert(object);
        object
    }

    fn slot(&self, slot: SlotId) -> SlotId {
        self.named.borrow_mut().extend(self.holdings.holders[slot]);
        slot
    }

    fn value(&self, slot: SlotId, value: Value) -> Value {
        let badges = self.holdings.badges.get(&slot).into_iter().flatten();
        self.named.borrow_mut().extend(badges.filter(|it| *it.1 == value).map(|it| *it.0));
        value
    }

    fn vertex(&self, vertex: VertexId) -> VertexId {
        self.object(self.holdings.model.vertices[vertex].object);
        vertex
    }

    fn transition(&self, transition: TransitionId) -> TransitionId {
        self.object(self.holdings.model.transitions[transition].object);
        transition
    }
}
