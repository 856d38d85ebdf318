//! The bases of a change and other earlier commits, as the kinds of claim see them.

use std::sync::{Arc, OnceLock};

use crate::audits::docs::Doc;
use crate::audits::docs::claims::ClaimKind;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::view::View;
use crate::git::ObjectId;
use crate::snapshot::Base;

/// The checked snapshot and each base that differs from it. A base's view is made on first use.
pub struct Views<'a> {
    pub now: View<'a>,
    bases: Vec<(&'a Base, OnceLock<View<'a>>)>,
    in_history: Memo<ObjectId, View<'a>>,
}

impl<'a> Views<'a> {
    pub fn new(now: View<'a>) -> Arc<Self> {
        let bases = now.cx.past.bases_other_than(now.cx.snapshot.origin());
        let bases = bases.map(|base| (base, OnceLock::new())).collect();
        Arc::new(Self { now, bases, in_history: Memo::default() })
    }

    fn position_of(&self, base: &Base) -> Option<usize> {
        self.bases.iter().position(|(other, _)| other.commit == base.commit)
    }

    fn of_base(&self, position: usize) -> View<'a> {
        let (base, view) = &self.bases[position];
        view.get_or_init(|| self.now.of_snapshot(base.snapshot())).clone()
    }

    /// The version of a doc in a base, if a claim that fails alike in both cannot be a new finding.
    pub fn comparable_version(&self, doc: &Arc<Doc>, base: &Base) -> Option<Arc<Doc>> {
        // Deciding reads the ignore rules too.
        if base.change.files().iter().any(|file| file.path.ends_with(".gitignore")) {
            return None;
        }
        // A symbolic link makes this an agent doc, which it may not have been in the base.
        if self.now.classifier.of_path(&doc.path).kind != Some(doc.kind) {
            return None;
        }
        let Some(file) = base.change.get(&doc.path) else { return Some(doc.clone()) };
        if !file.old?.kind.is_file() {
            return None;
        }
        let old = Doc::parsed(&self.now.cx, &doc.path, doc.kind, &base.snapshot().text(&doc.path).ok()?);
        if self.now.may_have_been_silenced(&old, doc) { None } else { Some(old) }
    }
}

/// One kind of claim, in each base.
pub struct KindInBases<'a, K> {
    views: Arc<Views<'a>>,
    kinds: Vec<OnceLock<K>>,
    in_history: Memo<ObjectId, K>,
}

impl<'a, K: ClaimKind<'a>> KindInBases<'a, K> {
    pub fn new(views: &Arc<Views<'a>>) -> Self {
        let kinds = views.bases.iter().map(|_| OnceLock::new()).collect();
        Self { views: views.clone(), kinds, in_history: Memo::default() }
    }

    /// In a commit that many docs ask about, so that its manifests and routes are not indexed again for each.
    pub fn shared_in(&self, commit: ObjectId) -> Option<Arc<K>> {
        let now = &self.views.now;
        // It would remember a failed read as "nothing", and the next doc would not learn of the failure.
        if now.cx.snapshot.read_log().count() > 0 {
            return None;
        }
        let snapshot = now.cx.past.lasting_snapshot_at(commit)?;
        let view = self.views.in_history.get(commit, || now.of_snapshot(snapshot));
        Some(self.in_history.get(commit, || K::new(View::clone(&view))))
    }

    pub fn get(&self, base: &Base) -> Option<&K> {
        let position = self.views.position_of(base)?;
        Some(self.kinds[position].get_or_init(|| K::new(self.views.of_base(position))))
    }
}
