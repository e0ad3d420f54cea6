//! What the diagrams of one file share: the files that they include, and the limits.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use veristate_model::{Diagnostic, FileId, Span};

use super::line::{self, Line};
use crate::drawing::not_understood;
use crate::files::{Loader, Refusal, decode};

/// How much text the includes, macros and loops of one file may read and write.
const MAX_EXPANSION: usize = 32 << 20;

pub struct Reader<'a, 'files> {
    loader: &'a mut Loader<'files>,
    included: FxHashMap<PathBuf, Included>,
    spent: usize,
}

#[derive(Clone)]
pub struct Included {
    /// The same however the file was named.
    pub file: FileId,
    pub bytes: usize,
    pub lines: Rc<[Line]>,
}

impl<'a, 'files> Reader<'a, 'files> {
    pub fn new(loader: &'a mut Loader<'files>) -> Self {
        Self { loader, included: FxHashMap::default(), spent: 0 }
    }

    /// Counts text that is not the file's own, and says so once that passes the limit.
    pub fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.spent += bytes;
        if self.spent > MAX_EXPANSION {
            return Err(format!(
                "includes and macros expand to more than {} MiB",
                MAX_EXPANSION >> 20
            ));
        }
        Ok(())
    }

    /// The file that `from` names by `reference`.
    pub fn include(&mut self, from: FileId, reference: &str) -> Result<Included, Refusal> {
        let loaded = self.loader.follow(from, reference)?;
        let included = self.included.entry(loaded.canonical).or_insert_with(|| {
            let file = self.loader.add(&loaded.path, decode(&loaded.bytes));
            let text = self.loader.sources.text(file);
            Included {
                file,
                bytes: text.len(),
                lines: line::split(file, text, 0..text.len()).into(),
            }
        });
        Ok(included.clone())
    }
}

pub fn not_included(span: Span, reference: &str, refusal: &Refusal) -> Diagnostic {
    not_understood(span, format!("cannot include `{reference}`: {refusal}"))
        .with_hint("whatever it draws is left out of the model")
}
