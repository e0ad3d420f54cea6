//! Pools and other queues: an array each, with functions that take from its front and add to its end.
//!
//! A command says what each place of a queue becomes. Where that is plainly some taking and adding,
//! whatever the length of the queue, it is written so.

use rustc_hash::FxHashMap;
use veristate_ir::commands::{TermId, Terms};
use veristate_ir::{Queue, QueueId, SlotId};
use veristate_model::arena::IdMap;
use veristate_model::checked::Operator;

use crate::frame::Frame;
use crate::lines::Lines;
use crate::vocabulary::Vocabulary;

/// Each length of a queue is tried, so a longer one is written place by place.
const LONGEST: u32 = 32;

pub struct Array {
    pub name: String,
    pub pop: String,
    pub push: String,
}

#[derive(PartialEq, Eq)]
pub struct Traffic {
    /// Whether the oldest entry leaves.
    pub pops: bool,
    pub pushes: Vec<TermId>,
}

/// Makes the places of each queue the elements of an array.
pub fn arrays(frame: &Frame, vocabulary: &mut Vocabulary) -> IdMap<QueueId, Array> {
    frame.program.queues.map(|queue| {
        let name = vocabulary.names.fresh(vocabulary.slots[queue.first].trim_end_matches('0'));
        queue
            .slots()
            .zip(0..)
            .for_each(|(slot, at)| vocabulary.slots[slot] = format!("{name}[{at}]"));
        let [pop, push] = ["pop", "push"].map(|it| vocabulary.names.fresh(&format!("{it} {name}")));
        Array { name, pop, push }
    })
}

impl Array {
    /// `ty` is that of its elements.
    pub fn declare_functions(&self, queue: &Queue, ty: &str, out: &mut Lines) {
        let (Self { name, pop, push }, last) = (self, queue.capacity - 1);
        if !has_functions(queue) {
            return;
        }
        out.gap();
        out.line(format!(
            "void {pop}() {{
  for (place : int[1,{last}]) {name}[place - 1] = {name}[place];
  {name}[{last}] = 0;
}}

void {push}({ty} entry) {{
  for (place : int[0,{last}]) {{
    if ({name}[place] == 0) {{ {name}[place] = entry; return; }}
  }}
}}"
        ));
    }
}

fn has_functions(queue: &Queue) -> bool {
    (2..=LONGEST).contains(&queue.capacity)
}

impl Traffic {
    /// What an update does to the queue wherever its guard is true, if that is always the same.
    pub fn of(
        queue: &Queue,
        guard: TermId,
        update: &[(SlotId, TermId)],
        terms: &mut Terms,
    ) -> Option<Self> {
        let written = |slot| update.iter().find(|it| it.0 == slot).map(|it| it.1);
        if !has_functions(queue) || queue.slots().all(|slot| written(slot).is_none()) {
            return None;
        }
        let before: Vec<_> = queue.slots().map(|slot| terms.slot(slot)).collect();
        let after: Vec<_> = queue.slots().map(|it| written(it).unwrap_or(terms.slot(it))).collect();
        let mut cases = Vec::new();
        for length in 0..=before.len() {
            let mut known = with_length(&before, length, terms);
            if terms.substitute(guard, &mut known) != Terms::FALSE {
                let mut after: Vec<_> =
                    after.iter().map(|&it| terms.substitute(it, &mut known)).collect();
                while after.pop_if(|it| *it == Terms::FALSE).is_some() {}
                cases.push((&before[..length], after));
            }
        }
        [false, true].into_iter().find_map(|pops| {
            let mut each = cases.iter().map(|(before, after)| {
                let pushes = after.strip_prefix(before.get(pops.into()..)?)?.to_vec();
                pushes.iter().all(|&it| terms.bounds(it).0 > 0).then_some(Self { pops, pushes })
            });
            each.next()?.filter(|first| each.all(|it| it.as_ref() == Some(first)))
        })
    }
}

/// What is known of the places of a queue that holds this many entries.
fn with_length(places: &[TermId], length: usize, terms: &mut Terms) -> FxHashMap<TermId, TermId> {
    let mut known: FxHashMap<_, _> =
        places[length..].iter().map(|&it| (it, Terms::FALSE)).collect();
    for &place in &places[..length] {
        known.insert(terms.with_constant(Operator::Equal, place, 0), Terms::FALSE);
        known.insert(terms.with_constant(Operator::NotEqual, place, 0), Terms::TRUE);
    }
    known.retain(|&term, _| terms.as_constant(term).is_none());
    known
}
