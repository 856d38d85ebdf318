//! Line numbers: whether the line that `a.py:12` cited when it was written is still there.
//!
//! No snapshot can tell that by itself. So each citation resolves to a problem, and its birth decides.

mod citation;
mod follow;

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use self::citation::{LineCitation, LineNumber, cited_file_names};
use self::follow::{LineFate, OldAndNewLines};
use super::confidence::Readership;
use super::{
    AN_EXAMPLE, Affected, Claim, ClaimKind, Decision, NEGATED, READERS_OWN, Resolution, ResolutionOf, Silence,
    UNPROVEN, Unresolved,
};
use crate::audits::docs::life::Moment;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::{PathForm, References, shape};
use crate::audits::docs::resolver::PathMatch;
use crate::audits::docs::sentence::{head, tail};
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, classify};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::base::wording::counted;
use crate::cache::{Cache, digest};
use crate::finding::{CitedTarget, Edit, Finding, Fix, Reason, Rule, Safety, Severity};
use crate::formats::Span;
use crate::formats::languages::words::names;
use crate::formats::parts::FilePart;
use crate::git;
use crate::snapshot::{Base, Entry, Unreadable};

pub static STALE_LINE: Rule = Rule {
    id: "docs/stale-line",
    severity: Severity::Low,
    summary: "A doc cites a line by its number, and that line has moved or gone.",
    explanation: "\
Reads `file:12`, `file:12-20` and links that end in `#L12`, and follows the line that the number meant when it was written. A line that \
was edited where it stands still holds.

Write the new number, or cite a name, which does not move. The fix is safe when the line's text occurs once in the file, then and now, \
and the doc is for agents or contributors and names what the line defines.",
    example: "The limit is at `src/a.py:2`.    (after thirty lines were added above it)",
    ..Rule::DEFAULTS
};

/// Nobody means to keep more line numbers than this current.
const CITATIONS_OF_A_REPORT: usize = 10;

static A_REPORT: Reason = Reason::new(
    "report-on-the-code",
    "the doc cites so many lines that it is taken for a report on the code of its day",
);

static NO_CITED_FILE: Reason = Reason::new("no-cited-file", "its path does not lead to exactly one file");
static BLANK_LINE: Reason =
    Reason::new("blank-line", "when it was written, the line was empty or not there, so what it meant is not known");
static ALREADY_RENUMBERED: Reason =
    Reason::new("already-renumbered", "another line of the doc says the same with the new number");
static DEAD_FRAGMENT: Reason =
    Reason::new("dead-fragment", "the link's line is past the end of the file, which is reported as a dead anchor");

const CITED_FILES_CACHE: &str = "cited-files.cache";
/// How much of a line a message quotes.
const QUOTED_BYTES: usize = 60;
/// A shorter one is as likely to be a keyword, or plain English.
const SHORTEST_TELLING_NAME: usize = 4;

pub struct LineNumbers<'a> {
    view: View<'a>,
    texts: Memo<String, Result<Text, Unreadable>>,
}

/// What stands at a cited number in one snapshot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CitedLine {
    file: String,
    number: usize,
    /// Of the whole file, since any edit of it may change what became of the line.
    digest: u64,
}

impl fmt::Display for CitedLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {} of `{}`", self.number, self.file)
    }
}

