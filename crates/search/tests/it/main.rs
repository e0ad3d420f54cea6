//! The search, against plain algorithms on small spaces.

mod breadth_first;
mod reduction;
