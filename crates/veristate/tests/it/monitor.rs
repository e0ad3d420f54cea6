//! `veristate monitor`.

use std::io::Write;

use serde_json::json;

use crate::program::{Folder, LAMP, Run, command, repository};

const GATE: &str = "
signal coin, push
machine Turnstile {
  var credit: 0..3 = 0
  initial -> Locked
  state Locked
  state Unlocked { on coin [credit < 3] / credit += 1 }
  Locked -> Unlocked : coin / credit = 1
  Unlocked -> Locked : push [credit == 1] / credit = 0
  Unlocked -> Unlocked : push [credit > 1] / credit -= 1
}
object gate = Turnstile
environment { send coin, push to gate }
";

/// It goes out after five to six seconds.
const STAIRS: &str = "
signal press, hold
machine Light {
  initial -> Off
  state Off
  state On
  Off -> On : press
  On -> On : hold
  On -> Off : after(5s..6s)
}
";

fn monitor(model: &str, name: &str, log: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    let folder = Folder::with(&[("model", model)]);
    folder.write(name, log);
    folder.run_with(&[&["monitor", "model", name, "--format", "json"], flags].concat())
}

impl Run {
    #[track_caller]
    fn stops_at(self, line: u64, status: i32) -> Self {
        assert_eq!(self.json()["line"], line, "{self}");
        self.exits(status)
    }
}

#[test]
fn it_names_the_first_line_that_nothing_explains() {
    let report = monitor(GATE, "log", "coin\npush\npush\ncoin\n", &[]).stops_at(3, 1).json();
    assert_eq!((&report["lines"], &report["allowed"]), (&json!(3), &json!(["gate.coin"])));
    monitor(GATE, "log", "coin\npush\npush\ncoin\n", &["--allow", "unhandled-event"]).exits(0);
}

