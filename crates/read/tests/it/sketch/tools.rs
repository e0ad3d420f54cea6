//! What only a tool's file has: typed attributes, signals with parameters, submachines.

use veristate_read::files::MemoryFiles;

fn show(elements: &str) -> String {
    let text = format!(
        r#"<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML" xmi:id="model">
        <packagedElement xmi:type="uml:PrimitiveType" xmi:id="int" name="Integer"/>
        <packagedElement xmi:type="uml:PrimitiveType" xmi:id="bool" name="Boolean"/>
        {elements}</uml:Model>"#
    );
    super::show("project/m.uml", &MemoryFiles::default().with("project/m.uml", text), false)
}

/// A machine `name` that starts in the state `name_A`.
fn machine(name: &str, attributes: &str, inside: &str) -> String {
    format!(
        r#"<packagedElement xmi:type="uml:StateMachine" xmi:id="{name}" name="{name}">{attributes}
        <region xmi:id="{name}_region"><subvertex xmi:type="uml:Pseudostate" xmi:id="{name}_start"/>
        <subvertex xmi:type="uml:State" xmi:id="{name}_A" name="A"/>
        <transition xmi:id="{name}_first" source="{name}_start" target="{name}_A"/>{inside}
        </region></packagedElement>"#
    )
}

fn self_loop(id: &str, guard: &str, effect: &str) -> String {
    format!(
        r#"<transition xmi:id="{id}" source="M_A" target="M_A" guard="{id}_guard">
        <ownedRule xmi:id="{id}_guard"><specification xmi:type="uml:OpaqueExpression" xmi:id="{id}_text"><body>{guard}</body></specification></ownedRule>
        <effect xmi:type="uml:OpaqueBehavior" xmi:id="{id}_effect"><body>{effect}</body></effect></transition>"#
    )
}

#[test]
fn an_attribute_is_a_variable_only_where_its_values_are_known() {
    let attributes = [("mode", "int"), ("total", "int"), ("lit", "bool"), ("input", "bool")].map(
        |(name, ty)| format!(r#"<ownedAttribute xmi:id="{name}" name="{name}" type="{ty}"/>"#),
    );
    let loops = self_loop("one", "mode = 0 and input", "mode = 3; lit = true;")
        + &self_loop("two", "total > 9", "total++");
    insta::assert_snapshot!(show(&machine("M", &attributes.concat(), &loops)));
}

#[test]
fn a_submachine_is_checked_inside_its_user() {
    let user = r#"<subvertex xmi:type="uml:State" xmi:id="B" name="B" submachine="Sub"/>
        <transition xmi:id="in" source="M_A" target="B"/><transition xmi:id="out" source="B" target="M_A"/>"#;
    let sub = r#"<subvertex xmi:type="uml:FinalState" xmi:id="end"/><transition xmi:id="last" source="Sub_A" target="end"/>"#;
    insta::assert_snapshot!(show(&(machine("Sub", "", sub) + &machine("M", "", user))));
}
