//! The tools. Each is a struct of arguments, whose doc comments are what the assistant reads.

mod backups;
mod build;
mod diagnose;
mod faults;
mod file;
mod look;
mod operate;

use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Mode::{self, Automation, Teaching, Troubleshooting};
use super::call::Call;
use crate::ops::Error;

pub use faults::history_prompt;

/// Every tool, with the modes that offer it.
pub fn all() -> Vec<Entry> {
    const EVERY: &[Mode] = &[Teaching, Automation, Troubleshooting];
    const BUILDING: &[Mode] = &[Teaching, Automation];
    vec![
        entry::<look::ListTemplates>("list_templates", EVERY),
        entry::<look::GetTopology>("get_topology", EVERY),
        entry::<look::Show>("show", EVERY),
        entry::<look::RunTests>("run_tests", EVERY),
        entry::<file::Plan>("plan", BUILDING),
        entry::<file::Apply>("apply", BUILDING),
        entry::<build::CreateNodes>("create_nodes", BUILDING),
        entry::<build::CreateLinks>("create_links", BUILDING),
        entry::<build::RenameNodes>("rename_nodes", BUILDING),
        entry::<operate::StartNodes>("start_nodes", BUILDING),
        entry::<diagnose::Analyze>("analyze", BUILDING),
        entry::<diagnose::ListProtocols>("list_protocols", BUILDING),
        entry::<diagnose::GetProtocol>("get_protocol", BUILDING),
        entry::<diagnose::SearchFields>("search_fields", BUILDING),
        entry::<backups::ListBackups>("list_backups", &[Automation]),
        entry::<backups::CreateBackup>("create_backup", &[Automation]),
        entry::<backups::RestoreBackup>("restore_backup", &[Automation]),
        entry::<operate::StopNodes>("stop_nodes", &[Automation]),
        entry::<operate::SuspendNodes>("suspend_nodes", &[Automation]),
        entry::<operate::Configure>("configure", &[Automation, Troubleshooting]),
        entry::<faults::ListFaults>("list_faults", &[Troubleshooting]),
        entry::<faults::InjectFault>("inject_fault", &[Troubleshooting]),
        entry::<faults::FaultHistory>("fault_history", &[Troubleshooting]),
        entry::<faults::ResolveFault>("resolve_fault", &[Troubleshooting]),
    ]
}

trait Tool: DeserializeOwned + JsonSchema + 'static {
    /// Whether it leaves the lab as it is.
    const READ_ONLY: bool = false;

    /// The result is a JSON object.
    async fn run(self, call: &Call) -> Result<impl Serialize, Error>;
}

pub struct Entry {
    pub name: &'static str,
    pub modes: &'static [Mode],
    pub describe: Box<dyn Fn() -> rmcp::model::Tool>,
    pub run: for<'a> fn(Value, &'a Call) -> LocalBoxFuture<'a, Result<Value, Error>>,
}

fn entry<T: Tool>(name: &'static str, modes: &'static [Mode]) -> Entry {
    let describe = move || {
        let mut schema = schemars::generate::SchemaSettings::draft2020_12()
            .with(|settings| settings.inline_subschemas = true)
            .into_generator()
            .into_root_schema_for::<T>();
        let description = schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
        schema.remove("title");
        rmcp::model::Tool::new(name, description.unwrap_or_default(), Arc::new(schema.ensure_object().clone()))
            .annotate(ToolAnnotations::new().read_only(T::READ_ONLY))
    };
    Entry { name, modes, describe: Box::new(describe), run: |arguments, call| Box::pin(run::<T>(arguments, call)) }
}

async fn run<T: Tool>(arguments: Value, call: &Call<'_>) -> Result<Value, Error> {
    let unfit =
        |error| Error::refused(format!("the arguments do not fit: {error}"), "see the tool's schema".to_owned());
    Ok(json!(serde_json::from_value::<T>(arguments).map_err(unfit)?.run(call).await?))
}
