//! Whether a path that does not resolve reads as a claim about this repository, with no history.

use rustc_hash::FxHashMap;

use super::resolve::{Place, Resolver, Standing, ending};
use super::setting::Setting;
use crate::audits::docs::Doc;
use crate::audits::docs::references::{Form, Reference, shape};
use crate::base::repo_path;
use crate::formats::markdown::BlockKind;

impl Resolver<'_> {
    pub(super) fn reads_as_claim(&self, doc: &Doc, reference: &Reference, places: &[Place], setting: &Setting) -> bool {
        let (written, path) = (reference.path.as_str(), ending(&reference.path));
        let first = path.split('/').next().unwrap_or_default();
        let starts_in_a_real_directory =
            |place: &Place| !shape::is_bare(path) && self.snapshot.is_directory(&repo_path::child(&place.base, first));
        let has_real_parent = |place: &Place| {
            !repo_path::parent(&place.path).is_empty() && self.snapshot.is_directory(repo_path::parent(&place.path))
        };
        let is_rooted = reference.origin.is_some() || places.iter().any(starts_in_a_real_directory);
        let is_script = repo_path::extension(path) == Some("sh");
        match reference.form {
            _ if is_planned_spec(doc, path) => false,
            Form::Link if written.starts_with('/') => {
                shape::has_known_extension(path) && (is_rooted || path.ends_with(".md"))
            }
            Form::Link => shape::is_unmistakable(written) || (is_rooted && places.iter().any(has_real_parent)),
            Form::Import => shape::has_known_extension(path) && (!shape::is_bare(written) || path.ends_with(".md")),
            _ if shape::is_made_up(path) => false,
            // A route, such as `/api/items/`, may well start like a real directory.
            _ if written.starts_with('/') && !shape::has_known_extension(path) => false,
            _ if !shape::is_unmistakable(written) => {
                reference.form == Form::CodeSpan
                    && is_in_source_tree(path)
                    && is_rooted
                    && places.iter().any(has_real_parent)
            }
            Form::Program => is_rooted || (is_script && reference.after_cd.is_none()),
            // An argument that names a file is more often an example than not.
            Form::Argument => is_rooted && (is_script || written.ends_with('/') || reference.after_cd.is_some()),
            _ if is_rooted || self.has_a_real_parent_deeper(path) => true,
            _ if shape::is_common(path) || !shape::has_known_extension(path) => false,
            Form::CodeSpan if written.starts_with("./") => {
                !matches!(repo_path::extension(path), Some("js" | "ts" | "json"))
            }
            Form::CodeSpan if setting.owner().is_some() && shape::is_bare(path) => true,
            _ => is_pointed_to(doc, reference),
        }
    }

    /// As for `service/billing/Tax.java`, where only `src/main/java/acme/service/billing` exists.
    fn has_a_real_parent_deeper(&self, path: &str) -> bool {
        let parent = repo_path::parent(path);
        let is_own = |directory: &str| !crate::audits::docs::kinds::is_foreign(&repo_path::child(directory, "_"));
        parent.contains('/') && !shape::is_common(parent) && self.names().ending_with(parent).any(is_own)
    }
}

/// With no extension or slash to end it, `docs/setup` may be a branch and `tools/list` a method.
fn is_in_source_tree(path: &str) -> bool {
    let top = path.split('/').next().unwrap_or_default();
    ["src", "lib", "packages", "apps", "crates", "internal", "cmd", "pkg"].contains(&top)
        && !repo_path::file_name(path).contains('.')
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
pub(super) fn judge_by_company(doc: &Doc, references: &[Reference], standings: &mut [Standing]) {
    let mut lists = FxHashMap::<_, Vec<usize>>::default();
    for (index, reference) in
        references.iter().enumerate().filter(|(_, reference)| matches!(reference.form, Form::CodeSpan | Form::Prose))
    {
        let Some(block) = reference.block.map(|block| &doc.markdown.blocks[block]) else { continue };
        let list = match block.kind {
            BlockKind::Item => (block.heading, block.lead_in),
            BlockKind::Row { header, .. } => (None, Some(header)),
            _ => continue,
        };
        if block.inlines.first().is_some_and(|first| first.span.start == reference.subject.start) {
            lists.entry(list).or_default().push(index);
        }
    }
    for items in lists.into_values() {
        let is_real = |index: &&usize| match &standings[**index] {
            Standing::Loose { is_unique, .. } => *is_unique || !shape::is_bare(&references[**index].path),
            standing => matches!(standing, Standing::Exact(_)),
        };
        let real = items.iter().filter(is_real).count();
        let ignored = items.iter().filter(|index| standings[**index] == Standing::Unknowable).count();
        for index in &items {
            let path = &references[*index].path;
            let Standing::Missing { is_claim, .. } = &mut standings[*index] else { continue };
            if ignored >= 2 && real == 0 {
                standings[*index] = Standing::Unknowable;
            } else if real >= 2 && 2 * real >= items.len() {
                *is_claim |= shape::is_unmistakable(path)
                    && !shape::is_made_up(path)
                    && !path.starts_with('/')
                    && !is_planned_spec(doc, path);
            }
        }
    }
}
