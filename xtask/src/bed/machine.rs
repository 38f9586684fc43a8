use std::fs::File;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::sandbox;
use crate::cache::Cache;

const MAX_ROUTERS: usize = 3;
const MAX_CONTAINERS: usize = 20;
const MAX_HOSTS: usize = 50;
const UNITS: usize = 100;

/// The machine's capacity for running nodes, shared by all processes: 3 QEMU routers, 20 containers, 50 hosts, or a mix.
///
/// Hold one [`Permit`] at a time. Two tests that each wait for a second one would deadlock.
pub struct Machine;

/// Room for some nodes, given back on drop or when the process ends.
#[must_use = "the room is given back as soon as the permit is dropped"]
pub struct Permit {
    _units: Vec<File>,
    _large: Option<File>,
}

impl Machine {
    /// Waits for room for `count` QEMU routers.
    pub fn routers(count: usize) -> Result<Permit> {
        Self::reserve(count, 0)
    }

    /// Waits for room for `count` VPCS hosts.
    pub fn hosts(count: usize) -> Result<Permit> {
        Self::reserve(0, count)
    }

    /// Waits for room for a whole lab. One that fills the machine, such as 3 routers with their hosts, runs alone.
    pub fn reserve(routers: usize, hosts: usize) -> Result<Permit> {
        ensure!(
            routers <= MAX_ROUTERS && hosts <= MAX_HOSTS,
            "the test bed runs at most {MAX_ROUTERS} routers or {MAX_HOSTS} hosts"
        );
        Self::acquire_units(routers * (UNITS / MAX_ROUTERS) + hosts * (UNITS / MAX_HOSTS))
    }

    /// Waits for capacity for a lab of containers and VPCS hosts. Fails outside the sandbox.
    pub fn reserve_containers(containers: usize, hosts: usize) -> Result<Permit> {
        sandbox::require_active()?;
        ensure!(containers <= MAX_CONTAINERS, "the test bed runs at most {MAX_CONTAINERS} containers");
        Self::acquire_units(containers * (UNITS / MAX_CONTAINERS) + hosts * (UNITS / MAX_HOSTS))
    }

    fn acquire_units(unit_count: usize) -> Result<Permit> {
        let required = UNITS.min(unit_count);
        let cache = Cache::locate()?;
        // Large labs run one at a time, and wait before they take any unit, so that they do not block small ones.
        let large = (required >= UNITS / MAX_ROUTERS).then(|| cache.lock("machine-large")).transpose()?;
        // Only one caller collects at a time, so two never hold a part each and small labs cannot starve a large one.
        let _turn = cache.lock("machine-turn")?;
        let mut units = Vec::new();
        loop {
            for unit in 0..UNITS {
                if units.len() < required {
                    units.extend(cache.try_lock(&format!("machine-{unit}"))?);
                }
            }
            if units.len() == required {
                return Ok(Permit { _units: units, _large: large });
            }
            thread::sleep(Duration::from_millis(100));
        }
    }
}
