//! A host's event, and the reply in that host's form. Several hosts run Claude Code's hooks beside their own, so
//! only the event itself tells who is asking.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Where hosts name the project. Unlike `cwd`, these do not follow the agent's `cd`.
const PROJECT_VARIABLES: [&str; 3] = ["CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR", "GEMINI_PROJECT_DIR"];

/// A host may send two spellings of a field at once, which serde's aliases would refuse.
#[derive(Default, Deserialize)]
pub(super) struct AgentEvent {
    hook_event_name: Option<String>,
    #[serde(rename = "hookEventName")]
    camel_hook_event_name: Option<String>,
    source: Option<String>,
    #[serde(rename = "toolName")]
    tool_name: Option<Value>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    stop_hook_active: Option<bool>,
    #[serde(rename = "stopHookActive")]
    camel_stop_hook_active: Option<bool>,
    loop_count: Option<u64>,
    status: Option<String>,
    permission_mode: Option<String>,
    #[serde(rename = "permissionMode")]
    camel_permission_mode: Option<String>,
    composer_mode: Option<String>,
    session_id: Option<String>,
    #[serde(rename = "sessionId")]
    camel_session_id: Option<String>,
    conversation_id: Option<String>,
    cursor_version: Option<Value>,
    timestamp: Option<Value>,
    transcript_path: Option<Value>,
}

pub(super) enum AgentEventKind {
    Start(StartCause),
    Stop,
    /// Such as the use of a tool, where a block would replace the tool's result.
    Other,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum StartCause {
    New,
    /// A person may have worked in between.
    Resumed,
    /// The same work goes on, with a shortened memory of it.
    Compacted,
}

enum ReplyForm {
    /// Codex's too, which refuses a reply with any other key.
    Claude,
    Gemini,
    Cursor,
    /// The command line reads the top of the reply, and VS Code a nested object.
    Copilot,
}

impl AgentEvent {
    pub(super) fn parse(input: &str) -> Result<Self> {
        match input.trim_start_matches('\u{FEFF}').trim() {
            "" => Ok(Self::default()),
            json => {
                serde_json::from_str(json).context("the event on standard input is not the JSON of an agent's hook")
            }
        }
    }

    fn name(&self) -> Option<&str> {
        self.hook_event_name.as_deref().or(self.camel_hook_event_name.as_deref())
    }

    pub(super) fn kind(&self) -> AgentEventKind {
        let cause = match self.source.as_deref() {
            Some("resume") => StartCause::Resumed,
            Some("compact") => StartCause::Compacted,
            _ => StartCause::New,
        };
        match self.name().map(str::to_lowercase).as_deref() {
            Some("sessionstart") => AgentEventKind::Start(cause),
            Some("stop" | "agentstop" | "subagentstop" | "afteragent") => AgentEventKind::Stop,
            Some(_) => AgentEventKind::Other,
            // Copilot's own events have no name.
            None if self.source.is_some() => AgentEventKind::Start(cause),
            None if self.tool_name.is_some() => AgentEventKind::Other,
            None => AgentEventKind::Stop,
        }
    }

    fn reply_form(&self) -> ReplyForm {
        // VS Code's start event is alike, and takes the same reply.
        let is_start_of_gemini =
            self.name() == Some("SessionStart") && self.timestamp.is_some() && self.transcript_path.is_some();
        if self.cursor_version.is_some() || self.conversation_id.is_some() {
            ReplyForm::Cursor
        } else if self.name() == Some("AfterAgent") || is_start_of_gemini {
            ReplyForm::Gemini
        } else if self.camel_session_id.is_some() || self.timestamp.is_some() {
            ReplyForm::Copilot
        } else {
            ReplyForm::Claude
        }
    }

    /// The reply that makes the agent go on working.
    pub(super) fn hold(&self, reason: &str) -> Value {
        match self.reply_form() {
            ReplyForm::Claude => json!({"decision": "block", "reason": reason}),
            ReplyForm::Gemini => json!({"decision": "deny", "reason": reason}),
            ReplyForm::Cursor => json!({"followup_message": reason}),
            ReplyForm::Copilot => {
                let nested = json!({"hookEventName": "Stop", "decision": "block", "reason": reason});
                json!({"decision": "block", "reason": reason, "hookSpecificOutput": nested})
            }
        }
    }

    /// The reply that tells the agent something as it starts.
    pub(super) fn inform(&self, text: &str) -> Value {
        let nested = json!({"hookEventName": "SessionStart", "additionalContext": text});
        match self.reply_form() {
            ReplyForm::Claude | ReplyForm::Gemini => json!({"hookSpecificOutput": nested}),
            ReplyForm::Cursor => json!({"additional_context": text}),
            ReplyForm::Copilot => json!({"additionalContext": text, "hookSpecificOutput": nested}),
        }
    }

    /// The agent is already going on because of a stop hook, did not finish by itself, or may not edit files.
    pub(super) fn must_let_go(&self) -> bool {
        let modes = [&self.permission_mode, &self.camel_permission_mode, &self.composer_mode];
        self.stop_hook_active == Some(true)
            || self.camel_stop_hook_active == Some(true)
            || self.loop_count.is_some_and(|count| count > 0)
            || self.status.as_ref().is_some_and(|status| status != "completed")
            || modes.into_iter().flatten().any(|mode| mode == "plan" || mode == "ask")
    }

    pub(super) fn session(&self) -> Option<&str> {
        let ids = [&self.conversation_id, &self.session_id, &self.camel_session_id];
        ids.into_iter().flatten().map(String::as_str).find(|id| !id.is_empty())
    }

    /// The first place that the host names and that is in a repository. If it names none, `start`.
    pub(super) fn directory(&self, start: &Path) -> Option<PathBuf> {
        let mut named: Vec<_> = PROJECT_VARIABLES.iter().filter_map(std::env::var_os).map(PathBuf::from).collect();
        named.extend(self.cwd.iter().chain(self.workspace_roots.iter().flatten()).cloned());
        named.retain(|directory| !directory.as_os_str().is_empty());
        if named.is_empty() {
            named.push(".".into());
        }
        let mut existing = named.iter().filter_map(|directory| dunce::canonicalize(start.join(directory)).ok());
        existing.find(|directory| directory.ancestors().any(|above| above.join(".git").exists()))
    }
}
