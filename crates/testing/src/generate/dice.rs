//! The generator's source of chance.
//!
//! Each model goes without a random set of features, so that the others meet more densely in it
//! (Groce et al., "Swarm testing", 2012).

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Never left out.
    Plain,
    Nesting,
    Regions,
    Submachine,
    Final,
    FarTarget,
    Junction,
    Choice,
    Fork,
    Join,
    History,
    Terminate,
    EntryPoint,
    ExitPoint,
    Local,
    Internal,
    Completion,
    Change,
    AnyTrigger,
    Defer,
    Activity,
    Call,
    Send,
    Reference,
    Array,
    Pick,
    Unknown,
    Failure,
    Log,
    Redefinition,
    Wait,
    Delay,
    Every,
    /// Bounds of a timer that are no constants.
    Computed,
}

pub struct Dice {
    random: fastrand::Rng,
    /// One bit for each feature that this model goes without.
    left_out: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let left_out = match random.u8(..3) {
            0 => random.u64(..),
            1 => random.u64(..) & random.u64(..),
            _ => random.u64(..) & random.u64(..) & random.u64(..),
        };
        Self { random, left_out: left_out & !(1 << Feature::Plain as u64) }
    }

    pub fn allows(&self, feature: Feature) -> bool {
        self.left_out >> feature as u64 & 1 == 0
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    pub fn uses(&mut self, feature: Feature, percent: u32) -> bool {
        self.allows(feature) && self.chance(percent)
    }

    /// Both ends are included.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        self.random.u32(low as u32..=high as u32) as usize
    }

    pub fn any<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        let last = items.len().checked_sub(1)?;
        Some(items[self.between(0, last)].clone())
    }

    pub fn one_of<T: Clone>(&mut self, items: &[T]) -> T {
        self.any(items).expect("the list is not empty")
    }

    /// One of the features that this model may use, by weight; `Plain` if there is none.
    pub fn feature(&mut self, weights: &[(Feature, usize)]) -> Feature {
        let allowed = weights.iter().filter(|(feature, _)| self.allows(*feature));
        let lots: Vec<_> = allowed.flat_map(|&(feature, weight)| vec![feature; weight]).collect();
        self.any(&lots).unwrap_or(Feature::Plain)
    }

    pub fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        self.random.shuffle(&mut items);
        items
    }
}
