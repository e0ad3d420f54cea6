//! Automata against the direct meaning of their formulas.

use fastrand::Rng;
use veristate_logic::{Buchi, Ltl, TooLarge, translate};

const PROPOSITIONS: usize = 3;

fn formula(rng: &mut Rng, size: usize) -> Ltl {
    if size <= 1 {
        return match rng.usize(..12) {
            0 => Ltl::Constant(rng.bool()),
            _ => Ltl::Proposition(rng.usize(..PROPOSITIONS)),
        };
    }
    let (operator, left) = (rng.usize(..9), rng.usize(1..size));
    let mut operand = |size| Box::new(formula(rng, size));
    match operator {
        0 => Ltl::Not(operand(size - 1)),
        1 => Ltl::Next(operand(size - 1)),
        2 => Ltl::Eventually(operand(size - 1)),
        3 => Ltl::Always(operand(size - 1)),
        4 => Ltl::And(vec![*operand(left), *operand(size - left)]),
        5 => Ltl::Or(vec![*operand(left), *operand(size - left)]),
        6 => Ltl::Until(operand(left), operand(size - left)),
        7 => Ltl::Release(operand(left), operand(size - left)),
        _ => Ltl::WeakUntil(operand(left), operand(size - left)),
    }
}

/// Whether some accepting state, at some position of the word, is reached and then reached again.
fn accepts(automaton: &Buchi, letters: &[u8], loop_start: usize) -> bool {
    let reached_after = |start: (usize, usize)| {
        let (mut reached, mut open) = (Vec::new(), vec![start]);
        while let Some((state, at)) = open.pop() {
            let next = if at + 1 == letters.len() { loop_start } else { at + 1 };
            for edge in &automaton.states[state].edges {
                if edge.reads(|it| letters[at] >> it & 1 == 1)
                    && !reached.contains(&(edge.to, next))
                {
                    reached.push((edge.to, next));
                    open.push((edge.to, next));
                }
            }
        }
        reached
    };
    let recurs = |&pair: &(usize, usize)| reached_after(pair).contains(&pair);
    reached_after((0, 0)).iter().filter(|pair| automaton.states[pair.0].accepting).any(recurs)
}

#[test]
fn an_automaton_accepts_the_words_on_which_its_formula_holds() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let formula = formula(rng, 3 + seed as usize % 8);
        let automaton = translate(&formula).unwrap();
        for _ in 0..30 {
            let letters: Vec<_> = (0..rng.usize(1..6)).map(|_| rng.u8(..)).collect();
            let loop_start = rng.usize(..letters.len());
            let holds =
                formula.holds_on(letters.len(), loop_start, &|at, it| letters[at] >> it & 1 == 1);
            assert_eq!(
                accepts(&automaton, &letters, loop_start),
                holds,
                "seed {seed}: {formula:?}"
            );
        }
    }
}

fn eventually(proposition: usize) -> Ltl {
    Ltl::Eventually(Ltl::Proposition(proposition).into())
}

#[test]
fn a_missed_response_takes_two_states() {
    let response = Ltl::Always(Ltl::Proposition(0).implies(eventually(1)).into());
    let automaton = translate(&!response).unwrap();
    let remarks = ["a */ b /* c".to_owned()];
    let hoa = automaton.hoa("say \"no\"", &["a \\ b".into(), "q".into()], &remarks);
    let claim = automaton.never_claim("*/", &["p".into(), "q".into()], &remarks);
    insta::assert_snapshot!(format!("{hoa}\n{claim}"));
}

#[test]
fn a_formula_past_a_limit_is_refused() {
    assert_eq!(translate(&Ltl::Proposition(128)), Err(TooLarge::Propositions));
    assert_eq!(translate(&Ltl::And((0..30).map(eventually).collect())), Err(TooLarge::Edges));
    let later = (0..14).fold(Ltl::Proposition(1), |it, _| Ltl::Next(it.into()));
    let delay = Ltl::Always(Ltl::Proposition(0).implies(later).into());
    assert_eq!(translate(&delay), Err(TooLarge::States));
}
