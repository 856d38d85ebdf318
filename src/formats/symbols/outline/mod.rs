//! The definitions of a source file, found in one walk of its syntax tree. Queries would be
//! shorter, but compiling one takes longer than a whole hook may.

mod go;
mod java;
mod python;
mod rust;
mod script;
mod walk;

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tree_sitter::{InputEdit, ParseOptions, Parser, Point, Tree};

use self::walk::Walk;
use super::{Language, words};
use crate::base::limits;

/// In place of a name: code that is not written out could supply any.
pub const ANY: &str = "*";
/// The average length of a line, past which a large file was not written by hand.
const MINIFIED_LINE_BYTES: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Type,
    /// Also a variant of an enum.
    Field,
    /// A name that could stand for anything: a variable, an alias, the product of a macro.
    Value,
    /// Adds supertypes to a type that is defined elsewhere.
    Extension,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Definition {
    pub language: Language,
    pub kind: Kind,
    pub name: String,
    /// The type, namespace or object that it is a member of.
    pub owner: Option<String>,
    /// The text between the parentheses; for a class, its constructor's.
    pub parameters: Option<String>,
    /// Where the parameter list alone does not say how many arguments are needed.
    pub most_required: Option<usize>,
    /// The type of a field, or of what a function returns.
    pub result: Option<String>,
    /// Where else the members of a type come from.
    pub supertypes: Vec<String>,
    /// It is inside a function or a test module.
    pub is_local: bool,
    /// A supertype would supply it if it were removed.
    pub overrides: bool,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// Sorted by name.
    pub definitions: Vec<Definition>,
    /// Every name in the code, and every string that is just a name. Comments do not count.
    pub names: FxHashSet<Box<str>>,
}

impl Outline {
    /// A file that cannot be parsed could define any word in it.
    pub fn of(path: &str, source: &str) -> Self {
        Self::from_tree(path, source, parse(path, source, None).as_ref())
    }

    /// Two versions of a file, for little more than the price of one.
    pub fn of_edit(path: &str, old: &str, new: &str) -> [Self; 2] {
        let mut old_tree = parse(path, old, None);
        let before = Self::from_tree(path, old, old_tree.as_ref());
        old_tree.iter_mut().for_each(|tree| tree.edit(&edit_between(old.as_bytes(), new.as_bytes())));
        // Recovery from an error can depend on what was reused.
        match parse(path, new, old_tree.as_ref()).filter(|tree| !tree.root_node().has_error()) {
            Some(tree) => [before, Self::from_tree(path, new, Some(&tree))],
            None => [before, Self::of(path, new)],
        }
    }

    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Definition> + use<'a> {
        let rest = &self.definitions[self.definitions.partition_point(|definition| definition.name.as_str() < name)..];
        rest[..rest.partition_point(|definition| definition.name == name)].iter()
    }

    fn from_tree(path: &str, source: &str, tree: Option<&Tree>) -> Self {
        match (Language::of_file(path), tree) {
            (Some(language), Some(tree)) => Walk::over(tree, source, language),
            (language, _) => {
                let names: FxHashSet<Box<str>> = words(source).map(Box::from).collect();
                let language = language.filter(|_| !is_minified(source));
                let unknown = language.iter().flat_map(|language| names.iter().map(|name| unknown(*language, name)));
                Self::sorted(unknown.collect(), names)
            }
        }
    }

    fn sorted(mut definitions: Vec<Definition>, names: FxHashSet<Box<str>>) -> Self {
        definitions.sort_by(|a, b| a.name.cmp(&b.name));
        Self { definitions, names }
    }
}

impl Definition {
    fn new(language: Language, kind: Kind, name: &str) -> Self {
        Self {
            language,
            kind,
            name: name.to_owned(),
            owner: None,
            parameters: None,
            most_required: None,
            result: None,
            supertypes: Vec::new(),
            is_local: false,
            overrides: false,
        }
    }

    /// As it would be declared, without keywords.
    pub fn signature(&self) -> String {
        let name = &self.name;
        let head = self.parameters.as_ref().map_or_else(|| name.clone(), |list| format!("{name}({list})"));
        match (&self.result, self.language) {
            (None, _) => head,
            (Some(result), Language::Java) => format!("{result} {head}"),
            (Some(result), Language::Go) => format!("{head} {result}"),
            (Some(result), Language::Rust | Language::Python) if self.kind == Kind::Function => {
                format!("{head} -> {result}")
            }
            (Some(result), _) => format!("{head}: {result}"),
        }
    }
}

fn unknown(language: Language, name: &str) -> Definition {
    Definition { owner: Some(ANY.to_owned()), ..Definition::new(language, Kind::Value, name) }
}

/// Such a file is a copy of code that is defined somewhere else.
fn is_minified(source: &str) -> bool {
    source.len() > MINIFIED_LINE_BYTES * (memchr::memchr_iter(b'\n', source.as_bytes()).count() + 100)
}

fn parse(path: &str, source: &str, earlier: Option<&Tree>) -> Option<Tree> {
    let grammar = match Language::of_file(path)
        .filter(|_| source.len() <= limits::PARSED_SOURCE_BYTES && !is_minified(source))?
    {
        Language::Rust => tree_sitter_rust::LANGUAGE,
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::Java => tree_sitter_java::LANGUAGE,
        Language::Script if path.ends_with(".tsx") => tree_sitter_typescript::LANGUAGE_TSX,
        Language::Script if path.ends_with("ts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Script => tree_sitter_javascript::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    // The parser reports after each hundred steps. Counting them, unlike a clock, is repeatable.
    let mut reports_left = 100 + source.len() / 20;
    let mut give_up = |_: &_| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |at: usize, _| source.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, earlier, Some(ParseOptions::new().progress_callback(&mut give_up)))
}

fn edit_between(old: &[u8], new: &[u8]) -> InputEdit {
    let start_byte = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let same_ending =
        old[start_byte..].iter().rev().zip(new[start_byte..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end_byte, new_end_byte) = (old.len() - same_ending, new.len() - same_ending);
    let point = |text: &[u8]| Point {
        row: memchr::memchr_iter(b'\n', text).count(),
        column: text.len() - memchr::memrchr(b'\n', text).map_or(0, |at| at + 1),
    };
    InputEdit {
        start_byte,
        old_end_byte,
        new_end_byte,
        start_position: point(&old[..start_byte]),
        old_end_position: point(&old[..old_end_byte]),
        new_end_position: point(&new[..new_end_byte]),
    }
}

#[cfg(test)]
mod tests;
