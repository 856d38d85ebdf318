//! mise's `mise.toml`.

use serde_json::Value;

use super::{BareVersion, Manifest, ManifestFormat, NamePattern, SyntaxError, entries_at, versions_at};
use crate::formats::toml;

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "mise.toml",
    is_named: |name| (name.starts_with("mise.") || name.starts_with(".mise.")) && name.ends_with(".toml"),
    includes: None,
    read,
};

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = toml::value(source)?;
    let mut manifest = Manifest::with_versions(versions_at(&root, &["/tools"], BareVersion::Prefix));
    for (name, task) in entries_at(&root, &["/tasks"]) {
        let aliases = task["alias"].as_array().into_iter().flatten().chain([&task["alias"]]).filter_map(Value::as_str);
        manifest.tasks.extend(aliases.map(|alias| (alias.to_owned(), String::new())));
        manifest.tasks.insert(name.clone(), task.to_string());
    }
    manifest.task_patterns.extend(root.pointer("/task_config/includes").map(|_| NamePattern::ANY));
    Ok(manifest)
}
