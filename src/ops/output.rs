//! Files that a command is asked to write.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::Error;

/// Creates the file and its parent directories, and calls `fill` to write it.
pub fn save(path: &Path, overwrite: bool, fill: impl FnOnce(File) -> io::Result<()>) -> Result<(), Error> {
    let directory = path.parent().map_or(Ok(()), fs::create_dir_all);
    let file = directory.and_then(|()| if overwrite { File::create(path) } else { File::create_new(path) });
    file.and_then(fill).map_err(Error::writing(path))
}

pub fn save_text(path: &Path, overwrite: bool, text: &str) -> Result<(), Error> {
    save(path, overwrite, |mut file| file.write_all(text.as_bytes()))
}
