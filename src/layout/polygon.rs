//! Draws a ring or a small mesh as a regular polygon, with attached trees on the outside.

use super::graph::Graph;
use super::point::{Point, sin_cos};
use super::{PITCH, levels, tiers};

/// The maximum node count for drawing a mesh that is not a ring as a polygon.
const SMALL_MESH: usize = 8;

/// The side length when the attached trees need no extra space.
const SIDE: i64 = PITCH * 5 / 4;

/// The maximum factor by which a polygon is enlarged to fit its attached trees.
const MOST_STRETCH: f64 = 4.0;

/// Returns `None` unless `graph` is a ring or a small mesh.
pub(super) fn draw(graph: &Graph) -> Option<Vec<Point>> {
    let mut seen = graph.core();
    let members: Vec<usize> = graph.vertices().filter(|&vertex| seen[vertex]).collect();
    let corners = corners(&graph.subgraph(&members))?;
    let branches: Vec<_> = corners.into_iter().map(|corner| branch(graph, members[corner], &mut seen)).collect();

    let count = branches.len() as f64;
    let (sin, cos) = sin_cos(0.5 / count);
    let natural = SIDE as f64 / (2.0 * sin);
    // Choose a radius that keeps each branch within its own sector of the circle.
    let needed = |point: &Point| ((point.x.abs() as f64 * cos + (PITCH / 2) as f64) / sin) - point.y as f64;
    let radius = branches.iter().flatten().map(|(_, point)| needed(point)).fold(natural, f64::max);
    let radius = radius.min(natural * MOST_STRETCH) as i64;

    // An odd polygon has its first corner at the top, and an even one its first side.
    let first = if branches.len() % 2 == 0 { 0.5 - 0.5 / count } else { 0.5 };
    let mut points = vec![Point::default(); graph.len()];
    for (n, branch) in branches.into_iter().enumerate() {
        let turn = sin_cos(first + n as f64 / count);
        for (vertex, point) in branch {
            points[vertex] = Point::new(-point.x, point.y + radius).turned(turn);
        }
    }
    Some(points)
}

/// Returns the vertices of the leafless graph `core` in polygon order, if they form a ring or a small mesh of peers.
fn corners(core: &Graph) -> Option<Vec<usize>> {
    let order = walk(core);
    let (count, last) = (core.len(), *order.last()?);
    let linked = |a, b| core.neighbours(a).any(|other| other == b);
    let closed = linked(last, order[0]) && order.windows(2).all(|pair| linked(pair[0], pair[1]));
    let ring = closed && core.links().count() <= count + count / 4;
    if ring && count > 4 {
        return Some(order);
    }
    let peers = core.vertices().all(|vertex| core.role(vertex) == core.role(0));
    let one_family = core.vertices().all(|vertex| core.family(vertex) == core.family(0));
    let twins = levels::twins(core);
    let two_tiers = twins.len() == 2 && twins.concat().len() == count;
    let tiered = if one_family { two_tiers && !ring } else { !twins.is_empty() };
    (count <= SMALL_MESH && peers && !tiered).then_some(order)
}

/// Orders all vertices, following links where possible. Choosing the neighbour with the fewest unvisited neighbours
/// first (Warnsdorff's rule) finds the cycle in most rings that have chords.
fn walk(graph: &Graph) -> Vec<usize> {
    let mut ways_in: Vec<Option<usize>> = graph.vertices().map(|vertex| Some(graph.degree(vertex))).collect();
    let mut order = Vec::new();
    for start in graph.vertices() {
        let mut next = ways_in[start].map(|_| start);
        while let Some(vertex) = next {
            order.push(vertex);
            ways_in[vertex] = None;
            graph.neighbours(vertex).for_each(|other| ways_in[other] = ways_in[other].map(|ways| ways - 1));
            next = graph.neighbours(vertex).filter_map(|other| Some((ways_in[other]?, other))).min().map(|(_, v)| v);
        }
    }
    order
}

/// Lays out the tree rooted at `corner`, downwards from the origin.
fn branch(graph: &Graph, corner: usize, seen: &mut [bool]) -> Vec<(usize, Point)> {
    let (members, levels): (Vec<usize>, Vec<usize>) = graph.spread(&[corner], seen).into_iter().unzip();
    let points = tiers::draw(&graph.subgraph(&members), &levels);
    members.into_iter().zip(points.iter().map(|&point| point - points[0])).collect()
}
