//! Slots to bits.
//!
//! A slot holds its value less its low end, in as few bits as its range needs, and never across two
//! words. Stored slots fill the first words, which are the *packed state*; the others follow, and are
//! zero when a step begins. Slots that a computed offset picks from lie at even steps: side by side
//! if one word holds them all, else from the start of a word, as many to a word as fit.

use std::collections::BTreeMap;

use veristate_model::arena::{Id, IdMap};
use veristate_model::checked::{ObjectId, Value};

use crate::{Footprint, Program, Run, Slot, SlotId, Slots, Storage};

/// Adjacent bits of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    pub word: usize,
    pub shift: u32,
    pub count: u32,
}

impl Bits {
    /// The greatest number that they hold.
    pub fn limit(self) -> u64 {
        u64::MAX.unbounded_shr(64 - self.count)
    }

    pub fn read(self, words: &[u64]) -> u64 {
        words[self.word] >> self.shift & self.limit()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    /// None of them, in word 0, if the slot has only one value.
    pub bits: Bits,
    pub low: Value,
    /// An index into [`Layout::parts`], if the slot has bits in the packed state.
    pub part: Option<u32>,
}

/// Stored slots in one word that belong to one object, or that the same objects share.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub bits: Bits,
    pub owner: Option<ObjectId>,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub positions: IdMap<SlotId, Position>,
    pub parts: Vec<Part>,
    /// The words of a packed state: at least 1.
    pub state_words: usize,
    /// With the words of the slots that are not stored.
    pub all_words: usize,
}

/// Slots that belong together. They share a word if they fit in one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Own(ObjectId),
    SharedBy(Vec<ObjectId>),
}

impl Layout {
    pub fn new(program: &Program) -> Self {
        let positions = program.slots.map(|slot| Position { low: slot.low, ..Position::default() });
        let layout = Self { positions, parts: Vec::new(), state_words: 0, all_words: 0 };
        let mut packer = Packer { program, layout, used: Vec::new(), first_open: 0 };
        let mut families = BTreeMap::<_, Vec<Run>>::new();
        let users = users(program);
        for block in blocks(program) {
            let slot = &program.slots[block.first];
            let shared = || Family::SharedBy(users[block.first].clone());
            let family =
                (slot.storage != Storage::Stored, slot.owner.map_or_else(shared, Family::Own));
            families.entry(family).or_default().push(block);
        }
        let (stored, others): (Vec<_>, Vec<_>) =
            families.iter().partition(|((others, _), _)| !others);
        stored.into_iter().for_each(|(_, blocks)| packer.place_family(blocks));
        packer.used.resize(packer.used.len().max(1), 0);
        (packer.layout.state_words, packer.first_open) = (packer.used.len(), packer.used.len());
        others.into_iter().for_each(|(_, blocks)| packer.place_family(blocks));
        Self { all_words: packer.used.len(), ..packer.layout }
    }

    /// The packed state of `slots`.
    pub fn pack(&self, slots: &[Value]) -> Vec<u64> {
        let mut words = vec![0; self.state_words];
        self.pack_into(slots, &mut words);
        words
    }

    /// `words` are those of a packed state, or all.
    pub fn pack_into(&self, slots: &[Value], words: &mut [u64]) {
        words.fill(0);
        for (position, value) in self.positions.values().zip(slots) {
            if let Some(word) = words.get_mut(position.bits.word) {
                *word |= value.abs_diff(position.low) << position.bits.shift;
            }
        }
    }

    /// `words` are those of a packed state, or all.
    pub fn unpack(&self, words: &[u64]) -> Slots {
        self.values(words).collect()
    }

    pub fn values(&self, words: &[u64]) -> impl Iterator<Item = Value> {
        self.positions.values().map(|Position { bits, low, .. }| {
            low.wrapping_add_unsigned(if bits.word < words.len() { bits.read(words) } else { 0 })
        })
    }

    /// The words that hold the slots of `run`.
    pub fn words_of(&self, run: Run) -> std::ops::Range<usize> {
        let word =
            |slot| Some(self.positions[slot].bits).filter(|it| it.count > 0).map(|it| it.word);
        let ends = run.slots().next().and_then(word).zip(run.slots().next_back().and_then(word));
        ends.map_or(0..0, |(first, last)| first..last + 1)
    }

