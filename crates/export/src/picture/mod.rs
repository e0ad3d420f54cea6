//! A model as a PlantUML or Mermaid state diagram.
//!
//! A machine is split in two: what the picture shows, and the rest, which goes into `veristate:`
//! comments in the same nesting. The reader merges the two by name. The diagram is marked `exact`,
//! so that it is read as a model and not as a sketch.

mod arrows;
mod draw;
mod notation;
mod rest;
mod tree;

pub use notation::Notation;
use veristate_model::syntax::{File, Item};

use self::arrows::Arrows;
use self::tree::Tree;
use crate::remarks::Remarks;
use crate::{Part, settings, vsm};

/// A model, with what is decided about its picture.
struct Plan<'a> {
    notation: Notation,
    tree: Tree<'a>,
    arrows: Arrows,
}

pub(crate) fn write(part: &Part, notation: Notation) -> Result<String, String> {
    let tree = Tree::new(part.model, notation)?;
    let mut remarks = Remarks::new(part.remarks);
    let arrows = Arrows::new(&tree, notation, &mut remarks);
    let plan = Plan { notation, tree, arrows };

    let mut machines = plan.tree.machines.iter();
    let items = part.model.items.iter().filter_map(|item| match item {
        Item::Machine(machine) => {
            plan.rest_of_machine(machine, *machines.next()?).map(Item::Machine)
        }
        item => Some(item.clone()),
    });
    let rest = vsm::file(&File { items: items.collect() }, &[]);
    let settings = std::iter::once("exact".to_owned()).chain(settings::comments(part));
    let comments =
        settings.chain(rest.lines().map(str::to_owned)).map(|line| notation.comment(&line));

    let mut lines = plan.draw(&mut remarks);
    lines.push(String::new());
    lines.extend(comments);
    Ok(notation.document(plan.tree.title(), &lines))
}
