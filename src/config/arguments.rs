//! A setting that names a program to run.

use schemars::JsonSchema;
use serde::Deserialize;

/// The argument that stands for the paths in scope.
pub const FILES: &str = "{files}";

/// A program and its arguments. No shell reads them.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
pub struct Arguments(Vec<String>);

impl Arguments {
    /// For a command line that trueup itself supplies, so that it needs no validation.
    pub fn built_in(words: &[&str]) -> Self {
        Self(words.iter().map(|&word| word.to_owned()).collect())
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn takes_files(&self) -> bool {
        self.0.iter().any(|word| word == FILES)
    }
}

impl TryFrom<Vec<String>> for Arguments {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        let with_files: Vec<_> = words.iter().filter(|word| word.contains(FILES)).collect();
        match (words.first(), &with_files[..]) {
            (None, _) => Err("the list is empty; it must start with a program"),
            (Some(program), _) if program.is_empty() || program == FILES => Err("the list must start with a program"),
            (_, [_, _, ..]) => Err("`{files}` may appear only once"),
            (_, [word]) if *word != FILES => Err(
                r#"`{files}` must be an argument of its own; for a shell, write ["sh", "-c", 'tool "$@"', "sh", "{files}"]"#,
            ),
            _ => Ok(Self(words)),
        }
    }
}
