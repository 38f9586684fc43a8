//! Decodes nodes and validates the references between them.

use std::collections::{BTreeSet, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use strum::VariantArray;

use super::templates::Templates;
use super::{Decoder, Fields, config, values};
use crate::lab::jinja::Scope;
use crate::lab::syntax::{Entry, Kind, Tree};
use crate::lab::{keys, limits};
use crate::model::{FieldKey, Login, NodeSpec, Power, Ready, Spanned};

/// A node whose name is known and whose keys are yet to be read.
struct Declared<'t> {
    name: Spanned<String>,
    i: Option<u32>,
    own: Option<Fields<'t>>,
}

/// The `was` names and `after` dependencies collected from the nodes decoded so far.
#[derive(Default)]
struct Relations {
    earlier_names: HashSet<String>,
    /// One `(node, dependency)` pair of indexes for each `after` entry.
    waits: Vec<(u32, u32)>,
}

impl Decoder<'_> {
    pub(super) fn nodes<'t>(&mut self, lab: &Fields<'t>, templates: &Templates<'t>) -> Vec<NodeSpec> {
        let defaults = lab.get("defaults").and_then(|tree| self.fields(tree, keys::NODE)).unwrap_or_default();
        let mut declared = Vec::new();
        for entry in self.entries(lab.get("nodes")) {
            self.declare(entry, &mut declared);
        }
        let (mut nodes, mut relations) = (Vec::with_capacity(declared.len()), Relations::default());
        for (index, Declared { name, i, own }) in declared.iter().enumerate() {
            let Some(own) = own else { continue };
            self.scope = Scope { i: *i, node: Some(name.value.clone()) };
            let mut node = self.node(name, own, &defaults, templates);
            let fields = own.over(&defaults);
            node.was = self.was(fields.get("was"), &mut relations);
            // Drop a self-dependency that is inherited from `defaults.after`.
            let waits = self
                .after(fields.get("after"))
                .into_iter()
                .filter(|other| *other != index || own.get("after").is_some());
            for other in waits {
                node.after.push(declared[other].name.value.clone());
                relations.waits.push((index as u32, other as u32));
            }
            nodes.push(node);
        }
        self.scope = Scope::default();
        self.check_cycles(&declared, &defaults, relations.waits);
        nodes
    }

    fn declare<'t>(&mut self, entry: &'t Entry, declared: &mut Vec<Declared<'t>>) -> Option<()> {
        let (own, span) = (self.fields(&entry.value, keys::NODE), entry.key.span);
        let written = self.rendered(&entry.key)?;
        self.check_node_name(&written, span)?;
        let names = self.series(&written, span)?;
        self.within_limit(span, declared.len() + names.count(), limits::NODES, "nodes")?;
        for (name, i) in names.members() {
            if self.node_indexes.contains_key(&name) {
                self.fail::<()>(span, format!("there is already a node `{name}`"));
            } else {
                self.node_indexes.insert(name.clone(), declared.len());
                declared.push(Declared { name: Spanned { value: name, span }, i, own: own.clone() });
            }
        }
        Some(())
    }

    fn node<'t>(
        &mut self,
        name: &Spanned<String>,
        own: &Fields<'t>,
        defaults: &Fields<'t>,
        templates: &Templates<'t>,
    ) -> NodeSpec {
        let template = self.required(&own.over(defaults), "template", "a node");
        let template = template.and_then(|template| self.template_of(template, templates));
        let (template, console) = template.unwrap_or_else(|| (String::new().into(), Fields::default()));
        let fields = own.over(&console).over(defaults);

        let mut node = NodeSpec::new(name.clone(), template);
        node.state = own.get("state").and_then(|state| self.power(state));
        if own.written("state").is_none() {
            node.default_state =
                defaults.get("state").and_then(|state| self.power(state)).map_or(Power::Started, |state| *state);
        }
        // Built-in types have no config, so skip the default config, which may fail to render for them.
        let for_devices = if templates.is_built_in(&node.template) { &Fields::default() } else { defaults };
        node.config = self.config(own, for_devices);
        if !config::FORMS.iter().any(|form| own.get(form).is_some()) {
            node.defaulted.extend(node.config.as_ref().map(|_| FieldKey::Config));
        }
        if fields.get("properties").is_some() {
            let [inherited, named] = [defaults, own].map(|layer| self.properties(layer.get("properties")).0);
            let defaulted = inherited.keys().filter(|name| !named.contains_key(*name));
            node.defaulted.extend(defaulted.cloned().map(FieldKey::Property));
            node.properties.0 = inherited.into_iter().chain(named).collect();
        }
        if fields.get("files").is_some() {
            node.files = self.files(own.get("files"), for_devices.get("files"));
        }
        node.device = fields.get("device").and_then(|device| self.spanned(device));
        node.login = fields.get("login").and_then(|login| self.login(login));
        node.ready = fields.get("ready").and_then(|ready| self.ready(ready)).unwrap_or_default();
        node.at = fields.get("at").and_then(|at| self.position(at));
        node.symbol = fields.get("symbol").and_then(|symbol| self.string(symbol));
        // An empty value, such as a blank roster cell, leaves `compute` unset.
        node.compute = fields.get("compute").and_then(|compute| {
            let name = self.text(compute)?.trim().to_owned();
            (!name.is_empty()).then_some(Spanned { value: name, span: compute.span })
        });
        node
    }

    fn power(&mut self, tree: &Tree) -> Option<Spanned<Power>> {
        Some(Spanned { value: self.choice(tree, "state", Power::VARIANTS)?, span: tree.span })
    }

    fn login(&mut self, tree: &Tree) -> Option<Login> {
        let fields = self.fields(tree, keys::LOGIN)?;
        let [user, password] = ["user", "password"].map(|key| {
            let value = self.required(&fields, key, "a login")?;
            self.text(value)
        });
        Some(Login { user: user?.to_string(), password: (*password?).into() })
    }

    fn ready(&mut self, tree: &Tree) -> Option<Ready> {
        if let Kind::Map(_) = tree.kind {
            let fields = self.fields(tree, keys::READY)?;
            let timeout = fields.get("timeout").and_then(|timeout| self.duration(timeout));
            let matches = self.required(&fields, "matches", "`ready`")?;
            return Some(Ready::Matches { pattern: self.pattern(matches)?, timeout });
        }
        self.parsed(tree, "`prompt`, `none` or a duration such as 30s", |text| match text {
            "prompt" => Some(Ready::Prompt),
            "none" => Some(Ready::None),
            _ => values::duration(text).map(Ready::After),
        })
    }

    fn was(&mut self, tree: Option<&Tree>, relations: &mut Relations) -> Vec<String> {
        let items = self.items(tree);
        let earlier_name = |item: &Tree| {
            let name = self.spanned(item)?.value;
            if name.contains("..") {
                return self.fail_with(item.span, "`was` takes no range", "in a range of nodes, write \"Old{{ i }}\"");
            }
            if self.node_indexes.contains_key(&name) {
                let help = "to pass a name from one node to another, rename in two applies";
                return self.fail_with(item.span, format!("`{name}` is still the name of a node"), help);
            }
            if !relations.earlier_names.insert(name.clone()) {
                return self.fail(item.span, format!("`{name}` is an earlier name twice"));
            }
            Some(name)
        };
        items.iter().filter_map(earlier_name).collect()
    }

    fn after(&mut self, tree: Option<&Tree>) -> BTreeSet<usize> {
        let mut indexes = BTreeSet::new();
        for item in self.items(tree) {
            let Some(text) = self.spanned(item) else { continue };
            let names = self.series(&text, item.span).into_iter().flat_map(|names| names.members());
            indexes.extend(names.map_while(|(name, _)| self.node_index(&name, item.span)));
        }
        indexes
    }

    fn check_cycles(&mut self, declared: &[Declared], defaults: &Fields, waits: Vec<(u32, u32)>) {
        let graph = DiGraph::<(), ()>::from_edges(waits);
        // Kosaraju's algorithm does not recurse, so a long chain cannot overflow the stack.
        for mut group in kosaraju_scc(&graph) {
            group.sort();
            let first = &declared[group[0].index()];
            let after = first.own.as_ref().and_then(|own| own.get("after")).or(defaults.get("after"));
            let names: Vec<&str> = group.iter().map(|member| declared[member.index()].name.as_str()).collect();
            let message = match names[..] {
                [_] if !graph.contains_edge(group[0], group[0]) => continue,
                [name] => format!("`{name}` cannot start after itself"),
                _ => format!("`after` makes a cycle, so none of these could start: {}", names.join(", ")),
            };
            self.fail::<()>(after.map_or(first.name.span, |after| after.span), message);
        }
    }
}
