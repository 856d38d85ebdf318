//! Ruby's `Gemfile`.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat, quoted_in};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "Gemfile",
    is_named: |name| name == "Gemfile",
    includes: None,
    read: |_, source| Ok(Manifest::with_dependencies(source.lines().filter_map(version_on))),
};

/// Reads `gem "rails", "~> 7.1"` and `ruby "3.3.0"`.
fn version_on(line: &str) -> Option<DeclaredVersion> {
    let mut quoted = quoted_in(line.split('#').next()?);
    let name = match line.split_whitespace().next()? {
        "gem" => quoted.next()?,
        "ruby" => "ruby",
        _ => return None,
    };
    Some(DeclaredVersion::new(name, quoted.next().unwrap_or_default(), BareVersion::Prefix))
}
