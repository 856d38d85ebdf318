use tree_sitter::Node;

use super::ANY;
use super::walk::{Scope, Walk, children, head, types_in};
use crate::formats::symbols::words;

/// Annotations that write members for a class.
const GENERATORS: [&str; 8] =
    ["AllArgsConstructor", "Builder", "Data", "Getter", "RequiredArgsConstructor", "Setter", "SuperBuilder", "Value"];

pub fn visit<'a>(walk: &mut Walk<'a>, node: Node, _: &str) -> Option<Scope<'a>> {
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
            walk.scope = inner;
            for component in node.child_by_field_name("parameters").map(children).unwrap_or_default() {
                walk.define_field(walk.field(component, "name").unwrap_or_default(), walk.field(component, "type"));
            }
            return Some(inner);
        }
        "marker_annotation" | "annotation" if GENERATORS.contains(&name(walk)?) => {
            let owner = walk.scope.owner?;
            if name(walk)?.ends_with("Constructor") {
                walk.definitions.push(super::unknown(walk.language, owner));
            } else {
                walk.extend_type(owner, vec![ANY.to_owned()]);
            }
        }
        "method_declaration" | "annotation_type_element_declaration" => {
            let modifiers = node.named_child(0).map_or("", |first| head(walk.text(first)));
            walk.define_function(name(walk)?, node, "type").overrides = words(modifiers).any(|word| word == "Override");
            return Some(walk.scope.of_function());
        }
        "constructor_declaration" => {
            walk.define_function(name(walk)?, node, "type");
            walk.mark_constructor();
            walk.definitions.pop();
            return Some(walk.scope.of_function());
        }
        "field_declaration" | "constant_declaration" => {
            for declarator in children(node).into_iter().filter(|child| child.kind() == "variable_declarator") {
                walk.define_field(walk.field(declarator, "name")?, walk.field(node, "type"));
            }
        }
        "enum_constant" => walk.define_field(name(walk)?, None),
        "object_creation_expression" => return Some(walk.scope.of_function()),
        _ => {}
    }
    None
}
