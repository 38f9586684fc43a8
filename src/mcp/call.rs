//! What a tool has to work with during one call.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rmcp::model::ProgressNotificationParam;
use rmcp::service::{RequestContext, RoleServer};
use schemars::JsonSchema;
use serde::Deserialize;

use super::server::Server;
use crate::apply::{Approval, Event, Operation, Outcome, PreparedPlan};
use crate::ops::change::Change;
use crate::ops::edit::Batch;
use crate::ops::{Context, Error, LabResult, Workspace};
use crate::plan::{Edit, Options};
use crate::render;

/// The name of a GNS3 project. Leave it out for the lab file's.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct ProjectName(Option<String>);

pub struct Call<'a> {
    pub server: &'a Server,
    pub request: RequestContext<RoleServer>,
}

impl Call<'_> {
    /// The lab file and what lies beside it are read on each call, so edits take effect at once.
    pub fn workspace(&self, project: &ProjectName) -> Result<Workspace, Error> {
        Workspace::for_project(&self.server.selection, project.0.as_deref())
    }

    pub async fn context(&self, project: &ProjectName) -> Result<Context, Error> {
        Context::new(self.workspace(project)?, self.server.client().await?.clone()).await
    }

    pub async fn edit(&self, context: &Context, edit: Edit, no_wait: bool) -> Result<Batch, Error> {
        // Naming a project is asking to work on it, whoever made it.
        let options = Options { adopt: !context.workspace.has_file, no_wait, ..Options::default() };
        let mut change = Change::new(context, Operation::Edit(&edit), options, None);
        // With a roster and no project named, this is refused before every copy is read.
        context.workspace.only_lab()?;
        let proposal = only(change.propose().await)?;
        Ok(Batch::of(&self.apply_plan(context, &mut change, proposal).await?))
    }

    /// The one way for a tool to run a plan: the mode sees it first, and no other plan is run in its place.
    pub async fn apply_plan<'a>(
        &self,
        context: &'a Context,
        change: &mut Change<'a>,
        proposal: PreparedPlan,
    ) -> Result<Outcome, Error> {
        self.server.mode.permit(&proposal.plan)?;
        change.reconciler.interrupt = self.request.ct.clone();
        if let Some(token) = self.request.meta.get_progress_token() {
            let (peer, done) = (self.request.peer.clone(), AtomicU32::new(0));
            change.reconciler.on_event = Arc::new(move |_, event| {
                if let Event::Finished(step, _) = event {
                    let progress = ProgressNotificationParam::new(
                        token.clone(),
                        f64::from(done.fetch_add(1, Ordering::Relaxed) + 1),
                    );
                    let (peer, progress) = (peer.clone(), progress.with_message(render::outcome::step(step)));
                    tokio::task::spawn_local(async move { peer.notify_progress(progress).await });
                }
            });
        }
        let proposals = vec![LabResult { lab: context.workspace.only_lab()?, result: Ok(proposal) }];
        let outcome = only(change.apply_plan(proposals, Approval::ThisPlan).await);
        // The last notification goes out before the result does.
        tokio::task::yield_now().await;
        outcome
    }
}

/// The result for a call's one lab.
pub fn only<T>(mut copies: Vec<LabResult<T>>) -> Result<T, Error> {
    copies.pop().map_or_else(|| Err(Error::refused("there is no lab to work on", None)), |copy| copy.result)
}
