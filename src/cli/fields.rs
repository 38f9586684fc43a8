use super::Globals;
use super::ui::{self, Exit};
use crate::analyze::Tshark;
use crate::ops::{Error, analyze};
use crate::render;

/// Search the fields that the installed tshark knows
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl fields ospf interval")]
pub struct Args {
    /// Words that a field's name or description must all have
    #[arg(value_name = "WORD", required = true)]
    words: Vec<String>,
    /// The most fields to list
    #[arg(long, value_name = "N", default_value_t = 200)]
    limit: usize,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let matches = analyze::fields(&Tshark::default(), &self.words.join(" "), self.limit).await?;
        let exit = ui::show(globals, &matches, render::analysis::fields);
        ui::say(render::analysis::more(matches.more));
        Ok(exit)
    }
}
