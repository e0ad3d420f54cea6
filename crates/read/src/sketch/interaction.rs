//! Parses the words of a sequence diagram. They may be prose, so what does not parse is no error.

use std::sync::LazyLock;

use regex::Regex;
use veristate_model::syntax::Name;
use veristate_model::syntax::interaction::{
    Caption, Fragment, Heading, Interaction, Message, Operand, Operator, Rounds,
};

use super::names::clean;
use super::scan::pattern;
use crate::drawing::{self, Text};
use crate::vsm;

pub(super) fn read(drawn: &drawing::Interaction) -> Interaction {
    Interaction { lifelines: drawn.lifelines.clone(), fragments: fragments(&drawn.fragments) }
}

fn fragments(drawn: &[drawing::Fragment]) -> Vec<Fragment> {
    let fragment = |drawn: &drawing::Fragment| match drawn {
        &Fragment::Message(Message { sender, receiver, ref label, is_reply, span }) => {
            Fragment::Message(Message { sender, receiver, label: caption(label), is_reply, span })
        }
        Fragment::Combined { operator, operands, span } => {
            let operand = |it: &drawing::Operand| Operand {
                guard: it.guard.as_ref().map(|words| heading(words, *operator)),
                fragments: fragments(&it.fragments),
            };
            let operands = operands.iter().map(operand).collect();
            Fragment::Combined { operator: *operator, operands, span: *span }
        }
        Fragment::Reference(name) => Fragment::Reference(Name::new(clean(&name.text), name.span)),
    };
    drawn.iter().map(fragment).collect()
}

fn name(words: &Text) -> Name {
    Name::new(clean(&words.text), words.span)
}

/// UML's `x = m(1): result`, of which each part may be missing, after a number such as `1.2:`.
fn caption(label: &Text) -> Caption {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?sx)^ (?:[0-9]+(?:\.[0-9]+)*\s*:\s*)? (?:\w+\s*:?=\s*)?
              (?: (?<message>\w+\s*(?:\(.*\))?) \s*: | return\s )? \s* (?<last>.*) $",
        )
    });
    let parts = PARTS.captures(&label.text).expect("each part is optional");
    let part = |group| parts.name(group).map(|it| label.part(it.range()));
    let last = part("last").expect("the last part may be empty");
    let message = part("message").unwrap_or_else(|| last.clone());
    Caption {
        words: name(label),
        message: vsm::event_pattern(&message.text, message.span).ok(),
        result: vsm::expression(&last.text, last.span).ok(),
    }
}

fn heading(words: &Text, operator: Operator) -> Heading {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^{},\s](?:[^{},]*[^{},\s])?"));
    let (rounds, words) = match bounds(words).filter(|_| operator == Operator::Loop) {
        Some((rounds, rest)) => (Some(rounds), rest),
        None => (None, words.clone()),
    };
    Heading {
        rounds,
        condition: vsm::expression(&words.text, words.span).ok(),
        names: ITEM.find_iter(&words.text).map(|it| name(&words.part(it.range()))).collect(),
        words: name(&words),
    }
}

/// `3`, `3 times`, `1..3`, `(1, *)` or the like, and the guard after it.
fn bounds(words: &Text) -> Option<(Rounds, Text)> {
    static BOUNDS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?isx)^ \(? \s* (?<least>[0-9]+) (?:\s*(?:,|\.\.|-|to)\s*(?<most>[0-9]+|\*))?
              \s* \)? \s* (?:times?\b|x\b)? \s* (?:\[(?<guard>.*)\] | (?<rest>.*)) $",
        )
    });
    let found = BOUNDS.captures(&words.text)?;
    let rest = found.name("guard").or(found.name("rest"))?;
    // `0 < n` is a guard, and `100 ms` is prose.
    let is_closed = words.text[..rest.start()].contains(')');
    if found.name("rest").is_some_and(|it| !it.is_empty()) && !is_closed {
        return None;
    }
    let number = |digits: &str| digits.parse().unwrap_or(u32::MAX);
    let least = number(&found["least"]);
    let most = found
        .name("most")
        .map_or(Some(least), |it| Some(it.as_str()).filter(|most| *most != "*").map(number));
    Some((Rounds { least, most }, words.part(rest.range())))
}
