//! Finding the source files that hold a name, and parsing only those.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::span_of;
use crate::formats::symbols::outline::Outline;
use crate::formats::symbols::{Language, is_code, may_define, words};
use crate::formats::text::Text;
use crate::git::{Entry, Snapshot, Unreadable};

/// Up to this many names, looking for each is quicker than cutting a file into words.
const FEW_NAMES: usize = 8;

/// Some files of a snapshot, searched for more names as they are needed.
pub struct Sources<'a> {
    snapshot: &'a Snapshot,
    files: Vec<File<'a>>,
    /// The smallest file first, since it is the quickest to parse.
    holders: FxHashMap<String, Vec<Holder>>,
    /// Why some file could not be searched.
    pub gap: Option<String>,
}

pub struct File<'a> {
    pub path: &'a str,
    pub entry: Entry,
    outline: OnceLock<Box<Outline>>,
}

#[derive(Clone, Copy)]
pub struct Holder {
    pub file: u32,
    len: u32,
    pub may_define: bool,
}

impl<'a> Sources<'a> {
    pub fn new(snapshot: &'a Snapshot, files: impl Iterator<Item = (&'a str, Entry)>) -> Self {
        let files = files.filter(|(path, entry)| is_source(path, *entry)).map(|(path, entry)| File {
            path,
            entry,
            outline: OnceLock::new(),
        });
        Self { snapshot, files: files.collect(), holders: FxHashMap::default(), gap: None }
    }

    /// Reads every file once, unless all the names have been searched for before.
    pub fn search<'n>(&mut self, names: impl Iterator<Item = &'n str>) {
        let names: FxHashSet<_> = names.filter(|name| !self.holders.contains_key(*name)).collect();
        if names.is_empty() {
            return;
        }
        let search_file = |(file, index): (&File, u32)| {
            let text = match self.snapshot.read(file.path) {
                // Nobody writes a file of that size by hand.
                Err(Unreadable::TooLarge) => Text::from(""),
                read => Text::decode(read.map_err(|cause| cause.about(file.path))?),
            };
            let len = text.as_str().len() as u32;
            let found = names_in(file.path, text.as_str(), &names).into_iter();
            Ok(found.map(|(name, may_define)| (name, Holder { file: index, len, may_define })).collect())
        };
        let searched: Vec<Result<Vec<_>, String>> =
            self.files.par_iter().zip(0..self.files.len() as u32).map(search_file).collect();
        let mut holders: FxHashMap<_, _> = names.iter().map(|name| (*name, Vec::new())).collect();
        for found in searched {
            match found {
                Ok(found) => found.into_iter().for_each(|(name, holder)| holders.entry(name).or_default().push(holder)),
                Err(reason) => _ = self.gap.get_or_insert(reason),
            }
        }
        holders.values_mut().for_each(|holders| holders.sort_by_key(|holder| holder.len));
        self.holders.extend(holders.into_iter().map(|(name, holders)| (name.to_owned(), holders)));
    }

    /// `None` until the name has been searched for.
    pub fn holders(&self, name: &str) -> Option<&[Holder]> {
        self.holders.get(name).map(Vec::as_slice)
    }

    pub fn open(&self, holder: &Holder) -> (&File<'a>, &Outline) {
        let file = &self.files[holder.file as usize];
        (file, file.outline.get_or_init(|| Box::new(outline_of(file.path, self.snapshot.read(file.path)))))
    }
}

pub fn is_source(path: &str, entry: Entry) -> bool {
    entry.kind.is_file() && is_code(path)
}

pub fn outline_of(path: &str, content: Result<Vec<u8>, Unreadable>) -> Outline {
    content.map(|bytes| Outline::of(path, Text::decode(bytes).as_str())).unwrap_or_default()
}

/// Those of `names` that are words of the source, each with whether it may be defined there.
pub fn names_in<'n>(path: &str, source: &str, names: &FxHashSet<&'n str>) -> FxHashMap<&'n str, bool> {
    let mut found = FxHashMap::<&str, bool>::default();
    if names.len() <= FEW_NAMES
        && !names.iter().any(|name| memchr::memmem::find(source.as_bytes(), name.as_bytes()).is_some())
    {
        return found;
    }
    let language = Language::of_file(path);
    for (name, word) in words(source).filter_map(|word| Some((*names.get(word)?, word))) {
        let defines = found.entry(name).or_default();
        *defines = *defines || language.is_some_and(|language| may_define(source, span_of(word, source), language));
    }
    found
}
