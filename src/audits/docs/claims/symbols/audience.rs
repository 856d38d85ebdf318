//! Whom a doc speaks to. A citation of the reader's code, or of how things used to be, is no claim.

use super::citations;
use super::lookup::Suspect;
use super::proof::Proof;
use crate::audits::docs::Doc;
use crate::audits::docs::claims::past_tense::AroundRemoval;
use crate::audits::docs::claims::{READERS_OWN, Silence};
use crate::audits::docs::classify::{self, Classifier};
use crate::audits::docs::view::View;
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::languages::manifest_names;
use crate::formats::languages::outline::Definition;
use crate::formats::languages::place::WordPlace;
use crate::formats::languages::signature::{self, Fit};
use crate::formats::languages::words::{count_parts, is_compound, words};
use crate::formats::markdown::{BlockKind, InlineKind};
use crate::git::ObjectId;
use crate::snapshot::Located;

static NAMES_ITS_SUCCESSOR: Reason =
    Reason::new("names-its-successor", "the same block has the new name or signature, so it tells of the change");

static PACKAGE_LEFT: Reason =
    Reason::new("package-left", "its whole package has gone, and may live on in another repository");

static IMPORTED_ANEW: Reason = Reason::new(
    "imported-anew",
    "the change that removed it also rewrote the sample's import of it, so it now comes from somewhere else",
);

/// Many projects have a `create_user`. Few share a name of this many words.
pub const PARTS_OF_A_PARTICULAR_NAME: usize = 3;

/// The code in a published doc is the reader's, unless it meant a definition that comes with the doc, or
/// one of this project's that no other would have.
pub(super) fn is_not_the_readers(
    classifier: &Classifier,
    suspect: &Suspect,
    proof: Option<&Proof>,
) -> Result<(), Silence> {
    let Some(folder) = classifier.published_folder(&suspect.doc.path) else { return Ok(()) };
    let Some(Proof { earlier, .. }) = proof else { return Err(&READERS_OWN) };
    let name = &earlier.definition.name;
    let comes_with_the_doc = repo_path::is_within(&earlier.path, folder) && (!folder.is_empty() || is_compound(name));
    let parts: usize = suspect.symbol().names().map(count_parts).sum();
    let is_particular = parts >= PARTS_OF_A_PARTICULAR_NAME && classifier.published_folder(&earlier.path).is_none();
    if comes_with_the_doc || is_particular { Ok(()) } else { Err(&READERS_OWN) }
}

/// A guide often goes on describing a package that has moved to a repository of its own.
///
/// `path` held the definition in `commit`.
pub fn did_not_leave_with_its_package(view: &View, doc: &Doc, commit: ObjectId, path: &str) -> Result<(), Silence> {
    if view.cx.snapshot.locate(path) == Located::Elsewhere {
        return Err(&PACKAGE_LEFT);
    }
    if doc.is_for_agents() || !classify::is_in_a_guide(&doc.path) || classify::is_for_contributors(&doc.path) {
        return Ok(());
    }
    let mut gone = repo_path::ancestors(path).take_while(|above| !view.cx.snapshot.is_directory(above));
    let was_a_package = |directory: &str| {
        manifest_names().any(|name| view.cx.past.had_path(commit, &repo_path::child(directory, name)))
    };
    if gone.any(was_a_package) { Err(&PACKAGE_LEFT) } else { Ok(()) }
}

/// Whoever removes code and at once changes what a sample imports has pointed that sample at the code's new home.
///
/// `offset` is where the doc has the name. `removal` is `None` for the change being checked.
pub fn is_not_imported_anew(view: &View, doc: &Doc, offset: usize, removal: Option<ObjectId>) -> Result<(), Silence> {
    let Some(block) = doc.block_at(offset).filter(|block| matches!(block.kind, BlockKind::Code { .. })) else {
        return Ok(());
    };
    let Some(AroundRemoval { before, after }) = AroundRemoval::read(view, doc, removal) else { return Ok(()) };
    let after = after.as_deref().unwrap_or(doc).source();
    // A call's arguments go with its function, so the whole line counts.
    let line_start = doc.source()[..offset].rfind('\n').map_or(0, |end| end + 1);
    let statement = doc.source()[line_start..].lines().next().unwrap_or_default();
    let imports_a_name_of_it = |line: &&str| {
        let is_an_import = ["from ", "import ", "use "].iter().any(|keyword| line.starts_with(keyword));
        is_an_import && words(line).filter(|word| is_compound(word)).any(|word| words(statement).any(|it| it == word))
    };
    let mut imports = doc.at(&block.span).lines().map(str::trim).filter(imports_a_name_of_it);
    if imports.any(|line| after.contains(line) && !before.source().contains(line)) {
        Err(&IMPORTED_ANEW)
    } else {
        Ok(())
    }
}

/// `offset` is where the doc has the old name.
pub fn does_not_name_the_successor(doc: &Doc, offset: usize, new_name: &str) -> Result<(), Silence> {
    let Some(block) = doc.block_at(offset) else { return Ok(()) };
    // In running text, a name of one word is only English.
    let mut inlines = block.inlines.iter().filter(|inline| inline.kind == InlineKind::Code || is_compound(new_name));
    let names_it = inlines.any(|inline| WordPlace::find_all(doc.at(&inline.span), new_name).next().is_some());
    if names_it { Err(&NAMES_ITS_SUCCESSOR) } else { Ok(()) }
}

/// Sample code may well call a function twice, so only prose tells a history in this way.
pub(super) fn does_not_give_the_live_signature(suspect: &Suspect, live: &Definition) -> Result<(), Silence> {
    let Some(block) = suspect.doc.block_at(suspect.claim.citation.span.start) else { return Ok(()) };
    if matches!(block.kind, BlockKind::Code { .. }) {
        return Ok(());
    }
    let (others, _) = citations::in_block(suspect.doc, block);
    let mut with_a_list = others.iter().map(|other| &other.symbol).filter(|other| other.list.is_some());
    let gives_it = with_a_list.any(|other| other.name == live.name && signature::fit(other, live) == Fit::Everything);
    if gives_it { Err(&NAMES_ITS_SUCCESSOR) } else { Ok(()) }
}
