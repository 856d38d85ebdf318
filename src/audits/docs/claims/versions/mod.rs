//! Versions of runtimes and libraries, against the nearest manifest or version file.

mod stated;

use std::fmt;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::stated::{StatedVersion, VersionForm, VersionSetting, versions_in};
use super::confidence::is_recent;
use super::declarations::{Declarations, changed_manifests, may_be_meant_by, project_of};
use super::last_held::{LastHeld, edits_since};
use super::{
    AN_EXAMPLE, Affected, Claim, ClaimKind, Decision, NEGATED, READERS_OWN, Resolution, ResolutionOf, Silence,
    UNPROVEN, Unresolved, cited_text,
};
use crate::audits::docs::life::Moment;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, classify, vocabulary};
use crate::base::repo_path;
use crate::finding::{CitedTarget, Finding, Fix, Reason, Rule, Safety, Severity};
use crate::formats::Span;
use crate::formats::manifests::package_names::{is_a_runtime, package_key, words_for};
use crate::formats::manifests::requirement::Requirement;
use crate::formats::manifests::{BareVersion, DeclaredVersion};
use crate::snapshot::Base;

pub static STALE_VERSION: Rule = Rule {
    id: "docs/stale-version",
    severity: Severity::Medium,
    summary: "A doc gives a version that the manifest has moved on from.",
    explanation: "\
Reads a name followed by a version, such as \"Go 1.21+\" or \"React 18\", and compares it with the nearest manifest or version file that \
has that name. It is reported only if the two have agreed since it was written, and no longer do.

They are compared at the precision written, and never by patch release. A minimum such as \"Node 20+\" holds until the manifest's own \
minimum passes it. A sentence about one version, such as \"since Go 1.22\", is left alone.

Write the new version, which is offered as an unsafe fix, or point to the manifest instead.",
    example: "Needs Go 1.21+.    (after go.mod went to `go 1.24`)",
    ..Rule::DEFAULTS
};

static ABOUT_THAT_VERSION: Reason =
    Reason::new("about-that-version", "the text tells what came with that version, or compares it with others");
static NOT_A_REQUIREMENT: Reason = Reason::new(
    "not-a-requirement",
    "outside agent docs, a version counts only where the project is said to need it or to be built with it",
);
static HAS_ITS_OWN_MANIFEST: Reason =
    Reason::new("has-its-own-manifest", "the package has a second manifest for that version of Swift");

/// With a version, it names the manifest that older tools read in place of `Package.swift`.
const SWIFT_VARIANT: &str = "Package@swift-";

pub struct ManifestVersions<'a> {
    view: View<'a>,
    declarations: Declarations<'a>,
    by_key: OnceLock<FxHashMap<String, Vec<VersionInFile>>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VersionInFile {
    file: String,
    written: String,
    requirement: Requirement,
}

