//! Looking one cited symbol up in the source files of a snapshot.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::citations::{CitedIn, SymbolClaim};
use super::namesakes;
use super::sources::{CodeFile, FileWithName, Sources};
use crate::audits::docs::{Doc, vocabulary};
use crate::finding::Reason;
use crate::formats::languages::cited::{CitedAs, CitedSymbol};
use crate::formats::languages::hints::Surroundings;
use crate::formats::languages::outline::{Definition, DefinitionKind, MemberOf};
use crate::formats::languages::signature::Fit;
use crate::formats::languages::words::is_capitalised;
use crate::formats::languages::{Language, signature};

pub static LIBRARY_FUNCTION: Reason =
    Reason::new("library-function", "the code uses the name but does not define it, so it may come from a library");
pub static LIBRARY_TYPE: Reason =
    Reason::new("library-type", "the code uses its type but does not define it, so the members are not known");
pub static UNLISTED_MEMBERS: Reason =
    Reason::new("unlisted-members", "its type has members that are generated or computed, and it may be one");

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum SymbolStatus {
    Holds,
    Unknown(Undefined),
    Fails(SymbolProblem),
}

/// Why there is no definition to hold a citation to.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Undefined {
    LibraryFunction,
    LibraryType,
    UnlistedMembers,
}

impl Undefined {
    pub fn reason(self) -> &'static Reason {
        match self {
            Self::LibraryFunction => &LIBRARY_FUNCTION,
            Self::LibraryType => &LIBRARY_TYPE,
            Self::UnlistedMembers => &UNLISTED_MEMBERS,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum SymbolProblem {
    /// It is defined, but with other parameters or types.
    Misfit(Box<ClosestDefinition>),
    /// The code has the name, but not as a member of that type.
    NotOnType,
    /// No code has the name.
    NameMissing,
    /// No code has the name of its type.
    TypeMissing,
}

/// The definition that a citation comes nearest to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClosestDefinition {
    /// The best fit of any definition, meant or not.
    pub fit: Fit,
    /// Whether the citation is about it, and does not merely share its name.
    pub is_meant: bool,
    pub path: String,
    pub definition: Definition,
}

/// What makes a citation true.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum SymbolReferent {
    Definition {
        path: String,
        signature: String,
    },
    Use {
        path: String,
    },
    /// A check needs to know only that there is something.
    NotLocated,
}

impl fmt::Display for SymbolReferent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Definition { path, signature } => write!(formatter, "`{signature}` in `{path}`"),
            Self::Use { path } => write!(formatter, "a name in `{path}`"),
            Self::NotLocated => write!(formatter, "a name in the code"),
        }
    }
}

/// A claim, with what is wrong with it.
#[derive(Clone, Copy)]
pub struct Suspect<'c> {
    pub doc: &'c Doc,
    pub claim: &'c SymbolClaim,
    pub problem: &'c SymbolProblem,
}

impl<'c> Suspect<'c> {
    pub fn symbol(&self) -> &'c CitedSymbol {
        &self.claim.citation.symbol
    }

    /// Whether it declares this definition, as opposed to calling it.
    pub fn is_a_declaration(&self, live: &Definition) -> bool {
        self.symbol().form == CitedAs::Field || signature::is_declaration(self.symbol(), Some(live.language))
    }

    /// The name of the symbol's type, if that is what the code lacks.
    pub fn missing_type(&self) -> Option<&'c str> {
        if *self.problem == SymbolProblem::TypeMissing { self.symbol().owner() } else { None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SearchDepth {
    /// Parses only the files that could be meant and look as if they define the name, and ignores supertypes.
    Quick,
    /// Parses every file that holds the name.
    Thorough,
}

pub enum SymbolMatch<'a> {
    Defined(FileDefinition<'a>),
    /// The citation asks only that the name exists, and this file has it.
    Used(&'a CodeFile<'a>),
    Unknown(Undefined),
    Fails(SymbolProblem),
}

#[derive(Clone, Copy)]
pub struct FileDefinition<'a> {
    pub file: &'a CodeFile<'a>,
    pub definition: &'a Definition,
}

impl<'a> SymbolMatch<'a> {
    pub fn status(&self) -> SymbolStatus {
        match self {
            Self::Defined(_) | Self::Used(_) => SymbolStatus::Holds,
            Self::Unknown(undefined) => SymbolStatus::Unknown(*undefined),
            Self::Fails(problem) => SymbolStatus::Fails(problem.clone()),
        }
    }

