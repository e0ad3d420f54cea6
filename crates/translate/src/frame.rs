//! What every target starts from: the program, and the checks and fairness of the model as terms.

use veristate_ir::commands::{
    Answer, Command, Commands, Excess, Predicates, Term, TermId, Terms, Unwieldy,
};
use veristate_ir::{
    ConditionId, Place, Program, Role, RuleId, RuleKind, SlotId, Storage, lower_for_commands,
};
use veristate_model::checked::{
    CheckedModel, Expr, ExprKind, Fairness, ObjectId, Property, RequirementId, Value, VertexId,
};
use veristate_model::map::MapBack;
use veristate_model::{Diagnostic, Sources, Span};

use crate::{Refusal, Source, Translation};

/// How many ways to fill the choices of one command a target may be asked to try.
const MOST_WAYS: Value = 1 << 16;

pub struct Frame<'a> {
    pub model: &'a CheckedModel,
    pub sources: &'a Sources,
    pub span: Span,
    /// The name of the target, for messages.
    pub target: &'static str,
    pub program: Program,
    pub terms: Terms,
    pub predicates: Predicates,
    pub left_out: Vec<Diagnostic>,
    /// Those of the program, in its order.
    conditions: Vec<Expr>,
}

/// A requirement on single states.
#[derive(Clone, Copy)]
pub enum Sought {
    /// It holds if no reachable state has this.
    Breach(TermId),
    /// It holds if one has.
    Aim(TermId),
}

/// An object or a signal of the environment that a fair run does not pass over for ever.
pub struct Duty {
    pub title: String,
    pub rules: Vec<RuleId>,
    /// One of the rules has a step.
    pub enabled: TermId,
    pub is_strong: bool,
}

impl<'a> Frame<'a> {
    pub fn new(source: Source<'a>, target: &'static str) -> Result<Self, Refusal> {
        let Source { model, sources, span } = source;
        let mut conditions: Vec<_> = invariants(model).map(|(_, broken)| broken).collect();
        for requirement in model.requirements.values() {
            conditions.extend(requirement.property.conditions().into_iter().cloned());
            if let Property::Always(claim) = &requirement.property {
                conditions.push(claim.negated());
            }
        }
        let program = lower_for_commands(
            model,
            veristate_ir::Settings { conditions: &conditions, logs: false },
        )?;
        let mut terms = Terms::new(&program);
        let predicates = Predicates::new(&program, &mut terms)
            .map_err(|why| unwieldy(source, &program, target, why))?;
        let left_out = Vec::new();
        Ok(Self { model, sources, span, target, program, terms, predicates, left_out, conditions })
    }

    /// For a target that has no time.
    pub fn untimed(source: Source<'a>, target: &'static str) -> Result<Self, Refusal> {
        let requirements = source.model.requirements.values();
        let bounds: Vec<_> = requirements.filter(|it| it.property.bound().is_some()).collect();
        let is_bound = |span: Span| {
            let holds =
                |it: Span| it.file == span.file && it.start <= span.start && span.end <= it.end;
            bounds.iter().any(|it| holds(it.span))
        };
        match source.model.timed.iter().find(|(_, span)| !is_bound(*span)) {
            Some(&(construct, span)) => Err(Box::new(
                Diagnostic::error(span, format!("`{construct}` needs time, which {target} lacks"))
                    .with_hint("export a timed model with `--to uppaal` or `--to tchecker`"),
            )),
            None => Self::new(source, target),
        }
    }

    pub fn commands(&mut self) -> Result<Commands, Refusal> {
        let source = Source { model: self.model, sources: self.sources, span: self.span };
        Commands::new(&self.program, &self.predicates, &mut self.terms)
            .map_err(|why| unwieldy(source, &self.program, self.target, why))
    }

    /// The same, for a target that tries each way to fill the choices of a command.
    pub fn enumerable_commands(&mut self) -> Result<Commands, Refusal> {
        let commands = self.commands()?;
        let ways =
            |it: &Command| it.choices.iter().fold(1, |ways, it| it.count.saturating_mul(ways));
        let Some(command) =
            commands.start.iter().chain(&commands.steps).find(|it| ways(it) > MOST_WAYS)
        else {
            return Ok(commands);
        };
        // The choices of a scheduler are many and small, and those of `any` few and large.
        let is_wide = command.choices.iter().any(|it| it.count > command.choices.len() as Value);
        let cause = if is_wide { Excess::Values } else { Excess::Ways };
        let source = Source { model: self.model, sources: self.sources, span: self.span };
        Err(unwieldy(
            source,
            &self.program,
            self.target,
            Unwieldy { rule: Some(command.rule), cause },
        ))
    }

