//! What the triggers of several kinds of claim work out once: the edits of the source, and what each doc cites.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::edits::{self, SourceEdit};
use crate::audits::docs::classify::Classifier;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::{Doc, DocKind};
use crate::audits::kit::Context;
use crate::cache::Cache;
use crate::git::ObjectId;
use crate::snapshot::{Base, Snapshot};

const CACHE: &str = "cited-words.cache";
/// Starting the thread pool costs more than parsing fewer docs than this.
const DOCS_WORTH_THREADS: usize = 8;

pub struct ListedDoc {
    pub path: String,
    kind: DocKind,
}

#[derive(Default)]
pub struct SourceMemory {
    edits: Memo<ObjectId, Option<Vec<SourceEdit>>>,
    docs: OnceLock<Vec<ListedDoc>>,
    cache: OnceLock<Cache>,
}

impl SourceMemory {
    /// As [`edits::of`] gives them.
    pub fn edits(&self, base: &Base) -> Arc<Option<Vec<SourceEdit>>> {
        self.edits.get(base.commit, || edits::of(&base.change))
    }

    pub fn cache(&self, snapshot: &Snapshot) -> &Cache {
        self.cache.get_or_init(|| Cache::open(snapshot, CACHE))
    }

    pub fn docs(&self, cx: &Context, classifier: &Classifier) -> Vec<&ListedDoc> {
        let listed = |(path, kind): (&str, DocKind)| ListedDoc { path: path.to_owned(), kind };
        self.docs.get_or_init(|| classifier.list(cx.snapshot).into_iter().map(listed).collect()).iter().collect()
    }

    /// A value for each of these docs, which is worked out once for each content that a doc has.
    pub fn derive<T: Default + Send + Serialize + DeserializeOwned>(
        &self,
        cx: &Context,
        docs: &[&ListedDoc],
        topic: &'static str,
        derive: fn(&Doc) -> T,
    ) -> Vec<T> {
        let cache = self.cache(cx.snapshot);
        let question = |doc: &ListedDoc| Some((topic, cx.snapshot.entry(&doc.path)?.id?, doc.path.clone(), doc.kind));
        let work_out = |(doc, value): (&&ListedDoc, &mut Option<T>)| {
            if value.is_some() {
                return;
            }
            let parse = || Doc::load(cx.snapshot, &doc.path, doc.kind).map(|doc| derive(&doc)).unwrap_or_default();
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
}
