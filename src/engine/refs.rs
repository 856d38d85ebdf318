//! Finding the passages of docs that cite a file, a name, or what a change touched.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Run;
use crate::audits::docs::{self, CitationRequest};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::finding::{CitedTarget, CitingPassage, CitingPassages, DocCitation, Location, Specificity};
use crate::formats::Span;
use crate::formats::glob::Glob;
use crate::formats::languages::is_code;
use crate::formats::languages::words::{is_compound, words};
use crate::formats::parts::{FilePart, FileParts};
use crate::snapshot::{Base, Change, Snapshot};

pub enum RefsQuery {
    /// A file or directory, with all that is defined in it.
    Path(String),
    /// A function, type, task or the like, wherever it is defined.
    Name(String),
    /// What differs from the run's first base.
    Change,
}

impl RefsQuery {
    /// A path if the snapshot has one of this name, and otherwise a name.
    pub fn of_argument(argument: &str, snapshot: &Snapshot) -> Result<Self> {
        let path = snapshot.repo().path_from_argument(Path::new(argument))?;
        if snapshot.contains(&path) {
            return Ok(Self::Path(snapshot.file_at(&path).unwrap_or(path)));
        }
        anyhow::ensure!(
            !argument.contains('/'),
            "there is no `{argument}` in this repository; `trueup check` reports the docs that still cite a removed file"
        );
        Ok(Self::Name(argument.trim_end_matches("()").to_owned()))
    }
}

/// Lower is more specific. Among directories the deepest comes first, and among changed definitions the shortest.
type Rank = (Specificity, usize);

