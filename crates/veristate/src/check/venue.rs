//! Where the first pass of a diagram runs: in this process or on a cluster, with checkpoints or without.

use std::cell::OnceCell;
use std::time::Instant;

use veristate_cluster::{Cluster, Ending};
use veristate_decide::{self as decide, Settings};
use veristate_model::checked::CheckedModel;
use veristate_search::{Alone, Peers, Site};

use super::checkpoint::Folder;
use crate::{ClusterSearch, Engine, Options, Remark, Search, Stopped, Verdict};

pub(super) struct Venue<'a> {
    options: &'a Options,
    digest: [u8; 32],
    /// Why there is none, if the members did not all join.
    cluster: Option<Result<Cluster, Ending>>,
    refusal: OnceCell<Remark>,
}

impl<'a> Venue<'a> {
    /// Why `options` cannot serve this model, or a file of so many state `diagrams`.
    pub(super) fn misuse(
        options: &Options,
        model: &CheckedModel,
        diagrams: usize,
    ) -> Option<Remark> {
        let means = match (&options.member, &options.checkpoint) {
            (None, None) => return None,
            (Some(_), _) => "a cluster",
            (_, Some(_)) => "a checkpoint",
        };
        let (message, hint) = if diagrams > 1 {
            (
                format!("{means} serves one diagram, and the file has {diagrams}"),
                "pick one with `--diagram`",
            )
        } else if options.random_runs.is_some() {
            (format!("random runs have no use for {means}"), "leave out one of the two")
        } else if options.engine == Engine::Reference {
            (format!("the reference engine cannot work with {means}"), "leave out `--engine`")
        } else if options.checkpoint.is_some() && !model.timed.is_empty() {
            (
                "the search of a model with time cannot be saved".to_owned(),
                "leave out `--checkpoint`",
            )
        } else {
            return None;
        };
        Some(Remark::new(message).with_hint(hint))
    }

    /// Waits for the other members, if there are any.
    pub(super) fn open(
        options: &'a Options,
        model: &CheckedModel,
        settings: &Settings,
    ) -> Result<Self, decide::Error> {
        let mut venue = Self { options, digest: [0; 32], cluster: None, refusal: OnceCell::new() };
        if options.member.is_some() || options.checkpoint.is_some() {
            venue.digest = blake3::hash(decide::fingerprint(model, settings)?.as_bytes()).into();
        }
        venue.cluster = options.member.as_ref().map(|member| {
            let digest = blake3::keyed_hash(
                &venue.digest,
                &[env!("CARGO_PKG_VERSION").as_bytes(), &[options.checkpoint.is_some().into()]]
                    .concat(),
            );
            let deadline =
                Instant::now() + member.patience.min(options.timeout.unwrap_or(member.patience));
            let (monitor, is_cancelled) =
                (options.monitor.clone(), || options.monitor.is_cancelled());
            let cancel = Box::new(move || monitor.cancel());
            Cluster::join(&member.place, digest.into(), deadline, &is_cancelled, cancel)
        });
        Ok(venue)
    }

    /// Whether the members have not all joined, so that nothing can be searched.
    pub(super) fn is_short(&self) -> bool {
        matches!(self.cluster, Some(Err(_)))
    }

    pub(super) fn leads(&self) -> bool {
        self.options.member.as_ref().is_none_or(|member| member.leads())
    }

    pub(super) fn at_site<T>(&self, search: impl FnOnce(Site) -> T) -> T {
        let peers: &dyn Peers = self.joined().map_or(&Alone, |cluster| cluster);
        let refuse = &|remark: Remark| {
            self.joined().map(|cluster| cluster.leave(Ending::Refused(remark.message.clone())));
            _ = self.refusal.set(remark);
        };
        let (digest, every) = (self.digest, self.options.checkpoint_every);
        let folder = |path| Folder { path, digest, every, peers, refuse, due: None.into() };
        let folder = self.options.checkpoint.as_deref().map(folder);
        search(Site { peers, checkpoints: folder.as_ref().map(|it| it as _) })
    }

    /// Adds to `search` what happened here, unless that makes it worthless.
    pub(super) fn account(&self, mut search: Search) -> Result<Search, Remark> {
        if let Some(remark) = self.refusal.get() {
            return Err(remark.clone());
        }
        let Some(member) = &self.options.member else { return Ok(search) };
        let trouble = match self.ending() {
            Some(Ending::Refused(why)) => return Err(Remark::new(why)),
            Some(Ending::Done(_, trouble)) => trouble,
            Some(Ending::Lost(why)) => (!search.complete).then_some(why),
            None => (self.joined().filter(|_| search.stopped == Some(Stopped::Memory)))
                .map(|it| it.member_short_of_memory().unwrap_or_else(|| member.place.name(0)))
                .map(|name| format!("{name} reached its memory limit")),
        };
        if trouble.is_some() && search.stopped != Some(Stopped::Memory) {
            search.stopped = Some(Stopped::Member);
            search.growth.clear();
        }
        let bytes_sent = self.joined().map_or(0, Cluster::bytes_sent);
        search.cluster = Some(ClusterSearch { members: member.place.count(), bytes_sent, trouble });
        Ok(search)
    }

    /// Ends the cluster with the leader's verdict. Returns the verdict that this member is to give.
    pub(super) fn close(self, own: Verdict, search: &Search) -> Verdict {
        match self.joined() {
            Some(cluster) if self.leads() => {
                let trouble = search.cluster.as_ref().and_then(|it| it.trouble.clone());
                cluster.leave(Ending::Done(own.exit_status(), trouble));
                own
            }
            _ => match self.ending() {
                Some(Ending::Done(status, _)) => Verdict::with_exit_status(status),
                _ => own,
            },
        }
    }

    fn joined(&self) -> Option<&Cluster> {
        self.cluster.as_ref()?.as_ref().ok()
    }

    fn ending(&self) -> Option<Ending> {
        self.cluster.as_ref()?.as_ref().map_or_else(|it| Some(it.clone()), Cluster::ending)
    }
}
