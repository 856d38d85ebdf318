//! The finding for a dead path or link: what it meant, what changed that, and a fix.

use super::meaning::Meaning;
use super::removal::{Fate, Successor};
use super::repoint::Repointing;
use super::unmatched::UnmatchedPath;
use crate::audits::docs::claims::when;
use crate::audits::docs::classify;
use crate::audits::docs::references::{PathForm, shape};
use crate::audits::docs::resolver::{Closeness, PageLinks, Reading, is_a_route, suffix_of};
use crate::audits::docs::sites::{page_name, route_declarations, without_extension};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::base::wording::nearest;
use crate::finding::{Finding, Fix, Safety, Severity};
use crate::formats::languages::is_code;
use crate::formats::languages::words::{is_compound, is_name_character, parts};
use crate::formats::markdown::is_markdown;
use crate::git;

/// A file that has become this many times smaller may no longer hold what a doc cites it for.
const SHRINKAGE_OF_A_STUB: usize = 5;

pub enum DeadPath {
    Proven(Meaning),
    WrongCase {
        real: Reading,
    },
    /// It names a path that had gone by the time it was written.
    GoneBeforeWritten {
        place: Reading,
        fate: Fate,
    },
    /// It never resolved, but it reads as a claim.
    Unfounded {
        place: Reading,
        other_case: Option<Reading>,
    },
}

impl UnmatchedPath<'_, '_> {
    pub(super) fn finding(&self, dead: DeadPath) -> Finding {
        match dead {
            DeadPath::Proven(meaning) => {
                let finding = self.proven(&meaning);
                let severity = finding.severity.min(self.severity_with_proof(&meaning));
                finding
                    .with_severity(severity)
                    .with_event(event_behind(&meaning))
                    .caused_by(meaning.referent.reading.path)
            }
            DeadPath::WrongCase { real } => {
                let message = format!("`{}` differs in letter case from the real name, `{}`", self.shown(), real.path);
                let severity = self.severity_of_wrong_case(&real);
                let safety = if severity == self.rule.severity { Safety::Safe } else { Safety::Unsafe };
                let fix = self.repoint(&real, &real.path, safety);
                self.new_finding(message, "wrong letter case")
                    .with_severity(severity)
                    .with_fix(fix)
                    .caused_by(real.path)
            }
            DeadPath::GoneBeforeWritten { place, fate } => self
                .gone_before_written(&place, &fate)
                .with_severity(self.severity_without_proof(&place))
                .caused_by(place.path),
            DeadPath::Unfounded { place, other_case } => {
                let problem = if self.reference.is_glob() { "matches no file" } else { "does not exist" };
                let finding =
                    self.new_finding(format!("`{}` {problem}{}", self.shown(), self.looked_up_from(&place)), problem);
                let guess = other_case.map(|real| real.path).or_else(|| self.guess(&place));
                self.with_guess(finding, &place, guess)
                    .with_severity(self.severity_without_proof(&place))
                    .caused_by(place.path)
            }
        }
    }

