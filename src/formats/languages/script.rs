//! TypeScript and JavaScript. They are one language here, since docs mix them freely and their grammars
//! share most of their nodes.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::cited::{FunctionSyntax, SnippetSyntax};
use super::hints::WordInLine;
use super::outline::statements::{Kept, StatementEnding, StatementSyntax, short_string_end};
use super::outline::{DefinedParameters, DefinitionKind, Enclosing, Walk, children, head, types_in};
use super::signature::{Parameter, ParameterList, ParameterSyntax, Receiver};
use super::tokens::{TokenSyntax, Tokens};
use super::words::{is_identifier, words};
use super::{BuiltInNames, Language, TypeStyle};

pub static SCRIPT: Language = Language {
    name: "TypeScript and JavaScript",
    extensions: &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
    fence_names: &["typescript", "javascript"],
    manifests: &["package.json"],
    grammar,
    visit,
    may_define,
    tokens: TokenSyntax::C_LIKE,
    statements: StatementSyntax {
        ending: StatementEnding::PunctuationOrLine,
        literal_end,
        read_of_a_function: Kept::Whole,
    },
    snippets: SnippetSyntax {
        functions: FunctionSyntax::Keyword("function"),
        type_keywords: &["class", "enum", "interface", "type"],
        extension_keywords: &[],
        modifiers: &[
            "abstract",
            "async",
            "const",
            "declare",
            "default",
            "export",
            "get",
            "override",
            "private",
            "protected",
            "public",
            "readonly",
            "static",
        ],
        keywords: &[
            "async", "await", "case", "catch", "else", "for", "function", "if", "import", "in", "let", "new", "return",
            "super", "switch", "throw", "while", "yield",
        ],
        body_opener: "{",
        has_bare_methods: true,
    },
    parameters: ParameterSyntax {
        receiver: Receiver::Typed("this"),
        type_synonyms: &[("ReadonlyArray", "array")],
        ignored_type_words: &["readonly", "undefined"],
        ..ParameterSyntax::ANNOTATED
    },
    type_style: TypeStyle::Colon,
    built_in: BuiltInNames { own_object: &["this"], own_module: &[], constructors: &["constructor"] },
    capitalises_functions: false,
};

fn grammar(path: &str) -> tree_sitter::Language {
    if path.ends_with(".tsx") {
        tree_sitter_typescript::LANGUAGE_TSX.into()
    } else if path.ends_with("ts") {
        tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()
    } else {
        tree_sitter_javascript::LANGUAGE.into()
    }
}

fn literal_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at] {
        b'"' | b'\'' => short_string_end(bytes, at),
        b'`' => Some(template_end(bytes, at).unwrap_or(bytes.len())),
        b'/' => regex_end(bytes, at),
        _ => None,
    }
}

fn template_end(bytes: &[u8], start: usize) -> Option<usize> {
    // The templates and the braces of their `${…}` that are open.
    let (mut opened, mut at) = (vec![b'`'], start + 1);
    while let Some(innermost) = opened.last() {
        let mut next = at + 1;
        match (innermost, *bytes.get(at)?) {
            (b'`', b'\\') => next += 1,
            (b'`', b'`') | (b'{', b'}') => _ = opened.pop(),
            (b'`', b'$') if bytes.get(next) == Some(&b'{') => {
                opened.push(b'{');
                next += 1;
            }
            (b'{', opener @ (b'{' | b'`')) => opened.push(opener),
            (b'{', b'"' | b'\'') => next = short_string_end(bytes, at).unwrap_or(next),
            (b'{', b'/') => next = regex_end(bytes, at).unwrap_or(next),
            _ => {}
        }
        at = next;
    }
    Some(at)
}

/// A slash starts a regular expression where no value comes before it.
fn regex_end(bytes: &[u8], start: usize) -> Option<usize> {
    let before = bytes[..start].trim_ascii_end();
    let follows_an_operator = before.last().is_some_and(|last| b"(,=:[!&|?{;".contains(last));
    if !(follows_an_operator || before.ends_with(b"=>") || before.ends_with(b"return")) {
        return None;
    }
    let (mut at, mut is_in_a_class) = (start + 1, false);
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 1,
            b'[' => is_in_a_class = true,
            b']' => is_in_a_class = false,
            b'/' if !is_in_a_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}

