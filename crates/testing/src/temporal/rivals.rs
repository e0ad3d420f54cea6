//! Small objects that go round for ever and compete for a variable, so that fairness matters.

use fastrand::Rng;

use crate::Draft;

pub(super) fn draft(random: &mut Rng) -> Draft {
    let mut draft = Draft::default();
    let objects = random.usize(1..=3);
    draft.write("signal a, b\nvar g: 0..2 = 0\n");
    for object in 0..objects {
        let states = random.usize(2..=3);
        draft.write(format!("machine M{object} {{\nqueue 2\ninitial -> S0\n"));
        (0..states).for_each(|state| draft.write(format!("idle state S{state}\n")));
        for number in 0..states + random.usize(..3) {
            let (source, target) = match number < states {
                true => (number, (number + 1) % states),
                false => (random.usize(..states), random.usize(..states)),
            };
            let label = label(random, objects);
            line(&mut draft, format!("S{source} -> S{target} as T{number} : {label}"));
        }
        draft.write(format!("}}\nobject o{object} = M{object}\n"));
    }
    draft.write("environment {\n");
    for (object, signal) in (0..objects).flat_map(|it| [(it, "a"), (it, "b")]) {
        let fair = if random.bool() { "fair " } else { "" };
        let limit = ["", "", "", " when g != 1", " at most 1"][random.usize(..5)];
        if random.u8(..4) > 0 {
            line(&mut draft, format!("{fair}send {signal} to o{object}{limit}"));
        }
    }
    draft.write("}\n");
    if random.u8(..5) == 0 {
        line(&mut draft, "option environment = patient".to_owned());
    }
    draft
}

fn label(random: &mut Rng, objects: usize) -> String {
    let (value, other) = (random.u8(..3), random.usize(..objects));
    let trigger = match random.u8(..8) {
        0..=2 => String::new(),
        3 => format!("when(g == {value})"),
        4 => format!("when(g != {value})"),
        5..=6 => "a".to_owned(),
        _ => "b".to_owned(),
    };
    let effect = match random.u8(..16) {
        0..=5 => format!(" / g = {}", random.u8(..3)),
        6 => " / g = any".to_owned(),
        7..=8 => format!(" / send b to o{other}"),
        9 => " / assert g != 2".to_owned(),
        _ => String::new(),
    };
    trigger + &effect
}

/// A line that shrinking may take out.
fn line(draft: &mut Draft, text: String) {
    let part = draft.part();
    let opened = draft.open(&[part]);
    draft.write(text + "\n");
    draft.close(opened);
}