    fn proven(&self, meaning: &Meaning) -> Finding {
        let (shown, then) = (self.shown(), &meaning.referent.reading);
        let place = Reading { base: self.base_now(then), path: then.path.clone() };
        let is_written_in_full = suffix_of(shown) == then.path;
        let subject =
            if is_written_in_full { format!("`{shown}`") } else { format!("`{shown}` meant `{}`, which", then.path) };
        let repoint = |target: &str, safety| {
            let safety = if self.may_be_rewritten(meaning) { safety } else { Safety::Unsafe };
            let repointing =
                Repointing { view: self.view, doc: self.doc, reference: self.reference, place: &place, target };
            repointing.fix(then, &meaning.moment.doc_path, safety)
        };
        match &meaning.fate {
            Fate::Renamed { to, by } => {
                let safety = if self.is_sure_of(meaning, &place, to) { Safety::Safe } else { Safety::Unsafe };
                let subject = if self.reference.is_glob() { format!("`{}`", then.path) } else { subject };
                let commit = by.map(|commit| format!(" in {}", git::short(commit))).unwrap_or_default();
                self.new_finding(
                    format!("{subject} was renamed to `{}`{commit}", to.path),
                    &format!("now `{}`", to.path),
                )
                .with_fix(repoint(&to.path, safety))
                .caused_by(&to.path)
            }
            Fate::Unmoved if meaning.moment.doc_path != self.doc.path => {
                let (target, old_place) = (&then.path, &meaning.moment.doc_path);
                let message =
                    format!("`{shown}` no longer leads to `{target}`, because this file moved from `{old_place}`");
                self.new_finding(message, "relative to the old place").with_fix(repoint(target, Safety::Safe))
            }
            Fate::Unmoved if self.reference.form == PathForm::Link => {
                let message = format!("`{shown}` no longer leads to `{}`, whose route has changed", then.path);
                let finding = self.new_finding(message, "the old route");
                if self.has_declared_another_route(meaning) {
                    return finding.with_fix(repoint(&then.path, Safety::Safe));
                }
                // The site's config has changed, and may now do something that we cannot read.
                finding.with_fix(repoint(&then.path, Safety::Unsafe)).with_severity(Severity::Medium)
            }
            Fate::Deleted { by } if !self.reference.is_glob() => {
                let removed = format!("removed {}", when(*by));
                let message = if is_written_in_full {
                    format!("{subject} no longer exists: it was {removed}")
                } else {
                    format!("{subject} was {removed}")
                };
                self.with_guess(self.new_finding(message, &removed), &place, self.guess(&place))
            }
            Fate::Unmoved | Fate::Deleted { .. } => {
                // In running text a pattern may give a convention, which holds while its folder is empty.
                let may_be_a_convention = meaning.fate == Fate::Unmoved && self.reference.form != PathForm::Scope;
                self.new_finding(format!("`{shown}` no longer matches any file"), "matches nothing")
                    .with_severity(if may_be_a_convention { Severity::Medium } else { self.rule.severity })
            }
        }
    }

    fn has_declared_another_route(&self, meaning: &Meaning) -> bool {
        let (cx, page) = (&self.view.cx, &meaning.referent.reading.path);
        match (cx.past.read_at(meaning.moment.commit, page), cx.snapshot.text(page)) {
            (Ok(old), Ok(new)) => route_declarations(Text::decode(old).as_str()) != route_declarations(new.as_str()),
            _ => false,
        }
    }

    fn gone_before_written(&self, place: &Reading, fate: &Fate) -> Finding {
        let missing = format!("`{}` does not exist{}", self.shown(), self.looked_up_from(place));
        match fate {
            Fate::Renamed { to, by } if to.path != self.doc.path => {
                let message = format!("{missing}: a path of that name was renamed to `{}` {}", to.path, when(*by));
                self.new_finding(message, "does not exist").with_fix(self.repoint(place, &to.path, Safety::Unsafe))
            }
            Fate::Deleted { by } => {
                let finding = self
                    .new_finding(format!("{missing}: a path of that name was removed {}", when(*by)), "does not exist");
                self.with_guess(finding, place, self.guess(place))
            }
            Fate::Renamed { .. } | Fate::Unmoved => {
                self.with_guess(self.new_finding(missing, "does not exist"), place, None)
            }
        }
    }

    /// A link or an import can look right and still be read from another directory than its author thought.
    fn looked_up_from(&self, place: &Reading) -> String {
        let page = PageLinks::new(&self.view.paths, self.doc, &self.doc.path);
        if self.reference.form == PathForm::Link && is_a_route(&self.reference.path) && page.site().is_known() {
            format!(" on the {} site", page.site().name())
        } else if self.has_exact_meaning() && !place.base.is_empty() && place.base != self.doc.path {
            format!(" from `{}/`", place.base)
        } else {
            String::new()
        }
    }

