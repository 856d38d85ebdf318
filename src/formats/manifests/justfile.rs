//! just's `justfile`.

use super::{IncludeBase, IncludeRules, Manifest, ManifestFormat, NamePattern, indented_body};
use crate::base::repo_path;

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "justfile",
    is_named: |name| matches!(name, "justfile" | "Justfile" | "JUSTFILE" | ".justfile"),
    includes: Some(IncludeRules {
        is_named: |name| repo_path::extension(name) == Some("just"),
        base: IncludeBase::IncludingFile,
    }),
    read: |_, source| Ok(read(source)),
};

const QUOTES: [char; 2] = ['\'', '"'];

fn read(source: &str) -> Manifest {
    let mut manifest = Manifest::default();
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        let (first_word, rest) = split_name(line.strip_prefix('@').unwrap_or(line));
        if first_word.is_empty() {
            continue;
        }
        // `import?` and `mod?` are the optional forms.
        let operand = rest.trim_start_matches(['?', ' ']);
        let is_recipe = rest.split_once(':').is_some_and(|(_, after)| !after.starts_with('='));
        if first_word == "import" && operand.starts_with(QUOTES) {
            manifest.includes.extend(operand.split(QUOTES).nth(1).map(str::to_owned));
        } else if is_recipe {
            manifest.tasks.insert(first_word.to_owned(), indented_body(lines.clone()));
        } else if first_word == "alias" {
            let (alias, _) = split_name(operand);
            manifest.tasks.insert(alias.to_owned(), String::new());
        } else if first_word == "mod" {
            let (module, _) = split_name(operand);
            manifest.tasks.insert(module.to_owned(), String::new());
            manifest.task_patterns.push(NamePattern::starting_with(format!("{module}::")));
        }
    }
    manifest
}

/// The name that `text` starts with, and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let ends_name = |character: char| !character.is_alphanumeric() && !matches!(character, '-' | '_');
    text.split_at(text.find(ends_name).unwrap_or(text.len()))
}
