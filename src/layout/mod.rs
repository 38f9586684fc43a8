//! Positions on the canvas. No I/O.
//!
//! Each connected component is laid out as a line, a polygon or tiers, and the components are placed side by side. A
//! component that already has nodes on the canvas is extended node by node instead.

mod add;
mod canvas;
mod clutter;
mod diagram;
mod fan;
mod graph;
mod levels;
mod point;
mod polygon;
mod role;
#[cfg(test)]
mod tests;
mod tiers;

use std::cmp::Reverse;

use canvas::Canvas;
use graph::Graph;
use point::{Bounds, Point};

pub use diagram::{Caption, Diagram, Figure, Line};
pub use graph::natural_key;
pub use role::Role;

use crate::model::{NodeType, Position};

/// The least distance between a node that is laid out and any other, in pixels.
pub const SPACING: i64 = 250;

/// The usual distance between neighbours. The margin over [`SPACING`] absorbs rounding.
const PITCH: i64 = 260;

/// A node to draw.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub name: &'a str,
    pub node_type: NodeType,
    /// The node's fixed position, if any.
    pub at: Option<Position>,
}

/// Returns a position for each node, the same on every platform. A link is two indices into `nodes`.
///
/// A node with `at` stays there, and every other is at least [`SPACING`] from all the rest.
pub fn place(nodes: &[Node<'_>], links: &[(usize, usize)]) -> Vec<Position> {
    let graph = Graph::new(nodes, links);
    let mut canvas = Canvas::new(nodes.iter().map(|node| node.at.map(Point::from)));
    let (begun, new): (Vec<Graph>, Vec<Graph>) =
        graph.components().into_iter().partition(|part| part.ids().any(|id| canvas.at(id).is_some()));
    for part in &begun {
        complete(part, &graph, &mut canvas);
    }
    let drawn = side_by_side(&new);
    let bounds = Bounds::of(drawn.iter().map(|(_, point)| *point));
    let shift = match canvas.bounds() {
        Some(old) => Point::new(old.max.x + 2 * PITCH, old.min.y).within_reach() - bounds.min,
        None => Point::default() - bounds.centre(),
    };
    for (id, point) in drawn {
        canvas.put_near(id, point + shift);
    }
    nodes
        .iter()
        .enumerate()
        .map(|(id, node)| node.at.or(canvas.at(id).map(Position::from)).unwrap_or_default())
        .collect()
}

/// Lays out one connected component in local coordinates.
fn draw(part: &Graph) -> Vec<Point> {
    let mut points =
        line(part).or_else(|| polygon::draw(part)).unwrap_or_else(|| tiers::draw(part, &levels::assign(part)));
    clutter::reduce(part, &mut points);
    points
}

fn line(part: &Graph) -> Option<Vec<Point>> {
    let mut points = vec![Point::default(); part.len()];
    for (step, vertex) in (0..).zip(part.as_path()?) {
        points[vertex] = Point::new(step * PITCH, 0);
    }
    Some(points)
}

/// Positions the remaining nodes of a component that already has nodes on the canvas.
fn complete(part: &Graph, whole: &Graph, canvas: &mut Canvas) {
    let fixed: Vec<(usize, Point)> = part.ids().enumerate().filter_map(|(v, id)| Some((v, canvas.at(id)?))).collect();
    // A single fixed node does not constrain the shape, so lay out the whole component around it if the space is free.
    if let [(anchor, at)] = fixed[..] {
        let points = draw(part);
        let shift = at.within_reach() - points[anchor];
        let rest = || part.ids().zip(&points).filter(|(id, _)| *id != part.id(anchor));
        if rest().all(|(_, point)| canvas.is_free(*point + shift)) {
            rest().for_each(|(id, point)| canvas.put_near(id, *point + shift));
            return;
        }
    }
    add::grow(part, whole, canvas);
}

/// Lays out the components in rows, largest first, and returns each node's ID and position.
fn side_by_side(parts: &[Graph]) -> Vec<(usize, Point)> {
    let mut drawings: Vec<(&Graph, Vec<Point>, Point)> = Vec::new();
    for part in parts {
        let points = draw(part);
        let bounds = Bounds::of(points.iter().copied());
        // Isolated nodes form a grid. A wider gap separates larger components.
        let gap = if part.len() == 1 { PITCH } else { PITCH * 3 / 2 };
        let size = bounds.max - bounds.min + Point::new(gap, gap);
        drawings.push((part, points.into_iter().map(|point| point - bounds.min).collect(), size));
    }
    drawings.sort_by_key(|(part, ..)| Reverse(part.len()));
    let area: i64 = drawings.iter().map(|(.., size)| size.x * size.y).sum();
    let row_width = (2 * area).isqrt().max(10 * PITCH);

    let mut placed = Vec::new();
    let (mut corner, mut row_height) = (Point::default(), 0);
    for (part, points, size) in drawings {
        if corner.x >= row_width {
            (corner, row_height) = (Point::new(0, corner.y + row_height), 0);
        }
        placed.extend(part.ids().zip(points).map(|(id, point)| (id, corner + point)));
        corner.x += size.x;
        row_height = row_height.max(size.y);
    }
    placed
}
