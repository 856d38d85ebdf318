//! What a path or link referred to during its life.
//!
//! Resolving it in an earlier commit is slow. So the table of removed paths first picks the few moments
//! at which it could have resolved: just before such a removal, or before its doc moved.

use super::removal::{self, Fate};
use super::unmatched::UnmatchedPath;
use crate::audits::docs::life::Moment;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::{PathForm, shape};
use crate::audits::docs::resolver::{Closeness, PageLinks, PathMatch, PathReferent, Reading};
use crate::audits::docs::{classify, edits, vocabulary};
use crate::base::repo_path;
use crate::formats::glob::{self, Glob};
use crate::git::{PastCommit, Period};
use crate::snapshot::Base;

/// At how many moments in history one reference is resolved, the birth aside.
const MOST_MOMENTS: usize = 4;

/// The file or directory that a reference meant, and what became of that.
pub struct Meaning {
    pub referent: PathReferent,
    pub moment: Moment,
    pub fate: Fate,
}

/// A path that is gone, and that a reference could be read as.
pub struct RemovedPath {
    /// For a glob, one of its matches.
    pub path: String,
    pub removal: PastCommit,
}

impl UnmatchedPath<'_, '_> {
    /// It reads no history, unless to follow a rename across several commits.
    pub(super) fn meaning_in_a_base(&self) -> Option<Meaning> {
        // An edit can take away a route, but no path.
        let is_a_link = self.reference.form == PathForm::Link;
        let may_end_it = |base: &Base| is_a_link || !base.change.files().iter().all(edits::is_edit);
        let mut bases = self.evidence.life.bases().filter(|(base, _)| may_end_it(base));
        bases.find_map(|(base, moment)| {
            let referent = self.lost_referent_at(&moment)?;
            let fate = removal::in_change(self.view, base, &referent.reading.path);
            self.meaning(referent, moment, fate)
        })
    }

    pub(super) fn meaning_in_history(&self) -> Option<Meaning> {
        let life = self.evidence.life;
        if !life.is_committed() {
            return None;
        }
        let removed = self.removed_paths();
        if removed.is_empty() && !self.may_be_left_behind() {
            return None;
        }
        let birth = life.birth()?;
        let turning_points = birth.turning_points(removed.iter().map(|path| path.removal));
        let moments = turning_points.into_iter().filter_map(|commit| Some((life.moment_before(&commit)?, commit)));
        for (moment, commit) in moments.filter(|(moment, _)| self.could_resolve_at(moment, &removed)).take(MOST_MOMENTS)
        {
            if let Some(meaning) = self.meaning_at(moment, Some(commit)) {
                return Some(meaning);
            }
        }
        // It may have been written on a branch that still had the file.
        if self.could_resolve_at(&birth.moment(), &removed) {
            return self.meaning_at(birth.moment(), Some(birth.commit));
        }
        let rebase = life.rebase()?;
        if self.could_resolve_at(&rebase.from, &removed) && !self.could_resolve_at(&rebase.onto, &removed) {
            return self.meaning_at(rebase.from, None);
        }
        None
    }

    /// Looks up the few paths that it could have led to, which is much quicker than listing the commit.
    fn could_resolve_at(&self, moment: &Moment, removed: &[RemovedPath]) -> bool {
        let was_there = |path: &str| self.view.cx.past.had_path(moment.commit, path);
        if self.is_relative()
            && repo_path::join(repo_path::parent(&moment.doc_path), &self.reference.path)
                .is_some_and(|path| was_there(&path))
        {
            return true;
        }
        let could_be_meant = |gone: &&RemovedPath| {
            let reading = Reading::of_suffix(&gone.path, self.suffix());
            self.reference.is_glob()
                || self.found.tried().iter().any(|tried| tried.path == gone.path)
                || self.could_have_led_to(&reading, &moment.doc_path)
        };
        removed.iter().filter(could_be_meant).any(|gone| was_there(&gone.path))
    }

    pub(super) fn is_relative(&self) -> bool {
        self.has_exact_meaning() || self.reference.path.starts_with("../")
    }

    /// No commit before `next` removed what was there at the moment.
    fn meaning_at(&self, moment: Moment, next: Option<PastCommit>) -> Option<Meaning> {
        let referent = self.lost_referent_at(&moment)?;
        let fate = removal::in_history(self.view, &referent.reading.path, next);
        self.meaning(referent, moment, fate)
    }

    fn meaning(&self, referent: PathReferent, moment: Moment, fate: Fate) -> Option<Meaning> {
        let doc_has_moved = moment.doc_path != self.doc.path;
        // Then only the text around it has changed, and what it means now is a guess.
        let nothing_moved = matches!(fate, Fate::Unmoved) && !doc_has_moved && !self.reference.is_glob();
        let has_another_route = || {
            let page = PageLinks::new(&self.view.paths, self.doc, &self.doc.path);
            self.reference.form == PathForm::Link && page.site().is_known()
        };
        if nothing_moved && !has_another_route() { None } else { Some(Meaning { referent, moment, fate }) }
    }

