//! Points, rectangles, curves and a spatial index of occupied rectangles.

use std::collections::HashMap;
use std::fmt;

/// The side of a square of [`Room`]'s index.
const CELL: f64 = 128.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn shifted(self, dx: f64, dy: f64) -> Self {
        Self { x: self.x + dx, y: self.y + dy }
    }

    /// Uses `sqrt` because, unlike `hypot`, it gives the same result on every platform.
    pub fn distance(self, other: Self) -> f64 {
        let (dx, dy) = (self.x - other.x, self.y - other.y);
        (dx * dx + dy * dy).sqrt()
    }

    fn towards(self, other: Self, share: f64) -> Self {
        self.shifted((other.x - self.x) * share, (other.y - self.y) * share)
    }
}

/// Formats the point as SVG path coordinates.
impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.x.round() as i64, self.y.round() as i64)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn at(min: Point, width: f64, height: f64) -> Self {
        Self { min, max: min.shifted(width, height) }
    }

    pub fn around(centre: Point, width: f64, height: f64) -> Self {
        Self::at(centre.shifted(-width / 2.0, -height / 2.0), width, height)
    }

    pub fn centre(self) -> Point {
        self.min.towards(self.max, 0.5)
    }

    pub fn width(self) -> f64 {
        self.max.x - self.min.x
    }

    pub fn height(self) -> f64 {
        self.max.y - self.min.y
    }

    pub fn shifted(self, dx: f64, dy: f64) -> Self {
        Self { min: self.min.shifted(dx, dy), max: self.max.shifted(dx, dy) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min.shifted(-margin, -margin), max: self.max.shifted(margin, margin) }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: Point { x: self.min.x.min(other.min.x), y: self.min.y.min(other.min.y) },
            max: Point { x: self.max.x.max(other.max.x), y: self.max.y.max(other.max.y) },
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.x < other.max.x && other.min.x < self.max.x && self.min.y < other.max.y && other.min.y < self.max.y
    }
}

/// A quadratic curve.
#[derive(Clone, Copy, Debug)]
pub struct Curve {
    pub from: Point,
    pub control: Point,
    pub to: Point,
}

impl Curve {
    /// The curve whose middle is `bow` to one side of the straight line.
    pub fn bowed(from: Point, to: Point, bow: f64) -> Self {
        let reach = 2.0 * bow / from.distance(to).max(1.0);
        Self { from, control: from.towards(to, 0.5).shifted((from.y - to.y) * reach, (to.x - from.x) * reach), to }
    }

    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }

    pub fn length(self) -> f64 {
        (self.from.distance(self.at(0.5)) + self.at(0.5).distance(self.to)).max(1.0)
    }

    pub fn at(self, share: f64) -> Point {
        self.from.towards(self.control, share).towards(self.control.towards(self.to, share), share)
    }
}

/// A grid index of the placed rectangles, each with its owner.
#[derive(Default)]
pub struct Room<T>(HashMap<(i64, i64), Vec<(Rect, T)>>);

impl<T: Copy> Room<T> {
    pub fn take(&mut self, rect: Rect, owner: T) {
        cells(rect).for_each(|cell| self.0.entry(cell).or_default().push((rect, owner)));
    }

    /// The owners of the boxes that overlap this one.
    pub fn at(&self, rect: Rect) -> impl Iterator<Item = &T> {
        let near = cells(rect).filter_map(|cell| self.0.get(&cell)).flatten();
        near.filter(move |(other, _)| other.overlaps(rect)).map(|(_, owner)| owner)
    }

    pub fn is_free(&self, rect: Rect) -> bool {
        self.at(rect).next().is_none()
    }
}

fn cells(rect: Rect) -> impl Iterator<Item = (i64, i64)> {
    let span = |min: f64, max: f64| (min / CELL).floor() as i64..=(max / CELL).floor() as i64;
    span(rect.min.x, rect.max.x).flat_map(move |x| span(rect.min.y, rect.max.y).map(move |y| (x, y)))
}
