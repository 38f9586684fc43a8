//! Tracks node positions and free space. Every placement goes through this module.

use std::collections::{BTreeMap, HashMap};

use super::point::{Bounds, Point};
use super::{PITCH, SPACING};

pub(super) struct Canvas {
    /// By node id.
    points: Vec<Option<Point>>,
    /// The points in each square of the lattice, by its top left corner.
    squares: HashMap<Point, Vec<Point>>,
    /// For each lattice row, the blocked column ranges, as a map from first to last column.
    crowded: HashMap<i64, BTreeMap<i64, i64>>,
}

impl Canvas {
    pub fn new(fixed: impl ExactSizeIterator<Item = Option<Point>>) -> Self {
        let mut canvas = Self { points: vec![None; fixed.len()], squares: HashMap::new(), crowded: HashMap::new() };
        fixed.enumerate().filter_map(|(id, point)| Some((id, point?))).for_each(|(id, point)| canvas.put(id, point));
        canvas
    }

    pub fn at(&self, id: usize) -> Option<Point> {
        self.points[id]
    }

    pub fn bounds(&self) -> Option<Bounds> {
        (!self.squares.is_empty()).then(|| Bounds::of(self.points.iter().flatten().copied()))
    }

    pub fn is_free(&self, point: Point) -> bool {
        let around = [0, -1, 1].into_iter().flat_map(|y| [0, -1, 1].map(|x| square(point) + Point::new(x, y)));
        around.filter_map(|square| self.squares.get(&square)).flatten().all(|other| far_apart(point, *other))
    }

    /// Puts node `id` at `request` if that point is free, and otherwise at the nearest free lattice point.
    pub fn put_near(&mut self, id: usize, request: Point) {
        self.put(id, if self.is_free(request) { request } else { self.nearest_room(request) });
    }

    fn put(&mut self, id: usize, point: Point) {
        self.points[id] = Some(point);
        self.squares.entry(square(point)).or_default().push(point);
        for corner in [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| square(point) + Point::new(x, y)) {
            if !far_apart(point, Point::new(corner.x * PITCH, corner.y * PITCH)) {
                self.crowd(corner);
            }
        }
    }

    fn crowd(&mut self, Point { x: column, y: row }: Point) {
        if self.stretch(row, column).is_none() {
            let first = self.stretch(row, column - 1).map_or(column, |(first, _)| first);
            let stretches = self.crowded.entry(row).or_default();
            let last = stretches.remove(&(column + 1)).unwrap_or(column);
            stretches.insert(first, last);
        }
    }

    fn stretch(&self, row: i64, column: i64) -> Option<(i64, i64)> {
        let (&first, &last) = self.crowded.get(&row)?.range(..=column).next_back()?;
        (column <= last).then_some((first, last))
    }

    /// Returns the free lattice point nearest to `request`. Searches row by row, skipping each blocked range in one
    /// step.
    fn nearest_room(&self, request: Point) -> Point {
        let middle = square(request + Point::new(PITCH / 2, PITCH / 2));
        let mut best = (i64::MAX, request);
        let mut step = 0;
        while ((step - 1) * PITCH).pow(2) < best.0 {
            for row in [middle.y + step, middle.y - step] {
                let columns = self.stretch(row, middle.x).map_or([middle.x; 2], |(first, last)| [last + 1, first - 1]);
                for spot in columns.map(|column| Point::new(column * PITCH, row * PITCH)) {
                    best = best.min((spot.distance_squared(request), spot));
                }
            }
            step += 1;
        }
        best.1
    }
}

fn square(point: Point) -> Point {
    Point::new(point.x.div_euclid(PITCH), point.y.div_euclid(PITCH))
}

pub(super) fn far_apart(a: Point, b: Point) -> bool {
    a.distance_squared(b) >= SPACING * SPACING
}
