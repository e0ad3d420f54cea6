//! Between two rows, each line that has to run across gets a track on which to do so.

/// Two lines that run side by side are at least this far apart.
const CLEARANCE: i32 = 6;

/// Where a line leaves the upper row, and where it meets the lower one.
pub(super) type Jog = [i32; 2];

/// The track of each jog, from the top. A line that runs straight down has none; nor has one that
/// changes places with another, and it slants.
pub(super) fn assign(jogs: &[Jog]) -> Vec<Option<i32>> {
    let slanting = |tracks: &Vec<Option<i32>>| tracks.iter().filter(|it| it.is_none()).count();
    let both = [true, false].map(|rightward_first| stacked(jogs, rightward_first));
    both.into_iter().min_by_key(slanting).expect("there are two")
}

/// Of lines that run the same way, the one that starts furthest ahead goes highest, so that they
/// do not cross.
fn stacked(jogs: &[Jog], rightward_first: bool) -> Vec<Option<i32>> {
    let mut order: Vec<usize> = (0..jogs.len()).filter(|&it| jogs[it][0] != jogs[it][1]).collect();
    order.sort_by_key(|&it| {
        let [from, to] = jogs[it];
        ((from < to) != rightward_first, if from < to { -from } else { from })
    });
    let mut tracks = vec![None; jogs.len()];
    for (done, &index) in order.iter().enumerate() {
        let [from, to] = jogs[index];
        let below = |&other: &usize| {
            let [start, end] = jogs[other];
            let meets = from.min(to) - CLEARANCE < start.max(end)
                && start.min(end) - CLEARANCE < from.max(to);
            let shares_a_port = start == from || end == to;
            Some(tracks[other].filter(|_| meets)? + i32::from(!shares_a_port))
        };
        let comes_down_here = |&other: &usize| (jogs[other][1] - from).abs() < CLEARANCE;
        if !order[..done].iter().any(comes_down_here) {
            tracks[index] = Some(order[..done].iter().filter_map(below).max().unwrap_or(0));
        }
    }
    tracks
}
