//! Whether a reference that does not resolve is dead, and on what evidence.

use std::sync::OnceLock;

use super::removal;
use super::removal::Removal;
use crate::audits::docs::claims::{AN_EXAMPLE, AN_OUTPUT, Decision, NEGATED, UNPROVEN};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::{PathForm, Reference, shape};
use crate::audits::docs::resolver::names::SuffixIndex;
use crate::audits::docs::resolver::{PathMatch, Reading, Resolver, suffix_of};
use crate::audits::docs::{Doc, classify, edits};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::finding::Rule;
use crate::formats::glob;
use crate::formats::glob::Glob;
use crate::git::{History, PastCommit, TouchKind};
use crate::snapshot::{Base, Past};

static NOT_A_CLAIM: Reason =
    Reason::new("not-a-claim", "it was never here, and does not read as a path of this repository");
static SEVERAL_SPELLINGS: Reason = Reason::new("several-spellings", "the same paragraph gives the real spelling too");

pub enum DeadPath {
    /// It resolved once, at `place`.
    Gone {
        place: Reading,
        fate: Removal,
        is_unique: bool,
    },
    /// The doc moved, and what it pointed at is here.
    LeftBehind {
        target: String,
    },
    WrongCase {
        real: Reading,
    },
    /// It never resolved, but it reads as a claim.
    Unfounded {
        place: Reading,
    },
}

/// A reference that does not resolve exactly, with all that is known of it without history.
pub struct MissingPath<'a> {
    pub rule: &'static Rule,
    pub doc: &'a Doc,
    pub reference: &'a Reference,
    pub found: &'a PathMatch,
    pub mention: Mention,
}

/// The past, as evidence about the paths that one snapshot lacks.
pub struct RemovedPaths<'a> {
    pub(super) past: &'a Past,
    removed: OnceLock<Option<SuffixIndex<'a>>>,
}

impl<'a> RemovedPaths<'a> {
    pub fn new(past: &'a Past) -> Self {
        Self { past, removed: OnceLock::new() }
    }

    /// `match_in_base` gives what the same reference matched in a base.
    pub fn decide(
        &self,
        resolver: &Resolver,
        case: &MissingPath,
        match_in_base: impl Fn(&Base) -> Option<PathMatch>,
    ) -> Decision {
        if case.mention == Mention::Negated {
            return Decision::Silent(&NEGATED);
        }
        let moves_files = |base: &&Base| !base.change.files().iter().all(edits::is_edit);
        let mut bases = self.past.bases().iter().filter(moves_files);
        let from_base = bases.find_map(|base| self.resolved_in_base(resolver, case, base, &match_in_base(base)?));
        let dead = match case.found {
            PathMatch::Missing { other_case: Some(real), .. } if is_one_of_several_spellings(case, real) => {
                Err(&SEVERAL_SPELLINGS)
            }
            PathMatch::Missing { tried, other_case, is_claim } => {
                let wrong_case = other_case.as_ref().filter(|real| case_matters(case, real));
                let proven = from_base
                    .or_else(|| Some(DeadPath::WrongCase { real: wrong_case?.clone() }))
                    .or_else(|| self.resolved_in_history(resolver, case, tried));
                match proven {
                    Some(dead) => Ok(dead),
                    None if *is_claim => infer(resolver, case, tried),
                    None => Err(&NOT_A_CLAIM),
                }
            }
            PathMatch::Approximate { reading, tried, .. } => {
                match from_base.or_else(|| self.masked_by_namesake(resolver, case, &reading.path, tried)) {
                    Some(dead) => Ok(dead),
                    None => return Decision::Holds(reading.to_string()),
                }
            }
            PathMatch::Exact(reading) => return Decision::Holds(reading.to_string()),
            PathMatch::Unknown(reason) => Err(*reason),
        };
        dead.map(|dead| case.finding(resolver, dead)).into()
    }

    fn resolved_in_base(
        &self,
        resolver: &Resolver,
        case: &MissingPath,
        base: &Base,
        then: &PathMatch,
    ) -> Option<DeadPath> {
        let is_missing = matches!(case.found, PathMatch::Missing { .. });
        let (place, is_unique) = match then {
            PathMatch::Exact(place) => (place, true),
            PathMatch::Approximate { reading: place, is_unique, .. }
                if is_missing && can_match_by_ending(case) && !classify::is_foreign(&place.path) =>
            {
                (place, *is_unique)
            }
            _ => return None,
        };
        if resolver.is_ignored(&place.path) || !is_about_this_repository(case) {
            return None;
        }
        let is_glob = case.reference.form == PathForm::Scope || glob::has_wildcard(&case.reference.path);
        if !is_glob && resolver.exists(&place.path) {
            let doc_moved = base.change.renamed_from(&case.doc.path).is_some();
            return (doc_moved && is_missing).then(|| DeadPath::LeftBehind { target: place.path.clone() });
        }
        Some(DeadPath::Gone {
            place: place.clone(),
            fate: removal::in_change(self.past, resolver, base, &place.path),
            is_unique,
        })
    }

