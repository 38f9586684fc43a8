//! Matches a backup's nodes with the project's, and adds the steps that restore them.

use std::collections::{HashMap, HashSet};

use super::{REASON, RestoreSource, RestoredNode, Sequence};
use crate::device::Profiles;
use crate::model::{
    FieldKey, Lab, Live, LiveNode, NodeSpec, Power, Problem, Properties, Ready, Value, config, did_you_mean, property,
};
use crate::plan::field::{self, Setting};
use crate::plan::graph::Plan;
use crate::plan::options::Options;
use crate::plan::step::{Action, Detail, Node, Step, Until, Verb};
use crate::plan::{boot, device, verdict};

/// A node of the backup, and what the restore does with it.
pub struct Restoration<'a> {
    pub saved: &'a LiveNode,
    pub live: Option<&'a LiveNode>,
    /// Its id is the one that the node has after the restore.
    pub node: Node,
    /// The handle of `live`.
    live_node: Option<Node>,
    /// The lab file's node of that name.
    pub spec: Option<&'a NodeSpec>,
    /// False for a node that is only the far end of a restored link.
    pub is_selected: bool,
    /// Whether the node is created, in place of `live` if there is one.
    pub is_created: bool,
    content: Option<&'a RestoredNode>,
    /// The fields of a kept node that differ from the backup.
    changed_fields: Vec<FieldKey>,
}

pub fn match_nodes<'a>(
    lab: &'a Lab,
    live: &'a Live,
    profiles: &Profiles,
    source: &'a RestoreSource,
    options: &Options,
    plan: &mut Plan,
) -> Result<Vec<Restoration<'a>>, Vec<Problem>> {
    let saved_nodes = &source.project.nodes;
    let mut problems: Vec<_> =
        options.targets.iter().filter_map(|name| find_unknown_target(saved_nodes, name)).collect();
    let live_nodes = || live.project.iter().flat_map(|project| &project.nodes);
    let by_id: HashMap<_, _> = live_nodes().map(|node| (node.id, node)).collect();
    let by_name: HashMap<_, _> = live_nodes().map(|node| (&node.description.name, node)).collect();
    let saved_ids: HashSet<_> = saved_nodes.iter().map(|node| node.id).collect();
    let names = lab.nodes.iter().flat_map(|spec| spec.was.iter().chain([&*spec.name]).map(move |name| (name, spec)));
    let specs: HashMap<_, _> = names.collect();

    let mut restorations = Vec::new();
    for saved in saved_nodes {
        let (name, node_type) = (&saved.description.name, saved.description.node_type);
        let namesake = by_name.get(name).copied();
        let found = by_id.get(&saved.id).copied().or(namesake.filter(|node| !saved_ids.contains(&node.id)));
        let (content, mut is_selected) = (source.nodes.get(&saved.id), options.covers(name));
        let can_create = !node_type.has_power() || content.is_some_and(|content| content.is_complete);
        // A new node is the only way to drop the files and disk content that were added since the backup.
        let has_state = node_type.has_disk() || node_type.has_nvram();
        let needs_creation =
            found.is_none_or(|node| node.description.node_type != node_type || has_state && can_create);
        if is_selected && needs_creation && !can_create {
            let reason = "this backup lacks its files; `labctl backup list` shows which backups have them";
            match options.targets.is_empty() {
                true => plan.leave(name, reason),
                false => problems.push(Problem::new(format!("cannot restore {name}: {reason}"))),
            }
            continue;
        }
        if is_selected && namesake.is_some_and(|namesake| found.is_none_or(|node| node.id != namesake.id)) {
            let problem = Problem::new(format!("cannot restore {name}: another node of the backup now has that name"));
            problems.push(problem.help("rename that node first".to_owned()));
        }
        let changed_fields = found.filter(|_| !needs_creation).map(|node| list_changed_fields(saved, node, live));
        let changed_fields = changed_fields.unwrap_or_default();
        let is_deleted_or_moved = needs_creation || changed_fields.contains(&FieldKey::Position);
        if is_selected && is_deleted_or_moved && found.is_some_and(|node| node.locked) && !options.overwrite {
            plan.hold(Verb::Restore, name, &verdict::locked());
            is_selected = false;
        }
        let is_created = is_selected && needs_creation;
        let spec = specs.get(name).copied();
        let create_handle = |node: &LiveNode| device::handle(node.id, &node.description, spec, live, profiles);
        let Some(node) = (if is_created { Some(saved) } else { found }).map(create_handle) else { continue };
        restorations.push(Restoration {
            saved,
            live: found,
            node,
            live_node: found.map(create_handle),
            spec,
            is_selected,
            is_created,
            content: content.filter(|_| is_selected),
            changed_fields: if is_selected { changed_fields } else { Vec::new() },
        });
    }
    if problems.is_empty() { Ok(restorations) } else { Err(problems) }
}