    /// The directory that it is read from, now that the doc may have moved.
    fn base_now(&self, then: &Reading) -> String {
        let is_still_tried = self.found.tried().iter().any(|reading| reading.base == then.base);
        let has_gone = !self.view.paths.snapshot.is_directory(&then.base);
        let is_in_a_tree = self.reference.is_in_a_tree();
        if is_still_tried || is_in_a_tree || !(self.is_relative() || has_gone) || self.reference.path.starts_with('/') {
            return then.base.clone();
        }
        self.found.tried().first().map_or(self.doc.directory(), |reading| &reading.base).to_owned()
    }

    /// Whether putting the new name in the old one's place is sure to say what was meant.
    fn is_sure_of(&self, meaning: &Meaning, place: &Reading, successor: &Successor) -> bool {
        let meant_one_file =
            meaning.referent.closeness.is_exact() || meaning.referent.closeness == Closeness::OnlyEnding;
        successor.is_certain
            && meant_one_file
            && !self.stops_being_a_name(place, &successor.path)
            && !self.leaves_its_working_directory(place, &successor.path)
            && !self.follows_a_dead_cd(meaning)
            && !self.leaves_its_site(&successor.path)
            && !self.has_lost_its_content(meaning, &successor.path)
            && !self.tree_draws_both(&place.path, &successor.path)
            && !self.leaves_its_level_in_a_tree(&place.path, &successor.path)
            && !self.is_labelled_with_its_old_code(&place.path, &successor.path)
    }

    /// A folder that has moved down needs its new parent drawn, which a longer name on its line does not do.
    fn leaves_its_level_in_a_tree(&self, old: &str, new: &str) -> bool {
        self.reference.is_in_a_tree()
            && self.view.paths.snapshot.is_directory(new)
            && new.matches('/').count() != old.matches('/').count()
    }

    /// A link's text often names the code that its file defines or describes. That was renamed with the file, and
    /// would stay wrong.
    fn is_labelled_with_its_old_code(&self, old: &str, new: &str) -> bool {
        let Some(label) = self.reference.label(self.doc).map(|span| self.doc.at(&span)) else { return false };
        let is_an_identifier = is_compound(label) && label.chars().all(is_name_character);
        let is_code_in_it = is_an_identifier || (is_code(old) && label.ends_with('`'));
        let words = |path| {
            parts(if is_markdown(path) { page_name(path) } else { without_extension(repo_path::file_name(path)) })
        };
        is_code_in_it && parts(label).ends_with(&words(old)) && words(old) != words(new)
    }

    /// A bare name often labels an item of a list of one folder's files, where another folder's path makes no sense.
    fn stops_being_a_name(&self, place: &Reading, target: &str) -> bool {
        shape::is_bare(&self.reference.path)
            && !self.has_exact_meaning()
            && repo_path::file_name(&place.path) != repo_path::file_name(target)
            && repo_path::parent(&place.path) != repo_path::parent(target)
    }

    /// A command works only from one directory, which is a guess unless a `cd` led there.
    fn leaves_its_working_directory(&self, place: &Reading, target: &str) -> bool {
        let led_there = |directory: &str| repo_path::ends_with(&place.base, suffix_of(directory));
        matches!(self.reference.form, PathForm::Program | PathForm::Argument)
            && !self.reference.after_cd.as_deref().is_some_and(led_there)
            && place.base != self.doc.directory()
            && !repo_path::is_within(target, &place.base)
    }

    /// The link would lead to the file, and still be dead where people read it.
    fn leaves_its_site(&self, target: &str) -> bool {
        let site = PageLinks::new(&self.view.paths, self.doc, &self.doc.path).site();
        let is_served = site.section_of(target).is_some() || site.route_of_asset(target).is_some();
        self.reference.form == PathForm::Link && site.is_known() && !is_served
    }

    /// As when its code moved on, and left a re-export behind.
    fn has_lost_its_content(&self, meaning: &Meaning, target: &str) -> bool {
        let cx = &self.view.cx;
        match (
            cx.past.read_at(meaning.moment.commit, &meaning.referent.reading.path),
            cx.snapshot.read_unlogged(target),
        ) {
            (Ok(then), Ok(now)) => now.len() * SHRINKAGE_OF_A_STUB < then.len(),
            _ => false,
        }
    }

