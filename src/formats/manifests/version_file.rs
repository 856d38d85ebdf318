//! Files that hold only the version of one tool, such as `.nvmrc`.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat, SyntaxError};

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "version file", is_named: |name| tool_of(name).is_some(), includes: None, read };

fn tool_of(file_name: &str) -> Option<&'static str> {
    match file_name {
        ".nvmrc" | ".node-version" => Some("node"),
        ".bun-version" => Some("bun"),
        ".python-version" => Some("python"),
        ".ruby-version" => Some("ruby"),
        ".go-version" => Some("go"),
        ".java-version" => Some("java"),
        ".swift-version" => Some("swift"),
        "rust-toolchain" => Some("rust"),
        _ => None,
    }
}

fn read(file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let Some(tool) = tool_of(file_name) else { return Ok(Manifest::default()) };
    Ok(Manifest::with_versions(source.lines().map(|line| DeclaredVersion::new(tool, line, BareVersion::Prefix))))
}
