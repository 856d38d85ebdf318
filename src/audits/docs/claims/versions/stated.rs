//! The versions that a doc states, such as "Go 1.21+", `react@18` and a table's row of a name and a number.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::audits::docs::claims::declarations::is_introduced_by;
use crate::audits::docs::sentence::{Words, first_sentence, head, last_sentence, tail};
use crate::audits::docs::{Doc, classify, vocabulary};
use crate::formats::manifests::package_names::{is_a_service, package_key};
use crate::formats::manifests::requirement::HIGHEST_MAJOR;
use crate::formats::markdown::{Block, BlockKind};
use crate::formats::{Span, span_of};

/// What may stand between a name and its version.
const GAP: [char; 15] = [' ', '\t', '\r', '\n', '\u{a0}', '*', '_', '`', '|', ':', '(', '@', '=', '"', '\''];
/// The `context` audit checks its table of versions, and needs no proof.
const CONSTITUTION: &str = ".claude/context/constitution.md";
const MOST_WORDS_IN_A_NAME: usize = 3;

static VERSION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(>= ?|≥ ?|\^|~> ?|~)?v?([0-9]+(?:\.[0-9]+){0,2})(\.x)?(\+)?").ok());

#[derive(Debug, Clone)]
pub struct StatedVersion {
    /// From the name to the version's end.
    pub span: Span,
    pub name: Span,
    /// The digits and their dots.
    pub number: Span,
    /// See [`package_key`].
    pub key: String,
    /// The major version, and the minor one if it is given. A patch release changes nothing.
    pub parts: Vec<u64>,
    pub form: VersionForm,
    pub setting: VersionSetting,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum VersionForm {
    /// "React 18"
    Exact,
    /// "Node 20 or later"
    Minimum,
    /// "Python 3.9 to 3.12"
    FirstOfSeveral,
}

/// What the words around a version make of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum VersionSetting {
    /// It is given as needed or in use.
    Requirement,
    /// "since Go 1.22", which stays true whatever the project uses.
    AboutThatVersion,
    Plain,
}

/// `is_declared` tells which keys are worth a claim.
pub(super) fn versions_in(doc: &Doc, is_declared: impl Fn(&str) -> bool) -> Vec<StatedVersion> {
    let Some(pattern) = &*VERSION else { return Vec::new() };
    // Elsewhere a fence shows the reader's own manifest.
    let reads_fences = doc.is_for_agents() || classify::is_for_contributors(&doc.path);
    let mut by_passage = FxHashMap::<(usize, String), Vec<StatedVersion>>::default();
    let mut last_passage = 0;
    for (index, block) in doc.markdown.blocks.iter().enumerate() {
        let follows_an_item = doc.markdown.blocks[..index].last().is_some_and(|last| last.kind == BlockKind::Item);
        let passage = match block.kind {
            BlockKind::Html => continue,
            BlockKind::Code { .. } if !reads_fences => continue,
            BlockKind::Row { .. } if doc.path == CONSTITUTION => continue,
            BlockKind::Row { header, .. } => header,
            BlockKind::Item if follows_an_item => last_passage,
            _ => index,
        };
        last_passage = passage;
        for found in pattern.captures_iter(doc.at(&block.span)) {
            if let Some(stated) = read(doc, block, &found, &is_declared) {
                by_passage.entry((passage, stated.key.clone())).or_default().push(stated);
            }
        }
    }
    let mut versions = Vec::new();
    for mut passage in by_passage.into_values() {
        // A paragraph, a list or a table with several versions of one thing compares them.
        if passage.iter().any(|stated| stated.parts.iter().zip(&passage[0].parts).any(|(one, other)| one != other)) {
            passage.iter_mut().for_each(|stated| stated.setting = VersionSetting::AboutThatVersion);
        }
        versions.extend(passage);
    }
    versions.sort_by_key(|stated| stated.span.start);
    versions
}

