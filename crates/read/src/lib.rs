//! Readers for the model language and for diagrams.
