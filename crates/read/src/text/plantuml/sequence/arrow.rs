//! A message in a PlantUML sequence diagram.

use super::participant::Participant;
use crate::text::line::Line;
use crate::text::plantuml::common::{is_adornment, names, split_at_colon};

pub struct Arrow {
    /// `None` for the edge of the picture.
    pub left: Option<Participant>,
    pub right: Option<Participant>,
    /// The further lifelines in `A -> B & C`.
    pub others: Vec<Line>,
    pub is_reversed: bool,
    pub is_dashed: bool,
    /// `++`, `--` and the like.
    pub activation: String,
    pub label: Option<Line>,
}

pub fn parse(line: &Line) -> Option<Arrow> {
    let (head, label) = split_at_colon(line);
    let arrow = pattern!(
        &r"(?x)^ (?:&\s*)? (?:\{[%L]+\}\s+)?
           (?: (?<left>END) (?:\{[%L]+\})? (?<left_mark>\s+[oxOX])? | [?\[\]]? [oxOX]? ) \s*
           (?<left_head> (?:\([0-9]+\))? <<?_? | //? | \\\\? )?
           (?<shaft> -+ (?:STYLE -*)? | STYLE -+ )
           (?<right_head> _?>>? (?:\([0-9]+\))? | //? | \\\\? )?
           (?: (?<right_mark>[oxOX]\s)? \s* (?<right>END) (?<others>(?:\s+&\s+[%L.@]+)*) (?:\{[%L]+\})?
             | [oxOX]? [?\[\]]? )
           \s* (?<activation>[-+*!]*) (?<rest>(?:\s|\#|<<|\[\[).*)? $"
            .replace("END", r"%Q\s*(?i-u:as)\s+[%L.@]+ | [%L.@]+\s+(?i-u:as)\s*%Q | %Q | [%L.@]+")
            .replace("STYLE", r"\[ (?i-u:\#|\$|dotted|dashed|plain|bold|hidden|norank|single|thickness) [^\]]* \]")
    );
    let found = arrow.captures(&head.text)?;
    let has = |group| found.name(group).is_some();
    let has_cross = ["left_mark", "right_mark"]
        .iter()
        .any(|mark| found.name(mark).is_some_and(|mark| mark.as_str().contains(['x', 'X'])));
    let is_adorned = found.name("rest").is_none_or(|rest| is_adornment(rest.as_str()));
    if !(has("left_head") || has("right_head") || has_cross)
        || !(has("left") || has("right"))
        || !is_adorned
    {
        return None;
    }
    let end = |group| Participant::parse(&head.group(&found, group)?, false);
    let shaft = &found["shaft"];
    Some(Arrow {
        left: end("left"),
        right: end("right"),
        others: head.group(&found, "others").map(|list| names(&list)).unwrap_or_default(),
        is_reversed: has("left_head") && !has("right_head"),
        is_dashed: shaft.matches('-').count() > 1
            || shaft.contains("dashed")
            || shaft.contains("dotted"),
        activation: found["activation"].to_owned(),
        label: label.and_then(Line::unless_empty),
    })
}
