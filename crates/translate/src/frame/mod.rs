//! What every target starts from: the program, and the checks and fairness of the model as terms.

mod checks;
mod fairness;

use veristate_ir::commands::{
    Command, Commands, Excess, Predicates, Term, TermId, Terms, Unwieldy,
};
use veristate_ir::{Program, Role, SlotId, Storage, lower_for_commands};
use veristate_model::checked::{CheckedModel, Expr, Property, RequirementId, Value};
use veristate_model::map::MapBack;
use veristate_model::{Diagnostic, Sources, Span};

pub use self::checks::Sought;
use self::checks::invariants;
pub use self::fairness::Duty;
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
        self.commands_with_few_ways(Value::MAX)
    }

    /// The same, for one to which a choice among many values costs no more than one among a few.
    pub fn symbolic_commands(&mut self) -> Result<Commands, Refusal> {
        self.commands_with_few_ways(8)
    }

    /// No choice counts for more ways than `widest`.
    fn commands_with_few_ways(&mut self, widest: Value) -> Result<Commands, Refusal> {
        let commands = self.commands()?;
        let ways = |it: &Command| {
            it.choices.iter().fold(1, |ways, it| it.count.min(widest).saturating_mul(ways))
        };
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
