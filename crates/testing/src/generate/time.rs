//! Random durations and timed requirements. Each duration is a multiple of the constant `T`.

use super::behavior::Scope;
use super::dice::Feature;
use super::{Generator, Objects};

impl Generator {
    /// Whether to use a construct of time here. An untimed model spends no chance on it.
    pub(super) fn times(&mut self, feature: Feature, percent: u32) -> bool {
        self.is_timed && self.dice.uses(feature, percent)
    }

    pub(super) fn interval(&mut self, scope: &Scope) -> String {
        use Feature::{Computed, Failure, Plain};
        match self.dice.feature(&[(Plain, 20), (Computed, 5), (Failure, 1)]) {
            Computed => {
                let (number, condition) = (self.number(scope), self.condition(scope, 0));
                self.dice.one_of(&[
                    format!("({number}) * T"),
                    format!("({number}) * T..2 * T"),
                    format!("T..(({number}) + 1) * T"),
                    format!("(if {condition} then T else 2 * T)"),
                ])
            }
            Failure => self.dice.one_of(&["T..x * T", "(x - 1) * T"]).to_owned(),
            _ => {
                let fixed = ["0", "T", "T", "T", "2 * T", "2 * T", "3 * T"];
                let loose = ["0..T", "0..2 * T", "T..2 * T", "T..3 * T", "2 * T..3 * T"];
                self.dice.one_of(&[&fixed[..], &loose].concat()).to_owned()
            }
        }
    }

    /// The trigger of an arrow, which may have other triggers beside its timer.
    pub(super) fn timer(&mut self) -> String {
        let [first, second] = [(); 2].map(|()| self.interval(&Scope::default()));
        match self.dice.between(0, 11) {
            0 => format!("after({first}), after({second})"),
            1 => format!("b, after({first})"),
            _ => format!("after({first})"),
        }
    }

    pub(super) fn timed_requirement(&mut self, objects: &[Objects]) {
        // A condition that denies a step is true while time passes.
        let [first, second] = [(); 2].map(|()| match self.claim(objects, false) {
            claim if self.dice.chance(25) => format!("(not {claim})"),
            claim => claim,
        });
        let bound = format!("{} * T", self.dice.between(0, 5));
        let body = self.dice.one_of(&[
            format!("{first} leads to {second} within {bound}"),
            format!("{first} leads to {second} within {bound}"),
            format!("{first} leads to {second} not before {bound}"),
            format!("reachable {first} within {bound}"),
            format!("eventually {first} within {bound}"),
            format!("{first} leads to {second}"),
            format!("eventually {first}"),
            format!("repeatedly {first}"),
            format!("always reachable {first}"),
            format!("{first} precedes {second}"),
        ]);
        let name = self.name("r");
        self.line(format!("check {name}: {body}"));
    }
}
