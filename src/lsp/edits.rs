//! From our edits to the protocol's.

use lsp_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextEdit, Uri, WorkspaceEdit,
};

use crate::finding::{Edit, Finding, Remedy};
use crate::formats::Span;

#[derive(Clone, Copy)]
pub(super) enum EditForm {
    /// The editor refuses the edit if the buffer has changed since.
    Versioned,
    Plain,
}

pub(super) struct FileEdits {
    pub uri: Uri,
    /// `None` for a file that is not open.
    pub version: Option<i32>,
    pub edits: Vec<TextEdit>,
}

impl EditForm {
    pub fn workspace_edit(self, files: Vec<FileEdits>) -> WorkspaceEdit {
        let versioned = |FileEdits { uri, version, edits }| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        };
        match self {
            Self::Versioned => WorkspaceEdit {
                document_changes: Some(DocumentChanges::Edits(files.into_iter().map(versioned).collect())),
                ..WorkspaceEdit::default()
            },
            Self::Plain => WorkspaceEdit::new(files.into_iter().map(|file| (file.uri, file.edits)).collect()),
        }
    }
}

/// The replacements of a finding's fix. `None` unless they are all of the fix, and all in the finding's own file.
pub(super) fn replacements(finding: &Finding) -> Option<Vec<(Span, &str)>> {
    let Remedy::Edits(edits) = &finding.fix.as_ref()?.remedy else { return None };
    let mut replacements = Vec::new();
    for edit in edits {
        match edit {
            Edit::Replace { path, span, text } if *path == finding.location.path => {
                replacements.push((span.clone(), text.as_str()));
            }
            Edit::Replace { .. } | Edit::Create { .. } | Edit::Delete { .. } | Edit::SetExecutable { .. } => {
                return None;
            }
        }
    }
    Some(replacements)
}
