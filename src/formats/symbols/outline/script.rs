//! TypeScript and JavaScript, whose grammars share most of their nodes.

use tree_sitter::Node;

use super::walk::{Scope, Walk, children, head, types_in};
use super::{ANY, Kind};
use crate::formats::symbols::{is_identifier, signature, words};

pub fn visit<'a>(walk: &mut Walk<'a>, node: Node, parent: &str) -> Option<Scope<'a>> {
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
            return Some(walk.scope.of_function());
        }
        "arrow_function" | "function_expression" | "generator_function" => {
            if let Some(name) = name(walk) {
                define_function(walk, name, node);
            }
            return Some(walk.scope.of_function());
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
            // Any other type is computed, so its members are not known.
            let is_written_out = child("value")?.kind() == "object_type";
            return Some(walk.define_type(name(walk)?, if is_written_out { Vec::new() } else { vec![ANY.to_owned()] }));
        }
        "index_signature" | "spread_element" if matches!(parent, "object" | "object_type" | "interface_body") => {
            walk.extend_type(walk.scope.owner?, vec![ANY.to_owned()]);
        }
        "property_signature" | "public_field_definition" | "field_definition" | "pair" | "enum_assignment" => {
            let name = name(walk).or(walk.field(node, "property")).or(walk.field(node, "key").map(unquoted))?;
            let written_type = child("type").and_then(|annotation| annotation.named_child(0));
            match child("value").or(written_type).filter(is_function) {
                Some(function) => define_function(walk, name, function),
                None if walk.scope.owner.is_some() => walk.define_field(name, walk.field(node, "type")),
                None => {}
            }
            return Some(Scope { owner: None, ..walk.scope });
        }
        "shorthand_property_identifier" | "property_identifier" if matches!(parent, "object" | "enum_body") => {
            walk.scope.owner?;
            walk.define_field(walk.text(node), None);
        }
        // `constructor(private store: Store)` also declares a field.
        "required_parameter" | "optional_parameter" => {
            let first_word = words(head(walk.text(node))).next()?;
            let owner = walk
                .scope
                .receiver
                .filter(|_| matches!(first_word, "public" | "private" | "protected" | "readonly"))?;
            walk.scope = Scope { is_local: false, ..walk.scope.of_type(owner) };
            walk.define_field(walk.field(node, "pattern")?, walk.field(node, "type"));
        }
        "variable_declarator" if child("name")?.kind() == "identifier" => {
            return bind(walk, name(walk)?, child("value"));
        }
        "assignment_expression" => {
            let target = child("left").filter(|target| target.kind() == "member_expression")?;
            let (name, value) = (walk.field(target, "property")?, child("right"));
            let object = head(walk.field(target, "object")?);
            match (object.trim_end_matches(".prototype"), walk.scope.in_function) {
                ("this", _) => walk.scope = Scope { is_local: false, ..walk.scope.of_type(walk.scope.receiver?) },
                ("exports" | "module.exports" | "window" | "globalThis", _) => {}
                (owner, false) if owner != "module" && is_identifier(owner) => walk.scope = walk.scope.of_type(owner),
                _ => return None,
            }
            match value.filter(is_function) {
                None if walk.scope.owner.is_some() => walk.define_field(name, None),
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
            walk.define(Kind::Value, ANY);
        }
        _ => {}
    }
    None
}

fn bind<'a>(walk: &mut Walk<'a>, name: &'a str, value: Option<Node>) -> Option<Scope<'a>> {
    let is_cast = |value: &Node| matches!(value.kind(), "as_expression" | "satisfies_expression");
    let value = value.and_then(|value| if is_cast(&value) { value.named_child(0) } else { Some(value) });
    match value.map(|value| (value, value.kind())) {
        Some((function, _)) if is_function(&function) => define_function(walk, name, function),
        Some((_, "class")) => return Some(walk.define_type(name, vec![ANY.to_owned()])),
        _ if walk.scope.in_function => {}
        Some((_, "object")) => {
            walk.define(Kind::Value, name);
            return Some(walk.scope.of_type(name));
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
    if let Some(list) = definition.parameters.as_deref().filter(|_| !is_typescript) {
        definition.most_required = signature::required_by_body(list, body);
        definition.parameters.take_if(|_| definition.most_required.is_none());
    }
    if name == "constructor" {
        walk.mark_constructor();
    }
}

fn unquoted(name: &str) -> &str {
    head(name).trim_matches(['"', '\''])
}
