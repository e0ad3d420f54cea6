//! The conditions that both sides are asked in each state.
//!
//! Where a claim of the text has the shape of the requirement that it states, its atoms must be
//! that requirement's conditions. Any other claim is judged by its verdict alone.

use veristate_model::checked::{CheckedModel, Expr, Property, RequirementId, Runs, Value};
use veristate_model::map::{Entry, MapBack, ONE_STATE_PER_REGION};
use veristate_semantics::{Story, System, SystemState};

use crate::formula::{Formula, Operator};
use crate::text::{Claim, Claims, Text};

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
    claims: Option<&'a dyn Claims>,
    asked: Vec<Question<'a>>,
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
}

impl Subject {
    /// The id of [`Subject::Regions`] in maps and reports.
    pub const REGIONS: &str = ONE_STATE_PER_REGION;

    /// The subjects that the map names, each with its claim unless the text lacks it.
    pub(crate) fn of_claims<'t>(
        text: &'t dyn Text,
        map: &MapBack,
    ) -> Vec<(Self, Option<&'t Claim>)> {
        let claims = text.claims().map_or(&[][..], Claims::all);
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
        let mut questions = Self { claims: text.claims(), asked: Vec::new(), deadlock: None };
        for (subject, claim) in Subject::of_claims(text, map) {
            let Some(Claim { formula, .. }) = claim else { continue };
            let always = formula.atom_under(Runs::All, Operator::Globally);
            let found = match subject {
                Subject::Requirement(id) => conditions(&model.requirements[id].property, formula),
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
        let asked = self.asked.iter().map(|it| it.subject);
        let mut subjects: Vec<_> =
            self.deadlock.map(|_| Subject::Deadlock).into_iter().chain(asked).collect();
        subjects.dedup();
        subjects
    }

    pub fn of_model(
        &self,
        system: &System,
        state: &SystemState,
        story: &Story,
    ) -> Vec<(Subject, bool)> {
        let can_be = |it: &Expr, truth| can_be(system, it, truth, state, Some(story));
        let answer = |question: &Question| match question.condition {
            Condition::Surely(condition) => !can_be(condition, false),
            Condition::Possibly(condition) => can_be(condition, true),
            Condition::InvariantsHold => invariants_hold(system, state),
        };
        self.asked.iter().map(|it| (it.subject, answer(it))).collect()
    }

    pub fn of_text(&self, state: &[Value]) -> Result<Vec<(Subject, bool)>, String> {
        let Some(claims) = self.claims else { return Ok(Vec::new()) };
        let answer =
            |it: &Question| Ok((it.subject, claims.holds(it.atom, state)? == it.is_positive));
        self.asked.iter().map(answer).collect()
    }

    pub fn is_deadlock(&self, state: &[Value]) -> bool {
        self.claims.zip(self.deadlock).is_some_and(|(it, atom)| it.holds(atom, state) != Ok(true))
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
    use Condition::{Possibly, Surely};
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
