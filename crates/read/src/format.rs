//! Which format a file is in: by its extension where that tells, else by its content.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// What an extension says of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Model,
    PlantUml,
    Mermaid,
    Markdown,
    AsciiDoc,
    /// XMI, SCXML, or any other XML.
    Xml,
    /// XMI in a zip, from MagicDraw or ArgoUML.
    Archive,
    StarUml,
    SysMl,
    /// Plain text, which now and then is a diagram.
    Text,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "vsm" => Self::Model,
            "puml" | "plantuml" | "pu" | "wsd" => Self::PlantUml,
            "mmd" | "mermaid" => Self::Mermaid,
            "md" | "markdown" | "mdx" | "mkd" | "qmd" => Self::Markdown,
            "adoc" | "asciidoc" => Self::AsciiDoc,
            "xmi" | "uml" | "xml" | "mdxml" | "emx" | "scxml" => Self::Xml,
            "mdzip" | "zargo" => Self::Archive,
            "mdj" => Self::StarUml,
            "sysml" => Self::SysMl,
            "txt" => Self::Text,
            _ => return None,
        })
    }
}

/// Whether a file met in a folder is worth opening.
pub fn may_hold_diagram(path: &Path) -> bool {
    Format::of(path).is_some()
}

pub(crate) const SYSML: &str = "SysML v2";

/// The name of the notation, if `text` is in one that runs differently from UML.
pub(crate) fn other_notation(text: &str) -> Option<&'static str> {
    static MARKS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        [
            (r"(?s)\A\s*(<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*<(\w+:)?scxml\b", "SCXML"),
            (r"(?m)^\s*(state def \S+\s*(parallel\s*)?[{;]|exhibit state )", SYSML),
            (r#"\bcreateMachine\s*[(<]|(from |require\()['"]xstate['"]"#, "XState"),
            (r#"(?s)\A\s*\{.*"initial"\s*:.*"states"\s*:\s*\{"#, "XState"),
        ]
        .map(|(mark, name)| (Regex::new(mark).expect("the pattern is valid"), name))
    });
    MARKS.iter().find(|(mark, _)| mark.is_match(text)).map(|&(_, name)| name)
}

/// Whether text of no known extension is in the model language.
pub(crate) fn is_model(text: &str) -> bool {
    static MACHINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^machine \S+( extends \S+|.*\))? *\{").expect("the pattern is valid")
    });
    MACHINE.is_match(text)
}
