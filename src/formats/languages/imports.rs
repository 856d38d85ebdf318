//! The import statements in a piece of code.

use serde::{Deserialize, Serialize};

use super::words::{is_capitalised, is_name_character, names};
use crate::formats::span_of;

/// A statement with its list of names is seldom longer.
const STATEMENT_BYTES: usize = 2000;

/// A language whose imports can be followed to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImportSyntax {
    Python,
    Script,
    Rust,
    Go,
    Java,
}

/// All are slices of the code.
#[derive(Debug, PartialEq)]
pub struct ImportStatement<'a> {
    pub module: &'a str,
    pub names: Vec<&'a str>,
}

impl ImportSyntax {
    pub fn of_fence(label: &str) -> Option<Self> {
        match label {
            "py" | "python" | "python3" => Some(Self::Python),
            "javascript" | "js" | "jsx" | "mjs" | "ts" | "tsx" | "typescript" => Some(Self::Script),
            "rs" | "rust" => Some(Self::Rust),
            "go" | "golang" => Some(Self::Go),
            "java" | "kotlin" | "kt" => Some(Self::Java),
            _ => None,
        }
    }

    pub fn statements_in(self, code: &str) -> Vec<ImportStatement<'_>> {
        let mut statements = Vec::new();
        let mut is_in_a_list_of_packages = false;
        for line in code.lines().map(|line| line.trim_start_matches([' ', '\t', '>'])) {
            let start = span_of(line, code).start;
            let onward = &code[start..code.floor_char_boundary(start + STATEMENT_BYTES)];
            statements.extend(match self {
                Self::Python => python_import(onward),
                Self::Script => script_import(onward),
                Self::Rust => rust_use(onward),
                Self::Go if is_in_a_list_of_packages || line.starts_with("import ") => go_import(line),
                Self::Go => None,
                Self::Java => java_import(line),
            });
            is_in_a_list_of_packages =
                line.starts_with("import (") || (is_in_a_list_of_packages && !line.starts_with(')'));
        }
        statements
    }
}

fn python_import(code: &str) -> Option<ImportStatement<'_>> {
    if let Some(rest) = code.strip_prefix("import ") {
        return Some(ImportStatement { module: leading_path(rest, '.')?, names: Vec::new() });
    }
    let rest = code.strip_prefix("from ")?;
    let module = leading_path(rest, '.')?;
    let list = rest[module.len()..].strip_prefix(" import ")?;
    let list = match list.strip_prefix('(') {
        Some(inside) => inside.split_once(')')?.0,
        None => list.split(['\n', ';']).next()?,
    };
    Some(ImportStatement { module, names: names_in(list) })
}

fn script_import(code: &str) -> Option<ImportStatement<'_>> {
    let (clause, rest) = code.strip_prefix("import ")?.split_once(" from ")?;
    let (before_the_list, list) = clause.split_once('{').unwrap_or((clause, ""));
    if before_the_list.contains(['\'', '"', '\n']) {
        return None;
    }
    let specifier = rest.strip_prefix(['\'', '"'])?.split(['\'', '"']).next()?;
    // A bundler makes another module of `kiln/heat?worker`, with names of its own.
    if let Some((module, _)) = specifier.split_once('?') {
        return Some(ImportStatement { module, names: Vec::new() });
    }
    Some(ImportStatement { module: specifier, names: names_in(list.trim_end().trim_end_matches('}')) })
}

fn rust_use(code: &str) -> Option<ImportStatement<'_>> {
    let (tree, _) = code.strip_prefix("use ")?.split_once(';')?;
    let path = leading_path(tree, ':')?;
    if let Some(list) = tree[path.len()..].strip_prefix("::{") {
        // Of a nested list, only what comes before it is read.
        let list = list.split(['{', '}']).next()?;
        let items = list.lines().filter_map(|line| line.split("//").next()).flat_map(|line| line.split(','));
        let names = items.filter_map(|item| names(item).next()).filter(|name| *name != "self");
        return Some(ImportStatement { module: path, names: names.collect() });
    }
    let (module, name) = path.rsplit_once("::")?;
    Some(ImportStatement { module, names: vec![name] })
}

fn go_import(line: &str) -> Option<ImportStatement<'_>> {
    let module = line.split("//").next()?.split('"').nth(1)?;
    Some(ImportStatement { module, names: Vec::new() })
}

/// The module is the path up to the first class.
fn java_import(line: &str) -> Option<ImportStatement<'_>> {
    let path = leading_path(line.strip_prefix("import ")?.trim_start_matches("static "), '.')?;
    let class = path.split('.').find(|segment| is_capitalised(segment))?;
    Some(ImportStatement { module: &path[..span_of(class, path).end], names: Vec::new() })
}

/// `None` for a relative path.
fn leading_path(text: &str, separator: char) -> Option<&str> {
    let length = text.find(|it: char| !is_name_character(it) && it != separator).unwrap_or(text.len());
    let path = text[..length].trim_end_matches(separator);
    if path.starts_with(is_name_character) { Some(path) } else { None }
}

/// The names as the module has them: `a` of `a as b`, and of `type a`. A placeholder such as `<Name>` is none.
fn names_in(list: &str) -> Vec<&str> {
    let lines = list.lines().filter_map(|line| line.split(['#', '/']).next());
    let items = lines.flat_map(|line| line.split(',')).map(|item| item.trim().trim_start_matches("type "));
    let names = items.filter_map(|item| item.split(" as ").next());
    names.filter(|name| !name.is_empty() && name.chars().all(is_name_character)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_gives_its_modules_and_names() {
        let cases = [
            ("py", "from a.b import (\n  C as D,  # e, f\n  g,\n)\nimport h.i\nfrom . import j", "a.b: C g, h.i: "),
            ("py", "from a import <Name>, ...\r\n>>> from b import c\r\n", "a: , b: c"),
            ("ts", "import 'x'\nimport k, { type A,\n b as c } from '@s/p/q'", "@s/p/q: A b"),
            ("rust", "use a::b::{self, C, d::{E, F}};\nuse f::G as H;", "a::b: C d, f: G"),
            ("go", "import (\n\tk \"a.example/k/b\"\n)\nf(\n\t\"c\"\n)", "a.example/k/b: "),
            ("java", "import static a.b.C.d;\nimport a.b.*;", "a.b.C: "),
        ];
        for (label, code, expected) in cases {
            let statements = ImportSyntax::of_fence(label).unwrap().statements_in(code);
            let shown: Vec<_> = statements.iter().map(|it| format!("{}: {}", it.module, it.names.join(" "))).collect();
            assert_eq!(shown.join(", "), expected);
        }
    }
}
