//! Time events: a timer where the label says how long, and else a signal that comes at some later moment.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::syntax::{Binding, Event, Expr, Interval, Item, Name, Trigger};

use super::environment::Open;
use super::graph::{EdgeId, Graph, NodeId};
use super::notes::{Notes, Reading};
use super::probe::{Probe, Scope};
use super::scan::pattern;
use super::{branches, condition, names, signals};
use crate::drawing::{self, Text, VertexKind};
use crate::vsm;

/// Which durations a diagram can have, as a model uses units everywhere or nowhere.
#[derive(Clone, Copy)]
pub(super) struct Durations {
    has_units: bool,
    /// A name may stand for a constant with a unit.
    is_annotated: bool,
}

impl Durations {
    pub fn of(graph: &Graph, is_annotated: bool) -> Self {
        static TIMED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:wait|after)\s"));
        let mut timers = graph.edges.values().flat_map(|edge| time_events(&edge.words.triggers));
        let effects = graph.edges.values().flat_map(|edge| &edge.words.effects);
        let actions = graph.nodes.values().flat_map(|node| &node.words.actions);
        let mut behaviors = effects.chain(actions.map(|action| &action.effect));
        let has_units = timers.any(|timer| length(timer).is_some_and(|it| has_unit(&it.text)))
            || behaviors.any(|it| TIMED.is_match(&it.text) && has_unit(&it.text));
        Self { has_units, is_annotated }
    }

    /// Whether the duration in `code` can stand beside the others.
    pub fn admit(self, code: &str) -> bool {
        !self.has_units || has_unit(code) || self.is_annotated && literal(code).is_none()
    }
}

fn has_unit(code: &str) -> bool {
    static UNIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b\d+(?i:ms|s|min|h)\b"));
    UNIT.is_match(code)
}

fn time_events(triggers: &[drawing::Trigger]) -> impl Iterator<Item = &Text> {
    triggers.iter().filter_map(|trigger| match trigger {
        drawing::Trigger::Time(text) => Some(text),
        _ => None,
    })
}

/// The words of the arrow's first time event. Arrows that have the same are alternatives.
pub(super) fn first_of(graph: &Graph, edge: EdgeId) -> Option<&str> {
    time_events(&graph.edges[edge].words.triggers).next().map(|it| it.text.as_str())
}

/// What the timers of a diagram are read in the light of.
pub(super) struct Light<'a> {
    pub surroundings: &'a [Item],
    pub durations: Durations,
    pub is_sketch: bool,
}

/// Gives each arrow the triggers for its time events. Its guard has been read.
pub(super) fn read(
    graph: &mut Graph,
    items: &mut Vec<Item>,
    light: &Light,
    open: &mut Open,
    notes: &mut Notes,
) {
    let of_edge =
        |edge| time_events(&graph.edges[edge].words.triggers).map(move |it| (edge, it.clone()));
    let events: Vec<(EdgeId, Text)> = graph.edge_ids().into_iter().flat_map(of_edge).collect();
    // A timer is tried once, and lost if a guard in prose is false just then, though it may hold later.
    let is_doubtful = |edge: EdgeId| {
        light.is_sketch
            && branches::guard(&graph.edges[edge].label).is_some_and(condition::has_prose)
    };
    let doubtful = events.iter().filter(|(edge, _)| is_doubtful(*edge));
    let doubtful: FxHashSet<_> =
        doubtful.map(|(edge, it)| (graph.edges[*edge].source, &it.text)).collect();
    let timer = |probe: &mut Probe, (edge, text): &(EdgeId, Text)| {
        let source = graph.edges[*edge].source;
        let can_time = graph.nodes[source].kind == VertexKind::State
            && !doubtful.contains(&(source, &text.text));
        let length = length(text).filter(|it| can_time && light.durations.admit(&it.text))?;
        interval(probe, graph.root_of(source), &length)
    };
    let mut probe = Probe::default();
    events.iter().for_each(|event| _ = timer(&mut probe, event));
    probe.settle(graph, items.iter().chain(light.surroundings));
    let timers: Vec<_> = events.iter().map(|event| timer(&mut probe, event)).collect();

    let mut stand_ins = StandIns {
        taken: signals::taken_names(graph, items, light.surroundings),
        given: FxHashMap::default(),
        first_states: FxHashMap::default(),
    };
    graph.roots.iter().for_each(|&root| _ = stand_ins.taken.take(&graph.nodes[root].name));
    for ((edge, text), timer) in events.iter().zip(timers) {
        let trigger = timer.map(Trigger::After).unwrap_or_else(|| {
            let signal = stand_ins.signal(graph, *edge, text, items, notes);
            open.fair.insert(signal.text.clone());
            Trigger::Event(Binding::plain(signal))
        });
        graph.edges[*edge].label.triggers.push(trigger);
    }
}

