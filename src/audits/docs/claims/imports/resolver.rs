//! The repository's own packages, and where an import of one leads in a snapshot.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::lookup::{ImportTarget, ModuleFiles};
use super::{python, rust, script};
use crate::audits::docs::memo::Memo;
use crate::audits::docs::source::files::FileRole;
use crate::base::repo_path;
use crate::formats::languages::imports::ImportSyntax;
use crate::formats::manifests;
use crate::snapshot::{Located, PathKind, Snapshot};

/// The path of each manifest, by the name of its package.
type ManifestsByName = FxHashMap<String, Vec<String>>;

pub struct ImportResolver<'a> {
    pub files: ModuleFiles<'a>,
    python_packages: OnceLock<Vec<&'a str>>,
    /// By the manifests' file name.
    manifests: Memo<&'static str, ManifestsByName>,
    modules: Memo<(ImportSyntax, String), ImportTarget>,
}

impl<'a> ImportResolver<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let (python_packages, manifests, modules) = Default::default();
        Self { files: ModuleFiles::new(snapshot), python_packages, manifests, modules }
    }

    pub fn module(&self, syntax: ImportSyntax, module: &str) -> ImportTarget {
        let resolve = || match syntax {
            ImportSyntax::Python => python::module(&self.files, self.python_packages(), module),
            ImportSyntax::Script => self.in_package("package.json", script::package_of(module), |manifest| {
                script::module(&self.files, manifest, module)
            }),
            ImportSyntax::Rust => {
                self.in_package("Cargo.toml", module.split("::").next().unwrap_or(module), |manifest| {
                    rust::module(&self.files, manifest, module)
                })
            }
            ImportSyntax::Go => self.go_package(module),
            ImportSyntax::Java => self.java_class(module),
        };
        (*self.modules.get((syntax, module.to_owned()), resolve)).clone()
    }

    /// `path` is where the module leads.
    pub fn name(&self, syntax: ImportSyntax, path: &str, name: &str) -> ImportTarget {
        match syntax {
            ImportSyntax::Python => python::name(&self.files, self.python_packages(), path, name),
            ImportSyntax::Script => script::name(&self.files, path, name, |other| self.module(syntax, other)),
            ImportSyntax::Rust => rust::name(&self.files, path, name),
            ImportSyntax::Go | ImportSyntax::Java => ImportTarget::Unlisted,
        }
    }

    pub fn python_packages(&self) -> &[&'a str] {
        self.python_packages.get_or_init(|| python::packages(self.files.snapshot))
    }

    fn in_package(
        &self,
        file_name: &'static str,
        package: &str,
        resolve: impl Fn(&str) -> ImportTarget,
    ) -> ImportTarget {
        let manifests = self.manifests.get(file_name, || self.read_manifests(file_name));
        match manifests.get(package).map(Vec::as_slice) {
            Some([only]) => resolve(only),
            Some(_) => ImportTarget::Unlisted,
            None => ImportTarget::NotOurs,
        }
    }

    fn read_manifests(&self, file_name: &str) -> ManifestsByName {
        let snapshot = self.files.snapshot;
        let is_wanted =
            |path: &&str| repo_path::file_name(path) == file_name && FileRole::of(path) == FileRole::Product;
        let mut by_name = ManifestsByName::default();
        for path in snapshot.paths_containing(file_name).filter(is_wanted) {
            if let Some(name) = snapshot.text(path).ok().and_then(|text| package_name(path, text.as_str())) {
                by_name.entry(name).or_default().push(path.to_owned());
            }
        }
        by_name
    }

    fn go_package(&self, import: &str) -> ImportTarget {
        let snapshot = self.files.snapshot;
        let in_module = |module: &str| {
            self.in_package("go.mod", module, |manifest| {
                let rest = import[module.len()..].trim_start_matches('/');
                let directory = repo_path::child(repo_path::parent(manifest), rest).trim_end_matches('/').to_owned();
                match snapshot.locate(&directory) {
                    // `/v2` may be a later major version, on a branch of its own.
                    Located::Missing if rest.starts_with('v') => ImportTarget::Unlisted,
                    Located::Missing if snapshot.is_ignored(&directory, PathKind::Directory) => ImportTarget::Unlisted,
                    Located::Missing => ImportTarget::Missing(module.to_owned()),
                    Located::Directory(_) => ImportTarget::Found(directory),
                    Located::File(_) | Located::Elsewhere => ImportTarget::Unlisted,
                }
            })
        };
        let mut targets = repo_path::with_ancestors(import).map(in_module);
        targets.find(|target| *target != ImportTarget::NotOurs).unwrap_or(ImportTarget::NotOurs)
    }

    /// A class may come from a library with the same group, so only history shows that a missing one was ours.
    fn java_class(&self, class: &str) -> ImportTarget {
        let (snapshot, path) = (self.files.snapshot, class.replace('.', "/"));
        let (package, name) = (repo_path::parent(&path), repo_path::file_name(&path));
        let group = format!("/{}/", Vec::from_iter(package.split('/').take(2)).join("/"));
        if snapshot.paths_containing(&group).next().is_none() {
            return ImportTarget::NotOurs;
        }
        let is_in_the_package = |file: &&str| repo_path::ends_with(repo_path::parent(file), package);
        let files: Vec<_> = snapshot.paths_containing(&format!("{package}/")).filter(is_in_the_package).collect();
        let is_named_so = |file: &&&str| repo_path::file_name(file).split('.').next() == Some(name);
        // A Kotlin file may hold any number of classes.
        let declares_it =
            |file: &&&str| file.ends_with(".kt") && (*self.files.read(file)).as_ref().is_none_or(|it| it.has(name));
        match files.iter().find(is_named_so).or_else(|| files.iter().find(declares_it)) {
            Some(file) => ImportTarget::Found((*file).to_owned()),
            None => ImportTarget::Missing(package.to_owned()),
        }
    }
}

/// The name by which a manifest's package is imported.
pub fn package_name(path: &str, source: &str) -> Option<String> {
    let name = manifests::format_with_versions(path)?.parse(path, source).ok()?.package?;
    Some(if path.ends_with("Cargo.toml") { name.replace('-', "_") } else { name })
}
