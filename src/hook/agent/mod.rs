//! The hooks of coding agents. An agent learns what is false as it starts, and mends the drift that it caused
//! before it hands back.

mod event;
mod host;
mod message;
mod sessions;
mod settings;
mod start;
mod stop;

use std::path::Path;

use anyhow::Result;

use self::event::{AgentEvent, AgentEventKind};
pub use self::host::AgentHost;
pub use self::settings::{AgentSettings, hooks_find_trueup, statuses};
use super::call::HookCall;
use crate::engine::Trigger;

/// The JSON to reply with, if there is anything to say.
pub fn run(directory: &Path, input: &str) -> Result<Option<String>> {
    let event = AgentEvent::parse(input)?;
    let start_cause = match event.kind() {
        AgentEventKind::Start(cause) => Some(cause),
        AgentEventKind::Stop if !event.must_let_go() => None,
        AgentEventKind::Stop | AgentEventKind::Other => return Ok(None),
    };
    // An agent may work outside any repository, where there is nothing to check.
    let Some(directory) = event.directory(directory) else {
        return Ok(None);
    };
    let Some(call) = HookCall::start(&directory, Trigger::AgentStop)? else {
        return Ok(None);
    };
    let reply = match start_cause {
        Some(cause) => start::run(&call, event.session(), cause)?.map(|text| event.inform(&text)),
        None => stop::run(&call, event.session())?.map(|reason| event.hold(&reason)),
    };
    Ok(reply.map(|json| json.to_string()))
}
