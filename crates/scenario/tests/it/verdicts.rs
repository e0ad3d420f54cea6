//! The verdict on a random model and diagram is the one that a list of all runs and all traces gives.
//!
//! Each model acts out its diagram, with slips, and then ends. Its runs come from the reference
//! semantics without overhearing: the senders of what lies in the pools are kept here.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use veristate_decide::{Check, Engine, Settings, Status, Watch};
use veristate_model::checked::CheckedModel;
use veristate_semantics::{Step, System};

use crate::diagram::{Extra, Generator, LIFELINES, Message, Piece, SIGNALS, plantuml};
use crate::enumeration::{Event, Happening, Traces};

/// No run has more events.
const LENGTH: usize = 8;

/// Each object goes through its own events of `script`, and now and then turns `g`.
fn model(script: &[Event], modality: &str, random: &mut Rng) -> String {
    let mut text = format!("import \"s.puml\"\nsignal m, n\nvar g: bool = {}\n", random.bool());
    for (object, name) in LIFELINES.iter().enumerate() {
        let own = script
            .iter()
            .filter(|(it, is_receipt)| object == [it.from, it.to][usize::from(*is_receipt)]);
        text += &format!("machine M{name} {{\n  initial -> S0\n  idle state S0\n");
        for (at, &(Message { to, signal, .. }, is_receipt)) in own.enumerate() {
            let (signal, turn) =
                (SIGNALS[signal], ["g = not g", "g = g", "g = g"][random.usize(..3)]);
            let label = match is_receipt {
                true => format!("{signal} / {turn}"),
                false => format!("/ {{ {turn}; send {signal} to {} }}", LIFELINES[to]),
            };
            text += &format!("  idle state S{0}\n  S{at} -> S{0} : {label}\n", at + 1);
        }
        text += &format!("}}\nobject {name} = M{name}\n");
    }
    text + &format!("environment {{ }}\noption lag = {LENGTH}\ncheck it: scenario S {modality}\n")
}

/// The events of some traces in a row, often with a slip.
fn script(traces: &Traces, generator: &mut Generator) -> Vec<Event> {
    let mut script = Vec::new();
    for _ in 0..generator.random.usize(1..3) {
        let round = generator
            .random
            .choice(&traces.unfoldings)
            .map(|it| it.shuffled(&mut generator.random));
        script.extend(round.filter(|it| script.len() + it.len() <= LENGTH).unwrap_or_default());
    }
    let at = generator.random.usize(..=script.len());
    match generator.random.u8(..6) {
        0 if script.len() < LENGTH => script.insert(at, (generator.message(), false)),
        1 if at < script.len() => _ = script.remove(at),
        2 if at + 1 < script.len() => script.swap(at, at + 1),
        _ => {}
    }
    script
}

/// All whole runs, each projected on `alphabet`.
fn runs(model: &CheckedModel, alphabet: &BTreeSet<Message>) -> BTreeSet<Vec<Happening>> {
    let system = System::new(model);
    let g = |step: &Step| {
        step.outcome.as_ref().unwrap().snapshot().variables.values().any(|&it| it != 0)
    };
    let pools: [VecDeque<Message>; 3] = Default::default();
    let starts = system.initial_steps().into_iter();
    let mut pending = Vec::from_iter(starts.map(|it| (it, pools.clone(), Vec::new())));
    let (mut met, mut runs) = (BTreeSet::new(), BTreeSet::new());
    while let Some((last, pools, word)) = pending.pop() {
        let state = last.outcome.as_ref().unwrap();
        if !met.insert((state.clone(), pools.clone(), word.clone())) {
            continue;
        }
        let steps = system.steps(state);
        runs.extend(steps.is_empty().then(|| word.clone()));
        for step in steps {
            let (mut pools, from) = (pools.clone(), step.story.object.unwrap().0 as usize);
            let received = step.story.received.as_ref().map(|_| pools[from].pop_front().unwrap());
            let mut events = Vec::from_iter(received.map(|it| (it, true)));
            for sent in &step.story.sent {
                let name = &model.events[sent.message.event].name;
                let signal = SIGNALS.iter().position(|it| it == name).unwrap();
                let message = Message { from, to: sent.receivers[0].0 as usize, signal };
                pools[message.to].push_back(message);
                events.push((message, false));
            }
            events.retain(|it| alphabet.contains(&it.0));
            let more = events.into_iter().map(|it| (it, [g(&last), g(&step)]));
            let word = word.iter().copied().chain(more).collect();
            pending.push((step, pools, word));
        }
    }
    runs
}

fn has_stretch(traces: &Traces, run: &[Happening]) -> bool {
    let stretches = (0..run.len()).flat_map(|at| (at + 1..=run.len()).map(move |end| at..end));
    // One that has nothing but unseen events is as good as empty.
    let drawn = Traces {
        unfoldings: traces.unfoldings.iter().filter(|it| it.size() > 0).cloned().collect(),
        ..traces.clone()
    };
    stretches.into_iter().any(|it| drawn.has(&run[it]))
}

