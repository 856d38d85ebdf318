//! Java.

use std::ops::Range;

use tree_sitter::Node;

use super::cited::{FunctionSyntax, SnippetSyntax};
use super::hints::WordInLine;
use super::outline::statements::{Kept, StatementEnding, StatementSyntax, string_end};
use super::outline::{Enclosing, Walk, children, head, types_in};
use super::signature::{Parameter, ParameterList, ParameterSyntax};
use super::tokens::{TokenSyntax, Tokens};
use super::words::{is_capitalised, words};
use super::{BuiltInNames, Language, TypeStyle};

pub static JAVA: Language = Language {
    name: "Java",
    extensions: &["java"],
    fence_names: &[],
    manifests: &["pom.xml", "build.gradle"],
    grammar: |_| tree_sitter_java::LANGUAGE.into(),
    visit,
    may_define,
    tokens: TokenSyntax::C_LIKE,
    statements: StatementSyntax {
        ending: StatementEnding::Punctuation,
        literal_end: string_end,
        read_of_a_function: Kept::OwnLines,
    },
    snippets: SnippetSyntax {
        functions: FunctionSyntax::ResultFirst {
            primitives: &["boolean", "byte", "char", "double", "float", "int", "long", "void"],
        },
        type_keywords: &["class", "enum", "interface", "record"],
        extension_keywords: &[],
        modifiers: &[
            "abstract",
            "default",
            "final",
            "private",
            "protected",
            "public",
            "sealed",
            "static",
            "synchronized",
        ],
        keywords: &[
            "assert", "case", "catch", "else", "for", "if", "new", "return", "super", "switch", "throw", "while",
        ],
        body_opener: "{",
        has_bare_methods: true,
    },
    parameters: ParameterSyntax { read: parameters, has_type, ..ParameterSyntax::ANNOTATED },
    type_style: TypeStyle::BeforeName,
    built_in: BuiltInNames { own_object: &["this"], own_module: &[], constructors: &[] },
    capitalises_functions: false,
};

/// Annotations that write members for a class.
const GENERATORS: [&str; 8] =
    ["AllArgsConstructor", "Builder", "Data", "Getter", "RequiredArgsConstructor", "Setter", "SuperBuilder", "Value"];

fn may_define(word: &WordInLine) -> bool {
    match word.previous_word {
        "class" | "enum" | "interface" | "record" => true,
        "new" | "return" | "throw" | "else" => false,
        previous => {
            let follows_a_type = !previous.is_empty() || word.before.ends_with(['>', ']']);
            follows_a_type && word.after.starts_with('(')
        }
    }
}

/// `Type name`, `Type<T> name`, `Type[] name` or `Type... name`.
fn has_type(tokens: &Tokens, item: &Range<usize>) -> bool {
    let last = item.end - 1;
    let follows_a_type = tokens.word(last - 1).is_some() || matches!(tokens.before(last), ">" | "]" | "...");
    follows_a_type && tokens.word(last).is_some() && !tokens.is_attached(last)
}

fn parameters<'a>(list: &ParameterList<'a>) -> Vec<Parameter<'a>> {
    list.items.iter().map(|item| parameter(list, item)).collect()
}

/// `@Note final Type name`
fn parameter<'a>(list: &ParameterList<'a>, item: &Range<usize>) -> Parameter<'a> {
    let (tokens, mut start) = (&list.tokens, item.start);
    while start + 2 < item.end && matches!(tokens.text(start), "@" | "final" | "(") {
        start = if tokens.text(start) == "@" { start + 2 } else { tokens.after(start) };
    }
    let last = item.end - 1;
    let is_type_alone = start >= last && is_capitalised(tokens.text(last));
    let name = if is_type_alone { None } else { tokens.word(last) };
    let type_end = if name.is_some() { last } else { item.end };
    Parameter { name, type_words: list.type_words(start..type_end), ..list.plain_or_variadic(item) }
}

fn visit<'a>(walk: &mut Walk<'a>, node: Node, _: &str) -> Option<Enclosing<'a>> {
    let name = |walk: &Walk<'a>| walk.field(node, "name");
    match node.kind() {
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => {
            let is_heritage =
                |child: &Node| matches!(child.kind(), "superclass" | "super_interfaces" | "extends_interfaces");
            let heritage =
                children(node).into_iter().filter(is_heritage).flat_map(|clause| types_in(Some(walk.text(clause))));
            let inner = walk.define_type(name(walk)?, heritage.collect());
            walk.enclosing = inner;
            for component in node.child_by_field_name("parameters").map(children).unwrap_or_default() {
                walk.define_field(walk.field(component, "name").unwrap_or_default(), walk.field(component, "type"));
            }
            return Some(inner);
        }
        "marker_annotation" | "annotation" if GENERATORS.contains(&name(walk)?) => {
            let owner = walk.enclosing.owner?;
            if name(walk)?.ends_with("Constructor") {
                walk.define_unknown(owner);
            } else {
                walk.add_unlisted_members(owner);
            }
        }
        "method_declaration" | "annotation_type_element_declaration" => {
            let modifiers = node.named_child(0).map_or("", |first| head(walk.text(first)));
            walk.define_function(name(walk)?, node, "type").overrides = words(modifiers).any(|word| word == "Override");
            return Some(walk.enclosing.of_function());
        }
        "constructor_declaration" => {
            walk.define_constructor(name(walk)?, node, "type");
            return Some(walk.enclosing.of_function());
        }
        "field_declaration" | "constant_declaration" => {
            for declarator in children(node).into_iter().filter(|child| child.kind() == "variable_declarator") {
                walk.define_field(walk.field(declarator, "name")?, walk.field(node, "type"));
            }
        }
        "enum_constant" => walk.define_field(name(walk)?, None),
        "object_creation_expression" => return Some(walk.enclosing.of_function()),
        _ => {}
    }
    None
}
