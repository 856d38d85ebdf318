//! Finding the source files that hold a name, and parsing only those.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::names::{Names, Sighting};
use crate::base::limits;
use crate::base::text::Text;
use crate::formats::languages::outline::Outline;
use crate::formats::languages::{Language, is_code};
use crate::snapshot::{Entry, Snapshot, Unreadable};

/// Some files of a snapshot, searched for more names as they are needed.
pub struct Sources<'a> {
    snapshot: &'a Snapshot,
    files: Vec<File<'a>>,
    /// The smallest file first, since it is the quickest to parse.
    holders: FxHashMap<String, Vec<Holder>>,
    /// The files that could not be searched.
    pub unread: BTreeMap<&'a str, Unreadable>,
}

pub struct File<'a> {
    pub path: &'a str,
    pub entry: Entry,
    is_oversized: AtomicBool,
    outline: OnceLock<Box<Outline>>,
}

impl File<'_> {
    /// Whether a search has found it too large to parse, so that it seems to define every word in it.
    pub fn is_oversized(&self) -> bool {
        self.is_oversized.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Copy)]
pub struct Holder {
    pub file: u32,
    len: u32,
    pub seen: Sighting,
}

impl<'a> Sources<'a> {
    pub fn new(snapshot: &'a Snapshot, files: impl Iterator<Item = (&'a str, Entry)>) -> Self {
        let files = files.filter(|(path, entry)| is_source(path, *entry)).map(|(path, entry)| File {
            path,
            entry,
            is_oversized: AtomicBool::new(false),
            outline: OnceLock::new(),
        });
        Self { snapshot, files: files.collect(), holders: FxHashMap::default(), unread: BTreeMap::new() }
    }

    /// Reads every file once, unless all the names have been searched for before.
    pub fn search<'n>(&mut self, names: impl Iterator<Item = &'n str>) {
        let names = Names::new(names.filter(|name| !self.holders.contains_key(*name)));
        if names.all.is_empty() {
            return;
        }
        let search_file = |(file, index): (&File<'a>, u32)| {
            let text = Text::decode(self.snapshot.read_unlogged(file.path).map_err(|cause| (file.path, cause))?);
            file.is_oversized.store(is_too_large_to_parse(file.path, text.as_str()), Ordering::Relaxed);
            let len = text.as_str().len() as u32;
            let found = names.found_in(file.path, text.as_str()).into_iter();
            Ok(found.map(|(name, seen)| (name, Holder { file: index, len, seen })).collect())
        };
        let searched: Vec<Result<Vec<_>, _>> =
            self.files.par_iter().zip(0..self.files.len() as u32).map(search_file).collect();
        let mut holders: FxHashMap<_, _> = names.all.iter().map(|name| (*name, Vec::new())).collect();
        for found in searched {
            match found {
                Ok(found) => found.into_iter().for_each(|(name, holder)| holders.entry(name).or_default().push(holder)),
                Err((path, cause)) => _ = self.unread.insert(path, cause),
            }
        }
        holders.values_mut().for_each(|holders| holders.sort_by_key(|holder| holder.len));
        self.holders.extend(holders.into_iter().map(|(name, holders)| (name.to_owned(), holders)));
    }

    /// `None` until the name has been searched for.
    pub fn holders(&self, name: &str) -> Option<&[Holder]> {
        self.holders.get(name).map(Vec::as_slice)
    }

    pub fn file(&self, holder: &Holder) -> &File<'a> {
        &self.files[holder.file as usize]
    }

    pub fn open(&self, holder: &Holder) -> (&File<'a>, &Outline) {
        let file = self.file(holder);
        (file, file.outline.get_or_init(|| Box::new(outline_of(file.path, self.snapshot.read(file.path)))))
    }
}

pub fn is_source(path: &str, entry: Entry) -> bool {
    entry.kind.is_file() && is_code(path)
}

pub fn outline_of(path: &str, content: Result<Vec<u8>, Unreadable>) -> Outline {
    content.map(|bytes| Outline::of(path, Text::decode(bytes).as_str())).unwrap_or_default()
}

pub fn is_too_large_to_parse(path: &str, source: &str) -> bool {
    source.len() > limits::PARSED_SOURCE_BYTES && Language::of_file(path).is_some()
}

/// Why such a file's definitions are not known.
pub fn too_large_to_parse() -> Unreadable {
    let limit = limits::PARSED_SOURCE_BYTES >> 20;
    Unreadable::Failed(format!("it is over the limit of {limit} MiB for a source file that is parsed"))
}