    /// Its referent at a moment, unless that is what it matches now or could have been chance.
    fn lost_referent_at(&self, moment: &Moment) -> Option<PathReferent> {
        let referent = self.evidence.referent_at(moment)?;
        let path = &referent.reading.path;
        let is_what_it_matches_now = self.found.reading().is_some_and(|now| now.path == *path);
        if (is_what_it_matches_now && !self.reference.path.starts_with("../")) || self.view.paths.is_ignored(path) {
            return None;
        }
        // Any path into a submodule, or through a link that leaves the repository, is taken on trust.
        if !self.view.cx.past.had_real_path(moment.commit, path) {
            return None;
        }
        let is_the_one_thing = match referent.closeness {
            Closeness::Exact | Closeness::FartherUp => true,
            Closeness::OnlyEnding => self.could_mean_by_its_ending(path, &moment.doc_path),
            // With several files to choose from, it is false only once all of them are gone.
            Closeness::OneOfSeveral | Closeness::WithoutExtension => {
                self.found.reading().is_none() && self.could_mean_by_its_ending(path, &moment.doc_path)
            }
        };
        if is_the_one_thing { Some(referent) } else { None }
    }

    /// Whether a path that merely ends like this reference can be what it meant.
    fn could_mean_by_its_ending(&self, path: &str, doc_path: &str) -> bool {
        let (written, doc_directory) = (self.suffix(), repo_path::parent(doc_path));
        let is_in_own_folder = !doc_directory.is_empty() && repo_path::is_within(path, doc_directory);
        if self.has_exact_meaning() || classify::is_foreign(path) || shape::is_placeholder(written) {
            return false;
        }
        if !shape::is_bare(written) {
            return self.mention < Mention::Output && (self.doc.is_for_agents() || is_in_own_folder);
        }
        self.doc.is_for_agents()
            && self.mention == Mention::Asserted
            && !matches!(self.reference.form, PathForm::Argument | PathForm::TreeEntry { .. })
            && shape::is_unmistakable(&self.reference.path)
            && !shape::is_made_up(written)
            && (is_in_own_folder || !shape::is_common(written))
    }

    /// A relative path whose target is known under some directory, in a doc that may have moved.
    fn may_be_left_behind(&self) -> bool {
        let suffix = self.suffix();
        if !self.is_relative() || !self.doc_may_have_moved() {
            return false;
        }
        let mut changed = self.view.cx.past.bases().iter().flat_map(|base| base.change.files());
        suffix.trim_matches('.').is_empty()
            || self.view.paths.names().ending_with(suffix).next().is_some()
            || changed.any(|file| file.is_removal() && repo_path::ends_with(&file.path, suffix))
    }

    /// Those at a place where it was looked for come first. It reads history.
    pub(super) fn removed_paths(&self) -> Vec<RemovedPath> {
        let Some(history) = self.view.cx.past.history() else { return Vec::new() };
        let life = self.evidence.life;
        let mut paths: Vec<_> = self.found.tried().iter().map(|reading| reading.path.as_str()).collect();
        for ending in &self.endings() {
            for path in self.paths.removed_ending_with(ending, life) {
                if !paths.contains(&path)
                    && (self.could_have_led_to(&Reading::of_suffix(path, ending), &self.doc.path)
                        || self.doc_may_have_moved())
                {
                    paths.push(path);
                }
            }
        }
        let is_gone =
            |gone: &RemovedPath| !self.view.paths.exists(&gone.path) && !self.view.paths.is_ignored(&gone.path);
        let period = history.back_to(life.history_start());
        let removed = paths.into_iter().filter_map(|path| last_removal(&period, path));
        removed.filter(|gone| is_gone(gone) && life.reaches(&gone.removal)).collect()
    }

    fn endings(&self) -> Vec<String> {
        let suffix = self.suffix();
        // Such a match was found by reading it from a directory, so no other ending can have been meant.
        if matches!(self.found, PathMatch::Approximate { closeness: Closeness::FartherUp, .. }) {
            return Vec::new();
        }
        let mut endings = vec![suffix.to_owned()];
        if suffix.contains('/') && !shape::has_known_extension(suffix) && !self.has_exact_meaning() {
            endings.extend(vocabulary::IMPLIED_EXTENSIONS.iter().map(|extension| format!("{suffix}.{extension}")));
        }
        endings
    }

    /// By its ending, or from a directory that the doc is in or names.
    fn could_have_led_to(&self, reading: &Reading, doc_path: &str) -> bool {
        if self.has_exact_meaning() {
            return false;
        }
        self.could_mean_by_its_ending(&reading.path, doc_path)
            || repo_path::is_within(doc_path, &reading.base)
            || self.doc.source().contains(repo_path::file_name(&reading.base))
    }

    fn doc_may_have_moved(&self) -> bool {
        self.view.is_moved_by_the_change(self.doc) || self.evidence.life.doc_may_have_moved()
    }
}

/// The newest commit that removed this file, anything in this directory, or a match of this glob.
fn last_removal(period: &Period, path: &str) -> Option<RemovedPath> {
    let glob = if glob::has_wildcard(path) { Some(Glob::new(path)?) } else { None };
    let removals = period.removals(path).chain(period.removals_below(glob.as_ref().map_or(path, Glob::prefix)));
    let matches = |path| glob.as_ref().is_none_or(|glob| glob.first_covered(std::iter::once(path)).is_some());
    let last = removals.filter(|touch| matches(touch.path)).max_by_key(|touch| *touch.commit)?;
    Some(RemovedPath { path: if glob.is_some() { last.path } else { path }.to_owned(), removal: *last.commit })
}
