//! The tools that set troubleshooting exercises.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Tool;
use crate::fault::Request;
use crate::mcp::call::{Call, ProjectName};
use crate::ops::{Error, Selection, Workspace, fault};

/// How many of the latest faults the prompt names.
const MOST_IN_PROMPT: usize = 100;

/// List the faults that apply to the running lab and that its student has not had.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListFaults {
    #[serde(default)]
    project: ProjectName,
    /// Issue keys to leave out as well.
    #[serde(default)]
    exclude: Vec<String>,
    /// Only these fault types, such as `link` or `ospf`.
    #[serde(default)]
    types: Vec<String>,
}

impl Tool for ListFaults {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let context = call.context(&self.project).await?;
        let request = Request { exclude: self.exclude, types: self.types, ..Request::default() };
        Ok(json!({"faults": fault::list(&context, context.workspace.only_lab()?, &request, None).await?}))
    }
}

/// Break the lab with a fault that the student has not had, and return its ticket. Where the lab has tests, they
/// are seen to pass before and to fail after.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InjectFault {
    #[serde(default)]
    project: ProjectName,
    /// From `list_faults`. Leave it out for a random one.
    issue_key: Option<String>,
    #[serde(default)]
    exclude: Vec<String>,
    #[serde(default)]
    types: Vec<String>,
}

impl Tool for InjectFault {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let context = call.context(&self.project).await?;
        let request = Request {
            key: self.issue_key,
            exclude: self.exclude,
            types: self.types,
            interrupt: call.request.ct.clone(),
            ..Request::default()
        };
        fault::inject(&context, context.workspace.only_lab()?, &request, None).await
    }
}

/// List the faults that were dealt, newest first, and whether each is resolved. It gives the answers away.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FaultHistory {
    #[serde(default)]
    project: ProjectName,
}

impl Tool for FaultHistory {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let mut faults = fault::history(&call.workspace(&self.project)?, false, None)?;
        faults.reverse();
        Ok(json!({"faults": faults}))
    }
}

/// Undo every active fault, or one, and prove it with the lab's tests.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResolveFault {
    #[serde(default)]
    project: ProjectName,
    /// A ticket or an issue key. Leave it out for all.
    fault: Option<String>,
}

impl Tool for ResolveFault {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let context = call.context(&self.project).await?;
        fault::resolve(&context, context.workspace.only_lab()?, self.fault.as_deref(), None).await
    }
}

/// What the assistant is told of the faults that were dealt, so that it plans no repeat.
pub fn history_prompt(selection: &Selection) -> String {
    let workspace = Workspace::for_project(selection, None).or_else(|_| Workspace::for_project(selection, Some("")));
    match workspace.and_then(|workspace| fault::history(&workspace, false, None)) {
        Err(error) => format!("The fault history cannot be read: {}", error.plain()),
        Ok(used) if used.is_empty() => "No fault has been dealt yet.".to_owned(),
        Ok(used) => {
            let lines = used.iter().rev().take(MOST_IN_PROMPT).map(|used| {
                let state = if used.resolved { "resolved" } else { "active" };
                format!("\n- {} on {} in {} ({state})", used.label.issue_key, used.device, used.project)
            });
            format!("Faults already dealt, newest first. Do not repeat them:{}", lines.collect::<String>())
        }
    }
}
