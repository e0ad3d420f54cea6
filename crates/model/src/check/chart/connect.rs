//! Joins the transitions to their vertices, once all of those are known.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Chart, InstanceId, Origins, Site, Transition};
use crate::Span;
use crate::arena::IdMap;
use crate::check::report::{Outcome, Report, all, ill_formed};
use crate::checked::{PseudostateKind, TransitionKind, VertexId};
use crate::syntax::{self, Binding, Label, Name, Path, Trigger};

#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    Initial(VertexId),
    Internal(VertexId),
    Named(&'a [Path]),
}

/// A transition whose ends are still names.
pub(super) struct Draft<'a> {
    start: Start<'a>,
    targets: &'a [Path],
    transition: Transition<'a>,
}

impl<'a> Draft<'a> {
    pub fn between(syntax: &'a syntax::Transition, start: Start<'a>, site: Site) -> Self {
        let kind = if syntax.local { TransitionKind::Local } else { TransitionKind::External };
        let transition = unconnected(syntax.name.as_ref(), kind, &syntax.label, syntax.span, site);
        Self { start, targets: &syntax.targets, transition }
    }

    pub fn internal(syntax: &'a syntax::InternalTransition, site: Site) -> Self {
        let kind = TransitionKind::Internal;
        let transition = unconnected(syntax.name.as_ref(), kind, &syntax.label, syntax.span, site);
        Self { start: Start::Internal(site.state), targets: &[], transition }
    }

    /// Takes the place of `old`, and keeps what it does not give anew.
    fn redefine(mut self, old: &mut Self) {
        let (new, inherited) = (&mut self.transition, &mut old.transition);
        new.triggers.splice(0..0, std::mem::take(&mut inherited.triggers));
        new.guard = new.guard.or(inherited.guard);
        new.effect = new.effect.or(inherited.effect);
        *old = self;
    }

    fn ends(&self, chart: &Chart, report: &mut Report) -> Outcome<(Vec<VertexId>, Vec<VertexId>)> {
        let site = self.transition.site;
        let mut resolve =
            |paths: &[Path]| all(paths.iter().map(|path| chart.vertex(path, site, report)));
        let sources = match self.start {
            Start::Initial(vertex) | Start::Internal(vertex) => Ok(vec![vertex]),
            Start::Named(paths) => resolve(paths),
        };
        let targets = resolve(self.targets);
        Ok((sources?, targets?))
    }
}

fn unconnected<'a>(
    name: Option<&'a Name>,
    kind: TransitionKind,
    label: &'a Label,
    span: Span,
    site: Site,
) -> Transition<'a> {
    Transition {
        name,
        span,
        subject: String::new(),
        site,
        kind,
        sources: Vec::new(),
        targets: Vec::new(),
        triggers: label.triggers.iter().map(|trigger| (site, trigger)).collect(),
        guard: label.guard.as_ref().map(|guard| (site, guard)),
        effect: label.effect.as_ref().map(|effect| (site, effect)),
        origins: Rc::new([]),
    }
}

#[derive(Default)]
pub(super) struct Drafts<'a> {
    list: Vec<Draft<'a>>,
    named: FxHashMap<(InstanceId, &'a str), usize>,
    /// For each initial pseudostate, the last generation that gave it a transition.
    latest_initial: FxHashMap<VertexId, usize>,
}

impl<'a> Drafts<'a> {
    pub fn add(&mut self, draft: Draft<'a>) {
        let Transition { name, site, .. } = draft.transition;
        if let Start::Initial(vertex) = draft.start {
            self.latest_initial.insert(vertex, site.generation);
        }
        let fresh = self.list.len();
        let position = name
            .map_or(fresh, |name| *self.named.entry((site.instance, &name.text)).or_insert(fresh));
        match self.list.get_mut(position) {
            Some(old) if old.transition.site.generation < site.generation => draft.redefine(old),
            _ => self.list.push(draft),
        }
    }

