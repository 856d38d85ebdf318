//! What a doc shows of itself, mostly at its top: that it is out of date, or the record of one piece of work.

use super::{places, records};
use crate::audits::docs::sentence::{self, Words};
use crate::audits::docs::{Doc, vocabulary};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::markdown::{Block, BlockKind};

static OUT_OF_DATE: Reason =
    Reason::new("out-of-date-notice", "it says at its top that it is out of date, or for another version");
static RECORD_HEADER: Reason =
    Reason::new("record-header", "it opens as a plan or a report does, with such a title, a date or a status");

static RECORD_SECTIONS: Reason = Reason::new(
    "record-sections",
    "it has the sections of a plan or a report, such as \"Files changed\" and \"Root cause\"",
);
static LOG_OF_VERSIONS: Reason =
    Reason::new("log-of-versions", "most of its main headings are versions, as a changelog's are");

/// How many blocks count as the top, if no section starts sooner.
const TOP_BLOCKS: usize = 10;

pub fn in_doc(doc: &Doc, is_in_a_site: impl Fn() -> bool) -> Option<&'static Reason> {
    let blocks = &doc.markdown.blocks;
    let starts_a_section = |block: &Block| matches!(block.kind, BlockKind::Heading { level: 2.., .. });
    let length = blocks.iter().take(TOP_BLOCKS).skip(1).take_while(|block| !starts_a_section(block)).count() + 1;
    let top = blocks.iter().take(length).filter(|block| !matches!(block.kind, BlockKind::Code { .. }));
    let texts: Vec<_> = top.map(|block| doc.at(&block.span)).collect();
    if texts.iter().any(|text| says_it_is_out_of_date(text)) || opens_with_a_warning_of_age(doc) {
        return Some(&OUT_OF_DATE);
    }
    let has_a_record_label = texts.iter().flat_map(|text| text.lines()).any(is_a_record_label);
    // A site's pages often carry a date that says nothing about them.
    let front_matter = doc.markdown.front_matter.as_ref().map_or("", |span| doc.at(span));
    let is_dated_note = || front_matter.lines().any(is_a_record_label) && !is_in_a_site();
    if !places::is_readme(&doc.path) && (has_a_record_label || is_titled_as_a_record(doc) || is_dated_note()) {
        return Some(&RECORD_HEADER);
    }
    if !places::is_readme(&doc.path) && sections_of_a_working_paper(doc) >= 2 {
        return Some(&RECORD_SECTIONS);
    }
    // A project's own README may end in its changelog, and one among the docs may be nothing else.
    let may_be_a_log = !places::is_readme(&doc.path) || places::is_in_a_guide(&doc.path);
    if may_be_a_log && is_a_log_of_versions(doc) { Some(&LOG_OF_VERSIONS) } else { None }
}

/// How many it has.
pub fn sections_of_a_working_paper(doc: &Doc) -> usize {
    let titles: Vec<_> = doc.markdown.blocks.iter().filter_map(Block::title).map(str::to_lowercase).collect();
    let is_there = |heading: &&str| titles.iter().any(|title| title.contains(heading));
    vocabulary::WORKING_PAPER_HEADINGS.iter().filter(is_there).count()
}

/// Most of its main sections are named for a version, whatever the file is called.
fn is_a_log_of_versions(doc: &Doc) -> bool {
    let is_main = |block: &&Block| matches!(block.kind, BlockKind::Heading { level: 2, .. });
    let titles: Vec<_> = doc.markdown.blocks.iter().filter(is_main).filter_map(Block::title).collect();
    let names_a_version = |title: &&&str| {
        let first = title.trim_start_matches(['[', 'v']).split([' ', ']', '-']).next().unwrap_or_default();
        // `1.2.3 Cooling` is a numbered section.
        let is_dated_or_alone = title.contains("20") || !title.contains(' ');
        first.split('.').filter(|part| part.parse::<u32>().is_ok()).count() == 3 && is_dated_or_alone
    };
    let versions = titles.iter().filter(names_a_version).count();
    versions >= 3 && 2 * versions > titles.len()
}

/// An admonition before any text, such as `!!! warning "Kilns are deprecated"`, is about the whole page.
fn opens_with_a_warning_of_age(doc: &Doc) -> bool {
    let is_text = |block: &&Block| !matches!(block.kind, BlockKind::Heading { level: 1, .. });
    let Some(first) = doc.markdown.blocks.iter().find(is_text) else { return false };
    let text = sentence::head(doc.at(&first.span));
    let is_an_admonition = ["!!! ", ":::", "[!"].iter().any(|mark| text.starts_with(mark));
    is_an_admonition && !places::is_readme(&doc.path) && Words::new(text).first(8).has(&vocabulary::OUT_OF_DATE)
}

/// As in "This page is outdated" and "This README documents v1.x".
fn says_it_is_out_of_date(text: &str) -> bool {
    sentence::sentences(text).any(|sentence| {
        let Some(predicate) = Words::new(sentence).after_last(&vocabulary::THE_DOC_ITSELF) else { return false };
        let predicate = predicate.first(6);
        let names_a_version = predicate.first(2).has(&vocabulary::VERBS_OF_DESCRIBING) && predicate.has_a_version();
        names_a_version || predicate.has(&vocabulary::OUT_OF_DATE)
    })
}

/// As in "**Status:** Implemented" and "Date: 2031-05-04".
fn is_a_record_label(line: &str) -> bool {
    let Some((label, value)) = line.trim_start_matches(['|', ' ']).split_once([':', '|']) else { return false };
    match label.trim_matches(|character: char| !character.is_alphabetic()).to_lowercase().as_str() {
        "status" => Words::new(value).first(3).has(&vocabulary::WORK_STATUSES),
        "date" | "created" => value.contains("20"),
        _ => false,
    }
}

/// A title alone may name a feature, as "Query plan" does, so the file's name must agree.
fn is_titled_as_a_record(doc: &Doc) -> bool {
    let Some(title) = doc.markdown.blocks.first().and_then(Block::title) else { return false };
    let name = repo_path::file_name(&doc.path);
    let is_a_record = |part: &str| records::sign_of_title(part).is_some();
    // A name that is a sign by itself has been weighed already.
    let name_is_no_sign = !name.rsplit_once('.').is_some_and(|(stem, _)| is_a_record(stem));
    name_is_no_sign && records::has_a_record_word(name) && title.split([':', '—', '–']).any(is_a_record)
}
