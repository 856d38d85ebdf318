//! Task's `Taskfile.yml`.

use super::{IncludeBase, IncludeRules, Manifest, ManifestFormat, NamePattern, SyntaxError};
use crate::formats::yaml::{self, Node};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "Taskfile",
    is_named,
    includes: Some(IncludeRules {
        is_named: |name| name.starts_with("Taskfile") && (name.ends_with(".yml") || name.ends_with(".yaml")),
        may_be_given: |name| name.ends_with(".yml") || name.ends_with(".yaml"),
        base: IncludeBase::IncludingFile,
    }),
    read,
};

fn is_named(file_name: &str) -> bool {
    let ending = file_name.strip_prefix("Taskfile.").or_else(|| file_name.strip_prefix("taskfile."));
    matches!(ending, Some("yml" | "yaml" | "dist.yml" | "dist.yaml"))
}

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = yaml::parse(source)?;
    let mut manifest = Manifest::default();
    for (name, task) in entries_with_aliases(&root, "tasks") {
        if let Some(pattern) = NamePattern::parse(name, '*') {
            manifest.task_patterns.push(pattern);
        } else {
            manifest.tasks.insert(name.to_owned(), source[task.span.clone()].to_owned());
        }
    }
    // An included file is not followed, so any name in its namespace may be a task.
    for (namespace, include) in entries_with_aliases(&root, "includes") {
        let is_flat = include.get("flatten").and_then(Node::as_str) == Some("true");
        let pattern = if is_flat { NamePattern::ANY } else { NamePattern::starting_with(format!("{namespace}:")) };
        manifest.task_patterns.push(pattern);
        manifest.tasks.insert(namespace.to_owned(), String::new());
    }
    Ok(manifest)
}

/// The entries of a section, each under its own name and under its aliases.
fn entries_with_aliases<'a>(root: &'a Node, section: &str) -> impl Iterator<Item = (&'a str, &'a Node)> {
    root.get(section).map(Node::pairs).unwrap_or_default().iter().flat_map(|(name, entry)| {
        let aliases = entry.get("aliases").map(Node::items).unwrap_or_default();
        std::iter::once(name).chain(aliases).filter_map(move |name| Some((name.as_str()?, entry)))
    })
}
