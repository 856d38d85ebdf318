//! Python's `pyproject.toml`: the standard tables, and Poetry's.

use serde_json::Value;

use super::requirements_txt::parse_requirement;
use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat, SyntaxError, entries_at, text_at, versions_at};
use crate::formats::toml;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "pyproject.toml", is_named: |name| name == "pyproject.toml", includes: None, read };

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = toml::value(source)?;
    let poetry_tables = ["/tool/poetry/dependencies", "/tool/poetry/group/dev/dependencies"];
    let mut versions = versions_at(&root, &poetry_tables, BareVersion::Prefix);
    if let Some(version) = text_at(&root, "/project/requires-python") {
        versions.push(DeclaredVersion::new("python", version, BareVersion::Prefix));
    }
    let groups = entries_at(&root, &["/project/optional-dependencies", "/dependency-groups"]).map(|(_, list)| list);
    let lists = groups.chain(root.pointer("/project/dependencies")).filter_map(Value::as_array);
    versions.extend(lists.flatten().filter_map(Value::as_str).filter_map(parse_requirement));
    Ok(Manifest::with_versions(versions))
}
