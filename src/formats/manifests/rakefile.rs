//! Rake's `Rakefile` and `*.rake`. They are programs, of which only the usual lines are read.

use super::{Manifest, ManifestFormat, NamePattern, SyntaxError};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "Rakefile",
    is_named: |name| name.eq_ignore_ascii_case("rakefile") || name.ends_with(".rake"),
    includes: None,
    read,
};

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let mut manifest = Manifest::default();
    // Each open namespace, with its indentation.
    let mut namespaces: Vec<(usize, &str)> = Vec::new();
    for line in source.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
        let code = line.trim_start();
        let indentation = line.len() - code.len();
        namespaces.retain(|(outer, _)| *outer < indentation);
        let prefix: String = namespaces.iter().map(|(_, name)| format!("{name}:")).collect();
        if let Some(arguments) = arguments_of("namespace", code) {
            namespaces.push((indentation, name_in(arguments).unwrap_or_default()));
        } else if let Some(arguments) = task_arguments(code) {
            match name_in(arguments) {
                Some(name) => _ = manifest.tasks.insert(prefix + name, String::new()),
                None => manifest.task_patterns.push(NamePattern::starting_with(prefix)),
            }
        }
    }
    Ok(manifest)
}

fn task_arguments(code: &str) -> Option<&str> {
    let of_a_library = || code.split_once("Task.new(").map(|(_, arguments)| arguments);
    arguments_of("task", code).or_else(|| arguments_of("multitask", code)).or_else(of_a_library)
}

fn arguments_of<'c>(method: &str, code: &'c str) -> Option<&'c str> {
    code.strip_prefix(method)?.strip_prefix([' ', '('])
}

/// Reads `:name`, `"name"` and `name:`. `None` for one that is computed.
fn name_in(arguments: &str) -> Option<&str> {
    let start = arguments.trim_start_matches([':', '"', '\'']);
    let end = start.find(|next: char| !next.is_alphanumeric() && !"_-:".contains(next)).unwrap_or(start.len());
    let is_literal = start.len() < arguments.len() || start[..end].ends_with(':');
    if is_literal && end > 0 && !start[end..].starts_with('#') {
        Some(start[..end].trim_end_matches(':'))
    } else {
        None
    }
}
