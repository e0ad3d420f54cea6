//! Replay follows the one schedule of a label, however many others there are.

use veristate_model::checked::{CheckedModel, ObjectId, TransitionId};
use veristate_model::run::{Action, Cause, Label};
use veristate_semantics::{Step, System};

use crate::harness::{leaves, machine, read};

/// Takes the first step that `ordered` regions allow, then replays its label where they are free.
fn replay_ordered_run(text: &str, steps: usize) -> Vec<String> {
    let free = read(text, &[]).model;
    let ordered = read(&format!("{text}option regions = ordered"), &[]).model;
    let (leader, follower) = (System::new(&ordered), System::new(&free));
    let mut state = None;
    for _ in 0..=steps {
        let step =
            state.as_ref().map_or_else(|| leader.initial_steps(), |it| leader.steps(it)).remove(0);
        let replayed = follower.replay(state.as_ref(), &step.label);
        assert_eq!(Vec::from_iter(replayed.iter().map(|it| &it.outcome)), [&step.outcome]);
        state = step.outcome.ok();
    }
    leaves(&free, &state.unwrap())
}

#[test]
fn thirty_regions_that_all_pass_a_choice_replay_at_once() {
    let region = |i| {
        format!(
            "region R{i} {{
               initial -> A{i}
               state A{i}
               state B{i}
               choice C{i}
               A{i} -> C{i} : a / n += 1
               C{i} -> B{i} : [n == {i}]
               C{i} -> A{i} : [else]
             }}\n"
        )
    };
    let text = machine(&format!("var n: 0..30\n{}", String::from_iter((1..=30).map(region))));
    let leaves = replay_ordered_run(&text, 1);
    assert_eq!(leaves.iter().filter(|leaf| leaf.starts_with("M.B")).count(), 30);
}

#[test]
fn a_hundred_levels_replay() {
    let open = String::from_iter((0..100).map(|i| format!("initial -> S{i}\nstate S{i} {{\n")));
    let text = machine(&format!("{open}{}state Out\nS99 -> Out : a", "}\n".repeat(100)));
    assert_eq!(replay_ordered_run(&text, 1), ["M.Out"]);
}

fn first_step(model: &CheckedModel, alter: impl FnOnce(&mut Label)) -> Vec<Step> {
    let system = System::new(model);
    let start = system.initial_steps().remove(0).outcome.unwrap();
    let mut label = system.steps(&start).remove(0).label;
    alter(&mut label);
    system.replay(Some(&start), &label)
}

#[test]
fn a_label_that_is_no_schedule_replays_to_nothing() {
    let text = machine("var x: 0..2\ninitial -> A\nstate A\nstate B\nA -> B : a / x = any");
    let model = read(&text, &[]).model;
    assert_eq!(first_step(&model, |label| label.actions[2] = Action::Pick(2)).len(), 1);
    assert_eq!(first_step(&model, |label| label.actions[2] = Action::Pick(3)), []);
    assert_eq!(first_step(&model, |label| label.actions.swap(0, 1)), []);
    assert_eq!(first_step(&model, |label| label.actions.truncate(3)), []);
    assert_eq!(first_step(&model, |label| label.actions.push(Action::Pick(0))), []);
    assert_eq!(first_step(&model, |label| label.picked.clear()), []);
    assert_eq!(first_step(&model, |label| label.cause = Cause::Completion(ObjectId(0))), []);
}

#[test]
fn a_firing_set_that_is_not_maximal_replays_to_nothing() {
    let region =
        |name| format!("region R{name} {{\ninitial -> {name}\nstate {name} {{ on a }}\n}}\n");
    let model = read(&machine(&(region("A") + &region("B"))), &[]).model;
    let only = |label: &mut Label| {
        let kept: TransitionId = label.picked[0];
        label.picked = vec![kept];
        label.actions = vec![Action::Traverse(kept)];
    };
    assert_eq!(first_step(&model, only), []);
}

#[test]
fn the_pool_is_not_served_before_a_completion_event() {
    let discard = |label: &mut Label| {
        *label = Label { cause: Cause::Pool(ObjectId(0)), picked: Vec::new(), actions: Vec::new() };
    };
    let replays = |arrow: &str| {
        let text =
            machine(&format!("initial -> A\nstate A {{ entry / send a }}\nstate B\n{arrow}"));
        first_step(&read(&text, &[]).model, discard).len()
    };
    assert_eq!([replays("A -> B : b"), replays("A -> B")], [1, 0]);
}
