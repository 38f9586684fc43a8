//! Draws a graph in rows, with each node centred above its children.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::mem;

use super::PITCH;
use super::fan::Fan;
use super::graph::Graph;
use super::point::Point;
use super::role::Role;

/// Rows are lined up on multiples of this.
const GRID: i64 = PITCH / 4;

/// The maximum ratio of a link's width to its height. Rows move apart to meet it, so links clear adjacent nodes.
const FLATTEST: i64 = 4;
const WIDEST_GAP: i64 = 8 * PITCH;

/// One slot in a row: a single node, or all the hosts attached to one node.
struct Item {
    members: Vec<usize>,
    fan: Fan,
    half_width: i64,
    above: Vec<usize>,
    below: Vec<usize>,
    beside: Vec<usize>,
}

/// Items that are linked within a row, and so stay next to each other.
type Run = Vec<usize>;

#[derive(Clone, Copy)]
enum Toward {
    Above,
    Below,
}

struct Tiers {
    items: Vec<Item>,
    rows: Vec<Vec<Run>>,
    x: Vec<i64>,
}

/// Draws each vertex in the row that `levels` gives it.
pub(super) fn draw(graph: &Graph, levels: &[usize]) -> Vec<Point> {
    let mut tiers = Tiers::new(graph, levels);
    for toward in [Toward::Above, Toward::Below, Toward::Above] {
        tiers.sweep(toward, true);
    }
    for toward in [Toward::Below, Toward::Above].repeat(4).into_iter().chain([Toward::Below]) {
        tiers.sweep(toward, false);
    }
    tiers.points(graph.len())
}

impl Tiers {
    fn new(graph: &Graph, levels: &[usize]) -> Self {
        let (items, item_of) = gather(graph, levels);
        let mut rows = vec![Vec::new(); levels.iter().max().map_or(0, |deepest| deepest + 1)];
        let mut seen = vec![false; items.len()];
        // Start each run at an endpoint if it has one.
        let (ends, middles): (Vec<usize>, Vec<usize>) = item_of.iter().partition(|&&item| items[item].beside.len() < 2);
        for start in ends.into_iter().chain(middles) {
            let (mut run, mut waiting) = (Run::new(), vec![start]);
            while let Some(item) = waiting.pop() {
                if !mem::replace(&mut seen[item], true) {
                    run.push(item);
                    waiting.extend(items[item].beside.iter().rev());
                }
            }
            if !run.is_empty() {
                rows[levels[items[start].members[0]]].push(run);
            }
        }
        rows.retain(|row| !row.is_empty());
        Self { x: vec![0; items.len()], items, rows }
    }

    /// Moves each row in turn as near as it can go to its neighbours in the row before.
    fn sweep(&mut self, toward: Toward, reorder: bool) {
        let count = self.rows.len();
        for step in 0..count {
            let level = if matches!(toward, Toward::Above) { step } else { count - 1 - step };
            let mut row = mem::take(&mut self.rows[level]);
            let preferred_x = |item: usize| self.get_preferred_x(item, toward);
            if reorder {
                for run in row.iter_mut().filter(|run| preferred_x(run[0]) > preferred_x(run[run.len() - 1])) {
                    run.reverse();
                }
                row.sort_by_cached_key(|run| mean(run.iter().map(|&item| preferred_x(item))));
            }
            let order = row.concat();
            let places = pack(order.iter().map(|&item| (preferred_x(item), self.items[item].half_width)));
            order.into_iter().zip(places).for_each(|(item, x)| self.x[item] = x);
            self.rows[level] = row;
        }
    }

    fn get_preferred_x(&self, item: usize, toward: Toward) -> i64 {
        let Item { above, below, .. } = &self.items[item];
        let linked = if matches!(toward, Toward::Above) { above } else { below };
        mean(linked.iter().map(|&other| self.x[other])).unwrap_or(self.x[item])
    }

    fn points(&self, count: usize) -> Vec<Point> {
        let mut points = vec![Point::default(); count];
        let (mut y, mut depth_above) = (0, 0);
        for row in &self.rows {
            let items = || row.iter().flatten().map(|&item| (&self.items[item], self.x[item]));
            let spans = items()
                .flat_map(|(item, x)| item.above.iter().map(move |&up| (x - self.x[up]).abs() + item.half_width));
            let for_links = (spans.max().unwrap_or(0) / FLATTEST).min(WIDEST_GAP);
            let drop =
                items().map(|(item, _)| item.fan.least_drop()).fold(for_links.max(depth_above + PITCH), i64::max);
            y += drop;
            for (item, x) in items() {
                item.members
                    .iter()
                    .zip(item.fan.places(drop))
                    .for_each(|(&v, place)| points[v] = Point::new(x, y) + place);
            }
            depth_above = items().map(|(item, _)| item.fan.depth()).max().unwrap_or(0);
        }
        points
    }
}

/// Returns the items, and the item index of each vertex.
fn gather(graph: &Graph, levels: &[usize]) -> (Vec<Item>, Vec<usize>) {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut hosts_of = vec![None; graph.len()];
    let mut item_of = Vec::new();
    for vertex in graph.vertices() {
        let is_host = graph.role(vertex) == Role::Host && graph.degree(vertex) == 1;
        let parent = graph.neighbours(vertex).next().filter(|&parent| is_host && levels[parent] < levels[vertex]);
        let item = parent.map_or(groups.len(), |parent| *hosts_of[parent].get_or_insert(groups.len()));
        groups.resize(groups.len().max(item + 1), Vec::new());
        groups[item].push(vertex);
        item_of.push(item);
    }
    let item = |members: Vec<usize>| {
        let first = members[0];
        let linked = |side| {
            let others = graph.neighbours(first).filter(|&other| levels[other].cmp(&levels[first]) == side);
            let mut items: Vec<usize> = others.map(|other| item_of[other]).collect();
            items.sort_unstable();
            items.dedup();
            items
        };
        let fan = Fan::of(members.len());
        let [above, beside, below] = [Less, Equal, Greater].map(linked);
        Item { members, fan, half_width: fan.half_width(), above, below, beside }
    };
    (groups.into_iter().map(item).collect(), item_of)
}

fn mean(values: impl ExactSizeIterator<Item = i64>) -> Option<i64> {
    let count = values.len() as i64;
    values.sum::<i64>().checked_div(count)
}

/// Takes ordered `(requested x, half width)` pairs, and returns the nearest x positions that do not overlap.
///
/// Overlapping items merge into a block, which is positioned at the mean of their requests.
fn pack(things: impl Iterator<Item = (i64, i64)>) -> Vec<i64> {
    let mut offsets = Vec::new();
    let mut blocks: Vec<(i64, i64)> = Vec::new();
    let mut edge = 0;
    for (preferred_x, half_width) in things {
        offsets.push(edge + half_width);
        let (mut sum, mut count) = (preferred_x - edge - half_width, 1);
        while let Some((left_sum, left_count)) = blocks.pop_if(|(left, n)| *left / *n > sum / count) {
            (sum, count) = (sum + left_sum, count + left_count);
        }
        blocks.push((sum, count));
        edge += 2 * half_width + PITCH;
    }
    let on_grid = |x: i64| (x + GRID / 2).div_euclid(GRID) * GRID;
    let shifts = blocks.into_iter().flat_map(|(sum, count)| (0..count).map(move |_| on_grid(sum / count)));
    offsets.into_iter().zip(shifts).map(|(offset, shift)| offset + shift).collect()
}
