//! The size of a model as it is drawn.

use super::{File, Member};

/// Counted before submachines are expanded, and once however many objects there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub machines: usize,
    /// Final states too, but no pseudostates.
    pub states: usize,
    /// Initial and internal ones too.
    pub transitions: usize,
}

impl File {
    pub fn counts(&self) -> Counts {
        let mut bodies: Vec<&[Member]> = self.machines().map(|each| &each.body[..]).collect();
        let mut counts = Counts { machines: bodies.len(), ..Counts::default() };
        while let Some(body) = bodies.pop() {
            for member in body {
                match member {
                    Member::State(state) => {
                        counts.states += 1;
                        bodies.push(&state.body);
                    }
                    Member::Region(region) => bodies.push(&region.body),
                    Member::Final(_) => counts.states += 1,
                    Member::Internal(_) | Member::Transition(_) => counts.transitions += 1,
                    _ => {}
                }
            }
        }
        counts
    }
}