    /// The value of each slot, if there is plainly one initial state and no violation at the start.
    pub fn initial_state(&self, commands: &Commands) -> Option<Vec<Value>> {
        let mut slots = self.program.blank();
        for &(slot, value) in &commands.only_start()?.slots {
            slots[slot.0 as usize] = self.terms.as_constant(value)?;
        }
        Some(slots)
    }

    /// Refuses the model if a slot can leave `low..=high`, or one of `terms` can.
    pub fn check_range(
        &self,
        terms: impl IntoIterator<Item = TermId>,
        (low, high): (Value, Value),
    ) -> Result<(), Refusal> {
        let fits = |(least, greatest): (Value, Value)| low <= least && greatest <= high;
        let limit = format!("the range of {}, {low}..{high}", self.target);
        let refusal = match self.program.slots.values().find(|it| !fits((it.low, it.high))) {
            Some(slot) => {
                let span = match (&slot.role, slot.owner) {
                    (Role::Variable(id), _) => self.model.variables[*id].span,
                    (_, owner) => owner.map_or(self.span, |it| self.model.objects[it].span),
                };
                Diagnostic::error(span, format!("the values of `{}` pass {limit}", slot.name))
            }
            None if self.terms.within(terms).iter().all(|&it| fits(self.terms.bounds(it))) => {
                return Ok(());
            }
            None => Diagnostic::error(self.span, format!("a value on the way can pass {limit}")),
        };
        Err(Box::new(refusal.with_hint("give the variables and parameters narrower types")))
    }

    /// A condition of a requirement.
    pub fn answer(&self, condition: &Expr) -> Answer {
        let position = self.conditions.iter().position(|it| it == condition);
        self.predicates.conditions[ConditionId(position.expect("it was lowered") as u32)]
    }

    /// For `always`, `never` and `reachable`. Where a condition has no value, nothing is found.
    pub fn sought(&mut self, id: RequirementId) -> Option<Sought> {
        Some(match &self.model.requirements[id].property {
            Property::Always(claim) => Sought::Breach(self.is_true(&claim.negated())),
            Property::Never(claim) => Sought::Breach(self.is_true(claim)),
            Property::Reachable(aim) => Sought::Aim(self.is_true(aim)),
            _ => return None,
        })
    }

    /// The truth that a condition of a requirement has a value, and is true.
    pub fn is_true(&mut self, condition: &Expr) -> TermId {
        let Answer { holds, fails } = self.answer(condition);
        let has_value = self.terms.not(fails);
        self.terms.all([holds, has_value])
    }

    /// The built-in checks that a state can break, each with the truth that it does.
    pub fn state_checks(&mut self) -> Vec<(&'static str, TermId)> {
        let (has_step, unfinished) = (self.has_step(), self.is_unfinished());
        let no_step = self.terms.not(has_step);
        let mut checks = vec![("deadlock", self.terms.all([no_step, unfinished]))];
        let others =
            [("invariant", self.broken_invariant()), ("range", self.undefined_condition())];
        checks.extend(others.into_iter().filter(|it| it.1 != Terms::FALSE));
        checks
    }

    /// The slots in these terms.
    pub fn reads(&self, terms: impl IntoIterator<Item = TermId>) -> Vec<SlotId> {
        let slot = |it| if let Term::Slot(slot) = self.terms[it] { Some(slot) } else { None };
        self.terms.within(terms).into_iter().filter_map(slot).collect()
    }

    /// Whether a term speaks of the last step.
    pub fn reads_step(&self, term: TermId) -> bool {
        self.reads([term]).iter().any(|&it| self.program.slots[it].storage == Storage::Observed)
    }

    /// Whether a term without choices is true where the slots have these values.
    pub fn holds_in(&self, slots: &[Value], term: TermId) -> bool {
        let leaf =
            |leaf: &Term| if let Term::Slot(slot) = leaf { slots[slot.0 as usize] } else { 0 };
        self.terms.evaluate(term, &leaf, &mut Default::default()) != 0
    }

