//! Which Markdown files are checked, how strictly, and why.

mod copies;
pub mod imports;
mod notice;
mod places;
mod published;
mod records;
mod sites;

use std::collections::BTreeSet;
use std::sync::OnceLock;

pub use self::notice::sections_of_a_working_paper;
pub use self::places::{
    holds_work_items, is_a_procedure, is_a_template, is_agent_doc, is_among_samples, is_archived, is_for_contributors,
    is_foreign, is_in_a_guide, is_memory_file, is_named_for_records, is_readme, is_template_for,
};
pub use self::published::{plugin_directory, skill_directory};
use self::records::{RecordSign, RecordSigns};
use self::sites::SiteSigns;
use super::resolver::names::PathFinder;
use super::{Doc, DocKind, vocabulary};
use crate::audits::kit::hosts;
use crate::base::repo_path;
use crate::config::Config;
use crate::finding::Reason;
use crate::formats::markdown::is_markdown;
use crate::formats::site_syntax::SiteSyntax;
use crate::snapshot::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Classification {
    /// `None` for a file that is left out.
    pub kind: Option<DocKind>,
    pub reason: &'static Reason,
}

static EXCLUDED: Reason = Reason::new("excluded", "`exclude` in trueup.toml covers it");
static CONFIGURED: Reason = Reason::new("configured", "`[docs]` in trueup.toml says so");
static FOREIGN: Reason = Reason::new("foreign", "its folder holds someone else's files, or a test's");
static ARCHIVED: Reason = Reason::new("archived", "its folder is an archive");
static SCAFFOLD: Reason = Reason::new("scaffold", "it describes a project that will be made from this template");
static LOADED_BY_AGENTS: Reason = Reason::new("loaded-by-agents", "coding agents load a file of this name or place");
static LINKED_FOR_AGENTS: Reason = Reason::new("linked-for-agents", "an agent doc is a symbolic link to it");
static IMPORTED: Reason = Reason::new("imported", "an agent doc imports it");
static SKILL_REFERENCE: Reason = Reason::new("skill-reference", "it is one of a skill's references");
static IN_NAVIGATION: Reason = Reason::new("in-navigation", "a site's navigation lists it, which outweighs its name");
static ORDINARY: Reason = Reason::new("ordinary", "it is Markdown, and neither for agents nor a record");

/// Where a doc's treatment depends on other files, those of the new side decide for a base too, as its
/// config does. So listing an old page in a site's navigation does not make its old faults new.
pub struct Classifier<'a> {
    checked: &'a Snapshot,
    config: &'a Config,
    records: RecordSigns<'a>,
    imported: OnceLock<imports::Imported>,
    sites: OnceLock<SiteSigns>,
}

impl<'a> Classifier<'a> {
    pub fn new(checked: &'a Snapshot, config: &'a Config) -> Self {
        let (imported, sites) = Default::default();
        Self { checked, config, records: RecordSigns::new(checked, config), imported, sites }
    }

    /// The wanted Markdown files, in path order. A symlinked doc is checked at its target, as strictly
    /// as either name asks for.
    pub fn classify<'s>(
        &self,
        snapshot: &'s Snapshot,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<(&'s str, Classification)> {
        let linked = linked_for_agents(snapshot, self.config);
        let classify = |path: &str| match self.of_path(path) {
            classification if classification.kind == Some(DocKind::Agent) => classification,
            _ if linked.contains(path) => checked_as(DocKind::Agent, &LINKED_FOR_AGENTS),
            classification => classification,
        };
        doc_files(snapshot, self.config).filter(|path| is_wanted(path)).map(|path| (path, classify(path))).collect()
    }

    pub fn of_path(&self, path: &str) -> Classification {
        if let Some(classification) = by_name_and_place(path, self.config) {
            return classification;
        }
        if self.imported().is_loaded(path) {
            return checked_as(DocKind::Agent, &IMPORTED);
        }
        if copies::is_in_a_borrowed_project(self.checked, path) {
            return left_out(&FOREIGN);
        }
        match self.records.sign_of(path) {
            Some(RecordSign::Weak(_)) if self.sites().navigation_lists(path) => {
                checked_as(DocKind::Other, &IN_NAVIGATION)
            }
            Some(RecordSign::Weak(reason) | RecordSign::Strong(reason)) => left_out(reason),
            None if places::is_in_a_scaffold(path) && !places::is_readme(path) => left_out(&SCAFFOLD),
            None if published::is_a_skills_reference(self.checked, path) => {
                checked_as(DocKind::Agent, &SKILL_REFERENCE)
            }
            None => checked_as(DocKind::Other, &ORDINARY),
        }
    }

    /// Why a doc that its path lets through is a record all the same.
    pub fn notice_in(&self, doc: &Doc) -> Option<&'static Reason> {
        if doc.is_for_agents() || by_config(&doc.path, self.config).is_some() {
            return None;
        }
        notice::in_doc(doc, || self.sites().may_render(&doc.path))
    }

    /// A skill's references are often pages of some product's manual, about that product and with its links.
    pub fn may_be_a_copy(&self, doc: &Doc) -> bool {
        self.of_path(&doc.path).reason == &SKILL_REFERENCE
    }

    /// Whether an agent loads the files that this doc names as `@path`.
    pub fn has_imports(&self, doc_path: &str) -> bool {
        places::always_imports(doc_path) || self.imported().goes_on_importing(doc_path)
    }

    /// For a skill, prompt or template that other projects will use, the folder that goes with it.
    pub fn published_folder<'p>(&self, doc_path: &'p str) -> Option<&'p str> {
        if self.config.docs.agent.matches(doc_path) { None } else { published::folder_of(self.checked, doc_path) }
    }

    /// Whether a doc is an exact copy of another, from whose folder this link works.
    pub fn works_from_the_original(&self, names: &PathFinder, doc_path: &str, link: &str) -> bool {
        copies::works_from_the_original(self.checked, names, doc_path, link)
    }

    /// Whether its links work as they do on GitHub, with no site generator to give them another meaning.
    /// Those of a template work where it is copied to, and an agent reads a skill's from the skill's folder.
    pub fn is_rendered_by_the_forge(&self, doc: &Doc) -> bool {
        repo_path::extension(&doc.path) == Some("md")
            && doc.markdown.front_matter.is_none()
            && !places::is_a_template(&doc.path)
            && !doc.path.contains(".docc/")
            && skill_directory(self.checked, &doc.path).is_none_or(|skill| skill.is_empty() || skill == doc.directory())
            && !self.sites().may_render(&doc.path)
            && *doc.derived(|doc| SiteSyntax::of(&doc.markdown, doc.source())) == SiteSyntax::None
    }

    fn imported(&self) -> &imports::Imported {
        self.imported.get_or_init(|| imports::Imported::of(self.checked, &agent_docs(self.checked, self.config)))
    }

    fn sites(&self) -> &SiteSigns {
        self.sites.get_or_init(|| SiteSigns::of(self.checked))
    }
}

