//! The usual C, Java, Python and OCL spellings, as the model language has them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::scan::pattern;
use crate::drawing::Text;

/// A condition, in which a single `=` compares.
pub(super) fn condition(text: &str) -> String {
    static IN_STATE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:self\.)?ocl(?:Is)?InState\(([\w:]+)\)"));
    respell(&IN_STATE.replace_all(text.trim_end_matches([';', '?', ' ']), "(in ${1})"), "==")
}

/// One statement.
pub(super) fn statement(text: &str) -> String {
    static STEP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"([\w.]+(?:\[[^\]]*\])*)\s*(?:(\+)\+|(-)-)|(?:(\+)\+|(-)-)\s*([\w.]+(?:\[[^\]]*\])*)",
        )
    });
    static SCALE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([\w.]+)\s*([*/%])=([^;{}]*)$"));
    let text = STEP.replace_all(text, "${1}${6} ${2}${3}${4}${5}= 1");
    respell(&SCALE.replace(&text, "${1} = ${1} ${2} (${3})"), "=")
}

fn respell(text: &str, single_equals: &'static str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#""[^"]*"|`[^`]*`|\b(?:this|self)(?:\.|->)|\w+|[=!]==?|<>|[-+<>:]=|::|&&?|\|\|?|[=≤≥≠∧∨¬\n]"#,
        )
    });
    let replace = |found: &Captures| {
        let token = &found[0];
        let new = match token {
            "this." | "self." | "this->" | "self->" => "",
            "=" => single_equals,
            ":=" => "=",
            "===" => "==",
            "!==" | "<>" | "≠" => "!=",
            "≤" => "<=",
            "≥" => ">=",
            "::" => ".",
            "&" | "∧" | "AND" | "And" => " and ",
            "|" | "∨" | "OR" | "Or" => " or ",
            "¬" | "NOT" | "Not" => " not ",
            "True" | "TRUE" => "true",
            "False" | "FALSE" => "false",
            "\n" => " ",
            _ => match token
                .strip_prefix("0x")
                .and_then(|digits| i64::from_str_radix(digits, 16).ok())
            {
                Some(number) => return number.to_string(),
                None => token,
            },
        };
        new.to_owned()
    };
    TOKEN.replace_all(text, replace).into_owned()
}

/// The statements of an effect, however they are separated.
pub(super) fn statements(effect: &Text) -> Vec<Text> {
    static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"[;,\n]"));
    let effect = effect.after(0);
    let mut pieces = effect.inside('{', '}').unwrap_or(effect).split(&SEPARATOR);
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}

/// The names that a statement in prose seems to assign to.
pub(super) fn assigned_names(statement: &str) -> Vec<String> {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)\s*[-+]?=(?:[^=]|$)"));
    let statement = self::statement(statement);
    ASSIGNMENT.captures_iter(&statement).map(|found| found[1].to_owned()).collect()
}
