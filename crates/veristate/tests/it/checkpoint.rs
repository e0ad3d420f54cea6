//! Searches that are saved, and go on.

use std::path::PathBuf;

use crate::cluster::eventually;
use crate::program::{DOOR, Folder, command, repository};

/// The files in the folder `saved`, by level and then by member.
fn saved(folder: &Folder) -> Vec<(u64, PathBuf)> {
    let entries = std::fs::read_dir(folder.path().join("saved")).into_iter().flatten().flatten();
    let with_level = |path: PathBuf| {
        let level = path.to_str()?.strip_suffix(".checkpoint")?.rsplit_once('-')?.1.parse().ok()?;
        Some((level, path))
    };
    let mut files = Vec::from_iter(entries.filter_map(|it| with_level(it.path())));
    files.sort();
    files
}

#[test]
fn a_search_that_is_killed_again_and_again_ends_as_one_that_is_not() {
    let model = std::fs::read_to_string(repository().join("bench/window-protocol.vsm")).unwrap();
    let plain = "check model.vsm -D W=2 -D M=2 --no-reduce --allow stuck-object --format json";
    for processes in ["", " --processes 2"] {
        let folder = Folder::with(&[("model.vsm", &model)]);
        let line = format!("{plain} --checkpoint saved --checkpoint-every 0{processes}");
        for level in [0, 3, 9, 17] {
            let mut search =
                command(folder.path(), &Vec::from_iter(line.split(' '))).spawn().unwrap();
            eventually(|| saved(&folder).pop().filter(|it| it.0 >= level));
            // The output ends when the last member has.
            search.kill().and_then(|()| search.wait_with_output()).unwrap();
        }
        let resumed = folder.run(&line);
        assert!(resumed.json()["search"]["resumed"].as_u64() > Some(100), "{resumed}");
        assert_eq!(resumed.findings_and_counts(), folder.run(plain).findings_and_counts());
    }
}

#[test]
fn a_checkpoint_serves_only_its_own_search() {
    let folder = Folder::with(&[("door.vsm", DOOR)]);
    let line = "check door.vsm --checkpoint saved --checkpoint-every 0";
    folder.run(line).exits(1);
    folder.write("door.vsm", format!("// A comment changes nothing.\n{DOOR}"));
    folder.run(line).exits(1).says("from a checkpoint").says("door.vsm:6");
    folder.run(&format!("{line} --allow deadlock")).exits(2).says("another model");
    folder.run(&format!("{line} --processes 2")).exits(2).says("`--processes 1`");
    folder.write("door.vsm", DOOR.replace("state Jammed", "idle state Jammed"));
    folder.run(line).exits(2).says("another model");
    folder.run("check door.vsm --checkpoint door.vsm").exits(2).says("cannot use the checkpoint");
}

#[test]
fn a_damaged_checkpoint_is_refused() {
    let folder = Folder::with(&[("door.vsm", DOOR)]);
    let line = "check door.vsm --checkpoint saved --checkpoint-every 0 --processes 2";
    folder.run(line).exits(1);
    let (_, file) = saved(&folder).pop().unwrap();
    let whole = std::fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[80] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() - 8], b""] {
        std::fs::write(&file, damaged).unwrap();
        folder.run(line).exits(2).says("member-1").says("is damaged");
    }
    std::fs::remove_file(&file).unwrap();
    folder.run(line).exits(2).says("no level that every member has saved");
}
