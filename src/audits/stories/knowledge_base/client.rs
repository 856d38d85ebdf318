//! MCP over the server's standard input and output, as blocking calls with a time limit.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation, ProtocolVersion, Tool,
};
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::{RoleClient, ServiceError, ServiceExt};
use rustc_hash::FxHashMap;
use serde_json::Value;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::runtime::Runtime;

use super::launch::Secrets;
use super::process::{ServerExit, ServerProcess};
use super::server::ServerDefinition;
use super::{NAME, launch};
use crate::config::timeout::Timeout;

/// How much of a failed server's log is shown, and of one of its messages.
const QUOTED_LOG_LINES: usize = 12;
const QUOTED_BYTES: usize = 800;

pub(super) struct Client {
    messages: ServerMessages,
    tools: Vec<Tool>,
    /// Once the connection breaks, every later call fails at once for the same reason.
    server: Mutex<Result<RunningServer, String>>,
    /// Replies since the last write, so that one run asks each question once.
    replies: Mutex<FxHashMap<String, Result<Value, String>>>,
}

/// Dropped in this order: the runtime holds the server's input, and closing that lets it exit.
struct RunningServer {
    service: RunningService<RoleClient, ClientConfig>,
    runtime: Runtime,
    process: ServerProcess,
}

/// Makes the messages about the server, with its secrets hidden in whatever they quote.
struct ServerMessages {
    name: String,
    secrets: Secrets,
    timeout: Timeout,
}

/// What ends a connection.
enum Disconnect {
    TimedOut,
    Closed,
    ProtocolError(String),
}

impl Client {
    pub fn start(definition: &ServerDefinition, directory: &Path) -> Result<Self> {
        // Not its arguments, which may hold a database's address and password.
        let name =
            format!("{NAME} (`{}`, from {})", definition.run.first().map_or("", String::as_str), definition.source);
        let not_started = || format!("{name} could not be started");
        let (command, secrets) =
            launch::command(&definition.run, &definition.env, directory).with_context(not_started)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().with_context(not_started)?;
        let (process, output, input) = ServerProcess::start(command).with_context(not_started)?;
        let messages = ServerMessages { name, secrets, timeout: definition.timeout };
        let greet = async {
            let pipes = ChildStdout::from_std(output).and_then(|output| Ok((output, ChildStdin::from_std(input)?)));
            let service =
                client_identity().serve(pipes.map_err(|error| Disconnect::ProtocolError(error.to_string()))?).await?;
            let tools = service.list_all_tools().await?;
            Ok((service, tools))
        };
        match run_with_timeout(definition.timeout, &runtime, greet) {
            Ok((service, tools)) => {
                let server = Mutex::new(Ok(RunningServer { service, runtime, process }));
                Ok(Self { messages, tools, server, replies: Mutex::default() })
            }
            Err(disconnect) => {
                drop(runtime);
                bail!(messages.describe_exit(&disconnect, "the greeting", &process.end()))
            }
        }
    }

    pub fn name(&self) -> &str {
        &self.messages.name
    }

    /// A tool's input schema, if the server offers the tool.
    pub fn schema_of(&self, tool: &str) -> Option<&serde_json::Map<String, Value>> {
        self.tools.iter().find(|offered| offered.name == tool).map(|offered| &*offered.input_schema)
    }

    /// Why the connection has ended, if it has.
    pub fn breakdown(&self) -> Option<String> {
        lock(&self.server).as_ref().err().cloned()
    }

    /// The server's own words, fit to be shown.
    pub fn quote(&self, text: &str) -> String {
        self.messages.quote(text)
    }

    /// Calls a tool that changes nothing, unless its reply is already known.
    pub fn read(&self, tool: &str, arguments: Value) -> Result<Value> {
        let mut replies = lock(&self.replies);
        let ask = || self.call(tool, arguments.clone()).map_err(|error| format!("{error:#}"));
        replies.entry(format!("{tool} {arguments}")).or_insert_with(ask).clone().map_err(anyhow::Error::msg)
    }

    pub fn write(&self, tool: &str, arguments: Value) -> Result<Value> {
        self.forget_replies();
        self.call(tool, arguments)
    }

