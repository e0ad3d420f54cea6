//! One picture of a file: its machines, a run, or a finding.

use std::path::Path;

use veristate_draw::{Figure, Layout, Mark, Marks, Picture, TooLarge};
use veristate_export::Notation;
use veristate_read::files::DiskFiles;

use super::sequence;
use super::stage::Stage;
use crate::guard::guarded;
use crate::load::Input;
use crate::{CheckResult, Options, Remark, Report, Script, Severity, Status, Verdict, words};

/// What a picture shows.
///
/// A result is named by its id or its subject. By default it is the first error, or else the first
/// result that can be shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Motif {
    /// The state machine of this name, or all of them. Nothing is checked.
    Machines(Option<String>),
    /// The run of a result, as a sequence diagram.
    Trace(Option<String>),
    /// A result in words, on its machines, and with its run beside them.
    Finding(Option<String>),
}

/// How a picture is written. PlantUML and Mermaid serve for a [`Motif::Trace`] alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    Svg,
    Png,
    PlantUml,
    Mermaid,
}

/// The content of a picture's file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    pub bytes: Vec<u8>,
    /// What the picture lacks: lines that were not understood, and letters that no font has.
    pub left_out: Vec<Remark>,
}

/// Draws a file. An ill-formed machine is drawn as it is.
///
/// # Errors
/// If the file cannot be understood, has nothing of the kind to show, or is too large to draw.
pub fn draw(
    path: impl AsRef<Path>,
    motif: &Motif,
    format: ImageFormat,
    options: &Options,
) -> Result<Image, Box<Report>> {
    let path = path.as_ref();
    guarded(&path.display().to_string(), || match motif {
        Motif::Machines(name) => {
            let input = Input::load_named(path, &DiskFiles, options, &Script::default())?;
            let picture = machines(&input, name.as_deref())?;
            let mut image = encode(&picture, format).map_err(|why| input.invalid([why]))?;
            image.left_out.extend(input.diagrams.iter().flat_map(|it| input.not_understood(it)));
            Ok(image)
        }
        Motif::Trace(wanted) | Motif::Finding(wanted) => {
            let report = crate::check_file(path, options);
            let Some(input) = report.input.as_ref().filter(|_| report.verdict != Verdict::Invalid)
            else {
                return Err(Box::new(report));
            };
            let is_trace = matches!(motif, Motif::Trace(_));
            let image = pick(&report, wanted.as_deref(), is_trace).and_then(|result| {
                let stage = Stage::new(input, result.diagram);
                if is_trace {
                    trace(&stage, result, format)
                } else {
                    encode(&finding(&stage, &report, result)?, format)
                }
            });
            image.map_err(|why| input.invalid([why]))
        }
    })?
}

fn machines(input: &Input, wanted: Option<&str>) -> Result<Picture, Box<Report>> {
    input.require_understood()?;
    let mut figures: Vec<Figure> =
        input.diagrams.iter().flat_map(veristate_draw::figures).collect();
    let mut seen = std::collections::BTreeSet::new();
    figures.retain(|figure| seen.insert(figure.span()));
    let names = words::names(words::distinct(figures.iter().map(Figure::name)), "or");
    let refusal = match wanted {
        _ if figures.is_empty() => {
            Remark::new(format!("`{}` has no state machine to draw", input.file))
        }
        _ => {
            Remark::new(format!("`{}` has no machine `{}`", input.file, wanted.unwrap_or_default()))
                .with_hint(format!("`--machine` can be {names}"))
        }
    };
    figures.retain(|figure| wanted.is_none_or(|name| figure.name() == name));
    if figures.is_empty() {
        return Err(input.invalid([refusal]));
    }
    let pictures: Result<_, Remark> = figures.iter().map(|it| machine(it, &Marks::new())).collect();
    pictures.map(Picture::tiled).map_err(|why| input.invalid([why]))
}

pub(super) fn machine(figure: &Figure, marks: &Marks) -> Result<Picture, Remark> {
    let refusal =
        |why: TooLarge| Remark::new(format!("`{}` is too large to draw: {why}", figure.name()));
    Ok(Picture::of_machine(figure, &Layout::of(figure).map_err(refusal)?, marks))
}

