//! What an object can do in one state, found by running its rules, and remembered.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use veristate_ir::{Interpreter, Layout, Role, RuleId, Stepper};
use veristate_model::arena::IdMap;
use veristate_model::checked::{ObjectId, Value};

use super::rivals::{KindIndex, Rivals};

/// About how many words one thread's memory of prospects may take.
const MOST_WORDS: usize = 1 << 19;

#[derive(Default)]
pub(super) struct Prospect {
    pub steps: usize,
    /// Some step fails, or there are too many to look at.
    pub is_unfit: bool,
    /// Some step takes an entry out of the object's pool.
    pub dispatches: bool,
    pub rivals: Vec<KindIndex>,
}

pub(super) struct Prospects<'p> {
    layout: &'p Layout,
    stepper: Stepper<'p, Interpreter<'p>>,
    objects: IdMap<ObjectId, Memory>,
    words: usize,
    key: Vec<u64>,
}

struct Memory {
    rules: Vec<RuleId>,
    /// The bits of a state that the rules have touched so far. Keys have no others.
    mask: Vec<u64>,
    known: FxHashMap<Vec<u64>, Arc<Prospect>>,
}

impl<'p> Prospects<'p> {
    pub fn new(rivals: &Rivals<'p>, layout: &'p Layout) -> Self {
        let program = rivals.program;
        let mut objects = program.objects.map(|_| Memory {
            rules: Vec::new(),
            mask: vec![0; layout.state_words],
            known: FxHashMap::default(),
        });
        for (id, rule) in program.rules.iter().filter(|(_, rule)| rule.kind.begins_step()) {
            objects[rule.object].rules.push(id);
        }
        let stepper = Stepper::new(program, Interpreter::new(program), false);
        Self { layout, stepper, objects, words: 0, key: Vec::new() }
    }

    /// `slots` are those of `state`.
    pub fn of(
        &mut self,
        rivals: &Rivals,
        object: ObjectId,
        state: &[u64],
        slots: &[Value],
    ) -> Arc<Prospect> {
        self.make_key(object, state);
        if let Some(known) = self.objects[object].known.get(&self.key) {
            return known.clone();
        }
        let prospect = Arc::new(self.find(rivals, object, slots));
        self.words += 16 + state.len() + prospect.rivals.len();
        if self.words > MOST_WORDS {
            self.words = 0;
            self.objects.ids().for_each(|each| self.objects[each].known = FxHashMap::default());
        }
        self.make_key(object, state);
        self.objects[object].known.insert(self.key.clone(), prospect.clone());
        prospect
    }

    fn make_key(&mut self, object: ObjectId, state: &[u64]) {
        self.key.clear();
        self.key
            .extend(state.iter().zip(&self.objects[object].mask).map(|(word, mask)| word & mask));
    }

    fn find(&mut self, rivals: &Rivals, object: ObjectId, slots: &[Value]) -> Prospect {
        let (memory, mut prospect) = (&mut self.objects[object], Prospect::default());
        for &rule in &memory.rules {
            // A stepper asks for patience only after very many ways.
            let steps = self.stepper.steps_of(rule, slots, &mut |_| false);
            prospect.steps += steps.as_ref().map_or(1, Vec::len);
            prospect.is_unfit |= !steps.is_ok_and(|it| it.iter().all(|step| step.outcome.is_ok()));
        }
        let accesses = Vec::from_iter(self.stepper.executor().take_accesses());
        let own_place = rivals.pool(object).map(Role::Queued);
        for &(slot, access) in &accesses {
            prospect.dispatches |=
                access.removed && Some(&rivals.program.slots[slot].role) == own_place.as_ref();
            let bits = self.layout.positions[slot].bits;
            if let Some(word) = memory.mask.get_mut(bits.word)
                && !*word & bits.limit() << bits.shift != 0
            {
                *word |= bits.limit() << bits.shift;
                memory.known.clear();
            }
        }
        Prospect { rivals: rivals.of(object, slots, &accesses), ..prospect }
    }
}
