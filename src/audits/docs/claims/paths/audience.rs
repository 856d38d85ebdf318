//! Whether a path is about this repository. One that matched a real file may still be the reader's, or history.
//!
//! Each step passes, or gives the reason for silence.

use super::meaning::Meaning;
use super::removal::{self, Fate};
use super::unmatched::UnmatchedPath;
use crate::audits::docs::claims::{AN_EXAMPLE, AN_OUTPUT, READERS_OWN, Silence};
use crate::audits::docs::mention::{self, Mention};
use crate::audits::docs::references::{PathForm, Reference, shape};
use crate::audits::docs::resolver::suffix_of;
use crate::audits::docs::sentence::Words;
use crate::audits::docs::{classify, vocabulary};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::markdown::{Block, BlockKind};

static COMMON_NAME: Reason =
    Reason::new("common-name", "most projects have such a file, so outside agent docs it is taken for the reader's");
static IN_PASSING: Reason = Reason::new("in-passing", "it is a one-word name in running text, which may name anything");
static A_ROUTE: Reason = Reason::new("route", "it starts with a slash, as a route or a slash command does");
static A_SCOPED_NAME: Reason = Reason::new("scoped-name", "it is written as the name of a package is, `@scope/name`");
static SAMPLE_OUTPUT: Reason =
    Reason::new("sample-output", "it stands in a fence that holds no commands, which may be a sample of some output");
static TELLS_A_HISTORY: Reason =
    Reason::new("tells-a-history", "the same paragraph names the file's successor, so it tells of the move");
static COMES_AND_GOES: Reason =
    Reason::new("comes-and-goes", "the doc says that some step makes, changes or removes it");
static ROUTINELY_REMOVED: Reason =
    Reason::new("routinely-removed", "history shows that it is added and removed again and again");
static MADE_FROM_A_TEMPLATE: Reason =
    Reason::new("made-from-a-template", "a template for it is here, from which the reader or a build makes it");
static GIVEN_BY_A_FENCE: Reason =
    Reason::new("given-by-a-fence", "a fence of this doc has it as its title, so the reader is to save that file");
static ONE_OF_SEVERAL_NAMES: Reason = Reason::new(
    "one-of-several-names",
    "it is listed among names that this repository never had, as in a search order",
);

static IN_ANY_PROJECT: Reason = Reason::new(
    "in-any-project",
    "the doc gives the same path under the home folder, or says that its text is shared with other repositories",
);

/// How much of a doc, or of a section, is its opening.
const OPENING_BYTES: usize = 800;
/// How many references to each side can belong to the same enumeration.
const ENUMERATION_REACH: usize = 12;

impl UnmatchedPath<'_, '_> {
    /// What the text alone shows. It is asked before any history is read.
    pub(super) fn may_be_ours(&self) -> Result<(), Silence> {
        if self.has_exact_meaning() {
            return Ok(());
        }
        let (path, form) = (self.suffix(), self.reference.form);
        let is_in_a_tree = matches!(form, PathForm::TreeEntry { .. });
        if self.mention == Mention::Output && (!self.doc.is_for_agents() || (shape::is_bare(path) && !is_in_a_tree)) {
            return Err(&AN_OUTPUT);
        }
        // An example shows the form of a name, or what the reader's project may have.
        if self.mention == Mention::Example
            && !is_in_a_tree
            && (shape::is_bare(path) || !self.is_for_those_who_work_here())
        {
            return Err(&AN_EXAMPLE);
        }
        if self.may_be_a_scoped_package() {
            return Err(&A_SCOPED_NAME);
        }
        if self.may_be_a_route() {
            return Err(&A_ROUTE);
        }
        if self.doc.is_for_agents() {
            return Ok(());
        }
        // `Node.js` is a product, and `sync-orders.js` a file.
        if form == PathForm::Prose && shape::is_bare(path) && !path.contains(['-', '_']) {
            return Err(&IN_PASSING);
        }
        if form == PathForm::Argument && self.is_in_a_plain_fence() {
            return Err(&SAMPLE_OUTPUT);
        }
        let is_where_any_project_has_it = shape::is_bare(path) || repo_path::parent(path) == "src";
        // A hidden folder is some tool's, and a guide tells its readers what to put in theirs.
        let is_a_tools_place = path.starts_with('.') && (shape::is_common(path) || !self.is_for_those_who_work_here());
        let is_common = (shape::is_common(path) && is_where_any_project_has_it) || is_a_tools_place;
        if is_common && !is_in_a_tree { Err(&COMMON_NAME) } else { Ok(()) }
    }

