//! What a kind of claim asks of each source file.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::SourceVersion;
use super::name_search::NameSearch;

pub trait SourceQuestion: Clone + Eq + Hash + Send + Sync {
    /// What one file says. It must follow from the file's path and text alone.
    type Answer: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync;

    /// Whether the file at this path could give an answer that is a proof. It spares reading old versions of others.
    fn may_be_proven_in(path: &str) -> bool;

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
pub struct QuestionWords(FxHashMap<String, Vec<usize>>);

impl QuestionWords {
    pub fn of<'q, Q: SourceQuestion + 'q>(questions: impl Iterator<Item = &'q Q>) -> Self {
        let mut positions = FxHashMap::<_, Vec<_>>::default();
        for (position, question) in questions.enumerate() {
            question.search_words().into_iter().for_each(|word| positions.entry(word).or_default().push(position));
        }
        Self(positions)
    }

    /// Gives a function that finds the positions of the questions to put to a file.
    pub fn finder(&self) -> impl Fn(&SourceVersion) -> Vec<usize> + Sync {
        let search = NameSearch::new(self.0.keys().map(String::as_str));
        move |file| {
            let mut words = search.held_by(file.source());
            words.extend(search.held_by(&file.path));
            let mut positions: Vec<_> = words.into_iter().flat_map(|word| &self.0[word]).copied().collect();
            positions.sort_unstable();
            positions.dedup();
            positions
        }
    }
}
