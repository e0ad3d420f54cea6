//! The run or the states that TChecker shows, which it writes as a graph in Graphviz's language.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use veristate_model::checked::Value;
use veristate_model::map::Datum;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Certificate {
    /// The first state, and the one after each transition.
    pub moments: Vec<Moment>,
    /// Of a cycle: the moment that the last one is the same as.
    pub loop_start: Option<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Moment {
    pub values: BTreeMap<String, Datum>,
    /// The events of the transition that led here, each as `process@event`.
    pub events: Vec<String>,
    /// Rounded down. A cycle has no times.
    pub time: Option<Value>,
}

type Attributes<'a> = HashMap<&'a str, &'a str>;

/// `None` if the text is no run.
pub(super) fn read(text: &str) -> Option<Certificate> {
    let (mut nodes, mut edges) = (HashMap::new(), HashMap::new());
    for (item, attributes) in items(text) {
        match item.split_once(" -> ") {
            Some((source, target)) => _ = edges.insert(source, (target, attributes)),
            None => _ = nodes.insert(item, attributes),
        }
    }
    let (&first, _) = nodes.iter().find(|(_, it)| it.get("initial") == Some(&"true"))?;
    let mut now = nodes[first].contains_key("clockval").then_some((0, 1));
    let mut run = Certificate::default();
    let (mut at, mut events, mut seen) = (first, Vec::new(), HashMap::new());
    loop {
        let values = values(nodes.get(at)?.get("intval")?);
        let time = now.and_then(|(above, below)| Value::try_from(above / below).ok());
        run.loop_start = seen.insert(at, run.moments.len());
        run.moments.push(Moment { values, events, time });
        let Some((next, edge)) = edges.get(at).filter(|_| run.loop_start.is_none()) else {
            return Some(run);
        };
        events =
            edge.get("vedge")?.trim_matches(['<', '>']).split(',').map(str::to_owned).collect();
        if let Some(now) = &mut now {
            *now = later(*now, edge.get("delay")?)?;
        }
        at = next;
    }
}

/// The values in the nodes of a graph, each once.
pub(super) fn states(text: &str) -> Vec<BTreeMap<String, Datum>> {
    let lists: BTreeSet<_> = items(text).filter_map(|(_, it)| it.get("intval").copied()).collect();
    lists.into_iter().map(values).collect()
}

/// The nodes and the edges.
fn items(text: &str) -> impl Iterator<Item = (&str, Attributes<'_>)> {
    text.lines().filter_map(|line| {
        let (item, list) = line.trim().strip_suffix("\"]")?.split_once(" [")?;
        Some((item, list.split("\", ").filter_map(|it| it.split_once("=\"")).collect()))
    })
}

fn values(list: &str) -> BTreeMap<String, Datum> {
    let pairs = list.split(',').filter_map(|it| it.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), Datum::read(value))).collect()
}

/// A fraction, plus a delay such as `3` or `7/2`.
fn later((above, below): (u128, u128), delay: &str) -> Option<(u128, u128)> {
    let (count, parts) = delay.split_once('/').unwrap_or((delay, "1"));
    let (count, parts): (u128, u128) =
        (count.parse().ok()?, parts.parse().ok().filter(|&it| it > 0)?);
    let common = if below % parts == 0 { below } else { below.checked_mul(parts)? };
    let sum = above.checked_mul(common / below)?.checked_add(count.checked_mul(common / parts)?)?;
    Some((sum, common))
}

#[cfg(test)]
mod tests {
    use super::read;

    const RUN: &str = r#"digraph s {
      0 [clockval="$0=0", initial="true", intval="n=2,m=0", vloc="<a>"]
      1 [clockval="$0=0", final="true", intval="n=2,m=-3", vloc="<b>"]
      2 [clockval="$0=0", intval="n=1,m=-3", vloc="<c>"]
      0 -> 2 [delay="5/2", guard="x>=1 && y<=3", vedge="<P@e,Q@f>"]
      2 -> 1 [delay="1/2", vedge="<P@g>"]
    }"#;

    #[test]
    fn a_run_is_read_in_order_and_the_sums_of_its_delays_are_rounded_down() {
        let run = read(RUN).unwrap();
        let show = |it: &super::Moment| format!("{:?} {:?} {}", it.time, it.events, it.values["n"]);
        assert_eq!(
            Vec::from_iter(run.moments.iter().map(show)),
            ["Some(0) [] 2", r#"Some(2) ["P@e", "Q@f"] 1"#, r#"Some(3) ["P@g"] 2"#]
        );
        assert_eq!(run.loop_start, None);
    }

    #[test]
    fn a_cycle_ends_where_it_began() {
        let run = read(&RUN.replace('}', r#"1 -> 2 [delay="0", vedge="<P@h>"]"#)).unwrap();
        assert_eq!((run.moments.len(), run.loop_start), (4, Some(1)));
        assert_eq!(read("REACHABLE true"), None);
    }
}
