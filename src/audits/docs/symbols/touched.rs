//! The citations that a change could affect.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::citations;
use super::citations::{Authority, Cited};
use super::names::Names;
use super::sources::{is_source, is_too_large_to_parse};
use super::standing::{Care, Judge, Standing};
use crate::audits::docs::{Doc, DocKind, classify};
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::cache::Cache;
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::languages::outline::Outline;
use crate::snapshot::{Base, Change, FileChange, Unreadable};

const CITED_NAMES_CACHE: &str = "cited-names.cache";
/// Up to this many edited files are parsed before asking what the docs cite.
const FEW_FILES: usize = 4;
/// Past this many, checking every citation is quicker than parsing both sides.
const MANY_FILES: usize = 500;

#[derive(Default)]
struct Touched {
    /// Names with a definition that was added, removed or changed.
    redefined: FxHashSet<String>,
    /// Names that some file's code no longer has.
    dropped: FxHashSet<String>,
    /// What changed could not be told, or was not worth telling.
    is_unknown: bool,
}

/// The docs and citations that could have a finding that the base lacks.
pub fn citations(cx: &Context, base: &Base) -> Vec<(Doc, Vec<Cited>)> {
    let (change, edits) = (&base.change, edits(&base.change));
    let early = (edits.len() <= FEW_FILES).then(|| Touched::by_each(change, &edits));
    let is_code_unchanged = early.as_ref().is_some_and(Touched::is_empty);
    if is_code_unchanged && super::changed_docs(change, cx).next().is_none() {
        return Vec::new();
    }
    let mut docs = classify::list(cx.snapshot, cx.config);
    docs.retain(|(path, _)| !is_code_unchanged || change.touches(path));
    let names_by_doc = if is_code_unchanged { vec![String::new(); docs.len()] } else { cited_names(cx, &docs) };
    let cited: FxHashSet<_> = names_by_doc.iter().flat_map(|names| names.split_whitespace()).collect();
    let touched = early.unwrap_or_else(|| Touched::among(&cited, change, &edits)).narrowed(cx, &cited);
    let is_concerned = |((path, _), names): &((&str, DocKind), &String)| {
        change.touches(path) || names.split_whitespace().any(|name| touched.has(name))
    };
    let docs = docs.into_iter().zip(&names_by_doc).filter(is_concerned).map(|(doc, _)| doc).collect();
    // Over several commits, a name can be defined, cited and removed again.
    let is_one_step = cx.past.bases().len() == 1
        && cx.past.tips().iter().all(|tip| *tip == base.commit || cx.past.first_parent(*tip) == Some(base.commit));
    super::read(cx, docs, |doc, cited| {
        cited.citation.symbol.names().any(|name| touched.has(name))
            || (change.touches(&doc.path) && (cited.authority > Authority::None || !is_one_step))
    })
}

/// The changed source files, but for those that only moved.
fn edits(change: &Change) -> Vec<&FileChange> {
    let mut files: Vec<_> = change
        .files()
        .iter()
        .filter(|file| [file.old, file.new].into_iter().flatten().any(|entry| is_source(&file.path, entry)))
        .collect();
    let content = |file: &FileChange, entry: Option<crate::snapshot::Entry>| {
        Some((entry?.id?, repo_path::extension(&file.path)?.to_owned()))
    };
    let old: FxHashSet<_> = files.iter().filter_map(|file| content(file, file.old)).collect();
    let new: FxHashSet<_> = files.iter().filter_map(|file| content(file, file.new)).collect();
    files.retain(|file| {
        let is_in = |side: &FxHashSet<_>, entry: Option<_>| {
            entry.is_none() || content(file, entry).is_some_and(|content| side.contains(&content))
        };
        !(is_in(&new, file.old) && is_in(&old, file.new))
    });
    files
}

