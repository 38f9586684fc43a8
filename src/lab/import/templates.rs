//! Chooses each node's template: a server template if one matches, otherwise a lab template shared by similar nodes.

use std::hash::Hash;

use indexmap::IndexMap;
use serde_json::json;
use uuid::Uuid;

use super::links::Plugs;
use super::names::{self, Names};
use super::{ImportWarnings, Named, ServerInventory, appearance, settings};
use crate::lab::write::{Entries, entry};
use crate::model::{Compute, NodeDescription, NodeType, Properties, Template, property, secret};

/// The tag that GNS3 3.1's built-in template adds to a VPCS node. A project file does not record its origin.
const VPCS_TAG: &str = "device_type:gns3_vpcs_telnet";

/// A node's template and its overrides of that template.
pub struct Build<'a> {
    pub template: String,
    pub properties: Properties,
    /// Whether a property written for the node or its lab template appears to contain a secret.
    pub holds_secret: bool,
    pub symbol: Option<&'a str>,
    /// The ID of the compute that the node gets if it does not set `compute`.
    pub compute: &'a str,
}

/// Returns the lab's own templates, and a build for each node.
pub fn choose<'a>(
    nodes: &[Named<'a>],
    server: Option<&'a ServerInventory>,
    plugs: &[Plugs],
    remarks: &mut ImportWarnings,
) -> (Entries, Vec<Build<'a>>) {
    let built_in = built_in();
    let known = nameable(server.map_or(&built_in, |server| &server.templates));
    let (mut names, mut builds) = (Names::default(), Vec::new());
    let mut alike: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (index, (node, plugs)) in nodes.iter().zip(plugs).enumerate() {
        let description = &node.live.description;
        let base = base(description, &known, plugs);
        match base {
            Some(base) => names.reserve(&base.name),
            None => alike.entry((description.node_type, images(&description.properties))).or_default().push(index),
        }
        settings::remark_left_out(&node.name, description, base, remarks);
        let on_server = server.zip(base).and_then(|(server, base)| server.templates.iter().find(|it| it.id == base.id));
        let mut properties = settings::differences(description, base, plugs);
        if server.is_none() && properties.get("tags").is_some_and(|tags| *tags == json!([VPCS_TAG])) {
            properties.0.remove("tags");
        }
        builds.push(Build {
            template: base.map(|base| base.name.clone()).unwrap_or_default(),
            holds_secret: properties.0.iter().any(|(name, value)| is_secret(name, &property::text(Some(value)))),
            properties,
            symbol: settings::symbol(description, base),
            compute: on_server.and_then(|base| base.compute.as_deref()).unwrap_or(Compute::LOCAL),
        });
    }
    let template = |((node_type, _), members): ((NodeType, _), Vec<usize>)| {
        let name = names.claim(&name_for(&nodes[members[0]].live.description));
        let (properties, symbol) = take_shared(&mut builds, &members, &name);
        entry(&name, [vec![entry("type", node_type.to_string())], appearance(&properties, symbol)].concat())
    };
    let templates = alike.into_iter().map(template).collect();
    (templates, builds)
}

fn is_secret(name: &str, text: &str) -> bool {
    secret::mask_setting(name, text) != text
}

/// Returns placeholders for the built-in templates that every server has.
fn built_in() -> Vec<Template> {
    let template = |(name, node_type): (&str, NodeType)| Template {
        name: name.to_owned(),
        id: Uuid::nil(),
        node_type,
        builtin: true,
        symbol: None,
        compute: None,
        properties: Properties::default(),
    };
    Template::BUILT_IN.map(template).into()
}

/// Returns the templates that a lab file can refer to: those with a unique name and no surrounding whitespace.
fn nameable(templates: &[Template]) -> Vec<&Template> {
    let is_unique = |template: &&Template| templates.iter().filter(|other| other.name == template.name).count() == 1;
    templates.iter().filter(is_unique).filter(|template| template.name.trim() == template.name).collect()
}

/// Returns the node's original template, or else its type's built-in template, or else the closest with the same
/// images.
fn base<'t>(node: &NodeDescription, known: &[&'t Template], plugs: &Plugs) -> Option<&'t Template> {
    let of_type = || known.iter().copied().filter(|template| template.node_type == node.node_type);
    let own = images(&node.properties);
    let same_images = |template: &&Template| own.iter().any(Option::is_some) && images(&template.properties) == own;
    let nearest =
        || of_type().filter(same_images).min_by_key(|it| settings::differences(node, Some(it), plugs).0.len());
    let by_id = of_type().find(|template| Some(template.id) == node.template_id);
    by_id.or_else(|| of_type().find(|template| template.builtin)).or_else(nearest)
}

fn images(properties: &Properties) -> Vec<Option<&str>> {
    property::IMAGES.iter().chain(&property::MACHINES).map(|name| settings::image(properties, name)).collect()
}

fn name_for(node: &NodeDescription) -> String {
    let platform = node.properties.text("platform").filter(|_| node.node_type == NodeType::Dynamips);
    let image = platform.or(images(&node.properties).into_iter().flatten().next()).unwrap_or_default();
    let file = image.rsplit(['/', '\\']).next().unwrap_or(image);
    let word = file.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(file);
    names::slug(word, &node.node_type.to_string())
}

/// Assigns the template `name` to `members`, and moves into it each setting that all have and a majority agree on.
fn take_shared<'a>(builds: &mut [Build<'a>], members: &[usize], name: &str) -> (Properties, Option<&'a str>) {
    let all = || members.iter().map(|index| &builds[*index]);
    let usual = |name: &String| Some((name.clone(), majority(all().map(|it| it.properties.get(name)))?.clone()));
    let shared = Properties(builds[members[0]].properties.0.keys().filter_map(usual).collect());
    let symbol = majority(all().map(|build| build.symbol));
    for index in members {
        let build = &mut builds[*index];
        name.clone_into(&mut build.template);
        build.properties.0.retain(|name, value| shared.get(name) != Some(value));
        build.symbol = build.symbol.filter(|own| symbol != Some(own));
    }
    (shared, symbol)
}

/// Returns the value shared by more than half of `values`, or `None` if any value is `None`.
fn majority<T: Copy + Eq + Hash>(values: impl Iterator<Item = Option<T>>) -> Option<T> {
    let values: Vec<T> = values.collect::<Option<_>>()?;
    let mut counts: IndexMap<T, usize> = IndexMap::new();
    values.iter().for_each(|value| *counts.entry(*value).or_default() += 1);
    counts.into_iter().find(|(_, count)| 2 * count > values.len()).map(|(value, _)| value)
}
