//! The `.tool-versions` of asdf and mise.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: ".tool-versions",
    is_named: |name| name == ".tool-versions",
    includes: None,
    read: |_, source| Ok(Manifest::with_versions(source.lines().filter_map(version_on))),
};

/// Reads `nodejs 22.1.0 # a comment`.
fn version_on(line: &str) -> Option<DeclaredVersion> {
    let mut words = line.split('#').next()?.split_whitespace();
    Some(DeclaredVersion::new(words.next()?, words.next()?, BareVersion::Prefix))
}
