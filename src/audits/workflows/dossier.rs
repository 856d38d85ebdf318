//! Each dossier's own word on its state.

use super::layout::Directory;
use super::page::{Page, plain};
use super::state::Stated;
use super::{Checker, about, layout, rules};
use crate::finding::{Finding, Location};
use crate::formats::{Span, span_of};

impl Checker<'_> {
    pub(super) fn check_dossiers(&mut self, to_read: &[&Directory]) {
        for directory in to_read {
            let rules = [&rules::DOSSIER_STATE, &rules::NO_DOSSIER_STATE];
            if let Some(page) = self.read(directory, layout::DOSSIER, &rules) {
                self.outcome.findings.extend(self.check_dossier(&page, directory));
            }
        }
    }

    fn check_dossier(&self, page: &Page, directory: &Directory) -> Option<Finding> {
        let unstated = |location| about(&rules::NO_DOSSIER_STATE, location, &directory.id, "dossier.md gives no state");
        let Some((line, stated)) = state_line(page) else {
            let help = format!("add `- Lifecycle State: {}` to its metadata", directory.state);
            return Some(unstated(Location::file(&page.path)).with_help(help));
        };
        let finding = match stated.written() {
            None => unstated(page.location(line)),
            Some(_) if stated.name == directory.state => return None,
            Some(span) => {
                let problem = format!("dossier.md says {} but it is in {}/", stated.name, directory.state);
                about(&rules::DOSSIER_STATE, page.location(span), &directory.id, &problem)
            }
        };
        let truth = self.layout.only_directory(&directory.id);
        Some(finding.with_fix(truth.and_then(|directory| stated.fix(page, directory.state))))
    }
}

/// The first `Lifecycle State:` line, or else the first `State:` line.
fn state_line(page: &Page) -> Option<(Span, Stated)> {
    let labelled = |wanted: &str| {
        page.prose().lines().find_map(|line| {
            let (_, value) = line.split_once(':').filter(|(label, _)| plain(label) == wanted)?;
            Some((span_of(line.trim(), page.prose()), Stated::read(value, page)))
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
            assert_eq!(found.map(|(_, stated)| stated.name).as_deref(), expected, "{source}");
        }
    }
}
