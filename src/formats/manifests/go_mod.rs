//! Go's `go.mod`.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "go.mod",
    is_named: |name| name == "go.mod",
    includes: None,
    read: |_, source| {
        let module = source.lines().find_map(|line| line.strip_prefix("module ")?.split_whitespace().next());
        let manifest = Manifest::with_dependencies(source.lines().filter_map(version_on));
        Ok(Manifest { package: module.map(str::to_owned), ..manifest })
    },
};

/// The last part of a module's path, which names its package or its program.
pub fn short_name(module: &str) -> Option<&str> {
    module.rsplit('/').find(|segment| !is_major_version(segment))
}

/// The version on the `go` line, or on the line of a direct requirement.
fn version_on(line: &str) -> Option<DeclaredVersion> {
    let is_replacement = line.contains("=>");
    if is_replacement || line.contains("// indirect") {
        return None;
    }
    let mut words = line.trim().trim_start_matches("require ").split_whitespace();
    let (module, version) = (words.next()?, words.next()?);
    if module == "go" {
        return Some(DeclaredVersion::new("go", version, BareVersion::Minimum));
    }
    if !module.contains('/') || module.starts_with("//") {
        return None;
    }
    let name = short_name(module)?;
    Some(DeclaredVersion::new(name, version.split('+').next()?, BareVersion::Prefix))
}

/// Such as the `v4` that ends a module's path.
fn is_major_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
}
