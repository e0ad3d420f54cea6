//! A connection as timely sees it.
//!
//! timely panics when a connection fails, and takes its worker along. So it is never told: a failed
//! write seems to succeed, and a failed read waits until the worker is gone and then ends its thread.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;

use crate::pulse::Pulse;

/// A member that has closed a connection has so long to say why.
const GRACE: Duration = Duration::from_secs(2);

/// What the connections of one member share.
pub(crate) struct Wiring {
    pub pulse: Arc<Pulse>,
    pub bytes_sent: AtomicU64,
    pub worker_gone: OnceLock<()>,
}

pub(crate) struct Wire {
    pub stream: TcpStream,
    pub peer: usize,
    pub wiring: Arc<Wiring>,
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.stream.read(buffer) {
                Ok(count @ 1..) => return Ok(count),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
        std::thread::sleep(GRACE);
        self.wiring.pulse.lose(self.peer, "has lost its connection");
        self.wiring.worker_gone.wait();
        // Unlike a panic, this prints nothing.
        std::panic::resume_unwind(Box::new(()))
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.stream.write_all(bytes).is_err() {
            // The reader then fails too, and reports it.
            _ = self.stream.shutdown(Shutdown::Both);
        }
        self.wiring.bytes_sent.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Wire {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self { stream: self.stream.try_clone()?, peer: self.peer, wiring: self.wiring.clone() })
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.stream.set_read_timeout(None)?;
        self.stream.set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        _ = self.stream.shutdown(how);
        Ok(())
    }
}
