//! YAML, from the events of serde-saphyr's parser: serde's data model would guess the types of scalars.

use std::collections::{HashMap, HashSet};

use serde_saphyr::granit_parser::{self, Event, Parser, ScalarStyle, ScanError, StrInput};

use super::{Builder, Entry, Kind, Text, Tree, too_deep, too_many_values};
use crate::lab::limits;
use crate::model::{Problem, Span};

const QUOTE_TEMPLATING: &str = "a value with `{{ }}` in it needs quotes";

pub fn lower(builder: &mut Builder) -> Result<Tree, Problem> {
    let parser = Parser::new_from_str(builder.text);
    let mut reader = Reader { builder, parser, anchors: HashMap::new(), values: 0, deepest: 0 };
    let mut root = Tree::null(Span::default());
    loop {
        let (event, span) = reader.next()?;
        if matches!(event, Event::StreamEnd { .. }) {
            return Ok(root);
        }
        match reader.value(event, span, 0)? {
            document if document.is_null() => {}
            document if root.is_null() => root = document,
            _ => return Err(Problem::at(span, "a lab file is one YAML document, and a second starts here")),
        }
    }
}

struct Reader<'a, 'b> {
    builder: &'b mut Builder<'a>,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    /// The value count and maximum depth so far, with aliases expanded.
    values: usize,
    deepest: usize,
}

struct Anchored {
    tree: Tree,
    values: usize,
    height: usize,
}

impl<'a> Reader<'a, '_> {
    /// Returns the next event that starts or ends a value, or ends the file.
    fn next(&mut self) -> Result<(Event<'a>, Span), Problem> {
        loop {
            let event = self.parser.next().ok_or_else(|| Problem::new("the YAML ends too early"))?;
            let (event, span) = event.map_err(|error| self.syntax_error(&error))?;
            if event.is_node()
                || matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. })
            {
                return Ok((event, span_of(&span)));
            }
        }
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Tree, Problem> {
        if event.tag().is_some_and(|tag| !tag.is_yaml_core_schema_tag("str")) {
            return Err(
                Problem::at(span, "a lab file has no YAML tags").help("quote a value that starts with `!`".to_owned())
            );
        }
        if let Some(id) = event.alias_id() {
            let anchored =
                self.anchors.get(&id).ok_or_else(|| Problem::at(span, "this alias is inside its own anchor"))?;
            let tree = anchored.tree.clone();
            self.count(anchored.values, depth + anchored.height, span)?;
            return Ok(tree);
        }
        let (values_before, deepest_before) = (self.values, std::mem::take(&mut self.deepest));
        self.count(1, depth, span)?;
        let tree = match event.scalar() {
            Some(("" | "~" | "null" | "Null" | "NULL", ScalarStyle::Plain { .. })) if event.tag().is_none() => {
                Tree::null(span)
            }
            Some((text, _)) => Text::new(span, text).into(),
            None if matches!(event, Event::SequenceStart { .. }) => self.list(span, depth + 1)?,
            None => self.map(span, depth + 1)?,
        };
        if let Some(id) = event.anchor_id() {
            let (values, height) = (self.values - values_before, self.deepest - depth);
            self.anchors.insert(id, Anchored { tree: tree.clone(), values, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(tree)
    }

    fn count(&mut self, values: usize, depth: usize, span: Span) -> Result<(), Problem> {
        self.values += values;
        self.deepest = self.deepest.max(depth);
        if self.values > limits::VALUES {
            return Err(too_many_values(span).help("an alias counts as all that it stands for".to_owned()));
        }
        if depth > limits::NESTING { Err(too_deep(span)) } else { Ok(()) }
    }

    fn list(&mut self, span: Span, depth: usize) -> Result<Tree, Problem> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => return Ok(Tree::list(span, items)),
                (event, span) => items.push(self.value(event, span, depth)?),
            }
        }
    }

    fn map(&mut self, span: Span, depth: usize) -> Result<Tree, Problem> {
        let (mut entries, mut merged) = (Vec::new(), Vec::new());
        loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break;
            }
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let key = self.key(event, key_span, depth)?;
            let (event, value_span) = self.next()?;
            let value = self.value(event, value_span, depth)?;
            if !is_merge {
                entries.push(Entry::new(key, value));
            } else if value.items().iter().all(|item| matches!(item.kind, Kind::Map(_))) {
                merged.extend(value.items().iter().flat_map(Tree::entries).cloned());
            } else {
                return Err(Problem::at(key_span, "`<<` takes a map or a list of maps"));
            }
        }
        self.builder.admit(&mut entries);
        if !merged.is_empty() {
            let mut taken: HashSet<_> = entries.iter().map(|entry| entry.key.value.clone()).collect();
            entries.extend(merged.into_iter().filter(|entry| taken.insert(entry.key.value.clone())));
        }
        Ok(Tree::map(span, entries))
    }

    /// A key is always text, so a node can be called `null`.
    fn key(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Text, Problem> {
        let written = event.scalar().map(|(text, _)| Text::new(span, text));
        match (self.value(event, span, depth)?.kind, written) {
            (Kind::Text(text), _) | (_, Some(text)) => Ok(text),
            _ => Err(Problem::at(span, "a key must be text").help(QUOTE_TEMPLATING.to_owned())),
        }
    }

    fn syntax_error(&self, error: &ScanError) -> Problem {
        let span = span_of(&granit_parser::Span::empty(*error.marker()));
        let line = self.builder.text.lines().nth(error.marker().line().saturating_sub(1)).unwrap_or_default();
        // Text pasted from a web page can contain no-break spaces, which look like ordinary spaces.
        let pasted = self.builder.text.lines().take(error.marker().line()).position(|line| line.contains('\u{a0}'));
        let help = match pasted {
            Some(index) => Some(format!("line {} has a no-break space; type a plain one", index + 1)),
            None => line.contains("{{").then(|| QUOTE_TEMPLATING.to_owned()),
        };
        Problem::at(span, format!("this is not valid YAML: {}", error.info())).help(help)
    }
}

/// Converts a parser span, widening an empty span (such as a block start) to one byte so it can be underlined.
fn span_of(span: &granit_parser::Span) -> Span {
    let bytes = span.byte_range().unwrap_or_default();
    Span { offset: bytes.start, len: bytes.len().max(1) }
}