fn find_unknown_target(saved_nodes: &[LiveNode], name: &str) -> Option<Problem> {
    let names = || saved_nodes.iter().map(|node| node.description.name.as_str());
    names()
        .all(|saved| saved != name)
        .then(|| Problem::new(format!("the backup has no node `{name}`")).help(did_you_mean(name, names())))
}

fn list_changed_fields(saved: &LiveNode, node: &LiveNode, live: &Live) -> Vec<FieldKey> {
    let node_type = saved.description.node_type;
    let is_settable = |name: &&String| {
        property::refusal(name, node_type, live.version).is_none() && !property::is_fixed(name, node_type)
    };
    let names: std::collections::BTreeSet<_> =
        [saved, node].iter().flat_map(|node| node.description.properties.0.keys()).filter(is_settable).collect();
    let properties = names.into_iter().map(|name| FieldKey::Property(name.clone()));
    let keys = [FieldKey::Name, FieldKey::Position, FieldKey::Symbol].into_iter().chain(properties);
    keys.filter(|key| field::observed(key, saved) != field::observed(key, node)).collect()
}

impl Restoration<'_> {
    /// Whether the node's links must be deleted before it is restored, and created again afterwards.
    pub fn loses_links(&self) -> bool {
        let changes_ports = |key: &FieldKey| match key {
            FieldKey::Property(name) if name == property::PORT_LIST && self.node.node_type.grows_ports() => {
                self.live.is_some_and(|live| live.ports.len() != self.saved.ports.len())
            }
            FieldKey::Property(name) => property::drops_cables(name),
            _ => false,
        };
        self.is_created || self.changed_fields.iter().any(changes_ports)
    }

    /// Whether the node is stopped or new when its files and properties are restored.
    fn is_powered_off(&self) -> bool {
        let node_type = self.node.node_type;
        let needs_stop = |key: &FieldKey| match key {
            FieldKey::Property(name) => !property::changes_live(name, node_type),
            key => *key == FieldKey::Name,
        };
        let writes_files = self.content.is_some_and(|content| !content.files.is_empty());
        node_type.has_power() && (self.is_created || writes_files || self.changed_fields.iter().any(needs_stop))
    }

    fn get_startup_path(&self) -> Option<String> {
        let path = self.node.profile.as_ref()?.get_startup_path(self.saved)?;
        self.content?.files.contains_key(&path).then_some(path)
    }

    fn create_update_step(&self, live: &LiveNode) -> Option<Step> {
        let (mut position, mut symbol, mut properties, mut details) = (None, None, Properties::default(), Vec::new());
        for key in &self.changed_fields {
            let setting = field::live(key, self.saved)?;
            match (key, &setting) {
                (_, Setting::Position(saved)) => position = Some(*saved),
                (_, Setting::Symbol(saved)) => symbol = Some(saved.clone()),
                (FieldKey::Property(name), Setting::Property(value)) => properties.set(name, Value::clone(value)),
                _ => continue,
            }
            details.push(Detail::of(key, field::live(key, live).map(|old| old.shown()), setting.shown()));
        }
        let action = Action::Update { node: self.node.clone(), position, symbol, properties };
        (!details.is_empty()).then(|| Step::new(action, REASON).showing(details))
    }

    /// Unsaved changes become the startup file, so that the device boots with them.
    fn create_file_steps(&self) -> Vec<Step> {
        let Some(content) = self.content else { return Vec::new() };
        let create_step = |(path, source): (&String, &std::path::PathBuf)| {
            let node = self.node.clone();
            let action = match (&content.unsaved_config, &node.profile) {
                (Some(text), Some(profile)) if self.get_startup_path().as_ref() == Some(path) => {
                    let content = profile.to_startup_config(text).into_bytes().into();
                    Action::Write { node, path: Some(path.clone()), content }
                }
                // A Dynamips config's path depends on an id that only a created node takes from the backup.
                _ => Action::Upload { node, path: self.map_path(path), source: source.clone() },
            };
            Step::new(action, REASON).showing([Detail::value("file", None, path)])
        };
        content.files.iter().map(create_step).collect()
    }

    fn map_path(&self, path: &str) -> String {
        let is_config = config::path(&self.saved.description).as_deref() == Some(path);
        let kept = self.live.filter(|_| is_config && !self.is_created);
        kept.and_then(|live| config::path(&live.description)).unwrap_or_else(|| path.to_owned())
    }
}

