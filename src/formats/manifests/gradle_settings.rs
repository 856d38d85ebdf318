//! Gradle's `settings.gradle`. Its modules stand as tasks, each named without the leading colon.

use super::{Manifest, ManifestFormat, NamePattern, SyntaxError, quoted_in};
use crate::base::repo_path;

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "settings.gradle",
    is_named: |name| matches!(name, "settings.gradle" | "settings.gradle.kts"),
    includes: None,
    read,
};

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let (mut modules, mut patterns) = (Vec::new(), Vec::new());
    let mut is_continued = false;
    for line in source.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        if line.starts_with("includeBuild") {
            for build in quoted_in(line).map(repo_path::file_name) {
                modules.push(build);
                patterns.push(NamePattern::starting_with(format!("{build}:")));
            }
        } else if is_continued || line.contains("include(") || line.starts_with("include ") {
            is_continued = line.ends_with([',', '(']);
            let is_computed = line.contains('$') || (!is_continued && line != ")" && quoted_in(line).next().is_none());
            patterns.extend(if is_computed { Some(NamePattern::ANY) } else { None });
            for module in quoted_in(line).map(|module| module.trim_start_matches(':')) {
                modules.extend(module.match_indices(':').map(|(end, _)| &module[..end]).chain([module]));
            }
        } else if line.contains(").name") {
            // A module may be given any other name.
            patterns.push(NamePattern::ANY);
        }
    }
    Ok(Manifest { task_patterns: patterns, ..Manifest::with_task_names(modules) })
}
