//! The signs that a dead path or link may be no fault after all. They lower its severity, and do not silence it.

use super::meaning::Meaning;
use super::removal::Fate;
use super::unmatched::UnmatchedPath;
use crate::audits::docs::claims::confidence::Readership;
use crate::audits::docs::claims::past_tense;
use crate::audits::docs::references::{PathForm, shape};
use crate::audits::docs::resolver::{PageLinks, Reading};
use crate::audits::docs::{classify, vocabulary};
use crate::audits::kit::hosts;
use crate::base::repo_path;
use crate::formats::languages::{is_code, manifest_names};
use crate::formats::markdown::is_markdown;

/// On each side.
const REFERENCES_NEARBY: usize = 32;
const LINKS_TO_GENERATED_PAGES: usize = 10;

impl UnmatchedPath<'_, '_> {
    /// Its file has moved or gone, and the text may be right all the same where it is used.
    pub(super) fn may_still_work(&self, meaning: &Meaning) -> bool {
        self.may_be_where_it_is_installed(meaning)
            || self.may_be_run_from_its_package(meaning)
            || self.may_be_a_path_in_the_package(meaning)
            || self.may_be_in_a_report()
            || classify::may_be_a_fixture(self.doc)
            || self.may_lead_into_its_folder()
    }

    /// A section such as "Changes made", or a line's number after the path, is a sign of a report. One is no proof.
    fn may_be_in_a_report(&self) -> bool {
        struct PaperSections(usize);
        let has_such_a_section =
            || self.doc.derived(|doc| PaperSections(classify::sections_of_a_working_paper(doc))).0 > 0;
        let after_the_path = self.doc.at(&(self.reference.written.end..self.reference.subject.end));
        let cites_a_line = after_the_path.strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_numeric));
        !self.has_one_reading()
            && Readership::of(self.view, self.doc) == Readership::Guide
            && (cites_a_line || has_such_a_section())
    }

    /// A project that ships an agent's files moves them out of `.claude/`, and its users still put them there.
    fn may_be_where_it_is_installed(&self, meaning: &Meaning) -> bool {
        let has_left = |new: &str| hosts::is_in_a_hosts_folder(&meaning.referent.reading.path) && !new.starts_with('.');
        !self.has_one_reading() && !self.doc.is_for_agents() && meaning.fate.successor().is_some_and(has_left)
    }

    /// When a project moves into a package, the tasks at the top often start it there, with the same arguments.
    fn may_be_run_from_its_package(&self, meaning: &Meaning) -> bool {
        let top = self.suffix().split('/').next().unwrap_or_default();
        let Some((package, _)) = meaning.fate.successor().and_then(|new| new.split_once(&format!("/{top}"))) else {
            return false;
        };
        let is_new_there = |name: &str| {
            let manifest = repo_path::child(package, name);
            self.view.paths.exists(&manifest) && !self.view.cx.past.had_path(meaning.moment.commit, &manifest)
        };
        matches!(self.reference.form, PathForm::Argument | PathForm::Prose) && manifest_names().any(is_new_there)
    }

    /// A user sees a package as it is installed, whether or not the repository keeps it in `src/`.
    fn may_be_a_path_in_the_package(&self, meaning: &Meaning) -> bool {
        let moved_into_src = |new: &str| new.strip_prefix("src/") == Some(&meaning.referent.reading.path);
        matches!(self.reference.form, PathForm::CodeSpan | PathForm::Prose)
            && !self.has_one_reading()
            && meaning.fate.successor().is_some_and(moved_into_src)
            && Readership::of(self.view, self.doc) == Readership::Guide
    }

    pub(super) fn may_tell_of_its_removal(&self, meaning: &Meaning) -> bool {
        let Fate::Deleted { by } = meaning.fate else { return false };
        past_tense::may_tell_of_the_removal(self.view, self.doc, &self.reference.subject, by)
    }

    /// A drawing most of whose lines were never real shows a convention, even if one line met a file.
    pub(super) fn is_in_a_made_up_tree(&self, meaning: &Meaning) -> bool {
        if !self.reference.is_in_a_tree() {
            return false;
        }
        let lines = self.references_within(REFERENCES_NEARBY).filter(|(_, other)| other.block == self.reference.block);
        let was_real = |index: &usize| self.evidence.referent_of_other_at(&meaning.moment, *index).is_some();
        let (real, made_up): (Vec<_>, Vec<_>) = lines.map(|(index, _)| index).partition(was_real);
        made_up.len() > real.len()
    }

    /// The link then works, though the page that it leads to may not be the one meant.
    pub(super) fn may_lead_into_its_folder(&self) -> bool {
        if self.reference.form != PathForm::Link {
            return false;
        }
        let links = PageLinks::new(&self.view.paths, self.doc, &self.doc.path);
        links.readings(self.reference).iter().any(|reading| links.site().may_redirect_folder(&reading.route))
    }

    /// The code would fail if it needed a file that is gone. So one that it still names is made when it runs, and
    /// what went was a copy from a project that uses its own product.
    pub(super) fn may_be_made_by_the_product(&self, path: &str) -> bool {
        let may_be_state = |gone: &str| {
            let is_data = !is_markdown(gone) && !shape::is_common(gone);
            repo_path::file_name(gone).contains('.') && !is_code(gone) && (gone.starts_with('.') || is_data)
        };
        let mut gone = repo_path::with_ancestors(path).take_while(|place| !self.view.paths.exists(place));
        gone.any(|gone| may_be_state(gone) && self.view.spelled_files.contains(repo_path::file_name(gone)))
    }

    /// Plans and reports take too many forms for all to be known as records. So a guide stops a commit only from
    /// where guides are kept: at the top, directly in the docs or the guides, on a site, or beside what it describes.
    pub(super) fn may_be_in_a_working_paper(&self, path: &str) -> bool {
        let folder = self.doc.directory();
        let is_where_guides_are_kept = || {
            folder.is_empty()
                || self.view.cx.config.docs.other.matches(&self.doc.path)
                || vocabulary::DOCS_DIRECTORIES.contains(repo_path::file_name(folder))
                || vocabulary::GUIDE_DIRECTORIES.contains(repo_path::file_name(folder))
                || self.is_beside_the_doc(path)
                || PageLinks::new(&self.view.paths, self.doc, &self.doc.path).site().is_known()
        };
        let may_be_one = match Readership::of(self.view, self.doc) {
            Readership::Guide => !is_where_guides_are_kept(),
            // It sums up the papers beside it, in the terms of their day.
            Readership::FolderReadme => classify::is_named_for_records(folder) && !self.is_beside_the_doc(path),
            _ => false,
        };
        may_be_one && !self.has_one_reading()
    }

    /// The samples follow the layouts that a guide teaches, so a short path in a guide may meet one without meaning it.
    pub(super) fn only_resembles_a_sample(&self, path: &str) -> bool {
        let left_out = path.strip_suffix(self.suffix()).unwrap_or_default();
        let readership = Readership::of(self.view, self.doc);
        matches!(readership, Readership::Guide | Readership::FrontPage)
            && classify::is_among_samples(left_out)
            && !self.is_beside_the_doc(path)
            && !self.doc.source().contains(left_out.trim_end_matches('/'))
    }

    /// A skill or a command also shows how to run a script that its reader is to write.
    pub(super) fn is_a_procedures_sample(&self, place: &Reading) -> bool {
        let comes_with_it = self.reference.variable.is_some()
            || (self.is_in_its_own_skill(&place.path) && !shape::is_bare(self.suffix()));
        Readership::of(self.view, self.doc) == Readership::Procedure && !comes_with_it
    }

    /// Where a plugin or an unknown generator makes pages, no file need stand behind a link.
    pub(super) fn may_be_served_by_code(&self) -> bool {
        let links = PageLinks::new(&self.view.paths, self.doc, &self.doc.path);
        if links.site().is_known() {
            return links.site().generates_pages();
        }
        // One that starts in a folder which is not here was written for the root of some site.
        let top = self.reference.path.strip_prefix('/').and_then(|path| path.split_once('/'));
        let starts_elsewhere = top.is_some_and(|(top, _)| !self.view.paths.exists(top));
        links.has_learnt_root() || (starts_elsewhere && classify::may_be_pasted(self.doc))
    }

    /// Readers report a dead link. So one that has stood for long in a guide often works where that is published,
    /// by some step of a build that we cannot read, and many into one missing folder lead to generated pages.
    pub(super) fn may_work_where_it_is_published(&self) -> bool {
        let is_on_a_site = PageLinks::new(&self.view.paths, self.doc, &self.doc.path).site().is_known();
        (is_on_a_site || classify::may_be_pasted(self.doc) || self.is_one_of_many_into_a_missing_folder())
            && !self.was_just_written()
    }

    fn is_one_of_many_into_a_missing_folder(&self) -> bool {
        let folder = repo_path::parent(&self.reference.path);
        let is_missing = repo_path::join(self.doc.directory(), folder).is_some_and(|it| !self.view.paths.exists(&it));
        let into_it =
            self.references_within(REFERENCES_NEARBY).filter(|(_, other)| repo_path::parent(&other.path) == folder);
        is_missing && into_it.count() >= LINKS_TO_GENERATED_PAGES
    }
}
