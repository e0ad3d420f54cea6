//! The module of a net: a variable for each place, and a command for each transition.
//!
//! The slots that a theorem reads are defined from the places, so the theorems are the model's own.

use std::collections::BTreeMap;

use veristate_ir::commands::Command;
use veristate_ir::{Role, SlotId};
use veristate_model::checked::Value;

use super::terms::select;
use super::{Guarded, Variable, Writer, status};
use crate::net::{Labels, Net, Place, Transition};

impl Writer<'_> {
    pub(super) fn take_net(&mut self, net: &Net) {
        let labels = Labels::new(&self.frame, net, &mut self.printer.vocabulary.names);
        self.has_start = net.places.contains(&Place::Start);
        self.violations = Command::checks_broken_by(net.transitions.iter().map(|it| it.command));
        self.map.entries = labels.entries();
        self.begin(Vec::new());

        let mut values: BTreeMap<SlotId, Vec<(&str, Value)>> = BTreeMap::new();
        let mut statuses = Vec::new();
        for (place, label) in &labels.places {
            let (name, mut most) = (label.id.clone(), 1);
            match *place {
                Place::Value(slot, value) => {
                    values.entry(slot).or_default().push((&label.id, value))
                }
                Place::Start => statuses.push((format!("{name} = 1"), "starting".to_owned())),
                Place::Violation(check) => statuses.push((format!("{name} = 1"), status(check))),
                Place::Counted(object, _) | Place::Free(object) | Place::Used(object) => {
                    most = self.frame.model.objects[object].queue;
                }
                Place::Running => {}
            }
            let value = net.initial.get(place).unwrap_or(&0).to_string();
            self.variables.push(Variable { name, ty: format!("[0..{most}]"), value });
        }
        if self.has_status() {
            let (name, ty) = ("status".to_owned(), "Status".to_owned());
            self.definitions.push(Variable { name, ty, value: select(&statuses, "ok") });
        }
        self.missing =
            self.frame.program.slots.ids().filter(|it| !values.contains_key(it)).collect();
        for (&slot, places) in &values {
            self.define(slot, places);
        }
        if self.duties.iter().any(|(_, duty)| !self.can_say(duty.enabled)) {
            self.duties.clear();
        }
        for (transition, name) in net.transitions.iter().zip(&labels.transitions) {
            self.add_step(fired(transition, name, &labels), transition.command);
        }
    }

    /// From its places, each with the value that it stands for.
    fn define(&mut self, slot: SlotId, places: &[(&str, Value)]) {
        let sort = self.printer.vocabulary.sorts[slot];
        let case = |&(place, value): &(&str, Value)| {
            (format!("{place} = 1"), self.printer.constant(value, sort).0)
        };
        let cases: Vec<_> = places.iter().map(case).collect();
        let ((_, otherwise), cases) = cases.split_last().expect("it has a place");
        self.definitions.push(self.slot(slot, select(cases, otherwise)));
        if let Role::Region(states) = &self.frame.program.slots[slot].role {
            let of_states = places.iter().filter(|it| (1..=states.len() as Value).contains(&it.1));
            let of_states: Vec<_> = of_states.map(|it| it.0).collect();
            self.regions.extend((of_states.len() > 1).then(|| of_states.join(" + ")));
        }
    }
}

fn fired(transition: &Transition, name: &str, labels: &Labels) -> Guarded {
    let needs = |(place, tokens)| format!("{} >= {tokens}", labels.places[place].id);
    let change = |(place, tokens): (Place, Value)| {
        let (place, sign) = (&labels.places[&place].id, if tokens < 0 { '-' } else { '+' });
        format!("{place}' = {place} {sign} {}", tokens.abs())
    };
    Guarded {
        guard: transition.takes.iter().map(needs).collect(),
        assignments: transition.effect().into_iter().map(change).collect(),
        ..Guarded::new(name.to_owned())
    }
}