    pub fn file(&self) -> Option<&'a CodeFile<'a>> {
        match self {
            Self::Defined(FileDefinition { file, .. }) | Self::Used(file) => Some(file),
            Self::Unknown(_) | Self::Fails(_) => None,
        }
    }
}

/// Supertypes that the sources must be searched for before a lookup can finish.
pub struct UnsearchedNames(pub Vec<String>);

/// A type and its supertypes.
struct TypeFamily<'a> {
    names: FxHashSet<&'a str>,
    has_unlisted_members: bool,
}

/// The sources must have been searched for the symbol's names.
pub struct SymbolLookup<'a> {
    pub sources: &'a Sources<'a>,
    pub symbol: &'a CitedSymbol,
    pub depth: SearchDepth,
}

impl<'a> SymbolLookup<'a> {
    pub fn find(&self) -> Result<SymbolMatch<'a>, UnsearchedNames> {
        match self.symbol.owner() {
            Some(owner) => self.find_member(owner),
            None => Ok(self.find_free_name()),
        }
    }

    /// A definition that fits and that the citation is about. [`Self::find`] settles for less.
    pub fn meant_definition(&self) -> Option<FileDefinition<'a>> {
        let name = &self.symbol.name;
        self.definitions(name, self.files_that_may_define(name))
            .find(|found| self.is_meant(found) && signature::fit(self.symbol, found.definition) == Fit::Everything)
    }

    fn find_free_name(&self) -> SymbolMatch<'a> {
        let name = &self.symbol.name;
        let Some(user) = self.file_that_uses(name) else { return SymbolMatch::Fails(SymbolProblem::NameMissing) };
        if self.symbol.list.is_none() {
            return SymbolMatch::Used(user);
        }
        // A field or a test's mock that shares the name is nothing to call.
        let is_callable = |found: &FileDefinition| match found.definition.kind {
            DefinitionKind::Function | DefinitionKind::Type => true,
            DefinitionKind::Value => !namesakes::is_test(found.file.path),
            DefinitionKind::Field | DefinitionKind::Extension => false,
        };
        let callables = self.definitions(name, self.files_that_may_define(name)).filter(is_callable);
        self.best_fit(callables).unwrap_or(SymbolMatch::Unknown(Undefined::LibraryFunction))
    }

    fn find_member(&self, owner: &'a str) -> Result<SymbolMatch<'a>, UnsearchedNames> {
        let name = &self.symbol.name;
        if self.file_that_uses(owner).is_none() {
            return Ok(SymbolMatch::Fails(SymbolProblem::TypeMissing));
        }
        if self.file_that_uses(name).is_none() {
            // An accessor that an annotation generates is written nowhere.
            if is_accessor(name) && self.family(owner)?.has_unlisted_members {
                return Ok(SymbolMatch::Unknown(Undefined::UnlistedMembers));
            }
            return Ok(SymbolMatch::Fails(SymbolProblem::NameMissing));
        }
        let mut of_owner = self.definitions(owner, self.files_that_may_define(owner));
        if of_owner.all(|found| found.definition.kind == DefinitionKind::Extension) {
            return Ok(SymbolMatch::Unknown(Undefined::LibraryType));
        }
        let family = self.family(owner)?;
        let is_member = |found: &FileDefinition| match &found.definition.member_of {
            MemberOf::Owner(name) => family.names.contains(name.as_str()),
            MemberOf::Unknown => true,
            MemberOf::Nothing => false,
        };
        let members = self.definitions(name, self.files_that_may_define_member(owner)).filter(is_member);
        Ok(match self.best_fit(members) {
            Some(found) => found,
            None if family.has_unlisted_members => SymbolMatch::Unknown(Undefined::UnlistedMembers),
            None => SymbolMatch::Fails(SymbolProblem::NotOnType),
        })
    }

    fn family(&self, owner: &'a str) -> Result<TypeFamily<'a>, UnsearchedNames> {
        let mut family = TypeFamily { names: FxHashSet::from_iter([owner]), has_unlisted_members: false };
        if self.depth == SearchDepth::Quick {
            return Ok(family);
        }
        let (mut unvisited, mut unsearched) = (vec![owner], Vec::new());
        while let Some(name) = unvisited.pop() {
            if !self.sources.was_searched_for(name) {
                unsearched.push(name.to_owned());
            }
            let files = self.sources.files_with(name).filter(|file| name == owner || file.hints.may_define);
            for FileDefinition { definition, .. } in self.definitions(name, files) {
                family.has_unlisted_members |= definition.has_unlisted_members;
                for supertype in &definition.supertypes {
                    if family.names.insert(supertype) {
                        unvisited.push(supertype);
                    }
                }
            }
        }
        if unsearched.is_empty() { Ok(family) } else { Err(UnsearchedNames(unsearched)) }
    }

    /// The first definition that fits, or else the closest. `None` if there is none at all.
    fn best_fit(&self, definitions: impl Iterator<Item = FileDefinition<'a>>) -> Option<SymbolMatch<'a>> {
        let mut misfits = Vec::new();
        for found in definitions {
            let fit = signature::fit(self.symbol, found.definition);
            if fit == Fit::Everything {
                return Some(SymbolMatch::Defined(found));
            }
            misfits.push((fit, found));
        }
        let best_fit = misfits.iter().map(|(fit, _)| *fit).max()?;
        let (_, closest) =
            misfits.into_iter().max_by_key(|(fit, found)| (self.is_meant(found), *fit, found.file.path))?;
        Some(SymbolMatch::Fails(SymbolProblem::Misfit(Box::new(ClosestDefinition {
            fit: best_fit,
            is_meant: self.is_meant(&closest),
            path: closest.file.path.to_owned(),
            definition: closest.definition.clone(),
        }))))
    }

    /// A file that has the name outside its comments. It parses files only if no line shows that plainly.
    fn file_that_uses(&self, name: &str) -> Option<&'a CodeFile<'a>> {
        let sources = self.sources;
        if let Some(plain) = sources.files_with(name).find(|file| file.hints.surroundings == Surroundings::Code) {
            return Some(sources.file(plain));
        }
        let is_worth_parsing = |file: &&FileWithName| {
            self.depth == SearchDepth::Thorough || file.hints.surroundings == Surroundings::Unclear
        };
        let mut candidates = sources.files_with(name).filter(is_worth_parsing);
        candidates.find(|file| sources.outline(file).has_in_code(name)).map(|file| sources.file(file))
    }

    fn files_that_may_define(&self, name: &str) -> impl Iterator<Item = &'a FileWithName> {
        self.sources
            .files_with(name)
            .filter(|file| self.depth == SearchDepth::Thorough || (file.hints.may_define && self.could_be_meant(file)))
    }

    /// For a quick search, the files that hold both names and look as if they define either.
    fn files_that_may_define_member(&self, owner: &str) -> impl Iterator<Item = &'a FileWithName> {
        let with_owner: FxHashMap<_, _> = self.sources.files_with(owner).map(|file| (file.index, file.hints)).collect();
        self.sources.files_with(&self.symbol.name).filter(move |file| {
            if self.depth == SearchDepth::Thorough {
                return true;
            }
            let Some(of_owner) = with_owner.get(&file.index) else { return false };
            (of_owner.may_define || file.hints.may_define) && self.could_be_meant(file)
        })
    }

    // A status is shared by every citation of the symbol, so these two take the wider view, that of prose.

    fn could_be_meant(&self, file: &FileWithName) -> bool {
        namesakes::could_be_meant(self.symbol, self.sources.file(file).path, CitedIn::Prose)
    }

    fn is_meant(&self, found: &FileDefinition) -> bool {
        namesakes::is_meant(self.symbol, found.definition, found.file.path, CitedIn::Prose)
    }

    /// Those in the cited language. It parses each file only when it gets there.
    fn definitions(
        &self,
        name: &str,
        files: impl Iterator<Item = &'a FileWithName>,
    ) -> impl Iterator<Item = FileDefinition<'a>> {
        let (sources, language) = (self.sources, self.symbol.language);
        let is_in_language =
            move |file: &&FileWithName| language.is_none() || language == Language::of_file(sources.file(file).path);
        files.filter(is_in_language).flat_map(move |with_name| {
            let file = sources.file(with_name);
            sources.definitions(name, with_name).iter().map(move |definition| FileDefinition { file, definition })
        })
    }
}

/// `getName`, `setName` or `isOpen`.
pub fn is_accessor(name: &str) -> bool {
    vocabulary::ACCESSOR_VERBS.iter().any(|verb| name.strip_prefix(verb).is_some_and(is_capitalised))
}
