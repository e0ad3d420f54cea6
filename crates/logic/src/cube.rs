//! Guards. A *cube* is a conjunction of literals, and a list of cubes is their disjunction.

use crate::Literal;
use crate::limits::{Budget, TooLarge};

/// A bit for each proposition that has to be true, and for each that has to be false. Never both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cube {
    on: u128,
    off: u128,
}

/// The numbers of the bits that are set, ascending.
pub(crate) fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(lowest)
    })
}

impl Cube {
    pub const TRUE: Self = Self { on: 0, off: 0 };

    pub fn of(Literal { proposition, value }: Literal) -> Self {
        let bit = 1 << proposition;
        if value { Self { on: bit, off: 0 } } else { Self { on: 0, off: bit } }
    }

    pub fn literals(self) -> impl Iterator<Item = Literal> {
        bits(self.on | self.off)
            .map(move |proposition| Literal { proposition, value: self.on >> proposition & 1 == 1 })
    }

    pub fn meets(self, other: Self) -> bool {
        self.on & other.off | self.off & other.on == 0
    }

    pub fn and(self, other: Self) -> Option<Self> {
        self.meets(other).then_some(Self { on: self.on | other.on, off: self.off | other.off })
    }

    pub fn implies(self, other: Self) -> bool {
        other.without(self) == Self::TRUE
    }

    fn without(self, other: Self) -> Self {
        Self { on: self.on & !other.on, off: self.off & !other.off }
    }

    /// Cubes that together are this one and not `other`, which it meets.
    fn outside(self, other: Self) -> impl Iterator<Item = Self> {
        let opposite = |it: Literal| Self::of(Literal { value: !it.value, ..it });
        other.without(self).literals().filter_map(move |it| self.and(opposite(it)))
    }

    pub fn is_covered(self, cover: &[Self], budget: &mut Budget) -> Result<bool, TooLarge> {
        budget.spend(cover.len())?;
        if cover.iter().any(|&it| self.implies(it)) {
            return Ok(true);
        }
        let Some(first) = cover.iter().position(|&it| self.meets(it)) else { return Ok(false) };
        for rest in self.outside(cover[first]) {
            if !rest.is_covered(&cover[first + 1..], budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The letters of this cube that are in none of `others`.
    pub fn minus(self, others: &[Self], budget: &mut Budget) -> Result<Vec<Self>, TooLarge> {
        let mut rest = vec![self];
        for &other in others {
            let (met, mut apart): (Vec<Self>, Vec<Self>) =
                rest.iter().partition(|it| it.meets(other));
            for piece in met.iter().flat_map(|it| it.outside(other)) {
                budget.spend(apart.len())?;
                if !apart.iter().any(|&it| piece.implies(it)) {
                    apart.push(piece);
                }
            }
            rest = apart;
        }
        Ok(rest)
    }
}

/// The same letters, with no literal and no cube to spare.
pub(crate) fn simplify(mut cover: Vec<Cube>, budget: &mut Budget) -> Result<Vec<Cube>, TooLarge> {
    for index in 0..cover.len() {
        for literal in cover[index].literals() {
            let wider = cover[index].without(Cube::of(literal));
            if wider.is_covered(&cover, budget)? {
                cover[index] = wider;
            }
        }
    }
    for index in (0..cover.len()).rev() {
        let cube = cover.swap_remove(index);
        if !cube.is_covered(&cover, budget)? {
            cover.push(cube);
        }
    }
    cover.sort_unstable();
    Ok(cover)
}
