//! Random networks: several small machines that share little, so that partial order cuts their states.
//!
//! Transitions mostly lead onwards, and so what is reached depends on the order of the few steps
//! that do not commute.

use super::dice::{Dice, Feature};
use crate::draft::Draft;

const SIGNALS: [&str; 3] = ["a", "b", "c"];

/// A network for `seed`. Most are well-formed; each `attempt` gives another.
pub fn draft(seed: u64, attempt: u64) -> Draft {
    let mut dice = Dice::new(seed ^ attempt.rotate_right(16));
    let (size, sharing) = (dice.between(3, 4), dice.one_of(&[0, 5, 20]));
    let mut network = Network { dice, draft: Draft::default(), size, sharing, peers: Vec::new() };
    network.draft.write("signal a, b, c, e, v(k: 0..2)\noperation ask: 0..2\n");
    network.draft.write("var g: 0..2 = 0\nvar h: [0..2; 3] = 0\n");
    (0..size).for_each(|object| network.machine(object));
    network.draft.write("environment {\n");
    for object in 0..size {
        if network.dice.chance(20) {
            let limit = network.dice.one_of(&[" at most 1", " at most 1", ""]);
            network.line(format!("send e to o{object}{limit}"));
        }
    }
    network.draft.write("}\n");
    (0..network.dice.between(0, 3)).for_each(|number| network.requirement(number));
    network.draft
}

struct Network {
    dice: Dice,
    draft: Draft,
    size: usize,
    /// How often in a hundred a guard or a statement uses what is not the object's own.
    sharing: u32,
    /// The objects that the machine being written sends to.
    peers: Vec<usize>,
}

impl Network {
    fn machine(&mut self, object: usize) {
        self.peers = vec![(object + 1) % self.size; 2];
        if self.dice.chance(40) {
            let other = self.object();
            self.peers.push(other);
        }
        let queue = self.dice.one_of(&[1, 2, 2, 3, 4, 6]);
        self.draft.write(format!("machine M{object} {{\nqueue {queue}\nvar x: 0..2 = 0\n"));
        if self.dice.uses(Feature::Regions, 15) {
            for (region, prefix) in [("Left", "S"), ("Right", "T")] {
                self.draft.write(format!("region {region} {{\n"));
                self.region(prefix);
                self.draft.write("}\n");
            }
        } else {
            self.region("S");
        }
        self.draft.write(format!("}}\nobject o{object} = M{object}\n"));
    }

    fn region(&mut self, prefix: &str) {
        const STATES: usize = 4;
        self.draft.write(format!("initial -> {prefix}0\n"));
        let ends = [(Feature::Plain, 4), (Feature::Final, 4), (Feature::Terminate, 1)];
        let end = match self.dice.feature(&ends) {
            Feature::Final => "final",
            Feature::Terminate => "terminate",
            _ => "idle state",
        };
        self.draft.write(format!("{end} {prefix}{STATES}\n"));
        for source in 0..STATES {
            self.state(&format!("{prefix}{source}"));
            for _ in 0..self.dice.between(1, 3) {
                let target = match self.dice.between(0, 9) {
                    0 => self.dice.between(0, source),
                    1..=2 => self.dice.between(source + 1, STATES),
                    _ => source + 1,
                };
                let label = self.label(source == 0);
                self.line(format!("{prefix}{source} -> {prefix}{target} : {label}"));
            }
        }
    }

    fn state(&mut self, name: &str) {
        self.draft.write(format!("state {name} {{\n"));
        if self.dice.uses(Feature::Defer, 20) {
            let signal = self.dice.one_of(&["a", "b", "c", "v", "ask"]);
            self.line(format!("defer {signal}"));
        }
        if self.dice.uses(Feature::Activity, 10) {
            let first = if self.dice.chance(30) { "accept a".to_owned() } else { self.statement() };
            let second = self.statement();
            self.line(format!("do / {{ {first}; {second} }}"));
        }
        self.draft.write("}\n");
    }

    fn label(&mut self, is_first: bool) -> String {
        let (trigger, binding) = match self.dice.between(0, if is_first { 19 } else { 11 }) {
            0 => ("e".to_owned(), None),
            1 => ("v(k)".to_owned(), Some("x = k")),
            2 if self.dice.allows(Feature::Call) => ("ask".to_owned(), Some("return x")),
            3 if self.dice.allows(Feature::Change) => (format!("when({})", self.test()), None),
            2..=8 => (self.dice.one_of(&SIGNALS).to_owned(), None),
            _ => (String::new(), None),
        };
        let guard =
            if self.dice.chance(20) { format!(" [{}]", self.test()) } else { String::new() };
        let mut statements = Vec::from_iter((0..self.dice.between(0, 2)).map(|_| self.statement()));
        statements.extend(binding.map(str::to_owned));
        let slash = if statements.is_empty() { "" } else { " / " };
        format!("{trigger}{guard}{slash}{}", statements.join("; "))
    }

    fn statement(&mut self) -> String {
        let (peer, signal) = (self.dice.one_of(&self.peers), self.dice.one_of(&SIGNALS));
        let value = self.dice.between(0, 2);
        if self.dice.chance(self.sharing) {
            return self
                .dice
                .one_of(&["g = 1", "g = x", "x = g", "h[x] = 1", "x = h[x]"])
                .to_owned();
        }
        match self.dice.between(0, 15) {
            0..=1 => format!("x = {value}"),
            2..=3 => format!("send v({}) to o{peer}", self.dice.one_of(&["x", "1", "(x + 1) % 3"])),
            4 if self.dice.allows(Feature::Call) => format!("x = call ask on o{peer}"),
            5 if self.dice.uses(Feature::Failure, 50) => format!("assert {}", self.test()),
            6 if self.dice.allows(Feature::Pick) => {
                format!("choose {{ send {signal} to o{peer} }} or {{ x = {value} }}")
            }
            7 if self.dice.chance(20) => format!("broadcast {signal}"),
            _ => format!("send {signal} to o{peer}"),
        }
    }

    fn test(&mut self) -> String {
        let (relation, value) = (self.dice.one_of(&["==", "!="]), self.dice.between(0, 1));
        match self.dice.chance(3 * self.sharing).then(|| self.dice.between(0, 2)) {
            None => format!("x {relation} {value}"),
            Some(0) => format!("g {relation} {value}"),
            Some(1) => format!("h[x] {relation} {value}"),
            Some(_) => self.claim(),
        }
    }

    /// A condition on the state of some object.
    fn claim(&mut self) -> String {
        let object = self.object();
        match self.dice.between(0, 3) {
            0 => format!("o{object}.x == {}", self.dice.between(0, 2)),
            _ => format!("o{object} in S{}", self.dice.between(0, 3)),
        }
    }

    fn requirement(&mut self, number: usize) {
        let (first, object, signal) = (self.claim(), self.object(), self.dice.one_of(&SIGNALS));
        let second = match self.dice.between(0, 5) {
            0 => format!("o{object} received {signal}"),
            1 => format!("o{object} sent {signal}"),
            _ => self.claim(),
        };
        let form = self.dice.one_of(&["reachable", "never"]);
        self.line(format!("check r{number}: {form} ({first} and {second})"));
    }

    fn object(&mut self) -> usize {
        self.dice.between(0, self.size - 1)
    }

    /// A line that can be shrunk away.
    fn line(&mut self, text: String) {
        let part = self.draft.part();
        let opened = self.draft.open(&[part]);
        self.draft.write(text + "\n");
        self.draft.close(opened);
    }
}
