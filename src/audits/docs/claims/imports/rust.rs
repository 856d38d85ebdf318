//! Where a Rust `use` of a crate leads.

use super::lookup::{ImportTarget, ModuleAnswer, ModuleFiles};
use crate::audits::docs::source::files::SourceVersion;
use crate::base::repo_path;

/// `manifest` is the crate's `Cargo.toml`, and `path` starts with its name.
pub fn module(files: &ModuleFiles, manifest: &str, path: &str) -> ImportTarget {
    let root = repo_path::child(repo_path::parent(manifest), "src/lib.rs");
    let Some(mut file) = files.first_file([root].into_iter()) else { return ImportTarget::NotOurs };
    for segment in path.split("::").skip(1) {
        let ImportTarget::Found(holder) = name(files, &file, segment) else { return name(files, &file, segment) };
        // An enum, a module that is written in place, or one that is re-exported.
        let Some(inner) = file_of_module(files, &holder, segment) else { return ImportTarget::Unlisted };
        file = inner;
    }
    ImportTarget::Found(file)
}

fn file_of_module(files: &ModuleFiles, parent: &str, name: &str) -> Option<String> {
    let is_its_folders = matches!(repo_path::file_name(parent), "lib.rs" | "mod.rs");
    let directory = if is_its_folders { repo_path::parent(parent) } else { parent.strip_suffix(".rs")? };
    files.first_file([format!("{directory}/{name}.rs"), format!("{directory}/{name}/mod.rs")].into_iter())
}

pub fn name(files: &ModuleFiles, path: &str, name: &str) -> ImportTarget {
    files.follow(path, |file| {
        if file.has(name) {
            return ModuleAnswer::Has;
        }
        // A macro is exported at the crate's root from any file, and an item may be made by one.
        let may_be_a_macro = file.path.ends_with("/lib.rs") && name.starts_with(char::is_lowercase);
        if may_be_a_macro || file.source().lines().any(makes_items) {
            return ModuleAnswer::Unlisted;
        }
        let statements = file.source().split("pub use ").skip(1).filter_map(|rest| rest.split(';').next());
        ModuleAnswer::passed_on(
            statements.filter(|tree| tree.contains('*')).map(|tree| starred_file(files, file, tree)),
        )
    })
}

fn makes_items(line: &str) -> bool {
    let calls_a_macro =
        line.split(['(', '{', ' ']).next().is_some_and(|first| first.ends_with('!') && first != "macro_rules!");
    calls_a_macro || line.starts_with("#[derive(Builder")
}

fn starred_file(files: &ModuleFiles, from: &SourceVersion, tree: &str) -> Option<String> {
    let path = tree.strip_suffix("::*")?.trim_start_matches("self::");
    let (start, path) = match path.strip_prefix("crate::") {
        Some(rest) => (format!("{}src/lib.rs", from.path.rsplit_once("src/")?.0), rest),
        None => (from.path.clone(), path),
    };
    path.split("::").try_fold(start, |parent, name| file_of_module(files, &parent, name))
}
