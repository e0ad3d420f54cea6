//! The way to the editor, which the threads share.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use lsp_server::{Message, Notification};
use lsp_types::notification::{Notification as _, PublishDiagnostics, ShowMessage};
use lsp_types::{MessageType, PublishDiagnosticsParams, ShowMessageParams};

pub(super) struct Client<'w>(Mutex<Box<dyn Write + Send + 'w>>);

impl<'w> Client<'w> {
    pub(super) fn new(output: Box<dyn Write + Send + 'w>) -> Self {
        Self(Mutex::new(output))
    }

    pub(super) fn send(&self, message: Message) -> io::Result<()> {
        self.send_if(message, || true)
    }

    /// No other message comes between the test and these diagnostics.
    pub(super) fn publish_if(
        &self,
        params: PublishDiagnosticsParams,
        is_current: impl FnOnce() -> bool,
    ) -> io::Result<()> {
        self.send_if(
            Notification::new(PublishDiagnostics::METHOD.into(), params).into(),
            is_current,
        )
    }

    pub(super) fn warn(&self, message: String) -> io::Result<()> {
        let params = ShowMessageParams { typ: MessageType::WARNING, message };
        self.send(Notification::new(ShowMessage::METHOD.into(), params).into())
    }

    fn send_if(&self, message: Message, is_wanted: impl FnOnce() -> bool) -> io::Result<()> {
        let mut output = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if is_wanted() { message.write(&mut *output) } else { Ok(()) }
    }
}
