//! The examples of docs/language.md.

use super::check;

const MANUAL: &str = include_str!("../../../../../docs/language.md");

fn models() -> impl Iterator<Item = &'static str> {
    MANUAL.split("```vsm").skip(1).filter_map(|rest| rest.split("```").next())
}

#[test]
fn each_model_checks() {
    assert!(models().count() > 1);
    for text in models() {
        assert_eq!(check(text).messages(), "", "{text}");
    }
}

#[test]
fn each_feature_has_an_example_that_checks() {
    let frame = models().find(|text| text.contains("// here")).unwrap();
    let table = MANUAL.lines().skip_while(|line| *line != "| Feature | Example |").skip(2);
    let rows: Vec<&str> = table.take_while(|line| line.starts_with('|')).collect();
    assert!(rows.len() > 20);
    for row in rows {
        let lines = row.split('`').skip(1).step_by(2);
        let (after, inside): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("machine"));
        let text = frame.replace("// here", &inside.join("\n")) + &after.join("\n");
        assert_eq!(check(&text).messages(), "", "{row}");
    }
}
