//! Python's `pyproject.toml`: the standard tables, and Poetry's.

use serde_json::Value;

use super::requirements_txt::parse_requirement;
use super::{
    BareVersion, DeclaredVersion, Manifest, ManifestFormat, NamePattern, SyntaxError, entries_at, text_at, texts_at,
    versions_at,
};
use crate::formats::toml;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "pyproject.toml", is_named: |name| name == "pyproject.toml", includes: None, read };

const PROGRAM_TABLES: [&str; 3] = ["/project/scripts", "/project/gui-scripts", "/tool/poetry/scripts"];

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = toml::value(source)?;
    let poetry_groups = entries_at(&root, &["/tool/poetry/group"]).map(|(_, group)| group);
    let in_group = |group| versions_at(group, &["/dependencies", "/dev-dependencies"], BareVersion::Prefix);
    let mut versions: Vec<_> =
        root.pointer("/tool/poetry").into_iter().chain(poetry_groups).flat_map(in_group).collect();
    if let Some(version) = text_at(&root, "/project/requires-python") {
        versions.push(DeclaredVersion::new("python", version, BareVersion::Prefix));
    }
    let groups = entries_at(&root, &["/project/optional-dependencies", "/dependency-groups"]).map(|(_, list)| list);
    let ungrouped = ["/project/dependencies", "/tool/uv/dev-dependencies"].map(|pointer| root.pointer(pointer));
    let lists = ungrouped.into_iter().flatten().chain(groups).filter_map(Value::as_array);
    versions.extend(lists.flatten().filter_map(Value::as_str).filter_map(parse_requirement));
    let poe_groups = entries_at(&root, &["/tool/poe/groups"]).map(|(_, group)| group);
    let poe_includes = root.pointer("/tool/poe/include").or(root.pointer("/tool/poe/include_script"));
    Ok(Manifest {
        package: text_at(&root, "/project/name").or(text_at(&root, "/tool/poetry/name")).map(str::to_owned),
        tasks: poe_groups.chain(root.pointer("/tool/poe")).flat_map(|group| texts_at(group, &["/tasks"])).collect(),
        task_patterns: Vec::from_iter(poe_includes.map(|_| NamePattern::ANY)),
        programs: texts_at(&root, &PROGRAM_TABLES),
        ..Manifest::with_dependencies(versions)
    })
}
