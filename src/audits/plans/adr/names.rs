//! Which files of a folder are decision records, and their numbers.

use crate::audits::plans::format::{markdown_in, stem_of};
use crate::audits::plans::numbers::canonical;
use crate::formats::static_regex::StaticRegex;
use crate::snapshot::Snapshot;

/// A namespace with or without `ADR-` before it, the number, what refines it, and the rest of the name.
static RECORD_NAME: StaticRegex = StaticRegex::new(
    r"^(?:(?i:adr)[-_ ]?([A-Za-z]+[-_])?|([A-Z]+-))?([0-9]+)((?:[.-][0-9]+)*[A-Za-z]?)(?:[-_. ]+(.*))?$",
);
/// From the first digit on: `2031-05`, `2031-05-04`, `20310504` or `310504`.
static DATE: StaticRegex = StaticRegex::new(r"^[^0-9]*(?:20[0-9]{2}[-_.][01]?[0-9](?:[^0-9]|$)|[0-9]{6})");
static LANGUAGE_ENDING: StaticRegex = StaticRegex::new(r"\.([a-z]{2}(?:[-_][A-Za-z]{2,4})?)$");
/// These end a title such as `use-next.js`, and are no language.
const TECHNICAL_ENDINGS: [&str; 6] = ["io", "js", "md", "py", "rs", "ts"];

pub struct DecisionRecord {
    pub path: String,
    /// Such as `DB-`, or empty.
    pub namespace: String,
    /// The digits of its number, as written.
    pub digits: String,
    /// With its namespace, and a letter or sub-number.
    pub id: String,
}

/// In path order. Translations, and other files that go with a record, are left out.
pub fn records_in(snapshot: &Snapshot, folder: &str) -> Vec<DecisionRecord> {
    let paths = markdown_in(snapshot, folder);
    let mut stems: Vec<_> = paths.iter().filter_map(|path| stem_of(path)).collect();
    stems.sort_unstable();
    // As `0007-queues-benchmarks.md` goes with `0007-queues.md`.
    let goes_with_another = |stem: &str| {
        stem.match_indices(['-', '_', '.']).any(|(end, _)| {
            let start = &stem[..end];
            stems.binary_search(&start).is_ok()
                && RECORD_NAME.groups(start).is_some_and(|[_, _, _, _, title]| !title.is_empty())
        })
    };
    let is_a_record = |stem: &str| !is_a_translation(stem) && !goes_with_another(stem);
    paths.iter().filter(|path| stem_of(path).is_some_and(is_a_record)).filter_map(|path| record_at(path)).collect()
}

pub fn record_at(path: &str) -> Option<DecisionRecord> {
    let stem = stem_of(path)?;
    let [after_adr, on_its_own, digits, refinement, title] = RECORD_NAME.groups(stem)?;
    let title = title.to_lowercase();
    let is_a_template = matches!(&*title, "template" | "adr-template" | "adr_template")
        || (canonical(digits) == "0" && title.contains("template"));
    if is_a_template || DATE.is_match(stem) {
        return None;
    }
    let namespace = [after_adr, on_its_own].concat();
    let id = format!("{namespace}{digits}{refinement}");
    Some(DecisionRecord { path: path.to_owned(), namespace, digits: digits.to_owned(), id })
}

fn is_a_translation(stem: &str) -> bool {
    LANGUAGE_ENDING.groups(stem).is_some_and(|[language]| !TECHNICAL_ENDINGS.contains(&language))
}
