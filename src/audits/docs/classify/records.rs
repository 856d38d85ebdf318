//! The signs, in a doc's name and place, that it is a record of the past or a plan.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::{places, published};
use crate::audits::docs::memo::Memo;
use crate::audits::docs::vocabulary::{self, WordList};
use crate::base::repo_path;
use crate::config::Config;
use crate::finding::Reason;
use crate::formats::languages::words::parts;
use crate::formats::languages::{Language, unparsed};
use crate::formats::markdown::is_markdown;
use crate::snapshot::Snapshot;

static RECORD_FOLDER: Reason = Reason::new("record-folder", "its folder holds records of the past, or plans");
static RECORD_NAME: Reason = Reason::new("record-name", "it is named like a record of the past, or a plan");
static WORKING_PAPERS: Reason =
    Reason::new("working-papers", "its folder holds the plan and other papers of one piece of work");
static DATED: Reason = Reason::new("dated", "its path holds a date");
static OLDER_VERSION: Reason = Reason::new("older-version", "its folder holds the docs of an older version");

#[derive(Clone, Copy)]
pub enum RecordSign {
    Strong(&'static Reason),
    /// The word may as well name a feature of the product, as in `docs/tasks/` or `query-plan.md`.
    Weak(&'static Reason),
}

pub struct RecordSigns<'a> {
    snapshot: &'a Snapshot,
    config: &'a Config,
    of_other_audits: OnceLock<FxHashSet<String>>,
    holds_code: Memo<String, bool>,
    holds_working_papers: Memo<String, bool>,
    is_older_version: Memo<String, bool>,
}

impl<'a> RecordSigns<'a> {
    pub fn new(snapshot: &'a Snapshot, config: &'a Config) -> Self {
        let (holds_code, holds_working_papers, is_older_version) = Default::default();
        Self { snapshot, config, of_other_audits: OnceLock::new(), holds_code, holds_working_papers, is_older_version }
    }

    /// The strongest.
    pub fn sign_of(&self, path: &str) -> Option<RecordSign> {
        if places::is_in_a_record_tree(path) || is_feature_spec(path) || self.is_a_configured_record(path) {
            return Some(RecordSign::Strong(&RECORD_FOLDER));
        }
        let of_folders = repo_path::ancestors(path).map(|folder| match self.sign_of_folder(folder, path) {
            Some(_) if self.holds_the_skill_of(folder, path) => None,
            sign => sign,
        });
        let signs: Vec<_> =
            of_folders.chain([sign_of_name(path), sign_of_date(path), self.sign_of_siblings(path)]).flatten().collect();
        signs.iter().find(|sign| matches!(sign, RecordSign::Strong(_))).or(signs.first()).copied()
    }

    fn is_a_configured_record(&self, path: &str) -> bool {
        let find = || crate::audits::configured_records(self.snapshot, self.config).collect();
        let records = self.of_other_audits.get_or_init(find);
        repo_path::with_ancestors(path).any(|place| !place.is_empty() && records.contains(place))
    }

    /// A skill is named and filed by its subject: `planning/release-notes/` holds neither plans nor notes.
    fn holds_the_skill_of(&self, folder: &str, doc_path: &str) -> bool {
        published::skill_directory(self.snapshot, doc_path).is_some_and(|skill| repo_path::is_within(skill, folder))
    }

    fn sign_of_folder(&self, folder: &str, doc_path: &str) -> Option<RecordSign> {
        let name = repo_path::file_name(folder);
        let sign = if places::is_named_for_records(folder) {
            RecordSign::Strong(&RECORD_FOLDER)
        } else if places::is_one_of(name, &vocabulary::DOUBTFUL_RECORD_DIRECTORIES) || is_named_as_a_review(name) {
            RecordSign::Weak(&RECORD_FOLDER)
        } else if version_in(name).is_some()
            && *self.is_older_version.get(folder.to_owned(), || self.is_superseded(folder))
        {
            return Some(RecordSign::Strong(&OLDER_VERSION));
        } else {
            return None;
        };
        // A folder's README tells of the folder as it is today.
        let is_its_readme = places::is_readme(doc_path) && repo_path::parent(doc_path) == folder;
        if is_its_readme || *self.holds_code.get(folder.to_owned(), || self.is_mostly_code(folder)) {
            return None;
        }
        Some(sign)
    }

