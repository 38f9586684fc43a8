//! An SVG document whose bounds expand to fit its content.

use super::Paint;
use super::geometry::{Point, Rect};
use crate::render::xml_text;

const MARGIN: f64 = 24.0;
/// All text is in a fixed-width font, so that its width is known without the font.
const FONTS: &str = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const CHARACTER_WIDTH: f64 = 0.61;

pub const INK: &str = "#1f2328";
pub const WIRE: &str = "#8c959f";

#[derive(Default)]
pub struct Svg {
    body: String,
    bounds: Option<Rect>,
}

impl Svg {
    pub fn cover(&mut self, rect: Rect) {
        self.bounds = Some(self.bounds.map_or(rect, |bounds| bounds.union(rect)));
    }

    pub fn bounds(&self) -> Rect {
        self.bounds.unwrap_or_default()
    }

    /// Draws an unfilled path. `attributes` is not escaped, so it must not contain user input.
    pub fn path(&mut self, path: &str, stroke: &str, attributes: &str) {
        self.body += &format!("<path d=\"{path}\" fill=\"none\" stroke=\"{stroke}\"{attributes}/>\n");
    }

    pub fn rect(&mut self, rect: Rect, Paint { fill, stroke }: Paint, radius: u8) {
        self.cover(rect);
        let paint = format!("rx=\"{radius}\" fill=\"{fill}\" stroke=\"{stroke}\"");
        self.body += &format!("<rect {} {paint}/>\n", place(rect));
    }

    /// Draws one line of text centred on `centre`.
    pub fn text(&mut self, centre: Point, text: &str, size: f64, colour: &str) {
        self.cover(Rect::around(centre, text_width(text, size), size));
        self.line(centre, text, size, &format!("fill=\"{colour}\" text-anchor=\"middle\""));
    }

    /// Draws one line of text, left-aligned and vertically centred at `start`.
    pub fn text_from(&mut self, start: Point, text: &str, size: f64) {
        self.cover(Rect::at(start.shifted(0.0, -size / 2.0), text_width(text, size), size));
        self.line(start, text, size, &format!("fill=\"{INK}\" xml:space=\"preserve\""));
    }

    fn line(&mut self, at: Point, text: &str, size: f64, attributes: &str) {
        let [x, y] = [at.x, at.y + size * 0.35].map(|number| number.round() as i64);
        self.body += &format!("<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" {attributes}>{}</text>\n", escape(text));
    }

    pub fn finish(self, title: &str) -> String {
        let page = self.bounds().grown(MARGIN);
        let [width, height] = [page.width(), page.height()].map(f64::round);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"{} {width} {height}\" font-family=\"{FONTS}\" role=\"img\">\n\
             <title>{}</title>\n<rect {} fill=\"#ffffff\"/>\n{}</svg>\n",
            page.min,
            escape(title),
            place(page),
            self.body
        )
    }
}

pub fn text_width(text: &str, size: f64) -> f64 {
    unicode_width::UnicodeWidthStr::width(xml_text(text).as_str()) as f64 * size * CHARACTER_WIDTH
}

fn place(rect: Rect) -> String {
    let [x, y, width, height] = [rect.min.x, rect.min.y, rect.width(), rect.height()].map(|it| it.round() as i64);
    format!("x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"")
}

fn escape(text: &str) -> String {
    quick_xml::escape::partial_escape(xml_text(text)).into_owned()
}
