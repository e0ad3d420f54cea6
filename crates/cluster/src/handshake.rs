//! Two members prove to each other that they hold the secret, and the same program.
//!
//! | From | Sends |
//! |---|---|
//! | Caller | [`GREETING`], a nonce, and its claim: who it is, and which channel it opens |
//! | Callee | A nonce |
//! | Caller | The proofs of the secret and of the program |
//! | Callee | The same, if the first of these was right; else zeros |
//!
//! A proof is a keyed hash of the sender's role, the claim and both nonces, so it is of no use on any
//! other connection. A stranger learns a nonce, and nothing else.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::Member;

const GREETING: &[u8; 16] = b"veristate peer 1";
/// For each answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Channel {
    Pulse,
    Data,
}

/// A connection to one that holds the secret.
pub(crate) struct Link {
    pub peer: usize,
    pub channel: Channel,
    pub stream: TcpStream,
    /// It has the same program, and the same idea of who is who.
    pub agrees: bool,
}

/// `None` if the callee does not prove that it holds the secret.
pub(crate) fn call(
    member: &Member,
    digest: &[u8; 32],
    mut stream: TcpStream,
    peer: usize,
    channel: Channel,
) -> io::Result<Option<Link>> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let claim = [member.index() as u32, channel as u32].map(u32::to_le_bytes);
    let opening = [GREETING, &nonce()?[..], claim.as_flattened()].concat();
    stream.write_all(&opening)?;
    let transcript = [&opening[..], &read::<32>(&mut stream)?].concat();
    let proofs = |role| proofs(member, digest, peer, &transcript, role);
    stream.write_all(proofs(CALLER).map(|it| *it.as_bytes()).as_flattened())?;
    let agrees = check(&mut stream, proofs(CALLEE))?;
    Ok(agrees.map(|agrees| Link { peer, channel, stream, agrees }))
}

/// `None` for a stranger.
pub(crate) fn answer(
    member: &Member,
    digest: &[u8; 32],
    mut stream: TcpStream,
) -> io::Result<Option<Link>> {
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    if &read(&mut stream)? != GREETING {
        return Ok(None);
    }
    let (theirs, peer, channel) =
        (read::<32>(&mut stream)?, read(&mut stream)?, read(&mut stream)?);
    let ours = nonce()?;
    stream.write_all(&ours)?;
    let transcript = [GREETING, &theirs[..], &peer, &channel, &ours].concat();
    let proofs = |role| proofs(member, digest, member.index(), &transcript, role);
    let Some(agrees) = check(&mut stream, proofs(CALLER))? else {
        stream.write_all(&[0; 64])?;
        return Ok(None);
    };
    stream.write_all(proofs(CALLEE).map(|it| *it.as_bytes()).as_flattened())?;
    let channel = if u32::from_le_bytes(channel) == 0 { Channel::Pulse } else { Channel::Data };
    Ok(Some(Link { peer: u32::from_le_bytes(peer) as usize, channel, stream, agrees }))
}

const CALLER: u8 = 0;
const CALLEE: u8 = 1;

fn proofs(
    member: &Member,
    digest: &[u8; 32],
    callee: usize,
    transcript: &[u8],
    role: u8,
) -> [blake3::Hash; 2] {
    let mut hasher = blake3::Hasher::new_keyed(member.key());
    let of_secret = hasher.update(&[role]).update(transcript).finalize();
    let places = [callee as u64, member.count() as u64].map(u64::to_le_bytes);
    [of_secret, hasher.update(digest).update(places.as_flattened()).finalize()]
}

/// Whether the second proof is right, if the first is. Hashes are compared in constant time.
fn check(stream: &mut TcpStream, [secret, program]: [blake3::Hash; 2]) -> io::Result<Option<bool>> {
    let (of_secret, of_program) = (read::<32>(stream)?, read::<32>(stream)?);
    Ok((secret == of_secret).then_some(program == of_program))
}

fn nonce() -> io::Result<[u8; 32]> {
    let mut nonce = [0; 32];
    getrandom::fill(&mut nonce).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(nonce)
}

fn read<const BYTES: usize>(stream: &mut TcpStream) -> io::Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    stream.read_exact(&mut bytes).map(|()| bytes)
}
