//! Programming languages: what a source file defines, what a doc cites, and whether the two fit.
//!
//! Each language is one file here and one row of [`LANGUAGES`]. The other modules serve them all.

pub mod cited;
pub mod command_line;
pub mod declaring;
pub mod hints;
pub mod imports;
pub mod literals;
pub mod outline;
pub mod place;
pub mod signature;
mod tokens;
pub mod unparsed;
pub mod words;

mod go;
mod java;
mod python;
mod rust;
mod script;

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::cited::SnippetSyntax;
use self::hints::WordInLine;
use self::outline::Visit;
use self::outline::statements::StatementSyntax;
use self::signature::ParameterSyntax;
use self::tokens::TokenSyntax;

pub static LANGUAGES: &[&Language] = &[&rust::RUST, &script::SCRIPT, &python::PYTHON, &go::GO, &java::JAVA];

/// The language to read a parameter list in when nothing tells which it is. Most write `name: Type` as it does.
static FALLBACK: &Language = &script::SCRIPT;

/// Everything that is particular to one language.
pub struct Language {
    pub name: &'static str,
    extensions: &'static [&'static str],
    /// What a code fence may call it, besides its extensions.
    fence_names: &'static [&'static str],
    /// The files that mark the root of a package.
    manifests: &'static [&'static str],
    /// The grammar for the file at this path.
    grammar: fn(&str) -> tree_sitter::Language,
    /// Records what one node of a syntax tree defines.
    visit: Visit,
    /// Guesses from one line whether a word is being defined as a function or a type. It should err towards yes.
    may_define: fn(&WordInLine) -> bool,
    tokens: TokenSyntax,
    statements: StatementSyntax,
    snippets: SnippetSyntax,
    parameters: ParameterSyntax,
    type_style: TypeStyle,
    built_in: BuiltInNames,
    /// Whether a name such as `Open` is as likely a function as a type.
    pub capitalises_functions: bool,
}

/// Where a declaration puts the type of a field, and the result of a function.
#[derive(Debug, Clone, Copy, PartialEq)]
enum TypeStyle {
    /// `size: T` and `open() -> T`
    Arrow,
    /// `size: T` and `open(): T`
    Colon,
    /// `size T` and `open() T`
    AfterName,
    /// `T size` and `T open()`
    BeforeName,
}

/// Names that the language gives a meaning of its own.
struct BuiltInNames {
    /// What a method calls its own object or type.
    own_object: &'static [&'static str],
    /// What a path calls the package or module that it is in.
    own_module: &'static [&'static str],
    /// What every class calls its constructor.
    constructors: &'static [&'static str],
}

impl Language {
    pub fn of_file(path: &str) -> Option<&'static Self> {
        let extension = &path[path.bytes().rposition(|byte| byte == b'.')? + 1..];
        LANGUAGES.iter().copied().find(|language| language.extensions.contains(&extension))
    }

    pub fn of_fence(label: &str) -> Option<&'static Self> {
        LANGUAGES
            .iter()
            .copied()
            .find(|language| language.extensions.contains(&label) || language.fence_names.contains(&label))
    }
}

/// Whether the file is source code, in a language that is parsed or not.
pub fn is_code(path: &str) -> bool {
    Language::of_file(path).is_some() || unparsed::is_code(path)
}

/// The names of the files that mark the root of a package, in any language.
pub fn manifest_names() -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().flat_map(|language| language.manifests).copied()
}

/// `self`, `this` and the like.
pub fn is_own_object(name: &str) -> bool {
    any_language_lists(name, |language| language.built_in.own_object)
}

/// `crate` and the like.
pub fn is_own_module(name: &str) -> bool {
    any_language_lists(name, |language| language.built_in.own_module)
}

/// `__init__` and the like.
pub fn is_constructor(name: &str) -> bool {
    any_language_lists(name, |language| language.built_in.constructors)
}

/// A code span does not say which language it is in, so a word of any of them may turn up.
fn any_language_lists(word: &str, list: impl Fn(&Language) -> &[&str]) -> bool {
    LANGUAGES.iter().any(|language| list(language).contains(&word))
}

// A language is compared, hashed, printed and stored by its name.

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Language {}

impl Hash for Language {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for &'static Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let found = LANGUAGES.iter().copied().find(|language| language.name == name);
        found.ok_or_else(|| serde::de::Error::custom(format!("no language is called `{name}`")))
    }
}
