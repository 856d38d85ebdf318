//! The `[project]` section: the checks that a team states for itself.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::config::Globs;
use crate::finding::Severity;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Project {
    /// The branch that work is compared with when a check has no base of its own. The default is
    /// the first that exists of `develop`, `main` and `master`, here or on `origin`.
    pub base_branch: Option<String>,
    /// Turns on the changelog rules.
    pub changelog: Option<Changelog>,
    /// Turns on the rule for conventional commit subjects.
    #[schemars(with = "Option<Commits>")]
    pub commits: Option<Spanned<Commits>>,
    /// Lists whose entries must each have a file.
    #[serde(rename = "registry")]
    pub registries: Vec<Registry>,
    /// Terms that must not appear in some files.
    pub prohibited: Vec<Prohibited>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Changelog {
    /// The default is `CHANGELOG.md`.
    pub file: Option<String>,
    /// The allowed `###` headings. The default is the six of Keep a Changelog.
    pub categories: Option<Vec<String>>,
    /// Whether every range of commits must add an entry, and not only one with a `feat` or `fix`.
    pub require_entries: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Commits {
    /// The allowed types. The default is feat, fix, docs, chore, refactor, test, ci, perf and build.
    pub types: Option<Vec<String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Registry {
    /// The YAML, JSON, TOML or Markdown file that holds the list.
    #[schemars(with = "String")]
    pub file: Spanned<String>,
    /// A dotted path to the entries; in Markdown, within the front matter. `*` is any key and `**` any depth.
    pub key: Option<String>,
    /// The header of a column of a Markdown table.
    pub column: Option<String>,
    /// A Markdown heading: the tables under it with `column`, or else its list items.
    pub heading: Option<String>,
    /// The path that each entry must have, with `{entry}` for the entry. It may be a glob.
    #[schemars(with = "String")]
    pub pattern: Spanned<String>,
    /// Whether each path that fits the pattern must also have an entry.
    #[serde(default)]
    pub reverse: bool,
    /// Entries and paths to leave out.
    #[serde(default)]
    pub except: Globs,
    /// For an entry whose file has another name, that name.
    #[serde(default)]
    pub names: BTreeMap<String, String>,
    /// Text to replace in every other entry, such as `_` with `-`.
    #[serde(default)]
    pub replace: BTreeMap<String, String>,
    /// Whether those entries are put in lower case.
    #[serde(default)]
    pub lowercase: bool,
    /// The severity of this registry's findings. The default is `high`.
    pub severity: Option<Severity>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Prohibited {
    /// Literal words or phrases, found as whole words.
    pub terms: Vec<String>,
    /// The files to search.
    pub files: Globs,
    /// Files to leave out.
    #[serde(default)]
    pub except: Globs,
    /// Whether letter case matters.
    #[serde(default)]
    pub match_case: bool,
    /// Shown with each finding, to say why or what to write instead.
    pub help: Option<String>,
}
