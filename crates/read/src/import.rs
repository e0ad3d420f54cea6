//! `import`: the declarations, machines and scenarios of other files join a model.
//!
//! What makes a system of them stays behind: objects, environments, requirements and options. A
//! file counts once under each name, however many files import it, so a cycle does no harm.

use std::path::PathBuf;

use rustc_hash::FxHashSet;
use veristate_model::syntax::{File, Import, Item, Name};
use veristate_model::{Diagnostic, FileId};

use crate::contents::{Contents, Elements, contents, element_ids};
use crate::document::{Counts, Diagram, Unread};
use crate::drawing::{Assumption, Content, Drawing};
use crate::files::{Loaded, Loader};
use crate::sketch::environment::{self, Open};
use crate::sketch::{self, Setting};
use crate::vsm;

/// Replaces the imports of `model`. What there is to say of the imported files goes to `diagram`.
pub(crate) fn resolve(
    loader: &mut Loader,
    own: &Loaded,
    model: &mut File,
    diagram: &mut Diagram,
    strict: bool,
) -> Elements {
    let mut importer = Importer {
        seen: FxHashSet::from_iter([(own.canonical.clone(), None)]),
        pending: take_imports(model),
        items: Vec::new(),
        drawn: Vec::new(),
        diagram,
    };
    while let Some(import) = importer.pending.pop() {
        if let Err(errors) = importer.load(loader, &import) {
            importer.diagram.diagnostics.extend(errors);
        }
    }
    let Importer { mut items, drawn, .. } = importer;
    let open = read_drawings(&drawn, &model.items, &mut items, diagram, strict);
    drop_repeated_signals(&model.items, &mut items);
    model.items.splice(..0, items);
    if !drawn.is_empty() {
        environment::complete(model, &open, diagram);
    }
    drawn.iter().flat_map(|(_, drawings)| element_ids(drawings)).collect()
}

/// The last first.
fn take_imports(file: &mut File) -> Vec<Import> {
    let imports = file.items.extract_if(.., |item| matches!(item, Item::Import(_)));
    let mut imports: Vec<Import> = imports
        .filter_map(|item| if let Item::Import(it) = item { Some(it) } else { None })
        .collect();
    imports.reverse();
    imports
}

fn is_declaration(item: &Item) -> bool {
    !matches!(item, Item::Object(_) | Item::Environment(_) | Item::Check(_) | Item::Option(..))
}

/// The declarations among `items`. A pass must not seem to cover the requirements that stay behind.
fn declarations(mut items: Vec<Item>, whole: &mut Diagram) -> Vec<Item> {
    for item in &items {
        if let Item::Check(check) = item {
            whole.assumptions.push(Assumption {
                id: "imported-requirement",
                reading: "the requirements of an imported file are not checked here",
                subject: check.name.text.clone(),
                span: check.name.span,
            });
        }
    }
    items.retain(is_declaration);
    items
}

struct Importer<'a> {
    seen: FxHashSet<(PathBuf, Option<String>)>,
    pending: Vec<Import>,
    items: Vec<Item>,
    /// The drawings of each imported diagram file, with the name for those that have no title.
    drawn: Vec<(String, Vec<Drawing>)>,
    diagram: &'a mut Diagram,
}

impl Importer<'_> {
    fn load(&mut self, loader: &mut Loader, import: &Import) -> Result<(), Vec<Diagnostic>> {
        let refuse = |cause: String| {
            vec![Diagnostic::error(
                import.span,
                format!("cannot import `{}`: {cause}", import.path),
            )]
        };
        let file =
            loader.follow(import.span.file, &import.path).map_err(|why| refuse(why.to_string()))?;
        if !self
            .seen
            .insert((file.canonical.clone(), import.alias.as_ref().map(|alias| alias.text.clone())))
        {
            return Ok(());
        }
        let contents = contents(loader, &file).map_err(|unread| match unread {
            Unread::NoDiagram => refuse("it holds no state or sequence diagram".to_owned()),
            Unread::OtherNotation(notation) => refuse(format!("{notation} is not read")),
            Unread::Refused(why) => refuse(why.to_string()),
            Unread::Invalid(errors) => errors,
        })?;
        match contents {
            Contents::Model(text) => self.add_model(loader, text, import.alias.as_ref()),
            Contents::Drawings(mut drawings) => {
                if let Some(alias) = &import.alias {
                    only(main_drawings(&mut drawings), alias)?.name = Some(alias.text.clone());
                }
                let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
                self.drawn.push((stem.into_owned(), drawings));
                Ok(())
            }
        }
    }

    fn add_model(
        &mut self,
        loader: &Loader,
        text: FileId,
        alias: Option<&Name>,
    ) -> Result<(), Vec<Diagnostic>> {
        let (mut file, diagnostics) = vsm::parse(loader.sources.text(text), text);
        self.diagram.diagnostics.extend(diagnostics);
        self.pending.extend(take_imports(&mut file));
        if let Some(alias) = alias {
            let machines = file
                .items
                .iter_mut()
                .filter_map(|item| if let Item::Machine(it) = item { Some(it) } else { None });
            only(machines.collect(), alias)?.name = alias.clone();
        }
        add(&mut self.diagram.counts, file.counts().into());
        self.items.extend(declarations(file.items, self.diagram));
        Ok(())
    }
}

