//! Encodings, archives, and references into other files.

use veristate_read::files::MemoryFiles;

use super::{fixture, model, outline, outline_among, region, zipped};

const DOOR: &str = r#"<subvertex xmi:type="uml:State" name="Tür"/>"#;

fn user_of(href: &str) -> String {
    region(&format!(
        r#"<subvertex xmi:type="uml:State" name="S"><submachine href="{href}"/></subvertex>"#
    ))
}

#[test]
fn every_encoding_reads_as_the_clean_file() {
    let clean = outline(region(DOOR));
    assert!(clean.contains("Tür"));
    let declared =
        |encoding| format!("<?xml version='1.0' encoding='{encoding}'?>\r\n{}", region(DOOR));
    let utf16 =
        |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 6] = [
        format!("\u{feff}{}", declared("UTF-8")).into(),
        encoding_rs::WINDOWS_1252.encode(&declared("windows-1252")).0.into(),
        utf16(format!("\u{feff}{}", declared("UTF-8")), u16::to_le_bytes),
        utf16(format!("\u{feff}{}", declared("UTF-16")), u16::to_be_bytes),
        utf16(declared("UTF-16"), u16::to_le_bytes),
        declared("UTF-16").into(),
    ];
    for bytes in saved {
        assert_eq!(outline(bytes), clean);
    }
}

#[test]
fn an_old_archive_reads_as_the_file_in_it() {
    let text = fixture("magicdraw.xml");
    assert_eq!(outline(zipped(&[("models/Pump.mdxml", text.as_bytes())])), outline(text));
}

#[test]
fn a_new_archive_has_its_own_and_its_shared_model_but_not_its_proxies() {
    let shared = region(DOOR).replace(r#""m" name="M""#, r#""shared" name="Shared""#);
    insta::assert_snapshot!(outline(zipped(&[
        ("Records.properties", b"a=b"),
        (
            "com.nomagic.magicdraw.uml_model.model",
            user_of("local:/PROJECT-1?resource=shared#shared").as_bytes()
        ),
        ("com.nomagic.magicdraw.uml_model.shared_model", shared.as_bytes()),
        ("proxy.local__PROJECT-2.xml", region(DOOR).as_bytes()),
    ])));
}

#[test]
fn an_archive_without_a_model_is_refused() {
    assert_eq!(
        outline(zipped(&[("a.txt", b"a")])),
        "1: cannot read this archive: it holds no UML model"
    );
}

#[test]
fn a_submachine_comes_from_another_file_even_with_the_same_id() {
    let files = MemoryFiles::default().with("project/parts/a door.uml", region(DOOR));
    insta::assert_snapshot!(outline_among(user_of("parts/a%20door.uml#m"), files));
}

#[test]
fn files_may_refer_to_each_other() {
    let files = MemoryFiles::default().with("project/other", user_of("main#m"));
    let text = outline_among(user_of("other#m"), files);
    assert_eq!(text.matches("machine M").count(), 2, "{text}");
}

#[test]
fn a_reference_that_is_not_followed_is_a_warning_with_the_reason() {
    let files = MemoryFiles::default()
        .with("outside.uml", region(DOOR))
        .with("project/broken.uml", "<a>")
        .with("project/empty.uml", model(""));
    for (href, reason) in [
        ("../outside.uml#m", "outside the project"),
        ("https://example.invalid/a.uml#m", "it is a URL"),
        ("absent.uml#m", "no such file"),
        ("broken.uml#m", "not well-formed"),
        ("empty.uml#m", "has no element with the id `m`"),
    ] {
        let text = outline_among(user_of(href), files.clone());
        assert!(text.contains(reason) && !text.contains("Tür"), "{text}");
    }
}
