//! Runs statements on terms. Ways part at each condition that is not decided, and merge again after
//! it unless the [`Grain`] tells them apart.

use veristate_model::checked::{Operator, Value};
use veristate_model::run::{Action, Fact, Violation};

use super::schedule::Suspension;
use super::way::{Way, group};
use super::{Choice, Deed, Excess, TermId, Terms};
use crate::{Block, Expr, Mark, Place, ProcedureId, Program, QueueId, Role, SlotId, Stmt};

/// How many statements are run for one rule, and how many terms are made for it.
const MOST_STATEMENTS: usize = 1_500_000;
const MOST_TERMS: usize = 150_000;
/// How many ways there may be at once, besides those that the size of the diagram explains.
const SPARE_WAYS: usize = 48;
const MOST_WAYS: usize = 4_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    /// Ways stay apart if they differ in their deeds, or in where their code goes on.
    Transitions,
    /// Only if they differ in where their code goes on.
    Rule,
    /// Never; and a way ends as soon as it is sure to be a step.
    Outset,
}

pub(super) struct Runner<'a> {
    pub program: &'a Program,
    pub terms: &'a mut Terms,
    pub grain: Grain,

    /// The slots that say where code goes on.
    points: Vec<SlotId>,
    /// Where the registers of the innermost procedure start.
    frame: usize,
    /// The ways that have left the innermost procedure.
    returned: Vec<Way>,
    /// Under [`Grain::Outset`], also those that are sure to be a step.
    pub paused: Vec<Way>,
    pub failed: Vec<(Violation, Way)>,
    pub suspensions: Vec<Suspension>,
    statements: usize,
    most_terms: usize,
    most_ways: usize,
}

type Ways = Result<Vec<Way>, Excess>;

impl<'a> Runner<'a> {
    pub fn new(program: &'a Program, terms: &'a mut Terms, grain: Grain) -> Self {
        let points = program.slots.ids().filter(|&id| program.slots[id].role == Role::Point);
        let most_ways = match grain {
            Grain::Transitions => SPARE_WAYS + program.marks.len() / program.objects.len(),
            Grain::Rule | Grain::Outset => MOST_WAYS,
        };
        Self {
            program,
            grain,

            points: points.filter(|_| grain != Grain::Outset).collect(),
            frame: 0,
            returned: Vec::new(),
            paused: Vec::new(),
            failed: Vec::new(),
            suspensions: Vec::new(),
            statements: 0,
            most_terms: terms.count() + MOST_TERMS,
            most_ways,
            terms,
        }
    }

    /// The ways that reach the end of the procedure.
    pub fn call(&mut self, procedure: ProcedureId, mut way: Way) -> Ways {
        let procedure = &self.program.procedures[procedure];
        let caller = std::mem::replace(&mut self.frame, way.registers.len());
        let outer = std::mem::take(&mut self.returned);
        way.registers.resize(self.frame + procedure.registers as usize, None);
        let mut ways = self.block(&procedure.body, vec![way])?;
        let returned = std::mem::replace(&mut self.returned, outer);
        let has_returned = !returned.is_empty();
        ways.extend(returned);
        ways.iter_mut().for_each(|way| way.registers.truncate(self.frame));
        self.frame = caller;
        if has_returned { self.merge(ways) } else { Ok(ways) }
    }

    fn block(&mut self, block: &[Stmt], mut ways: Vec<Way>) -> Ways {
        for statement in block {
            let (before, mut after) = (ways.len(), Vec::new());
            for way in ways {
                self.spend(1)?;
                after.extend(self.statement(statement, way)?);
            }
            let may_meet = matches!(statement, Stmt::Call(_)) && before > 1;
            let has_parted = matches!(statement, Stmt::If(..) | Stmt::Switch(..) | Stmt::While(..));
            ways = if may_meet || has_parted { self.merge(after)? } else { after };
        }
        Ok(ways)
    }

    pub fn spend(&mut self, statements: usize) -> Result<(), Excess> {
        self.statements += statements;
        let is_within = self.statements <= MOST_STATEMENTS && self.terms.count() <= self.most_terms;
        if is_within { Ok(()) } else { Err(Excess::Ways) }
    }

    fn statement(&mut self, statement: &Stmt, mut way: Way) -> Ways {
        if self.grain == Grain::Outset && self.is_sure(statement) {
            self.paused.push(way);
            return Ok(Vec::new());
        }
        match statement {
            Stmt::Assign(place, value) => {
                let value = self.value(&way, value);
                self.store(&mut way, place, value);
            }
            Stmt::If(condition, then, otherwise) => {
                let condition = self.value(&way, condition);
                let (yes, no) = way.split(self.terms, condition);
                let mut ways = self.block(then, Vec::from_iter(yes))?;
                ways.extend(self.block(otherwise, Vec::from_iter(no))?);
                return Ok(ways);
            }
            Stmt::Switch(selector, cases, default) => {
                return self.switch(selector, cases, default, way);
            }
            Stmt::While(condition, body) => return self.repeat(condition, body, way),
            Stmt::Call(procedure) => return self.call(*procedure, way),
            Stmt::Choose(register, count) => {
                let count = self.value(&way, count);
                let most = way.known.values(self.terms, count).high;
                let choice = self.choose(&mut way, most.max(1));
                way.registers[self.frame + register.0 as usize] = Some(choice);
                let is_offered = self.terms.binary(Operator::Less, choice, count);
                return Ok(Vec::from_iter(way.given(self.terms, is_offered)));
            }
            Stmt::Require(condition) => {
                let condition = self.value(&way, condition);
                return Ok(Vec::from_iter(way.given(self.terms, condition)));
            }
            Stmt::Return | Stmt::Pause | Stmt::Fail(_) => {
                match statement {
                    Stmt::Fail(violation) => self.failed.push((*violation, way)),
                    Stmt::Pause => self.paused.push(way),
                    _ => self.returned.push(way),
                }
                return Ok(Vec::new());
            }
            Stmt::Mark(mark, _) => {
                let deed = deed(self.program.marks[*mark]).filter(|it| !way.deeds.contains(it));
                way.deeds.extend(deed);
            }
            Stmt::Push(queue, entry) => self.push(&mut way, *queue, entry),
            Stmt::Remove(queue, position) => self.remove(&mut way, *queue, position),
        }
        Ok(vec![way])
    }

