//! Keeps passwords out of what is shown to people.

use secrecy::ExposeSecret;

use super::Excerpt;
use crate::model::{Login, secret};

const MASK: &str = "********";
const EXCERPT_LINES: usize = 10;
const EXCERPT_COLUMNS: usize = 200;

/// Masks the login's password except inside a longer word, so the password `lab` leaves `label` intact.
pub fn mask(text: &str, login: Option<&Login>) -> String {
    let password = login.map_or("", |login| login.password.expose_secret());
    if password.is_empty() {
        return text.to_owned();
    }
    let mut masked = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(password) {
        let end = start + password.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            masked.extend([&text[copied..start], MASK]);
            copied = end;
        }
    }
    masked + &text[copied..]
}

/// Returns the end of the text, for an error message.
pub fn excerpt(text: &str, login: Option<&Login>) -> Excerpt {
    // A device that rejects a line often quotes it.
    let text = secret::mask(&mask(text, login)).to_string();
    let shown = |line: &str| line.chars().take(EXCERPT_COLUMNS).collect();
    let last = text.lines().rev().map(str::trim_end).filter(|line| !line.is_empty()).take(EXCERPT_LINES);
    let mut lines: Vec<String> = last.map(shown).collect();
    lines.reverse();
    Excerpt(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_key_is_masked_though_its_first_line_is_not_shown() {
        let text = format!("-----BEGIN PRIVATE KEY-----\n{}% Invalid input", "hunter2\n".repeat(2 * EXCERPT_LINES));
        assert_eq!(excerpt(&text, None).0, ["<secret>"; EXCERPT_LINES]);
    }
}