fn may_define(word: &WordInLine) -> bool {
    match word.previous_word {
        "function" | "class" | "enum" | "interface" | "namespace" | "type" => return true,
        "await" | "new" | "return" | "throw" | "typeof" => return false,
        _ => {}
    }
    let is_assigned = word.after.starts_with('=') && !word.after.starts_with("==");
    let is_generator = word.before.ends_with('*');
    if is_assigned || is_generator {
        return true;
    }
    let follows_modifier = !word.previous_word.is_empty();
    if !follows_modifier && !word.starts_member() {
        return false;
    }
    let after = word.after.trim_start_matches('?');
    if let Some(list) = after.strip_prefix('(') {
        return could_be_parameters(list);
    }
    if let Some(value) = after.strip_prefix(':') {
        let is_function = ["(", "async", "function", "<"].iter().any(|start| value.trim_start().starts_with(start));
        return follows_modifier || is_function;
    }
    after.starts_with('<')
}

/// Whether what follows an opening parenthesis is not plainly a list of arguments.
fn could_be_parameters(list: &str) -> bool {
    let Some(at) = list.find(['(', ')', '"', '\'', '`', ':', '=', '\n']) else { return true };
    match list[at..].strip_prefix(')') {
        Some(after) => after.trim_start().starts_with(['{', ':']),
        None => list[at..].starts_with([':', '=', '\n']),
    }
}

fn visit<'a>(walk: &mut Walk<'a>, node: Node, parent: &str) -> Option<Enclosing<'a>> {
    let name = |walk: &Walk<'a>| walk.field(node, "name").map(unquoted);
    let child = |field| node.child_by_field_name(field);
    match node.kind() {
        "function_declaration"
        | "generator_function_declaration"
        | "function_signature"
        | "method_definition"
        | "method_signature"
        | "abstract_method_signature" => {
            define_function(walk, name(walk)?, node);
            return Some(walk.enclosing.of_function());
        }
        "arrow_function" | "function_expression" | "generator_function" => {
            if let Some(name) = name(walk) {
                define_function(walk, name, node);
            }
            return Some(walk.enclosing.of_function());
        }
        "class_declaration"
        | "abstract_class_declaration"
        | "class"
        | "interface_declaration"
        | "enum_declaration"
        | "internal_module" => {
            let heritage = children(node)
                .into_iter()
                .find(|child| matches!(child.kind(), "class_heritage" | "extends_type_clause"));
            return Some(walk.define_type(name(walk)?, types_in(heritage.map(|clause| walk.text(clause)))));
        }
        "type_alias_declaration" => {
            let is_written_out = child("value")?.kind() == "object_type";
            let name = name(walk)?;
            return Some(if is_written_out {
                walk.define_type(name, Vec::new())
            } else {
                walk.define_computed_type(name)
            });
        }
        "index_signature" | "spread_element" if matches!(parent, "object" | "object_type" | "interface_body") => {
            walk.add_unlisted_members(walk.enclosing.owner?);
        }
        "property_signature" | "public_field_definition" | "field_definition" | "pair" | "enum_assignment" => {
            let name = name(walk).or(walk.field(node, "property")).or(walk.field(node, "key").map(unquoted))?;
            let written_type = child("type").and_then(|annotation| annotation.named_child(0));
            match child("value").or(written_type).filter(is_function) {
                Some(function) => define_function(walk, name, function),
                None if walk.enclosing.owner.is_some() => walk.define_field(name, walk.field(node, "type")),
                None => {}
            }
            return Some(Enclosing { owner: None, ..walk.enclosing });
        }
        "shorthand_property_identifier" | "property_identifier"
            if matches!(parent, "object" | "enum_body") && walk.enclosing.owner.is_some() =>
        {
            walk.define_field(walk.text(node), None);
        }
        // `constructor(private store: Store)` also declares a field.
        "required_parameter" | "optional_parameter" => {
            let first_word = words(head(walk.text(node))).next()?;
            if !matches!(first_word, "public" | "private" | "protected" | "readonly") {
                return None;
            }
            let owner = walk.enclosing.receiver?;
            walk.enclosing = Enclosing { is_local: false, ..walk.enclosing.of_type(owner) };
            walk.define_field(walk.field(node, "pattern")?, walk.field(node, "type"));
        }
        "variable_declarator" if child("name")?.kind() == "identifier" => {
            return bind(walk, name(walk)?, child("value"));
        }
        "assignment_expression" => {
            let target = child("left").filter(|target| target.kind() == "member_expression")?;
            let (name, value) = (walk.field(target, "property")?, child("right"));
            let object = head(walk.field(target, "object")?);
            match (object.trim_end_matches(".prototype"), walk.enclosing.in_function) {
                ("this", _) => {
                    walk.enclosing = Enclosing { is_local: false, ..walk.enclosing.of_type(walk.enclosing.receiver?) }
                }
                ("exports" | "module.exports" | "window" | "globalThis", _) => {}
                (owner, false) if owner != "module" && is_identifier(owner) => {
                    walk.enclosing = walk.enclosing.of_type(owner)
                }
                _ => return None,
            }
            match value.filter(is_function) {
                None if walk.enclosing.owner.is_some() => walk.define_field(name, None),
                // `exports.login = login` defines nothing new.
                None if value.is_some_and(|value| walk.text(value) == name) => {}
                _ => _ = bind(walk, name, value),
            }
        }
        "import_specifier" | "export_specifier" => walk.define_alias(walk.field(node, "alias")?),
        "export_statement"
            if walk.text(node).starts_with("export * from")
                && !walk.field(node, "source")?.get(1..)?.starts_with('.') =>
        {
            walk.note_wildcard_reexport();
        }
        _ => {}
    }
    None
}

