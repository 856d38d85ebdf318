//! Lists of path patterns in the config.

use anyhow::{Context, ensure};
use globset::{GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::limits;

/// Patterns over repository paths. `*` stays within a directory, `**` crosses any number, and a
/// pattern that matches a directory covers everything in it.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    #[schemars(skip)]
    set: GlobSet,
}

impl Globs {
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn matches(&self, path: &str) -> bool {
        let mut candidates = crate::base::repo_path::with_ancestors(path).filter(|path| !path.is_empty());
        !self.patterns.is_empty() && candidates.any(|path| self.set.is_match(path))
    }

    /// Whether a pattern asks for this file by its name, and does not just take in its whole directory.
    pub fn names(&self, path: &str) -> bool {
        let gives_a_name = |index: usize| !self.patterns[index].trim_end_matches('*').ends_with('/');
        let is_not_everything = |index: &usize| self.patterns[*index].contains(|character| character != '*');
        !self.patterns.is_empty() && self.set.matches(path).into_iter().filter(is_not_everything).any(gives_a_name)
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = anyhow::Error;

    fn try_from(patterns: Vec<String>) -> anyhow::Result<Self> {
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            let limit = limits::REFERENCE_BYTES;
            ensure!(pattern.len() <= limit, "a pattern is past the limit of {limit} bytes");
            let pattern = pattern.strip_prefix("./").unwrap_or(pattern).trim_matches('/');
            set.add(GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build()?);
        }
        let set = set.build().context("these patterns are too many or too deeply nested")?;
        Ok(Self { set, patterns })
    }
}
