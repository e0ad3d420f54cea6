//! Commands against the interpreter. `COMMAND_SEEDS=0..2000` tries more models.

use std::collections::{BTreeSet, HashSet};

use veristate_ir::commands::{Choice, Command, Commands, Predicates, Term, TermId, Terms};
use veristate_ir::{Interpreter, Odometer, Program, Role, Slots, Stepper, lower_for_commands};
use veristate_model::checked::{CheckedModel, Value};
use veristate_model::run::Violation;
use veristate_testing::{compile, generate};

/// How many states of each model are compared.
const STATES: usize = 40;

type Outcomes = BTreeSet<Result<Slots, Violation>>;

/// Adds what the command gives from `slots`, for each value of the choices that it reads.
fn take(program: &Program, terms: &Terms, command: &Command, slots: &[Value], into: &mut Outcomes) {
    let odometer = std::cell::RefCell::new(Odometer::default());
    loop {
        let chosen = std::cell::RefCell::new(std::collections::BTreeMap::<Choice, Value>::new());
        let leaf = |term: &Term| match *term {
            Term::Slot(slot) => slots[slot.0 as usize],
            Term::Choice(choice) => {
                assert!(command.choices.contains(&choice));
                let choose = || odometer.borrow_mut().choose(choice.count);
                *chosen.borrow_mut().entry(choice).or_insert_with(choose)
            }
            _ => unreachable!("it is a leaf"),
        };
        let mut memo = Default::default();
        let mut value = |term| terms.evaluate(term, &leaf, &mut memo);
        if value(command.guard) != 0 {
            into.insert(command.outcome.as_ref().map_err(|it| *it).map(|update| {
                let mut next = slots.to_vec();
                let clocks = update.clocks.iter().map(|it| (program.clocks[it.0].change, it.1));
                for (slot, term) in
                    update.slots.iter().chain(&update.observed).copied().chain(clocks)
                {
                    next[slot.0 as usize] = value(term);
                }
                next
            }));
        }
        if !odometer.borrow_mut().advance() {
            return;
        }
    }
}

fn holds(terms: &Terms, term: TermId, slots: &[Value]) -> bool {
    let leaf = |term: &Term| match *term {
        Term::Slot(slot) => slots[slot.0 as usize],
        _ => panic!("a predicate has a choice"),
    };
    terms.evaluate(term, &leaf, &mut Default::default()) != 0
}

/// False if the model has no commands.
fn compare(model: &CheckedModel, text: &str) -> bool {
    let conditions = model.requirements.values().flat_map(|it| it.property.conditions());
    let conditions: Vec<_> = conditions.cloned().collect();
    let settings = veristate_ir::Settings { conditions: &conditions, logs: false };
    let Ok(program) = lower_for_commands(model, settings) else { return false };
    let mut terms = Terms::new(&program);
    let predicates = Predicates::new(&program, &mut terms).expect(text);
    let Ok(commands) = Commands::new(&program, &predicates, &mut terms) else { return false };
    let mut stepper = Stepper::new(&program, Interpreter::new(&program), false);
    let is_kept = |it: &veristate_ir::Slot| it.storage != veristate_ir::Storage::Transient;
    let outcomes = |steps: Vec<veristate_ir::Step>| -> Outcomes {
        let tidy = |slots: Slots| {
            let pairs = program.slots.values().zip(slots);
            pairs.map(|(slot, value)| if is_kept(slot) { value } else { slot.low }).collect()
        };
        steps.into_iter().map(|step| step.outcome.map(tidy)).collect()
    };
    let state = |mut slots: Slots| {
        program.forget_step(&mut slots);
        let pairs = program.slots.values().zip(&mut slots);
        pairs.filter(|it| it.0.role == Role::ClockChange).for_each(|it| *it.1 = 0);
        slots
    };

    let mut ours = Outcomes::new();
    commands.start.iter().for_each(|it| take(&program, &terms, it, &program.blank(), &mut ours));
    let first = outcomes(stepper.initial_steps(&mut |_| true).expect("patience has no end"));
    assert_eq!(
        ours,
        first.into_iter().map(|it| it.map(state)).collect(),
        "at the start of\n{text}"
    );
    let (mut pending, mut met) = (Vec::from_iter(ours.into_iter().flatten()), HashSet::new());
    let mut random = fastrand::Rng::with_seed(0);
    while !pending.is_empty() && met.len() < STATES {
        let arrived =
            pending.swap_remove(random.usize(pending.len().saturating_sub(6)..pending.len()));
        for (id, &condition) in program.conditions.iter() {
            let answer = predicates.conditions[id];
            let ours = (!holds(&terms, answer.fails, &arrived))
                .then(|| holds(&terms, answer.holds, &arrived));
            assert_eq!(ours, stepper.holds(condition, &arrived).ok(), "{id:?} of\n{text}");
        }
        let slots = state(arrived);
        if !met.insert(slots.clone()) {
            continue;
        }
        let steps = stepper.steps(&slots, &mut |_| true).expect("patience has no end");
        for rule in program.rules.ids() {
            let theirs = outcomes(steps.iter().filter(|it| it.rule == rule).cloned().collect());
            let mut ours = Outcomes::new();
            for command in commands.steps.iter().filter(|it| it.rule == rule) {
                take(&program, &terms, command, &slots, &mut ours);
            }
            assert_eq!(ours, theirs, "{rule:?} from {slots:?} in\n{text}");
            let is_enabled = holds(&terms, predicates.enabled[rule], &slots);
            assert_eq!(is_enabled, !ours.is_empty(), "{rule:?} from {slots:?} in\n{text}");
            pending.extend(ours.into_iter().flatten());
        }
    }
    true
}

#[test]
fn commands_take_the_steps_of_the_program() {
    let seeds = std::env::var("COMMAND_SEEDS").unwrap_or("0..25".to_owned());
    let ends: Vec<u64> = seeds.split("..").map(|end| end.parse().expect("a seed")).collect();
    let mut refused = Vec::new();
    for seed in ends[0]..ends[1] {
        let (draft, model) = generate(seed);
        if !compare(&model, &format!("// seed {seed}\n{}", draft.text())) {
            refused.push(seed);
        }
    }
    assert!(refused.len() as u64 * 10 <= ends[1] - ends[0], "refused: {refused:?}");
}

fn with_loop(ty: &str, round: &str) -> String {
    format!(
        "signal go\nmachine M {{\nvar x: {ty}\ninitial -> A\nstate A {{ on when(true) / x = any }}\n\
         choice C\nA -> C : go\nC -> C : {round}\nC -> A : [else]\n}}"
    )
}

#[test]
fn a_loop_is_unrolled_to_its_end_or_its_livelock() {
    for round in ["[x < 5] / x += 1", "[x != 3] / x = (x + 2) % 6", "[x > 0] / x = any"] {
        let text = with_loop("0..5", round);
        assert!(compare(&compile(&text).expect("it is well-formed"), &text), "{text}");
    }
}

#[test]
fn a_loop_with_no_bound_is_refused() {
    let text = with_loop("0..9999", "[x != 3] / x = (7 * x) % 9999");
    assert!(!compare(&compile(&text).expect("it is well-formed"), &text));
}
