//! Decodes scalars: renders templating, then parses the text as the type that its key requires.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use regex::{Regex, RegexBuilder};

use super::Decoder;
use crate::lab::jinja::Failure;
use crate::lab::keys;
use crate::lab::limits::MIB;
use crate::lab::syntax::{Kind, Text, Tree};
use crate::model::{Position, Problem, Properties, Span, Spanned, Value};

const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);
/// Size limits tried in order, because the regex crate reports only whether a compiled pattern fits a limit.
const PATTERN_SIZES: [usize; 3] = [8 * 1024, 256 * 1024, 8 * MIB];

impl Decoder<'_> {
    pub(super) fn text(&mut self, tree: &Tree) -> Option<Arc<str>> {
        match &tree.kind {
            Kind::Text(text) => self.rendered(text),
            Kind::Null => self.fail(tree.span, "expected a value, found none"),
            Kind::List(_) => self.fail(tree.span, "expected a single value, found a list"),
            Kind::Map(_) => self.fail(tree.span, "expected a single value, found keys with values"),
        }
    }

    pub(super) fn rendered(&mut self, text: &Text) -> Option<Arc<str>> {
        if text.templated {
            return self.render(&text.value, text.span, None);
        }
        self.spend(text.span, text.value.len())?;
        Some(text.value.clone())
    }

    /// Renders a value, or the content of the `file` that is named at `span`.
    pub(super) fn render(&mut self, source: &Arc<str>, span: Span, file: Option<&str>) -> Option<Arc<str>> {
        self.spend(span, 0)?;
        self.spend(span, self.jinja.cost(source))?;
        match self.jinja.render(source, &self.scope) {
            Ok(text) => self.spend(span, text.len()).map(|()| text.into()),
            Err(Failure::Reported) => None,
            Err(Failure::OutOfFuel) => {
                self.stop(span, "templating takes too much work here; look for a runaway loop".into())
            }
            Err(Failure::Mistake { line, message, help }) => {
                let place = match file {
                    Some(file) => format!("{file}, line {line}: "),
                    None if line > 1 => format!("line {line} of this value: "),
                    None => String::new(),
                };
                self.report(Problem::at(span, place + &message).help(help));
                None
            }
        }
    }

    /// Reads a text that is not blank.
    pub(super) fn string(&mut self, tree: &Tree) -> Option<String> {
        let text = self.text(tree)?;
        if text.trim().is_empty() { self.fail(tree.span, "this value is empty") } else { Some(text.to_string()) }
    }

    pub(super) fn spanned(&mut self, tree: &Tree) -> Option<Spanned<String>> {
        Some(Spanned { value: self.string(tree)?.trim().to_owned(), span: tree.span })
    }

    /// Reads a value with `parse`. `expected` finishes the sentence "`x` is not ...".
    pub(super) fn parsed<T>(
        &mut self,
        tree: &Tree,
        expected: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.text(tree)?;
        parse(text.trim()).or_else(|| self.fail(tree.span, format!("`{text}` is not {expected}")))
    }

    pub(super) fn integer<T: TryFrom<i64>>(&mut self, tree: &Tree, (min, max): (i64, i64)) -> Option<T> {
        self.parsed(tree, format_args!("a whole number from {min} to {max}"), |text| {
            text.parse().ok().filter(|number| (min..=max).contains(number))?.try_into().ok()
        })
    }

    pub(super) fn boolean(&mut self, tree: &Tree) -> Option<bool> {
        self.parsed(tree, "true or false", |text| text.to_lowercase().parse().ok())
    }

    pub(super) fn duration(&mut self, tree: &Tree) -> Option<Duration> {
        self.parsed(tree, "a duration of a day or less, such as 30s or 2m", duration)
    }

    pub(super) fn choice<T: Copy + Display>(&mut self, tree: &Tree, what: &str, choices: &[T]) -> Option<T> {
        let text = self.text(tree)?;
        let words: Vec<String> = choices.iter().map(T::to_string).collect();
        match words.iter().position(|word| word == text.trim()) {
            Some(index) => Some(choices[index]),
            None => self.unknown(tree.span, what, &text, words.iter().map(String::as_str)),
        }
    }

    pub(super) fn position(&mut self, tree: &Tree) -> Option<Position> {
        let [x, y] = tree.items() else {
            return self.fail(tree.span, "a position is a list of two numbers, x and y");
        };
        let (x, y) = (self.integer(x, keys::COORDINATES), self.integer(y, keys::COORDINATES));
        Some(Position { x: x?, y: y? })
    }

    pub(super) fn pattern(&mut self, tree: &Tree) -> Option<Regex> {
        let text: Arc<str> = self.string(tree)?.into();
        if !self.patterns.contains_key(&text) {
            let pattern = self.compile(&text, tree.span);
            self.patterns.insert(text.clone(), pattern);
        }
        self.patterns.get(&text)?.clone()
    }

    fn compile(&mut self, text: &str, span: Span) -> Option<Regex> {
        for size in PATTERN_SIZES {
            self.spend(span, size + 256 * text.len())?;
            match RegexBuilder::new(text).multi_line(true).crlf(true).size_limit(size).build() {
                Ok(pattern) => return Some(pattern),
                Err(regex::Error::Syntax(drawing)) => {
                    let cause = drawing.rsplit("error: ").next().unwrap_or_default();
                    return self.fail(span, format!("this is not a regular expression: {cause}"));
                }
                Err(_) => {}
            }
        }
        self.fail(span, "this regular expression is too large")
    }

    pub(super) fn properties(&mut self, tree: Option<&Tree>) -> Properties {
        let entries = self.entries(tree).iter();
        Properties(entries.map_while(|entry| Some((self.key(&entry.key)?, self.property(&entry.value)))).collect())
    }

    fn property(&mut self, tree: &Tree) -> Value {
        if self.spend(tree.span, 0).is_none() {
            return Value::Null;
        }
        match &tree.kind {
            Kind::Null => Value::Null,
            Kind::Text(text) => self.rendered(text).map_or(Value::Null, |text| (*text).into()),
            Kind::List(items) => items.iter().map(|item| self.property(item)).collect(),
            Kind::Map(_) => self.properties(Some(tree)).0.into_iter().collect(),
        }
    }

    /// Copies a key that is not templated.
    pub(super) fn key(&mut self, key: &Text) -> Option<String> {
        self.spend(key.span, key.value.len()).map(|()| key.value.to_string())
    }
}

pub fn duration(text: &str) -> Option<Duration> {
    // Reject numbers of 10 or more digits, to keep the parser's arithmetic from overflowing.
    let short_numbers = text.split(|c: char| !c.is_ascii_digit()).all(|digits| digits.len() < 10);
    short_numbers.then(|| humantime::parse_duration(text).ok())?.filter(|duration| *duration <= LONGEST_WAIT)
}
