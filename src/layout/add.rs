//! Adds nodes to an existing layout, each near its already positioned neighbours.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::PITCH;
use super::canvas::Canvas;
use super::clutter::Picture;
use super::graph::Graph;
use super::point::{Bounds, Point};

/// The search radius around a node's ideal position, in half pitches along x and y.
const SEARCH: Point = Point::new(10, 4);

/// The cost of one link crossing one node, expressed as a distance.
const DETOUR: i64 = 4 * PITCH;

/// The cost multiplier for leaving a row of siblings, relative to moving along the row.
const ROW_LOYALTY: i64 = 3;

/// Positions the unpositioned nodes of `part`, in breadth-first order from the positioned nodes.
pub(super) fn grow(part: &Graph, whole: &Graph, canvas: &mut Canvas) {
    let placed: Vec<usize> = part.vertices().filter(|&vertex| canvas.at(part.id(vertex)).is_some()).collect();
    let mut picture = Picture::new(whole, |vertex| canvas.at(whole.id(vertex)));
    // Siblings have the same family and share a neighbour. The first sibling positioned sets the row for the others.
    let mut rows = HashMap::new();
    for (vertex, _) in part.spread(&placed, &mut vec![false; part.len()]) {
        let (id, family) = (part.id(vertex), part.family(vertex));
        let others = part.neighbours(vertex).filter(|&other| part.family(other) != family);
        let kinships = others.map(|other| (other, family));
        if canvas.at(id).is_none() {
            let row = kinships.clone().find_map(|kinship| rows.get(&kinship).copied());
            let ideal = ideal(part, vertex, row, canvas);
            match picture.as_mut().and_then(|picture| Some((picture, whole.ids().position(|other| other == id)?))) {
                Some((picture, vertex)) => {
                    let loyalty = if row.is_some() { ROW_LOYALTY } else { 1 };
                    canvas.put_near(id, tidiest(ideal, loyalty, canvas, |spot| picture.clutter(vertex, spot)));
                    picture.points[vertex] = canvas.at(id);
                }
                None => canvas.put_near(id, ideal),
            }
        }
        for (kinship, point) in kinships.filter_map(|kinship| Some((kinship, canvas.at(id)?))) {
            rows.entry(kinship).or_insert(point.within_reach().y);
        }
    }
}

/// Returns the preferred position of `vertex`, ignoring collisions: below its higher-role neighbours, beside its peers,
/// or above its lower-role neighbours. `row`, the y coordinate of its siblings, overrides y.
fn ideal(part: &Graph, vertex: usize, row: Option<i64>, canvas: &Canvas) -> Point {
    let around = |side: Ordering| {
        let others = part.neighbours(vertex).filter(|&other| part.role(other).cmp(&part.role(vertex)) == side);
        let points: Vec<Point> =
            others.filter_map(|other| canvas.at(part.id(other))).map(Point::within_reach).collect();
        (!points.is_empty()).then(|| Bounds::of(points))
    };
    let alone = match [Ordering::Less, Ordering::Equal, Ordering::Greater].map(around) {
        [Some(above), _, Some(below)] => Bounds::of([above.centre(), below.centre()]).centre(),
        [Some(above), ..] => Point::new(above.centre().x, above.max.y + PITCH),
        [_, Some(peers), _] if peers.min == peers.max => peers.max + Point::new(PITCH, 0),
        [_, Some(peers), _] => Point::new(peers.centre().x, peers.max.y + PITCH),
        [_, _, Some(below)] => Point::new(below.centre().x, below.min.y - PITCH),
        [None, None, None] => Point::default(),
    };
    Point::new(alone.x, row.unwrap_or(alone.y))
}

/// Returns the free position near `ideal` with the lowest cost in distance and clutter. Ties go right and down.
fn tidiest(ideal: Point, loyalty: i64, canvas: &Canvas, clutter: impl Fn(Point) -> usize) -> Point {
    let steps = |most: i64| (-most..=most).rev().map(|step| step * PITCH / 2);
    let offsets = steps(SEARCH.y).flat_map(|y| steps(SEARCH.x).map(move |x| Point::new(x, y)));
    let cost = |offset: &Point| offset.x.abs() + loyalty * offset.y.abs() + DETOUR * clutter(ideal + *offset) as i64;
    ideal + offsets.filter(|offset| canvas.is_free(ideal + *offset)).min_by_key(cost).unwrap_or_default()
}
