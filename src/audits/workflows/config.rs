//! The `[workflows]` section.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Workflows {
    /// What marks a word in current-focus.md as a workflow id, with or without the final `_`.
    pub id_prefixes: Vec<String>,
}

impl Default for Workflows {
    fn default() -> Self {
        Self { id_prefixes: ["rf", "ft", "bf", "iv", "rv", "pf"].map(str::to_owned).into() }
    }
}
