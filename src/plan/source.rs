//! Resolves a node's templates, and validates the properties that the lab file overrides.

use super::canonical;
use crate::model::{
    FieldKey, Lab, Live, NodeSpec, NodeType, Problem, Properties, Spanned, Template, TemplateBase, TemplateSpec,
    Version, did_you_mean, property,
};

/// A node's templates: `own`, from the lab file, overrides `base`, from the server. At least one is set.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub own: Option<&'a TemplateSpec>,
    pub base: Option<&'a Template>,
    pub node_type: NodeType,
}

impl<'a> Source<'a> {
    pub fn of(spec: &NodeSpec, own: Option<&'a TemplateSpec>, lab: &Lab, live: &'a Live) -> Result<Self, Problem> {
        let base = match own.map(|template| &template.base) {
            Some(TemplateBase::Type(node_type)) => return Ok(Self { own, base: None, node_type: *node_type }),
            Some(TemplateBase::Server(name)) => server_template(lab, live, name)?,
            None => server_template(lab, live, &spec.template)?,
        };
        Ok(Self { own, base: Some(base), node_type: base.node_type })
    }

    /// The properties that the file names for a node, with their types.
    pub fn named_properties(&self, spec: &NodeSpec, version: Version, problems: &mut Vec<Problem>) -> Properties {
        let refusal = |name: &str| property::refusal(name, self.node_type, version);
        let applies = |name: &String| {
            property::suits(name, self.node_type) && refusal(name).is_none()
                || !spec.defaulted.contains(&FieldKey::Property(name.clone()))
        };
        let mut named = self.own.map(|template| template.properties.clone()).unwrap_or_default();
        named.0.extend(spec.properties.0.clone().into_iter().filter(|(name, _)| applies(name)));
        let mut typed = typed_properties(&named, self.base, spec, problems);
        let is_new = |name: &&String| self.base.is_none_or(|base| !base.properties.0.contains_key(*name));
        let set = typed.0.keys().filter(|name| typed.get(name).is_some()).filter(is_new);
        problems.extend(set.filter_map(|name| refusal(name)).map(|message| Problem::at(spec.name.span, message)));
        for (name, value) in typed.0.iter().filter(|(name, _)| typed.get(name).is_some() && refusal(name).is_none()) {
            if let Some(rule) = property::check_value(name, value, self.node_type, version) {
                let message = format!("{} cannot have this value for `{name}`", self.node_type.a_node());
                problems.push(Problem::at(spec.name.span, message).help(rule));
            }
        }
        property::add_implied(&mut typed, self.node_type);
        typed
    }

    /// The template and the properties that are fixed at creation, as in `FRR, hda_disk_image frr.qcow2`.
    pub fn origin(&self, named: &Properties) -> String {
        let template = self.base.map_or(self.node_type.to_string(), |base| base.name.clone());
        let fixed = named.0.iter().filter(|(name, _)| property::is_fixed(name, self.node_type));
        canonical::format_origin(&template, fixed)
    }
}

fn server_template<'a>(lab: &Lab, live: &'a Live, name: &Spanned<String>) -> Result<&'a Template, Problem> {
    let named = |same: fn(&str, &str) -> bool| -> Vec<&Template> {
        live.templates.iter().filter(|template| same(&template.name, name)).collect()
    };
    let exact = named(|a, b| a == b);
    match (if exact.is_empty() { named(str::eq_ignore_ascii_case) } else { exact })[..] {
        [template] => Ok(template),
        [] => {
            let names =
                live.templates.iter().map(|t| t.name.as_str()).chain(lab.templates.iter().map(|t| t.name.as_str()));
            let help = did_you_mean(name, names.filter(|other| other != &name.value))
                .unwrap_or_else(|| "`labctl templates --all` lists the server's templates".to_owned());
            Err(Problem::at(name.span, format!("the server has no template `{}`", name.value)).help(help))
        }
        _ => Err(Problem::at(name.span, format!("the server has several templates called `{}`", name.value))
            .help("rename all but one of them in GNS3".to_owned())),
    }
}

fn typed_properties(
    named: &Properties,
    base: Option<&Template>,
    spec: &NodeSpec,
    problems: &mut Vec<Problem>,
) -> Properties {
    let mut typed = Properties::default();
    for (name, value) in &named.0 {
        let known =
            base.is_some_and(|base| base.properties.0.contains_key(name)) || property::names().any(|n| n == name);
        match property::typed(name, value) {
            Ok(value) if known => typed.set(name, value),
            Ok(_) => problems.push(
                Problem::at(spec.name.span, format!("GNS3 has no node property `{name}`"))
                    .help(did_you_mean(name, property::names())),
            ),
            Err(message) => problems.push(Problem::at(spec.name.span, message)),
        }
    }
    typed
}
