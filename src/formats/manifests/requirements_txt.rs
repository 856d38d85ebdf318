//! pip's `requirements.txt`, and its siblings such as `requirements-dev.txt`.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "requirements.txt",
    is_named: |name| name.starts_with("requirements") && name.ends_with(".txt"),
    includes: None,
    read: |_, source| Ok(Manifest::with_dependencies(source.lines().filter_map(parse_requirement))),
};

/// Reads `uvicorn[standard]>=0.30 ; os_name == "posix"`.
pub(super) fn parse_requirement(line: &str) -> Option<DeclaredVersion> {
    let requirement = line.split([';', '#', '\\']).next()?;
    let (name_with_extras, version) =
        requirement.split_at(requirement.find(['=', '>', '<', '~', '!', '@']).unwrap_or(requirement.len()));
    let name = name_with_extras.split('[').next()?.trim();
    if !name.starts_with(char::is_alphanumeric) {
        return None;
    }
    Some(DeclaredVersion::new(name, version, BareVersion::Prefix))
}
