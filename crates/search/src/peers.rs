//! A search that several members share, each with the states that it owns.
//!
//! All members make the same exchanges in the same order. So one that has to stop may not just
//! return: it says so in the next exchange, and then all return together.

use crate::Stop;

/// One member's way to the others.
pub trait Peers {
    /// This member's position. The first leads.
    fn index(&self) -> usize;

    fn count(&self) -> usize;

    /// Sends each member its parcel, and returns the one that each has sent here. Once a member is
    /// lost, this and all later calls fail.
    fn exchange(&self, parcels: Vec<Vec<u64>>) -> Result<Vec<Vec<u64>>, Stop>;

    /// Learns which member has run out of memory.
    fn short_of_memory(&self, _member: usize) {}
}

/// A search in one process.
pub struct Alone;

impl Peers for Alone {
    fn index(&self) -> usize {
        0
    }

    fn count(&self) -> usize {
        1
    }

    fn exchange(&self, parcels: Vec<Vec<u64>>) -> Result<Vec<Vec<u64>>, Stop> {
        Ok(parcels)
    }
}

/// What an exchange brought.
pub(crate) struct Round {
    pub parcels: Vec<Vec<u64>>,
    /// Whether any member has more to do, or why one cannot go on.
    pub goes_on: Result<bool, Stop>,
}

/// All that a member can say of itself.
const NEWS: [Result<bool, Stop>; 6] = [
    Ok(false),
    Ok(true),
    Err(Stop::Error),
    Err(Stop::Memory),
    Err(Stop::Timeout),
    Err(Stop::Interrupted),
];

impl dyn Peers + '_ {
    /// The `words` of every member.
    pub fn gather(&self, words: Vec<u64>) -> Result<Vec<Vec<u64>>, Stop> {
        self.exchange(vec![words; self.count()])
    }

    /// `result`, unless some member has failed.
    pub fn agree<T>(&self, result: Result<T, Stop>) -> Result<T, Stop> {
        let news = result.as_ref().map(|_| false).map_err(|&stop| stop);
        self.round(vec![Vec::new(); self.count()], news)?.goes_on.and(result)
    }

    pub(crate) fn round(
        &self,
        mut parcels: Vec<Vec<u64>>,
        goes_on: Result<bool, Stop>,
    ) -> Result<Round, Stop> {
        let own = NEWS.iter().position(|&it| it == goes_on).expect("all news is listed");
        parcels.iter_mut().for_each(|parcel| parcel.push(own as u64));
        let mut parcels = self.exchange(parcels)?;
        let mut worst = 0;
        for (member, parcel) in parcels.iter_mut().enumerate() {
            let news = parcel.pop().expect("a parcel ends with news") as usize;
            if NEWS[news] == Err(Stop::Memory) {
                self.short_of_memory(member);
            }
            worst = worst.max(news);
        }
        Ok(Round { parcels, goes_on: NEWS[worst] })
    }
}

/// The member that keeps `state`. Stored checkpoints depend on this function.
#[inline(always)]
pub(crate) fn owner(state: &[u64], members: usize) -> usize {
    let hash = state.iter().fold(0x243f_6a88_85a3_08d3, |hash: u64, &word| {
        let product = u128::from(hash ^ word) * 0xd134_2543_de82_ef95;
        (product >> 64) as u64 ^ product as u64
    });
    ((u128::from(hash.wrapping_mul(0xda94_2042_e4dd_58b5)) * members as u128) >> 64) as usize
}
