//! Libraries that a doc presents as in use, and that have left every manifest.

mod former;
mod named;
mod other_uses;

use std::fmt;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::former::FormerDependencies;
use self::named::{NamedLibrary, libraries_in};
use self::other_uses::OtherUses;
use super::declarations::{Declarations, changed_manifests, may_be_meant_by};
use super::last_held::{HeldUntil, LastHeld, edits_since};
use super::{
    AN_EXAMPLE, Affected, Claim, ClaimKind, Decision, NEGATED, Resolution, ResolutionOf, Silence, UNPROVEN, Unresolved,
    cited_text,
};
use crate::audits::docs::life::Moment;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, classify};
use crate::finding::{CitedTarget, Finding, Fix, Reason, Rule, Safety, Severity};
use crate::formats::Span;
use crate::formats::manifests::package_names::{package_key, words_for};
use crate::formats::manifests::{self, Manifest};
use crate::formats::parts::FilePart;
use crate::git::ObjectId;
use crate::snapshot::{Base, Snapshot};

pub static DROPPED_DEPENDENCY: Rule = Rule {
    id: "docs/dropped-dependency",
    severity: Severity::Low,
    summary: "A doc presents a library as in use, and it has left every manifest.",
    explanation: "\
Reads the names in a list of the stack, and those after words such as \"uses\" and \"built with\", in agent docs, READMEs and docs for \
contributors. One is reported only if a manifest has had it since it was written and none has it now. An agent that believes the doc \
will import a package that is not installed.

A library that a build script, a workflow or a tool's config has taken over is left alone, and so is one whose name is an ordinary word.

Name the library that is used now. Where one took its place in the same commit, that is offered as an unsafe fix.",
    example: "Validate input with `zod`.    (after package.json replaced it with `valibot`)",
    ..Rule::DEFAULTS
};

static STILL_IN_USE: Reason = Reason::new(
    "still-in-use",
    "a manifest, a build script or a tool's config still names it, or the repository has code of that name",
);

pub struct Dependencies<'a> {
    view: View<'a>,
    declarations: Declarations<'a>,
    by_key: OnceLock<FxHashMap<String, Dependency>>,
    /// By commit. `None` is this snapshot.
    other_uses: Memo<Option<ObjectId>, OtherUses>,
    former: FormerDependencies<'a>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Dependency {
    name: String,
    file: String,
}

impl fmt::Display for Dependency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the dependency `{}` of `{}`", self.name, self.file)
    }
}

impl<'a> ClaimKind<'a> for Dependencies<'a> {
    const NAME: &'static str = "dependency";
    const RULES: &'static [&'static Rule] = &[&DROPPED_DEPENDENCY];

    type At<'b> = Dependencies<'b>;
    type Claim = NamedLibrary;
    type Referent = Dependency;
    type Problem = ();

    fn new(view: View<'a>) -> Self {
        let (declarations, former) = (Declarations::new(view.cx), FormerDependencies::new(view.clone()));
        Self { view, declarations, by_key: OnceLock::new(), other_uses: Memo::default(), former }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let mut affected = Affected::default();
        for (_, [old, new]) in changed_manifests(&base.change) {
            affected.words.extend(old.dependencies.difference(&new.dependencies).flat_map(|name| words_for(name)));
        }
        affected
    }

    fn cited_text(doc: &Doc) -> Option<String> {
        let libraries = if classify::describes_the_repository(doc) { libraries_in(doc) } else { Vec::new() };
        Some(cited_text::of_blocks(doc, libraries.iter().map(|library| library.span.start)))
    }

    /// A guide, or a skill for other projects, names the libraries of its reader.
    fn extract(&self, doc: &Doc, _unchecked: &mut Vec<String>) -> Vec<NamedLibrary> {
        if !classify::describes_the_repository(doc) || self.view.classifier.published_folder(&doc.path).is_some() {
            return Vec::new();
        }
        libraries_in(doc)
    }

    fn resolve(&self, _doc: &Doc, _doc_path: &str, claims: &[NamedLibrary]) -> Vec<ResolutionOf<'a, Self>> {
        let resolve = |library: &NamedLibrary| match self.by_key.get_or_init(|| self.index()).get(&library.key) {
            Some(dependency) => Resolution::Holds(dependency.clone()),
            None => Resolution::Fails(()),
        };
        claims.iter().map(resolve).collect()
    }

    fn target(_: &NamedLibrary, found: &Dependency) -> Option<CitedTarget> {
        Some(CitedTarget::Part { path: found.file.clone(), part: FilePart::Entry(found.name.clone()) })
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        self.dropped_dependency(unresolved).into()
    }

    fn unchecked(&self) -> Vec<String> {
        self.declarations.unchecked()
    }
}

