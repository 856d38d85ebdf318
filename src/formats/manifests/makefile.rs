//! make's `Makefile`. Both branches of a conditional are read, and no function is evaluated.

use rustc_hash::FxHashMap;

use super::{IncludeBase, IncludeRules, Manifest, ManifestFormat, NamePattern, indented_body};
use crate::base::repo_path;

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "Makefile",
    is_named: |name| matches!(name, "Makefile" | "makefile" | "GNUmakefile"),
    includes: Some(IncludeRules {
        is_named: |name| {
            name.starts_with("Makefile.") || matches!(repo_path::extension(name), Some("mk" | "make" | "mak"))
        },
        may_be_given: |name| name.contains("akefile"),
        base: IncludeBase::FirstManifest,
    }),
    read: |_, source| Ok(read(source)),
};

/// make's own wildcard, as in `run-%`. A value that only make could work out expands to it, since it may be any text.
const WILDCARD: char = '%';
/// Variables that double each other would grow without bound, so a longer value counts as unknown.
const LONGEST_VALUE: usize = 1 << 14;
const LONGEST_EXPANSION: usize = 1 << 16;
/// How many characters of a recipe are kept, to know it again under another name.
const LONGEST_RECIPE: usize = 4096;

type MakeVariables<'a> = FxHashMap<&'a str, String>;

fn read(source: &str) -> Manifest {
    let source = source.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut manifest = Manifest::default();
    let mut variables = MakeVariables::default();
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        if line.starts_with('\t') {
            continue;
        }
        let line = line.split('#').next().unwrap_or_default().trim();
        let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        match keyword {
            _ if keyword == "define" || (matches!(keyword, "export" | "override") && rest.starts_with("define ")) => {
                lines.find(|line| line.trim_start().starts_with("endef"));
            }
            "include" | "-include" | "sinclude" => add_includes(&mut manifest, &expand(rest, &variables)),
            "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" => {}
            _ if may_expand_to_rules(line) => manifest.task_patterns.push(NamePattern::ANY),
            _ => {
                let Some((left, right)) = split_at_operator(line) else { continue };
                if right.trim_start_matches(':').starts_with('=') {
                    assign(&mut variables, left, right.trim_start_matches([':', '=']));
                } else {
                    let prerequisites = right[1..].trim();
                    let recipe = format!("{prerequisites}\n{}", indented_body(lines.clone()));
                    add_targets(&mut manifest, &expand(left, &variables), recipe.trim());
                }
            }
        }
    }
    manifest
}

/// make reads the result of `eval`, and of a line that is nothing but an expansion, as more of the file.
fn may_expand_to_rules(line: &str) -> bool {
    let calls = |function: &str| ["$(", "${"].iter().any(|opening| line.contains(&format!("{opening}{function}")));
    if !line.contains('$') {
        return false;
    }
    match split_at_operator(line) {
        // Only `:=` and a rule's targets are expanded at once.
        Some((_, right)) => calls("eval") && (line.starts_with('$') || right.starts_with(":=")),
        None if !line.starts_with('$') => false,
        None => calls("eval") || !["error", "file", "info", "shell", "warning"].into_iter().any(calls),
    }
}

/// Splits before the `:` of a rule, or the `:=` or `=` of an assignment.
fn split_at_operator(line: &str) -> Option<(&str, &str)> {
    let (at, _) = outside_calls(line).find(|(_, character)| matches!(character, ':' | '='))?;
    Some(line.split_at(at))
}

/// `left` is the variable's name, with the `?`, `+` or `!` of its operator.
fn assign<'a>(variables: &mut MakeVariables<'a>, left: &'a str, written: &str) {
    let name = left.trim_end_matches(['?', '+', '!', ' ', '\t']);
    let earlier = if left.ends_with('+') { variables.get(name).map_or("", String::as_str) } else { "" };
    let value = format!("{earlier} {}", expand(written.trim(), variables));
    if value.len() > LONGEST_VALUE {
        variables.remove(name);
    } else {
        variables.insert(name, value.trim().to_owned());
    }
}

fn add_includes(manifest: &mut Manifest, paths: &str) {
    for path in paths.split_whitespace() {
        // Settings, and the dependency lists that a compiler writes, define no task.
        if path.contains(".env") || path.ends_with(".d") {
            continue;
        }
        let is_unknown_file = path.contains(WILDCARD) && !path.contains('*');
        if is_unknown_file {
            manifest.task_patterns.push(NamePattern::ANY);
        } else {
            manifest.includes.push(path.to_owned());
        }
    }
}

fn add_targets(manifest: &mut Manifest, targets: &str, recipe: &str) {
    for target in targets.split_whitespace() {
        if target == ".DEFAULT" {
            manifest.task_patterns.push(NamePattern::ANY);
        } else if is_special_target(target) {
            continue;
        } else if let Some(pattern) = NamePattern::parse(target, WILDCARD) {
            manifest.task_patterns.push(pattern);
        } else {
            manifest.tasks.insert(target.to_owned(), recipe.chars().take(LONGEST_RECIPE).collect());
        }
    }
}

/// Such as `.PHONY`.
fn is_special_target(target: &str) -> bool {
    target.starts_with('.') && !target.contains(char::is_lowercase)
}

/// Replaces each `$(…)` with the variable's value, or with [`WILDCARD`] where only make could tell.
fn expand(text: &str, variables: &MakeVariables) -> String {
    let mut expanded = String::new();
    let mut next = 0;
    // The extra space ends a call that ends the text.
    for (at, character) in outside_calls(text).chain([(text.len(), ' ')]) {
        if at > next {
            let name = text[next..at].trim_matches(['$', '(', ')', '{', '}']);
            match variables.get(name) {
                Some(value) if expanded.len() < LONGEST_EXPANSION => expanded.push_str(value),
                Some(_) | None => expanded.push(WILDCARD),
            }
        }
        expanded.push(character);
        next = at + character.len_utf8();
    }
    expanded.trim_end().to_owned()
}

/// The characters that are not part of a `$(…)` or `${…}`, with their offsets.
fn outside_calls(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    text.char_indices().filter(move |(_, character)| {
        let was_inside = depth > 0;
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        !was_inside && depth == 0 && *character != '$'
    })
}
