//! The workbench's server, over plain HTTP. `browser.rs` tests its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use crate::program::{DOOR, Folder, command, repository};

struct Server {
    child: Child,
    address: SocketAddr,
    token: String,
}

impl Server {
    fn start(folder: &Folder, file: &str) -> Self {
        Self::start_with(folder, &["serve", file])
    }

    fn start_with(folder: &Folder, arguments: &[&str]) -> Self {
        let mut child = command(folder.path(), arguments).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (address, token) = url.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { child, address: address.parse().unwrap(), token: token.to_owned() }
    }

    /// The status and the body.
    fn request(&self, start: &str, host: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(self.address).unwrap();
        let headers = format!(
            "Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {}",
            body.len()
        );
        let request = format!("{start} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn ask(&self, route: &str, body: &Value) -> Result<Value, String> {
        let start = format!("{route}?token={}", self.token);
        let body = if body.is_null() { String::new() } else { body.to_string() };
        match self.request(&start, &self.address.to_string(), &body) {
            (200, body) => Ok(serde_json::from_str(&body).unwrap()),
            (_, why) => Err(why),
        }
    }

    /// The first findings that are as `wanted` and final.
    fn findings(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        for _ in 0..1200 {
            let is_idle = self.ask("GET /status", &Value::Null).unwrap()["search"].is_null();
            match self.ask("GET /findings", &Value::Null) {
                Ok(findings) if is_idle && wanted(&findings) => return findings,
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
        panic!("the findings never came: {:?}", self.ask("GET /findings", &Value::Null));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn it_answers_only_on_loopback_with_the_token_and_its_own_host() {
    let folder = Folder::with(&[("door.vsm", DOOR), ("diary.txt", "private")]);
    let server = Server::start(&folder, "door.vsm");
    let (own, port, token) = (server.address.to_string(), server.address.port(), &server.token);
    assert!(server.address.ip().is_loopback());
    assert_ne!(*token, Server::start(&folder, "door.vsm").token);
    let status = |start: &str, host: &str| server.request(start, host, "").0;
    assert_eq!(status(&format!("GET /?token={token}"), &own), 200);
    assert_eq!(status(&format!("GET /?token={token}"), &format!("localhost:{port}")), 200);
    for route in
        ["GET /", "GET /status", "GET /findings", "POST /check", "POST /cancel", "POST /simulation"]
    {
        assert_eq!(status(route, &own), 403);
        assert_eq!(status(&format!("{route}?token={}", &token[1..]), &own), 403);
        assert_eq!(
            status(&format!("{route}?token={token}"), &format!("other.invalid:{port}")),
            403
        );
        assert_eq!(status(&format!("{route}?token={token}"), "127.0.0.1"), 403);
    }
    for path in ["/diary.txt", "/door.vsm", "/status/../diary.txt"] {
        assert_eq!(status(&format!("GET {path}?token={token}"), &own), 404);
    }
}

#[test]
fn a_file_that_is_not_there_is_refused() {
    Folder::with(&[]).run("serve door.vsm").exits(2).says("cannot read `door.vsm`");
    Folder::with(&[]).run("serve .").exits(2).says("it is not a file");
}

#[test]
fn saving_an_imported_file_checks_again() {
    let folder = Folder::with(&[("main.vsm", "import \"door.vsm\""), ("door.vsm", DOOR)]);
    let server = Server::start(&folder, "main.vsm");
    server.findings(|it| it["file"]["verdict"] == "fail");
    folder.write("new", DOOR.replace("state Jammed", "idle state Jammed"));
    std::fs::rename(folder.path().join("new"), folder.path().join("door.vsm")).unwrap();
    server.findings(|it| it["file"]["verdict"] == "pass");
}

#[test]
fn every_condition_of_the_menus_can_be_asked() {
    let model = "enum Colour { Red, Green }\nsignal `go on`, take(n: 0..1)\nvar total: 0..99\n\
        machine M {\n var seen: [bool; 2]\n var colour: Colour\n initial -> `Both at once`\n final End\n \
        state `Both at once` {\n region L {\n initial -> Idle\n state Idle\n }\n region R {\n initial -> Idle\n state Idle\n }\n }\n \
        `Both at once` -> End : `go on`, take\n}\nobject m[i: 2] = M";
    let sketch = "stateDiagram-v2\n [*] --> A\n A --> B : the user's turn\n B --> C\n C --> [*]";
    let folder = Folder::with(&[("a.vsm", model), ("my sketch.mmd", sketch)]);
    for (file, prefix, count) in [("a.vsm", "", 28), ("my sketch.mmd", "%% veristate: ", 6)] {
        let server = Server::start(&folder, file);
        let vocabulary = &server.findings(|_| true)["vocabularies"][0];
        let groups = vocabulary["groups"].as_array().unwrap().iter();
        let conditions = groups.flat_map(|it| it["conditions"].as_array().unwrap());
        let conditions: Vec<&str> = conditions.map(|it| it.as_str().unwrap()).collect();
        assert_eq!(
            (vocabulary["prefix"].as_str(), conditions.len()),
            (Some(prefix), count),
            "{conditions:?}"
        );
        let question =
            |text: &str| server.ask("POST /sentence", &json!({"diagram": 0, "requirement": text}));
        question(&format!("never not {}", conditions.join(" or not "))).unwrap();
        assert!(question("never in Nowhere").is_err());
    }
}

#[test]
fn a_simulation_goes_on_from_the_end_of_each_run_with_calls_and_scenarios() {
    let model = repository().join("examples/withdrawal/withdrawal.vsm");
    let folder = Folder::with(&[]);
    let server = Server::start_with(&folder, &["serve", model.to_str().unwrap(), "-D", "BUG=2"]);
    let findings = server.findings(|_| true);
    let results = findings["file"]["diagrams"][0]["results"].as_array().unwrap().iter();
    let runs = Vec::from_iter(
        results.filter_map(|it| Some((&it["index"], it["run"]["steps"].as_array()?))),
    );
    assert!(runs.len() >= 3);
    for (result, steps) in runs {
        let origin = json!({"ofTrial": false, "result": result, "steps": steps.len() - 1});
        let request =
            json!({"revision": findings["revision"], "diagram": 0, "origin": origin, "moves": []});
        assert_eq!(server.ask("POST /simulation", &request).unwrap()["run"]["steps"], json!(steps));
    }
}

#[test]
fn a_simulation_goes_on_from_a_timed_run_and_refuses_what_cannot_be() {
    let model = "signal lid\nmachine Egg {\n initial -> Raw\n state Raw\n state Soft\n state Hard\n \
                 Raw -> Soft : after(4)\n Soft -> Hard : after(3)\n Soft -> Raw : lid\n}";
    let folder = Folder::with(&[("egg.vsm", model)]);
    let server = Server::start(&folder, "egg.vsm");
    let findings = server.findings(|_| true);
    let result = &findings["file"]["diagrams"][0]["results"][0];
    assert_eq!(result["id"], "deadlock");
    let simulate = |revision: &Value, moves: Value| {
        let origin = json!({"ofTrial": false, "result": result["index"], "steps": 1});
        server.ask(
            "POST /simulation",
            &json!({"revision": revision, "diagram": 0, "origin": origin, "moves": moves}),
        )
    };
    let position = simulate(&findings["revision"], json!([{"wait": "2"}, {"take": 0}])).unwrap();
    let last = &position["run"]["steps"][2];
    assert_eq!((&last["event"], &last["time"]), (&json!("lid"), &json!("6")));
    assert!(
        simulate(&findings["revision"], json!([{"wait": "4"}]))
            .unwrap_err()
            .contains("at the latest")
    );
    assert!(
        simulate(&findings["revision"], json!([{"take": 9}])).unwrap_err().contains("no such step")
    );
    assert!(simulate(&json!(0), json!([])).unwrap_err().contains("checked again"));
}
