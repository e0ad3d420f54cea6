//! `export --to hoa|never-claim` of formulas and requirements. Spot and SPIN judge the automata.

use std::process::Command;

use crate::program::{Folder, Run};

const LAMP: &str = "\
signal push
machine Lamp {
  initial -> Off
  state Off
  state On
  Off -> On : push
  On -> Off : push
}
check dims: in On leads to in Off
check lights: reachable in On
";

fn export(arguments: &[&str]) -> Run {
    Folder::with(&[("lamp.vsm", LAMP)]).run_with(&[&["export"], arguments].concat())
}

fn hoa(formula: &str) -> Run {
    export(&["--ltl", formula, "--to", "hoa"])
}

/// All but the header's words.
fn automaton(formula: &str) -> String {
    hoa(formula).exits(0).stdout.split_once("States:").unwrap().1.to_owned()
}

#[test]
fn the_spellings_of_spin_and_spot_mean_the_same() {
    for (theirs, ours) in [
        ("[](a -> <>b)", "G (a implies F b)"),
        ("!<>[]a || X[]b", "not F G a or X G b"),
        ("(a) & (1) | (b) V (0)", "(a and true) or (b R false)"),
        ("a <-> X b", "(a -> X b) and (X b -> a)"),
        ("a xor b -> c", "not ((a -> b) and (b -> a)) -> c"),
        ("a M b", "F a and a R b"),
    ] {
        assert_eq!(automaton(theirs), automaton(ours), "{theirs}");
    }
}

#[test]
fn a_condition_without_a_model_is_known_by_its_text() {
    hoa("G ((x > 1) -> F (door in Open or x  > 1) U `Fa`)")
        .says(r#"AP: 3 "x > 1" "door in Open" "Fa""#);
    export(&["--ltl", "G (do -> F x > 1)", "--to", "never-claim"])
        .says("/* do_2 stands for: do */")
        .says("(x_1) -> goto");
}

#[test]
fn what_could_be_misread_is_refused() {
    hoa("GFa").exits(2).says("put a space after an operator");
    hoa("(F a) == b").exits(2).says("no proposition");
    hoa("forall i in 0..1: F a[i]").exits(2).says("without a model");
    hoa("AG a").exits(2).says("operator of CTL");
    hoa("a U").exits(2).says("<command line>:1:");
    hoa(&["a"; 13].join(" <-> ")).exits(2).says("more than 10 deep");
    hoa(&format!("G (a -> {}b)", "X ".repeat(14))).exits(2).says("more than 5000 states");
    export(&["--ltl", "G a", "--to", "smv"]).exits(2).says("`--to hoa`");
}

#[test]
fn a_model_gives_the_names_and_the_requirements() {
    let of_lamp = |flags: &[&str]| export(&[&["lamp.vsm", "--to", "hoa"], flags].concat());
    of_lamp(&["--ltl", "G F in On"]).exits(0).says(r#"AP: 1 "in On""#);
    of_lamp(&["--ltl", "G F in Onn"]).exits(2).says("did you mean `On`");
    let breach = of_lamp(&["--ltl", "not G (in On -> F in Off)"]).stdout;
    for flags in [&[][..], &["--requirement", "dims"]] {
        of_lamp(flags).says("runs that break dims").says(breach.split_once("States:").unwrap().1);
    }
    of_lamp(&["--requirement", "dim"]).exits(2).says("did you mean `dims`");
    of_lamp(&["--requirement", "lights"]).exits(2).says("`reachable` has no automaton");
}

fn shell(folder: &Folder, script: &str) -> Run {
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", script]).env("VERISTATE", env!("CARGO_BIN_EXE_veristate"));
    Run::from(bash.current_dir(folder.path()).output().unwrap()).exits(0)
}

/// `FORMULAS=2000` makes it the run that docs/requirements.md tells of.
#[test]
#[ignore = "needs Spot"]
fn ltlcross_finds_no_wrong_automaton_and_ours_are_nearly_as_small() {
    let folder = Folder::with(&[]);
    shell(
        &folder,
        r#"randltl -n "${FORMULAS:-40}" --seed="${SEED:-1}" a b c >formulas
           ltlcross --quiet --csv=sizes -F formulas \
             '{spot} ltl2tgba -B -H %f >%O' '{ours} "$VERISTATE" export --ltl %f --to hoa >%O' \
             2>errors || test $? = 1"#,
    );
    // Spot 2.16 gets a few formulas with `X(0)` wrong. `P0` and `N0` are its automata, and no more.
    let errors = folder.read("errors");
    let is_spots = |line: &str| line.starts_with("error: Comp(N0)*Comp(P0) is nonempty");
    assert!(errors.lines().filter(|it| it.starts_with("error")).all(is_spots), "{errors}");
    let table = folder.read("sizes");
    let states = |tool: &str| -> Vec<f64> {
        let rows = table.lines().filter_map(|row| row.split_once(&format!(r#","{tool}","#)));
        let cells = rows.map(|(formula, rest)| (formula, Vec::from_iter(rest.split(','))));
        let count = |(formula, cells): (&str, Vec<&str>)| match cells[..] {
            [r#""ok""#, _exit_code, _seconds, states, ..] => states.parse().unwrap(),
            _ => panic!("{tool} gives no automaton for {formula}"),
        };
        cells.map(count).collect()
    };
    let (ours, theirs) = (states("ours"), states("spot"));
    assert!(ours.len() == theirs.len() && ours.len() >= folder.read("formulas").lines().count());
    let (automata, ours, theirs) =
        (ours.len(), ours.iter().sum::<f64>(), theirs.iter().sum::<f64>());
    println!("{automata} automata: {ours} states, and Spot's {theirs}: {:.3}", ours / theirs);
    assert!(ours <= 1.3 * theirs);
}

#[test]
#[ignore = "needs Spot and SPIN"]
fn a_never_claim_has_the_language_of_its_formula_and_spin_runs_it() {
    let blinker = "bit a, b; active proctype p() { do :: d_step { b = a; a = !a } od }";
    shell(
        &Folder::with(&[("m.pml", blinker)]),
        r#"randltl -n 12 --seed=2 -p a b | while read -r formula; do
             "$VERISTATE" export --ltl "$formula" --to never-claim >claim
             ltl2tgba -B "$formula" >wanted
             autfilt -q claim --equivalent-to=wanted
           done
           for formula in 'G (a -> X b)' 'F G a'; do
             "$VERISTATE" export --ltl "not $formula" --to never-claim -o claim
             spin -a -N claim m.pml >/dev/null && gcc -w -DNOREDUCE -o pan pan.c
             ./pan -a -w10 | grep -o 'errors: .*'
           done"#,
    )
    .says("errors: 0\nerrors: 1");
}
