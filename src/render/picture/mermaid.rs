//! Mermaid flowcharts, which forges draw inside Markdown.

use super::{AMBER, GREY, Paint, plan_title, role_paint, step_label, step_paint};
use crate::layout::{Diagram, Line};
use crate::render::plan::PlanReport;
use crate::render::xml_text;

pub fn topology(diagram: &Diagram) -> String {
    let mut chart = "flowchart TB\n".to_owned();
    for (id, node) in diagram.nodes.iter().enumerate() {
        chart += &vertex(&format!("n{id}"), &node.name, role_paint(node.role));
    }
    for Line { ends, ports, label, down } in &diagram.links {
        // Mermaid puts the first end above the second, and has one label for the whole line.
        let [upper, lower] = if diagram.nodes[ends[0]].at.y <= diagram.nodes[ends[1]].at.y { [0, 1] } else { [1, 0] };
        let texts = [&ports[upper], label, &ports[lower]].into_iter().filter(|text| !text.is_empty());
        let text = texts.map(String::as_str).collect::<Vec<_>>().join("\n");
        let label = if text.is_empty() { text } else { format!("|{}|", string(&text)) };
        chart += &format!("  n{} {}{label} n{}\n", ends[upper], if *down { "-.-" } else { "---" }, ends[lower]);
    }
    for (id, note) in diagram.notes.iter().enumerate() {
        chart += &vertex(&format!("note{id}"), &note.text, AMBER);
    }
    chart
}

pub fn plan(plan: &PlanReport) -> String {
    let mut chart = "flowchart LR\n".to_owned() + &vertex("summary", &plan_title(plan), GREY);
    for step in &plan.steps {
        chart += &vertex(&format!("s{}", step.id), &step_label(step), step_paint(step));
        chart.extend(step.needs.iter().map(|earlier| format!("  s{earlier} --> s{}\n", step.id)));
    }
    chart
}

fn vertex(id: &str, label: &str, Paint { fill, stroke }: Paint) -> String {
    format!("  {id}({})\n  style {id} fill:{fill},stroke:{stroke},color:#1f2328\n", string(label))
}

/// Quotes a label. Mermaid parses labels as Markdown and HTML, so unsafe punctuation becomes a numeric entity.
fn string(text: &str) -> String {
    let line = |line| -> String {
        let line = xml_text(line);
        let is_list_item = |at: usize| line[..at].chars().all(|c| c.is_ascii_digit() || c == ' ');
        let character = |(at, c): (usize, char)| match c {
            '-' | '.' if !is_list_item(at) => c.to_string(),
            _ if c.is_ascii_punctuation() && !matches!(c, '/' | ',') => format!("#{};", u32::from(c)),
            _ => c.to_string(),
        };
        line.char_indices().map(character).collect()
    };
    format!("\"{}\"", text.lines().map(line).collect::<Vec<_>>().join("<br>"))
}
