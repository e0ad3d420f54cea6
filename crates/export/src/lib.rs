//! Writers of models in other notations.