fn pick<'a>(
    report: &'a Report,
    wanted: Option<&str>,
    needs_run: bool,
) -> Result<&'a CheckResult, Remark> {
    let can_be_shown =
        |it: &&CheckResult| it.trace.is_some() || !needs_run && it.status == Status::Violated;
    let results = || report.results.iter().filter(can_be_shown);
    let is_wanted = |it: &&CheckResult| {
        wanted.is_none_or(|id| it.id == id || it.subject.as_deref() == Some(id))
    };
    let rank = |it: &&CheckResult| {
        (it.status != Status::Violated, it.severity != Severity::Error, it.folded)
    };
    results().filter(is_wanted).min_by_key(rank).ok_or_else(|| {
        let (file, noun) = (&report.file, if needs_run { "run" } else { "finding" });
        let ids = words::distinct(results().map(|it| &it.id));
        match wanted.filter(|_| !ids.is_empty()) {
            Some(id) => Remark::new(format!("`{file}` has no {noun} for `{id}`"))
                .with_hint(format!("there is one for {}", words::names(ids, "and"))),
            None => Remark::new(format!(
                "`{file}` has no {noun} to draw; its verdict is `{}`",
                report.verdict
            ))
            .with_hint("`--check 'reachable in S'` gives a run to the state S"),
        }
    })
}

fn trace(stage: &Stage, result: &CheckResult, format: ImageFormat) -> Result<Image, Remark> {
    let run =
        sequence::run(result.trace.as_ref().expect("it was picked for its run"), &stage.narrator());
    let (heading, message) = caption(result);
    let notation = match format {
        ImageFormat::PlantUml => Notation::PlantUml,
        ImageFormat::Mermaid => Notation::Mermaid,
        ImageFormat::Svg | ImageFormat::Png => {
            return encode(&run.picture().captioned(&heading, &message), format);
        }
    };
    Ok(Image {
        bytes: run
            .text(notation, &format!("{heading} {}", message.lines().next().unwrap_or_default()))
            .into(),
        left_out: Vec::new(),
    })
}

/// The way of the whole run is lit, and the states in which it ends.
fn finding(stage: &Stage, report: &Report, result: &CheckResult) -> Result<Picture, Remark> {
    let steps = || result.trace.iter().flat_map(|it| std::iter::once(&it.start).chain(&it.steps));
    let layers = [
        (Mark::Dead, stage.dead(report.results.iter().filter(|it| it.diagram == result.diagram))),
        (Mark::Fired, steps().flat_map(|step| stage.fired(step)).collect()),
        (Mark::Active, steps().last().map(|step| stage.active(step)).unwrap_or_default()),
        (Mark::Faulty, stage.culprits(result)),
    ];
    let mut marks = vec![Marks::new(); stage.panels.len()];
    for (mark, spots) in layers {
        spots.into_iter().for_each(|spot| _ = marks[spot.panel].insert(spot.element, mark));
    }
    let mut pictures = Vec::new();
    for (&panel, marks) in stage.panels.iter().zip(&marks) {
        let picture = machine(&stage.figures[panel.figure], marks)?;
        pictures.push(match stage.caption(panel) {
            Some(object) => picture.captioned(object, ""),
            None => picture,
        });
    }
    pictures.extend(result.trace.as_ref().map(|it| sequence::run(it, &stage.narrator()).picture()));
    let (heading, message) = caption(result);
    Ok(Picture::tiled(pictures).captioned(&heading, &message))
}

fn caption(result: &CheckResult) -> (String, String) {
    let verdict = match (result.status, result.severity) {
        (Status::Violated, Severity::Error) => "error",
        (Status::Violated, Severity::Warning) => "warning",
        (Status::Holds, _) => "holds",
        (Status::Unknown, _) => "undecided",
    };
    let message = result.remark.as_ref().map(|it| it.message.clone());
    let required = result
        .sentence
        .iter()
        .filter(|&it| Some(it) != message.as_ref())
        .map(|it| format!("(required: {it})"));
    let lines: Vec<String> = message.iter().cloned().chain(required).collect();
    (format!("{verdict}[{}]", result.id), lines.join("\n").replace('`', ""))
}

fn encode(picture: &Picture, format: ImageFormat) -> Result<Image, Remark> {
    match format {
        ImageFormat::Svg => Ok(Image { bytes: picture.svg().into(), left_out: Vec::new() }),
        ImageFormat::Png => {
            let too_large = |why| {
                Remark::new(format!("the picture is too large: {why}")).with_hint("write SVG")
            };
            let png = picture.png().map_err(too_large)?;
            let missing = (!png.missing.is_empty()).then(|| {
                let letters = words::names(&png.missing, "or");
                Remark::new(format!(
                    "no font on this machine has {letters}; install one, or write SVG"
                ))
            });
            Ok(Image { bytes: png.bytes, left_out: Vec::from_iter(missing) })
        }
        ImageFormat::PlantUml | ImageFormat::Mermaid => Err(Remark::new(
            "only a run is drawn as text",
        )
        .with_hint("add `--trace`; `veristate export` writes machines as PlantUML or Mermaid")),
    }
}
