//! Files that a command is asked to read.

use std::path::Path;
use std::{fs, io};

use super::Error;
use crate::model::text;

pub fn read_text(path: &Path) -> Result<String, Error> {
    let decode = |bytes: Vec<u8>| text::decode(&bytes).ok_or_else(|| io::Error::other("it is not UTF-8 text"));
    fs::read(path).and_then(decode).map_err(Error::reading(path))
}