/// In path order.
pub fn agent_docs<'s>(snapshot: &'s Snapshot, config: &Config) -> Vec<&'s str> {
    let linked = linked_for_agents(snapshot, config);
    doc_files(snapshot, config).filter(|path| is_for_agents(path, config) || linked.contains(*path)).collect()
}

pub fn is_for_agents(path: &str, config: &Config) -> bool {
    by_name_and_place(path, config).is_some_and(|classification| classification.kind == Some(DocKind::Agent))
}

/// A guide for users, or a design note, may be about the reader's project or about another version of ours.
pub fn describes_the_repository(doc: &Doc) -> bool {
    doc.is_for_agents() || is_readme(&doc.path) || is_for_contributors(&doc.path)
}

/// Whether it may be a page saved from elsewhere. The docs at the root are the project's own.
pub fn may_be_pasted(doc: &Doc) -> bool {
    !describes_the_repository(doc) && !doc.directory().is_empty()
}

/// Whether a program may read or have written it. In a guide, `examples/` or `test/` is only a chapter.
pub fn may_be_data(doc: &Doc) -> bool {
    let lists = [&vocabulary::TEST_WORDS, &vocabulary::SAMPLE_WORDS, &vocabulary::DATA_DIRECTORIES];
    let is_loaded = doc.is_for_agents() && (is_memory_file(&doc.path) || !is_below_the_tests(&doc.path));
    let is_for_readers = is_loaded || is_readme(&doc.path) || is_in_a_guide(&doc.path);
    !is_for_readers && lists.iter().any(|it| places::is_in(&doc.path, it))
}

/// Whether a test may use it. A doc directly among the tests is about them, and `spec/` may hold a specification.
pub fn may_be_a_fixture(doc: &Doc) -> bool {
    may_be_data(doc) && doc.path.starts_with("test") && is_below_the_tests(doc.directory())
}

fn is_below_the_tests(path: &str) -> bool {
    path.split_once('/').is_some_and(|(top, _)| vocabulary::TEST_WORDS.contains(top))
}

/// Whether a file is read as Markdown, as an agent's files are whatever their names.
pub fn is_a_doc(path: &str, config: &Config) -> bool {
    is_markdown(path) || hosts::is_a_plain_rule_file(path) || config.docs.agent.names(path)
}

fn doc_files<'s>(snapshot: &'s Snapshot, config: &Config) -> impl Iterator<Item = &'s str> {
    let docs = snapshot.files_below("").filter(|(path, entry)| is_a_doc(path, config) && entry.kind.is_file());
    docs.map(|(path, _)| path)
}

fn linked_for_agents(snapshot: &Snapshot, config: &Config) -> BTreeSet<String> {
    let links = snapshot.links().iter().filter(|path| is_a_doc(path, config) && is_for_agents(path, config));
    links.filter_map(|path| snapshot.file_at(path)).collect()
}

/// `None` for a doc that may be ordinary, or a record.
fn by_name_and_place(path: &str, config: &Config) -> Option<Classification> {
    if let Some(configured) = by_config(path, config) {
        Some(configured)
    } else if is_foreign(path) {
        Some(left_out(&FOREIGN))
    } else if is_archived(path) {
        Some(left_out(&ARCHIVED))
    } else if !places::is_agent_doc(path) {
        None
    } else if places::is_in_a_scaffold(path) && !path.starts_with('.') {
        // A template below `.claude/` and the like is still this repository's own.
        Some(checked_as(DocKind::Other, &SCAFFOLD))
    } else {
        Some(checked_as(DocKind::Agent, &LOADED_BY_AGENTS))
    }
}

fn by_config(path: &str, config: &Config) -> Option<Classification> {
    if config.exclude.matches(path) {
        Some(left_out(&EXCLUDED))
    } else if config.docs.records.matches(path) {
        Some(left_out(&CONFIGURED))
    } else if config.docs.agent.matches(path) {
        Some(checked_as(DocKind::Agent, &CONFIGURED))
    } else if config.docs.other.matches(path) {
        Some(checked_as(DocKind::Other, &CONFIGURED))
    } else {
        None
    }
}

fn checked_as(kind: DocKind, reason: &'static Reason) -> Classification {
    Classification { kind: Some(kind), reason }
}

fn left_out(reason: &'static Reason) -> Classification {
    Classification { kind: None, reason }
}
