//! The edits of the source, which the triggers of several kinds of claim work out once.

use std::sync::Arc;

use super::edits::{self, SourceEdit};
use crate::audits::docs::memo::Memo;
use crate::git::ObjectId;
use crate::snapshot::Base;

#[derive(Default)]
pub struct SourceMemory {
    edits: Memo<ObjectId, Option<Vec<SourceEdit>>>,
}

impl SourceMemory {
    /// As [`edits::of`] gives them.
    pub fn edits(&self, base: &Base) -> Arc<Option<Vec<SourceEdit>>> {
        self.edits.get(base.commit, || edits::of(&base.change))
    }
}
