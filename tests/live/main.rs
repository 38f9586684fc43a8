//! Tests against real GNS3 servers. `cargo xtask test` installs the servers and runs them.

mod analysis;
mod backup;
mod chaos;
mod check;
mod class;
mod client;
mod console;
mod containers;
mod drift;
mod examples;
mod exec;
mod fault;
mod harness;
mod import;
mod lifecycle;
mod mcp;
mod ownership;
mod pictures;
mod ports;
mod proxy;
mod results;
mod saving;
mod speed;
mod switches;
mod terminal;

use std::sync::{Mutex, OnceLock};

use xtask::bed::{Server, Version};

/// Returns a server that other tests use too. A test keeps to projects of its own, and does not restart it.
fn server(version: Version) -> &'static Server {
    static SHARED: [OnceLock<Server>; Version::ALL.len()] = [const { OnceLock::new() }; Version::ALL.len()];
    thread_local!(static LEASE: Lease = Lease::take());
    match version {
        Version::V3_0 => LEASE.with(|lease| lease.0),
        _ => SHARED[version as usize].get_or_init(|| Server::start(version).unwrap()),
    }
}

/// A 3.0 server for one test at a time, as it gives the same UDP port to two clients that make links at once.
struct Lease(&'static Server);

static IDLE: Mutex<Vec<&'static Server>> = Mutex::new(Vec::new());

impl Lease {
    fn take() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        Self(idle.unwrap_or_else(|| Box::leak(Box::new(Server::start(Version::V3_0).unwrap()))))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        IDLE.lock().unwrap().push(self.0);
    }
}
