//! Any text, made safe inside XML.

/// As the content of an element. Quotes stay as they are, so that a map back can be read in place.
pub fn content(text: &str) -> String {
    quick_xml::escape::partial_escape(text.replace(is_forbidden, "?")).into_owned()
}

/// As a line of a comment, which may not have two hyphens in a row.
pub fn remark(line: &str) -> String {
    line.replace(is_forbidden, "?").replace("--", "- -").replace("--", "- -")
}

/// Comments and names have no control characters to begin with.
fn is_forbidden(letter: char) -> bool {
    matches!(letter, '\u{fffe}' | '\u{ffff}')
}
