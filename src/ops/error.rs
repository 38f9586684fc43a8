//! Why a command fails.

use std::io;
use std::path::{Path, PathBuf};

use miette::Diagnostic;

use crate::model::{Problem, with_causes, with_help};
use crate::{analyze, apply, class, console, device, gns3, lab};

#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum Error {
    #[error(transparent)]
    #[diagnostic(transparent)]
    Lab(#[from] lab::Error),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Roster(#[from] class::RosterError),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Logins(#[from] class::LoginsError),

    #[error("the lab file does not work with the roster's row for `{student}`")]
    Row {
        student: String,
        #[source]
        #[diagnostic_source]
        error: lab::Error,
    },

    #[error(transparent)]
    #[diagnostic(transparent)]
    Fault(#[from] crate::fault::Error),

    #[error(transparent)]
    Device(#[from] device::Error),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Server(#[from] gns3::Error),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Analysis(#[from] analyze::Error),

    #[error(transparent)]
    Saved(#[from] gns3::saved::Error),

    #[error(transparent)]
    Console(#[from] console::Error),

    #[error(transparent)]
    NoConsole(#[from] console::Unavailable),

    #[error(transparent)]
    Relay(#[from] console::RelayError),

    /// Made by [`Workspace::explain`](super::Workspace::explain), which points its problems at the lab file.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Run(apply::Error),

    #[error("cannot {verb} {}", path.display())]
    File {
        verb: &'static str,
        path: PathBuf,
        #[source]
        source: io::Error,
    },

    /// Something that the user asked for and that cannot be done as asked.
    #[error("{message}")]
    Refused {
        message: String,
        #[help]
        help: Option<String>,
    },
}

/// For problems with command arguments. Problems located in the lab file go through `Workspace::report`.
impl From<Problem> for Error {
    fn from(Problem { message, help, .. }: Problem) -> Self {
        Self::Refused { message, help }
    }
}

impl Error {
    pub fn refused(message: impl Into<String>, help: impl Into<Option<String>>) -> Self {
        Self::Refused { message: message.into(), help: help.into() }
    }

    pub fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { verb: "read", path: path.to_owned(), source }
    }

    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { verb: "write", path: path.to_owned(), source }
    }

    /// The whole message with its causes and help, for JSON and tables.
    pub fn plain(&self) -> String {
        if let Self::Lab(error) = self {
            return error.lines().join("\n");
        }
        with_help(with_causes(self), self.help())
    }
}
