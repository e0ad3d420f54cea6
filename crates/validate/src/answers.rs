//! What the text says of each requirement and check, on the graph of all its states.
//!
//! A text with claims answers by them. One without, such as a net, is asked through the map.

use std::collections::BTreeSet;

use veristate_model::checked::{CheckedModel, EventKind, Expr, ExprKind, Property, Runs};
use veristate_model::run::Snapshot;
use veristate_semantics::{System, SystemState};

use crate::formula::{Formula, Kripke, Operator};
use crate::graph::{Budget, FIRST, Look, ROOT, Stopped};
use crate::questions::{Subject, can_be, invariants_hold};
use crate::text::Claims;
use crate::text_side::TextSide;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Holds,
    Violated,
    /// The text's verdict need not be the model's.
    Doubtful(Doubt),
    /// The claim has no verdict, for this reason.
    Broken(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The verdict rests on a run that may be unfair, or in which time may stand still.
    EndlessRun,
    /// The verdict may rest on a run that only the counted net has.
    ExtraRun,
    /// The formula's automaton is too large.
    TooLarge,
}

pub fn of(
    system: &System,
    side: &mut TextSide,
    budget: Budget,
) -> Result<Vec<(Subject, Answer)>, Stopped> {
    let mut graph = whole(side)?;
    let shown = |node| match side.look_at(node) {
        Some(Look::Step(snapshot, _)) => Some(snapshot),
        _ => None,
    };
    let shown: Vec<_> = (FIRST..side.nodes()).map(shown).collect();
    let mut answers = Vec::new();
    match side.text.claims() {
        Some(claims) => {
            for (subject, claim) in Subject::of_claims(side.text, side.map) {
                budget.allows(0)?;
                let answer = claim.map(|it| by_claim(&it.formula, claims, side, &mut graph));
                let missing = || Answer::Broken("the map names it, but it is not there".to_owned());
                answers.push((subject, answer.unwrap_or_else(missing)));
            }
        }
        None => answers = through_map(system, &shown, &mut graph),
    }
    if side.map.counts_pools() {
        answers.iter_mut().for_each(|(subject, it)| allow_for_extra_runs(system, *subject, it));
    }
    let fits = shown.iter().flatten().all(|it| has_one_state_per_region(system.model(), it));
    if !fits || answers.iter().all(|(subject, _)| *subject != Subject::Regions) {
        answers.retain(|(subject, _)| *subject != Subject::Regions);
        answers.push((Subject::Regions, fits.into()));
    }
    answers.sort_by_key(|(subject, _)| *subject);
    Ok(answers)
}

/// Its states are the nodes from [`FIRST`] on.
fn whole(side: &mut TextSide) -> Result<Kripke, Stopped> {
    let targets = |side: &mut TextSide, node| {
        let is_unfit = matches!(side.look_at(node), Some(Look::Unfit(_)));
        let moves = if is_unfit { Default::default() } else { side.moves(node)? };
        Ok(moves.iter().filter_map(|it| Some(it.to.as_ref().ok()? - FIRST)).collect::<Vec<_>>())
    };
    let mut graph = Kripke { initial: targets(side, ROOT)?, successors: vec![], atoms: vec![] };
    while FIRST + graph.successors.len() < side.nodes() {
        graph.successors.push(targets(side, FIRST + graph.successors.len())?);
    }
    Ok(graph)
}

fn by_claim(formula: &Formula, claims: &dyn Claims, side: &TextSide, graph: &mut Kripke) -> Answer {
    let mut atoms = Vec::new();
    formula.walk(&mut |it| atoms.extend(it.atom()));
    for atom in atoms {
        graph.atoms.resize(graph.atoms.len().max(atom + 1), Vec::new());
        match (FIRST..side.nodes()).map(|node| claims.holds(atom, side.state(node))).collect() {
            Ok(truth) => graph.atoms[atom] = truth,
            Err(why) => return Answer::Broken(why),
        }
    }
    let is_witnessed = |holds| holds == matches!(formula, Formula::Branching(Runs::Some, ..));
    match formula.holds(graph) {
        Ok(holds) if formula.speaks_of_endless_runs() && is_witnessed(holds) => {
            Answer::Doubtful(Doubt::EndlessRun)
        }
        Ok(holds) => holds.into(),
        Err(_) => Answer::Doubtful(Doubt::TooLarge),
    }
}

