//! A run as text to paste into a review. What a notation would take for markup is escaped.

use veristate_export::Notation;

use super::{MessageSort, NoteKind, Occurrence, Run};
use crate::text::legible;

impl Run {
    pub fn text(&self, notation: Notation, title: &str) -> String {
        let title = escaped(notation, &legible(title));
        let (mut lines, indent) = match notation {
            Notation::PlantUml => (vec!["@startuml".to_owned(), "hide footbox".to_owned()], ""),
            Notation::Mermaid => (vec!["sequenceDiagram".to_owned()], "  "),
        };
        lines.push(format!("{indent}title {title}"));
        for (index, name) in self.lifelines.iter().enumerate() {
            let name = notation.escape(&legible(name), true);
            lines.push(match notation {
                Notation::PlantUml => format!("participant \"{name}\" as p{index}"),
                Notation::Mermaid => format!("{indent}participant p{index} as {name}"),
            });
        }
        let mut indent = indent.to_owned();
        for (number, step) in self.steps.iter().enumerate() {
            if self.loop_start == Some(number) {
                lines.push(format!("{indent}loop for ever"));
                indent += "  ";
            }
            let time =
                self.new_time(number).map(|time| time_line(notation, time, self.lifelines.len()));
            let occurrences = step.occurrences.iter().map(|it| line(notation, it));
            lines.extend(time.into_iter().chain(occurrences).map(|line| format!("{indent}{line}")));
        }
        if self.loop_start.is_some() {
            lines.push(format!("{}end", &indent[2..]));
        }
        lines.extend((notation == Notation::PlantUml).then(|| "@enduml".to_owned()));
        lines.join("\n") + "\n"
    }
}

fn time_line(notation: Notation, time: &str, lifelines: usize) -> String {
    match notation {
        Notation::PlantUml => format!("== t = {time} =="),
        Notation::Mermaid => format!("Note over p0,p{}: t = {time}", lifelines - 1),
    }
}

fn line(notation: Notation, occurrence: &Occurrence) -> String {
    let (Occurrence::Message { words, .. } | Occurrence::Note { words, .. }) = occurrence;
    let words = escaped(notation, words);
    match (notation, occurrence) {
        (_, &Occurrence::Message { from, to, sort, .. }) => {
            let [plantuml, mermaid] = match sort {
                MessageSort::Signal => ["->>", "-)"],
                MessageSort::Call => ["->", "->>"],
                MessageSort::Reply => ["-->", "-->>"],
            };
            match notation {
                Notation::PlantUml => format!("p{from} {plantuml} p{to} : {words}"),
                Notation::Mermaid => format!("p{from}{mermaid}p{to}: {words}"),
            }
        }
        (Notation::PlantUml, Occurrence::Note { on, kind, .. }) => match kind {
            NoteKind::State => format!("hnote over p{on} : {words}"),
            NoteKind::Aside => format!("rnote over p{on} #white : {words}"),
            NoteKind::Violation => format!("rnote over p{on} #pink : {words}"),
        },
        (Notation::Mermaid, Occurrence::Note { on, .. }) => format!("Note over p{on}: {words}"),
    }
}

fn escaped(notation: Notation, words: &str) -> String {
    let lines: Vec<String> = words.lines().map(|it| notation.escape(&legible(it), false)).collect();
    lines.join(if notation == Notation::PlantUml { "\\n" } else { "<br/>" })
}
