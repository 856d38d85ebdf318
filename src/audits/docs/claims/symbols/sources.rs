//! Finding the source files that hold a name, and parsing only those.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::audits::docs::source::name_search::{NameHints, NameSearch};
use crate::audits::docs::source::word_index::{SearchedFile, WordIndex};
use crate::base::limits;
use crate::base::text::Text;
use crate::formats::languages::outline::{Definition, LazyOutline, is_minified};
use crate::formats::languages::{Language, is_code};
use crate::snapshot::{Entry, Snapshot, Unreadable};

/// Some files of a snapshot, searched for more names as they are needed.
pub struct Sources<'a> {
    snapshot: &'a Snapshot,
    index: Arc<WordIndex>,
    files: Vec<CodeFile<'a>>,
    /// The smallest file comes first, since it is the quickest to parse.
    files_by_name: FxHashMap<String, Vec<FileWithName>>,
    /// The files that could not be searched.
    pub unread: BTreeMap<&'a str, Unreadable>,
}

pub struct CodeFile<'a> {
    pub path: &'a str,
    pub entry: Entry,
    is_too_large_to_parse: AtomicBool,
    outline: OnceLock<Box<LazyOutline>>,
}

impl CodeFile<'_> {
    /// Known once it has been searched. Such a file seems to define every word in it.
    pub fn is_too_large_to_parse(&self) -> bool {
        self.is_too_large_to_parse.load(Ordering::Relaxed)
    }
}

/// A file in which a search found some name.
pub struct FileWithName {
    /// Its position among the sources.
    pub index: u32,
    bytes: u32,
    pub hints: NameHints,
    definitions: OnceLock<Box<[Definition]>>,
}

impl<'a> Sources<'a> {
    pub fn new(snapshot: &'a Snapshot, index: Arc<WordIndex>, files: impl Iterator<Item = (&'a str, Entry)>) -> Self {
        let files = files.filter(|(path, entry)| is_source(path, *entry)).map(|(path, entry)| CodeFile {
            path,
            entry,
            is_too_large_to_parse: AtomicBool::new(false),
            outline: OnceLock::new(),
        });
        Self { snapshot, index, files: files.collect(), files_by_name: FxHashMap::default(), unread: BTreeMap::new() }
    }

    /// Reads every file once, unless all the names have been searched for before.
    pub fn search<'n>(&mut self, names: impl Iterator<Item = &'n str>) {
        let search = NameSearch::new(names.filter(|name| !self.was_searched_for(name)));
        if search.names.is_empty() {
            return;
        }
        let indices = (0..self.files.len()).into_par_iter();
        let results: Vec<_> = indices.map(|index| self.search_file(index, &search)).collect();
        let mut files_by_name: FxHashMap<_, _> = search.names.iter().map(|name| (*name, Vec::new())).collect();
        for (file, result) in self.files.iter().zip(results) {
            match result {
                Ok(found) => {
                    found.into_iter().for_each(|(name, file)| files_by_name.entry(name).or_default().push(file))
                }
                Err(cause) => _ = self.unread.insert(file.path, cause),
            }
        }
        for (name, mut files) in files_by_name {
            files.sort_by_key(|file| file.bytes);
            self.files_by_name.insert(name.to_owned(), files);
        }
    }

    fn search_file<'n>(
        &self,
        index: usize,
        search: &NameSearch<'n>,
    ) -> Result<Vec<(&'n str, FileWithName)>, Unreadable> {
        let file = &self.files[index];
        let searched = SearchedFile { path: file.path, blob: file.entry.id, is_earlier: false };
        let Some(text) = self.index.text_that_may_hold(search, searched, || self.snapshot.read_unlogged(file.path))?
        else {
            return Ok(Vec::new());
        };
        file.is_too_large_to_parse.store(is_too_large_to_parse(file.path, text.as_str()), Ordering::Relaxed);
        let (index, bytes) = (index as u32, text.as_str().len() as u32);
        let found = search.found_in(file.path, text.as_str());
        Ok(found
            .into_iter()
            .map(|(name, hints)| (name, FileWithName { index, bytes, hints, definitions: OnceLock::new() }))
            .collect())
    }

    pub fn was_searched_for(&self, name: &str) -> bool {
        self.files_by_name.contains_key(name)
    }

    /// None until the name has been searched for.
    pub fn files_with<'s>(&'s self, name: &str) -> std::slice::Iter<'s, FileWithName> {
        self.files_by_name.get(name).map(Vec::as_slice).unwrap_or_default().iter()
    }

    pub fn file(&self, found: &FileWithName) -> &CodeFile<'a> {
        &self.files[found.index as usize]
    }

    /// `name` is the one that the file was found to hold.
    pub fn definitions<'s>(&self, name: &str, found: &'s FileWithName) -> &'s [Definition] {
        found.definitions.get_or_init(|| self.outline(found).definitions_of(name).into())
    }

    pub fn outline(&self, found: &FileWithName) -> &LazyOutline {
        let file = self.file(found);
        file.outline.get_or_init(|| Box::new(outline_of(file.path, self.snapshot.read(file.path))))
    }
}

pub fn is_source(path: &str, entry: Entry) -> bool {
    entry.kind.is_file() && is_code(path)
}

/// Empty for a file that could not be read. The read has logged that already.
pub fn outline_of(path: &str, content: Result<Vec<u8>, Unreadable>) -> LazyOutline {
    LazyOutline::new(path, Text::decode(content.unwrap_or_default()))
}

/// A minified file is not parsed at any size, and nothing is lost by that.
pub fn is_too_large_to_parse(path: &str, source: &str) -> bool {
    source.len() > limits::PARSED_SOURCE_BYTES && Language::of_file(path).is_some() && !is_minified(source)
}

/// Why such a file's definitions are not known.
pub fn too_large_to_parse() -> Unreadable {
    let limit = limits::PARSED_SOURCE_BYTES >> 20;
    Unreadable::Failed(format!("it is over the limit of {limit} MiB for a source file that is parsed"))
}
