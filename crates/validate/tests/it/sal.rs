use veristate_validate::sal::Module;
use veristate_validate::{Answer, Comparison, Look, Subject};

use crate::{FILE, LAMP, assert_equivalent, compared, difference, edited, model, own_map};

const TEXT: &str = "
% Map back to the model
%   lamp = Off : Lamp.Off
%   lamp = On : Lamp.On
%   lights : requirement lights
%   again : requirement again
%   stay : no step
% End of the map
lamp: CONTEXT =
BEGIN
  State: TYPE = {Off, On};
  system: MODULE =
  BEGIN
    LOCAL lamp: State, pushed: BOOLEAN, lit: BOOLEAN
    DEFINITION lit = lamp /= Off
    INITIALIZATION lamp = Off; pushed = FALSE
    TRANSITION
    [  up: NOT lit --> lamp' = On; pushed' = TRUE
    [] down: lit --> lamp' = Off; pushed' = TRUE
    [] stay: TRUE --> pushed' = FALSE
    ]
  END;
  lights: THEOREM system |- EF(lit);
  again: THEOREM system |- G(F(pushed)) => G(lit => F(NOT lit));
END
";

fn beside(text: &str) -> Comparison {
    let model = model(LAMP);
    compared(&model, &Module::read(FILE, text).unwrap(), &own_map(text, &model))
}

fn last_answer(text: &str) -> Answer {
    let mut comparison = beside(text);
    assert_equivalent(&comparison);
    comparison.answers.pop().unwrap().1
}

#[test]
fn premises_of_fairness_decide_a_theorem() {
    let under = |premise| last_answer(&edited(TEXT, "G(F(pushed))", premise));
    assert_eq!(under("G(F(pushed))"), Answer::Holds);
    assert_eq!(under("TRUE"), Answer::Violated);
    assert_eq!(under("(G(F(lit)) => G(F(pushed)))"), Answer::Holds);
    assert_eq!(under("(G(F(NOT lit)) => G(F(pushed)))"), Answer::Violated);
}

#[test]
fn a_theorem_with_another_condition_differs_though_its_verdict_is_the_same() {
    let found = difference(beside(&edited(TEXT, "EF(lit)", "EF(NOT lit)")));
    let (Some((_, Look::Step(_, ours))), Some((_, Look::Step(_, theirs)))) =
        (found.only_model, found.only_text)
    else {
        panic!("both sides have the step");
    };
    assert!(matches!((&ours[..], &theirs[..]), ([(Subject::Requirement(_), 0)], [(_, 1)])));
}

#[test]
fn a_theorem_that_is_dropped_has_no_verdict() {
    assert!(matches!(
        last_answer(&edited(TEXT, "  again: THEOREM", "% again: THEOREM")),
        Answer::Broken(_)
    ));
}

#[test]
fn a_command_that_is_said_to_stay_may_not_move() {
    let text = edited(TEXT, "{Off, On}", "{Off, On, Broken}");
    let found = difference(beside(&edited(&text, "pushed' = FALSE", "lamp' = Broken")));
    assert!(matches!(found.only_text, Some((name, _)) if name == "stay"));
}

#[test]
fn else_is_taken_only_where_nothing_else_is() {
    let text = edited(TEXT, "[] stay: TRUE --> pushed' = FALSE", "");
    assert_equivalent(&beside(&edited(&text, "down: lit", "down: ELSE")));
}

#[test]
fn what_is_ill_typed_or_outside_the_subset_is_refused() {
    let deep = format!("{}lit{}", "(".repeat(5000), ")".repeat(5000));
    let cases = [
        ("pushed' = TRUE", "pushed' = 1", "expected a truth value, found a number"),
        ("lamp /= Off", "lamp /= 0", "expected a value of the type of `Off`, found a number"),
        ("; pushed = FALSE", "", "`pushed` has no initial value"),
        ("LOCAL", "INPUT", "expected `INITIALIZATION`, found `INPUT`"),
        ("pushed' = TRUE", "lamp' = Off", "this command assigns a variable twice"),
        ("EF(lit)", "EF(G(lit))", "this theorem mixes LTL and CTL"),
        ("NOT lit", &deep, "this nests more than 4000 deep"),
    ];
    let refusal = |text: String| {
        let read = move || Module::read(FILE, &text).err().unwrap().message;
        std::thread::Builder::new().stack_size(256 << 20).spawn(read).unwrap().join().unwrap()
    };
    for (old, new, message) in cases {
        assert_eq!(refusal(edited(TEXT, old, new)), message);
    }
}
