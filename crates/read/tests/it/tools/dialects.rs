//! One small file for each way in which a tool writes.

use veristate_read::{mdj, xmi};

use super::{fixture, model, outline, region};

macro_rules! dialects {
    ($($test:ident: $file:literal,)*) => {$(
        #[test]
        fn $test() {
            let text = fixture($file);
            assert_ne!(xmi::recognise(&text), mdj::recognise(&text));
            insta::assert_snapshot!(outline(text));
        }
    )*};
}

dialects! {
    eclipse_machine: "eclipse-machine.uml",
    eclipse_redefinition_and_protocol: "eclipse-redefinition.uml",
    eclipse_interaction: "eclipse-interaction.uml",
    magicdraw_submachine: "magicdraw.xml",
    enterprise_architect: "enterprise-architect.xml",
    enterprise_architect_xmi_1_1: "enterprise-architect-1.1.xml",
    visual_paradigm: "visual-paradigm.xmi",
    staruml_export: "staruml.xmi",
    uml_1_4: "uml-1.4.xmi",
    xmi_1_0: "xmi-1.0.xmi",
    umbrello: "umbrello.xmi",
    staruml_project: "staruml.mdj",
}

#[test]
fn other_xml_and_json_are_not_recognised() {
    for text in [
        "<project><XMI/></project>",
        "<!-- <XMI > --><a/>",
        "see <xmi:XMI >",
        r#"{"_type": "Task"}"#,
    ] {
        assert!(!xmi::recognise(text) && !mdj::recognise(text), "{text}");
    }
}

#[test]
fn an_empty_machine_is_no_diagram() {
    assert_eq!(
        outline(model(
            r#"<packagedElement xmi:type="uml:StateMachine"><region/></packagedElement>"#
        )),
        ""
    );
}

#[test]
fn what_is_not_understood_is_said() {
    insta::assert_snapshot!(outline(region(
        r#"<subvertex xmi:type="uml:State" xmi:id="a" name="A" submachine="gone"/>
           <subvertex xmi:type="uml:Pseudostate" xmi:id="p" name="P" kind="synch"/>
           <subvertex xmi:type="uml:Cloud" name="C"/>
           <node xmi:type="uml:OpaqueAction"/>
           <ownedRule><specification xmi:type="uml:LiteralString" value="x > 0"/></ownedRule>
           <transition source="a" target="nowhere"/>
           <transition source="a" target="p" trigger="lost"><postCondition xmi:type="uml:Constraint" name="paid"/></transition>"#
    )));
}

#[test]
fn a_name_is_a_label_only_where_no_tool_made_it_up() {
    insta::assert_snapshot!(outline(region(
        r#"<subvertex xmi:type="uml:State" xmi:id="a" name="A"/>
           <subvertex xmi:type="uml:State" xmi:id="b" name="B"/>
           <transition source="a" target="b" name="coin"/>
           <transition source="a" target="b" name="push [paid] / open()"/>
           <transition source="a" target="b" name="Transition3"/>
           <transition source="a" target="b" name="T1"/>
           <transition source="a" target="b" name="A to B"/>"#
    )));
}

#[test]
fn a_directive_outside_the_machine_is_read_if_attached_and_else_warned_of() {
    let comments = r#"<ownedComment annotatedElement="a" body="veristate: idle A"/>
                      <ownedComment body="veristate: queue 2"/></uml:Model>"#;
    let machine = region(r#"<subvertex xmi:type="uml:State" xmi:id="a" name="A"/>"#);
    insta::assert_snapshot!(outline(machine.replace("</uml:Model>", comments)));
}

#[test]
fn machines_with_a_transition_between_them_are_one() {
    insta::assert_snapshot!(outline(model(
        r#"<packagedElement xmi:type="uml:StateMachine" name="Drawn"><region>
             <subvertex xmi:type="uml:State" xmi:id="a" name="A"/><transition source="a" target="b"/>
           </region></packagedElement>
           <packagedElement xmi:type="uml:StateMachine" name="Pasted"><region>
             <subvertex xmi:type="uml:State" xmi:id="b" name="B"/><transition source="b" target="a"/>
           </region></packagedElement>"#
    )));
}

#[test]
fn messages_that_cross_are_warned_of() {
    let with_receipts = |order: [&str; 2]| {
        let ends = [("s1", "a"), ("s2", "a"), (order[0], "b"), (order[1], "b")].map(|(id, on)| {
            format!(r#"<fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="{id}" covered="{on}"/>"#)
        });
        outline(model(&format!(
            r#"<packagedElement xmi:type="uml:Interaction" name="S">
                 <lifeline xmi:id="a" name="a"/><lifeline xmi:id="b" name="b"/>{}
                 <message name="one" sendEvent="s1" receiveEvent="r1"/>
                 <message name="two" sendEvent="s2" receiveEvent="r2"/></packagedElement>"#,
            ends.concat()
        )))
    };
    assert!(with_receipts(["r2", "r1"]).contains("crosses another"));
    assert!(!with_receipts(["r1", "r2"]).contains("crosses another"));
}
