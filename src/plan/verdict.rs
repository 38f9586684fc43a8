//! The three-way comparison of one value: the file's, the record's and the live one.

use super::graph::Hold;
use super::options::{Options, Release};
use crate::model::{Digest, Field};

/// The reason for recreating an object that was deleted in GNS3.
pub const DELETED: &str = "deleted in GNS3; put back";

/// What a plan does about one value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// The live value equals the declared value.
    Agreed,
    /// Neither the declared nor the live value has changed since the last apply.
    Unchanged,
    Change(Cause),
    /// Drift that is reported but not reverted.
    Leave,
    /// Held until `--overwrite`.
    Conflict,
}

/// Why a value is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    New,
    File,
    Both,
    Drift,
    Unfinished,
}

/// The kind of a value, which decides whether its drift is reverted without `--overwrite`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldCategory {
    Structure,
    Position,
    Config,
}

pub fn judge(want: Digest, have: Digest, last: Field, nature: FieldCategory, options: &Options) -> Verdict {
    let reverts = !options.keeps();
    match (want != last.said, have != last.seen) {
        _ if want == have => Verdict::Agreed,
        (false, false) => Verdict::Unchanged,
        (true, false) => Verdict::Change(Cause::File),
        (false, true) if reverts && (nature == FieldCategory::Structure || options.overwrite) => {
            Verdict::Change(Cause::Drift)
        }
        (false, true) => Verdict::Leave,
        (true, true) if options.overwrite || reverts && nature != FieldCategory::Config => Verdict::Change(Cause::Both),
        (true, true) => Verdict::Conflict,
    }
}

/// The hold for a [`Verdict::Conflict`] over `what`.
pub fn conflict(what: impl std::fmt::Display) -> Hold {
    Hold::new(format!("{what} was changed in GNS3, and the file asks for something else"), Release::Overwrite)
}

/// Returns the hold for an object that was deleted in GNS3 and changed in the lab file.
pub fn deleted_and_changed() -> Hold {
    Hold::new("it was deleted in GNS3, and the file has a change for it", Release::Overwrite)
}

/// The hold for deleting or moving a node or drawing that someone locked.
pub fn locked() -> Hold {
    Hold::new("it is locked in GNS3", Release::Overwrite)
}

impl Verdict {
    pub fn cause(self) -> Option<Cause> {
        if let Self::Change(cause) = self { Some(cause) } else { None }
    }
}

impl Cause {
    pub fn reason(self) -> &'static str {
        match self {
            Self::New => "new in the file",
            Self::File => "changed in the file",
            Self::Both => "changed in the file and in GNS3; the file wins",
            Self::Drift => "changed in GNS3; put back",
            Self::Unfinished => "left unfinished by an earlier run",
        }
    }
}
