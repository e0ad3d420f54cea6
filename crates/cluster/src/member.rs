//! A process's place in a cluster.

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};
use std::{fmt, io};

/// A place in a cluster, whose port is open already. It serves one search.
#[derive(Clone)]
pub struct Member {
    index: usize,
    /// `HOST:PORT`. A member calls those before it, so for later ones this is only a name.
    hosts: Vec<String>,
    key: [u8; 32],
    listener: Arc<Mutex<Option<TcpListener>>>,
}

impl Member {
    /// The member at `index` of `hosts`, which listens with `listener`.
    pub fn new(hosts: Vec<String>, index: usize, secret: &[u8], listener: TcpListener) -> Self {
        assert!(index < hosts.len(), "a member is one of the hosts");
        let key = blake3::derive_key("veristate cluster secret", secret);
        Self { index, hosts, key, listener: Arc::new(Mutex::new(Some(listener))) }
    }

    pub fn index(&self) -> usize {
        self.index
    }

    pub fn count(&self) -> usize {
        self.hosts.len()
    }

    pub fn name(&self, index: usize) -> String {
        format!("member {index} ({})", self.hosts[index])
    }

    pub(crate) fn key(&self) -> &[u8; 32] {
        &self.key
    }

    pub(crate) fn addresses(&self, index: usize) -> io::Result<impl Iterator<Item = SocketAddr>> {
        std::net::ToSocketAddrs::to_socket_addrs(&self.hosts[index])
    }

    pub(crate) fn take_listener(&self) -> Option<TcpListener> {
        self.listener.lock().ok()?.take()
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name(self.index))
    }
}
