//! `veristate lsp`, driven as an editor drives it.

mod diagnostics;
mod names;
mod neovim;

use std::collections::VecDeque;
use std::io::BufReader;
use std::process::{Child, ChildStdout};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::program::{Folder, command};

struct Editor {
    folder: Folder,
    server: Child,
    output: BufReader<ChildStdout>,
    published: VecDeque<Value>,
    /// Of the last request, and of the last text.
    number: i32,
}

impl Editor {
    fn with(files: &[(&str, &str)], flags: &[&str]) -> Self {
        let folder = Folder::with(files);
        let mut server = command(folder.path(), &[&["lsp"], flags].concat()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { folder, server, output, published: VecDeque::new(), number: 0 };
        editor.request("initialize", json!({"capabilities": {}})).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        let folder = self.folder.path().canonicalize().unwrap().display().to_string();
        let path = folder.trim_start_matches(r"\\?\").trim_start_matches('/').replace('\\', "/");
        format!("file:///{path}/{}", name.replace(' ', "%20").replace('é', "%C3%A9"))
    }

    fn open(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "languageId": "", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    fn change(&mut self, name: &str, text: &str) {
        self.number += 1;
        let document = json!({"uri": self.uri(name), "version": self.number});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
    }

    fn tell(&mut self, method: &str, name: &str) {
        self.notify(
            &format!("textDocument/{method}"),
            json!({"textDocument": {"uri": self.uri(name)}}),
        );
    }

    /// A request about a position, with the fields that any of them needs.
    fn ask(
        &mut self,
        method: &str,
        name: &str,
        position: Value,
        new_name: &str,
    ) -> Result<Value, String> {
        let params = json!({
            "textDocument": {"uri": self.uri(name)},
            "position": position,
            "context": {"includeDeclaration": true, "triggerKind": 1},
            "newName": new_name,
        });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The next that are published for the file.
    fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        loop {
            if let Some(at) = self.published.iter().position(|it| it["uri"] == uri) {
                return self.published.remove(at).unwrap()["diagnostics"]
                    .as_array()
                    .unwrap()
                    .clone();
            }
            self.receive();
        }
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.number += 1;
        self.send(Request::new(self.number.into(), method.to_owned(), params).into());
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    /// Gives a response, and keeps a notification.
    fn receive(&mut self) -> Option<Result<Value, String>> {
        match Message::read(&mut self.output).unwrap().expect("the server goes on") {
            Message::Response(it) => {
                return Some(it.response_result.map_err(|error| error.message));
            }
            Message::Notification(it) => self.published.push_back(it.params),
            Message::Request(it) => panic!("the server asks {it:?}"),
        }
        None
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// The position after `text`.
fn end_of(text: &str) -> Value {
    let last = text.rsplit('\n').next().unwrap();
    json!({"line": text.matches('\n').count(), "character": last.encode_utf16().count()})
}

/// The position of the `|` in `marked`, which without it is a part of `text`.
fn at(text: &str, marked: &str) -> Value {
    let start = text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("{marked}"));
    end_of(&text[..start + marked.find('|').unwrap()])
}

#[test]
fn it_ends_as_the_protocol_says() {
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        let mut editor = Editor::with(&[], &["--stdio"]);
        assert!(editor.request("workspace/symbol", json!({})).unwrap_err().contains("not offered"));
        assert!(
            editor.request("textDocument/hover", json!({})).unwrap_err().contains("missing field")
        );
        if shuts_down {
            assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
        }
        editor.notify("exit", Value::Null);
        assert_eq!(editor.server.wait().unwrap().code(), Some(status));
    }
}

/// `LSP_STRIDE=1` tries every character.
#[test]
fn a_half_typed_file_gets_answers() {
    let stride = std::env::var("LSP_STRIDE").map_or(131, |it| it.parse().unwrap());
    let example =
        |name| std::fs::read_to_string(crate::program::repository().join("examples").join(name));
    let examples =
        ["atm.vsm", "player.puml", "redial.mmd", "order.md"].map(|it| (it, example(it).unwrap()));
    let mut editor = Editor::with(&[], &[]);
    for (name, whole) in examples.into_iter().chain([("names.vsm", names::MODEL.to_owned())]) {
        editor.open(name, "");
        editor.diagnostics(name);
        for (cut, _) in whole.char_indices().step_by(stride) {
            let (typed, rest) = whole.split_at(cut);
            for text in [typed, &format!("{typed}{}", rest.trim_start_matches(|it| it != '\n'))] {
                editor.change(name, text);
                let said = json!(editor.diagnostics(name)).to_string();
                assert!(!said.contains("internal error"), "{said} of\n{text}");
                for method in ["completion", "hover", "references", "documentSymbol", "rename"] {
                    let refusal =
                        editor.ask(method, name, end_of(typed), "x").err().unwrap_or_default();
                    assert!(
                        refusal.is_empty() || method == "rename",
                        "{method}: {refusal} of\n{text}"
                    );
                    assert!(!refusal.contains("internal error"), "{refusal} of\n{text}");
                }
            }
        }
    }
}
