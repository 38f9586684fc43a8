//! Where log lines go: warnings to stderr, and the audit line of each change to `.labctl/audit.log`.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::sync::OnceLock;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::apply::StateDir;

static AUDITED: OnceLock<StateDir> = OnceLock::new();

/// Starts logging. Verbosity 1 adds the audit lines to stderr, and 2 every request.
pub fn start(verbosity: u8) {
    let own = [Level::WARN, Level::INFO].get(usize::from(verbosity)).copied().unwrap_or(Level::DEBUG);
    let shown = Targets::new().with_target("labctl", own).with_target("audit", own);
    let audited = Targets::new().with_target("audit", Level::INFO);
    tracing_subscriber::registry()
        .with(fmt::layer().with_target(false).without_time().with_writer(io::stderr).with_filter(shown))
        .with(fmt::layer().with_target(false).with_level(false).with_writer(audit_file).with_filter(audited))
        .init();
}

/// Sets the directory of the audit log, once the lab file is known.
pub fn audit_to(state: &StateDir) {
    AUDITED.get_or_init(|| state.clone());
}

/// Opens the audit log, or a sink on failure, so that a read-only checkout does not fail the run.
fn audit_file() -> Box<dyn Write> {
    let open = |state: &StateDir| {
        OpenOptions::new().create(true).append(true).open(state.create().ok()?.join("audit.log")).ok()
    };
    match AUDITED.get().and_then(open) {
        Some(file) => Box::new(file),
        None => Box::new(io::sink()),
    }
}
