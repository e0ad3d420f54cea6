//! Step programs: a model's meaning, compiled.
