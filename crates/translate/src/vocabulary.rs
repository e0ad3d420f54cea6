//! What a translation calls each slot and each value, and the map back that says so.

use rustc_hash::FxHashMap;
use veristate_ir::{Pool, QueueId, Role, Slot, SlotId};
use veristate_model::arena::IdMap;
use veristate_model::checked::{ObjectId, Type, Value, VertexId};
use veristate_model::id;
use veristate_model::map::{Datum, Entry, MapBack, Meaning};

use crate::frame::Frame;
use crate::names::Names;

id!(DomainId);

pub struct Vocabulary {
    /// It gives whatever other names the target needs.
    pub names: Names,
    pub slots: IdMap<SlotId, String>,
    pub sorts: IdMap<SlotId, Sort>,
    pub domains: IdMap<DomainId, Domain>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Truth,
    Number,
    Symbol(DomainId),
}

/// Values that have names. Copies of one machine share theirs.
pub struct Domain {
    /// What to call it.
    pub title: String,
    /// For each value from 0 on. One symbol has the same value wherever it stands.
    pub symbols: Vec<String>,
}

/// Whether two domains may have a symbol in common, such as `none`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symbols {
    Shared,
    Distinct,
}

impl Vocabulary {
    pub fn new(frame: &Frame, mut names: Names, symbols: Symbols) -> Self {
        let slots = &frame.program.slots;
        let (mut domains, mut known, mut given) =
            (IdMap::default(), FxHashMap::default(), FxHashMap::default());
        let mut sort = |slot: &Slot| {
            let Some((title, words)) = words_of(frame, slot) else {
                return plain_sort(frame, slot);
            };
            Sort::Symbol(*known.entry(words).or_insert_with_key(|words: &Vec<String>| {
                if symbols == Symbols::Distinct {
                    given.clear();
                }
                let mut symbol = |(value, word): (usize, &String)| {
                    let fresh = || match names.is_free(word) {
                        true => names.fresh(word),
                        false => names.fresh(&format!("{title} {word}")),
                    };
                    given.entry((value, word.clone())).or_insert_with(fresh).clone()
                };
                let symbols = words.iter().enumerate().map(&mut symbol).collect();
                domains.push(Domain { title, symbols })
            }))
        };
        let sorts = slots.map(&mut sort);
        let slots = slots.map(|slot| names.fresh(&slot_title(frame, slot)));
        Self { names, slots, sorts, domains }
    }

    /// Lists what users are shown of a state. `as_number` says that the target's tool shows the
    /// number of a value, and not its symbol.
    pub fn map(&self, frame: &Frame, as_number: bool) -> MapBack {
        let mut entries = Vec::new();
        for (id, slot) in frame.program.slots.iter() {
            let variable = || self.slots[id].clone();
            let symbols = self.symbols(id).filter(|_| !as_number);
            match &slot.role {
                Role::Region(states) => entries.extend((1..).zip(states).map(|(code, &state)| {
                    let symbol = symbols.map(|it| Datum::Symbol(it[code].as_str().into()));
                    let value = symbol.unwrap_or(Datum::Number(code as Value));
                    Entry::When { variable: variable(), value, meaning: Meaning::Active(state) }
                })),
                Role::Variable(of) => {
                    entries.push(Entry::Variable { variable: variable(), of: *of });
                    for (value, symbol) in (0..).zip(symbols.unwrap_or_default()) {
                        add_once(&mut entries, Entry::Literal { symbol: symbol.clone(), value });
                    }
                }
                _ => {}
            }
        }
        for (object, code) in frame.program.objects.iter() {
            if let Some(pool) = &code.pool {
                self.map_pool(frame, object, pool, as_number, &mut entries);
            }
        }
        MapBack { entries }
    }

    fn map_pool(
        &self,
        frame: &Frame,
        object: ObjectId,
        pool: &Pool,
        as_number: bool,
        entries: &mut Vec<Entry>,
    ) {
        let queue = &frame.program.queues[pool.queue];
        entries.push(Entry::Pool {
            places: queue.slots().map(|it| self.slots[it].clone()).collect(),
            object,
        });
        match self.symbols(queue.first).filter(|_| !as_number) {
            Some(symbols) => {
                for (code, symbol) in (1..).zip(&symbols[1..]) {
                    add_once(
                        entries,
                        Entry::Message { symbol: symbol.clone(), message: pool.message(code) },
                    );
                }
            }
            None => entries.extend(pool.messages.iter().map(|codes| Entry::Codes {
                object,
                event: codes.event,
                first: codes.first,
                count: codes.count,
                strides: codes.arguments.iter().map(|field| field.stride).collect(),
            })),
        }
    }

