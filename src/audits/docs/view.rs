//! One snapshot, with what the kinds of claim have in common about it.

use std::sync::Arc;

use super::claims::new_dependencies::NewDependencies;
use super::classify::Classifier;
use super::doc_index::DocIndex;
use super::life::DocHistories;
use super::memo::Memo;
use super::resolver::Resolver;
use super::source::memory::SourceMemory;
use super::source::spelled_files::SpelledFiles;
use super::source::word_index::WordIndex;
use super::{Doc, DocKind};
use crate::audits::kit::Context;
use crate::audits::kit::made_files::MadeFiles;
use crate::base::text::Text;
use crate::git::ObjectId;
use crate::snapshot::{Base, Snapshot};

/// By commit and path. `None` where there was no such doc.
type EarlierDocs = Memo<(ObjectId, String, DocKind), Option<Arc<Doc>>>;

/// Cheap to clone.
#[derive(Clone)]
pub struct View<'a> {
    pub cx: Context<'a>,
    /// Shared, so that its index of names is built once.
    pub paths: Arc<Resolver<'a>>,
    pub classifier: Arc<Classifier<'a>>,
    pub histories: Arc<DocHistories<'a>>,
    pub source: Arc<SourceMemory>,
    pub words: Arc<WordIndex>,
    pub doc_index: Arc<DocIndex<'a>>,
    earlier_docs: Arc<EarlierDocs>,
    pub new_dependencies: Arc<NewDependencies>,
    /// As the new side of the change has them.
    pub made_files: Arc<MadeFiles<'a>>,
    /// The same.
    pub spelled_files: Arc<SpelledFiles<'a>>,
}

impl<'a> View<'a> {
    pub fn new(cx: &Context<'a>) -> Self {
        let classifier = Arc::new(Classifier::new(cx.past.checked(), cx.config));
        Self {
            cx: *cx,
            words: Arc::new(WordIndex::new(cx.past.checked(), cx.past.has_requested_bases())),
            doc_index: Arc::new(DocIndex::new(cx, classifier.clone())),
            paths: Arc::new(Resolver::new(cx.snapshot)),
            classifier,
            earlier_docs: Arc::default(),
            new_dependencies: Arc::default(),
            histories: Arc::new(DocHistories::new(cx.past, cx.snapshot)),
            source: Arc::default(),
            made_files: Arc::new(MadeFiles::new(cx.past.checked())),
            spelled_files: Arc::new(SpelledFiles::new(cx.past.checked())),
        }
    }

    pub fn is_moved_by_the_change(&self, doc: &Doc) -> bool {
        self.cx.past.bases().iter().any(|base| base.change.renamed_from(&doc.path).is_some())
    }

    /// Empty if the base has no such doc.
    pub fn version_in(&self, base: &Base, doc: &Doc) -> Arc<Doc> {
        let old_path = base.change.path_before(&doc.path);
        let empty = || Arc::new(Doc::new(old_path, doc.kind, "".into()));
        self.version_at(base.commit, old_path, doc.kind).unwrap_or_else(empty)
    }

    pub fn version_at(&self, commit: ObjectId, path: &str, kind: DocKind) -> Option<Arc<Doc>> {
        let read = || Some(Doc::parsed(&self.cx, path, kind, &Text::decode(self.cx.past.read_at(commit, path).ok()?)));
        Option::clone(&self.earlier_docs.get((commit, path.to_owned(), kind), read))
    }

    /// Whether a claim that stands in both versions of a doc may have been silent in the old one alone. A move can
    /// make a finding new, and so can the end of an inline ignore, or of a notice that made the doc a record.
    pub fn may_have_been_silenced(&self, old: &Doc, new: &Doc) -> bool {
        old.path != new.path || old.source().contains("trueup:") || self.classifier.notice_in(old).is_some()
    }

    /// A base is checked only to learn which findings are old. A link that was dead there is an old fault,
    /// even if less was known then of how its doc is rendered.
    pub fn is_of_a_base(&self) -> bool {
        self.cx.snapshot.origin() != self.cx.past.checked().origin()
    }

    /// An earlier snapshot, under the same config and with the same past.
    pub fn of_snapshot<'b>(&self, snapshot: &'b Snapshot) -> View<'b>
    where
        'a: 'b,
    {
        View {
            cx: Context { snapshot, ..self.cx },
            paths: Arc::new(Resolver::new(snapshot)),
            classifier: self.classifier.clone(),
            histories: self.histories.clone(),
            words: self.words.clone(),
            doc_index: self.doc_index.clone(),
            earlier_docs: self.earlier_docs.clone(),
            new_dependencies: self.new_dependencies.clone(),
            made_files: self.made_files.clone(),
            spelled_files: self.spelled_files.clone(),
            source: Arc::default(),
        }
    }
}
