//! The claims that a change could affect: those to which an edited file now gives another answer.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::NameClaim;
use super::extract::candidates;
use super::question::{ATTRIBUTE_ENDING, NameQuestion};
use crate::audits::docs::Doc;
use crate::audits::docs::claims::{Affected, Claim};
use crate::audits::docs::doc_index::DocTopic;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::source::edits::{EditKind, SourceEdit, lines_near_a_difference};
use crate::audits::docs::source::files::{FileRole, SourceVersion};
use crate::audits::docs::source::programs::OwnNames;
use crate::audits::docs::source::proof::hides_some_history;
use crate::audits::docs::source::question::SourceQuestion;
use crate::audits::docs::view::View;
use crate::formats::languages::command_line::SUBCOMMAND_ENDINGS;
use crate::formats::languages::is_code;
use crate::formats::languages::literals::{GivenLiteral, literal_for};
use crate::formats::languages::place::WordPlace;
use crate::formats::languages::words::{is_compound, is_name_character, names, snake_case};
use crate::formats::span_of;
use crate::snapshot::Base;

/// A default may stand this many lines from its name.
const LINES_REACHED: usize = 8;

pub static KEYS: DocTopic<String> = DocTopic { name: "keys", derive: keys_of };
pub static QUESTIONS: DocTopic<Vec<NameQuestion>> = DocTopic { name: "questions", derive: questions_of };

pub struct NameTrigger<'a> {
    base: &'a Base,
    /// `None` if any may have.
    answered_anew: Option<FxHashSet<NameQuestion>>,
    hides_some_history: bool,
    /// By the path of an edited doc.
    reworded_subjects: Memo<String, FxHashSet<String>>,
}

impl<'a> NameTrigger<'a> {
    /// `left_open` says which of some questions the checked snapshot leaves open.
    pub fn with_docs(
        view: &View,
        base: &'a Base,
        left_open: impl FnOnce(FxHashSet<NameQuestion>) -> FxHashSet<NameQuestion>,
    ) -> (Self, Affected) {
        let hides_some_history = hides_some_history(&view.cx, base);
        let mut trigger = Self { base, answered_anew: None, hides_some_history, reworded_subjects: Memo::default() };
        let edits = view.source.edits(base);
        let Some(edits) = edits.as_deref().filter(|edits| !edits.iter().any(OwnNames::may_change_with)) else {
            return (trigger, Affected { every_doc: true, ..Affected::default() });
        };
        let mut questions_by_doc = reached_questions(view, edits);
        let open = left_open(questions_by_doc.iter().flat_map(|(_, questions)| questions).cloned().collect());
        questions_by_doc.retain(|(_, questions)| questions.iter().any(|question| open.contains(question)));
        trigger.answered_anew = Some(open);
        (
            trigger,
            Affected { docs: questions_by_doc.into_iter().map(|(path, _)| path).collect(), ..Affected::default() },
        )
    }

    pub fn affects(&self, view: &View, doc: &Doc, claim: &NameClaim) -> bool {
        if self.answered_anew.as_ref().is_none_or(|questions| questions.contains(&claim.question)) {
            return true;
        }
        if !self.base.change.touches(&doc.path) {
            return false;
        }
        let reworded = || self.reworded_in(view, doc);
        self.hides_some_history || self.reworded_subjects.get(doc.path.clone(), reworded).contains(claim.subject(doc))
    }

    /// A claim that stands as it stood is judged as it was, and a name that is new to a doc has no past.
    fn reworded_in(&self, view: &View, doc: &Doc) -> FxHashSet<String> {
        let old = view.version_in(self.base, doc);
        let mut unmatched = FxHashMap::<_, VecDeque<_>>::default();
        for claim in if view.may_have_been_silenced(&old, doc) { Vec::new() } else { candidates(&old) } {
            unmatched.entry(claim.question.clone()).or_default().push_back(claim);
        }
        let old_names: FxHashSet<_> = names(old.source()).collect();
        let mut subjects = FxHashSet::default();
        for claim in candidates(doc) {
            let before = unmatched.get_mut(&claim.question).and_then(VecDeque::pop_front);
            let stands_as_it_stood = before.is_some_and(|before| {
                before.means_the_same_as(&claim) && Mention::is_alike(&old, &before.span, doc, &claim.span)
            });
            let may_have_a_past = || names(doc.at(&claim.span)).all(|name| old_names.contains(name));
            if !stands_as_it_stood && (claim.can_be_inferred_false() || may_have_a_past()) {
                subjects.insert(claim.subject(doc).to_owned());
            }
        }
        subjects
    }
}

