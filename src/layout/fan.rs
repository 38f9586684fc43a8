//! The hosts below one node, in as many rows as they need.

use super::PITCH;
use super::point::Point;

/// The most hosts that go in a single row.
const ONE_ROW: i64 = 8;

/// The width-to-depth ratio of a multi-row fan, counted in hosts.
const ASPECT: i64 = 5;

/// Hosts on evenly spaced rays from their parent. Each ray ends in the next row, so the links to the lower rows pass
/// between the hosts of the upper ones.
#[derive(Clone, Copy)]
pub(super) struct Fan {
    hosts: i64,
    rows: i64,
}

impl Fan {
    pub fn of(hosts: usize) -> Self {
        let hosts = hosts as i64;
        Self { hosts, rows: if hosts <= ONE_ROW { 1 } else { (hosts / ASPECT).isqrt().max(2) } }
    }

    /// Returns the position of each host relative to the middle of the first row, which is `drop` below the parent.
    pub fn places(self, drop: i64) -> impl Iterator<Item = Point> {
        (0..self.hosts).map(move |n| {
            let y = n % self.rows * PITCH;
            Point::new((2 * n + 1 - self.hosts) * PITCH * (drop + y) / (2 * self.rows * drop), y)
        })
    }

    /// How far below its parent the fan must start for its outer links to clear the hosts beside them.
    pub fn least_drop(self) -> i64 {
        let half_width = (self.hosts - 1) * PITCH / (2 * self.rows);
        PITCH.max(half_width * self.rows.min(4) / 4)
    }

    /// The maximum horizontal extent of the fan from its centre, for any drop of at least `least_drop`.
    pub fn half_width(self) -> i64 {
        self.places(self.least_drop()).map(|place| place.x.abs()).max().unwrap_or(0)
    }

    pub fn depth(self) -> i64 {
        (self.rows - 1) * PITCH
    }
}
