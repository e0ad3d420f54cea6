//! `check --processes`: a cluster on this machine.
//!
//! Each other member is this program again, with the same arguments and [`CHILD`] set.
//! It reads the secret and the addresses of those before it, and prints its own.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use veristate::{Member, Verdict};

const CHILD: &str = "VERISTATE_CHILD";
/// All have the same model to read, so none is far behind.
const PATIENCE: Duration = Duration::from_secs(25);

/// They are killed when this is dropped.
#[derive(Default)]
pub struct Children(Vec<Child>);

/// This process's place among `count`. The first starts the others.
pub fn member(count: usize, children: &mut Children) -> io::Result<Member> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?.to_string();
    let (secret, mut hosts, index) = if std::env::var_os(CHILD).is_some() {
        let (secret, mut hosts) = report_to_parent(&address)?;
        let index = hosts.len();
        hosts.push(address);
        (secret, hosts, index)
    } else {
        let (secret, mut hosts) = (crate::secret::fresh()?, vec![address]);
        while hosts.len() < count {
            hosts.push(children.start(&secret, &hosts)?);
        }
        (secret, hosts, 0)
    };
    hosts.resize(count, "on this machine".to_owned());
    Ok(Member::new(hosts, index, secret.as_bytes(), listener, PATIENCE))
}

fn report_to_parent(address: &str) -> io::Result<(String, Vec<String>)> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    crate::output::print_exactly(&format!("{address}\n"))?;
    // The parent holds the pipe open for as long as it lives.
    std::thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(Verdict::Incomplete.exit_status().into());
    });
    let mut words = line.split_whitespace().map(str::to_owned);
    Ok((words.next().unwrap_or_default(), words.collect()))
}

impl Children {
    /// Returns the address of the new member.
    fn start(&mut self, secret: &str, hosts: &[String]) -> io::Result<String> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .env(CHILD, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = child.stdout.take().expect("it is piped");
        let input = self.0.push_mut(child).stdin.as_mut().expect("it is piped");
        writeln!(input, "{secret} {}", hosts.join(" "))?;
        let failed = || io::Error::other(format!("member {} did not start", hosts.len()));
        BufReader::new(output).lines().next().ok_or_else(failed)?
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        for child in &mut self.0 {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}
