//! Umbrello's state and sequence diagrams, which exist only as widgets in its extensions.

use roxmltree::Node as Xml;
use veristate_model::FileId;

use super::xml::start_tag;
use crate::uml::{ElementId, Repository};

/// Adds each diagram under `root` to `owner`, as a machine or an interaction.
pub(super) fn read(file: FileId, root: Xml, owner: ElementId, repository: &mut Repository) {
    let mut reader = Reader { file, repository };
    for diagram in root.descendants().filter(|xml| xml.has_tag_name("diagram")) {
        let class = match diagram.attribute("type") {
            Some("3") => "Interaction",
            Some("5") => "StateMachine",
            _ => continue,
        };
        let holder = reader.add(owner, "", class, diagram, &[("name", "name")]);
        for widget in diagram.children().flat_map(|group| group.children()) {
            reader.widget(holder, widget);
        }
    }
}

struct Reader<'a> {
    file: FileId,
    repository: &'a mut Repository,
}

impl Reader<'_> {
    fn widget(&mut self, holder: ElementId, widget: Xml) {
        match widget.tag_name().name() {
            "statewidget" => self.state(holder, widget),
            "forkjoin" => {
                let fork = self.add(holder, "subvertex", "Pseudostate", widget, &[]);
                self.repository.push_value(fork, "kind", "fork");
            }
            "assocwidget" if widget.attribute("type") == Some("514") => {
                let ends = [("source", "widgetaid"), ("target", "widgetbid")];
                let transition = self.add(holder, "transition", "Transition", widget, &ends);
                self.caption(transition, "label", widget);
            }
            "objectwidget" => {
                let features = [("name", "instancename"), ("base", "xmi.id")];
                self.add(holder, "lifeline", "Lifeline", widget, &features);
            }
            "messagewidget" => {
                let features = [("sender", "widgetaid"), ("receiver", "widgetbid"), ("top", "y")];
                let message = self.add(holder, "fragment", "Message", widget, &features);
                self.caption(message, "name", widget);
            }
            "notewidget" => {
                self.add(holder, "ownedComment", "Comment", widget, &[("body", "text")]);
            }
            class @ ("combinedFragmentwidget" | "preconditionwidget") => {
                self.add(holder, "fragment", class, widget, &[]);
            }
            _ => {}
        }
    }

    fn state(&mut self, machine: ElementId, widget: Xml) {
        let kind = match widget.attribute("statetype").unwrap_or("1") {
            "1" | "9" => {
                let features = [("name", "statename"), ("submachine", "diagramlinkid")];
                let state = self.add(machine, "subvertex", "State", widget, &features);
                let lines = widget.children().flat_map(|group| group.children());
                for line in lines.filter_map(|activity| activity.attribute("name")) {
                    self.repository.push_value(state, "description", line);
                }
                return;
            }
            "0" => "initial",
            "2" => "final",
            "3" => "fork",
            "4" => "join",
            "5" => "junction",
            "6" => "deepHistory",
            "7" => "shallowHistory",
            "8" => "choice",
            unknown => unknown,
        };
        let vertex = self.add(machine, "subvertex", "Pseudostate", widget, &[]);
        self.repository.push_value(vertex, "kind", kind);
    }

    /// Takes the text that floats beside an arrow as a feature.
    fn caption(&mut self, element: ElementId, feature: &str, widget: Xml) {
        let texts = widget.children().filter(|child| child.has_tag_name("floatingtext"));
        for text in texts.filter_map(|child| child.attribute("text")) {
            self.repository.push_value(element, feature, text);
        }
    }

    /// `features` pairs a feature of UML with the attribute that holds it.
    fn add(
        &mut self,
        owner: ElementId,
        role: &str,
        class: &str,
        widget: Xml,
        features: &[(&str, &str)],
    ) -> ElementId {
        let element = self.repository.add(owner, role, class, start_tag(self.file, widget));
        // An object's `xmi.id` is its class's.
        if let Some(id) = widget.attribute(if class == "Lifeline" { "localid" } else { "xmi.id" }) {
            self.repository.identify(element, id);
        }
        for (feature, attribute) in features {
            // `-1` is the id of nothing.
            if let Some(value) = widget.attribute(*attribute).filter(|value| *value != "-1") {
                self.repository.push_value(element, feature, value);
            }
        }
        element
    }
}
