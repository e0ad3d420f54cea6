//! Paths through pseudostates, waiting, and history.

use crate::harness::{machine, runs};
use crate::search::{errors, verdict};

#[test]
fn a_blocked_junction_disables_but_a_blocked_choice_is_stuck() {
    let text = |kind: &str| {
        machine(&format!(
            "initial -> A\nidle state A\n{kind} P\nA -> P : a\nP -> A : [not in A and in A]"
        ))
    };
    assert_eq!(errors(&text("junction")), "");
    assert_eq!(errors(&text("choice")), "stuck-choice");
}

#[test]
fn else_does_not_hold_when_another_way_is_blocked_further_on() {
    let text = machine(
        "var open: bool
         initial -> A
         state A
         state B
         junction J
         junction K
         A -> J : a
         J -> K : [not open]
         J -> B : [else]
         K -> B : [open]",
    );
    assert_eq!(runs(&text, &["a"]), ["-> M.A"]);
}

#[test]
fn an_object_with_no_path_to_start_on_is_stuck() {
    let text = machine("var open: bool\ninitial -> J\njunction J\nstate A\nJ -> A : [open]");
    assert_eq!(verdict(&text), (0, "stuck-choice".to_owned()));
}

#[test]
fn a_step_that_can_go_round_is_a_livelock_and_keeps_its_other_outcomes() {
    let text = machine("initial -> C\nchoice C\nidle state A\nC -> C : / log \"round\"\nC -> A");
    assert_eq!(verdict(&text), (1, "livelock".to_owned()));
}

#[test]
fn a_history_that_only_leads_to_itself_is_a_livelock() {
    assert_eq!(errors(&machine("initial -> H\nhistory H\nstate A")), "livelock");
}

/// `A` and `B` lie in two regions of `S`, beside a join `J` and an exit point `X`.
fn meeting(transitions: &str) -> String {
    machine(&format!(
        "initial -> S
         state S {{
           exitpoint X
           exit / log \"S\"
           region Left {{\ninitial -> A\nstate A\n}}
           region Right {{\ninitial -> B\nstate B\n}}
         }}
         state Out
         {transitions}"
    ))
}

#[test]
fn the_last_segment_into_a_join_leaves_before_its_effect() {
    let text = meeting("join J\nA -> J : a / log \"a\"\nB -> J : b / log \"b\"\nJ -> Out");
    assert_eq!(runs(&text, &["a"]), ["a -> M.S.B"]);
    assert_eq!(runs(&text, &["a", "b"]), ["a S b -> M.Out"]);
}

#[test]
fn segments_into_a_join_may_come_in_one_step() {
    let text = meeting("join J\nA -> J : a / log \"A\"\nB -> J : a / log \"B\"\nJ -> Out");
    assert_eq!(runs(&text, &["a"]), ["A S B -> M.Out", "B S A -> M.Out"]);
}

#[test]
fn no_region_goes_on_waiting_for_a_segment_that_was_abandoned() {
    let text = machine(
        "initial -> Top
         state Top {
           region Joining {
             initial -> S
             state S {
               region Left {\ninitial -> A\nstate A\n}
               region Right {\ninitial -> B\nstate B\n}
             }
             join J
             state Joined
             A -> J
             B -> J : a / log \"join\"
             J -> Joined
           }
           region Leaving {\ninitial -> L\nstate L\nchoice C\nL -> C : a\n}
         }
         idle state Out
         C -> Out",
    );
    // Before `A` waits, after that, and one state in `Out` however far the join had come.
    assert_eq!(verdict(&text), (3, String::new()));
}

#[test]
fn an_exit_point_waits_for_each_region_that_leads_to_it() {
    let text = meeting("A -> X : a / log \"a\"\nB -> X : b / log \"b\"\nX -> Out");
    assert_eq!(runs(&text, &["b"]), ["b -> M.S.A"]);
    assert_eq!(runs(&text, &["b", "a"]), ["b a S -> M.Out"]);
}

/// `S` holds `P`, which holds `A` and `B`. `b` leaves `S`, and `c` comes back to `target`.
fn nested(history: &str, target: &str) -> String {
    machine(&format!(
        "initial -> S
         state S {{
           {history}
           initial -> P
           state P {{\ninitial -> A\nstate A\nstate B\nA -> B : a\n}}
         }}
         state Out
         S -> Out : b
         Out -> {target} : c"
    ))
}

#[test]
fn deep_history_restores_every_level() {
    assert_eq!(runs(&nested("deep history H", "H"), &["a", "b", "c"]), ["-> M.S.P.B"]);
}

#[test]
fn only_memory_that_a_history_can_use_is_kept() {
    assert_eq!(verdict(&nested("", "S")).0, 3);
    assert_eq!(verdict(&nested("history H", "H")).0, 3);
    assert_eq!(verdict(&nested("deep history H", "H")).0, 4);
}

#[test]
fn a_junction_behind_a_history_picks_on_arrival() {
    let text = machine(
        "var late: bool
         initial -> Out
         state Out
         state S {
           entry / late = true
           history H
           initial -> J
           junction J
           state Early
           state Late
           J -> Late : [late]
           J -> Early : [else]
         }
         Out -> H : a
         Out -> S : b",
    );
    assert_eq!(runs(&text, &["a"]), ["-> M.S.Late"]);
    assert_eq!(runs(&text, &["b"]), ["-> M.S.Early"]);
}

#[test]
fn terminate_leaves_no_state_active_and_runs_no_further_exit() {
    let text = machine(
        "initial -> S
         state S {
           exit / log \"S\"
           initial -> A
           state A { exit / log \"A\" }
           terminate T
           A -> T : a
         }",
    );
    assert_eq!(runs(&text, &["a"]), ["A ->"]);
}