    pub fn connect(self, chart: &mut Chart<'a>, report: &mut Report) {
        let mut first_named = FxHashMap::default();
        for draft in self.list {
            let Transition { name, site, .. } = draft.transition;
            if matches!(draft.start, Start::Initial(vertex) if self.latest_initial[&vertex] > site.generation)
            {
                continue;
            }
            let ends = draft.ends(chart, report);
            if ends.is_err() {
                chart.has_gaps = true;
                let bindings = own_origins(&draft.transition).into_iter().flatten();
                let parameters = bindings.flat_map(|binding| binding.parameters.iter().flatten());
                chart.lost_parameters.extend(parameters.map(|name| name.text.as_str()));
            }
            let (sources, targets) = ends.unwrap_or_default();
            let subject = chart.subject(&sources, &targets);
            let id = chart.transitions.next_id();
            for &source in &sources {
                chart.vertices[source].outgoing.push(id);
            }
            for &target in &targets {
                chart.vertices[target].incoming.push(id);
            }
            if let Some(name) = name {
                chart.transitions_by_name.entry(&name.text).or_default().push(id);
                if let Some(first) = first_named.insert((site.instance, &name.text), name.span) {
                    let message = format!("two transitions are named `{}`", name.text);
                    let error = ill_formed(name.span, &subject, message, "rename one");
                    report.add(error.with_related(first, "the other is here"));
                }
            }
            let mut transition = Transition { sources, targets, subject, ..draft.transition };
            if chart.leads_to_own_exit_point(&transition) {
                transition.kind = TransitionKind::Local;
            }
            chart.transitions.push(transition);
        }
        chart.trace_origins();
    }
}

impl<'a> Chart<'a> {
    fn subject(&self, sources: &[VertexId], targets: &[VertexId]) -> String {
        let name = |&end: &VertexId| match &self.vertices[end] {
            point
                if point.kind.is_connection_point()
                    && self.instances[point.site.instance].host != point.site.state =>
            {
                format!("{}.{}", self.vertices[point.site.state].name, point.name)
            }
            vertex => vertex.name.to_owned(),
        };
        let names = |ends: &[VertexId]| ends.iter().map(name).collect::<Vec<_>>().join(", ");
        format!(
            "{} -> {}",
            names(sources),
            names(if targets.is_empty() { sources } else { targets })
        )
    }

    /// Such a transition is local however it is written: the state is left after its exit point.
    fn leads_to_own_exit_point(&self, transition: &Transition) -> bool {
        let ([source], [target]) = (&transition.sources[..], &transition.targets[..]) else {
            return false;
        };
        let target = &self.vertices[*target];
        target.kind.is(PseudostateKind::ExitPoint) && target.parent == Some(*source)
    }

    /// Carries each trigger along the segments that may follow it.
    fn trace_origins(&mut self) {
        let mut reaching: IdMap<VertexId, Vec<Option<&'a Binding>>> =
            self.vertices.map(|_| Vec::new());
        let mut seen = FxHashSet::default();
        for transition in self.transitions.values().filter(|each| self.continued(each).is_none()) {
            for origin in own_origins(transition) {
                let spelling = origin.map(|binding| {
                    let names =
                        binding.parameters.iter().map(|name| name.as_ref().map(|it| &it.text));
                    (&binding.event.text, names.collect::<Vec<_>>())
                });
                let mut ahead = transition.targets.clone();
                while let Some(next) = ahead.pop() {
                    let vertex = &self.vertices[next];
                    if vertex.kind.is_pseudostate() && seen.insert((next, spelling.clone())) {
                        reaching[next].push(origin);
                        ahead.extend(
                            vertex.outgoing.iter().flat_map(|&out| &self.transitions[out].targets),
                        );
                    }
                }
            }
        }
        let reaching = reaching.map(|origins| Origins::from(&origins[..]));
        for id in self.transitions.ids() {
            let transition = &self.transitions[id];
            self.transitions[id].origins = match self.continued(transition) {
                Some(pseudostate) => reaching[pseudostate].clone(),
                None => own_origins(transition).into(),
            };
        }
    }

    /// The pseudostate at which a segment continues a compound transition.
    fn continued(&self, transition: &Transition) -> Option<VertexId> {
        let source = *transition.sources.first()?;
        let vertex = &self.vertices[source];
        let continues = vertex.kind.is_pseudostate() && !vertex.incoming.is_empty();
        (continues && transition.triggers.is_empty()).then_some(source)
    }
}

fn own_origins<'a>(transition: &Transition<'a>) -> Vec<Option<&'a Binding>> {
    if transition.triggers.is_empty() {
        return vec![None];
    }
    let binding = |&(_, trigger): &(Site, &'a Trigger)| match trigger {
        Trigger::Event(binding) => Some(binding),
        _ => None,
    };
    transition.triggers.iter().map(binding).collect()
}
