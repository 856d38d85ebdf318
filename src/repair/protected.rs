//! The paths that no fix may touch.

use anyhow::Result;

use crate::audits::project::MANIFEST;
use crate::base::repo_path;
use crate::config;
use crate::config::{Config, Globs};
use crate::engine::baseline;
use crate::snapshot::{EntryKind, Located, Snapshot};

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

/// The files that decide what passes.
const POLICY_FILES: [&str; 2] = [config::FILE, baseline::FILE];

pub struct Protected {
    globs: Globs,
    /// The files and folders that protected links lead to.
    behind_links: Vec<String>,
}

impl Protected {
    pub fn new(snapshot: &Snapshot, config: &Config) -> Result<Self> {
        let globs = match &config.protected {
            Some(configured) => configured.clone(),
            None if snapshot.contains(MANIFEST) => Globs::try_from(WAZIR.map(str::to_owned).to_vec())?,
            None => Globs::default(),
        };
        let mut protected = Self { globs, behind_links: Vec::new() };
        let links =
            snapshot.files_below("").filter(|(path, entry)| entry.kind == EntryKind::Symlink && protected.covers(path));
        let target = |(link, _)| match snapshot.locate(link) {
            Located::File(real) | Located::Directory(real) => Some(real).filter(|real| !real.is_empty()),
            _ => None,
        };
        protected.behind_links = links.filter_map(target).collect();
        Ok(protected)
    }

    pub fn covers(&self, path: &str) -> bool {
        self.globs.matches(path)
            || POLICY_FILES.iter().any(|file| file.eq_ignore_ascii_case(path))
            || self.behind_links.iter().any(|real| repo_path::is_within(path, real))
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
