//! Our reading against that of the real tools.
//!
//! `VERISTATE_SAMPLES` may name a folder of more `.puml` and `.mmd` files to compare.

use veristate_read::text::Syntax;

use super::{MERMAID, PLANTUML, all_cases, judge, read};

#[test]
#[ignore = "needs PlantUML"]
fn plantuml_builds_what_we_do() {
    compare(Syntax::PlantUml, all_cases(&PLANTUML), "puml", judge::plantuml);
}

#[test]
#[ignore = "needs Mermaid"]
fn mermaid_builds_what_we_do() {
    compare(Syntax::Mermaid, all_cases(&MERMAID), "mmd", judge::mermaid);
}

fn compare(
    syntax: Syntax,
    mut texts: Vec<String>,
    extension: &str,
    judge: fn(&[String]) -> Vec<Vec<String>>,
) {
    let ours = texts.len();
    texts.extend(samples(extension));
    let (mut compared, mut differences) = (0, Vec::new());
    for (index, (text, theirs)) in texts.iter().zip(judge(&texts)).enumerate() {
        if index >= ours && theirs.iter().any(|fact| fact.starts_with("rejected")) {
            continue;
        }
        compared += 1;
        let facts = read(syntax, text).facts();
        if facts != theirs {
            differences.push(format!(
                "{text}\nonly ours: {:?}\nonly theirs: {:?}",
                minus(&facts, &theirs),
                minus(&theirs, &facts)
            ));
        }
    }
    eprintln!("{} of {compared} texts differ", differences.len());
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

fn samples(extension: &str) -> Vec<String> {
    let Some(folder) = std::env::var_os("VERISTATE_SAMPLES") else { return vec![] };
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|each| each == extension));
    paths.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn minus(facts: &[String], others: &[String]) -> Vec<String> {
    let mut left = facts.to_vec();
    for other in others {
        if let Some(at) = left.iter().position(|fact| fact == other) {
            left.remove(at);
        }
    }
    left
}
