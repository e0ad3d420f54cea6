//! Does what each page of the manual says, in a folder that has the checkout's models.
//!
//! - A fence whose info ends in `file=NAME` is saved under that name; `append=NAME` adds to it.
//! - In a `console` fence, each line after `$ ` is run by `sh`, and the lines below it are what it
//!   prints. `...` stands for any lines, or within a line for any text.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::program::{Folder, repository};

#[test]
fn every_command_prints_what_its_page_shows() {
    let mut commands = 0;
    let mut faults = Vec::new();
    for page in pages() {
        let folder = checkout();
        for (info, text) in fences(&page) {
            match info.split_whitespace().last().and_then(|word| word.split_once('=')) {
                Some(("file", name)) => folder.write(name, &text),
                Some(("append", name)) => folder.write(name, folder.read(name) + &text),
                _ => {}
            }
            for (line, shown) in transcript(&text).filter(|_| info == "console") {
                commands += 1;
                let printed = shell(folder.path(), &line);
                if !matches(&shown, &printed.lines().collect::<Vec<_>>()) {
                    faults.push(format!("{}:\n$ {line}\n{printed}", page.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "these print something else:\n\n{}", faults.join("\n"));
    assert!(commands > 0);
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        for event in Parser::new(&read(&page)) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there =
                target.exists() && (anchor.is_empty() || anchors(&target).contains(&anchor.into()));
            if !is_there && !file.contains("://") {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read(&repository().join("README.md"));
    for page in pages().iter().filter(|page| !page.ends_with("README.md")) {
        let name = page.file_name().unwrap().display();
        assert!(readme.contains(&format!("(docs/{name})")), "{name}");
    }
}

#[test]
fn an_ellipsis_stands_for_lines_or_for_text() {
    assert!(matches(&["a", "...", "took ... s"], &["a", "b", "c", "took 0.3 s"]));
    assert!(!matches(&["a", "..."], &["b", "a"]));
    assert!(!matches(&["a"], &["a", "b"]));
    assert!(!matches(&["took ... s"], &["took 0.3 ms!"]));
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(repository().join("docs")).unwrap().map(|it| it.unwrap().path());
    let readmes = ["README.md", "examples/README.md"].map(|name| repository().join(name));
    docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain(readmes).collect()
}

fn checkout() -> Folder {
    let (folder, root) = (Folder::with(&[]), repository());
    let entries = ignore::WalkBuilder::new(root.join("examples")).add(root.join("bench")).build();
    for path in entries.map(|it| it.unwrap().into_path()).filter(|path| path.is_file()) {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        folder.write(name, std::fs::read(&path).unwrap());
    }
    folder
}

/// The info and the text of each.
fn fences(page: &Path) -> Vec<(String, String)> {
    let (mut all, mut open) = (Vec::new(), None);
    for event in Parser::new(&read(page)) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                open = Some((info.into_string(), String::new()));
            }
            (Event::Text(more), Some((_, text))) => text.push_str(&more),
            (Event::End(TagEnd::CodeBlock), _) => all.extend(open.take()),
            _ => {}
        }
    }
    all
}

/// As GitHub makes them of headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    read(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

/// Each command, with the lines that are shown below it.
fn transcript(text: &str) -> impl Iterator<Item = (String, Vec<&str>)> {
    let mut lines = text.lines().peekable();
    std::iter::from_fn(move || {
        let mut command = lines.next()?.strip_prefix("$ ")?.to_owned();
        while command.ends_with('\\') {
            command = format!("{command}\n{}", lines.next()?);
        }
        let shown = std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("$ ")));
        Some((command, shown.collect()))
    })
}

fn shell(folder: &Path, line: &str) -> String {
    let program = Path::new(env!("CARGO_BIN_EXE_veristate")).parent().unwrap();
    let output = Command::new("sh")
        .args(["-c", &format!("PATH=\"$0:$PATH\"; exec 2>&1; {line}")])
        .arg(program)
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::null())
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([first, rest @ ..], _) if first.trim() == "..." => {
            (0..=printed.len()).any(|left_out| matches(rest, &printed[left_out..]))
        }
        ([first, rest @ ..], [line, more @ ..]) => {
            let pieces: Vec<_> = first.trim_end().split("...").map(regex::escape).collect();
            let pattern = regex::Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap();
            pattern.is_match(line.trim_end()) && matches(rest, more)
        }
        _ => shown.iter().chain(printed).all(|line| line.is_empty()),
    }
}
