//! Step programs in the languages of other checkers.

#![forbid(unsafe_code)]
