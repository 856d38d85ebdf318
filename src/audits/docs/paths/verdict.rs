//! Whether a reference that does not resolve is dead, and on what evidence.

use std::sync::OnceLock;

use super::fate;
use super::fate::Fate;
use super::names::Names;
use super::resolve::{Place, Resolver, Standing, ending};
use crate::audits::docs::references::{Form, Reference, shape};
use crate::audits::docs::tone::Tone;
use crate::audits::docs::{Doc, kinds};
use crate::base::repo_path;
use crate::formats::glob;
use crate::formats::glob::Glob;
use crate::git::{History, PastCommit, TouchKind};
use crate::snapshot::{Base, Past};

pub enum Verdict {
    /// It resolved once, at `place`.
    Gone {
        place: Place,
        fate: Fate,
        is_unique: bool,
    },
    /// The doc moved, and what it pointed at is here.
    LeftBehind {
        target: String,
    },
    WrongCase {
        real: Place,
    },
    /// It never resolved, but it reads as a claim.
    Unfounded {
        place: Place,
    },
}

/// A reference that does not resolve exactly, with all that is known of it without history.
pub struct Case<'a> {
    pub doc: &'a Doc,
    pub reference: &'a Reference,
    pub standing: &'a Standing,
    pub tone: Tone,
}

/// The past, as evidence about the paths that one snapshot lacks.
pub struct Evidence<'a> {
    pub(super) past: &'a Past,
    removed: OnceLock<Option<Names<'a>>>,
}

impl<'a> Evidence<'a> {
    pub fn new(past: &'a Past) -> Self {
        Self { past, removed: OnceLock::new() }
    }

    /// `in_bases` is the standing of the same reference in each base.
    pub fn verdict(&self, resolver: &Resolver, case: &Case, in_bases: &[(&Base, &Standing)]) -> Option<Verdict> {
        if case.tone == Tone::Denied {
            return None;
        }
        let from_base =
            in_bases.iter().find_map(|(base, standing)| self.resolved_in_base(resolver, case, base, standing));
        let (places, other_case, is_claim) = match case.standing {
            Standing::Missing { places, other_case, is_claim } => (places, other_case, is_claim),
            Standing::Loose { place, places, .. } => {
                return from_base.or_else(|| self.masked_by_namesake(resolver, case, &place.path, places));
            }
            Standing::Exact(_) | Standing::Unknowable => return None,
        };
        if other_case.as_ref().is_some_and(|real| is_one_of_several_spellings(case, real)) {
            return None;
        }
        let wrong_case =
            || other_case.clone().filter(|real| case_matters(case, real)).map(|real| Verdict::WrongCase { real });
        let unfounded = || {
            let is_explicit = case.reference.form.is_relative_to_its_file() || case.reference.form == Form::Scope;
            let is_firm = if is_explicit {
                case.tone == Tone::Current || !shape::is_made_up(&case.reference.path)
            } else {
                case.tone == Tone::Current
            };
            let likeliest = places.iter().rev().max_by_key(|place| existing_depth(resolver, place))?;
            (*is_claim && is_firm && (case.doc.is_for_agents() || case.reference.form == Form::Import))
                .then(|| Verdict::Unfounded { place: likeliest.clone() })
        };
        from_base.or_else(wrong_case).or_else(|| self.resolved_in_history(resolver, case, places)).or_else(unfounded)
    }