/// The machines that are no submachine, or else the sequence diagrams.
fn main_drawings(drawings: &mut [Drawing]) -> Vec<&mut Drawing> {
    let machines = sketch::standalone(drawings);
    let is_main = |index: &usize, drawing: &Drawing| {
        machines.contains(index)
            || machines.is_empty() && matches!(drawing.content, Content::Interaction(_))
    };
    drawings
        .iter_mut()
        .enumerate()
        .filter(|(index, drawing)| is_main(index, drawing))
        .map(|(_, it)| it)
        .collect()
}

fn only<T>(mut candidates: Vec<T>, alias: &Name) -> Result<T, Vec<Diagnostic>> {
    let count = candidates.len();
    candidates.pop().filter(|_| count == 1).ok_or_else(|| {
        let message =
            format!("`as {}` names one machine or scenario, but the file has {count}", alias.text);
        vec![
            Diagnostic::error(alias.span, message)
                .with_hint("leave `as` out, and use their own names"),
        ]
    })
}

fn add(sum: &mut Counts, more: Counts) {
    sum.machines += more.machines;
    sum.states += more.states;
    sum.transitions += more.transitions;
    sum.messages += more.messages;
}

/// A label may send a signal that only another diagram names, to an object of that diagram's
/// machine. So each file is read once for what it declares, and again in the light of the others.
fn read_drawings(
    drawn: &[(String, Vec<Drawing>)],
    own: &[Item],
    items: &mut Vec<Item>,
    whole: &mut Diagram,
    strict: bool,
) -> Open {
    let written = [own, items].concat();
    let mut open = Open::default();
    let mut declared: Vec<Vec<Item>> = Vec::new();
    for (name, drawings) in drawn {
        let mut of_file = Vec::new();
        for (diagram, needs) in
            sketch::read_open(drawings, &Setting { name, strict, surroundings: &written })
        {
            let is_shared = |item: &Item| match item {
                Item::Signal(signal) => !needs.is_invented(&signal.name.text),
                item => is_declaration(item),
            };
            of_file
                .extend(diagram.model.into_iter().flat_map(|model| model.items).filter(is_shared));
            open.extend(needs);
        }
        declared.push(of_file);
    }
    for (index, (name, drawings)) in drawn.iter().enumerate() {
        let mut others = [&declared[..index], &declared[index + 1..]].concat().concat();
        drop_repeated_signals(&[&written[..], &declared[index]].concat(), &mut others);
        let surroundings = &[&written[..], &others].concat();
        for (diagram, needs) in sketch::read_open(drawings, &Setting { name, strict, surroundings })
        {
            open.extend(needs);
            absorb(diagram, items, whole);
        }
    }
    open
}

fn absorb(diagram: Diagram, items: &mut Vec<Item>, whole: &mut Diagram) {
    let name = Name::new(diagram.name, diagram.span);
    items.extend(diagram.interaction.map(|it| Item::Scenario(name, it)));
    items.extend(diagram.model.into_iter().flat_map(|model| declarations(model.items, whole)));
    add(&mut whole.counts, diagram.counts);
    whole.drawings.extend(diagram.drawings);
    whole.is_sketch |= diagram.is_sketch;
    whole.assumptions.extend(diagram.assumptions);
    whole.diagnostics.extend(diagram.diagnostics);
    whole.allow.extend(diagram.allow);
    whole.deny.extend(diagram.deny);
    whole.invented.extend(diagram.invented);
    whole.doubtful_ends.extend(diagram.doubtful_ends);
    whole.remarks.extend(diagram.remarks);
}

/// Files that talk to each other each declare their signals. One with parameters is left for the
/// checker to refuse, since its declarations may differ.
fn drop_repeated_signals(own: &[Item], imported: &mut Vec<Item>) {
    let plain = |item: &Item| match item {
        Item::Signal(signal) if signal.parameters.is_empty() => Some(signal.name.text.clone()),
        _ => None,
    };
    let mut declared: FxHashSet<String> = own.iter().filter_map(plain).collect();
    imported.retain(|item| plain(item).is_none_or(|name| declared.insert(name)));
}
