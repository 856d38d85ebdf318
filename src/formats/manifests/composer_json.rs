//! PHP's `composer.json`.

use super::{BareVersion, Manifest, ManifestFormat, SyntaxError, versions_at};
use crate::formats::json;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "composer.json", is_named: |name| name == "composer.json", includes: None, read };

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = json::value(source)?;
    Ok(Manifest::with_versions(versions_at(&root, &["/require", "/require-dev"], BareVersion::Prefix)))
}
