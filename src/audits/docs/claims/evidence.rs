//! What a claim referred to earlier in its life. This is the only proof that a claim has become false.

use crate::audits::docs::life::{Life, Moment};
use crate::snapshot::Base;

/// Resolves the claims of one doc in earlier states of the repository. The driver implements it.
pub trait EarlierReferents<R>: Sync {
    fn referent_at(&self, moment: &Moment, index: usize) -> Option<R>;
}

pub struct Evidence<'c, R> {
    pub life: Life<'c>,
    referents: &'c dyn EarlierReferents<R>,
    index: usize,
}

impl<'c, R> Evidence<'c, R> {
    pub fn new(life: Life<'c>, referents: &'c dyn EarlierReferents<R>, index: usize) -> Self {
        Self { life, referents, index }
    }

    /// Unless the moment is a base, this lists all the files of its commit. Ask only where a
    /// cheaper test has shown that something may be found.
    pub fn referent_at(&self, moment: &Moment) -> Option<R> {
        self.referents.referent_at(moment, self.index)
    }

    /// The same for the claim at another position in the doc.
    pub fn referent_of_other_at(&self, moment: &Moment, index: usize) -> Option<R> {
        self.referents.referent_at(moment, index)
    }

    /// Its referent in each base in which it was alive and had one. It reads no history.
    pub fn in_bases(&self) -> impl Iterator<Item = (&'c Base, Moment, R)> {
        self.life.bases().filter_map(|(base, moment)| {
            let referent = self.referent_at(&moment)?;
            Some((base, moment, referent))
        })
    }
}
