//! Writes a model in another notation.

use std::path::Path;

use veristate_export::Part;
use veristate_model::Severity;
use veristate_read::files::DiskFiles;
use veristate_read::{Diagram, DiagramKind};

use crate::guard::guarded;
use crate::load::{Input, ids};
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

/// A file in another notation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    pub text: String,
    /// What the file has and the text lacks: sequence diagrams, and whatever was not understood.
    pub left_out: Vec<Remark>,
}

/// Writes the state machines of a file in `notation`.
///
/// What a picture cannot say goes into `veristate:` comments, so the text gets the file's verdicts.
///
/// # Errors
/// If the file cannot be understood, or has no state machine, or one that `notation` cannot hold.
pub fn export(
    path: impl AsRef<Path>,
    notation: Notation,
    options: &Options,
) -> Result<Export, Box<Report>> {
    let path = path.as_ref();
    guarded(&path.display().to_string(), || {
        let input = Input::load_named(path, &DiskFiles, options, &Script::default())?;
        let faults: Vec<_> = input.diagrams.iter().flat_map(|it| faults(&input, it)).collect();
        if !faults.is_empty() {
            return Err(input.refusal(&faults));
        }
        let text = write(&input, notation).map_err(|why| input.invalid([Remark::new(why)]))?;
        let left_out = input.diagrams.iter().flat_map(|it| left_out(&input, it)).collect();
        Ok(Export { text, left_out })
    })?
}

/// An ill-formed model is no fault here: it can be written, and is as ill-formed afterwards.
fn faults(input: &Input, diagram: &Diagram) -> Vec<veristate_model::Diagnostic> {
    let mut said = diagram.diagnostics.clone();
    if let Some(model) = &diagram.model {
        said.extend(input.elaborate(model).diagnostics);
        said.retain(|it| it.check.is_none());
    }
    said.retain(|it| it.severity == Severity::Error && diagram.kind != DiagramKind::Sequence);
    said
}

fn left_out(input: &Input, diagram: &Diagram) -> Vec<Remark> {
    if diagram.kind == DiagramKind::Sequence {
        return vec![input.places.remark(diagram.span, "a sequence diagram is not written")];
    }
    input.not_understood(diagram)
}

fn write(input: &Input, notation: Notation) -> Result<String, String> {
    let machines = input.diagrams.iter().filter_map(|it| Some((it, it.model.as_ref()?)));
    let owned: Vec<_> = machines
        .map(|(it, model)| (it, input.with_options(model), ids(&it.allow), ids(&it.deny)))
        .collect();
    let parts: Vec<Part> = owned
        .iter()
        .map(|(Diagram { name, remarks, doubtful_ends, .. }, model, allow, deny)| Part {
            name,
            model,
            remarks,
            doubtful_ends,
            allow,
            deny,
        })
        .collect();
    match notation {
        _ if parts.is_empty() => Err(format!("`{}` has no state machine to write", input.file)),
        Notation::Vsm => Ok(veristate_export::vsm(&parts)),
        Notation::PlantUml => veristate_export::plantuml(&parts),
        Notation::Mermaid => veristate_export::mermaid(&parts),
    }
}
