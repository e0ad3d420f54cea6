//! Keeps users' text from steering a terminal.

/// Controls, and the characters that reorder or break a line without being seen.
pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line, with one visible character in place of each unsafe one.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(visible).collect()
}

pub(crate) fn visible(character: char) -> char {
    /// Unicode's pictures of the C0 controls start here, in the same order.
    const PICTURES: u32 = 0x2400;
    match character {
        '\n' | '\r' | '\t' => ' ',
        '\0'..' ' => char::from_u32(PICTURES + u32::from(character)).expect("a picture"),
        _ if is_unsafe(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}
