//! Whether a path or link that does not resolve is dead, and on what evidence.

use super::finding::DeadPath;
use super::meaning::Meaning;
use super::on_a_site::LINKS_COMPARED;
use super::removal::{self, Fate};
use super::unmatched::UnmatchedPath;
use crate::audits::docs::claims::confidence::{A_DOC_AS_DATA, LINKS_OF_A_COPY, WRITTEN_ELSEWHERE};
use crate::audits::docs::claims::{AN_EXAMPLE, AN_OUTPUT, Decision, NEGATED, READERS_OWN, Silence, UNPROVEN};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::{PathForm, PathVariable, Reference, shape};
use crate::audits::docs::resolver::{Closeness, PageLinks, PathMatch, REDIRECTED, Reading, is_a_route};
use crate::audits::docs::{classify, vocabulary};
use crate::base::repo_path;
use crate::finding::Reason;

static NOT_A_CLAIM: Reason = Reason::new(
    "not-a-claim",
    "it has not been here since it was written, and does not read as a path of this repository",
);
static SEVERAL_SPELLINGS: Reason = Reason::new("several-spellings", "the same paragraph gives the real spelling too");
static NAMED_LIKE_ITS_DOC: Reason =
    Reason::new("named-like-its-doc", "only this doc has such a name, and a page is often named after its subject");
static CAPITALISED: Reason = Reason::new("capitalised", "only its first letter differs, as at the start of a sentence");
static A_VARIABLE: Reason =
    Reason::new("variable", "it starts with a word in capitals, which stands for some directory");
static A_PACKAGE: Reason = Reason::new("package", "it names a package that the repository depends on");
static MADE_BY_A_SCRIPT: Reason =
    Reason::new("made-by-a-script", "a script, a task or a workflow of this repository copies or writes it");
static PART_OF_A_PROCEDURE: Reason = Reason::new(
    "part-of-a-procedure",
    "it was never here, and a skill or a command names such files as it makes them or may meet them",
);
static ONE_OF_SEVERAL_KINDS: Reason = Reason::new(
    "one-of-several-kinds",
    "it is one of several globs for kinds of file, which a rule lists whether or not there are any yet",
);
static WORKS_FROM_THE_ORIGINAL: Reason =
    Reason::new("works-from-the-original", "the link works from a copy of this doc, or from a symbolic link to it");

impl UnmatchedPath<'_, '_> {
    pub fn decide(&self) -> Decision {
        let proof = self.proof();
        let dead = match (self.found, proof) {
            (_, Ok(Some(dead))) => Ok(dead),
            (PathMatch::Exact(_) | PathMatch::Approximate { .. }, _) => {
                return Decision::Holds(self.found.referent().map(|it| it.to_string()).unwrap_or_default());
            }
            (PathMatch::Unknown(reason), _) => Err(*reason),
            (PathMatch::Missing { .. }, Err(reason)) => Err(reason),
            (PathMatch::Missing { tried, other_case, is_claim }, Ok(None)) => {
                self.without_proof(tried, other_case.as_ref(), *is_claim)
            }
        };
        dead.and_then(|dead| self.is_not_made_by_a_script(dead)).map(|dead| self.finding(dead)).into()
    }

    fn is_not_made_by_a_script(&self, dead: DeadPath) -> Result<DeadPath, Silence> {
        let place = match &dead {
            DeadPath::Proven(meaning) => &meaning.referent.reading,
            DeadPath::GoneBeforeWritten { place, .. } | DeadPath::Unfounded { place, .. } => place,
            DeadPath::WrongCase { .. } => return Ok(dead),
        };
        if self.view.made_files.contains(&place.path) { Err(&MADE_BY_A_SCRIPT) } else { Ok(dead) }
    }

    /// `Ok(None)` if it may be a claim, but nothing proves it false.
    fn proof(&self) -> Result<Option<DeadPath>, Silence> {
        // A reader can click a link whatever is said of it.
        let is_shown_as_a_link = self.reference.form == PathForm::Link && !self.doc.is_for_agents();
        if self.mention == Mention::Negated && !is_shown_as_a_link {
            return Err(&NEGATED);
        }
        // A link that is redirected works, whatever became of its page.
        let is_redirected = matches!(self.found, PathMatch::Unknown(reason) if **reason == REDIRECTED);
        if is_redirected || matches!(self.found, PathMatch::Approximate { closeness: Closeness::WithoutExtension, .. })
        {
            return Ok(None);
        }
        self.may_be_ours()?;
        let wrong_case = self.wrong_case()?;
        let meaning = match (self.meaning_in_a_base(), wrong_case) {
            (Some(meaning), _) => meaning,
            (None, Some(real)) => return Ok(Some(DeadPath::WrongCase { real: real.clone() })),
            (None, None) => match self.meaning_in_history() {
                Some(meaning) => meaning,
                None => return Ok(None),
            },
        };
        // The doc has moved, and from its new place the link leads to a file that may be made when needed.
        let may_be_made_now =
            matches!(self.found, PathMatch::Unknown(_)) && matches!(meaning.fate, Fate::Deleted { .. });
        if may_be_made_now || self.is_still_true(&meaning) {
            return Ok(None);
        }
        self.was_meant(&meaning)?;
        Ok(Some(DeadPath::Proven(meaning)))
    }