impl<'a> ClaimKind<'a> for LineNumbers<'a> {
    const NAME: &'static str = "line";
    const RULES: &'static [&'static Rule] = &[&STALE_LINE];

    type At<'b> = LineNumbers<'b>;
    type Claim = LineCitation;
    type Referent = CitedLine;
    type Problem = CitedLine;

    fn new(view: View<'a>) -> Self {
        Self { view, texts: Memo::default() }
    }

    /// Almost every commit moves some line, so the docs are not searched: what each one cites is cached.
    fn trigger(&mut self, base: &'a Base) -> Affected {
        let snapshot = self.view.cx.snapshot;
        let name_of = |path| repo_path::file_name(path).trim_start_matches('_');
        let changed: BTreeSet<_> = base.change.files().iter().map(|file| name_of(&file.path)).collect();
        let cache = Cache::open(snapshot, CITED_FILES_CACHE);
        let mut affected = Affected::default();
        let is_a_doc =
            |(path, entry): &(&str, Entry)| classify::is_a_doc(path, self.view.cx.config) && entry.kind.is_file();
        for (path, entry) in snapshot.files_below("").filter(is_a_doc) {
            let search = || {
                let text = snapshot.read_unlogged(path).map(Text::decode).ok()?;
                Some(Vec::from_iter(BTreeSet::from_iter(cited_file_names(text.as_str()))).join(" "))
            };
            let cited = entry.id.and_then(|id| cache.get::<String>(id)).or_else(|| {
                let cited = search()?;
                entry.id.into_iter().for_each(|id| cache.put(id, &cited));
                Some(cited)
            });
            if cited.is_some_and(|cited| cited.split(' ').any(|name| changed.contains(name))) {
                affected.docs.insert(path.to_owned());
            }
        }
        affected
    }

    fn extract(&self, doc: &Doc, _unchecked: &mut Vec<String>) -> Vec<LineCitation> {
        doc.derived(References::of).paths.iter().filter_map(|reference| LineCitation::of(doc, reference)).collect()
    }

    /// When numbers are updated, one citation may take another's old number. The words around them tell them apart.
    fn life_span(doc: &Doc, citation: &LineCitation) -> Span {
        let subject = &citation.reference.subject;
        let before = tail(doc.at(&(0..subject.start))).rsplit('\n').next().unwrap_or_default();
        let after = head(doc.at(&(subject.end..doc.source().len()))).lines().next().unwrap_or_default();
        subject.start - before.len()..subject.end + after.len()
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, citations: &[LineCitation]) -> Vec<ResolutionOf<'a, Self>> {
        let references: Vec<_> = citations.iter().map(|citation| citation.reference.clone()).collect();
        let matches = self.view.paths.match_all(doc, doc_path, &references);
        citations.iter().zip(&matches).map(|(citation, found)| self.resolve_one(citation, found)).collect()
    }

    fn referent(resolution: &ResolutionOf<'a, Self>) -> Option<CitedLine> {
        match resolution {
            Resolution::Holds(line) | Resolution::Fails(line) => Some(line.clone()),
            Resolution::Unknown(_) | Resolution::Unreadable(_) => None,
        }
    }

    fn target(_: &LineCitation, line: &CitedLine) -> Option<CitedTarget> {
        Some(CitedTarget::Part { path: line.file.clone(), part: FilePart::Fragment(format!("L{}", line.number)) })
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        match self.stale_line(unresolved) {
            Ok(Some(finding)) => Decision::Report(Box::new(finding)),
            Ok(None) => Decision::Holds(unresolved.problem.to_string()),
            Err(reason) => Decision::Silent(reason),
        }
    }
}

impl Claim for LineCitation {
    fn span(&self) -> Span {
        self.reference.subject.clone()
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        self.reference.means_the_same_as(&other.reference)
    }
}