/// The names that each doc cites, with spaces between them. A doc is read once for each content it has.
fn cited_names(cx: &Context, docs: &[(&str, DocKind)]) -> Vec<String> {
    let (snapshot, cache) = (cx.snapshot, Cache::open(cx.snapshot, CITED_NAMES_CACHE));
    let names_of = |(path, kind): &(&str, DocKind)| {
        let work_out = || {
            let citations = Doc::load(snapshot, path, *kind).map(|doc| citations::of(&doc)).unwrap_or_default();
            let names: FxHashSet<_> = citations.iter().flat_map(|cited| cited.citation.symbol.names()).collect();
            Vec::from_iter(names).join(" ")
        };
        match snapshot.entry(path).and_then(|entry| entry.id) {
            Some(blob) => cache.get_or_insert((*path, blob, *kind == DocKind::Agent), work_out),
            None => work_out(),
        }
    };
    docs.par_iter().map(names_of).collect()
}

impl Touched {
    fn by_each(change: &Change, edits: &[&FileChange]) -> Self {
        edits.iter().map(|file| Self::by(change, file, |_| true)).fold(Self::default(), Self::with)
    }

    fn among(cited: &FxHashSet<&str>, change: &Change, edits: &[&FileChange]) -> Self {
        if edits.len() > MANY_FILES || cited.is_empty() {
            return Self { is_unknown: true, ..Self::default() };
        }
        let cited = Names::new(cited.iter().copied());
        let by_file =
            |file: &&FileChange| Self::by(change, file, |source| !cited.found_in(&file.path, source).is_empty());
        edits.par_iter().map(by_file).reduce(Self::default, Self::with)
    }

    fn by(change: &Change, file: &FileChange, is_worth_parsing: impl Fn(&str) -> bool) -> Self {
        let texts = change.contents(file).map(|read| match read {
            Err(Unreadable::Absent) => Ok(Text::from("")),
            read => read.map(Text::decode),
        });
        let [Ok(old), Ok(new)] = texts else { return Self { is_unknown: true, ..Self::default() } };
        if !is_worth_parsing(old.as_str()) && !is_worth_parsing(new.as_str()) {
            return Self::default();
        }
        if [&old, &new].iter().any(|text| is_too_large_to_parse(&file.path, text.as_str())) {
            return Self { is_unknown: true, ..Self::default() };
        }
        let [old, new] = Outline::of_edit(&file.path, old.as_str(), new.as_str());
        let [before, after] = [&old, &new].map(|outline| outline.definitions.iter().collect::<FxHashSet<_>>());
        Self {
            redefined: before.symmetric_difference(&after).map(|definition| definition.name.clone()).collect(),
            dropped: old.names.difference(&new.names).map(|name| name.to_string()).collect(),
            is_unknown: false,
        }
    }

    fn with(mut self, other: Self) -> Self {
        self.redefined.extend(other.redefined);
        self.dropped.extend(other.dropped);
        self.is_unknown |= other.is_unknown;
        self
    }

    /// Losing a use of a name matters only if it was the last one.
    fn narrowed(mut self, cx: &Context, cited: &FxHashSet<&str>) -> Self {
        let dropped =
            self.dropped.drain().filter(|name| cited.contains(name.as_str()) && !self.redefined.contains(name));
        let claims: Vec<_> = dropped.map(|name| CitedSymbol::of_name(&name)).collect();
        if !claims.is_empty() {
            let cache = Cache::open(cx.snapshot, super::CACHE);
            let standings = Judge::new(cx, &cache).standings(&Vec::from_iter(&claims), Care::Quick);
            self.dropped.extend(
                claims
                    .into_iter()
                    .zip(standings)
                    .filter(|(_, standing)| *standing == Standing::Gone)
                    .map(|(claim, _)| claim.name),
            );
        }
        self
    }

    fn is_empty(&self) -> bool {
        !self.is_unknown && self.redefined.is_empty() && self.dropped.is_empty()
    }

    fn has(&self, name: &str) -> bool {
        self.is_unknown || self.redefined.contains(name) || self.dropped.contains(name)
    }
}
