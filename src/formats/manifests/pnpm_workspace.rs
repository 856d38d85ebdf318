//! pnpm's `pnpm-workspace.yaml`, whose catalogs hold the versions that packages ask for as `catalog:`.

use super::{BareVersion, Manifest, ManifestFormat, SyntaxError, entries_at, versions_at};
use crate::formats::yaml;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "pnpm-workspace.yaml", is_named: |name| name == "pnpm-workspace.yaml", includes: None, read };

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = yaml::parse(source)?.to_json();
    let catalogs = entries_at(&root, &["/catalogs"]).map(|(_, catalog)| catalog).chain(root.get("catalog"));
    Ok(Manifest::with_versions(catalogs.flat_map(|catalog| versions_at(catalog, &[""], BareVersion::Prefix))))
}
