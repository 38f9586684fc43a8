//! The lines of uBridge's control protocol.

use std::fmt::Display;
use std::str::FromStr;

/// uBridge's error codes.
#[derive(Debug, Clone, Copy)]
pub enum Code {
    UnknownModule = 201,
    UnknownCommand = 202,
    BadParameter = 204,
    CannotCreate = 206,
    CannotStart = 209,
    File = 211,
    NotFound = 214,
}

#[derive(Debug)]
pub struct Refusal {
    code: Code,
    reason: String,
}

impl Code {
    pub fn because(self, reason: impl Display) -> Refusal {
        Refusal { code: self, reason: reason.to_string() }
    }
}

pub fn reply(outcome: Result<&str, Refusal>) -> String {
    match outcome {
        Ok(text) => format!("100-{text}\r\n"),
        Err(Refusal { code, reason }) => format!("{}-{}\r\n", code as u16, reason.replace(['\r', '\n'], " ")),
    }
}

/// Splits a request at spaces, except between double quotes.
pub fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (index, part) in line.split('"').enumerate() {
        if index % 2 == 1 {
            words.push(part);
        } else {
            words.extend(part.split_whitespace());
        }
    }
    words
}

pub fn number<T: FromStr>(word: &str) -> Result<T, Refusal> {
    word.parse().map_err(|_| Code::BadParameter.because(format!("'{word}' is not a number in range")))
}
