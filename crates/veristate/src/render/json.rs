//! JSON on one line, safe to show on a terminal.

use std::fmt::Write;

use serde::Serialize;

use crate::printable::is_unsafe;

pub(crate) fn line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("reports have only strings as keys");
    // Compact JSON has such characters only inside strings, where an escape means the same.
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if is_unsafe(character) {
            write!(safe, "\\u{:04x}", u32::from(character)).expect("a string takes any text");
        } else {
            safe.push(character);
        }
    }
    safe + "\n"
}
