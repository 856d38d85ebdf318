//! The result of resolving a claim.

use crate::finding::Reason;

/// What a claim refers to in one snapshot.
pub enum Resolution<Referent, Problem> {
    Holds(Referent),
    Fails(Problem),
    /// The snapshot cannot tell.
    Unknown(&'static Reason),
    /// A file that would tell could not be read. The sentence names it.
    Unreadable(String),
}

impl<Referent, Problem> Resolution<Referent, Problem> {
    pub fn fails(&self) -> bool {
        matches!(self, Self::Fails(_))
    }

    pub fn referent(&self) -> Option<&Referent> {
        match self {
            Self::Holds(referent) => Some(referent),
            Self::Fails(_) | Self::Unknown(_) | Self::Unreadable(_) => None,
        }
    }
}
