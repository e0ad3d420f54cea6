//! Which machines extend or contain which.

use super::declarations::{Declarations, MachineId};
use super::report::{Outcome, Report, all, ill_formed};
use crate::arena::IdMap;
use crate::syntax::{Machine, Member, Name};

/// Has no cycle.
pub(super) struct Hierarchy {
    bases: IdMap<MachineId, Option<MachineId>>,
    /// Whether it is a submachine of another, or extended by another.
    is_part: IdMap<MachineId, bool>,
}

impl Hierarchy {
    /// Fails if a machine contains itself or has an unknown base, since then it has no known body.
    pub fn of(declarations: &Declarations, report: &mut Report) -> Outcome<Self> {
        let machines = &declarations.machines;
        let parts = machines.map(|machine| {
            let parts = parts_of(machine).into_iter();
            parts.filter_map(|name| Some((declarations.find_machine(&name.text)?, name))).collect()
        });
        let bases = machines.values().map(|machine| {
            machine.extends.as_ref().map(|base| declarations.machine(base, report)).transpose()
        });
        let bases = all(bases);
        refuse_cycles(declarations, &parts, report)?;
        let mut is_part = machines.map(|_| false);
        for &(part, _) in parts.values().flatten() {
            is_part[part] = true;
        }
        Ok(Self { bases: bases?.into_iter().collect(), is_part })
    }

    /// The machine, its base, and so on.
    pub fn lineage(&self, machine: MachineId) -> impl Iterator<Item = MachineId> + '_ {
        std::iter::successors(Some(machine), |&each| self.bases[each])
    }

    pub fn is_part(&self, machine: MachineId) -> bool {
        self.is_part[machine]
    }
}

/// Where a machine names its base and its submachines.
fn parts_of(machine: &Machine) -> Vec<&Name> {
    let mut parts = Vec::from_iter(&machine.extends);
    let mut members: Vec<&Member> = machine.body.iter().collect();
    while let Some(member) = members.pop() {
        match member {
            Member::State(state) => {
                parts.extend(state.submachine.as_ref().map(|submachine| &submachine.machine));
                members.extend(&state.body);
            }
            Member::Region(region) => members.extend(&region.body),
            _ => {}
        }
    }
    parts
}

fn refuse_cycles(
    declarations: &Declarations,
    parts: &IdMap<MachineId, Vec<(MachineId, &Name)>>,
    report: &mut Report,
) -> Outcome<()> {
    let mut outcome = Ok(());
    let successors = parts.map(|parts| parts.iter().map(|&(part, _)| part).collect());
    super::cycles::for_each(&successors, |cycle| {
        let (first, last) = (cycle[0], cycle[cycle.len() - 1]);
        let name = |machine: MachineId| declarations.machines[machine].name.text.as_str();
        let (_, closing) =
            parts[last].iter().find(|(part, _)| *part == first).expect("it is a cycle");
        let through =
            if first == last { String::new() } else { format!(", through `{}`", name(last)) };
        let message = format!("the machine `{}` contains itself{through}", name(first));
        let hint = "it would have no end; use a transition back to the start, or a second object";
        outcome = Err(report.add(ill_formed(closing.span, name(first), message, hint)));
    });
    outcome
}