/// Whether the requirement holds, on both engines; `None` if they leave it open.
fn decided(model: &CheckedModel, case: &str) -> Option<bool> {
    let verdict = |engine| {
        let settings = Settings { engine, ..Settings::default() };
        let outcome = veristate_decide::check(model, &settings, Watch::default());
        let findings = outcome.unwrap_or_else(|error| panic!("{error:?} in {case}")).findings;
        match findings.iter().find(|it| matches!(it.check, Check::Requirement(_))).unwrap().status {
            Status::Holds(_) => Some(true),
            Status::Violated(_) => Some(false),
            Status::Unknown(_) => None,
        }
    };
    let [reference, interpreter] = [Engine::Reference, Engine::Interpreter].map(verdict);
    assert_eq!(reference, interpreter, "{case}");
    reference
}

/// A model that is held to `drawn` and acts out `traces`, and the text of both.
fn acting_out(
    drawn: &[Piece],
    traces: &Traces,
    modality: &str,
    generator: &mut Generator,
) -> (CheckedModel, String) {
    let text = model(&script(traces, generator), modality, &mut generator.random);
    let case = format!("{text}\n{}", plantuml(drawn));
    let diagrams = crate::read(&[("/m.vsm", &text), ("/s.puml", &plantuml(drawn))]);
    let checked = veristate_model::check(diagrams[0].model.as_ref().unwrap(), &Default::default());
    (checked.model.unwrap_or_else(|| panic!("{:?} in {case}", checked.diagnostics)), case)
}

/// `draw` gives a diagram, and the one whose traces decide it.
fn compare(modality: &str, draw: impl Fn(&mut Generator) -> [Vec<Piece>; 2]) {
    let (mut held, mut broken, mut open) = (0, 0, 0);
    let seeds = crate::seeds(30);
    for seed in seeds.clone() {
        let extra = [Extra::Regions, Extra::Filters, Extra::Guards][seed as usize % 3];
        let mut generator = Generator::new(seed, extra, 2 + seed as usize % 2);
        let [drawn, meant] = std::iter::repeat_with(|| draw(&mut generator))
            .find(|[_, meant]| modality == "possible" || !has_rule(meant))
            .unwrap();
        let traces = Traces::of(&meant, &drawn, LENGTH);
        let (model, case) = acting_out(&drawn, &traces, modality, &mut generator);
        let case = format!("seed {seed}\n{case}");
        let runs = runs(&model, &traces.alphabet);
        let expected = match modality {
            "always" => runs.iter().all(|run| traces.has(run)),
            _ => runs.iter().any(|run| has_stretch(&traces, run)) == (modality == "possible"),
        };
        let verdict = decided(&model, &case);
        assert!(verdict.is_none_or(|it| it == expected), "it holds: {expected}, in {case}");
        *verdict.map_or(&mut open, |it| if it { &mut held } else { &mut broken }) += 1;
    }
    println!("{modality}: {held} hold, {broken} are broken, {open} are unknown");
    assert!(held > seeds.end / 15 && broken > seeds.end / 15 && open <= seeds.end / 15);
}

fn has_rule(pieces: &[Piece]) -> bool {
    let is_rule = |it: &Piece| matches!(it, Piece::Neg(_) | Piece::Assert(_));
    pieces.iter().any(|it| is_rule(it) || it.operands().into_iter().any(has_rule))
}

#[test]
fn possible_needs_a_stretch_that_is_a_trace() {
    compare("possible", |generator| {
        let pieces = generator.operand(0);
        [pieces.clone(), pieces]
    });
}

#[test]
fn a_neg_is_broken_by_its_premise_and_its_operand() {
    compare("never", |generator| {
        let (premise, last) =
            (Piece::Ref(generator.operand(1)), Piece::Message(generator.message()));
        [vec![premise.clone(), Piece::Neg(vec![last.clone()])], vec![premise, last]]
    });
}

#[test]
fn always_needs_each_run_to_be_whole_rounds() {
    compare("always", |generator| {
        let pieces = generator.operand(0);
        [pieces.clone(), vec![Piece::Loop(None, 0, None, pieces)]]
    });
}

/// The two are in a `strict`, so that the operand has one place in a run at which it begins.
#[test]
fn an_assert_needs_its_operand_after_each_premise() {
    let (seeds, mut held) = (crate::seeds(30), 0);
    for seed in seeds.clone() {
        let mut generator = Generator::new(seed, Extra::Regions, 2 + seed as usize % 2);
        let parts = std::iter::repeat_with(|| generator.operand(1)).filter(|it| !has_rule(it));
        let [premise, operand] = Vec::from_iter(parts.take(2)).try_into().unwrap();
        let drawn = [Piece::Strict(
            vec![Piece::Ref(premise.clone())],
            vec![Piece::Assert(operand.clone())],
        )];
        let [whole, premise, operand] =
            [&drawn[..], &premise, &operand].map(|it| Traces::of(it, &drawn, LENGTH));
        let (model, case) = acting_out(&drawn, &whole, "always", &mut generator);
        let is_kept = |run: &Vec<Happening>| {
            let is_due = |end: usize| (0..end.max(1)).any(|at| premise.has(&run[at..end]));
            let comes = |at: usize| (at..=run.len()).any(|end| operand.has(&run[at..end]));
            (0..=run.len()).all(|at| !is_due(at) || comes(at))
        };
        let expected = runs(&model, &whole.alphabet).iter().all(is_kept);
        assert_eq!(decided(&model, &case), Some(expected), "seed {seed}\n{case}");
        held += u64::from(expected);
    }
    println!("assert: {held} of {} hold", seeds.end);
    assert!(held > seeds.end / 15 && held < seeds.end - seeds.end / 15);
}