    /// A rule that has taken its event out of a queue, picked a transition, or moved on in its code has a step.
    fn is_sure(&self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Remove(..) => true,
            Stmt::Assign(Place::Slot(slot), _) => self.program.slots[*slot].role == Role::Point,
            Stmt::Mark(mark, _) => {
                matches!(self.program.marks[*mark], Mark::Picked(_) | Mark::Action(_))
            }
            _ => false,
        }
    }

    pub fn choose(&mut self, way: &mut Way, count: Value) -> TermId {
        let choice = Choice { ordinal: way.choices, count };
        way.choices += u32::from(count > 1);
        self.terms.choice(choice)
    }

    fn value(&mut self, way: &Way, expr: &Expr) -> TermId {
        way.value(self.terms, expr, self.frame)
    }

    fn store(&mut self, way: &mut Way, place: &Place, value: TermId) {
        match place {
            Place::Register(it) => way.registers[self.frame + it.0 as usize] = Some(value),
            Place::Slot(slot) => way.slots[*slot] = value,
            Place::Element { offset, .. } => {
                let offset = self.value(way, offset);
                for (slot, is_meant) in way.elements(self.terms, place.slots(), offset) {
                    way.write_if(self.terms, is_meant, slot, value);
                }
            }
        }
    }

    fn switch(
        &mut self,
        selector: &Expr,
        cases: &[(Value, Value, Block)],
        default: &Block,
        way: Way,
    ) -> Ways {
        let selector = self.value(&way, selector);
        let (mut ways, mut misses) = (Vec::new(), Vec::new());
        for (low, high, body) in cases {
            let is_hit = self.terms.between(selector, *low, *high);
            match way.known.decide(self.terms, is_hit) {
                Some(true) if ways.is_empty() => return self.block(body, vec![way]),
                Some(false) => continue,
                _ => misses.push(self.terms.not(is_hit)),
            }
            let hit = way.clone().given(self.terms, is_hit);
            ways.extend(self.block(body, Vec::from_iter(hit))?);
        }
        let is_missed = self.terms.all(misses);
        let rest = way.given(self.terms, is_missed);
        ways.extend(self.block(default, Vec::from_iter(rest))?);
        Ok(ways)
    }

    fn repeat(&mut self, condition: &Expr, body: &Block, way: Way) -> Ways {
        let (mut running, mut ended) = (vec![way], Vec::new());
        while !running.is_empty() {
            let mut again = Vec::new();
            for way in running {
                let condition = self.value(&way, condition);
                let (yes, no) = way.split(self.terms, condition);
                again.extend(yes);
                ended.extend(no);
            }
            running = self.block(body, again)?;
        }
        Ok(ended)
    }

    fn push(&mut self, way: &mut Way, queue: QueueId, entry: &Expr) {
        let entry = self.value(way, entry);
        let mut is_behind_all = Terms::TRUE;
        for slot in self.program.queues[queue].slots() {
            let held = way.read(self.terms, slot);
            let is_free = self.terms.not(held);
            let is_first_free = self.terms.all([is_behind_all, is_free]);
            way.write_if(self.terms, is_first_free, slot, entry);
            is_behind_all = self.terms.truth(held);
        }
    }

    fn remove(&mut self, way: &mut Way, queue: QueueId, position: &Expr) {
        let position = self.value(way, position);
        let places = Vec::from_iter(self.program.queues[queue].slots());
        for (index, &slot) in places.iter().enumerate() {
            let moves = self.terms.with_constant(Operator::LessOrEqual, position, index as Value);
            let next = places.get(index + 1).map_or(Terms::FALSE, |&next| way.slots[next]);
            way.write_if(self.terms, moves, slot, next);
        }
    }

    /// Where the code of a way goes on.
    pub fn points(&self, way: &Way) -> Vec<TermId> {
        self.points.iter().map(|&slot| way.slots[slot]).collect()
    }

    /// The deeds by which the grain tells a way apart.
    pub fn telling_deeds(&self, way: &Way) -> Vec<Deed> {
        let mut deeds = way.deeds.clone();
        deeds.retain(|_| self.grain == Grain::Transitions);
        deeds.sort_unstable();
        deeds
    }

    pub fn merge(&mut self, ways: Vec<Way>) -> Ways {
        if ways.len() < 2 {
            return Ok(ways);
        }
        self.spend(ways.iter().map(|way| 10 + way.facts.len()).sum())?;
        let groups = group(ways, |way| (self.points(way), self.telling_deeds(way)));
        if groups.len() > self.most_ways {
            return Err(Excess::Ways);
        }
        Ok(groups.into_iter().map(|alike| Way::merge(self.terms, alike)).collect())
    }
}

fn deed(mark: Mark) -> Option<Deed> {
    match mark {
        Mark::Picked(it) | Mark::Action(Action::Traverse(it)) => Some(Deed::Fires(it)),
        Mark::Action(Action::Activity(state)) => Some(Deed::Runs(state)),
        Mark::Fact(Fact::Unhandled(_, event)) => Some(Deed::Discards(event)),
        _ => None,
    }
}