    fn resolved_in_history(&self, resolver: &Resolver, case: &MissingPath, places: &[Reading]) -> Option<DeadPath> {
        let is_named_in_passing =
            case.mention == Mention::Output || (case.reference.form == PathForm::Prose && !case.doc.is_for_agents());
        if !is_about_this_repository(case)
            || (is_named_in_passing && case.reference.form != PathForm::Link && shape::is_bare(&case.reference.path))
        {
            return None;
        }
        let history = self.past.history()?;
        if let Some(verdict) = self.left_behind(history, resolver, case) {
            return Some(verdict);
        }
        let exact = places.iter().find_map(|place| Some((place.clone(), last_removal(history, &place.path)?)));
        let by_ending = || {
            let ending = suffix_of(&case.reference.path);
            let names = self
                .removed
                .get_or_init(|| Some(removed_names(self.past.history()?)))
                .as_ref()
                .filter(|_| can_match_by_ending(case))?;
            let paths: Vec<_> = names
                .ending_with(ending)
                .filter(|path| !classify::is_foreign(path) && !resolver.is_ignored(path))
                .take(64)
                .collect();
            let removals = paths.iter().filter_map(|path| Some((*path, last_removal(history, path)?)));
            let (path, removal) = removals.max_by_key(|(_, removal)| *removal)?;
            Some((Reading::of_suffix(path, ending), removal, paths.len() == 1))
        };
        let is_exact = exact.is_some();
        let (place, removal, is_unique) = exact.map(|(place, removal)| (place, removal, true)).or_else(by_ending)?;
        // A match that could be chance counts only if the doc cited it while it was there.
        let is_specific =
            (is_exact && !shape::is_common(&place.path)) || !shape::is_bare(suffix_of(&case.reference.path));
        let stands_alone = case.doc.is_for_agents() && case.mention == Mention::Asserted && is_specific;
        let stands_alone = stands_alone && (is_exact || !shape::is_made_up(&case.reference.path));
        let is_link = case.reference.form == PathForm::Link;
        (stands_alone || is_link || self.was_cited(history, case, &removal)).then(|| {
            let place = if glob::has_wildcard(&place.path) {
                Reading {
                    path: Glob::new(&place.path).map(|glob| glob.prefix().to_owned()).unwrap_or_default(),
                    ..place
                }
            } else {
                place
            };
            DeadPath::Gone { fate: removal::in_history(self.past, resolver, &place.path, removal), place, is_unique }
        })
    }

    /// The doc cited a file that has since gone, and `namesake` is another that was there all along.
    fn masked_by_namesake(
        &self,
        resolver: &Resolver,
        case: &MissingPath,
        namesake: &str,
        places: &[Reading],
    ) -> Option<DeadPath> {
        if !can_match_by_ending(case) || places.is_empty() {
            return None;
        }
        let history = self.past.history()?;
        let (place, removal) = places.iter().find_map(|place| Some((place, last_removal(history, &place.path)?)))?;
        let is_older = history
            .touches(namesake)
            .chain(history.touches_below(namesake))
            .any(|touch| removal.is_after(touch.commit));
        if !is_older || resolver.is_ignored(&place.path) || !self.was_cited(history, case, &removal) {
            return None;
        }
        let fate = removal::in_history(self.past, resolver, &place.path, removal);
        let still_ends_so =
            matches!(&fate, Removal::Renamed { to, .. } if to.ends_with(suffix_of(&case.reference.path)));
        (!still_ends_so).then(|| DeadPath::Gone { place: place.clone(), fate, is_unique: true })
    }

    /// Whether the doc held this reference when `removal` was made.
    fn was_cited(&self, history: &History, case: &MissingPath, removal: &PastCommit) -> bool {
        let cited = case.doc.at(&case.reference.written);
        let version = history
            .touches(&case.doc.path)
            .find(|touch| touch.kind != TouchKind::Removed && !touch.commit.is_after(removal));
        let text = version.and_then(|version| self.past.read_at(version.commit.id, &case.doc.path).ok());
        text.is_some_and(|text| crate::base::text::Text::decode(text).as_str().contains(cited))
    }

    /// A relative link that was right before its doc was moved.
    fn left_behind(&self, history: &History, resolver: &Resolver, case: &MissingPath) -> Option<DeadPath> {
        let path = &case.reference.path;
        if !case.reference.form.is_relative_to_its_file() || path.starts_with('/') {
            return None;
        }
        resolver.names().ending_with(suffix_of(path)).next()?;
        let added = history.touches(&case.doc.path).find(|touch| touch.kind == TouchKind::Added)?;
        let change = self.past.change_of(added.commit.id)?;
        let target = repo_path::join(repo_path::parent(change.renamed_from(&case.doc.path)?), path)?;
        resolver.exists(&target).then_some(DeadPath::LeftBehind { target })
    }
}

