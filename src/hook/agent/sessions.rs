//! What is remembered of each session of an agent: how things stood when it started, and the findings that it
//! was sent. A host's own guard against loops can fail, and two settings files may each start the hook.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::event::StartCause;
use crate::git::Repo;

const NAME: &str = "agent-sessions";
/// Beyond this many, the session that was active longest ago is forgotten.
const MOST_SESSIONS: usize = 100;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct AgentSession {
    id: String,
    /// Of the findings that it was held for.
    pub fingerprints: BTreeSet<String>,
    /// `None` where only the stop hook is installed.
    pub start: Option<SessionStart>,
    /// The last start event that was answered, and when, in seconds since 1970.
    pub greeted: Option<(StartCause, i64)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SessionStart {
    /// HEAD, and in a merge the commits being merged.
    pub commits: Vec<String>,
    pub head_log_mark: Option<String>,
    /// The fingerprints of what uncommitted work had broken already.
    pub inherited: BTreeSet<String>,
}

pub(super) fn start_of(repo: &Repo, id: &str) -> Option<SessionStart> {
    read(repo).into_iter().find(|session| session.id == id)?.start
}

/// Changes a session's record while no other call of the hook can.
pub(super) fn update<T>(repo: &Repo, id: &str, change: impl FnOnce(&mut AgentSession) -> T) -> Result<T> {
    let _lock = repo.lock(NAME)?;
    let mut sessions = read(repo);
    let mut session = match sessions.iter().position(|session| session.id == id) {
        Some(position) => sessions.remove(position),
        None => AgentSession { id: id.to_owned(), ..AgentSession::default() },
    };
    let result = change(&mut session);
    sessions.insert(0, session);
    sessions.truncate(MOST_SESSIONS);
    repo.write_state_file(&file(repo), &serde_json::to_vec(&sessions)?)?;
    Ok(result)
}

fn read(repo: &Repo) -> Vec<AgentSession> {
    serde_json::from_slice(&std::fs::read(file(repo)).unwrap_or_default()).unwrap_or_default()
}

fn file(repo: &Repo) -> std::path::PathBuf {
    repo.state_dir().join(NAME).with_extension("json")
}
