//! A sequence diagram whose names are resolved, with each `ref` in its place (docs/scenarios.md).
//!
//! `opt` and `break` have become `alt`, and plain groups are gone.

use rustc_hash::FxHashSet;

use super::{CheckedModel, EventId, Expr, ObjectId, Route, Value};
use crate::Span;
use crate::arena::IdMap;
pub use crate::syntax::interaction::Rounds;

/// So that a set of them is one number.
pub const MAX_LIFELINES: usize = 128;

/// Of those that are conditions of the model. Each is a bit of a [`Guard`].
pub const MAX_GUARDS: usize = 64;

crate::id!(LifelineId);
crate::id!(ArrowId);
crate::id!(ChannelId);

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    pub span: Span,
    pub lifelines: IdMap<LifelineId, Lifeline>,
    /// All that is drawn or considered, each once.
    pub channels: IdMap<ChannelId, Channel>,
    pub arrows: IdMap<ArrowId, Arrow>,
    /// The guards that are conditions on a state of the model.
    pub conditions: Vec<Expr>,
    pub fragments: Vec<Fragment>,
    pub prose: Vec<Prose>,
}

#[derive(Clone, Debug)]
pub struct Lifeline {
    pub name: String,
    pub party: Party,
}

/// Who sends or receives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    Object(ObjectId),
    Environment,
    /// With no model, a lifeline is just its name.
    Text(String),
}

/// One kind of message from one party to another, with any arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    /// `None` for a found message.
    pub sender: Option<Party>,
    /// `None` for a lost message.
    pub receiver: Option<Party>,
    pub topic: Topic,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Event(EventId),
    /// Its one argument, if the operation has a result, is that.
    Reply(EventId),
    /// With no model, a message is just its label.
    Text(String),
}

/// A drawn message.
#[derive(Clone, Debug)]
pub struct Arrow {
    pub channel: ChannelId,
    pub sender: Option<LifelineId>,
    pub receiver: Option<LifelineId>,
    /// `None` leaves an argument open.
    pub arguments: Vec<Option<Value>>,
    pub span: Span,
}

/// Each list of fragments is in weak sequence.
#[derive(Clone, Debug)]
pub enum Fragment {
    Message(ArrowId),
    /// The diagram of a `ref`, or one operand.
    Seq(Vec<Fragment>),
    Alt(Vec<(Guard, Vec<Fragment>)>),
    /// Between the bounds, another round needs `again`, and to leave needs its opposite.
    Loop {
        rounds: Rounds,
        again: Guard,
        body: Vec<Fragment>,
    },
    Par(Vec<Fragment>),
    /// In weak sequence, but for these lifelines, on which they come in any order.
    Coregion(Vec<LifelineId>, Vec<Fragment>),
    Strict(Vec<Fragment>),
    Critical(Vec<Fragment>),
    /// Within it these channels are in the alphabet.
    Consider(Vec<Channel>, Vec<Fragment>),
    /// Within it these channels are not.
    Ignore(Vec<Channel>, Vec<Fragment>),
    Neg(Span, Vec<Fragment>),
    Assert(Span, Vec<Fragment>),
}

/// A bit for each of [`Scenario::conditions`] that has to hold, and for each that has to fail. The
/// default may go either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guard {
    pub holding: u64,
    pub failing: u64,
}

/// Words that the diagram's meaning does not depend on, though its author may think so.
#[derive(Clone, Debug)]
pub struct Prose {
    pub kind: ProseKind,
    pub words: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProseKind {
    /// It is no condition of the model, and may go either way.
    Guard,
    /// It is no value of the operation's result, so the reply may have any.
    Result,
    /// With no model, a `ref` that names no diagram of its file. It is left out.
    Reference,
}

impl Guard {
    /// The opposite of a guard with one condition at most.
    pub fn opposite(self) -> Self {
        Self { holding: self.failing, failing: self.holding }
    }
}

impl Fragment {
    /// Whether it is a `wanted` one, or has one anywhere inside.
    pub fn has(&self, wanted: fn(&Fragment) -> bool) -> bool {
        wanted(self) || self.parts().into_iter().any(|it| it.has(wanted))
    }

    /// The fragments directly inside it, from top to bottom.
    pub fn parts(&self) -> Vec<&Fragment> {
        match self {
            Fragment::Message(_) => Vec::new(),
            Fragment::Alt(operands) => operands.iter().flat_map(|(_, parts)| parts).collect(),
            Fragment::Seq(parts)
            | Fragment::Loop { body: parts, .. }
            | Fragment::Par(parts)
            | Fragment::Coregion(_, parts)
            | Fragment::Strict(parts)
            | Fragment::Critical(parts)
            | Fragment::Consider(_, parts)
            | Fragment::Ignore(_, parts)
            | Fragment::Neg(_, parts)
            | Fragment::Assert(_, parts) => parts.iter().collect(),
        }
    }
}

impl Scenario {
    pub fn channel(&self, wanted: &Channel) -> Option<ChannelId> {
        self.channels.iter().find(|(_, channel)| *channel == wanted).map(|(id, _)| id)
    }

    /// The routes of `model` that the diagram speaks of, each with its channel. The open end of a
    /// found or lost message is the environment, or any object that has no lifeline.
    pub fn routes(&self, model: &CheckedModel) -> Vec<(Route, ChannelId)> {
        let has_lifeline = |it| self.lifelines.values().any(|each| each.party == Party::Object(it));
        let undrawn = model.objects.ids().filter(|&it| !has_lifeline(it)).map(Some);
        let outside: Vec<Option<ObjectId>> = undrawn.chain([None]).collect();
        let ends = |end: &Option<Party>| match end {
            Some(Party::Object(object)) => vec![Some(*object)],
            Some(_) => vec![None],
            None => outside.clone(),
        };
        let mut routes = Vec::new();
        for (id, channel) in self.channels.iter() {
            let (Topic::Event(event) | Topic::Reply(event)) = channel.topic else { continue };
            let is_reply = matches!(channel.topic, Topic::Reply(_));
            for receiver in ends(&channel.receiver).into_iter().flatten() {
                let route = |sender| (Route { sender, receiver, event, is_reply }, id);
                routes.extend(ends(&channel.sender).into_iter().map(route));
            }
        }
        // Of two channels that share a route, one is only considered.
        routes.sort_by_key(|&(_, id)| self.arrows.values().all(|it| it.channel != id));
        let mut known = FxHashSet::default();
        routes.retain(|&(route, _)| known.insert(route));
        routes
    }
}
