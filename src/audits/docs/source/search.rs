//! Putting many questions to the source of one snapshot, and remembering the answers between runs.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::files::{digest_of_files, is_source};
use super::question::{QuestionWords, Sighting, SourceQuestion};
use super::word_index::{SearchedFile, WordIndex};
use crate::audits::docs::view::View;
use crate::audits::kit::Context;
use crate::base::parallel;
use crate::cache::{Cache, digest};
use crate::snapshot::{Entry, Unreadable};

/// Starting the thread pool costs more than reading fewer files than this.
const FILES_WORTH_THREADS: usize = 16;

/// What the whole source says.
#[derive(Clone)]
pub enum SourceAnswer<A> {
    Settled,
    /// With all that was seen, in the order of the paths.
    Open(Vec<Sighting<A>>),
}

#[derive(Serialize, Deserialize)]
enum RememberedAnswer<A> {
    SettledBy { path: String, blob_digest: u64 },
    Open { source_digest: u64, sightings: Vec<Sighting<A>> },
}

pub struct SourceSearch<'a, Q: SourceQuestion> {
    cx: Context<'a>,
    index: Arc<WordIndex>,
    answers: FxHashMap<Q, SourceAnswer<Q::Answer>>,
    /// A sentence on a file that could not be read, and so might settle any open question.
    gap: Option<String>,
}

impl<'a, Q: SourceQuestion> SourceSearch<'a, Q> {
    pub fn new(view: &View<'a>) -> Self {
        Self { cx: view.cx, index: view.words.clone(), answers: FxHashMap::default(), gap: None }
    }

    /// `None` until it has been asked.
    pub fn answer(&self, question: &Q) -> Option<&SourceAnswer<Q::Answer>> {
        self.answers.get(question)
    }

    pub fn is_settled(&self, question: &Q) -> bool {
        matches!(self.answer(question), Some(SourceAnswer::Settled))
    }

    pub fn gap(&self) -> Option<&str> {
        self.gap.as_deref()
    }

    /// Tries the cache, then the changed files, where a name that moved is found soonest, and then all files.
    pub fn ask<'q>(&mut self, questions: impl Iterator<Item = &'q Q>, cache: &Cache)
    where
        Q: 'q,
    {
        let snapshot = self.cx.snapshot;
        let is_wanted = |(path, entry): &(&str, Entry)| entry.kind.is_file() && is_source(path);
        let all_files = LazyCell::new(|| snapshot.files_below("").filter(is_wanted).collect::<Vec<_>>());
        let source_digest = LazyCell::new(|| digest_of_files(snapshot, all_files.iter().copied()));
        let mut open = Vec::new();
        for question in questions.filter(|it| !self.answers.contains_key(it)).collect::<FxHashSet<_>>() {
            let answer = match cache.get(("now", question)) {
                Some(RememberedAnswer::SettledBy { path, blob_digest })
                    if self.blob_digest(&path) == Some(blob_digest) =>
                {
                    SourceAnswer::Settled
                }
                Some(RememberedAnswer::Open { source_digest: then, sightings }) if then == *source_digest => {
                    SourceAnswer::Open(sightings)
                }
                Some(_) | None => {
                    open.push(question);
                    continue;
                }
            };
            self.answers.insert(question.clone(), answer);
        }
        let changed = self.cx.past.bases().iter().take(1).flat_map(|base| base.change.files());
        let changed: Vec<_> = changed
            .filter_map(|file| Some((file.path.as_str(), snapshot.entry(&file.path)?)))
            .filter(is_wanted)
            .collect();
        let open: Vec<_> = self.settle(&open, &changed, cache).into_iter().map(|(question, _)| question).collect();
        if open.is_empty() {
            return;
        }
        for (question, sightings) in self.settle(&open, &all_files, cache) {
            if self.gap.is_none() {
                let remembered = RememberedAnswer::Open { source_digest: *source_digest, sightings: sightings.clone() };
                cache.put(("now", question), &remembered);
            }
            self.answers.insert(question.clone(), SourceAnswer::Open(sightings));
        }
    }

    /// Records the questions that these files settle. Gives the others, each with what was seen.
    fn settle<'q, 'f>(
        &mut self,
        questions: &[&'q Q],
        files: &[(&'f str, Entry)],
        cache: &Cache,
    ) -> Vec<(&'q Q, Vec<Sighting<Q::Answer>>)> {
        if questions.is_empty() {
            return Vec::new();
        }
        let words = QuestionWords::of(questions.iter().copied());
        let (finder, snapshot) = (words.finder(), self.cx.snapshot);
        let settled_by: Vec<OnceLock<&str>> = questions.iter().map(|_| OnceLock::new()).collect();
        let search_file = |&(path, entry): &(&'f str, Entry)| {
            let mut seen = Vec::new();
            if settled_by.iter().all(|file| file.get().is_some()) {
                return Ok(seen);
            }
            let file = SearchedFile { path, blob: entry.id, is_earlier: false };
            let (file, positions) = match finder.questions_for(&self.index, file, || snapshot.read_unlogged(path)) {
                Ok(Some(asked)) => asked,
                Ok(None) => return Ok(seen),
                // Nobody writes a huge file by hand, and a partial clone leaves out the large ones first.
                Err(Unreadable::TooLarge | Unreadable::InLfs) => return Ok(seen),
                Err(Unreadable::NotFetched(_)) if !Q::may_be_proven_in(path) => return Ok(seen),
                Err(cause) => return Err(cause),
            };
            for position in positions.into_iter().filter(|position| settled_by[*position].get().is_none()) {
                match questions[position].answer_in(&file) {
                    Some(answer) if questions[position].is_settled_by(&answer) => _ = settled_by[position].set(path),
                    Some(answer) => seen.push((position, Sighting { path: path.to_owned(), answer })),
                    None => {}
                }
            }
            Ok(seen)
        };
        let results = parallel::map(files, FILES_WORTH_THREADS, search_file);
        let mut sightings = vec![Vec::new(); questions.len()];
        for ((path, _), result) in files.iter().zip(results) {
            match result {
                Ok(seen) => seen.into_iter().for_each(|(position, sighting)| sightings[position].push(sighting)),
                Err(cause) => _ = self.gap.get_or_insert_with(|| cause.about(path)),
            }
        }
        let mut open = Vec::new();
        for ((question, settled_by), sightings) in questions.iter().zip(settled_by).zip(sightings) {
            match settled_by.get() {
                Some(path) => self.record_as_settled(question, path, cache),
                None => open.push((*question, sightings)),
            }
        }
        open
    }

    fn record_as_settled(&mut self, question: &Q, path: &str, cache: &Cache) {
        // An edit that git has not stored has no blob. It is among the changed files, which are searched first.
        if let Some(blob_digest) = self.blob_digest(path) {
            let remembered = RememberedAnswer::<Q::Answer>::SettledBy { path: path.to_owned(), blob_digest };
            cache.put(("now", question), &remembered);
        }
        self.answers.insert(question.clone(), SourceAnswer::Settled);
    }

    fn blob_digest(&self, path: &str) -> Option<u64> {
        Some(digest(self.cx.snapshot.entry(path)?.id?))
    }
}
