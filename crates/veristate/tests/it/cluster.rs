//! Searches that several processes share.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::program::{DOOR, Folder, LAMP, Run, command, repository, run};

/// More states than a test waits for.
const ENDLESS: &str = "\
signal a, b
machine M {
  var x: 0..99999 = 0
  var y: 0..99999 = 0
  initial -> S
  state S {
    on a / x = (x + 1) % 100000
    on b [x >= 0] / y = (y + 1) % 100000
  }
}
check apart: never (M.x == 99999 and M.y == 99999)
";

#[test]
fn a_cluster_gives_the_report_of_one_process() {
    for (model, processes) in [
        ("philosophers.vsm -D N=3 -D LEFTY=0", 2),
        ("window-protocol.vsm -D W=2 -D M=2 --no-reduce", 3),
        ("election.vsm -D N=7 --no-reduce", 4),
        ("plant.vsm -D N=2", 3),
    ] {
        let line = format!("check bench/{model} --format json --allow stuck-object");
        let shared = run(&format!("{line} --processes {processes}"));
        assert_eq!(shared.json()["search"]["cluster"]["members"], processes);
        assert_eq!(shared.findings_and_counts(), run(&line).findings_and_counts(), "{model}");
    }
}

#[test]
fn what_a_cluster_cannot_serve_is_refused() {
    let two = format!("```mermaid\n{LAMP}```\n\n```mermaid\n{LAMP}```\n");
    let folder =
        Folder::with(&[("two.md", &two), ("door.vsm", DOOR), ("secret", "s"), ("blank", "\n")]);
    folder.run("check two.md --processes 2").exits(2).says("pick one with `--diagram`");
    folder.run("check two.md --processes 2 --diagram 2").exits(0);
    folder.run("check . --processes 2").exits(2).says("one file at a time");
    folder.run("check door.vsm --processes 2 --engine reference").exits(2).says("`--engine`");
    for (hosts, secret, words) in [
        ("a:1\nb c\n", "secret", "hosts:2: `b c` is no address"),
        ("\u{feff}A # first\r\n\r\na:4477\r\n", "secret", "hosts:3: `a:4477` stands twice"),
        ("127.0.0.1\n", "secret", "no member 1"),
        ("127.0.0.1\n", "blank", "is empty"),
    ] {
        folder.write("hosts", hosts);
        folder
            .run(&format!("check door.vsm --hosts hosts --process 1 --secret {secret}"))
            .exits(2)
            .says(words);
    }
}

#[test]
fn a_member_that_runs_out_of_memory_is_named() {
    let cluster = Hosts::on_loopback(2, ENDLESS);
    let members = [cluster.start(0, ""), cluster.start(1, "--memory 1M")];
    for member in members {
        ended(member).exits(3).says(&format!("{} reached its memory limit", cluster.name(1)));
    }
}

#[test]
fn members_join_in_any_order_and_past_strangers() {
    let cluster = Hosts::on_loopback(3, DOOR);
    let first = cluster.start(0, "");
    let _silent = cluster.call(0);
    for garbage in [&b"GET / HTTP/1.1\r\n\r\n"[..], &[b"veristate peer 1", &[7; 200][..]].concat()]
    {
        cluster.call(0).write_all(garbage).unwrap();
    }
    cluster.folder.write("other", "another secret");
    // It takes the last place, which nobody calls: a member that called it would give up.
    let stranger = cluster.folder.run("check model.vsm --hosts hosts --process 2 --secret other");
    stranger.exits(2).says("does not hold the same secret");

    let last = cluster.start(2, "");
    ended(cluster.start(1, "")).exits(1).says("member 0 has the report");
    ended(last).exits(1);
    ended(first).exits(1).says("deadlock").says("on 3 members");
}

#[test]
fn members_with_different_programs_search_nothing() {
    let cluster = Hosts::on_loopback(2, DOOR);
    for member in [cluster.start(0, ""), cluster.start(1, "--allow deadlock")] {
        ended(member).exits(2).says("differ in their model, options");
    }
}

#[test]
fn a_member_that_never_comes_is_named() {
    let cluster = Hosts::on_loopback(2, DOOR);
    let words = format!("{} has not joined", cluster.name(1));
    ended(cluster.start(0, "--timeout 0.2")).exits(3).says(&words);
}

#[test]
fn a_member_that_dies_ends_the_others() {
    let cluster = Hosts::on_loopback(3, ENDLESS);
    let [first, mut second, third] = cluster.start_searching();
    second.kill().and_then(|()| second.wait()).unwrap();
    for member in [first, third] {
        let run = ended(member).exits(3).says(&format!("{} has died", cluster.name(1)));
        assert!(!run.stdout.contains("grows"), "{run}");
    }
}