    /// What it meant has moved or gone, and it matches another path now. A namesake does not save it, but
    /// the same file does, where the text never said in which directory that was.
    fn is_still_true(&self, meaning: &Meaning) -> bool {
        let PathMatch::Approximate { reading: now, closeness, outside_of, .. } = self.found else { return false };
        let then = &meaning.referent;
        let is_a_bare_name = shape::is_bare(&self.reference.path) && outside_of.is_none();
        let gave_the_place = then.closeness.is_exact() && !is_a_bare_name && *closeness != Closeness::FartherUp;
        if gave_the_place || self.has_exact_meaning() {
            return false;
        }
        // Git cannot pair a file that was rewritten as it moved.
        let took_its_place = !self.view.cx.past.had_path(meaning.moment.commit, &now.path);
        let doc_directory = repo_path::parent(&meaning.moment.doc_path);
        let has_a_namesake_nearby = repo_path::is_within(&now.path, doc_directory) && !classify::is_foreign(&now.path);
        let is_renamed = meaning.fate.successor().is_some() && !shape::is_common(self.suffix());
        let singles_out_a_file = self.doc.is_for_agents()
            && shape::has_known_extension(self.suffix())
            && (is_renamed || !has_a_namesake_nearby);
        let is_any_such_file = is_a_bare_name && !singles_out_a_file;
        meaning.fate.successor() == Some(&now.path) || took_its_place || is_any_such_file
    }

    /// The real path, where a difference of letter case proves the reference wrong. A bare name does not
    /// say where it is, so it may be some other file's: `Node.js` is no misspelling of `node.js`.
    fn wrong_case(&self) -> Result<Option<&Reading>, Silence> {
        let PathMatch::Missing { other_case: Some(real), .. } = self.found else { return Ok(None) };
        if real.path == self.doc.path && !self.has_exact_meaning() {
            return Err(&NAMED_LIKE_ITS_DOC);
        }
        if self.paragraph_spells(real) {
            return Err(&SEVERAL_SPELLINGS);
        }
        let says_where = !shape::is_bare(self.suffix()) || self.reference.is_in_a_tree();
        let is_in_capitals = |name: &str| name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
        let first = self.suffix().split_once('/').map_or("", |(first, _)| first);
        if is_in_capitals(first) && !real.path.split('/').any(|name| name == first) && !self.has_exact_meaning() {
            return Err(&A_VARIABLE);
        }
        let may_start_a_sentence = self.reference.form == PathForm::Prose
            && self.suffix().get(1..).is_some_and(|rest| real.path.ends_with(rest));
        if may_start_a_sentence {
            return Err(&CAPITALISED);
        }
        let is_ours = self.mention < Mention::Output && self.is_not_the_readers(&real.path).is_ok();
        let is_proof = real.path != self.doc.path && (self.has_exact_meaning() || (says_where && is_ours));
        Ok(if is_proof { Some(real) } else { None })
    }

    /// As in "read `docs/faq.md` or `docs/FAQ.md`, whichever there is".
    fn paragraph_spells(&self, real: &Reading) -> bool {
        let Some(spelling) = repo_path::strip_directory(&real.path, &real.base) else { return false };
        let Some(block) = self.doc.block_at(self.reference.subject.start) else { return false };
        self.reference.form == PathForm::CodeSpan && self.doc.at(&block.span).contains(&format!("`{spelling}`"))
    }

