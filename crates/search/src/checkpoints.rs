//! What a first pass needs of whoever saves it.

use crate::Stop;

/// Some words that are stored together.
pub type Record = Vec<u64>;
pub type Records<'a> = Box<dyn Iterator<Item = Result<Record, Stop>> + 'a>;

/// Keeps one member's share of a pass between two levels. All members call `load` and `save` together.
pub trait Checkpoints {
    /// What was saved at the greatest depth that all members have.
    fn load(&self) -> Result<Option<Records<'_>>, Stop>;

    fn is_due(&self) -> bool;

    fn save(&self, depth: usize, records: &mut dyn Iterator<Item = Record>) -> Result<(), Stop>;
}
