//! .NET's `global.json`.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat, SyntaxError, text_at};
use crate::formats::json;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "global.json", is_named: |name| name == "global.json", includes: None, read };

/// However it rolls forward, no older SDK will do.
fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = json::value(source)?;
    let sdk = text_at(&root, "/sdk/version");
    Ok(Manifest::with_versions(sdk.map(|sdk| DeclaredVersion::new("dotnet", sdk, BareVersion::Minimum))))
}