    /// It has had no referent since it was written, so it can only be inferred false.
    fn without_proof(
        &self,
        tried: &[Reading],
        other_case: Option<&Reading>,
        is_claim: bool,
    ) -> Result<DeadPath, Silence> {
        let likeliest = tried.iter().rev().max_by_key(|reading| self.existing_depth(reading)).ok_or(&NOT_A_CLAIM)?;
        if self.reference.form == PathForm::Link && !self.doc.is_for_agents() && self.view.is_of_a_base() {
            return Ok(DeadPath::Unfounded { place: likeliest.clone(), other_case: None });
        }
        let earlier_file = if self.may_name_an_earlier_file() { self.earlier_file(tried) } else { None };
        if !is_claim && earlier_file.is_none() && !self.names_a_file_from_the_root() {
            return Err(&NOT_A_CLAIM);
        }
        self.is_asserted()?;
        match self.reference.form {
            PathForm::Import => self.is_not_a_package()?,
            PathForm::Link if self.works_from_the_original() => return Err(&WORKS_FROM_THE_ORIGINAL),
            // One that names a file which was here is no route either.
            PathForm::Link if earlier_file.is_some() => {}
            PathForm::Link if classify::may_be_data(self.doc) => return Err(&A_DOC_AS_DATA),
            PathForm::Link if self.was_written_for_another_place() => return Err(&WRITTEN_ELSEWHERE),
            PathForm::Link if let Some(verdict) = self.is_dead_on_its_site() => verdict?,
            PathForm::Link if self.view.classifier.is_rendered_by_the_forge(self.doc) => {}
            _ if !self.doc.is_for_agents() => return Err(&UNPROVEN),
            _ if self.is_from_another_manual() => return Err(&UNPROVEN),
            PathForm::Link => {}
            _ => {
                self.is_part_of_a_published_doc(likeliest)?;
                self.does_not_come_and_go()?;
                self.is_not_in_any_project()?;
                self.has_no_template(&likeliest.path)?;
            }
        }
        let Some((place, fate)) = earlier_file else {
            self.is_not_part_of_a_procedure(likeliest)?;
            self.is_not_one_of_several_kinds()?;
            return Ok(DeadPath::Unfounded { place: likeliest.clone(), other_case: other_case.cloned() });
        };
        if let Some(successor) = fate.successor()
            && !self.has_exact_meaning()
        {
            self.does_not_name_the_successor(&place.path, successor)?;
        }
        Ok(DeadPath::GoneBeforeWritten { place, fate })
    }

    /// A procedure draws the layouts that it builds, and names the state that tools keep in hidden folders and the
    /// manifests that any project may have. It does depend on its own files, and on the scripts that it runs.
    fn is_not_part_of_a_procedure(&self, place: &Reading) -> Result<(), Silence> {
        let is_relied_on = self.has_exact_meaning()
            || self.reference.variable.is_some()
            || matches!(self.reference.form, PathForm::Program | PathForm::Scope);
        if is_relied_on || !classify::is_a_procedure(&self.doc.path) {
            return Ok(());
        }
        let is_a_tools_state = place.path.starts_with('.') && !repo_path::is_within(&place.path, self.doc.directory());
        let is_drawn_or_bare = if self.reference.is_in_a_tree() {
            repo_path::is_within(&place.path, self.doc.directory())
        } else {
            shape::is_bare(self.suffix()) && !self.is_a_folder_among_real_ones()
        };
        if is_drawn_or_bare || is_a_tools_state {
            return Err(&PART_OF_A_PROCEDURE);
        }
        Ok(())
    }

    fn is_not_one_of_several_kinds(&self) -> Result<(), Silence> {
        let is_a_kind = |glob: &Reference| {
            let name = glob.path.trim_start_matches("**/");
            glob.form == PathForm::Scope && name.starts_with("*.") && !name.contains('/')
        };
        if is_a_kind(self.reference) && self.references.iter().filter(|other| is_a_kind(other)).count() > 1 {
            return Err(&ONE_OF_SEVERAL_KINDS);
        }
        Ok(())
    }

    /// In the docs at the top of a repository, `/` is unlikely to be any site's root.
    fn names_a_file_from_the_root(&self) -> bool {
        self.reference.form == PathForm::Link
            && self.reference.path.starts_with('/')
            && !is_a_route(&self.reference.path)
            && !self.doc.is_for_agents()
            && self.doc.path.matches('/').count() <= usize::from(self.doc.path.starts_with(".github/"))
    }

    fn is_from_another_manual(&self) -> bool {
        let path = &self.reference.path;
        let is_a_link_to_a_file = self.reference.form == PathForm::Link && !path.starts_with('/') && !is_a_route(path);
        !is_a_link_to_a_file && self.view.classifier.may_be_a_copy(self.doc)
    }

    fn is_asserted(&self) -> Result<(), Silence> {
        let is_read_by_a_program = self.has_exact_meaning() || self.reference.form == PathForm::Scope;
        match self.mention {
            Mention::Asserted => Ok(()),
            Mention::Example if self.reference.variable == Some(PathVariable::CursorProject) => Err(&AN_EXAMPLE),
            _ if is_read_by_a_program && !shape::is_made_up(&self.reference.path) => Ok(()),
            Mention::Example => Err(&AN_EXAMPLE),
            Mention::Output => Err(&AN_OUTPUT),
            Mention::Negated => Err(&NEGATED),
        }
    }

