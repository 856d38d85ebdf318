//! Which of the programs that a repository names may run in this clone.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::live::Live;
use crate::finding::hex;
use crate::git::Repo;
use crate::wording::printable;

const FORMAT_VERSION: u64 = 1;

/// Something that a repository asks us to start. A change to any field withdraws the trust.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    /// Such as "command `lint`".
    pub name: String,
    /// What decides what is run, by the name of its setting.
    pub settings: Vec<(&'static str, Vec<String>)>,
    /// More of the same that is never shown, such as the values of environment variables.
    pub hidden: Vec<String>,
}

impl Program {
    /// The name, then a line for each setting, safe to print.
    pub fn describe(&self) -> String {
        let line = |(key, words): &(&str, Vec<String>)| {
            format!("    {key} = {}\n", printable(&Value::from(words.as_slice()).to_string()))
        };
        format!("  {}\n{}", printable(&self.name), self.settings.iter().map(line).collect::<String>())
    }

    pub fn skip_reason(&self) -> String {
        format!("{} is not trusted in this clone; `trueup trust` shows it and lets it run", self.name)
    }

    fn hash(&self) -> String {
        hex(&Sha256::digest(serde_json::json!([self.name, self.settings, self.hidden]).to_string()))
    }
}

/// Earlier forms of a program stay trusted, so that switching branches asks nothing twice.
#[derive(Serialize)]
pub struct Trusted {
    version: u64,
    /// Each hash, with its program's name for whoever reads the file.
    programs: BTreeMap<String, String>,
}

impl Trusted {
    /// A record that is missing or damaged trusts nothing.
    pub fn load(repo: &Repo) -> Self {
        let stored: Value = serde_json::from_slice(&std::fs::read(file(repo)).unwrap_or_default()).unwrap_or_default();
        Self {
            version: stored["version"].as_u64().unwrap_or(FORMAT_VERSION).max(FORMAT_VERSION),
            programs: BTreeMap::deserialize(&stored["programs"]).unwrap_or_default(),
        }
    }

    pub fn contains(&self, program: &Program) -> bool {
        self.version == FORMAT_VERSION && self.programs.contains_key(&program.hash())
    }

    pub fn add(mut self, repo: &Repo, programs: &[Program]) -> Result<()> {
        let file = file(repo);
        ensure!(self.version == FORMAT_VERSION, "{} was written by a newer trueup; upgrade this one", file.display());
        self.programs.extend(programs.iter().map(|program| (program.hash(), program.name.clone())));
        repo.write_state_file(&file, &serde_json::to_vec_pretty(&self)?)
            .with_context(|| format!("cannot write {}", file.display()))
    }

    pub fn revoke_all(repo: &Repo) -> Result<()> {
        match std::fs::remove_file(file(repo)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", file(repo).display())),
        }
    }
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("trust.json")
}

impl Live {
    pub fn trusts(&self, program: &Program) -> bool {
        self.trust_all || Trusted::load(&self.repo).contains(program)
    }
}
