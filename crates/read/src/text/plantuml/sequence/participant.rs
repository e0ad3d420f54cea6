//! A lifeline as a statement of a PlantUML sequence diagram names it.

use crate::text::line::Line;
use crate::text::plantuml::common::is_adornment;

pub struct Participant {
    pub name: Line,
    pub display: Option<Line>,
    pub is_actor: bool,
}

impl Participant {
    /// A name, or a name and what is shown for it, with any adornment after them.
    pub fn parse(words: &Line, is_actor: bool) -> Option<Self> {
        let participant = pattern!(
            r"(?x)^ (?: (?<name>[%L.@]+) \s+ (?i-u:as) \s* (?<shown>%Q)
                      | (?<display>%Q|[%L.@]+\s) \s* (?i-u:as) \s+ (?<alias>[%L.@]+)
                      | (?<plain>%Q|[%L.@]+) )
              (?<rest>.*?) (?: \s (?i-u:order) \s+ -?[0-9]+ (?<more>.*) )? $"
        );
        let found = participant.captures(&words.text)?;
        let first_of = |groups: &[&str]| {
            Some(groups.iter().find_map(|name| words.group(&found, name))?.unquoted())
        };
        let is_adorned = ["rest", "more"]
            .iter()
            .filter_map(|group| found.name(group))
            .all(|rest| is_adornment(rest.as_str()));
        let name = first_of(&["name", "alias", "plain"]).filter(|_| is_adorned)?;
        Some(Self { name, display: first_of(&["shown", "display"]), is_actor })
    }
}
