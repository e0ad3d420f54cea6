//! Mermaid's sequence diagrams. A statement ends at `;` or with its line, and `#` starts a comment.

use super::{directive, split_at_stop, split_comment};
use crate::drawing::{Drawing, Fragment, Message, Operator, Text};
use crate::text::interaction::{InteractionBuilder, condition, named_operator};
use crate::text::line::{Line, keyword};
use crate::text::markup::Markup;

pub fn read(lines: &[Line], drawing: &mut Drawing) {
    let mut sequence =
        Sequence { builder: InteractionBuilder::default(), in_box: false, next_rect: None };
    for (index, line) in lines.iter().enumerate() {
        let heads_rect =
            || lines.get(index + 1).is_some_and(|next| keyword(&next.text).0 == "rect");
        match directive(line).filter(|_| line.text.starts_with("%%")) {
            Some(said) => match named_operator(&Line::made(&said.text, said.span)) {
                Some(operator) if heads_rect() => sequence.next_rect = Some(operator),
                _ => drawing.directives.push(said),
            },
            None => sequence.line(line, drawing),
        }
    }
    sequence.builder.finish(drawing);
}

struct Sequence {
    builder: InteractionBuilder,
    /// A `box` holds only lifelines, and ends with `end` as a fragment does.
    in_box: bool,
    /// The fragment that a `veristate:` comment makes of the `rect` below it.
    next_rect: Option<(Operator, Line)>,
}

impl Sequence {
    fn line(&mut self, line: &Line, drawing: &mut Drawing) {
        let mut rest = line.text.as_str();
        while !rest.is_empty() && !rest.starts_with(['%', '#']) {
            let (text, after) = split_at_stop(rest, &[';', '#']);
            let (statement, comment) = split_comment(text);
            let statement = line.part(statement);
            drawing.directives.extend(directive(&line.part(comment)));
            if !statement.text.is_empty() && self.statement(&statement, drawing).is_none() {
                drawing.diagnostics.push(statement.not_understood("a Mermaid sequence diagram"));
            }
            rest = after.strip_prefix(';').unwrap_or(after).trim_start();
        }
    }

    fn statement(&mut self, line: &Line, drawing: &mut Drawing) -> Option<()> {
        let (word, rest) = keyword(&line.text);
        let is_sender = pattern!(r"^(?:-|\s*--?>.*:)").is_match(rest);
        let rest = line.part(rest);
        match if is_sender { "" } else { word.as_str() } {
            "participant" | "actor" => self.participant(&rest, word == "actor")?,
            "create" => {
                let (kind, name) = keyword(&rest.text);
                self.participant(&rest.part(name), kind == "actor")?;
            }
            "loop" | "opt" | "alt" | "par" | "critical" | "break" => {
                self.builder.open(Operator::named(&word)?, guard(&rest), line.span);
            }
            "par_over" => self.builder.open(Operator::Par, guard(&rest), line.span),
            "rect" => match self.next_rect.take() {
                Some((operator, words)) => self.builder.open(operator, guard(&words), line.span),
                None => self.builder.open(Operator::Seq, None, line.span),
            },
            "else" | "and" | "option" => self.builder.next_operand(guard(&rest)).then_some(())?,
            "box" => self.in_box = true,
            "end" => (std::mem::take(&mut self.in_box) || self.builder.close()).then_some(())?,
            "note" => {
                let found =
                    pattern!(r"^(?i-u:over|(?:left|right)\s+of)\s([^:]+)").captures(&rest.text)?;
                for name in found.get(1)?.as_str().split(',') {
                    self.builder.lifeline(&rest.part(name).unless_empty()?);
                }
            }
            "title" => {
                drawing.name = Some(label(&rest.part(rest.text.trim_start_matches(':'))).text)
            }
            "activate" | "deactivate" | "destroy" | "autonumber" => {}
            "link" | "links" | "properties" | "details" => {}
            _ => self.message(line)?,
        }
        Some(())
    }

    fn participant(&mut self, words: &Line, is_actor: bool) -> Option<()> {
        let participant =
            pattern!(r"^(?<name>[^@]+?)(?<settings>@\{.*\})?(?:\s+(?i-u:as)\s(?<display>.*))?$");
        let found = participant.captures(&words.text)?;
        let display = words.group(&found, "display").map(|display| label(&display).text);
        let settings = found.name("settings").map_or("", |settings| settings.as_str());
        let is_actor = is_actor || pattern!(r#"type["']?\s*:\s*["']?actor"#).is_match(settings);
        self.builder.declare(&words.group(&found, "name")?, display, is_actor);
        Some(())
    }

    fn message(&mut self, line: &Line) -> Option<()> {
        let message = pattern!(
            r"(?x)^ (?<left>[^:<>]+?) \s* (?:\(\))? \s*
              (?<arrow> (?:<<)?--?>>? | --?(?:[xX)]|\|[\\/]|\\\\|//) | (?<reversed>[\\/]\||//|\\\\)--? )
              \s* (?:[-+]|\(\))? (?<right>[^:<>]+) (?: : (?<label>.*) )? $"
        );
        let found = message.captures(&line.text)?;
        let (left, right) = (line.group(&found, "left")?, line.group(&found, "right")?);
        let (left, right) = (self.builder.lifeline(&left), self.builder.lifeline(&right));
        let (sender, receiver) =
            if found.name("reversed").is_some() { (right, left) } else { (left, right) };
        self.builder.push(Fragment::Message(Message {
            sender: Some(sender),
            receiver: Some(receiver),
            label: line
                .group(&found, "label")
                .map_or(Text::new("", line.span), |words| label(&words)),
            is_reply: found["arrow"].contains("--"),
            span: line.span,
        }));
        Some(())
    }
}

fn guard(words: &Line) -> Option<Text> {
    condition(words).map(|words| label(&words))
}

fn label(words: &Line) -> Text {
    let start = pattern!(r"^:?(?:no)?wrap:").find(&words.text).map_or(0, |wrap| wrap.end());
    Markup::Mermaid.text(&words.part(&words.text[start..]))
}
