//! The `--format` of the commands that write a lab file.

use crate::lab::Syntax;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Yaml,
    Kdl,
}

impl From<Format> for Syntax {
    fn from(format: Format) -> Self {
        match format {
            Format::Yaml => Self::Yaml,
            Format::Kdl => Self::Kdl,
        }
    }
}
