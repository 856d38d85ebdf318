//! The bases of a change, as the kinds of claim see them.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use crate::audits::docs::claims::{ClaimKind, DocInBases, ResolutionOf};
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, classify};
use crate::snapshot::{Base, Origin};

/// The checked snapshot and each base that differs from it. A base's view is made on first use.
pub struct Views<'a> {
    pub now: View<'a>,
    bases: Vec<(&'a Base, OnceLock<View<'a>>)>,
}

impl<'a> Views<'a> {
    pub fn new(now: View<'a>) -> Arc<Self> {
        let origin = now.cx.snapshot.origin();
        let differs = |base: &&Base| !base.change.files().is_empty() && origin != Origin::Commit(base.commit);
        let bases = now.cx.past.bases().iter().filter(differs).map(|base| (base, OnceLock::new())).collect();
        Arc::new(Self { now, bases })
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
        if classify::kind_of(&doc.path, self.now.cx.config) != Some(doc.kind) {
            return None;
        }
        let Some(file) = base.change.get(&doc.path) else { return Some(doc.clone()) };
        if !file.old?.kind.is_file() {
            return None;
        }
        let old = Doc::load(base.snapshot(), &doc.path, doc.kind).ok()?;
        // An inline ignore that goes makes a finding new.
        if old.source().contains("trueup:") { None } else { Some(Arc::new(old)) }
    }
}

/// One kind of claim, in each base.
pub struct KindInBases<'a, K> {
    views: Arc<Views<'a>>,
    kinds: Vec<OnceLock<K>>,
}

impl<'a, K: ClaimKind<'a>> KindInBases<'a, K> {
    pub fn new(views: &Arc<Views<'a>>) -> Self {
        Self { views: views.clone(), kinds: views.bases.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn get(&self, base: &Base) -> Option<&K> {
        let position = self.views.position_of(base)?;
        Some(self.kinds[position].get_or_init(|| K::new(self.views.of_base(position))))
    }
}

/// One doc's claims of one kind, in each base.
pub struct ClaimsInBases<'c, 'a, K: ClaimKind<'a>> {
    kinds: &'c KindInBases<'a, K>,
    doc: &'c Doc,
    claims: &'c [K::Claim],
    resolutions: Vec<OnceCell<Vec<ResolutionOf<'a, K>>>>,
}

impl<'c, 'a, K: ClaimKind<'a>> ClaimsInBases<'c, 'a, K> {
    pub fn new(kinds: &'c KindInBases<'a, K>, doc: &'c Doc, claims: &'c [K::Claim]) -> Self {
        Self { kinds, doc, claims, resolutions: kinds.kinds.iter().map(|_| OnceCell::new()).collect() }
    }
}

impl<'a, K: ClaimKind<'a>> DocInBases<'a, K> for ClaimsInBases<'_, 'a, K> {
    fn resolve(&self, base: &Base, index: usize) -> Option<(&K, &ResolutionOf<'a, K>)> {
        let kind = self.kinds.get(base)?;
        let resolutions = self.resolutions[self.kinds.views.position_of(base)?].get_or_init(|| {
            let doc_path = base.change.renamed_from(&self.doc.path).unwrap_or(&self.doc.path);
            kind.resolve(self.doc, doc_path, self.claims)
        });
        Some((kind, resolutions.get(index)?))
    }
}