/// Defines `name = value`.
fn bind<'a>(walk: &mut Walk<'a>, name: &'a str, value: Option<Node>) -> Option<Enclosing<'a>> {
    let is_cast = |value: &Node| matches!(value.kind(), "as_expression" | "satisfies_expression");
    let value = value.and_then(|value| if is_cast(&value) { value.named_child(0) } else { Some(value) });
    match value.map(|value| (value, value.kind())) {
        Some((function, _)) if is_function(&function) => define_function(walk, name, function),
        Some((_, "class")) => return Some(walk.define_computed_type(name)),
        _ if walk.enclosing.in_function => {}
        Some((_, "object")) => {
            walk.define(DefinitionKind::Value, name);
            return Some(walk.enclosing.of_type(name));
        }
        Some((import, _)) if walk.text(import).starts_with("require(") => {}
        _ => walk.define_alias(name),
    }
    None
}

fn is_function(node: &Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function" | "function_type")
}

fn define_function(walk: &mut Walk, name: &str, function: Node) {
    let body = head(walk.field(function, "body").unwrap_or_default());
    let overrides =
        words(head(walk.text(function))).take_while(|word| *word != name).take(4).any(|word| word == "override")
            || matches!(name, "toString" | "toJSON" | "constructor")
            || body.contains(&format!("super.{name}("));
    let first_parameter = function.child_by_field_name("parameters").and_then(|list| list.named_child(0));
    let is_typescript = first_parameter.is_some_and(|parameter| parameter.kind().ends_with("_parameter"));
    let definition = walk.define_function(name, function, "return_type");
    definition.overrides = overrides;
    if first_parameter.is_some_and(|parameter| is_typed_by_its_name(function, parameter)) {
        definition.parameters = None;
    }
    if !is_typescript && let Some(list) = &definition.parameters {
        let body = Tokens::new(body, &SCRIPT.tokens);
        if reads_arguments(&body) {
            // The list then does not tell what the function accepts.
            definition.parameters = None;
        } else {
            definition.most_required = Some(count_required(list, &body));
        }
    }
    if name == "constructor" {
        walk.mark_constructor();
    }
}

/// In `const open: Opener = (path, mode) => …`, only `Opener` tells which parameters are optional.
fn is_typed_by_its_name(function: Node, first_parameter: Node) -> bool {
    matches!(function.kind(), "arrow_function" | "function_expression")
        && first_parameter.kind() == "required_parameter"
        && first_parameter.child_by_field_name("type").is_none()
        && function.parent().is_some_and(|binding| binding.child_by_field_name("type").is_some())
}

fn reads_arguments(body: &Tokens) -> bool {
    (0..body.len()).any(|at| body.text(at) == "arguments" && body.before(at) != ".")
}

/// JavaScript marks no parameter as optional. The last ones count as optional if the body tests for them.
fn count_required(list: &DefinedParameters, body: &Tokens) -> usize {
    let is_tested = |at: usize| {
        let is_condition = body.before(at) == "(" && body.before(at - 1) == "if" && body.text(at + 1) == ")";
        is_condition
            || matches!(body.before(at), "!" | "typeof")
            || matches!(body.text(at + 1), "|" | "&" | "?" | "?." | "==" | "!")
    };
    let tested: FxHashSet<_> = (0..body.len()).filter(|at| is_tested(*at)).map(|at| body.text(at)).collect();
    let is_needed =
        |parameter: &Parameter| !parameter.is_optional && parameter.name.is_none_or(|name| !tested.contains(name));
    ParameterList::defined(list, &SCRIPT).parameters().iter().rposition(is_needed).map_or(0, |last| last + 1)
}

fn unquoted(name: &str) -> &str {
    head(name).trim_matches(['"', '\''])
}
