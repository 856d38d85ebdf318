//! The `[stories]` section, and the stages that it defines.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::repo_path;
use crate::config::arguments::Arguments;
use crate::config::timeout::Timeout;

const DEFAULT_ROOT: &str = "plans/future";

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Stories {
    /// The directory that holds the epics. The default is `plans/future`.
    root: Option<Root>,
    /// The epics to check, or `["*"]` for all. The default is `platform` if it exists, or else all.
    pub epics: Option<Vec<String>>,
    /// A regular expression for a story directory's whole name. The default is `[A-Z]+-[0-9]+`.
    id_pattern: Option<IdPattern>,
    /// The stages, from first to last, in place of the default ones.
    stages: Option<Vec<Stage>>,
    /// More names for stage directories, each with the directory that it stands for.
    #[schemars(with = "BTreeMap<String, String>")]
    pub aliases: BTreeMap<String, toml::Spanned<String>>,
    pub knowledge_base: Option<KnowledgeBase>,
    /// Set by `--story`: every other story is left out.
    #[serde(skip)]
    pub only: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Stage {
    /// The names of the directories that hold its stories.
    pub directories: Vec<String>,
    /// The state that the knowledge base should give them.
    pub state: String,
    /// Other states of the knowledge base that mean this stage.
    #[serde(default)]
    pub synonyms: Vec<String>,
    /// The state that a PASS verdict gives a story in this stage.
    pub passed_state: Option<String>,
}

/// How far along a state is. One that only a PASS verdict gives comes straight after its stage's own.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct StateRank {
    stage: usize,
    is_after_pass: bool,
}

/// The MCP server that holds the stories' records.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct KnowledgeBase {
    /// The program and its arguments. Without it, the server is looked up in `config`.
    pub run: Option<Arguments>,
    /// Variables to add to the server's environment.
    #[schemars(with = "BTreeMap<String, String>")]
    pub env: ServerVariables,
    /// A JSON file with `mcpServers`. The default is `.mcp.json`.
    pub config: Option<String>,
    /// The server's name in that file. The default is `knowledge-base`.
    pub server: Option<String>,
    /// How long the server may take to start, and to answer each call. The default is 30 seconds.
    pub timeout: Option<Timeout>,
}

/// Values may be secret, so neither an error nor `Debug` shows them.
#[derive(Default, Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct ServerVariables(pub BTreeMap<String, String>);

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
struct Root(String);

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
struct IdPattern(#[schemars(with = "String")] Regex);

impl Stories {
    pub fn root(&self) -> &str {
        self.root.as_ref().map_or(DEFAULT_ROOT, |root| &root.0)
    }

    pub fn is_id(&self, name: &str) -> bool {
        match &self.id_pattern {
            Some(pattern) => pattern.0.is_match(name),
            // `[A-Z]+-[0-9]+` by hand, since compiling a regular expression would slow every commit.
            None => name.split_once('-').is_some_and(|(letters, digits)| {
                let all = |part: &str, test: fn(&u8) -> bool| !part.is_empty() && part.as_bytes().iter().all(test);
                all(letters, u8::is_ascii_uppercase) && all(digits, u8::is_ascii_digit)
            }),
        }
    }

    /// Whether `--story` leaves this story in.
    pub fn covers(&self, id: &str) -> bool {
        self.only.as_deref().is_none_or(|only| only == id)
    }

    /// A stage's rank is its index.
    pub fn stages(&self) -> &[Stage] {
        self.stages.as_deref().unwrap_or_else(|| &DEFAULT_STAGES)
    }

    pub fn rank_of_directory(&self, name: &str) -> Option<usize> {
        let name = self.aliases.get(name).map_or(name, |alias| alias.get_ref());
        self.stages().iter().position(|stage| stage.directories.iter().any(|directory| directory == name))
    }

    /// `None` for a state of no stage.
    pub fn rank_of_state(&self, state: &str) -> Option<StateRank> {
        let stages = self.stages();
        if let Some(stage) = stages.iter().position(|stage| stage.spellings().any(|spelling| spelling == state)) {
            return Some(StateRank { stage, is_after_pass: false });
        }
        let stage = stages.iter().position(|stage| stage.passed_state.as_deref() == Some(state))?;
        Some(StateRank { stage, is_after_pass: true })
    }

    /// `state`, then its synonyms.
    pub fn spellings_of<'a>(&'a self, state: &'a str) -> Vec<&'a str> {
        let stage = self.stages().iter().find(|stage| stage.state == state);
        stage.map_or_else(|| vec![state], |stage| stage.spellings().collect())
    }

    /// An alias that stands for no stage, with its offset in the file.
    pub fn dangling_alias(&self) -> Option<(usize, String)> {
        let (alias, target) = self.aliases.iter().find(|(alias, _)| self.rank_of_directory(alias).is_none())?;
        let problem = format!("the alias `{alias}` stands for `{}`, which is no stage's directory", target.get_ref());
        Some((target.span().start, problem))
    }
}

impl Stage {
    fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.state).chain(&self.synonyms).map(String::as_str)
    }
}

static DEFAULT_STAGES: LazyLock<Vec<Stage>> = LazyLock::new(|| {
    let owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
    let stage = |directories: &[&str], state: &str, synonyms: &[&str]| Stage {
        directories: owned(directories),
        state: state.to_owned(),
        synonyms: owned(synonyms),
        passed_state: None,
    };
    vec![
        stage(&["backlog", "elaboration", "created"], "backlog", &["created", "elab"]),
        stage(&["ready-to-work"], "ready", &[]),
        stage(&["in-progress"], "in_progress", &[]),
        stage(&["needs-code-review"], "ready_for_review", &["needs_code_review", "in_review"]),
        stage(&["failed-code-review"], "failed_code_review", &[]),
        stage(&["ready-for-qa"], "ready_for_qa", &[]),
        stage(&["failed-qa"], "failed_qa", &[]),
        Stage { passed_state: Some("completed".to_owned()), ..stage(&["UAT"], "in_qa", &[]) },
        stage(&["completed"], "completed", &[]),
    ]
});

impl TryFrom<String> for Root {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        match repo_path::join("", &path) {
            Some(inside) if !path.starts_with('/') => Ok(Self(inside)),
            _ => Err(format!("`{path}` is not a path inside the repository")),
        }
    }
}

impl TryFrom<String> for IdPattern {
    type Error = regex::Error;

    fn try_from(pattern: String) -> Result<Self, regex::Error> {
        Regex::new(&format!("^(?:{pattern})$")).map(Self)
    }
}

impl TryFrom<toml::Value> for ServerVariables {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value.try_into().map(Self).map_err(|_| "`env` must be a table of strings")
    }
}

impl std::fmt::Debug for ServerVariables {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.0.keys()).finish()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn the_default_id_test_is_the_documented_pattern(name in "[ABaÉ]{0,3}-{0,2}[01a٣]{0,3}") {
            static PATTERN: LazyLock<IdPattern> = LazyLock::new(|| "[A-Z]+-[0-9]+".to_owned().try_into().unwrap());
            prop_assert_eq!(Stories::default().is_id(&name), PATTERN.0.is_match(&name));
        }
    }
}