/// For a path that reads as a claim, and never resolved.
fn infer(resolver: &Resolver, case: &MissingPath, tried: &[Reading]) -> Result<DeadPath, &'static Reason> {
    let form = case.reference.form;
    let has_exact_meaning = form.is_relative_to_its_file() || form == PathForm::Scope;
    if !has_exact_meaning || shape::is_made_up(&case.reference.path) {
        match case.mention {
            Mention::Asserted => {}
            Mention::Example => return Err(&AN_EXAMPLE),
            Mention::Output => return Err(&AN_OUTPUT),
            Mention::Negated => return Err(&NEGATED),
        }
    }
    if !case.doc.is_for_agents() && form != PathForm::Import {
        return Err(&UNPROVEN);
    }
    let likeliest = tried.iter().rev().max_by_key(|reading| existing_depth(resolver, reading)).ok_or(&NOT_A_CLAIM)?;
    Ok(DeadPath::Unfounded { place: likeliest.clone() })
}

/// Outside agent docs, a name that any project has, or one that the reader is to make, is the reader's.
fn is_about_this_repository(case: &MissingPath) -> bool {
    let path = suffix_of(&case.reference.path);
    let is_generic = shape::is_common(path)
        && (shape::is_bare(path)
            || path.starts_with('.')
            || path.starts_with("src/") && path.matches('/').count() == 1);
    let is_in_a_tree = matches!(case.reference.form, PathForm::TreeEntry { .. });
    case.doc.is_for_agents()
        || case.reference.form == PathForm::Link
        || (case.mention < Mention::Output && (is_in_a_tree || !is_generic))
}

/// Whether a path that merely ends like this reference can be what it meant.
fn can_match_by_ending(case: &MissingPath) -> bool {
    let path = suffix_of(&case.reference.path);
    let is_telling = !shape::is_bare(path)
        || (case.mention == Mention::Asserted
            && shape::is_unmistakable(&case.reference.path)
            && !shape::is_common(path)
            && !shape::is_made_up(path));
    let is_named_in_passing =
        matches!(case.reference.form, PathForm::Argument | PathForm::TreeEntry { .. }) && shape::is_bare(path);
    case.doc.is_for_agents()
        && case.mention < Mention::Output
        && is_telling
        && !is_named_in_passing
        && !shape::is_placeholder(path)
        && !case.reference.form.is_relative_to_its_file()
}

/// As in "read `docs/faq.md` or `docs/FAQ.md`, whichever there is".
fn is_one_of_several_spellings(case: &MissingPath, real: &Reading) -> bool {
    let spelling = repo_path::strip_directory(&real.path, &real.base).map(|spelling| format!("`{spelling}`"));
    let block = case.doc.block_at(case.reference.subject.start).filter(|_| case.reference.form == PathForm::CodeSpan);
    block.zip(spelling).is_some_and(|(block, spelling)| case.doc.at(&block.span).contains(&spelling))
}

/// `Node.js` is not a misspelling of `node.js`, nor "Dockerfile" in a tutorial one of ours.
fn case_matters(case: &MissingPath, real: &Reading) -> bool {
    let path = &case.reference.path;
    let is_firm = case.mention == Mention::Asserted || (case.mention == Mention::Example && !shape::is_bare(path));
    let is_a_name = shape::is_bare(path)
        && !path.ends_with('/')
        && (case.reference.form == PathForm::Prose || !shape::has_known_extension(path));
    // A command is often named after the file that it writes: `plan.md` makes `PLAN.md`.
    let is_a_prompt = shape::is_bare(path) && matches!(repo_path::file_name(&real.base), "commands" | "agents");
    case.reference.form == PathForm::Link || (is_firm && is_about_this_repository(case) && !is_a_name && !is_a_prompt)
}

/// How many of the segments that the reference itself gives are real.
fn existing_depth(resolver: &Resolver, place: &Reading) -> usize {
    let real = repo_path::ancestors(&place.path)
        .find(|directory| resolver.snapshot.is_directory(directory))
        .unwrap_or_default();
    repo_path::strip_directory(real, &place.base)
        .filter(|below| !below.is_empty())
        .map_or(0, |below| below.split('/').count())
}

/// The newest commit that removed this file, anything in this directory, or a match of this glob.
fn last_removal(history: &History, path: &str) -> Option<PastCommit> {
    let glob = if glob::has_wildcard(path) { Some(Glob::new(path)?) } else { None };
    let touches = history.touches(path).chain(history.removals_below(glob.as_ref().map_or(path, Glob::prefix)));
    let matches = |path| glob.as_ref().is_none_or(|glob| glob.first_covered(std::iter::once(path)).is_some());
    touches.filter(|touch| touch.kind == TouchKind::Removed && matches(touch.path)).map(|touch| *touch.commit).max()
}

fn removed_names(history: &History) -> SuffixIndex<'_> {
    SuffixIndex::new(history.removals_below("").map(|touch| touch.path))
}
