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
