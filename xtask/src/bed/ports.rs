use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::ops::RangeInclusive;

use anyhow::{Result, bail};

use crate::cache::Cache;

// The blocks end below 32768, where the kernel starts handing out ports of its own.
const FIRST_PORT: u16 = 10_300;
const BLOCK_SIZE: u16 = 700;
const BLOCKS: u16 = 32;

/// Ports that one server has to itself: the first for its API, the rest for consoles (TCP) and links (UDP).
pub struct PortBlock {
    pub api: u16,
    locks: Vec<File>,
}

impl PortBlock {
    /// Claims `count` adjacent blocks as one.
    pub fn claim(cache: &Cache, count: u16) -> Result<Self> {
        // A random start makes it unlikely that a block is reused while its last server is still being ended.
        let choices = BLOCKS + 1 - count;
        let start = fastrand::u16(0..choices);
        for block in (start..choices).chain(0..start) {
            let api = FIRST_PORT + block * BLOCK_SIZE;
            let locks = (0..count).map(|next| cache.try_lock(&format!("ports-{}", api + next * BLOCK_SIZE)));
            if let Some(locks) = locks.collect::<Result<Option<Vec<File>>>>()?
                && TcpListener::bind((Ipv4Addr::LOCALHOST, api)).is_ok()
            {
                return Ok(Self { api, locks });
            }
        }
        bail!("too many of the test bed's {BLOCKS} port blocks are in use; stop some of its servers")
    }

    pub fn for_nodes(&self) -> RangeInclusive<u16> {
        self.api + 1..=self.api + BLOCK_SIZE * self.locks.len() as u16 - 1
    }
}
