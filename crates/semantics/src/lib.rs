//! What a model means, as plain code on the checked model.