    fn is_for_those_who_work_here(&self) -> bool {
        self.doc.is_for_agents() || classify::is_for_contributors(&self.doc.path)
    }

    /// `/plugins` and `/robots.txt` are routes or slash commands, and `/usr/share/kiln` is on the reader's machine.
    fn may_be_a_route(&self) -> bool {
        let (written, path) = (&self.reference.path, self.suffix());
        let starts_like_source =
            path.split_once('/').is_some_and(|(top, _)| vocabulary::SOURCE_DIRECTORIES.contains(top));
        written.starts_with('/')
            && !matches!(self.reference.form, PathForm::TreeEntry { .. } | PathForm::Scope)
            && (!shape::has_known_extension(path) || (shape::is_bare(path) && !self.doc.is_for_agents()))
            && !starts_like_source
    }

    /// An agent's doc may point at `@src/kiln` too.
    fn may_be_a_scoped_package(&self) -> bool {
        let Some((scope, _)) = self.suffix().split_once('/') else { return false };
        self.doc.at(&self.reference.subject).starts_with('@')
            && !shape::is_unmistakable(&self.reference.path)
            && !vocabulary::SOURCE_DIRECTORIES.contains(scope)
    }

    fn is_in_a_plain_fence(&self) -> bool {
        let Some(block) = self.reference.block.map(|block| &self.doc.markdown.blocks[block]) else { return false };
        let BlockKind::Code { language } = &block.kind else { return false };
        !language.contains("sh") && !self.doc.at(&block.span).contains("$ ")
    }

    /// Given what it once matched.
    pub(super) fn was_meant(&self, meaning: &Meaning) -> Result<(), Silence> {
        if self.has_exact_meaning() {
            return Ok(());
        }
        self.is_not_the_readers(&meaning.referent.reading.path)?;
        self.is_no_convention_of_a_guide(meaning)?;
        self.has_no_template(&meaning.referent.reading.path)?;
        self.is_not_given_by_a_fence()?;
        match &meaning.fate {
            Fate::Renamed { to, .. } => self.does_not_name_the_successor(&meaning.referent.reading.path, &to.path)?,
            Fate::Deleted { .. } => self.does_not_come_and_go()?,
            Fate::Unmoved => {}
        }
        self.is_not_one_of_several_names(meaning)?;
        match meaning.fate {
            Fate::Deleted { by } if removal::is_routine(self.view, &meaning.referent.reading.path, by) => {
                Err(&ROUTINELY_REMOVED)
            }
            _ => Ok(()),
        }
    }

    /// A project often follows the conventions that its guide teaches: it has the `kiln.yaml` or the `app/views` that
    /// the guide tells readers of. Only one beside the doc itself, as in an example's folder, is the doc's own.
    fn is_no_convention_of_a_guide(&self, meaning: &Meaning) -> Result<(), Silence> {
        let (written, folder) = (self.suffix(), repo_path::parent(&meaning.moment.doc_path));
        let is_in_a_tree = self.reference.is_in_a_tree();
        let is_beside_the_doc = !folder.is_empty() && repo_path::is_within(&meaning.referent.reading.path, folder);
        if self.is_for_those_who_work_here() || is_in_a_tree || is_beside_the_doc {
            return Ok(());
        }
        let is_a_setting = shape::is_bare(written)
            && repo_path::extension(written)
                .is_some_and(|extension| vocabulary::SETTING_EXTENSIONS.contains(extension));
        let is_a_stock_folder = !written.contains('.')
            && shape::is_stock(written)
            && self.reference.form != PathForm::Program
            && (classify::is_in_a_guide(&self.doc.path) || !folder.is_empty());
        if is_a_setting || is_a_stock_folder { Err(&COMMON_NAME) } else { Ok(()) }
    }

