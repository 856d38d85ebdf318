//! The `config` audit: paths and globs in the repository's own configuration that have lost their last match.

mod dialect;
mod entry;
mod finding;
mod loss;
mod sources;

use anyhow::Result;

use self::entry::ConfigEntry;
use self::loss::LossFinder;
use self::sources::SOURCES;
use super::docs::{PathFates, sites};
use super::kit::{Audit, Context, Focus, Presence};
use crate::config::Config;
use crate::finding::{Outcome, Rule};
use crate::snapshot::{Change, FileChange, Snapshot};

static DEAD_PATTERN: Rule = Rule {
    id: "config/dead-pattern",
    summary: "A pattern that chooses files for owners, CI or labels no longer matches any.",
    explanation: "\
Reads CODEOWNERS, a workflow's `paths` and `paths-ignore`, GitLab's `changes`, and the labeler's globs, each in its own dialect. \
Nothing fails when one stops matching: the owners are no longer asked, or the job no longer runs. A pattern that has never matched \
is not reported.

The finding is high when the files were renamed and nothing else in the same list takes them in. It is medium when they were removed \
or another pattern covers them, and low for a wildcard whose folder is still there.

The safe fix follows the rename, if the new pattern then matches what was moved and nothing else.",
    example: "/services/api/ @acme/api    (after `git mv services/api services/gateway`)",
    ..Rule::DEFAULTS
};

static DEAD_LOCATION: Rule = Rule {
    id: "config/dead-location",
    summary: "A workflow or Dependabot is sent to a directory or file that has gone.",
    explanation: "\
Reads a workflow's `working-directory` and local `uses`, those of a composite action, and Dependabot's `directory` and `directories`. \
The job fails when it next runs, or the updates stop. A directory that was never in the repository, or that git ignores, may be made \
by an earlier step and is not reported.

The safe fix follows a rename.",
    example: "working-directory: web    (after `git mv web apps/web`)",
    ..Rule::DEFAULTS
};

static DEAD_PAGE: Rule = Rule {
    id: "config/dead-page",
    summary: "A documentation site's navigation lists a page that has gone.",
    explanation: "\
Reads the navigation of MkDocs, Docusaurus, VitePress, Mintlify, Starlight, Nextra, Fumadocs, Hugo and MyST. The menu leads to a \
missing page, or the site no longer builds. An entry that has never had a page may be generated, and is not reported.

The safe fix follows a rename.",
    example: "nav: [guide/setup.md]    (after `git mv docs/guide/setup.md docs/guide/install.md`)",
    ..Rule::DEFAULTS
};

static RULES: [&Rule; 3] = [&DEAD_PATTERN, &DEAD_LOCATION, &DEAD_PAGE];

const PLACES: [&str; 5] = [".github", ".gitlab", ".gitlab-ci.yml", "CODEOWNERS", "docs/CODEOWNERS"];

pub struct ConfigAudit;

impl Audit for ConfigAudit {
    fn name(&self) -> &'static str {
        "config"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &RULES
    }

    fn presence(&self, snapshot: &Snapshot, _: &Config) -> Presence {
        match PLACES.into_iter().find(|path| snapshot.contains(path)).or_else(|| sites::any_config(snapshot)) {
            Some(path) => Presence::On(format!("`{path}` exists")),
            None => Presence::Off("there is no `.github`, CODEOWNERS, GitLab pipeline or site config".to_owned()),
        }
    }

    fn searches_for_its_files(&self) -> bool {
        true
    }

    /// An edit can only bring back an old finding, as by removing its ignore comment.
    fn is_affected_by(&self, change: &Change, _: &Context) -> bool {
        let is_read = |path: &str| path.ends_with(".gitignore") || SOURCES.iter().any(|source| (source.reads)(path));
        change.files().iter().any(|file| file.is_removal() || is_read(&file.path))
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let renames = PathFates::new(cx);
        for source in &SOURCES {
            let entries = (source.entries)(cx.snapshot, &mut outcome);
            let mut losses = LossFinder::new(cx, source);
            for entry in entries.iter().filter(|entry| cx.wants(entry.rule) && is_in_focus(entry, focus)) {
                if !entry.holds_in(cx.snapshot)
                    && let Some(loss) = losses.loss_of(entry)
                    && let Ok(text) = cx.snapshot.text(&entry.file)
                {
                    outcome.report(finding::DeadEntry { cx, entry, others: &entries, loss, text }.finding(&renames));
                }
            }
        }
        if cx.past.history_was_needed()
            && let Some(gap) = cx.past.history_gap()
        {
            outcome.skip_all(&RULES, &gap);
        }
        Ok(outcome)
    }
}

fn is_in_focus(entry: &ConfigEntry, focus: &Focus) -> bool {
    match focus {
        Focus::Everything => true,
        Focus::Subjects(subjects) => subjects.get(&entry.file).is_some_and(|it| it.contains(&entry.written)),
        Focus::NewSince(base) => {
            let lost_a_match = |file: &FileChange| file.is_removal() && entry.pattern.matches(&file.path);
            let change = &base.change;
            change.touches(&entry.file)
                || change.files_below(entry.pattern.folder()).iter().any(lost_a_match)
                || change.get(entry.pattern.folder()).is_some_and(lost_a_match)
                || change.touches(".gitignore")
        }
    }
}
