//! Rust.

use tree_sitter::Node;

use super::cited::{FunctionSyntax, SnippetSyntax};
use super::hints::WordInLine;
use super::outline::statements::{
    Kept, StatementEnding, StatementSyntax, end_after, long_string_end, short_string_end,
};
use super::outline::{DefinitionKind, Enclosing, Walk, children, type_name, types_in};
use super::signature::{ParameterSyntax, Receiver};
use super::tokens::{TokenSyntax, Tokens, after_quoted_name};
use super::{BuiltInNames, Language, TypeStyle};

pub static RUST: Language = Language {
    name: "Rust",
    extensions: &["rs"],
    fence_names: &["rust"],
    manifests: &["Cargo.toml"],
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    visit,
    may_define,
    tokens: TokenSyntax { is_lifetime, ..TokenSyntax::C_LIKE },
    statements: StatementSyntax {
        ending: StatementEnding::Punctuation,
        literal_end,
        read_of_a_function: Kept::OwnLines,
    },
    snippets: SnippetSyntax {
        functions: FunctionSyntax::Keyword("fn"),
        type_keywords: &["enum", "struct", "trait", "type"],
        extension_keywords: &["impl"],
        modifiers: &["async", "const", "default", "extern", "pub", "static", "unsafe"],
        keywords: &["async", "else", "fn", "for", "if", "in", "let", "match", "pub", "return", "while"],
        body_opener: "{",
        has_bare_methods: false,
    },
    parameters: ParameterSyntax { receiver: Receiver::Named(&["self"]), closure_end, ..ParameterSyntax::ANNOTATED },
    type_style: TypeStyle::Arrow,
    built_in: BuiltInNames { own_object: &["self", "Self"], own_module: &["crate", "super"], constructors: &[] },
    capitalises_functions: false,
};

fn literal_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at..] {
        [b'"', ..] => {
            let hashes = bytes[..at].iter().rev().take_while(|byte| **byte == b'#').count();
            if !bytes[..at - hashes].ends_with(b"r") {
                return Some(long_string_end(bytes, at, 1));
            }
            let closer = [b"\"", &bytes[at - hashes..at]].concat();
            Some(end_after(bytes, at + 1, &closer))
        }
        // Any other single quote starts a lifetime.
        [b'\'', b'\\' | 0x80.., ..] | [b'\'', _, b'\'', ..] => short_string_end(bytes, at),
        _ => None,
    }
}

fn may_define(word: &WordInLine) -> bool {
    matches!(word.previous_word, "fn" | "struct" | "enum" | "trait" | "type" | "union")
}

fn is_lifetime(rest: &str) -> bool {
    after_quoted_name(rest).is_some_and(|after_name| !after_name.starts_with('\''))
}

fn closure_end(tokens: &Tokens, at: usize, item_start: usize) -> Option<&'static str> {
    let opens_closure = tokens.text(at) == "|" && (at == item_start || tokens.before(at) == "move");
    if opens_closure { Some("|") } else { None }
}

fn visit<'a>(walk: &mut Walk<'a>, node: Node, parent: &str) -> Option<Enclosing<'a>> {
    let name = |walk: &Walk<'a>| walk.field(node, "name");
    match node.kind() {
        "function_item" | "function_signature_item" => {
            walk.define_function(name(walk)?, node, "return_type");
            return Some(walk.enclosing.of_function());
        }
        "struct_item" | "enum_item" | "union_item" | "trait_item" => {
            return Some(walk.define_type(name(walk)?, types_in(walk.field(node, "bounds"))));
        }
        "impl_item" => {
            let (owner, implemented) = (type_name(walk.field(node, "type")?)?, walk.field(node, "trait"));
            if let Some(implemented) = implemented.and_then(type_name) {
                walk.extend_type(owner, vec![implemented.to_owned()]);
            }
            return Some(Enclosing { overrides: implemented.is_some(), ..walk.enclosing.of_type(owner) });
        }
        "type_item" | "associated_type" => {
            let (name, target) = (name(walk)?, types_in(walk.field(node, "type")));
            // Through `Deref`, a type has the methods of its target.
            if name == "Target"
                && let Some(owner) = walk.enclosing.owner
            {
                walk.extend_type(owner, target.clone());
            }
            walk.define_type(name, target);
        }
        "field_declaration" => walk.define_field(name(walk)?, walk.field(node, "type")),
        "enum_variant" => {
            walk.define_field(name(walk)?, None);
            return Some(walk.enclosing.of_type(name(walk)?));
        }
        "const_item" | "static_item" | "macro_definition" => drop(walk.define(DefinitionKind::Value, name(walk)?)),
        "mod_item" if matches!(name(walk)?, "test" | "tests") => {
            return Some(Enclosing { is_local: true, ..walk.enclosing });
        }
        "use_as_clause" => walk.define_alias(walk.field(node, "alias")?),
        "use_declaration" => {
            let argument = walk.field(node, "argument")?;
            let is_own = ["crate::", "self::", "super::"].iter().any(|start| argument.starts_with(start));
            if walk.text(node).starts_with("pub") && argument.ends_with('*') && !is_own {
                walk.note_wildcard_reexport();
            }
        }
        // In the `impl` of a trait, a macro can write only that trait's members.
        "macro_invocation" if parent == "declaration_list" && !walk.enclosing.overrides => {
            walk.add_unlisted_members(walk.enclosing.owner?);
        }
        "token_tree" | "token_repetition" if !walk.enclosing.in_function => define_in_macro(walk, node),
        _ => {}
    }
    None
}

/// What a macro is given is not parsed, so whatever follows a keyword counts, for any owner.
fn define_in_macro(walk: &mut Walk, tokens: Node) {
    for name in children(tokens).into_iter().filter(|token| token.kind() == "identifier") {
        let before = walk.source.get(..name.start_byte()).unwrap_or_default().trim_end();
        if ["fn", "const", "pub"].iter().any(|keyword| before.ends_with(keyword)) {
            walk.define_unknown(walk.text(name));
        } else if ["struct", "enum", "trait", "type"].iter().any(|keyword| before.ends_with(keyword)) {
            walk.define_alias(walk.text(name));
        }
    }
}
