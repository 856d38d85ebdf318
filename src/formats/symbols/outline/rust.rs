use tree_sitter::Node;

use super::walk::{Scope, Walk, children, type_name, types_in};
use super::{ANY, Kind, unknown};

pub fn visit<'a>(walk: &mut Walk<'a>, node: Node, parent: &str) -> Option<Scope<'a>> {
    let name = |walk: &Walk<'a>| walk.field(node, "name");
    match node.kind() {
        "function_item" | "function_signature_item" => {
            walk.define_function(name(walk)?, node, "return_type");
            return Some(walk.scope.of_function());
        }
        "struct_item" | "enum_item" | "union_item" | "trait_item" => {
            return Some(walk.define_type(name(walk)?, types_in(walk.field(node, "bounds"))));
        }
        "impl_item" => {
            let (owner, implemented) = (type_name(walk.field(node, "type")?)?, walk.field(node, "trait"));
            if let Some(implemented) = implemented.and_then(type_name) {
                walk.extend_type(owner, vec![implemented.to_owned()]);
            }
            return Some(Scope { overrides: implemented.is_some(), ..walk.scope.of_type(owner) });
        }
        "type_item" | "associated_type" => {
            let (name, target) = (name(walk)?, types_in(walk.field(node, "type")));
            // Through `Deref`, a type has the methods of its target.
            if let Some(owner) = walk.scope.owner.filter(|_| name == "Target") {
                walk.extend_type(owner, target.clone());
            }
            walk.define_type(name, target);
        }
        "field_declaration" => walk.define_field(name(walk)?, walk.field(node, "type")),
        "enum_variant" => {
            walk.define_field(name(walk)?, None);
            return Some(walk.scope.of_type(name(walk)?));
        }
        "const_item" | "static_item" | "macro_definition" => drop(walk.define(Kind::Value, name(walk)?)),
        "mod_item" if matches!(name(walk)?, "test" | "tests") => return Some(Scope { is_local: true, ..walk.scope }),
        "use_as_clause" => walk.define_alias(walk.field(node, "alias")?),
        "use_declaration" => {
            let argument = walk.field(node, "argument")?;
            let is_own = ["crate::", "self::", "super::"].iter().any(|start| argument.starts_with(start));
            if walk.text(node).starts_with("pub") && argument.ends_with('*') && !is_own {
                walk.define(Kind::Value, ANY);
            }
        }
        "macro_invocation" if parent == "declaration_list" => {
            walk.extend_type(walk.scope.owner.filter(|_| !walk.scope.overrides)?, vec![ANY.to_owned()]);
        }
        "token_tree" | "token_repetition" if !walk.scope.in_function => define_in_macro(walk, node),
        _ => {}
    }
    None
}

/// What a macro is given is not parsed, so whatever follows a keyword counts, for any owner.
fn define_in_macro(walk: &mut Walk, tokens: Node) {
    for name in children(tokens).into_iter().filter(|token| token.kind() == "identifier") {
        let before = walk.source.get(..name.start_byte()).unwrap_or_default().trim_end();
        if ["fn", "const", "pub"].iter().any(|keyword| before.ends_with(keyword)) {
            walk.definitions.push(unknown(walk.language, walk.text(name)));
        } else if ["struct", "enum", "trait", "type"].iter().any(|keyword| before.ends_with(keyword)) {
            walk.define_alias(walk.text(name));
        }
    }
}
