//! Writes a model in another notation.

use std::path::Path;

use veristate_model::Severity;
use veristate_read::drawing::Text;
use veristate_read::files::DiskFiles;

use crate::guard::guarded;
use crate::load::Input;
use crate::{Options, Remark, Report, Script};

/// A notation that models can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// The model language.
    Vsm,
    PlantUml,
    Mermaid,
}

/// The state machines of a file, as text in `notation`.
///
/// What a picture cannot say goes into `veristate:` comments, so the text gets the verdicts of the file.
///
/// # Errors
/// If the file cannot be understood, or has no state machine, or one that `notation` cannot hold.
pub fn export(
    path: impl AsRef<Path>,
    notation: Notation,
    options: &Options,
) -> Result<String, Box<Report>> {
    let path = path.as_ref();
    guarded(&path.display().to_string(), || {
        write(&Input::load_named(path, &DiskFiles, options, &Script::default())?, notation)
    })?
}

fn write(input: &Input, notation: Notation) -> Result<String, Box<Report>> {
    let mut faults = Vec::new();
    let mut models = Vec::new();
    for diagram in &input.diagrams {
        let ids = |texts: &[Text]| texts.iter().map(|id| id.text.clone()).collect::<Vec<_>>();
        faults.extend(diagram.diagnostics.iter().cloned());
        if let Some(model) = &diagram.model {
            // An ill-formed model can be written, and is as ill-formed afterwards.
            faults.extend(
                input.elaborate(model).diagnostics.into_iter().filter(|it| it.check.is_none()),
            );
            models.push((
                diagram,
                input.with_options(model),
                ids(&diagram.allow),
                ids(&diagram.deny),
            ));
        }
    }
    faults.retain(|fault| {
        fault.severity == Severity::Error && (fault.check.is_none() || models.is_empty())
    });
    if !faults.is_empty() {
        return Err(input.refusal(&faults));
    }
    if models.is_empty() {
        return Err(
            input.invalid([Remark::new(format!("`{}` has no state machine to write", input.file))])
        );
    }
    Err(input.invalid([Remark::new(format!("{notation:?} cannot be written yet"))]))
}
