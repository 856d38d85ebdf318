//! The `[hooks]` table.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Hooks {
    /// Whether pre-commit stages verified safe fixes.
    pub fix: bool,
}