    /// With no proof, a published doc is held only to the files that should come with it.
    fn is_part_of_a_published_doc(&self, likeliest: &Reading) -> Result<(), Silence> {
        let Some(folder) = self.view.classifier.published_folder(&self.doc.path) else { return Ok(()) };
        let first = self.suffix().split_once('/').map_or("", |(first, _)| first);
        let starts_in_own_folder =
            !first.is_empty() && self.view.paths.snapshot.is_directory(&repo_path::child(folder, first));
        let is_bundled = vocabulary::SKILL_DIRECTORIES.contains(first) && likeliest.base == folder;
        let is_in_a_tree_of_own_folder =
            self.reference.is_in_a_tree() && !folder.is_empty() && repo_path::is_within(&likeliest.base, folder);
        if self.reference.variable.is_some_and(|it| it.leads_into_own_folder())
            || starts_in_own_folder
            || is_bundled
            || is_in_a_tree_of_own_folder
        {
            return Ok(());
        }
        Err(&READERS_OWN)
    }

    fn was_written_for_another_place(&self) -> bool {
        classify::may_be_pasted(self.doc)
            && !PageLinks::new(&self.view.paths, self.doc, &self.doc.path).site().is_known()
            && self.are_all_links_dead()
    }

    pub(super) fn are_all_links_dead(&self) -> bool {
        let page = PageLinks::new(&self.view.paths, self.doc, &self.doc.path);
        let is_dead = |link| matches!(page.follow(link), PathMatch::Missing { .. });
        self.references.len() >= LINKS_OF_A_COPY && self.references.iter().take(LINKS_COMPARED).all(is_dead)
    }

    fn works_from_the_original(&self) -> bool {
        self.view.classifier.works_from_the_original(self.view.paths.names(), &self.doc.path, &self.reference.path)
    }

    /// `@scope/name/file.css` is written as an import is.
    fn is_not_a_package(&self) -> Result<(), Silence> {
        let segments: Vec<_> = self.reference.path.split('/').take(2).collect();
        let name = format!("\"@{}\"", segments.join("/"));
        let snapshot = self.view.cx.past.checked();
        let mut manifests = snapshot.paths_containing("package.json");
        let names_it = |manifest: &str| snapshot.text(manifest).is_ok_and(|text| text.as_str().contains(&name));
        if segments.len() == 2 && manifests.any(names_it) { Err(&A_PACKAGE) } else { Ok(()) }
    }

    /// Whether it is specific enough that a file which went before it was written would be no coincidence.
    fn may_name_an_earlier_file(&self) -> bool {
        let is_specific = !shape::is_bare(self.suffix()) || !shape::is_common(self.suffix());
        let may_be_reported = self.doc.is_for_agents() || self.has_exact_meaning();
        may_be_reported && self.mention == Mention::Asserted && is_specific && !self.reference.is_glob()
    }

    fn earlier_file(&self, tried: &[Reading]) -> Option<(Reading, Fate)> {
        let past = self.view.cx.past;
        for base in past.bases() {
            let was_there =
                |reading: &&Reading| base.change.touches(&reading.path) && base.snapshot().contains(&reading.path);
            if let Some(reading) = tried.iter().find(was_there) {
                return Some((reading.clone(), removal::in_change(self.view, base, &reading.path)));
            }
        }
        let removed = self.removed_paths();
        let reading = match tried.iter().find(|reading| removed.iter().any(|gone| gone.path == reading.path)) {
            Some(reading) => reading.clone(),
            None if self.has_exact_meaning() || shape::is_bare(self.suffix()) || shape::is_made_up(self.suffix()) => {
                return None;
            }
            None => {
                let with_this_ending = removed.iter().filter(|gone| repo_path::ends_with(&gone.path, self.suffix()));
                Reading::of_suffix(&with_this_ending.max_by_key(|gone| gone.removal)?.path, self.suffix())
            }
        };
        let fate = removal::in_history(self.view, &reading.path, None);
        Some((reading, fate))
    }

    /// How many of the segments that the reference itself gives are real.
    fn existing_depth(&self, place: &Reading) -> usize {
        let is_real = |directory: &&str| self.view.paths.snapshot.is_directory(directory);
        let real = repo_path::ancestors(&place.path).find(is_real).unwrap_or_default();
        match repo_path::strip_directory(real, &place.base) {
            Some("") | None => 0,
            Some(below) => below.split('/').count(),
        }
    }
}
