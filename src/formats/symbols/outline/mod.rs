//! The definitions of a source file, found in one walk of its syntax tree. Queries would be
//! shorter, but compiling one takes longer than a whole hook may.

mod go;
mod java;
mod python;
mod rust;
mod script;

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tree_sitter::{InputEdit, Node, ParseOptions, Parser, Point, Tree};

use super::{Language, is_identifier, tokens, words};
use crate::limits;

/// In place of a name: code that is not written out could supply any.
pub const ANY: &str = "*";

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

fn parse(path: &str, source: &str, earlier: Option<&Tree>) -> Option<Tree> {
    let grammar = match Language::of_file(path).filter(|_| source.len() <= limits::PARSED_SOURCE_BYTES)? {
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

/// What the nodes below a definition belong to.
#[derive(Debug, Clone, Copy, Default)]
struct Scope<'a> {
    owner: Option<&'a str>,
    /// The type that `self` or `this` is of.
    receiver: Option<&'a str>,
    is_local: bool,
    in_function: bool,
    overrides: bool,
}

impl<'a> Scope<'a> {
    fn of_type(self, name: &'a str) -> Self {
        Self { owner: Some(name), receiver: Some(name), in_function: false, overrides: false, ..self }
    }

    fn of_function(self) -> Self {
        Self { owner: None, is_local: true, in_function: true, overrides: false, ..self }
    }
}

/// Each language has one function that looks at a node, given the kind of its parent, records what
/// it defines, and returns the scope of its children if that is a new one.
struct Walk<'a> {
    source: &'a str,
    language: Language,
    scope: Scope<'a>,
    definitions: Vec<Definition>,
    constructors: Vec<Definition>,
}

impl<'a> Walk<'a> {
    fn over(tree: &Tree, source: &'a str, language: Language) -> Outline {
        let visit = match language {
            Language::Rust => rust::visit,
            Language::Script => script::visit,
            Language::Python => python::visit,
            Language::Go => go::visit,
            Language::Java => java::visit,
        };
        let mut walk =
            Self { source, language, scope: Scope::default(), definitions: Vec::new(), constructors: Vec::new() };
        let mut names = FxHashSet::default();
        let mut cursor = tree.walk();
        let mut above: Vec<(&str, Scope)> = Vec::new();
        loop {
            let node = cursor.node();
            if node.is_named() {
                let (kind, (parent, scope)) = (node.kind(), above.last().copied().unwrap_or_default());
                walk.scope = scope;
                if holds_a_name(kind) && is_identifier(walk.text(node)) {
                    names.insert(walk.text(node));
                    if parent == "ERROR" {
                        walk.definitions.push(unknown(language, walk.text(node)));
                    }
                }
                let inner = visit(&mut walk, node, parent).unwrap_or(scope);
                if cursor.goto_first_child() {
                    above.push((kind, inner));
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return walk.finish(names.into_iter().map(Box::from).collect());
                }
                above.pop();
            }
        }
    }

    /// A class with constructors is defined once for each of them.
    fn finish(mut self, names: FxHashSet<Box<str>>) -> Outline {
        let mut classes = rustc_hash::FxHashMap::<String, usize>::default();
        let types = self.definitions.iter().enumerate().filter(|(_, definition)| definition.kind == Kind::Type);
        classes.extend(types.map(|(index, class)| (class.name.clone(), index)));
        for Definition { name, parameters, most_required, .. } in self.constructors {
            let Some(class) = classes.get(&name).map(|index| &mut self.definitions[*index]) else { continue };
            let constructed = Definition { parameters, most_required, ..class.clone() };
            match class.parameters {
                None => *class = constructed,
                Some(_) => self.definitions.push(constructed),
            }
        }
        Outline::sorted(self.definitions, names)
    }

    fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn field(&self, node: Node, field: &str) -> Option<&'a str> {
        node.child_by_field_name(field).map(|child| self.text(child))
    }

    fn define(&mut self, kind: Kind, name: &str) -> &mut Definition {
        let Scope { owner, is_local, overrides, .. } = self.scope;
        let definition = Definition {
            owner: owner.map(str::to_owned),
            is_local,
            overrides,
            ..Definition::new(self.language, kind, name)
        };
        self.definitions.push_mut(definition)
    }

    /// A name for something else, which can therefore have any member.
    fn define_alias(&mut self, name: &str) {
        self.define(Kind::Value, name).supertypes = vec![ANY.to_owned()];
    }

    fn define_type(&mut self, name: &'a str, supertypes: Vec<String>) -> Scope<'a> {
        self.define(Kind::Type, name).supertypes = supertypes;
        self.scope.of_type(name)
    }

    fn extend_type(&mut self, name: &str, supertypes: Vec<String>) {
        self.definitions.push(Definition { supertypes, ..Definition::new(self.language, Kind::Extension, name) });
    }

    fn define_field(&mut self, name: &str, written_type: Option<&str>) {
        let result = self.tidy(written_type);
        self.define(Kind::Field, name).result = result;
    }

    /// `function` has its parameters in a field of that name, and its result in `result_field`.
    fn define_function(&mut self, name: &str, function: Node, result_field: &str) -> &mut Definition {
        let list = self.field(function, "parameters").and_then(|list| list.strip_prefix('(')?.strip_suffix(')'));
        let parameters = self.tidy(list.or(self.field(function, "parameter")));
        let result = self.tidy(self.field(function, result_field));
        let definition = self.define(Kind::Function, name);
        (definition.parameters, definition.result) = (parameters, result);
        definition
    }

    /// Makes the function that was defined last a constructor of its owner too.
    fn mark_constructor(&mut self) {
        if let (Some(owner), Some(function)) = (self.scope.owner, self.definitions.last()) {
            self.constructors.push(Definition { name: owner.to_owned(), ..function.clone() });
        }
    }

    fn tidy(&self, code: Option<&str>) -> Option<String> {
        let code = code.filter(|code| code.len() <= limits::SIGNATURE_BYTES)?;
        Some(tokens::tidy(code.trim_start_matches(':'), self.language))
    }
}

fn holds_a_name(kind: &str) -> bool {
    kind.contains("identifier") || kind.ends_with("_content") || kind == "string_fragment"
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

/// The start of a node's text: enough for its modifiers, however much is nested in it.
fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(limits::SIGNATURE_BYTES)]
}

/// The capitalised words of a clause such as `extends a.Base<Item>`. Too many only makes for silence.
fn types_in(clause: Option<&str>) -> Vec<String> {
    words(head(clause.unwrap_or_default()))
        .filter(|word| super::is_capitalised(word.trim_start_matches('_')))
        .map(str::to_owned)
        .collect()
}

/// `Store` in `&'a mut db::Store<T>` or `*Store[K]`.
fn type_name(written: &str) -> Option<&str> {
    words(head(written).split(['<', '[']).next()?).last()
}

#[cfg(test)]
mod tests;
