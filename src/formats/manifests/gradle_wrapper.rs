//! `gradle-wrapper.properties`, which gives the version of Gradle in the name of its download.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "gradle-wrapper.properties",
    is_named: |name| name == "gradle-wrapper.properties",
    includes: None,
    read: |_, source| Ok(Manifest::with_versions(source.lines().filter_map(version_on))),
};

/// Reads `distributionUrl=…/gradle-8.10-bin.zip`.
fn version_on(line: &str) -> Option<DeclaredVersion> {
    let (_, download) = line.strip_prefix("distributionUrl")?.rsplit_once("/gradle-")?;
    Some(DeclaredVersion::new("gradle", download.split('-').next()?, BareVersion::Prefix))
}
