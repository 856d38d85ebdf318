//! Whether a path that does not resolve reads as a claim about this repository, with no history to show it.

use rustc_hash::FxHashMap;

use super::nearby::NearbyDirectories;
use super::{PathMatch, Reading, Resolver, suffix_of};
use crate::audits::docs::references::{PathForm, Reference, shape};
use crate::audits::docs::{Doc, classify, vocabulary};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::markdown::BlockKind;

static AMONG_IGNORED_FILES: Reason =
    Reason::new("among-ignored-files", "it is listed among files that git ignores, and none that it tracks");

impl Resolver<'_> {
    pub(super) fn reads_as_claim(
        &self,
        doc: &Doc,
        reference: &Reference,
        tried: &[Reading],
        nearby: &NearbyDirectories,
    ) -> bool {
        let (written, path) = (reference.path.as_str(), suffix_of(&reference.path));
        if is_planned_spec(doc, path) {
            return false;
        }
        let is_rooted = reference.variable.is_some() || self.starts_in_a_real_directory(path, tried);
        if reference.form == PathForm::Link {
            return self.link_reads_as_claim(written, is_rooted, tried);
        }
        if reference.form == PathForm::Import {
            // `@scope/name/a.css` is a package's file, and `@/lib/a.ts` an alias.
            let is_in_the_repository = (is_rooted && !written.starts_with('/')) || written.starts_with('.');
            let is_a_path = shape::has_known_extension(path) && !shape::is_bare(written);
            return (is_a_path && is_in_the_repository) || path.ends_with(".md");
        }
        // A route, such as `/api/items/`, may well start like a real directory.
        let may_be_a_route = written.starts_with('/') && !shape::has_known_extension(path);
        if may_be_a_route || shape::is_made_up(path) {
            return false;
        }
        if !shape::is_unmistakable(written) {
            let is_a_source_folder = reference.form == PathForm::CodeSpan && is_in_source_tree(path);
            return is_a_source_folder && is_rooted && self.has_a_real_parent(tried);
        }
        let is_a_script = repo_path::extension(path) == Some("sh");
        if reference.form == PathForm::Program {
            return is_rooted || (is_a_script && reference.after_cd.is_none());
        }
        if reference.form == PathForm::Argument {
            // An argument that names a file is more often an example than not.
            return is_rooted && (is_a_script || written.ends_with('/') || reference.after_cd.is_some());
        }
        is_rooted || self.has_a_real_parent_deeper(path) || unrooted_name_reads_as_claim(doc, reference, nearby)
    }

    fn link_reads_as_claim(&self, written: &str, is_rooted: bool, tried: &[Reading]) -> bool {
        let path = suffix_of(written);
        if written.starts_with('/') {
            shape::has_known_extension(path) && (is_rooted || path.ends_with(".md"))
        } else {
            shape::is_unmistakable(written) || (is_rooted && self.has_a_real_parent(tried))
        }
    }

    fn starts_in_a_real_directory(&self, path: &str, tried: &[Reading]) -> bool {
        let Some((first, _)) = path.split_once('/') else { return false };
        tried.iter().any(|reading| self.snapshot.is_directory(&repo_path::child(&reading.base, first)))
    }

    fn has_a_real_parent(&self, tried: &[Reading]) -> bool {
        let mut parents = tried.iter().map(|reading| repo_path::parent(&reading.path));
        parents.any(|parent| !parent.is_empty() && self.snapshot.is_directory(parent))
    }

    /// As for `service/billing/Tax.java`, where only `src/main/java/acme/service/billing` exists.
    fn has_a_real_parent_deeper(&self, path: &str) -> bool {
        let parent = repo_path::parent(path);
        let is_own = |directory: &str| !classify::is_foreign(&repo_path::child(directory, "_"));
        parent.contains('/') && !shape::is_common(parent) && self.names().ending_with(parent).any(is_own)
    }
}