    /// A folder with a `plan.md`, a `design.md` and the like holds the papers of one piece of work.
    fn sign_of_siblings(&self, path: &str) -> Option<RecordSign> {
        let folder = repo_path::parent(path);
        let count = |stems: &WordList| {
            stems
                .iter()
                .filter(|stem| self.snapshot.entry(&repo_path::child(folder, &format!("{stem}.md"))).is_some())
                .count()
        };
        let holds_papers = || {
            let plans = count(&vocabulary::PLAN_STEMS);
            let is_a_feature =
                folder.contains('/') && !places::is_one_of(repo_path::file_name(folder), &vocabulary::DOCS_DIRECTORIES);
            is_a_feature && plans > 0 && plans + count(&vocabulary::PAPER_STEMS) >= 2
        };
        if *self.holds_working_papers.get(folder.to_owned(), holds_papers) {
            Some(RecordSign::Weak(&WORKING_PAPERS))
        } else {
            None
        }
    }

    fn is_mostly_code(&self, folder: &str) -> bool {
        let paths = || self.snapshot.files_below(folder).map(|(path, _)| path);
        let is_code = |path: &&str| Language::of_file(path).is_some() || unparsed::language_of(path).is_some();
        let (code, docs) = (paths().filter(is_code).count(), paths().filter(|path| is_markdown(path)).count());
        code > docs || (code > 0 && places::is_in(folder, &vocabulary::SOURCE_DIRECTORIES) && code == docs)
    }