    /// Some state is active, and its invariant is false.
    pub fn broken_invariant(&mut self) -> TermId {
        let each: Vec<_> = invariants(self.model).map(|(_, it)| self.is_true(&it)).collect();
        self.terms.any(each)
    }

    /// An invariant or a condition of a requirement has no value, which is a `range` violation.
    pub fn undefined_condition(&mut self) -> TermId {
        self.terms.any(self.predicates.conditions.values().map(|it| it.fails))
    }

    pub fn is_active(&mut self, state: VertexId) -> TermId {
        let found = self.program.slots.iter().find_map(|(id, slot)| match &slot.role {
            Role::Region(states) => Some((id, states.iter().position(|&it| it == state)?)),
            _ => None,
        });
        let Some((slot, position)) = found else { return Terms::TRUE };
        let code = position as Value + 1;
        self.terms.between(self.terms.slot(slot), code, code)
    }

    /// The object may not stay as it is for ever: it is suspended, or has an active leaf state that
    /// is not final, `idle` or inside an `idle` state.
    pub fn is_blocked(&mut self, object: ObjectId) -> TermId {
        let read = &mut |terms: &mut Terms, place: &Place| {
            terms.slot(place.slots().next().expect("it reads slots"))
        };
        let suspended = self.terms.of_expr(&self.program.objects[object].suspended, read);
        let waiting = self.waits_inside(self.model.objects[object].root);
        self.terms.any([suspended, waiting])
    }

    fn waits_inside(&mut self, state: VertexId) -> TermId {
        let model = self.model;
        let mut cases = Vec::new();
        for inner in self.substates(state) {
            if self.never_rests(inner) {
                cases.push(self.is_active(inner));
            } else if model.vertices[inner].state().is_some_and(|it| !it.idle) {
                let below: Vec<_> = self.substates(inner).map(|it| self.is_active(it)).collect();
                let has_substate = self.terms.any(below);
                let is_leaf = self.terms.not(has_substate);
                let parts = [self.is_active(inner), self.waits_inside(inner)];
                let waits = self.terms.any([is_leaf, parts[1]]);
                cases.push(self.terms.all([parts[0], waits]));
            }
        }
        let is_idle = model.vertices[state].state().is_some_and(|it| it.idle);
        self.terms.any(cases.into_iter().filter(|_| !is_idle))
    }

    /// Neither the state nor any inside it is final or `idle`.
    fn never_rests(&self, state: VertexId) -> bool {
        self.model.vertices[state].state().is_some_and(|it| !it.idle)
            && self.substates(state).all(|it| self.never_rests(it))
    }