/// For a path none of whose directories is real.
fn unrooted_name_reads_as_claim(doc: &Doc, reference: &Reference, nearby: &NearbyDirectories) -> bool {
    let path = suffix_of(&reference.path);
    if shape::is_common(path) || !shape::has_known_extension(path) {
        return false;
    }
    let is_code = reference.form == PathForm::CodeSpan;
    if is_code && reference.path.starts_with("./") {
        // Those are more often an import in sample code.
        return !matches!(repo_path::extension(path), Some("js" | "ts" | "json"));
    }
    let is_listed_under_a_directory = is_code && nearby.owner().is_some() && shape::is_bare(path);
    is_listed_under_a_directory || is_pointed_to(doc, reference)
}

/// With no extension or slash to end it, `docs/setup` may be a branch and `tools/list` a method.
fn is_in_source_tree(path: &str) -> bool {
    let top = path.split('/').next().unwrap_or_default();
    vocabulary::SOURCE_DIRECTORIES.contains(top) && !repo_path::file_name(path).contains('.')
}

/// A subsystem map names each spec before it is written; the `context` audit reports those.
fn is_planned_spec(doc: &Doc, path: &str) -> bool {
    doc.path.starts_with(".claude/context/") && path.trim_start_matches(".claude/context/").starts_with("specs/")
}

/// As in "see QUICKSTART.md" and "see README.md and QUICKSTART.md".
fn is_pointed_to(doc: &Doc, reference: &Reference) -> bool {
    let words = doc.source()[..reference.subject.start].rsplit([' ', '`', '*', '(']).take(12);
    let mut words = words.filter(|word| !word.is_empty() && !word.contains('.') && *word != "and");
    reference.path.ends_with(".md") && words.next().is_some_and(|word| word.eq_ignore_ascii_case("see"))
}

/// The paths that open the items of one list, or the rows of one table, are of one kind. Among
/// real files a missing one is a claim; among ignored files it is one more that a program makes.
pub(super) fn infer_from_siblings(doc: &Doc, references: &[Reference], matches: &mut [PathMatch]) {
    for siblings in lists_of_paths(doc, references) {
        let is_real = |index: &&usize| match &matches[**index] {
            PathMatch::Exact(_) => true,
            PathMatch::Approximate { closeness, .. } => {
                closeness.is_unambiguous() || !shape::is_bare(&references[**index].path)
            }
            PathMatch::Unknown(_) | PathMatch::Missing { .. } => false,
        };
        let real = siblings.iter().filter(is_real).count();
        let ignored = siblings.iter().filter(|index| matches!(matches[**index], PathMatch::Unknown(_))).count();
        for index in &siblings {
            let path = &references[*index].path;
            let PathMatch::Missing { is_claim, .. } = &mut matches[*index] else { continue };
            if ignored >= 2 && real == 0 {
                matches[*index] = PathMatch::Unknown(&AMONG_IGNORED_FILES);
            } else if real >= 2 && 2 * real >= siblings.len() {
                *is_claim |= shape::is_unmistakable(path)
                    && !shape::is_made_up(path)
                    && !path.starts_with('/')
                    && !is_planned_spec(doc, path);
            }
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum ListOrTable {
    List { heading: Option<usize>, lead_in: Option<usize> },
    Table { header: usize },
}

/// For each list and table, the positions of the references that open its items or rows.
fn lists_of_paths(doc: &Doc, references: &[Reference]) -> Vec<Vec<usize>> {
    let mut lists = FxHashMap::<_, Vec<usize>>::default();
    for (index, reference) in references.iter().enumerate() {
        let (PathForm::CodeSpan | PathForm::Prose, Some(block)) = (reference.form, reference.block) else { continue };
        let block = &doc.markdown.blocks[block];
        let list = match block.kind {
            BlockKind::Item => ListOrTable::List { heading: block.heading, lead_in: block.lead_in },
            BlockKind::Row { header, .. } => ListOrTable::Table { header },
            _ => continue,
        };
        if block.inlines.first().is_some_and(|first| first.span.start == reference.subject.start) {
            lists.entry(list).or_default().push(index);
        }
    }
    lists.into_values().collect()
}
