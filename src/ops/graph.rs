//! What `graph` draws of a topology.

use std::collections::HashMap;

use super::{Context, Error, Workspace};
use crate::layout::Diagram;
use crate::model::Lab;

/// The lab as its file alone describes it.
pub fn of_file(workspace: &Workspace) -> Result<Diagram, Error> {
    Ok(Diagram::of(workspace.only_lab()?, &HashMap::new(), &[]))
}

/// Builds the diagram, taking positions from the live project for nodes that have no `at`.
pub async fn on_server(context: &Context, lab: &Lab) -> Result<Diagram, Error> {
    let live = context.live(lab).await?;
    let devices = context.devices(lab, &live);
    let nodes = devices.iter().filter_map(|device| Some((device.spec?.name.as_str(), device.live)));
    Ok(Diagram::of(lab, &nodes.collect(), &live.templates))
}
