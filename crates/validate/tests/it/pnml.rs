use veristate_semantics::System;
use veristate_validate::pnml::Net;
use veristate_validate::{Answer, Comparison, Look, Relation, Stopped, Subject, compare};

use crate::{FILE, LAMP, assert_equivalent, compared, difference, edited, model};

/// Each place is its id and its name, and the first has the token. Each arc is its two ends.
fn net(places: &[(&str, &str)], transitions: &[&str], arcs: &str) -> String {
    let place = |(at, (id, name)): (usize, &(&str, &str))| {
        let marking =
            format!("<initialMarking><text>{}</text></initialMarking>", u8::from(at == 0));
        format!(r#"<place id="{id}"><name><text>{name}</text></name>{marking}</place>"#)
    };
    let arc = |ends: &str| {
        let (source, target) = ends.split_once('>').unwrap();
        format!(r#"<arc id="{source}-{target}" source="{source}" target="{target}"/>"#)
    };
    let objects: String = (places.iter().enumerate().map(place))
        .chain(transitions.iter().map(|id| format!(r#"<transition id="{id}"/>"#)))
        .chain(arcs.split(' ').map(arc))
        .collect();
    format!(r#"<pnml><net id="n" type="ptnet"><page id="p">{objects}</page></net></pnml>"#)
}

const STATES: [(&str, &str); 2] = [("off", "Lamp.Off"), ("on", "Lamp.On")];
const ARCS: &str = "off>up up>on on>down down>off";

fn beside(source: &str, text: &str) -> Comparison {
    let (model, net) = (model(source), Net::read(FILE, text).unwrap());
    compared(&model, &net, &net.map(&model).unwrap())
}

#[test]
fn a_net_is_asked_the_requirements_through_its_names() {
    let comparison = beside(LAMP, &net(&STATES, &["up", "down"], ARCS));
    assert_equivalent(&comparison);
    assert!(matches!(
        comparison.answers[..],
        [(Subject::Regions, Answer::Holds), (Subject::Requirement(_), Answer::Holds)]
    ));
}

#[test]
fn a_net_without_a_bound_is_caught_at_its_first_wrong_step() {
    let text = net(&STATES, &["up", "down"], "up>on on>down down>off");
    let found = difference(beside(LAMP, &text));
    assert_eq!(found.run.steps.len(), 1);
    assert!(matches!(found.only_text, Some((name, Look::Step(..))) if name == "up"));
}

#[test]
fn a_hidden_place_without_a_bound_gives_no_result() {
    let places = [STATES[0], STATES[1], ("count", "")];
    let text = net(&places, &["up", "down"], &format!("{ARCS} up>count"));
    let (model, net) = (model(LAMP), Net::read(FILE, &text).unwrap());
    let moves = std::cell::RefCell::new(0..1000);
    let go_on = || moves.borrow_mut().next().is_some();
    let comparison = compare(&System::new(&model), &net, &net.map(&model).unwrap(), &go_on);
    assert!(matches!(comparison.relation, Relation::Unknown(Stopped::ByCaller)));
}

#[test]
fn a_choice_that_is_made_too_early_differs_though_the_runs_are_the_same() {
    let fork = "signal go, left, right
        machine M {
          initial -> A
          state A
          state B
          state L
          state R
          A -> B : go
          B -> L : left
          B -> R : right
        }";
    let places = [("a", "M.A"), ("b1", "M.B"), ("b2", "M.B"), ("l", "M.L"), ("r", "M.R")];
    let arcs = "a>go1 go1>b1 a>go2 go2>b2 b1>left left>l b2>right right>r";
    let found = difference(beside(fork, &net(&places, &["go1", "go2", "left", "right"], arcs)));
    assert_eq!(found.run.steps.len(), 2);
    assert!(found.only_model.is_some());

    let late = format!("{arcs} b1>right1 right1>r b2>left2 left2>l");
    let transitions = ["go1", "go2", "left", "right", "right1", "left2"];
    assert_equivalent(&beside(fork, &net(&places, &transitions, &late)));
}

#[test]
fn what_is_no_plain_net_is_refused() {
    let text = net(&STATES, &["up", "down"], ARCS);
    let cases = [
        (r#"target="on""#, r#"target="gone""#, "`up` and `gone` are not a place and a transition"),
        (
            r#"target="on"/>"#,
            r#"target="on"><type value="inhibitor"/></arc>"#,
            "`type` is not read here",
        ),
        ("ptnet", "symmetricnet", "this is not a place/transition net"),
        (r#"id="down""#, r#"id="up""#, "the id `up` is used twice"),
        ("<text>1<", "<text>-1<", "its `initialMarking` is no whole number from 0 up"),
    ];
    for (old, new, message) in cases {
        assert_eq!(Net::read(FILE, &edited(&text, old, new)).err().unwrap().message, message);
    }
}
