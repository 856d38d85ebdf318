//! Swift's `Package.swift`. It is a program, of which only the usual lines are read.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat, SyntaxError, quoted_in};
use crate::base::repo_path;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "Package.swift", is_named: |name| name == "Package.swift", includes: None, read };

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let mut manifest = Manifest::with_dependencies(source.split(".package(").skip(1).filter_map(dependency));
    if let Some((_, version)) = source.lines().next().and_then(|line| line.split_once("swift-tools-version:")) {
        manifest.versions.insert(0, DeclaredVersion::new("swift", version, BareVersion::Minimum));
    }
    for platform in ["macOS", "iOS", "tvOS", "watchOS", "visionOS"] {
        // Reads `.macOS(.v10_15)` and `.macOS("13.3")`.
        let Some((_, rest)) = source.split_once(&format!(".{platform}(")) else { continue };
        let version = rest.split(')').next().unwrap_or_default().trim_matches(['.', 'v', '"']).replace('_', ".");
        manifest.versions.push(DeclaredVersion::new(platform, &version, BareVersion::Minimum));
    }
    for start in [".executable(", ".executableTarget("] {
        let names = source.split(start).skip(1).filter_map(|arguments| quoted_in(arguments).next());
        manifest.programs.extend(names.map(|name| (name.to_owned(), String::new())));
    }
    Ok(manifest)
}

/// Reads `url: "https://…/name.git", from: "1.2.0")`.
fn dependency(arguments: &str) -> Option<DeclaredVersion> {
    let mut quoted = quoted_in(arguments.split(')').next()?).skip_while(|text| !text.contains("://"));
    let name = repo_path::file_name(quoted.next()?).trim_end_matches(".git");
    Some(DeclaredVersion::new(name, quoted.next().unwrap_or_default(), BareVersion::Compatible))
}
