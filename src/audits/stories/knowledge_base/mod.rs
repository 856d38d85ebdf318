//! The knowledge base: an MCP server that holds a record of each story. It is started on first use
//! and stopped when the run ends.

mod client;
mod launch;
mod process;
mod records;
mod server;
mod writes;

use std::fmt;
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use self::client::Client;
pub use self::records::{RecordField, StoryRecord, WorktreeRecord};
use self::server::ServerDefinition;
pub use self::writes::{NewStory, WorktreeEnding, Write, WriteEffect, Writes};
use crate::audits::kit::environment::Environment;
use crate::audits::kit::program::Program;
use crate::config::Config;
use crate::git::Repo;
use crate::snapshot::Snapshot;

const NAME: &str = "the knowledge base server";

/// Holds the run's one connection, or why there is none.
#[derive(Default)]
struct SharedConnection(OnceLock<Result<Connection, Unavailable>>);

/// A running server. Its reads are in `records`, and its writes in `writes`.
#[derive(Clone)]
pub struct Connection {
    client: Arc<Client>,
    repo: Repo,
}

#[derive(Debug, Clone)]
pub enum Unavailable {
    /// None is configured, or it may not run.
    NotAsked(String),
    /// It should have answered, and did not.
    Failed(String),
}

impl fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::NotAsked(reason) | Self::Failed(reason)) = self;
        formatter.write_str(reason)
    }
}

/// The server as the user is asked to trust it, if the repository names one.
pub fn server_program(repo: &Repo, snapshot: &Snapshot, config: &Config) -> Result<Option<Program>> {
    Ok(ServerDefinition::find(repo, snapshot, config)?.as_ref().map(ServerDefinition::program))
}

impl Environment {
    pub fn knowledge_base(&self, snapshot: &Snapshot, config: &Config) -> Result<Connection, Unavailable> {
        self.service::<SharedConnection>().0.get_or_init(|| self.connect(snapshot, config)).clone()
    }

    /// Why a server that had answered is gone, if it is.
    pub fn knowledge_base_breakdown(&self) -> Option<String> {
        self.service::<SharedConnection>().0.get()?.as_ref().ok()?.client.breakdown()
    }

    fn connect(&self, snapshot: &Snapshot, config: &Config) -> Result<Connection, Unavailable> {
        let failed = |error: anyhow::Error| Unavailable::Failed(format!("{error:#}"));
        let server = ServerDefinition::find(&self.repo, snapshot, config)
            .map_err(failed)?
            .ok_or_else(|| Unavailable::NotAsked("no knowledge base is configured".to_owned()))?;
        if let Some(objection) = self.objection_to_starting(&server.program(), snapshot) {
            return Err(Unavailable::NotAsked(objection));
        }
        let client = Client::start(&server, self.repo.work_tree().unwrap_or(self.repo.git_dir())).map_err(failed)?;
        Ok(Connection { client: Arc::new(client), repo: self.repo.clone() })
    }
}
