//! Go.

use std::ops::Range;

use tree_sitter::Node;

use super::cited::{FunctionSyntax, SnippetSyntax};
use super::hints::WordInLine;
use super::outline::statements::{Kept, StatementEnding, StatementSyntax, end_after, string_end};
use super::outline::{DefinitionKind, Enclosing, Walk, type_name};
use super::signature::{Parameter, ParameterList, ParameterSyntax};
use super::tokens::{TokenSyntax, Tokens};
use super::{BuiltInNames, Language, TypeStyle};

pub static GO: Language = Language {
    name: "Go",
    extensions: &["go"],
    fence_names: &["golang"],
    manifests: &["go.mod"],
    grammar: |_| tree_sitter_go::LANGUAGE.into(),
    visit,
    may_define,
    tokens: TokenSyntax { has_angle_brackets: false, ..TokenSyntax::C_LIKE },
    statements: StatementSyntax {
        ending: StatementEnding::PunctuationOrLine,
        literal_end,
        read_of_a_function: Kept::Whole,
    },
    snippets: SnippetSyntax {
        functions: FunctionSyntax::KeywordAndReceiver("func"),
        type_keywords: &["type"],
        extension_keywords: &[],
        modifiers: &[],
        keywords: &["case", "defer", "else", "for", "func", "go", "if", "import", "new", "return", "switch"],
        body_opener: "{",
        has_bare_methods: true,
    },
    parameters: ParameterSyntax {
        read: parameters,
        has_type,
        type_synonyms: &[("interface", "any")],
        ..ParameterSyntax::ANNOTATED
    },
    type_style: TypeStyle::AfterName,
    built_in: BuiltInNames { own_object: &[], own_module: &[], constructors: &[] },
    capitalises_functions: true,
};

fn literal_end(bytes: &[u8], at: usize) -> Option<usize> {
    if bytes[at] == b'`' { Some(end_after(bytes, at + 1, b"`")) } else { string_end(bytes, at) }
}

fn may_define(word: &WordInLine) -> bool {
    let follows_receiver = word.before.ends_with(')');
    let is_in_a_group =
        word.starts_member() && ["(", "struct", "interface"].iter().any(|next| word.after.starts_with(next));
    matches!(word.previous_word, "func" | "type") || follows_receiver || is_in_a_group
}

/// `name Type` or `name *Type`, but not `a + b`.
fn has_type(tokens: &Tokens, item: &Range<usize>) -> bool {
    let second = item.start + 1;
    !tokens.is_attached(second) && (tokens.word(second).is_some() || tokens.is_attached(second + 1))
}

/// `a, b int`, or types alone.
fn parameters<'a>(list: &ParameterList<'a>) -> Vec<Parameter<'a>> {
    let are_named = list.items.iter().any(|item| list.has_type(item));
    let mut parameters = Vec::<Parameter>::new();
    // From the end, since a name without a type has that of the next.
    for item in list.items.iter().rev() {
        let mut parameter = list.plain_or_variadic(item);
        if are_named {
            parameter.name = list.tokens.word(item.start);
            parameter.type_words =
                list.type_words(item.start + 1..item.end).or_else(|| parameters.last()?.type_words.clone());
        } else if item.len() > 1 {
            // One word alone could as well be a name.
            parameter.type_words = list.type_words(item.clone());
        }
        parameters.push(parameter);
    }
    parameters.reverse();
    parameters
}

fn visit<'a>(walk: &mut Walk<'a>, node: Node, _: &str) -> Option<Enclosing<'a>> {
    let names = |walk: &Walk<'a>| -> Vec<&'a str> {
        node.children_by_field_name("name", &mut node.walk())
            .filter(Node::is_named)
            .map(|name| walk.text(name))
            .collect()
    };
    match node.kind() {
        "function_declaration" | "method_declaration" | "method_elem" => {
            if let Some(receiver) = walk.field(node, "receiver") {
                walk.enclosing.owner = type_name(receiver);
            }
            walk.define_function(walk.field(node, "name")?, node, "result");
            return Some(walk.enclosing.of_function());
        }
        "func_literal" => return Some(walk.enclosing.of_function()),
        "type_spec" | "type_alias" => {
            let target = node.child_by_field_name("type")?;
            let is_written_out = matches!(target.kind(), "struct_type" | "interface_type");
            let target = if is_written_out { None } else { type_name(walk.text(target)) };
            return Some(walk.define_type(walk.field(node, "name")?, target.map(str::to_owned).into_iter().collect()));
        }
        "field_declaration" if node.child_by_field_name("name").is_some() => {
            names(walk).into_iter().for_each(|name| walk.define_field(name, walk.field(node, "type")));
        }
        // An embedded type lends its members.
        "field_declaration" | "type_elem" => {
            let embedded = type_name(walk.field(node, "type").unwrap_or(walk.text(node)))?;
            walk.extend_type(walk.enclosing.owner?, vec![embedded.to_owned()]);
            walk.define(DefinitionKind::Value, embedded);
        }
        "type_arguments" | "type_parameter_list" => return Some(Enclosing { owner: None, ..walk.enclosing }),
        "var_spec" | "const_spec" if !walk.enclosing.in_function => {
            names(walk).into_iter().for_each(|name| walk.define_alias(name))
        }
        _ => {}
    }
    None
}