    /// Whether a folder named for a version has newer docs beside it.
    fn is_superseded(&self, folder: &str) -> bool {
        if self.is_mostly_code(folder) {
            return false;
        }
        let version = version_in(repo_path::file_name(folder));
        let is_among_docs = places::is_in(folder, &vocabulary::DOCS_DIRECTORIES);
        self.snapshot.children(repo_path::parent(folder)).into_iter().any(|(name, entry)| match entry {
            None => version_in(name) > version || vocabulary::CURRENT_VERSION_DIRECTORIES.contains(name),
            Some(_) => is_among_docs && is_markdown(name) && !places::is_readme(name) && !name.starts_with("index."),
        })
    }
}

/// As `spec_fidelity_review` is. `code-review` is more likely the name of a feature.
fn is_named_as_a_review(folder: &str) -> bool {
    matches!(words_of(folder)[..], [_, _, .., last] if vocabulary::DOUBTFUL_RECORD_WORDS.contains(last))
}

/// The numbers of `v1`, `1.x`, `v2.3`, `version-1.2` or `1_2_0_Final`.
fn version_in(name: &str) -> Option<Vec<u32>> {
    let after_prefix = name.strip_prefix("version-").or_else(|| name.strip_prefix('v'));
    let pieces: Vec<_> = after_prefix.unwrap_or(name).split(['.', '_', '-']).collect();
    let numbers: Vec<u32> = pieces.iter().map_while(|part| part.parse().ok()).collect();
    // `01_intro` and `1.2-setup` number the chapters of a guide.
    let is_a_version = match pieces[numbers.len()..] {
        [] => after_prefix.is_some() || name.contains('.') || numbers.len() >= 3,
        ["x"] => true,
        [_] => numbers.len() >= 3,
        _ => false,
    };
    if is_a_version && !numbers.is_empty() { Some(numbers) } else { None }
}

/// A word makes a record only where it says what the doc is: `auth-plan.md` is a plan, and `plan-mode.md` is not.
fn sign_of_name(path: &str) -> Option<RecordSign> {
    let name = repo_path::file_name(path);
    if vocabulary::PAGES_NAMED_BY_THEIR_FOLDER.contains(name) {
        let folder = repo_path::file_name(repo_path::parent(path));
        // The page of such a folder is no more of a record than the others in it.
        if places::is_one_of(folder, &vocabulary::DOUBTFUL_RECORD_DIRECTORIES) {
            return None;
        }
        return sign_of_title(folder);
    }
    if name.split_once('.').is_some_and(|(stem, _)| places::is_one_of(stem, &vocabulary::CREDIT_STEMS)) {
        return Some(RecordSign::Weak(&RECORD_NAME));
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    // The notes on one release are named for it.
    let is_a_version = stem.matches('.').count() == 2 && stem.trim_start_matches('v').split('.').all(is_a_number);
    // `FiringPlan.md` is as likely the page of a class.
    let is_one_in_camel_case = || matches!(sign_of_title(&parts(stem).join("-")), Some(RecordSign::Strong(_)));
    if is_a_version || is_one_in_camel_case() {
        return Some(RecordSign::Strong(&RECORD_NAME));
    }
    // The first dot may start a language code, as in `CHANGELOG.zh-CN.md`.
    let stems = [name.rsplit_once('.'), name.split_once('.')].into_iter().flatten().map(|(stem, _)| stem);
    let signs: Vec<_> = stems.filter_map(sign_of_title).collect();
    signs.iter().find(|sign| matches!(sign, RecordSign::Strong(_))).or(signs.first()).copied()
}

/// For a file's name without its extension, or a heading.
pub fn sign_of_title(title: &str) -> Option<RecordSign> {
    let written = words_of(title);
    let lower: Vec<_> = written.iter().map(|word| word.to_lowercase()).collect();
    let is_filler =
        |word: &str| word.contains(|it: char| it.is_ascii_digit()) || vocabulary::TITLE_FILLERS.contains(word);
    let mut sign = None;
    for (index, _) in lower.iter().enumerate().filter(|(_, word)| vocabulary::RECORD_WORDS.contains(word)) {
        let (before, after) = (&lower[..index], &lower[index + 1..]);
        let is_last = after.iter().all(|word| is_filler(word));
        let takes_an_object =
            after.first().is_some_and(|next| is_filler(next) || vocabulary::TITLE_PREPOSITIONS.contains(next));
        // As in `TODO-backend.md`.
        let is_a_capital_label =
            index == 0 && is_in_capitals(written[0]) && !written.iter().all(|word| is_in_capitals(word));
        let is_a_kind_of_paper = index == 0 && vocabulary::KINDS_OF_PAPER.contains(&lower[0]);
        if !(is_last || takes_an_object || is_a_capital_label || is_a_kind_of_paper) {
            continue;
        }
        if before.iter().all(|word| is_filler(word)) || !vocabulary::DOUBTFUL_RECORD_WORDS.contains(&lower[index]) {
            return Some(RecordSign::Strong(&RECORD_NAME));
        }
        sign = Some(RecordSign::Weak(&RECORD_NAME));
    }
    let has_pair = |is_it: fn(&[String]) -> bool| lower.windows(2).any(is_it);
    if has_pair(|pair| pair == ["release", "notes"] || pair == ["whats", "new"]) {
        return Some(RecordSign::Strong(&RECORD_NAME));
    }
    // As in `KEP-12-queues.md` and `login-phase-2.md`.
    let is_a_numbered_proposal = matches!(written[..], [kind, number, _, ..] if is_in_capitals(kind) && kind.ends_with('P') && is_a_number(number));
    let is_a_report =
        has_pair(|pair| pair[1] == "summary" || (pair[1] == "log" && vocabulary::LOGGED_WORK.contains(&pair[0])))
            || matches!(&lower[..], [_, .., last] if vocabulary::REPORT_ENDINGS.contains(last));
    let is_a_step_of_work = has_pair(|pair| vocabulary::NUMBERED_WORK.contains(&pair[0]) && is_a_number(&pair[1]))
        || lower.iter().any(|word| {
            vocabulary::NUMBERED_WORK.contains(word.trim_end_matches(char::is_numeric))
                && word.ends_with(char::is_numeric)
        });
    if is_a_numbered_proposal || is_a_step_of_work || is_a_report {
        return Some(RecordSign::Weak(&RECORD_NAME));
    }
    sign
}

pub fn has_a_record_word(title: &str) -> bool {
    words_of(title).iter().any(|word| vocabulary::RECORD_WORDS.contains(&word.to_lowercase()))
}

fn words_of(title: &str) -> Vec<&str> {
    title.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

fn is_a_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_in_capitals(word: &str) -> bool {
    !word.contains(char::is_lowercase)
}

/// A date such as `2031-05-04`, in any part of the path.
fn sign_of_date(path: &str) -> Option<RecordSign> {
    let fits = |window: &[u8]| {
        window.iter().zip(b"20dd-dd-dd").all(|(byte, form)| byte == form || (*form == b'd' && byte.is_ascii_digit()))
    };
    if path.as_bytes().windows(10).any(fits) { Some(RecordSign::Strong(&DATED)) } else { None }
}

/// Spec-driven tools keep one folder for each planned feature: `specs/012-login/`, or any below `.tool/specs/`.
fn is_feature_spec(path: &str) -> bool {
    let Some((above, feature)) = path.split_once("specs/") else { return false };
    let is_the_whole_name = above.is_empty() || above.ends_with('/');
    is_the_whole_name && (feature.starts_with(|first: char| first.is_ascii_digit()) || above.starts_with('.'))
}
