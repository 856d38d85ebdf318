//! Manifests: the files in which a project declares its package, its tasks and the versions that it needs.
//!
//! Each format has a file here with one [`ManifestFormat`], and every format is read into the same [`Manifest`].

pub mod cargo_toml;
pub mod compose_file;
pub mod composer_json;
mod gemfile;
mod global_json;
pub mod go_mod;
pub mod gradle_settings;
mod gradle_wrapper;
pub mod justfile;
pub mod makefile;
pub mod mise_toml;
pub mod noxfile;
pub mod package_json;
pub mod package_names;
mod package_swift;
mod pnpm_workspace;
mod pom_xml;
pub mod pyproject_toml;
pub mod rakefile;
pub mod requirement;
mod requirements_txt;
mod rust_toolchain;
pub mod taskfile;
#[cfg(test)]
mod tests;
mod tool_versions;
pub mod tox_ini;
mod version_catalog;
mod version_file;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::node::SyntaxError;
use crate::base::repo_path;

/// The formats that fill in [`Manifest::versions`].
static FORMATS_WITH_VERSIONS: &[&ManifestFormat] = &[
    &package_json::FORMAT,
    &pnpm_workspace::FORMAT,
    &composer_json::FORMAT,
    &cargo_toml::FORMAT,
    &rust_toolchain::FORMAT,
    &pyproject_toml::FORMAT,
    &requirements_txt::FORMAT,
    &go_mod::FORMAT,
    &gemfile::FORMAT,
    &global_json::FORMAT,
    &package_swift::FORMAT,
    &version_catalog::FORMAT,
    &gradle_wrapper::FORMAT,
    &pom_xml::FORMAT,
    &mise_toml::FORMAT,
    &tool_versions::FORMAT,
    &version_file::FORMAT,
];

/// The format of the file at `path`, if it is one that declares versions.
pub fn format_with_versions(path: &str) -> Option<&'static ManifestFormat> {
    let file_name = repo_path::file_name(path);
    FORMATS_WITH_VERSIONS.iter().copied().find(|format| (format.is_named)(file_name))
}

pub struct ManifestFormat {
    /// Tells one format from another.
    pub id: &'static str,
    /// Whether the tool looks for a file of this name by itself.
    is_named: fn(file_name: &str) -> bool,
    /// `None` if one file cannot include another.
    pub includes: Option<IncludeRules>,
    read: fn(file_name: &str, source: &str) -> Result<Manifest, SyntaxError>,
}

pub struct IncludeRules {
    /// Whether a file of this name is a part for a manifest to include, such as `lint.mk`.
    is_named: fn(file_name: &str) -> bool,
    /// Whether a file of this name, though it is no such part, may be given with a flag such as `-f`.
    may_be_given: fn(file_name: &str) -> bool,
    pub base: IncludeBase,
}

/// What the path of an included file is relative to.
#[derive(Debug, Clone, Copy)]
pub enum IncludeBase {
    /// The directory of the manifest that the tool started from.
    FirstManifest,
    IncludingFile,
}

impl ManifestFormat {
    /// Whether the tool reads this file by itself, without its being included.
    pub fn is_manifest(&self, path: &str) -> bool {
        (self.is_named)(repo_path::file_name(path))
    }

    /// Whether the file is a manifest in this format, or a part for one to include.
    pub fn can_read(&self, path: &str) -> bool {
        let file_name = repo_path::file_name(path);
        (self.is_named)(file_name) || self.includes.as_ref().is_some_and(|includes| (includes.is_named)(file_name))
    }

    /// Whether it can be read when a command names it.
    pub fn can_be_given(&self, path: &str) -> bool {
        self.can_read(path) || self.includes.as_ref().is_some_and(|it| (it.may_be_given)(repo_path::file_name(path)))
    }

    pub fn parse(&self, path: &str, source: &str) -> Result<Manifest, SyntaxError> {
        (self.read)(repo_path::file_name(path), source)
    }

    /// A file that does not parse gives [`Manifest::unknown`].
    pub fn parse_or_unknown(&self, path: &str, source: &str) -> Manifest {
        self.parse(path, source).unwrap_or_else(|_| Manifest::unknown())
    }
}

/// What one file declares. A format leaves empty what it cannot declare, or what nothing asks it for yet.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Manifest {
    /// The name of the package or crate.
    pub package: Option<String>,
    /// Each script, target or recipe, with what it runs.
    pub tasks: BTreeMap<String, String>,
    /// How many arguments a recipe takes at most, where that is known and has a limit.
    pub parameter_counts: BTreeMap<String, usize>,
    /// Tasks that cannot be listed, such as make's `run-%`.
    pub task_patterns: Vec<NamePattern>,
    /// Paths and globs of the files whose tasks are this one's too.
    pub includes: Vec<String>,
    /// Each program that the package provides, with its source file, or an empty text if none is given.
    pub programs: BTreeMap<String, String>,
    /// Cargo's examples, in the same form.
    pub examples: BTreeMap<String, String>,
    /// Cargo's features, each with what it turns on.
    pub features: BTreeMap<String, String>,
    /// The packages from outside the repository that it needs, to run or to be developed.
    pub dependencies: BTreeSet<String>,
    pub optional_dependencies: BTreeSet<String>,
    pub versions: Vec<DeclaredVersion>,
}

