//! Comparing the two versions of an edited file, for a kind of claim's trigger.

use crate::base::text::Text;
use crate::formats::manifests::{Manifest, ManifestFormat};
use crate::snapshot::{Change, FileChange};

/// Past this many changed files, searching the docs is quicker than comparing the files.
const MOST_FILES_COMPARED: usize = 500;

/// Whether a file stayed where it was, and of the same kind.
pub fn is_edit(file: &FileChange) -> bool {
    matches!((file.old, file.new), (Some(old), Some(new)) if old.kind == new.kind && new.kind.is_file())
}

pub struct Versions(Option<[Text; 2]>);

impl Versions {
    pub fn of(change: &Change, file: &FileChange) -> Self {
        if change.files().len() > MOST_FILES_COMPARED {
            return Self(None);
        }
        match change.contents(file) {
            [Ok(old), Ok(new)] => Self(Some([Text::decode(old), Text::decode(new)])),
            _ => Self(None),
        }
    }

    /// Applies a test to the old and the new text. Versions that were not read may differ in any way.
    pub fn may_differ(&self, differ: impl FnOnce(&Text, &Text) -> bool) -> bool {
        self.0.as_ref().is_none_or(|[old, new]| differ(old, new))
    }
}

/// A manifest before and after the change. Where the file is not there or cannot be read, it declares nothing.
pub fn manifests(change: &Change, file: &FileChange, format: &ManifestFormat) -> [Manifest; 2] {
    let parse = |bytes| format.parse(&file.path, Text::decode(bytes).as_str()).unwrap_or_default();
    change.contents(file).map(|content| content.map(parse).unwrap_or_default())
}
