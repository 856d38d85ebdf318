//! What each doc cites, remembered by the doc's content. A trigger looks a change up here, and reads no doc.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::classify::{self, Classifier};
use super::{Doc, DocKind};
use crate::audits::kit::Context;
use crate::cache::{Cache, digest};
use crate::git::ObjectId;
use crate::snapshot::Change;

const CACHE: &str = "cited.cache";
/// Starting the thread pool costs more than parsing fewer docs than this.
const DOCS_WORTH_THREADS: usize = 2;

/// One thing that is remembered of each doc.
pub struct DocTopic<T> {
    pub name: &'static str,
    /// It must follow from the doc alone.
    pub derive: fn(&Doc) -> T,
}

pub struct ListedDoc {
    pub path: String,
    pub kind: DocKind,
    /// `None` for content that git has not stored.
    pub blob: Option<ObjectId>,
}

pub struct DocIndex<'a> {
    cx: Context<'a>,
    classifier: Arc<Classifier<'a>>,
    docs: OnceLock<Vec<ListedDoc>>,
    cache: OnceLock<Cache>,
}

impl<'a> DocIndex<'a> {
    pub fn new(cx: &Context<'a>, classifier: Arc<Classifier<'a>>) -> Self {
        Self { cx: *cx, classifier, docs: OnceLock::new(), cache: OnceLock::new() }
    }

    /// The docs to check, in path order.
    pub fn docs(&self) -> Vec<&ListedDoc> {
        self.docs.get_or_init(|| self.list(|_| true)).iter().collect()
    }

    /// It classifies no other doc, and most changes need none.
    pub fn docs_changed_by(&self, change: &Change) -> Vec<ListedDoc> {
        if !change.files().iter().any(|file| classify::is_a_doc(&file.path, self.cx.config)) {
            return Vec::new();
        }
        self.list(|path| change.get(path).is_some())
    }

    fn list(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<ListedDoc> {
        let snapshot = self.cx.snapshot;
        let mut docs = Vec::new();
        for (path, classification) in self.classifier.classify(snapshot, is_wanted) {
            let Some(kind) = classification.kind else { continue };
            docs.push(ListedDoc { path: path.to_owned(), kind, blob: snapshot.entry(path).and_then(|entry| entry.id) });
        }
        docs
    }

    /// A value for each of these docs. One that cannot be read has the default.
    pub fn look_up<T: Default + Send + Serialize + DeserializeOwned>(
        &self,
        topic: &DocTopic<T>,
        docs: &[&ListedDoc],
    ) -> Vec<T> {
        let cache = self.cache();
        let question = |doc: &ListedDoc| Some(digest((topic.name, doc.blob?, doc.path.as_str(), doc.kind)));
        let work_out = |(doc, value): (&&ListedDoc, &mut Option<T>)| {
            if value.is_some() {
                return;
            }
            let parse = || {
                let Ok(text) = self.cx.snapshot.text(&doc.path) else { return T::default() };
                (topic.derive)(&Doc::parsed(&self.cx, &doc.path, doc.kind, &text))
            };
            *value = Some(question(doc).map_or_else(parse, |question| cache.get_or_insert(question, parse)));
        };
        let mut values: Vec<Option<T>> = docs.iter().map(|doc| cache.get(question(doc)?)).collect();
        if values.iter().filter(|value| value.is_none()).count() < DOCS_WORTH_THREADS {
            docs.iter().zip(&mut values).for_each(work_out);
        } else {
            docs.par_iter().zip(&mut values).for_each(work_out);
        }
        values.into_iter().flatten().collect()
    }

    /// Spares a later run the parsing of a doc that this one has parsed anyway.
    pub fn learn<T: Serialize>(&self, topic: &DocTopic<T>, doc: &Doc) {
        let Some(blob) = self.cx.snapshot.entry(&doc.path).and_then(|entry| entry.id) else { return };
        let question = digest((topic.name, blob, doc.path.as_str(), doc.kind));
        if self.cache().with_bytes(question, |_| ()).is_none() {
            self.cache().put(question, &(topic.derive)(doc));
        }
    }

    fn cache(&self) -> &Cache {
        self.cache.get_or_init(|| Cache::open(self.cx.snapshot, CACHE))
    }
}
