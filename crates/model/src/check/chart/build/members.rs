//! The members that hold no others: attributes, behaviours and transitions.

use super::Builder;
use crate::Span;
use crate::check::chart::connect::{Draft, Start};
use crate::check::chart::{Kind, Site};
use crate::check::declarations::Distinct;
use crate::check::report::{Outcome, ill_formed};
use crate::syntax::{self, Member, Source};

impl<'a> Builder<'a, '_> {
    pub(super) fn parameters(&mut self, parameters: &'a [syntax::Parameter], site: Site) {
        Distinct::require(parameters.iter().map(|each| &each.name), self.report);
        let known = &mut self.chart.instances[site.instance].parameters;
        for parameter in parameters {
            let key = (site.instance, "parameter", parameter.name.text.as_str());
            let fresh = (known.len(), site.generation, parameter.name.span);
            put(known, self.attributes.entry(key).or_insert(fresh).0, parameter);
        }
    }

    pub(super) fn flat_member(&mut self, member: &'a Member, site: Site) -> Outcome<()> {
        match member {
            Member::State(_) | Member::Region(_) => unreachable!("`body` takes these"),
            Member::Final(name) => self.vertex(name, Kind::Final, site).map(drop)?,
            Member::Pseudostate(kind, name) => {
                self.vertex(name, Kind::Pseudostate(*kind), site).map(drop)?
            }
            Member::Variable(variable) => {
                let known = self.chart.instances[site.instance].variables.len();
                let position =
                    self.attribute("var", &variable.name.text, variable.name.span, known, site)?;
                put(&mut self.chart.instances[site.instance].variables, position, variable);
            }
            Member::Function(function) => {
                self.attribute("function", &function.name.text, function.name.span, 0, site)?;
                self.chart.instances[site.instance].functions.insert(&function.name.text, function);
            }
            Member::Queue(size) => {
                self.attribute("queue", "queue", size.span, 0, site)?;
                self.chart.instances[site.instance].queue = Some(size);
            }
            Member::Behavior(behavior) => self.behavior(behavior, site)?,
            Member::Defer(events) => {
                let span =
                    events.first().map_or(self.chart.vertices[site.state].span, |first| first.span);
                self.only_in_state("defer", span, site)?;
                self.chart.vertices[site.state].deferred.extend(events);
            }
            Member::Invariant(condition) => {
                self.chart.vertices[site.state].invariants.push((site, condition));
            }
            Member::Internal(internal) => {
                self.only_in_state("on", internal.span, site)?;
                self.drafts.add(Draft::internal(internal, site));
            }
            Member::Transition(transition) => {
                let start = match &transition.source {
                    Source::Initial => Start::Initial(self.initial(transition.span, site)?),
                    Source::Vertices(paths) => Start::Named(paths),
                };
                self.drafts.add(Draft::between(transition, start, site));
            }
        }
        Ok(())
    }

    fn in_machine_body(&self, site: Site) -> bool {
        site.region.is_none() && self.chart.instances[site.instance].host == site.state
    }

    /// The position of what it redefines, or else `fresh`.
    fn attribute(
        &mut self,
        keyword: &'static str,
        name: &'a str,
        span: Span,
        fresh: usize,
        site: Site,
    ) -> Outcome<usize> {
        if !self.in_machine_body(site) {
            let message = format!("`{keyword}` cannot stand in a state or a region");
            self.report.error(span, message, "move it to the machine's own body");
        }
        let key = (site.instance, keyword, name);
        let position = match self.attributes.get(&key) {
            Some(&(_, generation, first)) if generation == site.generation => {
                return Err(self.report.declared_twice(name, span, first));
            }
            Some(&(position, ..)) => position,
            None => fresh,
        };
        self.attributes.insert(key, (position, site.generation, span));
        Ok(position)
    }

    fn only_in_state(&mut self, keyword: &str, span: Span, site: Site) -> Outcome<()> {
        let hint = match site.region {
            Some(_) => "move it into a state, or out of the region",
            None if self.in_machine_body(site) => {
                "to have it in every state, put one state around them all"
            }
            None => return Ok(()),
        };
        Err(self.report.error(
            span,
            format!("`{keyword}` can only stand in the body of a state"),
            hint,
        ))
    }

    fn behavior(&mut self, new: &'a syntax::StateBehavior, site: Site) -> Outcome<()> {
        let (keyword, span) = (new.kind.keyword(), new.behavior.span);
        self.only_in_state(keyword, span, site)?;
        let state = &mut self.chart.vertices[site.state];
        let form = |each: &'a syntax::StateBehavior| {
            (each.kind, each.event.as_ref().map(|it| &it.event.text))
        };
        match state.behaviors.iter_mut().find(|(_, old)| form(old) == form(new)) {
            Some((old_site, old)) if old_site.generation == site.generation => {
                let message = format!("`{}` has this `{keyword}` behaviour twice", state.name);
                let error = ill_formed(
                    span,
                    &state.subject,
                    message,
                    "write one, with `;` between the statements",
                );
                self.report.add(error.with_related(old.behavior.span, "the first is here"));
                // It stays, so that its names and types are checked too.
                state.behaviors.push((site, new));
            }
            Some(old) => *old = (site, new),
            None => state.behaviors.push((site, new)),
        }
        Ok(())
    }
}

/// Replaces the item at `position`, or adds one there.
fn put<T>(list: &mut Vec<T>, position: usize, item: T) {
    match list.get_mut(position) {
        Some(old) => *old = item,
        None => list.push(item),
    }
}