    pub fn symbols(&self, slot: SlotId) -> Option<&[String]> {
        match self.sorts[slot] {
            Sort::Symbol(domain) => Some(&self.domains[domain].symbols),
            _ => None,
        }
    }

    /// Each symbol with its value, once.
    pub fn all_symbols(&self) -> Vec<(&str, usize)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let all = self.domains.values().flat_map(|domain| domain.symbols.iter().zip(0..));
        all.map(|(symbol, value)| (symbol.as_str(), value)).filter(|it| seen.insert(it.0)).collect()
    }
}

fn add_once(entries: &mut Vec<Entry>, entry: Entry) {
    if !entries.contains(&entry) {
        entries.push(entry);
    }
}

/// `gate state`, `gate credit`, `gate pool[0]`.
fn slot_title(frame: &Frame, slot: &Slot) -> String {
    let Some(owner) = slot.owner.map(|it| &frame.model.objects[it]) else {
        return slot.name.clone();
    };
    let own = match &slot.role {
        Role::Variable(_) | Role::Held(_) => slot.name.clone(),
        Role::Region(_) if slot.name == owner.machine => "state".to_owned(),
        Role::Region(_) if !slot.name.contains('.') => format!("in {}", slot.name),
        _ => slot.name.replace(&format!("{}.", owner.machine), ""),
    };
    format!("{} {own}", owner.name)
}

fn plain_sort(frame: &Frame, slot: &Slot) -> Sort {
    let is_flag = match &slot.role {
        Role::Variable(id) => frame.model.variables[*id].ty == Type::Bool,
        Role::Held(ty) => *ty == Type::Bool,
        Role::Control | Role::Timer => (slot.low, slot.high) == (0, 1),
        _ => false,
    };
    if is_flag { Sort::Truth } else { Sort::Number }
}

/// What to call a slot's domain and each of its values, if they have names.
fn words_of(frame: &Frame, slot: &Slot) -> Option<(String, Vec<String>)> {
    let model = frame.model;
    let none = || std::iter::once("none".to_owned());
    let of_type = |ty: &Type| match ty {
        Type::Bool | Type::Range(..) => None,
        Type::Enum(enumeration) => Some((enumeration.name.clone(), enumeration.literals.clone())),
        Type::Reference(_) => {
            Some(("object".to_owned(), (0..=slot.high).map(|it| model.show(ty, it)).collect()))
        }
    };
    let of_region = |states: &[VertexId]| {
        let region = model.vertices[*states.first()?].parent?;
        let named = none().chain(states.iter().map(|&it| model.vertices[it].name.clone()));
        // The values above the states say at which join or exit point the region waits.
        let waiting = (1..=slot.high as usize - states.len()).map(|it| format!("waiting {it}"));
        let own = model.vertices[states[0]].container.and_then(|it| model.regions[it].name.clone());
        Some((
            own.unwrap_or_else(|| model.vertices[region].name.clone()),
            named.chain(waiting).collect(),
        ))
    };
    match &slot.role {
        Role::Variable(id) => of_type(&model.variables[*id].ty),
        Role::Held(ty) => of_type(ty),
        Role::Region(states) | Role::History(states) => of_region(states),
        Role::Queued(queue) => {
            let pool = plain_pool(frame, *queue)?;
            let events =
                pool.messages.iter().map(|it| frame.message_title(&pool.message(it.first)));
            Some(("event".to_owned(), none().chain(events).collect()))
        }
        _ => None,
    }
}

/// The pool that a queue is, if each of its events has one code.
fn plain_pool<'f>(frame: &'f Frame, queue: QueueId) -> Option<&'f Pool> {
    let mut pools = frame.program.objects.values().filter_map(|it| it.pool.as_ref());
    pools.find(|pool| pool.queue == queue && pool.messages.iter().all(|it| it.count == 1))
}
