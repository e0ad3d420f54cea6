//! XMI 1 and 2, as UML tools write it, and the archives that they keep it in.
//!
//! Namespaces differ with every version of UML, so only local names are matched.

mod archive;
mod dialect;
mod document;
mod umbrello;
mod uml1;
mod xml;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(crate) use dialect::Tool;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::{Diagnostic, FileId, Span};
pub use xml::{decode, parse};

use crate::drawing::Drawing;
use crate::files::{Loaded, Loader};
use crate::uml::{self, Repository, Scope};

/// The most files that references may lead to, from one file.
const MAX_FILES: usize = 256;

/// The references that are worth opening another file for.
const FOLLOWED: [&str; 15] = [
    "submachine",
    "entry",
    "exit",
    "trigger",
    "event",
    "signal",
    "operation",
    "type",
    "general",
    "instance",
    "refersTo",
    "signature",
    "extendedStateMachine",
    "redefinedBehavior",
    "behavior",
];

/// Whether the text is XML whose root is XMI or an element of UML.
pub fn recognise(text: &str) -> bool {
    static ROOT: LazyLock<Regex> = LazyLock::new(|| {
        let prolog = r"\s|<\?[^>]*>|<!--(?:[^-]|-[^-])*-->|<!DOCTYPE[^\[>]*(?:\[[^\]]*\])?\s*>";
        Regex::new(&format!(r"^(?:{prolog})*<(?:(?:[a-zA-Z]+:)?XMI|(?i:uml2?):[a-zA-Z]+)[\s>]"))
            .expect("a valid pattern")
    });
    ROOT.is_match(text)
}

/// The diagrams of an XMI file.
pub fn read(file: FileId, loader: &mut Loader) -> Result<Vec<Drawing>, Box<Diagnostic>> {
    read_parts(&[file], loader)
}

/// Whether the bytes are a zip archive.
pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The diagrams of an archive of MagicDraw, Cameo or ArgoUML.
pub fn read_archive(
    archive: &Loaded,
    loader: &mut Loader,
) -> Result<Vec<Drawing>, Box<Diagnostic>> {
    match unpack(archive, loader) {
        Ok(parts) => read_parts(&parts, loader),
        Err(reason) => {
            let place = Span::new(loader.add(&archive.path, ""), 0..0);
            Err(Diagnostic::error(place, format!("cannot read this archive: {reason}"))
                .with_hint("export the model from its tool as XMI")
                .into())
        }
    }
}

/// Keeps the text of each model in the archive, as `archive!member`.
fn unpack(archive: &Loaded, loader: &mut Loader) -> Result<Vec<FileId>, String> {
    let members = archive::models(&archive.bytes)?.into_iter();
    let path = |name| PathBuf::from(format!("{}!{name}", archive.path.display()));
    Ok(members.map(|(name, bytes)| loader.add(&path(name), decode(&bytes))).collect())
}

fn read_parts(parts: &[FileId], loader: &mut Loader) -> Result<Vec<Drawing>, Box<Diagnostic>> {
    let mut files = Files {
        repository: Repository::default(),
        homes: Vec::new(),
        scopes: FxHashMap::default(),
    };
    files.add(parts, loader)?;
    files.follow_references(loader);
    let Files { mut repository, .. } = files;
    uml1::modernise(&mut repository);
    Ok(uml::drawings(repository))
}

/// The checked file, and those that it refers to.
struct Files {
    repository: Repository,
    /// For each scope, the file that its references are relative to.
    homes: Vec<FileId>,
    scopes: FxHashMap<PathBuf, Result<Scope, String>>,
}

impl Files {
    fn add(&mut self, parts: &[FileId], loader: &Loader) -> Result<Scope, Box<Diagnostic>> {
        let scope = Scope(self.homes.len());
        self.homes.extend(parts.first());
        for &file in parts {
            document::read(file, loader.sources.text(file), scope, &mut self.repository)?;
        }
        Ok(scope)
    }

    /// Opens the files that are referred to, and those that they refer to.
    fn follow_references(&mut self, loader: &mut Loader) {
        if !self.repository.nodes().any(|node| node.is_vertex() || node.is("Message")) {
            return;
        }
        let main = loader.open(Path::new(loader.sources.name(self.homes[0])));
        self.scopes.extend(main.ok().map(|main| (main.canonical, Ok(Scope::MAIN))));
        let mut scanned = 0;
        loop {
            let references = self.references(&mut scanned);
            if references.is_empty() {
                return;
            }
            for (scope, reference) in references {
                let outcome = self.open(scope, &reference, loader);
                self.repository.files.insert((scope, reference), outcome);
            }
        }
    }

    /// The files named by the elements after the first `scanned`, each once.
    fn references(&self, scanned: &mut usize) -> Vec<(Scope, String)> {
        let mut seen = FxHashSet::default();
        let mut references = Vec::new();
        for node in self.repository.nodes().skip(*scanned) {
            *scanned += 1;
            let values =
                node.data().values.iter().filter(|(name, _)| FOLLOWED.contains(&name.as_str()));
            for (file, _) in values.filter_map(|(_, value)| value.split_once('#')) {
                if !file.is_empty() && seen.insert((node.scope(), file)) {
                    references.push((node.scope(), file.to_owned()));
                }
            }
        }
        references
    }

    fn open(&mut self, from: Scope, reference: &str, loader: &mut Loader) -> Result<Scope, String> {
        // MagicDraw refers so from one member of an archive to another.
        if reference.starts_with("local:/") {
            return Ok(from);
        }
        let path = percent_encoding::percent_decode_str(reference).decode_utf8_lossy();
        let path = path.split('?').next().unwrap_or(&path);
        let loaded = loader.follow(self.homes[from.0], path).map_err(|why| why.to_string())?;
        if let Some(known) = self.scopes.get(&loaded.canonical) {
            return known.clone();
        }
        if self.scopes.len() > MAX_FILES {
            return Err(format!("references lead to more than {MAX_FILES} files"));
        }
        let parts = if is_archive(&loaded.bytes) {
            unpack(&loaded, loader)
        } else {
            Ok(vec![loader.add(&loaded.path, decode(&loaded.bytes))])
        };
        let outcome =
            parts.and_then(|parts| self.add(&parts, loader).map_err(|error| error.message));
        self.scopes.insert(loaded.canonical, outcome.clone());
        outcome
    }
}
