//! Which words each version of a file holds, remembered between runs, so that a search reads only the files
//! that have what it looks for.

use std::sync::OnceLock;

use super::files::is_binary;
use super::name_search::{NameSearch, each_word};
use super::word_hashes::WordHashes;
use crate::base::text::Text;
use crate::cache::Cache;
use crate::formats::languages::is_code;
use crate::git::ObjectId;
use crate::snapshot::{Snapshot, Unreadable};

const CACHE: &str = "source-words.cache";

pub struct WordIndex {
    checked: Snapshot,
    cache: OnceLock<Cache>,
    /// A check of everything reads most old versions once, and would only fill the file with them.
    learns_earlier_versions: bool,
}

/// A file to search.
#[derive(Clone, Copy)]
pub struct SearchedFile<'p> {
    pub path: &'p str,
    /// `None` for content that git has not stored.
    pub blob: Option<ObjectId>,
    pub is_earlier: bool,
}

impl WordIndex {
    pub fn new(checked: &Snapshot, learns_earlier_versions: bool) -> Self {
        Self { checked: checked.clone(), cache: OnceLock::new(), learns_earlier_versions }
    }

    /// The file's text, unless it is known to hold none of the names.
    pub fn text_that_may_hold(
        &self,
        names: &NameSearch,
        file: SearchedFile,
        read: impl FnOnce() -> Result<Vec<u8>, Unreadable>,
    ) -> Result<Option<Text>, Unreadable> {
        let Some(blob) = file.blob else {
            return Ok(Some(Text::decode(read()?)));
        };
        let (cache, is_code) = (self.cache.get_or_init(|| Cache::open(&self.checked, CACHE)), is_code(file.path));
        let may_hold_one = cache.with_bytes((blob, is_code), |hashes| names.hashes().any_in(hashes));
        if may_hold_one == Some(false) {
            return Ok(None);
        }
        let text = Text::decode(read()?);
        let is_worth_learning = may_hold_one.is_none() && (self.learns_earlier_versions || !file.is_earlier);
        // Behind a filter, what is read from the disk is not what the blob holds.
        if is_worth_learning && !self.checked.has_a_filter(file.path) {
            let (bytes, mut hashes) = (text.as_str().as_bytes(), WordHashes::default());
            if is_code || !is_binary(text.as_str()) {
                each_word(bytes, |word| hashes.add(&bytes[word]));
            }
            cache.put_bytes((blob, is_code), hashes.into_bytes());
        }
        Ok(Some(text))
    }
}
