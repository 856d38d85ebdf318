//! The seam between the docs audit's driver and the kinds of claim.
//!
//! The driver lists, reads and filters docs, and compares with the base. A kind says what its claims
//! are, which changes could affect one, what one refers to, and what to do about one that fails.

pub mod anchors;
mod cited_text;
mod confidence;
mod declarations;
pub mod dependencies;
mod evidence;
pub mod imports;
mod last_held;
pub mod lines;
pub mod links;
pub mod lists;
pub mod names;
pub mod new_dependencies;
mod past_tense;
pub mod paths;
mod renaming;
mod resolution;
pub mod symbols;
pub mod targets;
pub mod tasks;
pub mod versions;

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::evidence::{EarlierReferents, Evidence};
pub use self::resolution::Resolution;
use super::Doc;
use super::edits::{self, Versions};
use super::mention::Mention;
use super::sites::{self, route_declarations};
use super::view::View;
use crate::base::repo_path;
use crate::base::text::Text;
pub use crate::finding::Decision;
use crate::finding::{CitedTarget, Finding, Reason, Rule};
use crate::formats::Span;
use crate::formats::markdown::is_markdown;
use crate::git::{self, ObjectId};
use crate::snapshot::{Base, Change, FileChange};

/// What a step of a decision gives when the claim is not to be reported.
pub type Silence = &'static Reason;

pub static NEGATED: Reason =
    Reason::new("negated", "the doc forbids it, calls it past, planned or optional, or puts it in another repository");
pub static AN_OUTPUT: Reason = Reason::new("output", "the doc says that the reader or a program makes it");
pub static AN_EXAMPLE: Reason = Reason::new("example", "the doc gives it as an example");
pub static READERS_OWN: Reason =
    Reason::new("readers-own", "the doc is published for other projects, and this name is not particular to this one");
pub static UNPROVEN: Reason = Reason::new(
    "unproven",
    "it has not been true here since it was written, and only an agent doc is reported without that proof",
);

/// One kind of claim. The driver makes an instance for the checked snapshot, and one for each earlier
/// snapshot that it needs.
pub trait ClaimKind<'a>: Sized + Send + Sync + 'a {
    /// As `trueup why` shows it.
    const NAME: &'static str;
    const RULES: &'static [&'static Rule];
    /// Whether claims are resolved only once every doc has been read, so that [`Self::prepare`] can
    /// answer them all with one search. Otherwise each doc is checked and dropped as it is read.
    const NEEDS_ALL_CLAIMS: bool = false;

    /// This same type, over a snapshot that is dropped sooner.
    type At<'b>: ClaimKind<'b, Claim = Self::Claim, Referent = Self::Referent>;
    type Claim: Claim;
    /// What a claim that holds refers to. Earlier ones are cached.
    type Referent: Display + Clone + Serialize + DeserializeOwned + Send + Sync;
    /// What is wrong with a claim in one snapshot. Where a base has the same claim with an equal
    /// problem, the driver takes it for an old one and never asks [`Self::decide`].
    type Problem: PartialEq + Send + Sync;

    fn new(view: View<'a>) -> Self;

    /// The docs in which this change could make a claim false. Docs that it edits are always
    /// checked. Whatever is left out here, a hook will miss.
    fn trigger(&mut self, base: &'a Base) -> Affected;

    /// The part of a doc in which the words of [`Affected`] are looked for, which is remembered so that no doc is read
    /// for that. It must follow from the doc alone, and be empty only if the doc can have no claim of this kind.
    /// A kind that gives `None` is checked in every doc once it gives any word.
    fn cited_text(_doc: &Doc) -> Option<String> {
        None
    }

    /// In a check of everything, tells the index of docs what [`Self::trigger`] will ask of this doc.
    fn learn(&self, _doc: &Doc) {}

    /// Narrows the trigger to single claims. Asked only after [`Self::trigger`].
    fn is_affected(&self, _doc: &Doc, _claim: &Self::Claim) -> bool {
        true
    }

    /// The claims in a doc. Adds a sentence to `unchecked` for any part that a limit left out.
    fn extract(&self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<Self::Claim>;

    /// The text by which a claim is known in other versions of its doc. An edit of it starts a new life.
    fn life_span(_doc: &Doc, claim: &Self::Claim) -> Span {
        claim.span()
    }

    /// With [`Self::NEEDS_ALL_CLAIMS`], sees every claim before any is resolved.
    fn prepare(&mut self, _claims: &[(&Doc, &Self::Claim)], _purpose: Purpose) {}

    /// What each of a doc's claims refers to in this snapshot, were the doc at `doc_path`. It reads
    /// no history.
    fn resolve(&self, doc: &Doc, doc_path: &str, claims: &[Self::Claim]) -> Vec<ResolutionOf<'a, Self>>;

    /// What a claim referred to, given how it resolved in an earlier snapshot.
    fn referent(resolution: &ResolutionOf<'a, Self>) -> Option<Self::Referent> {
        resolution.referent().cloned()
    }

    /// Where a referent is, for `trueup refs` and an editor's "go to definition".
    fn target(_claim: &Self::Claim, _referent: &Self::Referent) -> Option<CitedTarget> {
        None
    }

    /// With [`Self::NEEDS_ALL_CLAIMS`], sees the claims that fail, doc by doc, before any is decided.
    /// It may read the past for them all at once. Not asked if none fails.
    fn prepare_decisions(&mut self, _unresolved: &[Unresolved<'_, 'a, Self>]) {}

    /// What to say of a claim that does not hold. Only this step and its preparation read the past.
    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision;

    /// Asked of each claim that holds in a doc which the change moves, since it may now refer to something else.
    fn decide_after_move(&self, _moved: &MovedClaim<'_, Self::Claim, Self::Referent>) -> Option<Finding> {
        None
    }

    /// Sentences on what could not be checked in any doc. Asked last.
    fn unchecked(&self) -> Vec<String> {
        Vec::new()
    }

    /// A sentence on a part of the repository that this kind can never check. A check of a change leaves it unsaid.
    fn unsupported(&self) -> Option<String> {
        None
    }
}

/// Why claims are being resolved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    /// `trueup why` shows every claim, so it is worth finding out what a check has no use for.
    Explain,
}

pub trait Claim: Send + Sync {
    /// Where it stands in its doc.
    fn span(&self) -> Span;

    /// The subject of its finding.
    fn subject<'d>(&'d self, doc: &'d Doc) -> &'d str {
        doc.at(&self.span())
    }

    /// Whether a claim with the same subject, in another version of the doc, asks the same thing.
    fn means_the_same_as(&self, other: &Self) -> bool;
}

pub type ResolutionOf<'a, K> = Resolution<<K as ClaimKind<'a>>::Referent, <K as ClaimKind<'a>>::Problem>;

/// A claim that fails in the checked snapshot.
pub struct Unresolved<'c, 'a, K: ClaimKind<'a>> {
    pub doc: &'c Doc,
    pub claim: &'c K::Claim,
    pub problem: &'c K::Problem,
    pub evidence: Evidence<'c, K::Referent>,
    /// All the doc's claims of this kind, and its position among them.
    pub claims: &'c [K::Claim],
    pub index: usize,
}

