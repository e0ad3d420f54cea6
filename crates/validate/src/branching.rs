//! Sides with the same runs may still make a choice at different moments. Bisimilar ones do not.
//!
//! The classes of bisimilar states are found by splitting: two states stay together as long as their
//! edges have the same looks and lead to the same classes.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use crate::graph::{Budget, Edge, FIRST, Node, ROOT, Side, Stopped};
use crate::walk::{Fork, Taken, lacking, offers};

/// A shortest run to two states of which one has a step that the other lacks, unless the sides are
/// bisimilar.
pub fn fork(
    ours: &mut dyn Side,
    theirs: &mut dyn Side,
    budget: Budget,
) -> Result<Option<Fork>, Stopped> {
    let graphs = [whole(ours)?, whole(theirs)?];
    let [model_class, text_class] = classes(&graphs, budget)?;
    let mut pairs: IndexMap<(Node, Node), Option<(usize, Taken)>> = IndexMap::new();
    pairs.extend((model_class[ROOT] != text_class[ROOT]).then_some(((ROOT, ROOT), None)));
    let mut at = 0;
    while let Some((&(model, text), _)) = pairs.get_index(at) {
        budget.allows(pairs.len())?;
        let (model_offers, text_offers) = (offers(ours, &[model])?, offers(theirs, &[text])?);
        let only_model = lacking(&model_offers, &text_offers).next();
        let only_text = lacking(&text_offers, &model_offers).next();
        if only_model.is_some() || only_text.is_some() {
            let back = std::iter::successors(pairs[at], |&(before, _)| pairs[before]);
            let mut path: Vec<Taken> = back.map(|(_, taken)| taken).collect();
            path.reverse();
            return Ok(Some(Fork { path, only_model, only_text }));
        }
        for (look, own) in &model_offers {
            let other = &text_offers[look];
            let in_model = |class| own.iter().any(|(_, it)| model_class[it.to] == class);
            let in_text = |class| other.iter().any(|(_, it)| text_class[it.to] == class);
            for (&taken, (_, answer)) in own.iter().flat_map(|a| other.iter().map(move |b| (a, b)))
            {
                if !in_text(model_class[taken.1.to]) || !in_model(text_class[answer.to]) {
                    pairs.entry((taken.1.to, answer.to)).or_insert(Some((at, taken)));
                }
            }
        }
        at += 1;
    }
    Ok(None)
}

/// The edges of each node.
fn whole(side: &mut dyn Side) -> Result<Vec<Rc<[Edge]>>, Stopped> {
    let mut graph = Vec::new();
    let mut nodes = FIRST;
    while graph.len() < nodes {
        let edges = side.edges(graph.len())?;
        nodes = edges.iter().map(|edge| edge.to + 1).fold(nodes, usize::max);
        graph.push(edges);
    }
    Ok(graph)
}

fn classes(graphs: &[Vec<Rc<[Edge]>>; 2], budget: Budget) -> Result<[Vec<usize>; 2], Stopped> {
    let mut classes = graphs.each_ref().map(|graph| vec![0; graph.len()]);
    let mut count = 1;
    loop {
        budget.allows(0)?;
        let mut signatures = IndexSet::new();
        classes = [0, 1].map(|side| {
            let old = &classes[side];
            let split = |(edges, &class): (&Rc<[Edge]>, &usize)| {
                let ways: BTreeSet<_> = edges.iter().map(|it| (it.look, old[it.to])).collect();
                signatures.insert_full((class, ways)).0
            };
            graphs[side].iter().zip(old).map(split).collect()
        });
        if std::mem::replace(&mut count, signatures.len()) == signatures.len() {
            return Ok(classes);
        }
    }
}
