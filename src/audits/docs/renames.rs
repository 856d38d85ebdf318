//! What became of a path, for audits other than this one.

use super::claims::paths::removal::{self, Fate};
use super::view::View;
use crate::audits::kit::Context;
use crate::git::PastCommit;
use crate::snapshot::Base;

pub struct PathFates<'a>(View<'a>);

impl<'a> PathFates<'a> {
    pub fn new(cx: &Context<'a>) -> Self {
        Self(View::new(cx))
    }

    /// For a file or directory that a base has.
    pub fn since(&self, base: &Base, path: &str) -> Fate {
        removal::in_change(&self.0, base, path)
    }

    /// For one that was there just before a commit.
    pub fn starting_with(&self, commit: PastCommit, path: &str) -> Fate {
        removal::in_history(&self.0, path, Some(commit))
    }
}
