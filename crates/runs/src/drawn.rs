//! States and transitions as they are drawn: all copies of one, in several objects or submachine
//! states, go by the first.

use rustc_hash::FxHashMap;
use veristate_model::Span;
use veristate_model::arena::{Id, IdMap};
use veristate_model::checked::{CheckedModel, TransitionId, VertexId};

pub fn vertices(model: &CheckedModel) -> IdMap<VertexId, VertexId> {
    first_copies(model.vertices.iter().map(|(id, it)| (id, it.span, it.subject.as_str())))
}

pub fn transitions(model: &CheckedModel) -> IdMap<TransitionId, TransitionId> {
    first_copies(model.transitions.iter().map(|(id, it)| (id, it.span, it.subject.as_str())))
}

fn first_copies<'m, I: Id>(all: impl Iterator<Item = (I, Span, &'m str)>) -> IdMap<I, I> {
    let mut first = FxHashMap::default();
    all.map(|(id, span, subject)| *first.entry((span, subject)).or_insert(id)).collect()
}
