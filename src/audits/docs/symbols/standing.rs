//! How a claim stands in the checked snapshot.

use std::cell::{Cell, OnceCell};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::meaning;
use super::names::Sighting;
use super::sources::{File, Holder, Sources, is_source, too_large_to_parse};
use crate::audits::kit::Context;
use crate::cache::{Cache, digest};
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::languages::hints::Surroundings;
use crate::formats::languages::outline::{Definition, DefinitionKind, MemberOf};
use crate::formats::languages::signature::Fit;
use crate::formats::languages::words::is_capitalised;
use crate::formats::languages::{Language, signature};
use crate::snapshot::{Snapshot, Unreadable};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Standing {
    Holds,
    Misfit(Box<Closest>),
    /// The code still has the name, but not as a member of that type.
    NotOnType,
    /// No code has the name.
    Gone,
    /// No code has the name of the type.
    OwnerGone,
}

/// The definition that a misfit comes nearest to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Closest {
    /// The best fit of any definition.
    pub fit: Fit,
    pub is_meant: bool,
    pub path: String,
    pub definition: Definition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Care {
    /// Parses the files that could be meant and look as if they define the name, and ignores supertypes.
    Quick,
    Thorough,
}

/// What must stay the same for a remembered standing to be true.
#[derive(Clone, Serialize, Deserialize)]
enum Support {
    /// One file bears the claim out, whatever the others hold: its path and its blob.
    File(String, String),
    /// The digest of all the code.
    Code(u64),
}

pub struct Judge<'a> {
    snapshot: &'a Snapshot,
    cache: &'a Cache,
    /// The files that differ from a base, where a moved or edited definition is found soonest.
    changed: Sources<'a>,
    all: Option<Sources<'a>>,
    has_logged_unread: Cell<bool>,
    code_digest: OnceCell<u64>,
}

impl<'a> Judge<'a> {
    pub fn new(cx: &Context<'a>, cache: &'a Cache) -> Self {
        let snapshot = cx.snapshot;
        let paths = cx.past.bases().iter().take(1).flat_map(|base| base.change.files()).map(|file| file.path.as_str());
        let changed = Sources::new(snapshot, paths.filter_map(|path| Some((path, snapshot.entry(path)?))));
        Self { snapshot, cache, changed, all: None, has_logged_unread: Cell::new(false), code_digest: OnceCell::new() }
    }

    /// Whether a name may live on in a file that could not be read, so that its absence proves nothing.
    /// Nobody writes a huge file by hand, so one matters only if the change touches it.
    pub fn has_gap(&self) -> bool {
        let may_hold_a_name = |(path, cause): (&&str, &Unreadable)| {
            !matches!(cause, Unreadable::TooLarge | Unreadable::InLfs) || self.changed.unread.contains_key(path)
        };
        self.all.iter().flat_map(|all| &all.unread).any(may_hold_a_name)
    }

    /// In the order of `claims`.
    pub fn standings(&mut self, claims: &[&CitedSymbol], care: Care) -> Vec<Standing> {
        let mut known = FxHashMap::default();
        let mut open: Vec<_> = claims.iter().copied().collect::<FxHashSet<_>>().into_iter().collect();
        open.retain(|claim| self.remembered(claim, care).map(|standing| known.insert(*claim, standing)).is_none());
        if care == Care::Quick {
            let mut verdicts = verdicts(&mut self.changed, &open, care);
            verdicts.retain(|(_, verdict)| verdict.witness.is_some());
            known.extend(verdicts.into_iter().map(|(claim, verdict)| (claim, self.remember(claim, care, verdict))));
            open.retain(|claim| !known.contains_key(claim));
        }
        if !open.is_empty() {
            let all = self.all.get_or_insert_with(|| Sources::new(self.snapshot, self.snapshot.files_below("")));
            let verdicts = verdicts(all, &open, care);
            known.extend(verdicts.into_iter().map(|(claim, verdict)| (claim, self.remember(claim, care, verdict))));
        }
        claims.iter().map(|claim| known.get(claim).cloned().unwrap_or(Standing::Holds)).collect()
    }

    fn remembered(&self, claim: &CitedSymbol, care: Care) -> Option<Standing> {
        let (standing, support) = self.cache.get(("standing", claim, care))?;
        let is_unchanged = match support {
            Support::File(path, blob) => {
                self.snapshot.entry(&path)?.id? == blob.parse::<crate::git::ObjectId>().ok()?
            }
            Support::Code(digest) => digest == self.code_digest(),
        };
        is_unchanged.then_some(standing)
    }

