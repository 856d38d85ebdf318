//! Rust's `Cargo.toml`.

use serde_json::Value;

use super::{
    BareVersion, DeclaredVersion, Manifest, ManifestFormat, SyntaxError, entries_at, text_at, texts_at, versions_at,
};
use crate::formats::toml;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "Cargo.toml", is_named: |name| name == "Cargo.toml", includes: None, read };

const DEPENDENCY_TABLES: &[&str] =
    &["/dependencies", "/dev-dependencies", "/build-dependencies", "/workspace/dependencies"];

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = toml::value(source)?;
    let mut versions = versions_at(&root, DEPENDENCY_TABLES, BareVersion::Compatible);
    for pointer in ["/package/rust-version", "/workspace/package/rust-version"] {
        if let Some(version) = text_at(&root, pointer) {
            versions.push(DeclaredVersion::new("rust", version, BareVersion::Minimum));
        }
    }
    let for_some_targets =
        entries_at(&root, &["/target"]).flat_map(|(_, target)| entries_at(target, DEPENDENCY_TABLES));
    let dependencies = entries_at(&root, DEPENDENCY_TABLES).chain(for_some_targets);
    let dependencies: Vec<_> = dependencies.collect();
    let mut features = texts_at(&root, &["/features"]);
    for (name, _) in dependencies.iter().filter(|(_, dependency)| dependency.get("optional").is_some()) {
        features.entry((*name).clone()).or_default();
    }
    let external = dependencies.into_iter().filter(|(_, dependency)| is_external(dependency));
    Ok(Manifest {
        package: text_at(&root, "/package/name").map(str::to_owned),
        programs: root["bin"].as_array().into_iter().flatten().filter_map(name_and_path).collect(),
        examples: root["example"].as_array().into_iter().flatten().filter_map(name_and_path).collect(),
        features,
        dependencies: external
            .map(|(key, dependency)| text_at(dependency, "/package").unwrap_or(key).to_owned())
            .collect(),
        versions,
        ..Manifest::default()
    })
}

/// One with a `path` is a crate of this repository. One with `workspace` is described in the workspace's manifest.
fn is_external(dependency: &Value) -> bool {
    dependency.get("path").is_none() && dependency.get("workspace").is_none()
}

fn name_and_path(binary: &Value) -> Option<(String, String)> {
    let name = text_at(binary, "/name")?;
    Some((name.to_owned(), text_at(binary, "/path").unwrap_or_default().to_owned()))
}
