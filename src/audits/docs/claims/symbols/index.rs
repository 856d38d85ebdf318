//! Looking many symbols up in one snapshot, and remembering the answers between runs.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::lookup::{SearchDepth, SymbolLookup, SymbolMatch, SymbolReferent, SymbolStatus, UnsearchedNames};
use super::sources::{Sources, is_source, too_large_to_parse};
use crate::audits::docs::source::files::digest_of_files;
use crate::audits::docs::source::word_index::WordIndex;
use crate::audits::docs::view::View;
use crate::cache::{Cache, digest};
use crate::formats::languages::cited::CitedSymbol;
use crate::git::ObjectId;
use crate::snapshot::{Base, Snapshot, Unreadable};

const CACHE_FILE: &str = "symbols.cache";

/// Making one costs nothing. Files and the cache are opened when a question needs them.
pub struct CodeIndex<'a> {
    snapshot: &'a Snapshot,
    words: Arc<WordIndex>,
    base: Option<&'a Base>,
    cache: OnceLock<Cache>,
    /// The files that differ from the base, where a moved or edited definition is found soonest.
    changed: Option<Sources<'a>>,
    all: Option<Sources<'a>>,
    has_logged_unread: bool,
    code_digest: OnceLock<u64>,
}

/// What must stay the same for a remembered status to be true.
#[derive(Serialize, Deserialize)]
enum ValidWhile {
    FileIsUnchanged { path: String, blob_digest: u64 },
    AllCodeIsUnchanged { digest: u64 },
}

struct FreshStatus {
    status: SymbolStatus,
    /// The file that makes the citation true, whatever the other files hold.
    deciding_file: Option<DecidingFile>,
}

struct DecidingFile {
    path: String,
    blob: Option<ObjectId>,
    is_too_large_to_parse: bool,
}

impl<'a> CodeIndex<'a> {
    pub fn new(view: &View<'a>) -> Self {
        let cx = &view.cx;
        Self {
            words: view.words.clone(),
            snapshot: cx.snapshot,
            base: cx.past.bases().first(),
            cache: OnceLock::new(),
            changed: None,
            all: None,
            has_logged_unread: false,
            code_digest: OnceLock::new(),
        }
    }

    pub fn cache(&self) -> &Cache {
        self.cache.get_or_init(|| Cache::open(self.snapshot, CACHE_FILE))
    }

    /// Has an entry for each of `symbols`.
    pub fn statuses(&mut self, symbols: &[&CitedSymbol], depth: SearchDepth) -> FxHashMap<CitedSymbol, SymbolStatus> {
        let mut statuses = FxHashMap::default();
        let mut open = Vec::new();
        for symbol in FxHashSet::from_iter(symbols.iter().copied()) {
            match self.remembered(symbol, depth) {
                Some(status) => _ = statuses.insert(symbol.clone(), status),
                None => open.push(symbol),
            }
        }
        if depth == SearchDepth::Quick && !open.is_empty() {
            for (symbol, fresh) in look_up(self.changed_files(), &open, depth, FreshStatus::new) {
                if fresh.deciding_file.is_some() {
                    statuses.insert(symbol.clone(), self.remember(symbol, depth, fresh));
                }
            }
            open.retain(|symbol| !statuses.contains_key(symbol));
        }
        if !open.is_empty() {
            for (symbol, fresh) in look_up(self.all_files(), &open, depth, FreshStatus::new) {
                statuses.insert(symbol.clone(), self.remember(symbol, depth, fresh));
            }
        }
        statuses
    }

    /// Whether an earlier run found what makes it true, in a file that is still the same.
    pub fn is_known_to_hold(&self, symbol: &CitedSymbol) -> bool {
        matches!(self.remembered(symbol, SearchDepth::Quick), Some(SymbolStatus::Holds))
    }

    /// What each symbol that holds refers to. It leaves the cache aside, whose answer may name another file
    /// that is as good.
    pub fn referents(
        &mut self,
        symbols: &[&CitedSymbol],
        depth: SearchDepth,
    ) -> FxHashMap<CitedSymbol, SymbolReferent> {
        let found = look_up(self.all_files(), symbols, depth, referent);
        found.into_iter().filter_map(|(symbol, referent)| Some((symbol.clone(), referent?))).collect()
    }

    /// A sentence on a file that could not be read and may hold a name, so that no name is known to be gone.
    /// Nobody writes a huge file by hand, so one matters only if the change touches it.
    pub fn gap(&self) -> Option<String> {
        let is_changed = |path: &str| self.changed.as_ref().is_some_and(|changed| changed.unread.contains_key(path));
        let (path, cause) = self.all.as_ref()?.unread.iter().find(|(path, cause)| {
            let is_huge = matches!(cause, Unreadable::TooLarge | Unreadable::InLfs);
            !is_huge || is_changed(path)
        })?;
        Some(cause.about(path))
    }

