//! Errors from injecting or undoing a fault.

use std::io;
use std::path::PathBuf;

use miette::Diagnostic;

use crate::{apply, console, gns3};

#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum Error {
    #[error("{path} is not a list of faults")]
    Yaml { path: String, source: Box<serde_saphyr::Error> },

    #[error("the fault `{key}` in {path} {problem}")]
    Entry { path: String, key: String, problem: String },

    #[error("the catalogue has no {what} `{name}`")]
    Unknown {
        what: &'static str,
        name: String,
        #[help]
        help: String,
    },

    #[error("cannot use {}", path.display())]
    File { path: PathBuf, source: io::Error },

    #[error("line {line} of {} is not part of a fault history", path.display())]
    #[diagnostic(help("mend or remove that line"))]
    Damaged { path: PathBuf, line: usize },

    #[error("{} was written by a newer labctl", .0.display())]
    #[diagnostic(help("upgrade labctl"))]
    Newer(PathBuf),

    #[error("the project is closed")]
    #[diagnostic(help("`labctl start` opens it"))]
    Closed,

    #[error("the lab fails its tests before any fault: {}", .0.join(", "))]
    #[diagnostic(help("`labctl test` shows why"))]
    Unhealthy(Vec<String>),

    #[error("the active faults break every test, so a further one could not be seen")]
    #[diagnostic(help("run `labctl fault resolve` first; `--count` deals several at once"))]
    AllBroken,

    #[error("no fault is left: this student has had every matching one that applies to the lab")]
    #[diagnostic(help("ask for another kind, add faults under faults/, or start a new --history"))]
    CandidatesExhausted,

    #[error("no matching fault applies to this lab, or other faults have taken its places")]
    #[diagnostic(help("`labctl fault list` shows those that do; hosts and routers must be running"))]
    NoSite,

    #[error("no fault is left that can be injected and breaks a test: {0} tried and undone")]
    #[diagnostic(help("`labctl fault history --all` says why for each; the lab may need tests that cover more of it"))]
    Harmless(usize),

    #[error("a fault was tried and undone, and the tests did not pass again: {}", .0.join(", "))]
    #[diagnostic(help("`labctl test` shows whether the lab has recovered since"))]
    NotRecovered(Vec<String>),

    #[error("an injection failed and could not be undone")]
    #[diagnostic(help("run `labctl fault resolve`, which also says why"))]
    RollbackFailed,

    #[error("the faults broke a test one by one, but could not be injected together, and were undone")]
    #[diagnostic(help("run the command again"))]
    NotTogether,

    #[error("interrupted; no new fault is left in the lab")]
    Interrupted,

    #[error("{0}")]
    Step(String),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Run(#[from] apply::Error),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Server(#[from] gns3::Error),

    #[error(transparent)]
    NoConsole(#[from] console::Unavailable),

    #[error("cannot read the running config of {node}")]
    Console { node: String, source: console::Error },
}

impl Error {
    pub(super) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.into(), source }
    }
}
