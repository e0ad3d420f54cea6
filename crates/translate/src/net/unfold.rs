//! From commands to transitions.
//!
//! A slot is filled only with values that the initial marking or some transition can give it. So each
//! partly filled command waits at the slot that it needs, and goes on whenever that gets a new value.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use veristate_ir::commands::{Command, Commands, Terms, Update};
use veristate_ir::{Program, QueueId, Role, SlotId, Storage};
use veristate_model::checked::{CheckedModel, ObjectId, Value};

use super::filling::{Evaluator, Filling, Need, Partial, Shape};
use super::{MOST_TRANSITIONS, Net, Place, Pools, Tokens, TooLarge, Transition};

/// Most fillings come to nothing or to the same, so they have a limit of their own.
const MOST_FILLINGS: usize = 10 * MOST_TRANSITIONS;

/// The position of a command, among those that start and then the others.
type Task = (usize, Filling);

struct Unfolding<'p, 'c> {
    shape: Shape<'p>,
    terms: &'p Terms,
    commands: Vec<&'c Command>,
    /// How many of the commands start the system.
    starts: usize,
    /// The owner of each pool that is counted.
    counted: FxHashMap<QueueId, ObjectId>,
    /// By slot. All places of a counted pool have those of its first.
    values: BTreeMap<SlotId, BTreeSet<Value>>,
    waiting: FxHashMap<SlotId, Vec<(SlotId, Task)>>,
    pending: VecDeque<Task>,
    fillings: usize,
    found: BTreeSet<(usize, Tokens, Tokens)>,
}

impl<'c> Net<'c> {
    pub(super) fn unfold(
        model: &CheckedModel,
        program: &Program,
        terms: &Terms,
        commands: &'c Commands,
        pools: Pools,
    ) -> Result<Self, TooLarge> {
        let owners =
            program.objects.iter().filter_map(|(id, it)| Some((it.pool.as_ref()?.queue, id)));
        let mut unfolding = Unfolding {
            shape: Shape::new(model, program),
            terms,
            commands: commands.start.iter().chain(&commands.steps).collect(),
            starts: commands.start.len(),
            counted: owners.filter(|_| pools == Pools::Counted).collect(),
            values: BTreeMap::new(),
            waiting: FxHashMap::default(),
            pending: VecDeque::new(),
            fillings: 0,
            found: BTreeSet::new(),
        };
        unfolding.pending.extend((0..unfolding.commands.len()).map(|at| (at, Filling::default())));
        while let Some(task) = unfolding.pending.pop_front() {
            unfolding.advance(task)?;
        }
        Ok(unfolding.net())
    }

    /// Adds the place that a violation empties, and drops what nothing asks about.
    fn tidied(mut self) -> Self {
        let can_fail = self.transitions.iter().any(|it| it.command.outcome.is_err());
        let is_tested = |it: &&Transition| it.command.outcome.is_err();
        let tested: BTreeSet<Place> = self
            .transitions
            .iter()
            .filter(is_tested)
            .flat_map(|it| it.takes.keys().copied())
            .collect();
        let is_needed = |place: &Place, _: &mut Value| match place {
            Place::Used(_) => tested.contains(place),
            Place::Running => can_fail,
            _ => true,
        };
        let sides = self.transitions.iter_mut().flat_map(|it| [&mut it.takes, &mut it.gives]);
        for tokens in sides.chain([&mut self.initial]) {
            tokens.retain(is_needed);
            self.places.extend(tokens.keys());
        }
        self
    }
}

