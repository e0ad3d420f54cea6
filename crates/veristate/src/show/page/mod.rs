//! The one HTML file of a report or of the workbench.
//!
//! Its scripts are modules, which an import map carries as `data:` URLs. Users' text is in it only
//! as JSON without a `<`, and the scripts put it on the page only as text.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::json;

use super::view::FileView;
use crate::Report;

macro_rules! modules {
    ($($name:literal),*) => { &[$(($name, include_str!($name))),*] };
}

type Modules = &'static [(&'static str, &'static str)];

const SHARED: Modules =
    modules!["dom.js", "page.js", "player.js", "result.js", "sidebar.js", "stage.js"];
const REPORT: Modules = modules!["report.js"];
const WORKBENCH: Modules = modules!["workbench.js", "builder.js", "server.js", "simulation.js"];

/// What would end or change a URL.
const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'?');

/// The reports that have been added so far.
#[derive(Debug, Default)]
pub(crate) struct Page(Vec<FileView>);

impl Page {
    pub(crate) fn add(&mut self, report: &Report) {
        self.0.push(FileView::guarded(report));
    }

    pub(crate) fn finish(self) -> String {
        html(REPORT, "'none'", &self.0)
    }
}

/// It has no data of its own, and asks the server for it.
pub(crate) fn workbench() -> String {
    html(WORKBENCH, "'self'", &[])
}

/// The first of `own` is run. The page may connect only to `sources`.
fn html(own: Modules, sources: &str, files: &[FileView]) -> String {
    let entry = |&(name, code): &(&str, &str)| {
        let url =
            format!("data:text/javascript;charset=utf-8,{}", utf8_percent_encode(code, RESERVED));
        (format!("veristate/{name}"), url)
    };
    let imports: BTreeMap<String, String> = SHARED.iter().chain(own).map(entry).collect();
    format!(
        include_str!("page.html"),
        sources = sources,
        style = [veristate_draw::STYLE, include_str!("page.css")].concat(),
        imports = in_script(&json!({ "imports": imports })),
        files = in_script(&files),
        main = own[0].0,
    )
}

fn in_script(value: &impl serde::Serialize) -> String {
    crate::render::json::line(value).replace('<', "\\u003c")
}
