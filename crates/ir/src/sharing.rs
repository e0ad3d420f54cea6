//! Which objects' rules use each slot.

use veristate_model::arena::IdMap;
use veristate_model::checked::ObjectId;

use crate::{Program, Rule, Run, SlotId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Users {
    Nobody,
    Only(ObjectId),
    Several,
}

impl Users {
    /// The users of each slot, from the runs that each object uses.
    pub fn of_slots(
        program: &Program,
        uses: impl IntoIterator<Item = (ObjectId, Run)>,
    ) -> IdMap<SlotId, Users> {
        let mut users = program.slots.map(|_| Users::Nobody);
        for (object, run) in uses {
            for slot in run.slots() {
                let is_alone = [Users::Nobody, Users::Only(object)].contains(&users[slot]);
                users[slot] = if is_alone { Users::Only(object) } else { Users::Several };
            }
        }
        users
    }
}

/// In their order.
pub(crate) fn rules_by_object(program: &Program) -> IdMap<ObjectId, Vec<&Rule>> {
    let mut rules = program.objects.map(|_| Vec::new());
    program.rules.values().for_each(|rule| rules[rule.object].push(rule));
    rules
}
