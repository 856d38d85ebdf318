//! `package.json`, for npm, pnpm, yarn and bun. pnpm also reads it as YAML.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat, SyntaxError, entries_at, text_at, versions_at};
use crate::base::repo_path;
use crate::formats::{json, yaml};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "package.json",
    is_named: |name| matches!(name, "package.json" | "package.yaml" | "package.json5"),
    includes: None,
    read,
};

fn read(file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = match file_name {
        "package.yaml" => yaml::parse(source)?.to_json(),
        "package.json5" => return Ok(Manifest::unknown()),
        _ => json::value(source)?,
    };
    let names = |pointers| entries_at(&root, pointers).map(|(name, _)| name.clone()).collect();
    let texts = |pointers| {
        let entries = entries_at(&root, pointers);
        entries.map(|(name, text)| (name.clone(), text.as_str().unwrap_or_default().to_owned())).collect()
    };
    let mut versions =
        versions_at(&root, &["/dependencies", "/devDependencies", "/engines", "/volta"], BareVersion::Prefix);
    versions.extend(package_manager(&root));
    let mut programs: BTreeMap<_, _> = texts(&["/bin"]);
    if let (Some(package), Some(source)) = (text_at(&root, "/name"), text_at(&root, "/bin")) {
        programs.insert(repo_path::file_name(package).to_owned(), source.to_owned());
    }
    Ok(Manifest {
        package: text_at(&root, "/name").map(str::to_owned),
        tasks: texts(&["/scripts"]),
        programs,
        dependencies: names(&["/dependencies", "/devDependencies"]),
        optional_dependencies: names(&["/optionalDependencies"]),
        versions,
        ..Manifest::default()
    })
}

/// Reads `"packageManager": "pnpm@9.1.0+sha1.…"`.
fn package_manager(root: &Value) -> Option<DeclaredVersion> {
    let without_hash = text_at(root, "/packageManager")?.split('+').next()?;
    let (name, version) = without_hash.split_once('@')?;
    Some(DeclaredVersion::new(name, version, BareVersion::Prefix))
}
