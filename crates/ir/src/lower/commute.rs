//! Which actions must park, because their order with another branch's could matter.
//!
//! An action that commutes with all that can run beside it is taken at once: any schedule can be
//! reordered to take it first, with the same outcome. The one exception is a failure, which ends the
//! step. Where two such actions may fail, the first can take its failure back and let the second fail.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::Diagnostic;
use veristate_model::checked::{ObjectId, RegionId, VariableId, VertexId};

use super::action::Site;
use super::enter::Goal;
use super::key::Key;
use super::route::Track;
use super::update::Update;
use super::{Lowering, Refusal};
use crate::ProcedureId;
use crate::cycles::on_cycles;

/// Something that actions of different branches can both touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Resource {
    Variable(VariableId),
    Active(VertexId),
    Pool(ObjectId),
    /// The signals on their way to the object.
    Delayed(ObjectId),
    /// Who waits at a join or an exit point.
    Meeting(VertexId),
    /// The segments that are picked out of a pseudostate.
    Way(VertexId),
    /// The state raises its event. The order of two states' events matters, but not who raises one.
    Completion(VertexId),
    /// The branches in a region and below it: each action there reads it, and to abandon them writes it.
    Branches(RegionId),
    Result,
    Log,
}

/// What an action does that another branch could notice.
#[derive(Clone, Default)]
pub(super) struct Impact {
    pub reads: BTreeSet<Resource>,
    pub writes: BTreeSet<Resource>,
    pub updates: BTreeSet<(VariableId, Update)>,
    pub may_fail: bool,
    /// It may fail after its behaviour, where nothing can be taken back.
    pub fails_late: bool,
    /// It commutes with nothing.
    pub disrupts: bool,
}

/// What one procedure does itself.
#[derive(Default)]
pub(super) struct Trace {
    pub impact: Impact,
    /// The procedures that it calls as part of the same action.
    pub calls: Vec<ProcedureId>,
    /// The actions that it leaves parked.
    pub parks: Vec<ProcedureId>,
    /// What goes on at once after an exit, as part of that action.
    pub follows: Vec<(Site, ProcedureId)>,
    /// For each set of branches that it starts, the procedures that each branch calls.
    pub spawns: Vec<Vec<Vec<ProcedureId>>>,
}

#[derive(Default)]
pub(super) struct Verdicts {
    pub parking: FxHashSet<Site>,
    /// The actions that park because a branch may come round to them again.
    pub looping: FxHashSet<Site>,
    pub retractable: FxHashSet<Site>,
    /// The actions that park only in a careful step, and the variables that they count up or down.
    pub counting: FxHashSet<Site>,
    pub tallied: BTreeSet<(ObjectId, VariableId)>,
    /// The regions in or below which an exit can park or be taken back.
    pub stopping: FxHashSet<RegionId>,
    retracting: FxHashSet<ObjectId>,
}

impl Verdicts {
    pub fn is_empty(&self) -> bool {
        self.parking.is_empty() && self.retractable.is_empty() && self.counting.is_empty()
    }

    pub fn tallies(&self, object: ObjectId) -> bool {
        self.tallied.range((object, VariableId(0))..).next().is_some_and(|first| first.0 == object)
    }

    pub fn retracts(&self, object: ObjectId) -> bool {
        self.retracting.contains(&object)
    }
}

/// Which of the branches of one set have some property.
#[derive(Clone, Copy, Default, PartialEq)]
enum Holders {
    #[default]
    None,
    Only(usize),
    Several,
}

impl Holders {
    fn add(&mut self, branch: usize) {
        *self = if self.besides(branch) { Holders::Several } else { Holders::Only(branch) };
    }

    fn besides(self, branch: usize) -> bool {
        self != Holders::None && self != Holders::Only(branch)
    }
}

/// What the branches of one set do, taken together.
#[derive(Default)]
struct Company {
    readers: FxHashMap<Resource, Holders>,
    writers: FxHashMap<Resource, Holders>,
    updaters: FxHashMap<VariableId, FxHashMap<Update, Holders>>,
    acting: Holders,
    failing: Holders,
    disrupting: Holders,
    terminating: Holders,
}

impl Company {
    fn add(&mut self, branch: usize, site: Site, impact: &Impact) {
        impact.reads.iter().for_each(|&each| self.readers.entry(each).or_default().add(branch));
        impact.writes.iter().for_each(|&each| self.writers.entry(each).or_default().add(branch));
        for &(variable, kind) in &impact.updates {
            self.updaters.entry(variable).or_default().entry(kind).or_default().add(branch);
        }
        let properties = [
            (&mut self.acting, true),
            (&mut self.failing, impact.may_fail),
            (&mut self.disrupting, impact.disrupts),
            (&mut self.terminating, matches!(site, Site::Terminate(_))),
        ];
        properties.into_iter().filter(|(_, has)| *has).for_each(|(holders, _)| holders.add(branch));
    }

