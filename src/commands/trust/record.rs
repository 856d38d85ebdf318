//! The trust record, `trust.json` in the state directory.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::program::{Permission, Permit, program_hash};
use crate::audits::kit::program::Program;
use crate::base::text::Text;
use crate::config;
use crate::config::Config;
use crate::git::{ObjectId, Repo};
use crate::snapshot::{EntryKind, read_from_disk};

/// Older releases pass over `triggers` and `commits`, so they can share a clone with this one.
const FORMAT_VERSION: u64 = 1;

/// Earlier forms of a program stay trusted, so that switching branches asks nothing twice.
#[derive(Serialize)]
pub struct Trusted {
    version: u64,
    /// Each hash, with its program's name for whoever reads the file.
    programs: BTreeMap<String, String>,
    /// What may start the program with each hash.
    triggers: BTreeMap<String, BTreeSet<Permission>>,
    /// The commits named with `trust --rev`.
    commits: BTreeSet<String>,
}

impl Trusted {
    /// A record that is missing or damaged trusts nothing, and so does one in a refused repository.
    pub fn load(repo: &Repo) -> Self {
        let bytes = if repo.refusal().is_none() { std::fs::read(file(repo)).unwrap_or_default() } else { Vec::new() };
        let stored: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let version = stored["version"].as_u64().unwrap_or(FORMAT_VERSION).max(FORMAT_VERSION);
        let stored = if version == FORMAT_VERSION { stored } else { Value::Null };
        let mut trusted = Self {
            version,
            programs: BTreeMap::deserialize(&stored["programs"]).unwrap_or_default(),
            triggers: BTreeMap::deserialize(&stored["triggers"]).unwrap_or_default(),
            commits: BTreeSet::deserialize(&stored["commits"]).unwrap_or_default(),
        };
        if stored.get("triggers").is_none() && !trusted.programs.is_empty() {
            trusted.migrate(repo);
        }
        trusted
    }

    /// Gives triggers to a record from before they were stored: those of the config that the user saw,
    /// or else the default hooks.
    fn migrate(&mut self, repo: &Repo) {
        for hash in self.programs.keys() {
            self.triggers.insert(hash.clone(), BTreeSet::from([Permission::PreCommit, Permission::PrePush]));
        }
        if let Some(config) = config_older_than_record(repo) {
            for command in &config.commands {
                let permit = Permit::for_command(command, &config);
                if let Some(triggers) = self.triggers.get_mut(&program_hash(&permit.program)) {
                    *triggers = permit.triggers;
                }
            }
        }
        // In a read-only clone, the next run works it out again.
        let _ = self.save(repo);
    }

    pub fn has_program(&self, program: &Program) -> bool {
        self.programs.contains_key(&program_hash(program))
    }

    pub(super) fn has_permission(&self, program: &Program, permission: Permission) -> bool {
        self.triggers.get(&program_hash(program)).is_some_and(|triggers| triggers.contains(&permission))
    }

    pub(super) fn has_commit(&self, commit: ObjectId) -> bool {
        self.commits.contains(&commit.to_string())
    }

    pub fn covers(&self, permit: &Permit) -> bool {
        self.has_program(&permit.program)
            && permit.triggers.iter().all(|permission| self.has_permission(&permit.program, *permission))
    }

    pub fn add(mut self, repo: &Repo, permits: &[Permit], commit: Option<ObjectId>) -> Result<()> {
        for Permit { program, triggers } in permits {
            self.programs.insert(program_hash(program), program.name.clone());
            self.triggers.entry(program_hash(program)).or_default().extend(triggers);
        }
        self.commits.extend(commit.map(|commit| commit.to_string()));
        self.save(repo)
    }

    fn save(&self, repo: &Repo) -> Result<()> {
        repo.require_accepted()?;
        let file = file(repo);
        ensure!(self.version == FORMAT_VERSION, "{} was written by a newer trueup; upgrade this one", file.display());
        repo.write_state_file(&file, &serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("cannot write {}", file.display()))
    }

    pub fn revoke_all(repo: &Repo) -> Result<()> {
        repo.require_accepted()?;
        match std::fs::remove_file(file(repo)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", file(repo).display())),
        }
    }
}

/// The work tree's config, unless it was written after the record. A pull gives a file the present time.
fn config_older_than_record(repo: &Repo) -> Option<Config> {
    let path = repo.work_tree()?.join(config::FILE);
    let metadata = path.symlink_metadata().ok()?;
    let recorded = file(repo).metadata().ok()?.modified().ok()?;
    if !metadata.is_file() || metadata.modified().ok()? > recorded {
        return None;
    }
    Config::parse(Text::decode(read_from_disk(&path, EntryKind::File).ok()?)).ok()
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("trust.json")
}
