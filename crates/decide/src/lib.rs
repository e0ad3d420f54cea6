//! Decides a model's checks by search, and replays what it finds.
