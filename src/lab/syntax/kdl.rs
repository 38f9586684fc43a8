//! KDL, lowered to the tree that the same lab has in YAML.

use kdl::{KdlDocument, KdlEntry, KdlError, KdlIdentifier, KdlNode, KdlValue};
use miette::SourceSpan;

use super::kdl_outline::outline;
use super::{Builder, Entry, Kind, Text, Tree};
use crate::model::{Problem, Span, did_you_mean};

/// The KDL node names that are collected into a map under the plural key, such as `node` into `nodes`.
const NAMED: [&str; 5] = ["var", "template", "node", "note", "test"];
const OTHERS: [&str; 4] = ["name", "id", "defaults", "link"];

pub fn lower(builder: &mut Builder) -> Result<Tree, Vec<Problem>> {
    let outline = outline(builder.text).map_err(|problem| vec![problem])?;
    let document = KdlDocument::parse_v2(&outline).map_err(|error| syntax_errors(&outline, &error))?;
    let mut reader = Reader { builder, fatal: Vec::new() };
    let root = reader.root(&document);
    if reader.fatal.is_empty() { Ok(root) } else { Err(reader.fatal) }
}

struct Reader<'a, 'b> {
    builder: &'b mut Builder<'a>,
    /// Errors that drop text from the tree. They are fatal because a password in that text could not be masked.
    fatal: Vec<Problem>,
}

/// What follows a node's name.
struct Body {
    arguments: Vec<Tree>,
    /// Properties and children alike.
    entries: Vec<Entry>,
}

impl Reader<'_, '_> {
    fn root(&mut self, document: &KdlDocument) -> Tree {
        let (mut root, mut links) = (Vec::new(), Vec::new());
        let mut sections = NAMED.map(|_| Vec::new());
        for node in document.nodes() {
            let (name, mut body) = (self.identifier(node.name()), self.body(node));
            let word = &*name.value;
            if let Some(section) = NAMED.iter().position(|named| *named == word) {
                sections[section].extend(self.named(&name, body));
            } else if word == "link" {
                let span = body.arguments.first().map_or(name.span, |end| end.span);
                let ends = self.value(span, Body { arguments: body.arguments, entries: Vec::new() });
                body.entries.insert(0, Entry { key: name, value: ends });
                links.push(self.map(span, body.entries));
            } else if OTHERS.contains(&word) {
                root.push(self.entry(name, body));
            } else {
                let words = [&NAMED[..], &OTHERS].concat();
                let help = did_you_mean(word, words.iter().copied()).unwrap_or(format!("use {}", words.join(", ")));
                self.builder.problems.push(Problem::at(name.span, format!("unknown entry `{word}`")).help(help));
                let stray = self.entry(name, body);
                self.builder.secrets.notice(&stray, self.builder.text);
            }
        }
        let nowhere = Span::default();
        for (word, entries) in NAMED.iter().zip(sections) {
            root.push(Entry::new(Text::new(nowhere, &format!("{word}s")), self.map(nowhere, entries)));
        }
        root.push(Entry::new(Text::new(nowhere, "links"), Tree::list(nowhere, links)));
        self.map(nowhere, root)
    }

    /// Reads `node NAME ...`, and `var a=1 b=2`.
    fn named(&mut self, word: &Text, mut body: Body) -> Vec<Entry> {
        match (!body.arguments.is_empty()).then(|| body.arguments.remove(0).kind) {
            Some(Kind::Text(name)) => vec![self.entry(name, body)],
            None if &*word.value == "var" => body.entries,
            _ => {
                self.fatal.push(Problem::at(word.span, format!("`{}` needs a name after it", word.value)));
                Vec::new()
            }
        }
    }

    fn body(&mut self, node: &KdlNode) -> Body {
        let mut body = Body { arguments: Vec::new(), entries: Vec::new() };
        if node.ty().is_some() || node.entries().iter().any(|entry| entry.ty().is_some()) {
            self.fatal.push(Problem::at(span_of(node.name().span()), "a lab file has no type annotations"));
        }
        for entry in node.entries() {
            let value = self.scalar(entry);
            match entry.name() {
                Some(name) => body.entries.push(Entry::new(self.identifier(name), value)),
                None => body.arguments.push(value),
            }
        }
        for child in node.iter_children() {
            let (name, child) = (self.identifier(child.name()), self.body(child));
            body.entries.push(self.entry(name, child));
        }
        body
    }

