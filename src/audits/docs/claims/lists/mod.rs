//! Lists, tables and trees that had every entry of a folder, or every member of a workspace, and now lack one.

mod folder;
mod listing;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use self::folder::{
    FolderComparison, FolderSearch, entries_of, is_a_member, is_seldom_listed, makes_a_member, sort_of,
};
use self::listing::{FEWEST_ENTRIES, FolderListing, ListLayout, listings_in};
use super::declarations::Declarations;
use super::last_held::{HeldUntil, LastHeld};
use super::{
    Affected, Claim, ClaimKind, Decision, NEGATED, READERS_OWN, Resolution, ResolutionOf, Silence, UNPROVEN,
    Unresolved, cited_text,
};
use crate::audits::docs::life::Moment;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, classify};
use crate::base::repo_path;
use crate::finding::{CitedTarget, Finding, Fix, Reason, Rule, Safety, Severity};
use crate::formats::Span;
use crate::git::TouchKind;
use crate::snapshot::{Base, Change};

pub static INCOMPLETE_LIST: Rule = Rule {
    id: "docs/incomplete-list",
    severity: Severity::Low,
    summary: "A list had every entry of a folder or a workspace, and now lacks one.",
    explanation: "\
Reads lists, tables, directory trees and runs of code spans with three names or more. One is reported only if, since it was written, its \
names were exactly the entries of a folder or the members of a workspace, and another of the same sort has come. A reader takes such a \
list for the whole.

Hidden files, tests and shared helpers need not be listed. A list that says it is a selection, with \"such as\", \"key\" or an ellipsis, \
is left alone.

Add the entry. The unsafe fix adds its name, and leaves the description to you.",
    example: "- `packages/api`\n- `packages/cli`\n- `packages/web`    (after `packages/jobs` was added)",
    ..Rule::DEFAULTS
};

static A_SELECTION: Reason = Reason::new("a-selection", "the words around the list say that it is not the whole");
static NEVER_COMPLETE: Reason =
    Reason::new("never-complete", "it has not had exactly its folder's entries since it was written");
static ACCOUNTED_FOR: Reason = Reason::new(
    "accounted-for",
    "the doc names the other entries elsewhere, or they may be the new names of listed ones",
);

/// A list that lacks this many times more entries than it has is taken for a selection, with no look at history.
const MOST_UNLISTED_PER_ENTRY: usize = 4;
/// How many of the entries that a list lacks are named in the message.
const MOST_NAMED: usize = 5;

pub struct FolderLists<'a> {
    view: View<'a>,
    declarations: Declarations<'a>,
}

/// The folders whose entries a list has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedFolders(Vec<String>);

impl fmt::Display for ListedFolders {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |folder: &String| if folder.is_empty() { "the root".to_owned() } else { format!("`{folder}`") };
        write!(formatter, "every entry of {}", self.0.iter().map(name).collect::<Vec<_>>().join(" and "))
    }
}

#[derive(PartialEq)]
pub struct UnlistedEntries {
    folders: ListedFolders,
    /// Those that the doc does not name anywhere.
    paths: Vec<String>,
    /// Of the list's own entries.
    listed: Vec<String>,
}

impl<'a> ClaimKind<'a> for FolderLists<'a> {
    const NAME: &'static str = "list";
    const RULES: &'static [&'static Rule] = &[&INCOMPLETE_LIST];

    type At<'b> = FolderLists<'b>;
    type Claim = FolderListing;
    type Referent = ListedFolders;
    type Problem = UnlistedEntries;

    fn new(view: View<'a>) -> Self {
        Self { declarations: Declarations::new(view.cx), view }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let mut affected = Affected::by_moved_files();
        let mut seen = BTreeSet::new();
        for entry in self.new_entries(&base.change) {
            if seen.insert((repo_path::parent(entry), sort_of(self.view.cx.snapshot, entry))) {
                for sibling in self.telling_siblings(entry, &base.change) {
                    affected.add_file_name(stem_of(&sibling), "");
                }
            }
        }
        affected
    }

    fn cited_text(doc: &Doc) -> Option<String> {
        let listings = doc.derived(listings_in);
        let names = listings.iter().flat_map(|listing| listing.entries.iter().chain(&listing.parent));
        Some(cited_text::of_parts(names.map(|name| doc.at(name))))
    }

    fn extract(&self, doc: &Doc, _unchecked: &mut Vec<String>) -> Vec<FolderListing> {
        let mut listings = doc.derived(listings_in).to_vec();
        listings.retain(|listing| self.compare(doc, &doc.path, listing).is_some());
        listings
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, listings: &[FolderListing]) -> Vec<ResolutionOf<'a, Self>> {
        listings.iter().map(|listing| self.resolve_one(doc, doc_path, listing)).collect()
    }

    /// Entries are mostly added at the end, so the first one has the life of the list.
    fn life_span(_doc: &Doc, listing: &FolderListing) -> Span {
        listing.first()
    }

    fn target(_: &FolderListing, ListedFolders(folders): &ListedFolders) -> Option<CitedTarget> {
        folders.first().cloned().map(CitedTarget::Path)
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        self.incomplete_list(unresolved).into()
    }
}

