//! Members may start in any order: each calls those before it until they answer, and answers those
//! after it. Once all are there the port is closed.

use std::collections::{BTreeMap, VecDeque};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Weak, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::handshake::{self, Channel, Link};
use crate::pulse::Pulse;
use crate::{Ending, Member};

const POLL: Duration = Duration::from_millis(2);
const RETRY: Duration = Duration::from_millis(100);
/// Past so many callers that have yet to prove anything, the oldest is turned away.
const MOST_CALLERS: usize = 128;

/// What the threads that make connections share. They give up once it is dropped.
struct Joining {
    member: Member,
    digest: [u8; 32],
    links: mpsc::Sender<Result<Link, Ending>>,
}

/// For each other member, the connection for data. Heartbeats begin as soon as their connection stands.
pub(crate) fn connect(
    member: &Member,
    digest: [u8; 32],
    pulse: &Arc<Pulse>,
    deadline: Instant,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Vec<Option<TcpStream>>, Ending> {
    let own = member.name(member.index());
    let failed = |error: std::io::Error| Ending::Lost(format!("{own} cannot listen: {error}"));
    let listener = member.take_listener();
    let listener =
        listener.ok_or_else(|| Ending::Refused(format!("{own} has served a search already")))?;
    listener.set_nonblocking(true).map_err(failed)?;
    let (sender, links) = mpsc::channel();
    let joining = Arc::new(Joining { member: member.clone(), digest, links: sender });
    for peer in 0..member.index() {
        let joining = Arc::downgrade(&joining);
        thread::spawn(move || call(&joining, peer));
    }

    let (mut callers, mut streams) = (VecDeque::new(), BTreeMap::new());
    let others = || (0..member.count()).filter(|&it| it != member.index());
    while let Some(missing) = others().find(|&it| !streams.contains_key(&it) || !pulse.watches(it))
    {
        if let Some(ending) = pulse.ending() {
            return Err(ending);
        } else if is_cancelled() || Instant::now() > deadline {
            return Err(Ending::Lost(format!("{} has not joined", member.name(missing))));
        }
        accept(&listener, &joining, &mut callers);
        let Ok(link) = links.recv_timeout(POLL) else { continue };
        let Link { peer, channel, stream, agrees } = link?;
        if !agrees || !others().any(|it| it == peer) {
            return Err(Ending::Refused(format!(
                "member {peer} and {own} differ in their model, options, hosts or version of veristate"
            )));
        }
        match channel {
            Channel::Pulse => pulse.watch(peer, stream).map_err(failed)?,
            Channel::Data => _ = streams.entry(peer).or_insert(stream),
        }
    }
    Ok((0..member.count()).map(|peer| streams.remove(&peer)).collect())
}

/// Gives each new caller a thread, so that a silent one holds nobody up.
fn accept(
    listener: &TcpListener,
    joining: &Arc<Joining>,
    callers: &mut VecDeque<(TcpStream, thread::JoinHandle<()>)>,
) {
    for stream in listener.incoming().take(MOST_CALLERS).map_while(Result::ok) {
        callers.retain(|(_, thread)| !thread.is_finished());
        if callers.len() == MOST_CALLERS {
            callers.pop_front().map(|(oldest, _)| oldest.shutdown(Shutdown::Both));
        }
        let Ok(copy) = stream.try_clone() else { continue };
        let (member, digest, links) =
            (joining.member.clone(), joining.digest, joining.links.clone());
        let answer = move || {
            let hang_up = stream.try_clone();
            match handshake::answer(&member, &digest, stream) {
                Ok(Some(link)) => _ = links.send(Ok(link)),
                _ => _ = hang_up.and_then(|it| it.shutdown(Shutdown::Both)),
            }
        };
        callers.extend(thread::Builder::new().spawn(answer).map(|thread| (copy, thread)));
    }
}

fn call(joining: &Weak<Joining>, peer: usize) {
    for channel in [Channel::Pulse, Channel::Data] {
        loop {
            let Some(joining) = joining.upgrade() else { return };
            let Joining { member, digest, links } = &*joining;
            let reach = |address| TcpStream::connect_timeout(&address, handshake::PATIENCE).ok();
            let stream = member.addresses(peer).ok().and_then(|mut all| all.find_map(reach));
            if let Some(Ok(link)) =
                stream.map(|it| handshake::call(member, digest, it, peer, channel))
            {
                let differs = || {
                    Ending::Refused(format!("{} does not hold the same secret", member.name(peer)))
                };
                _ = links.send(link.ok_or_else(differs));
                break;
            }
            drop(joining);
            thread::sleep(RETRY);
        }
    }
}
