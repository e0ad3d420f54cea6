//! The state store, and the algorithms that explore a state space.
//!
//! A [`NextState`] gives a space. [`first_pass`] expands all of it and says where each goal is first
//! raised, and [`paths`] finds shortest runs to there. On its way from one level to the next, a state
//! is a short key (`keys`), whose successors are recalled (`memo`) or asked of a [`Worker`]
//! (`expand`), and then looked up in the one set that all threads share (`table`).
//!
//! Questions about cycles need a [`Graph`]. [`shortest_run`] and [`fair_lasso`] search its product
//! with an [`Automaton`], and [`Branching`] has the operators of CTL.

mod ask;
mod branching;
mod checkpoints;
mod components;
mod expand;
mod explore;
mod fair;
mod frontier;
mod gauge;
mod graph;
mod hand;
mod keys;
mod limits;
mod memo;
pub mod memory;
mod next;
mod outgoing;
pub mod parallel;
mod pass;
mod paths;
mod peers;
mod product;
mod random;
mod recent;
mod reduction;
mod site;
mod store;
mod table;
mod trial;
mod walk;
mod width;

pub use branching::{Branching, Positions};
pub use checkpoints::{Checkpoints, Record, Records};
pub use components::Components;
pub use fair::{Fairness, Strength};
pub use gauge::Gauge;
pub use graph::{Edge, EdgeLabel, Graph, Lettering};
pub use limits::{Limits, Progress, Stop};
pub use next::{
    GoalId, GoalSet, Group, GroupId, NextState, Part, PartId, Shape, States, Successors, Worker,
};
pub use outgoing::Outgoing;
pub use pass::{AfterError, FirstPass, Raised, Tally, Witness, first_pass, first_pass_until};
pub use paths::paths;
pub use peers::{Alone, Peers};
pub use product::{Automaton, Sought, fair_lasso, shortest_run};
pub use random::{RandomRuns, Visit, Walker};
pub use reduction::{Reduced, Reduction};
pub use site::Site;
pub use store::StateStore;
pub use walk::Walk;
