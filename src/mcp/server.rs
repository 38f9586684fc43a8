//! The protocol side: lists the mode's tools, runs calls, and writes each to the audit log.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams, Prompt, PromptMessage,
    Role, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler, ServiceExt, model::ContentBlock};
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use uuid::Uuid;

use super::bound::bound;
use super::call::Call;
use super::{Mode, tools};
use crate::gns3::{Client, Connection};
use crate::model::secret;
use crate::ops::{Error, Selection};
use crate::plan::Plan;

const PROMPT: &str = "lab";

pub struct Server {
    pub mode: Mode,
    pub selection: Selection,
    /// Fixed when the server starts. No tool can change it.
    connection: Connection,
    client: OnceCell<Client>,
    /// Never shown, so that a plan's digest is no way to test a guess at a masked password.
    digest_key: Uuid,
}

/// Serves one client on stdin and stdout, until it leaves.
pub async fn serve(mode: Mode, selection: Selection, connection: Connection) -> Result<(), Error> {
    let server = Server { mode, selection, connection, client: OnceCell::new(), digest_key: Uuid::new_v4() };
    let failed = |error: &dyn std::error::Error| {
        Error::refused(
            format!("the MCP session failed: {error}"),
            "`labctl mcp` is for an MCP client to start".to_owned(),
        )
    };
    let session = async {
        let running = server.serve(rmcp::transport::stdio()).await.map_err(|error| failed(&error))?;
        running.waiting().await.map(drop).map_err(|error| failed(&error))
    };
    tokio::task::LocalSet::new().run_until(session).await
}

impl Server {
    /// Logs in on first use, so that the tools are listed even while GNS3 is down.
    pub async fn client(&self) -> Result<&Client, Error> {
        Ok(self.client.get_or_try_init(|| Client::connect(&self.connection)).await?)
    }

    /// Names a plan for as long as this process runs.
    pub fn digest(&self, plan: &Plan) -> String {
        plan.salted_digest(self.digest_key)
    }

    fn prompt(&self) -> String {
        let history = (self.mode == Mode::Troubleshooting).then(|| tools::history_prompt(&self.selection));
        [Some(self.mode.instructions().to_owned()), history].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    async fn run(&self, name: &str, arguments: Value, request: RequestContext<RoleServer>) -> Result<Value, Error> {
        match tools::all().into_iter().find(|tool| tool.name == name) {
            Some(tool) if tool.modes.contains(&self.mode) => {
                (tool.run)(arguments, &Call { server: self, request }).await
            }
            Some(tool) => {
                let help = format!("ask the user to run `labctl mcp --mode {}`", tool.modes[0]);
                Err(Error::refused(format!("`{name}` is not available in {} mode", self.mode), help))
            }
            None => Err(Error::refused(format!("there is no tool `{name}`"), "list the tools".to_owned())),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("labctl", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.prompt())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = tools::all().into_iter().filter(|tool| tool.modes.contains(&self.mode));
        Ok(ListToolsResult::with_all_items(offered.map(|tool| (tool.describe)()).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(call.arguments.unwrap_or_default());
        let (tool, mode) = (&*call.name, self.mode);
        tracing::info!(target: "audit", tool, %mode, arguments = %bound(masked(arguments.clone())));
        let result =
            self.run(tool, arguments, request).await.map_err(|error| secret::mask(&error.plain()).into_owned());
        tracing::info!(target: "audit", tool, %mode, result = result.as_ref().err().map_or("done", String::as_str));
        Ok(CallToolResponse::Complete(match result {
            Ok(value) => CallToolResult::structured(bound(value)),
            Err(error) => CallToolResult::structured_error(bound(json!({"error": error}))),
        }))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(vec![Prompt::new(PROMPT, Some("How to work in this lab and mode"), None)]))
    }

    async fn get_prompt(
        &self,
        asked: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        if asked.name != PROMPT {
            return Err(ErrorData::invalid_params(format!("the only prompt is `{PROMPT}`"), None));
        }
        Ok(GetPromptResult::new(vec![PromptMessage::new(Role::User, ContentBlock::text(self.prompt()))]).into())
    }
}

fn masked(value: Value) -> Value {
    match value {
        Value::String(text) => secret::mask(&text).into(),
        Value::Array(items) => items.into_iter().map(masked).collect(),
        Value::Object(fields) => {
            let field = |(key, field): (String, Value)| match field {
                Value::String(text) => (key.clone(), secret::mask_setting(&key, &text).into()),
                other => (key, masked(other)),
            };
            fields.into_iter().map(field).collect()
        }
        other => other,
    }
}
