//! From a GNS3 project to the lab file that describes it.

mod configs;
mod links;
mod names;
mod remarks;
mod settings;
mod templates;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use uuid::Uuid;

use self::configs::Configs;
use self::names::Names;
use self::remarks::ImportWarnings;
pub use self::remarks::some_of;
use super::Syntax;
use super::write::{Entries, Item, Outline, entry};
use crate::model::{Compute, LiveDrawing, LiveNode, NodeType, Power, Project, Properties, Template, secret};

/// A project to import, with its configs, volume files and server inventory.
#[derive(Clone, Debug, Default)]
pub struct ImportSource {
    pub project: Project,
    /// The saved config of each node that has one.
    pub configs: BTreeMap<Uuid, Vec<u8>>,
    /// The files in each container's volumes, by path. `None` for an unreadable file.
    pub volume_files: BTreeMap<Uuid, BTreeMap<String, Option<Vec<u8>>>>,
    /// `None` for a project that was read from a file.
    pub server: Option<ServerInventory>,
}

/// The templates and computes of a project's server.
#[derive(Clone, Debug, Default)]
pub struct ServerInventory {
    pub templates: Vec<Template>,
    pub computes: Vec<Compute>,
}

/// Where the configs of an imported lab go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConfigOutput {
    Inline,
    /// In `configs/` beside the lab file.
    Files,
}

/// A lab file that is yet to be saved.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub text: String,
    /// File contents, by path relative to the lab file's directory.
    pub files: BTreeMap<String, Vec<u8>>,
    pub nodes: usize,
    pub links: usize,
    /// Warnings about project content that the lab file omits or changes.
    pub left_out: Vec<String>,
    /// The nodes and notes that seem to hold a password or a key.
    pub secrets: Vec<String>,
    /// Whether all nodes were stopped, in which case the file sets `state: stopped` in `defaults`.
    pub all_stopped: bool,
}

/// A live node and its name in the lab file.
struct Named<'a> {
    name: String,
    live: &'a LiveNode,
}

/// Describes a project as a lab file. The same project gives the same bytes, whatever its ids.
pub fn describe(original: &ImportSource, syntax: Syntax, place: ConfigOutput) -> Description {
    let ImportSource { project, server, .. } = original;
    let mut remarks = ImportWarnings::default();
    let nodes = names::of_nodes(&project.nodes, &mut remarks);
    let cabling = links::describe(&nodes, &project.links, &mut remarks);
    let (templates, builds) = templates::choose(&nodes, server.as_ref(), &cabling.plugs, &mut remarks);
    let mut configs = Configs::new(place);

    let mut powered = project.nodes.iter().filter(|node| node.description.node_type.has_power()).peekable();
    let all_stopped = server.is_some() && powered.peek().is_some() && powered.all(|node| node.power == Power::Stopped);
    let mut outline = Outline { name: project.name.clone(), templates, links: cabling.links, ..Outline::default() };
    if all_stopped {
        outline.defaults.push(entry("state", Power::Stopped.to_string()));
    }

    let mut secrets = Vec::new();
    for (node, build) in nodes.iter().zip(builds) {
        let (live, description) = (node.live, &node.live.description);
        let saved = original.configs.get(&live.id).map(Vec::as_slice);
        let mut keys = vec![entry("template", build.template)];
        keys.extend(names::earlier(node).map(|name| entry("was", name)));
        if server.is_some() && !all_stopped && description.node_type.has_power() && live.power != Power::Started {
            keys.push(entry("state", live.power.to_string()));
        }
        keys.extend(configs.keys(node, saved, &mut remarks));
        let volume_files = original.volume_files.get(&live.id);
        keys.extend(volume_files.and_then(|files| configs.add_volume_files(node, files, &mut remarks)));
        keys.extend(appearance(&build.properties, build.symbol));
        keys.extend(compute(node, build.compute, server.as_ref(), &mut remarks).map(|name| entry("compute", name)));
        keys.push(entry("at", description.position));
        outline.nodes.push(entry(&node.name, keys));

        let mut contents =
            volume_files.into_iter().flat_map(BTreeMap::values).flatten().map(Vec::as_slice).chain(saved);
        if build.holds_secret || contents.any(|content| holds_secret(&String::from_utf8_lossy(content))) {
            secrets.push(node.name.clone());
        }
        match description.node_type {
            NodeType::Docker => {}
            node_type if node_type.has_disk() => remarks.add("disks, and any config saved on them", &node.name),
            _ => {}
        }
    }
    outline.notes = notes(&project.drawings, &mut remarks, &mut secrets);
    Description {
        text: outline.text(syntax),
        files: configs.into_files(),
        nodes: nodes.len(),
        links: outline.links.len(),
        left_out: remarks.into_lines(),
        secrets,
        all_stopped,
    }
}

/// The keys that a node and a template have in common.
fn appearance(properties: &Properties, symbol: Option<&str>) -> Entries {
    let values: Entries = properties.0.iter().map(|(name, value)| entry(name, value)).collect();
    let properties = (!values.is_empty()).then(|| entry("properties", values));
    properties.into_iter().chain(symbol.map(|symbol| entry("symbol", symbol))).collect()
}

/// Returns the name of the node's compute, or `None` if it is the template's default, `usual`.
fn compute<'a>(
    node: &Named,
    usual: &str,
    server: Option<&'a ServerInventory>,
    remarks: &mut ImportWarnings,
) -> Option<&'a str> {
    let id = Some(&node.live.description.compute).filter(|id| *id != usual)?;
    let known = server.and_then(|server| server.computes.iter().find(|compute| compute.id == *id));
    if known.is_none() {
        remarks.add("the computes of another server", &node.name);
    }
    known.map(|compute| compute.name.as_str())
}

fn holds_secret(text: &str) -> bool {
    secret::mask(text) != text
}

fn notes(drawings: &[LiveDrawing], remarks: &mut ImportWarnings, secrets: &mut Vec<String>) -> Entries {
    let mut texts: Vec<_> = drawings.iter().filter_map(|it| Some((it.text.as_deref()?, it.position))).collect();
    remarks.count("shapes and pictures", drawings.len() - texts.len());
    texts.retain(|(text, _)| !text.trim().is_empty());
    texts.sort_by_key(|(text, at)| (at.y, at.x, *text));
    let mut names = Names::default();
    let note = |(text, at): (&str, _)| {
        // Mask secrets first, because the note's name is shown in plans and stored in the record.
        let masked = secret::mask(text);
        let words: Vec<_> = masked.split_whitespace().take(3).collect();
        let lead = if text.starts_with(char::is_alphabetic) { "" } else { "note " };
        let name = names.claim(&names::slug(&format!("{lead}{}", words.join(" ").to_lowercase()), "note"));
        secrets.extend(holds_secret(text).then(|| format!("note {name}")));
        (name, Item::Map(vec![entry("text", text), entry("at", at)]))
    };
    texts.into_iter().map(note).collect()
}
