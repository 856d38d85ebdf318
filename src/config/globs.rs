use globset::{GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::Deserialize;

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
        let mut candidates = crate::repo_path::with_ancestors(path).filter(|path| !path.is_empty());
        !self.patterns.is_empty() && candidates.any(|path| self.set.is_match(path))
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            let pattern = pattern.strip_prefix("./").unwrap_or(pattern).trim_matches('/');
            set.add(GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build()?);
        }
        Ok(Self { set: set.build()?, patterns })
    }
}