    /// Once that `cd` is corrected, the path may be right as it stands.
    fn follows_a_dead_cd(&self, meaning: &Meaning) -> bool {
        self.reference.after_cd.is_some() && !self.view.paths.snapshot.is_directory(&meaning.referent.reading.base)
    }

    /// Such a tree is telling the two apart.
    fn tree_draws_both(&self, old: &str, new: &str) -> bool {
        let (PathForm::TreeEntry { .. }, Some(block)) = (self.reference.form, self.reference.block) else {
            return false;
        };
        let (tree, name) = (self.doc.at(&self.doc.markdown.blocks[block].span), repo_path::file_name(new));
        name != repo_path::file_name(old) && tree.split_whitespace().any(|word| word.trim_matches('/') == name)
    }

    /// A tree entry is shown with the directories above it.
    fn shown(&self) -> &str {
        let written = self.doc.at(&self.reference.written);
        if self.reference.is_in_a_tree() || written.contains('{') { &self.reference.path } else { written }
    }

    /// The only file of the same name, or else a neighbour with a name much like it.
    fn guess(&self, place: &Reading) -> Option<String> {
        if self.reference.is_glob() {
            return None;
        }
        let (directory, name) = (repo_path::parent(&place.path), repo_path::file_name(&place.path));
        let is_a_page = self.reference.form == PathForm::Link && is_a_route(&self.reference.path) && is_markdown(name);
        if !is_a_page && let Some(path) = self.only_path_ending_with(self.suffix()) {
            return Some(path);
        }
        if !shape::is_common(name)
            && let Some(path) = self.only_path_ending_with(name)
        {
            return Some(path);
        }
        let names = self.view.paths.snapshot.children(directory).into_iter().map(|(other, _)| other);
        let alike = names.filter(|other| strsim::normalized_levenshtein(name, other) >= 0.75);
        nearest(name, alike).map(|other| repo_path::child(directory, other))
    }

    fn only_path_ending_with(&self, ending: &str) -> Option<String> {
        let is_a_candidate = |path: &&str| !classify::is_foreign(path) && *path != self.doc.path;
        let mut paths = self.view.paths.names().ending_with(ending).filter(is_a_candidate);
        match (paths.next(), paths.next()) {
            (Some(only), None) => Some(only.to_owned()),
            _ => None,
        }
    }

    fn with_guess(&self, finding: Finding, place: &Reading, guess: Option<String>) -> Finding {
        let Some(guess) = guess else { return finding.with_help("correct the reference, or remove it") };
        let message = format!("{}; the nearest real name is `{guess}`", finding.message);
        Finding { message, ..finding }.with_fix(self.repoint(place, &guess, Safety::Unsafe))
    }

    fn repoint(&self, place: &Reading, target: &str, safety: Safety) -> Option<Fix> {
        let repointing = Repointing { view: self.view, doc: self.doc, reference: self.reference, place, target };
        repointing.fix(place, &self.doc.path, safety)
    }

    fn new_finding(&self, message: String, label: &str) -> Finding {
        let subject = &self.reference.subject;
        Finding::new(self.rule, self.doc.location(subject), self.doc.at(subject), message).with_label(label)
    }
}

/// The same for every citation of one removed path, however it is spelled, and for all that one move took along.
fn event_behind(meaning: &Meaning) -> Option<String> {
    let old = meaning.referent.reading.path.as_str();
    match &meaning.fate {
        Fate::Renamed { to, by } => {
            let (mut from, mut to) = (old, to.path.as_str());
            while !from.is_empty() && repo_path::file_name(from) == repo_path::file_name(to) {
                (from, to) = (repo_path::parent(from), repo_path::parent(to));
            }
            Some(format!("`{from}` became `{to}` {}", when(*by)))
        }
        Fate::Deleted { by } => Some(format!("`{old}` was removed {}", when(*by))),
        Fate::Unmoved => None,
    }
}