impl Run<'_> {
    /// The citations that hold or touch one place in a doc.
    pub fn citations_at(&self, doc: &str, offset: usize) -> Vec<DocCitation> {
        let places = |_: &str, claim: &Span| (claim.start..=claim.end).contains(&offset);
        let snapshot = &self.scope.snapshot;
        let request = CitationRequest { docs: &|path| path == doc, places: &places, names: &|_| true, snapshot };
        docs::citations(&self.context(), request)
    }

    /// Searches the docs that `docs` accepts. The most specific passage comes first.
    pub fn refs(&self, query: &RefsQuery, docs: &(dyn Fn(&str) -> bool + Sync)) -> CitingPassages {
        let snapshot = &self.scope.snapshot;
        let request = CitationRequest { docs, places: &|_, _| true, names: &|_| true, snapshot };
        let ranked = match (query, self.bases().first()) {
            (RefsQuery::Path(path), _) => self.citing_path(path, request),
            (RefsQuery::Name(name), _) => self.citing_name(name, request),
            (RefsQuery::Change, Some(base)) if !base.change.files().is_empty() => self.citing_change(base, request),
            (RefsQuery::Change, _) => Vec::new(),
        };
        CitingPassages {
            passages: into_passages(ranked),
            unchecked: Vec::from_iter(snapshot.read_log().take_reasons()),
        }
    }

    fn citing_path(&self, given: &str, request: CitationRequest) -> Vec<(Rank, DocCitation)> {
        let snapshot = &self.scope.snapshot;
        let files: Vec<_> = std::iter::once(given).chain(snapshot.files_below(given).map(|(path, _)| path)).collect();
        let code = CodeFiles::read(snapshot, files.iter().copied());
        let names = code.words();
        let citations =
            docs::citations(&self.context(), CitationRequest { names: &|name| names.contains(name), ..request });
        rank_each(citations, |citation| match citation.target.as_ref()? {
            CitedTarget::Part { path, .. } if repo_path::is_within(path, given) => Some((Specificity::Definition, 0)),
            CitedTarget::Name { name, .. } if code.defining(name).next().is_some() => {
                Some((Specificity::Definition, 0))
            }
            CitedTarget::Path(path) if repo_path::is_within(path, given) || repo_path::is_within(given, path) => {
                rank_of_path(path, snapshot.is_directory(path))
            }
            CitedTarget::Glob { directory, pattern } => {
                Glob::new(pattern)?.first_covered(files.iter().copied())?;
                rank_of_path(directory, true)
            }
            CitedTarget::Path(_) | CitedTarget::Part { .. } | CitedTarget::Name { .. } => None,
        })
    }

    fn citing_name(&self, given: &str, request: CitationRequest) -> Vec<(Rank, DocCitation)> {
        let given_words: Vec<_> = words(given).collect();
        let names = |name: &str| given_words.last() == Some(&name);
        let citations = docs::citations(&self.context(), CitationRequest { names: &names, ..request });
        rank_each(citations, |citation| {
            let is_named = match &citation.target {
                Some(CitedTarget::Path(path)) if repo_path::file_name(path) == given => {
                    return rank_of_path(path, self.scope.snapshot.is_directory(path));
                }
                Some(CitedTarget::Path(_) | CitedTarget::Glob { .. }) => return None,
                Some(CitedTarget::Part { part: FilePart::Definition { name, owner }, .. }) => match given_words[..] {
                    [.., given_owner, last] => last == name && owner.as_ref().is_none_or(|owner| owner == given_owner),
                    _ => given == name,
                },
                Some(CitedTarget::Part { part, .. }) => part.name() == given,
                Some(CitedTarget::Name { name, .. }) => name == given,
                None => false,
            };
            if is_named || citation.text == given { Some((Specificity::Definition, 0)) } else { None }
        })
    }

    fn citing_change(&self, base: &Base, request: CitationRequest) -> Vec<(Rank, DocCitation)> {
        let (cx, change) = (self.context(), &base.change);
        let changed = || change.files().iter().map(|file| file.path.as_str());
        let mut versions = [base.snapshot(), cx.snapshot].map(|snapshot| CodeFiles::read(snapshot, changed()));
        let names: FxHashSet<String> = versions.iter().flat_map(CodeFiles::words).map(str::to_owned).collect();
        let request = CitationRequest { names: &|name| names.contains(name), ..request };
        let mut citations = docs::citations(&cx, request);

        // What the change removed can be found only in the base.
        let place = |citation: &DocCitation| (citation.location.path.clone(), citation.location.span.clone());
        let found: FxHashSet<_> = citations.iter().map(place).collect();
        let is_lost = |doc: &str, span: &Span| !found.contains(&(doc.to_owned(), span.clone()));
        citations
            .extend(docs::citations(&cx, CitationRequest { places: &is_lost, snapshot: base.snapshot(), ..request }));

        rank_each(citations, |citation| match citation.target.as_ref()? {
            CitedTarget::Path(path) if change.get(path).is_some() => rank_of_path(path, false),
            CitedTarget::Path(path) if added_or_removed(change, path).next().is_some() => rank_of_path(path, true),
            CitedTarget::Glob { directory, pattern } => {
                Glob::new(pattern)?.first_covered(added_or_removed(change, directory))?;
                rank_of_path(directory, true)
            }
            CitedTarget::Part { path, part } if change.get(path).is_some() => {
                rank_of_edit(&mut versions, base, path, part)
            }
            target @ CitedTarget::Name { name, .. } => {
                let paths: Vec<_> = versions.iter().flat_map(|code| code.defining(name)).map(str::to_owned).collect();
                let part = target.part()?;
                paths.iter().find_map(|path| rank_of_edit(&mut versions, base, path, &part))
            }
            CitedTarget::Path(_) | CitedTarget::Part { .. } => None,
        })
    }
}

/// Some files of one snapshot. It starts with source code, and reads any other file when asked.
struct CodeFiles<'a> {
    snapshot: &'a Snapshot,
    files: BTreeMap<String, FileParts>,
}

