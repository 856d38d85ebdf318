//! Folders of architecture decision records. Each folder has its own numbers, and perhaps an index.

mod index;
mod names;
mod rules;

use std::collections::BTreeSet;

use self::index::RecordIndex;
use self::names::{DecisionRecord, record_at, records_in};
use super::fields::{location_of, stated_status, without_markup};
use super::format::{PlanFormat, Survey, file_in, is_our_own, markdown_in};
use super::numbers::{Series, canonical};
use crate::audits::kit::read::SourceFile;
use crate::audits::kit::status::{StatusCopy, disagreement};
use crate::base::repo_path;
use crate::finding::{Finding, Fix, Location, Rule, Safety, Severity};
use crate::formats::markdown_lines;
use crate::formats::static_regex::StaticRegex;
use crate::snapshot::Snapshot;

/// adr-tools keeps the path of its folder in this file.
const FOLDER_SETTING: &str = ".adr-dir";
const FOLDER_NAMES: [&str; 3] = ["adr", "adrs", "decisions"];
/// How those names end in the letter cases that people use. The search for them is exact.
const FOLDER_ENDINGS: [&str; 7] = ["dr", "DR", "drs", "DRs", "DRS", "ecisions", "ECISIONS"];
const UNDECIDED: [&str; 2] = ["proposed", "draft"];
const DECIDED: [&str; 4] = ["accepted", "rejected", "deprecated", "superseded"];

/// `ADR-007: …`, `7. …` or `0007 …`, but not `3.5 GHz` or `12 factors`.
static TITLE_NUMBER: StaticRegex = StaticRegex::new(
    r"(?i)^\[?(?:adr[-_ :#]*([0-9]+)[a-z]?(?:[^-.\w]|[-.]\D|$)|([0-9]+)[a-z]?(?:[.:\]]\s|\s+[-–—]\s)|(0[0-9]+)\s)",
);
/// The number, and the destination if it is a link. `#12` alone is an issue.
static SUCCESSOR: StaticRegex =
    StaticRegex::new(r"(?i)^superseded[\s*_:(]+by[\s*_:`\[]+(?:adr[-_ #]*)?([0-9]+)[a-z]?\b(?:[^\]]*\]\(([^)]*))?");

pub struct AdrFolders;

impl PlanFormat for AdrFolders {
    fn title(&self) -> &'static str {
        "ADR"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &rules::ALL
    }

    fn roots(&self, snapshot: &Snapshot) -> Vec<String> {
        let holds_records =
            |folder: &str| markdown_in(snapshot, folder).iter().filter_map(|path| record_at(path)).nth(1).is_some();
        let is_wanted = |folder: &str| has_the_name(folder) && is_our_own(folder) && holds_records(folder);
        let named = FOLDER_ENDINGS.iter().flat_map(|ending| snapshot.directories_ending(ending, is_wanted));
        let configured = self.configured_folder(snapshot).filter(|folder| holds_records(folder));
        named.map(str::to_owned).chain(configured).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn may_read(&self, path: &str, _: &Snapshot) -> bool {
        path == FOLDER_SETTING || has_the_name(repo_path::parent(path))
    }

    fn configured_folder(&self, snapshot: &Snapshot) -> Option<String> {
        snapshot.entry(FOLDER_SETTING)?;
        repo_path::join("", snapshot.text(FOLDER_SETTING).ok()?.as_str().lines().next()?.trim())
    }

    fn configured_records(&self, snapshot: &Snapshot) -> Vec<String> {
        let Some(folder) = self.configured_folder(snapshot).filter(|folder| !has_the_name(folder)) else {
            return Vec::new();
        };
        markdown_in(snapshot, &folder).into_iter().filter(|path| record_at(path).is_some()).collect()
    }

    fn survey(&self, root: &str, survey: &mut Survey) {
        let records = records_in(survey.snapshot, root);
        survey.counts.insert("records", records.len());
        let index = read_index(root, &records, survey);
        let numbers: BTreeSet<_> = records.iter().map(|record| canonical(&record.digits)).collect();
        let mut statuses = Vec::new();
        for record in &records {
            let file = survey.read(&record.path).ok();
            statuses.push(file.and_then(|file| check_record(record, &file, &numbers, survey)));
        }

        let mut series = Series::new(&rules::DUPLICATE_NUMBER, root, "record");
        records.iter().for_each(|record| series.add_path(&record.id, &record.path, Location::file(&record.path)));
        let uses_adr_tools = self.configured_folder(survey.snapshot).is_some_and(|folder| folder == root);
        if !uses_adr_tools {
            series.items.iter_mut().for_each(|item| item.severity = Severity::Medium);
        }
        if let Some(index) = &index {
            for row in &index.rows {
                if let Some(id) = &row.lettered_id {
                    series.items[row.record].id = format!("{}{id}", records[row.record].namespace);
                }
            }
            check_index(index, &records, &statuses, survey);
        }
        survey.series.push(series);
    }
}

/// Backlog.md numbers the decisions in its own folder in a way of its own.
fn has_the_name(folder: &str) -> bool {
    let name = repo_path::file_name(folder).trim_start_matches('.');
    FOLDER_NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
        && !["backlog/decisions", ".backlog/decisions"].iter().any(|ending| repo_path::ends_with(folder, ending))
}