impl FolderListing {
    fn first(&self) -> Span {
        self.entries.first().cloned().unwrap_or_default()
    }

    fn last(&self) -> Span {
        self.entries.last().cloned().unwrap_or_default()
    }
}

impl Claim for FolderListing {
    fn span(&self) -> Span {
        self.first()
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        (self.is_partial, self.entries.len()) == (other.is_partial, other.entries.len())
    }
}

impl<'a> FolderLists<'a> {
    /// The files and directories that a change adds to a folder which was there, and the packages that it makes.
    fn new_entries<'c>(&self, change: &'c Change) -> Vec<&'c str> {
        let snapshot = self.view.cx.snapshot;
        let is_new = |directory: &&str| {
            let (changed, count) = (change.files_below(directory), snapshot.files_below(directory).len());
            !directory.is_empty() && count == changed.len() && changed.iter().all(|file| file.is_addition())
        };
        let mut entries: Vec<&str> = Vec::new();
        for path in change.files().iter().filter(|file| file.is_addition()).map(|file| file.path.as_str()) {
            if entries.last().is_some_and(|last| repo_path::is_within(path, last)) {
                continue;
            }
            let new_directory = repo_path::ancestors(path).take_while(is_new).last();
            if new_directory.is_none() && makes_a_member(path) && path.contains('/') {
                entries.push(repo_path::parent(path));
            }
            entries.push(new_directory.unwrap_or(path));
        }
        entries.retain(|entry| !is_seldom_listed(entry));
        entries
    }

    /// A list that was complete has each older entry of the same sort. The longest names are in the fewest other docs.
    fn telling_siblings(&self, entry: &str, change: &Change) -> Vec<String> {
        let snapshot = self.view.cx.snapshot;
        let mut siblings = entries_of(snapshot, repo_path::parent(entry));
        siblings.retain(|it| it != entry && sort_of(snapshot, it) == sort_of(snapshot, entry) && !is_seldom_listed(it));
        siblings.sort_by_cached_key(|it| (change.touches(it), !is_a_member(snapshot, it), Reverse(it.len())));
        siblings.truncate(FEWEST_ENTRIES);
        siblings
    }

    fn compare(&self, doc: &Doc, doc_path: &str, listing: &FolderListing) -> Option<FolderComparison> {
        FolderSearch { paths: &self.view.paths, declarations: &self.declarations, doc, doc_path, listing }.compare()
    }

    fn resolve_one(&self, doc: &Doc, doc_path: &str, listing: &FolderListing) -> ResolutionOf<'a, Self> {
        let Some(FolderComparison { folders, listed, mut unlisted }) = self.compare(doc, doc_path, listing) else {
            return Resolution::Unknown(&UNPROVEN);
        };
        let gone = listing.entries.len().saturating_sub(listed.len());
        if unlisted.is_empty() && gone == 0 {
            return Resolution::Holds(ListedFolders(folders));
        }
        if unlisted.len() > MOST_UNLISTED_PER_ENTRY * listed.len() {
            return Resolution::Unknown(&NEVER_COMPLETE);
        }
        let named_elsewhere = unlisted.extract_if(.., |path| has_word(doc.source(), stem_of(path))).count();
        // Then it is one part of an index that is sorted by subject.
        let is_one_of_several = named_elsewhere > 0 && listing.layout == ListLayout::Links;
        if unlisted.len() <= gone || is_one_of_several {
            return Resolution::Unknown(&ACCOUNTED_FOR);
        }
        Resolution::Fails(UnlistedEntries { folders: ListedFolders(folders), paths: unlisted, listed })
    }

    fn incomplete_list(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Result<Finding, Silence> {
        let (doc, listing, unlisted) = (unresolved.doc, unresolved.claim, unresolved.problem);
        if listing.is_partial {
            return Err(&A_SELECTION);
        }
        if unresolved.mention() == Mention::Negated {
            return Err(&NEGATED);
        }
        let published = self.view.classifier.published_folder(&doc.path);
        if published.is_some_and(|own| !unlisted.folders.0.iter().all(|folder| repo_path::is_within(folder, own))) {
            return Err(&READERS_OWN);
        }
        // A project often has the hidden folder that its tool keeps in every user's project.
        let is_a_tools_folder = unlisted.folders.0.iter().any(|folder| folder.starts_with('.'));
        if is_a_tools_folder && !classify::is_memory_file(&doc.path) && !classify::is_readme(&doc.path) {
            return Err(&READERS_OWN);
        }
        let held = self.last_held(unresolved).ok_or(&NEVER_COMPLETE)?;
        let mut names: Vec<_> = unlisted.paths.iter().map(|path| format!("`{}`", repo_path::file_name(path))).collect();
        if names.len() > MOST_NAMED {
            let others = names.split_off(MOST_NAMED).len();
            names.push(format!("and {others} more"));
        }
        let (first, last) = (doc.at(&listing.first()), doc.at(&listing.last()));
        let then = match held.until {
            HeldUntil::Unknown => "when it was written".to_owned(),
            until => format!("until one was added{until}"),
        };
        let message =
            format!("the list from `{first}` to `{last}` lacks {}: it had {} {then}", names.join(", "), held.referent);
        Ok(Finding::new(&INCOMPLETE_LIST, doc.location(&listing.first()), first, message)
            .with_label("no longer complete")
            .with_fix(add_entries(doc, listing, unlisted))
            .caused_by_all(unlisted.paths.iter().map(String::as_str)))
    }

    fn last_held(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Option<LastHeld<ListedFolders>> {
        let (life, past, unlisted) = (unresolved.evidence.life, self.view.cx.past, unresolved.problem);
        let held_at = |moment: &Moment| {
            // This is much quicker than listing the commit.
            if unlisted.paths.iter().any(|path| past.had_path(moment.commit, path)) {
                return None;
            }
            let then = unresolved.evidence.referent_at(moment)?;
            if then == unlisted.folders { Some(then) } else { None }
        };
        LastHeld::in_a_base(life, held_at).or_else(|| {
            let birth = life.birth()?;
            let period = past.history()?.back_to(Some(birth.commit));
            let touches = unlisted.paths.iter().flat_map(|path| period.touches(path).chain(period.touches_below(path)));
            let additions =
                touches.filter(|touch| touch.kind == TouchKind::Added && touch.commit.is_after(&birth.commit));
            let additions: BTreeSet<_> = additions.map(|touch| *touch.commit).collect();
            // The latest matters where an entry went and came back. There is none if it is not yet committed.
            let suspects = additions.first().into_iter().chain(additions.last()).copied().collect();
            LastHeld::in_history(life, birth, suspects, held_at)
        })
    }
}

/// A file's or a directory's name, up to its first dot.
fn stem_of(path: &str) -> &str {
    repo_path::file_name(path).split('.').next().unwrap_or_default()
}

fn has_word(text: &str, word: &str) -> bool {
    let is_in_a_word = |character: char| character.is_alphanumeric() || character == '_';
    memchr::memmem::find_iter(text.as_bytes(), word).any(|at| {
        word.is_empty() || !text[..at].ends_with(is_in_a_word) && !text[at + word.len()..].starts_with(is_in_a_word)
    })
}

/// Writes each new name as the last entry but one is written, and puts it before the last. So a tree keeps its corner.
fn add_entries(doc: &Doc, listing: &FolderListing, unlisted: &UnlistedEntries) -> Option<Fix> {
    let [.., model, last] = &listing.entries[..] else { return None };
    let (source, written) = (doc.source(), doc.at(model));
    let model_path = unlisted.listed.iter().find(|path| stem_of(path) == stem_of(written.trim_end_matches('/')))?;
    let spell = |path: &String| {
        let start = &written[..written.rfind(stem_of(model_path))?];
        let is_a_bare_stem = written.ends_with(stem_of(model_path)) && repo_path::extension(model_path).is_some();
        let name = if is_a_bare_stem { stem_of(path) } else { repo_path::file_name(path) };
        let slash = if written.ends_with('/') && !name.contains('.') { "/" } else { "" };
        let is_beside_it = repo_path::parent(path) == repo_path::parent(model_path);
        if is_beside_it { Some(format!("{start}{name}{slash}")) } else { None }
    };
    let names: Vec<_> = unlisted.paths.iter().map(spell).collect::<Option<_>>()?;
    let markup_after = &source[model.end..];
    let closing = &markup_after[..markup_after.len() - markup_after.trim_start_matches(['`', '*']).len()];
    let line_start = |span: &Span| source[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let (at, text): (usize, String) = match listing.layout {
        ListLayout::Links => return None,
        ListLayout::Enumeration => {
            (model.end + closing.len(), names.iter().map(|name| format!(", {closing}{name}{closing}")).collect())
        }
        ListLayout::Lines => {
            let opening = &source[line_start(model)..model.start];
            let rest_of_line = markup_after.lines().next().unwrap_or_default();
            let cells = " |".repeat(if opening.contains('|') { rest_of_line.matches('|').count() } else { 0 });
            let newline = doc.text.newline();
            (line_start(last), names.iter().map(|name| format!("{opening}{name}{closing}{cells}{newline}")).collect())
        }
    };
    Some(Fix::replace(Safety::Unsafe, format!("add `{}`", names.join("`, `")), &doc.path, at..at, text))
}