    fn remember(&self, claim: &CitedSymbol, care: Care, verdict: Verdict) -> Standing {
        let support = match verdict.witness {
            Some(Witness { path, is_oversized: true, .. }) => {
                self.snapshot.note_unread(&path, &too_large_to_parse());
                return verdict.standing;
            }
            Some(Witness { path, blob: Some(blob), .. }) => Support::File(path, blob),
            // An edit that git has not stored is among the changed files, which are searched first.
            Some(Witness { blob: None, .. }) => return verdict.standing,
            None if self.log_unread() => return verdict.standing,
            None => Support::Code(self.code_digest()),
        };
        self.cache.put(("standing", claim, care), &(&verdict.standing, support));
        verdict.standing
    }

    /// For a verdict that rests on all the code. Says whether some of it was not read.
    fn log_unread(&self) -> bool {
        let Some(all) = self.all.as_ref().filter(|all| !all.unread.is_empty()) else { return false };
        if !self.has_logged_unread.replace(true) {
            all.unread.iter().for_each(|(path, cause)| self.snapshot.note_unread(path, cause));
        }
        true
    }

    fn code_digest(&self) -> u64 {
        *self.code_digest.get_or_init(|| {
            let files = self.snapshot.files_below("").filter(|(path, entry)| is_source(path, *entry));
            let unstored = |path| self.snapshot.read_unlogged(path).ok();
            files.fold(0, |so_far, (path, entry)| digest((so_far, path, entry.id.ok_or_else(|| unstored(path)))))
        })
    }
}

struct Verdict {
    standing: Standing,
    witness: Option<Witness>,
}

/// A file that is enough to make a claim hold.
struct Witness {
    path: String,
    blob: Option<String>,
    is_oversized: bool,
}

impl From<Standing> for Verdict {
    fn from(standing: Standing) -> Self {
        Self { standing, witness: None }
    }
}

impl Verdict {
    fn borne_out_by(file: &File) -> Self {
        Self {
            standing: Standing::Holds,
            witness: Some(Witness {
                path: file.path.to_owned(),
                blob: file.entry.id.map(|id| id.to_string()),
                is_oversized: file.is_oversized(),
            }),
        }
    }
}

/// Names that must be searched for before a claim can be judged.
type Unsearched = Vec<String>;

fn verdicts<'c>(sources: &mut Sources, claims: &[&'c CitedSymbol], care: Care) -> Vec<(&'c CitedSymbol, Verdict)> {
    let (mut done, mut open) = (Vec::new(), claims.to_vec());
    sources.search(claims.iter().flat_map(|claim| claim.names()));
    while !open.is_empty() {
        let tried: Vec<_> = open.par_drain(..).map(|claim| (claim, Case { sources, claim, care }.verdict())).collect();
        let mut needed = Vec::new();
        for (claim, result) in tried {
            match result {
                Ok(verdict) => done.push((claim, verdict)),
                Err(names) => {
                    open.push(claim);
                    needed.extend(names);
                }
            }
        }
        sources.search(needed.iter().map(String::as_str));
    }
    done
}

/// A type and its supertypes.
struct Family<'a> {
    types: FxHashSet<&'a str>,
    has_unlisted_members: bool,
}

impl<'a> Family<'a> {
    fn of(owner: &'a str) -> Self {
        Self { types: FxHashSet::from_iter([owner]), has_unlisted_members: false }
    }
}

struct Case<'a> {
    sources: &'a Sources<'a>,
    claim: &'a CitedSymbol,
    care: Care,
}

impl<'a> Case<'a> {
    fn verdict(&self) -> Result<Verdict, Unsearched> {
        let (claim, name) = (self.claim, self.claim.name.as_str());
        if let Some(owner) = claim.owner() {
            return self.member_verdict(owner);
        }
        let Some(user) = self.user_of(name) else { return Ok(Standing::Gone.into()) };
        if claim.list.is_none() {
            return Ok(Verdict::borne_out_by(user));
        }
        // A field or a test's mock that shares the name is no definition to call.
        let is_callable = |(file, definition): &(&File, &Definition)| match definition.kind {
            DefinitionKind::Function | DefinitionKind::Type => true,
            DefinitionKind::Value => !meaning::is_test(file.path),
            DefinitionKind::Field | DefinitionKind::Extension => false,
        };
        let callables = self.definitions(name, self.likely_holders(name)).filter(is_callable);
        Ok(self.best_of(callables).unwrap_or(Standing::Holds.into()))
    }

