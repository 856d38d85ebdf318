//! The git attributes that make a stored file differ from the one that its author sees, or that mark it as generated.

use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, State, StateRef};

use super::Repo;
use crate::base::repo_path;

pub const FILE: &str = ".gitattributes";
/// Without one of these words, no attribute file changes what a text says.
const CONVERSIONS: [&str; 2] = ["filter", "working-tree-encoding"];
const GENERATED: &str = "linguist-generated";

#[derive(Default)]
pub struct Attributes {
    search: Search,
    names: MetadataCollection,
    /// All the attribute files, or none if none of them converts anything.
    files: Vec<AttributeFile>,
}

#[derive(Hash)]
pub struct AttributeFile {
    /// Its patterns are relative to this path's directory.
    pub path: String,
    pub content: Vec<u8>,
}

impl Attributes {
    /// From the `.gitattributes` files that are tracked, and those of the user and of the clone.
    pub fn new(repo: &Repo, tracked: Vec<AttributeFile>) -> Self {
        let files = weakest_first(repo, tracked);
        let mentions = |word: &str| files.iter().any(|file| file.content.contains_str(word));
        let converts = CONVERSIONS.into_iter().any(mentions);
        if !converts && !mentions(GENERATED) {
            return Self::default();
        }
        let (mut search, mut names) = (Search::default(), MetadataCollection::default());
        for AttributeFile { path, content } in &files {
            let may_define_macros = path == FILE;
            // Like git, pass over what is malformed.
            let _ =
                search.add_patterns_buffer(content, path.into(), Some(Path::new("")), &mut names, may_define_macros);
        }
        Self { search, names, files: if converts { files } else { Vec::new() } }
    }

    /// Empty if git stores every file as its author sees it.
    pub fn converting_files(&self) -> &[AttributeFile] {
        &self.files
    }

    /// The name of the filter that git passes this file through.
    pub fn filter_of(&self, path: &str) -> Option<String> {
        self.value_of("filter", path)
    }

    /// The encoding that git converts this file to on checkout.
    pub fn working_tree_encoding_of(&self, path: &str) -> Option<String> {
        self.value_of("working-tree-encoding", path)
    }

    pub fn is_generated(&self, path: &str) -> bool {
        self.state_of(GENERATED, path).is_some_and(|state| match state.as_ref() {
            StateRef::Set => true,
            StateRef::Value(value) => value.as_bstr() != "false",
            StateRef::Unset | StateRef::Unspecified => false,
        })
    }

    fn value_of(&self, conversion: &str, path: &str) -> Option<String> {
        if self.files.is_empty() {
            return None;
        }
        Some(self.state_of(conversion, path)?.as_ref().as_bstr()?.to_string())
    }

    fn state_of(&self, attribute: &str, path: &str) -> Option<State> {
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&self.names, [attribute]);
        let path = repo_path::to_bytes(path);
        self.search.pattern_matching_relative_path(path.as_bstr(), Case::Sensitive, Some(false), &mut outcome);
        let found = outcome.iter_selected().next()?;
        Some(found.assignment.state.to_owned())
    }
}

/// The user's own file, the tracked ones from the root down, and the clone's.
fn weakest_first(repo: &Repo, mut tracked: Vec<AttributeFile>) -> Vec<AttributeFile> {
    let untracked = |file: PathBuf| Some(AttributeFile { path: FILE.to_owned(), content: std::fs::read(file).ok()? });
    tracked.sort_by_key(|file| file.path.matches('/').count());
    let mut files = Vec::from_iter(repo.users_attribute_file().and_then(untracked));
    files.extend(tracked);
    files.extend(untracked(repo.common_dir().join("info/attributes")));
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
