//! What one file holds, as the reader of its format gives it.

use veristate_model::{Diagnostic, FileId, Span};

use crate::document::Unread;
use crate::drawing::{Content, Drawing};
use crate::files::{Loaded, Loader, decode};
use crate::format::{self, Format};
use crate::text::{self, Syntax};
use crate::{mdj, xmi};

pub(crate) enum Contents {
    /// Text in the model language, not yet parsed.
    Model(FileId),
    /// Never empty.
    Drawings(Vec<Drawing>),
}

/// Decodes a file, and hands it to the reader of its format.
pub(crate) fn contents(loader: &mut Loader, file: &Loaded) -> Result<Contents, Unread> {
    let format = Format::of(&file.path);
    let invalid = |error: Box<Diagnostic>| Unread::Invalid(vec![*error]);
    let text = match format {
        Some(Format::Archive) => return some(xmi::read_archive(file, loader).map_err(invalid)?),
        Some(Format::Xml) => xmi::decode(&file.bytes),
        _ => decode(&file.bytes),
    };
    let id = loader.add(&file.path, text);
    let text = loader.sources.text(id);
    let drawings = match format {
        Some(Format::Model) => return Ok(Contents::Model(id)),
        Some(Format::SysMl) => return Err(Unread::OtherNotation(format::SYSML)),
        Some(Format::Markdown) => text::read(Syntax::Markdown, id, loader),
        Some(Format::AsciiDoc) => text::read(Syntax::AsciiDoc, id, loader),
        Some(Format::PlantUml) => text::read(Syntax::PlantUml, id, loader),
        // Several Mermaid diagrams in one file can only be Markdown, whatever the file is called.
        Some(Format::Mermaid) => {
            text::read(text::sniff(text).unwrap_or(Syntax::Mermaid), id, loader)
        }
        Some(Format::StarUml) => mdj::read(id, loader).map_err(invalid)?,
        _ if xmi::recognise(text) => xmi::read(id, loader).map_err(invalid)?,
        _ if mdj::recognise(text) => mdj::read(id, loader).map_err(invalid)?,
        _ => match (format::other_notation(text), text::sniff(text)) {
            (_, Some(syntax)) if format != Some(Format::Xml) => text::read(syntax, id, loader),
            (Some(notation), _) => return Err(Unread::OtherNotation(notation)),
            _ if format.is_none() && format::is_model(text) => return Ok(Contents::Model(id)),
            _ => Vec::new(),
        },
    };
    some(drawings)
}

fn some(drawings: Vec<Drawing>) -> Result<Contents, Unread> {
    if drawings.is_empty() { Err(Unread::NoDiagram) } else { Ok(Contents::Drawings(drawings)) }
}

/// The tool's id of each element that has one, by its place.
pub(crate) type Elements = Vec<(Span, String)>;

pub(crate) fn element_ids(drawings: &[Drawing]) -> Elements {
    let mut ids = Vec::new();
    for drawing in drawings {
        let Content::Machine(machine) = &drawing.content else { continue };
        let vertices = machine.vertices.values().map(|vertex| (vertex.span, &vertex.element));
        let arrows = machine.arrows.iter().map(|arrow| (arrow.span, &arrow.element));
        let all = [(drawing.span, &machine.element)].into_iter().chain(vertices).chain(arrows);
        ids.extend(all.filter_map(|(span, id)| Some((span, id.clone()?))));
    }
    ids
}
