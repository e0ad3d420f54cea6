//! The language server.
//!
//! One thread reads the editor's messages, keeps the `workspace` and answers requests. Each answer
//! reads its `model` anew. Two more threads do the `checking`, so that no request waits for a search.

mod checking;
mod client;
mod completion;
mod diagnostics;
mod lines;
mod model;
mod navigation;
mod places;
mod rename;
mod uri;
mod workspace;

use std::io::{self, BufRead, Write};
use std::thread;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DidSaveTextDocumentParams, Uri,
};
use serde_json::{Value, from_value, json};

use self::checking::Checking;
use self::client::Client;
use self::workspace::Workspace;
use crate::Options;
use crate::guard::guarded;

const TIMEOUT: Duration = Duration::from_secs(10);
const MEMORY: u64 = 1 << 30;

/// Serves an editor by the Language Server Protocol, until it says `exit` or `input` ends. Unless
/// `options` set limits, a search gets ten seconds, a gibibyte and half of the cores.
///
/// # Errors
/// If a stream fails or holds something other than messages, or the editor leaves without `shutdown`.
pub fn language_server(
    mut input: impl BufRead,
    output: impl Write + Send,
    options: &Options,
) -> io::Result<()> {
    let options = &Options {
        timeout: options.timeout.or(Some(TIMEOUT)),
        memory: options.memory.or(Some(options.memory_limit().map_or(MEMORY, |it| it.min(MEMORY)))),
        threads: options.threads.or(options.thread_count().div_ceil(2).try_into().ok()),
        ..options.clone()
    };
    let client = &Client::new(Box::new(output));
    thread::scope(|scope| {
        let checking = Checking::start(scope, client, options)?;
        let workspace = Workspace::default();
        let mut server = Server { client, options, workspace, checking, phase: Phase::Unborn };
        while let Some(message) = Message::read(&mut input)? {
            match message {
                Message::Request(request) => client.send(server.answer(request).into())?,
                Message::Notification(notification) if notification.method == "exit" => break,
                Message::Notification(notification) => server.hear(notification)?,
                Message::Response(_) => {}
            }
        }
        match server.phase {
            Phase::ShutDown => Ok(()),
            _ => Err(io::Error::other("the editor left without `shutdown`")),
        }
    })
}

struct Server<'a, 'w> {
    client: &'a Client<'w>,
    options: &'a Options,
    workspace: Workspace,
    checking: Checking,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Unborn,
    Serving,
    ShutDown,
}

/// What a request is answered with, or else what the user is told.
type Answer<R> = Result<<R as asked::Request>::Result, String>;

impl Server<'_, '_> {
    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let refuse = |code, words: &str| Err((code, words.to_owned()));
        let outcome = match (self.phase, method.as_str()) {
            (Phase::Unborn, asked::Initialize::METHOD) => {
                self.phase = Phase::Serving;
                Ok(capabilities())
            }
            (Phase::Unborn, _) => {
                refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (_, asked::Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, asked::HoverRequest::METHOD) => {
                self.by::<asked::HoverRequest>(params, navigation::hover)
            }
            (_, asked::GotoDefinition::METHOD) => {
                self.by::<asked::GotoDefinition>(params, navigation::definition)
            }
            (_, asked::References::METHOD) => {
                self.by::<asked::References>(params, navigation::references)
            }
            (_, asked::DocumentSymbolRequest::METHOD) => {
                self.by::<asked::DocumentSymbolRequest>(params, navigation::outline)
            }
            (_, asked::Completion::METHOD) => {
                self.by::<asked::Completion>(params, completion::complete)
            }
            (_, asked::PrepareRenameRequest::METHOD) => {
                self.by::<asked::PrepareRenameRequest>(params, rename::prepare)
            }
            (_, asked::Rename::METHOD) => self.by::<asked::Rename>(params, rename::rename),
            _ => refuse(ErrorCode::MethodNotFound, &format!("`{method}` is not offered")),
        };
        match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn by<R: asked::Request>(
        &self,
        params: Value,
        handler: fn(&Workspace, &Options, R::Params) -> Answer<R>,
    ) -> Result<Value, (ErrorCode, String)> {
        let params = from_value(params).map_err(|it| (ErrorCode::InvalidParams, it.to_string()))?;
        let (workspace, options) = (&self.workspace, self.options);
        match guarded(R::METHOD, || handler(workspace, options, params).map(|it| json!(it))) {
            Ok(answer) => answer.map_err(|message| (ErrorCode::RequestFailed, message)),
            Err(report) => Err((ErrorCode::InternalError, report.to_string())),
        }
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }
        match self.follow(&method, params) {
            Ok(Some((uri, searches))) => self.checking.renew(&self.workspace, &uri, searches),
            Ok(None) => {}
            // A file that is passed over in silence would seem to have no findings.
            Err(error) => self.client.warn(format!("veristate cannot read `{method}`: {error}"))?,
        }
        Ok(())
    }

    /// Gives the file that has to be checked again, and whether by a search.
    fn follow(&mut self, method: &str, params: Value) -> serde_json::Result<Option<(Uri, bool)>> {
        Ok(Some(match method {
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document } = from_value(params)?;
                self.workspace.open(&text_document);
                (text_document.uri, true)
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, content_changes } =
                    from_value(params)?;
                self.workspace.change(&text_document, content_changes);
                (text_document.uri, false)
            }
            "textDocument/didSave" => {
                (from_value::<DidSaveTextDocumentParams>(params)?.text_document.uri, true)
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document } = from_value(params)?;
                self.workspace.close(&text_document.uri);
                (text_document.uri, true)
            }
            _ => return Ok(None),
        }))
    }
}

fn capabilities() -> Value {
    json!({
        "serverInfo": {"name": "veristate", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": 1, "save": {"includeText": false}},
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentSymbolProvider": true,
            "completionProvider": {"triggerCharacters": ["."]},
            "renameProvider": {"prepareProvider": true},
        },
    })
}
