//! A plan on disk. It stores digests, not steps: `apply` plans again, and continues only if the digests match.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::class::Setup;
use super::{Error, input, output};
use crate::plan::{Options, Plan};

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedPlan {
    format_version: u32,
    /// The lab file, as it was named when planning.
    pub file: PathBuf,
    pub options: Options,
    #[serde(default)]
    pub class: Setup,
    /// Digests by project, so that one stale plan does not block the others. Salted because they cover secrets.
    digests: BTreeMap<String, String>,
    salt: Uuid,
}

impl SavedPlan {
    pub fn new<'a>(file: &Path, options: Options, class: Setup, plans: impl IntoIterator<Item = &'a Plan>) -> Self {
        let salt = Uuid::new_v4();
        let digests = plans.into_iter().map(|plan| (plan.project.clone(), plan.salted_digest(salt))).collect();
        Self { format_version: FORMAT_VERSION, file: file.to_owned(), options, class, digests, salt }
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = input::read_text(path)?;
        let refused = |why: String| {
            Error::refused(
                format!("{} {why}", path.display()),
                "make a plan with `labctl plan --out FILE`; a lab file goes after -f".to_owned(),
            )
        };
        match serde_json::from_str::<Self>(&text) {
            Ok(saved) if saved.format_version <= FORMAT_VERSION => Ok(saved),
            Ok(_) => Err(refused("was saved by a newer labctl".to_owned())),
            Err(_) => Err(refused("is not a saved plan".to_owned())),
        }
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        output::save(path, true, |mut file| writeln!(file, "{}", serde_json::to_string_pretty(self)?))
    }

    /// Refuses a plan that is not the one that was saved for its project.
    pub fn check(&self, plan: &Plan) -> Result<(), Error> {
        if self.digests.get(&plan.project) == Some(&plan.salted_digest(self.salt)) {
            return Ok(());
        }
        let help = "plan again; if it was planned with --var, give the same ones here".to_owned();
        Err(Error::refused("the saved plan is stale: the lab file or the project has changed since", help))
    }
}
