//! Serializes a lab file as YAML or KDL, preserving the order of entries.

mod kdl;
mod yaml;

pub use self::yaml::scalar as yaml_scalar;
use super::Syntax;
use crate::model::{Position, Value};

/// The preferred maximum line length.
const WIDTH: usize = 120;

/// A value as it is written.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item {
    Null,
    Flag(bool),
    Number(String),
    Text(String),
    List(Vec<Item>),
    Map(Entries),
}

pub(super) type Entries = Vec<(String, Item)>;

/// A whole lab file.
#[derive(Default)]
pub(super) struct Outline {
    pub name: String,
    pub id: Option<uuid::Uuid>,
    pub templates: Entries,
    pub defaults: Entries,
    pub nodes: Entries,
    pub links: Vec<([String; 2], Entries)>,
    pub notes: Entries,
}

impl Outline {
    pub fn text(&self, syntax: Syntax) -> String {
        let sections = match syntax {
            Syntax::Yaml => yaml::sections(self),
            Syntax::Kdl => kdl::sections(self),
        };
        sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// Escapes `text` so that Jinja renders it unchanged.
pub fn literal(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '{' if text[at + 1..].starts_with(['{', '%', '#', '\r']) => escaped.push_str("{{ '{' }}"),
            // Loading turns CRLF into LF.
            '\r' => escaped.push_str(r"{{ '\r' }}"),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub(super) fn entry(key: &str, value: impl Into<Item>) -> (String, Item) {
    (key.to_owned(), value.into())
}

/// Quotes `text`. `by_number` formats a Unicode escape, the only difference between the two syntaxes.
fn quoted(text: &str, by_number: fn(u32) -> String) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if is_unseen(c) => by_number(c.into()),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Whether `c` must be escaped, because it is invisible or a parser would reject it.
fn is_unseen(c: char) -> bool {
    c.is_control()
        || c.is_whitespace() && c != ' '
        || matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Returns the lines of `text` if it round-trips as an indented block string.
fn block_lines(text: &str) -> Option<std::str::Split<'_, char>> {
    let body = text.strip_suffix('\n')?;
    let is_plain = |line: &str| !line.ends_with([' ', '\t']) && !line.contains(|c| c != '\t' && is_unseen(c));
    let fits = body.contains('\n') && body.trim() == body && body.split('\n').all(is_plain);
    fits.then(|| body.split('\n'))
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>, indent: &str) -> String {
    lines.map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") }).collect()
}

impl From<&str> for Item {
    fn from(text: &str) -> Self {
        Self::Text(literal(text))
    }
}

impl From<String> for Item {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<u16> for Item {
    fn from(number: u16) -> Self {
        Self::Number(number.to_string())
    }
}

impl From<Entries> for Item {
    fn from(entries: Entries) -> Self {
        Self::Map(entries)
    }
}

impl From<Position> for Item {
    fn from(Position { x, y }: Position) -> Self {
        let (min, max) = super::keys::COORDINATES;
        Self::List([x, y].map(|number| Self::Number(i64::from(number).clamp(min, max).to_string())).into())
    }
}

impl From<&Value> for Item {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Flag(*flag),
            Value::Number(number) => Self::Number(number.to_string()),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Object(map) => Self::Map(map.iter().map(|(key, value)| entry(key, value)).collect()),
        }
    }
}
