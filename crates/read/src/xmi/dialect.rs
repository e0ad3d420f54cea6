//! The habits that only one tool has.

use roxmltree::Node as Xml;

use crate::uml::{ElementId, Habit, Repository};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tool {
    EnterpriseArchitect,
    StarUml,
    Umbrello,
    Other,
}

impl Tool {
    /// The exporter that the file's header names.
    pub(super) fn of(root: Xml) -> Self {
        let is_header = |xml: &Xml| matches!(xml.tag_name().name(), "Documentation" | "XMI.header");
        let exporter =
            root.children().filter(is_header).flat_map(|header| header.descendants()).find_map(
                |xml| {
                    let is_exporter = xml.tag_name().name().ends_with("exporter");
                    xml.attribute("exporter").or(xml.text().filter(|_| is_exporter))
                },
            );
        match exporter.unwrap_or_default().trim() {
            "Enterprise Architect" => Self::EnterpriseArchitect,
            "StarUML" => Self::StarUml,
            name if name.starts_with("umbrello") => Self::Umbrello,
            _ => Self::Other,
        }
    }

    /// Makes the elements under `root` say what the tool's user drew.
    pub(crate) fn undo_habits(self, root: ElementId, repository: &mut Repository) {
        let nodes = repository.node(root).descendants(|_| false);
        for element in nodes.map(|node| node.element).collect::<Vec<_>>() {
            let node = repository.node(element);
            let habit = match (self, node.class()) {
                (Self::EnterpriseArchitect, "Transition")
                    if node.value("kind") == Some("local") =>
                {
                    repository.set_value(element, "kind", "external");
                    Habit::AllLocal
                }
                (Self::StarUml, "AnyReceiveEvent") if node.name() != Some("all") => {
                    repository.edit(element).class = "Event".to_owned();
                    Habit::NamedAnyEvent
                }
                _ => continue,
            };
            repository.edit(element).habits.push(habit);
        }
    }
}
