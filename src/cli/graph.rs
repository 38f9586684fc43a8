use std::path::{Path, PathBuf};

use super::Globals;
use super::plan_flags::PlanFlags;
use super::ui::{self, Exit};
use crate::apply::Operation;
use crate::gns3::Client;
use crate::layout::Diagram;
use crate::ops::change::{self, Change};
use crate::ops::{Context, Error, Workspace, graph, output};
use crate::plan::{Options, Plan};
use crate::render::{self, picture};

/// Draw the topology, or the steps of the plan
///
/// A node is drawn at its `at`, else where the lab's project has it, else where `apply` would put it. A topology
/// needs no server.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl graph --out lab.svg")]
#[command(mut_group("plan_flags", |flags| flags.requires("plan")))]
pub struct Args {
    /// The picture's language [default: by the name of --out, else svg]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the picture here instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Ask no server, so that the picture depends on the lab file alone
    #[arg(long, conflicts_with = "plan")]
    offline: bool,
    /// Draw the steps that `apply` would take, and what each waits for
    #[arg(long)]
    plan: bool,
    /// Plan against the output of `labctl observe`, with no server
    #[arg(long, value_name = "OBSERVED", requires = "plan")]
    from: Option<PathBuf>,
    #[command(flatten, next_help_heading = "With --plan")]
    flags: PlanFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Svg,
    Dot,
    Mermaid,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let (format, workspace) = (self.format()?, globals.workspace()?);
        workspace.only_lab()?;
        let (text, json) = if self.plan {
            let options = self.flags.options(&workspace);
            let report = render::plan::json(&plan(globals, workspace, self.from.as_deref(), options).await?);
            (picture::plan(&report, format), serde_json::json!(report))
        } else {
            let diagram = if self.offline { graph::of_file(&workspace)? } else { diagram(globals, workspace).await? };
            (picture::topology(&diagram, format), serde_json::json!(diagram))
        };
        if let Some(path) = &self.out {
            output::save_text(path, true, &text)?;
        }
        Ok(ui::show(globals, &json, |_| if self.out.is_some() { String::new() } else { text }))
    }

    /// A name that says no format is refused, so that a slip cannot draw over the lab file.
    fn format(&self) -> Result<picture::Format, Error> {
        let extension = self.out.as_ref().map(|path| path.extension().unwrap_or_default().to_ascii_lowercase());
        match (self.format, extension.as_ref().map(|extension| extension.to_str().unwrap_or_default())) {
            (Some(Format::Svg), _) | (None, None | Some("svg")) => Ok(picture::Format::Svg),
            (Some(Format::Dot), _) | (None, Some("dot" | "gv")) => Ok(picture::Format::Dot),
            (Some(Format::Mermaid), _) | (None, Some("mmd" | "mermaid")) => Ok(picture::Format::Mermaid),
            (None, Some(_)) => Err(Error::refused(
                "the name of --out does not tell the picture's format",
                "end it in .svg, .dot or .mmd, or pass --format".to_owned(),
            )),
        }
    }
}

async fn diagram(globals: &Globals, workspace: Workspace) -> Result<Diagram, Error> {
    match Client::connect(&globals.connection()).await {
        Ok(client) => {
            let context = Context::new(workspace, client).await?;
            graph::on_server(&context, context.workspace.only_lab()?).await
        }
        Err(error) => {
            ui::say(format!(
                "Drawn from the file alone, as with --offline: {}\n",
                render::printable(&error.to_string())
            ));
            graph::of_file(&workspace)
        }
    }
}

async fn plan(globals: &Globals, workspace: Workspace, from: Option<&Path>, options: Options) -> Result<Plan, Error> {
    if let Some(observed) = from {
        return change::plan_from(&workspace, observed, &options);
    }
    let context = Context::connect(workspace, &globals.connection()).await?;
    let proposals = Change::new(&context, Operation::Converge, options, None).propose().await;
    proposals.into_iter().next().map_or_else(|| Ok(Plan::default()), |only| Ok(only.result?.plan))
}
