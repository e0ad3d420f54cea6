//! The program under construction, and the procedure that is being written.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;
use veristate_model::checked::{
    CheckedModel, LocalId, ObjectId, RegionId, TransitionId, Value, VertexId,
};
use veristate_model::run::Violation;

use super::action::Site;
use super::clocks::Timing;
use super::commute::{Resource, Trace, Verdicts};
use super::interest::Interests;
use super::key::{Key, Summary};
use super::mail::Mail;
use super::plan::Outlook;
use super::route::{Shape, Track};
use super::segment::Leg;
use super::slots::Use;
use super::{Choosing, Refusal, Settings};
use crate::{
    Block, Expr, Mark, MarkId, Place, Procedure, ProcedureId, Program, Register, SlotId, Stmt,
};

pub(super) struct Lowering<'m> {
    pub model: &'m CheckedModel,
    pub settings: Settings<'m>,
    choosing: Choosing,
    pub mail: Mail,
    pub shape: Shape,
    pub verdicts: Verdicts,
    pub timing: Timing,
    pub program: Program,
    pub slots: FxHashMap<Use, SlotId>,
    /// What each object's slots are for, in the order in which they were first used.
    pub uses: IdMap<ObjectId, Vec<(Use, SlotId)>>,
    /// For each track, the actions that can be parked in it.
    pub parked: BTreeMap<Track, Codes<Site>>,
    /// For each object, the actions in which it can be suspended.
    pub suspending: IdMap<ObjectId, Codes<Site>>,
    /// For each region, the legs that can be waiting for it to be left.
    pub leaving: FxHashMap<RegionId, Codes<Leg>>,
    /// What each procedure is, and what it does that bears on the order of branches.
    pub traces: IdMap<ProcedureId, (Key, Trace)>,
    pub procedures: FxHashMap<Key, ProcedureId>,
    /// What is known of the paths along each segment, before any guard is read.
    pub outlooks: FxHashMap<TransitionId, Rc<Outlook>>,
    pub interests: FxHashMap<ObjectId, Rc<Interests>>,
    /// The lists of targets of forks, which [`Goal`](super::enter::Goal)s refer to by position.
    pub forks: Vec<Vec<VertexId>>,
    /// Numbers the functions that updates apply.
    pub functions: FxHashMap<Expr, usize>,
    pub frame: Frame,
    marks: FxHashMap<Mark, MarkId>,
    unwritten: VecDeque<(ProcedureId, Key, Option<ObjectId>)>,
    unwritten_summaries: VecDeque<(ProcedureId, Key, Option<ObjectId>)>,
}

/// The procedure that is being written.
#[derive(Default)]
pub(super) struct Frame {
    /// `None` in a condition.
    pub object: Option<ObjectId>,
    pub locals: FxHashMap<LocalId, Place>,
    pub in_behavior: bool,
    /// A failure may also be taken back, to let other branches fail first.
    pub retractable: bool,
    pub trace: Trace,
    registers: u32,
}

/// Numbers things from 1, as they are met.
pub(super) struct Codes<T> {
    things: Vec<T>,
    codes: FxHashMap<T, Value>,
}

impl<'m> Lowering<'m> {
    /// Writes the whole program.
    pub fn new(
        model: &'m CheckedModel,
        settings: Settings<'m>,
        choosing: Choosing,
        verdicts: Verdicts,
    ) -> Result<Self, Refusal> {
        let mut this = Lowering {
            model,
            settings,
            choosing,
            mail: Mail::of(model),
            shape: Shape::of(model, settings.conditions),
            verdicts,
            timing: Timing::default(),
            program: Program { patient: model.options.patient, ..Program::default() },
            slots: FxHashMap::default(),
            uses: model.objects.map(|_| Vec::new()),
            parked: BTreeMap::new(),
            suspending: model.objects.map(|_| Codes::default()),
            leaving: FxHashMap::default(),
            traces: IdMap::default(),
            procedures: FxHashMap::default(),
            outlooks: FxHashMap::default(),
            interests: FxHashMap::default(),
            forks: Vec::new(),
            functions: FxHashMap::default(),
            frame: Frame::default(),
            marks: FxHashMap::default(),
            unwritten: VecDeque::new(),
            unwritten_summaries: VecDeque::new(),
        };
        this.declare_variables();
        for object in model.objects.ids() {
            this.declare_object(object)?;
        }
        for object in model.objects.ids() {
            this.declare_rules(object);
            this.write_procedures(false);
            this.declare_scheduler(object);
        }
        this.declare_conditions();
        this.write_procedures(true);
        Ok(this)
    }

    fn write_procedures(&mut self, summaries_too: bool) {
        loop {
            let mut next = self.unwritten.pop_front();
            if next.is_none() && summaries_too {
                next = self.unwritten_summaries.pop_front();
            }
            let Some((id, key, object)) = next else { return };
            self.frame = Frame { object, ..Frame::default() };
            let body = self.body(key);
            let frame = std::mem::take(&mut self.frame);
            let name = std::mem::take(&mut self.program.procedures[id].name);
            self.program.procedures[id] = Procedure { name, registers: frame.registers, body };
            self.traces[id].1 = frame.trace;
        }
    }

    /// The procedure for `key`, which belongs to the object whose code is being written.
    pub fn procedure(&mut self, key: Key) -> ProcedureId {
        if let Some(&id) = self.procedures.get(&key) {
            return id;
        }
        let id = self.traces.push((key, Trace::default()));
        let kind = format!("{key:?}");
        let kind = kind.trim_start_matches("Last(").split('(').next().unwrap_or_default();
        let name = format!("{kind}{}", id.0);
        self.program.procedures.push(Procedure { name, ..Procedure::default() });
        self.procedures.insert(key, id);
        let queue = match key {
            Key::Last(_) => &mut self.unwritten_summaries,
            _ => &mut self.unwritten,
        };
        queue.push_back((id, key, self.frame.object));
        id
    }

