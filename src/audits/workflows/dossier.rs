//! The state that each dossier gives, against the directory that holds it.

use super::layout::WorkflowDirectory;
use super::page::{Page, normalized};
use super::state::WrittenState;
use super::{WorkflowChecker, layout, rules, workflow_finding};
use crate::finding::{Finding, Location};
use crate::formats::{Span, span_of};

impl WorkflowChecker<'_> {
    pub(super) fn check_dossiers(&mut self, to_read: &[&WorkflowDirectory]) {
        for directory in to_read {
            let rules = [&rules::DOSSIER_STATE, &rules::NO_DOSSIER_STATE];
            if let Some(page) = self.read(directory, layout::DOSSIER, &rules) {
                self.outcome.findings.extend(self.check_dossier(&page, directory));
            }
        }
    }

    fn check_dossier(&self, page: &Page, directory: &WorkflowDirectory) -> Option<Finding> {
        let unstated =
            |location| workflow_finding(&rules::NO_DOSSIER_STATE, location, &directory.id, "dossier.md gives no state");
        let Some((line, written_state)) = state_line(page) else {
            let help = format!("add `- Lifecycle State: {}` to its metadata", directory.state);
            return Some(unstated(Location::file(&page.path)).with_help(help));
        };
        let finding = match written_state.written() {
            None => unstated(page.location(line)),
            Some(_) if written_state.name == directory.state => return None,
            Some(span) => {
                let problem = format!("dossier.md says {} but it is in {}/", written_state.name, directory.state);
                workflow_finding(&rules::DOSSIER_STATE, page.location(span), &directory.id, &problem)
            }
        };
        let only_directory = self.layout.only_directory(&directory.id);
        Some(finding.with_fix(only_directory.and_then(|directory| written_state.fix(page, directory.state))))
    }
}

/// The first `Lifecycle State:` line, or else the first `State:` line.
fn state_line(page: &Page) -> Option<(Span, WrittenState)> {
    let labelled = |wanted: &str| {
        page.prose().lines().find_map(|line| {
            let (label, value) = line.split_once(':')?;
            if normalized(label) != wanted {
                return None;
            }
            Some((span_of(line.trim(), page.prose()), WrittenState::read(value, page)))
        })
    };
    labelled("lifecycle state").or_else(|| labelled("state"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_state_is_the_first_word_of_the_best_label() {
        let cases = [
            ("- **State**: Active (blocked)", Some("active")),
            ("> **STATE:** `done`.", Some("done")),
            ("- State: draft\n- __Lifecycle State__: failed\n", Some("failed")),
            ("```\nState: draft\n```\n<!--\nState: draft\n-->\n1. State : done", Some("done")),
            ("- Lifecycle State: <!-- fill in -->\r\n- Owner: x\r\n", Some("")),
            ("- Desired state: fast\n- Statement: none\n", None),
        ];
        for (source, expected) in cases {
            let found = state_line(&Page::parse(String::new(), source.into()));
            assert_eq!(found.map(|(_, written_state)| written_state.name).as_deref(), expected, "{source}");
        }
    }
}
