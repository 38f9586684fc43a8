//! Node creation and renaming. Both are planned as a synthetic lab, in which all other nodes are unmanaged.

use std::collections::HashSet;

use super::Editor;
use crate::model::{
    Lab, Live, LiveNode, NodeSpec, Problem, Project, Properties, Span, Spanned, TemplateBase, TemplateSpec, property,
};
use crate::plan::{self, Device, Item, Options, Plan};

/// Sentinel span length: the span's offset is then an item index, as these nodes have no position in a file.
const ITEM: usize = usize::MAX;

/// An item's target, and its node spec or the reason that it is refused.
type NodeRequest = (String, Result<NodeSpec, Problem>);

impl Editor<'_> {
    pub(super) fn create(&self, nodes: &[NodeSpec]) -> Result<Plan, Vec<Problem>> {
        let mut taken = self.taken_names();
        let request = |spec: &NodeSpec| (spec.name.value.clone(), claim(&mut taken, &spec.name).map(|()| spec.clone()));
        self.plan_as_lab(nodes.iter().map(request).collect(), &self.lab.templates)
    }

    /// Describes each node with only its name changed, so that the planner picks the least disruptive steps.
    pub(super) fn rename(&self, names: &[(String, String)]) -> Result<Plan, Vec<Problem>> {
        let (mut taken, mut seen, mut templates) = (self.taken_names(), HashSet::new(), Vec::new());
        let mut describe = |from: &str, to: &str| {
            let device = self.device(from)?;
            if !seen.insert(device.live.id) {
                return Err(Problem::new(format!("{from} is renamed twice")));
            }
            claim(&mut taken, to)?;
            let template = template_of(device.live);
            let spec = renamed(device, to, &template);
            templates.push(template);
            Ok(spec)
        };
        let wishes = names.iter().map(|(from, to)| (to.clone(), describe(from, to))).collect();
        self.plan_as_lab(wishes, &templates)
    }

    /// Plans again without the items that the planner refuses, until it refuses none.
    fn plan_as_lab(&self, mut wishes: Vec<NodeRequest>, templates: &[TemplateSpec]) -> Result<Plan, Vec<Problem>> {
        let live = Live { project: Some(Project { record: None, ..self.project.clone() }), ..self.live.clone() };
        let options = Options { adopt: true, ..self.options.clone() };
        let mut lab = Lab { name: self.lab.project_name(), templates: templates.to_vec(), ..Lab::default() };
        let mut plan = loop {
            let standing =
                wishes.iter().enumerate().filter_map(|(index, (_, spec))| Some((index, spec.as_ref().ok()?)));
            lab.nodes = standing.map(|(index, spec)| as_item(spec.clone(), index)).collect();
            let problems = match plan::plan(&lab, &live, self.profiles, &options) {
                Ok(plan) => break plan,
                Err(problems) if problems.iter().all(|problem| problem.span.len == ITEM) => problems,
                Err(problems) => return Err(problems),
            };
            for problem in problems {
                let (_, spec) = &mut wishes[problem.span.offset];
                *spec = Err(problem);
            }
        };
        (plan.record, plan.drift) = (None, Vec::new());
        plan.items = wishes.into_iter().map(|(target, spec)| Item { target, refusal: spec.err() }).collect();
        Ok(plan)
    }

    /// The names in the project, and those that the lab file will need.
    fn taken_names(&self) -> HashSet<String> {
        let live = self.project.nodes.iter().map(|node| node.description.name.clone());
        live.chain(self.lab.nodes.iter().map(|spec| spec.name.value.clone())).collect()
    }
}

fn claim(taken: &mut HashSet<String>, name: &str) -> Result<(), Problem> {
    let in_use = || Problem::new(format!("the name {name} is taken")).help("pick another".to_owned());
    taken.insert(name.to_owned()).ok_or_else(in_use)
}

/// Returns a template with only the required properties and `console_type`, so that no other property is compared.
fn template_of(node: &LiveNode) -> TemplateSpec {
    let (node_type, found) = (node.description.node_type, &node.description.properties);
    let kept = property::required(node_type).iter().chain(&["console_type"]);
    let properties = Properties(kept.filter_map(|name| Some(((*name).to_owned(), found.get(name)?.clone()))).collect());
    TemplateSpec { name: node.id.to_string(), base: TemplateBase::Type(node_type), symbol: None, properties }
}

fn renamed(Device { node, live, spec }: &Device, to: &str, template: &TemplateSpec) -> NodeSpec {
    NodeSpec {
        was: vec![live.description.name.clone()],
        default_state: live.power,
        device: node.profile.as_ref().map(|profile| profile.name.clone().into()),
        login: node.login.clone(),
        ready: spec.map(|spec| spec.ready.clone()).unwrap_or_default(),
        ..NodeSpec::new(to.to_owned().into(), template.name.clone().into())
    }
}

fn as_item(mut spec: NodeSpec, index: usize) -> NodeSpec {
    let span = Span { offset: index, len: ITEM };
    (spec.name.span, spec.template.span) = (span, span);
    spec.config = spec.config.map(|config| Spanned { span, ..config });
    spec.device = spec.device.map(|device| Spanned { span, ..device });
    spec
}
