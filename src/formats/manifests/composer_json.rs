//! PHP's `composer.json`.

use serde_json::Value;

use super::{BareVersion, Manifest, ManifestFormat, SyntaxError, entries_at, texts_at, versions_at};
use crate::base::repo_path;
use crate::formats::json;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "composer.json", is_named: |name| name == "composer.json", includes: None, read };

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let root = json::value(source)?;
    let sources = root["bin"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut tasks = texts_at(&root, &["/scripts"]);
    let aliases = entries_at(&root, &["/scripts-aliases"]).filter_map(|(_, aliases)| aliases.as_array()).flatten();
    tasks.extend(aliases.filter_map(Value::as_str).map(|alias| (alias.to_owned(), String::new())));
    Ok(Manifest {
        tasks,
        programs: sources.map(|source| (repo_path::file_name(source).to_owned(), source.to_owned())).collect(),
        ..Manifest::with_dependencies(versions_at(&root, &["/require", "/require-dev"], BareVersion::Prefix))
    })
}
