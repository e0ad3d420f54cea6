//! The automaton of a diagram, made as it is asked about. It may have several states after an event.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use veristate_model::arena::IdMap;
use veristate_model::checked::scenario::{ChannelId, LifelineId, Party, Scenario};
use veristate_model::run::MessageEnd;

use crate::advance::{Probe, each};
use crate::compile::Compiler;
use crate::gaps::{Filters, Gap};
use crate::term::{Lifelines, NONE, Node, Term, Terms, Truth, only};
use crate::{Event, Occurrence, TooLarge};

/// How many states one automaton may have.
const MAX_STATES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct State(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    term: Term,
    /// By the lifelines of each party, and without those that are the default.
    gaps: BTreeMap<Lifelines, Gap>,
}

pub(crate) struct Automaton<'s> {
    pub scenario: &'s Scenario,
    pub terms: Terms,
    filters: Filters,
    /// The lifelines of each channel's sender and receiver.
    parties: IdMap<ChannelId, [Lifelines; 2]>,
    places: IndexSet<Place, FxBuildHasher>,
    can_unlock: FxHashMap<Term, bool>,
}

impl<'s> Automaton<'s> {
    pub fn new(scenario: &'s Scenario, lag: usize) -> Result<Self, TooLarge> {
        let lifelines = |party: &Option<Party>| {
            let is_own = |&id: &LifelineId| Some(&scenario.lifelines[id].party) == party.as_ref();
            scenario.lifelines.ids().filter(is_own).fold(0, |all, it| all | only(it))
        };
        Ok(Self {
            scenario,
            terms: Terms::new(lag),
            filters: Filters::of(scenario)?,
            parties: scenario.channels.map(|it| [&it.sender, &it.receiver].map(lifelines)),
            places: IndexSet::default(),
            can_unlock: FxHashMap::default(),
        })
    }

    pub fn compiler(&mut self, reads_guards: bool) -> Compiler<'_> {
        Compiler { scenario: self.scenario, terms: &mut self.terms, reads_guards }
    }

    /// Nothing that the automaton has said counts unless this then succeeds.
    pub fn check_size(&self) -> Result<(), TooLarge> {
        match self.places.len() <= MAX_STATES {
            true => self.terms.check_size(),
            false => Err(TooLarge(format!("it has more than {MAX_STATES} states"))),
        }
    }

    pub fn start(&mut self, term: Term) -> State {
        self.number(Place { term, gaps: BTreeMap::new() })
    }

    fn number(&mut self, place: Place) -> State {
        State(self.places.insert_full(place).0)
    }

    pub fn term(&self, state: State) -> Term {
        self.places[state.0].term
    }

    /// The lifelines on which this end of a message can be drawn.
    pub fn party(&self, channel: ChannelId, end: MessageEnd) -> Lifelines {
        self.parties[channel][usize::from(end == MessageEnd::Receipt)]
    }

    /// Each drawn event that `event` may be, with the state after it.
    pub fn take(&mut self, state: State, event: &Event, truth: Truth) -> Vec<(Occurrence, State)> {
        let (Place { term, gaps }, party) =
            (self.places[state.0].clone(), self.party(event.channel, event.end));
        let (scenario, filters) = (self.scenario, &self.filters);
        let gap = gaps.get(&party).copied().unwrap_or_default();
        let wanted = &|it: Occurrence| {
            event.is_drawn_as(it, scenario) && filters.may_end(gap, Some(it.arrow))
        };
        let probes = each(party).map(|lifeline| Probe { lifeline, truth, wanted });
        let mut moves: Vec<_> = probes.flat_map(|probe| self.terms.moves(term, probe)).collect();
        moves.retain(|&(_, rest)| self.can_unlock(rest));
        let after = |(drawn, term): (Occurrence, Term)| {
            let place = Place { term, gaps: gaps.clone() };
            (drawn, self.number(place.with(party, self.filters.gap_after(drawn.arrow))))
        };
        moves.into_iter().map(after).collect()
    }

    /// The state after an event that goes unseen, if it may.
    pub fn skip(&mut self, state: State, event: &Event) -> Option<State> {
        let (place, party) = (&self.places[state.0], self.party(event.channel, event.end));
        let gap = place.gaps.get(&party).copied().unwrap_or_default();
        let gap = self.filters.widen(gap, event.channel)?;
        let place = place.clone().with(party, gap);
        each(party).any(|it| self.may_close(place.term, it, gap)).then(|| self.number(place))
    }

    /// Whether the gap can end at the lifeline's next event, or need not.
    fn may_close(&self, term: Term, lifeline: Lifelines, gap: Gap) -> bool {
        let Self { terms, filters, .. } = self;
        terms.may_be_next(term, lifeline, &|it| filters.may_end(gap, Some(it.arrow)))
            || filters.may_end(gap, None) && terms.may_pass(term, lifeline)
    }

    /// Whether what has been read is a trace.
    pub fn accepts(&mut self, state: State, truth: Truth) -> bool {
        let Place { term, gaps } = &self.places[state.0];
        gaps.values().all(|&gap| self.filters.may_end(gap, None))
            && self.terms.may_end(*term, truth)
    }

    /// The state of a rule whose premise ends here, if it may.
    pub fn concluding(&mut self, state: State, truth: Truth) -> Option<State> {
        let Place { term, gaps } = self.places[state.0].clone();
        let term = self.terms.conclusion(term, truth);
        (term != NONE).then(|| self.number(Place { term, gaps }))
    }

    /// Whether the operand of a rule may have ended, though its premise need not have.
    pub fn has_concluded(&mut self, state: State, truth: Truth) -> bool {
        !self.terms.awaits_conclusion(self.term(state), truth)
    }

    /// The drawn events that may come next.
    pub fn expected(&mut self, state: State, truth: Truth) -> Vec<Occurrence> {
        let mut moves = self.terms.all_moves(self.term(state), truth);
        moves.retain(|&(_, rest)| self.can_unlock(rest));
        moves.into_iter().map(|(drawn, _)| drawn).collect()
    }

    /// A critical region that is entered too soon waits for an event that it keeps from happening.
    /// Any other term has a trace.
    fn can_unlock(&mut self, term: Term) -> bool {
        if self.terms.summary(term).locked == 0 {
            return true;
        } else if let Some(&known) = self.can_unlock.get(&term) {
            return known;
        }
        let doubt = self.terms.doubt.take();
        let (mut met, mut pending, mut is_free) = (FxHashSet::default(), vec![term], false);
        while let Some(at) = pending.pop().filter(|_| !is_free) {
            let rests = self.terms.all_moves(at, Truth::EITHER).into_iter().map(|(_, rest)| rest);
            pending.extend(rests.rev().filter(|&rest| met.insert(rest)));
            is_free = self.terms.summary(at).locked == 0
                || self.terms.may_end(at, Truth::EITHER)
                || self.terms.doubt.is_some();
        }
        self.terms.doubt = doubt;
        self.can_unlock.insert(term, is_free);
        is_free
    }
}

