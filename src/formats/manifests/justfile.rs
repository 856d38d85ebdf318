//! just's `justfile`.

use super::{IncludeBase, IncludeRules, Manifest, ManifestFormat, NamePattern, indented_body};
use crate::base::repo_path;

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "justfile",
    is_named: |name| name.strip_prefix('.').unwrap_or(name).eq_ignore_ascii_case("justfile"),
    includes: Some(IncludeRules {
        is_named: |name| repo_path::extension(name) == Some("just"),
        may_be_given: |name| name.contains("ustfile"),
        base: IncludeBase::IncludingFile,
    }),
    read: |_, source| Ok(read(source)),
};

const QUOTES: [char; 2] = ['\'', '"'];

fn read(source: &str) -> Manifest {
    let mut manifest = Manifest::default();
    let mut aliases = Vec::new();
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        let (first_word, rest) = split_name(line.strip_prefix('@').unwrap_or(line));
        if first_word.is_empty() {
            continue;
        }
        // `import?` and `mod?` are the optional forms.
        let operand = rest.trim_start_matches(['?', ' ']);
        let is_recipe = rest.split_once(':').is_some_and(|(_, after)| !after.starts_with('='));
        if first_word == "import" && operand.trim_start_matches('x').starts_with(QUOTES) {
            // The path of `x'…'` may hold a variable. No file has that name, so it counts as one not read.
            manifest.includes.extend(operand.split(QUOTES).nth(1).map(str::to_owned));
        } else if is_recipe {
            manifest.tasks.insert(first_word.to_owned(), indented_body(lines.clone()));
            manifest.parameter_counts.extend(parameter_count(rest).map(|count| (first_word.to_owned(), count)));
        } else if first_word == "set" && operand.starts_with("fallback") && !operand.contains("false") {
            manifest.includes.push("../justfile".to_owned());
        } else if first_word == "alias" {
            let (alias, rest) = split_name(operand);
            manifest.tasks.insert(alias.to_owned(), String::new());
            aliases.push((alias, rest.trim_start_matches([' ', ':', '=']).trim_end()));
        } else if first_word == "mod" {
            let (module, _) = split_name(operand);
            manifest.tasks.insert(module.to_owned(), String::new());
            manifest.task_patterns.push(NamePattern::starting_with(format!("{module}::")));
        }
    }
    for (alias, recipe) in aliases {
        if let Some(count) = manifest.parameter_counts.get(recipe).copied() {
            manifest.parameter_counts.insert(alias.to_owned(), count);
        }
    }
    manifest
}

/// Given what follows a recipe's name. `None` if a parameter takes any number of words, or has a computed default.
fn parameter_count(header: &str) -> Option<usize> {
    let mut parameters = String::new();
    let mut quote = None;
    for character in header.chars() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
            (None, '\'' | '"' | '`') => quote = Some(character),
            (None, '+' | '*' | '(') => return None,
            (None, ':') => return Some(parameters.split_whitespace().filter(|word| *word != "=").count()),
            (None, _) => parameters.push(character),
        }
    }
    None
}

/// The name that `text` starts with, and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let ends_name = |character: char| !character.is_alphanumeric() && !matches!(character, '-' | '_');
    text.split_at(text.find(ends_name).unwrap_or(text.len()))
}
