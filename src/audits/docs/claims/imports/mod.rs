//! Imports of the repository's own packages, in fences. `resolver` follows them, with a file for each language.

mod claim;
mod lookup;
mod python;
mod resolver;
mod rust;
mod script;
mod trigger;

use std::fmt;

use serde::{Deserialize, Serialize};

use self::claim::ImportClaim;
use self::lookup::ImportTarget;
use self::resolver::ImportResolver;
use self::trigger::TouchedWords;
use super::confidence::{CitedCode, CodeEvidence};
use super::names::rules::DEAD_NAME;
use super::symbols::audience;
use super::{Affected, ClaimKind, Decision, Resolution, ResolutionOf, Silence, Unresolved, past_tense, renaming};

use crate::audits::docs::source::departure::Departure;
use crate::audits::docs::source::files::{FileRole, SourceVersion};
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, vocabulary};
use crate::finding::{CitedTarget, Finding, Reason, Rule, Severity};
use crate::formats::languages::imports::ImportSyntax;
use crate::formats::languages::words::{names, parts};
use crate::git::ObjectId;
use crate::snapshot::Base;

static UNLISTED_EXPORTS: Reason =
    Reason::new("unlisted-exports", "the package may generate it, compute it or take it from another package");
static IN_A_MISSING_MODULE: Reason =
    Reason::new("in-a-missing-module", "its module is missing, which is judged as a whole");
static NEVER_IMPORTABLE: Reason = Reason::new(
    "never-importable",
    "it is not known ever to have resolved, and may be the reader's own or a library's",
);

pub struct Imports<'a> {
    view: View<'a>,
    resolver: ImportResolver<'a>,
    /// Set in a check of a change.
    trigger: Option<(&'a Base, TouchedWords)>,
}

/// The file or folder that an import leads to.
#[derive(Clone, Serialize, Deserialize)]
pub struct ImportReferent(String);

