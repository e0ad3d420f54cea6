//! The files that are open in the editor, laid over those on the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use lsp_types::{
    TextDocumentContentChangeEvent, TextDocumentItem, Uri, VersionedTextDocumentIdentifier,
};
use veristate_read::files::{DiskFiles, Files};

use super::lines::Lines;
use super::uri;

/// A clone is cheap, and stays as it is.
#[derive(Clone, Default)]
pub(super) struct Workspace {
    documents: BTreeMap<String, Arc<Document>>,
}

#[derive(Clone)]
pub(super) struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    pub version: i32,
    pub text: String,
    identity: PathBuf,
}

impl Workspace {
    pub(super) fn open(
        &mut self,
        TextDocumentItem { uri, language_id, version, text }: &TextDocumentItem,
    ) {
        let path = uri::path_of(uri).unwrap_or_else(|| {
            let extension = if language_id == "veristate" { "vsm" } else { language_id };
            format!("{}.{extension}", uri.as_str().replace(['/', '\\', ':'], "-")).into()
        });
        let (identity, version) = (self.identity(&path), *version);
        let document = Document { uri: uri.clone(), path, version, text: text.clone(), identity };
        self.documents.insert(uri.to_string(), document.into());
    }

    pub(super) fn change(
        &mut self,
        VersionedTextDocumentIdentifier { uri, version }: &VersionedTextDocumentIdentifier,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) {
        let Some(document) = self.documents.get_mut(uri.as_str()).map(Arc::make_mut) else {
            return;
        };
        document.version = *version;
        for TextDocumentContentChangeEvent { range, text, .. } in changes {
            let bytes = range.map_or(0..document.text.len(), |range| {
                let lines = Lines::new(&document.text, false);
                lines.offset(range.start)..lines.offset(range.end.max(range.start))
            });
            document.text.replace_range(bytes, &text);
        }
    }

    pub(super) fn close(&mut self, uri: &Uri) {
        self.documents.remove(uri.as_str());
    }

    /// Gives the file at `path` another text, whether or not it is open.
    pub(super) fn suppose(&mut self, path: &Path, text: String) {
        let uri = self.uri(path);
        let (path, identity) = (path.to_owned(), self.identity(path));
        self.documents
            .insert(uri.to_string(), Document { uri, path, version: 0, text, identity }.into());
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values().map(|it| &**it)
    }

    pub(super) fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(uri.as_str()).map(|it| &**it)
    }

    pub(super) fn at(&self, path: &Path) -> Option<&Document> {
        let identity = self.identity(path);
        self.documents()
            .find(|it| it.path == path)
            .or_else(|| self.documents().find(|it| it.identity == identity))
    }

    /// As the editor spells it, if the file is open.
    pub(super) fn uri(&self, path: &Path) -> Uri {
        self.at(path).map_or_else(|| uri::of(&self.identity(path)), |it| it.uri.clone())
    }

    /// The same for every way to name a file, even one that is not saved yet.
    pub(super) fn identity(&self, path: &Path) -> PathBuf {
        let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
    }

    pub(super) fn files(&self) -> Overlay<'_> {
        Overlay { workspace: self, touched: Mutex::default() }
    }
}

pub(super) struct Overlay<'a> {
    workspace: &'a Workspace,
    touched: Mutex<BTreeSet<PathBuf>>,
}

impl Overlay<'_> {
    /// The identities of the files that were asked for, those that are missing too.
    pub(super) fn into_touched(self) -> BTreeSet<PathBuf> {
        self.touched.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.workspace.at(path) {
            Some(open) => Ok(open.text.bytes().take(limit as usize).collect()),
            None => DiskFiles.read(path, limit),
        }
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let identity = self.workspace.identity(path);
        self.touched.lock().unwrap_or_else(PoisonError::into_inner).insert(identity.clone());
        if self.workspace.at(path).is_some() { Ok(identity) } else { DiskFiles.canonicalize(path) }
    }
}
