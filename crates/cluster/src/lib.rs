//! The members of a cluster find each other, exchange parcels over a timely dataflow, and end together.
//!
//! Each two members have two connections, which `join` opens and `handshake` authenticates: one is
//! handed to timely (`dataflow`), and the other carries heartbeats (`pulse`).

#![forbid(unsafe_code)]

mod dataflow;
mod handshake;
mod join;
mod member;
mod pulse;
mod wire;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Instant;

pub use member::Member;
pub use pulse::Ending;
use veristate_search::{Peers, Stop};

use crate::dataflow::Dataflow;
use crate::pulse::Pulse;

/// One member's part in a cluster. To drop it is to leave, which ends the cluster.
pub struct Cluster {
    member: Member,
    pulse: Arc<Pulse>,
    dataflow: RefCell<Dataflow>,
    short_of_memory: Cell<Option<usize>>,
}

impl Cluster {
    /// Waits until all members have proved that they hold the secret and the program with this
    /// `digest`. `on_ending` is called, from any thread, if another member ends the cluster or is lost.
    pub fn join(
        member: &Member,
        digest: [u8; 32],
        deadline: Instant,
        is_cancelled: &dyn Fn() -> bool,
        on_ending: Box<dyn Fn() + Send + Sync>,
    ) -> Result<Self, Ending> {
        let pulse = Arc::new(Pulse::new(member, on_ending));
        let dataflow = join::connect(member, digest, &pulse, deadline, is_cancelled)
            .and_then(|streams| Dataflow::new(member.index(), streams, &pulse));
        match dataflow {
            Ok(dataflow) => Ok(Self {
                member: member.clone(),
                pulse,
                dataflow: RefCell::new(dataflow),
                short_of_memory: Cell::new(None),
            }),
            Err(ending) => Err(pulse.leave(ending)),
        }
    }

    /// Ends the cluster, unless it has ended. Returns how it did.
    pub fn leave(&self, ending: Ending) -> Ending {
        self.pulse.leave(ending)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.pulse.ending()
    }

    /// The name of the last member that ran out of memory.
    pub fn member_short_of_memory(&self) -> Option<String> {
        self.short_of_memory.get().map(|index| self.member.name(index))
    }

    /// All that this member has sent over the dataflow.
    pub fn bytes_sent(&self) -> u64 {
        self.dataflow.borrow().bytes_sent()
    }
}

impl Peers for Cluster {
    fn index(&self) -> usize {
        self.member.index()
    }

    fn count(&self) -> usize {
        self.member.count()
    }

    fn exchange(&self, parcels: Vec<Vec<u64>>) -> Result<Vec<Vec<u64>>, Stop> {
        let has_ended = || self.pulse.ending().is_some();
        self.dataflow.borrow_mut().exchange(parcels, has_ended).ok_or(Stop::Interrupted)
    }

    fn short_of_memory(&self, member: usize) {
        self.short_of_memory.set(Some(member));
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.leave(Ending::Lost(format!("{} has failed", self.member.name(self.member.index()))));
    }
}
