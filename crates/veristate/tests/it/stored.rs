//! What a release has written opens in every later one. `tests/stored` has a folder for each version
//! of the formats, whose files are never made anew.

use crate::program::{Folder, repository};

fn version_1() -> Folder {
    let (stored, folder) =
        (repository().join("crates/veristate/tests/stored/1"), Folder::with(&[]));
    for entry in ignore::Walk::new(&stored).map(Result::unwrap).filter(|it| it.path().is_file()) {
        let name = entry.path().strip_prefix(&stored).unwrap().to_str().unwrap();
        folder.write(name, std::fs::read(entry.path()).unwrap());
    }
    folder
}

#[test]
fn a_report_replays() {
    let line = "simulate relay.vsm --replay report.json --format json";
    let simulation = version_1().run(line).exits(0).json();
    assert_eq!(simulation["outcomes"][0]["variables"]["sink.sum"], 6);
}

#[test]
fn a_checkpoint_goes_on() {
    let (folder, line) = (version_1(), "check relay.vsm --no-reduce --format json");
    let resumed = folder.run(&format!("{line} --checkpoint saved")).exits(1);
    assert!(resumed.json()["search"]["resumed"].as_u64() > Some(1), "{resumed}");
    assert_eq!(resumed.findings_and_counts(), folder.run(line).findings_and_counts());
}
