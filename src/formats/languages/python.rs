//! Python.

use tree_sitter::Node;

use super::cited::{FunctionSyntax, SnippetSyntax};
use super::hints::WordInLine;
use super::outline::statements::{Kept, StatementEnding, StatementSyntax, string_end};
use super::outline::{Enclosing, Walk, children, head, type_name, types_in};
use super::signature::{ParameterSyntax, Receiver};
use super::tokens::TokenSyntax;
use super::{BuiltInNames, Language, TypeStyle};

pub static PYTHON: Language = Language {
    name: "Python",
    extensions: &["py", "pyi"],
    fence_names: &["python", "python3"],
    manifests: &["pyproject.toml"],
    grammar: |_| tree_sitter_python::LANGUAGE.into(),
    visit,
    may_define,
    tokens: TokenSyntax { line_comment: "#", block_comment: None, has_angle_brackets: false, ..TokenSyntax::C_LIKE },
    statements: StatementSyntax {
        ending: StatementEnding::Indentation,
        literal_end: string_end,
        read_of_a_function: Kept::OwnLines,
    },
    snippets: SnippetSyntax {
        functions: FunctionSyntax::Keyword("def"),
        type_keywords: &["class", "type"],
        extension_keywords: &[],
        modifiers: &["async"],
        keywords: &[
            "and", "assert", "await", "case", "def", "elif", "else", "for", "if", "import", "in", "match", "not", "or",
            "raise", "return", "super", "while", "with", "yield",
        ],
        body_opener: ":",
        has_bare_methods: false,
    },
    parameters: ParameterSyntax {
        receiver: Receiver::Named(&["self", "cls"]),
        closure_end: |tokens, at, _| if tokens.text(at) == "lambda" { Some(":") } else { None },
        is_spread: |first, _| matches!(first, "*" | "**"),
        has_keyword_arguments: true,
        type_synonyms: &[("Optional", "none")],
        ignored_type_words: &["Union"],
        ..ParameterSyntax::ANNOTATED
    },
    type_style: TypeStyle::Arrow,
    built_in: BuiltInNames { own_object: &["self", "cls"], own_module: &[], constructors: &["__init__"] },
    capitalises_functions: false,
};

fn may_define(word: &WordInLine) -> bool {
    matches!(word.previous_word, "def" | "class" | "type") || (word.before.is_empty() && word.after.starts_with("= "))
}

fn visit<'a>(walk: &mut Walk<'a>, node: Node, _: &str) -> Option<Enclosing<'a>> {
    match node.kind() {
        "class_definition" => {
            return Some(walk.define_type(walk.field(node, "name")?, types_in(walk.field(node, "superclasses"))));
        }
        "function_definition" => {
            let name = walk.field(node, "name")?;
            let calls_inherited = || head(walk.text(node)).contains(&format!("super().{name}("));
            let overrides = walk.enclosing.owner.is_some() && (name.ends_with("__") || calls_inherited());
            walk.define_function(name, node, "return_type").overrides = overrides;
            match (name, walk.enclosing.owner) {
                ("__init__" | "__new__", _) => walk.mark_constructor(),
                ("__getattr__", Some(owner)) => walk.add_unlisted_members(owner),
                ("__getattr__", None) => walk.note_wildcard_reexport(),
                _ => {}
            }
            return Some(walk.enclosing.of_function());
        }
        "assignment" => {
            let target = node.child_by_field_name("left")?;
            let targets = if target.kind() == "pattern_list" { children(target) } else { vec![target] };
            for target in targets {
                assign(walk, target, node);
            }
        }
        "type_alias_statement" => {
            walk.define_type(type_name(walk.field(node, "left")?)?, types_in(walk.field(node, "right")));
        }
        "aliased_import" if walk.field(node, "name") != walk.field(node, "alias") => {
            walk.define_alias(walk.field(node, "alias")?)
        }
        "import_from_statement"
            if walk.text(node).ends_with('*') && !walk.field(node, "module_name")?.starts_with('.') =>
        {
            walk.note_wildcard_reexport();
        }
        _ => {}
    }
    None
}

fn assign(walk: &mut Walk, target: Node, assignment: Node) -> Option<()> {
    let (enclosing, written_type) = (walk.enclosing, walk.field(assignment, "type"));
    match target.kind() {
        "identifier" if enclosing.owner.is_some() => walk.define_field(walk.text(target), written_type),
        "identifier" if !enclosing.in_function => walk.define_alias(walk.text(target)),
        "attribute" => {
            let owner = match walk.field(target, "object")? {
                "self" | "cls" => enclosing.receiver?,
                _ if enclosing.in_function => return None,
                object => head(object),
            };
            walk.enclosing = Enclosing { owner: Some(owner), is_local: false, ..enclosing };
            walk.define_field(walk.field(target, "attribute")?, written_type);
            walk.enclosing = enclosing;
        }
        _ => {}
    }
    Some(())
}
