//! A changelog in the Keep a Changelog form.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::commits;
use super::inspection::Inspection;
use super::part::{Part, configured_by, names_any};
use crate::audits::kit::read::{NotRead, SourceFile, read_or_skip};
use crate::base::text::Text;
use crate::base::wording::{counted, nearest};
use crate::config::Config;
use crate::finding::{Finding, Rule, Severity};
use crate::formats::markdown::{Block, BlockKind, Document};
use crate::formats::single_spaced;
use crate::snapshot::Unreadable;
use crate::snapshot::commit_range::earlier_bases;

const CATEGORIES: [&str; 6] = ["Added", "Changed", "Deprecated", "Removed", "Fixed", "Security"];

static SHAPE: Rule = Rule {
    id: "project/changelog",
    summary: "The changelog is missing or is not in the Keep a Changelog form.",
    explanation: "With `[project.changelog]` in the config, the changelog needs an `## [Unreleased]` section, and each \
        `###` heading must be a known category with at least one list item under it.",
    example: "### Improvements, in place of ### Changed",
    ..Rule::DEFAULTS
};

static ENTRY: Rule = Rule {
    id: "project/changelog-entry",
    severity: Severity::Low,
    summary: "A range of commits adds no entry to the changelog.",
    explanation: "A push, pull request or branch with a `feat` or `fix` commit should add a list item to the \
        changelog. With `require-entries`, every range must add one or make a release, and the finding is high.",
    example: "\"feat: export to CSV\" is pushed and CHANGELOG.md is as it was",
    ..Rule::DEFAULTS
};

pub(super) static PART: Part = Part {
    rules: &[&SHAPE, &ENTRY],
    presence: |_, config| {
        configured_by("[project.changelog]", config.project.changelog.is_some() || names_any(config, &[&SHAPE, &ENTRY]))
    },
    is_affected_by: |watch| watch.touches(&path(watch.cx.config)) || !earlier_bases(watch.cx.past).is_empty(),
    check,
};

fn path(config: &Config) -> String {
    let named =
        config.project.changelog.as_ref().and_then(|settings| settings.file.as_deref()).unwrap_or("CHANGELOG.md");
    crate::base::repo_path::join("", named).unwrap_or_else(|| named.to_owned())
}

fn check(inspection: &mut Inspection) -> Result<()> {
    let path = path(inspection.cx.config);
    match read_or_skip(inspection.snapshot, &path, PART.rules, &mut inspection.outcome) {
        Ok(source) => {
            let document = Document::parse(source.text.as_str());
            check_shape(inspection, &source, &document);
            check_entry(inspection, &source, &document);
        }
        Err(NotRead::Absent) => {
            let location = inspection.in_config(inspection.setting_of(&SHAPE).unwrap_or_default());
            let message = format!("there is no `{path}`");
            inspection.skip(&[&ENTRY], &message);
            inspection.report(Finding::new(&SHAPE, location, &path, message).caused_by(&path));
        }
        Err(NotRead::Skipped) => {}
    }
    Ok(())
}

fn check_shape(inspection: &mut Inspection, source: &SourceFile, document: &Document) {
    if unreleased(document).is_none() {
        let message = "the changelog has no `## [Unreleased]` section";
        inspection.report(Finding::new(&SHAPE, source.rest_of_line(0), "Unreleased", message));
    }
    let configured = inspection.cx.config.project.changelog.as_ref().and_then(|settings| settings.categories.as_ref());
    let categories = configured.map_or(CATEGORIES.to_vec(), |names| names.iter().map(String::as_str).collect());
    for (index, block) in document.blocks.iter().enumerate() {
        let Some(title) = title_at(3, block) else { continue };
        let finding = |message: String| Finding::new(&SHAPE, source.rest_of_line(block.span.start), title, message);
        if !categories.contains(&title) {
            let help = match nearest(title, categories.iter().copied()) {
                Some(likely) => format!("did you mean `{likely}`?"),
                None => format!("the categories are {}", categories.join(", ")),
            };
            inspection.report(finding(format!("`{title}` is not a changelog category")).with_help(help));
        } else if !category_has_items(&document.blocks[index + 1..]) {
            inspection.report(finding(format!("`{title}` has no entries")).with_help("add one, or remove the heading"));
        }
    }
}

/// `following` are the blocks after the category's heading.
fn category_has_items(following: &[Block]) -> bool {
    let ends_category = |block: &Block| matches!(block.kind, BlockKind::Heading { level: ..=3, .. });
    following.iter().take_while(|block| !ends_category(block)).any(|block| block.kind == BlockKind::Item)
}

fn check_entry(inspection: &mut Inspection, source: &SourceFile, document: &Document) {
    let Some(range) = commits::range_for(inspection, &ENTRY) else { return };
    let is_required = inspection.cx.config.project.changelog.as_ref().is_some_and(|settings| settings.require_entries);
    let is_notable = |subject: &str| is_required || matches!(commits::type_of(subject), Some("feat" | "fix"));
    let notable = range.commits.iter().filter(|commit| !commit.is_merge && is_notable(&commit.subject)).count();
    let mut added = entries(document, source.text.as_str());
    for base in &range.bases {
        match inspection.cx.past.read_at(*base, &source.path).map(Text::decode) {
            Ok(old) => {
                let known = entries(&Document::parse(old.as_str()), old.as_str());
                added.retain(|entry| !known.contains(entry));
            }
            Err(Unreadable::Absent) => {}
            Err(unreadable) => return inspection.skip(&[&ENTRY], &unreadable.about(&source.path)),
        }
    }
    if notable > 0 && added.is_empty() {
        let location = source.rest_of_line(unreleased(document).map_or(0, |heading| heading.span.start));
        let commits = counted(notable, if is_required { "commit" } else { "`feat` or `fix` commit" });
        let message = format!("the changelog has no new entry for {commits} since `{}`", range.name);
        let severity = if is_required { Severity::High } else { ENTRY.severity };
        inspection.report(Finding::new(&ENTRY, location, "Unreleased", message).with_severity(severity));
    }
}

/// What counts as an entry: the list items under Unreleased, and the releases' titles. A commit that makes a
/// release adds no item, but does add a title.
fn entries(document: &Document, text: &str) -> FxHashSet<String> {
    let entry = |block: &Block| match block.kind {
        BlockKind::Item if document.headings_above(block).any(is_unreleased) => {
            Some(single_spaced(&text[block.span.clone()]))
        }
        _ if is_unreleased(block) => None,
        _ => title_at(2, block).map(str::to_owned),
    };
    document.blocks.iter().filter_map(entry).collect()
}

fn unreleased(document: &Document) -> Option<&Block> {
    document.blocks.iter().find(|block| is_unreleased(block))
}

/// The brackets are not part of the title when they make a link.
fn is_unreleased(block: &Block) -> bool {
    title_at(2, block).is_some_and(|title| title.trim_start_matches('[').to_lowercase().starts_with("unreleased"))
}

/// The title of a heading of this level.
fn title_at(wanted_level: usize, block: &Block) -> Option<&str> {
    match &block.kind {
        BlockKind::Heading { level, title } if *level == wanted_level => Some(title.trim()),
        _ => None,
    }
}
