//! Drawings, which are small SVG documents.

use roxmltree::Document;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::or_default;
use crate::gns3::{Error, Result};
use crate::model::text::is_xml_character;
use crate::model::{DrawingImage, LiveDrawing, Position};

/// The attribute that makes a drawing a marker, and holds its text.
const MARKER: &str = "data-labctl";
const NOTE_STYLE: &str =
    r##"font-family="TypeWriter" font-size="10.0" font-weight="bold" fill="#000000" fill-opacity="1.0""##;
/// The room that one character of a note takes, in pixels.
const CHARACTER_WIDTH: usize = 9;
const LINE_HEIGHT: usize = 18;

#[derive(Deserialize)]
pub struct Drawing {
    pub drawing_id: Uuid,
    #[serde(default, deserialize_with = "or_default")]
    pub svg: String,
    #[serde(default, deserialize_with = "or_default")]
    x: i32,
    #[serde(default, deserialize_with = "or_default")]
    y: i32,
    #[serde(default, deserialize_with = "or_default")]
    z: i32,
    #[serde(default, deserialize_with = "or_default")]
    rotation: i32,
    #[serde(default, deserialize_with = "or_default")]
    locked: bool,
}

impl Drawing {
    /// A closed project lists a long drawing by the name of the file that holds it.
    pub fn file_with_content(&self) -> Option<String> {
        let digest = self.svg.strip_suffix(".svg")?;
        digest.chars().all(|c| c.is_ascii_hexdigit()).then(|| format!("project-files/images/{}", self.svg))
    }

    pub fn marker(&self) -> Option<String> {
        Document::parse(&self.svg).ok()?.root_element().attribute(MARKER).map(str::to_owned)
    }

    pub fn to_model(&self) -> LiveDrawing {
        let text = Document::parse(&self.svg).ok().and_then(|svg| {
            let shape = svg.root_element().first_element_child().filter(|shape| shape.has_tag_name("text"))?;
            Some(shape.text().unwrap_or_default().to_owned())
        });
        let image = DrawingImage { svg: self.svg.clone(), z: self.z, rotation: self.rotation };
        LiveDrawing {
            locked: self.locked,
            image,
            ..LiveDrawing::new(self.drawing_id, text, Position { x: self.x, y: self.y })
        }
    }
}

/// Describes a note in the form that the GUI can edit, for a request or an archive.
pub fn note_body(id: Uuid, text: &str, position: Position) -> Result<Value> {
    let width = CHARACTER_WIDTH * (text.lines().map(|line| line.chars().count()).max().unwrap_or_default() + 1);
    let height = LINE_HEIGHT * text.lines().count().max(1);
    let svg = format!(r#"<svg width="{width}" height="{height}"><text {NOTE_STYLE}>{}</text></svg>"#, escape(text)?);
    Ok(json!({"drawing_id": id, "svg": svg, "x": position.x, "y": position.y}))
}

pub fn drawing_body(drawing: &LiveDrawing) -> Value {
    let LiveDrawing { id, position: Position { x, y }, locked, image: DrawingImage { svg, z, rotation }, .. } = drawing;
    json!({"drawing_id": id, "svg": svg, "x": x, "y": y, "z": z, "rotation": rotation, "locked": locked})
}

/// Describes a transparent rectangle of no size, under everything else.
pub fn marker_body(id: Uuid, text: &str) -> Result<Value> {
    let shape = r##"<rect width="0" height="0" fill="#ffffff" fill-opacity="0" stroke="#ffffff" stroke-width="0"/>"##;
    let svg = format!(r#"<svg width="0" height="0" {MARKER}="{}">{shape}</svg>"#, escape(text)?);
    Ok(json!({"drawing_id": id, "svg": svg, "x": 0, "y": 0, "z": -1}))
}

fn escape(text: &str) -> Result<String> {
    if let Some(c) = text.chars().find(|c| !is_xml_character(*c)) {
        return Err(Error::Invalid(format!("a note cannot hold the character {c:?}")));
    }
    Ok(quick_xml::escape::escape(text).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_that_xml_can_hold_reads_back() {
        let (id, text) = (Uuid::nil(), "<a> & \"b\" 'c' ]]>\r");
        let read = |body: Result<Value>| serde_json::from_value::<Drawing>(body.unwrap()).unwrap();
        assert_eq!(read(note_body(id, text, Position::default())).to_model().text.unwrap(), text);
        assert_eq!(read(marker_body(id, text)).marker().unwrap(), text);
        assert!(note_body(id, "\x07", Position::default()).is_err());
    }
}
