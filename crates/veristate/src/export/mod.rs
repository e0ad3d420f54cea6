//! Writes a model in another notation.

mod automaton;
mod bare;
mod described;
mod notation;
mod scenario;

use std::path::Path;

pub use automaton::{AutomatonOf, export_automaton};
pub use notation::Notation;
use veristate_export::Part;
use veristate_model::checked::CheckedModel;
use veristate_read::files::DiskFiles;
use veristate_read::{Diagram, DiagramKind};
use veristate_translate::{Pools, Source, Translation};

use crate::guard::guarded;
use crate::load::{Input, Machine, ids};
use crate::{Options, Remark, Report, Script, Verdict};

/// A file in another notation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    pub text: String,
    /// What the file has and the text lacks: sequence diagrams, whatever was not understood, and each
    /// requirement that the target cannot say.
    pub left_out: Vec<Remark>,
}

/// Writes the state machines of a file in `notation`.
///
/// What a picture cannot say goes into `veristate:` comments, so the text gets the file's verdicts.
/// The language of another checker takes one machine, with its requirements and a map back. An
/// automaton is that of the only requirement which has one, or else of each sequence diagram;
/// [`export_automaton`] takes a choice.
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
        check_net_options(&input, notation, options)?;
        if notation.is_automaton() {
            return automaton::of_file(&input, None, notation);
        } else if notation.is_target() {
            return for_checker(&input, notation, options);
        }
        input.require_understood()?;
        let text = write(&input, notation).map_err(|why| input.invalid([Remark::new(why)]))?;
        let left_out = input.diagrams.iter().flat_map(|it| left_out(&input, it)).collect();
        Ok(Export { text, left_out })
    })?
}

fn for_checker(input: &Input, target: Notation, options: &Options) -> Result<Export, Box<Report>> {
    let Machine { diagram, model, .. } = match input.machine() {
        Err(report) if report.verdict == Verdict::Fail && target == Notation::Maude => {
            return ill_formed_in_maude(input).ok_or(report);
        }
        machine => machine?,
    };
    let translation = translate(input, diagram, &model, target, options)?;
    let unsaid = translation.left_out.iter().map(|it| input.places.diagnostic(it).remark);
    let left_out = left_out(input, &input.diagrams[diagram]).into_iter().chain(unsaid).collect();
    Ok(Export { text: translation.text, left_out })
}

/// Maude can still tell whether the diagrams are orthogonal.
fn ill_formed_in_maude(input: &Input) -> Option<Export> {
    let (span, file) = input.diagrams.iter().find_map(|it| Some((it.span, it.model.as_ref()?)))?;
    let text = veristate_translate::maude_diagrams(file, &input.places.sources, span)?;
    let remark = input.places.remark(span, "the behaviour, as the model is ill-formed");
    Some(Export { text, left_out: vec![remark.with_hint("`veristate check` says why")] })
}

/// The model of one of the input's diagrams, in the language of another checker.
pub(crate) fn translate(
    input: &Input,
    diagram: usize,
    model: &CheckedModel,
    target: Notation,
    options: &Options,
) -> Result<Translation, Box<Report>> {
    let span = input.diagrams[diagram].span;
    let source = Source { model, sources: &input.places.sources, span };
    let pools = if options.counted_pools { Pools::Counted } else { Pools::Exact };
    let translation = match target {
        Notation::Uppaal => veristate_translate::uppaal(source),
        Notation::Pnml => veristate_translate::pnml(source, pools),
        Notation::Sal => veristate_translate::sal(source, options.via_net.then_some(pools)),
        Notation::Promela => veristate_translate::promela(source),
        Notation::Smv => veristate_translate::smv(source),
        Notation::TChecker => veristate_translate::tchecker(source),
        Notation::Maude => {
            let file = input.diagrams[diagram].model.as_ref();
            veristate_translate::maude(source, file.expect("the model was checked from it"))
        }
        _ => {
            let remark =
                Remark::new(format!("`{target}` is no translation of a model's behaviour"));
            return Err(input.invalid([remark]));
        }
    };
    translation.map_err(|refusal| input.refusal(&[*refusal]))
}

/// An option that has no effect on a notation is a mistake in the call.
pub(crate) fn check_net_options(
    input: &Input,
    notation: Notation,
    options: &Options,
) -> Result<(), Box<Report>> {
    let (flag, hint) = match notation {
        Notation::Sal if options.via_net => return Ok(()),
        _ if options.via_net => ("--via pnml", "only `sal` is written by way of a net"),
        Notation::Pnml => return Ok(()),
        _ if options.counted_pools => {
            ("--pools counted", "it is for `pnml`, and for `sal` with `--via pnml`")
        }
        _ => return Ok(()),
    };
    Err(input
        .invalid([Remark::new(format!("`{flag}` does not apply to `{notation}`")).with_hint(hint)]))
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
        .map(|(Diagram { remarks, doubtful_ends, .. }, model, allow, deny)| Part {
            model,
            remarks,
            doubtful_ends,
            allow,
            deny,
        })
        .collect();
    match notation {
        _ if parts.is_empty() => Err(format!("`{}` has no state machine to write", input.file)),
        Notation::PlantUml => veristate_export::plantuml(&parts),
        Notation::Mermaid => veristate_export::mermaid(&parts),
        _ => Ok(veristate_export::vsm(&parts)),
    }
}