    fn entry(&mut self, key: Text, body: Body) -> Entry {
        let value = self.value(key.span, body);
        Entry::new(key, value)
    }

    fn value(&mut self, span: Span, Body { mut arguments, entries }: Body) -> Tree {
        match (&arguments[..], &entries[..]) {
            ([], []) => Tree::null(span),
            ([_], []) => arguments.remove(0),
            (_, []) => Tree::list(span, arguments),
            ([], _) if entries.iter().all(|entry| entry.name() == "-") => {
                Tree::list(span, entries.into_iter().map(|entry| entry.value).collect())
            }
            ([], _) => self.map(span, entries),
            ([stray, ..], _) => {
                let help = "write `key=value`, and quote a value that has spaces".to_owned();
                self.fatal.push(Problem::at(stray.span, "this value has no key").help(help));
                Tree::null(span)
            }
        }
    }

    fn map(&mut self, span: Span, mut entries: Vec<Entry>) -> Tree {
        self.builder.admit(&mut entries);
        Tree::map(span, entries)
    }

    fn scalar(&mut self, entry: &KdlEntry) -> Tree {
        let whole = span_of(entry.span());
        let len = entry.format().map_or(whole.len, |format| format.value_repr.len().min(whole.len));
        let span = Span { offset: whole.offset + whole.len - len, len };
        match entry.value() {
            KdlValue::Null => Tree::null(span),
            KdlValue::Bool(value) => Text::new(span, &value.to_string()).into(),
            _ => self.text(span).into(),
        }
    }

    fn identifier(&mut self, identifier: &KdlIdentifier) -> Text {
        self.text(span_of(identifier.span()))
    }

    /// Reads an identifier or string from the original source, because the outline has its strings overwritten.
    fn text(&mut self, span: Span) -> Text {
        let written = self.builder.text.get(span.offset..span.offset + span.len).unwrap_or_default();
        if !written.ends_with(['"', '#']) {
            return Text::new(span, written);
        }
        match KdlIdentifier::parse(written) {
            Ok(string) => Text::new(span, string.value()),
            Err(_) => {
                let help = "write a `\\` as `\\\\`, or use a raw string, #\"like\\this\"#; the lines between `\"\"\"` \
                            are indented at least as far as the closing one";
                self.fatal.push(Problem::at(span, "this is not a valid KDL string").help(help.to_owned()));
                Text::new(span, "")
            }
        }
    }
}

/// Converts a parse error to problems, looking first for the usual cause, an unquoted value. The kdl crate reports the
/// last alternative it tried ("Expected float" for an address), sometimes with the whole file as the span.
fn syntax_errors(outline: &str, error: &KdlError) -> Vec<Problem> {
    let help = "quote a value that starts with a digit or has a `/`, as in \"10.0.0.1/24\", \"30s\" and \"R1:e0/0\"; \
                true and false are #true and #false";
    let problem = |span: Span| Problem::at(Span { len: span.len.max(1), ..span }, "this is not valid KDL");
    let (mut problems, mut offset) = (Vec::new(), 0);
    for word in outline.split(|c: char| c.is_ascii_whitespace() || ";={}\\".contains(c)) {
        if !word.is_empty() && KdlEntry::parse(word).is_err() {
            problems.push(problem(Span { offset, len: word.len() }).help(help.to_owned()));
        }
        offset += word.len() + 1;
    }
    if problems.is_empty() {
        // If a span starts at offset 0, the error is at its end, where the parser stopped.
        let places = error.diagnostics.iter().map(|diagnostic| span_of(diagnostic.span));
        problems.extend(
            places.map(|span| problem(if span.offset == 0 { Span { offset: span.len, len: 1 } } else { span })),
        );
    }
    problems
}

fn span_of(span: SourceSpan) -> Span {
    Span { offset: span.offset(), len: span.len() }
}