    fn resolved_in_base(&self, resolver: &Resolver, case: &Case, base: &Base, then: &Standing) -> Option<Verdict> {
        let is_missing = matches!(case.standing, Standing::Missing { .. });
        let (place, is_unique) = match then {
            Standing::Exact(place) => (place, true),
            Standing::Loose { place, is_unique, .. }
                if is_missing && can_match_by_ending(case) && !kinds::is_foreign(&place.path) =>
            {
                (place, *is_unique)
            }
            _ => return None,
        };
        if resolver.is_ignored(&place.path) || !is_about_this_repository(case) {
            return None;
        }
        let is_glob = case.reference.form == Form::Scope || glob::has_wildcard(&case.reference.path);
        if !is_glob && resolver.exists(&place.path) {
            let doc_moved = base.change.renamed_from(&case.doc.path).is_some();
            return (doc_moved && is_missing).then(|| Verdict::LeftBehind { target: place.path.clone() });
        }
        Some(Verdict::Gone {
            place: place.clone(),
            fate: fate::in_change(self.past, resolver, base, &place.path),
            is_unique,
        })
    }

    fn resolved_in_history(&self, resolver: &Resolver, case: &Case, places: &[Place]) -> Option<Verdict> {
        let is_named_in_passing =
            case.tone == Tone::Created || (case.reference.form == Form::Prose && !case.doc.is_for_agents());
        if !is_about_this_repository(case)
            || (is_named_in_passing && case.reference.form != Form::Link && shape::is_bare(&case.reference.path))
        {
            return None;
        }
        let history = self.past.history()?;
        if let Some(verdict) = self.left_behind(history, resolver, case) {
            return Some(verdict);
        }
        let exact = places.iter().find_map(|place| Some((place.clone(), last_removal(history, &place.path)?)));
        let by_ending = || {
            let ending = ending(&case.reference.path);
            let names = self
                .removed
                .get_or_init(|| Some(removed_names(self.past.history()?)))
                .as_ref()
                .filter(|_| can_match_by_ending(case))?;
            let paths: Vec<_> = names
                .ending_with(ending)
                .filter(|path| !kinds::is_foreign(path) && !resolver.is_ignored(path))
                .take(64)
                .collect();
            let removals = paths.iter().filter_map(|path| Some((*path, last_removal(history, path)?)));
            let (path, removal) = removals.max_by_key(|(_, removal)| *removal)?;
            Some((Place::implied(path, ending), removal, paths.len() == 1))
        };
        let is_exact = exact.is_some();
        let (place, removal, is_unique) = exact.map(|(place, removal)| (place, removal, true)).or_else(by_ending)?;
        // A match that could be chance counts only if the doc cited it while it was there.
        let is_specific = (is_exact && !shape::is_common(&place.path)) || !shape::is_bare(ending(&case.reference.path));
        let stands_alone = case.doc.is_for_agents() && case.tone == Tone::Current && is_specific;
        let stands_alone = stands_alone && (is_exact || !shape::is_made_up(&case.reference.path));
        let is_link = case.reference.form == Form::Link;
        (stands_alone || is_link || self.was_cited(history, case, &removal)).then(|| {
            let place = if glob::has_wildcard(&place.path) {
                Place { path: Glob::new(&place.path).map(|glob| glob.prefix().to_owned()).unwrap_or_default(), ..place }
            } else {
                place
            };
            Verdict::Gone { fate: fate::in_history(self.past, resolver, &place.path, removal), place, is_unique }
        })
    }

    /// The doc cited a file that has since gone, and `namesake` is another that was there all along.
    fn masked_by_namesake(
        &self,
        resolver: &Resolver,
        case: &Case,
        namesake: &str,
        places: &[Place],
    ) -> Option<Verdict> {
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
        let fate = fate::in_history(self.past, resolver, &place.path, removal);
        let still_ends_so = matches!(&fate, Fate::Renamed { to, .. } if to.ends_with(ending(&case.reference.path)));
        (!still_ends_so).then(|| Verdict::Gone { place: place.clone(), fate, is_unique: true })
    }

    /// Whether the doc held this reference when `removal` was made.
    fn was_cited(&self, history: &History, case: &Case, removal: &PastCommit) -> bool {
        let cited = case.doc.at(&case.reference.written);
        let version = history
            .touches(&case.doc.path)
            .find(|touch| touch.kind != TouchKind::Removed && !touch.commit.is_after(removal));
        let text = version.and_then(|version| self.past.read_at(version.commit.id, &case.doc.path).ok());
        text.is_some_and(|text| crate::base::text::Text::decode(text).as_str().contains(cited))
    }