fn read(
    doc: &Doc,
    block: &Block,
    found: &regex::Captures,
    is_declared: impl Fn(&str) -> bool,
) -> Option<StatedVersion> {
    let (text, whole, number) = (doc.at(&block.span), found.get(0)?, found.get(2)?.as_str());
    let (before, after) = (tail(&text[..whole.start()]), head(&text[whole.end()..]));
    let up_to_the_name = before_the_gap(before);
    let gap = &before[up_to_the_name.len()..];
    let has_an_operator = found.get(1).is_some();
    let is_in_a_fence = matches!(block.kind, BlockKind::Code { .. });
    if (gap.is_empty() && !has_an_operator) || gap.matches('|').count() > 1 || goes_on(after) {
        return None;
    }
    // Commands and sample output have numbers of their own. A copied line of a manifest has quotes.
    if is_in_a_fence && (gap.contains('\n') || !gap.ends_with('"')) {
        return None;
    }
    let parts: Vec<u64> = number.split('.').take(2).map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let looks_like_a_version = whole.as_str() != number || parts.len() > 1 || gap.contains(['@', '`', '"']);
    let mut names = names_ending(up_to_the_name);
    names.retain(|name| looks_like_a_version || name.contains(char::is_uppercase));
    let (name, key) = names.into_iter().map(|name| (name, package_key(name))).find(|(_, key)| is_declared(key))?;
    if *parts.first()? > HIGHEST_MAJOR || is_a_service(name) || vocabulary::ORDINARY_PACKAGE_NAMES.contains(&key) {
        return None;
    }
    let words_before = Words::leading_up_to(last_sentence(before[..span_of(name, before).start].trim_end_matches('`')));
    let words_after = Words::new(first_sentence(after.trim_start_matches('`')));
    let is_a_minimum = found.get(4).is_some()
        || whole.as_str().starts_with(['>', '≥'])
        || words_before.last(3).has(&vocabulary::MINIMUM_BEFORE)
        || words_after.first(3).has(&vocabulary::MINIMUM_AFTER);
    let form = match (is_followed_by_another(after), is_a_minimum) {
        (true, _) => VersionForm::FirstOfSeveral,
        (false, true) => VersionForm::Minimum,
        (false, false) => VersionForm::Exact,
    };
    let (name, source) = (span_of(name, doc.source()), doc.source());
    Some(StatedVersion {
        span: name.start..span_of(whole.as_str(), source).end,
        name,
        number: span_of(number, source),
        key,
        parts,
        form,
        setting: setting_of(doc, block, &words_before, &words_after),
    })
}

/// Without the markup, the word "version" and a link's destination, which may follow a name.
fn before_the_gap(text: &str) -> &str {
    let text = text.trim_end_matches(GAP);
    let text = text.strip_suffix(" version").or(text.strip_suffix(" Version")).unwrap_or(text).trim_end_matches(GAP);
    match text.rsplit_once("](") {
        Some((label, destination)) if destination.ends_with(')') && !destination.contains(' ') => {
            label.trim_end_matches(GAP)
        }
        Some(_) | None => text,
    }
}

/// The last words of a text, as names, the longest first.
fn names_ending(text: &str) -> Vec<&str> {
    let is_in_a_name = |character: char| character.is_ascii_alphanumeric() || ".@/-_".contains(character);
    let mut names = Vec::new();
    let mut rest = text;
    while names.len() < MOST_WORDS_IN_A_NAME && rest.ends_with(|last: char| last.is_ascii_alphanumeric()) {
        rest = rest.trim_end_matches(is_in_a_name);
        names.insert(0, text[rest.len()..].trim_start_matches('_'));
        rest = rest.strip_suffix(' ').unwrap_or_default();
    }
    names
}

/// As in `3rd`, `20%`, `1.2.3.4` and `10:30`.
fn goes_on(after: &str) -> bool {
    let has_more_digits = after.strip_prefix(['.', ':']).is_some_and(|rest| rest.starts_with(char::is_numeric));
    has_more_digits || after.starts_with(|next: char| next.is_alphanumeric() || next == '%')
}

fn is_followed_by_another(after: &str) -> bool {
    let after = after.trim_start();
    let joints = ["-", "–", ",", "/", "and ", "or ", "to ", "through "];
    let next = joints.iter().find_map(|joint| after.strip_prefix(joint));
    next.is_some_and(|next| next.trim_start().starts_with(char::is_numeric))
}

fn setting_of(doc: &Doc, block: &Block, before: &Words, after: &Words) -> VersionSetting {
    let is_in_use = before.last(2).has(&vocabulary::IN_USE_BEFORE);
    let is_dated = before.last(2).has(&vocabulary::VERSION_AS_A_DATE_BEFORE) && !is_in_use;
    let cues = &vocabulary::REQUIREMENT_WORDS;
    if is_dated || after.first(3).has(&vocabulary::VERSION_AS_A_DATE_AFTER) {
        VersionSetting::AboutThatVersion
    } else if is_in_use
        || before.has(cues)
        || after.first(6).has(cues)
        || is_introduced_by(doc, block, cues)
        || is_introduced_by(doc, block, &vocabulary::STACK_TITLES)
    {
        VersionSetting::Requirement
    } else {
        VersionSetting::Plain
    }
}
