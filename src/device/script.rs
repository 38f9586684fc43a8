//! Splits configuration text into what is typed between two prompts.

use super::Configure;

/// How IOS displays a banner delimiter. Neither form is valid as typed input.
const PRINTED_DELIMITERS: [&str; 2] = ["^C", "\u{3}"];
const SPARE_DELIMITERS: &str = "^~@%#|=+";

/// One line, or all the lines of a banner.
#[derive(Debug, PartialEq)]
pub struct Statement {
    /// The first line's number in the text, from 1.
    pub number: usize,
    pub text: String,
}

impl Configure {
    /// Returns the text's statements, or the number of a line that opens a banner and never closes it.
    pub fn statements(&self, text: &str) -> Result<Vec<Statement>, usize> {
        let mut lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let mut statements = Vec::new();
        while let Some((line, number)) = lines.next() {
            let mut text = line.to_owned();
            if let Some(opening) = self.banner.captures(line).next() {
                let (delimiter, rest) = opening.get(1).map_or(("EOF", ""), |it| (it.as_str(), &line[it.end()..]));
                let mut last = rest;
                while !last.contains(delimiter) {
                    last = lines.next().ok_or(number)?.0;
                    text.extend(["\n", last]);
                }
                if PRINTED_DELIMITERS.contains(&delimiter) {
                    let body = text.replace(delimiter, "");
                    let spare = SPARE_DELIMITERS.chars().find(|&spare| !body.contains(spare)).ok_or(number)?;
                    text = text.replace(delimiter, &spare.to_string());
                }
            }
            // A tab would complete a word, and text copied from a web page is indented with no-break spaces.
            statements.push(Statement { number, text: text.replace(['\t', '\u{a0}'], " ") });
        }
        Ok(statements)
    }
}