/// By doc, the questions to which some edited file gives another answer than it did.
fn reached_questions(view: &View, edits: &[SourceEdit]) -> Vec<(String, Vec<NameQuestion>)> {
    let mut edits_by_key = FxHashMap::<_, Vec<_>>::default();
    for edit in edits {
        touched_keys(edit).into_iter().for_each(|key| edits_by_key.entry(key).or_default().push(edit));
    }
    // Many commits end here, and then no doc has to be listed or read.
    if edits_by_key.is_empty() {
        return Vec::new();
    }
    let docs = view.doc_index.docs();
    let keys = view.doc_index.look_up(&KEYS, &docs);
    let has_a_touched_key = |keys: &str| keys.split(' ').any(|key| edits_by_key.contains_key(key));
    let docs: Vec<_> =
        docs.into_iter().zip(keys).filter(|(_, keys)| has_a_touched_key(keys)).map(|(doc, _)| doc).collect();
    let is_answered_anew = |question: &NameQuestion| {
        let mut edits = question.keys().into_iter().filter_map(|key| edits_by_key.get(&key)).flatten();
        edits.any(|edit| question.answer_in(&edit.old) != question.answer_in(&edit.new))
    };
    let mut is_reached = FxHashMap::default();
    let mut reached = Vec::new();
    for (doc, mut questions) in docs.iter().zip(view.doc_index.look_up(&QUESTIONS, &docs)) {
        questions.retain(|question| {
            let work_out = || is_answered_anew(question) || question.follow_ups().iter().any(is_answered_anew);
            *is_reached.entry(question.clone()).or_insert_with(work_out)
        });
        reached.push((doc.path.clone(), questions));
    }
    reached
}

fn questions_of(doc: &Doc) -> Vec<NameQuestion> {
    Vec::from_iter(FxHashSet::from_iter(candidates(doc).into_iter().map(|claim| claim.question)))
}

/// One string with spaces between them, so that a commit does not pay an allocation for every name in the docs.
fn keys_of(doc: &Doc) -> String {
    let questions =
        questions_of(doc).into_iter().flat_map(|question| question.follow_ups().into_iter().chain([question]));
    Vec::from_iter(BTreeSet::from_iter(questions.flat_map(|question| question.keys()))).join(" ")
}

/// The keys of the questions that the new version may answer less well than the old.
fn touched_keys(edit: &SourceEdit) -> FxHashSet<String> {
    let SourceEdit { old, new, .. } = edit;
    let mut touched: Vec<&str> =
        edit.lost.iter().map(String::as_str).filter(|name| is_compound(name) || name.ends_with('_')).collect();
    if edit.kind == EditKind::Removed {
        touched.extend(terms(&old.path));
    }
    let lines = if old.may_read_a_command_line() && !new.may_read_a_command_line() {
        old.source().lines().collect()
    } else {
        lines_near_a_difference(old, new, 0)
    };
    for line in lines {
        if old.may_read_a_command_line() || old.role == FileRole::Test {
            touched.extend(terms(line).chain(names(line)));
        } else {
            // A dotted key, a hyphenated one and a prefix are all in quotes, or are keys of the settings.
            let is_text = line.contains(['"', '\'', '`']) || !is_code(&old.path);
            touched.extend(terms(line).filter(|_| is_text));
        }
    }
    let [before, after] = [(old, new), (new, old)].map(|(file, other)| given_literals(file, other));
    touched.extend(before.symmetric_difference(&after).map(|(term, _)| *term));
    let mut keys = FxHashSet::default();
    for term in FxHashSet::from_iter(touched) {
        let key = snake_case(term.trim_end_matches(ATTRIBUTE_ENDING));
        let without_ending = SUBCOMMAND_ENDINGS.iter().find_map(|ending| key.strip_suffix(ending)?.strip_suffix('_'));
        keys.extend(without_ending.into_iter().chain(key.strip_prefix("default_")).map(str::to_owned));
        keys.extend([key, snake_case(term)]);
    }
    keys
}

/// The names in a text, where a hyphen joins two.
fn terms(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !is_name_character(it) && it != '-').filter(|term| term.contains(char::is_alphabetic))
}

/// Those that stand near a line which `other` lacks.
fn given_literals<'f>(file: &'f SourceVersion, other: &SourceVersion) -> FxHashSet<(&'f str, GivenLiteral)> {
    if file.role != FileRole::Product {
        return FxHashSet::default();
    }
    let source = file.source();
    let near = lines_near_a_difference(file, other, LINES_REACHED).into_iter().flat_map(terms);
    let may_be_a_key = |term: &&str| is_compound(term) || file.may_read_a_command_line();
    let given = |term| {
        let place = WordPlace::new(source, span_of(term, source));
        if file.is_a_comment(&place) { None } else { Some((term, literal_for(&place)?)) }
    };
    near.filter(may_be_a_key).filter_map(given).collect()
}
