//! The statements of a PlantUML state diagram.

use crate::drawing::VertexKind;
use crate::text::line::Line;
use crate::text::plantuml::common::{Common, braces, is_adornment, split_at_colon};

pub enum Statement {
    Declaration(Box<Declaration>),
    Description {
        name: Line,
        text: Option<Line>,
    },
    Arrow {
        source: Line,
        target: Line,
        label: Option<Line>,
        is_hidden: bool,
    },
    /// `frame name {`, which only draws a border.
    Frame(Line),
    /// A `json` or `map` table, by name.
    Table(Line),
    Separator,
    Close,
    /// `set separator`: from here on a dot is part of a name.
    NoPaths,
    Common(Common),
    Unknown,
}

pub struct Declaration {
    pub name: Line,
    pub display: Option<Line>,
    pub kind: VertexKind,
    pub description: Option<Line>,
    pub opens: bool,
    /// Words after the name that mean nothing that we know.
    pub unknown: Option<Line>,
}

impl Statement {
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    pub fn has_star(&self) -> bool {
        matches!(self, Self::Arrow { source, target, .. } if source.text == "[*]" || target.text == "[*]")
    }
}

pub fn parse(mut lines: &[Line]) -> Vec<(Line, Statement)> {
    let mut statements = Vec::new();
    while let Some(line) = lines.split_off_first() {
        // In PlantUML's order, by which `title : text` describes a state named `title`.
        let statement = arrow(line)
            .or_else(|| declaration(line))
            .or_else(|| description(line))
            .or_else(|| structure(line))
            .or_else(|| table(line, &mut lines))
            .or_else(|| Common::parse(line, &mut lines).map(Statement::Common));
        statements.push((line.clone(), statement.unwrap_or(Statement::Unknown)));
    }
    statements
}

fn arrow(line: &Line) -> Option<Statement> {
    // A name may hold colons, so the label starts at the last colon that can start it.
    let arrow = pattern!(
        &r"(?x)^ (?<left>END) \s*
           (?: [xX]? -+ (?<style>STYLE) -* > (?:[oO]\s)? | (?:[oO]\s+)? < -* (?<reversed>STYLE) -+ [xX]? )
           \s* (?<right>END) \s* (?:<<.+?>>\s*)? (?: : (?<label>.+) | \s: )? $"
            .replace("END", r"[%L.:]+ | [%L.:]*\[[Hh]\*?\] | \[\*\] | ==+[%L.:]+==+ | %Q")
            .replace(
                "STYLE",
                r"(?:\[[^\]]*\])? (?i-u:left|right|up|down|le?|ri?|u|do?)? (?:\[[^\]]*\])?"
            )
    );
    let found = arrow.captures(&line.text)?;
    let (left, right) =
        (line.group(&found, "left")?.unquoted(), line.group(&found, "right")?.unquoted());
    let style = found.name("style").or(found.name("reversed"))?.as_str();
    let (source, target) =
        if found.name("reversed").is_some() { (right, left) } else { (left, right) };
    let is_hidden = pattern!(r"[\[,]\s*(?i-u:hidden)").is_match(style);
    let (source, target) = (source.unless_empty()?, target.unless_empty()?);
    Some(Statement::Arrow { source, target, label: line.group(&found, "label"), is_hidden })
}

fn declaration(line: &Line) -> Option<Statement> {
    let declaration = pattern!(
        r"(?x)^ (?: (?i-u:state) | (?<frame>(?i-u:frame)) ) \s+
          (?: (?<name>[%L.]+) \s+ (?i-u:as) \s+ (?<shown>%Q)
            | (?<display>%Q|[%L.]+) \s+ (?i-u:as) \s+ (?<alias>[%L.]+)
            | (?<plain>%Q|[%L.]+) )
          (?<rest>.*) $"
    );
    let found = declaration.captures(&line.text)?;
    let first_of =
        |groups: &[&str]| Some(groups.iter().find_map(|name| line.group(&found, name))?.unquoted());
    let name = first_of(&["name", "alias", "plain"])?.unless_empty()?;
    let (head, description) = split_at_colon(&line.part(found.name("rest")?.as_str()));
    let opener = pattern!(r"(?:\{\s*(?<closed>\})?|(?:^|\s)(?i-u:begin))$").captures(&head.text);
    let adornment = head
        .part(&head.text[..head.text.len() - opener.as_ref().map_or(0, |found| found[0].len())]);
    let opens = opener.is_some_and(|found| found.name("closed").is_none());
    if found.name("frame").is_some() {
        return opens.then_some(Statement::Frame(name));
    }
    Some(Statement::Declaration(Box::new(Declaration {
        name,
        display: first_of(&["shown", "display"]),
        kind: if opens { VertexKind::State } else { kind(&adornment.text) },
        description,
        opens,
        unknown: (!is_adornment(&adornment.text)).then_some(adornment),
    })))
}

/// The kind that a stereotype gives. Any other stereotype is a style.
fn kind(adornment: &str) -> VertexKind {
    let mut stereotypes = pattern!(r"<<([^<>]+)>>").captures_iter(adornment);
    let kind = stereotypes.find_map(|found| {
        Some(match found[1].trim().to_ascii_lowercase().as_str() {
            "choice" => VertexKind::Choice,
            "fork" => VertexKind::Fork,
            "join" => VertexKind::Join,
            "start" => VertexKind::Initial,
            "end" => VertexKind::Final,
            "history" => VertexKind::ShallowHistory,
            "history*" => VertexKind::DeepHistory,
            "entrypoint" | "inputpin" | "expansioninput" => VertexKind::EntryPoint,
            "exitpoint" | "outputpin" | "expansionoutput" => VertexKind::ExitPoint,
            _ => return None,
        })
    });
    kind.unwrap_or(VertexKind::State)
}

fn description(line: &Line) -> Option<Statement> {
    let found = pattern!(r"^(?<name>[%L.]+|%Q)\s*:(?<text>.*)$").captures(&line.text)?;
    let name = line.group(&found, "name")?.unquoted().unless_empty()?;
    Some(Statement::Description { name, text: line.group(&found, "text") })
}

fn structure(line: &Line) -> Option<Statement> {
    let structure = pattern!(
        r"(?x)^(?i-u: (?<close>\}|end\s*state) | (?<separator>--+|\|\|+)
                    | (?<paths>set\s+(?:namespace)?separator\s+(?u:[^.\s]+))
                    | (?:left\s+to\s+right|top\s+to\s+bottom)\s+direction | (?:remove|restore)\s(?u:.+) )$"
    );
    let found = structure.captures(&line.text)?;
    let statements = [
        ("close", Statement::Close),
        ("separator", Statement::Separator),
        ("paths", Statement::NoPaths),
    ];
    let statement = statements.into_iter().find(|(group, _)| found.name(group).is_some());
    Some(statement.map_or(Statement::Common(Common::Styling), |(_, statement)| statement))
}

fn table(line: &Line, rest: &mut &[Line]) -> Option<Statement> {
    let found =
        pattern!(r"^(?i-u:json|map)\s+(?:%Q\s+as\s+)?(?<name>%Q|[%L.]+)").captures(&line.text)?;
    match line.text.ends_with('{').then(|| braces(line, rest)) {
        Some(unclosed @ Common::Unclosed(_)) => Some(Statement::Common(unclosed)),
        _ => Some(Statement::Table(line.group(&found, "name")?.unquoted())),
    }
}
