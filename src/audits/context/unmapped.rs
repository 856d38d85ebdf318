//! Top-level directories that the map never mentions.

use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use super::map::path_words;
use super::rules;
use crate::audits::docs::{Doc, classify};
use crate::audits::kit::Context;
use crate::audits::kit::lookup::subdirectories;
use crate::finding::{Finding, Location, Outcome};
use crate::formats::markdown::{BlockKind, InlineKind};
use crate::snapshot::{Change, FileChange};

pub fn check(map: &Doc, cx: &Context, outcome: &mut Outcome) {
    let mentioned = first_segments(map);
    for name in subdirectories(cx.snapshot, "") {
        let directory = format!("{name}/");
        // A name with a space or the like is not one word.
        let is_spelled_out = || path_words(name).next() != Some(name) && map.source().contains(name);
        if mentioned.contains(&name.nfc().collect::<String>()) || name.starts_with('.') || is_spelled_out() {
            continue;
        }
        let is_ours = |(path, _): (&str, _)| !cx.config.exclude.matches(path);
        if !classify::is_foreign(&directory) && cx.snapshot.files_below(name).any(is_ours) {
            let message = format!("`{directory}` is not in the subsystem map");
            let finding = Finding::new(&rules::UNMAPPED_DIRECTORY, Location::file(&map.path), directory, message);
            outcome.report(finding.with_help("give it an entry in the map, a route and a spec").caused_by(name));
        }
    }
}

/// Whether this file could be the first in its top-level directory that is not excluded.
pub fn may_add_a_directory(file: &FileChange, change: &Change, cx: &Context) -> bool {
    if !file.is_addition() {
        return false;
    }
    let Some((directory, _)) = file.path.split_once('/') else { return false };
    let is_all_new = change.files_below(directory).len() >= cx.snapshot.files_below(directory).len();
    is_all_new || !cx.config.exclude.patterns().is_empty()
}

/// In prose, `tests` is a word and `tests/` a directory. In code, a table or a heading, both count.
fn first_segments(map: &Doc) -> FxHashSet<String> {
    let structured = map.markdown.blocks.iter().flat_map(|block| {
        let is_prose = matches!(block.kind, BlockKind::Paragraph | BlockKind::Item);
        block.inlines.iter().filter(move |inline| !is_prose || inline.kind == InlineKind::Code)
    });
    let names = structured.flat_map(|inline| path_words(map.at(&inline.span)));
    let paths = path_words(map.source()).filter(|word| word.contains('/'));
    let first = |word: &str| {
        let segment = word.split('/').find(|segment| !matches!(*segment, "" | "." | ".."))?;
        Some(segment.trim_matches(['{', '}']).nfc().collect())
    };
    names.chain(paths).filter_map(first).collect()
}
