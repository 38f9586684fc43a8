//! Decodes the templates that the lab file defines.

use std::collections::HashMap;

use strum::VariantArray;

use super::{Decoder, Fields};
use crate::lab::syntax::{Entry, Tree};
use crate::lab::{keys, limits};
use crate::model::{NodeType, Problem, Spanned, Template, TemplateBase, TemplateSpec};

/// The template keys that are decoded separately for each node that uses the template.
const CONSOLE_KEYS: [&str; 3] = ["device", "login", "ready"];

/// The lab's templates, with each `from` chain flattened.
#[derive(Default)]
pub struct Templates<'t> {
    written: &'t [Entry],
    by_lowercase_name: HashMap<String, Vec<usize>>,
    /// `None` for an invalid template.
    flattened: Vec<Option<(TemplateSpec, Fields<'t>)>>,
}

impl<'t> Templates<'t> {
    pub fn into_specs(self) -> Vec<TemplateSpec> {
        self.flattened.into_iter().flatten().map(|(spec, _)| spec).collect()
    }

    /// Whether `name` is known to be a switch, hub, cloud or NAT template without querying the server.
    pub fn is_built_in(&self, name: &Spanned<String>) -> bool {
        let own = self.find(name, None).ok().flatten().and_then(|index| self.flattened[index].as_ref());
        let on_server = match own.map(|(spec, _)| &spec.base) {
            Some(TemplateBase::Type(node_type)) => return !node_type.has_power(),
            Some(TemplateBase::Server(base)) => base,
            None => name,
        };
        Template::BUILT_IN
            .iter()
            .any(|(known, node_type)| !node_type.has_power() && known.eq_ignore_ascii_case(on_server))
    }

    /// Returns the index of the lab template `name`. If that is `asker` itself, `name` refers to the server's template.
    fn find(&self, name: &Spanned<String>, asker: Option<usize>) -> Result<Option<usize>, Problem> {
        let alike = self.by_lowercase_name.get(&name.to_lowercase()).map_or(&[][..], Vec::as_slice);
        let exact = alike.iter().find(|index| self.written[**index].name() == name.value);
        match (exact, alike) {
            (Some(&index), _) | (None, &[index]) => Ok(Some(index).filter(|index| Some(*index) != asker)),
            (None, []) => Ok(None),
            (None, &[a, b, ..]) => {
                let (a, b) = (self.written[a].name(), self.written[b].name());
                Err(Problem::at(name.span, format!("`{}` could be the template `{a}` or `{b}`", name.value)))
            }
        }
    }
}

impl Decoder<'_> {
    pub(super) fn templates<'t>(&mut self, tree: Option<&'t Tree>) -> Templates<'t> {
        let mut templates = Templates { written: self.entries(tree), ..Templates::default() };
        for (index, entry) in templates.written.iter().enumerate() {
            templates.by_lowercase_name.entry(entry.name().to_lowercase()).or_default().push(index);
        }
        let fields: Vec<_> = templates.written.iter().map(|entry| self.fields(&entry.value, keys::TEMPLATE)).collect();
        templates.flattened = (0..fields.len()).map(|index| self.flatten(index, &fields, &templates)).collect();
        templates
    }

    fn flatten<'t>(
        &mut self,
        start: usize,
        all: &[Option<Fields<'t>>],
        templates: &Templates,
    ) -> Option<(TemplateSpec, Fields<'t>)> {
        let (mut chain, mut index) = (Vec::new(), start);
        let base = loop {
            let fields = all[index].as_ref()?;
            chain.push(fields);
            let from = match self.exactly_one(fields, &["from", "type"], "a template")? {
                ("type", node_type) => {
                    break TemplateBase::Type(self.choice(node_type, "node type", NodeType::VARIANTS)?);
                }
                (_, from) => self.spanned(from)?,
            };
            match templates.find(&from, Some(index)).map_err(|problem| self.report(problem)).ok()? {
                None => break TemplateBase::Server(from),
                Some(parent) if parent == start => return self.fail(from.span, "this `from` leads in a circle"),
                Some(_) if chain.len() == limits::NESTING => {
                    return self.fail(chain[0].span, format!("`from` reaches no base in {} steps", limits::NESTING));
                }
                Some(parent) => index = parent,
            }
        };
        let name = templates.written[start].name().to_owned();
        let mut spec = TemplateSpec { name, base, symbol: None, properties: Default::default() };
        let mut inherited = Fields::default();
        for fields in chain.into_iter().rev() {
            spec.properties.0.extend(self.properties(fields.get("properties")).0);
            inherited = fields.over(&inherited);
        }
        spec.symbol = inherited.get("symbol").and_then(|symbol| self.string(symbol));
        Some((spec, inherited.only(&CONSOLE_KEYS)))
    }

    /// Reads a node's `template`. For a lab template, returns its exact name and the keys that the node inherits.
    pub(super) fn template_of<'t>(
        &mut self,
        tree: &Tree,
        templates: &Templates<'t>,
    ) -> Option<(Spanned<String>, Fields<'t>)> {
        let name = self.spanned(tree)?;
        let Some(index) = templates.find(&name, None).map_err(|problem| self.report(problem)).ok()? else {
            return Some((name, Fields::default()));
        };
        let (spec, console) = templates.flattened[index].as_ref()?;
        Some((Spanned { value: spec.name.clone(), span: name.span }, console.clone()))
    }
}
