//! Heartbeats, and the news that the cluster has ended.
//!
//! Each member writes an empty line to every other each second, and a last line when it leaves. The
//! first ending that a member hears of is the one that it passes on, so all give the same reason.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Member;

const BEAT: Duration = Duration::from_secs(1);
/// A member that says nothing for so long is lost.
const SILENCE: Duration = Duration::from_secs(15);
const LONGEST_LINE: u64 = 1 << 16;

/// How a cluster ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The leader has its report, with this exit status, and perhaps a remark on a member.
    Done(u8, Option<String>),
    /// A member has died, fallen silent or never come.
    Lost(String),
    /// The members do not fit together, or one cannot use what it was given.
    Refused(String),
}

pub(crate) struct Pulse {
    member: Member,
    streams: Mutex<BTreeMap<usize, TcpStream>>,
    ending: OnceLock<Ending>,
    on_ending: Box<dyn Fn() + Send + Sync>,
}

impl Pulse {
    pub fn new(member: &Member, on_ending: Box<dyn Fn() + Send + Sync>) -> Self {
        Self {
            member: member.clone(),
            streams: Mutex::default(),
            ending: OnceLock::new(),
            on_ending,
        }
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending.get().cloned()
    }

    pub fn watches(&self, peer: usize) -> bool {
        self.streams().contains_key(&peer)
    }

    pub fn watch(self: &Arc<Self>, peer: usize, stream: TcpStream) -> io::Result<()> {
        stream.set_read_timeout(Some(SILENCE))?;
        stream.set_write_timeout(Some(BEAT))?;
        self.streams().insert(peer, stream.try_clone()?);
        let (listening, beating) = (self.clone(), self.clone());
        thread::Builder::new().spawn(move || listening.listen(peer, stream))?;
        thread::Builder::new().spawn(move || {
            while beating.streams().get(&peer).is_some_and(|mut it| it.write_all(b"\n").is_ok()) {
                thread::sleep(BEAT);
            }
        })?;
        Ok(())
    }

    fn listen(&self, peer: usize, stream: TcpStream) {
        let mut reader = BufReader::new(stream);
        loop {
            let mut line = String::new();
            match reader.by_ref().take(LONGEST_LINE).read_line(&mut line) {
                Ok(_) if line == "\n" => {}
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut
                    ) =>
                {
                    return self
                        .lose(peer, &format!("has been silent for {} seconds", SILENCE.as_secs()));
                }
                _ => match serde_json::from_str(&line) {
                    Ok(ending) => return self.hear(ending),
                    Err(_) => return self.lose(peer, "has died"),
                },
            }
        }
    }

    pub fn lose(&self, peer: usize, how: &str) {
        self.hear(Ending::Lost(format!("{} {how}", self.member.name(peer))));
    }

    fn hear(&self, ending: Ending) {
        if self.ending.get().is_none() {
            self.leave(ending);
            (self.on_ending)();
        }
    }

    pub fn leave(&self, ending: Ending) -> Ending {
        let ending = self.ending.get_or_init(|| ending);
        let line = serde_json::to_string(ending).expect("an ending is plain data") + "\n";
        // Held to the end, so that no other thread returns from here before all have been told.
        let mut streams = self.streams();
        for mut stream in std::mem::take(&mut *streams).into_values() {
            // One that cannot be told is lost already.
            _ = stream.write_all(line.as_bytes()).and_then(|()| stream.shutdown(Shutdown::Write));
        }
        ending.clone()
    }

    fn streams(&self) -> MutexGuard<'_, BTreeMap<usize, TcpStream>> {
        self.streams.lock().expect("no thread panics while it writes a line")
    }
}
