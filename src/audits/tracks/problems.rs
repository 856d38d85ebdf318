//! What goes wrong while the state files are read, and the rule that reports it.

use crate::audits::kit::read::skip_if_unreadable;
use crate::base::repo_path;
use crate::finding::{Finding, Location, Outcome, Rule, Severity};
use crate::snapshot::Unreadable;

pub static UNPARSABLE: Rule = Rule {
    id: "tracks/unparsable",
    number: Some("X.1"),
    summary: "A state file or one of its entries does not parse, or holds conflict markers.",
    explanation: "Kiloforge passes over what it cannot read, so the track or its dependencies vanish without a word. \
        The usual cause is an unquoted `: ` in a sentence. Everything else is still audited, and no fix touches the \
        broken part. It is a note in a finished track's `track.yaml`, and in a file that the layout does not use.",
    example: "title: Billing: retry failed invoices",
    ..Rule::DEFAULTS
};

/// The findings and skips of [`UNPARSABLE`], gathered before it is known which files matter.
#[derive(Default)]
pub struct Problems(Outcome);

impl Problems {
    /// Records something that does not parse, or has the wrong shape.
    pub fn add(&mut self, location: Location, subject: &str, cause: &str) {
        // The YAML parser has no error codes, so its commonest complaint is known by its words.
        let help = if cause.contains("mapping values") {
            "put the value in quotes, since it holds `: `"
        } else {
            "correct it by hand; until then Kiloforge ignores it"
        };
        self.0.report(unparsable(location, subject, cause).with_help(help));
    }

    pub fn add_conflict_markers(&mut self, location: Location, subject: &str) {
        let finding = unparsable(location, subject, "it holds the markers of an unfinished merge");
        self.0.report(finding.with_help("finish the merge: keep the right lines and delete the markers"));
    }

    /// The content of a file, or `None` after recording why it was not read.
    pub fn skip_if_unreadable<T>(&mut self, loaded: Result<T, Unreadable>, path: &str) -> Option<T> {
        skip_if_unreadable(loaded, path, &[&UNPARSABLE], &mut self.0).ok()
    }

    /// For files that Kiloforge no longer depends on.
    pub fn lower_to_notes(&mut self) {
        for finding in &mut self.0.findings {
            finding.severity = Severity::Note;
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.absorb(other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.findings.is_empty() && self.0.skips.is_empty()
    }

    /// Why the first file that could not be read was not.
    pub fn first_skip_reason(&self) -> Option<&str> {
        self.0.skips.first().map(|skip| skip.reason.as_str())
    }

    pub fn report(&self, outcome: &mut Outcome) {
        outcome.absorb(self.0.clone());
    }
}

fn unparsable(location: Location, subject: &str, cause: &str) -> Finding {
    let message = format!("`{}` does not parse: {cause}", repo_path::file_name(&location.path));
    Finding::new(&UNPARSABLE, location, subject, message)
}
