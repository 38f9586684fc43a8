//! Positions the elements of a topology picture: a card for each node, and labels moved to avoid overlaps.

use std::collections::HashMap;

use super::geometry::{Curve, Point, Rect, Room};
use super::svg::text_width;
use crate::layout::{Caption, Diagram, Figure, Line};
use crate::model::Position;

pub const NAME_SIZE: f64 = 13.0;
pub const LABEL_SIZE: f64 = 10.0;
pub const NOTE_SIZE: f64 = 11.0;
pub const NOTE_LINE: f64 = 14.0;
const LABEL_HEIGHT: f64 = 14.0;
const CARD_HEIGHT: f64 = 56.0;
const CARD_WIDTH: f64 = 64.0;
/// The middle of an icon on GNS3's canvas, from its corner.
const ICON_MIDDLE: f64 = 30.0;
/// The canvas scale factors, tried in order until nothing overlaps.
const SCALES: [f64; 7] = [0.55, 0.7, 0.85, 1.0, 1.4, 2.0, 3.0];
/// How far apart the middles of parallel links are.
const PARALLEL_GAP: f64 = 44.0;
/// The curve offsets tried in order to route a link around other nodes.
const DETOURS: [f64; 7] = [0.0, 60.0, -60.0, 110.0, -110.0, 170.0, -170.0];
/// The distance a box moves per placement attempt, and the maximum number of attempts.
const SLIDE: f64 = 4.0;
const TRIES: u16 = 150;

/// A note moved further than this counts as a clash, because it may appear to describe another node.
const NOTE_DRIFT: f64 = 24.0;
/// With more links than this, a picture is drawn at one scale and a label may cover a link, so that it stays quick.
const MOST_LINKS_FITTED: usize = 500;

#[derive(Default)]
pub struct Sheet<'a> {
    pub cards: Vec<Rect>,
    pub curves: Vec<Curve>,
    pub ports: Vec<(Rect, &'a str)>,
    pub labels: Vec<(Rect, &'a str)>,
    pub notes: Vec<Note<'a>>,
    scale: f64,
    boxes: Room<()>,
    /// Sample points along each link, with the link's index.
    wires: Room<usize>,
    /// The number of boxes that could not be placed at or near their requested position.
    clashes: usize,
}

pub struct Note<'a> {
    pub text: &'a str,
    pub rect: Rect,
    /// If false, the position of `rect` is meaningless and only its size is used.
    pub is_placed: bool,
}

impl<'a> Sheet<'a> {
    pub fn fitted(diagram: &'a Diagram) -> Self {
        if diagram.links.len() > MOST_LINKS_FITTED {
            return Self::new(diagram, 1.0);
        }
        SCALES[1..].iter().fold(Self::new(diagram, SCALES[0]), |best, scale| match best.clashes {
            0 => best,
            _ => std::cmp::min_by_key(best, Self::new(diagram, *scale), |sheet| sheet.clashes),
        })
    }

    fn new(diagram: &'a Diagram, scale: f64) -> Self {
        let mut sheet = Self { scale, ..Self::default() };
        diagram.nodes.iter().for_each(|node| sheet.place_card(node));
        sheet.route(&diagram.links);
        if diagram.links.len() <= MOST_LINKS_FITTED {
            for (link, curve) in sheet.curves.iter().enumerate() {
                spots(*curve, 2.0 * SLIDE, 2.0).for_each(|spot| sheet.wires.take(spot, link));
            }
        }
        for (link, line) in diagram.links.iter().enumerate() {
            for (text, curve) in line.ports.iter().zip([sheet.curves[link], sheet.curves[link].reversed()]) {
                let step = SLIDE / curve.length();
                let shares = (0..TRIES).map(|n| f64::from(n) * step).take_while(|share| *share < 0.45);
                let rect = sheet.place_label(text, link, shares.map(|share| curve.at(share)));
                sheet.ports.extend(rect.map(|rect| (rect, text.as_str())));
            }
        }
        for (link, line) in diagram.links.iter().enumerate() {
            let points = [0.5, 0.55, 0.45, 0.6, 0.4, 0.65, 0.35, 0.7, 0.3].map(|share| sheet.curves[link].at(share));
            let rect = sheet.place_label(&line.label, link, points.into_iter());
            sheet.labels.extend(rect.map(|rect| (rect, line.label.as_str())));
        }
        diagram.notes.iter().for_each(|note| sheet.place_note(note));
        sheet
    }

    fn point(&self, at: Position, inset: f64) -> Point {
        Point { x: (f64::from(at.x) + inset) * self.scale, y: (f64::from(at.y) + inset) * self.scale }
    }

