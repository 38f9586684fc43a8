//! The client for GNS3 2.2, 3.0 and 3.1. This module hides all API differences between them.
//!
//! Every write is safe to repeat, and succeeds only once its answer or a read shows the effect.

mod access;
mod capacity;
mod capture;
mod client;
mod connection;
mod console;
mod drawings;
mod error;
mod files;
mod http;
mod images;
mod import;
mod links;
mod nodes;
mod project;
mod read_back;
mod retry;
pub mod saved;
mod tls;
mod transfer;
mod udp_lock;
mod wire;

pub use access::{AccessApi, Holder, Kind, Named, Rule, User};
pub use capture::Capture;
pub use client::{Client, ProjectEntry};
pub use connection::Connection;
pub use console::ConsoleSocket;
pub use error::Error;
pub use images::Images;
pub use import::{BlueprintNode, Imported, ProjectArchive};
pub use links::NewLink;
pub use nodes::{NodeUpdate, Proof};
pub use project::ProjectApi;

type Result<T, E = Error> = std::result::Result<T, E>;
