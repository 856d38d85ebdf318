//! A file that is open in the editor, and its diagnostics.

use lsp_types::{
    Diagnostic, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, TextDocumentContentChangeEvent,
    TextDocumentItem, Uri,
};

use super::connection;
use super::positions::EditorText;
use crate::base::repo_path::to_lossy;
use crate::finding::{Finding, Severity};
use crate::snapshot::{EntryKind, NewFile, PathKind, Snapshot};

pub(super) struct Buffer {
    pub uri: Uri,
    /// In the repository, with links followed.
    pub path: String,
    pub version: i32,
    pub text: EditorText,
    /// A new file counts before it is first saved. One that was deleted while it was open does not.
    pub was_ever_saved: bool,
    /// In this version of the text.
    pub findings: Vec<Finding>,
    /// What was last sent for this version.
    published: Option<Vec<Diagnostic>>,
}

impl Buffer {
    pub fn new(document: TextDocumentItem, path: String, was_ever_saved: bool) -> Self {
        let (uri, version, text) = (document.uri, document.version, EditorText::of_buffer(&document.text));
        Self { uri, path, version, text, was_ever_saved, findings: Vec::new(), published: None }
    }

    pub fn edit(&mut self, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        for change in changes {
            match change.range {
                Some(range) => self.text.replace(range, &change.text),
                None => self.text = EditorText::of_buffer(&change.text),
            }
        }
        self.version = version;
        self.findings.clear();
        self.published = None;
    }

    pub fn is_same_as_in(&self, snapshot: &Snapshot) -> bool {
        snapshot.text(&self.path).is_ok_and(|text| text.as_str() == self.text.decoded.as_str())
    }

    /// What saving it would add to a snapshot of the disk, if anything.
    pub fn unsaved_content(&self, disk: &Snapshot) -> Option<NewFile> {
        let kind = match disk.entry(&self.path) {
            Some(entry) if entry.kind.is_file() && !self.is_same_as_in(disk) => entry.kind,
            None if !self.was_ever_saved && !disk.is_ignored(&self.path, PathKind::File) => EntryKind::File,
            Some(_) | None => return None,
        };
        Some(NewFile { kind, bytes: self.text.decoded.as_str().as_bytes().into() })
    }

    /// Sends the diagnostics, unless the editor has them already.
    pub fn publish(&mut self, findings: Vec<Finding>) {
        let diagnostics: Vec<_> = findings.iter().map(|finding| self.diagnostic(finding)).collect();
        self.findings = findings;
        if self.published.as_ref() != Some(&diagnostics) {
            self.published = Some(diagnostics.clone());
            let params = PublishDiagnosticsParams::new(self.uri.clone(), diagnostics, Some(self.version));
            connection::notify("textDocument/publishDiagnostics", params);
        }
    }

    pub fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let severity = match finding.severity {
            Severity::Critical | Severity::High => DiagnosticSeverity::ERROR,
            Severity::Medium => DiagnosticSeverity::WARNING,
            Severity::Low | Severity::Note => DiagnosticSeverity::INFORMATION,
        };
        let help = finding.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
        Diagnostic {
            range: self.text.range(&finding.location.span),
            severity: Some(severity),
            code: Some(NumberOrString::String(finding.rule.id.to_owned())),
            source: Some("trueup".to_owned()),
            message: to_lossy(&format!("{}{help}", finding.message)),
            ..Diagnostic::default()
        }
    }
}
