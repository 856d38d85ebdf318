use tree_sitter::Node;

use super::Kind;
use super::walk::{Scope, Walk, type_name};

pub fn visit<'a>(walk: &mut Walk<'a>, node: Node, _: &str) -> Option<Scope<'a>> {
    let names = |walk: &Walk<'a>| -> Vec<&'a str> {
        node.children_by_field_name("name", &mut node.walk())
            .filter(Node::is_named)
            .map(|name| walk.text(name))
            .collect()
    };
    match node.kind() {
        "function_declaration" | "method_declaration" | "method_elem" => {
            if let Some(receiver) = walk.field(node, "receiver") {
                walk.scope.owner = type_name(receiver);
            }
            walk.define_function(walk.field(node, "name")?, node, "result");
            return Some(walk.scope.of_function());
        }
        "func_literal" => return Some(walk.scope.of_function()),
        "type_spec" | "type_alias" => {
            let target = node.child_by_field_name("type")?;
            let is_written_out = matches!(target.kind(), "struct_type" | "interface_type");
            let target = type_name(walk.text(target)).filter(|_| !is_written_out);
            return Some(walk.define_type(walk.field(node, "name")?, target.map(str::to_owned).into_iter().collect()));
        }
        "field_declaration" if node.child_by_field_name("name").is_some() => {
            names(walk).into_iter().for_each(|name| walk.define_field(name, walk.field(node, "type")));
        }
        // An embedded type lends its members.
        "field_declaration" | "type_elem" => {
            let embedded = type_name(walk.field(node, "type").unwrap_or(walk.text(node)))?;
            walk.extend_type(walk.scope.owner?, vec![embedded.to_owned()]);
            walk.define(Kind::Value, embedded);
        }
        "type_arguments" | "type_parameter_list" => return Some(Scope { owner: None, ..walk.scope }),
        "var_spec" | "const_spec" if !walk.scope.in_function => {
            names(walk).into_iter().for_each(|name| walk.define_alias(name))
        }
        _ => {}
    }
    None
}
