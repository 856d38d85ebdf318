//! Docker's `compose.yaml` and its variants. Its services stand as tasks.

use super::{Manifest, ManifestFormat, NamePattern, SyntaxError};
use crate::formats::yaml::{self, Node};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "compose.yaml",
    is_named: |name| {
        (name.ends_with(".yaml") || name.ends_with(".yml")) && name.split(['.', '-', '_']).any(|word| word == "compose")
    },
    includes: None,
    read,
};

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = yaml::parse(source)?;
    let mut manifest = Manifest::default();
    for (name, service) in root.get("services").map(Node::pairs).unwrap_or_default() {
        let body = source.get(service.span.clone()).unwrap_or_default();
        manifest.tasks.extend(name.as_str().map(|name| (name.to_owned(), body.trim().to_owned())));
    }
    manifest.task_patterns.extend(root.get("include").map(|_| NamePattern::ANY));
    Ok(manifest)
}
