//! What a sound model becomes.

use veristate_model::Settings;
use veristate_model::checked::{
    CheckedModel, Expr, ExprKind, Guard, ObjectId, Place, StatementKind, Transition, Type,
};
use veristate_model::syntax::Name;
use veristate_read::vsm;

use super::{EVERYTHING, check_with, model};

/// In prefix form, such as `Add(x, 1)`.
fn shown(model: &CheckedModel, expr: &Expr) -> String {
    let head = match &expr.kind {
        ExprKind::Constant(value) => return value.to_string(),
        ExprKind::Read(Place::Variable(variable)) => {
            return model.variables[*variable].name.clone();
        }
        ExprKind::Local(local) => return model.locals[*local].name.clone(),
        ExprKind::In(state) => return format!("in {}", model.path(*state)),
        ExprKind::Argument(places) => {
            let place = |&(event, position)| format!("{}#{position}", model.events[event].name);
            return places.iter().map(place).collect::<Vec<_>>().join("|");
        }
        ExprKind::Read(Place::Element { first, .. }) => model.variables[*first].name.clone() + "+",
        ExprKind::Binary(operator, ..) => format!("{operator:?}"),
        ExprKind::Within { low, high, .. } => format!("{low}..{high}"),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    let operands: Vec<String> =
        expr.operands().into_iter().map(|each| shown(model, each)).collect();
    format!("{head}({})", operands.join(", "))
}

fn transition<'m>(model: &'m CheckedModel, name: &str) -> &'m Transition {
    model.transitions.values().find(|each| each.name.as_deref() == Some(name)).unwrap()
}

fn guard(model: &CheckedModel, name: &str) -> String {
    let Guard::If(guard) = &transition(model, name).guard else { panic!("{name} has no guard") };
    shown(model, guard)
}

fn target(model: &CheckedModel, name: &str) -> String {
    model.path(transition(model, name).targets[0])
}

#[test]
fn expressions_are_folded_and_bounded() {
    let text = "const BUG = 0
        const T = [5, 6, 7]
        function half(i: 0..8): 0..3 = i / 2
        machine M {
          var x: 0..3
          var y: -2..9
          var f: bool
          var a: [[0..1; 2]; 4]
          var peer: M
          initial -> S
          state S
        }";
    let watched = [
        "1 + 2 * 3 - -7 / 2 % 2",
        "x - y",
        "x * y",
        "y / x",
        "y % 4",
        "abs(y)",
        "min(x, y)",
        "1 / BUG",
        "BUG == 1 and 1 / BUG > 0",
        "f and BUG == 1",
        "f or true or x > 0",
        "x > 3",
        "not f implies f implies f",
        "if BUG == 0 then x else y",
        "count i in 0..2: i > 0 and x == i",
        "forall i in 1..0: false",
        "a[1][1]",
        "a[x][1]",
        "a[y][0]",
        "a[4][0]",
        "a[0] == [0, 1]",
        "T[1]",
        "T[x]",
        "T[3]",
        "half(4)",
        "half(x)",
        "half(y)",
        "peer.x",
        "peer in S",
        "in S",
        "finished",
    ];
    let outcome = check_with(text, |place| Settings {
        watches: watched.map(|each| vsm::expression(each, place(each)).unwrap()).into(),
        ..Settings::default()
    });
    let (watches, model) = (outcome.checked.watches.clone(), outcome.model());
    let line = |(text, (expr, _)): (&str, &(Expr, Type))| {
        format!("{text}  =>  {}  {:?}\n", shown(&model, expr), expr.bounds)
    };
    insta::assert_snapshot!(watched.into_iter().zip(&watches).map(line).collect::<String>());
}

#[test]
fn no_statement_is_folded_away() {
    let model = model(
        "machine M {
        initial -> S as T : / if false { }; assert true; for i in 1..2 { let j = i }
        state S
    }",
    );
    let body = &transition(&model, "T").effect.as_ref().unwrap().body;
    let kinds: Vec<_> = body.iter().map(|statement| &statement.kind).collect();
    use StatementKind::{Assert, Block, If};
    assert!(matches!(kinds[..], [If { .. }, Assert(_), Block(_), Block(_)]), "{kinds:?}");
}

