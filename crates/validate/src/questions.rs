//! The conditions that both sides are asked in each state.
//!
//! Where a claim of the text has the shape of the requirement that it states, its atoms must be
//! that requirement's conditions, and its observer must keep step with ours. Any other claim is judged by its verdict alone.

use veristate_model::checked::{CheckedModel, Expr, Property, RequirementId, Runs, Value};
use veristate_model::map::{Entry, MapBack, ONE_STATE_PER_REGION};
use veristate_semantics::{Story, System, SystemState};

use crate::formula::{Formula, Operator};
use crate::observer::{Memory, Observer};
use crate::text::{Claim, Text};

/// What a claim speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Deadlock,
    Invariant,
    /// No region has two active states.
    Regions,
    Requirement(RequirementId),
}

pub struct Questions<'a> {
    text: &'a dyn Text,
    asked: Vec<Question<'a>>,
    observers: Vec<(Subject, Observer<'a>)>,
    /// The atom that is false in a deadlock.
    pub deadlock: Option<usize>,
}

struct Question<'a> {
    subject: Subject,
    atom: usize,
    /// Whether the atom is the condition, or its negation.
    is_positive: bool,
    condition: Condition<'a>,
}

enum Condition<'a> {
    /// It is true, however its `?` go.
    Surely(&'a Expr),
    Possibly(&'a Expr),
    InvariantsHold,
    /// It is true in each state of the model.
    Proper,
}

impl Subject {
    /// The id of [`Subject::Regions`] in maps and reports.
    pub const REGIONS: &str = ONE_STATE_PER_REGION;

    /// The subjects that the map names, each with its claim unless the text lacks it.
    pub(crate) fn of_claims<'t>(
        text: &'t dyn Text,
        map: &MapBack,
    ) -> Vec<(Self, Option<&'t Claim>)> {
        let claims = text.claims().map_or(&[][..], |it| it.all());
        let stated = |entry: &Entry| {
            let (name, subject) = match entry {
                Entry::Requirement { name, id } => (name, Subject::Requirement(*id)),
                Entry::Check { name, check } => match check.as_str() {
                    "deadlock" => (name, Subject::Deadlock),
                    "invariant" => (name, Subject::Invariant),
                    Self::REGIONS => (name, Subject::Regions),
                    _ => return None,
                },
                _ => return None,
            };
            Some((subject, claims.iter().find(|claim| claim.name == *name)))
        };
        map.entries.iter().filter_map(stated).collect()
    }
}

impl<'a> Questions<'a> {
    pub fn new(model: &'a CheckedModel, text: &'a dyn Text, map: &MapBack) -> Self {
        let mut questions = Self { text, asked: Vec::new(), observers: Vec::new(), deadlock: None };
        for (subject, claim) in Subject::of_claims(text, map) {
            let Some(claim @ Claim { formula, .. }) = claim else { continue };
            let always = formula.atom_under(Runs::All, Operator::Globally);
            let found = match subject {
                Subject::Requirement(id) => {
                    let property = &model.requirements[id].property;
                    questions
                        .observers
                        .extend(Observer::new(property, claim).map(|it| (subject, it)));
                    conditions(property, formula)
                }
                Subject::Invariant => always.map(|it| vec![(it, true, Condition::InvariantsHold)]),
                Subject::Deadlock => {
                    questions.deadlock = always;
                    None
                }
                Subject::Regions => None,
            };
            let question =
                |(atom, is_positive, condition)| Question { subject, atom, is_positive, condition };
            questions.asked.extend(found.into_iter().flatten().map(question));
        }
        questions
    }

    pub fn subjects(&self) -> Vec<Subject> {
        let asked =
            self.asked.iter().map(|it| it.subject).chain(self.observers.iter().map(|it| it.0));
        let mut subjects: Vec<_> =
            self.deadlock.map(|_| Subject::Deadlock).into_iter().chain(asked).collect();
        subjects.dedup();
        subjects
    }

    /// For each observer, before the start.
    pub fn first_memories(&self) -> Vec<Memory> {
        self.observers.iter().map(|(_, it)| it.first()).collect()
    }

    pub fn after_delay(&self, memories: &[Memory], length: Value) -> Vec<Memory> {
        let pairs = self.observers.iter().zip(memories);
        pairs.map(|((_, observer), &memory)| observer.after_delay(memory, length)).collect()
    }

