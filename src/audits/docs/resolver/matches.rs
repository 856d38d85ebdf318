//! What a written path can turn out to be in one snapshot.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::repo_path;
use crate::finding::Reason;

/// One way to read a written path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The directory that it is read from.
    pub base: String,
    /// Where it then leads, from the root.
    pub path: String,
}

impl Reading {
    /// `None` if it leads out of the repository.
    pub fn new(base: &str, written: &str) -> Option<Self> {
        Some(Self { base: base.to_owned(), path: repo_path::join(base, written)? })
    }

    /// The reading of `suffix` that leads to `path`.
    pub fn of_suffix(path: &str, suffix: &str) -> Self {
        let base = path.strip_suffix(suffix).unwrap_or_default().trim_end_matches('/');
        Self { base: base.to_owned(), path: path.to_owned() }
    }

    pub fn leading_to(&self, path: String) -> Self {
        Self { base: self.base.clone(), path }
    }
}

/// How a written path fits a real one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Closeness {
    Exact,
    /// Exactly, but from a directory above one that has all of it except the last name.
    FartherUp,
    WithoutExtension,
    /// It is the end of one real path only, in the repository or else in the doc's own folder.
    OnlyEnding,
    OneOfSeveral,
}

impl Closeness {
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Exact | Self::FartherUp)
    }

    pub fn is_unambiguous(self) -> bool {
        self.is_exact() || self == Self::OnlyEnding
    }
}

/// The file or directory that a path refers to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PathReferent {
    pub reading: Reading,
    pub closeness: Closeness,
}

impl PathReferent {
    pub fn exactly(reading: Reading) -> Self {
        Self { reading, closeness: Closeness::Exact }
    }
}

impl fmt::Display for PathReferent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.reading.path.as_str(), self.closeness) {
            ("", _) => write!(formatter, "the root"),
            (path, Closeness::OneOfSeveral) => write!(formatter, "`{path}`, among others"),
            (path, Closeness::WithoutExtension) => write!(formatter, "`{path}`, without its extension"),
            (path, Closeness::Exact | Closeness::FartherUp | Closeness::OnlyEnding) => write!(formatter, "`{path}`"),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum PathMatch {
    Exact(Reading),
    /// It fits a real path, but may have meant another that is gone.
    Approximate {
        reading: Reading,
        closeness: Closeness,
        /// Where it was looked for first.
        tried: Vec<Reading>,
        /// The directory that its section is about, if it lies outside that.
        outside_of: Option<String>,
    },
    Unknown(&'static Reason),
    Missing {
        /// Where it was looked for, the likeliest first.
        tried: Vec<Reading>,
        /// The real path that differs from it only by letter case.
        other_case: Option<Reading>,
        /// Whether it reads as a claim about this repository, even if it never resolved.
        is_claim: bool,
    },
}

impl PathMatch {
    pub fn reading(&self) -> Option<&Reading> {
        match self {
            Self::Exact(reading) | Self::Approximate { reading, .. } => Some(reading),
            Self::Unknown(_) | Self::Missing { .. } => None,
        }
    }

    pub fn referent(&self) -> Option<PathReferent> {
        match self {
            Self::Exact(reading) => Some(PathReferent::exactly(reading.clone())),
            Self::Approximate { reading, closeness, .. } => {
                Some(PathReferent { reading: reading.clone(), closeness: *closeness })
            }
            Self::Unknown(_) | Self::Missing { .. } => None,
        }
    }

    /// The places where it is not.
    pub fn tried(&self) -> &[Reading] {
        match self {
            Self::Approximate { tried, .. } | Self::Missing { tried, .. } => tried,
            Self::Exact(_) | Self::Unknown(_) => &[],
        }
    }
}
