//! Finding a moment in a claim's life at which it held, and the commit that ended that.

use std::fmt;

use crate::audits::docs::life::{Birth, Life, Moment};
use crate::git::{self, PastCommit};
use crate::snapshot::Past;

/// Before how many of the latest commits a claim is tried. One that held at its birth is found however many there are.
const RECENT_COMMITS_TRIED: usize = 8;

pub struct LastHeld<R> {
    pub referent: R,
    pub moment: Moment,
    pub until: HeldUntil,
}

#[derive(Clone, Copy)]
pub enum HeldUntil {
    ThisChange,
    Commit(PastCommit),
    Unknown,
}

/// The end of a sentence, with the space before it.
impl fmt::Display for HeldUntil {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ThisChange => write!(formatter, " by this change"),
            Self::Commit(commit) => write!(formatter, " in {}", git::short(commit.id)),
            Self::Unknown => Ok(()),
        }
    }
}

impl<R> LastHeld<R> {
    /// It reads no history.
    pub fn in_a_base(life: Life, held_at: impl Fn(&Moment) -> Option<R>) -> Option<Self> {
        life.bases()
            .find_map(|(_, moment)| Some(Self { referent: held_at(&moment)?, moment, until: HeldUntil::ThisChange }))
    }

    /// `suspects` are the commits that may have made the claim false.
    pub fn in_history(
        life: Life,
        birth: &Birth,
        mut suspects: Vec<PastCommit>,
        held_at: impl Fn(&Moment) -> Option<R>,
    ) -> Option<Self> {
        suspects.retain(|commit| commit.is_after(&birth.commit));
        suspects.sort_unstable_by(|a, b| b.cmp(a));
        suspects.dedup();
        let held_before = |commit: &PastCommit| {
            let moment = life.moment_before(commit)?;
            Some(Self { referent: held_at(&moment)?, moment, until: HeldUntil::Commit(*commit) })
        };
        let (recent, older) = suspects.split_at(suspects.len().min(RECENT_COMMITS_TRIED));
        if let Some(held) = recent.iter().find_map(held_before) {
            return Some(held);
        }
        let at_birth = Self { referent: held_at(&birth.moment())?, moment: birth.moment(), until: HeldUntil::Unknown };
        let culprit = older.get(older.partition_point(|commit| held_before(commit).is_none()));
        Some(culprit.and_then(held_before).unwrap_or(at_birth))
    }
}

/// The commits since a birth that changed one of these files.
pub fn edits_since<'f>(past: &Past, birth: &Birth, files: impl IntoIterator<Item = &'f str>) -> Vec<PastCommit> {
    let Some(history) = past.history() else { return Vec::new() };
    let period = history.back_to(Some(birth.commit));
    files.into_iter().flat_map(|file| period.touches(file)).map(|touch| *touch.commit).collect()
}
