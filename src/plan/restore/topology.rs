//! The steps that restore links and drawings.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::{REASON, Restoration, Sequence};
use crate::model::{Cable, End, LiveDrawing, LiveLink, LiveNode, Project};
use crate::plan::field::Setting;
use crate::plan::ports;
use crate::plan::step::{Action, Detail, Link, Step};

/// Adds the steps that delete links. Returns those that create and impair links, which must follow the nodes' steps.
pub fn add_unlink_steps(
    sequence: &mut Sequence,
    saved: &Project,
    project: &Project,
    restorations: &[Restoration],
) -> Vec<Step> {
    let by_saved_id: HashMap<_, _> = restorations.iter().map(|it| (it.saved.id, it)).collect();
    let by_live_id: HashMap<_, _> = restorations.iter().filter_map(|it| Some((it.live?.id, it))).collect();
    let live_nodes: HashMap<_, _> = project.nodes.iter().map(|node| (node.id, node)).collect();
    let mut final_nodes = live_nodes.clone();
    final_nodes.extend(restorations.iter().filter(|it| it.is_selected).map(|it| (it.node.id, it.saved)));
    let has_port = |end: &End<Uuid>| ports::find(&final_nodes[&end.node].ports, end.port).is_some();
    let has_selected_end = |link: &LiveLink, nodes: &HashMap<Uuid, &Restoration>| {
        link.cable.ends().iter().any(|end| nodes.get(&end.node).is_some_and(|it| it.is_selected))
    };

    // The expected links, by the ids that their nodes have after the restore.
    let mut expected: Vec<_> = (saved.links.iter().filter(|link| has_selected_end(link, &by_saved_id)))
        .filter_map(|link| Some((link.cable.map(|id| Some(by_saved_id.get(id)?.node.id))?, &link.impairment)))
        .filter(|(cable, _)| cable.ends().iter().all(has_port))
        .collect();
    let expected_cables: HashSet<_> = expected.iter().map(|(cable, _)| *cable).collect();
    let needed_ports: HashSet<_> = expected_cables.iter().flat_map(Cable::ends).collect();

    let mut kept_links = HashMap::new();
    for link in &project.links {
        let to_final_id = |id: &Uuid| by_live_id.get(id).map(|it| it.node.id).or(live_nodes.get(id).map(|_| *id));
        let Some(cable) = link.cable.map(to_final_id) else { continue };
        let ends = link.cable.ends().map(|end| by_live_id.get(&end.node));
        let is_between_restored_nodes = ends.iter().all(Option::is_some) && has_selected_end(link, &by_live_id);
        let is_removed = !expected_cables.contains(&cable)
            && (is_between_restored_nodes
                || cable.ends().iter().any(|end| needed_ports.contains(end) || !has_port(end)));
        if !is_removed && !ends.iter().flatten().any(|it| it.loses_links()) {
            kept_links.insert(cable, link);
            continue;
        }
        let reason = if is_removed { "not in the backup" } else { "out while its node is restored" };
        sequence.push(Step::new(Action::Unlink { link: name_link(link.cable, &live_nodes), id: link.id }, reason));
        if !is_removed && !expected_cables.contains(&cable) {
            expected.push((cable, &link.impairment));
        }
    }

    let create_step = |(cable, impairment): (Cable<Uuid>, &crate::model::Impairment)| {
        let (link, impairment) = (name_link(cable, &final_nodes), impairment.clone());
        let old = kept_links.get(&cable).map(|kept| &kept.impairment);
        let detail = Detail::value("impairment", old.map(ToString::to_string), &impairment);
        let detail = (old.is_some() || !impairment.is_clean()).then_some(detail);
        let action = match old {
            Some(old) if *old == impairment => return None,
            Some(_) => Action::Impair { link, impairment, reset: false },
            None => Action::Link { link, impairment },
        };
        Some(Step::new(action, REASON).showing(detail))
    };
    expected.into_iter().filter_map(create_step).collect()
}

fn name_link(cable: Cable<Uuid>, nodes: &HashMap<Uuid, &LiveNode>) -> Link {
    let name_end = |end: &End<Uuid>| {
        let node = nodes[&end.node];
        (node.description.name.as_str(), ports::label(&node.ports, end.port))
    };
    Link::new(cable, cable.ends().each_ref().map(name_end))
}

pub fn add_drawing_steps(sequence: &mut Sequence, saved: &Project, project: &Project) {
    // Match by position and SVG, as an import regenerates the ids.
    let existing: HashSet<_> = project.drawings.iter().map(|drawing| (drawing.position, &drawing.image.svg)).collect();
    for drawing in saved.drawings.iter().filter(|drawing| !existing.contains(&(drawing.position, &drawing.image.svg))) {
        let name = format!("drawing at {}", Setting::Position(drawing.position).shown());
        let detail = drawing.text.as_ref().map(|text| Detail::value("text", None, text));
        let action = Action::RestoreDrawing { name, drawing: Box::new(LiveDrawing::clone(drawing)) };
        sequence.push(Step::new(action, REASON).showing(detail));
    }
}
