//! The tools that list, create and restore backups.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Tool;
use super::file::{describe_outcome, describe_plan};
use crate::apply::Operation;
use crate::mcp::call::{Call, ProjectName, only};
use crate::ops::Error;
use crate::ops::backup::{self, RestoreSelection};
use crate::ops::change::Change;
use crate::plan::Options;

/// List the project's backups, oldest first. One is made before anything is deleted or overwritten.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListBackups {
    #[serde(default)]
    project: ProjectName,
}

impl Tool for ListBackups {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let workspace = call.workspace(&self.project)?;
        Ok(json!({"backups": backup::list_backups(&workspace, workspace.only_lab()?)?}))
    }
}

/// Back up the whole lab, with its disks and running configs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateBackup {
    #[serde(default)]
    project: ProjectName,
    /// A name that `restore_backup` accepts in place of the id.
    name: Option<String>,
}

impl Tool for CreateBackup {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let context = call.context(&self.project).await?;
        context.workspace.only_lab()?;
        let options = Options { adopt: !context.workspace.has_file, ..Options::default() };
        let mut change = Change::new(&context, Operation::Checkpoint { name: self.name }, options, None);
        let proposal = only(change.propose().await)?;
        Ok(describe_outcome(&call.apply_plan(&context, &mut change, proposal).await?))
    }
}

/// Put the project back as a backup has it. Without `digest` it changes nothing, and returns the plan and its digest.
/// Show the user the plan, then call it again with the same arguments and that digest.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreBackup {
    #[serde(default)]
    project: ProjectName,
    /// An id or name from `list_backups`. The default is the latest.
    backup: Option<String>,
    /// Only these nodes and their links.
    #[serde(default)]
    nodes: BTreeSet<String>,
    digest: Option<String>,
}

impl Tool for RestoreBackup {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        if self.backup.as_deref().is_some_and(backup::is_export_path) {
            return Err(Error::refused("`backup` cannot be a file", "give an id from `list_backups`".to_owned()));
        }
        let context = call.context(&self.project).await?;
        context.workspace.only_lab()?;
        let selection = RestoreSelection::load(&context.workspace, self.backup.as_deref(), &self.nodes)?;
        let adopt = !context.workspace.has_file;
        let options = Options { targets: self.nodes, adopt, ..Options::default() };
        let mut change = Change::new(&context, Operation::Restore(&selection.sources), options, None);
        change.restore = Some(&selection);
        let proposal = only(change.propose().await)?;
        match self.digest {
            None => Ok(describe_plan(call, &proposal.plan)),
            Some(digest) if digest == call.server.digest(&proposal.plan) => {
                Ok(describe_outcome(&call.apply_plan(&context, &mut change, proposal).await?))
            }
            Some(_) => Err(Error::refused(
                "that is not the digest of the current plan; nothing was done",
                "call `restore_backup` again without `digest`".to_owned(),
            )),
        }
    }
}
