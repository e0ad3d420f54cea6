//! The searches that decide one scenario, all on one graph.

use veristate_model::Span;
use veristate_model::checked::Modality;
use veristate_scenario::{Account, Aim, Doubt};
use veristate_search::{Edge, Fairness, Graph, Sought, Walk, fair_lasso, shortest_run};

use super::listener::Listener;
use super::{Claim, Verdict, lag, refusal};
use crate::engine::Lettered;
use crate::trace::Halt;
use crate::walk::Retracer;
use crate::{Context, Defect, Error, Status, Subject, Trace, Undecided, Violated, fairness, timed};

pub(super) struct Judge<'a> {
    context: &'a Context<'a>,
    claim: Claim<'a>,
    listener: Listener<'a>,
    retracer: Retracer<'a>,
    fairness: Fairness<'a>,
    /// How many states a search may meet.
    most: u64,
}

impl<'a> Judge<'a> {
    pub fn new(
        context: &'a Context<'a>,
        space: &'a Lettered,
        conditions: &'a [usize],
        claim: Claim<'a>,
        listener: Listener<'a>,
        most: u64,
    ) -> Self {
        let retracer = Retracer::new(context, space, conditions);
        let fairness = fairness::of(context.model, space);
        Self { context, claim, listener, retracer, fairness, most }
    }

    /// `None` if that takes more states than are allowed.
    pub fn verdict(&mut self, graph: &mut Graph) -> Result<Option<Verdict>, Halt> {
        let is_wished = self.claim.modality == Modality::Possible;
        let has_ends = self.listener.monitor.has_ends();
        for aim in [Aim::Event].into_iter().chain(has_ends.then_some(Aim::NoEnd)) {
            let walk = match self.seek(graph, aim)? {
                Sought::Found(walk) => walk,
                Sought::Absent => continue,
                Sought::GaveUp => return Ok(None),
            };
            let (account, trace) = self.show(graph, &walk)?;
            let status = match is_wished {
                true => Status::Holds(Some(trace)),
                false => self.broken(account, Some(trace)),
            };
            return Ok(Some(status.into()));
        }
        let mut doubt = self.listener.monitor.seen.doubt;
        if doubt.is_none() && has_ends && self.listener.monitor.seen.doubt_of_end.is_some() {
            match self.seek(graph, Aim::PerhapsNoEnd)? {
                Sought::Found(_) => doubt = self.listener.monitor.seen.doubt_of_end,
                Sought::Absent => {}
                Sought::GaveUp => return Ok(None),
            }
        }
        Ok(Some(match doubt {
            Some(Doubt::Lag) => Status::Unknown(Undecided::Lag(lag(self.context.model))).into(),
            Some(Doubt::Guard) => Status::Unknown(Undecided::GuardFails).into(),
            None if is_wished => self.impossible(graph)?.into(),
            None => Verdict { status: Status::Holds(None), vacuous: self.empty_reasons() },
        }))
    }

    fn seek(&mut self, graph: &mut Graph, aim: Aim) -> Result<Sought, Halt> {
        self.listener.monitor.aim = aim;
        let sought = match aim {
            Aim::NoEnd | Aim::PerhapsNoEnd => {
                fair_lasso(graph, &mut self.listener, &self.fairness, self.most)
            }
            Aim::Event | Aim::Detour | Aim::Approach => {
                shortest_run(graph, &mut self.listener, self.most)
            }
        };
        self.listener.monitor.check_size().map_err(|why| refusal(why, self.claim.scenario))?;
        Ok(sought?)
    }

    /// With the run that comes nearest to the diagram, if the limits leave room to find it.
    fn impossible(&mut self, graph: &mut Graph) -> Result<Status, Error> {
        self.most = u64::MAX;
        Ok(match Halt::split(self.nearest(graph))? {
            Ok(Some((account, trace))) => {
                self.broken(account, Some(Trace { shortest: false, ..trace }))
            }
            Ok(None) => {
                let account = self.listener.monitor.account_of_nothing();
                self.broken(account, None)
            }
            Err(_) => {
                let span = self.context.model.requirements[self.claim.id].span;
                Status::Violated(self.violated(Defect::Requirement, span))
            }
        })
    }

    fn nearest(&mut self, graph: &mut Graph) -> Result<Option<(Account, Trace)>, Halt> {
        for aim in [Aim::Detour, Aim::Approach] {
            if let Sought::Found(walk) = self.seek(graph, aim)? {
                return self.show(graph, &walk).map(Some);
            }
        }
        Ok(None)
    }

    /// What the walk that was last found shows, and its run. The account counts steps, not letters.
    fn show(&mut self, graph: &Graph, walk: &Walk) -> Result<(Account, Trace), Halt> {
        let read = |edges: &[Edge]| {
            Vec::from_iter(edges.iter().map(|&it| self.listener.read(&graph.label(it).letter)))
        };
        let (stem, cycle) = (read(&walk.stem), read(&walk.cycle));
        let account = self.listener.monitor.account(&stem, &cycle).ok_or_else(|| {
            Error::Internal(format!("a run does not decide `{}`", self.claim.scenario.name))
        })?;
        let steps_until =
            |at: usize| walk.edges().take(at + 1).filter(|&edge| !graph.is_stay(edge)).count() - 1;
        let mut trace = self.retracer.trace(graph, walk)?;
        if !self.context.model.timed.is_empty() {
            timed::give_times(self.context, &mut trace)?;
        }
        Ok((
            Account { since: account.since.map(steps_until), ..account },
            Trace { pauses: Vec::new(), shortest: cycle.is_empty(), ..trace },
        ))
    }

    fn broken(&self, account: Account, trace: Option<Trace>) -> Status {
        let span = self.context.model.requirements[self.claim.id].span;
        Status::Violated(Violated {
            trace,
            ..self.violated(Defect::Scenario(account.into()), span)
        })
    }

    /// The premises that never happen, and the messages that are never sent.
    fn empty_reasons(&self) -> Vec<Violated> {
        let (monitor, arrows) = (&self.listener.monitor, &self.claim.scenario.arrows);
        let idle = monitor.idle_rules().into_iter().map(|span| (Defect::IdleRule, span));
        let unsent = monitor.unsent().into_iter().map(|it| (Defect::Unsent(it), arrows[it].span));
        let mut reasons = Vec::from_iter(idle.chain(unsent));
        // A diagram that is referred to twice has each arrow twice.
        reasons.sort_by_key(|it| it.1);
        reasons.dedup_by_key(|it| it.1);
        reasons.into_iter().map(|(defect, span)| self.violated(defect, span)).collect()
    }

    fn violated(&self, defect: Defect, span: Span) -> Violated {
        Violated { defect, subject: Subject::Requirement(self.claim.id), span, trace: None }
    }
}