    fn interferes(&self, branch: usize, site: Site, impact: &Impact) -> bool {
        let held = |by: &FxHashMap<Resource, Holders>, each: &Resource| {
            by.get(each).is_some_and(|it| it.besides(branch))
        };
        let is_raced = |written: &Resource| match written {
            Resource::Completion(_) => self.writers.iter().any(|(other, holders)| {
                matches!(other, Resource::Completion(_))
                    && other != written
                    && holders.besides(branch)
            }),
            _ => held(&self.readers, written) || held(&self.writers, written),
        };
        let is_updated = |each: &Resource| match *each {
            Resource::Variable(variable) => self.updates(branch, variable, |_| true),
            _ => false,
        };
        let is_disturbed = |&(variable, own): &(VariableId, Update)| {
            let whole = Resource::Variable(variable);
            held(&self.readers, &whole)
                || held(&self.writers, &whole)
                || self.updates(branch, variable, |kind| kind != own)
        };
        self.disrupting.besides(branch)
            || (impact.disrupts || matches!(site, Site::Terminate(_)))
                && self.acting.besides(branch)
            || impact.outlasts_terminate() && self.terminating.besides(branch)
            || impact.reads.iter().any(|each| held(&self.writers, each))
            || impact.writes.iter().any(is_raced)
            || impact.reads.iter().chain(&impact.writes).any(is_updated)
            || impact.updates.iter().any(is_disturbed)
    }

    /// Whether a branch other than this one updates the variable in a way that `wanted` accepts.
    fn updates(
        &self,
        branch: usize,
        variable: VariableId,
        wanted: impl Fn(Update) -> bool,
    ) -> bool {
        self.updaters
            .get(&variable)
            .into_iter()
            .flatten()
            .any(|(&kind, by)| wanted(kind) && by.besides(branch))
    }
}

impl Impact {
    fn outlasts_terminate(&self) -> bool {
        let lasts = |each: &Resource| {
            !matches!(each, Resource::Active(_) | Resource::Completion(_) | Resource::Way(_))
        };
        self.may_fail || !self.updates.is_empty() || self.writes.iter().any(lasts)
    }
}

impl Lowering<'_> {
    /// Judges a program that was lowered with no verdicts.
    pub(super) fn verdicts(&self) -> Result<Verdicts, Refusal> {
        let callees = self.program.procedures.iter().map(|(id, procedure)| {
            let mut callees = procedure.callees();
            callees.extend(&self.traces[id].1.parks);
            callees
        });
        let mut judge = Judge {
            lowering: self,
            callees: callees.collect(),
            follows: FxHashMap::default(),
            impacts: FxHashMap::default(),
            verdicts: Verdicts::default(),
        };
        for &(site, procedure) in self.traces.values().flat_map(|(_, trace)| &trace.follows) {
            judge.follows.entry(site).or_default().push(procedure);
        }
        judge.cut_loops()?;
        let spawns = self.traces.values().flat_map(|(_, trace)| &trace.spawns);
        let sets: Vec<_> = spawns.map(|branches| judge.actions(branches)).collect();
        if self.model.options.ordered_regions {
            judge.keep_in_order(sets);
        } else {
            sets.iter().for_each(|set| judge.judge(set));
        }
        Ok(judge.conclude())
    }
}

struct Judge<'a, 'm> {
    lowering: &'a Lowering<'m>,
    callees: veristate_model::arena::IdMap<ProcedureId, Vec<ProcedureId>>,
    follows: FxHashMap<Site, Vec<ProcedureId>>,
    impacts: FxHashMap<Site, Impact>,
    verdicts: Verdicts,
}

impl Judge<'_, '_> {
    fn site(&self, procedure: ProcedureId) -> Option<Site> {
        match self.lowering.traces[procedure].0 {
            Key::Perform(site) => Some(site),
            _ => None,
        }
    }

    /// Parks a pick, or failing that a recall, on each cycle of calls.
    fn cut_loops(&mut self) -> Result<(), Refusal> {
        let mut graph = self.callees.clone();
        let cuts: [fn(Site) -> bool; 2] =
            [|site| matches!(site, Site::Pick(_)), |site| matches!(site, Site::Recall(_))];
        for is_cut in cuts {
            for procedure in on_cycles(&graph) {
                if let Some(site) = self.site(procedure).filter(|&site| is_cut(site)) {
                    self.verdicts.looping.insert(site);
                    graph[procedure].clear();
                }
            }
        }
        self.verdicts.parking.clone_from(&self.verdicts.looping);
        let in_circle =
            on_cycles(&graph).into_iter().find_map(|each| match self.lowering.traces[each].0 {
                Key::Pass(vertex) | Key::Survey(vertex) => {
                    Some(&self.lowering.model.vertices[vertex])
                }
                _ => None,
            });
        let Some(vertex) = in_circle else { return Ok(()) };
        let message = format!(
            "a path can come round to `{}` again before any guard is read anew",
            vertex.subject
        );
        Err(Diagnostic::error(vertex.span, message)
            .with_hint("put a choice or a state on the cycle, or pass `--engine reference`")
            .into())
    }

