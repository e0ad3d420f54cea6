//! LTL, and its translation to Büchi automata.

#![forbid(unsafe_code)]
