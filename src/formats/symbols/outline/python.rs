use tree_sitter::Node;

use super::walk::{Scope, Walk, children, head, type_name, types_in};
use super::{ANY, Kind};

pub fn visit<'a>(walk: &mut Walk<'a>, node: Node, _: &str) -> Option<Scope<'a>> {
    match node.kind() {
        "class_definition" => {
            return Some(walk.define_type(walk.field(node, "name")?, types_in(walk.field(node, "superclasses"))));
        }
        "function_definition" => {
            let name = walk.field(node, "name")?;
            let calls_inherited = || head(walk.text(node)).contains(&format!("super().{name}("));
            let overrides = walk.scope.owner.is_some() && (name.ends_with("__") || calls_inherited());
            walk.define_function(name, node, "return_type").overrides = overrides;
            match (name, walk.scope.owner) {
                ("__init__" | "__new__", _) => walk.mark_constructor(),
                ("__getattr__", Some(owner)) => walk.extend_type(owner, vec![ANY.to_owned()]),
                ("__getattr__", None) => drop(walk.define(Kind::Value, ANY)),
                _ => {}
            }
            return Some(walk.scope.of_function());
        }
        "assignment" => {
            let target = node.child_by_field_name("left")?;
            let targets = if target.kind() == "pattern_list" { children(target) } else { vec![target] };
            targets.into_iter().for_each(|target| _ = assign(walk, target, node));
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
            walk.define(Kind::Value, ANY);
        }
        _ => {}
    }
    None
}

fn assign(walk: &mut Walk, target: Node, assignment: Node) -> Option<()> {
    let (scope, written_type) = (walk.scope, walk.field(assignment, "type"));
    match target.kind() {
        "identifier" if scope.owner.is_some() => walk.define_field(walk.text(target), written_type),
        "identifier" if !scope.in_function => walk.define_alias(walk.text(target)),
        "attribute" => {
            let owner = match walk.field(target, "object")? {
                "self" | "cls" => scope.receiver?,
                object => Some(head(object)).filter(|_| !scope.in_function)?,
            };
            walk.scope = Scope { owner: Some(owner), is_local: false, ..scope };
            walk.define_field(walk.field(target, "attribute")?, written_type);
            walk.scope = scope;
        }
        _ => {}
    }
    Some(())
}