    /// The actions that each of a set of branches can come to, with the branch's position.
    fn actions(&self, branches: &[Vec<ProcedureId>]) -> Vec<(usize, Site)> {
        let mut sites = Vec::new();
        for (branch, first) in branches.iter().enumerate() {
            let reached = reach(first.clone(), |each| &self.callees[each]);
            sites.extend(reached.into_iter().filter_map(|each| Some((branch, self.site(each)?))));
        }
        sites
    }

    /// Branches that simply run to their ends come in the order of the text by themselves. Where one
    /// of a set can stop, wait for another, touch it, or pass a connection point into any region,
    /// all park.
    fn keep_in_order(&mut self, mut sets: Vec<Vec<(usize, Site)>>) {
        loop {
            let mut upsets = |&(_, site): &(usize, Site)| {
                matches!(
                    site,
                    Site::Abandon(_)
                        | Site::Terminate(_)
                        | Site::Await(_)
                        | Site::Enter(_, Goal::Shared(..))
                ) || matches!(self.lowering.track(site), Track::Point(_))
                    || self.verdicts.parking.contains(&site)
                    || self.impact(site).disrupts
            };
            let upset: Vec<_> = sets.extract_if(.., |set| set.iter().any(&mut upsets)).collect();
            if upset.is_empty() {
                return;
            }
            self.verdicts.parking.extend(upset.into_iter().flatten().map(|(_, site)| site));
        }
    }

    fn judge(&mut self, sites: &[(usize, Site)]) {
        let mut company = Company::default();
        for &(branch, site) in sites {
            company.add(branch, site, self.impact(site));
        }
        for &(branch, site) in sites {
            let impact = &self.impacts[&site];
            for &(variable, kind) in &impact.updates {
                if kind == Update::Count
                    && company.updates(branch, variable, |other| other == kind)
                    && let Some(routine) = self.lowering.routine(site)
                {
                    self.verdicts.counting.insert(site);
                    self.verdicts.tallied.insert((routine.object(self.lowering.model), variable));
                }
            }
            let fails_too = impact.may_fail && company.failing.besides(branch);
            if company.interferes(branch, site, impact)
                || fails_too && (impact.fails_late || self.lowering.routine(site).is_none())
            {
                self.verdicts.parking.insert(site);
            } else if fails_too {
                self.verdicts.retractable.insert(site);
            }
        }
    }

    /// All that an action touches, up to the next actions of its branch.
    fn impact(&mut self, site: Site) -> &Impact {
        let lowering = self.lowering;
        self.impacts.entry(site).or_insert_with(|| {
            let mut first = self.follows.get(&site).cloned().unwrap_or_default();
            first.push(lowering.procedures[&Key::Perform(site)]);
            let mut whole =
                Impact { may_fail: self.verdicts.looping.contains(&site), ..Impact::default() };
            for procedure in reach(first, |each| &lowering.traces[each].1.calls) {
                let part = &lowering.traces[procedure].1.impact;
                whole.reads.extend(&part.reads);
                whole.writes.extend(&part.writes);
                whole.updates.extend(&part.updates);
                whole.may_fail |= part.may_fail;
                whole.fails_late |= part.fails_late;
                whole.disrupts |= part.disrupts;
            }
            whole.reads.extend(
                lowering.track(site).regions(lowering.model).into_iter().map(Resource::Branches),
            );
            if let Site::Abandon(leg) = site {
                whole.writes.extend(lowering.scope(leg).into_iter().map(Resource::Branches));
            }
            whole
        })
    }

    fn conclude(self) -> Verdicts {
        let Judge { lowering: Lowering { model, .. }, mut verdicts, .. } = self;
        verdicts.retractable.retain(|site| !verdicts.parking.contains(site));
        for &site in verdicts.parking.iter().chain(&verdicts.retractable).chain(&verdicts.counting)
        {
            if let Site::Exit(state) = site {
                verdicts.stopping.extend(Track::at(model, state).regions(model));
            }
        }
        let routines = verdicts.retractable.iter().filter_map(|&site| self.lowering.routine(site));
        verdicts.retracting = routines.map(|routine| routine.object(model)).collect();
        verdicts
    }
}

fn reach<'a>(
    mut pending: Vec<ProcedureId>,
    next: impl Fn(ProcedureId) -> &'a Vec<ProcedureId>,
) -> BTreeSet<ProcedureId> {
    let mut reached = BTreeSet::new();
    while let Some(procedure) = pending.pop() {
        if reached.insert(procedure) {
            pending.extend(next(procedure));
        }
    }
    reached
}
