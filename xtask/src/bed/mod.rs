//! Real GNS3 servers for integration tests and benchmarks.
//!
//! ```no_run
//! use xtask::bed::{Machine, Server, Version};
//!
//! let server = Server::start(Version::V3_0)?;
//! let _permit = Machine::reserve(1, 2)?; // one router and two hosts
//! let project = server.api().post("/projects", &serde_json::json!({"name": "lab"}))?;
//! # anyhow::Ok(())
//! ```

mod api;
mod images;
mod keeper;
mod machine;
mod ports;
pub mod sandbox;
mod server;
mod settings;
mod version;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use self::api::{Api, Reply};
pub use self::images::{FRR_IMAGE, HOST_IMAGE, STUB_IOS_IMAGE, STUB_IOU_IMAGE, frr_template};
pub use self::machine::{Machine, Permit};
pub use self::server::{Options, Server};
pub use self::version::Version;
use crate::cache::Cache;

/// Returns the Python interpreter that can import this version's `gns3server`.
pub fn python(version: Version) -> Result<PathBuf> {
    Ok(Cache::installed(version)?.python(version))
}

/// Returns the directory of the `.gns3a` files that ship with this version.
pub fn appliances_dir(version: Version) -> Result<PathBuf> {
    std::fs::read_dir(Cache::installed(version)?.venv(version).join("lib"))?
        .flatten()
        .map(|python| python.path().join("site-packages/gns3server/appliances"))
        .find(|directory| directory.is_dir())
        .with_context(|| format!("gns3-server {version} has no appliances directory"))
}
