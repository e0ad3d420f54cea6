//! A file in the browser: checked on every save, simulated by hand, and asked new requirements.

mod checker;
mod questions;
mod server;
mod simulation;
mod watch;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use self::checker::Checker;
use self::server::Access;
use crate::Options;

/// A web server for one file. It listens on the loopback address alone.
pub struct Workbench {
    listener: TcpListener,
    access: Access,
    checker: Arc<Checker>,
}

impl Workbench {
    /// Listens on `port`, or on any free one if that is 0. Every request has to show `token`, so
    /// make it of letters and digits that cannot be guessed.
    ///
    /// # Errors
    /// If `path` is no file, or the port cannot be had.
    pub fn open(
        path: impl AsRef<Path>,
        options: &Options,
        port: u16,
        token: &str,
    ) -> io::Result<Self> {
        let path = path.as_ref();
        let explained = |what: String| {
            move |error: io::Error| io::Error::new(error.kind(), format!("{what}: {error}"))
        };
        let unreadable = explained(format!("cannot read `{}`", path.display()));
        let is_file = |it: std::fs::Metadata| {
            it.is_file().then_some(()).ok_or(io::Error::other("it is not a file"))
        };
        path.metadata().and_then(is_file).map_err(unreadable)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = listener.map_err(explained(format!("cannot listen on port {port}")))?;
        let access = Access { address: listener.local_addr()?, token: token.to_owned() };
        Ok(Self { listener, access, checker: Arc::new(Checker::new(path, options)) })
    }

    /// The address to open in a browser, with the token in it.
    pub fn url(&self) -> String {
        format!("http://{}/?token={}", self.access.address, self.access.token)
    }

    /// Serves for as long as the process runs.
    ///
    /// # Errors
    /// If the system refuses a thread or the socket.
    pub fn run(self) -> io::Result<()> {
        let (worker, checker) = (self.checker.clone(), self.checker.clone());
        let mut watcher = watch::Watcher::of(&checker.files());
        std::thread::Builder::new().spawn(move || worker.work())?;
        std::thread::Builder::new().spawn(move || {
            loop {
                watcher.wait_for_change(|| checker.files());
                checker.check_file();
            }
        })?;
        server::run(self.listener, self.access, self.checker)
    }
}
