//! `!include` and its kin. Only files of the project are read; nothing is ever fetched.

use heck::ToSnakeCase;

use super::{Outcome, Preprocessor, unknown};
use crate::text::line::{Line, keyword};
use crate::text::plantuml::source;
use crate::text::reader::not_included;

impl Preprocessor<'_, '_, '_> {
    pub(super) fn include(&mut self, line: &Line, command: &str, words: &str) -> Outcome<()> {
        let reference = self.expand(words)?;
        let reference = reference.trim().trim_matches('"');
        // The standard library holds icons and macros, and a use of a macro is warned of.
        if reference.starts_with('<') {
            return Ok(());
        }
        let (path, part) = reference.rsplit_once('!').unwrap_or((reference, ""));
        // Looking for a file costs as much as a long line does.
        self.spend(1 << 10)?;
        let included = match self.reader.include(line.span.file, path) {
            Ok(included) => included,
            Err(_) if is_style(path) => return Ok(()),
            Err(refusal) => {
                self.warn(not_included(line.span, path, &refusal));
                return Ok(());
            }
        };
        self.spend(included.bytes)?;
        let is_new = self.included.insert((included.file, part.to_owned()));
        let lines = match command {
            "includesub" => subparts(&included.lines, part),
            _ if !is_new && command != "include_many" => return Ok(()),
            _ => diagram(&included.lines, part),
        };
        let Some(lines) = lines else { return unknown(format!("`{path}` has no part `{part}`")) };
        let lines = source::without_comments(&lines, &mut self.drawing.diagnostics);
        self.nested(|this| this.run(&lines)).map(drop)
    }
}

/// Whether a file's name, or its folder's, says that it holds only styling. Whole words decide,
/// so `logout` is no logo.
fn is_style(path: &str) -> bool {
    let words = pattern!(
        r"(?:^|_)(?:[a-z]*(?:style|theme)|styling|stylesheet|skin|skinparam|colou?r|palette|font|sprite|icon|logo|legend|layout|css)s?[0-9]*(?:_|$)"
    );
    path.rsplit(['/', '\\']).take(2).any(|name| words.is_match(&name.to_snake_case()))
}

/// The diagram that `part` numbers or names, else the first, else the whole file.
fn diagram(lines: &[Line], part: &str) -> Option<Vec<Line>> {
    if !source::has_start(lines) {
        return Some(lines.to_vec());
    }
    let mut diagrams = source::marked(lines).into_iter();
    let found = match part.parse() {
        Ok(index) => diagrams.nth(index),
        Err(_) => diagrams.find(|each| part.is_empty() || each.name.as_deref() == Some(part)),
    };
    found.map(|diagram| diagram.lines)
}

/// All that stands between `!startsub name` and `!endsub`.
fn subparts(lines: &[Line], name: &str) -> Option<Vec<Line>> {
    let (mut found, mut is_inside) = (None, false);
    for line in lines {
        match line.text.strip_prefix('!').map(keyword) {
            Some((word, rest)) if word == "startsub" && rest.trim() == name => {
                found.get_or_insert_with(Vec::new);
                is_inside = true;
            }
            Some((word, _)) if word == "endsub" => is_inside = false,
            _ if is_inside => found.get_or_insert_with(Vec::new).push(line.clone()),
            _ => {}
        }
    }
    found
}
