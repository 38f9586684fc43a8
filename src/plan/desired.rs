//! Resolves the lab file's nodes against the server's templates and computes, and validates them for their type.

use std::collections::{BTreeMap, HashMap};

use super::field::Setting;
use super::source::Source;
use crate::device::Profiles;
use crate::model::port::{self, switch};
use crate::model::{
    Compute, FieldKey, Lab, Live, NodeDescription, NodeSpec, NodeType, PortMode, Position, Power, Problem, Properties,
    Spanned, Template, TemplateSpec, Value, config, did_you_mean, property, volume,
};

/// The desired state of a node.
pub struct Desired<'a> {
    pub spec: &'a NodeSpec,
    pub description: NodeDescription,
    /// The server template that it comes from.
    pub base: Option<&'a Template>,
    /// The template and creation-time properties. A change requires a rebuild.
    pub origin: String,
    /// The fields that the lab file declares.
    pub said: BTreeMap<FieldKey, Setting>,
}

impl Desired<'_> {
    /// Whether it has a config that is typed on its console.
    pub fn types_config(&self) -> bool {
        self.description.node_type.types_config() && self.said.contains_key(&FieldKey::Config)
    }

    /// Returns the declared value of `key`, or else its [`Self::undeclared`] value.
    pub fn wanted(&self, key: &FieldKey) -> Option<Setting> {
        self.said.get(key).cloned().or_else(|| self.undeclared(key))
    }

    /// Returns the value that `key` reverts to when the lab file stops declaring it. `None` keeps the live value.
    pub fn undeclared(&self, key: &FieldKey) -> Option<Setting> {
        let NodeDescription { node_type, name, .. } = &self.description;
        match key {
            FieldKey::Property(name) => {
                let of_template = self.base.and_then(|base| base.properties.get(name).cloned());
                of_template.or_else(|| property::default(name, *node_type)).map(Setting::Property)
            }
            FieldKey::Vlan(port) => {
                Some(Setting::Vlan(self.base.map(|base| switch::mode(&base.properties, *port)).unwrap_or_default()))
            }
            FieldKey::Symbol => self.base?.symbol.clone().map(Setting::Symbol),
            FieldKey::Config => Some(Setting::Config(config::blank(*node_type, name).into())),
            _ => None,
        }
    }
}

pub fn resolve<'a>(lab: &'a Lab, live: &'a Live, profiles: &Profiles) -> Result<Vec<Desired<'a>>, Vec<Problem>> {
    let own: HashMap<&str, &TemplateSpec> = lab.templates.iter().map(|own| (own.name.as_str(), own)).collect();
    let (mut nodes, mut problems) = (Vec::new(), Vec::new());
    for spec in &lab.nodes {
        match Source::of(spec, own.get(spec.template.as_str()).copied(), lab, live) {
            Ok(source) => nodes.push(node(spec, &source, live, &mut problems)),
            Err(problem) => problems.push(problem),
        }
        problems.extend(unknown_profile(spec, profiles));
    }
    let most = NodeType::MAX_VPCS;
    if let Some(extra) = nodes.iter().filter(|node| node.description.node_type == NodeType::Vpcs).nth(most) {
        problems.push(Problem::at(extra.spec.name.span, format!("GNS3 allows {most} VPCS nodes in a project")));
    }
    if problems.is_empty() { Ok(nodes) } else { Err(problems) }
}

fn node<'a>(spec: &'a NodeSpec, source: &Source<'a>, live: &Live, problems: &mut Vec<Problem>) -> Desired<'a> {
    let (Source { own, base, node_type }, name) = (*source, &spec.name.value);
    if let Some(rule) = node_type.name_rule_broken(name, live.version) {
        problems.push(Problem::at(spec.name.span, format!("`{name}` cannot name this node")).help(rule.to_owned()));
    }
    let mut named = source.named_properties(spec, live.version, problems);
    let mut properties = base.map(|base| base.properties.clone()).unwrap_or_default();
    properties.merge(&named);
    if node_type == NodeType::Docker && add_volumes_for_files(spec, &mut properties, problems) {
        named.0.extend(properties.0.get_key_value(volume::PROPERTY).map(|(name, value)| (name.clone(), value.clone())));
    }
    if let Some(card) = port::fixed_card(&properties, live.version) {
        if named.text("slot0").is_some_and(|asked| asked != card) {
            let message = format!("GNS3 {} keeps a {card} in this router's `slot0`", live.version);
            problems.push(Problem::at(spec.name.span, message));
        }
        properties.set("slot0", card);
    }
    for missing in property::required(node_type).iter().filter(|name| properties.get(name).is_none()) {
        problems
            .push(Problem::at(spec.template.span, format!("{} needs the property `{missing}`", node_type.a_node())));
    }

    let symbol = spec.symbol.clone().or_else(|| own?.symbol.clone());
    let mut said = BTreeMap::from([(FieldKey::Name, Setting::Name(name.clone()))]);
    said.extend(spec.at.map(|at| (FieldKey::Position, Setting::Position(at))));
    said.extend(symbol.clone().map(|symbol| (FieldKey::Symbol, Setting::Symbol(symbol))));
    said.extend(spec.files.iter().map(|(path, bytes)| (FieldKey::File(path.clone()), Setting::File(bytes.clone()))));
    said.extend(declared_properties(&named, node_type));
    said.extend(power(spec, node_type, problems).map(|power| (FieldKey::Power, Setting::Power(power))));
    if let Some(text) = config_text(spec, node_type, problems) {
        said.insert(FieldKey::Config, Setting::Config(text.into()));
        properties.0.retain(|name, _| !property::BASE_CONFIGS.contains(&name.as_str()));
    }

    let named_compute = spec.compute.as_ref().and_then(|name| compute(live, name).map_err(|p| problems.push(p)).ok());
    let description = NodeDescription {
        name: name.clone(),
        node_type,
        template_id: base.map(|base| base.id),
        compute: named_compute.or_else(|| base?.compute.clone()).unwrap_or_else(|| Compute::LOCAL.to_owned()),
        position: Position::default(),
        symbol: symbol.or_else(|| base?.symbol.clone()),
        properties,
    };
    Desired { spec, description, base, origin: source.origin(&named), said }
}

