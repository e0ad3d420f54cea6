//! The earliest moments that keep given distances: longest paths, by Bellman and Ford.

use crate::Time;

/// The moment `later` is at least `by`, and `periods` periods, after `earlier`. Both may be negative.
#[derive(Clone, Copy)]
struct Constraint {
    earlier: usize,
    later: usize,
    by: Time,
    periods: Time,
}

pub(crate) struct Constraints {
    moments: usize,
    all: Vec<Constraint>,
}

impl Constraints {
    /// Moments that come in the order of their numbers, the first at 0.
    pub fn in_order(moments: usize) -> Self {
        let mut constraints = Self { moments, all: Vec::new() };
        (1..moments).for_each(|later| constraints.at_least(later - 1, later, 0));
        constraints
    }

    pub fn at_least(&mut self, earlier: usize, later: usize, by: Time) {
        self.all.push(Constraint { earlier, later, by, periods: 0 });
    }

    pub fn at_most(&mut self, earlier: usize, later: usize, by: Time) {
        self.at_least(later, earlier, -by);
    }

    pub fn a_period_apart(&mut self, earlier: usize, later: usize) {
        self.all.push(Constraint { earlier, later, by: 0, periods: 1 });
        self.all.push(Constraint { earlier: later, later: earlier, by: 0, periods: -1 });
    }

    /// The earliest moments, with the shortest period that is a whole number above 0.
    pub fn solve(mut self) -> Option<Vec<Time>> {
        // A sweep then follows any chain that goes forwards and then backwards (Yen, 1970).
        self.all.sort_by_key(|it| match it.earlier <= it.later {
            true => (false, it.earlier),
            false => (true, usize::MAX - it.earlier),
        });
        let mut period = 1;
        loop {
            match self.relax(period) {
                Ok(times) => return Some(times),
                // The cycle asks that `by + periods * period` be at most 0.
                Err((by, periods)) if periods < 0 => period = (by - periods - 1) / -periods,
                Err(_) => return None,
            }
        }
    }

    /// Fails with the sums of a cycle that puts a moment after itself.
    fn relax(&self, period: Time) -> Result<Vec<Time>, (Time, Time)> {
        let mut times: Vec<Time> = vec![0; self.moments];
        let mut causes: Vec<Option<Constraint>> = vec![None; self.moments];
        loop {
            let mut has_moved = false;
            for &it in &self.all {
                let least = times[it.earlier].saturating_add(it.by + it.periods * period);
                if least > times[it.later] {
                    (times[it.later], causes[it.later], has_moved) = (least, Some(it), true);
                }
            }
            if !has_moved {
                return Ok(times);
            }
            if let Some(cycle) = cycle(&causes) {
                return Err(cycle
                    .iter()
                    .fold((0, 0), |sum, it| (sum.0 + it.by, sum.1 + it.periods)));
            }
        }
    }
}

/// Constraints each of which has moved the moment that the one before begins at.
fn cycle(causes: &[Option<Constraint>]) -> Option<Vec<Constraint>> {
    let back = |from: usize| std::iter::successors(causes[from], |it| causes[it.earlier]);
    let mut visitor = vec![None; causes.len()];
    for start in 0..causes.len() {
        let mut visit = |it: Constraint| Some((it, visitor[it.later].replace(start)?));
        if let Some((known, by)) = back(start).find_map(&mut visit)
            && by == start
        {
            let rest = back(known.earlier).take_while(|it| it.later != known.later);
            return Some(rest.chain([known]).collect());
        }
    }
    None
}
