//! tox's `tox.ini`. Its environments stand as tasks.

use super::{Manifest, ManifestFormat, SyntaxError};
use crate::formats::glob;

pub static FORMAT: ManifestFormat =
    ManifestFormat { id: "tox.ini", is_named: |name| name == "tox.ini", includes: None, read };

fn read(_file_name: &str, source: &str) -> Result<Manifest, SyntaxError> {
    let mut lists = Vec::new();
    let mut is_in_the_list = false;
    for line in source.lines() {
        let starts_the_list = line.starts_with("envlist") || line.starts_with("env_list");
        is_in_the_list = starts_the_list || (is_in_the_list && line.starts_with([' ', '\t']));
        if let Some(section) = line.strip_prefix("[testenv:") {
            lists.push(section.trim_end().trim_end_matches(']'));
        } else if is_in_the_list {
            lists.extend(line.rsplit('=').next());
        }
    }
    // With a comma more, even one name is a choice in braces.
    let names: Vec<_> =
        lists.iter().filter_map(|list| glob::expand_braces(&format!("{{{list},}}"))).flatten().collect();
    Ok(Manifest::with_task_names(names.iter().map(|name| name.trim()).filter(|name| !name.is_empty())))
}
