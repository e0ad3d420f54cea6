//! Writes random models that use every construct. A seed always gives the same text.

mod behavior;
mod dice;
mod machine;
pub mod network;
mod shape;
mod time;
mod wiring;

use dice::{Dice, Feature};
use machine::Machine;

use crate::draft::{Draft, Part};

/// The objects that a model may have.
#[derive(Clone, Copy)]
pub enum Cast {
    Any,
    /// Identical ones: in a ring, around a server, or on their own.
    Family,
}

/// A model for `seed`. Most are well-formed; each `attempt` gives another.
pub fn draft(seed: u64, attempt: u64, cast: Cast, is_timed: bool) -> Draft {
    let mut generator = Generator {
        dice: Dice::new(seed ^ attempt.rotate_right(16)),
        draft: Draft::default(),
        names: 0,
        machine: Machine::default(),
        submachine: None,
        shares_variable: false,
        is_judging: false,
        is_timed,
    };
    generator.model(cast);
    generator.draft
}

struct Generator {
    dice: Dice,
    draft: Draft,
    names: usize,
    /// The machine that is being written.
    machine: Machine,
    /// The entry point and the exit point of the machine `Part`, once it is written.
    submachine: Option<[String; 2]>,
    /// Objects use the shared variable `g`, and read each other's attributes.
    shares_variable: bool,
    /// An invariant is being written, in which nothing may go either way.
    is_judging: bool,
    is_timed: bool,
}

/// One object, or a family of identical ones.
struct Objects {
    name: &'static str,
    count: Option<usize>,
    machine: Machine,
}

impl Objects {
    fn one(name: &'static str, machine: Machine) -> Self {
        Self { name, count: None, machine }
    }

    /// The object, or the member `i` of the family.
    fn member(&self) -> String {
        format!("{}{}", self.name, if self.count.is_some() { "[i]" } else { "" })
    }
}

impl Generator {
    fn model(&mut self, cast: Cast) {
        self.shares_variable = self.dice.chance(50);
        self.draft.write("signal a, b, p, v(k: 0..2)\n");
        if self.is_timed {
            self.draft.write("const T = 1\n");
        }
        self.line("signal w(who: M0)");
        self.line("operation ask(k: 0..2): 0..2");
        self.line("operation ping");
        self.line("var g: 0..2 = 0");
        self.line("enum Colour { Red, Green }");
        self.line("function next(n: 0..2): 0..2 = (n + 1) % 3");
        self.options();
        if self.dice.uses(Feature::Submachine, 25) {
            self.write_submachine();
        }
        let objects = self.objects(cast);
        self.draft.write("\nenvironment {\n");
        objects.iter().for_each(|each| self.stimuli(each));
        self.draft.write("}\n\n");
        for _ in 0..self.dice.between(0, 3) {
            self.requirement(&objects, cast);
        }
        if self.is_timed {
            (0..self.dice.between(1, 3)).for_each(|_| self.timed_requirement(&objects));
        }
    }

    fn options(&mut self) {
        let options =
            [("environment = patient", 25), ("regions = ordered", 20), ("fairness = strong", 3)];
        for (option, percent) in options {
            if self.dice.chance(percent) {
                self.line(format!("option {option}"));
            }
        }
    }

    fn objects(&mut self, cast: Cast) -> Vec<Objects> {
        // Most models are small: a fault shows as well in those, and many more can be tried.
        let (small, large) = if self.dice.chance(15) {
            (self.dice.between(1, 4), self.dice.between(5, 9))
        } else {
            (self.dice.between(1, 2), self.dice.between(2, 4))
        };
        let count = self.dice.between(2, 3);
        let family = |machine| Objects { name: "o", count: Some(count), machine };
        let arrangement = match cast {
            Cast::Any => self.dice.between(0, 9),
            Cast::Family => self.dice.between(7, 11),
        };
        let (declarations, objects) = match arrangement {
            0..=2 => {
                let alone = Objects::one("o", self.main_machine("M0", None, large));
                ("object o = M0".to_owned(), vec![alone])
            }
            3..=4 => {
                let client = Objects::one("o", self.main_machine("M0", Some("M1"), large));
                let server = Objects::one("s", self.main_machine("M1", None, small));
                ("object o = M0(s)\nobject s = M1".to_owned(), vec![client, server])
            }
            5..=6 => {
                let left = Objects::one("o", self.main_machine("M0", Some("M1"), small + 1));
                let right = Objects::one("s", self.main_machine("M1", Some("M0"), small));
                ("object o = M0(s)\nobject s = M1(o)".to_owned(), vec![left, right])
            }
            7 => {
                let ring = family(self.main_machine("M0", Some("M0"), small));
                (format!("object o[i: {count}] = M0(o[(i + 1) % {count}])"), vec![ring])
            }
            8 => {
                let clients = family(self.main_machine("M0", Some("M1"), small));
                let server = Objects::one("s", self.main_machine("M1", None, 2));
                (format!("object o[i: {count}] = M0(s)\nobject s = M1"), vec![clients, server])
            }
            _ => {
                let alike = family(self.main_machine("M0", None, small));
                (format!("object o[i: {count}] = M0"), vec![alike])
            }
        };
        self.draft.write(format!("\n{declarations}\n"));
        objects
    }

