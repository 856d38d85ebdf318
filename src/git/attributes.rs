//! The git attributes that make a stored file differ from the one that its author sees.

use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix_attributes::Search;
use gix_attributes::search::{MetadataCollection, Outcome};

use super::Repo;
use crate::base::repo_path;
use crate::cache::digest;
use crate::snapshot::Snapshot;

const FILE: &str = ".gitattributes";
/// Without one of these words, no attribute file changes what a text says.
const CONVERSIONS: [&str; 2] = ["filter", "working-tree-encoding"];

#[derive(Default)]
pub struct Attributes {
    search: Search,
    names: MetadataCollection,
    /// Of all the attribute files. `None` if none of them converts anything.
    pub digest: Option<u64>,
}

struct AttributeFile {
    /// Its patterns are relative to this path's directory.
    path: String,
    content: Vec<u8>,
}

impl Attributes {
    pub fn of(snapshot: &Snapshot) -> Self {
        let files = files_weakest_first(snapshot);
        if !files.iter().any(|file| CONVERSIONS.iter().any(|word| file.content.contains_str(word))) {
            return Self::default();
        }
        let mut attributes = Self::default();
        for AttributeFile { path, content } in &files {
            let may_define_macros = path == FILE;
            let (search, names) = (&mut attributes.search, &mut attributes.names);
            // Like git, pass over what is malformed.
            let _ = search.add_patterns_buffer(content, path.into(), Some(Path::new("")), names, may_define_macros);
        }
        attributes.digest = Some(digest(Vec::from_iter(files.iter().map(|file| (&file.path, &file.content)))));
        attributes
    }

    /// The name of the filter that git passes this file through.
    pub fn filter_of(&self, path: &str) -> Option<String> {
        self.digest?;
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&self.names, ["filter"]);
        let path = repo_path::to_bytes(path);
        self.search.pattern_matching_relative_path(path.as_bstr(), Case::Sensitive, Some(false), &mut outcome);
        let found = outcome.iter_selected().next()?;
        Some(found.assignment.state.as_bstr()?.to_string())
    }
}

/// The user's own file, the snapshot's from the root down, and the clone's.
fn files_weakest_first(snapshot: &Snapshot) -> Vec<AttributeFile> {
    let repo = snapshot.repo();
    let outside = |file: PathBuf| Some(AttributeFile { path: FILE.to_owned(), content: std::fs::read(file).ok()? });
    let mut tracked: Vec<_> =
        snapshot.paths_containing(FILE).filter(|path| repo_path::file_name(path) == FILE).collect();
    tracked.sort_by_key(|path| path.matches('/').count());
    let inside = |path: &str| Some(AttributeFile { path: path.to_owned(), content: snapshot.raw_bytes(path).ok()? });

    let mut files = Vec::from_iter(repo.users_attribute_file().and_then(outside));
    files.extend(tracked.into_iter().filter_map(inside));
    files.extend(outside(repo.common_dir().join("info/attributes")));
    files
}

impl Repo {
    /// Whether this filter is set up here. In a clone that lacks the key, git-crypt's is not, and the
    /// disk holds the stored form.
    pub fn has_filter(&self, filter: &str) -> bool {
        ["clean", "smudge", "process"].iter().any(|key| self.setting(&format!("filter.{filter}.{key}")).is_some())
    }

    fn users_attribute_file(&self) -> Option<PathBuf> {
        let named = self.with_gix(|gix| gix.config_snapshot().trusted_path("core.attributesFile").ok().flatten())?;
        named.or_else(|| gix::path::env::xdg_config("attributes", &mut |name| std::env::var_os(name)))
    }
}
