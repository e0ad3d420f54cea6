//! Finds vertices and transitions by a tail of their dotted path.
//!
//! Vertices are numbered in preorder, so those of a name inside one block are a slice of a sorted
//! list, and a model whose states repeat the same few names is still read in linear time.

use std::ops::Range;

use super::{Chart, InstanceId, Kind, OUTERMOST, ROOT, Site};
use crate::Diagnostic;
use crate::check::report::{Outcome, Report, Reported};
use crate::checked::{PseudostateKind, TransitionId, VertexId};
use crate::syntax::{Name, Path};

impl Chart<'_> {
    /// Numbers the vertices, and lists them by name.
    pub(super) fn index(&mut self) {
        let mut sizes = self.vertices.map(|_| 1);
        for (id, vertex) in self.vertices.iter().rev() {
            if let Some(parent) = vertex.parent {
                sizes[parent] += sizes[id];
            }
        }
        self.vertices[ROOT].extent = 0..sizes[ROOT];
        for state in self.vertices.ids() {
            let mut next = self.vertices[state].position() + 1;
            let (points, regions) = (
                self.vertices[state].connection_points.clone(),
                self.vertices[state].regions.clone(),
            );
            let mut place = |vertices: &[VertexId]| {
                let start = next;
                for &vertex in vertices {
                    self.vertices[vertex].extent = next..next + sizes[vertex];
                    next += sizes[vertex];
                }
                start..next
            };
            place(&points);
            for region in regions {
                self.regions[region].extent = place(&self.regions[region].vertices);
            }
        }
        let mut preorder: Vec<VertexId> = self.vertices.ids().skip(1).collect();
        preorder.retain(|&id| !self.vertices[id].kind.is(PseudostateKind::Initial));
        preorder.sort_by_key(|&id| self.vertices[id].position());
        for id in preorder {
            let vertex = &self.vertices[id];
            let state = self.vertices[vertex.site.state].name;
            let region = vertex.container.and_then(|region| self.regions[region].name);
            let qualifiers =
                [None, Some(state)].into_iter().chain(region.filter(|&it| it != state).map(Some));
            for qualifier in qualifiers {
                self.by_name.entry((qualifier, vertex.name)).or_default().push(id);
            }
        }
    }

    /// The vertex that `path` means where it is written.
    pub(in crate::check) fn vertex(
        &self,
        path: &Path,
        site: Site,
        report: &mut Report,
    ) -> Outcome<VertexId> {
        // What a redefinition adds does not change the meaning of what it inherits.
        let is_older = |vertex: VertexId| {
            let declared = self.vertices[vertex].site;
            declared.instance != site.instance || declared.generation <= site.generation
        };
        let mut found = self.nearest(path, site, &is_older);
        if found.is_empty() {
            found = self.nearest(path, site, &|_| true);
        }
        match found[..] {
            [vertex] => Ok(vertex),
            [] => Err(self.no_vertex(path, report)),
            _ => Err(ambiguous(
                path,
                "vertices",
                found.iter().map(|&each| self.path(each, true)),
                report,
            )),
        }
    }

    /// A vertex that can be active.
    pub(in crate::check) fn state(
        &self,
        path: &Path,
        site: Site,
        report: &mut Report,
    ) -> Outcome<VertexId> {
        let vertex = self.vertex(path, site, report)?;
        if let Kind::Pseudostate(_) = self.vertices[vertex].kind {
            let message = format!("{} is never active", self.vertices[vertex].described());
            return Err(report.error(
                path.span(),
                message,
                "only a state or a final state can follow `in`",
            ));
        }
        Ok(vertex)
    }

    /// The best matches in the nearest block around `site` that has any.
    fn nearest(
        &self,
        path: &Path,
        site: Site,
        visible: &dyn Fn(VertexId) -> bool,
    ) -> Vec<VertexId> {
        let qualifier = path.0.iter().rev().nth(1).map(|name| name.text.as_str());
        let name = path.last().text.as_str();
        for (state, extent) in self.blocks_around(site) {
            // A plain name that the block declares itself hides the deeper ones, however many.
            let own = self.named(Some(self.vertices[state].name), name, &extent);
            let declares = |&it: &VertexId| self.vertices[it].parent == Some(state) && visible(it);
            let hides = qualifier.is_none() && own.iter().any(declares);
            let inside = if hides { own } else { self.named(qualifier, name, &extent) };
            // Best is one that this block declares itself, and then one of the same machine.
            let ranked = inside.iter().filter(|&&it| visible(it)).filter_map(|&vertex| {
                let owners = self.owners(vertex, &path.0);
                let is_own = self.vertices[vertex].site.instance == site.instance;
                (!owners.is_empty()).then(|| ((owners.contains(&Some(state)), is_own), vertex))
            });
            let ranked: Vec<_> = ranked.collect();
            if let Some(best) = ranked.iter().map(|(rank, _)| *rank).max() {
                return ranked
                    .iter()
                    .filter(|(rank, _)| *rank == best)
                    .map(|(_, it)| *it)
                    .collect();
            }
        }
        Vec::new()
    }

    /// The vertices at these positions that have `name`, in a state or region named `qualifier`.
    fn named<'s>(
        &'s self,
        qualifier: Option<&'s str>,
        name: &'s str,
        extent: &Range<usize>,
    ) -> &'s [VertexId] {
        let all = self.by_name.get(&(qualifier, name)).map_or(&[][..], Vec::as_slice);
        let from = |position| all.partition_point(|&it| self.vertices[it].position() < position);
        &all[from(extent.start)..from(extent.end)]
    }

    /// The bodies around a site, innermost first: each one's state, and the positions inside it.
    fn blocks_around(&self, site: Site) -> impl Iterator<Item = (VertexId, Range<usize>)> + '_ {
        let mut next = Some((site.state, site.region));
        std::iter::from_fn(move || {
            let (state, region) = next?;
            let vertex = &self.vertices[state];
            if let Some(region) = region {
                next = Some((state, None));
                return Some((state, self.regions[region].extent.clone()));
            }
            let named = vertex.container.filter(|&region| self.regions[region].name.is_some());
            next = vertex.parent.map(|parent| (parent, named));
            Some((state, vertex.extent.start + 1..vertex.extent.end))
        })
    }

    /// For each way in which `names` is a tail of the path of `vertex`, the state that declares
    /// its first name. There can be several, since a region may be named as its state.
    fn owners(&self, vertex: VertexId, names: &[Name]) -> Vec<Option<VertexId>> {
        // A vertex, and whether its region has been named too.
        let mut reached = vec![(vertex, false)];
        for name in names.iter().rev().skip(1) {
            let mut next = Vec::new();
            for (vertex, named_region) in reached {
                let vertex_region = self.vertices[vertex].container.filter(|_| !named_region);
                if vertex_region.is_some_and(|it| self.regions[it].name == Some(&name.text)) {
                    next.push((vertex, true));
                }
                let parent =
                    self.vertices[vertex].parent.filter(|&it| self.vertices[it].name == name.text);
                next.extend(parent.map(|parent| (parent, false)));
            }
            next.sort_unstable();
            next.dedup();
            reached = next;
        }
        reached.into_iter().map(|(vertex, _)| self.vertices[vertex].parent).collect()
    }

    pub(in crate::check) fn has_vertex(&self, name: &str) -> bool {
        self.by_name.contains_key(&(None, name))
    }

    /// The submachine of the one state of this name that `instance` declares.
    pub(in crate::check) fn submachine(
        &self,
        instance: InstanceId,
        name: &str,
    ) -> Option<InstanceId> {
        let named = self.by_name.get(&(None, name))?.iter().map(|&each| &self.vertices[each]);
        let mut found =
            named.filter(|it| it.site.instance == instance).filter_map(|it| it.submachine);
        found.next().filter(|_| found.next().is_none())
    }

    /// Whether a transition whose ends are unknown binds `name`, and so may be meant to bring it.
    pub(in crate::check) fn may_have_lost_parameter(&self, name: &str) -> bool {
        self.lost_parameters.contains(name)
    }

    fn no_vertex(&self, path: &Path, report: &mut Report) -> Reported {
        let name = path.last().text.as_str();
        let message = format!("`{}` has no state `{path}`", self.vertices[ROOT].name);
        let error = Diagnostic::error(path.span(), message);
        if let Some(elsewhere) = self.by_name.get(&(None, name)) {
            return report.add(
                error.with_hint(format!("did you mean `{}`?", self.path(elsewhere[0], true))),
            );
        }
        let known = self.by_name.keys().map(|&(_, name)| name);
        report.unknown(error, name, known, format!("declare it: `state {name}`"))
    }

    /// The transition that `path` names. One in a submachine may be named after its state: `S.T1`.
    pub(in crate::check) fn transition(
        &self,
        path: &Path,
        report: &mut Report,
    ) -> Outcome<TransitionId> {
        let (name, qualifier) = (path.last().text.as_str(), &path.0[..path.0.len() - 1]);
        let instance = |id: TransitionId| self.transitions[id].site.instance;
        let mut found = self.transitions_by_name.get(name).cloned().unwrap_or_default();
        if let Some(state) = qualifier.last() {
            found.retain(|&id| {
                let host = self.instances[instance(id)].host;
                self.vertices[host].name == state.text && !self.owners(host, qualifier).is_empty()
            });
        }
        // Two of one name in one machine are reported as ill-formed.
        found.dedup_by_key(|id| instance(*id));
        match (found.iter().find(|&&id| instance(id) == OUTERMOST), &found[..]) {
            (Some(&id), _) | (None, &[id]) => Ok(id),
            (None, []) => {
                let message =
                    format!("`{}` has no transition named `{path}`", self.vertices[ROOT].name);
                let known = self.transitions_by_name.keys().copied();
                let cure = format!("name one with `as`: `A -> B as {name} : …`");
                Err(report.unknown(Diagnostic::error(path.span(), message), name, known, cure))
            }
            (None, several) => {
                let host = |&id| self.path(self.instances[instance(id)].host, false);
                Err(ambiguous(
                    path,
                    "transitions",
                    several.iter().map(|id| format!("{}.{name}", host(id))),
                    report,
                ))
            }
        }
    }
}

fn ambiguous(
    path: &Path,
    what: &str,
    meanings: impl ExactSizeIterator<Item = String>,
    report: &mut Report,
) -> Reported {
    let message = format!("`{path}` could be any of {} {what}", meanings.len());
    let meanings: Vec<String> = meanings.take(3).map(|meaning| format!("`{meaning}`")).collect();
    report.error(path.span(), message, format!("write {}", meanings.join(" or ")))
}