    fn stimuli(&mut self, objects: &Objects) {
        let target = objects.member();
        let keen = if objects.name == "o" { 97 } else { 40 };
        let valued = self.dice.one_of(&["v(any)", "v(1)", "v(2)"]);
        for (signal, percent) in [("a", keen), ("b", keen), (valued, keen / 2), ("p", 10)] {
            if !self.dice.chance(percent) {
                continue;
            }
            let fair = if self.dice.chance(10) { "fair " } else { "" };
            let limit = match self.dice.between(0, 9) {
                0 => format!(" when {}", self.state_atom(&target, &objects.machine)),
                1..=2 => format!(" at most {}", self.dice.between(1, 2)),
                _ => String::new(),
            };
            let gap = match self.times(Feature::Every, 15) {
                true => {
                    self.dice.one_of(&[" every T", " every 2 * T..3 * T", " every (g + 1) * T"])
                }
                false => "",
            };
            let send = format!("{fair}send {signal} to {target}{limit}{gap}");
            match objects.count {
                Some(count) => self.line(format!("for i in 0..{} {{ {send} }}", count - 1)),
                None => self.line(send),
            }
        }
    }

    fn requirement(&mut self, objects: &[Objects], cast: Cast) {
        let each =
            objects[0].count.filter(|_| matches!(cast, Cast::Family) && self.dice.chance(50));
        let [first, second] = [(); 2].map(|()| self.claim(objects, each.is_some()));
        let body = match self.dice.between(0, 7) {
            0..=1 => format!("always ({first} implies {second})"),
            2 => format!("always ({first} or {second})"),
            3 => format!("never ({first} and {second})"),
            4 => format!("reachable ({first} and {second})"),
            5 => format!("reachable {first}"),
            _ => format!("always reachable {first}"),
        };
        let name = self.name("r");
        let index = each.map_or(String::new(), |count| format!("[i: {count}]"));
        self.line(format!("check {name}{index}: {body}"));
    }

    /// A condition on one object, or on a whole family. Where `i` is bound, on that member.
    fn claim(&mut self, objects: &[Objects], binds_i: bool) -> String {
        let objects = &objects[self.dice.between(0, objects.len() - 1)];
        let (object, machine) = (objects.member(), &objects.machine);
        let event = self.dice.one_of(&["a", "b", "p", "v", "v(1)", "v(_)", "ask"]);
        let atom = match self.dice.between(0, 9) {
            0 => format!("{object} received {event}"),
            1 => format!("{object} sent {event}"),
            2 if let Some(name) = self.dice.any(&machine.transitions) => {
                format!("{object} fired {name}")
            }
            3 if self.dice.chance(50) => format!("{object} finished"),
            4 if self.dice.uses(Feature::Failure, 20) => format!("2 / {object}.x == 1"),
            _ => self.state_atom(&object, machine),
        };
        match (
            objects.count.filter(|_| !binds_i),
            self.dice.one_of(&["forall", "exists", "exists", ""]),
        ) {
            (None, _) => format!("({atom})"),
            (Some(_), "") => format!("({})", atom.replace("[i]", "[0]")),
            (Some(count), quantifier) => format!("({quantifier} i in 0..{}: {atom})", count - 1),
        }
    }

    fn state_atom(&mut self, object: &str, machine: &Machine) -> String {
        match self.dice.between(0, 4) {
            0 => format!("{object}.x != {}", self.dice.between(0, 2)),
            1 => format!("not {object}.f"),
            _ => format!("{object} in {}", self.dice.one_of(&machine.states)),
        }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// What `write` writes can be shrunk away, and goes with any of `parts`.
    fn optional(&mut self, parts: &[Part], write: impl FnOnce(&mut Self)) {
        let own = self.draft.part();
        let opened = self.draft.open(&[parts, &[own]].concat());
        write(self);
        self.draft.close(opened);
    }

    fn line(&mut self, text: impl Into<String>) {
        self.optional(&[], |this| this.draft.write(text.into() + "\n"));
    }
}
