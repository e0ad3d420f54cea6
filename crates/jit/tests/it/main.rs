//! Machine code against the interpreter, on random step programs.

mod agreement;
mod programs;
