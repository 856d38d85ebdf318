//! The walk over a syntax tree, and what the languages share in recording definitions.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::{Node, Tree};

use super::{ANY, Definition, Kind, Outline, go, java, python, rust, script, unknown};
use crate::base::limits;
use crate::formats::symbols::{Language, is_capitalised, is_identifier, tokens, words};

/// What the nodes below a definition belong to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scope<'a> {
    pub owner: Option<&'a str>,
    /// The type that `self` or `this` is of.
    pub receiver: Option<&'a str>,
    pub is_local: bool,
    pub in_function: bool,
    pub overrides: bool,
}

impl<'a> Scope<'a> {
    pub fn of_type(self, name: &'a str) -> Self {
        Self { owner: Some(name), receiver: Some(name), in_function: false, overrides: false, ..self }
    }

    pub fn of_function(self) -> Self {
        Self { owner: None, is_local: true, in_function: true, overrides: false, ..self }
    }
}

/// Each language has one function that looks at a node, given the kind of its parent, records what
/// it defines, and returns the scope of its children if that is a new one.
pub struct Walk<'a> {
    pub source: &'a str,
    pub language: Language,
    pub scope: Scope<'a>,
    pub definitions: Vec<Definition>,
    constructors: Vec<Definition>,
}

impl<'a> Walk<'a> {
    pub fn over(tree: &Tree, source: &'a str, language: Language) -> Outline {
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
        let mut classes = FxHashMap::<String, usize>::default();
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

    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(&self, node: Node, field: &str) -> Option<&'a str> {
        node.child_by_field_name(field).map(|child| self.text(child))
    }

    pub fn define(&mut self, kind: Kind, name: &str) -> &mut Definition {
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
    pub fn define_alias(&mut self, name: &str) {
        self.define(Kind::Value, name).supertypes = vec![ANY.to_owned()];
    }

    pub fn define_type(&mut self, name: &'a str, supertypes: Vec<String>) -> Scope<'a> {
        self.define(Kind::Type, name).supertypes = supertypes;
        self.scope.of_type(name)
    }

    pub fn extend_type(&mut self, name: &str, supertypes: Vec<String>) {
        self.definitions.push(Definition { supertypes, ..Definition::new(self.language, Kind::Extension, name) });
    }

    pub fn define_field(&mut self, name: &str, written_type: Option<&str>) {
        let result = self.tidy(written_type);
        self.define(Kind::Field, name).result = result;
    }

    /// `function` has its parameters in a field of that name, and its result in `result_field`.
    pub fn define_function(&mut self, name: &str, function: Node, result_field: &str) -> &mut Definition {
        let list = self.field(function, "parameters").and_then(|list| list.strip_prefix('(')?.strip_suffix(')'));
        let parameters = self.tidy(list.or(self.field(function, "parameter")));
        let result = self.tidy(self.field(function, result_field));
        let definition = self.define(Kind::Function, name);
        (definition.parameters, definition.result) = (parameters, result);
        definition
    }

    /// Makes the function that was defined last a constructor of its owner too.
    pub fn mark_constructor(&mut self) {
        if let (Some(owner), Some(function)) = (self.scope.owner, self.definitions.last()) {
            self.constructors.push(Definition { name: owner.to_owned(), ..function.clone() });
        }
    }

    pub fn tidy(&self, code: Option<&str>) -> Option<String> {
        let code = code.filter(|code| code.len() <= limits::SIGNATURE_BYTES)?;
        Some(tokens::tidy(code.trim_start_matches(':'), self.language))
    }
}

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

/// The capitalised words of a clause such as `extends a.Base<Item>`. Too many only makes for silence.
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