    fn substates(&self, state: VertexId) -> impl Iterator<Item = VertexId> + use<'a> {
        let model = self.model;
        let inside =
            model.vertices[state].regions().iter().flat_map(|&it| &model.regions[it].vertices);
        inside.copied().filter(|&it| model.vertices[it].pseudostate().is_none())
    }

    /// Some object is blocked. A state with this and no step is a deadlock.
    pub fn is_unfinished(&mut self) -> TermId {
        let each: Vec<_> = self.model.objects.ids().map(|it| self.is_blocked(it)).collect();
        self.terms.any(each)
    }

    /// Some rule has a step, whatever the clocks say.
    pub fn has_step(&mut self) -> TermId {
        let outside = self.program.rules.iter().filter(|(_, rule)| !rule.kind.holds_time_still());
        let others: Vec<_> = outside.map(|(id, _)| self.predicates.enabled[id]).collect();
        self.terms.any([self.predicates.busy].into_iter().chain(others))
    }

    /// In an untimed model, a run may stay here for ever: all steps are the environment's, and none
    /// is `fair`.
    pub fn may_stay(&mut self) -> TermId {
        let fair = self.fair_signals().into_iter().map(|duty| duty.enabled);
        let must_move = self.terms.any([self.predicates.busy].into_iter().chain(fair));
        self.terms.not(must_move)
    }

    /// The rules by which an object moves of itself.
    pub fn own_rules(&self, object: ObjectId) -> Vec<RuleId> {
        let rules = self.program.rules.iter();
        let own = rules.filter(|(_, it)| it.object == object && it.kind.holds_time_still());
        own.map(|(id, _)| id).collect()
    }

    /// The object has a step of its own.
    pub fn is_busy(&mut self, object: ObjectId) -> TermId {
        let each = self.own_rules(object).into_iter().map(|it| self.predicates.enabled[it]);
        self.terms.any(each)
    }

    /// Each can have a step.
    pub fn duties(&mut self) -> Vec<Duty> {
        let (model, mut duties) = (self.model, Vec::new());
        let fairness = model.options.fairness;
        for (id, object) in model.objects.iter().filter(|_| fairness != Fairness::None) {
            duties.push(Duty {
                title: object.name.clone(),
                rules: self.own_rules(id),
                enabled: self.is_busy(id),
                is_strong: fairness == Fairness::Strong,
            });
        }
        duties.extend(self.fair_signals());
        duties.retain(|duty| duty.enabled != Terms::FALSE);
        duties
    }

    fn fair_signals(&self) -> Vec<Duty> {
        let is_fair =
            |kind| matches!(kind, RuleKind::Environment(it) if self.model.environment[it].fair);
        let rules = self.program.rules.iter().filter(|(_, rule)| is_fair(rule.kind));
        let duty = |(id, _)| Duty {
            title: self.rule_title(id),
            rules: vec![id],
            enabled: self.predicates.enabled[id],
            is_strong: false,
        };
        rules.map(duty).collect()
    }

    /// The slots that make up a state.
    pub fn stored(&self) -> Vec<SlotId> {
        let slots = self.program.slots.iter();
        let stored =
            slots.filter(|(_, it)| it.storage == Storage::Stored && it.role != Role::ClockChange);
        stored.map(|(id, _)| id).collect()
    }

    /// The slots that say what the last step did.
    pub fn observed(&self) -> Vec<SlotId> {
        let slots = self.program.slots.iter();
        slots.filter(|(_, it)| it.storage == Storage::Observed).map(|(id, _)| id).collect()
    }

    /// Lists a requirement as one that the text does not state. `why` follows the target's name.
    pub fn leave_out(&mut self, id: RequirementId, why: &str) {
        let requirement = &self.model.requirements[id];
        let message = format!("the requirement `{}`, as {} {why}", requirement.name, self.target);
        self.left_out.push(Diagnostic::warning(requirement.span, message));
    }

    /// The same for a built-in check. `why` follows its id.
    pub fn leave_out_check(&mut self, check: &str, why: &str) {
        self.left_out
            .push(Diagnostic::warning(self.span, format!("the check `{check}`, which {why}")));
    }

    /// Lists a requirement whose form the target lacks.
    pub fn leave_out_form(&mut self, id: RequirementId) {
        self.leave_out(
            id,
            &format!("cannot say `{}`", self.model.requirements[id].property.form()),
        );
    }

    pub fn finish(self, text: String, map: MapBack) -> Translation {
        Translation { text, map, left_out: self.left_out }
    }
}

/// For each invariant, its state and the condition that it is broken.
fn invariants(model: &CheckedModel) -> impl Iterator<Item = (VertexId, Expr)> {
    model.vertices.iter().flat_map(|(id, vertex)| {
        vertex.state().into_iter().flat_map(|state| &state.invariants).map(move |invariant| {
            let active = Expr::truth(ExprKind::In(id), invariant.span);
            (
                id,
                Expr::truth(
                    ExprKind::And(vec![active, invariant.condition.negated()]),
                    invariant.span,
                ),
            )
        })
    })
}

fn unwieldy(source: Source, program: &Program, target: &str, why: Unwieldy) -> Refusal {
    let object = why.rule.map(|rule| &source.model.objects[program.rules[rule].object]);
    let what = object.map_or("a condition".to_owned(), |it| format!("a step of `{}`", it.name));
    let (fault, hint) = match why.cause {
        Excess::Loop => (
            "goes round a loop with no bound that could be found",
            "put a state on the loop, narrow the types that it counts with, or export `--to promela`",
        ),
        Excess::Ways => (
            "can go too many ways",
            "try `--option regions=ordered`, or export `--to promela`, which has sequential code",
        ),
        Excess::Values => {
            ("depends on a choice among too many values", "give `any` a narrower type")
        }
    };
    let message = format!("{what} {fault}, so it cannot be written in {target}");
    Box::new(Diagnostic::error(object.map_or(source.span, |it| it.span), message).with_hint(hint))
}