fn read_index(folder: &str, records: &[DecisionRecord], survey: &mut Survey) -> Option<RecordIndex> {
    let mut indexes = Vec::new();
    for name in ["index.md", "readme.md"] {
        let file = file_in(survey.snapshot, folder, name).and_then(|path| survey.read(&path).ok());
        indexes.extend(file.and_then(|file| RecordIndex::read(file, folder, records)));
    }
    indexes.into_iter().max_by_key(|index| index.linked.len())
}

/// A status that a record gives itself.
struct RecordStatus {
    word: String,
    location: Location,
}

/// The first word of a status, if it is one that has a meaning.
fn known_word(status: &str) -> Option<&str> {
    let word = status.split(|character: char| !character.is_alphabetic()).next()?;
    if UNDECIDED.iter().chain(&DECIDED).any(|known| word.eq_ignore_ascii_case(known)) { Some(word) } else { None }
}

fn check_record(
    record: &DecisionRecord,
    file: &SourceFile,
    numbers: &BTreeSet<String>,
    survey: &mut Survey,
) -> Option<RecordStatus> {
    survey.outcome.findings.extend(wrong_title(record, file));
    let status = stated_status(file.text.as_str())?;
    if let Some([successor, destination]) = SUCCESSOR.groups(status) {
        let is_elsewhere = destination.trim_start_matches("./").contains('/');
        let is_a_date = successor.len() == 4 && successor.starts_with("20");
        if !is_elsewhere && !is_a_date && !numbers.contains(&canonical(successor)) {
            let message = format!("`{}` is superseded by `{successor}`, which no record here has", record.id);
            let finding = Finding::new(&rules::UNKNOWN_SUCCESSOR, location_of(successor, file), successor, message);
            survey.report(finding.with_help("correct the number, or add that record"));
        }
    }
    let word = known_word(status)?;
    Some(RecordStatus { word: word.to_owned(), location: location_of(word, file) })
}

fn wrong_title(record: &DecisionRecord, file: &SourceFile) -> Option<Finding> {
    let source = file.text.as_str();
    let title = markdown_lines::title(source)?;
    // A file with no title of its own may start at `## 1. Context`.
    let is_top_level = markdown_lines::prose(source).find_map(|line| markdown_lines::heading(line, 1)) == Some(title);
    let [after_adr, numbered, padded] = TITLE_NUMBER.groups(title)?;
    let written = [after_adr, numbered, padded].into_iter().find(|digits| !digits.is_empty())?;
    let number = canonical(&record.digits);
    if canonical(written) == number || (!is_top_level && after_adr.is_empty()) {
        return None;
    }
    let corrected = if written.starts_with('0') { record.digits.clone() } else { number };
    let message = format!("the heading has the number `{written}`, but the file has `{}`", record.digits);
    let finding = Finding::new(&rules::TITLE_NUMBER, location_of(written, file), &record.id, message);
    let (summary, span) = (format!("number the heading `{corrected}`"), finding.location.span.clone());
    // Under a heading that has nothing of the file's name, the whole text may be another record's.
    let (name, title) = (repo_path::file_name(&file.path).to_lowercase(), title.to_lowercase());
    let mut words = title.split(|character: char| !character.is_alphabetic()).filter(|word| word.len() > 3).peekable();
    let is_its_own = words.peek().is_none() || words.any(|word| name.contains(word));
    let safety = if is_its_own { Safety::Safe } else { Safety::Unsafe };
    Some(finding.with_fix(Fix::replace(safety, summary, &file.path, span, corrected)))
}

fn check_index(
    index: &RecordIndex,
    records: &[DecisionRecord],
    statuses: &[Option<RecordStatus>],
    survey: &mut Survey,
) {
    for (record, _) in records.iter().zip(0..).filter(|(_, position)| !index.linked.contains(position)) {
        let message = format!("`{}` does not link `{}`", index.file.path, repo_path::file_name(&record.path));
        let finding = Finding::new(&rules::UNLISTED_RECORD, Location::file(&record.path), &record.id, message);
        survey.report(finding.with_help("add it to the index").caused_by(&index.file.path));
    }
    for row in &index.rows {
        let (Some(cell), Some(own)) = (row.status.clone(), &statuses[row.record]) else { continue };
        let Some(listed) = without_markup(&index.file.text.as_str()[cell.clone()]) else { continue };
        let Some(word) = known_word(listed).filter(|word| !word.eq_ignore_ascii_case(&own.word)) else { continue };
        let stale = StatusCopy { status: word, location: location_of(word, &index.file) };
        let current = StatusCopy { status: &own.word, location: own.location.clone() };
        let finding = disagreement(&rules::INDEX_STATUS, &records[row.record].id, &stale, &current);
        // A decision is made in the record, but a later one may have been noted in the index alone.
        // An emoji beside the word would go on telling the old status.
        let is_bare = listed == word && index.file.text.as_str()[cell].is_ascii();
        survey.report(if is_bare && UNDECIDED.contains(&&*word.to_lowercase()) {
            finding.with_fix(stale.set_to(&own.word.to_lowercase()))
        } else {
            finding.with_help("correct whichever is out of date")
        });
    }
}
