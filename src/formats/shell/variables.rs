//! The variables that a path may start with.

/// The directories of the repository that the agents' variables stand for, where they are known.
#[derive(Debug, Default, Clone, Copy)]
pub struct KnownDirectories<'a> {
    /// Also where the first command runs.
    pub project: Option<&'a str>,
    pub plugin: Option<&'a str>,
}

/// A word of the form `$NAME/rest`, `${NAME}/rest` or `${NAME:-default}/rest`.
pub struct LeadingVariable<'a> {
    pub name: &'a str,
    pub default: Option<&'a str>,
    /// `None` if the word has no slash.
    pub rest: Option<&'a str>,
}

impl<'a> LeadingVariable<'a> {
    pub fn of(word: &'a str) -> Option<Self> {
        let (first, rest) = split_first_segment(word);
        let variable = first.strip_prefix('$')?;
        let Some(in_braces) = variable.strip_prefix('{') else {
            return Some(Self { name: variable, default: None, rest });
        };
        let in_braces = in_braces.strip_suffix('}')?;
        Some(match in_braces.split_once(":-") {
            Some((name, default)) => Self { name, default: Some(default), rest },
            None => Self { name: in_braces, default: None, rest },
        })
    }
}

impl<'a> KnownDirectories<'a> {
    /// Splits a word that starts at the project or the plugin into that directory, if it is known, and the rest.
    pub fn split<'w>(self, word: &'w str) -> Option<(Option<&'a str>, &'w str)> {
        if let ("$(git rev-parse --show-toplevel)", rest) = split_first_segment(word) {
            return Some((self.project, rest.unwrap_or_default()));
        }
        let variable = LeadingVariable::of(word)?;
        let directory = match (variable.name, variable.default) {
            (
                "CLAUDE_PROJECT_DIR" | "CURSOR_PROJECT_DIR" | "GEMINI_PROJECT_DIR" | "workspaceFolder",
                None | Some("." | "$PWD"),
            ) => self.project,
            ("CLAUDE_PLUGIN_ROOT" | "CURSOR_PLUGIN_ROOT" | "PLUGIN_ROOT", None) => self.plugin,
            _ => return None,
        };
        Some((directory, variable.rest.unwrap_or_default()))
    }
}

fn split_first_segment(word: &str) -> (&str, Option<&str>) {
    match word.split_once('/') {
        Some((first, rest)) => (first, Some(rest)),
        None => (word, None),
    }
}
