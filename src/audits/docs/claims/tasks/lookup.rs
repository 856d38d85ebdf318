//! Looking a task up in the manifests of one snapshot.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::audits::docs::classify;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::references::invocation::{Request, Wanted};
use crate::base::repo_path;
use crate::formats::glob::Glob;
use crate::formats::tasks::{Runner, TaskFile};
use crate::snapshot::{Located, Snapshot};

/// Files that one manifest may include, directly or not.
const MOST_INCLUDES: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub enum Lookup {
    /// `file` defines it. `is_exact` is false if that is not where the command would look.
    Defined {
        file: String,
        is_exact: bool,
    },
    /// Only the runner could tell.
    Unknowable,
    /// `files` are where the command would look.
    Undefined {
        files: Vec<String>,
        is_claim: bool,
    },
    NoSuchWorkspace,
}

pub struct Manifests<'a> {
    snapshot: &'a Snapshot,
    all: OnceLock<Vec<(&'a str, Runner)>>,
    parsed: Memo<String, TaskFile>,
    unread: Mutex<BTreeSet<String>>,
}

impl<'a> Manifests<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, all: OnceLock::new(), parsed: Memo::default(), unread: Mutex::default() }
    }

    pub fn of(&self, runner: Runner) -> impl Iterator<Item = &'a str> + Clone + use<'a, '_> {
        let all = self.all.get_or_init(|| {
            self.snapshot.files_below("").filter_map(|(path, _)| Some((path, Runner::of_manifest(path)?))).collect()
        });
        all.iter().filter(move |(_, other)| *other == runner).map(|(path, _)| *path)
    }

    pub fn parsed(&self, path: &str) -> Arc<TaskFile> {
        self.parsed.get(path.to_owned(), || {
            // An include that is not there may be one that the build makes.
            let Some(runner) = Runner::of_file(path).filter(|_| self.snapshot.contains(path)) else {
                return TaskFile::unknowable();
            };
            let text = self.snapshot.text(path).map_err(|cause| cause.to_string());
            text.and_then(|text| runner.try_parse(text.as_str()).map_err(|error| error.message)).unwrap_or_else(
                |cause| {
                    if !classify::is_foreign(path) && !path.contains("template") {
                        self.unread
                            .lock()
                            .unwrap_or_else(PoisonError::into_inner)
                            .insert(format!("`{path}` was not read: {cause}"));
                    }
                    TaskFile::unknowable()
                },
            )
        })
    }

    /// Why each manifest that was asked about, and could not answer, was not read.
    pub fn unread(&self) -> BTreeSet<String> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn look_up(&self, request: &Request, doc_path: &str) -> Lookup {
        if request.runner == Runner::Cargo {
            return self.look_up_crate(request);
        }
        let Some((nearest, is_certain)) = self.searched(request, doc_path) else { return Lookup::Unknowable };
        if nearest.is_empty() && request.workspace.is_some() {
            return Lookup::NoSuchWorkspace;
        }
        let files = self.with_includes(&nearest);
        if let Some(found) = self.find(request, &files, true) {
            return found;
        }
        let all: Vec<_> = self.of(request.runner).collect();
        // A doc often leaves it to the prose to say which package it is in.
        let elsewhere = self.find(request, &self.with_includes(&all), false);
        match elsewhere.filter(|found| !is_certain && *found != Lookup::Unknowable) {
            Some(found) => found,
            None if request.wanted == Wanted::TaskOrProgram
                && all.iter().any(|manifest| self.installs(manifest, &request.name)) =>
            {
                Lookup::Unknowable
            }
            None => Lookup::Undefined { files, is_claim: !all.is_empty() && request.wanted == Wanted::Task },
        }
    }

    /// The manifests that the command reads, and whether it certainly reads no other.
    fn searched(&self, request: &Request, doc_path: &str) -> Option<(Vec<&'a str>, bool)> {
        let in_directory = |directory: &str| {
            self.of(request.runner).filter(|manifest| repo_path::parent(manifest) == directory).collect::<Vec<_>>()
        };
        let around = |path: &str| repo_path::ancestors(path).flat_map(in_directory).collect::<Vec<_>>();
        if let Some(workspace) = &request.workspace {
            let matching = self.workspaces(workspace)?;
            return (self.of(request.runner).next().is_some()).then_some((matching, true));
        }
        let Some((written, is_certain)) = &request.directory else { return Some((around(doc_path), false)) };
        let real = repo_path::ancestors(doc_path).find_map(|base| {
            match self.snapshot.locate(&repo_path::join(base, written)?) {
                Located::Directory(directory) => Some(directory),
                _ => None,
            }
        });
        match real {
            Some(directory) if *is_certain => Some((
                repo_path::with_ancestors(&directory)
                    .map(in_directory)
                    .find(|found| !found.is_empty())
                    .unwrap_or_default(),
                true,
            )),
            Some(directory) => Some(([in_directory(&directory), around(doc_path)].concat(), false)),
            // Such as the `cd` after a clone, or one into the reader's own project.
            None => None,
        }
    }

    /// The packages that a filter selects, by name, by name without its scope, or by directory.
    fn workspaces(&self, filter: &str) -> Option<Vec<&'a str>> {
        let filter = filter
            .trim_start_matches("...")
            .trim_end_matches("...")
            .trim_matches(['^', '{', '}'])
            .trim_start_matches("./")
            .trim_end_matches('/');
        if crate::audits::docs::references::shape::is_made_up(filter) || matches!(filter, "." | "pkg" | "workspace") {
            return None;
        }
        let glob = Glob::new(filter)?;
        let is_selected = |manifest: &&str| {
            let (directory, file) = (repo_path::parent(manifest), self.parsed(manifest));
            let names = [file.package.as_deref().unwrap_or_default(), directory];
            filter == "*"
                || *file == TaskFile::unknowable()
                || names.iter().any(|name| glob.matches(name) || glob.matches(repo_path::file_name(name)))
        };
        Some(self.of(Runner::Node).filter(is_selected).collect())
    }

    fn with_includes(&self, manifests: &[&str]) -> Vec<String> {
        let mut all = Vec::new();
        for manifest in manifests {
            let mut files = vec![(*manifest).to_owned()];
            let mut next = 0;
            while let Some(file) = files.get(next).cloned().filter(|_| next < MOST_INCLUDES) {
                // make reads includes from where it runs, and just from the including file.
                let base =
                    repo_path::parent(if Runner::of_file(&file) == Some(Runner::Make) { manifest } else { &file });
                for path in self.parsed(&file).includes.iter().flat_map(|include| self.included(base, include)) {
                    if !files.contains(&path) {
                        files.push(path);
                    }
                }
                next += 1;
            }
            all.extend(files);
        }
        all
    }

    /// A file that is not there stays in the list, where it reads as one that might define anything.
    fn included(&self, base: &str, include: &str) -> Vec<String> {
        let path = repo_path::join(base, include).unwrap_or_default();
        match Glob::new(&path).filter(|_| path.contains('*')) {
            Some(glob) => self
                .snapshot
                .files_below(glob.prefix())
                .map(|(path, _)| path)
                .filter(|path| glob.matches(path))
                .map(str::to_owned)
                .collect(),
            None => vec![path],
        }
    }

    fn find(&self, request: &Request, files: &[String], is_exact: bool) -> Option<Lookup> {
        if let Some(file) = files.iter().find(|file| self.parsed(file).tasks.contains_key(&request.name)) {
            return Some(Lookup::Defined { file: file.clone(), is_exact });
        }
        let is_a_file = |file: &String| {
            request.runner == Runner::Make
                && self.snapshot.contains(&repo_path::child(repo_path::parent(file), &request.name))
        };
        files
            .iter()
            .any(|file| self.parsed(file).has_pattern_for(&request.name) || is_a_file(file))
            .then_some(Lookup::Unknowable)
    }

    fn installs(&self, manifest: &str, program: &str) -> bool {
        let provides = |package: &String| {
            package.split(['@', '/']).any(|part| part == program || part.strip_suffix("-cli") == Some(program))
        };
        self.parsed(manifest).dependencies.iter().any(provides)
    }

    fn look_up_crate(&self, request: &Request) -> Lookup {
        let name = &request.name;
        let defines = |manifest: &&str| {
            let file = self.parsed(manifest);
            let has_source =
                |source: String| self.snapshot.entry(&repo_path::child(repo_path::parent(manifest), &source)).is_some();
            let is_the_package = file.package.as_ref() == Some(name);
            match request.wanted {
                Wanted::Binary => {
                    let main_is_renamed = file.tasks.values().any(|path| path.ends_with("src/main.rs"));
                    file.tasks.contains_key(name)
                        || (is_the_package && !main_is_renamed && has_source("src/main.rs".to_owned()))
                        || has_source(format!("src/bin/{name}.rs"))
                        || has_source(format!("src/bin/{name}/main.rs"))
                }
                _ => is_the_package,
            }
        };
        let might_define = |manifest: &str| {
            let file = self.parsed(manifest);
            file.has_pattern_for(name) && !classify::is_foreign(manifest) && !manifest.contains("template")
                || file.dependencies.contains(name)
        };
        match self.of(Runner::Cargo).find(defines) {
            Some(file) => Lookup::Defined { file: file.to_owned(), is_exact: true },
            None if self.of(Runner::Cargo).any(might_define) => Lookup::Unknowable,
            None => Lookup::Undefined {
                files: self.of(Runner::Cargo).map(str::to_owned).collect(),
                is_claim: self.of(Runner::Cargo).next().is_some(),
            },
        }
    }
}
