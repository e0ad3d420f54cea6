use std::collections::BTreeSet;

use veristate_ir::*;
use veristate_jit::*;
use veristate_model::checked::{Value, VertexId};
use veristate_model::run::{Fact, Violation};

use crate::programs::Generator;

const STATES: usize = 12;

/// Small programs are inlined whole; in large ones, procedures are called and cut.
fn programs() -> impl Iterator<Item = (u64, Generator)> {
    (0..24).map(|seed| (seed, Generator::new(seed, if seed % 12 == 9 { 300 } else { 16 })))
}

#[derive(Debug, PartialEq)]
struct Way {
    end: End,
    slots: Slots,
    marks: Vec<(MarkId, u32)>,
    values: Vec<Value>,
}

fn ways(executor: &mut impl Executor, procedure: ProcedureId, slots: &[Value]) -> Vec<Way> {
    let mut ways = Vec::new();
    executor.run(procedure, slots, &mut |Path { end, slots, marks, values }| {
        ways.push(Way {
            end,
            slots: slots.to_vec(),
            marks: marks.to_vec(),
            values: values.to_vec(),
        });
        true
    });
    ways
}

#[test]
fn packing_loses_no_stored_value() {
    for (seed, mut generator) in programs() {
        let (layout, slots) = (Layout::new(&generator.program), generator.state());
        assert_eq!(layout.unpack(&layout.pack(&slots)), slots, "seed {seed}");
    }
}

#[test]
fn labelled_code_takes_the_ways_that_the_interpreter_takes() {
    for (seed, mut generator) in programs() {
        let states: Vec<_> = (0..STATES).map(|_| generator.state()).collect();
        let (program, layout) = (&generator.program, Layout::new(&generator.program));
        let labelled = Labelled::compile(&Compiler::new(program, &layout).unwrap()).unwrap();
        let (mut compiled, mut interpreter) = (labelled.executor(), Interpreter::new(program));
        for (slots, procedure) in
            states.iter().flat_map(|it| program.procedures.ids().map(move |id| (it, id)))
        {
            let expected = ways(&mut interpreter, procedure, slots);
            assert_eq!(ways(&mut compiled, procedure, slots), expected, "seed {seed}");
        }
    }
}

fn is_armed(alarm: Alarm) -> bool {
    [Alarm::Fact(Fact::Entered(VertexId(0))), Alarm::Violation(Violation::StuckChoice(VertexId(0)))]
        .contains(&alarm)
}

/// What bare code is to do at one state: `None` to refer it, else its successors and whether it fails.
type Outcome = Option<(Vec<u64>, bool)>;

fn interpret(
    interpreter: &mut Interpreter,
    program: &Program,
    layout: &Layout,
    task: &Task,
    slots: &[Value],
) -> Outcome {
    let (mut successors, mut fails) = (Vec::new(), false);
    for way in task.procedures.iter().flat_map(|&procedure| ways(interpreter, procedure, slots)) {
        let mut facts = way.marks.iter().filter_map(|&(mark, _)| program.marks[mark].fact());
        match way.end {
            End::Done if !facts.any(|fact| is_armed(Alarm::Fact(fact))) => {
                let mut words = vec![0; task.words];
                layout.pack_into(&way.slots, &mut words);
                successors.extend(words);
            }
            End::Failed(violation) if !is_armed(Alarm::Violation(violation)) => fails = true,
            _ => return None,
        }
    }
    Some((successors, fails))
}

fn run(runner: &mut BareRunner, words: usize, batch: &[u64]) -> Vec<Outcome> {
    let (mut states, mut sources, mut failed) = (Vec::new(), Vec::new(), [false; STATES]);
    let (mut referred, mut next) = (Vec::new(), 0);
    loop {
        match runner.run(
            batch,
            next,
            Output { states: &mut states, sources: &mut sources, failed: &mut failed },
        ) {
            Ended::Done => break,
            Ended::Referred(source) => {
                referred.push(source);
                next = source + 1;
            }
            Ended::Full(source) => {
                sources.reserve(sources.capacity() + 1);
                states.reserve(sources.capacity() * words);
                next = source;
            }
        }
    }
    assert!(
        sources.is_sorted() && sources.iter().all(|&source| !referred.contains(&(source as usize)))
    );
    let successors = |at| {
        sources.iter().zip(states.chunks(words)).filter(move |&(&source, _)| source as usize == at)
    };
    let outcome = |at| (successors(at).flat_map(|(_, state)| state).copied().collect(), failed[at]);
    (0..STATES).map(|at| (!referred.contains(&at)).then(|| outcome(at))).collect()
}

#[test]
fn bare_code_makes_the_interpreters_successors_or_refers_the_state() {
    let mut successors = 0;
    for (seed, mut generator) in programs() {
        let states: Vec<_> = (0..STATES).map(|_| generator.state()).collect();
        let (program, layout) = (&generator.program, Layout::new(&generator.program));
        let procedures = program.procedures.ids().filter(|id| id.0 % 2 == 1).collect();
        let words = if seed % 3 == 0 { layout.all_words } else { layout.state_words };
        let task =
            Task { procedures, are_rules: true, words, watched: vec![true; layout.parts.len()] };
        let bare = Bare::compile(&Compiler::new(program, &layout).unwrap(), &task).unwrap();
        let mut batch = vec![0; STATES * words];
        batch
            .chunks_mut(words)
            .zip(&states)
            .for_each(|(words, slots)| layout.pack_into(slots, words));
        let (mut runner, mut interpreter) = (bare.runner(), Interpreter::new(program));
        runner.arm(is_armed);
        let outcomes = run(&mut runner, words, &batch);
        let mut touched = BTreeSet::new();
        runner.take_touched(&mut |part| _ = touched.insert(part));
        for (slots, outcome) in states.iter().zip(outcomes) {
            assert_eq!(
                outcome,
                interpret(&mut interpreter, program, &layout, &task, slots),
                "seed {seed}"
            );
            interpreter.take_accesses().for_each(|(slot, _)| {
                let is_known =
                    layout.positions[slot].part.is_none_or(|part| touched.contains(&part));
                assert!(is_known || outcome.is_none(), "seed {seed}: {slot:?} was touched");
            });
            successors += outcome.map_or(0, |(made, _)| made.len() / words);
        }
    }
    assert!(successors > 200, "only {successors} successors were compared");
}
