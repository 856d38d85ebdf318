//! The `[fix]` table.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FixConfig {
    /// Whether verified fixes are kept beside failures that were there before and got no worse.
    pub allow_existing: bool,
}
