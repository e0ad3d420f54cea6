//! What the picture does not say of a machine, in the machine's own nesting.

use veristate_model::syntax::{Machine, Member, Region, State};

use super::Plan;
use super::tree::NodeId;

impl Plan<'_> {
    /// A machine in a box is always declared, since that makes the box a machine.
    pub(super) fn rest_of_machine(&self, machine: &Machine, node: NodeId) -> Option<Machine> {
        let Machine { name, parameters, extends, .. } = machine;
        let body = self.rest(node);
        let is_all_drawn = self.tree.title().is_some()
            && body.is_empty()
            && parameters.is_empty()
            && extends.is_none();
        (!is_all_drawn).then(|| Machine {
            name: name.clone(),
            parameters: parameters.clone(),
            extends: extends.clone(),
            body,
        })
    }

    fn rest(&self, block: NodeId) -> Vec<Member> {
        let mut children = self.tree.nodes[block].children.iter().copied();
        let mut next_child = || children.next().expect("each vertex and region has a node");
        let mut rest = Vec::new();
        for (index, member) in self.tree.nodes[block].body.iter().enumerate() {
            rest.extend(match member {
                Member::State(State { name, idle, submachine, .. }) => {
                    let body = self.rest(next_child());
                    let has_more = *idle || submachine.is_some() || !body.is_empty();
                    let state = State {
                        name: name.clone(),
                        idle: *idle,
                        submachine: submachine.clone(),
                        body,
                    };
                    has_more.then_some(Member::State(state))
                }
                Member::Region(region) => Some(Member::Region(Region {
                    name: region.name.clone(),
                    body: self.rest(next_child()),
                })),
                Member::Final(_) | Member::Pseudostate(..) => {
                    let node = next_child();
                    let says_all = self.tree.stereotype(node).is_some_and(|(_, says_all)| says_all);
                    (!says_all || self.arrows.dots.contains(&node)).then(|| member.clone())
                }
                _ if self.arrows.said.contains(&(block, index))
                    || self.is_described(block, member) =>
                {
                    None
                }
                _ => Some(member.clone()),
            });
        }
        rest
    }
}
