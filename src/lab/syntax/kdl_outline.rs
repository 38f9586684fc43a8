//! The outline of a KDL file: the same bytes, with comments blanked and each string filled with `x`.
//!
//! The kdl crate recurses on blocks, on `/-` and on every `*` of a comment, and error recovery can parse string
//! contents as any of these. A stack overflow cannot be caught, so the crate parses only an outline of bounded depth.

use super::{too_deep, too_many_values};
use crate::lab::limits;
use crate::model::{Problem, Span};

pub fn outline(text: &str) -> Result<String, Problem> {
    let mut bytes = text.as_bytes().to_vec();
    blank_strings_and_comments(text, &mut bytes)?;
    check_size(&bytes)?;
    blank_slashdashes(&mut bytes);
    Ok(String::from_utf8_lossy_owned(bytes))
}

fn at(offset: usize) -> Span {
    Span { offset, len: 1 }
}

fn blank_strings_and_comments(text: &str, outline: &mut [u8]) -> Result<(), Problem> {
    let mut start = 0;
    while let Some(skipped) = text[start..].find(['/', '"', '#']) {
        start += skipped;
        let rest = &text[start..];
        let hashes = rest.bytes().take_while(|byte| *byte == b'#').count();
        let unclosed = |what: &str| Problem::at(at(start), format!("this {what} is never closed"));
        let mut fill = |len: usize, byte: u8| {
            outline[start..start + len].fill(byte);
            len
        };
        start += if rest.starts_with("//") {
            fill(rest.find('\n').unwrap_or(rest.len()), b' ')
        } else if rest.starts_with("/*") {
            fill(comment_len(rest.as_bytes()).ok_or_else(|| unclosed("comment"))?, b' ')
        } else if rest[hashes..].starts_with('"') {
            let len = fill(string_len(rest.as_bytes(), hashes).ok_or_else(|| unclosed("string"))?, b'x');
            (outline[start], outline[start + len - 1]) = (b'"', b'"');
            len
        } else {
            hashes.max(1)
        };
    }
    Ok(())
}

fn comment_len(text: &[u8]) -> Option<usize> {
    let (mut len, mut depth) = (2, 1);
    while depth > 0 {
        (len, depth) = match text.get(len..len + 2)? {
            b"/*" => (len + 2, depth + 1),
            b"*/" => (len + 2, depth - 1),
            _ => (len + 1, depth),
        };
    }
    Some(len)
}

fn string_len(text: &[u8], hashes: usize) -> Option<usize> {
    let quotes = if text[hashes..].starts_with(b"\"\"\"") { 3 } else { 1 };
    let close = [b"\"".repeat(quotes), b"#".repeat(hashes)].concat();
    let mut len = hashes + quotes;
    loop {
        len += match *text.get(len)? {
            b'"' if text[len..].starts_with(&close) => return Some(len + close.len()),
            b'\\' if hashes == 0 => 1 + count(&text[len + 1..], u8::is_ascii_whitespace).max(1),
            b'\n' if quotes == 1 => return None,
            _ => 1,
        };
    }
}

fn check_size(outline: &[u8]) -> Result<(), Problem> {
    let is_gap = |byte: u8| byte.is_ascii_whitespace() || b";={}".contains(&byte);
    let (mut open, mut words, mut previous) = (Vec::new(), 0, b' ');
    for (offset, &byte) in outline.iter().enumerate() {
        match byte {
            b'{' if open.len() == limits::NESTING => return Err(too_deep(at(offset))),
            b'{' => open.push(offset),
            b'}' => drop(open.pop().ok_or_else(|| Problem::at(at(offset), "this `}` closes nothing"))?),
            _ => {}
        }
        words += usize::from(byte == b'{' || is_gap(previous) && !is_gap(byte));
        if words > limits::VALUES {
            return Err(too_many_values(at(offset)));
        }
        previous = byte;
    }
    open.pop().map_or(Ok(()), |offset| Err(Problem::at(at(offset), "this `{` is never closed")))
}

/// Blanks each `/-` with the node, entry or block that it comments out.
fn blank_slashdashes(outline: &mut [u8]) {
    let (mut offset, mut between_nodes) = (0, true);
    while offset < outline.len() {
        let rest = &mut outline[offset..];
        offset += if rest.starts_with(b"/-") {
            let start = 2 + count(&rest[2..], u8::is_ascii_whitespace);
            let len = start + item_len(&rest[start..], between_nodes);
            rest[..len].fill(b' ');
            len
        } else if rest[0] == b'\\' {
            continuation_len(rest)
        } else {
            between_nodes = b"\n;{".contains(&rest[0]) || between_nodes && b" \t".contains(&rest[0]);
            1
        };
    }
}

fn item_len(text: &[u8], is_node: bool) -> usize {
    let (mut len, mut depth) = (0, 0);
    while let Some(&byte) = text.get(len) {
        let spaces = count(&text[len..], |byte| b" \t".contains(byte));
        match byte {
            b';' if depth == 0 && is_node => return len + 1,
            b'\n' | b';' | b'}' if depth == 0 => break,
            b'{' if depth == 0 && !is_node && len > 0 => break,
            b' ' | b'\t'
                if depth == 0 && !is_node && !text[..len].ends_with(b"=") && text.get(len + spaces) != Some(&b'=') =>
            {
                break;
            }
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => {}
        }
        len += if byte == b'\\' { continuation_len(&text[len..]) } else { spaces.max(1) };
    }
    len
}

/// A `\` joins the next line to this one.
fn continuation_len(text: &[u8]) -> usize {
    let len = 1 + count(&text[1..], |byte| b" \t".contains(byte));
    len + usize::from(text.get(len) == Some(&b'\n'))
}

fn count(text: &[u8], wanted: impl Fn(&u8) -> bool) -> usize {
    text.iter().take_while(|byte| wanted(byte)).count()
}
