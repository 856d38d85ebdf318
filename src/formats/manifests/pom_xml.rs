//! Maven's `pom.xml`: the Java release, the properties that hold versions, and the dependencies.

use super::{BareVersion, DeclaredVersion, Manifest, ManifestFormat, SyntaxError};

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "pom.xml", is_named: |name| name == "pom.xml", includes: None, read };

const JAVA_PROPERTIES: [&str; 3] = ["java.version", "maven.compiler.release", "maven.compiler.source"];

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let source = &without_comments(source);
    let dependencies =
        source.split("<dependency>").skip(1).filter_map(|rest| dependency(rest.split("</dependency>").next()?));
    let mut manifest = Manifest::with_dependencies(dependencies);
    for (tag, text) in elements(source) {
        if JAVA_PROPERTIES.contains(&tag) {
            // Java 8 is written 1.8.
            manifest.versions.push(DeclaredVersion::new("java", text.trim_start_matches("1."), BareVersion::Minimum));
        } else if let Some(name) = tag.strip_suffix(".version") {
            manifest.versions.push(DeclaredVersion::new(name, text, BareVersion::Prefix));
        }
    }
    Ok(manifest)
}

fn dependency(element: &str) -> Option<DeclaredVersion> {
    let text_of = |wanted| elements(element).find(|(tag, _)| *tag == wanted).map(|(_, text)| text);
    Some(DeclaredVersion::new(text_of("artifactId")?, text_of("version").unwrap_or_default(), BareVersion::Prefix))
}

/// Each opening tag, with the text that follows it.
fn elements(source: &str) -> impl Iterator<Item = (&str, &str)> {
    source.split('<').filter_map(|rest| rest.split_once('>')).filter(|(tag, _)| !tag.starts_with('/'))
}

fn without_comments(source: &str) -> String {
    let mut parts = source.split("<!--");
    let start = parts.next();
    start.into_iter().chain(parts.filter_map(|part| Some(part.split_once("-->")?.1))).collect()
}