impl fmt::Display for ImportReferent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}`", self.0)
    }
}

/// What an import led to in some commit of its life.
struct EarlierImport {
    commit: ObjectId,
    path: String,
}

impl<'a> ClaimKind<'a> for Imports<'a> {
    const NAME: &'static str = "import";
    const RULES: &'static [&'static Rule] = &[&DEAD_NAME];

    type At<'b> = Imports<'b>;
    type Claim = ImportClaim;
    type Referent = ImportReferent;
    /// The module or package that lacks it.
    type Problem = String;

    fn new(view: View<'a>) -> Self {
        Self { resolver: ImportResolver::new(view.cx.snapshot), view, trigger: None }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let touched = TouchedWords::of(&self.view, base);
        let affected = touched.docs(&self.view, |claim| self.resolve_one(claim).fails());
        self.trigger = Some((base, touched));
        affected
    }

    fn learn(&self, doc: &Doc) {
        self.view.doc_index.learn(&trigger::IMPORTED_WORDS, doc);
        self.view.doc_index.learn(&trigger::IMPORTS, doc);
    }

    fn is_affected(&self, doc: &Doc, claim: &ImportClaim) -> bool {
        self.trigger
            .as_ref()
            .is_none_or(|(base, touched)| base.change.touches(&doc.path) || touched.reach_import(claim))
    }

    fn extract(&self, doc: &Doc, _: &mut Vec<String>) -> Vec<ImportClaim> {
        let mut claims = claim::of(doc);
        claims.retain(|claim| self.resolver.module(claim.syntax, &claim.module) != ImportTarget::NotOurs);
        claims
    }

    fn resolve(&self, _: &Doc, _: &str, claims: &[ImportClaim]) -> Vec<ResolutionOf<'a, Self>> {
        claims.iter().map(|claim| self.resolve_one(claim)).collect()
    }

    fn target(claim: &ImportClaim, ImportReferent(path): &ImportReferent) -> Option<CitedTarget> {
        Some(match &claim.name {
            // The module may only pass on what another file defines.
            Some(name) => CitedTarget::Name { name: name.clone(), used_in: path.clone() },
            None => CitedTarget::Path(path.clone()),
        })
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        self.finding(unresolved).into()
    }
}

impl<'a> Imports<'a> {
    fn resolve_one(&self, ImportClaim { syntax, module, name, .. }: &ImportClaim) -> ResolutionOf<'a, Self> {
        let target = match (self.resolver.module(*syntax, module), name) {
            (ImportTarget::Found(path), Some(name)) => self.resolver.name(*syntax, &path, name),
            (ImportTarget::Missing(_), Some(_)) => return Resolution::Unknown(&IN_A_MISSING_MODULE),
            (target, _) => target,
        };
        match target {
            ImportTarget::Found(path) => Resolution::Holds(ImportReferent(path)),
            ImportTarget::Missing(path) => Resolution::Fails(path),
            ImportTarget::Unlisted | ImportTarget::NotOurs => Resolution::Unknown(&UNLISTED_EXPORTS),
        }
    }

    fn finding(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Result<Finding, Silence> {
        let Unresolved { doc, claim, problem: place, evidence, .. } = unresolved;
        past_tense::is_of_the_present(doc, &claim.span)?;
        let in_a_base = evidence.in_bases().next().map(|(_, moment, referent)| (moment, referent));
        let at_birth = || {
            let moment = evidence.life.birth()?.moment();
            evidence.referent_at(&moment).map(|referent| (moment, referent))
        };
        let earlier = in_a_base
            .or_else(at_birth)
            .map(|(moment, referent)| EarlierImport { commit: moment.commit, path: referent.0 });
        let (written, module) = (doc.at(&claim.span), &claim.module);
        let message = match claim.name {
            Some(_) => format!("`{written}` cannot be imported from `{module}`: `{place}` does not have it"),
            None => format!("`{written}` cannot be imported: there is no such module in `{place}`"),
        };
        let finding = |message: String| {
            Finding::new(&DEAD_NAME, doc.location(&claim.span), written, message)
                .with_label("does not resolve")
                .caused_by(*place)
        };
        let means_another_version = || {
            claim.syntax == ImportSyntax::Script
                && script::means_another_version(self.view.cx.snapshot, &doc.path, module, place)
        };
        let Some(earlier) = earlier else {
            is_surely_ours(claim)?;
            if script::may_be_bundled_from_elsewhere(self.view.cx.past.checked(), place) {
                return Err(&UNLISTED_EXPORTS);
            }
            let severity = if means_another_version() { Severity::Low } else { Severity::Medium };
            return Ok(finding(message).with_severity(severity).with_help("correct the import"));
        };
        let message = format!("{message}; it was in `{}`", earlier.path);
        let finding = match self.successor(claim, &earlier) {
            Some(new) => {
                audience::does_not_name_the_successor(doc, claim.span.start, &new)?;
                let fix = renaming::throughout(doc, claim.span.clone(), &new);
                finding(format!("{message}, and seems to be `{new}` now")).with_fix(fix)
            }
            None => {
                audience::did_not_leave_with_its_package(&self.view, doc, earlier.commit, &earlier.path)?;
                finding(message).with_help("update the import")
            }
        };
        let code = CitedCode { held_in: earlier.commit, path: &earlier.path, removal: None };
        // A guide and the tests may use the same made-up class.
        let severity = if means_another_version() || FileRole::of(&earlier.path) == FileRole::Test {
            Severity::Low
        } else {
            CodeEvidence::BrokenImport.severity(&self.view, doc, &code)
        };
        Ok(finding.with_severity(severity).caused_by(earlier.path))
    }

    fn successor(&self, claim: &ImportClaim, earlier: &EarlierImport) -> Option<String> {
        let (cx, syntax) = (&self.view.cx, claim.syntax);
        let Some(name) = &claim.name else {
            let new_path = cx.past.bases().iter().find_map(|base| base.change.renamed_to(&earlier.path))?;
            let module = python::name_of_module(self.resolver.python_packages(), new_path)?;
            return matches!(self.resolver.module(syntax, &module), ImportTarget::Found(_)).then_some(module);
        };
        let before = SourceVersion::in_commit(cx.past, earlier.commit, &earlier.path);
        let after = SourceVersion::new(&earlier.path, cx.snapshot.read_unlogged(&earlier.path).ok()?);
        Departure { commit: None, before, after }.successor_of(name).map(str::to_owned)
    }
}

/// An import that never resolved may be of a package that any project has, or of a name that is made up.
fn is_surely_ours(claim: &ImportClaim) -> Result<(), Silence> {
    let package = names(&claim.module).next().unwrap_or_default();
    let is_stock = vocabulary::COMMON_STEMS.contains(package) || vocabulary::STOCK_TASK_WORDS.contains(package);
    let words = parts(&format!("{} {}", claim.module, claim.name.as_deref().unwrap_or_default()));
    let is_made_up = |word: &String| {
        vocabulary::MADE_UP_WORDS.contains(word)
            || vocabulary::PLACEHOLDER_WORDS.contains(word)
            || word.starts_with("my")
    };
    // No subpath is spelt with a sign, as `kiln/@framework` and `kiln/<driver>` are. The reader is to fill it in.
    let has_a_blank = claim.module.split('/').skip(1).any(|part| part.starts_with(['@', '<', '{', '[', '$', ':']));
    if claim.syntax == ImportSyntax::Java || is_stock || has_a_blank || words.iter().any(is_made_up) {
        Err(&NEVER_IMPORTABLE)
    } else {
        Ok(())
    }
}
