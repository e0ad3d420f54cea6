//! The name of each procedure, and who writes its body.

use veristate_model::checked::{EventId, ObjectId, RegionId, StimulusId, TransitionId, VertexId};

use super::Lowering;
use super::action::Site;
use super::dispatch::Origin;
use super::enter::Goal;
use super::route::Track;
use super::routine::Routine;
use super::segment::Leg;
use crate::{Block, TimerId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Start(ObjectId),
    Completion(ObjectId),
    Pool(ObjectId),
    Environment(StimulusId),
    /// The change transitions at one position among those of a state, in one track.
    Change(Track, usize),
    ActivityStep(ObjectId),
    Expiry(TimerId),
    Overdue(TimerId),
    Condition(usize),
    /// Tries the transition of an `after`.
    Timeout(TimerId),
    StartTimers(VertexId),
    /// Closes the gap that a delayed signal leaves in its list.
    CloseRanks(ObjectId),
    /// Offers an event to a state and to what is active inside it.
    Offer(EventId, VertexId, Origin),
    OfferCompletion(VertexId),
    /// Finds which paths out of a pseudostate have true guards.
    Survey(VertexId),
    /// Picks one of them.
    PlanFrom(VertexId),
    PlanSegment(TransitionId),
    /// Goes on from a pseudostate by the segments that were picked.
    Pass(VertexId),
    Segment(TransitionId),
    /// Leaves what a leg must leave, and goes on.
    Depart(Leg),
    /// What a leg does once its region is empty.
    Cross(Leg),
    LeaveRegion(RegionId),
    LeaveState(VertexId),
    /// Enters a region on the way to a goal.
    Towards(RegionId, Goal),
    RestoreDeep(RegionId),
    /// What an action does after its behaviour, and all that follows it.
    Sequel(Site),
    /// An action and all that follows it, at once.
    Perform(Site),
    /// A behaviour that runs to its end; if the flag is set, its failure may be taken back.
    Behavior(Routine, bool),
    /// One statement of a behaviour that can stop in the middle.
    Advance(Routine),
    ActivityStatement(VertexId),
    StopActivity(VertexId),
    ActivityReady(ObjectId),
    Last(Summary),
}

/// Procedures that list slots or actions, and so are written after all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Summary {
    Branch(Track),
    Interlude(ObjectId),
    Return(ObjectId),
    /// Goes on after a parked exit has emptied the region.
    Left(RegionId),
    /// Stops the branches in a region and below it.
    Abandon(RegionId),
    /// Takes each parked branch past what is no longer an action.
    CatchUp(ObjectId),
    /// Drops what was picked in a region.
    ForgetWays(RegionId),
    TryComplete(VertexId),
    ForgetSurveys(ObjectId),

    EndStep(ObjectId),
    Conclude(ObjectId),
    Finish(ObjectId),
}

impl Lowering<'_> {
    pub(super) fn body(&mut self, key: Key) -> Block {
        match key {
            Key::Start(object) => self.start_rule(object),
            Key::Completion(object) => self.completion_rule(object),
            Key::Pool(object) => self.pool_rule(object),
            Key::Environment(stimulus) => self.environment_rule(stimulus),
            Key::Change(track, position) => self.change_rule(track, position),
            Key::ActivityStep(object) => self.activity_rule(object),
            Key::Expiry(timer) => self.expiry_rule(timer),
            Key::Overdue(timer) => self.overdue_rule(timer),
            Key::Timeout(timer) => self.timeout(timer),
            Key::StartTimers(state) => self.start_timers(state),
            Key::CloseRanks(object) => self.close_ranks(object),
            Key::Condition(index) => self.condition(index),
            Key::Offer(event, state, origin) => self.offer(event, state, origin),
            Key::OfferCompletion(state) => self.offer_completion(state),
            Key::Survey(vertex) => self.survey_from(vertex),
            Key::PlanFrom(vertex) => self.plan_from(vertex),
            Key::PlanSegment(segment) => self.plan_segment(segment),
            Key::Pass(vertex) => self.pass(vertex),
            Key::Segment(segment) => self.begin_segment(segment),
            Key::Depart(leg) => self.depart(leg),
            Key::Cross(leg) => self.cross(leg),
            Key::LeaveRegion(region) => self.leave_region(region),
            Key::LeaveState(state) => self.leave_state(state),
            Key::Towards(region, goal) => self.towards(region, goal),
            Key::Sequel(site) => self.sequel(site),
            Key::RestoreDeep(region) => self.restore_deep(region),
            Key::Perform(site) => self.perform(site),
            Key::Behavior(routine, retractable) => self.whole_behavior(routine, retractable),
            Key::Advance(routine) => self.advance(routine),
            Key::ActivityStatement(state) => self.activity_statement(state),
            Key::StopActivity(state) => self.stop_activity(state),
            Key::ActivityReady(object) => self.find_ready_activity(object),
            Key::Last(Summary::Branch(track)) => self.branch_rule(track),
            Key::Last(Summary::Interlude(object)) => self.interlude_rule(object),
            Key::Last(Summary::Return(object)) => self.return_rule(object),
            Key::Last(Summary::Left(region)) => self.after_leaving(region),
            Key::Last(Summary::Abandon(region)) => self.abandon_inside(region),
            Key::Last(Summary::CatchUp(object)) => self.catch_up(object),
            Key::Last(Summary::ForgetWays(region)) => self.forget_ways(region),
            Key::Last(Summary::TryComplete(state)) => self.try_complete(state),
            Key::Last(Summary::ForgetSurveys(object)) => self.forget_surveys(object),

            Key::Last(Summary::EndStep(object)) => self.end_step(object),
            Key::Last(Summary::Conclude(object)) => self.conclude(object),
            Key::Last(Summary::Finish(object)) => self.finish(object),
        }
    }
}
