//! How severe a dead path or link is.

use super::meaning::Meaning;
use super::removal::Fate;
use super::unmatched::UnmatchedPath;
use crate::audits::docs::claims::confidence::{Readership, is_recent};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::{PathForm, shape};
use crate::audits::docs::resolver::{Closeness, PageLinks, PathMatch, Reading, suffix_of};
use crate::audits::docs::{classify, vocabulary};
use crate::base::repo_path;
use crate::finding::Severity;
use crate::formats::languages::is_code;
use crate::formats::markdown::is_markdown;
use crate::snapshot::Base;

impl UnmatchedPath<'_, '_> {
    pub(super) fn severity_with_proof(&self, meaning: &Meaning) -> Severity {
        let (path, severity) = (&meaning.referent.reading.path, self.severity_by_its_doc(meaning));
        if severity < Severity::Medium || self.has_one_reading() {
            severity
        } else if self.may_tell_of_its_removal(meaning) || self.is_in_a_made_up_tree(meaning) {
            Severity::Low
        } else if severity < Severity::High {
            severity
        } else if self.only_resembles_a_sample(path)
            || (meaning.fate.successor().is_none() && self.may_be_made_by_the_product(path))
        {
            Severity::Low
        } else if self.may_be_in_a_working_paper(path) {
            Severity::Medium
        } else {
            severity
        }
    }

    fn severity_by_its_doc(&self, meaning: &Meaning) -> Severity {
        let path = &meaning.referent.reading.path;
        if self.is_only_out_of_date(meaning) {
            return Severity::Note;
        }
        if self.may_still_work(meaning) {
            return Severity::Low;
        }
        if self.was_dead_before_the_change(meaning) {
            return Severity::Medium;
        }
        if self.has_one_reading() || is_recent(self.view, meaning.moment.commit) {
            return Severity::High;
        }
        let severity = match Readership::of(self.view, self.doc) {
            Readership::Procedure if self.is_in_its_own_skill(path) => Severity::High,
            Readership::Procedure if self.has_plainly_moved(meaning) => Severity::Medium,
            Readership::Contributors | Readership::FolderReadme if self.is_beside_the_doc(path) => Severity::High,
            Readership::Contributors if !self.may_name_any_such_data(path) => Severity::High,
            Readership::FolderReadme | Readership::FrontPage if self.names_our_own_code(path) => Severity::High,
            Readership::Guide if self.is_about_the_design() && self.names_our_own_code(path) => Severity::Medium,
            _ => Severity::Low,
        };
        if self.mention == Mention::Asserted { severity } else { severity.min(Severity::Medium) }
    }

    /// Whether both the text's referent and its reader are certain, so that a fix cannot make it say something else.
    pub(super) fn may_be_rewritten(&self, meaning: &Meaning) -> bool {
        let then = &meaning.referent.reading;
        if self.is_only_out_of_date(meaning) || self.may_still_work(meaning) {
            return false;
        }
        if is_recent(self.view, meaning.moment.commit) {
            let published = self.view.classifier.published_folder(&self.doc.path);
            return self.has_one_reading() || published.is_none_or(|folder| repo_path::is_within(&then.path, folder));
        }
        if self.has_one_reading() {
            return !self.has_an_unknown_root();
        }
        let says_where = !shape::is_bare(self.suffix())
            && !self.reference.is_in_a_tree()
            && (then.base.is_empty() || then.base == repo_path::parent(&meaning.moment.doc_path));
        says_where && self.severity_with_proof(meaning) == Severity::High
    }

