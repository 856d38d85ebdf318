//! Where a Python import leads.

use super::lookup::{ImportTarget, ModuleAnswer, ModuleFiles};
use crate::audits::docs::source::files::{FileRole, SourceVersion};
use crate::base::repo_path;
use crate::snapshot::{PathKind, Snapshot};

const MODULE_ENDINGS: [&str; 5] = ["/__init__.py", ".py", ".pyi", "/__init__.pyi", ".pyx"];
/// With one of these, a module may have names and submodules that it does not write out.
const DYNAMIC_MARKS: [&str; 5] = ["sys.modules", "globals()", "__path__", "lazy_loader", "meta_path"];

/// The folders with an `__init__.py` that are in no other such folder.
pub fn packages(snapshot: &Snapshot) -> Vec<&str> {
    let markers = snapshot.paths_containing("/__init__.py").filter(|path| path.ends_with("/__init__.py"));
    let is_a_package = |directory: &str| snapshot.entry(&repo_path::child(directory, "__init__.py")).is_some();
    let is_outermost = |marker: &&str| !repo_path::ancestors(repo_path::parent(marker)).any(is_a_package);
    markers
        .filter(is_outermost)
        .filter(|marker| FileRole::of(marker) == FileRole::Product)
        .map(repo_path::parent)
        .collect()
}

pub fn module(files: &ModuleFiles, packages: &[&str], name: &str) -> ImportTarget {
    let path = name.replace('.', "/");
    let mut target = ImportTarget::NotOurs;
    for (package, rest) in
        packages.iter().filter_map(|package| Some((*package, below(files.snapshot, package, &path)?)))
    {
        match module_below(files, package, rest) {
            missing @ ImportTarget::Missing(_) => target = missing,
            other => return other,
        }
    }
    target
}

/// The rest of an import's path, if that starts with this package. The folders of a namespace have no `__init__.py`.
fn below<'p>(snapshot: &Snapshot, package: &str, path: &'p str) -> Option<&'p str> {
    let start =
        repo_path::with_ancestors(path).find(|start| !start.is_empty() && repo_path::ends_with(package, start))?;
    let root = package[..package.len() - start.len()].trim_end_matches('/');
    let has_a_manifest =
        ["pyproject.toml", "setup.py"].iter().any(|name| snapshot.contains(&repo_path::child(root, name)));
    let is_importable = has_a_manifest || matches!(repo_path::file_name(root), "" | "src" | "lib" | "python");
    if is_importable { Some(path[start.len()..].trim_start_matches('/')) } else { None }
}

fn module_below(files: &ModuleFiles, package: &str, rest: &str) -> ImportTarget {
    let mut path = package.to_owned();
    for segment in rest.split('/').filter(|segment| !segment.is_empty()) {
        let next = repo_path::child(&path, segment);
        if file_of(files, &next).is_none() && !files.snapshot.contains(&next) {
            let parent = file_of(files, &path).map(|parent| files.read(&parent));
            let is_dynamic = parent.is_some_and(|parent| (*parent).as_ref().is_none_or(is_dynamic));
            // An extension module or a generated one is built into its place.
            let is_built = segment.starts_with('_') || segment.contains("_pb2") || is_ignored(files.snapshot, &next);
            let is_elsewhere = files.snapshot.is_link(&path);
            return if is_dynamic || is_built || is_elsewhere {
                ImportTarget::Unlisted
            } else {
                ImportTarget::Missing(path)
            };
        }
        path = next;
    }
    ImportTarget::Found(file_of(files, &path).unwrap_or(path))
}

fn is_ignored(snapshot: &Snapshot, module: &str) -> bool {
    snapshot.is_ignored(&format!("{module}.py"), PathKind::File) || snapshot.is_ignored(module, PathKind::Directory)
}

fn is_dynamic(file: &SourceVersion) -> bool {
    DYNAMIC_MARKS.iter().any(|mark| file.source().contains(mark))
}

fn file_of(files: &ModuleFiles, module: &str) -> Option<String> {
    files.first_file(MODULE_ENDINGS.iter().map(|ending| format!("{module}{ending}")))
}

/// `path` is the module's file, or the folder of a namespace.
pub fn name(files: &ModuleFiles, packages: &[&str], path: &str, name: &str) -> ImportTarget {
    let is_a_file = files.snapshot.entry(path).is_some_and(|entry| entry.kind.is_file());
    if !is_a_file || path.contains("/__init__.") {
        match module_below(files, if is_a_file { repo_path::parent(path) } else { path }, name) {
            ImportTarget::Missing(_) if is_a_file => {}
            target => return target,
        }
    }
    files.follow(path, |file| {
        if file.has(name) {
            return ModuleAnswer::Has;
        }
        if is_dynamic(file) || file.source().contains("\ndef __getattr__") && !lists_its_names(file) {
            return ModuleAnswer::Unlisted;
        }
        let starred =
            file.source().lines().filter_map(|line| line.trim().strip_prefix("from ")?.split_once(" import *"));
        ModuleAnswer::passed_on(starred.map(|(other, _)| starred_file(files, packages, &file.path, other)))
    })
}

/// Whether its `__getattr__` only serves names that the file spells out.
fn lists_its_names(file: &SourceVersion) -> bool {
    file.source().contains("__all__ = [")
        && file.source().contains("raise AttributeError")
        && !file.source().contains("__all__ +=")
}

fn starred_file(files: &ModuleFiles, packages: &[&str], from: &str, written: &str) -> Option<String> {
    let relative = written.trim_start_matches('.');
    let Some(levels_up) = (written.len() - relative.len()).checked_sub(1) else {
        let ImportTarget::Found(path) = module(files, packages, written) else { return None };
        return files.first_file([path].into_iter());
    };
    let directory = repo_path::ancestors(from).nth(levels_up)?;
    file_of(files, repo_path::child(directory, &relative.replace('.', "/")).trim_end_matches('/'))
}

/// The name by which the file at this path is imported.
pub fn name_of_module(packages: &[&str], path: &str) -> Option<String> {
    let package = packages.iter().find(|package| repo_path::is_within(path, package))?;
    let module = MODULE_ENDINGS.iter().find_map(|ending| path.strip_suffix(ending))?;
    Some(repo_path::strip_directory(module, repo_path::parent(package))?.replace('/', "."))
}
