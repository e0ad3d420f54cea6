//! What the members of a cluster, and the runs that share a checkpoint, have to agree on.

use std::fmt::Write;

use veristate_model::checked::CheckedModel;

use crate::{Check, Context, Error, Settings, Watch, first};

/// A text that is the same for two searches only if they pack the same states and seek the same goals.
/// It has no place in a file, so comments and layout may differ.
pub fn fingerprint(model: &CheckedModel, settings: &Settings) -> Result<String, Error> {
    Context::with(model, settings, Watch::default(), |context| {
        let no_program = || Error::Internal("the reference engine has no fingerprint".to_owned());
        let (program, _) = context.backend.program().ok_or_else(no_program)?;
        let mut text =
            format!("{program}patient {}\nreduce {}\n", program.patient, settings.reduce);
        for (id, _) in model.vertices.iter().filter(|(_, it)| it.state().is_some_and(|it| it.idle))
        {
            _ = writeln!(text, "idle {}", id.0);
        }
        for check in &settings.skipped {
            _ = match check {
                Check::BuiltIn(check) => writeln!(text, "skip {}", check.id()),
                Check::Requirement(id) => writeln!(text, "skip {}", id.0),
            };
        }
        settings.denied.iter().for_each(|check| _ = writeln!(text, "deny {}", check.id()));
        Ok(text)
    })
}

/// Keeps a share of the states for the member that leads a [`check`](crate::check), until that ends.
pub fn follow(model: &CheckedModel, settings: &Settings, watch: Watch) -> Result<(), Error> {
    Context::with(model, settings, watch, |context| {
        first::follow(context);
        Ok(())
    })
}
