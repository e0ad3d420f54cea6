//! Strings moves into runs: each goes on to the nearest goal that is not met yet.
//!
//! After a move that is not certain, an implementation may rightly go another way and never see the
//! rest of the test. So such moves are taken only for items that no certain run reaches, and only
//! at the beginning of a run.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::moves::{Move, Moves, RestId, UNBORN};

/// A run of this many moves takes on no further goal.
const LONG: usize = 40;
/// An extra is near if it is at most this many moves away, and among this many states.
const NEAR: (usize, usize) = (16, 500);

pub type Run = Vec<Rc<Move>>;

pub fn runs(moves: &mut Moves) -> Vec<Run> {
    let left = moves.goals.items().len();
    let mut tour = Tour { most: moves.most / 2, moves, met: BTreeSet::new(), left };
    let mut runs = Vec::new();
    for only_certain in [true, false] {
        let earlier = runs.len();
        while let Some(mut run) = tour.nearest(UNBORN, only_certain) {
            while run.len() < LONG
                && let Some(more) = tour.nearest(run[run.len() - 1].target, true)
            {
                run.extend(more);
            }
            runs.push(run);
        }
        drop_redundant(&mut runs, earlier);
        tour.most = tour.moves.most;
    }
    runs
}

struct Tour<'a, 'm> {
    moves: &'a mut Moves<'m>,
    /// The limit on states. The certain runs get half, so that they cannot use it up.
    most: usize,
    met: BTreeSet<u32>,
    /// How many items are not met.
    left: usize,
}

impl Tour<'_, '_> {
    /// The fewest moves that meet a new goal, which then counts as met.
    fn nearest(&mut self, from: RestId, only_certain: bool) -> Option<Run> {
        let mut came_by: FxHashMap<RestId, (RestId, Rc<Move>)> = FxHashMap::default();
        let mut queue = VecDeque::from([(from, 0)]);
        let mut visited = 0;
        while let Some((at, depth)) = queue.pop_front() {
            visited += 1;
            let is_near = only_certain && depth < NEAR.0 && visited < NEAR.1;
            if self.left == 0 && !is_near {
                break;
            }
            let Some(mut moves) = self.moves.from(at, self.most) else {
                self.moves.is_cut_short |= !only_certain;
                continue;
            };
            moves.retain(|it| it.is_certain || !only_certain);
            let gain = |taken: &Move| {
                let new = taken.goals.difference(&self.met);
                new.filter(|&&goal| is_near || self.moves.goals.item(goal).is_some()).count()
            };
            if let Some(best) =
                moves.iter().rev().max_by_key(|it| gain(it)).filter(|it| gain(it) > 0)
            {
                let earlier = std::iter::successors(came_by.get(&at), |it| came_by.get(&it.0));
                let mut run: Run = earlier.map(|it| it.1.clone()).collect();
                run.reverse();
                run.push(best.clone());
                self.meet(&run);
                return Some(run);
            }
            for taken in moves {
                if taken.target != from && !came_by.contains_key(&taken.target) {
                    queue.push_back((taken.target, depth + 1));
                    came_by.insert(taken.target, (at, taken));
                }
            }
        }
        None
    }

    fn meet(&mut self, run: &Run) {
        for goal in goals(run) {
            if self.met.insert(goal) && self.moves.goals.item(goal).is_some() {
                self.left -= 1;
            }
        }
    }
}

/// Drops each run after the first `kept` that meets nothing alone.
fn drop_redundant(runs: &mut Vec<Run>, kept: usize) {
    let mut meeting: BTreeMap<u32, usize> = BTreeMap::new();
    for goal in runs.iter().flat_map(goals) {
        *meeting.entry(goal).or_default() += 1;
    }
    let is_redundant = |run: &mut Run| {
        let is_redundant = goals(run).iter().all(|goal| meeting[goal] > 1);
        for goal in goals(run).into_iter().filter(|_| is_redundant) {
            meeting.entry(goal).and_modify(|count| *count -= 1);
        }
        is_redundant
    };
    runs.extract_if(kept.., is_redundant).for_each(drop);
}

fn goals(run: &Run) -> BTreeSet<u32> {
    run.iter().flat_map(|taken| &taken.goals).copied().collect()
}
