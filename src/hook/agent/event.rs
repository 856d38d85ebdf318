//! The stop event. Several hosts run Claude Code's hooks, and each has its own names for the fields.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

/// Where hosts name the project. Unlike `cwd`, these do not follow the agent's `cd`.
const PROJECT_VARIABLES: [&str; 3] = ["CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR", "GEMINI_PROJECT_DIR"];

/// A host may send two spellings of a field at once, which serde's aliases would refuse.
#[derive(Default, Deserialize)]
pub(super) struct StopEvent {
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    stop_hook_active: Option<bool>,
    #[serde(rename = "stopHookActive")]
    camel_stop_hook_active: Option<bool>,
    loop_count: Option<u64>,
    status: Option<String>,
    session_id: Option<String>,
    #[serde(rename = "sessionId")]
    camel_session_id: Option<String>,
    conversation_id: Option<String>,
}

impl StopEvent {
    pub(super) fn parse(input: &str) -> Result<Self> {
        match input.trim_start_matches('\u{FEFF}').trim() {
            "" => Ok(Self::default()),
            json => serde_json::from_str(json).context("the event on standard input is not the JSON of a `Stop` hook"),
        }
    }

    /// The agent is already going on because of a stop hook, or it did not finish by itself.
    pub(super) fn must_let_go(&self) -> bool {
        self.stop_hook_active == Some(true)
            || self.camel_stop_hook_active == Some(true)
            || self.loop_count.is_some_and(|count| count > 0)
            || self.status.as_ref().is_some_and(|status| status != "completed")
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
