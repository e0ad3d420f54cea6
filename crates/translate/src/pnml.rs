//! A place/transition net in PNML (ISO/IEC 15909-2).
//!
//! A net has no comment that survives an editor, so the names of its places are its map back.

use std::collections::BTreeMap;

use veristate_model::map::MapBack;

use crate::frame::Frame;
use crate::layout::{self, Node, Size, Spot};
use crate::lines::Lines;
use crate::names::Names;
use crate::net::{Labels, Net, Place, Pools};
use crate::{Refusal, Source, Translation, xml};

/// How wide and high editors draw a place or a transition.
const NODE: i64 = 40;

/// # Errors
/// If the model has time, or a step that is no command, or the net would be too large.
pub fn pnml(source: Source, pools: Pools) -> Result<Translation, Refusal> {
    let mut frame = Frame::untimed(source, "PNML")?;
    let commands = frame.commands()?;
    let net = Net::of(&frame, &commands, pools)?;
    for id in frame.model.requirements.ids() {
        frame.leave_out(id, "has no place for requirements");
    }
    let mut names = Names::new("net page", '_');
    let labels = Labels::new(&frame, &net, &mut names);

    let mut out = Lines::default();
    out.line(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    out.line("<!--");
    out.indented(|out| out.lines(header(&frame, pools).iter().map(|line| xml::remark(line))));
    out.line("-->");
    out.line(r#"<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">"#);
    out.indented(|out| {
        out.line(r#"<net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet">"#);
        out.indented(|out| {
            out.line(format!("<name><text>{}</text></name>", xml::content(&frame.stem())));
            out.line(r#"<page id="page">"#);
            out.indented(|out| objects(&frame, &net, &labels, out));
            out.line("</page>");
        });
        out.line("</net>");
    });
    out.line("</pnml>");
    Ok(frame.finish(out.finish(), MapBack { entries: labels.entries() }))
}

fn header(frame: &Frame, pools: Pools) -> Vec<String> {
    let mut lines = vec![
        frame.title("PNML"),
        String::new(),
        "Open it in any tool for place/transition nets. The name of a place says what its token"
            .into(),
        "means in the model, and a transition is one whole step of one object. A marking with a"
            .into(),
        "token on (start) or on a (violation) is no state of the model.".into(),
    ];
    lines.extend(pools.caveat());
    lines.extend(frame.omissions());
    lines
}

fn objects(frame: &Frame, net: &Net, labels: &Labels, out: &mut Lines) {
    let titles = net.transitions.iter().map(|it| frame.command_text(it.command).join("; "));
    let titles: Vec<String> = titles.collect();
    let spots = spots(net, labels, &titles);
    let mut node = |kind: &str, id: &str, name: &str, spot: &Spot, marking: Option<String>| {
        let (x, y) = (spot.x + (width(name) / 2), spot.y + NODE / 2);
        out.line(format!(r#"<{kind} id="{id}">"#));
        out.indented(|out| {
            let offset = format!(r#"<graphics><offset x="0" y="{}"/></graphics>"#, NODE * 3 / 4);
            out.line(format!("<name><text>{}</text>{offset}</name>", xml::content(name)));
            out.line(format!(r#"<graphics><position x="{x}" y="{y}"/></graphics>"#));
            out.lines(marking);
        });
        out.line(format!("</{kind}>"));
    };
    for ((place, label), spot) in labels.places.iter().zip(&spots) {
        let marking = |tokens| format!("<initialMarking><text>{tokens}</text></initialMarking>");
        node("place", &label.id, &label.name, spot, net.initial.get(place).map(marking));
    }
    let of_transitions = &spots[labels.places.len()..];
    for ((id, title), spot) in labels.transitions.iter().zip(&titles).zip(of_transitions) {
        node("transition", id, title, spot, None);
    }
    let arcs = net.transitions.iter().zip(&labels.transitions).flat_map(|(transition, id)| {
        let place = |place| &labels.places[place].id;
        let inputs = transition.takes.iter().map(move |(it, &weight)| (place(it), id, weight));
        inputs.chain(transition.gives.iter().map(move |(it, &weight)| (id, place(it), weight)))
    });
    for (number, (source, target, weight)) in (1..).zip(arcs) {
        let arc = format!(r#"<arc id="arc-{number}" source="{source}" target="{target}""#);
        out.line(match weight {
            1 => format!("{arc}/>"),
            _ => format!("{arc}><inscription><text>{weight}</text></inscription></arc>"),
        });
    }
}

/// Those of the places, and then those of the transitions.
fn spots(net: &Net, labels: &Labels, titles: &[String]) -> Vec<Spot> {
    let node = |name: &str, needs| Node {
        size: Size { width: width(name), height: NODE + layout::LETTER.height },
        successors: Vec::new(),
        needs,
    };
    let places = labels.places.iter();
    let mut nodes: Vec<_> = places
        .map(|(it, label)| node(&label.name, (!net.initial.contains_key(it)).into()))
        .collect();
    let numbers: BTreeMap<&Place, usize> = labels.places.keys().zip(0..).collect();
    for (transition, title) in net.transitions.iter().zip(titles) {
        let number = nodes.len();
        transition.takes.keys().for_each(|it| nodes[numbers[it]].successors.push(number));
        let successors = transition.gives.keys().map(|it| numbers[it]).collect();
        nodes.push(Node { successors, ..node(title, transition.takes.len()) });
    }
    layout::arrange(&nodes)
}

/// That of a node with its name centred below it.
fn width(name: &str) -> i64 {
    Size::of_lines([name]).width.max(NODE)
}
