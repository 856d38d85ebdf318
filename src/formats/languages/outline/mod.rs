//! The definitions of a source file, found in one walk of its syntax tree. Queries would be
//! shorter, but compiling one takes longer than a whole hook may.

mod by_name;
mod excerpt;
pub(super) mod statements;
mod walk;

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tree_sitter::{ParseOptions, Parser, Tree};

pub use self::by_name::{EditedNames, LazyOutline, SourceDifference};
pub(super) use self::walk::{Enclosing, Visit, Walk, children, head, type_name, types_in};
use super::words::words;
use super::{Language, TypeStyle};
use crate::base::limits;
use crate::formats::Span;

/// Nobody writes much in longer lines by hand.
const MINIFIED_LINE_BYTES: usize = 500;
/// A smaller file costs little to read, whoever wrote it.
const MINIFIED_FILE_BYTES: usize = 50_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DefinitionKind {
    Function,
    Type,
    /// Also a variant of an enum.
    Field,
    /// A name that could stand for anything: a variable, an alias, the product of a macro.
    Value,
    /// Adds supertypes to a type that is defined elsewhere.
    Extension,
}

/// What a definition is a member of.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MemberOf {
    Nothing,
    /// A type, a namespace or an object.
    Owner(String),
    /// It lies in code that could not be parsed, so it may belong to any type.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Definition {
    pub language: &'static Language,
    pub kind: DefinitionKind,
    pub name: String,
    pub member_of: MemberOf,
    /// For a class, its constructor's.
    pub parameters: Option<DefinedParameters>,
    /// A call needs at most this many arguments, for a language in which the list alone does not say.
    pub most_required: Option<usize>,
    /// The type of a field, or of what a function returns.
    pub result: Option<String>,
    /// Where else the members of a type come from.
    pub supertypes: Vec<String>,
    /// It has members that are not written out, as an alias or a class with `__getattr__` does.
    pub has_unlisted_members: bool,
    /// It is inside a function or a test module.
    pub is_local: bool,
    /// A supertype would supply it if it were removed.
    pub overrides: bool,
}

/// A parameter list, as the parser divided it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DefinedParameters {
    /// What stands between the parentheses, on one line and without comments.
    pub text: String,
    /// The offset in it at which each parameter ends.
    pub ends: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// Sorted by name.
    pub definitions: Vec<Definition>,
    /// Every name in the code, and every string that is just a name. Comments do not count.
    pub names: FxHashSet<Box<str>>,
    /// How many times it takes over every name of another package, as `pub use library::*` does.
    pub wildcard_reexports: usize,
}

impl Outline {
    /// A file that cannot be parsed could define any word in it.
    pub fn of(path: &str, source: &str) -> Self {
        Self::from_tree(path, source, parse(path, source).as_ref())
    }

    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Definition> + use<'a> {
        let rest = &self.definitions[self.definitions.partition_point(|definition| definition.name.as_str() < name)..];
        rest[..rest.partition_point(|definition| definition.name == name)].iter()
    }

    fn from_tree(path: &str, source: &str, tree: Option<&Tree>) -> Self {
        let language = Language::of_file(path);
        if let (Some(language), Some(tree)) = (language, tree) {
            return Walk::over(tree, source, language);
        }
        let mut outline = Self { names: words(source).map(Box::from).collect(), ..Self::default() };
        if let Some(language) = language
            && !is_minified(source)
        {
            outline.definitions = outline.names.iter().map(|name| Definition::unknown(language, name)).collect();
        }
        outline.sorted()
    }

    fn sorted(mut self) -> Self {
        self.definitions.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }
}

impl Definition {
    fn new(language: &'static Language, kind: DefinitionKind, name: &str) -> Self {
        Self {
            language,
            kind,
            name: name.to_owned(),
            member_of: MemberOf::Nothing,
            parameters: None,
            most_required: None,
            result: None,
            supertypes: Vec::new(),
            has_unlisted_members: false,
            is_local: false,
            overrides: false,
        }
    }

    /// A name in code that could not be parsed, which may define it as anything.
    fn unknown(language: &'static Language, name: &str) -> Self {
        Self { member_of: MemberOf::Unknown, ..Self::new(language, DefinitionKind::Value, name) }
    }

    /// The name of what it is known to be a member of.
    pub fn owner(&self) -> Option<&str> {
        match &self.member_of {
            MemberOf::Owner(name) => Some(name),
            MemberOf::Nothing | MemberOf::Unknown => None,
        }
    }

    /// As it would be declared, without keywords.
    pub fn signature(&self) -> String {
        let name = &self.name;
        let head = self.parameters.as_ref().map_or_else(|| name.clone(), |list| format!("{name}({})", list.text));
        let Some(result) = &self.result else { return head };
        match self.language.type_style {
            TypeStyle::Arrow if self.kind == DefinitionKind::Function => format!("{head} -> {result}"),
            TypeStyle::Arrow | TypeStyle::Colon => format!("{head}: {result}"),
            TypeStyle::AfterName => format!("{head} {result}"),
            TypeStyle::BeforeName => format!("{result} {head}"),
        }
    }
}

/// Each definition with its whole text, body included. A file that cannot be parsed has none.
pub fn placed_definitions(path: &str, source: &str) -> Vec<(Definition, Span)> {
    match (Language::of_file(path), parse(path, source)) {
        (Some(language), Some(tree)) => Walk::placed(&tree, source, language),
        _ => Vec::new(),
    }
}

/// Such a file is a copy of code that is defined somewhere else. Its texts may have many short lines among the long.
pub fn is_minified(source: &str) -> bool {
    let in_long_lines = || source.lines().map(str::len).filter(|length| *length > MINIFIED_LINE_BYTES).sum::<usize>();
    source.len() > MINIFIED_FILE_BYTES && 2 * in_long_lines() > source.len()
}

fn is_fit_to_parse(source: &str) -> bool {
    source.len() <= limits::PARSED_SOURCE_BYTES && !is_minified(source)
}

fn parse(path: &str, source: &str) -> Option<Tree> {
    let language = Language::of_file(path)?;
    if !is_fit_to_parse(source) {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)(path)).ok()?;
    // The parser reports after each hundred steps. Counting them, unlike a clock, is repeatable.
    let mut reports_left = 100 + source.len() / 20;
    let mut give_up = |_: &_| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |at: usize, _| source.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut give_up)))
}

#[cfg(test)]
mod excerpt_tests;
#[cfg(test)]
mod tests;
