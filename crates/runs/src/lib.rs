//! Tests from a model, and logs against a model.

#![forbid(unsafe_code)]
