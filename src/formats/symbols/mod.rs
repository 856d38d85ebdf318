//! What source files define, what docs cite, and whether the two still fit.

pub mod cited;
mod guess;
pub mod outline;
pub mod signature;
mod tokens;

use serde::{Deserialize, Serialize};

pub use self::guess::{Setting, may_define};

/// JavaScript and TypeScript are one language here, since docs mix them freely.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    Rust,
    Script,
    Python,
    Go,
    Java,
}

impl Language {
    /// The language of a file's extension or a fence's label.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "rs" | "rust" => Self::Rust,
            "ts" | "tsx" | "mts" | "cts" | "typescript" | "js" | "jsx" | "mjs" | "cjs" | "javascript" => Self::Script,
            "py" | "pyi" | "python" | "python3" => Self::Python,
            "go" | "golang" => Self::Go,
            "java" => Self::Java,
            _ => return None,
        })
    }

    pub fn of_file(path: &str) -> Option<Self> {
        Self::named(path.rsplit_once('.')?.1)
    }
}

/// Languages that are not parsed, but to which a definition can move.
#[rustfmt::skip]
const OTHER_CODE: [&str; 34] = [
    "astro", "bash", "c", "capnp", "cc", "clj", "cpp", "cs", "cxx", "dart", "ex", "graphql", "groovy", "h", "hpp", "kt",
    "kts", "lua", "m", "mm", "php", "proto", "pxd", "pyx", "rb", "scala", "sh", "sql", "svelte", "swift", "thrift", "vue",
    "wit", "zig",
];

pub fn is_code(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| Language::named(ending).is_some() || OTHER_CODE.contains(&ending))
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_word_character)
}

/// Every run of characters that could be a name, wherever it stands.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_character(character)).filter(|word| !word.is_empty())
}

pub fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Whether a name joins several words, as `load_user` and `loadUser` do. One word alone is easily
/// a coincidence.
pub fn is_compound(name: &str) -> bool {
    let name = name.trim_matches('_');
    name.contains('_') || (name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase))
}
