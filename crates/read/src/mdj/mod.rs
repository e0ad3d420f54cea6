//! StarUML's own files: a tree of JSON objects, each with a `_type` and an `_id`.
//!
//! Model elements are put into the words of UML 2. Views only draw them, but tell the text of notes,
//! the layout of sequence diagrams, and what was deleted.

mod layout;
mod leftover;

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use veristate_model::{Diagnostic, FileId, Span};

use crate::drawing::Drawing;
use crate::files::Loader;
use crate::uml::{self, ElementId, Node, Repository, Scope};
use crate::xmi::Tool;

type Object = Map<String, Value>;

/// Whether the text is a project of StarUML, or a fragment of one.
pub fn recognise(text: &str) -> bool {
    static TYPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""_type"\s*:\s*"(Project"|UML)"#).expect("a valid pattern"));
    text.trim_start().starts_with('{') && TYPE.is_match(text)
}

/// The diagrams of a `.mdj` file.
pub fn read(file: FileId, loader: &mut Loader) -> Result<Vec<Drawing>, Box<Diagnostic>> {
    let text = loader.sources.text(file);
    let project: Value =
        serde_json::from_str(text).map_err(|error| malformed(file, text, &error))?;
    let mut repository = Repository::default();
    let root = repository.add_root(Scope::MAIN, "File", Span::new(file, 0..0));
    let mut reader = Reader { repository, places: places(file, text), views: Vec::new() };
    reader.feature(root, "ownedElements", &project);
    let Reader { mut repository, views, .. } = reader;
    Tool::StarUml.undo_habits(root, &mut repository);
    leftover::mark(&views, root, &mut repository);
    layout::arrange(&views, root, &mut repository);
    Ok(uml::drawings(repository))
}

fn malformed(file: FileId, text: &str, error: &serde_json::Error) -> Diagnostic {
    let line: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary(line + error.column().saturating_sub(1));
    Diagnostic::error(Span::new(file, at..at), format!("cannot read this JSON: {error}"))
        .with_hint("the file may be cut short or badly merged; save it from StarUML again")
}

/// Where each `_id` stands, since parsed JSON keeps no places.
fn places(file: FileId, text: &str) -> FxHashMap<&str, Span> {
    static ID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""_id"\s*:\s*"[^"]*""#).expect("a valid pattern"));
    let place = |found: regex::Match<'_>| Span::new(file, found.range());
    ID.find_iter(text)
        .filter_map(|found| Some((found.as_str().rsplit('"').nth(1)?, place(found))))
        .collect()
}

struct Reader<'a> {
    repository: Repository,
    places: FxHashMap<&'a str, Span>,
    views: Vec<&'a Object>,
}

impl<'a> Reader<'a> {
    /// The JSON parser bounds the depth of this recursion.
    fn feature(&mut self, owner: ElementId, name: &str, value: &'a Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.feature(owner, name, item)),
            Value::Object(object) => match string(object, "$ref") {
                Some(id) => self.repository.push_value(owner, name, id),
                None => self.element(owner, name, object),
            },
            Value::String(text) => self.repository.push_value(owner, name, text),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn element(&mut self, owner: ElementId, role: &str, object: &'a Object) {
        let id = string(object, "_id");
        let place = id.and_then(|id| self.places.get(id).copied());
        let span = place.unwrap_or(self.repository.node(owner).span());
        let class = class(object);
        if class.ends_with("Diagram") {
            return self.diagram(owner, object, span);
        }
        let element = self.repository.add(owner, role, class, span);
        if let Some(id) = id {
            self.repository.identify(element, id);
        }
        for (name, value) in object.iter().filter(|(name, _)| !name.starts_with('_')) {
            self.feature(element, feature_name(class, name), value);
        }
        self.comment(element, string(object, "documentation"), span);
    }

    fn diagram(&mut self, owner: ElementId, diagram: &'a Object, span: Span) {
        self.comment(owner, string(diagram, "documentation"), span);
        let mut pending: Vec<&Object> = objects(diagram, "ownedViews").rev().collect();
        while let Some(view) = pending.pop() {
            if matches!(class(view), "NoteView" | "TextView") {
                let place = string(view, "_id").and_then(|id| self.places.get(id).copied());
                self.comment(owner, string(view, "text"), place.unwrap_or(span));
            }
            self.views.push(view);
            pending.extend(objects(view, "subViews"));
        }
    }

    fn comment(&mut self, owner: ElementId, text: Option<&str>, span: Span) {
        if let Some(text) = text {
            let comment = self.repository.add(owner, "ownedComment", "Comment", span);
            self.repository.push_value(comment, "body", text);
        }
    }
}

fn string<'a>(object: &'a Object, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

fn objects<'a>(object: &'a Object, key: &str) -> impl DoubleEndedIterator<Item = &'a Object> {
    object.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_object)
}

/// The element that a view shows.
fn model<'a>(view: &Object, root: Node<'a>) -> Option<Node<'a>> {
    root.resolve(view.get("model")?.get("$ref")?.as_str()?)
}

fn class(object: &Object) -> &str {
    let class = string(object, "_type").unwrap_or_default();
    match (class.strip_prefix("UML").unwrap_or(class), string(object, "kind")) {
        ("Attribute", _) => "Property",
        ("SysMLBlock", _) => "Class",
        ("Event", Some("time")) => "TimeEvent",
        ("Event", Some("change")) => "ChangeEvent",
        ("Event", Some("anyReceive")) => "AnyReceiveEvent",
        (class, _) => class,
    }
}

fn feature_name<'a>(class: &str, name: &'a str) -> &'a str {
    match (class, name) {
        (_, "vertices") => "subvertex",
        (_, "triggers") => "trigger",
        (_, "effects") => "effect",
        (_, "entryActivities") => "entry",
        (_, "exitActivities") => "exit",
        (_, "doActivities") => "doActivity",
        (_, "targetSignal") => "signal",
        (_, "targetOperation") => "operation",
        (_, "represent") => "represents",
        (_, "multiplicity") => "upperValue",
        (_, "messages" | "fragments") => "fragment",
        ("Activity", "nodes") => "node",
        ("Message", "source") => "sender",
        ("Message", "target") => "receiver",
        ("Generalization", "target") => "general",
        _ => name,
    }
}
