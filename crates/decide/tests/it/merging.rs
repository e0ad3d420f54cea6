//! Symmetry and dead slots: which states are merged, and that no finding changes.

use veristate_decide::{Engine, Finding, Outcome, Reduction, Settings, Status, Trace};

use crate::{ENGINES, check, model, on};

/// The states of the plain search and of the reduced one, and the reductions that merged states.
fn reduce(text: &str) -> (u64, u64, Vec<Reduction>) {
    let model = model(text);
    let plain = check(&model, &Settings { reduce: false, ..on(Engine::Reference) });
    let reduced = check(&model, &on(Engine::Interpreter));
    assert_eq!(told(&plain), told(&reduced));
    for &engine in &ENGINES[1..] {
        assert_eq!(check(&model, &Settings { threads: 3, ..on(engine) }), reduced);
    }
    let mut used = reduced.search.reductions;
    used.retain(|&it| it != Reduction::PartialOrder);
    (plain.search.states, reduced.search.states, used)
}

/// Each finding with the very copy that it blames, and the length of its run.
fn told(outcome: &Outcome) -> Vec<String> {
    let length = |trace: &Option<Trace>| trace.as_ref().map(|it| it.steps.len());
    let line = |Finding { check, status }: &Finding| match status {
        Status::Holds(trace) => format!("{check:?} holds, {:?}", length(trace)),
        Status::Violated(it) => format!("{check:?} in {:?}, {:?}", it.subject, length(&it.trace)),
        Status::Unknown(why) => format!("{check:?} is unknown: {why:?}"),
    };
    outcome.findings.iter().map(line).collect()
}

fn merged_by(reduction: Reduction, plain: u64, reduced: u64) -> (u64, u64, Vec<Reduction>) {
    (plain, reduced, vec![reduction])
}

fn assert_not_merged(text: &str) {
    assert_eq!(reduce(text).2, []);
}

/// Three dials of three positions each. All write `turned`, so no step can be put off.
fn dials(rest: &str) -> String {
    format!(
        "signal turn
        var turned: 0..3 = 0
        machine Dial {{
          initial -> A
          state A
          state B
          state C
          A -> B : turn / turned += 1
          B -> C : turn
          C -> A : turn / turned -= 1
        }}
        object dial[i: 3] = Dial
        environment {{ for i in 0..2 {{ send turn to dial[i] }} }}
        check few: always (count i in 0..2: dial[i] in C) <= turned
        {rest}"
    )
}

#[test]
fn identical_objects_are_counted_in_any_order() {
    assert_eq!(reduce(&dials("")), merged_by(Reduction::Symmetry, 27, 10));
}

#[test]
fn a_condition_on_all_pairs_keeps_the_symmetry() {
    let pairs = "check apart: never exists i in 0..2: exists j in 0..2:
        i != j and dial[i] in B and dial[j] in C";
    assert_eq!(reduce(&dials(pairs)), merged_by(Reduction::Symmetry, 27, 10));
}

#[test]
fn a_requirement_for_each_object_is_decided_for_each() {
    let each = "check far[i: 3]: never dial[i] in C
        check near[i: 3]: reachable dial[i] in B
        check felt[i: 3]: never (dial[i] received turn and dial[i] in A)";
    assert_eq!(reduce(&dials(each)), merged_by(Reduction::Symmetry, 27, 10));
}

#[test]
fn a_condition_on_one_object_takes_it_out_of_its_class() {
    let one = "check middle: never dial[1] in C";
    assert_eq!(reduce(&dials(one)), merged_by(Reduction::Symmetry, 27, 18));
}

#[test]
fn a_condition_on_neighbours_in_a_ring_allows_no_swap() {
    let ring = "check ring: never exists i in 0..2: dial[i] in B and dial[(i + 1) % 3] in C";
    assert_not_merged(&dials(ring));
}

#[test]
fn an_object_that_another_watches_is_not_swapped() {
    let watcher = "machine Watcher(seen: Dial) {
          initial -> Looking
          idle state Looking
          Looking -> Looking : turn [seen in C] / assert turned < 3
        }
        object watcher = Watcher(dial[0])
        environment { send turn to watcher }";
    assert_eq!(reduce(&dials(watcher)), merged_by(Reduction::Symmetry, 27, 18));
}