impl Claim for NamedLibrary {
    fn span(&self) -> Span {
        self.span.clone()
    }

    fn means_the_same_as(&self, _other: &Self) -> bool {
        true
    }
}

impl<'a> Dependencies<'a> {
    fn index(&self) -> FxHashMap<String, Dependency> {
        let mut by_key = FxHashMap::default();
        for (file, manifest) in self.declarations.manifests() {
            for name in manifest.dependencies.iter().chain(&manifest.optional_dependencies) {
                let dependency = || Dependency { name: name.clone(), file: (*file).to_owned() };
                by_key.entry(package_key(name)).or_insert_with(dependency);
            }
        }
        by_key
    }

    fn dropped_dependency(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Result<Finding, Silence> {
        let (doc, span) = (unresolved.doc, &unresolved.claim.span);
        match unresolved.mention() {
            Mention::Negated => return Err(&NEGATED),
            Mention::Example => return Err(&AN_EXAMPLE),
            Mention::Asserted | Mention::Output => {}
        }
        let held = self.last_held(unresolved).ok_or(&UNPROVEN)?;
        let Dependency { name, file } = &held.referent;
        // What took it over when it left counts for good, so that no edit of a workflow has to be searched for.
        let when_it_left = match held.until {
            HeldUntil::Commit(commit) => self.view.cx.past.snapshot_at(commit.id).map(|then| (commit.id, then)),
            HeldUntil::ThisChange | HeldUntil::Unknown => None,
        };
        let now = self.view.cx.snapshot;
        let is_named_in = |commit, snapshot| self.other_uses.get(commit, || OtherUses::of(snapshot)).has(name);
        if is_named_in(None, now) || when_it_left.iter().any(|(commit, then)| is_named_in(Some(*commit), then)) {
            return Err(&STILL_IN_USE);
        }
        let successor = self.successor(&held, when_it_left.as_ref().map_or(now, |(_, then)| then));
        let replaced = successor.as_ref().map(|new| format!(", and `{new}` was added")).unwrap_or_default();
        let message =
            format!("`{name}` is no longer a dependency: it was removed from `{file}`{}{replaced}", held.until);
        let rename =
            |new: String| Fix::replace(Safety::Unsafe, format!("name `{new}` instead"), &doc.path, span.clone(), new);
        Ok(Finding::new(&DROPPED_DEPENDENCY, doc.location(span), doc.at(span), message)
            .with_label("in no manifest")
            .with_fix(successor.map(rename))
            .caused_by(file))
    }

    fn last_held(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Option<LastHeld<Dependency>> {
        let (life, key) = (unresolved.evidence.life, &unresolved.claim.key);
        let in_one_of = |files: &[&str], moment: &Moment| {
            files.iter().filter(|file| may_be_meant_by(file, &unresolved.doc.path)).find_map(|file| {
                let manifest = self.former.manifest_at(moment.commit, file)?;
                let name = manifest.dependencies.iter().find(|name| package_key(name) == *key)?;
                Some(Dependency { name: name.clone(), file: (*file).to_owned() })
            })
        };
        let changed = life.bases().flat_map(|(base, _)| base.change.files()).map(|file| file.path.as_str());
        let changed: Vec<_> = changed.filter(|path| manifests::format_with_versions(path).is_some()).collect();
        let in_a_base = LastHeld::in_a_base(life, |moment| in_one_of(&changed, moment));
        if in_a_base.is_some() || !life.is_committed() {
            return in_a_base;
        }
        let files = self.former.manifests_that_had(key, life);
        if files.is_empty() {
            return None;
        }
        let birth = life.birth()?;
        let suspects = edits_since(self.view.cx.past, birth, files.iter().copied());
        LastHeld::in_history(life, birth, suspects, |moment| in_one_of(&files, moment))
    }

    /// The one dependency that came, in an edit that removed no other.
    fn successor(&self, held: &LastHeld<Dependency>, after: &Snapshot) -> Option<String> {
        let file = &held.referent.file;
        let old = self.former.manifest_at(held.moment.commit, file)?;
        after.entry(file)?;
        let new: Manifest = manifests::format_with_versions(file)?.parse(file, after.text(file).ok()?.as_str()).ok()?;
        let added: Vec<_> = new.dependencies.difference(&old.dependencies).collect();
        match (&added[..], old.dependencies.difference(&new.dependencies).count()) {
            ([only], 1) => Some(String::clone(only)),
            _ => None,
        }
    }
}
