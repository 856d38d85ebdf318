//! Ruby's `Gemfile`.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "Gemfile",
    is_named: |name| name == "Gemfile",
    includes: None,
    read: |_, source| Ok(Manifest::with_versions(source.lines().filter_map(version_on))),
};

/// Reads `gem "rails", "~> 7.1"` and `ruby "3.3.0"`.
fn version_on(line: &str) -> Option<DeclaredVersion> {
    let mut quoted = line.split(['"', '\'']).skip(1).step_by(2);
    let name = match line.split_whitespace().next()? {
        "gem" => quoted.next()?,
        "ruby" => "ruby",
        _ => return None,
    };
    Some(DeclaredVersion::new(name, quoted.next()?, BareVersion::Prefix))
}
