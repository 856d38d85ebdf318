//! rustup's `rust-toolchain.toml`.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat, SyntaxError, text_at};
use crate::formats::toml;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "rust-toolchain.toml", is_named: |name| name == "rust-toolchain.toml", includes: None, read };

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = toml::value(source)?;
    let channel = text_at(&root, "/toolchain/channel");
    Ok(Manifest::with_versions(channel.map(|channel| DeclaredVersion::new("rust", channel, BareVersion::Prefix))))
}
