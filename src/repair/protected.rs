//! The paths that no fix may touch.

use anyhow::Result;

use crate::audits::project::MANIFEST;
use crate::config::{self, Config, Globs};
use crate::engine::baseline;
use crate::git::{Located, Snapshot};

/// A Wazir repository's canonical sources and its operator's input. The manifest's own
/// `protected_paths` is a different list: it covers the exports, which a fix must rebuild.
const WAZIR: [&str; 11] = [
    "docs/concepts",
    "docs/plans",
    "docs/reference",
    "expertise/composition-map.yaml",
    "input",
    "program.md",
    "roles",
    "schemas",
    "skills",
    "workflows",
    MANIFEST,
];

pub struct Protected {
    globs: Globs,
    /// The files that decide what passes, and those that they link to.
    policy_files: Vec<String>,
}

impl Protected {
    pub fn new(snapshot: &Snapshot, config: &Config) -> Result<Self> {
        let globs = match &config.protected {
            Some(configured) => configured.clone(),
            None if snapshot.contains(MANIFEST) => Globs::try_from(WAZIR.map(str::to_owned).to_vec())?,
            None => Globs::default(),
        };
        let mut policy_files = Vec::new();
        for file in [config::FILE, baseline::FILE] {
            policy_files.push(file.to_owned());
            if let Located::File(real) = snapshot.locate(file) {
                policy_files.push(real);
            }
        }
        Ok(Self { globs, policy_files })
    }

    pub fn covers(&self, path: &str) -> bool {
        self.globs.matches(path) || self.policy_files.iter().any(|file| file.eq_ignore_ascii_case(path))
    }
}

/// A command's fix changed protected paths. It ends the round at once.
#[derive(Debug, Clone)]
pub struct Violation {
    pub command: String,
    pub paths: Vec<String>,
}

impl std::fmt::Display for Violation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let noun = if self.paths.len() == 1 { "path" } else { "paths" };
        let paths = super::summary::some_of(&self.paths);
        write!(formatter, "the fix of `{}` changed the protected {noun} {paths}", self.command)
    }
}

impl std::error::Error for Violation {}