    /// The answers after a step, past which it takes the `memories`.
    pub fn of_model(
        &self,
        memories: &mut [Memory],
        system: &System,
        state: &SystemState,
        story: &Story,
    ) -> Vec<(Subject, Value)> {
        let can_be = |it: &Expr, truth| can_be(system, it, truth, state, Some(story));
        let answer = |question: &Question| match question.condition {
            Condition::Surely(condition) => !can_be(condition, false),
            Condition::Possibly(condition) => can_be(condition, true),
            Condition::InvariantsHold => invariants_hold(system, state),
            Condition::Proper => true,
        };
        let mut answers: Vec<_> =
            self.asked.iter().map(|it| (it.subject, answer(it).into())).collect();
        for ((subject, observer), memory) in self.observers.iter().zip(memories) {
            let reading;
            (*memory, reading) = observer.after_step(*memory, system, state, story);
            answers.extend(reading.map(|it| (*subject, it)));
        }
        answers
    }

    pub fn of_text(&self, state: &[Value]) -> Result<Vec<(Subject, Value)>, String> {
        let mut answers = Vec::new();
        let Some(claims) = self.text.claims() else { return Ok(answers) };
        for it in &self.asked {
            answers.push((it.subject, (claims.holds(it.atom, state)? == it.is_positive).into()));
        }
        for (subject, observer) in &self.observers {
            answers.extend(observer.of_text(self.text, claims, state)?.map(|it| (*subject, it)));
        }
        Ok(answers)
    }

    pub fn is_deadlock(&self, state: &[Value]) -> bool {
        self.text
            .claims()
            .zip(self.deadlock)
            .is_some_and(|(it, atom)| it.holds(atom, state) != Ok(true))
    }
}

pub fn can_be(
    system: &System,
    condition: &Expr,
    truth: bool,
    state: &SystemState,
    last: Option<&Story>,
) -> bool {
    system.evaluate(condition, state, last).contains(&Ok(truth.into()))
}

pub fn invariants_hold(system: &System, state: &SystemState) -> bool {
    let active = system.model().vertices.iter().filter(|&(id, _)| system.is_active(state, id));
    let mut invariants = active.filter_map(|(_, it)| it.state()).flat_map(|it| &it.invariants);
    !invariants.any(|it| can_be(system, &it.condition, false, state, None))
}

/// Each atom of `formula`, with the condition of `property` that it stands for.
fn conditions<'a>(
    property: &'a Property,
    formula: &Formula,
) -> Option<Vec<(usize, bool, Condition<'a>)>> {
    use Condition::{Possibly, Proper, Surely};
    use Operator::{Finally, Globally};
    let only = |runs, operator, is_positive, condition| {
        Some(vec![(formula.atom_under(runs, operator)?, is_positive, condition)])
    };
    match property {
        Property::Always(claim) => only(Runs::All, Globally, true, Surely(claim)),
        Property::Never(claim) => only(Runs::All, Globally, false, Possibly(claim)),
        Property::Reachable(aim) => only(Runs::Some, Finally, true, Possibly(aim)),
        Property::Eventually(aim) => only(Runs::All, Finally, true, Possibly(aim)),
        Property::PossiblyAlways(claim) => only(Runs::Some, Globally, true, Possibly(claim)),
        Property::AlwaysReachable(home) | Property::Repeatedly(home) => {
            let runs =
                if matches!(property, Property::Repeatedly(_)) { Runs::All } else { Runs::Some };
            let (premise, back) = match formula.under(Runs::All, Globally)? {
                Formula::Implies(premise, back) => (Some(premise.atom()?), &**back),
                back => (None, back),
            };
            let home = (back.atom_under(runs, Finally)?, true, Possibly(home));
            Some(premise.map(|it| (it, true, Proper)).into_iter().chain([home]).collect())
        }
        Property::LeadsTo(premise, aim) => {
            let Formula::Implies(left, right) = formula.under(Runs::All, Globally)? else {
                return None;
            };
            let (left, right) = (left.atom()?, right.atom_under(Runs::All, Finally)?);
            Some(vec![(left, true, Possibly(premise)), (right, true, Possibly(aim))])
        }
        _ => None,
    }
}
