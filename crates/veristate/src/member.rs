//! A place in a cluster, from the files that describe it or on this machine.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::time::Duration;

use veristate_read::files::{DiskFiles, Files, Refusal, decode};

use crate::{Remark, Report};

const DEFAULT_PORT: u16 = 4477;
const MOST_MEMBERS: usize = 256;
const MOST_BYTES: u64 = 1 << 20;

/// One of the processes that share a search. It serves one check of one diagram.
///
/// The first member gets the usual report. Each other gets one with the first one's verdict, and no
/// results. If a member is lost, the others' [`Monitor`](crate::Monitor)s are cancelled.
#[derive(Clone, Debug)]
pub struct Member {
    pub(crate) place: veristate_cluster::Member,
    /// How long to wait for the others.
    pub(crate) patience: Duration,
}

impl Member {
    /// The member at `index` of `hosts`, each a `HOST:PORT`, which answers on `listener`. It calls
    /// only those before it, so a later host may be any name.
    ///
    /// # Panics
    /// If there is no such host.
    pub fn new(
        hosts: Vec<String>,
        index: usize,
        secret: &[u8],
        listener: TcpListener,
        patience: Duration,
    ) -> Self {
        Self { place: veristate_cluster::Member::new(hosts, index, secret, listener), patience }
    }

    /// Opens the port of the member at `index` of a file of hosts, which has one on each line.
    ///
    /// # Errors
    /// If a file cannot be read or understood, or the port cannot be opened.
    pub fn from_files(hosts: &Path, index: usize, secret: &Path) -> Result<Self, Box<Report>> {
        let invalid =
            |path: &Path, remark| Box::new(Report::invalid(path.display().to_string(), remark));
        let read = |path: &Path| {
            DiskFiles.read(path, MOST_BYTES).map_err(|error| {
                invalid(
                    path,
                    Remark::new(format!(
                        "cannot read `{}`: {}",
                        path.display(),
                        Refusal::from(error)
                    )),
                )
            })
        };
        let key = read(secret)?;
        if key.trim_ascii().is_empty() {
            let remark = Remark::new(format!("the secret in `{}` is empty", secret.display()));
            return Err(invalid(
                secret,
                remark.with_hint("make one: `head -c 32 /dev/urandom | base64`"),
            ));
        }
        let all = addresses(hosts, &decode(&read(hosts)?)).map_err(|it| invalid(hosts, it))?;
        let listener = listen(hosts, &all, index).map_err(|it| invalid(hosts, it))?;
        let names = all.iter().map(|(host, port)| format!("{host}:{port}")).collect();
        Ok(Self::new(names, index, key.trim_ascii(), listener, Duration::from_secs(300)))
    }

    /// Whether this is the first member.
    pub fn leads(&self) -> bool {
        self.place.index() == 0
    }
}

fn addresses(file: &Path, text: &str) -> Result<Vec<(String, u16)>, Remark> {
    let mut all = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        let wrong = |why: &str| Remark::new(format!("{}:{number}: `{line}` {why}", file.display()));
        if line.is_empty() {
            continue;
        }
        let Some(address) = address(line) else {
            return Err(
                wrong("is no address").with_hint("write `HOST` or `HOST:PORT`, one on each line")
            );
        };
        if all.contains(&address) {
            return Err(
                wrong("stands twice").with_hint("give each member on one host its own port")
            );
        } else if all.len() == MOST_MEMBERS {
            return Err(wrong(&format!("is past the limit of {MOST_MEMBERS} members")));
        }
        all.push(address);
    }
    Ok(all)
}

fn address(line: &str) -> Option<(String, u16)> {
    let (host, port) = match line.rsplit_once(':').filter(|_| !line.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok().filter(|&it| it != 0)?),
        None => (line, DEFAULT_PORT),
    };
    let is_name =
        !host.is_empty() && host.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
    (is_name || literal(host).is_some()).then(|| (host.to_ascii_lowercase(), port))
}

fn literal(host: &str) -> Option<IpAddr> {
    format!("{host}:1").parse::<SocketAddr>().ok().map(|it| it.ip())
}

/// A host's own name often resolves to loopback, so a member with a name listens on every address.
fn listen(file: &Path, all: &[(String, u16)], index: usize) -> Result<TcpListener, Remark> {
    let Some((host, port)) = all.get(index) else {
        let message =
            format!("`{}` has {} hosts, and so no member {index}", file.display(), all.len());
        return Err(Remark::new(message).with_hint("members count from 0"));
    };
    let own: Vec<IpAddr> = match literal(host) {
        Some(address) => vec![address],
        None if host == "localhost" => vec![Ipv4Addr::LOCALHOST.into()],
        None => vec![Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()],
    };
    let own = Vec::from_iter(own.into_iter().map(|it| SocketAddr::new(it, *port)));
    TcpListener::bind(&own[..]).map_err(|error| {
        Remark::new(format!("member {index} cannot listen on {host}:{port}: {error}"))
            .with_hint("`--process` is this machine's position in the file of hosts, from 0")
    })
}