/// The answers that need no more than what the map shows of each state.
fn through_map(
    system: &System,
    shown: &[Option<Snapshot>],
    graph: &mut Kripke,
) -> Vec<(Subject, Answer)> {
    let model = system.model();
    let states: Vec<_> =
        shown.iter().map(|it| it.as_ref().map(|it| SystemState::showing(model, it))).collect();
    let truth = |condition: &Expr, truth| -> Vec<bool> {
        let at = |it: &Option<_>| {
            it.as_ref().is_some_and(|it| can_be(system, condition, truth, it, None))
        };
        states.iter().map(at).collect()
    };
    let mut answers = Vec::new();
    if model.vertices.values().filter_map(|it| it.state()).any(|it| !it.invariants.is_empty()) {
        let hold = states.iter().flatten().all(|state| invariants_hold(system, state));
        answers.push((Subject::Invariant, hold.into()));
    }
    // An object that waits in a call may have no active state, as if it had terminated.
    let has_calls = model.events.values().any(|it| matches!(it.kind, EventKind::Operation { .. }));
    let is_hidden = |it: &Expr| {
        matches!(it.kind, ExprKind::Happened(_))
            || has_calls && matches!(it.kind, ExprKind::Finished(_))
    };
    for (id, requirement) in model.requirements.iter() {
        let mut needs_more = false;
        for condition in requirement.property.conditions() {
            condition.walk(&mut |it| needs_more |= is_hidden(it));
        }
        let holds = match &requirement.property {
            _ if needs_more => continue,
            Property::Always(claim) => !truth(claim, false).contains(&true),
            Property::Never(claim) => !truth(claim, true).contains(&true),
            Property::Reachable(aim) => truth(aim, true).contains(&true),
            Property::AlwaysReachable(home) => {
                graph.atoms = vec![states.iter().map(Option::is_some).collect(), truth(home, true)];
                let back =
                    Formula::Branching(Runs::Some, Operator::Finally, vec![Formula::Atom(1)]);
                let each = Formula::Implies(Formula::Atom(0).into(), back.into());
                let formula = Formula::Branching(Runs::All, Operator::Globally, vec![each]);
                formula.holds(graph).expect("CTL needs no automaton")
            }
            _ => continue,
        };
        answers.push((Subject::Requirement(id), holds.into()));
    }
    answers
}

/// With more runs, only the absence of a run carries over to the model.
fn allow_for_extra_runs(system: &System, subject: Subject, answer: &mut Answer) {
    let carries_over = match subject {
        Subject::Regions => return,
        Subject::Deadlock => None,
        Subject::Invariant => Some(Answer::Holds),
        Subject::Requirement(id) => match &system.model().requirements[id].property {
            Property::Reachable(_) => Some(Answer::Violated),
            property => property.is_safety().then_some(Answer::Holds),
        },
    };
    if matches!(answer, Answer::Holds | Answer::Violated) && Some(&*answer) != carries_over.as_ref()
    {
        *answer = Answer::Doubtful(Doubt::ExtraRun);
    }
}

pub fn has_one_state_per_region(model: &CheckedModel, snapshot: &Snapshot) -> bool {
    let mut regions = BTreeSet::new();
    snapshot.active.iter().all(|&state| regions.insert(model.vertices[state].container))
}

impl From<bool> for Answer {
    fn from(holds: bool) -> Self {
        if holds { Answer::Holds } else { Answer::Violated }
    }
}
