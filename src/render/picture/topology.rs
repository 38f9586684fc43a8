//! A topology as SVG.

use super::geometry::Rect;
use super::sheet::{LABEL_SIZE, NAME_SIZE, NOTE_LINE, NOTE_SIZE, Sheet};
use super::svg::{INK, Svg, WIRE};
use super::{AMBER, Paint, RED, role_paint};
use crate::layout::{Diagram, Figure, Role};

const PORT: Paint = Paint { fill: "#ffffff", stroke: "#d0d7de" };
const NOTE: Paint = Paint { fill: "#fffbe8", stroke: "#e8dca8" };

pub fn draw(diagram: &Diagram) -> String {
    let (sheet, mut svg) = (Sheet::fitted(diagram), Svg::default());
    for (line, curve) in diagram.links.iter().zip(&sheet.curves) {
        let (stroke, dashes) = if line.down { (RED.stroke, r#" stroke-dasharray="6 5""#) } else { (WIRE, "") };
        let path = format!("M{} Q{} {}", curve.from, curve.control, curve.to);
        svg.path(&path, stroke, &format!(r#" stroke-width="2"{dashes}"#));
        svg.cover(Rect::around(curve.at(0.5), 0.0, 0.0));
    }
    for (node, card) in diagram.nodes.iter().zip(&sheet.cards) {
        draw_card(&mut svg, node, *card);
    }
    for (labels, paint) in [(&sheet.ports, PORT), (&sheet.labels, AMBER)] {
        for (rect, text) in labels {
            svg.rect(*rect, paint, 4);
            svg.text(rect.centre(), text, LABEL_SIZE, INK);
        }
    }
    let (placed, unplaced): (Vec<_>, Vec<_>) = sheet.notes.iter().partition(|note| note.is_placed);
    for note in placed.into_iter().chain(unplaced) {
        let drawn = svg.bounds();
        let under = Rect::at(drawn.min.shifted(0.0, drawn.height() + 16.0), note.rect.width(), note.rect.height());
        let rect = if note.is_placed { note.rect } else { under };
        svg.rect(rect, NOTE, 3);
        for (line, text) in (0..).zip(note.text.lines()) {
            svg.text_from(rect.min.shifted(4.0, 2.0 + NOTE_LINE * (f64::from(line) + 0.5)), text, NOTE_SIZE);
        }
    }
    svg.finish(&diagram.name)
}

fn draw_card(svg: &mut Svg, node: &Figure, card: Rect) {
    let paint = role_paint(node.role);
    let icon = match node.role {
        Role::Uplink => "m-9 8h17a6 6 0 0 0 1-12a8.5 8.5 0 0 0-16-1a6.5 6.5 0 0 0-2 13",
        Role::Router => {
            "m-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0m4 0h16m-3-3l3 3l-3 3m-10-6l-3 3l3 3m5-11v16m-3-3l3 3l3-3m-6-10l3-3l3 3"
        }
        Role::Switch => "m-15-9h30v18h-30zm7 5h16m-3-2l3 2l-3 2m3 6h-16m3-2l-3 2l3 2",
        Role::Host => "m-11-10h22v15h-22zm11 15v5m-6 0h12",
    };
    svg.rect(card, paint, 8);
    let pen = r#" stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round""#;
    svg.path(&format!("M{}{icon}", card.centre().shifted(0.0, -9.0)), paint.stroke, pen);
    svg.text(card.centre().shifted(0.0, 16.0), &node.name, NAME_SIZE, INK);
}
