//! Gradle's version catalog, `libs.versions.toml`.

use super::{BareVersion, Manifest, ManifestFormat, SyntaxError, versions_at};
use crate::formats::toml;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "version catalog", is_named: |name| name.ends_with(".versions.toml"), includes: None, read };

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    Ok(Manifest::with_dependencies(versions_at(&toml::value(source)?, &["/versions"], BareVersion::Prefix)))
}
