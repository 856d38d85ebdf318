//! Where a JavaScript or TypeScript import of a package leads.

use serde_json::Value;

use super::lookup::{ImportTarget, ModuleAnswer, ModuleFiles};
use crate::audits::docs::source::files::SourceVersion;
use crate::base::repo_path;
use crate::formats::json;
use crate::formats::languages::place::QUOTES;
use crate::formats::manifests::BareVersion;
use crate::formats::manifests::requirement::Requirement;
use crate::snapshot::Snapshot;

/// A declaration file comes before the script beside it, since only it has the types.
const SOURCE_ENDINGS: [&str; 10] =
    [".ts", ".tsx", ".mts", ".d.ts", ".js", ".jsx", ".mjs", "/index.ts", "/index.tsx", "/index.js"];
const BUILT_ENDINGS: [&str; 9] = [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"];
/// A build writes into these, from `src` or from the package's own folder.
const BUILD_FOLDERS: [&str; 7] = ["build", "cjs", "dist", "esm", "lib", "out", "types"];
const BUNDLER_CONFIGS: [&str; 3] = ["tsdown.config.", "tsup.config.", "vite.config."];
/// Any other, such as `react-native`, may lead to an entry with fewer names.
const USUAL_CONDITIONS: [&str; 4] = ["types", "import", "require", "default"];
/// The fields of a `package.json` that decide where an import leads.
pub const ENTRY_FIELDS: [&str; 5] = ["name", "exports", "types", "module", "main"];

/// The `@acme/kiln` of `@acme/kiln/heat`.
pub fn package_of(specifier: &str) -> &str {
    let slashes = usize::from(specifier.starts_with('@'));
    specifier.match_indices('/').nth(slashes).map_or(specifier, |(at, _)| &specifier[..at])
}

/// `manifest` is the `package.json` of the specifier's package. Where the entry's source is not known, it is the target.
pub fn module(files: &ModuleFiles, manifest: &str, specifier: &str) -> ImportTarget {
    let file = files.read(manifest);
    let Some(root) = (*file).as_ref().and_then(|file| json::value(file.source()).ok()) else {
        return ImportTarget::Unlisted;
    };
    let subpath = format!(".{}", &specifier[package_of(specifier).len()..]);
    let entries = match root.get("exports") {
        Some(Value::Object(exports)) if exports.keys().any(|key| key.starts_with('.')) => match exports.get(&subpath) {
            Some(entry) => vec![entry],
            None if exports.keys().any(|key| matches_a_pattern(key, &subpath)) => return ImportTarget::Unlisted,
            None => return ImportTarget::Missing(manifest.to_owned()),
        },
        _ if subpath != "." => return ImportTarget::Unlisted,
        Some(entry) => vec![entry],
        None => ENTRY_FIELDS[2..].iter().filter_map(|field| root.get(field)).collect(),
    };
    let mut targets = entries.into_iter().flat_map(targets_in);
    let source = targets.find_map(|target| source_of(files, repo_path::parent(manifest), target));
    ImportTarget::Found(source.unwrap_or_else(|| manifest.to_owned()))
}

fn matches_a_pattern(key: &str, subpath: &str) -> bool {
    key.split_once('*').map_or(key.ends_with('/') && subpath.starts_with(key), |(start, _)| subpath.starts_with(start))
}

/// The paths of an entry, under whatever conditions, the usual ones first.
fn targets_in(entry: &Value) -> Vec<&str> {
    match entry {
        Value::String(target) => vec![target],
        Value::Object(conditions) => {
            let mut conditions = Vec::from_iter(conditions);
            conditions.sort_by_key(|(name, _)| !USUAL_CONDITIONS.contains(&name.as_str()));
            conditions.into_iter().flat_map(|(_, entry)| targets_in(entry)).collect()
        }
        _ => Vec::new(),
    }
}

/// The `src/heat/index.ts` from which `./dist/heat/index.js` is built.
fn source_of(files: &ModuleFiles, package: &str, target: &str) -> Option<String> {
    let stem = without_ending(target.trim_start_matches("./"));
    let mut inside = stem;
    while let Some((folder, rest)) = inside.split_once('/')
        && BUILD_FOLDERS.contains(&folder)
    {
        inside = rest;
    }
    let stems = [stem.to_owned(), format!("src/{inside}"), inside.to_owned()];
    stems.iter().find_map(|stem| file_of(files, &repo_path::child(package, stem)))
}

/// The source of an entry is guessed from its built file's name. A bundler's config can give it another.
pub fn may_be_bundled_from_elsewhere(snapshot: &Snapshot, source: &str) -> bool {
    let Some(package) = package_above(snapshot, source) else { return false };
    let Some(inside) = repo_path::strip_directory(source, package).filter(|path| without_ending(path) != *path) else {
        return false;
    };
    let lists_other_entries = |name: &str| {
        let Ok(text) = snapshot.text(&repo_path::child(package, name)) else { return false };
        let text = text.as_str();
        text.contains("entry") && !text.contains(inside) && !text.contains("*.")
    };
    let mut names = snapshot.children(package).into_iter().map(|(name, _)| name);
    names.any(|name| BUNDLER_CONFIGS.iter().any(|start| name.starts_with(start)) && lists_other_entries(name))
}

/// Whether the doc's project takes the package from a registry, in a version that the one at `source` is not.
pub fn means_another_version(snapshot: &Snapshot, doc_path: &str, specifier: &str, source: &str) -> bool {
    let manifest_above = |path| {
        let text = snapshot.text(&repo_path::child(package_above(snapshot, path)?, "package.json")).ok()?;
        json::value(text.as_str()).ok()
    };
    let requirement = |version: &Value| Requirement::parse(version.as_str()?, BareVersion::Prefix);
    let wanted = manifest_above(doc_path).and_then(|manifest| {
        let mut lists = ["dependencies", "devDependencies"].into_iter().filter_map(|list| manifest.get(list));
        lists.find_map(|list| requirement(list.get(package_of(specifier))?))
    });
    let here = manifest_above(source).and_then(|manifest| requirement(manifest.get("version")?));
    wanted.zip(here).is_some_and(|(wanted, here)| !wanted.overlaps(&here))
}

fn package_above<'p>(snapshot: &Snapshot, path: &'p str) -> Option<&'p str> {
    repo_path::ancestors(path).find(|folder| snapshot.entry(&repo_path::child(folder, "package.json")).is_some())
}