    pub(super) fn severity_without_proof(&self, place: &Reading) -> Severity {
        let (path, form) = (&self.reference.path, self.reference.form);
        let is_for_agents = self.doc.is_for_agents();
        match form {
            PathForm::Link if is_for_agents && self.an_agent_would_find_it() => Severity::Note,
            _ if shape::is_placeholder(path) && form != PathForm::Scope => Severity::Note,
            PathForm::Import if self.view.spelled_files.contains(&format!("@{path}")) => Severity::Low,
            PathForm::Import => Severity::High,
            PathForm::Link if is_for_agents => self.severity_of_an_agents_link(place),
            PathForm::Link if self.may_be_served_by_code() || self.may_work_where_it_is_published() => Severity::Low,
            PathForm::Link if self.may_lead_into_its_folder() => Severity::Low,
            PathForm::Program if self.is_a_procedures_sample(place) => Severity::Low,
            PathForm::Link | PathForm::Scope | PathForm::Program => Severity::Medium,
            _ if self.doc.path.starts_with(".claude/context/") || self.was_just_written() => Severity::Medium,
            _ => Severity::Low,
        }
    }

    pub(super) fn severity_of_wrong_case(&self, real: &Reading) -> Severity {
        // Text that came before its file, in any spelling, may be a plan for it.
        let came_first = || {
            self.evidence.life.birth().is_some_and(|birth| {
                !self.view.cx.past.had_path(birth.commit.id, &real.path)
                    && self.evidence.referent_at(&birth.moment()).is_none()
            })
        };
        // A skill that came from elsewhere spells a usual file as most projects do.
        let may_be_any_projects =
            Readership::of(self.view, self.doc) == Readership::Procedure && !self.is_in_its_own_skill(&real.path);
        if self.may_be_in_a_working_paper(&real.path)
            || (!self.has_one_reading() && (may_be_any_projects || came_first()))
        {
            Severity::Medium
        } else {
            self.rule.severity
        }
    }

    pub(super) fn is_beside_the_doc(&self, path: &str) -> bool {
        !self.doc.directory().is_empty() && repo_path::is_within(path, self.doc.directory())
    }

    /// A change can bring an old fault to light, as by adding the folder that a tree is drawn from. It did not make it.
    fn was_dead_before_the_change(&self, meaning: &Meaning) -> bool {
        let past = self.view.cx.past;
        let lacked_it = |base: &Base| !base.snapshot().contains(&meaning.referent.reading.path);
        // Writing it once more, or taking away an ignore comment, is the change's own doing.
        let stood_as_it_stands = |base: &Base| {
            let (old, text) = (self.view.version_in(base, self.doc), self.doc.at(&self.reference.written));
            old.source().matches(text).count() >= self.doc.source().matches(text).count()
                && !self.view.may_have_been_silenced(&old, self.doc)
        };
        past.has_requested_bases()
            && !self.has_one_reading()
            && self.evidence.life.bases().count() == past.bases().len()
            && past.bases().iter().all(|base| lacked_it(base) && stood_as_it_stands(base))
    }

    pub(super) fn was_just_written(&self) -> bool {
        self.view.cx.past.has_requested_bases()
            || self.evidence.life.birth().is_none_or(|birth| is_recent(self.view, birth.commit.id))
    }

    fn severity_of_an_agents_link(&self, place: &Reading) -> Severity {
        let is_in_a_procedure = Readership::of(self.view, self.doc) == Readership::Procedure;
        let may_be_a_copy = self.view.classifier.may_be_a_copy(self.doc);
        if (self.mention == Mention::Example && !is_in_a_procedure) || (may_be_a_copy && self.are_all_links_dead()) {
            Severity::Low
        } else if may_be_a_copy || (is_in_a_procedure && !repo_path::is_within(&place.path, self.doc.directory())) {
            Severity::Medium
        } else {
            Severity::High
        }
    }

    /// Links, imports, paths that start with `../` and the globs of a rule file are no reader's, whatever the doc.
    pub(super) fn has_one_reading(&self) -> bool {
        self.is_relative() || self.reference.form == PathForm::Scope || self.reference.variable.is_some()
    }

    pub(super) fn is_in_its_own_skill(&self, path: &str) -> bool {
        let skill = classify::skill_directory(self.view.cx.snapshot, &self.doc.path);
        skill.is_some_and(|folder| !folder.is_empty() && repo_path::is_within(path, folder))
    }

