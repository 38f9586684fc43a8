//! Geometry. It uses only whole numbers and the float operations that give the same bits on every platform.

use std::f64::consts::TAU;
use std::ops::{Add, Sub};

use crate::model::Position;

/// How far from the origin a drawing may start. It leaves room for any drawing within a [`Position`], and keeps
/// squared distances within an `i64`.
const REACH: i64 = 500_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    pub fn within_reach(self) -> Self {
        Self::new(self.x.clamp(-REACH, REACH), self.y.clamp(-REACH, REACH))
    }

    pub fn distance_squared(self, other: Self) -> i64 {
        (self.x - other.x).pow(2) + (self.y - other.y).pow(2)
    }

    /// Turns the point clockwise about the origin.
    pub fn turned(self, (sin, cos): (f64, f64)) -> Self {
        let (x, y) = (self.x as f64, self.y as f64);
        Self::new((x * cos - y * sin).round() as i64, (x * sin + y * cos).round() as i64)
    }

    /// Whether the point is within `margin` of the line between `a` and `b`, and between its ends.
    pub fn lies_on(self, a: Self, b: Self, margin: i64) -> bool {
        if self.x + margin < a.x.min(b.x) || self.x - margin > a.x.max(b.x) {
            return false;
        }
        let [(x, y), (dx, dy)] = [self - a, b - a].map(|point| (point.x as f64, point.y as f64));
        let (along, across, length_squared) = (x * dx + y * dy, x * dy - y * dx, dx * dx + dy * dy);
        0.0 < along && along < length_squared && across * across < (margin * margin) as f64 * length_squared
    }
}

/// Returns the sine and cosine of a fraction of a turn, by their series: the standard ones vary by platform.
pub(super) fn sin_cos(turn: f64) -> (f64, f64) {
    let angle = (turn - turn.round()) * TAU;
    let (mut sum, mut term) = ((0.0, 0.0), (0.0, 1.0));
    for n in 1..30 {
        sum = (sum.0 + term.0, sum.1 + term.1);
        term = (term.1 * angle / f64::from(n), -term.0 * angle / f64::from(n));
    }
    sum
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl From<Position> for Point {
    fn from(position: Position) -> Self {
        Self::new(position.x.into(), position.y.into())
    }
}

impl From<Point> for Position {
    fn from(point: Point) -> Self {
        let [x, y] = [point.x, point.y].map(|n| n.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
        Self { x, y }
    }
}

/// The smallest rectangle around some points.
#[derive(Clone, Copy, Default)]
pub(super) struct Bounds {
    pub min: Point,
    pub max: Point,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Point>) -> Self {
        let around = |a: Self, b: Self| Self {
            min: Point::new(a.min.x.min(b.min.x), a.min.y.min(b.min.y)),
            max: Point::new(a.max.x.max(b.max.x), a.max.y.max(b.max.y)),
        };
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(around).unwrap_or_default()
    }

    pub fn centre(self) -> Point {
        Point::new(self.min.x.midpoint(self.max.x), self.min.y.midpoint(self.max.y))
    }
}