/// Two counters. `declared` gives the parameter of each.
fn counters(body: &str, declared: &str) -> String {
    format!(
        "signal tick
        var next: 0..2 = 0
        machine Counter(most: 1..2) {{
          var n: 0..2 = 0
          {body}
          Run -> Run : tick [n < most] / n += 1
        }}
        object counter[i: 2] = Counter({declared})
        environment {{ for i in 0..1 {{ send tick to counter[i] }} }}
        check small: always counter[0].n + counter[1].n < 4"
    )
}

#[test]
fn objects_with_equal_parameters_are_swapped_and_others_are_not() {
    let body = "initial -> Run\nstate Run";
    assert_eq!(reduce(&counters(body, "2")), merged_by(Reduction::Symmetry, 9, 6));
    assert_not_merged(&counters(body, "2 - i"));
}

/// Three clerks, each of whom writes its number on the desk that it takes.
fn clerks(may_leave: &str) -> String {
    format!(
        "signal take, leave
        var desk: 0..3 = 0
        machine Clerk(id: 1..3) {{
          initial -> Away
          idle state Away
          idle state Seated
          Away -> Seated : take / desk = id
          Seated -> Away : leave [{may_leave}] / desk = 0
        }}
        object clerk[i: 3] = Clerk(i + 1)
        environment {{ for i in 0..2 {{ send take, leave to clerk[i] }} }}
        check own[i: 3]: always (clerk[i] in Seated implies desk == i + 1)"
    )
}

#[test]
fn numbers_that_only_stand_for_objects_are_swapped_with_them() {
    assert_eq!(reduce(&clerks("desk == id")), merged_by(Reduction::Symmetry, 19, 6));
}

#[test]
fn numbers_that_are_compared_or_singled_out_are_not() {
    assert_not_merged(&clerks("desk >= id"));
    assert_not_merged(&clerks("desk == id % 3 + 1"));
    assert_eq!(reduce(&clerks("desk == id or desk == 3")).2, [Reduction::Symmetry]);
}

#[test]
fn objects_that_start_differently_are_not_swapped() {
    let body = "initial -> Run : / { n = 1 - next; next += 1 }\nstate Run";
    assert_not_merged(&counters(body, "2"));
}

#[test]
fn objects_that_rest_in_different_states_are_not_swapped() {
    let machine = |name, rest| {
        format!("machine {name} {{\ninitial -> A\nstate A\n{rest} B\nA -> B : go / gone += 1\n}}")
    };
    let (idle, busy) = (machine("Idle", "idle state"), machine("Busy", "state"));
    assert_not_merged(&format!(
        "signal go\nvar gone: 0..2 = 0\n{idle}\n{busy}\nobject a = Idle\nobject b = Busy
        environment {{ \nsend go to a at most 1\nsend go to b at most 1\n }}"
    ));
}

#[test]
fn a_shared_flag_changes_places_with_the_object_that_writes_it() {
    let text = "signal go
        var wants: [bool; 3]
        machine Worker(me: 0..2) {
          initial -> Out
          state Out
          state Asking
          state In
          Out -> Asking : go / wants[me] = true
          Asking -> In : go [forall j in 0..2: j == me or not wants[j]]
          In -> Out : go / wants[me] = false
        }
        object worker[i: 3] = Worker(i)
        environment { for i in 0..2 { send go to worker[i] } }
        check alone: always (count i in 0..2: worker[i] in In) <= 1";
    assert_eq!(reduce(text), merged_by(Reduction::Symmetry, 20, 7));
}

#[test]
fn clients_of_one_server_are_swapped() {
    let text = "signal go, request
        machine Server {
          queue 2
          initial -> Up
          idle state Up
          Up -> Up : request
        }
        machine Client(server: Server) {
          initial -> Fresh
          state Fresh
          idle state Spent
          Fresh -> Spent : go / send request to server
        }
        object server = Server
        object client[i: 3] = Client(server)
        environment { for i in 0..2 { send go to client[i] } }";
    let (plain, reduced, used) = reduce(text);
    assert_eq!((plain, used), (19, vec![Reduction::Symmetry]));
    assert!(reduced <= 9, "{reduced}");
}

