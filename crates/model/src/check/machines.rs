//! Copies a chart into the model for one object, with its labels elaborated.

use rustc_hash::FxHashSet;

use super::Checker;
use super::chart::{self, Kind, OUTERMOST, Origins, ROOT, Site};
use super::limits::MAX_QUEUE;
use super::report::Outcome;
use super::scope::{Purpose, Scope};
use crate::checked::{
    Behavior, Guard, Invariant, Object, ObjectId, Region, State, Transition, Trigger, Vertex,
    VertexKind,
};
use crate::syntax::{self, BehaviorKind};

const DEFAULT_QUEUE: usize = 4;

impl<'a> Checker<'a> {
    /// What has an error is left out. It has been reported, so the model will not be used.
    pub(super) fn elaborate_object(&mut self, object: ObjectId) {
        let chart = self.objects[object].chart.clone();
        for vertex in chart.vertices.values() {
            let vertex = self.vertex(object, vertex);
            self.model.vertices.push(vertex);
        }
        for transition in chart.transitions.values() {
            let transition = self.transition(object, transition);
            self.model.transitions.push(transition);
        }
        let queue = chart.instances[OUTERMOST].queue.and_then(|size| {
            let scope = Scope::new(Some((object, chart.site_of(OUTERMOST))), Purpose::Condition);
            self.in_scope(scope, |this| this.number_in(size, 1..=MAX_QUEUE, "the size of a queue"))
                .ok()
        });
        let entry = &self.objects[object];
        for region in chart.regions.values() {
            let initial =
                region.initial.and_then(|initial| chart.vertices[initial].outgoing.first());
            self.model.regions.push(Region {
                name: region.name.map(String::from),
                state: entry.vertex(region.state),
                vertices: region.vertices.iter().map(|&each| entry.vertex(each)).collect(),
                initial: initial.map(|&initial| entry.transition(initial)),
                span: region.span,
            });
        }
        self.model.objects.push(Object {
            name: entry.name.clone(),
            machine: chart.vertices[ROOT].name.to_owned(),
            root: entry.vertex(ROOT),
            queue: queue.unwrap_or(DEFAULT_QUEUE),
            mentions: std::mem::take(&mut self.mentions).into_iter().collect(),
            span: entry.span,
        });
    }

    fn vertex(&mut self, object: ObjectId, vertex: &chart::Vertex<'a>) -> Vertex {
        let kind = match vertex.kind {
            Kind::State => VertexKind::State(self.state(object, vertex).into()),
            Kind::Final => VertexKind::Final,
            Kind::Pseudostate(kind) => VertexKind::Pseudostate(kind),
        };
        let entry = &self.objects[object];
        Vertex {
            object,
            name: vertex.name.to_owned(),
            kind,
            parent: vertex.parent.map(|parent| entry.vertex(parent)),
            container: vertex.container.map(|region| entry.region(region)),
            outgoing: vertex.outgoing.iter().map(|&each| entry.transition(each)).collect(),
            incoming: vertex.incoming.iter().map(|&each| entry.transition(each)).collect(),
            subject: vertex.subject.clone(),
            span: vertex.span,
        }
    }

    fn state(&mut self, object: ObjectId, vertex: &chart::Vertex<'a>) -> State {
        let entry = &self.objects[object];
        let mut state = State {
            regions: vertex.regions.iter().map(|&each| entry.region(each)).collect(),
            connection_points: vertex
                .connection_points
                .iter()
                .map(|&each| entry.vertex(each))
                .collect(),
            deferred: vertex.deferred.iter().filter_map(|name| self.event(name).ok()).collect(),
            idle: vertex.idle,
            ..State::default()
        };
        state.deferred.sort_unstable();
        state.deferred.dedup();
        self.mentions.extend(&state.deferred);
        for &(site, behavior) in &vertex.behaviors {
            self.state_behavior(object, site, behavior, &mut state);
        }
        for &(site, invariant) in &vertex.invariants {
            let condition = self
                .in_scope(Scope::new(Some((object, site)), Purpose::Condition), |this| {
                    this.condition(invariant)
                });
            state
                .invariants
                .extend(condition.map(|condition| Invariant { condition, span: invariant.span }));
        }
        state
    }

    fn state_behavior(
        &mut self,
        object: ObjectId,
        site: Site,
        syntax: &'a syntax::StateBehavior,
        state: &mut State,
    ) {
        let (forms, purpose) = match syntax.kind {
            BehaviorKind::Entry => (&mut state.entry, Purpose::Step),
            BehaviorKind::Exit => (&mut state.exit, Purpose::Step),
            BehaviorKind::Do => (&mut state.do_activity, Purpose::Activity),
        };
        let scope = Scope::new(Some((object, site)), purpose)
            .with_origins(Origins::from([syntax.event.as_ref()]));
        self.in_scope(scope, |this| {
            let Some(binding) = &syntax.event else {
                return forms.plain = Some(this.behavior(&syntax.behavior));
            };
            let event = this.event(&binding.event);
            let (bound, behavior) =
                (this.bind_parameters(event, binding), this.behavior(&syntax.behavior));
            forms.by_event.extend(
                bound.map(|(event, parameters)| (event, Behavior { parameters, ..behavior })),
            );
        });
    }

    fn transition(&mut self, object: ObjectId, transition: &chart::Transition<'a>) -> Transition {
        let scope = |site| Scope::new(Some((object, site)), Purpose::Step);
        let triggered = |site| scope(site).with_origins(transition.origins.clone());
        let (mut triggers, mut named) = (Vec::new(), FxHashSet::default());
        for &(site, trigger) in &transition.triggers {
            // A redefinition may repeat a trigger that it inherits.
            match self.in_scope(scope(site), |this| this.trigger(trigger)) {
                Ok(Trigger::Event(event)) if !named.insert(event) => {}
                trigger => triggers.extend(trigger),
            }
        }
        let guard = match transition.guard {
            None => Guard::None,
            Some((_, syntax::Guard::Else(_))) => Guard::Else,
            Some((site, syntax::Guard::If(guard))) => self
                .in_scope(triggered(site), |this| this.condition(guard))
                .map_or(Guard::None, Guard::If),
        };
        let effect = transition
            .effect
            .map(|(site, effect)| self.in_scope(triggered(site), |this| this.behavior(effect)));
        let entry = &self.objects[object];
        Transition {
            object,
            name: transition.name.map(|name| name.text.clone()),
            kind: transition.kind,
            sources: transition.sources.iter().map(|&each| entry.vertex(each)).collect(),
            targets: transition.targets.iter().map(|&each| entry.vertex(each)).collect(),
            triggers,
            guard,
            effect,
            subject: transition.subject.clone(),
            span: transition.span,
        }
    }

    fn trigger(&mut self, trigger: &'a syntax::Trigger) -> Outcome<Trigger> {
        self.spend(1, trigger.span())?;
        Ok(match trigger {
            syntax::Trigger::Event(binding) => {
                let event = self.event(&binding.event)?;
                self.require_parameters(event, binding)?;
                self.mentions.insert(event);
                Trigger::Event(event)
            }
            syntax::Trigger::Any(_) => Trigger::Any,
            syntax::Trigger::When(condition) => Trigger::Change(self.condition(condition)?),
            syntax::Trigger::After(interval) => Trigger::Time(self.interval(interval, "after")?),
        })
    }
}
