//! Errors as plain text, for output that is not drawn by miette.

use std::error::Error;
use std::fmt::Display;
use std::iter::successors;

/// As in `cannot write x: permission denied`.
pub fn with_causes(error: &dyn Error) -> String {
    successors(Some(error), |&error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// As in `the name R1 is taken (pick another)`.
pub fn with_help(message: impl Display, help: Option<impl Display>) -> String {
    help.map_or_else(|| message.to_string(), |help| format!("{message} ({help})"))
}
