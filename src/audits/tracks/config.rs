//! The `[tracks]` section.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::base::repo_path;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tracks {
    /// Where Kiloforge keeps its state, from the repository's root.
    #[serde(deserialize_with = "inside_the_repository")]
    pub directory: String,
    /// Track types to accept besides feature, bug, chore, refactor and research.
    pub extra_types: Vec<String>,
}

impl Default for Tracks {
    fn default() -> Self {
        Self { directory: ".agent/kf".to_owned(), extra_types: Vec::new() }
    }
}

fn inside_the_repository<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let written = String::deserialize(deserializer)?;
    match repo_path::join("", &written) {
        Some(directory) if !directory.is_empty() && !written.starts_with('/') => Ok(directory),
        _ => Err(D::Error::custom(format!("`{written}` is not a directory below the repository's root"))),
    }
}