    fn changed_files(&mut self) -> &mut Sources<'a> {
        let (snapshot, base) = (self.snapshot, self.base);
        self.changed.get_or_insert_with(|| {
            let paths = base.iter().flat_map(|base| base.change.files()).map(|file| file.path.as_str());
            Sources::new(snapshot, self.words.clone(), paths.filter_map(|path| Some((path, snapshot.entry(path)?))))
        })
    }

    fn all_files(&mut self) -> &mut Sources<'a> {
        let snapshot = self.snapshot;
        self.all.get_or_insert_with(|| Sources::new(snapshot, self.words.clone(), snapshot.files_below("")))
    }

    fn remembered(&self, symbol: &CitedSymbol, depth: SearchDepth) -> Option<SymbolStatus> {
        let (status, valid_while) = self.cache().get(("status", symbol, depth))?;
        let is_valid = match valid_while {
            ValidWhile::FileIsUnchanged { path, blob_digest } => digest(self.snapshot.entry(&path)?.id?) == blob_digest,
            ValidWhile::AllCodeIsUnchanged { digest } => digest == self.code_digest(),
        };
        if is_valid { Some(status) } else { None }
    }

    fn remember(&mut self, symbol: &CitedSymbol, depth: SearchDepth, fresh: FreshStatus) -> SymbolStatus {
        if let Some(valid_while) = self.validity(fresh.deciding_file) {
            self.cache().put(("status", symbol, depth), &(&fresh.status, valid_while));
        }
        fresh.status
    }

    /// `None` if the status must not be remembered. If that is for want of reading a file, it logs the file.
    fn validity(&mut self, deciding_file: Option<DecidingFile>) -> Option<ValidWhile> {
        if let Some(DecidingFile { path, blob, is_too_large_to_parse }) = deciding_file {
            if is_too_large_to_parse {
                self.snapshot.note_unread(&path, &too_large_to_parse());
                return None;
            }
            // An edit that git has not stored has no blob. It is among the changed files, which are searched first.
            return Some(ValidWhile::FileIsUnchanged { path, blob_digest: digest(blob?) });
        }
        let unread = &self.all.as_ref()?.unread;
        if unread.is_empty() {
            return Some(ValidWhile::AllCodeIsUnchanged { digest: self.code_digest() });
        }
        if !self.has_logged_unread {
            unread.iter().for_each(|(path, cause)| self.snapshot.note_unread(path, cause));
            self.has_logged_unread = true;
        }
        None
    }

    fn code_digest(&self) -> u64 {
        let code = self.snapshot.files_below("").filter(|(path, entry)| is_source(path, *entry));
        *self.code_digest.get_or_init(|| digest_of_files(self.snapshot, code))
    }
}

impl FreshStatus {
    fn new(lookup: &SymbolLookup, found: &SymbolMatch) -> Self {
        // An inherited member depends on the files of the supertypes too.
        let may_be_inherited = lookup.depth == SearchDepth::Thorough && lookup.symbol.owner().is_some();
        let deciding_file = match found.file() {
            Some(file) if !may_be_inherited => Some(DecidingFile {
                path: file.path.to_owned(),
                blob: file.entry.id,
                is_too_large_to_parse: file.is_too_large_to_parse(),
            }),
            Some(_) | None => None,
        };
        Self { status: found.status(), deciding_file }
    }
}

fn referent(lookup: &SymbolLookup, found: &SymbolMatch) -> Option<SymbolReferent> {
    let defined = match found {
        SymbolMatch::Defined(first_fit) => lookup.meant_definition().unwrap_or(*first_fit),
        SymbolMatch::Used(file) => match lookup.meant_definition() {
            Some(meant) => meant,
            None => return Some(SymbolReferent::Use { path: file.path.to_owned() }),
        },
        SymbolMatch::Unknown(_) | SymbolMatch::Fails(_) => return None,
    };
    Some(SymbolReferent::Definition { path: defined.file.path.to_owned(), signature: defined.definition.signature() })
}

/// Searches the files once for all the symbols, and once more for each level of supertypes.
fn look_up<'s, T: Send>(
    sources: &mut Sources,
    symbols: &[&'s CitedSymbol],
    depth: SearchDepth,
    summarise: fn(&SymbolLookup, &SymbolMatch) -> T,
) -> Vec<(&'s CitedSymbol, T)> {
    let (mut done, mut open) = (Vec::new(), symbols.to_vec());
    sources.search(symbols.iter().flat_map(|symbol| symbol.names()));
    while !open.is_empty() {
        let try_one = |symbol| {
            let lookup = SymbolLookup { sources, symbol, depth };
            (symbol, lookup.find().map(|found| summarise(&lookup, &found)))
        };
        let tried: Vec<_> = open.par_drain(..).map(try_one).collect();
        let mut supertypes = Vec::new();
        for (symbol, result) in tried {
            match result {
                Ok(summary) => done.push((symbol, summary)),
                Err(UnsearchedNames(names)) => {
                    open.push(symbol);
                    supertypes.extend(names);
                }
            }
        }
        sources.search(supertypes.iter().map(String::as_str));
    }
    done
}
