//! The walk over a syntax tree, and what the languages share in recording definitions.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::{Node, Tree};

use super::{DefinedParameters, Definition, DefinitionKind, MemberOf, Outline};
use crate::base::limits;
use crate::formats::Span;
use crate::formats::languages::words::{is_capitalised, is_identifier, words};
use crate::formats::languages::{Language, tokens};

/// A language's look at one node, given the kind of its parent. It records what the node defines, and
/// returns what encloses the node's children, or `None` if that is what encloses the node itself.
pub type Visit = for<'a> fn(&mut Walk<'a>, Node, &str) -> Option<Enclosing<'a>>;

/// What the nodes below a definition belong to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Enclosing<'a> {
    pub owner: Option<&'a str>,
    /// The type that `self` or `this` is of.
    pub receiver: Option<&'a str>,
    pub is_local: bool,
    pub in_function: bool,
    pub overrides: bool,
}

impl<'a> Enclosing<'a> {
    pub fn of_type(self, name: &'a str) -> Self {
        Self { owner: Some(name), receiver: Some(name), in_function: false, overrides: false, ..self }
    }

    pub fn of_function(self) -> Self {
        Self { owner: None, is_local: true, in_function: true, overrides: false, ..self }
    }
}

pub struct Walk<'a> {
    pub source: &'a str,
    /// What encloses the node being visited. A change lasts only for that node.
    pub enclosing: Enclosing<'a>,
    language: &'static Language,
    definitions: Vec<Definition>,
    /// One for each definition.
    spans: Vec<Span>,
    constructors: Vec<Definition>,
    wildcard_reexports: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn over(tree: &Tree, source: &'a str, language: &'static Language) -> Outline {
        let (walk, names) = Self::run(tree, source, language);
        walk.finish(names.into_iter().map(Box::from).collect())
    }

    /// Each definition with the node that makes it, in the order of the file.
    pub(super) fn placed(tree: &Tree, source: &'a str, language: &'static Language) -> Vec<(Definition, Span)> {
        let (walk, _) = Self::run(tree, source, language);
        walk.definitions.into_iter().zip(walk.spans).collect()
    }

    /// Gives every name in the code too.
    fn run(tree: &Tree, source: &'a str, language: &'static Language) -> (Self, FxHashSet<&'a str>) {
        let mut walk = Self {
            source,
            enclosing: Enclosing::default(),
            language,
            definitions: Vec::new(),
            spans: Vec::new(),
            constructors: Vec::new(),
            wildcard_reexports: 0,
        };
        let mut names = FxHashSet::default();
        let mut cursor = tree.walk();
        let mut above: Vec<(&str, Enclosing)> = Vec::new();
        loop {
            let node = cursor.node();
            if node.is_named() {
                let (kind, (parent, enclosing)) = (node.kind(), above.last().copied().unwrap_or_default());
                walk.enclosing = enclosing;
                if holds_a_name(kind) && is_identifier(walk.text(node)) {
                    names.insert(walk.text(node));
                    if parent == "ERROR" {
                        walk.define_unknown(walk.text(node));
                    }
                }
                let inner = (language.visit)(&mut walk, node, parent).unwrap_or(enclosing);
                walk.spans.resize(walk.definitions.len(), node.byte_range());
                if cursor.goto_first_child() {
                    above.push((kind, inner));
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return (walk, names);
                }
                above.pop();
            }
        }
    }

    /// A class with constructors is defined once for each of them.
    fn finish(mut self, names: FxHashSet<Box<str>>) -> Outline {
        let mut classes = FxHashMap::<String, usize>::default();
        let types =
            self.definitions.iter().enumerate().filter(|(_, definition)| definition.kind == DefinitionKind::Type);
        classes.extend(types.map(|(index, class)| (class.name.clone(), index)));
        for Definition { name, parameters, most_required, .. } in self.constructors {
            let Some(class) = classes.get(&name).map(|index| &mut self.definitions[*index]) else { continue };
            let constructed = Definition { parameters, most_required, ..class.clone() };
            match class.parameters {
                None => *class = constructed,
                Some(_) => self.definitions.push(constructed),
            }
        }
        Outline { definitions: self.definitions, names, wildcard_reexports: self.wildcard_reexports }.sorted()
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(&self, node: Node, field: &str) -> Option<&'a str> {
        node.child_by_field_name(field).map(|child| self.text(child))
    }

    pub fn define(&mut self, kind: DefinitionKind, name: &str) -> &mut Definition {
        let Enclosing { owner, is_local, overrides, .. } = self.enclosing;
        let definition = Definition {
            member_of: owner.map_or(MemberOf::Nothing, |name| MemberOf::Owner(name.to_owned())),
            is_local,
            overrides,
            ..Definition::new(self.language, kind, name)
        };
        self.definitions.push_mut(definition)
    }

    /// A name for something else, which can therefore have any member.
    pub fn define_alias(&mut self, name: &str) {
        self.define(DefinitionKind::Value, name).has_unlisted_members = true;
    }

    /// A name in code that is not parsed, which may define it as anything and for any owner.
    pub fn define_unknown(&mut self, name: &str) {
        self.definitions.push(Definition::unknown(self.language, name));
    }

    /// A type whose members are not written out.
    pub fn define_computed_type(&mut self, name: &'a str) -> Enclosing<'a> {
        self.define(DefinitionKind::Type, name).has_unlisted_members = true;
        self.enclosing.of_type(name)
    }

    pub fn define_type(&mut self, name: &'a str, supertypes: Vec<String>) -> Enclosing<'a> {
        self.define(DefinitionKind::Type, name).supertypes = supertypes;
        self.enclosing.of_type(name)
    }

    pub fn extend_type(&mut self, name: &str, supertypes: Vec<String>) {
        self.definitions
            .push(Definition { supertypes, ..Definition::new(self.language, DefinitionKind::Extension, name) });
    }

    /// Notes that a type gets members that are written nowhere.
    pub fn add_unlisted_members(&mut self, name: &str) {
        let extension = Definition::new(self.language, DefinitionKind::Extension, name);
        self.definitions.push(Definition { has_unlisted_members: true, ..extension });
    }

    pub fn note_wildcard_reexport(&mut self) {
        self.wildcard_reexports += 1;
    }

    pub fn define_field(&mut self, name: &str, written_type: Option<&str>) {
        let result = self.on_one_line(written_type);
        self.define(DefinitionKind::Field, name).result = result;
    }

    /// `function` has its parameters in a field of that name, and its result in `result_field`.
    pub fn define_function(&mut self, name: &str, function: Node, result_field: &str) -> &mut Definition {
        let parameters = self.parameters_of(function);
        let result = self.on_one_line(self.field(function, result_field));
        let definition = self.define(DefinitionKind::Function, name);
        (definition.parameters, definition.result) = (parameters, result);
        definition
    }

    /// `None` for a list that is too long to compare, or that the parser did not understand.
    fn parameters_of(&self, function: Node) -> Option<DefinedParameters> {
        let Some(list) = function.child_by_field_name("parameters") else {
            let text = self.on_one_line(self.field(function, "parameter"))?;
            return Some(DefinedParameters { ends: vec![text.len()], text });
        };
        let is_enclosed = self.text(list).starts_with('(') && self.text(list).ends_with(')');
        if !is_enclosed || list.byte_range().len() > limits::SIGNATURE_BYTES {
            return None;
        }
        let mut parameters = DefinedParameters::default();
        let mut start = list.start_byte() + 1;
        for end in separators(list)?.into_iter().chain([list.end_byte() - 1]) {
            let parameter = tokens::on_one_line(self.source.get(start..end)?, &self.language.tokens);
            start = end + 1;
            if parameter.is_empty() {
                continue;
            }
            if !parameters.text.is_empty() {
                parameters.text.push_str(", ");
            }
            parameters.text.push_str(&parameter);
            parameters.ends.push(parameters.text.len());
        }
        Some(parameters)
    }

    /// Makes the function that was defined last a constructor of its owner too.
    pub fn mark_constructor(&mut self) {
        if let (Some(owner), Some(function)) = (self.enclosing.owner, self.definitions.last()) {
            self.constructors.push(Definition { name: owner.to_owned(), ..function.clone() });
        }
    }

    /// For a constructor that, unlike `__init__`, is not also a method.
    pub fn define_constructor(&mut self, name: &str, function: Node, result_field: &str) {
        self.define_function(name, function, result_field);
        self.mark_constructor();
        self.definitions.pop();
    }

    /// `None` for code that is too long to compare.
    fn on_one_line(&self, code: Option<&str>) -> Option<String> {
        let code = code?;
        if code.len() > limits::SIGNATURE_BYTES {
            return None;
        }
        Some(tokens::on_one_line(code.trim_start_matches(':'), &self.language.tokens))
    }
}

/// The offsets of the commas between parameters. Those of Go's `a, b int` lie one level down.
fn separators(list: Node) -> Option<Vec<usize>> {
    let mut offsets = Vec::new();
    for child in list.children(&mut list.walk()) {
        match child.kind() {
            "," if !child.is_missing() => offsets.push(child.start_byte()),
            "parameter_declaration" => offsets.extend(separators(child)?),
            "," | "ERROR" => return None,
            _ => {}
        }
    }
    Some(offsets)
}

/// Whether a node of this kind is an identifier or the inside of a string, by the names that grammars use for them.
fn holds_a_name(kind: &str) -> bool {
    kind.contains("identifier") || kind.ends_with("_content") || kind == "string_fragment"
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

/// The start of a node's text: enough for its modifiers, however much is nested in it.
pub fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(limits::SIGNATURE_BYTES)]
}

/// The capitalised words of a clause such as `extends a.Base<Item>`. `Item` is no supertype, but
/// taking it for one can only hide a finding, and never cause one.
pub fn types_in(clause: Option<&str>) -> Vec<String> {
    words(head(clause.unwrap_or_default()))
        .filter(|word| is_capitalised(word.trim_start_matches('_')))
        .map(str::to_owned)
        .collect()
}

/// `Store` in `&'a mut db::Store<T>` or `*Store[K]`.
pub fn type_name(written: &str) -> Option<&str> {
    words(head(written).split(['<', '[']).next()?).last()
}