    /// Places a node's card, moving it down on overlap, because no scale separates nodes at the same position.
    fn place_card(&mut self, node: &Figure) {
        let width = (text_width(&node.name, NAME_SIZE) + 16.0).max(CARD_WIDTH);
        let wanted = Rect::around(self.point(node.at, ICON_MIDDLE), width, CARD_HEIGHT);
        let lower = (0..TRIES).map(|step| wanted.shifted(0.0, 16.0 * f64::from(step)));
        let card = self.settle(lower, 8.0);
        self.clashes += usize::from(card != Some(wanted));
        self.cards.push(card.unwrap_or(wanted));
    }

    /// Fans out the links between each two nodes, around any node that is between them.
    fn route(&mut self, links: &[Line]) {
        let pair = |line: &Line| (line.ends[0].min(line.ends[1]), line.ends[0].max(line.ends[1]));
        let mut bundles: HashMap<_, (u32, u32)> = HashMap::new();
        links.iter().for_each(|line| bundles.entry(pair(line)).or_default().0 += 1);
        for line in links {
            let (a, b) = pair(line);
            let (count, drawn) = bundles.entry((a, b)).or_default();
            let (from, to) = (self.cards[a], self.cards[b]);
            let bowed = |bow| Curve::bowed(from.centre(), to.centre(), bow);
            let detour = DETOURS.into_iter().find(|bow| self.is_clear(bowed(*bow), [from, to])).unwrap_or(0.0);
            let fan = if detour == 0.0 {
                f64::from(*drawn) - f64::from(*count - 1) / 2.0
            } else {
                f64::from(*drawn) * detour.signum()
            };
            let curve = bowed(detour + fan * PARALLEL_GAP);
            *drawn += 1;
            self.curves.push(if line.ends[0] == a { curve } else { curve.reversed() });
        }
    }

    fn is_clear(&self, curve: Curve, ends: [Rect; 2]) -> bool {
        spots(curve, 16.0, 8.0).all(|spot| ends.iter().any(|end| end.overlaps(spot)) || self.boxes.is_free(spot))
    }

    /// Places a label at the first free position in `points`, preferring positions that cover no other link.
    fn place_label(&mut self, text: &str, link: usize, points: impl Iterator<Item = Point> + Clone) -> Option<Rect> {
        if text.is_empty() {
            return None;
        }
        let width = text_width(text, LABEL_SIZE) + 8.0;
        let rects = points.map(|point| Rect::around(point, width, LABEL_HEIGHT));
        let is_best = |rect: &Rect| self.boxes.is_free(rect.grown(3.0)) && self.wires.at(*rect).all(|it| *it == link);
        let best = rects.clone().find(is_best);
        let found = self.settle(best.into_iter().chain(rects.clone()), 3.0);
        self.clashes += usize::from(found.is_none());
        found.or_else(|| rects.last())
    }

    /// Places a note at the free position nearest to `at`.
    fn place_note(&mut self, Caption { text, at }: &'a Caption) {
        let width = text.lines().map(|line| text_width(line, NOTE_SIZE)).fold(0.0, f64::max) + 8.0;
        let height = text.lines().count() as f64 * NOTE_LINE + 4.0;
        let wanted = Rect::at(self.point(at.unwrap_or_default(), 0.0), width, height);
        let rings = (0..TRIES).map(|step| f64::from(step) * SLIDE);
        let shifts = rings.flat_map(|far| [(0.0, -far), (0.0, far), (-far, 0.0), (far, 0.0)]);
        let found = at.and_then(|_| self.settle(shifts.map(|(dx, dy)| wanted.shifted(dx, dy)), 2.0));
        self.clashes += usize::from(found.is_some_and(|rect| rect.min.distance(wanted.min) > NOTE_DRIFT));
        self.notes.push(Note { text, rect: found.unwrap_or(wanted), is_placed: found.is_some() });
    }

    /// Reserves and returns the first rectangle in `choices` that is free, including `margin`.
    fn settle(&mut self, mut choices: impl Iterator<Item = Rect>, margin: f64) -> Option<Rect> {
        let rect = choices.find(|rect| self.boxes.is_free(rect.grown(margin)))?;
        self.boxes.take(rect, ());
        Some(rect)
    }
}

/// Small squares along a curve, about `gap` apart unless it is very long.
fn spots(curve: Curve, gap: f64, size: f64) -> impl Iterator<Item = Rect> {
    let count = (curve.length() / gap).clamp(2.0, f64::from(TRIES)) as u16;
    (0..count).map(move |step| Rect::around(curve.at(f64::from(step) / f64::from(count)), size, size))
}