    /// A guide gives a file's content under its name, as with `title="kiln.py"`, for the reader to save.
    fn is_not_given_by_a_fence(&self) -> Result<(), Silence> {
        let has_it_as_its_title = |block: &Block| {
            let opening = self.doc.at(&block.span).lines().next().unwrap_or_default();
            matches!(block.kind, BlockKind::Code { .. })
                && opening.split([' ', '"', '\'', '=', ':', '[', ']']).skip(1).any(|word| word == self.suffix())
        };
        if !self.is_for_those_who_work_here() && self.doc.markdown.blocks.iter().any(has_it_as_its_title) {
            return Err(&GIVEN_BY_A_FENCE);
        }
        Ok(())
    }

    pub(super) fn has_no_template(&self, path: &str) -> Result<(), Silence> {
        let siblings = self.view.paths.snapshot.children(repo_path::parent(path));
        let name = repo_path::file_name(path);
        if siblings.into_iter().any(|(sibling, entry)| entry.is_some() && classify::is_template_for(sibling, name)) {
            return Err(&MADE_FROM_A_TEMPLATE);
        }
        Ok(())
    }

    /// In a published doc, a path is ours if it lies in the doc's own folder or no other project would have it.
    pub(super) fn is_not_the_readers(&self, path: &str) -> Result<(), Silence> {
        let Some(folder) = self.view.classifier.published_folder(&self.doc.path) else { return Ok(()) };
        let written = self.suffix();
        let is_in_own_folder = repo_path::is_within(path, folder) && (!folder.is_empty() || !shape::is_stock(written));
        // An example may make up `src/auth.ts` and meet ours by chance, but hardly a longer path.
        let directories_needed = if self.mention == Mention::Asserted { 1 } else { 2 };
        // Any project has a `build.gradle`, but only this one has it in a folder of this name.
        let is_in_a_named_folder = written.split_once('/').is_some_and(|(top, _)| {
            let is_usual = vocabulary::SOURCE_DIRECTORIES.contains(top) || vocabulary::DOCS_DIRECTORIES.contains(top);
            !is_usual && !shape::is_common(top) && !shape::is_made_up(written) && shape::has_known_extension(written)
        });
        let is_particular = (is_in_a_named_folder || !shape::is_stock(written))
            && !self.reference.is_glob()
            && written.matches('/').count() >= directories_needed;
        if is_in_own_folder || is_particular || self.reference.variable.is_some() { Ok(()) } else { Err(&READERS_OWN) }
    }

    pub(super) fn does_not_name_the_successor(&self, old: &str, successor: &str) -> Result<(), Silence> {
        let Some(block) = self.reference.block else { return Ok(()) };
        // A tree or a script that has both names is wrong about one of them.
        if matches!(self.doc.markdown.blocks[block].kind, BlockKind::Code { .. }) {
            return Ok(());
        }
        let names_it = |other: &Reference| {
            let written = suffix_of(&other.path);
            other.block == Some(block)
                && repo_path::ends_with(successor, written)
                && !repo_path::ends_with(old, written)
        };
        if self.neighbours().any(|(_, other)| names_it(other)) { Err(&TELLS_A_HISTORY) } else { Ok(()) }
    }

    pub(super) fn does_not_come_and_go(&self) -> Result<(), Silence> {
        let mut of_this_path = self.references.iter().filter(|other| other.path == self.reference.path);
        if of_this_path.any(|other| mention::is_object_of_a_step(self.doc, &other.subject)) {
            return Err(&COMES_AND_GOES);
        }
        Ok(())
    }

    /// A tool's folder is named beside its twin in `~`, and shared text names files that only some repositories have.
    pub(super) fn is_not_in_any_project(&self) -> Result<(), Silence> {
        let Some(block) = self.doc.block_at(self.reference.subject.start) else { return Ok(()) };
        let has_a_twin_at_home = self.doc.at(&block.span).contains(&format!("~/{}", self.suffix()));
        let section = self.doc.markdown.headings_above(block).next().map_or(0, |heading| heading.span.start);
        let says_it_is_shared = |start: usize| {
            let rest = &self.doc.source()[start..];
            Words::new(&rest[..rest.floor_char_boundary(OPENING_BYTES)]).has(&vocabulary::SHARED_TEXT)
        };
        if has_a_twin_at_home || says_it_is_shared(0) || says_it_is_shared(section) {
            Err(&IN_ANY_PROJECT)
        } else {
            Ok(())
        }
    }