impl<'c> Unfolding<'_, 'c> {
    fn advance(&mut self, (at, filling): Task) -> Result<(), TooLarge> {
        self.fillings += 1;
        if self.fillings + self.pending.len() > MOST_FILLINGS || self.found.len() > MOST_TRANSITIONS
        {
            return Err(self.blame(&filling));
        }
        match self.arcs(at, &filling) {
            Ok(None) => {}
            Ok(Some((takes, gives))) => {
                gives.keys().for_each(|&place| self.mark(place));
                self.found.insert((at, takes, gives));
            }
            Err(Need::Choice(choice)) if choice.count as usize > MOST_FILLINGS => {
                return Err(self.blame(&filling));
            }
            Err(Need::Choice(choice)) => self.pending.extend((0..choice.count).map(|value| {
                let mut chosen = filling.clone();
                chosen.choices.insert(choice, value);
                (at, chosen)
            })),
            Err(Need::Occupied(slot)) if self.counter(slot).is_some() => {
                let ways = [false, true].map(|it| filling.with_occupied(&self.shape, slot, it));
                self.pending.extend(ways.into_iter().flatten().map(|it| (at, it)));
            }
            // The last event tells that all places before it are taken, whatever they hold.
            Err(Need::Occupied(slot)) => {
                let (queue, position) =
                    self.shape.position(slot).expect("it is a place of a queue");
                let last = filling.length(&self.shape, queue).1 - 1;
                self.wait(SlotId(slot.0 - position + last), (at, filling));
            }
            Err(Need::Slot(slot)) => self.wait(slot, (at, filling)),
        }
        Ok(())
    }

    fn wait(&mut self, slot: SlotId, (at, filling): Task) {
        let source = self.counter(slot).map_or(slot, |it| self.first_place(it));
        let values = self.values.get(&source).into_iter().flatten();
        let filled = values.filter_map(|&value| filling.with_slot(&self.shape, slot, value));
        self.pending.extend(filled.map(|it| (at, it)));
        self.waiting.entry(source).or_default().push((slot, (at, filling)));
    }

    /// Notes that the place can get a token.
    fn mark(&mut self, place: Place) {
        let (source, value) = match place {
            Place::Value(slot, value) => (slot, value),
            Place::Counted(object, entry) => (self.first_place(object), entry),
            Place::Free(object) => (self.first_place(object), 0),
            _ => return,
        };
        if self.values.entry(source).or_default().insert(value) {
            for (slot, (at, filling)) in self.waiting.get(&source).into_iter().flatten() {
                self.pending
                    .extend(filling.with_slot(&self.shape, *slot, value).map(|it| (*at, it)));
            }
        }
    }

    /// What the transition takes and gives, or `None` if the guard is false.
    fn arcs(&self, at: usize, filling: &Filling) -> Result<Option<(Tokens, Tokens)>, Need> {
        let command = self.commands[at];
        let mut evaluator = Evaluator::new(&self.shape, self.terms, filling);
        if evaluator.value(command.guard)? == 0 {
            return Ok(None);
        }
        let exact = filling.slots.iter().filter(|(slot, _)| self.counter(**slot).is_none());
        let mut before: BTreeMap<SlotId, Value> =
            exact.map(|(&slot, &value)| (slot, value)).collect();
        let mut after = before.clone();
        let no_update = Update::default();
        let update = command.outcome.as_ref().unwrap_or(&no_update);
        if at < self.starts {
            return self.start(command, update, &mut evaluator).map(Some);
        }
        for &(slot, term) in update.slots.iter().filter(|it| self.counter(it.0).is_none()) {
            match (evaluator.slot(slot), evaluator.partial(term)?) {
                (old, new) if old == new => {}
                (Partial::Known(old), Partial::Known(new)) => {
                    before.insert(slot, old);
                    after.insert(slot, new);
                }
                (_, Partial::Slot(needed)) | (Partial::Slot(needed), _) => {
                    return Err(Need::Slot(needed));
                }
            }
        }
        let tokens = |values: BTreeMap<_, _>| -> Tokens {
            let places = values.into_iter().map(|(slot, value)| Place::Value(slot, value));
            places.map(|place| (place, 1)).collect()
        };
        let (mut takes, mut gives) = (tokens(before), tokens(after));
        for (&queue, &object) in &self.counted {
            self.count(
                (queue, object),
                command,
                filling,
                &mut evaluator,
                [&mut takes, &mut gives],
            )?;
        }
        takes.insert(Place::Running, 1);
        gives.insert(end(command), 1);
        Ok(Some((takes, gives)))
    }

    fn start(
        &self,
        command: &Command,
        update: &Update,
        evaluator: &mut Evaluator,
    ) -> Result<(Tokens, Tokens), Need> {
        let mut gives = Tokens::from([(end(command), 1)]);
        let stored =
            self.shape.program.slots.iter().filter(|(_, it)| it.storage == Storage::Stored);
        for (id, slot) in stored.filter(|_| command.outcome.is_ok()) {
            let term = update.slots.iter().find(|it| it.0 == id);
            let value = term.map_or(Ok(slot.initial), |it| evaluator.value(it.1))?;
            let places = match self.counter(id) {
                None => vec![Place::Value(id, value)],
                Some(object) if value == 0 => vec![Place::Free(object)],
                Some(object) => vec![Place::Counted(object, value), Place::Used(object)],
            };
            places.into_iter().for_each(|place| *gives.entry(place).or_default() += 1);
        }
        Ok(([(Place::Start, 1)].into(), gives))
    }

    /// Adds the arcs of a counted pool. An entry that only moves need not be known.
    fn count(
        &self,
        (queue, object): (QueueId, ObjectId),
        command: &Command,
        filling: &Filling,
        evaluator: &mut Evaluator,
        [takes, gives]: [&mut Tokens; 2],
    ) -> Result<(), Need> {
        let updates = command.outcome.as_ref().map_or(&[][..], |it| &it.slots);
        let mut entries: BTreeMap<Partial, [Value; 2]> = BTreeMap::new();
        for slot in self.shape.program.queues[queue].slots() {
            let (old, term) = (evaluator.slot(slot), updates.iter().find(|it| it.0 == slot));
            entries.entry(old).or_default()[0] += 1;
            entries.entry(term.map_or(Ok(old), |it| evaluator.partial(it.1))?).or_default()[1] += 1;
        }
        let mut add = |place, [taken, given]: [Value; 2]| {
            takes.extend((taken > 0).then_some((place, taken)));
            gives.extend((given > 0).then_some((place, given)));
        };
        let mut used = [0, 0];
        for (entry, counts) in entries {
            match entry {
                Partial::Slot(_) if counts[0] == counts[1] => {}
                Partial::Slot(slot) => return Err(Need::Slot(slot)),
                Partial::Known(0) => add(Place::Free(object), counts),
                Partial::Known(entry) => {
                    add(Place::Counted(object, entry), counts);
                    used = [used[0] + counts[0], used[1] + counts[1]];
                }
            }
        }
        let kept = used[0].min(used[1]);
        add(
            Place::Used(object),
            match command.outcome {
                Ok(_) => used.map(|it| it - kept),
                Err(_) => [filling.length(&self.shape, queue).0.into(); 2],
            },
        );
        Ok(())
    }

    /// The owner of the counted pool that the slot is a place of.
    fn counter(&self, slot: SlotId) -> Option<ObjectId> {
        self.counted.get(&self.shape.position(slot)?.0).copied()
    }

    fn first_place(&self, object: ObjectId) -> SlotId {
        let program = self.shape.program;
        program.queues[program.objects[object].pool.as_ref().expect("it is counted").queue].first
    }

    /// The slots with many values, of the command at hand or else of the whole net.
    fn blame(&self, filling: &Filling) -> TooLarge {
        let sizes = self.values.iter().map(|(&slot, values)| (slot, values.len()));
        let mut sizes: Vec<_> = sizes.filter(|it| it.1 > 1).collect();
        sizes.sort_by_key(|&(slot, size)| {
            (!filling.slots.contains_key(&slot), std::cmp::Reverse(size))
        });
        TooLarge(sizes)
    }

    fn net(self) -> Net<'c> {
        let Self { commands, starts, found, shape, .. } = self;
        let (mut start, mut transitions) = (Vec::new(), Vec::new());
        let mut alike: BTreeMap<_, Vec<Transition>> = BTreeMap::new();
        for (at, takes, gives) in found {
            let transition = Transition { command: commands[at], takes, gives };
            let Command { rule, deeds, .. } = transition.command;
            if at < starts {
                start.push(transition);
                continue;
            }
            // Of two that do the same, the one that needs more of the counted pools adds nothing.
            let values = transition.takes.keys().filter(|it| matches!(it, Place::Value(..)));
            let values: Vec<Place> = values.copied().collect();
            let known = alike.entry((rule, deeds, values, transition.effect())).or_default();
            if !known.iter().any(|it| transition.needs_all_of(it)) {
                known.retain(|it| !it.needs_all_of(&transition));
                known.push(transition);
            }
        }
        let mut initial = Tokens::from([(Place::Start, 1)]);
        match &start[..] {
            [only] if only.command.outcome.is_ok() => initial.clone_from(&only.gives),
            _ => transitions = start,
        }
        transitions.extend(alike.into_values().flatten());
        let states = shape.program.slots.iter().flat_map(|(id, slot)| {
            match &slot.role {
                Role::Region(states) => 1..states.len() as Value + 1,
                _ => 0..0,
            }
            .map(move |value| Place::Value(id, value))
        });
        Net { places: states.collect(), initial, transitions }.tidied()
    }
}

/// Where the command leaves the token of [`Place::Running`].
fn end(command: &Command) -> Place {
    command.outcome.as_ref().map_or_else(|it| Place::Violation(it.check()), |_| Place::Running)
}
