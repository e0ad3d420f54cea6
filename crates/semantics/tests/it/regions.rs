//! Orthogonal regions: conflicts, interleaving, and `region-order`.

use veristate_model::run::Fact;

use crate::harness::{machine, runs};
use crate::search::facts;

/// A state `S` with two regions, which start in `A` and `B` and have these items.
fn orthogonal(left: &str, right: &str, around: &str) -> String {
    machine(&format!(
        "var x: 0..3
         initial -> S
         state S {{
           region Left {{\ninitial -> A\n{left}\n}}
           region Right {{\ninitial -> B\n{right}\n}}
         }}
         state Out
         {around}"
    ))
}

fn has_race(text: &str) -> bool {
    facts(text).iter().any(|fact| matches!(fact, Fact::RegionOrder(_)))
}

#[test]
fn regions_are_left_in_any_order_whichever_holds_the_source() {
    let (left, right) = ("state A { exit / log \"A\" }", "state B { exit / log \"B\" }");
    let text = orthogonal(left, right, "A -> Out : a");
    assert_eq!(runs(&text, &["a"]), ["A B -> M.Out", "B A -> M.Out"]);
}

#[test]
fn ordered_regions_act_in_the_order_of_the_text() {
    let (left, right) = ("state A { exit / log \"A\" }", "state B { exit / log \"B\" }");
    let text = orthogonal(left, right, "B -> Out : a") + "option regions = ordered";
    assert_eq!(runs(&text, &["a"]), ["A B -> M.Out"]);
}

#[test]
fn transitions_that_leave_a_common_state_conflict() {
    let text = orthogonal("state A", "state B { on a / log \"stay\" }", "A -> Out : a");
    assert_eq!(runs(&text, &["a"]), ["-> M.Out", "stay -> M.S.A M.S.B"]);
    assert!(facts(&text).iter().any(|fact| matches!(fact, Fact::Conflict(..))));
}

#[test]
fn a_branch_that_leaves_past_a_choice_abandons_the_others() {
    let right = "state B { on a / log \"B\" }";
    let text = orthogonal("state A\nchoice C", right, "A -> C : a\nC -> Out");
    assert_eq!(runs(&text, &["a"]), ["-> M.Out", "B -> M.Out"]);
}

#[test]
fn a_transition_to_a_state_around_its_source_leaves_one_region_inactive() {
    assert_eq!(runs(&orthogonal("state A", "state B", "A -> S : a"), &["a"]), ["-> M.S.B"]);
}

#[test]
fn a_transition_between_two_regions_leaves_and_enters_their_state() {
    let left = "state A { entry / log \"A\" }";
    let text = orthogonal(left, "state B\nstate B2", "A -> B2 : a");
    assert_eq!(runs(&text, &["a"]), ["A A -> M.S.A M.S.B2"]);
}

#[test]
fn effects_that_do_not_commute_race() {
    assert!(has_race(&orthogonal("state A { on a / x = 1 }", "state B { on a / x = 2 }", "")));
}

#[test]
fn effects_that_commute_do_not_race() {
    let effect = "{ on a / x = (x + 1) % 4; log \"{x}\" }";
    assert!(!has_race(&orthogonal(&format!("state A {effect}"), &format!("state B {effect}"), "")));
}

#[test]
fn the_order_of_completion_events_is_no_race() {
    let (left, right) = ("state A\nfinal EndA\nA -> EndA", "state B\nfinal EndB\nB -> EndB");
    assert!(!has_race(&orthogonal(left, right, "")));
}

#[test]
fn a_do_activity_is_no_party_to_a_race() {
    assert!(!has_race(&orthogonal("state A { do / x = 1 }", "state B", "S -> Out : a")));
}
