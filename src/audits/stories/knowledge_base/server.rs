//! Which server a repository names, in `trueup.toml` or in an MCP config file.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::{NAME, launch};
use crate::audits::kit::program::Program;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::config;
use crate::config::Config;
use crate::config::timeout::Timeout;
use crate::git::Repo;
use crate::snapshot::{EntryKind, Snapshot, Unreadable, read_from_disk};

const DEFAULT_CONFIG: &str = ".mcp.json";
const DEFAULT_SERVER: &str = "knowledge-base";
const DEFAULT_TIMEOUT: Timeout = Timeout(Duration::from_secs(30));

/// As written: `${VAR}` is not yet expanded.
pub(super) struct ServerDefinition {
    /// The file that names it.
    pub source: String,
    pub run: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub timeout: Timeout,
}

impl ServerDefinition {
    pub fn find(repo: &Repo, snapshot: &Snapshot, config: &Config) -> Result<Option<Self>> {
        let is_asked_for = config.stories.knowledge_base.is_some();
        let settings = config.stories.knowledge_base.clone().unwrap_or_default();
        let (env, timeout) = (settings.env.0, settings.timeout.unwrap_or(DEFAULT_TIMEOUT));
        if let Some(run) = &settings.run {
            return Ok(Some(Self { source: config::FILE.to_owned(), run: run.words().to_vec(), env, timeout }));
        }
        let file = settings.config.as_deref().unwrap_or(DEFAULT_CONFIG);
        let name = settings.server.as_deref().unwrap_or(DEFAULT_SERVER);
        let text = match read(file, repo, snapshot) {
            Err(error) if !is_asked_for && error.downcast_ref() == Some(&Unreadable::Absent) => return Ok(None),
            read => read.with_context(|| format!("cannot read `{file}`, which should name {NAME}"))?,
        };
        // A file that is there for other servers need not even parse.
        if !is_asked_for && !text.as_str().contains(name) {
            return Ok(None);
        }
        // The file may hold secrets. Reading it into a struct could quote a value in an error, and this cannot.
        let root = crate::formats::json::value(text.as_str())
            .map_err(anyhow::Error::msg)
            .with_context(|| format!("`{file}` is not valid JSON"))?;
        let project = repo.work_tree().and_then(Path::to_str).map(|path| &root["projects"][path]);
        let Some(entry) = project.into_iter().chain([&root]).find_map(|scope| scope["mcpServers"].get(name)) else {
            ensure!(!is_asked_for, "`{file}` has no server named `{name}` in `mcpServers`");
            return Ok(None);
        };
        let (run, mut own_env) = parse_entry(entry).with_context(|| format!("the server `{name}` in `{file}`"))?;
        own_env.extend(env);
        Ok(Some(Self { source: file.to_owned(), run, env: own_env, timeout }))
    }

    pub fn program(&self) -> Program {
        let mut settings = vec![("from", vec![self.source.clone()]), ("run", self.run.clone())];
        if !self.env.is_empty() {
            settings.push(("env", self.env.keys().cloned().collect()));
        }
        Program { name: NAME.to_owned(), settings, hidden: self.env.values().cloned().collect() }
    }
}

/// The file is often ignored by git, or lies in the user's home, so the disk is tried too.
fn read(file: &str, repo: &Repo, snapshot: &Snapshot) -> Result<Text> {
    let path = match file.strip_prefix("~/") {
        Some(rest) => std::env::home_dir().context("there is no home directory")?.join(rest),
        None => launch::expand(file, &mut Vec::new())?.into(),
    };
    if path.is_relative()
        && let Some(inside) = repo_path::join("", &repo_path::from_os(&path))
        && let Ok(text) = snapshot.text(&inside)
    {
        return Ok(text);
    }
    let path = repo.work_tree().unwrap_or(repo.git_dir()).join(path);
    Ok(Text::decode(read_from_disk(&path.canonicalize().unwrap_or(path), EntryKind::File)?))
}

fn parse_entry(entry: &Value) -> Result<(Vec<String>, BTreeMap<String, String>)> {
    let Some(command) = entry["command"].as_str() else {
        bail!("it has no `command`, and only a server on standard input and output can be used");
    };
    let arguments: Option<Vec<String>> =
        serde_json::from_value(entry["args"].clone()).map_err(|_| anyhow!("`args` must be a list of strings"))?;
    let env: Option<BTreeMap<String, String>> =
        serde_json::from_value(entry["env"].clone()).map_err(|_| anyhow!("`env` must be an object of strings"))?;
    Ok((std::iter::once(command.to_owned()).chain(arguments.into_iter().flatten()).collect(), env.unwrap_or_default()))
}
