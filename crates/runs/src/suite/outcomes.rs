//! Every outcome that the model allows at each step of a test.
//!
//! A test sees neither pools, history nor timers. So a step begins in every state that looks like the
//! outcome before it, and not only in the one that the planned run is in.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use veristate_model::run::Snapshot;
use veristate_semantics::System;

use super::moves::{Move, Moves, extend_log, seen, settle};
use super::{Action, Outcome, Step, Test};
use crate::TooLarge;
use crate::closure::{Ledger, Reach, Way};
use crate::graph::{Edge, Graph, NodeId};

/// The test that follows a run. It ends early at a step with too many outcomes.
pub fn along(moves: &mut Moves, run: &[Rc<Move>]) -> Test {
    let mut ways = Vec::new();
    let step = |taken: &Rc<Move>| {
        let wanted = (moves.seen_after(taken), taken.log.clone());
        Some(Step {
            outcomes: outcomes(&mut moves.graph, &mut ways, taken, &wanted).ok()?,
            action: taken.action.clone(),
            assumed: taken.assumed.clone(),
            covers: taken.goals.iter().filter_map(|&goal| moves.goals.item(goal)).collect(),
        })
    };
    run.iter().map_while(step).collect()
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Shown {
    log: Vec<String>,
    assumed_away: bool,
}

/// The system in which the conditions in prose go as a step wants them to, if it wants any.
struct Assuming<'m>(Option<System<'m>>);

impl Ledger for Assuming<'_> {
    type Key = Shown;
    const MERGES: bool = true;

    fn book(
        &mut self,
        graph: &Graph,
        from: Option<NodeId>,
        edge: &Edge,
        way: &mut Way<Shown>,
    ) -> Result<(), TooLarge> {
        if let (Some(system), Some(cause)) = (&self.0, &edge.cause) {
            let steps = match from {
                Some(from) => system.steps_of(graph.state(from), cause, &mut || true),
                None => Some(system.initial_steps()),
            };
            let mut same = steps.iter().flatten().filter(|it| it.story.log == edge.story.log);
            way.key.assumed_away |=
                !same.any(|it| it.outcome.as_ref() == Ok(graph.state(way.node)));
        }
        extend_log(&mut way.key.log, edge)
    }
}

/// The outcomes of a move from any of `ways`, which become those that show the `wanted` one.
fn outcomes(
    graph: &mut Graph,
    ways: &mut Vec<Way<Shown>>,
    taken: &Move,
    wanted: &(Snapshot, Vec<String>),
) -> Result<Vec<Outcome>, TooLarge> {
    let assuming =
        (!taken.assumed.is_empty()).then(|| graph.system.clone().assuming(&taken.assumed));
    let mut ledger = Assuming(assuming);
    let begun = match &taken.action {
        Action::Start => Reach::start(graph, &mut ledger)?,
        Action::Wait(_) => Reach::from(std::mem::take(ways)),
        Action::Send(object, message) => {
            let post = |way: Way<Shown>| {
                let state = graph.system.post(graph.state(way.node), *object, message.clone());
                Some(Way { node: graph.beside(way.node, state.ok()?), ..way })
            };
            Reach::from(Vec::from_iter(ways.drain(..).filter_map(post)))
        }
    };
    let (mut all, mut next) = (BTreeMap::new(), BTreeSet::new());
    for way in settle(graph, &mut ledger, &taken.action, begun)?.1 {
        let shown = (seen(graph, way.node), way.key.log);
        if shown == *wanted {
            next.insert(Way { key: Shown::default(), ..way });
        }
        *all.entry((shown != *wanted, shown)).or_insert(true) &= way.key.assumed_away;
    }
    assert!(!next.is_empty(), "the run of a test is a run of the model");
    *ways = next.into_iter().collect();
    let outcome = |((_, (snapshot, log)), assumed_away)| Outcome { snapshot, log, assumed_away };
    Ok(all.into_iter().map(outcome).collect())
}
