//! The order and the nesting of a sequence diagram, which StarUML keeps only as a picture.

use serde_json::Value;

use super::{Object, class, model, string};
use crate::uml::{ElementId, Node, Repository};

/// Something drawn in an interaction, from height `top` to `bottom`.
struct Shape {
    interaction: ElementId,
    element: ElementId,
    top: i64,
    bottom: i64,
}

/// Gives each message and fragment its height as `top`, and moves it into the operand around it.
pub(super) fn arrange(views: &[&Object], root: ElementId, repository: &mut Repository) {
    let mut shapes: Vec<Shape> =
        views.iter().filter_map(|view| shape(view, repository.node(root))).collect();
    shapes.sort_by_key(|shape| (shape.interaction, shape.top, -shape.bottom));
    let mut moves = Vec::new();
    // The operands that have begun, innermost last, each with the bottom of what it may hold.
    let mut open: Vec<(&Shape, i64)> = Vec::new();
    let mut bottoms = rustc_hash::FxHashMap::default();
    for shape in &shapes {
        while open.last().is_some_and(|(last, bottom)| {
            last.interaction != shape.interaction || *bottom <= shape.top
        }) {
            open.pop();
        }
        let node = repository.node(shape.element);
        if node.is("InteractionOperand") {
            // The last operand reaches to the end of its fragment, whatever height it is given.
            let fragment = node.owner().and_then(|fragment| bottoms.get(&fragment.element));
            open.push((shape, fragment.copied().unwrap_or(shape.bottom)));
            continue;
        }
        bottoms.insert(shape.element, shape.bottom);
        moves.extend(open.last().map(|(operand, _)| (shape.element, operand.element)));
        repository.set_value(shape.element, "top", &shape.top.to_string());
    }
    repository.reown(moves);
}

fn shape(view: &Object, root: Node) -> Option<Shape> {
    let number = |key| view.get(key).and_then(Value::as_f64);
    let (top, height) = match class(view) {
        // `points` is `x:y;x:y`.
        "SeqMessageView" => (string(view, "points")?.split([':', ';']).nth(1)?.parse().ok()?, 0.0),
        "CombinedFragmentView" | "InteractionOperandView" | "InteractionUseView" => {
            (number("top").unwrap_or(0.0), number("height")?)
        }
        _ => return None,
    };
    let node = model(view, root)?;
    let interaction = node.owners().find(|owner| owner.is("Interaction"))?.element;
    let pixel = |height: f64| i64::from(height as i32);
    Some(Shape { interaction, element: node.element, top: pixel(top), bottom: pixel(top + height) })
}