/// A claim that holds, in a doc that the change moves.
pub struct MovedClaim<'c, C, R> {
    pub doc: &'c Doc,
    pub claim: &'c C,
    pub referent: &'c R,
    pub evidence: Evidence<'c, R>,
    /// What the doc's claims of this kind refer to now.
    pub all_referents: &'c [&'c R],
}

impl<'a, K: ClaimKind<'a>> Unresolved<'_, 'a, K> {
    pub fn mention(&self) -> Mention {
        Mention::of(self.doc, &self.claim.span())
    }
}

/// The docs that a change could give a new finding of one kind.
#[derive(Default)]
pub struct Affected {
    pub every_doc: bool,
    pub docs: BTreeSet<String>,
    /// Any doc whose [`ClaimKind::cited_text`] holds one of these as a whole word, in any letter case.
    pub words: BTreeSet<String>,
    /// Any doc that could name a file or directory that came or went.
    pub by_moved_files: bool,
}

impl Affected {
    pub fn by_moved_files() -> Self {
        Self { by_moved_files: true, ..Self::default() }
    }

    /// The same, and any doc that could link to a page whose route the change takes away.
    pub fn by_routes(change: &Change) -> Self {
        let mut affected = Self::by_moved_files();
        for file in change.files() {
            let is_in_a_router =
                sites::is_a_page(&file.path) && (file.path.contains("pages/") || file.path.contains("/page."));
            if !is_markdown(&file.path) && !is_in_a_router {
                affected.every_doc |= sites::may_configure_a_site(&file.path);
            } else if file.is_removal() {
                affected.add_page_name(&file.path);
                affected.every_doc |= sites::is_an_index(&file.path) || may_declare_a_route(change, file);
            } else if edits::is_edit(file) {
                let differ =
                    |old: &Text, new: &Text| route_declarations(old.as_str()) != route_declarations(new.as_str());
                affected.every_doc |= Versions::of(change, file).may_differ(differ);
            }
        }
        affected
    }

    /// Adds the docs that could link to this page by its path or by its route.
    pub fn add_page_name(&mut self, path: &str) {
        self.add_file_name(path, "");
        self.add_file_name(sites::page_name(path), "");
        if sites::is_an_index(path) {
            self.words.extend(["/#", ".#", "index"].map(str::to_owned));
        }
    }

    /// Adds the docs that hold this file's name, followed by `suffix`.
    pub fn add_file_name(&mut self, path: &str, suffix: &str) {
        let name = repo_path::file_name(path);
        if !name.chars().all(is_written_as_is) {
            self.every_doc = true;
        } else if !name.is_empty() {
            self.words.insert(format!("{name}{suffix}"));
        }
    }
}

/// Whether the old version of a page may have had a route that its name does not show.
fn may_declare_a_route(change: &Change, file: &FileChange) -> bool {
    let [old, _] = change.contents(file);
    old.map_or(true, |old| !route_declarations(Text::decode(old).as_str()).is_empty())
}

/// How a message names the commit that did something. `None` is the change being checked.
pub fn when(commit: Option<ObjectId>) -> String {
    commit.map_or_else(|| "by this change".to_owned(), |commit| format!("in {}", git::short(commit)))
}

/// A doc may escape or encode any other character of a name, so that a search would miss it.
pub fn is_written_as_is(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '-' | '_')
}
