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

/// Programming languages that are not parsed, by extension. A definition can still move to one.
#[rustfmt::skip]
const UNPARSED_LANGUAGES: [(&str, &str); 35] = [
    ("astro", "Astro"), ("c", "C"), ("cc", "C++"), ("clj", "Clojure"), ("cpp", "C++"), ("cs", "C#"), ("cxx", "C++"),
    ("dart", "Dart"), ("elm", "Elm"), ("erl", "Erlang"), ("ex", "Elixir"), ("exs", "Elixir"), ("fs", "F#"),
    ("groovy", "Groovy"), ("h", "C"), ("hpp", "C++"), ("hs", "Haskell"), ("jl", "Julia"), ("kt", "Kotlin"),
    ("lua", "Lua"), ("m", "Objective-C"), ("ml", "OCaml"), ("mm", "Objective-C"), ("nim", "Nim"), ("php", "PHP"),
    ("pl", "Perl"), ("pm", "Perl"), ("pxd", "Cython"), ("pyx", "Cython"), ("rb", "Ruby"), ("scala", "Scala"),
    ("svelte", "Svelte"), ("swift", "Swift"), ("vue", "Vue"), ("zig", "Zig"),
];
/// Scripts and schemas, which also keep a name alive.
const OTHER_CODE: [&str; 9] = ["bash", "capnp", "graphql", "kts", "proto", "sh", "sql", "thrift", "wit"];

pub fn is_code(path: &str) -> bool {
    let Some((_, ending)) = path.rsplit_once('.') else { return false };
    Language::named(ending).is_some() || unparsed_language_of(path).is_some() || OTHER_CODE.contains(&ending)
}

/// The name of a file's programming language, if that is one that is not parsed.
pub fn unparsed_language_of(path: &str) -> Option<&'static str> {
    let (_, ending) = path.rsplit_once('.')?;
    UNPARSED_LANGUAGES.iter().find(|(known, _)| *known == ending).map(|(_, name)| *name)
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
