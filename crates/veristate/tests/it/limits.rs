//! A search that is cut short, or whose report is lost, never passes.

use veristate::{Monitor, Options, Stopped, Verdict};

use crate::program::{Folder, LAMP, check, command};

/// Far more states than any limit here allows.
const HUGE: &str = "\
signal a, b, c
machine Counters {
  var x: 0..99999 = 0
  var y: 0..99999 = 0
  var z: 0..99999 = 0
  invariant x + y + z < 300000
  initial -> On
  state On {
    on a / x = (x + 1) % 100000
    on b / y = (y + x) % 100000
    on c / z = (z + y) % 100000
  }
}
";

#[test]
fn a_timeout_is_incomplete() {
    let report =
        check("huge.vsm", HUGE, &["--timeout", "200ms", "--format", "json"]).exits(3).json();
    assert_eq!(report["search"]["stopped"], "timeout");
    assert_eq!(report["search"]["complete"], false);
}

#[test]
fn a_memory_limit_says_what_grows() {
    check("huge.vsm", HUGE, &["--memory", "40M"])
        .exits(3)
        .says("memory limit")
        .says("grows: `Counters.z`");
}

#[test]
fn random_runs_can_fail_and_never_pass() {
    check("huge.vsm", HUGE, &["--random", "3"]).exits(3).says("only random runs");
    check("huge.vsm", HUGE, &["--random", "3", "--seed", "7", "--check", "always Counters.x < 2"])
        .exits(1);
}

#[test]
fn fail_fast_stops_at_the_first_error() {
    let flags = ["--fail-fast", "--check", "always Counters.x < 2", "--format", "json"];
    assert_eq!(check("huge.vsm", HUGE, &flags).exits(1).json()["search"]["stopped"], "error");
}

#[test]
fn fail_fast_does_not_stop_at_a_warning() {
    let diagram =
        format!("{LAMP}  Off --> Failed : surge\n  On --> Hot : wait\n  Hot --> [*] : cool\n");
    check("lamp.mmd", &diagram, &["--fail-fast"]).exits(0).says("warning[deadlock]");
}

#[test]
fn a_cancelled_search_is_incomplete() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut options = Options::default();
    options.monitor = Monitor::new(move |progress| _ = sender.send(progress.states));
    let monitor = options.monitor.clone();
    std::thread::spawn(move || receiver.recv().map(|_| monitor.cancel()));
    let report = veristate::check_text("huge.vsm", HUGE, &options);
    assert_eq!(
        (report.verdict, report.search.stopped),
        (Verdict::Incomplete, Some(Stopped::Interrupted))
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_with_what_was_found() {
    use std::io::{BufRead, BufReader, Read};

    let folder = Folder::with(&[("a.mmd", LAMP), ("b.vsm", HUGE)]);
    let mut child = command(folder.path(), &["check", ".", "--timeout", "60s"]).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let mut printed = String::new();
    stdout.read_line(&mut printed).unwrap();
    let interrupt = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    stdout.read_to_string(&mut printed).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3), "{printed}");
    assert!(printed.starts_with("pass: a.mmd") && printed.contains("interrupt"), "{printed}");
}

#[test]
fn a_closed_pipe_is_no_pass() {
    let folder = Folder::with(&[("lamp.mmd", LAMP)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(folder.path(), &["check", "lamp.mmd"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(2), &b""[..]));
}
