//! What a kind of claim asks of each source file.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::{FileRole, SourceVersion, is_binary};
use super::name_search::NameSearch;
use super::word_index::{SearchedFile, WordIndex};
use crate::base::text::Text;
use crate::formats::languages::is_code;
use crate::snapshot::Unreadable;

pub trait SourceQuestion: Clone + Eq + Hash + Send + Sync {
    /// What one file says. It must follow from the file's path and text alone.
    type Answer: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync;

    /// Whether the file at this path could give an answer that is a proof. It spares reading old versions of others.
    fn may_be_proven_in(path: &str) -> bool;

    /// Whether the code of a test can give an answer. It spares most questions half of the source.
    fn is_put_to_tests(&self) -> bool;

    /// Only a file whose text or path holds one of these whole words is asked.
    fn search_words(&self) -> Vec<String>;

    fn answer_in(&self, file: &SourceVersion) -> Option<Self::Answer>;

    /// Whether this answer makes the claim true, whatever the other files say.
    fn is_settled_by(&self, answer: &Self::Answer) -> bool;

    /// Whether this answer, from an earlier commit, shows that the claim was about this repository. Such an
    /// answer must also settle the question.
    fn is_proven_by(&self, answer: &Self::Answer) -> bool;

    fn is_proven_in(&self, file: &SourceVersion) -> bool {
        self.answer_in(file).is_some_and(|answer| self.is_proven_by(&answer))
    }
}

/// An answer, and the file that gave it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sighting<A> {
    pub path: String,
    pub answer: A,
}

/// The search words of some questions.
pub struct QuestionWords {
    positions: FxHashMap<String, Vec<usize>>,
    for_tests: Vec<String>,
}

impl QuestionWords {
    pub fn of<'q, Q: SourceQuestion + 'q>(questions: impl Iterator<Item = &'q Q>) -> Self {
        let (mut positions, mut for_tests) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (position, question) in questions.enumerate() {
            let words = question.search_words();
            if question.is_put_to_tests() {
                for_tests.extend_from_slice(&words);
            }
            words.into_iter().for_each(|word| positions.entry(word).or_default().push(position));
        }
        Self { positions, for_tests }
    }

    pub fn finder(&self) -> QuestionFinder<'_> {
        let (all, for_tests) = (self.positions.keys().map(String::as_str), self.for_tests.iter().map(String::as_str));
        QuestionFinder { words: self, all: NameSearch::new(all), for_tests: NameSearch::new(for_tests) }
    }
}

pub struct QuestionFinder<'w> {
    words: &'w QuestionWords,
    all: NameSearch<'w>,
    for_tests: NameSearch<'w>,
}

impl QuestionFinder<'_> {
    /// The file with the positions of the questions to put to it. `None` if there are none.
    pub fn questions_for(
        &self,
        index: &WordIndex,
        file: SearchedFile,
        read: impl Fn() -> Result<Vec<u8>, Unreadable>,
    ) -> Result<Option<(SourceVersion, Vec<usize>)>, Unreadable> {
        let search =
            if is_code(file.path) && FileRole::of(file.path) == FileRole::Test { &self.for_tests } else { &self.all };
        let mut words = search.held_by(file.path);
        let text = match index.text_that_may_hold(search, file, &read)? {
            Some(text) => text,
            None if words.is_empty() => return Ok(None),
            None => Text::decode(read()?),
        };
        if !is_binary(text.as_str()) {
            words.extend(search.held_by(text.as_str()));
        }
        let mut positions: Vec<_> = words.into_iter().flat_map(|word| &self.words.positions[word]).copied().collect();
        positions.sort_unstable();
        positions.dedup();
        Ok(if positions.is_empty() { None } else { Some((SourceVersion::of_text(file.path, text), positions)) })
    }
}
