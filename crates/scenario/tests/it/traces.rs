//! The exported automaton of a random diagram accepts just its traces.

use std::collections::BTreeSet;

use fastrand::Rng;
use veristate_model::checked::scenario::{Party, Scenario, Topic};
use veristate_model::run::MessageEnd;
use veristate_model::scenario_of_text;
use veristate_model::syntax::Name;
use veristate_scenario::{Export, buchi};

use crate::diagram::{Extra, Generator, LIFELINES, Message, SIGNALS, plantuml};
use crate::enumeration::{Event, Happening, Traces};

/// Words are at most so long, so none has a lead of more than half as many rounds.
const LENGTH: usize = 8;
const SAMPLES: usize = 40;

pub fn scenario(file: &str, text: &str) -> Scenario {
    let diagrams = crate::read(&[(file, text)]);
    let names = Vec::from_iter(diagrams.iter().map(|it| Name::new(&it.name, it.span)));
    let all = Vec::from_iter(names.iter().zip(diagrams.iter().flat_map(|it| &it.interaction)));
    scenario_of_text(all[0], all.clone()).unwrap_or_else(|errors| panic!("{errors:?}\n{text}"))
}

/// An exported automaton, as one on finite words.
struct Reader {
    export: Export,
    events: Vec<Event>,
}

impl Reader {
    fn new(scenario: &Scenario, lag: usize) -> Option<Self> {
        let export = buchi(scenario, lag).ok()?;
        let lifeline = |party: &Option<Party>| {
            LIFELINES.iter().position(|&it| *party == Some(Party::Text(it.into()))).unwrap()
        };
        let events = export.events.iter().map(|event| {
            let channel = &scenario.channels[event.channel];
            let signal = SIGNALS.iter().position(|&it| channel.topic == Topic::Text(it.into()));
            let (from, to) = (lifeline(&channel.sender), lifeline(&channel.receiver));
            (Message { from, to, signal: signal.unwrap() }, event.end == MessageEnd::Receipt)
        });
        Some(Self { events: events.collect(), export })
    }

    /// By the edges that read an event, and not by one that accepts whatever comes.
    fn after(&self, states: &BTreeSet<usize>, event: Event) -> BTreeSet<usize> {
        let edges = states.iter().flat_map(|&it| &self.export.automaton.states[it].edges);
        let edges =
            edges.filter(|it| !it.guard.is_empty() && it.reads(|at| self.events[at] == event));
        edges.map(|it| it.to).collect()
    }

    fn ends(&self, states: &BTreeSet<usize>) -> bool {
        let automaton = &self.export.automaton;
        let mut edges = states.iter().flat_map(|&it| &automaton.states[it].edges);
        edges.any(|it| it.guard.is_empty() && automaton.is_accepting_sink(it.to))
    }

    fn accepts(&self, word: &[Event]) -> bool {
        self.ends(&word.iter().fold(BTreeSet::from([0]), |states, &it| self.after(&states, it)))
    }

    /// A word that it can read to the end.
    fn wander(&self, random: &mut Rng) -> Vec<Event> {
        let (mut word, mut states) = (Vec::new(), BTreeSet::from([0]));
        while word.len() < LENGTH && !(self.ends(&states) && random.u8(..4) == 0) {
            let moves = self.events.iter().map(|&it| (it, self.after(&states, it)));
            let moves = Vec::from_iter(moves.filter(|it| !it.1.is_empty()));
            let Some((event, next)) = random.choice(moves) else { break };
            word.push(event);
            states = next;
        }
        word
    }
}

/// Traces, near misses, and what the automaton itself reads.
fn words(traces: &Traces, reader: &Reader, random: &mut Rng) -> BTreeSet<Vec<Event>> {
    let mut words = BTreeSet::from([Vec::new()]);
    for _ in 0..SAMPLES {
        words.insert(reader.wander(random));
        let Some(unfolding) = random.choice(&traces.unfoldings) else { continue };
        let mut word = unfolding.shuffled(random);
        words.insert(word.clone());
        let at = random.usize(..=word.len());
        match at + 1 < word.len() && random.bool() {
            true => word.swap(at, at + 1),
            false => word.insert(at, *random.choice(&reader.events).unwrap()),
        }
        words.insert(word);
    }
    words.retain(|word| word.len() <= LENGTH);
    words
}

fn compare(extra: Extra) {
    let (mut accepted, mut rejected, mut refused) = (0, 0, 0);
    let seeds = crate::seeds(40);
    for seed in seeds.clone() {
        let mut generator = Generator::new(seed, extra, 3 + seed as usize % 2);
        let pieces = generator.operand(0);
        let (text, traces) = (plantuml(&pieces), Traces::of(&pieces, &pieces, LENGTH));
        let scenario = scenario("/s.puml", &text);
        let (Some(wide), Some(narrow)) =
            (Reader::new(&scenario, LENGTH / 2), Reader::new(&scenario, 1))
        else {
            refused += 1;
            continue;
        };
        let alphabet = BTreeSet::from_iter(wide.events.iter().map(|it| it.0));
        assert_eq!(alphabet, traces.alphabet, "seed {seed}\n{text}");
        for word in words(&traces, &wide, &mut generator.random) {
            let happenings: Vec<Happening> = word.iter().map(|&it| (it, [false; 2])).collect();
            let is_trace = traces.has(&happenings);
            let is_lost = is_trace && narrow.export.is_cut;
            assert_eq!(wide.accepts(&word), is_trace, "seed {seed}: {word:?}\n{text}");
            assert!(
                narrow.accepts(&word) == is_trace || is_lost,
                "seed {seed}, lag 1: {word:?}\n{text}"
            );
            *(if is_trace { &mut accepted } else { &mut rejected }) += 1;
        }
    }
    println!("{accepted} traces, {rejected} other words, {refused} diagrams refused");
    assert!(accepted > 3 * seeds.end && rejected > 3 * seeds.end && refused <= seeds.end / 20);
}

#[test]
fn the_automaton_accepts_just_the_traces() {
    compare(Extra::Regions);
}

#[test]
fn so_it_does_with_consider_and_ignore() {
    compare(Extra::Filters);
}
