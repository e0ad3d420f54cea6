//! The whole automaton of a diagram, as a Büchi automaton for other tools.
//!
//! It reads a trace, with letters of no event anywhere between, and then accepts whatever comes.
//! Guards go either way.

use indexmap::IndexSet;
use veristate_logic::{self as logic, Buchi, Edge, Literal};
use veristate_model::checked::Value;
use veristate_model::checked::scenario::Scenario;
use veristate_model::run::MessageEnd;

use crate::automaton::Automaton;
use crate::term::Truth;
use crate::{Event, TooLarge};

/// Each edge names each proposition, and the text grows with their product.
const MAX_LITERALS: usize = 10_000_000;

const MAX_PROPOSITIONS: usize = 2_000;

pub struct Export {
    pub automaton: Buchi,
    /// What each proposition stands for. Where arrows fix arguments, a message is the most specific
    /// one that it fits.
    pub events: Vec<Event>,
    /// Whether the lag may have left traces out.
    pub is_cut: bool,
}

/// A state's edges, each with its event, and whether a trace ends there.
type Row = (Vec<(usize, usize)>, bool);

pub fn buchi(scenario: &Scenario, lag: usize) -> Result<Export, TooLarge> {
    let events = events(scenario)?;
    let mut automaton = Automaton::new(scenario, lag)?;
    let term = automaton.compiler(false).sequence(&scenario.fragments);
    let mut states = IndexSet::from([automaton.start(term)]);
    let (mut rows, mut edges) = (Vec::<Row>::new(), 0);
    while let Some(&state) = states.get_index(rows.len()) {
        let mut row = Vec::new();
        let expected = automaton.expected(state, Truth::EITHER);
        for (proposition, event) in events.iter().enumerate() {
            let mut targets = Vec::from_iter(automaton.skip(state, event));
            if expected.iter().any(|&drawn| event.is_drawn_as(drawn, scenario)) {
                targets.extend(automaton.take(state, event, Truth::EITHER).iter().map(|it| it.1));
            }
            row.extend(targets.into_iter().map(|to| (proposition, states.insert_full(to).0)));
        }
        row.sort_unstable();
        row.dedup();
        edges += row.len() + 1;
        rows.push((row, automaton.accepts(state, Truth::EITHER)));
        automaton.check_size()?;
        if edges * events.len() > MAX_LITERALS {
            return Err(TooLarge(format!(
                "its edges have more than {MAX_LITERALS} literals in all"
            )));
        }
    }
    let is_cut = automaton.terms.doubt.is_some();
    Ok(Export { automaton: with_sink(&rows, events.len()), events, is_cut })
}

fn with_sink(rows: &[Row], propositions: usize) -> Buchi {
    let letter = |event: Option<usize>| {
        let literal = |proposition| Literal { proposition, value: event == Some(proposition) };
        (0..propositions).map(literal).collect()
    };
    let is_sink = |(edges, accepts): &Row| edges.is_empty() && *accepts;
    let sink = rows.iter().position(is_sink).unwrap_or(rows.len());
    let to_sink = Edge { guard: Vec::new(), to: sink };
    let state = |(number, row): (usize, &Row)| {
        let mut edges =
            vec![if row.1 { to_sink.clone() } else { Edge { guard: letter(None), to: number } }];
        edges.extend(row.0.iter().map(|&(event, to)| Edge { guard: letter(Some(event)), to }));
        logic::State { accepting: number == sink, edges }
    };
    let last = (sink == rows.len()).then_some((Vec::new(), true));
    Buchi { states: rows.iter().chain(&last).enumerate().map(state).collect() }
}

/// Both ends of each message, once for each way in which arrows tell its arguments apart.
fn events(scenario: &Scenario) -> Result<Vec<Event>, TooLarge> {
    let mut events = Vec::new();
    for (channel, ends) in scenario.channels.iter() {
        let mut patterns = IndexSet::new();
        for arrow in scenario.arrows.values().filter(|it| it.channel == channel) {
            let both: Vec<_> =
                patterns.iter().filter_map(|it: &Vec<_>| both(it, &arrow.arguments)).collect();
            patterns.extend([arrow.arguments.clone()].into_iter().chain(both));
            if events.len() + 2 * patterns.len() > MAX_PROPOSITIONS {
                return Err(TooLarge(format!("it has more than {MAX_PROPOSITIONS} events")));
            }
        }
        if patterns.is_empty() {
            patterns.insert(Vec::new());
        }
        for arguments in patterns {
            let ends = [(&ends.sender, MessageEnd::Sending), (&ends.receiver, MessageEnd::Receipt)];
            let drawn = ends.into_iter().filter(|(party, _)| party.is_some());
            events.extend(drawn.map(|(_, end)| Event {
                channel,
                end,
                arguments: arguments.clone(),
            }));
        }
    }
    Ok(events)
}

/// The arguments that fit both patterns, if any do.
fn both(one: &[Option<Value>], other: &[Option<Value>]) -> Option<Vec<Option<Value>>> {
    let meet = |(&one, &other): (&Option<Value>, &Option<Value>)| match (one, other) {
        (Some(_), Some(_)) if one != other => None,
        _ => Some(one.or(other)),
    };
    one.iter().zip(other).map(meet).collect()
}
