//! A level that several members expand together.
//!
//! It goes in rounds, since nothing else would hold a sender back: each member expands until its
//! outbox is full, and then all exchange. Whole states travel, because each member numbers the parts
//! of its keys in its own way.

use std::sync::Mutex;

use super::Explorer;
use crate::expand::Halt;
use crate::hand::Stage;
use crate::{States, Stop, parallel};

impl Explorer<'_, '_> {
    /// All members get the same result.
    pub(super) fn expand_together(&mut self) -> Result<(), Stop> {
        loop {
            let worked = self.store_inbox().and_then(|()| self.use_up(Stage::Share));
            let mut parcels = vec![Vec::new(); self.crew.peers.count()];
            for hand in &mut self.crew.hands {
                for (parcel, states) in parcels.iter_mut().zip(&mut hand.outbox) {
                    parcel.reserve_exact(states.len() + 1);
                    parcel.append(states);
                }
            }
            let has_more = !self.is_done() || parcels.iter().any(|parcel| !parcel.is_empty());
            let round = self.crew.peers.round(parcels, worked.map(|()| has_more))?;
            round.parcels.iter().for_each(|states| self.receive(states));
            if !round.goes_on? {
                return Ok(());
            }
        }
    }

    /// Puts whole states into the inbox.
    pub(super) fn receive(&mut self, states: &[u64]) {
        let (words, dictionary) = (self.crew.space.shape().words, self.crew.dictionary);
        let count = self.crew.hire(states.len() / words);
        let (inbox, spare) = (&self.inbox, &self.spare);
        let chunks = Mutex::new(states.chunks(super::CHUNK * words));
        let take = || chunks.lock().expect("no thread panics while it takes a chunk").next();
        parallel::each(&mut self.crew.hands[..count], |hand| {
            while let Some(chunk) = take() {
                // Each chunk ends as a spare one, so fresh ones would pile up.
                let data = spare.take().unwrap_or_default().data;
                inbox.add(hand.encode(dictionary, &States::listing(words, chunk), data));
            }
        });
    }

    /// Those that are new join the next level.
    pub(super) fn store_inbox(&mut self) -> Result<(), Stop> {
        self.make_room(Halt::KeysTooLong)?;
        std::mem::swap(&mut self.current, &mut self.inbox);
        let stored = self.use_up(Stage::Store);
        std::mem::swap(&mut self.current, &mut self.inbox);
        stored
    }
}
