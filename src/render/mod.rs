//! Plans, tables, pictures and reports as text. No I/O.

pub mod analysis;
pub mod backup;
pub mod check;
pub mod class;
pub mod create;
pub mod exec;
pub mod fault;
pub mod inventory;
pub mod outcome;
pub mod picture;
pub mod plan;
pub mod tables;
pub mod text;

/// Escapes control and bidirectional override characters, so that untrusted text cannot alter the terminal display.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Applies [`printable`] to each line, and ends each line with a newline.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line) + "\n").collect()
}

/// Like [`printable`], but also replaces U+FFFE and U+FFFF, which XML forbids.
fn xml_text(line: &str) -> String {
    printable(line).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
