//! The symbols that an editor is told of are those of the checker: giving each a new name of its own
//! changes nothing that a model does.

use std::path::Path;

use veristate_model::checked::CheckedModel;
use veristate_model::run::Snapshot;
use veristate_model::symbols::Symbols;
use veristate_model::{FileId, Settings, check};
use veristate_read::vsm::parse;
use veristate_semantics::System;
use veristate_testing::{generate, generate_timed};

#[test]
fn random_models_do_the_same_under_new_names() {
    let count = std::env::var("SYMBOLS_SEEDS").map_or(10, |it| it.parse().expect("a number"));
    for seed in 0..count {
        for (draft, _) in [generate(seed), generate_timed(seed)] {
            assert!(survives_renaming(&draft.text()));
        }
    }
}

#[test]
fn written_models_do_the_same_under_new_names() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = ["examples", "bench"].into_iter().flat_map(|it| root.join(it).read_dir().unwrap());
    let models = files
        .map(|it| it.unwrap().path())
        .filter(|it| it.extension().is_some_and(|it| it == "vsm"));
    let renamed = models.filter(|it| survives_renaming(&std::fs::read_to_string(it).unwrap()));
    assert!(renamed.count() > 8);
}

#[test]
fn redefinitions_submachines_and_shared_names_do_the_same_under_new_names() {
    assert!(survives_renaming(
        "
enum Colour { Red, Green }
enum Alarm { Red, Off }
type Tint = Colour
signal go(n: 0..1), stop(n: 0..1), link(peer: Base)
function f(n: 0..1): bool = n == 1
machine Inner(k: 0..1) {
  var n: 0..1 = k
  entrypoint In
  initial -> A
  state A { on go(v) as T / n = (v); outer = v }
  In -> A
}
machine Base {
  var outer: 0..1
  var tint: Tint = Tint.Green
  var alarm: Alarm = Red
  var peer: Base
  function f(n: 0..1): bool = n == outer
  initial -> A
  state A {
    region A { initial -> A.A.X
      state X }
    region B { initial -> X
      state X { on link(p) [p != none] / peer = p; log \"{p.outer}\" } }
  }
  state Sub : Inner(1)
  choice C
  A.B.X -> C as T : go(n), stop(n)
  C -> Sub.In : [f(n)] / let tint = n; for i in 0..1 { outer = i * tint }
  C -> A : [else]
}
machine Heir extends Base {
  var outer: 0..1 = 1
  state A { exit / tint = Red }
  state Z
  Sub -> Z : stop
}
object all[i: 2] = Heir
environment { for i in 0..1 { send go(i), stop(any), link(all[1 - i]) to all[i] } }
check c[i: 2]: never (all[i] fired Sub.T and all[i].Sub.n == 0 and all[i] in A.B.X)
"
    ));
}

/// False if the text is no sound model by itself.
fn survives_renaming(text: &str) -> bool {
    let (file, errors) = parse(text, FileId(0));
    let Some(model) = check(&file, &Settings::default()).model.filter(|_| errors.is_empty()) else {
        return false;
    };
    let mut renamed = text.to_owned();
    for mention in Symbols::of(&[file]).mentions.iter().rev() {
        assert_eq!(text[mention.name.span.range()].trim_matches('`'), mention.name.text);
        renamed.replace_range(mention.name.span.range(), &format!("name{}", mention.symbol.0));
    }
    let (file, errors) = parse(&renamed, FileId(0));
    let checked = check(&file, &Settings::default());
    assert!(
        errors.is_empty() && checked.model.is_some(),
        "{errors:?} {:?}\n{text}\n{renamed}",
        checked.diagnostics
    );
    assert_eq!(some_run(&model), some_run(&checked.model.unwrap()), "{text}\n{renamed}");
    true
}

/// All that may come at each of a few steps.
fn some_run(model: &CheckedModel) -> Vec<Vec<Snapshot>> {
    let system = System::new(model);
    let (mut steps, mut run) = (system.initial_steps(), Vec::new());
    for turn in 0..6 {
        let states: Vec<_> = steps.into_iter().filter_map(|step| step.outcome.ok()).collect();
        run.push(states.iter().map(|state| state.snapshot()).collect());
        let Some(state) = states.iter().cycle().nth(turn) else { break };
        steps = system.steps(state);
    }
    run
}
