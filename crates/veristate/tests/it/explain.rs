//! `veristate explain`.

use veristate::Check;

use crate::program::{check, run};

#[test]
fn each_example_breaks_its_check_and_no_other_error() {
    for Check { id, .. } in Check::all() {
        let page = run(&format!("explain {id}")).exits(0).stdout;
        let (language, example) = page.split("```").nth(1).unwrap().split_once('\n').unwrap();
        let checked = check(&format!("example.{language}"), example, &["--format", "json"]);
        let findings = checked.findings();
        let own = |finding: &&String| finding.ends_with(&format!(" {id}"));
        assert!(findings.iter().any(|it| own(&it)), "{id}: {checked}");
        assert!(
            findings.iter().filter(|it| it.starts_with("error")).all(|it| own(&it)),
            "{id}: {findings:?}"
        );
        insta::assert_snapshot!(*id, check(&format!("example.{language}"), example, &[]));
    }
}

#[test]
fn with_no_id_all_are_listed() {
    let list = run("explain").exits(0).stdout;
    let ids: Vec<&str> = list.lines().map_while(|line| line.split_whitespace().next()).collect();
    assert_eq!(ids, Check::all().iter().map(|check| check.id).collect::<Vec<_>>());
}

#[test]
fn a_misspelt_id_gets_a_hint() {
    run("explain dedlock").exits(2).says("did you mean `deadlock`?");
}
