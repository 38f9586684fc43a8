//! Draws a plan as SVG, with each step one column to the right of its deepest dependency.

use super::geometry::{Point, Rect};
use super::svg::{INK, Svg, WIRE, text_width};
use super::{plan_title, step_label, step_paint};
use crate::render::plan::{PlanReport, StepReport};

const TEXT_SIZE: f64 = 12.0;
const HEIGHT: f64 = 26.0;
const ROW: f64 = 44.0;
const GAP: f64 = 72.0;

pub fn draw(plan: &PlanReport) -> String {
    let (mut svg, title, boxes) = (Svg::default(), plan_title(plan), arrange(&plan.steps));
    svg.text_from(Point { x: 0.0, y: -28.0 }, &title, 14.0);
    for (step, to) in plan.steps.iter().zip(&boxes) {
        for earlier in &step.needs {
            svg.path(&arrow(boxes[*earlier], *to), WIRE, "");
        }
    }
    for (step, rect) in plan.steps.iter().zip(&boxes) {
        svg.rect(*rect, step_paint(step), 6);
        svg.text(rect.centre(), &step_label(step), TEXT_SIZE, INK);
    }
    svg.finish(&title)
}

/// Positions the steps. Each column is sorted by the mean y of the steps' dependencies, to reduce arrow crossings.
fn arrange(steps: &[StepReport]) -> Vec<Rect> {
    let (mut depths, mut columns): (Vec<usize>, Vec<Vec<&StepReport>>) = Default::default();
    for step in steps {
        let depth = step.needs.iter().map(|earlier| depths[*earlier] + 1).max().unwrap_or(0);
        depths.push(depth);
        columns.resize(columns.len().max(depth + 1), Vec::new());
        columns[depth].push(step);
    }
    let (mut boxes, mut x) = (vec![Rect::default(); steps.len()], 0.0);
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
    for mut column in columns {
        let level = |step: &StepReport| {
            step.needs.iter().map(|earlier| boxes[*earlier].min.y).sum::<f64>() / step.needs.len().max(1) as f64
        };
        column.sort_by_cached_key(|step| level(step) as i64);
        let width = column.iter().map(|step| text_width(&step_label(step), TEXT_SIZE)).fold(0.0, f64::max) + 20.0;
        for (row, step) in ((rows - column.len()) / 2..).zip(column) {
            boxes[step.id] = Rect::at(Point { x, y: row as f64 * ROW }, width.ceil(), HEIGHT);
        }
        x += width.ceil() + GAP;
    }
    boxes
}

/// An arrow that skips a column runs between two rows, so that it crosses no box.
fn arrow(from: Rect, to: Rect) -> String {
    let (start, end) = (Point { x: from.max.x, y: from.centre().y }, Point { x: to.min.x, y: to.centre().y });
    let bend = |a: Point, b: Point| format!("C{} {} {b}", a.shifted(GAP / 2.0, 0.0), b.shifted(-GAP / 2.0, 0.0));
    let shaft = if end.x - start.x > GAP + 1.0 {
        let y = start.y + if end.y < start.y { -ROW / 2.0 } else { ROW / 2.0 };
        let (enter, leave) = (Point { x: start.x + GAP, y }, Point { x: end.x - GAP, y });
        format!("{} L{leave} {}", bend(start, enter), bend(leave, end))
    } else {
        bend(start, end)
    };
    format!("M{start} {shaft} m-6-4l6 4l-6 4")
}