#[test]
#[ignore = "waits for a heartbeat, and needs `kill`"]
fn a_member_that_hangs_ends_the_others() {
    let cluster = Hosts::on_loopback(3, ENDLESS);
    let [mut first, second, third] = cluster.start_searching();
    succeed(&format!("kill -STOP {}", first.id()));
    let others = [second, third].map(ended);
    first.kill().and_then(|()| first.wait()).unwrap();
    for member in others {
        member.exits(3).says(&format!("{} has been silent", cluster.name(0)));
    }
}

#[test]
#[ignore = "needs `ip`, and the right to make network namespaces"]
fn a_link_that_is_cut_ends_both_sides() {
    struct Namespace(String);
    impl Drop for Namespace {
        fn drop(&mut self) {
            _ = Command::new("ip").args(["netns", "delete", &self.0]).status();
        }
    }
    let spaces = [0, 1].map(|side| Namespace(format!("veristate-{}-{side}", std::process::id())));
    let [Namespace(left), Namespace(right)] = &spaces;
    spaces.iter().for_each(|it| succeed(&format!("ip netns add {}", it.0)));
    succeed(&format!("ip link add wire netns {left} type veth peer name wire netns {right}"));
    for (side, Namespace(space)) in (1..).zip(&spaces) {
        succeed(&format!("ip -n {space} address add 192.0.2.{side}/24 dev wire"));
        succeed(&format!("ip -n {space} link set wire up"));
    }
    let hosts = ["192.0.2.1:4477", "192.0.2.2:4477"].map(str::to_owned).into();
    let mut cluster =
        Hosts::new(hosts, &std::fs::read_to_string(repository().join("bench/plant.vsm")).unwrap());
    cluster.namespaces = vec![left.clone(), right.clone()];
    let [first, second] =
        [0, 1].map(|it| cluster.start(it, "-D N=3 --no-reduce --allow stuck-object"));
    ended(first).exits(0).says("27,594 states on 2 members");
    ended(second).exits(0);

    cluster.folder.write("model.vsm", ENDLESS);
    let [first, second] = cluster.start_searching();
    succeed(&format!("ip -n {left} link set wire down"));
    ended(first).exits(3).says(&format!("{} has been silent", cluster.name(1)));
    ended(second).exits(3).says(&format!("{} has been silent", cluster.name(0)));
}

struct Hosts {
    folder: Folder,
    addresses: Vec<String>,
    /// For each member, if they are not to run in ours.
    namespaces: Vec<String>,
}

impl Hosts {
    fn new(addresses: Vec<String>, model: &str) -> Self {
        let files =
            [("model.vsm", model), ("hosts", &addresses.join("\n")), ("secret", "a secret\n")];
        Self { folder: Folder::with(&files), addresses, namespaces: Vec::new() }
    }

    fn on_loopback(members: usize, model: &str) -> Self {
        let free = Vec::from_iter((0..members).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
        Self::new(free.iter().map(|it| it.local_addr().unwrap().to_string()).collect(), model)
    }

    fn name(&self, member: usize) -> String {
        format!("member {member} ({})", self.addresses[member])
    }

    fn start(&self, member: usize, flags: &str) -> Child {
        let line =
            format!("check model.vsm --hosts hosts --secret secret --process {member} {flags}");
        let mut veristate = command(self.folder.path(), &Vec::from_iter(line.split_whitespace()));
        let Some(namespace) = self.namespaces.get(member) else {
            return veristate.spawn().unwrap();
        };
        let mut ip = Command::new("ip");
        ip.args(["netns", "exec", namespace])
            .arg(veristate.get_program())
            .args(veristate.get_args());
        let piped = std::process::Stdio::piped;
        ip.current_dir(self.folder.path()).stdout(piped()).stderr(piped()).spawn().unwrap()
    }

    /// Returns once the search is under way, which its first checkpoint shows.
    fn start_searching<const MEMBERS: usize>(&self) -> [Child; MEMBERS] {
        let flags = "--no-reduce --timeout 2min --checkpoint saved --checkpoint-every 1h";
        let members = std::array::from_fn(|member| self.start(member, flags));
        let saved =
            |member| self.folder.path().join(format!("saved/member-{member}.level-0.checkpoint"));
        eventually(|| (0..MEMBERS).all(|member| saved(member).exists()).then_some(()));
        members
    }

    fn call(&self, member: usize) -> TcpStream {
        eventually(|| TcpStream::connect(&self.addresses[member]).ok())
    }
}

fn ended(mut member: Child) -> Run {
    eventually(|| member.try_wait().unwrap());
    member.wait_with_output().unwrap().into()
}

/// The 30 seconds are those in which a cluster has to end.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        match attempt() {
            Some(result) => return result,
            None => assert!(Instant::now() < deadline, "it did not happen"),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn succeed(line: &str) {
    assert!(Command::new("sh").args(["-c", line]).status().unwrap().success(), "{line}");
}
