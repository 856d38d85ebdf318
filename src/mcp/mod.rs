//! The MCP server. It takes no argument that would trust a program, so it starts only what the user has trusted.

mod fix;
mod page;
mod queries;
mod tool;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use self::tool::ToolEntry;
use crate::base::repo_path::to_lossy;
use crate::engine::Workspace;
use crate::git::Repo;

const INSTRUCTIONS: &str = "trueup checks what this repository's docs say about it. Before you change or move a file \
    or a function, `refs` lists the passages that describe it. Afterwards, `check` with `since: \"HEAD\"` reports what \
    your change made false.";

struct ToolServer {
    tools: Vec<ToolEntry>,
    directory: PathBuf,
    /// Opened at the first call, since a host may start the server outside any repository. Calls take turns.
    workspace: Arc<Mutex<Option<Workspace>>>,
}

/// Serves until standard input closes.
pub fn serve(directory: &Path) -> Result<()> {
    let tools = vec![
        ToolEntry::of::<queries::CheckCall>(),
        ToolEntry::of::<queries::RefsCall>(),
        ToolEntry::of::<queries::WhyCall>(),
        ToolEntry::of::<fix::FixCall>(),
    ];
    let server = ToolServer { tools, directory: directory.to_owned(), workspace: Arc::default() };
    let workspace = server.workspace.clone();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match server.serve((tokio::io::stdin(), tokio::io::stdout())).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            started => Ok(started.context("the client did not open an MCP session")?.waiting().await.map(drop)?),
        }
    });
    // A fix that is under way may finish. A read of standard input might never, so the runtime is not waited for.
    drop(workspace.lock());
    runtime.shutdown_background();
    served
}

impl ServerHandler for ToolServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("trueup", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(|entry| entry.tool.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(call) = self.tools.iter().find(|entry| entry.tool.name == request.name).map(|entry| entry.call) else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        };
        let (workspace, directory) = (self.workspace.clone(), self.directory.clone());
        let work = move || {
            let mut slot = workspace.lock().unwrap_or_else(PoisonError::into_inner);
            anyhow::ensure!(!context.ct.is_cancelled(), "it was cancelled");
            let workspace = match slot.take() {
                Some(open) => open,
                None => open_at_the_root(&directory)?,
            };
            call(slot.insert(workspace), Value::Object(request.arguments.unwrap_or_default()))
        };
        let done = tokio::task::spawn_blocking(work).await;
        // As a result and not as a protocol error, so that the agent reads it.
        Ok(match done.unwrap_or_else(|panic| Err(anyhow!("this is a bug in trueup: {panic}"))) {
            Ok(answer) => CallToolResult::structured(answer).into(),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(to_lossy(&format!("{error:#}")))]).into(),
        })
    }
}

/// Answers give paths from the root, so arguments are read from there too.
fn open_at_the_root(directory: &Path) -> Result<Workspace> {
    Ok(Workspace::new(Repo::discover(Repo::discover(directory)?.require_work_tree()?)?))
}