impl Place {
    fn with(mut self, party: Lifelines, gap: Gap) -> Self {
        match gap == Gap::default() {
            true => self.gaps.remove(&party),
            false => self.gaps.insert(party, gap),
        };
        self
    }
}

impl Event {
    pub(crate) fn is_drawn_as(&self, drawn: Occurrence, scenario: &Scenario) -> bool {
        let arrow = &scenario.arrows[drawn.arrow];
        let mut pairs = arrow.arguments.iter().zip(&self.arguments);
        (arrow.channel, drawn.end) == (self.channel, self.end)
            && pairs.all(|(fixed, value)| fixed.is_none() || fixed == value)
    }
}

/// What one lifeline can do, whatever the guards and the other lifelines do.
impl Terms {
    fn may_be_next(
        &self,
        term: Term,
        lifeline: Lifelines,
        wanted: &dyn Fn(Occurrence) -> bool,
    ) -> bool {
        let is_ordered = match self.node(term) {
            _ if self.summary(term).lifelines & lifeline == 0 => return false,
            Node::Event(_, drawn) => return wanted(*drawn),
            Node::Alt(_) => false,
            Node::Seq { free, .. } => free & lifeline == 0,
            _ => true,
        };
        for part in self.node(term).parts() {
            if self.may_be_next(part, lifeline, wanted) {
                return true;
            } else if is_ordered && !self.may_pass(part, lifeline) {
                break;
            }
        }
        false
    }

    fn may_pass(&self, term: Term, lifeline: Lifelines) -> bool {
        let mut parts = self.node(term).parts().into_iter();
        match self.node(term) {
            _ if self.summary(term).lifelines & lifeline == 0 => true,
            Node::Event(..) => false,
            Node::Alt(_) => parts.any(|part| self.may_pass(part, lifeline)),
            Node::Loop(it) if it.rounds.least == 0 => true,
            _ => parts.all(|part| self.may_pass(part, lifeline)),
        }
    }
}