fn without_ending(path: &str) -> &str {
    BUILT_ENDINGS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path)
}

fn file_of(files: &ModuleFiles, stem: &str) -> Option<String> {
    files.first_file(SOURCE_ENDINGS.iter().map(|ending| format!("{stem}{ending}")))
}

/// `entry_of` gives the entry of another of the repository's packages.
pub fn name(files: &ModuleFiles, path: &str, name: &str, entry_of: impl Fn(&str) -> ImportTarget) -> ImportTarget {
    let starred_file = |file: &SourceVersion, written: &str| {
        if written.starts_with('.') {
            return file_of(files, without_ending(&repo_path::join(repo_path::parent(&file.path), written)?));
        }
        if let ImportTarget::Found(entry) = entry_of(written) { Some(entry) } else { None }
    };
    files.follow(path, |file| {
        let source = file.source();
        let has_plain_exports = source.starts_with("export ") || source.contains("\nexport ");
        if file.path.ends_with(".json") || !has_plain_exports || source.contains("export =") {
            return ModuleAnswer::Unlisted;
        }
        if file.has(name) {
            return ModuleAnswer::Has;
        }
        let starred = source.lines().filter_map(|line| {
            let rest = line.strip_prefix("export ")?.trim_start_matches("type ").strip_prefix("* from")?;
            rest.split(QUOTES).nth(1)
        });
        ModuleAnswer::passed_on(starred.map(|written| starred_file(file, written)))
    })
}
