//! The state store, and the algorithms that explore a state space.