#[test]
fn each_object_has_the_types_of_its_own_parameters() {
    let text = "const N = 1
        machine M(n: 1..9) {
          queue n
          var a: [0..n; n] = n
          initial -> S
          state S
        }
        object m[i: N] = M(i + 1)";
    let model = check_with(text, |place| Settings {
        defines: vec![(Name::new("N", place("N")), vsm::expression("2", place("2")).unwrap())],
        ..Settings::default()
    })
    .model();
    let variables: Vec<_> =
        model.variables.values().map(|it| (&*it.name, it.ty.bounds().1, it.initial)).collect();
    assert_eq!(variables, [("a[0]", 1, 1), ("a[0]", 2, 2), ("a[1]", 2, 2)]);
    assert_eq!(model.objects.values().map(|object| object.queue).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_parameter_reaches_later_segments_from_each_trigger() {
    let model = model(
        "signal one(n: 0..1), two(skipped: [bool; 2], n: 0..5)
        machine M {
          initial -> S
          state S
          choice C
          choice D
          S -> C : one(n)
          S -> C : two(_, n)
          C -> D
          D -> C as Back : [n > 0]
        }",
    );
    assert_eq!(guard(&model, "Back"), "Greater(one#0|two#2, 0)");
}

#[test]
fn the_nearest_block_decides_which_vertex_is_meant() {
    let model = model(
        "machine M {
          initial -> A as Top
          state A
          state P {
            state A
            state Q { on any as Outwards [in A] }
            Q -> A as Inner
          }
          state R { region R { state A } }
          A -> R.A as Short
          A -> M.R.R.A as Full
        }",
    );
    let targets = ["Top", "Inner", "Short", "Full"].map(|name| target(&model, name));
    assert_eq!(targets, ["M.A", "M.P.A", "M.R.A", "M.R.A"]);
    assert_eq!(guard(&model, "Outwards"), "in M.P.A");
}

#[test]
fn a_redefinition_adds_to_what_it_inherits() {
    let model = model(
        "signal a, b
        machine Base {
          var x: bool
          initial -> S
          state S { state Deep }
          junction J
          S -> J as Changed : a [x] / x = false
          J -> Deep as Kept
        }
        machine More extends Base {
          initial -> T as Start
          state T { state Deep }
          choice J
          T -> J as Changed : a, b
        }",
    );
    let changed = transition(&model, "Changed");
    assert_eq!((&*changed.subject, changed.triggers.len()), ("T -> J", 2));
    assert!(changed.effect.is_some() && guard(&model, "Changed") == "x");
    assert_eq!((model.transitions.len(), target(&model, "Start")), (3, "More.T".into()));
    assert_eq!(target(&model, "Kept"), "More.S.Deep");
    assert_eq!(format!("{:?}", model.vertices[changed.targets[0]].kind), "Pseudostate(Choice)");
}

#[test]
fn each_use_of_a_submachine_is_a_copy() {
    let model = model(
        "machine Sub(start: 0..3) {
          var n: 0..3 = start
          state Inner
        }
        machine M {
          initial -> A
          state A : Sub(1)
          state B : Sub(2)
          A.Inner -> B.Inner as T : [A.n < B.n]
        }",
    );
    assert_eq!(guard(&model, "T"), "Less(A.n, B.n)");
    assert_eq!(model.variables.values().map(|it| it.initial).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(model.vertices[transition(&model, "T").targets[0]].subject, "Sub.Inner");
}

#[test]
fn the_implicit_environment_sends_what_nothing_else_does() {
    let machines = "signal outer(n: 0..1), inner, deferred, unused
        machine A {
          initial -> S
          state S { on outer / send inner to B }
        }
        machine B {
          initial -> S
          state S { defer deferred, inner }
        }
        machine NoObject(n: 0..1) {
          var x: bool
          initial -> S : / send deferred to B
          state S
        }\n";
    let implicit = model(machines);
    let sent =
        implicit.environment.values().map(|it| (&*implicit.events[it.event].name, it.target.0));
    assert_eq!(sent.collect::<Vec<_>>(), [("outer", 0), ("deferred", 1)]);
    assert_eq!((implicit.objects.len(), implicit.variables.len()), (2, 0));
    assert!(model(&format!("{machines}environment {{ }}")).environment.is_empty());
}

#[test]
fn an_event_from_the_command_line_names_its_object_and_arguments() {
    let text = "node[1].put(2, node[0])";
    let outcome = check_with(EVERYTHING, |place| Settings {
        deliveries: vec![vsm::delivery(text, place(text)).unwrap()],
        ..Settings::default()
    });
    let (deliveries, model) = (outcome.checked.deliveries.clone(), outcome.model());
    let (object, message) = &deliveries[0];
    assert_eq!((*object, &*model.events[message.event].name), (ObjectId(1), "put"));
    assert_eq!(message.arguments, [2, ObjectId(0).reference()]);
}

#[test]
fn each_timed_construct_is_listed_once() {
    let mut timed: Vec<_> = model(EVERYTHING).timed.iter().map(|&(name, _)| name).collect();
    timed.sort_unstable();
    assert_eq!(timed, ["after", "every", "send … after", "wait"]);
}
