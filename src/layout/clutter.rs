//! Detects and reduces clutter: links that cross an unrelated node and so appear connected to it.

use super::PITCH;
use super::canvas::far_apart;
use super::graph::Graph;
use super::point::Point;

/// The maximum node count for clutter checks. They are quadratic, and matter little in a larger diagram.
const MOST_NODES: usize = 80;

/// A link within this distance of a node's centre overlaps its icon.
pub(super) const ICON_RADIUS: i64 = 40;

/// The offsets tried to move a node off a link, in quarters of `PITCH`, smallest first.
const NUDGES: [(i64, i64); 14] = [
    (0, -2),
    (0, 2),
    (-2, 0),
    (2, 0),
    (-2, -2),
    (2, -2),
    (-2, 2),
    (2, 2),
    (0, -3),
    (0, 3),
    (0, -4),
    (0, 4),
    (-4, 0),
    (4, 0),
];

/// The nodes and links of a layout. Some nodes may have no position yet.
pub(super) struct Picture<'a> {
    graph: &'a Graph,
    links: Vec<(usize, usize)>,
    pub points: Vec<Option<Point>>,
}

impl<'a> Picture<'a> {
    /// Returns `None` if `graph` has more than `MOST_NODES` vertices.
    pub fn new(graph: &'a Graph, at: impl Fn(usize) -> Option<Point>) -> Option<Self> {
        (graph.len() <= MOST_NODES).then(|| Self {
            graph,
            links: graph.links().collect(),
            points: graph.vertices().map(at).collect(),
        })
    }

    /// Counts the links that would cross `vertex` at position `at`, plus the nodes that its own links would cross.
    pub fn clutter(&self, vertex: usize, at: Point) -> usize {
        let foreign = self.links.iter().filter(|(a, b)| *a != vertex && *b != vertex);
        let over_it = foreign.filter_map(|&(a, b)| self.points[a].zip(self.points[b]));
        let under_its = self
            .graph
            .neighbours(vertex)
            .filter_map(|other| self.points[other])
            .map(|end| self.others(vertex).filter(|point| point.lies_on(at, end, ICON_RADIUS)).count());
        over_it.filter(|&(a, b)| at.lies_on(a, b, ICON_RADIUS)).count() + under_its.sum::<usize>()
    }

    fn others(&self, vertex: usize) -> impl Iterator<Item = Point> {
        self.points.iter().enumerate().filter(move |(other, _)| *other != vertex).filter_map(|(_, point)| *point)
    }
}

/// Nudges nodes off other nodes' links.
pub(super) fn reduce(graph: &Graph, points: &mut [Point]) {
    let Some(mut picture) = Picture::new(graph, |vertex| Some(points[vertex])) else { return };
    for vertex in graph.vertices() {
        let here = points[vertex];
        let clutter = picture.clutter(vertex, here);
        if clutter == 0 {
            continue;
        }
        let spots = NUDGES.iter().map(|(x, y)| here + Point::new(x * PITCH / 4, y * PITCH / 4));
        let free = spots.filter(|spot| picture.others(vertex).all(|other| far_apart(*spot, other)));
        let best = free.map(|spot| (picture.clutter(vertex, spot), spot)).min_by_key(|(clutter, _)| *clutter);
        if let Some((_, spot)) = best.filter(|(less, _)| *less < clutter) {
            (points[vertex], picture.points[vertex]) = (spot, Some(spot));
        }
    }
}
