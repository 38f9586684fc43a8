//! Class operations: logins, dropped students, compute assignment and the overview.

mod copies;
mod enrolment;
mod overview;
mod records;
mod spread;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub(super) use self::copies::copies;
pub use self::enrolment::{AccessOutcome, Enrolment};
pub use self::overview::{Overview, Work, overview};
pub use self::records::dropped;
pub(super) use self::records::{check_variables, remind_of_roster};
pub use self::spread::{settle, spread};
use crate::class::AccessChange;

/// What a class's plan holds besides the plan of each copy.
#[derive(Debug, Default, Serialize)]
pub struct ClassPlan {
    /// By student.
    pub access: BTreeMap<String, AccessChange>,
    /// The students who have a copy but are not in the roster. Their copies are not changed.
    pub dropped: Vec<String>,
    /// Whether an account that exists already gets access without proof that it is the student's.
    #[serde(skip)]
    pub adopt: bool,
}

/// All that a saved plan needs to be run for the same class in the same way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub roster: Option<PathBuf>,
    pub students: Vec<String>,
    pub logins: Option<PathBuf>,
    /// The compute of each new copy, by student. Stored because free memory changes between plan and apply.
    pub homes: BTreeMap<String, String>,
}
