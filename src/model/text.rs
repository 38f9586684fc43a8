//! Decoding and validation of the text that users supply.

/// Decodes UTF-8, or UTF-16 with a byte order mark, and converts line endings to LF. Returns `None` if malformed.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (!is_malformed).then(|| normalize(&text))
}

/// Removes a byte order mark and converts line endings to LF, so that a checkout on Windows is the same lab.
pub fn normalize(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Whether XML, and so a drawing in GNS3, can hold the character.
pub fn is_xml_character(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}
