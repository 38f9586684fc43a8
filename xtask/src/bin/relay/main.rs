//! Stands in for uBridge, which no package registry carries.
//!
//! It takes uBridge's control commands for UDP tunnels, TAP devices and containers, and forwards, filters and captures their frames.

mod bpf;
mod bridge;
mod capture;
mod control;
mod endpoint;
mod filter;
mod protocol;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, process, thread};

use anyhow::{Context, Result, bail};
use clap::Parser;

use crate::control::Relay;

/// The oldest uBridge that GNS3 3.1 accepts.
const VERSION: &str = "1.2.3";

/// Forward frames between UDP sockets and TAP devices, as told by GNS3
#[derive(Parser)]
struct Args {
    /// Print the version
    #[arg(short = 'v')]
    version: bool,
    /// Take commands over TCP
    #[arg(short = 'H', value_name = "HOST:PORT")]
    address: Option<String>,
    /// Take commands over a unix socket
    #[arg(short = 'U', value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Ignored
    #[arg(short = 'd', value_name = "LEVEL")]
    _debug: Option<String>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if args.version {
        println!("ubridge version {VERSION} (labctl test bed relay)");
        Ok(())
    } else if let Some(path) = args.socket {
        // A node that is started again gets the path it had before.
        let _ = fs::remove_file(&path);
        serve(UnixListener::bind(&path).with_context(|| format!("cannot listen on {}", path.display()))?.incoming())
    } else if let Some(address) = args.address {
        serve(TcpListener::bind(&address).with_context(|| format!("cannot listen on {address}"))?.incoming())
    } else {
        bail!("give -H HOST:PORT or -U PATH")
    }
}

fn serve(connections: impl Iterator<Item = io::Result<impl Read + Write + Send + 'static>>) -> Result<()> {
    let relay = Arc::new(Mutex::new(Relay::default()));
    for connection in connections {
        let (connection, relay) = (connection?, Arc::clone(&relay));
        thread::spawn(move || handle_connection(connection, &relay));
    }
    Ok(())
}

fn handle_connection(connection: impl Read + Write, relay: &Mutex<Relay>) -> io::Result<()> {
    let mut connection = BufReader::new(connection);
    loop {
        let mut line = String::new();
        if connection.read_line(&mut line)? == 0 {
            return Ok(());
        }
        let reply = relay.lock().unwrap_or_else(PoisonError::into_inner).answer(&line);
        let sent = connection.get_mut().write_all(reply.as_bytes());
        match line.trim() {
            "hypervisor stop" => process::exit(0),
            "hypervisor close" => return sent,
            _ => sent?,
        }
    }
}