    pub fn call(&mut self, key: Key) -> Stmt {
        let callee = self.procedure(key);
        self.frame.trace.calls.push(callee);
        Stmt::Call(callee)
    }

    pub fn call_last(&mut self, summary: Summary) -> Stmt {
        self.call(Key::Last(summary))
    }

    pub fn mark(&mut self, mark: Mark) -> Stmt {
        self.mark_with(mark, Vec::new())
    }

    pub fn mark_with(&mut self, mark: Mark, values: Vec<Expr>) -> Stmt {
        let id = *self.marks.entry(mark).or_insert_with(|| self.program.marks.push(mark));
        Stmt::Mark(id, values)
    }

    pub fn register(&mut self) -> Register {
        self.frame.registers += 1;
        Register(self.frame.registers - 1)
    }

    /// `value`, in a form that is cheap to repeat.
    pub fn keep(&mut self, value: Expr, out: &mut Block) -> Expr {
        match value {
            Expr::Read(Place::Slot(_)) => value,
            _ => self.copy(value, out),
        }
    }

    /// `value` as it is now, whatever is stored later.
    pub fn copy(&mut self, value: Expr, out: &mut Block) -> Expr {
        if matches!(value, Expr::Constant(_) | Expr::Read(Place::Register(_))) {
            return value;
        }
        let register = self.register();
        out.push(Stmt::set(register, value));
        register.into()
    }

    /// Any number below `count`.
    pub fn choose(&mut self, count: impl Into<Expr>, out: &mut Block) -> Expr {
        let count = count.into();
        if count.constant() == Some(1) {
            return 0.into();
        }
        let pick = self.register();
        out.push(Stmt::Choose(pick, count));
        pick.into()
    }

    /// Runs any one of the blocks whose condition holds, or `none` if there is no such block.
    pub fn choose_among(&mut self, mut options: Vec<(Expr, Block)>, none: Block) -> Block {
        options.retain(|(condition, _)| condition.constant() != Some(0));
        if options.len() <= 1 {
            let Some((condition, body)) = options.pop() else { return none };
            return Stmt::branch(condition, body, none);
        }
        let mut out = Block::new();
        if self.choosing == Choosing::Guarded {
            let is_any_open = Expr::any(options.iter().map(|(condition, _)| condition.clone()));
            let pick = self.choose(options.len() as Value, &mut out);
            let guarded = |(condition, body)| [vec![Stmt::Require(condition)], body].concat();
            let mut cases: Vec<_> = (0..).zip(options.into_iter().map(guarded)).collect();
            let (_, last) = cases.pop().expect("there are several");
            out.extend(Stmt::switch(pick, cases, last));
            return Stmt::branch(is_any_open, out, none);
        }
        let (conditions, bodies): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        let conditions: Vec<_> =
            conditions.into_iter().map(|each| self.copy(each, &mut out)).collect();
        let count = self.copy(Expr::sum(&conditions), &mut out);
        let (skip, mut some) = (self.register(), Block::new());
        some.push(Stmt::Choose(skip, count.clone()));
        for (condition, body) in conditions.into_iter().zip(bodies) {
            let mut turn = Stmt::when(Expr::equal(skip, 0), body);
            turn.push(Stmt::set(skip, Expr::plus(skip, -1)));
            some.extend(Stmt::when(condition, turn));
        }
        out.extend(Stmt::branch(Expr::differ(count, 0), some, none));
        out
    }

    pub fn fail(&mut self, violation: Violation, out: &mut Block) {
        self.frame.trace.impact.may_fail = true;
        if self.frame.retractable {
            let ways = Expr::select(self.is_careful(), 1, 2);
            let pick = self.choose(ways, out);
            let halted = self.slot(Use::Halted(self.frame.object()));
            let retract = vec![self.mark(Mark::Retract), Stmt::set(halted, 1), Stmt::Return];
            out.extend(Stmt::when(Expr::equal(pick, 1), retract));
        }
        out.push(Stmt::Fail(violation));
    }

    pub fn fail_if(&mut self, condition: Expr, violation: Violation, out: &mut Block) {
        if condition.constant() != Some(0) {
            let mut failure = Block::new();
            self.fail(violation, &mut failure);
            out.extend(Stmt::when(condition, failure));
        }
    }

    pub fn reads(&mut self, resource: Resource) {
        self.frame.trace.impact.reads.insert(resource);
    }

    pub fn writes(&mut self, resource: Resource) {
        self.frame.trace.impact.writes.insert(resource);
    }

    /// What is being written commutes with no other branch's action.
    pub fn disrupts(&mut self) {
        self.frame.trace.impact.disrupts = true;
    }

    /// The tracks of the object whose code is being written that have a slot, in the order of the text.
    pub fn tracks_in_use(&self) -> BTreeSet<Track> {
        let track = |(purpose, _): &(Use, SlotId)| match *purpose {
            Use::Track(track) => Some(track),
            _ => None,
        };
        self.uses[self.frame.object()].iter().filter_map(track).collect()
    }
}

impl Frame {
    pub fn object(&self) -> ObjectId {
        self.object.expect("only a condition has no object")
    }
}

impl<T> Default for Codes<T> {
    fn default() -> Self {
        Self { things: Vec::new(), codes: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + std::hash::Hash> Codes<T> {
    pub fn code(&mut self, thing: T) -> Value {
        *self.codes.entry(thing).or_insert_with(|| {
            self.things.push(thing);
            self.things.len() as Value
        })
    }

    pub fn all(&self) -> Vec<(Value, T)> {
        (1..).zip(self.things.iter().copied()).collect()
    }
}