/// How long a time event takes, spelt as in the model language if it is a number. `None` for a date.
fn length(event: &Text) -> Option<Text> {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i:(at\b)|after|tm\b)?"));
    let keyword = KEYWORD.captures(&event.text).filter(|found| found.get(1).is_none())?;
    let rest = event.after(keyword[0].len());
    let rest = rest.inside('(', ')').unwrap_or(rest);
    Some(
        literal(&rest.text)
            .filter(|it| *it != rest.text)
            .map(|it| Text::new(it, rest.span))
            .unwrap_or(rest),
    )
}

/// `5`, `1.5 s`, `2 days` or `2..5 min`, in the model language.
fn literal(text: &str) -> Option<String> {
    static AMOUNTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^([0-9]+(?:\.[0-9]+)?)\s*([A-Za-z]*)(?:\s*(?:\.\.|-|to)\s*([0-9]+(?:\.[0-9]+)?)\s*([A-Za-z]*))?\.?$",
        )
    });
    let found = AMOUNTS.captures(text)?;
    let Some(high) = found.get(3) else { return amount(&found[1], &found[2]) };
    let low_unit = if found[2].is_empty() { &found[4] } else { &found[2] };
    Some(format!("{}..{}", amount(&found[1], low_unit)?, amount(high.as_str(), &found[4])?))
}

/// `None` for a unit that is not known, and for less than a whole number or a whole millisecond.
fn amount(number: &str, unit: &str) -> Option<String> {
    const HOUR: u128 = 3_600_000;
    let (suffix, in_suffix, milliseconds) = match unit.to_ascii_lowercase().as_str() {
        "" if !number.contains('.') => ("", 1, 1),
        "ms" | "msec" | "msecs" | "millis" | "millisecond" | "milliseconds" => ("ms", 1, 1),
        "s" | "sec" | "secs" | "second" | "seconds" => ("s", 1, 1_000),
        "m" | "min" | "mins" | "minute" | "minutes" => ("min", 1, 60_000),
        "h" | "hr" | "hrs" | "hour" | "hours" => ("h", 1, HOUR),
        "d" | "day" | "days" => ("h", 24, 24 * HOUR),
        "week" | "weeks" => ("h", 7 * 24, 7 * 24 * HOUR),
        _ => return None,
    };
    let Some((whole, fraction)) = number.split_once('.') else {
        // A number that no integer holds is still a timer, and far too long.
        let count = number.parse().unwrap_or(i64::MAX).saturating_mul(in_suffix);
        return Some(format!("{count}{suffix}"));
    };
    let scaled = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(milliseconds)?;
    let divisor = 10_u128.checked_pow(fraction.len().try_into().ok()?)?;
    scaled
        .is_multiple_of(divisor)
        .then(|| format!("{}ms", i64::try_from(scaled / divisor).unwrap_or(i64::MAX)))
}

/// Numbers are taken as they are, so that the checker reports those that make no interval.
fn interval(probe: &mut Probe, root: NodeId, length: &Text) -> Option<Interval> {
    let interval = vsm::interval(&length.text, length.span).ok();
    if literal(&length.text).is_none() {
        let scope = Scope { root, event: None, is_activity: true };
        probe.behavior(scope, &format!("wait {}", length.text), length.span).ok()?;
        return interval;
    }
    // The author may have spelt it with more or fewer letters.
    let placed = |end: Expr| Expr { span: length.span, ..end };
    interval.map(|Interval { low, high }| Interval { low: placed(low), high: high.map(placed) })
}

/// The signals that stand for time events of no known length.
struct StandIns {
    taken: names::Names,
    /// Two states' time events are two signals, even if their words are the same.
    given: FxHashMap<(String, NodeId), String>,
    first_states: FxHashMap<String, NodeId>,
}

impl StandIns {
    fn signal(
        &mut self,
        graph: &Graph,
        edge: EdgeId,
        text: &Text,
        items: &mut Vec<Item>,
        notes: &mut Notes,
    ) -> Name {
        let (words, state) = (names::clean(&text.text), graph.edges[edge].source);
        let words = match words.chars().next() {
            None => "after some time".to_owned(),
            Some(first) if first.is_numeric() => format!("after {words}"),
            Some(_) => words,
        };
        notes.assume(Reading::TIMER, &words, text.span);
        let is_first = *self.first_states.entry(words.clone()).or_insert(state) == state;
        let words =
            if is_first { words } else { format!("{words} in {}", graph.nodes[state].name) };
        let name = self.given.entry((words, state)).or_insert_with_key(|(words, _)| {
            let name = self.taken.fresh(words);
            items.push(Item::Signal(Event::plain(Name::new(&name, text.span))));
            name
        });
        Name::new(&*name, text.span)
    }
}
