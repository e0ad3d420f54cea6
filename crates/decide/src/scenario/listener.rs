//! A scenario's monitor, as an automaton on the letters of a graph.

use veristate_model::checked::Route;
use veristate_model::checked::scenario::{ChannelId, Scenario};
use veristate_model::run::{Exchange, MessageEnd};
use veristate_scenario::{self as scenario, Event, Monitor, Truth};
use veristate_search::Automaton;

use crate::engine::{Letter, Transcripts};

pub(super) struct Listener<'a> {
    pub monitor: Monitor<'a>,
    pub scenario: &'a Scenario,
    /// In the order of their ids.
    pub routes: Vec<(Route, ChannelId)>,
    pub transcripts: &'a Transcripts,
}

impl Listener<'_> {
    /// The conditions of the letter are the scenario's guards.
    pub fn read(&self, letter: &[u64]) -> scenario::Letter {
        let mut truth = Truth { holding: 0, failing: 0 };
        for guard in (0..self.scenario.conditions.len()).filter(|&it| !Letter(letter).fails(it)) {
            let holds = Letter(letter).holds(guard);
            *(if holds { &mut truth.holding } else { &mut truth.failing }) |= 1 << guard;
        }
        let exchanges = self.transcripts.of_letter(letter);
        scenario::Letter {
            events: exchanges.iter().flat_map(|it| self.events(it)).collect(),
            truth,
        }
    }

    /// The environment sends in the step that receives, and the open end of a message is no event.
    fn events(&self, exchange: &Exchange) -> impl Iterator<Item = Event> {
        let (route, channel) = self.routes[exchange.route.0 as usize];
        let ends = &self.scenario.channels[channel];
        let is_drawn = |end: &MessageEnd| match end {
            MessageEnd::Sending => ends.sender.is_some(),
            MessageEnd::Receipt => ends.receiver.is_some(),
        };
        let event = move |end| Event {
            channel,
            end,
            arguments: exchange.arguments.iter().copied().map(Some).collect(),
        };
        let from_outside = route.sender.is_none().then_some(MessageEnd::Sending);
        from_outside.into_iter().chain([exchange.end]).filter(is_drawn).map(event)
    }
}

impl Automaton for Listener<'_> {
    fn after(&mut self, state: u32, letter: &[u64], into: &mut Vec<u32>) {
        let letter = self.read(letter);
        into.extend(self.monitor.after(state, &letter));
    }

    fn is_accepting(&self, state: u32) -> bool {
        self.monitor.is_accepting(state)
    }

    fn may_recur(&self, from: u32, to: u32) -> bool {
        self.monitor.is_waiting(from) && self.monitor.is_waiting(to)
    }
}
