//! The dataflow: one input, and one exchange. Each round of a level is a timestamp, and has ended when
//! the frontier has passed it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{Shutdown, TcpStream};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{Allocator, ProcessBuilder};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator, Probe};
use timely::dataflow::{InputHandle, ProbeHandle};
use timely::worker::Worker;

use crate::Ending;
use crate::pulse::Pulse;
use crate::wire::{Wire, Wiring};

/// How often a waiting member looks whether the cluster has ended.
const POLL: Duration = Duration::from_millis(20);

/// To whom, from whom, and what.
type Parcel = (u32, u32, Vec<u64>);

pub(crate) struct Dataflow {
    input: InputHandle<u64, CapacityContainerBuilder<Vec<Parcel>>>,
    probe: ProbeHandle<u64>,
    /// By round. A quick member may be one ahead.
    arrived: Rc<RefCell<BTreeMap<u64, Vec<Parcel>>>>,
    worker: Worker,
    /// Last, so that it is dropped after the worker.
    sockets: Sockets,
}

struct Sockets {
    wiring: Arc<Wiring>,
    streams: Vec<TcpStream>,
}

impl Dataflow {
    pub fn new(
        index: usize,
        streams: Vec<Option<TcpStream>>,
        pulse: &Arc<Pulse>,
    ) -> Result<Self, Ending> {
        let failed =
            |error| Ending::Lost(format!("member {index} cannot use its connections: {error}"));
        let wiring = Arc::new(Wiring {
            pulse: pulse.clone(),
            bytes_sent: 0.into(),
            worker_gone: Default::default(),
        });
        let copies = streams.iter().flatten().map(TcpStream::try_clone).collect::<Result<_, _>>();
        let sockets = Sockets { wiring: wiring.clone(), streams: copies.map_err(failed)? };
        let wire = |(peer, stream): (_, Option<_>)| {
            Some(Wire { stream: stream?, peer, wiring: wiring.clone() })
        };
        let wires = streams.into_iter().enumerate().map(wire).collect();

        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, threads) =
            initialize_networking_from_sockets(local, wires, index, 1, hooks).map_err(failed)?;
        // To drop it would wait for a clean end, which a lost member never gives.
        std::mem::forget(threads);
        let allocator = Allocator::Tcp(builders.remove(0).build());
        // With no clock it would never park.
        let mut worker = Worker::new(Default::default(), allocator, Some(Instant::now()));

        let (mut input, probe) = (InputHandle::new(), ProbeHandle::new());
        let arrived = Rc::<RefCell<BTreeMap<u64, Vec<Parcel>>>>::default();
        let inbox = arrived.clone();
        worker.dataflow(|scope| {
            let route = Exchange::new(|parcel: &Parcel| parcel.0.into());
            let parcels = scope.input_from(&mut input);
            let stored = parcels.unary::<CapacityContainerBuilder<Vec<()>>, _, _, _>(
                route,
                "store",
                |_, _| {
                    move |input, _| {
                        input.for_each(|round, parcels| {
                            let round = *round.least().expect("a message has a time");
                            inbox.borrow_mut().entry(round).or_default().append(parcels);
                        });
                    }
                },
            );
            stored.probe_with(&probe);
        });
        Ok(Self { input, probe, arrived, worker, sockets })
    }

    /// `None` once the cluster `has_ended`.
    pub fn exchange(
        &mut self,
        parcels: Vec<Vec<u64>>,
        has_ended: impl Fn() -> bool,
    ) -> Option<Vec<Vec<u64>>> {
        if has_ended() {
            return None;
        }
        let (round, from) = (*self.input.time(), self.worker.index() as u32);
        (0..).zip(parcels).for_each(|(to, words)| self.input.send((to, from, words)));
        self.input.advance_to(round + 1);
        while self.probe.less_equal(&round) {
            if has_ended() {
                return None;
            }
            self.worker.step_or_park(Some(POLL));
        }
        let mut parcels = self.arrived.borrow_mut().remove(&round)?;
        parcels.sort_unstable_by_key(|&(_, from, _)| from);
        Some(parcels.into_iter().map(|(_, _, words)| words).collect())
    }

    pub fn bytes_sent(&self) -> u64 {
        self.sockets.wiring.bytes_sent.load(Ordering::Relaxed)
    }
}

impl Drop for Sockets {
    fn drop(&mut self) {
        _ = self.wiring.worker_gone.set(());
        self.streams.iter().for_each(|stream| _ = stream.shutdown(Shutdown::Both));
    }
}