    pub fn forget_replies(&self) {
        lock(&self.replies).clear();
    }

    fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let mut server = lock(&self.server);
        let RunningServer { service, runtime, .. } = server.as_ref().map_err(|cause| anyhow!("{cause}"))?;
        let arguments = if let Value::Object(arguments) = arguments { arguments } else { serde_json::Map::new() };
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let exchange = async {
            match service.peer().call_tool(request).await {
                Ok(result) => Ok(payload(result)),
                Err(ServiceError::McpError(error)) => Ok(Err(error.message.into_owned())),
                Err(error) => Err(error.into()),
            }
        };
        match run_with_timeout(self.messages.timeout, runtime, exchange) {
            Ok(reply) => reply.map_err(|words| anyhow!("{} failed `{tool}`: {}", self.name(), self.quote(&words))),
            Err(disconnect) => {
                let ended = std::mem::replace(&mut *server, Err(String::new()));
                let cause = match ended {
                    Ok(ended) => self.messages.describe_exit(&disconnect, &format!("`{tool}`"), &ended.end()),
                    Err(cause) => cause,
                };
                *server = Err(cause.clone());
                bail!(cause)
            }
        }
    }
}

impl RunningServer {
    fn end(self) -> ServerExit {
        drop((self.service, self.runtime));
        self.process.end()
    }
}

impl ServerMessages {
    fn quote(&self, text: &str) -> String {
        // Hidden before it is cut, so that no part of a secret is left.
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let last = lines[lines.len().saturating_sub(QUOTED_LOG_LINES)..].join(" | ");
        let hidden =
            self.secrets.hide_in(&last[last.floor_char_boundary(last.len().saturating_sub(16 * QUOTED_BYTES))..]);
        match hidden.floor_char_boundary(hidden.len().saturating_sub(QUOTED_BYTES)) {
            0 => hidden,
            cut => format!("…{}", &hidden[cut..]),
        }
    }

    fn describe_exit(&self, disconnect: &Disconnect, during: &str, exit: &ServerExit) -> String {
        let what = match (disconnect, exit.status) {
            (Disconnect::TimedOut, _) => format!("timed out: it did not answer {during} within {}", self.timeout),
            (Disconnect::Closed, Some(status)) => format!("ended ({status}) before it answered {during}"),
            (Disconnect::Closed, None) => format!("closed its output before it answered {during}"),
            (Disconnect::ProtocolError(cause), _) => {
                format!("broke the protocol in its answer to {during}: {}", self.quote(cause))
            }
        };
        let log = self.quote(&exit.log);
        if log.is_empty() {
            format!("{} {what}", self.name)
        } else {
            format!("{} {what}; its log ends: {log}", self.name)
        }
    }
}

impl From<ServiceError> for Disconnect {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::TransportClosed | ServiceError::TransportSend(_) => Self::Closed,
            other => Self::ProtocolError(other.to_string()),
        }
    }
}

impl From<ClientInitializeError> for Disconnect {
    fn from(error: ClientInitializeError) -> Self {
        match error {
            ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. } => Self::Closed,
            other => Self::ProtocolError(other.to_string()),
        }
    }
}

fn client_identity() -> ClientConfig {
    let implementation = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    ClientConfig::new(ClientCapabilities::default(), implementation)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
}

fn run_with_timeout<T>(
    limit: Timeout,
    runtime: &Runtime,
    work: impl Future<Output = Result<T, Disconnect>>,
) -> Result<T, Disconnect> {
    runtime.block_on(async { tokio::time::timeout(limit.0, work).await.unwrap_or(Err(Disconnect::TimedOut)) })
}

/// The JSON that a result carries as text, or what the server says went wrong.
fn payload(result: CallToolResult) -> Result<Value, String> {
    let text: String = result.content.iter().filter_map(|block| block.as_text()).map(|block| &*block.text).collect();
    let parsed = serde_json::from_str::<Value>(&text).ok();
    if result.is_error != Some(true) {
        return parsed.or(result.structured_content).ok_or_else(|| format!("the reply is not JSON: {text}"));
    }
    let described =
        parsed.and_then(|error| Some(format!("{}: {}", error["code"].as_str()?, error["message"].as_str()?)));
    Err(described.unwrap_or(text))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
