//! The findings that each session of an agent was already sent. A host's own guard against loops
//! can fail, so an agent is not held twice for the same findings.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::git::Repo;

const NAME: &str = "agent-sessions";
/// Beyond this many, the session that was held longest ago is forgotten.
const MOST_SESSIONS: usize = 100;

#[derive(Serialize, Deserialize)]
struct AgentSession {
    id: String,
    fingerprints: BTreeSet<String>,
}

/// Records these findings as sent, and says whether any of them is new to the session.
pub(super) fn record(repo: &Repo, id: &str, mut fingerprints: BTreeSet<String>) -> Result<bool> {
    // A host may call the hook twice at once.
    let _lock = repo.lock(NAME)?;
    let file = repo.state_dir().join(NAME).with_extension("json");
    let mut sessions: Vec<AgentSession> =
        serde_json::from_slice(&std::fs::read(&file).unwrap_or_default()).unwrap_or_default();
    if let Some(position) = sessions.iter().position(|session| session.id == id) {
        let earlier = sessions.remove(position).fingerprints;
        if fingerprints.is_subset(&earlier) {
            return Ok(false);
        }
        fingerprints.extend(earlier);
    }
    sessions.insert(0, AgentSession { id: id.to_owned(), fingerprints });
    sessions.truncate(MOST_SESSIONS);
    repo.write_state_file(&file, &serde_json::to_vec(&sessions)?)?;
    Ok(true)
}
