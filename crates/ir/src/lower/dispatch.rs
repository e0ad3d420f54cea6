//! The steps that dispatch something: an event of the pool or the environment, a completion, a change.

use std::rc::Rc;

use veristate_model::checked::{
    EventId, ObjectId, Occurrence, Operator, StimulusId, TransitionId, Trigger, Value, VertexId,
};
use veristate_model::run::Fact;

use super::Lowering;
use super::interest::{self, Interest, Interests};
use super::key::{Key, Summary};
use super::pool::fits;
use super::route::Track;
use super::slots::{Use, event_code};
use crate::{Block, Expr, Mark, MessageCodes, Stmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Pool,
    Environment,
}

impl Lowering<'_> {
    fn interests(&mut self) -> Rc<Interests> {
        let (model, object) = (self.model, self.frame.object());
        let found = self.interests.entry(object).or_insert_with(|| {
            let mut events = self.mail.events_to(object);
            events.extend(
                model
                    .environment
                    .values()
                    .filter(|each| each.target == object)
                    .map(|each| each.event),
            );
            Rc::new(interest::interests(model, &self.shape.vertices[object], &events))
        });
        found.clone()
    }

    /// Whether the object may take an event: it is not suspended, and has no completion event pending.
    pub(super) fn is_free(&mut self, object: ObjectId) -> Expr {
        Expr::all([
            Expr::negate(self.is_suspended(object)),
            Expr::negate(self.has_completion_pending(object)),
        ])
    }

    fn defers_anything(&mut self) -> bool {
        self.interests().values().any(|interest| !interest.deferring.is_empty())
    }

    /// The place in the pool of the event being offered.
    fn position(&mut self) -> Expr {
        if self.defers_anything() {
            self.slot(Use::Position(self.frame.object())).into()
        } else {
            0.into()
        }
    }

    pub(super) fn pool_rule(&mut self, object: ObjectId) -> Block {
        let pool = self.program.objects[object].pool.clone().expect("the rule is for a pool");
        let has_event = Expr::differ(self.entry(pool.queue, 0.into()), 0);
        // In this order, an object that is not free does not depend on what is sent to it.
        let mut out = vec![Stmt::Require(Expr::all([self.is_free(object), has_event]))];
        let (mut offer, position) = (Block::new(), self.position());
        let entry = self.entry(pool.queue, position.clone());
        let entry = self.copy(entry, &mut offer);
        let kinds = pool
            .messages
            .iter()
            .map(|codes| (codes.first, codes.last(), self.offer_entry(codes, &entry)));
        offer.extend(Stmt::switch_ranges(
            entry.clone(),
            kinds.collect(),
            vec![Stmt::Require(false.into())],
        ));
        if self.defers_anything() {
            let (deferred, slot) =
                (self.slot(Use::Deferred(object)), self.slot(Use::Position(object)));
            let capacity = Value::from(self.program.queues[pool.queue].capacity);
            let searching = self.register();
            let has_next = Expr::binary(Operator::Less, slot, capacity);
            // Every round counts, so that the end of the loop can be seen without running it.
            offer.extend([
                Stmt::set(searching, deferred),
                Stmt::set(deferred, 0),
                Stmt::set(slot, Expr::plus(slot, 1)),
                Stmt::Require(Expr::any([Expr::negate(searching), has_next])),
            ]);
            offer = vec![
                Stmt::set(searching, 1),
                Stmt::While(searching.into(), offer),
                Stmt::set(slot, 0),
            ];
        }
        out.extend(offer);
        out.push(self.call_last(Summary::EndStep(object)));
        out
    }

    fn offer_entry(&mut self, codes: &MessageCodes, entry: &Expr) -> Block {
        let arguments =
            codes.arguments.iter().map(|&field| codes.read(field, entry.clone())).collect();
        let mut out = self.present(codes.event, arguments);
        if let Some(field) = codes.caller {
            out.extend(self.note_caller(codes.event, codes.read(field, entry.clone())));
        }
        out.push(self.offer_to_machine(codes.event, Origin::Pool));
        out
    }

    pub(super) fn environment_rule(&mut self, id: StimulusId) -> Block {
        let stimulus = &self.model.environment[id];
        let object = stimulus.target;
        let mut out = vec![Stmt::Require(Expr::all([
            self.is_free(object),
            Expr::negate(self.is_finished(object)),
        ]))];
        out.push(Stmt::Require(self.has_budget(id)));
        // The label names arguments even if the step fails before it has them all.
        let parameters = &self.model.events[stimulus.event].parameters;
        let mut arguments: Vec<Expr> =
            parameters.iter().map(|each| each.ty.default_value().into()).collect();
        out.extend(
            (!arguments.is_empty()).then(|| self.mark_with(Mark::Arguments, arguments.clone())),
        );
        if let Some(assumption) = &stimulus.when {
            let holds = self.value(assumption, &mut out);
            out.push(Stmt::Require(holds));
        }
        for (position, given) in stimulus.arguments.iter().enumerate() {
            let value = match given {
                Some(given) => self.value(given, &mut out),
                None => self.any_value(&parameters[position].ty, &mut out),
            };
            arguments[position] = self.copy(value, &mut out);
            out.push(self.mark_with(Mark::Arguments, arguments.clone()));
        }
        out.extend(self.spend(id));
        out.extend(self.present(stimulus.event, arguments));
        out.push(self.offer_to_machine(stimulus.event, Origin::Environment));
        out.push(self.call_last(Summary::EndStep(object)));
        out
    }

    /// Whether the environment may send the signal once more.
    pub(super) fn has_budget(&mut self, id: StimulusId) -> Expr {
        self.model.environment[id].at_most.map_or(true.into(), |budget| {
            Expr::binary(Operator::Less, self.slot(Use::Budget(id)), Value::from(budget))
        })
    }

    pub(super) fn spend(&mut self, id: StimulusId) -> Option<Stmt> {
        let spent = self.model.environment[id].at_most.map(|_| self.slot(Use::Budget(id)))?;
        Some(Stmt::set(spent, Expr::plus(spent, 1)))
    }

    /// Makes an event the one being dispatched.
    fn present(&mut self, event: EventId, arguments: Vec<Expr>) -> Block {
        let object = self.frame.object();
        let mut out = vec![Stmt::set(self.slot(Use::Event(object)), event_code(event))];
        for (position, value) in arguments.into_iter().enumerate() {
            out.push(Stmt::set(self.slot(Use::Argument(event, position, object)), value));
        }
        out
    }

    fn offer_to_machine(&mut self, event: EventId, origin: Origin) -> Stmt {
        self.call(Key::Offer(event, self.model.objects[self.frame.object()].root, origin))
    }

    pub(super) fn offer(&mut self, event: EventId, state: VertexId, origin: Origin) -> Block {
        let interests = self.interests();
        let interest = &interests[&event];
        let ignored = self.ignore(event, origin);
        // While only one region has a part in the event, its active state decides alone.
        if let [(region, states)] = &interest.below(state)[..]
            && interest.triggered_in(state).is_empty()
            && !interest.deferring.contains(&state)
            && interest.accepting.is_empty()
        {
            let inner =
                states.iter().map(|&each| (each, vec![self.call(Key::Offer(event, each, origin))]));
            let cases = inner.collect();
            return self.on_state(*region, cases, ignored);
        }
        let mut out = Block::new();
        let selection = self.survey_transitions(interest, state, false, &mut out);
        let deferred = selection.deferred.clone();
        out.extend(Stmt::when(Expr::negate(deferred.clone()), self.note_conflicts(&selection)));
        let (enabled, fire) = self.fire_any_set(selection, interest, state);
        let mut options = vec![(Expr::all([enabled, Expr::negate(deferred.clone())]), fire)];
        for &activity in &interest.accepting {
            options.push((
                self.is_accepting(activity, event),
                vec![self.call(Key::ActivityStatement(activity))],
            ));
        }
        for (_, body) in &mut options {
            body.splice(0..0, self.receive(event, origin));
        }
        let put_off =
            if deferred.constant() == Some(0) { Block::new() } else { self.put_off(event, origin) };
        out.extend(self.choose_among(options, Stmt::branch(deferred, put_off, ignored)));
        out
    }

    /// The event leaves the pool before any behaviour runs.
    fn receive(&mut self, received: EventId, origin: Origin) -> Block {
        let receiver = self.frame.object();
        let count = self.model.events[received].parameters.len();
        let values: Vec<_> =
            (0..count).map(|position| self.argument(&[(received, position)])).collect();
        let mut out = self.observe(|each| match each {
            Occurrence::Received { object, event, arguments }
                if (*object, *event) == (receiver, received) =>
            {
                Some(fits(arguments, &values))
            }
            _ => None,
        });
        let pool = self.program.objects[receiver].pool.as_ref().filter(|_| origin == Origin::Pool);
        let place = pool.map(|pool| pool.queue).map(|queue| (queue, self.position()));
        let entry = place.clone().map(|(queue, position)| self.entry(queue, position));
        out.extend(self.tell_receipt(received, &values, entry));
        out.extend(place.map(|(queue, position)| Stmt::Remove(queue, position)));
        out
    }

    fn ignore(&mut self, event: EventId, origin: Origin) -> Block {
        if origin == Origin::Environment {
            return vec![Stmt::Require(false.into())];
        }
        let mut out = self.receive(event, origin);
        out.push(self.mark(Mark::Fact(Fact::Unhandled(self.frame.object(), event))));
        out
    }

    fn put_off(&mut self, event: EventId, origin: Origin) -> Block {
        let object = self.frame.object();
        if origin == Origin::Environment {
            return vec![Stmt::Require(false.into())];
        }
        let mut out = vec![
            Stmt::set(self.slot(Use::Deferred(object)), 1),
            self.call_last(Summary::ForgetSurveys(object)),
        ];
        out.extend(self.clear_all(object, |purpose, _| match purpose {
            Use::Argument(of, ..) => of == event,
            other => other == Use::Caller(object),
        }));
        out
    }

    pub(super) fn offer_completion(&mut self, state: VertexId) -> Block {
        let mut transitions = self.model.vertices[state].outgoing.clone();
        transitions.retain(|&each| self.model.transitions[each].triggers.is_empty());
        self.fire_one_of(state, transitions, true, Block::new())
    }

    pub(super) fn fire_one_of(
        &mut self,
        state: VertexId,
        transitions: Vec<TransitionId>,
        completing: bool,
        none: Block,
    ) -> Block {
        let (interest, mut out) = (Interest::of_state(state, transitions), Block::new());
        let selection = self.survey_transitions(&interest, state, completing, &mut out);
        out.extend(self.note_conflicts(&selection));
        let (enabled, fire) = self.fire_any_set(selection, &interest, state);
        out.extend(Stmt::branch(enabled, fire, none));
        out
    }

    /// Each `when` of the transitions whose first source is `state`, with its transition.
    pub(super) fn changes(&self, state: VertexId) -> Vec<(TransitionId, usize)> {
        let mut changes = Vec::new();
        for &id in &self.model.vertices[state].outgoing {
            let transition = &self.model.transitions[id];
            for (position, trigger) in transition.triggers.iter().enumerate() {
                if matches!(trigger, Trigger::Change(_)) && transition.sources[0] == state {
                    changes.push((id, position));
                }
            }
        }
        changes
    }

    pub(super) fn change_rule(&mut self, track: Track, position: usize) -> Block {
        let object = self.frame.object();
        let mut out = vec![Stmt::Require(Expr::all([
            self.is_free(object),
            Expr::negate(self.is_finished(object)),
        ]))];
        let change = |this: &mut Self, state| {
            Some(this.try_change(state, *this.changes(state).get(position)?))
        };
        if let Track::Region(region) = track {
            let states = self.shape.states[region].clone().into_iter();
            let cases = states.filter_map(|state| Some((state, change(self, state)?))).collect();
            out.extend(self.on_state(region, cases, vec![Stmt::Require(false.into())]));
        } else {
            out.extend(change(self, self.model.objects[object].root).into_iter().flatten());
        }
        out.push(self.call_last(Summary::EndStep(object)));
        out
    }

    fn try_change(&mut self, state: VertexId, (id, position): (TransitionId, usize)) -> Block {
        let transition = &self.model.transitions[id];
        let active = transition.sources[1..]
            .iter()
            .map(|&source| self.is_active(source))
            .collect::<Vec<_>>();
        let mut out = vec![Stmt::Require(Expr::all(active))];
        if let Trigger::Change(condition) = &transition.triggers[position] {
            let holds = self.value(condition, &mut out);
            out.push(Stmt::Require(holds));
        }
        out.extend(self.fire_one_of(state, vec![id], false, vec![Stmt::Require(false.into())]));
        out
    }
}
