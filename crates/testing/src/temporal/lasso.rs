//! Takes the run of a finding once more, and holds it to what the finding says of it.

use veristate_decide::Trace;

use super::claim::{Claim, Tree};
use super::positions::{Position, Positions};

/// A run as positions. Those from `loop_start` on repeat.
struct Word {
    positions: Vec<Position>,
    loop_start: usize,
}

pub(super) fn confirm(
    claim: &Claim,
    holds: bool,
    trace: Option<&Trace>,
    positions: &Positions,
) -> Result<(), &'static str> {
    // The formula, and the value that the run must give it.
    let shown = match claim {
        Claim::Pattern("E[] P", [p, ..]) if holds => {
            Some((Tree::Apply("G", vec![p.clone()]), true))
        }
        Claim::Ctl { formula, repeats_ltl: true } if trace.is_some_and(is_lasso) => {
            Some((formula.without_quantifiers(), false))
        }
        _ => claim.linear().filter(|_| !holds).map(|formula| (formula, false)),
    };
    let Some(trace) = trace else { return shown.map_or(Ok(()), |_| Err("a run is missing")) };
    let mut words = replay(trace, positions);
    let mut keep = |fits: &dyn Fn(&Word) -> bool, fault| {
        words.retain(fits);
        if words.is_empty() { Err(fault) } else { Ok(()) }
    };
    keep(&|_| true, "a run does not replay")?;
    if !is_lasso(trace) {
        return shown.map_or(Ok(()), |_| Err("a run has no loop"));
    }
    keep(&Word::is_closed, "a loop does not come round")?;
    keep(&|word| word.is_fair(positions), "a loop is not fair")?;
    let Some((formula, value)) = shown else { return Ok(()) };
    keep(&|word| word.satisfies(&formula) == value, "a lasso does not decide its formula")
}

fn is_lasso(trace: &Trace) -> bool {
    trace.loop_start.is_some()
}

/// Each way in which the semantics takes the trace: several only if a guard has a `?`.
fn replay(trace: &Trace, positions: &Positions) -> Vec<Word> {
    let after = positions.successors();
    let follows = |run: &[Position], next: &Position| {
        let number = |it| positions.all.get_index_of(it);
        let choices = run.last().and_then(number).map_or(&positions.starts, |last| &after[last]);
        number(next).is_some_and(|it| choices.contains(&it))
    };
    let stay = |mut run: Vec<Position>| {
        run.push(positions.stay(run.last()?.state)?);
        Some(run)
    };
    let (mut runs, mut loop_start) = (vec![Vec::<Position>::new()], 0);
    for (taken, step) in std::iter::once(&trace.start).chain(&trace.steps).enumerate() {
        let mut longer = Vec::new();
        for run in &runs {
            let from = run.last().map(|it| positions.state(it.state));
            let ways = positions.system.replay(from, &step.label).into_iter();
            let ends =
                ways.filter(|it| it.story == step.story).filter_map(|it| positions.end_of(&it));
            let fits = |end: &Position| {
                positions.state(end.state).snapshot() == step.after && follows(run, end)
            };
            longer.extend(ends.filter(fits).map(|end| [&run[..], &[end]].concat()));
        }
        runs = longer;
        for _ in trace.pauses.iter().filter(|&&it| it == taken) {
            runs = runs.into_iter().filter_map(stay).collect();
        }
        if trace.loop_start == Some(taken) {
            loop_start = runs.first().map_or(0, Vec::len);
        }
    }
    if trace.loop_start == Some(trace.steps.len()) {
        runs = runs.into_iter().filter_map(stay).collect();
    }
    runs.into_iter().map(|positions| Word { positions, loop_start }).collect()
}

impl Word {
    fn is_closed(&self) -> bool {
        self.positions[self.loop_start - 1].state == self.positions[self.positions.len() - 1].state
    }

    fn is_fair(&self, positions: &Positions) -> bool {
        let duties = positions.duties(&self.positions[self.loop_start..]);
        duties.iter().all(|it| !it.asks.contains(&true) || it.gets.contains(&true))
    }

    fn satisfies(&self, formula: &Tree) -> bool {
        let value = |at: usize, atom| self.positions[at].letter >> atom & 1 == 1;
        formula.ltl().holds_on(self.positions.len(), self.loop_start, &value)
    }
}
