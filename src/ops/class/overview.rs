//! Reports how each student's copy differs from the lab file.

use serde::Serialize;

use crate::apply::{Operation, PreparedPlan};
use crate::model::{Lab, config};
use crate::ops::change::Change;
use crate::ops::context::fan_out;
use crate::ops::inspect::{self, Status};
use crate::ops::{Context, Error, LabResult};
use crate::plan::{self, DriftPolicy, Options};

/// One student's copy, compared with the lab file.
#[derive(Debug, Serialize)]
pub struct Overview {
    #[serde(flatten)]
    pub status: Status,
    /// What was changed in GNS3. A config counts once it is saved.
    pub changed: Vec<Work>,
    /// The changes in the file that this copy holds back, and why.
    pub held: Vec<Work>,
    /// The number of steps that `apply` would run.
    pub pending: usize,
}

#[derive(Debug, Serialize)]
pub struct Work {
    pub target: String,
    pub reason: String,
}

/// Compares each copy with the file. Like a plan, it opens no project and touches no console.
pub async fn overview(context: &Context) -> Vec<LabResult<'_, Overview>> {
    let options = Options { drift: DriftPolicy::Keep, ..Options::default() };
    let proposals = Change::new(context, Operation::Converge, options, None).propose().await;
    let work = proposals
        .into_iter()
        .map(|LabResult { lab, result }| (lab, async move { of_copy(context, lab, result?).await }));
    fan_out(work.collect()).await
}

async fn of_copy(
    context: &Context,
    lab: &Lab,
    PreparedPlan { live, plan, .. }: PreparedPlan,
) -> Result<Overview, Error> {
    let project = live.project.as_ref().ok_or_else(|| context.workspace.report(vec![plan::no_project(lab)]))?;
    let work = |target: &str, reason: &str| Work { target: target.to_owned(), reason: reason.to_owned() };
    let mut changed: Vec<Work> = plan.work().map(|drift| work(&drift.target, &drift.reason)).collect();

    // Planning ignores nodes that have no `config` in the lab file, so compare their configs here.
    let api = context.client.project(project.id);
    for device in
        context.devices(lab, &live).iter().filter(|device| device.spec.is_some_and(|spec| spec.config.is_none()))
    {
        let (Some(record), Some(path)) = (&plan.record, config::path(&device.live.description)) else { continue };
        if project.hides_files_of(device.live) {
            continue;
        }
        let mut node = device.live.clone();
        node.files.extend(api.read_node_file(&node, &path).await?.map(|bytes| (path, config::file_text(&bytes))));
        if plan::config_changed(record, &node) {
            changed.push(work(&device.node.name, "a config was saved in GNS3"));
        }
    }
    let held = plan.held.iter().map(|held| work(&held.target, &held.reason)).collect();
    Ok(Overview { status: inspect::status_of(context, lab, &live), changed, held, pending: plan.steps().len() })
}
