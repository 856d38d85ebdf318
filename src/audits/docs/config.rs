use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Docs")]
pub struct DocsConfig {
    /// More files to hold to every rule, as AGENTS.md is. One that a pattern names need not be Markdown.
    pub agent: crate::config::Globs,
    /// Files in which only proven findings are reported, as in a README.
    pub other: crate::config::Globs,
    /// Records of the past or future, which are left out, as a changelog is.
    pub records: crate::config::Globs,
}
