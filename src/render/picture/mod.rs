//! A topology or a plan as SVG, DOT or Mermaid.

mod dot;
mod geometry;
mod mermaid;
mod sheet;
mod steps;
mod svg;
#[cfg(test)]
mod tests;
mod topology;

use super::plan::{PlanReport, StepReport};
use super::text::count;
use crate::layout::{Diagram, Role};
use crate::plan::Verb;

/// The language of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Dot,
    Mermaid,
}

/// Draws a lab's nodes, links and notes.
pub fn topology(diagram: &Diagram, format: Format) -> String {
    match format {
        Format::Svg => topology::draw(diagram),
        Format::Dot => dot::topology(diagram),
        Format::Mermaid => mermaid::topology(diagram),
    }
}

/// Draws a plan's steps, with an arrow to each from those that it waits for.
pub fn plan(plan: &PlanReport, format: Format) -> String {
    match format {
        Format::Svg => steps::draw(plan),
        Format::Dot => dot::plan(plan),
        Format::Mermaid => mermaid::plan(plan),
    }
}

/// The colours of a box.
#[derive(Clone, Copy)]
struct Paint {
    fill: &'static str,
    stroke: &'static str,
}

const BLUE: Paint = Paint { fill: "#e7f0fd", stroke: "#1f5fbf" };
const GREEN: Paint = Paint { fill: "#e5f6ea", stroke: "#1a7f37" };
const GREY: Paint = Paint { fill: "#f3f4f6", stroke: "#57606a" };
const AMBER: Paint = Paint { fill: "#fff4d6", stroke: "#9a6700" };
const RED: Paint = Paint { fill: "#ffebe9", stroke: "#cf222e" };

fn role_paint(role: Role) -> Paint {
    match role {
        Role::Uplink => AMBER,
        Role::Router => BLUE,
        Role::Switch => GREEN,
        Role::Host => GREY,
    }
}

fn step_paint(step: &StepReport) -> Paint {
    match step.action {
        _ if step.disruptive => RED,
        Verb::Delete | Verb::Unlink | Verb::Stop => RED,
        Verb::Create | Verb::Link => GREEN,
        Verb::Configure | Verb::Rename | Verb::Update | Verb::Restore => AMBER,
        Verb::Start | Verb::Suspend => BLUE,
        Verb::Open | Verb::Wait | Verb::Archive | Verb::Close | Verb::Initialize | Verb::Backup => GREY,
    }
}

fn step_label(step: &StepReport) -> String {
    format!("{} {}", step.action, step.target)
}

/// Returns the title of a plan's picture. It includes the step counts, which explain an empty picture.
fn plan_title(plan: &PlanReport) -> String {
    let steps = if plan.steps.is_empty() { "no steps".to_owned() } else { count(plan.steps.len(), "step") };
    let held = if plan.held.is_empty() { String::new() } else { format!(", {} held", plan.held.len()) };
    format!("{}: {steps}{held}", plan.project)
}
