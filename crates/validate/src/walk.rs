//! The walk in lock step.
//!
//! The map shows only part of a state, so one run may leave a side in any of several. The walk
//! therefore pairs sets of states. It goes breadth first, and so the run to a fork is a shortest one.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::graph::{Budget, Edge, Look, Node, ROOT, Side, Stopped};

/// An edge, with its source.
pub type Taken = (Node, Edge);

/// Where the sides part.
pub struct Fork {
    /// The model's edges from the root.
    pub path: Vec<Taken>,
    pub only_model: Option<Taken>,
    pub only_text: Option<Taken>,
}

pub struct Walked {
    pub fork: Option<Fork>,
    /// The first step that only the text has, where it may have more.
    pub extra: Option<Fork>,
    /// Some run leaves a side in one of several states.
    pub had_doubt: bool,
}

/// The sorted states of the model and of the text, with the pair and the look that first led there.
type Pairs = IndexMap<(Vec<Node>, Vec<Node>), (usize, usize)>;

/// The edges out of some states, by their looks.
pub type Offers = BTreeMap<usize, Vec<Taken>>;

/// Compares the runs of the two sides.
pub fn runs(
    ours: &mut dyn Side,
    theirs: &mut dyn Side,
    may_have_more: bool,
    budget: Budget,
) -> Result<Walked, Stopped> {
    let mut walked = Walked { fork: None, extra: None, had_doubt: false };
    let mut pairs = Pairs::from([((vec![ROOT], vec![ROOT]), (0, 0))]);
    let mut at = 0;
    while let Some(((model, text), _)) = pairs.get_index(at) {
        budget.allows(pairs.len())?;
        walked.had_doubt |= model.len() > 1 || text.len() > 1;
        let (model_offers, text_offers) = (offers(ours, model)?, offers(theirs, text)?);
        let only_model = lacking(&model_offers, &text_offers).next();
        let mut only_text: Vec<_> = lacking(&text_offers, &model_offers).collect();
        only_text.sort_by_key(|&(_, edge)| !matches!(theirs.look(edge), Look::Unfit(_)));
        let only_text = only_text.first().copied();
        let is_fault = |(_, edge)| !may_have_more || matches!(theirs.look(edge), Look::Unfit(_));
        let is_fork = only_model.is_some() || only_text.is_some_and(is_fault);
        if is_fork || only_text.is_some() && walked.extra.is_none() {
            let end = only_model.map_or(model[0], |(source, _)| source);
            let fork = Fork { path: path(ours, &pairs, at, end)?, only_model, only_text };
            if is_fork {
                return Ok(Walked { fork: Some(fork), ..walked });
            }
            walked.extra = Some(fork);
        }
        for (look, taken) in &model_offers {
            pairs.entry((targets(taken), targets(&text_offers[look]))).or_insert((at, *look));
        }
        at += 1;
    }
    Ok(walked)
}

pub fn offers(side: &mut dyn Side, sources: &[Node]) -> Result<Offers, Stopped> {
    let mut offers = Offers::new();
    for &source in sources {
        for &edge in side.edges(source)?.iter() {
            offers.entry(edge.look).or_default().push((source, edge));
        }
    }
    Ok(offers)
}

/// An edge for each look that `own` has and `other` has not.
pub fn lacking<'a>(own: &'a Offers, other: &'a Offers) -> impl Iterator<Item = Taken> + 'a {
    own.iter().filter(|(look, _)| !other.contains_key(look)).map(|(_, taken)| taken[0])
}

fn targets(taken: &[Taken]) -> Vec<Node> {
    let mut targets: Vec<Node> = taken.iter().map(|(_, edge)| edge.to).collect();
    targets.sort_unstable();
    targets.dedup();
    targets
}

/// The model's way to `end`, which is one of its states in the pair `at`.
fn path(
    ours: &mut dyn Side,
    pairs: &Pairs,
    mut at: usize,
    mut end: Node,
) -> Result<Vec<Taken>, Stopped> {
    let mut path = Vec::new();
    while at > 0 {
        let (before, look) = pairs[at];
        let ((sources, _), _) = pairs.get_index(before).expect("a pair follows an earlier one");
        let offers = offers(ours, sources)?;
        let taken = offers[&look].iter().find(|(_, edge)| edge.to == end);
        let &(source, edge) = taken.expect("each state of a pair has an edge from the one before");
        path.push((source, edge));
        (at, end) = (before, source);
    }
    path.reverse();
    Ok(path)
}
