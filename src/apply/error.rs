//! Why a run, or one of its steps, fails.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use miette::Diagnostic;

use super::lock::LockError;
use crate::model::Problem;
use crate::{console, gns3};

#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum Error {
    /// For the caller to show against the lab file.
    #[error("the lab cannot be planned")]
    Problems(Vec<Problem>),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Server(#[from] gns3::Error),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Lock(#[from] LockError),

    #[error(transparent)]
    Console(#[from] console::Error),

    #[error("the project changed after the plan was made, so nothing was applied")]
    #[diagnostic(help("run the command again to see the new plan"))]
    Stale,

    #[error("another run keeps taking the project's name")]
    #[diagnostic(help("run the command again when that run has ended"))]
    Contended,

    #[error("another run has taken over the project's lock")]
    #[diagnostic(help("run `labctl apply` again to finish what is left"))]
    LockLost,

    #[error("cannot back it up")]
    #[diagnostic(help("remove the cause, or pass --force to go ahead and lose what cannot be read"))]
    Backup(#[source] Arc<Self>),

    #[error("cannot read its running config")]
    #[diagnostic(help("remove the cause, or pass --force to stop it and lose its unsaved changes"))]
    RunningConfig(#[source] console::Error),

    #[error("cannot save its running config")]
    #[diagnostic(help("remove the cause, or pass --force to stop it and lose its unsaved changes"))]
    Save(#[source] console::Error),

    #[error("its running config has unsaved changes, and saving them would overwrite an edit to its startup file")]
    #[diagnostic(help("save on its console to keep the running config, or pass --force to keep the startup file"))]
    SaveConflict,

    #[error("its running config still has {0} line(s) that the backed-up one lacks, as typing a config only adds")]
    #[diagnostic(help("compare it with `running-config` in the backup, and remove those lines on its console"))]
    ExtraLines(usize),

    #[error("GNS3 did not copy the image's files into the container's volumes within {} s", .0.as_secs())]
    VolumeTimeout(Duration),

    #[error("cannot read {}", path.display())]
    Read {
        path: PathBuf,
        #[source]
        source: io::Error,
    },

    #[error("cannot write {}", path.display())]
    Write {
        path: PathBuf,
        #[source]
        source: io::Error,
    },

    #[error("{0} is no longer in the project")]
    Gone(String),

    #[error("it has no console that labctl can read")]
    NoConsole,

    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(super) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read { path: path.to_owned(), source }
    }

    pub(super) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write { path: path.to_owned(), source }
    }

    /// Whether the same command can succeed with nothing changed.
    pub(super) fn is_transient(&self) -> bool {
        match self {
            Self::Server(error) => error.is_indeterminate() || matches!(error, gns3::Error::UdpPortInUse),
            Self::Console(error) | Self::RunningConfig(error) | Self::Save(error) => match error {
                console::Error::Connect(cause) => cause.is_indeterminate(),
                error => matches!(error, console::Error::Closed(_) | console::Error::Unfinished { .. }),
            },
            Self::Backup(error) => error.is_transient(),
            Self::LockLost | Self::Gone(_) | Self::Interrupted => true,
            _ => false,
        }
    }
}
