//! Where a first pass runs: on which members, and with what to fall back on.

use crate::pass::Pass;
use crate::{
    AfterError, Alone, Checkpoints, FirstPass, GoalId, Limits, NextState, Peers, States, Stop,
    Tally, Witness, paths,
};

/// The default is one process, and no checkpoints.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub peers: &'a dyn Peers,
    pub checkpoints: Option<&'a dyn Checkpoints>,
}

/// How an order of the leader begins.
const FIRST_PASS: u64 = 0;
const PATHS: u64 = 1;

impl Default for Site<'_> {
    fn default() -> Self {
        Self { peers: &Alone, checkpoints: None }
    }
}

impl Site<'_> {
    /// Leads a [`first_pass`](crate::first_pass) that asks before each level whether that is enough,
    /// and then ends as it does after an error. Only a lone member with no checkpoints may search a
    /// space that puts off groups.
    pub fn first_pass(
        self,
        space: &dyn NextState,
        limits: &Limits,
        after_error: AfterError,
        is_error: &dyn Fn(GoalId) -> bool,
        is_enough: &mut dyn FnMut(Tally) -> bool,
    ) -> FirstPass {
        // If a member is lost, the pass will hear of it too.
        _ = self.peers.gather(vec![FIRST_PASS]);
        Pass::run(self, space, limits, after_error, is_error, is_enough)
    }

    /// Leads the search for [`paths`](crate::paths).
    pub fn paths(
        self,
        space: &dyn NextState,
        limits: &Limits,
        to: &[&Witness],
    ) -> Result<Vec<States>, Stop> {
        if to.is_empty() {
            return Ok(Vec::new());
        }
        self.peers.gather([vec![PATHS], Witness::to_words(to.iter().copied())].concat())?;
        paths::among(self.peers, space, limits, to)
    }

    /// Takes part in whatever the leader searches in `space`, until the cluster ends.
    pub fn follow(self, space: &dyn NextState, limits: &Limits) {
        while let Ok(orders) = self.peers.gather(Vec::new()) {
            if let [PATHS, to @ ..] = &orders[0][..] {
                let to = Witness::from_words(to, space.shape().words);
                _ = paths::among(self.peers, space, limits, &Vec::from_iter(&to));
            } else {
                Pass::run(self, space, limits, AfterError::KeepGoing, &|_| false, &mut |_| false);
            }
        }
    }
}
