//! Graphviz's language.

use super::{AMBER, Paint, plan_title, role_paint, step_label, step_paint};
use crate::layout::{Diagram, Line};
use crate::render::plan::PlanReport;
use crate::render::xml_text;

const BOXES: &str = r#"  node [shape=box, style="rounded,filled", fontname="sans-serif"];"#;

pub fn topology(diagram: &Diagram) -> String {
    let mut lines = vec![format!("graph {} {{", string(&diagram.name)), BOXES.to_owned()];
    lines.push(r#"  graph [nodesep=0.8, ranksep=1]; edge [fontname="sans-serif", fontsize=10];"#.to_owned());
    for (id, node) in diagram.nodes.iter().enumerate() {
        // Graphviz's y grows upwards.
        let pos = format!("{},{}", node.at.x, -i64::from(node.at.y));
        lines.push(format!("  n{id} [{}, pos=\"{pos}\"];", look(&node.name, role_paint(node.role))));
    }
    for Line { ends: [a, b], ports, label, down } in &diagram.links {
        let texts = [("taillabel", &ports[0]), ("headlabel", &ports[1]), ("label", label)];
        let texts = texts.iter().filter(|(_, text)| !text.is_empty()).map(|(key, it)| format!("{key}={}", string(it)));
        let attributes: Vec<String> = texts.chain(down.then(|| "style=dashed".to_owned())).collect();
        lines.push(format!("  n{a} -- n{b} [{}];", attributes.join(", ")));
    }
    for (id, note) in diagram.notes.iter().enumerate() {
        let above = || (0, 80 * (id as i64 + 1) - diagram.nodes.iter().map(|it| i64::from(it.at.y)).min().unwrap_or(0));
        let (x, y) = note.at.map_or_else(above, |at| (at.x, -i64::from(at.y)));
        lines.push(format!("  note{id} [{}, shape=note, pos=\"{x},{y}\"];", look(&note.text, AMBER)));
    }
    lines.join("\n") + "\n}\n"
}

pub fn plan(plan: &PlanReport) -> String {
    let mut lines = vec![format!("digraph {} {{", string(&plan.project)), BOXES.to_owned()];
    lines.push(format!("  graph [rankdir=LR, labelloc=t, label={}];", string(&plan_title(plan))));
    for step in &plan.steps {
        lines.push(format!("  s{} [{}];", step.id, look(&step_label(step), step_paint(step))));
        lines.extend(step.needs.iter().map(|earlier| format!("  s{earlier} -> s{};", step.id)));
    }
    lines.join("\n") + "\n}\n"
}

fn look(label: &str, Paint { fill, stroke }: Paint) -> String {
    format!("label={}, fillcolor=\"{fill}\", color=\"{stroke}\"", string(label))
}

/// Graphviz reads backslash codes and HTML entities even in a quoted string.
fn string(text: &str) -> String {
    let line = |line| xml_text(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", text.lines().map(line).collect::<Vec<_>>().join("\\n"))
}