/// Adds a volume for the directory of each `files` entry that is outside all volumes. Returns whether any was added.
fn add_volumes_for_files(spec: &NodeSpec, properties: &mut Properties, problems: &mut Vec<Problem>) -> bool {
    let mut is_changed = false;
    for path in spec.files.keys() {
        if volume::find_volume(properties, path).is_some() {
            continue;
        }
        let Some(directory) = volume::get_mountable_parent(path) else {
            let message = format!("the file `{path}` cannot reach the container {}", spec.name.value);
            let help = "a container gets files through volumes, which cannot be /, /dev, /proc, /sys or /gns3; \
                        use a path such as root/notes.txt";
            problems.push(Problem::at(spec.name.span, message).help(help.to_owned()));
            continue;
        };
        let mut volumes = properties.get(volume::PROPERTY).and_then(Value::as_array).cloned().unwrap_or_default();
        volumes.push(format!("/{directory}").into());
        properties.set(volume::PROPERTY, volumes);
        is_changed = true;
    }
    is_changed
}

/// Returns a problem if `spec.device` names no profile. This check needs no server.
pub fn unknown_profile(spec: &NodeSpec, profiles: &Profiles) -> Option<Problem> {
    let device = spec.device.as_ref().filter(|device| profiles.get(device).is_none())?;
    let known = || format!("the profiles are {}", profiles.names().collect::<Vec<_>>().join(", "));
    let help = did_you_mean(device, profiles.names()).unwrap_or_else(known);
    Some(Problem::at(device.span, format!("there is no device profile `{}`", device.value)).help(help))
}

/// Converts `named` to fields. A switch's port list becomes one field per port, so that links can also set VLANs.
fn declared_properties(named: &Properties, node_type: NodeType) -> Vec<(FieldKey, Setting)> {
    let mut said = Vec::new();
    for (name, value) in named.0.iter().filter(|(name, _)| !property::is_fixed(name, node_type)) {
        if name == property::PORT_LIST && node_type.grows_ports() {
            let modes = (0..switch::count(named)).map(|port| (port, switch::mode(named, port)));
            let set = modes.filter(|(_, mode)| *mode != PortMode::default());
            said.extend(set.map(|(port, mode)| (FieldKey::Vlan(port), Setting::Vlan(mode))));
        } else {
            said.push((FieldKey::Property(name.clone()), Setting::Property(value.clone())));
        }
    }
    said
}

fn power(spec: &NodeSpec, node_type: NodeType, problems: &mut Vec<Problem>) -> Option<Power> {
    let takes = |power| match power {
        Power::Started => true,
        Power::Stopped => node_type.has_power(),
        Power::Suspended => node_type.can_suspend(),
    };
    if let Some(state) = spec.state.as_ref().filter(|state| !takes(state.value)) {
        problems.push(if node_type.has_power() {
            Problem::at(state.span, format!("{} cannot be suspended", node_type.a_node()))
                .help("use `state: stopped`".to_owned())
        } else {
            Problem::at(state.span, format!("a node of type {node_type} is always on, so it has no `state`"))
        });
    }
    let power = spec.state.as_ref().map_or(spec.default_state, |state| state.value);
    node_type.has_power().then_some(if takes(power) { power } else { Power::Started })
}

fn config_text(spec: &NodeSpec, node_type: NodeType, problems: &mut Vec<Problem>) -> Option<String> {
    let config = spec.config.as_ref()?;
    let text = config::render(config, node_type, &spec.name);
    if text.is_none() && !spec.defaulted.contains(&FieldKey::Config) {
        problems.push(if node_type.has_power() {
            Problem::at(config.span, format!("`ip` is for VPCS and Docker hosts, and this node's type is {node_type}"))
                .help("give the address in `config`, in the device's own words".to_owned())
        } else {
            Problem::at(config.span, format!("a node of type {node_type} takes no config or address"))
        });
    }
    text
}

fn compute(live: &Live, name: &Spanned<String>) -> Result<String, Problem> {
    match live.computes.iter().find(|compute| compute.name == name.value || compute.id == name.value) {
        Some(compute) if compute.connected => Ok(compute.id.clone()),
        Some(_) => Err(Problem::at(name.span, format!("the server cannot reach its compute `{}`", name.value))),
        None => {
            let names: Vec<_> = live.computes.iter().map(|compute| compute.name.as_str()).collect();
            Err(Problem::at(name.span, format!("the server has no compute `{}`", name.value))
                .help(format!("it has {}", names.join(", "))))
        }
    }
}
