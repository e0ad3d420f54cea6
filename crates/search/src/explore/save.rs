//! The states of a search between two levels, as records of whole states: all that were met, an
//! empty record, and then the current level.

use super::Explorer;
use crate::expand::Halt;
use crate::frontier::Keys;
use crate::hand::Stage;
use crate::{Record, Records, Stop};

impl Explorer<'_, '_> {
    pub fn records(&mut self) -> impl Iterator<Item = Record> {
        let (words, current) = (self.words, &self.current);
        let met = self.table.keys().filter(|it| !it.is_empty());
        let met = met.map(move |data| Keys { words, data });
        let chunks = current.chunks().len();
        let level = (0..chunks).map(|at| current.chunks()[at].clone());
        let crew = &mut *self.crew;
        let all = met.chain([Keys { words, data: Vec::new() }]).chain(level);
        all.map(|keys| std::mem::take(crew.decode(keys).words_mut()))
    }

    /// In place of [`start`](Self::start). The records hold so many `states`, reached by so many `steps`.
    pub fn resume(
        &mut self,
        records: &mut Records,
        [depth, states, steps]: [u64; 3],
    ) -> Result<(), Stop> {
        // They come in the order of their hashes, which would crowd a table that is still growing.
        while (self.table.capacity() as u64) < states {
            self.make_room(Halt::TableFull)?;
        }
        while let Some(states) = records.next().transpose()?.filter(|it| !it.is_empty()) {
            self.receive(&states);
            self.store_inbox()?;
            self.next.chunks().clear();
        }
        for states in records {
            self.receive(&states?);
        }
        std::mem::swap(&mut self.current, &mut self.inbox);
        (self.depth, self.stage) = (depth as usize, Stage::ExpandAndStore);
        self.crew.hands[0].steps = steps;
        Ok(())
    }
}
