//! Whole steps: a rule, and then the scheduler until no way is paused.
//!
//! Which branch acts is a choice. Ways that pause at the same points merge, so the work grows with
//! the sets of actions that are done and not with their orders. A step that comes to the same points
//! again is in a loop. It is then followed way by way and value by value, to its end or its `livelock`.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::checked::{ObjectId, Operator, Value};
use veristate_model::run::Violation;

use super::run::Runner;
use super::way::Way;
use super::{Command, Excess, TermId, Terms, Unwieldy};
use crate::{CAREFUL, Role, RuleId, SlotId, Storage};

/// How many values of one slot a loop is followed for, and through how many pauses.
const MOST_VALUES: u64 = 256;
const MOST_PAUSES: usize = 2_000;

/// An object, and the points at which its step is suspended.
pub(super) type Suspension = (ObjectId, Vec<(SlotId, Value)>);

/// In which states a rule is run.
#[derive(Clone, Copy)]
pub(super) enum Among<'a> {
    /// Its object is not suspended.
    Free,
    /// Its object is suspended, and these slots have these values.
    Suspended(&'a [(SlotId, Value)]),
}

impl Runner<'_> {
    pub fn start(&mut self) -> Result<Vec<Command>, Unwieldy> {
        let program = self.program;
        let slots = program.slots.map(|slot| self.terms.constant(slot.initial));
        let blank = Way { slots, ..Way::default() };
        let mut ways = vec![blank.clone()];
        for object in program.objects.values() {
            let unwieldy = |cause| Unwieldy { rule: Some(object.start), cause };
            for way in std::mem::take(&mut ways) {
                ways.extend(self.step(object.start, way).map_err(unwieldy)?);
            }
            ways.iter_mut().for_each(|way| self.forget(way, true));
            ways = self.merge(ways).map_err(unwieldy)?;
        }
        let rule = program.objects.values().next().expect("a model has an object").start;
        Ok(self.conclude(rule, &blank, ways))
    }

    pub fn commands(&mut self, rule: RuleId, among: Among<'_>) -> Result<Vec<Command>, Unwieldy> {
        let Some(before) = self.outset(rule, among) else { return Ok(Vec::new()) };
        let unwieldy = |cause| Unwieldy { rule: Some(rule), cause };
        let mut ways = self.step(rule, before.clone()).map_err(unwieldy)?;
        ways.iter_mut().for_each(|way| self.forget(way, false));
        let ways = self.merge(ways).map_err(unwieldy)?;
        Ok(self.conclude(rule, &before, ways))
    }

    /// Any state, with or without what the last step left to be observed.
    pub fn any_state(&mut self, is_observed: bool) -> Way {
        let slots = self.program.slots.iter().map(|(id, slot)| {
            let is_kept = match slot.storage {
                Storage::Stored => slot.role != Role::ClockChange,
                Storage::Observed => is_observed,
                Storage::Transient => false,
            };
            if is_kept { self.terms.slot(id) } else { self.terms.constant(slot.low) }
        });
        Way { slots: slots.collect(), ..Way::default() }
    }

    /// `None` if there is no such state.
    pub fn outset(&mut self, rule: RuleId, among: Among<'_>) -> Option<Way> {
        let program = self.program;
        let (object, way) = (&program.objects[program.rules[rule].object], self.any_state(false));
        let suspended = way.value(self.terms, &object.suspended, 0);
        let (mut way, fixed) = match (among, way.split(self.terms, suspended)) {
            (Among::Free, (_, free)) => {
                (free?, object.held.iter().map(|&it| (it, program.slots[it].low)).collect())
            }
            (Among::Suspended(points), (mut way, _)) => {
                for &(slot, value) in points {
                    let is_there = self.terms.between(self.terms.slot(slot), value, value);
                    way = way?.given(self.terms, is_there);
                }
                (way?, points.to_vec())
            }
        };
        for (slot, value) in fixed {
            way.slots[slot] = self.terms.constant(value);
        }
        Some(way)
    }

    fn note_suspension(&mut self, object: ObjectId, way: &Way) {
        let (program, terms) = (self.program, &mut *self.terms);
        let code = &program.objects[object];
        let bare = Way { slots: way.slots.clone(), ..Way::default() };
        if bare.value(terms, &code.suspended, 0) == Terms::TRUE {
            let points = code.held.iter().filter(|&&slot| program.slots[slot].role == Role::Point);
            let values = points.filter_map(|&it| Some((it, terms.as_constant(way.slots[it])?)));
            self.suspensions.push((object, values.collect()));
        }
    }

    /// Forgets the transient slots, and at the start all that are no part of a state.
    fn forget(&mut self, way: &mut Way, is_start: bool) {
        for (id, slot) in self.program.slots.iter() {
            let is_of_step = slot.storage == Storage::Observed || slot.role == Role::ClockChange;
            if slot.storage == Storage::Transient || is_start && is_of_step {
                way.slots[id] = self.terms.constant(slot.low);
            }
        }
    }

    /// The ways on which a step ends well.
    fn step(&mut self, rule: RuleId, mut way: Way) -> Result<Vec<Way>, Excess> {
        let rule = &self.program.rules[rule];
        // A careful step is never in doubt, and so need not be taken again.
        if let Some(care) = self.program.objects[rule.object].care {
            way.slots[care] = self.terms.constant(CAREFUL);
        }
        let mut done = self.call(rule.procedure, way)?;
        let paused = std::mem::take(&mut self.paused);
        let (paused, failed) = (self.merge(paused)?, self.failed.len());
        match self.in_rounds(rule.object, paused.clone())? {
            Some(ways) => done.extend(ways),
            None => {
                self.failed.truncate(failed);
                done.extend(self.one_by_one(rule.object, paused).map_err(|_| Excess::Loop)?);
            }
        }
        done.iter().for_each(|way| self.note_suspension(rule.object, way));
        Ok(done)
    }

    /// `None` if the step is in a loop.
    fn in_rounds(
        &mut self,
        object: ObjectId,
        mut paused: Vec<Way>,
    ) -> Result<Option<Vec<Way>>, Excess> {
        let (mut done, mut met) = (Vec::new(), FxHashSet::default());
        for round in 1.. {
            met.extend(paused.iter().map(|way| self.points(way)));
            if paused.is_empty() {
                break;
            } else if round > met.len() {
                return Ok(None);
            }
            let mut next = Vec::new();
            for way in paused {
                next.extend(self.turn(object, way, &mut done)?);
            }
            paused = self.merge(next)?;
        }
        Ok(Some(done))
    }

    /// Lets each branch or do-activity act that can. Returns the ways that pause again.
    fn turn(
        &mut self,
        object: ObjectId,
        way: Way,
        done: &mut Vec<Way>,
    ) -> Result<Vec<Way>, Excess> {
        let (mut reserved, passed) = (way.clone(), way.facts.len());
        reserved.choices += 1;
        let mut turns = Vec::new();
        for &rule in &self.program.objects[object].scheduler {
            let ended = self.call(self.program.rules[rule].procedure, reserved.clone())?;
            let paused = std::mem::take(&mut self.paused);
            turns.extend((ended.len() + paused.len() > 0).then_some([ended, paused]));
        }
        let choice = self.choose(&mut { way }, turns.len().max(1) as Value);
        let mut paused = Vec::new();
        for (position, turn) in (0..).zip(turns) {
            let is_chosen = self.terms.between(choice, position, position);
            for (ways, into) in turn.into_iter().zip([&mut *done, &mut paused]) {
                for mut way in ways {
                    way.facts.splice(passed..passed, self.terms.conjuncts(is_chosen));
                    into.extend(way.known.assume(self.terms, is_chosen).map(|()| way));
                }
            }
        }
        Ok(paused)
    }

    fn one_by_one(&mut self, object: ObjectId, paused: Vec<Way>) -> Result<Vec<Way>, Excess> {
        // Each way, with those that it was at its earlier pauses.
        let mut pending: Vec<(Way, Vec<Way>)> =
            paused.into_iter().map(|way| (way, Vec::new())).collect();
        let mut done = Vec::new();
        while let Some((way, mut earlier)) = pending.pop() {
            self.spend(50 * (earlier.len() + 1))?;
            if earlier.len() > MOST_PAUSES {
                return Err(Excess::Loop);
            }
            let same: Vec<_> = earlier.iter().map(|it| self.is_same(&way, it)).collect();
            let is_repeat = self.terms.any(same);
            match way.known.decide(self.terms, is_repeat) {
                Some(true) => self.failed.push((Violation::Livelock(object), way)),
                Some(false) => {
                    earlier.push(Way { slots: way.slots.clone(), ..Way::default() });
                    let next = self.turn(object, way, &mut done)?;
                    pending.extend(self.merge(next)?.into_iter().map(|it| (it, earlier.clone())));
                }
                None => pending.extend(self.by_values(is_repeat, &way, &earlier)?),
            }
        }
        Ok(done)
    }

    fn is_same(&mut self, way: &Way, other: &Way) -> TermId {
        let mut equal = Vec::new();
        for (&a, &b) in way.slots.values().zip(other.slots.values()).filter(|(a, b)| a != b) {
            match self.terms.binary(Operator::Equal, a, b) {
                Terms::FALSE => return Terms::FALSE,
                maybe => equal.push(maybe),
            }
        }
        self.terms.all(equal)
    }

    /// Parts a way by the values of the first slot or choice in `question`.
    fn by_values(
        &mut self,
        question: TermId,
        way: &Way,
        earlier: &[Way],
    ) -> Result<Vec<(Way, Vec<Way>)>, Excess> {
        let terms = &mut *self.terms;
        let is_leaf =
            |&it: &TermId| terms[it].operands().is_empty() && terms.as_constant(it).is_none();
        let leaf = terms.within([question]).into_iter().find(is_leaf).ok_or(Excess::Loop)?;
        let values = way.known.values(terms, leaf);
        if values.high.abs_diff(values.low) >= MOST_VALUES {
            return Err(Excess::Loop);
        }
        let part = |value| {
            let is_it = terms.between(leaf, value, value);
            let (mut way, mut earlier) = (way.clone().given(terms, is_it)?, earlier.to_vec());
            let mut replaced = FxHashMap::from_iter([(leaf, terms.constant(value))]);
            for &fact in &way.facts {
                let fact = terms.substitute(fact, &mut replaced);
                way.known.assume(terms, fact)?;
            }
            earlier.iter_mut().chain([&mut way]).for_each(|it| it.substitute(terms, &mut replaced));
            Some((way, earlier))
        };
        Ok((values.low..=values.high).filter_map(part).collect())
    }
}
