//! Broken and outsized files are refused, with a line and a reason.

use super::{fixture, model, outline, region, zipped};

fn nested_states(depth: usize) -> String {
    let open = r#"<subvertex xmi:type="uml:State" name="S"><region>"#;
    region(&(open.repeat(depth) + &"</region></subvertex>".repeat(depth)))
}

fn with_entities(declarations: &str, name: &str) -> String {
    let state = format!(r#"<subvertex xmi:type="uml:State" name="{name}"/>"#);
    format!("<!DOCTYPE XMI [{declarations}]>{}", region(&state))
}

#[test]
fn a_file_cut_short_is_refused_at_its_end() {
    let cut = |name| outline(fixture(name).lines().take(5).collect::<Vec<_>>().join("\n"));
    assert!(cut("eclipse-machine.uml").starts_with("5: this is not well-formed XML"));
    assert!(cut("staruml.mdj").starts_with("5: cannot read this JSON"));
}

#[test]
fn nesting_is_bounded() {
    assert!(outline(nested_states(120)).starts_with("machine M (120, 0)"));
    assert_eq!(outline(nested_states(50_000)), "1: elements nest more than 256 deep");
    let json = r#"{"_type": "Project", "ownedElements": ["#.repeat(50_000);
    assert!(outline(json).contains("recursion limit exceeded"));
}

#[test]
fn attributes_are_bounded() {
    let attributes: String = (0..2000).map(|index| format!(" a{index}='>'")).collect();
    let text = outline(region(&format!("<subvertex{attributes}/>")));
    assert_eq!(text, "1: this tag has more than 1024 attributes");
}

#[test]
fn an_entity_may_stand_for_text() {
    assert!(outline(with_entities(r#"<!ENTITY door "Door">"#, "&door;")).contains("State Door"));
}

#[test]
fn entities_cannot_multiply() {
    let nested = with_entities(r#"<!ENTITY a "a"><!ENTITY b "&a;&a;">"#, "&b;");
    assert_eq!(outline(nested), "1: this XML entity holds markup or another entity");
    let wide =
        with_entities(&format!(r#"<!ENTITY a "{}">"#, "a".repeat(5000)), &"&a;".repeat(5000));
    assert_eq!(outline(wide), "1: this XML entity could expand to more than 16 MiB");
}

#[test]
fn an_outside_entity_is_not_opened() {
    let text = outline(with_entities(r#"<!ENTITY file SYSTEM "other.txt">"#, "&file;"));
    assert!(text.contains("unknown entity reference"), "{text}");
}

#[test]
fn an_archive_that_would_expand_too_far_is_refused() {
    let mut archive = zipped(&[("a.mdxml", model("").as_bytes())]);
    let directory = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[directory + 24..directory + 28].copy_from_slice(&(1u32 << 30).to_le_bytes());
    assert_eq!(outline(archive), "1: cannot read this archive: it expands to more than 256 MiB");
}

#[test]
fn cycles_of_references_end() {
    let text = outline(model(
        r#"<packagedElement xmi:type="uml:StateMachine" xmi:id="m" name="M" extendedStateMachine="m">
             <generalization xmi:type="uml:Generalization" general="m"/>
             <region xmi:id="r" extendedRegion="r">
               <subvertex xmi:type="uml:State" xmi:id="a" name="A" redefinedState="a"/>
               <transition xmi:id="t" source="a" target="a" guard="g" redefinedTransition="t">
                 <ownedRule xmi:id="g" specification="g"/>
               </transition>
             </region>
           </packagedElement>"#,
    ));
    assert!(text.contains("A -> A : […]"), "{text}");
}