impl Manifest {
    /// Stands for a file that could not be read, and so might define any task.
    pub fn unknown() -> Self {
        Self { task_patterns: vec![NamePattern::ANY], ..Self::default() }
    }

    pub fn might_define_any_task(&self) -> bool {
        self.task_patterns.contains(&NamePattern::ANY)
    }

    pub fn has_pattern_for(&self, task: &str) -> bool {
        self.task_patterns.iter().any(|pattern| pattern.matches(task))
    }

    /// The programs and packages that installing this package makes available.
    pub fn installed_names(&self) -> impl Iterator<Item = &str> {
        self.programs.keys().chain(&self.dependencies).chain(&self.optional_dependencies).map(String::as_str)
    }

    /// Whether a command could ask both for the same names. What the tasks run, and the versions, may differ.
    pub fn has_same_names_as(&self, other: &Self) -> bool {
        self.package == other.package
            && self.tasks.keys().eq(other.tasks.keys())
            && self.parameter_counts == other.parameter_counts
            && self.task_patterns == other.task_patterns
            && self.includes == other.includes
            && self.programs == other.programs
            && self.examples.keys().eq(other.examples.keys())
            && self.features.keys().eq(other.features.keys())
            && self.installed_names().eq(other.installed_names())
    }

    fn with_versions(versions: impl IntoIterator<Item = DeclaredVersion>) -> Self {
        Self { versions: versions.into_iter().collect(), ..Self::default() }
    }

    /// For a format in which all that has a version is a dependency.
    fn with_dependencies(versions: impl IntoIterator<Item = DeclaredVersion>) -> Self {
        let mut versions: Vec<_> = versions.into_iter().collect();
        let dependencies = versions.iter().map(|version| version.name.clone()).collect();
        versions.retain(|version| !version.written.is_empty());
        Self { versions, dependencies, ..Self::default() }
    }

    /// For tasks whose bodies are not read.
    fn with_task_names<'n>(names: impl IntoIterator<Item = &'n str>) -> Self {
        Self { tasks: names.into_iter().map(|name| (name.to_owned(), String::new())).collect(), ..Self::default() }
    }
}

/// Every name with this start and this end.
#[derive(Debug, Clone, PartialEq)]
pub struct NamePattern {
    prefix: String,
    suffix: String,
}

impl NamePattern {
    const ANY: Self = Self { prefix: String::new(), suffix: String::new() };

    fn starting_with(prefix: String) -> Self {
        Self { prefix, suffix: String::new() }
    }

    /// `None` if the text has no wildcard. What lies between several wildcards is not compared.
    fn parse(text: &str, wildcard: char) -> Option<Self> {
        let (prefix, _) = text.split_once(wildcard)?;
        let (_, suffix) = text.rsplit_once(wildcard)?;
        Some(Self { prefix: prefix.to_owned(), suffix: suffix.to_owned() })
    }

    fn matches(&self, name: &str) -> bool {
        name.strip_prefix(&self.prefix).is_some_and(|rest| rest.ends_with(&self.suffix))
    }
}

/// The version that a manifest asks for, of a package or a tool.
#[derive(Debug, Clone, PartialEq)]
pub struct DeclaredVersion {
    pub name: String,
    /// It need not be a number: `stable` and `workspace:*` are kept too.
    pub written: String,
    pub bare: BareVersion,
}

/// What a version with no operator means where it is written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BareVersion {
    /// `1.2` is any 1.2.x.
    Prefix,
    /// Cargo: `1.2` is `^1.2`.
    Compatible,
    /// The `go` line and `rust-version`: `1.2` or later.
    Minimum,
}

impl DeclaredVersion {
    fn new(name: &str, written: &str, bare: BareVersion) -> Self {
        Self { name: name.to_owned(), written: written.trim().to_owned(), bare }
    }
}

/// The text at a JSON pointer.
fn text_at<'a>(root: &'a Value, pointer: &str) -> Option<&'a str> {
    root.pointer(pointer)?.as_str()
}

/// The entries of the maps at these JSON pointers.
fn entries_at<'a>(root: &'a Value, pointers: &'a [&str]) -> impl Iterator<Item = (&'a String, &'a Value)> {
    pointers.iter().filter_map(|pointer| root.pointer(pointer)?.as_object()).flatten()
}

/// The same entries, each with its value written out.
fn texts_at(root: &Value, pointers: &[&str]) -> BTreeMap<String, String> {
    let text_of = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    entries_at(root, pointers).map(|(name, value)| (name.clone(), text_of(value))).collect()
}

/// The texts in quotes on a line of code.
fn quoted_in(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'']).skip(1).step_by(2)
}

/// The versions in the maps at these JSON pointers. An entry is a version, or a map with a `version`.
fn versions_at(root: &Value, pointers: &[&str], bare: BareVersion) -> Vec<DeclaredVersion> {
    let version_of = |(name, entry): (&String, &Value)| {
        let written = entry.get("version").unwrap_or(entry).as_str()?;
        Some(DeclaredVersion::new(name, written, bare))
    };
    entries_at(root, pointers).filter_map(version_of).collect()
}

/// The indented lines at the start of `lines`, as one text.
fn indented_body<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.take_while(|line| line.starts_with([' ', '\t'])).map(str::trim).collect::<Vec<_>>().join("\n")
}