    /// As for `vendor/` among `node_modules/`, `.venv/` and `Pods/`, where only `vendor/` happened to be here.
    fn is_not_one_of_several_names(&self, meaning: &Meaning) -> Result<(), Silence> {
        let Enumeration { others, has_alternatives } = self.enumeration();
        if others.len() < 2 && !has_alternatives {
            return Ok(());
        }
        let is_stock = shape::is_bare(self.suffix()) || shape::is_stock(self.suffix());
        let has_the_same_name = |other: &usize| {
            repo_path::file_name(suffix_of(&self.references[*other].path)) == repo_path::file_name(self.suffix())
        };
        if !is_stock && !has_alternatives && !others.iter().any(has_the_same_name) {
            return Ok(());
        }
        let was_never_here = |other: &&usize| {
            let suffix = suffix_of(&self.references[**other].path);
            self.evidence.referent_of_other_at(&meaning.moment, **other).is_none()
                && self.view.paths.names().ending_with(suffix).next().is_none()
                && self.paths.removed_ending_with(suffix, self.evidence.life).is_empty()
        };
        if 2 * others.iter().filter(was_never_here).count() > others.len() {
            Err(&ONE_OF_SEVERAL_NAMES)
        } else {
            Ok(())
        }
    }

    /// Such a list describes the repository, whatever kind of doc it is in.
    pub(super) fn is_a_folder_among_real_ones(&self) -> bool {
        let is_a_real_folder = |other: &usize| {
            let path = &self.references[*other].path;
            path.ends_with('/') && self.view.paths.names().ending_with(suffix_of(path)).next().is_some()
        };
        let others = self.enumeration().others;
        self.reference.path.ends_with('/') && others.len() >= 2 && others.iter().all(is_a_real_folder)
    }

    /// The references that stand in one row with this one, or else that open the other items of its list.
    fn enumeration(&self) -> Enumeration {
        let mut enumeration = Enumeration::default();
        if !matches!(self.reference.form, PathForm::CodeSpan | PathForm::Prose) {
            return enumeration;
        }
        let before = (0..self.index).rev().map(|other| (other, other));
        let after = (self.index + 1..self.references.len()).map(|other| (other, other - 1));
        for side in [Vec::from_iter(before.take(ENUMERATION_REACH)), Vec::from_iter(after.take(ENUMERATION_REACH))] {
            for (other, left) in side {
                let Some(joint) = self.joint_after(left) else { break };
                enumeration.has_alternatives |= joint == "or";
                enumeration.others.push(other);
            }
        }
        if enumeration.others.is_empty() && self.opens_an_item(self.reference) {
            let list = |reference: &Reference| {
                let block = &self.doc.markdown.blocks[reference.block?];
                Some((block.heading, block.lead_in))
            };
            let is_in_the_list = |other: &Reference| self.opens_an_item(other) && list(other) == list(self.reference);
            enumeration.others =
                self.neighbours().filter(|(_, other)| is_in_the_list(other)).map(|(at, _)| at).collect();
        }
        enumeration
    }

    /// The word that joins the reference at this position to the next, if nothing else stands between them.
    fn joint_after(&self, position: usize) -> Option<&str> {
        let (left, right) = (&self.references[position], &self.references[position + 1]);
        let between = self.doc.source().get(left.subject.end..right.subject.start)?;
        let joint = between.trim_matches(|character: char| character.is_whitespace() || "`,*\"'".contains(character));
        let is_a_joint = joint.is_empty() || vocabulary::JOINTS.contains(joint);
        if is_a_joint && left.block == right.block { Some(joint) } else { None }
    }

    fn opens_an_item(&self, reference: &Reference) -> bool {
        let Some(block) = reference.block.map(|block| &self.doc.markdown.blocks[block]) else { return false };
        block.kind == BlockKind::Item
            && block.inlines.first().is_some_and(|first| first.span.start == reference.subject.start)
    }

    fn neighbours(&self) -> impl Iterator<Item = (usize, &Reference)> {
        self.references_within(ENUMERATION_REACH).filter(|(position, _)| *position != self.index)
    }
}

#[derive(Default)]
struct Enumeration {
    /// The positions of its other members.
    others: Vec<usize>,
    /// Whether "or" joins any two.
    has_alternatives: bool,
}