    /// A relative link that was right before its doc was moved.
    fn left_behind(&self, history: &History, resolver: &Resolver, case: &Case) -> Option<Verdict> {
        let path = &case.reference.path;
        if !case.reference.form.is_relative_to_its_file() || path.starts_with('/') {
            return None;
        }
        resolver.names().ending_with(ending(path)).next()?;
        let added = history.touches(&case.doc.path).find(|touch| touch.kind == TouchKind::Added)?;
        let change = self.past.change_of(added.commit.id)?;
        let target = repo_path::join(repo_path::parent(change.renamed_from(&case.doc.path)?), path)?;
        resolver.exists(&target).then_some(Verdict::LeftBehind { target })
    }
}

/// Outside agent docs, a name that any project has, or one that the reader is to make, is the reader's.
fn is_about_this_repository(case: &Case) -> bool {
    let path = ending(&case.reference.path);
    let is_generic = shape::is_common(path)
        && (shape::is_bare(path)
            || path.starts_with('.')
            || path.starts_with("src/") && path.matches('/').count() == 1);
    let is_in_a_tree = matches!(case.reference.form, Form::TreeEntry { .. });
    case.doc.is_for_agents()
        || case.reference.form == Form::Link
        || (case.tone < Tone::Created && (is_in_a_tree || !is_generic))
}

/// Whether a path that merely ends like this reference can be what it meant.
fn can_match_by_ending(case: &Case) -> bool {
    let path = ending(&case.reference.path);
    let is_telling = !shape::is_bare(path)
        || (case.tone == Tone::Current
            && shape::is_unmistakable(&case.reference.path)
            && !shape::is_common(path)
            && !shape::is_made_up(path));
    let is_named_in_passing =
        matches!(case.reference.form, Form::Argument | Form::TreeEntry { .. }) && shape::is_bare(path);
    case.doc.is_for_agents()
        && case.tone < Tone::Created
        && is_telling
        && !is_named_in_passing
        && !shape::is_placeholder(path)
        && !case.reference.form.is_relative_to_its_file()
}

/// As in "read `docs/faq.md` or `docs/FAQ.md`, whichever there is".
fn is_one_of_several_spellings(case: &Case, real: &Place) -> bool {
    let spelling = repo_path::strip_directory(&real.path, &real.base).map(|spelling| format!("`{spelling}`"));
    let block = case.doc.block_at(case.reference.subject.start).filter(|_| case.reference.form == Form::CodeSpan);
    block.zip(spelling).is_some_and(|(block, spelling)| case.doc.at(&block.span).contains(&spelling))
}

/// `Node.js` is not a misspelling of `node.js`, nor "Dockerfile" in a tutorial one of ours.
fn case_matters(case: &Case, real: &Place) -> bool {
    let path = &case.reference.path;
    let is_firm = case.tone == Tone::Current || (case.tone == Tone::Example && !shape::is_bare(path));
    let is_a_name = shape::is_bare(path)
        && !path.ends_with('/')
        && (case.reference.form == Form::Prose || !shape::has_known_extension(path));
    // A command is often named after the file that it writes: `plan.md` makes `PLAN.md`.
    let is_a_prompt = shape::is_bare(path) && matches!(repo_path::file_name(&real.base), "commands" | "agents");
    case.reference.form == Form::Link || (is_firm && is_about_this_repository(case) && !is_a_name && !is_a_prompt)
}

/// How many of the segments that the reference itself gives are real.
fn existing_depth(resolver: &Resolver, place: &Place) -> usize {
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

fn removed_names(history: &History) -> Names<'_> {
    Names::new(history.removals_below("").map(|touch| touch.path))
}
