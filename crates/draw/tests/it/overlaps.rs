//! What is wrong with a layout, measured from its geometry alone.

use veristate_draw::figure::{Figure, VertexId};
use veristate_draw::geometry::{Point, Rect};
use veristate_draw::{Layout, Text};

pub fn faults(figure: &Figure, layout: &Layout) -> Vec<String> {
    let name = |vertex: VertexId| format!("`{}`", figure.vertices[vertex].name);
    let holds = |outer, inner| figure.ancestry(inner).any(|it| it == outer);
    let mut faults = Vec::new();
    for (id, shape) in layout.shapes.iter() {
        for (other, rect) in
            layout.shapes.iter().map(|it| (it.0, it.1.rect)).filter(|it| it.0 != id)
        {
            let is_on_border = figure.vertices[id].container.is_none()
                && figure.vertices[id].parent == Some(other);
            let is_sound = match (holds(other, id), holds(id, other)) {
                _ if is_on_border => [rect.y, rect.bottom()].contains(&shape.rect.centre().y),
                (true, _) => contains(rect, shape.rect),
                (_, inside) => inside || !overlap(rect, shape.rect),
            };
            faults.extend((!is_sound).then(|| format!("{} lies on {}", name(id), name(other))));
        }
    }

    // Each text, with the vertex that it belongs to.
    let of_shapes = layout.shapes.iter().flat_map(|(id, shape)| {
        let texts = shape.title.iter().chain(&shape.lines).chain(&shape.region_names);
        texts.map(move |text| (text, Some(id)))
    });
    let labels = layout.routes.values().flat_map(|route| &route.label).map(|label| (label, None));
    let texts: Vec<(&Text, Option<VertexId>)> = of_shapes.chain(labels).collect();
    let words = |text: &Text| format!("{:?}", text.lines.first().map(|line| &line.words));
    for (index, &(text, owner)) in texts.iter().enumerate() {
        for (other, _) in texts[..index].iter().filter(|it| overlap(it.0.rect, text.rect)) {
            faults.push(format!("{} lies on {}", words(text), words(other)));
        }
        for (id, shape) in layout.shapes.iter().filter(|it| overlap(it.1.rect, text.rect)) {
            let may_hold = owner == Some(id) || !figure.vertices[id].regions.is_empty();
            if !(may_hold && contains(shape.rect, text.rect)) {
                faults.push(format!("{} lies on {}", words(text), name(id)));
            }
        }
    }

    for (id, route) in layout.routes.iter() {
        let arrow = &figure.arrows[id];
        let called = format!("{} -> {}", name(arrow.source), name(arrow.target));
        for (end, point) in [(arrow.source, route.path.first()), (arrow.target, route.path.last())]
        {
            if !point.is_some_and(|&it| touches(layout.shapes[end].rect, it)) {
                faults.push(format!("{called} does not meet {}", name(end)));
            }
        }
        for stretch in route.path.windows(2).map(|pair| between(pair[0], pair[1])) {
            for (text, _) in texts.iter().filter(|it| overlap(it.0.rect, stretch)) {
                faults.push(format!("{called} runs through {}", words(text)));
            }
            let crossed = layout.shapes.iter().filter(|it| overlap(it.1.rect, stretch));
            for (vertex, _) in
                crossed.filter(|it| !holds(it.0, arrow.source) && !holds(it.0, arrow.target))
            {
                faults.push(format!("{called} runs through {}", name(vertex)));
            }
        }
    }
    faults
}

fn between(one: Point, other: Point) -> Rect {
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    Rect { x, y, width: (one.x - other.x).abs(), height: (one.y - other.y).abs() }
}

fn overlap(one: Rect, other: Rect) -> bool {
    one.x < other.right()
        && other.x < one.right()
        && one.y < other.bottom()
        && other.y < one.bottom()
}

fn contains(outer: Rect, inner: Rect) -> bool {
    outer.x <= inner.x
        && outer.y <= inner.y
        && inner.right() <= outer.right()
        && inner.bottom() <= outer.bottom()
}

/// On the border, or as far inside it as the rim of a circle or a diamond may lie.
fn touches(rect: Rect, point: Point) -> bool {
    let depths =
        [point.x - rect.x, rect.right() - point.x, point.y - rect.y, rect.bottom() - point.y];
    depths.into_iter().min().is_some_and(|depth| (0..=8).contains(&depth))
}