    /// The parts that hold the slots of `run`.
    pub fn parts_of(&self, run: Run) -> std::ops::Range<u32> {
        let part = |slot| self.positions[slot].part;
        let ends = run.slots().next().and_then(part).zip(run.slots().next_back().and_then(part));
        ends.map_or(0..0, |(first, last)| first..last + 1)
    }
}

fn width(slot: &Slot) -> u32 {
    64 - slot.high.abs_diff(slot.low).leading_zeros()
}

/// The slots that need bits, in runs that no access and no queue crosses.
fn blocks(program: &Program) -> Vec<Run> {
    let footprint = Footprint::of(program, program.procedures.ids());
    let queues = program.queues.ids().map(|queue| Run::of_queue(program, queue));
    let mut reach: Vec<u32> = program.slots.ids().map(|slot| slot.0 + 1).collect();
    for run in footprint.runs().chain(queues).filter(|run| run.length > 1) {
        reach[run.first.index()] = reach[run.first.index()].max(run.first.0 + run.length);
    }
    let mut blocks: Vec<Run> = Vec::new();
    for (slot, reach) in program.slots.ids().zip(reach) {
        match blocks.last_mut() {
            Some(last) if slot.0 < last.first.0 + last.length => {
                last.length = last.length.max(reach - last.first.0);
            }
            _ => blocks.push(Run { first: slot, length: reach - slot.0 }),
        }
    }
    blocks.retain(|block| width(&program.slots[block.first]) > 0);
    blocks
}

/// For each shared slot at which a run begins, the objects whose steps may read or write that run.
fn users(program: &Program) -> IdMap<SlotId, Vec<ObjectId>> {
    let mut procedures = program.objects.map(|_| Vec::new());
    program.rules.values().for_each(|rule| procedures[rule.object].push(rule.procedure));
    let mut users = program.slots.map(|_| Vec::new());
    for (object, procedures) in procedures.iter() {
        for run in Footprint::of(program, procedures.iter().copied()).runs() {
            let is_shared = run.length > 0 && program.slots[run.first].owner.is_none();
            if is_shared && users[run.first].last() != Some(&object) {
                users[run.first].push(object);
            }
        }
    }
    users
}

struct Packer<'p> {
    program: &'p Program,
    layout: Layout,
    /// How many bits of each word are given out.
    used: Vec<u32>,
    /// Words before this take no more slots.
    first_open: usize,
}

impl Packer<'_> {
    /// How many of the last words are tried before a new one is begun.
    const LOOK_BACK: usize = 8;

    fn place_family(&mut self, blocks: &[Run]) {
        let size = |block: &Run| {
            u64::from(width(&self.program.slots[block.first])) * u64::from(block.length)
        };
        let mut pieces: Vec<(u64, Vec<Run>)> = Vec::new();
        for block in blocks {
            match pieces.last_mut() {
                Some((bits, piece)) if *bits + size(block) <= 64 => {
                    *bits += size(block);
                    piece.push(*block);
                }
                _ => pieces.push((size(block), vec![*block])),
            }
        }
        for (bits, piece) in pieces {
            let slots: Vec<_> = piece.iter().flat_map(|block| block.slots()).collect();
            if bits <= 64 {
                let first = self.first_open.max(self.used.len().saturating_sub(Self::LOOK_BACK));
                let has_room = |&word: &usize| u64::from(self.used[word]) + bits <= 64;
                self.place(
                    (first..self.used.len()).find(has_room).unwrap_or(self.used.len()),
                    &slots,
                );
            } else {
                let in_a_word = 64 / width(&self.program.slots[slots[0]]) as usize;
                slots.chunks(in_a_word).for_each(|slots| self.place(self.used.len(), slots));
            }
        }
    }

    /// Puts `slots` side by side in `word`, which may be the first that does not exist yet.
    fn place(&mut self, word: usize, slots: &[SlotId]) {
        self.used.resize(self.used.len().max(word + 1), 0);
        let (first, shift) = (&self.program.slots[slots[0]], self.used[word]);
        let part = (first.storage == Storage::Stored).then_some(self.layout.parts.len() as u32);
        for &slot in slots {
            let bits =
                Bits { word, shift: self.used[word], count: width(&self.program.slots[slot]) };
            self.layout.positions[slot] = Position { bits, part, ..self.layout.positions[slot] };
            self.used[word] += bits.count;
        }
        let bits = Bits { word, shift, count: self.used[word] - shift };
        self.layout.parts.extend(part.map(|_| Part { bits, owner: first.owner }));
    }
}
