//! Step programs as machine code.