impl<'a> CodeFiles<'a> {
    fn read<'p>(snapshot: &'a Snapshot, paths: impl Iterator<Item = &'p str>) -> Self {
        let read = |path: &str| Some((path.to_owned(), FileParts::new(path, snapshot.text(path).ok()?)));
        Self { snapshot, files: paths.filter(|path| is_code(path)).filter_map(read).collect() }
    }

    fn words(&self) -> FxHashSet<&str> {
        self.files.values().flat_map(|file| words(file.text.as_str())).collect()
    }

    /// The files that define a name. One word alone is too easily a coincidence.
    fn defining<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s str> {
        let part = FilePart::Definition { name: name.to_owned(), owner: None };
        let defines = move |file: &FileParts| {
            is_compound(name) && file.text.as_str().contains(name) && !file.locate(&part).is_empty()
        };
        self.files.iter().filter(move |(_, file)| defines(file)).map(|(path, _)| path.as_str())
    }

    /// The text of a part without its white space, which a formatter may change. Empty if it is not there.
    fn content(&mut self, path: &str, part: &FilePart) -> String {
        let read = || FileParts::new(path, self.snapshot.text(path).unwrap_or_else(|_| Text::from("")));
        let file = self.files.entry(path.to_owned()).or_insert_with(read);
        file.locate(part).into_iter().flat_map(|span| file.text.as_str()[span].split_whitespace()).collect()
    }
}

/// An edit leaves what a directory holds as it was.
fn added_or_removed<'c>(change: &'c Change, directory: &str) -> impl Iterator<Item = &'c str> + use<'c> {
    let files = change.files_below(directory).iter();
    files.filter(|file| file.is_addition() || file.is_removal()).map(|file| file.path.as_str())
}

/// `None` if the part is the same in both versions.
fn rank_of_edit([old, new]: &mut [CodeFiles; 2], base: &Base, path: &str, part: &FilePart) -> Option<Rank> {
    let before = old.content(base.change.path_before(path), part);
    let after = new.content(base.change.renamed_to(path).unwrap_or(path), part);
    if before == after { None } else { Some((Specificity::Definition, before.len().max(after.len()))) }
}

/// `None` for the root, which says nothing of any one file.
fn rank_of_path(path: &str, is_directory: bool) -> Option<Rank> {
    if path.is_empty() {
        return None;
    }
    Some(if is_directory {
        (Specificity::Directory, usize::MAX - path.split('/').count())
    } else {
        (Specificity::File, 0)
    })
}

fn rank_each(
    citations: Vec<DocCitation>,
    mut rank: impl FnMut(&DocCitation) -> Option<Rank>,
) -> Vec<(Rank, DocCitation)> {
    citations.into_iter().filter_map(|citation| Some((rank(&citation)?, citation))).collect()
}

/// Among equals, agent docs come first.
fn into_passages(mut ranked: Vec<(Rank, DocCitation)>) -> Vec<CitingPassage> {
    ranked.sort_by_cached_key(|(rank, citation)| (*rank, !citation.is_in_agent_doc, citation.location.clone()));
    let mut passages = Vec::<CitingPassage>::new();
    let mut positions = BTreeMap::<Location, usize>::new();
    for ((specificity, _), citation) in ranked {
        let position = *positions.entry(citation.passage.clone()).or_insert(passages.len());
        match passages.get_mut(position) {
            // A link with a fragment is two claims in one place.
            Some(passage) if passage.citations.iter().any(|other| other.text == citation.text) => {}
            Some(passage) => passage.citations.push(citation),
            None => passages.push(CitingPassage { specificity, citations: vec![citation] }),
        }
    }
    for passage in &mut passages {
        drop_repeated_names(&mut passage.citations);
    }
    passages
}

/// `open_cart()` is both a name and a symbol. Only the symbol says where it is defined, so that one is kept.
fn drop_repeated_names(citations: &mut Vec<DocCitation>) {
    let located_name = |citation: &DocCitation| match &citation.target {
        Some(CitedTarget::Part { part: FilePart::Definition { name, .. }, .. }) => Some(name.clone()),
        _ => None,
    };
    let located: FxHashSet<String> = citations.iter().filter_map(located_name).collect();
    citations.retain(|citation| {
        let is_bare_name = matches!(citation.target, None | Some(CitedTarget::Name { .. }));
        !(is_bare_name && located.contains(&citation.text))
    });
}