pub fn add_stop_steps(sequence: &mut Sequence, restorations: &[Restoration]) {
    let is_running = |it: &&Restoration| it.live.is_some_and(|live| live.power != Power::Stopped);
    let stopped = restorations.iter().filter(is_running).filter(|it| it.is_powered_off() && !it.is_created);
    sequence.push_parallel(stopped.map(|it| {
        let action = Action::Stop { node: it.node.clone(), save: it.content.is_none() };
        vec![Step::new(action, "it is restored while stopped")]
    }));
}

pub fn add_change_steps(sequence: &mut Sequence, restorations: &[Restoration]) {
    for restoration in restorations {
        let (node, description) = (restoration.node.clone(), &restoration.saved.description);
        if restoration.is_created {
            if let Some(replaced) = &restoration.live_node {
                sequence.push(Step::new(Action::Delete(replaced.clone()), "replaced by the node in the backup"));
            }
            sequence.push(Step::new(Action::Create { node, description: Box::new(description.clone()) }, REASON));
        } else if let Some(live) = restoration.live {
            if restoration.changed_fields.contains(&FieldKey::Name) {
                let detail = Detail::value(FieldKey::Name, Some(live.description.name.clone()), &description.name);
                sequence
                    .push(Step::new(Action::Rename { node, to: description.name.clone() }, REASON).showing([detail]));
            }
            restoration.create_update_step(live).into_iter().for_each(|step| sequence.push(step));
        }
        restoration.create_file_steps().into_iter().for_each(|step| sequence.push(step));
    }
}

/// Adds steps that return each node with restored content to its backed-up power state, and the others to their
/// previous state.
pub fn add_start_steps(sequence: &mut Sequence, restorations: &[Restoration]) {
    let assumed_wait = boot::assumed_wait(restorations.iter().filter(|it| it.is_powered_off()).map(|it| &*it.node));
    let create_steps = |it: &Restoration| {
        let node = || it.node.clone();
        let live_power = it.live.map_or(Power::Stopped, |live| live.power);
        let goal = if it.content.is_some() { it.saved.power } else { live_power };
        let power = if it.is_powered_off() { Power::Stopped } else { live_power };
        let can_type = it.get_startup_path().is_none() && node().profile.as_ref().is_some_and(|it| it.can_configure());
        let config = it.content.and_then(|content| content.unsaved_config.as_deref()).filter(|_| can_type);
        if !it.node.node_type.has_power() || goal == Power::Stopped || goal == power && config.is_none() {
            return Vec::new();
        }
        let ready = it.spec.map_or(&Ready::Prompt, |spec| &spec.ready);
        let until = boot::until(&it.node, ready, assumed_wait).or(config.map(|_| Until::Prompt));
        let actions = [
            (power != Power::Started).then(|| Action::Start(node())),
            until.filter(|_| power == Power::Stopped).map(|until| Action::Wait { node: node(), until }),
            config.map(|text| Action::RestoreConfig { node: node(), text: text.into() }),
            (goal == Power::Suspended).then(|| Action::Suspend(node())),
        ];
        actions.into_iter().flatten().map(|action| Step::new(action, REASON)).collect()
    };
    sequence.push_parallel(restorations.iter().map(create_steps));
}
