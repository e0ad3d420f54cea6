//! From bytes to an XML tree, within limits. No outside DTD or entity is ever opened.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex::{Regex, bytes};
use roxmltree::{Document, Node, ParsingOptions};
use veristate_model::{Diagnostic, FileId, Span};

const MAX_ATTRIBUTES: usize = 1024;
const MAX_ENTITIES: usize = 256;

/// The most bytes that all uses of entities may stand for.
const MAX_ENTITY_BYTES: usize = 16 << 20;

/// The text of an XML file, in the encoding that its byte order mark or its declaration gives.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    static DECLARED: LazyLock<bytes::Regex> = LazyLock::new(|| {
        bytes::Regex::new(r#"(?-u)^<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)"#)
            .expect("a valid pattern")
    });
    let encoding = match bytes {
        [b'<', 0, ..] => UTF_16LE,
        [0, b'<', ..] => UTF_16BE,
        // A declaration that reads as ASCII is not UTF-16, whatever it says.
        _ => DECLARED
            .captures(bytes)
            .and_then(|declaration| Encoding::for_label(&declaration[1]))
            .map_or(UTF_8, Encoding::output_encoding),
    };
    encoding.decode(bytes).0
}

/// The tree of an XML file, unless it is past a limit.
pub fn parse(file: FileId, text: &str) -> Result<Document<'_>, Box<Diagnostic>> {
    check_entities(file, text)?;
    check_attributes(file, text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| {
        use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
        let at = match error {
            UnclosedRootNode | UnexpectedEndOfStream => text.trim_end().len(),
            _ => offset(text, error.pos()),
        };
        Diagnostic::error(Span::new(file, at..at), format!("this is not well-formed XML: {error}"))
            .with_hint("the file may be cut short or badly merged; export it from its tool again")
            .into()
    })
}

/// From the `<` of an element to the end of its last attribute.
pub(super) fn start_tag(file: FileId, xml: Node) -> Span {
    let start = xml.range().start;
    let end = xml.attributes().next_back().map_or(start + 1, |last| last.range().end);
    Span::new(file, start..end)
}

fn offset(text: &str, position: roxmltree::TextPos) -> usize {
    let before = |count: u32| (count as usize).saturating_sub(1);
    let line: usize = text.split_inclusive('\n').take(before(position.row)).map(str::len).sum();
    line + text[line..].chars().take(before(position.col)).map(char::len_utf8).sum::<usize>()
}

/// The parser compares each attribute of a tag with every other.
fn check_attributes(file: FileId, text: &str) -> Result<(), Box<Diagnostic>> {
    static VALUE_OR_END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'|>"#).expect("a valid pattern"));
    let mut start = 0;
    for tag in text.split('<') {
        if tag.len() > MAX_ATTRIBUTES && !tag.starts_with('!') {
            let mut values = VALUE_OR_END.find_iter(tag).take_while(|found| found.as_str() != ">");
            if values.nth(MAX_ATTRIBUTES).is_some() {
                let message = format!("this tag has more than {MAX_ATTRIBUTES} attributes");
                return Err(Diagnostic::error(Span::new(file, start..start), message).into());
            }
        }
        start += tag.len() + 1;
    }
    Ok(())
}

/// Entities may stand for plain text, which bounds what they expand to.
fn check_entities(file: FileId, text: &str) -> Result<(), Box<Diagnostic>> {
    static ENTITY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<!ENTITY\s[^"'<>]*("[^"]*"|'[^']*')"#).expect("a valid pattern")
    });
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("<|&[^#]").expect("a valid pattern"));
    let mut uses = None;
    for (count, entity) in ENTITY.captures_iter(text).enumerate() {
        let uses = *uses.get_or_insert_with(|| text.matches('&').count());
        let reason = if count >= MAX_ENTITIES {
            format!("there are more than {MAX_ENTITIES} XML entities")
        } else if MARKUP.is_match(&entity[1]) {
            "this XML entity holds markup or another entity".to_owned()
        } else if entity[1].len().saturating_mul(uses) > MAX_ENTITY_BYTES {
            format!("this XML entity could expand to more than {} MiB", MAX_ENTITY_BYTES >> 20)
        } else {
            continue;
        };
        let start = entity.get_match().start();
        let span = Span::new(file, start..start + "<!ENTITY".len());
        return Err(Diagnostic::error(span, reason)
            .with_hint("write its text in place of the entity")
            .into());
    }
    Ok(())
}