    fn member_verdict(&self, owner: &str) -> Result<Verdict, Unsearched> {
        let name = self.claim.name.as_str();
        if self.user_of(owner).is_none() {
            return Ok(Standing::OwnerGone.into());
        }
        if self.user_of(name).is_none() {
            // An accessor that an annotation generates is written nowhere.
            let is_accessor =
                ["get", "set", "is"].iter().any(|verb| name.strip_prefix(verb).is_some_and(is_capitalised));
            let is_generated =
                is_accessor && self.care == Care::Thorough && self.with_supertypes(owner)?.has_unlisted_members;
            return Ok(if is_generated { Standing::Holds } else { Standing::Gone }.into());
        }
        // It comes from a library, or a module stands in its place.
        if self
            .definitions(owner, self.likely_holders(owner))
            .all(|(_, definition)| definition.kind == DefinitionKind::Extension)
        {
            return Ok(Standing::Holds.into());
        }
        let family = match self.care {
            Care::Quick => Family::of(owner),
            Care::Thorough => self.with_supertypes(owner)?,
        };
        let owners: FxHashMap<_, _> = self.holders(owner).map(|holder| (holder.file, holder.seen)).collect();
        let holders = self.holders(name).filter(|holder| {
            let defines_either = |owner: &Sighting| owner.may_define || holder.seen.may_define;
            self.care == Care::Thorough
                || (owners.get(&holder.file).is_some_and(defines_either) && self.could_be_meant(holder))
        });
        let is_member = |(_, definition): &(&File, &Definition)| {
            definition.member_of == MemberOf::Unknown
                || definition.owner().is_some_and(|own| family.types.contains(own))
        };
        Ok(match self.best_of(self.definitions(name, holders).filter(is_member)) {
            // An inherited member depends on other files too.
            Some(verdict) if self.care == Care::Thorough => verdict.standing.into(),
            Some(verdict) => verdict,
            None if family.has_unlisted_members => Standing::Holds.into(),
            None => Standing::NotOnType.into(),
        })
    }

    fn with_supertypes<'o>(&self, owner: &'o str) -> Result<Family<'o>, Unsearched>
    where
        'a: 'o,
    {
        let (mut family, mut next, mut unsearched) = (Family::of(owner), vec![owner], Vec::new());
        while let Some(name) = next.pop() {
            if self.sources.holders(name).is_none() {
                unsearched.push(name.to_owned());
            }
            let holders = self.holders(name).filter(|holder| name == owner || holder.seen.may_define);
            for (_, definition) in self.definitions(name, holders) {
                family.has_unlisted_members |= definition.has_unlisted_members;
                next.extend(definition.supertypes.iter().map(String::as_str).filter(|name| family.types.insert(name)));
            }
        }
        if unsearched.is_empty() { Ok(family) } else { Err(unsearched) }
    }

    /// `None` if there is no definition.
    fn best_of(&self, definitions: impl Iterator<Item = (&'a File<'a>, &'a Definition)>) -> Option<Verdict> {
        let mut misfits = Vec::new();
        for (file, definition) in definitions {
            match signature::fit(self.claim, definition) {
                Fit::Everything => return Some(Verdict::borne_out_by(file)),
                fit => misfits.push((
                    meaning::is_meant(self.claim, definition, file.path, false),
                    fit,
                    file.path,
                    definition,
                )),
            }
        }
        let fit = misfits.iter().map(|(_, fit, ..)| *fit).max()?;
        let (is_meant, _, path, definition) =
            misfits.into_iter().max_by_key(|(is_meant, fit, path, _)| (*is_meant, *fit, *path))?;
        Some(
            Standing::Misfit(Box::new(Closest {
                fit,
                is_meant,
                path: path.to_owned(),
                definition: definition.clone(),
            }))
            .into(),
        )
    }

    /// A file whose code has the name.
    fn user_of(&self, name: &str) -> Option<&'a File<'a>> {
        let plain = self.holders(name).find(|holder| holder.seen.setting == Surroundings::Code);
        let mut unclear = self
            .holders(name)
            .filter(|holder| self.care == Care::Thorough || holder.seen.setting == Surroundings::Unclear);
        let parsed = || unclear.find(|holder| self.sources.open(holder).1.names.contains(name));
        plain.or_else(parsed).map(|holder| self.sources.file(holder))
    }

    fn holders(&self, name: &str) -> impl Iterator<Item = &'a Holder> + use<'a> {
        self.sources.holders(name).unwrap_or_default().iter()
    }

    fn likely_holders(&self, name: &str) -> impl Iterator<Item = &'a Holder> {
        self.holders(name)
            .filter(|holder| self.care == Care::Thorough || (holder.seen.may_define && self.could_be_meant(holder)))
    }

    fn could_be_meant(&self, holder: &Holder) -> bool {
        meaning::could_be_meant(self.claim, self.sources.file(holder).path, false)
    }

    fn definitions(
        &self,
        name: &str,
        holders: impl Iterator<Item = &'a Holder>,
    ) -> impl Iterator<Item = (&'a File<'a>, &'a Definition)> {
        let (sources, language) = (self.sources, self.claim.language);
        let in_file = move |holder| {
            let (file, outline) = sources.open(holder);
            outline.named(name).map(move |definition| (file, definition))
        };
        let is_in_language =
            move |holder: &&Holder| language.is_none() || language == Language::of_file(sources.file(holder).path);
        holders.filter(is_in_language).flat_map(in_file)
    }
}