    /// A file that is still here, under a path that no other project has, is not one that the procedure makes.
    fn has_plainly_moved(&self, meaning: &Meaning) -> bool {
        let Fate::Renamed { to, .. } = &meaning.fate else { return false };
        to.is_certain
            && self.mention < Mention::Output
            && !shape::is_stock(self.suffix())
            && !shape::is_bare(self.suffix())
            && self.suffix() == meaning.referent.reading.path
    }

    /// Programs write files such as `plan.json` in many places, and one may have been committed by mistake.
    fn may_name_any_such_data(&self, path: &str) -> bool {
        shape::is_bare(self.suffix())
            && !self.reference.is_in_a_tree()
            && repo_path::extension(path).is_some_and(|extension| vocabulary::SETTING_EXTENSIONS.contains(extension))
    }

    /// Other guides and notes keep transcripts, reports and examples, which name the files of their day.
    fn is_about_the_design(&self) -> bool {
        let path = self.doc.path.to_lowercase();
        path.split(['/', '.', '-', '_']).any(|word| vocabulary::WORDS_OF_INTERNAL_DOCS.contains(word))
    }

    /// A link from `/` starts at some site's root, unless the forge renders the doc.
    fn has_an_unknown_root(&self) -> bool {
        let links = PageLinks::new(&self.view.paths, self.doc, &self.doc.path);
        self.reference.form == PathForm::Link
            && self.reference.path.starts_with('/')
            && !self.doc.is_for_agents()
            && !self.view.classifier.is_rendered_by_the_forge(self.doc)
            && !links.site().is_known()
            && !links.has_learnt_root()
    }

    /// A project that uses its own tool has the settings, data, hidden folders and stock files that it teaches
    /// its users to have. Its users do not have its source.
    fn names_our_own_code(&self, path: &str) -> bool {
        let written = self.suffix();
        let is_hidden = path.starts_with('.') && !path.starts_with(".github/");
        let is_written_in_full = written == path && written.contains('/');
        let is_of_our_kind = match repo_path::extension(path) {
            Some(_) => is_code(path) || is_markdown(path),
            // `kiln/glaze` is as likely a package as the end of a folder's path.
            None => is_written_in_full || self.reference.path.ends_with('/') || self.reference.is_in_a_tree(),
        };
        let is_particular = if shape::is_bare(written) {
            self.reference.is_in_a_tree() && !shape::is_common(written)
        } else {
            !shape::is_stock(written) && (is_written_in_full || !shape::is_common(written))
        };
        !is_hidden && is_of_our_kind && is_particular
    }

    /// Its file has moved deeper, as into a package, and the text still finds that file and no other. The change
    /// that does this is stopped, since the fix costs nothing then. Afterwards it is no more than a short path.
    fn is_only_out_of_date(&self, meaning: &Meaning) -> bool {
        let PathMatch::Approximate { reading: now, closeness: Closeness::OnlyEnding, .. } = self.found else {
            return false;
        };
        meaning.fate.successor() == Some(&now.path)
            && repo_path::is_within(&now.path, &meaning.referent.reading.base)
            && matches!(self.reference.form, PathForm::CodeSpan | PathForm::Prose | PathForm::Argument)
            && !self.view.cx.past.is_a_base(meaning.moment.commit)
    }

    /// It is broken as a link, but an agent that reads it from the root, or from its skill's folder, finds the file.
    fn an_agent_would_find_it(&self) -> bool {
        let (paths, path) = (&self.view.paths, &self.reference.path);
        let skill = classify::skill_directory(paths.snapshot, &self.doc.path);
        (!path.starts_with("./") && !path.starts_with("../") && paths.exists(suffix_of(path)))
            || skill.and_then(|folder| repo_path::join(folder, path)).is_some_and(|file| paths.exists(&file))
    }
}
