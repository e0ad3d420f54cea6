//! From the elements of a UML tool's file to drawings.
//!
//! `xmi` and `mdj` each fill a [`Repository`] with elements in the shape and the words of UML 2,
//! so that machines and interactions are read once, here, whichever tool wrote them.

mod comment;
mod declaration;
mod habit;
mod interaction;
mod label;
mod machine;
mod repository;
mod stray;
mod value;

use std::collections::VecDeque;
use std::rc::Rc;

pub(crate) use habit::Habit;
pub(crate) use repository::{ElementId, MAX_DEPTH, Node, Repository, Scope};
use rustc_hash::FxHashSet;

use crate::drawing::Drawing;

/// The machines and interactions of the checked file, then the submachines that they take from
/// other files. One in which nothing is drawn is left out.
pub(crate) fn drawings(mut repository: Repository) -> Vec<Drawing> {
    stray::gather(&mut repository);
    machine::name_points(&mut repository);
    declaration::untype_written_attributes(&mut repository);
    let mut pending: VecDeque<Node> = repository
        .nodes()
        .filter(|node| !node.is_foreign() && (node.is_machine() || node.is("Interaction")))
        .collect();
    let mut seen: FxHashSet<Node> = pending.iter().copied().collect();
    let mut attributes = declaration::Attributes::default();
    let specials = Rc::new(declaration::special_signals(&repository));
    let mut drawings = Vec::new();
    while let Some(node) = pending.pop_front() {
        if !node.is_machine() {
            drawings.extend(interaction::draw(node));
        } else if let Some((drawing, submachines)) = machine::draw(node, &mut attributes, &specials)
        {
            drawings.push(drawing);
            pending.extend(submachines.into_iter().filter(|used| seen.insert(*used)));
        }
    }
    if let Some(first) = drawings.first_mut() {
        first.diagnostics.extend(comment::unclaimed(&repository));
    }
    drawings
}
