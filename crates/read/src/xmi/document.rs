//! From the XML of one file to elements.
//!
//! In XMI 2 a tag is a role, and `xmi:type` the class: `<subvertex xmi:type="uml:State">`. In XMI 1
//! roles and classes take turns: `<UML:CompositeState.subvertex><UML:SimpleState>`. In both, a tag
//! with an `idref` or an `href` is a reference, and one with only text is a value.

use roxmltree::Node as Xml;
use veristate_model::{Diagnostic, FileId, Span};

use super::dialect::Tool;
use super::{umbrello, xml};
use crate::uml::{ElementId, MAX_DEPTH, Repository, Scope};

/// Adds the model of an XMI file to the repository.
pub(super) fn read(
    file: FileId,
    text: &str,
    scope: Scope,
    repository: &mut Repository,
) -> Result<(), Box<Diagnostic>> {
    let document = xml::parse(file, text)?;
    let root = document.root_element();
    let owner = repository.add_root(scope, "XMI", Span::new(file, 0..0));
    let mut reader = Reader { file, repository, is_xmi1: root.has_attribute("xmi.version") };
    if local(root) == "XMI" {
        reader.content(root, owner, 0)?;
    } else {
        reader.element(root, owner, "", 0)?;
    }
    match Tool::of(root) {
        Tool::Umbrello => umbrello::read(file, root, owner, repository),
        tool => tool.undo_habits(owner, repository),
    }
    Ok(())
}

struct Reader<'a> {
    file: FileId,
    repository: &'a mut Repository,
    is_xmi1: bool,
}

impl Reader<'_> {
    fn content(
        &mut self,
        parent: Xml,
        owner: ElementId,
        depth: usize,
    ) -> Result<(), Box<Diagnostic>> {
        for xml in parent.children().filter(|xml| xml.is_element() && !is_skipped(*xml)) {
            // XMI 1.0 writes `Behavioral_Elements.State_Machines.State.entry`.
            let name = local(xml).rsplit('.').next().unwrap_or_default();
            let is_role = name.starts_with(char::is_lowercase);
            if !(self.is_xmi1 && is_role) {
                self.element(xml, owner, if is_role { name } else { "" }, depth)?;
                continue;
            }
            if let Some(value) = xml.attribute("xmi.value").or_else(|| leaf_text(xml)) {
                self.repository.push_value(owner, name, value);
            }
            for child in xml.children().filter(|xml| xml.is_element() && !is_skipped(*xml)) {
                self.element(child, owner, name, depth)?;
            }
        }
        Ok(())
    }

    fn element(
        &mut self,
        xml: Xml,
        owner: ElementId,
        role: &str,
        depth: usize,
    ) -> Result<(), Box<Diagnostic>> {
        if self.reference_or_value(xml, owner, role) {
            return Ok(());
        }
        let span = xml::start_tag(self.file, xml);
        if depth >= MAX_DEPTH {
            return Err(Diagnostic::error(
                span,
                format!("elements nest more than {MAX_DEPTH} deep"),
            )
            .with_hint("move the inner states into a submachine")
            .into());
        }
        let element = self.repository.add(owner, role, class(xml), span);
        if let Some(id) = xmi_attribute(xml, "id").or_else(|| xmi_attribute(xml, "uuid")) {
            self.repository.identify(element, id);
        }
        for attribute in xml.attributes().filter(|attribute| attribute.namespace().is_none()) {
            self.repository.push_value(element, attribute.name(), attribute.value());
        }
        self.content(xml, element, depth + 1)
    }

    /// Takes the tag as a value of its owner, if it is no element of its own.
    fn reference_or_value(&mut self, xml: Xml, owner: ElementId, role: &str) -> bool {
        // Enterprise Architect gives an effect both an id and the idref of the behaviour it runs.
        if xmi_attribute(xml, "id").is_some() {
            return false;
        }
        let reference = xmi_attribute(xml, "idref").or_else(|| xml.attribute("href"));
        let text = || leaf_text(xml).filter(|_| xml.attributes().len() == 0);
        let Some(value) = reference.or_else(text) else { return false };
        self.repository.push_value(owner, role, value);
        // MagicDraw names what a reference into another project leads to.
        if let Some(path) = xml.descendants().find_map(|each| each.attribute("referentPath")) {
            let name = path.rsplit("::").next().unwrap_or(path);
            self.repository.push_value(owner, &format!("{role}.name"), name);
        }
        true
    }
}

fn local<'a>(xml: Xml<'a, '_>) -> &'a str {
    xml.tag_name().name()
}

/// `xmi:name`, `xsi:name` or `xmi.name`.
fn xmi_attribute<'a>(xml: Xml<'a, '_>, name: &str) -> Option<&'a str> {
    let found = xml.attributes().find(|attribute| match attribute.namespace() {
        Some(_) => attribute.name() == name,
        None => attribute.name().strip_prefix("xmi.") == Some(name),
    });
    found.map(|attribute| attribute.value())
}

fn leaf_text<'a>(xml: Xml<'a, '_>) -> Option<&'a str> {
    xml.text().filter(|text| !text.trim().is_empty() && xml.first_element_child().is_none())
}

/// Layout, a tool's own data, and applied stereotypes, which may share a name with a class of UML.
fn is_skipped(xml: Xml) -> bool {
    matches!(
        local(xml),
        "Extension"
            | "XMI.extension"
            | "XMI.extensions"
            | "XMI.header"
            | "XMI.difference"
            | "Documentation"
            | "Diagram"
            | "eAnnotations"
    ) || xml.attributes().any(|attribute| attribute.name().starts_with("base_"))
}

/// The class that the tag states, or else the one that its role implies.
fn class<'a>(xml: Xml<'a, '_>) -> &'a str {
    let stated = xmi_attribute(xml, "type").unwrap_or(local(xml));
    match stated.rsplit([':', '.']).next().unwrap_or(stated) {
        "region" => "Region",
        "transition" => "Transition",
        "connectionPoint" => "Pseudostate",
        "connection" => "ConnectionPointReference",
        "ownedStateMachine" => "StateMachine",
        "protocol" => "ProtocolStateMachine",
        "ownedRule" | "guard" | "stateInvariant" => "Constraint",
        "ownedComment" => "Comment",
        "generalization" => "Generalization",
        "ownedAttribute" => "Property",
        "ownedOperation" => "Operation",
        "ownedParameter" => "Parameter",
        "ownedLiteral" => "EnumerationLiteral",
        "lifeline" => "Lifeline",
        "message" => "Message",
        "operand" => "InteractionOperand",
        class => class,
    }
}
