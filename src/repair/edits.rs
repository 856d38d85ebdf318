//! From edits to the new content of files.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashSet;

use crate::base::repo_path;
use crate::base::text::Text;
use crate::finding::Edit;
use crate::formats::Span;
use crate::git::write::{Patch, is_writable_path};
use crate::snapshot::{EntryKind, Located, NewFile, Snapshot};

/// Why an edit may not be made in this snapshot at all.
fn objection(edit: &Edit, snapshot: &Snapshot) -> Option<String> {
    let path = edit.path();
    let creates = matches!(edit, Edit::Create { .. });
    let entry = snapshot.entry(path);
    let problem = if !is_writable_path(path) {
        "is outside the repository's files"
    } else if entry.is_some_and(|entry| !entry.kind.is_file()) {
        "is a symbolic link or a submodule"
    } else if creates && snapshot.contains(path) {
        "already exists"
    } else if entry.is_some() {
        return None;
    } else if repo_path::ancestors(path).any(|folder| snapshot.entry(folder).is_some()) {
        "lies behind a symbolic link, a submodule or a file"
    } else if creates {
        return None;
    } else if snapshot.locate(path) == Located::Missing {
        "does not exist"
    } else {
        "is not a file"
    };
    Some(format!("`{path}` {problem}"))
}

/// Fixes that can be made together, because none touches what another does.
pub(super) struct EditBatch<'a> {
    snapshot: &'a Snapshot,
    files: BTreeMap<&'a str, FileDraft<'a>>,
    /// Several findings may carry the same edit, which is made once.
    taken: FxHashSet<&'a Edit>,
}

#[derive(Default)]
struct FileDraft<'a> {
    /// `None` for a file that is being created.
    original: Option<(EntryKind, Text)>,
    /// By start, then end. They do not overlap.
    replacements: BTreeMap<(usize, usize), &'a str>,
    whole: Option<WholeFile<'a>>,
    executable: bool,
}

/// A replacement, as far as it moves the text around it.
pub(super) struct TextShift {
    pub span: Span,
    pub new_length: usize,
}

/// An edit of a whole file.
#[derive(PartialEq)]
enum WholeFile<'a> {
    Create(&'a str),
    Delete,
}

impl<'a> EditBatch<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, files: BTreeMap::new(), taken: FxHashSet::default() }
    }

    /// Takes all of a fix's edits and gives `true`, or takes none if one clashes with a fix taken before.
    /// An error means that the fix is faulty in itself.
    pub fn try_add(&mut self, edits: &'a [Edit]) -> Result<bool> {
        let fresh: Vec<_> = edits.iter().filter(|edit| !self.taken.contains(edit)).collect();
        if fresh.iter().any(|edit| self.files.get(edit.path()).is_some_and(|draft| draft.clashes_with(edit))) {
            return Ok(false);
        }
        self.validate(&fresh)?;
        for edit in fresh {
            self.files.entry(edit.path()).or_default().take(edit);
            self.taken.insert(edit);
        }
        Ok(true)
    }

    /// In the order of the file.
    pub fn shifts_in(&self, path: &str) -> Vec<TextShift> {
        let replacements = self.files.get(path).into_iter().flat_map(|draft| &draft.replacements);
        replacements.map(|(&(start, end), text)| TextShift { span: start..end, new_length: text.len() }).collect()
    }

    pub fn finish(self) -> Result<Patch> {
        let touched = self.files.into_iter().filter(|(_, draft)| draft.is_touched());
        touched
            .map(|(path, draft)| {
                Ok((path.to_owned(), draft.finish().with_context(|| format!("cannot edit `{path}`"))?))
            })
            .collect()
    }

    /// Checks one fix's edits against each other and against their files, which it reads into the drafts.
    fn validate(&mut self, edits: &[&'a Edit]) -> Result<()> {
        let mut alone = BTreeMap::<&str, FileDraft>::new();
        for edit in edits {
            let path = edit.path();
            let own = alone.entry(path).or_default();
            ensure!(!own.clashes_with(edit), "two of its edits overlap in `{path}`");
            own.take(edit);
            let draft = self.files.entry(path).or_default();
            if let (None, Some(entry)) = (&draft.original, self.snapshot.entry(path)) {
                let bytes = self.snapshot.read(path).map_err(|cause| anyhow::anyhow!(cause.about(path)))?;
                draft.original = Some((entry.kind, Text::decode(bytes)));
            }
            if let (Edit::Replace { span, .. }, Some((_, original))) = (edit, &draft.original) {
                ensure!(original.as_str().get(span.clone()).is_some(), "its edit lies outside `{path}`");
            }
            // A trial edit refuses text that was copied from bytes that are not valid UTF-8.
            if let Edit::Create { text, .. } = edit {
                Text::from("").splice(&[(0..0, text)])?;
            }
        }
        for (path, own) in alone {
            if own.replacements.values().any(|text| text.contains(char::REPLACEMENT_CHARACTER))
                && let Some((_, original)) = &self.files[path].original
            {
                let spans = own.replacements.into_iter().map(|((start, end), text)| (start..end, text));
                original.splice(&spans.collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }
}

impl<'a> FileDraft<'a> {
    fn clashes_with(&self, edit: &Edit) -> bool {
        match edit {
            Edit::SetExecutable { .. } => self.whole == Some(WholeFile::Delete),
            Edit::Create { .. } => self.whole.is_some(),
            Edit::Delete { .. } => self.is_touched(),
            Edit::Replace { span, .. } => self.whole.is_some() || self.has_replacement_at(span),
        }
    }

    /// Two insertions at one place clash too: either may make the other wrong.
    fn has_replacement_at(&self, span: &Span) -> bool {
        let mut nearby =
            self.replacements.range(..=(span.end, usize::MAX)).rev().take_while(|((_, end), _)| *end >= span.start);
        nearby.any(|(&(start, end), _)| (start < span.end && span.start < end) || (start..end) == *span)
    }

    fn take(&mut self, edit: &'a Edit) {
        match edit {
            Edit::Replace { span, text, .. } => {
                self.replacements.insert((span.start, span.end), text);
            }
            Edit::Create { text, .. } => self.whole = Some(WholeFile::Create(text)),
            Edit::Delete { .. } => self.whole = Some(WholeFile::Delete),
            Edit::SetExecutable { .. } => self.executable = true,
        }
    }

    fn is_touched(&self) -> bool {
        self.whole.is_some() || self.executable || !self.replacements.is_empty()
    }

    fn finish(self) -> Result<Option<NewFile>> {
        let (kind, bytes) = match (self.whole, self.original) {
            (Some(WholeFile::Delete), _) => return Ok(None),
            (Some(WholeFile::Create(text)), _) => (EntryKind::File, text.into()),
            (None, Some((kind, original))) => {
                let spans = self.replacements.into_iter().map(|((start, end), text)| (start..end, text));
                (kind, original.splice(&spans.collect::<Vec<_>>())?)
            }
            (None, None) => bail!("there is no such file"),
        };
        Ok(Some(NewFile { kind: if self.executable { EntryKind::Executable } else { kind }, bytes: bytes.into() }))
    }
}

/// What would stop a fix's edits, allowing for a file that the fix itself creates.
pub fn first_objection(edits: &[Edit], snapshot: &Snapshot) -> Option<String> {
    let is_created = |path: &str| edits.iter().any(|edit| matches!(edit, Edit::Create { .. }) && edit.path() == path);
    let mut to_check = edits.iter().filter(|edit| !matches!(edit, Edit::SetExecutable { path } if is_created(path)));
    to_check.find_map(|edit| objection(edit, snapshot))
}