#[test]
fn it_says_which_transitions_were_covered() {
    let report = monitor(GATE, "log", "gate.coin\ngate.push\n", &[]).exits(0).json();
    let lines = |key: &str| {
        let arrows = report[key].as_array().unwrap().iter();
        arrows.map(|it| it["location"]["line"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!((lines("covered"), lines("uncovered")), (vec![5, 8, 9], vec![7, 10]));
}

#[test]
fn logs_as_people_have_them_read_as_clean_ones_do() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let forms: [(&str, Vec<u8>); 13] = [
        ("a.csv", "event,credit\ncoin,1\ncoin,N\n".into()),
        ("a.csv", "event,credit\ncoin,1\nEvent,Credit\ncoin,N\n".into()),
        ("a.csv", "id, event, credit\n \"1,a\", \"coin\" , 1\n2, coin, \"N\"\n".into()),
        ("a.csv", "event,credit\n\x1b[32mcoin\x1b[0m,1E+00\ncoin,N\n".into()),
        ("a", "// gate 7\n{\"event\":\"coin\"}\n{\"event\":\"coin\",\"credit\":N}".into()),
        ("a.csv", "\u{feff}Event;CREDIT\r\n;\r\ncoin;1\r\n\r\n\"coin\";N\r\n".into()),
        ("a.csv", "Gate 7, exported today\n\n event , credit \n coin , 1.0 \n coin , N".into()),
        ("a.csv", "sep=;\revent;note;credit\rcoin;\"a\nb;\";\rcoin;;N\r".into()),
        ("a.txt", utf16("\u{feff}event\tgate.credit\r\ncoin\t1\r\ncoin\tN\r\n")),
        ("a.jsonl", "{\"event\": \"coin\"}\n\n{\"EVENT\": \"coin\", \"credit\": N}\n".into()),
        ("a", "{\"event\":\"coin\"}\r\n{\"event\":\"coin\",\"gate\":{\"credit\":\"N\"}}".into()),
        ("a", "{\"event\":\"coin\",\"credit\":null}\n{\"event\":\"coin\",\"variables\":{\"gate.credit\":N}}".into()),
        ("a", "object|event|active|credit\ngate|coin|Unlocked|\n|Coin|gate.Unlocked|N\n".into()),
    ];
    for (name, log) in forms {
        let place = log.iter().rposition(|&byte| byte == b'N').unwrap();
        let with = |digit| [&log[..place], &[digit], &log[place + 1..]].concat();
        assert_eq!(monitor(GATE, name, with(b'2'), &[]).exits(0).json()["lines"], 2);
        monitor(GATE, name, with(b'3'), &[]).exits(1).says("gate.credit = 2");
    }
}

#[test]
fn a_line_that_cannot_be_read_is_an_error_with_its_number() {
    for (name, log, cause) in [
        ("a.jsonl", "{\"event\": \"coin\"}\n{\"event\": \"co", "no JSON object"),
        ("a.jsonl", "{\"event\": \"coin\"}\n{\"evnt\": \"coin\"}", "did you mean `evnt`"),
        ("a.csv", "event,credit\ncoin,many\n", "a whole number"),
        ("a.csv", "event,credit\ncoin,1,2\n", "3 cells"),
        ("a.csv", "event,credit\n\"coin,1\ncoin,2\n", "never closed"),
        ("a", "coin\ncoin(1)\n", "does not fit"),
        ("a.json", "\n[{\"event\": \"coin\"}]", "one JSON array"),
    ] {
        monitor(GATE, name, log, &[]).stops_at(2, 2).says(cause);
    }
    monitor(STAIRS, "a.csv", "time,event\n01/02/2024 10:00,press\n", &[]).stops_at(2, 2);
}

#[test]
fn no_event_is_taken_for_a_comment_a_title_or_a_header() {
    for name in ["# pressed", "// retry", "event"] {
        let model = GATE.replace("push", &format!("`{name}`"));
        monitor(&model, "a", format!("{name}\ncoin\n"), &[]).stops_at(1, 1);
        monitor(&model, "a", format!("coin\n{name}\n{name}\n"), &[]).stops_at(3, 1);
        monitor(&model, "a.csv", format!("event\ncoin\n{name}\n{name}\n"), &[]).stops_at(4, 1);
    }
    monitor(GATE, "a", "# gate 7\ncoin\n// push\n", &[]).exits(0);
    monitor(GATE, "a.csv", "Gate 7\n1,gate.push\ntime,event\n4,coin\n", &[]).stops_at(2, 2);
    monitor(GATE, "a.csv", "Gate 7\nevent\ncoin\n", &[]).exits(0).says("title above the header");
}

#[test]
fn a_time_that_has_two_readings_is_refused() {
    let log = |first: &str, second: &str| format!("time;event\n{first};press\n{second};hold\n");
    monitor(STAIRS, "a.csv", log("0", "7,000"), &["--time-unit", "ms"]).stops_at(3, 2);
    monitor(STAIRS, "a.csv", log("0,250", "6,25"), &[]).exits(0);
    monitor(STAIRS, "a.csv", log("20240517093000", "20240517093100"), &[]).stops_at(2, 2);
    monitor(STAIRS, "a.csv", log("202405170930", "202405170931"), &[]).stops_at(2, 2);
    monitor(STAIRS, "a.csv", log("202405170930", "202405170931"), &["--time-unit", "ms"]).exits(0);
}

#[test]
fn a_field_that_has_two_readings_is_refused() {
    monitor(GATE, "a.csv", "event,event\npush,coin\n", &[]).stops_at(2, 2).says("twice");
    monitor(GATE, "a", r#"{"event": "push", "Event": "coin"}"#, &[]).stops_at(1, 2);
    monitor(GATE, "a.csv", "id,event,id\n1,coin,2\n", &["--by", "id"]).stops_at(2, 2);
    monitor(STAIRS, "a.csv", "time,event,time\n1,press,2\n", &[]).stops_at(2, 2);
    for name in ["time", "active"] {
        let model = GATE.replace("credit", name);
        monitor(&model, "a.csv", format!("event,{name}\ncoin,3\n"), &[]).stops_at(2, 2);
        let log = |value| format!("event,variables.{name},active[]\ncoin,{value},Unlocked\n");
        monitor(&model, "a.csv", log(3), &[]).stops_at(2, 1);
        monitor(&model, "a.csv", log(1), &[]).exits(0);
    }
}

#[test]
fn a_log_in_which_no_line_matched_is_no_pass() {
    monitor(GATE, "a", "", &[]).exits(2);
    monitor(GATE, "a.csv", "event\n", &[]).exits(2);
    monitor(GATE, "a.csv", "what\ncoin\n", &[]).exits(2).says("no column called `event`");
    monitor(GATE, "a", "boot\n", &["--pattern", r"got (?<event>\w+)"]).exits(2);
    monitor(GATE, "a", "boot\n", &["--allow", "unhandled-event"]).exits(2);
}

#[test]
fn a_pattern_takes_interleaved_runs_from_any_text() {
    let log = "boot\n#1 got coin\n#2 got coin\n#1 got push\nidle\n#2 got push\n#2 got push\n";
    let pattern = ["--pattern", r"#(?<gate>\d+) got (?<event>\w+)"];
    let flags = [&pattern[..], &["--by", "gate"]].concat();
    let report = monitor(GATE, "a", log, &flags).stops_at(7, 1).json();
    assert_eq!(
        [&report["run"], &report["runs"], &report["skipped"]],
        [&json!("2"), &json!(2), &json!(2)]
    );
    monitor(GATE, "a", "#1 got coin\n#2 got push\n", &pattern).exits(0);
    monitor(GATE, "a", "#1 got coin\n#2 got push\n", &flags).stops_at(2, 1);
}

#[test]
fn times_are_held_against_the_timers() {
    let spellings: [fn(u32) -> String; 7] = [
        |seconds| format!("{seconds}"),
        |seconds| format!("{seconds}000ms"),
        |seconds| format!("171593820{seconds}.25"),
        |seconds| format!("171593820{seconds}250"),
        |seconds| format!("2024-05-17T09:30:0{seconds}.5+02:00"),
        |seconds| format!("2024-05-17 09:30:0{seconds}"),
        |seconds| format!("2024-05-17 09:30:0{seconds} -0700"),
    ];
    for time in spellings {
        for (event, at, status) in
            [("hold", 7, 0), ("hold", 8, 1), ("press", 5, 1), ("press", 6, 0)]
        {
            let log = format!("time,event\n{},press\n{},{event}\n", time(1), time(at));
            monitor(STAIRS, "a.csv", log, &[]).exits(status);
        }
    }
    monitor(STAIRS, "a", "press\npress\nhold\n", &[]).exits(0).says("3 lines had no time");
    monitor(STAIRS, "a.csv", "time,event\n9,press\n8,hold\n", &[])
        .stops_at(3, 1)
        .says("lies before");
}

#[test]
fn hidden_steps_lie_between_the_lines() {
    let sketch = "stateDiagram-v2\n[*] --> Idle\nIdle --> Packing : order\nPacking --> Sent\n\
                  Sent --> Idle : paid\nPacking --> Idle : cancel\n";
    monitor(sketch, "a", "order\npaid\norder\ncancel\n", &[]).exits(0);
    monitor(sketch, "a", "order\npaid\ncancel\n", &[]).stops_at(3, 1);
}

#[test]
fn signals_between_objects_are_shown_on_request() {
    let model = "signal go, ping\nmachine A {\n initial -> S\n state S { on go / send ping to B }\n}\n\
                 machine B {\n initial -> S\n state S { on ping / log \"got\" }\n}";
    monitor(model, "a", "go\nping\n", &[]).stops_at(2, 1).says("--observe ping");
    monitor(model, "a", "go\nping\n", &["--observe", "ping"]).exits(0);
    monitor(model, "a", "go\nping\nping\n", &["--observe", "ping"]).stops_at(3, 1);
}

#[test]
fn a_requirement_fails_once_every_run_has_broken_it() {
    let run = monitor(GATE, "a", "coin\ncoin\ncoin\n", &["--check", "never gate.credit == 2"]);
    assert_eq!(run.stops_at(2, 1).json()["broken"], "cli-1");
    let quick = ["--check", "in On leads to in Off within 8s"];
    monitor(STAIRS, "a.csv", "time,event\n0,press\n2,hold\n9,press\n", &quick).exits(0);
    monitor(STAIRS, "a.csv", "time,event\n0,press\n4,hold\n9,press\n", &quick).stops_at(4, 1);
}

#[test]
fn what_was_not_checked_is_refused_or_said_in_the_closing_line() {
    let asked = |requirement| monitor(GATE, "a", "coin\n", &["--check", requirement]);
    for open in ["eventually gate.credit == 3", "ltl G (gate in Locked implies F gate in Unlocked)"]
    {
        asked(open).exits(2).says("a log cannot be held to");
    }
    asked("ltl not F gate.credit == 3").exits(0);
    asked("gate in Unlocked leads to gate in Locked within 5").exits(2).says("no line has a time");

    let model = format!("{STAIRS}check rests: repeatedly in Off\n");
    let run = Folder::with(&[("m", &model), ("a", "press\n")]).run("monitor m a").exits(0);
    let closing =
        "; no line has a time, so no timer or deadline was checked; not checked: `rests`\n";
    assert!(run.stdout.ends_with(closing), "{run}");
}

#[test]
fn time_passes_on_a_line_whose_event_is_passed_over() {
    let flags = ["--allow", "unhandled-event", "--check", "in On leads to in Off within 8s"];
    let log = |end| format!("time,event\n0,press\n3,beat\n4,hold\n{end},beat\n");
    monitor(STAIRS, "a.csv", log(8), &flags).exits(0);
    assert_eq!(monitor(STAIRS, "a.csv", log(9), &flags).stops_at(5, 1).json()["broken"], "cli-1");
}

#[test]
fn too_many_explanations_are_no_verdict() {
    let model =
        "signal go\nmachine M {\n var n: 0..99\n initial -> S\n state S { on go / n = any }\n}";
    monitor(model, "a", "go\n", &["--max-states", "20"]).stops_at(1, 3);
    monitor(model, "a", "go\n", &[]).exits(0);
}

#[test]
fn a_live_stream_is_judged_before_it_ends() {
    let folder = Folder::with(&[("lamp.mmd", LAMP)]);
    let mut child = command(folder.path(), &["monitor", "lamp.mmd", "-"]).spawn().unwrap();
    let mut stream = child.stdin.take().unwrap();
    stream.write_all(b"push\npull\n").unwrap();
    Run::from(child.wait_with_output().unwrap()).exits(1).says("did you mean `push`?");
}

#[test]
fn forgetting_what_was_remembered_loses_no_run() {
    let model = std::fs::read_to_string(repository().join("examples/dishwasher/dishwasher.vsm"));
    // No two lines have the same gap, so that each is worked out and remembered.
    let mut log = "id,time,event\nfirst,0,start\n".to_owned();
    for round in 1..26_000_u64 {
        let time = round * round * 2;
        let opening = if round == 1 { "second,0,start\n" } else { "" };
        log += &format!("{opening}second,{time}ns,open\nsecond,{}ns,close\n", time + 2 * round);
    }
    log += "first,9,drained\nfirst,9,close\n";
    let lines = log.lines().count() as u64;
    monitor(&model.unwrap(), "a.csv", log, &["--by", "id"]).stops_at(lines, 1).says("Rinsing");
}