/// A machine that reads `x` from its environment in `Idle`, and then goes through `Busy` and `Done`.
fn reader(rest: &str, checks: &str) -> String {
    format!(
        "signal put(k: 0..3), go
        machine Reader {{
          var x: 0..3 = 0
          initial -> Idle
          state Idle
          state Busy
          state Done
          Idle -> Busy : put(k) / x = k
          Done -> Idle : go
          {rest}
        }}
        object reader = Reader
        environment {{ send put(any), go to reader }}
        {checks}"
    )
}

#[test]
fn a_variable_that_nothing_reads_is_dropped() {
    assert_eq!(reduce(&reader("Busy -> Done : go", "")), merged_by(Reduction::DeadSlots, 12, 3));
}

#[test]
fn a_variable_that_only_feeds_itself_is_dropped() {
    let text = reader("Busy -> Done : go / x = (x + 1) % 4", "");
    assert_eq!(reduce(&text), merged_by(Reduction::DeadSlots, 12, 3));
}

#[test]
fn an_attribute_is_dead_from_its_last_read_to_its_next_write() {
    let text = reader("Busy -> Done : go [x < 2]\nBusy -> Idle : go [x > 1]", "");
    assert_eq!(reduce(&text), merged_by(Reduction::DeadSlots, 10, 6));
}

#[test]
fn a_condition_keeps_an_attribute_alive_where_it_reads_it() {
    let text = reader("Busy -> Done : go", "check low: never (reader in Done and reader.x == 3)");
    assert_eq!(reduce(&text), merged_by(Reduction::DeadSlots, 12, 9));
    assert_not_merged(&reader("Busy -> Done : go", "check low: never reader.x == 3"));
}

#[test]
fn an_attribute_that_another_object_reads_is_alive_in_all_states() {
    let spy = "machine Spy(seen: Reader) {
          initial -> On
          state On
          On -> On : go / assert seen.x < 3
        }
        object spy = Spy(reader)
        environment { send go to spy }";
    assert_not_merged(&reader("Busy -> Done : go [x > 0]", spy));
}

#[test]
fn a_write_that_may_not_happen_leaves_the_old_value_alive() {
    let text = "signal put(k: 0..3), go
        machine Reader {
          var x: 0..3 = 0
          initial -> Idle
          state Idle
          state Busy
          Idle -> Busy : put(k) / if k > 0 { x = k }
          Busy -> Idle : go / assert x != 2
        }
        object reader = Reader
        environment { send put(any), go to reader }";
    assert_not_merged(text);
}

#[test]
fn a_variable_over_which_regions_race_is_alive() {
    let text = "signal go
        machine Race {
          var x: 0..2 = 0
          region L {
            initial -> A
            state A
            A -> A : go / x = 1
          }
          region R {
            initial -> B
            state B
            B -> B : go / x = 2
          }
        }
        object race = Race
        environment { send go to race }";
    assert_not_merged(text);
}

#[test]
fn a_run_shows_the_real_values_of_dead_variables() {
    let model = model(&reader("Busy -> Done : go / x = 3", "check done: reachable reader in Done"));
    let outcome = check(&model, &Settings::default());
    assert_eq!(outcome.search.reductions, [Reduction::DeadSlots]);
    let Status::Holds(Some(run)) = &outcome.findings.last().unwrap().status else { panic!() };
    assert_eq!(Vec::from_iter(run.last().after.variables.values()), [&3]);
}

#[test]
fn symmetric_objects_are_sorted_once_their_dead_attributes_are_reset() {
    let text = reader("Busy -> Done : go [x < 2]\nBusy -> Idle : go [x > 1]", "")
        + "object twin = Reader
        environment { send put(any), go to twin }
        check both: never (reader in Done and twin in Done)";
    assert_eq!(reduce(&text), (100, 21, vec![Reduction::Symmetry, Reduction::DeadSlots]));
}
