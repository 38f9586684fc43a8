//! Gives each new copy a compute.

use std::collections::{BTreeMap, HashSet};

use crate::class;
use crate::ops::{Context, Error};

/// Distributes the copies that have no project across the reachable computes. Returns compute ids by student.
pub async fn spread(context: &Context) -> Result<BTreeMap<String, String>, Error> {
    if !context.workspace.is_class() {
        return Err(Error::refused("--spread shares out the copies of a class", "add --roster FILE".to_owned()));
    }
    let existing: HashSet<&str> =
        context.server_snapshot.projects.iter().map(|project| project.name.as_str()).collect();
    let new = context.workspace.labs.iter().filter(|lab| !existing.contains(lab.project_name().as_str()));
    let free_to_go = new.filter(|lab| lab.nodes.iter().any(|node| node.compute.is_none()));
    let free_memory = context.client.free_memory().await?;
    let homes = free_to_go.zip(class::deal(&free_memory));
    Ok(homes.map(|(lab, compute)| (lab.student.clone(), compute.to_owned())).collect())
}

/// Assigns each node without a `compute` to its copy's compute in `homes`.
pub async fn settle(context: &mut Context, homes: &BTreeMap<String, String>) -> Result<(), Error> {
    if homes.is_empty() {
        return Ok(());
    }
    let computes = context.client.computes().await?;
    for lab in &mut context.workspace.labs {
        let Some(home) = homes.get(&lab.student) else { continue };
        // Plans display this value, so use the compute's name if it is unique, otherwise its id.
        let name = computes.iter().find(|compute| compute.id == *home).map(|compute| &compute.name);
        let name = name.filter(|name| computes.iter().filter(|compute| compute.name == **name).count() == 1);
        for node in &mut lab.nodes {
            node.compute.get_or_insert_with(|| name.unwrap_or(home).clone().into());
        }
    }
    context.server_snapshot.computes = computes;
    Ok(())
}