impl<'a> LineNumbers<'a> {
    fn resolve_one(&self, citation: &LineCitation, found: &PathMatch) -> ResolutionOf<'a, Self> {
        let snapshot = self.view.cx.snapshot;
        let file = match found.referent() {
            Some(it) if it.closeness.is_unambiguous() => it.reading.path,
            Some(_) | None => return Resolution::Unknown(&NO_CITED_FILE),
        };
        if !snapshot.entry(&file).is_some_and(|entry| entry.kind.is_file()) {
            return Resolution::Unknown(&NO_CITED_FILE);
        }
        match &*self.texts.get(file.clone(), || snapshot.text(&file)) {
            Ok(text) => {
                Resolution::Fails(CitedLine { digest: digest(text.as_str()), file, number: citation.first.value })
            }
            Err(unreadable) => Resolution::Unreadable(unreadable.about(&file)),
        }
    }

    /// `Ok(None)` if the line is where it was.
    fn stale_line(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Result<Option<Finding>, Silence> {
        let (doc, citation, file) = (unresolved.doc, unresolved.claim, &unresolved.problem.file);
        self.may_be_ours(unresolved)?;
        let life = unresolved.evidence.life;
        let written = life.birth().map(|birth| birth.moment()).or_else(|| Some(life.bases().next()?.1));
        let Some(written) = written else { return Ok(None) };
        let old = self.text_at(unresolved, &written).ok_or(&UNPROVEN)?;
        let new = self.texts.get(file.clone(), || self.view.cx.snapshot.text(file));
        let new = Result::as_ref(&new).map_err(|_| &NO_CITED_FILE)?;
        if old.as_str() == new.as_str() {
            return Ok(None);
        }
        let versions = OldAndNewLines::new(old.as_str(), new.as_str());
        let (first, last) = (citation.first.value, citation.last.as_ref().unwrap_or(&citation.first).value);
        let has_code = |line: &usize| versions.old[*line].contains(char::is_alphanumeric);
        let line = (first - 1..last.min(versions.old.len())).find(has_code).ok_or(&BLANK_LINE)?;
        let fate = versions.follow(line);
        if versions.new.get(line) == versions.old.get(line) || fate == LineFate::Rewritten(line) {
            return Ok(None);
        }
        if citation.reference.form == PathForm::Link && first > versions.new.len() {
            return Err(&DEAD_FRAGMENT);
        }
        let text = versions.old[line];
        let text = &text[..text.floor_char_boundary(QUOTED_BYTES)];
        let meant = format!("line {} of `{file}` was `{text}` in {}", line + 1, git::short(written.commit));
        let finding =
            |message| Finding::new(&STALE_LINE, doc.location(&citation.span()), citation.subject(doc), message);
        let (LineFate::Unique(now) | LineFate::Likely(now) | LineFate::Rewritten(now)) = fate else {
            let message =
                format!("{meant}, which is no longer there; the file has {}", counted(versions.new.len(), "line"));
            return Ok(Some(finding(message).with_label("gone").caused_by(file)));
        };
        let new_first = (now + first).saturating_sub(line).max(1);
        is_not_renumbered_already(unresolved, new_first)?;
        // A report or a design note cites the lines as they were. Agents leave many in hidden folders.
        let may_be_a_note = !doc.is_for_agents() && doc.path.starts_with('.');
        let is_kept_current = Readership::of(&self.view, doc) == Readership::Contributors && !may_be_a_note;
        let is_certain = matches!(fate, LineFate::Unique(_))
            && is_kept_current
            && names_the_line(doc, citation, &versions.old, line)
            && !self.was_cited_before(citation.subject(doc), &written);
        let fix = renumber(doc, citation, &versions, new_first, if is_certain { Safety::Safe } else { Safety::Unsafe });
        let finding = finding(format!("{meant}, which is now line {}", now + 1)).with_label(format!("now {new_first}"));
        let successor = CitedLine { number: new_first, ..unresolved.problem.clone() };
        Ok(Some(finding.with_fix(fix.leading_to(&successor)).caused_by(file)))
    }

    /// What the text alone shows. It is asked before any history is read.
    fn may_be_ours(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Result<(), Silence> {
        let (doc, reference) = (unresolved.doc, &unresolved.claim.reference);
        let is_stock = shape::is_bare(&reference.path) || shape::is_stock(&reference.path);
        let is_for_others = match self.view.classifier.published_folder(&doc.path) {
            Some(_) => true,
            None => !doc.is_for_agents() && classify::is_in_a_guide(&doc.path) && shape::is_common(&reference.path),
        };
        match unresolved.mention() {
            Mention::Negated => Err(&NEGATED),
            _ if reference.form == PathForm::Link => Ok(()),
            // As in "cite the place, e.g. `src/a.py:12`", where the number is made up.
            Mention::Example if is_given_as_an_example(doc, &reference.subject) => Err(&AN_EXAMPLE),
            _ if unresolved.claims.len() > CITATIONS_OF_A_REPORT && !classify::describes_the_repository(doc) => {
                Err(&A_REPORT)
            }
            _ if is_stock && is_for_others => Err(&READERS_OWN),
            Mention::Asserted | Mention::Example | Mention::Output => Ok(()),
        }
    }

    /// Then only the words around the number were new, and it may have been stale already.
    fn was_cited_before(&self, subject: &str, written: &Moment) -> bool {
        let past = self.view.cx.past;
        let Some(parent) = past.first_parent(written.commit) else { return false };
        let Ok(Some(blob)) = past.blob_at(parent, &written.doc_path) else { return false };
        let Ok(version) = past.read_blob(&written.doc_path, blob).map(Text::decode) else { return true };
        let mut after_each = version.as_str().split(subject).skip(1);
        after_each.any(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
    }

    /// The cited file as it was, perhaps under another path.
    fn text_at(&self, unresolved: &Unresolved<'_, 'a, Self>, moment: &Moment) -> Option<Text> {
        let (past, file) = (self.view.cx.past, &unresolved.problem.file);
        let was_there = past.had_path(moment.commit, file);
        let file = if was_there { file.clone() } else { unresolved.evidence.referent_at(moment)?.file };
        past.read_at(moment.commit, &file).ok().map(Text::decode)
    }
}

/// Numbers are often off as they are written, and moving one would then keep it wrong. This is the sign that it was
/// right: the doc's line has a name that the cited line is the first in its file to have, as a definition is.
fn names_the_line(doc: &Doc, citation: &LineCitation, lines: &[&str], cited: usize) -> bool {
    let (around, subject) = (LineNumbers::life_span(doc, citation), &citation.reference.subject);
    let wording = [around.start..subject.start, subject.end..around.end].map(|part| doc.at(&part));
    let has = |text: &str, name: &str| names(text).any(|word| word.eq_ignore_ascii_case(name));
    let is_code = |line: &&&str| !line.trim_start().starts_with(['/', '#', '*']);
    let is_new_there = |name: &&str| !lines[..cited].iter().filter(is_code).any(|line| has(line, name));
    let mut in_line = names(lines[cited]).filter(|name| name.len() >= SHORTEST_TELLING_NAME);
    is_code(&&lines[cited]) && in_line.any(|name| wording.iter().any(|text| has(text, name)) && is_new_there(&name))
}

/// A heading such as "Examples" may well introduce real places, and "e.g." in the sentence does not.
fn is_given_as_an_example(doc: &Doc, subject: &Span) -> bool {
    let line = tail(doc.at(&(0..subject.start))).rsplit('\n').next().unwrap_or_default().to_lowercase();
    ["e.g", "example", "such as", "like "].iter().any(|cue| line.contains(cue))
}

/// Two lines that differ only in their numbers cannot be told apart by their history.
fn is_not_renumbered_already<'a>(
    unresolved: &Unresolved<'_, 'a, LineNumbers<'a>>,
    new_first: usize,
) -> Result<(), Silence> {
    let (doc, citation) = (unresolved.doc, unresolved.claim);
    let wording = |citation| doc.at(&LineNumbers::life_span(doc, citation)).replace(char::is_numeric, "");
    let has_it = |other| wording(other) == wording(citation);
    let mut with_that_number = unresolved.claims.iter().filter(|other| other.first.value == new_first);
    let is_on_another_line =
        |other: &LineCitation| LineNumbers::life_span(doc, other) != LineNumbers::life_span(doc, citation);
    if with_that_number.any(|other| is_on_another_line(other) && has_it(other)) {
        Err(&ALREADY_RENUMBERED)
    } else {
        Ok(())
    }
}

fn renumber(
    doc: &Doc,
    citation: &LineCitation,
    versions: &OldAndNewLines,
    new_first: usize,
    mut safety: Safety,
) -> Fix {
    let mut numbers: Vec<(&LineNumber, usize)> = vec![(&citation.first, new_first)];
    if let Some(last) = &citation.last {
        let new_last = match versions.follow(last.value - 1) {
            LineFate::Unique(now) | LineFate::Likely(now) if now + 1 >= new_first => now + 1,
            _ => {
                safety = Safety::Unsafe;
                (new_first + last.value - citation.first.value).min(versions.new.len())
            }
        };
        numbers.push((last, new_last));
    }
    let mut replacements: Vec<(Span, usize)> = Vec::new();
    for (old, new) in &numbers {
        let places = citation.repeated_in_the_label(doc, old).into_iter().chain([old.span.clone()]);
        replacements.extend(places.map(|span| (span, *new)));
    }
    replacements.sort_by_key(|(span, _)| span.start);
    replacements.dedup_by_key(|(span, _)| span.start);
    let edit = |(span, new): (Span, usize)| Edit::Replace { path: doc.path.clone(), span, text: new.to_string() };
    let cited = numbers.iter().map(|(_, new)| new.to_string()).collect::<Vec<_>>().join("-");
    Fix::edits(safety, format!("cite {cited} instead"), replacements.into_iter().map(edit).collect())
}
