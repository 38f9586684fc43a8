//! Class-wide checks based on the project records on the server.

use std::collections::{BTreeSet, HashSet};

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::gns3::{self, ProjectEntry};
use crate::model::Record;
use crate::ops::context::COPIES_AT_ONCE;
use crate::ops::{Context, Error};
use crate::plan::{self, Options};

/// How many copies must agree on a variable for it to count as the class's.
const SAMPLE_SIZE: usize = 3;

/// The students who have a copy of the lab and no row in the roster.
pub async fn dropped(context: &Context) -> Result<Vec<String>, Error> {
    let Some(roster) = &context.workspace.roster else { return Ok(Vec::new()) };
    let picked: HashSet<&str> = context.workspace.labs.iter().map(|lab| lab.student.as_str()).collect();
    let unlisted = named_like_copies(context).filter(|(id, _)| !roster.has(id) && !picked.contains(id));
    let reads: Vec<_> = unlisted.map(|(id, project)| record_of_copy(context, id, project)).collect();
    let records: Vec<_> = stream::iter(reads).buffered(COPIES_AT_ONCE).try_collect().await?;
    Ok(records.into_iter().flatten().map(|record| record.student).collect())
}

/// Fails if the run omits a `--var` that the existing copies were created with. Each copy also checks its own record,
/// but a new student's copy has no record and would differ from the others.
pub async fn check_variables(context: &Context, options: &Options) -> Result<(), Error> {
    let (Some(roster), Some(lab)) = (&context.workspace.roster, context.workspace.labs.first()) else { return Ok(()) };
    let existing: Vec<_> = named_like_copies(context).filter(|(id, _)| roster.has(id)).collect();
    let served: HashSet<&str> = existing.iter().map(|(id, _)| *id).collect();
    if context.workspace.labs.iter().all(|lab| served.contains(lab.student.as_str())) {
        return Ok(());
    }
    let reads = existing.into_iter().take(SAMPLE_SIZE).map(|(id, project)| record_of_copy(context, id, project));
    let overridden = try_join_all(reads).await?.into_iter().flatten().map(|record| record.overridden);
    let shared: BTreeSet<String> = overridden.reduce(|all, next| &all & &next).unwrap_or_default();
    let problems = plan::forgotten_variables(&shared, lab, options);
    if problems.is_empty() { Ok(()) } else { Err(context.workspace.report(problems)) }
}

/// Warns a run with no roster whose lab is on the server only as students' copies.
pub async fn remind_of_roster(context: &Context) {
    let ([lab], None) = (&context.workspace.labs[..], &context.workspace.roster) else { return };
    if !matches!(context.entry(lab), Ok(None)) {
        return;
    }
    for (id, project) in named_like_copies(context).take(SAMPLE_SIZE) {
        if let Ok(Some(_)) = record_of_copy(context, id, project).await {
            let (name, copy) = (&lab.name, &project.name);
            tracing::warn!(
                "the server has no project {name:?}, but copies such as {copy:?}: add --roster FILE for those"
            );
            return;
        }
    }
}

/// The projects called `<name>-<id>`, with that id. Only a record shows that one is a copy.
fn named_like_copies(context: &Context) -> impl Iterator<Item = (&str, &ProjectEntry)> {
    let names: BTreeSet<&str> = context.workspace.labs.iter().map(|lab| lab.name.as_str()).collect();
    context.server_snapshot.projects.iter().filter_map(move |project| {
        let mut splits = project.name.match_indices('-').map(|(at, _)| (&project.name[..at], &project.name[at + 1..]));
        splits.find(|(name, _)| names.contains(name)).map(|(_, id)| (id, project))
    })
}

async fn record_of_copy(context: &Context, id: &str, project: &ProjectEntry) -> Result<Option<Record>, Error> {
    let record = match context.client.read_record(project).await {
        Err(gns3::Error::Record { .. } | gns3::Error::Refused { status: 403, .. }) => None,
        read => read?,
    };
    Ok(record.filter(|record| record.student == id && project.name == format!("{}-{id}", record.lab)))
}