impl fmt::Display for VersionInFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` in `{}`", self.written, self.file)
    }
}

/// What the nearest files declare, when not all of them allow the stated version.
#[derive(PartialEq)]
pub struct VersionProblem {
    agreeing: Vec<VersionInFile>,
    disagreeing: Vec<VersionInFile>,
}

impl<'a> ClaimKind<'a> for ManifestVersions<'a> {
    const NAME: &'static str = "version";
    const RULES: &'static [&'static Rule] = &[&STALE_VERSION];

    type At<'b> = ManifestVersions<'b>;
    type Claim = StatedVersion;
    type Referent = VersionInFile;
    type Problem = VersionProblem;

    fn new(view: View<'a>) -> Self {
        Self { declarations: Declarations::new(view.cx), view, by_key: OnceLock::new() }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let mut affected = Affected::default();
        for (_, [old, new]) in changed_manifests(&base.change) {
            let old: FxHashMap<_, _> = old.versions.iter().map(|it| (without_patch(it), &it.name)).collect();
            let new: FxHashMap<_, _> = new.versions.iter().map(|it| (without_patch(it), &it.name)).collect();
            let changed = old.iter().chain(&new).filter(|(it, _)| !old.contains_key(*it) || !new.contains_key(*it));
            affected.words.extend(changed.flat_map(|(_, name)| words_for(name)));
        }
        if base.change.files().iter().any(|file| file.path.contains(SWIFT_VARIANT)) {
            affected.words.insert("swift".to_owned());
        }
        affected
    }

    fn cited_text(doc: &Doc) -> Option<String> {
        Some(cited_text::of_blocks(doc, versions_in(doc, |_| true).iter().map(|stated| stated.span.start)))
    }

    fn extract(&self, doc: &Doc, _unchecked: &mut Vec<String>) -> Vec<StatedVersion> {
        versions_in(doc, |key| !self.nearest(key, &doc.path).is_empty())
    }

    fn resolve(&self, _doc: &Doc, doc_path: &str, claims: &[StatedVersion]) -> Vec<ResolutionOf<'a, Self>> {
        claims.iter().map(|stated| self.resolve_one(stated, doc_path)).collect()
    }

    fn target(_: &StatedVersion, found: &VersionInFile) -> Option<CitedTarget> {
        Some(CitedTarget::Path(found.file.clone()))
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        match (self.stale_version(unresolved), unresolved.problem.agreeing.first()) {
            (Err(_), Some(agreeing)) => Decision::Holds(agreeing.to_string()),
            (result, _) => result.into(),
        }
    }

    fn unchecked(&self) -> Vec<String> {
        self.declarations.unchecked()
    }
}

impl Claim for StatedVersion {
    fn span(&self) -> Span {
        self.span.clone()
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        (self.form, self.setting) == (other.form, other.setting)
    }
}

impl<'a> ManifestVersions<'a> {
    /// Those of the nearest project above the doc that has the key, or else those of all projects.
    fn nearest(&self, key: &str, doc_path: &str) -> Vec<&VersionInFile> {
        let all = self.by_key.get_or_init(|| self.index()).get(key).map_or(&[][..], Vec::as_slice);
        // A site's manifest tells what builds its pages, and they tell of the product.
        let is_a_page = !classify::is_readme(doc_path) && !classify::is_memory_file(doc_path);
        let is_the_sites_own =
            |file: &str| is_a_page && vocabulary::SITE_DIRECTORIES.contains(repo_path::file_name(project_of(file)));
        let all: Vec<_> = all.iter().filter(|it| !is_the_sites_own(&it.file)).collect();
        for directory in repo_path::ancestors(doc_path) {
            let here: Vec<_> = all.iter().copied().filter(|it| project_of(&it.file) == directory).collect();
            if !here.is_empty() {
                return here;
            }
        }
        all.into_iter().filter(|it| may_be_meant_by(&it.file, doc_path)).collect()
    }

    fn index(&self) -> FxHashMap<String, Vec<VersionInFile>> {
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        for (file, manifest) in self.declarations.manifests() {
            for DeclaredVersion { name, written, bare } in &manifest.versions {
                let Some(requirement) = Requirement::parse(written, *bare) else { continue };
                let version = VersionInFile { file: (*file).to_owned(), written: written.clone(), requirement };
                by_key.entry(package_key(name)).or_default().push(version);
            }
        }
        by_key
    }

    fn resolve_one(&self, stated: &StatedVersion, doc_path: &str) -> ResolutionOf<'a, Self> {
        let mut declared = self.nearest(&stated.key, doc_path);
        // Where a minimum is declared, the version that developers happen to use says nothing of a stated one.
        if stated.form != VersionForm::Exact && declared.iter().any(|it| it.is_a_minimum_of(&stated.key)) {
            declared.retain(|it| it.is_a_minimum_of(&stated.key));
        }
        if let Some(same) = declared.iter().find(|it| it.requirement.lowest().starts_with(&stated.parts)) {
            return Resolution::Holds(VersionInFile::clone(same));
        }
        let (agreeing, disagreeing): (Vec<_>, Vec<_>) = declared.into_iter().cloned().partition(|it| it.allows(stated));
        match agreeing.first() {
            _ if !disagreeing.is_empty() => Resolution::Fails(VersionProblem { agreeing, disagreeing }),
            Some(first) => Resolution::Holds(first.clone()),
            None => Resolution::Unknown(&UNPROVEN),
        }
    }

    fn stale_version(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Result<Finding, Silence> {
        let (doc, stated, problem) = (unresolved.doc, unresolved.claim, unresolved.problem);
        may_be_ours(doc, stated, unresolved.mention())?;
        let held = self.last_held(unresolved).ok_or(&UNPROVEN)?;
        let then = &held.referent;
        let published = self.view.classifier.published_folder(&doc.path);
        if published.is_some_and(|folder| folder.is_empty() || !repo_path::is_within(&then.file, folder)) {
            return Err(&READERS_OWN);
        }
        let in_the_same_file = problem.disagreeing.iter().find(|now| now.file == then.file);
        let now = in_the_same_file.or(problem.disagreeing.first()).ok_or(&UNPROVEN)?;
        let (subject, number) = (doc.at(&stated.span), doc.at(&stated.number));
        let for_that_swift = repo_path::child(repo_path::parent(&now.file), &format!("{SWIFT_VARIANT}{number}"));
        if self.view.cx.snapshot.has_path_starting(&for_that_swift) {
            return Err(&HAS_ITS_OWN_MANIFEST);
        }
        let message = format!(
            "`{}` has {} at `{}`, not {number}: it was changed from `{}`{}",
            now.file,
            doc.at(&stated.name),
            now.written,
            then.written,
            held.until
        );
        // Users may need less than the manifest asks of developers, and would have reported a wrong version by now.
        let is_for_users = !doc.is_for_agents() && !classify::is_for_contributors(&doc.path);
        let may_be_right_for_users = is_for_users && !is_recent(&self.view, held.moment.commit);
        let parts = now.requirement.lowest().into_iter().take(number.split('.').count());
        let new = parts.map(|part| part.to_string()).collect::<Vec<_>>().join(".");
        let fix = Fix::replace(Safety::Unsafe, format!("write {new}"), &doc.path, stated.number.clone(), &new);
        Ok(Finding::new(&STALE_VERSION, doc.location(&stated.span), subject, message)
            .with_severity(if may_be_right_for_users { Severity::Low } else { STALE_VERSION.severity })
            .with_label(format!("now {new}"))
            .with_fix(if stated.form == VersionForm::FirstOfSeveral { None } else { Some(fix) })
            .caused_by(&now.file))
    }

    fn last_held(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Option<LastHeld<VersionInFile>> {
        let (life, VersionProblem { agreeing, disagreeing }) = (unresolved.evidence.life, unresolved.problem);
        let held_at = |moment: &Moment| {
            let then = unresolved.evidence.referent_at(moment)?;
            let has_changed = disagreeing.iter().any(|now| now.file == then.file && now.written != then.written);
            let was_the_same = then.requirement.lowest().starts_with(&unresolved.claim.parts);
            // A range that merely allowed it is no proof while another file still allows it.
            // Nor is it outside agent docs, where the version may be some other product's.
            let is_proof = if agreeing.is_empty() {
                was_the_same || unresolved.doc.is_for_agents()
            } else {
                has_changed && was_the_same
            };
            if is_proof && !agreeing.iter().any(|now| now.file == then.file) { Some(then) } else { None }
        };
        LastHeld::in_a_base(life, held_at).or_else(|| {
            let birth = life.birth()?;
            let suspects = edits_since(self.view.cx.past, birth, disagreeing.iter().map(|now| now.file.as_str()));
            LastHeld::in_history(life, birth, suspects, held_at)
        })
    }
}

impl VersionInFile {
    /// A library's `^2.1` is the version in use, and a runtime's is what the project asks of its users.
    fn is_a_minimum_of(&self, key: &str) -> bool {
        self.requirement.is_open_ended() || (is_a_runtime(key) && self.written.starts_with(['^', '~', '>']))
    }

    fn allows(&self, stated: &StatedVersion) -> bool {
        if stated.form != VersionForm::Exact {
            return !self.is_a_minimum_of(&stated.key)
                || self.requirement.lowest()[..stated.parts.len()] <= stated.parts[..];
        }
        let number = stated.parts.iter().map(u64::to_string).collect::<Vec<_>>().join(".");
        Requirement::parse(&number, BareVersion::Prefix).is_none_or(|it| it.overlaps(&self.requirement))
    }
}

/// What the text alone shows. It is asked before any history is read.
fn may_be_ours(doc: &Doc, stated: &StatedVersion, mention: Mention) -> Result<(), Silence> {
    let is_about_the_project = classify::is_readme(&doc.path) || classify::is_for_contributors(&doc.path);
    let is_for_agents = doc.is_for_agents() || doc.path.starts_with('.');
    match (mention, stated.setting) {
        (Mention::Negated, _) => Err(&NEGATED),
        (Mention::Example, _) => Err(&AN_EXAMPLE),
        (_, VersionSetting::AboutThatVersion) => Err(&ABOUT_THAT_VERSION),
        _ if is_for_agents => Ok(()),
        _ if may_be_a_target_framework(doc, stated) => Err(&NOT_A_REQUIREMENT),
        // A guide may name the version of a library that its reader's project has.
        (_, VersionSetting::Requirement) if is_about_the_project || is_a_runtime(&stated.key) => Ok(()),
        (_, VersionSetting::Requirement | VersionSetting::Plain) => Err(&NOT_A_REQUIREMENT),
    }
}

/// `global.json` gives the SDK that builds a project, and users are told of the older .NET that it runs on.
fn may_be_a_target_framework(doc: &Doc, stated: &StatedVersion) -> bool {
    let names_the_sdk = doc.block_at(stated.span.start).is_some_and(|block| doc.at(&block.span).contains("SDK"));
    stated.key == "dotnet" && !names_the_sdk && !classify::is_for_contributors(&doc.path)
}

/// Its name, and all of its version that a doc is held to.
fn without_patch(version: &DeclaredVersion) -> (&str, String) {
    let is_one_number = !version.written.contains([' ', ',', '|']);
    let parts = version.written.split('.').take(if is_one_number { 2 } else { usize::MAX });
    (&version.name, parts.collect::<Vec<_>>().join("."))
}
