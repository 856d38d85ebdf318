//! Commands that run a source by another name than its path: a Python module, a Go package pattern, a test, an
//! agent's slash command, or a build tool's wrapper.

mod lookup;
pub mod target;

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use self::lookup::{TargetLookup, endings_of, python_definitions, respelled};
use self::target::{Target, TargetKind};
use super::last_held::{LastHeld, edits_since};
use super::paths::removal::{self, Fate};
use super::paths::unmatched::PathsAndPast;
use super::tasks::DEAD_COMMAND;
use super::{
    AN_EXAMPLE, Affected, Claim, ClaimKind, Decision, NEGATED, READERS_OWN, Resolution, ResolutionOf, Silence,
    UNPROVEN, Unresolved, cited_text, when,
};
use crate::audits::docs::edits::{self, Versions};
use crate::audits::docs::life::Moment;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::References;
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, classify, vocabulary};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::base::wording::nearest;
use crate::finding::{CitedTarget, Finding, Fix, Reason, Rule, Safety, Severity};
use crate::formats::Span;
use crate::snapshot::Base;

static NO_TEST_FILE: Reason = Reason::new("no-test-file", "the test's file is not there, which is checked as a path");
static STILL_A_COMMAND: Reason = Reason::new(
    "still-a-command",
    "agents have a built-in command of this name, or its file has moved and kept the name",
);

#[rustfmt::skip]
const BUILT_IN_SLASH_COMMANDS: [&str; 16] = [
    "/clear", "/compact", "/config", "/context", "/debug", "/diff", "/doctor", "/help", "/init", "/loop", "/memory",
    "/plan", "/review", "/security-review", "/simplify", "/status",
];

pub struct Targets<'a>(PathsAndPast<'a>);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TargetFile(String);

impl fmt::Display for TargetFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.0)
    }
}

#[derive(PartialEq)]
pub enum TargetProblem {
    NoFile,
    NotDefined { name: String, file: String },
}

impl<'a> ClaimKind<'a> for Targets<'a> {
    const NAME: &'static str = "target";
    const RULES: &'static [&'static Rule] = &[&DEAD_COMMAND];

    type At<'b> = Targets<'b>;
    type Claim = Target;
    type Referent = TargetFile;
    type Problem = TargetProblem;

    fn new(view: View<'a>) -> Self {
        Self(PathsAndPast::new(view))
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let mut affected = Affected::by_moved_files();
        let lost_a_definition = |old: &Text, new: &Text| {
            let kept: BTreeSet<_> = python_definitions(new.as_str()).collect();
            python_definitions(old.as_str()).any(|name| name.to_lowercase().contains("test") && !kept.contains(name))
        };
        for file in base.change.files() {
            if edits::is_edit(file) {
                if is_a_test_file(&file.path) && Versions::of(&base.change, file).may_differ(lost_a_definition) {
                    affected.add_file_name(&file.path, "::");
                }
            } else if let Some(folder) = file.path.strip_suffix("/__main__.py").or(file.path.strip_suffix("/SKILL.md"))
            {
                affected.add_file_name(folder, "");
            } else if let Some(command) = file.path.strip_suffix(".prompt.md") {
                affected.add_file_name(command, "");
            }
        }
        affected
    }

    fn cited_text(doc: &Doc) -> Option<String> {
        Some(cited_text::of_blocks(doc, doc.derived(References::of).targets.iter().map(|target| target.span.start)))
    }

    fn extract(&self, doc: &Doc, _unchecked: &mut Vec<String>) -> Vec<Target> {
        let mut targets = doc.derived(References::of).targets.clone();
        // In a guide, such a word is a route or a command of the product.
        if !is_for_contributors(doc) {
            targets.retain(|target| target.kind != TargetKind::SlashCommand);
        }
        targets
    }

    fn resolve(&self, _doc: &Doc, doc_path: &str, targets: &[Target]) -> Vec<ResolutionOf<'a, Self>> {
        targets.iter().map(|target| self.resolve_one(doc_path, target)).collect()
    }

    fn target(_: &Target, TargetFile(path): &TargetFile) -> Option<CitedTarget> {
        Some(CitedTarget::Path(path.clone()))
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        self.dead_target(unresolved).into()
    }
}

impl Claim for Target {
    fn span(&self) -> Span {
        self.span.clone()
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        (self.kind, &self.after_cd) == (other.kind, &other.after_cd)
    }
}

impl<'a> Targets<'a> {
    fn file_of(&self, doc_path: &str, target: &Target) -> Option<String> {
        TargetLookup { paths: &self.0.view.paths, doc_path, target }.file()
    }

    fn resolve_one(&self, doc_path: &str, target: &Target) -> ResolutionOf<'a, Self> {
        match (self.file_of(doc_path, target), target.kind) {
            (Some(file), TargetKind::Test) => self.resolve_test(target, file),
            (Some(file), _) => Resolution::Holds(TargetFile(file)),
            (None, TargetKind::Test) => Resolution::Unknown(&NO_TEST_FILE),
            (None, _) => Resolution::Fails(TargetProblem::NoFile),
        }
    }

    fn resolve_test(&self, target: &Target, file: String) -> ResolutionOf<'a, Self> {
        let text = match self.0.view.cx.snapshot.text(&file) {
            Ok(text) => text,
            Err(unreadable) => return Resolution::Unreadable(unreadable.about(&file)),
        };
        // A test's parameters follow it in brackets.
        let without_parameters = target.written.split('[').next().unwrap_or_default();
        for name in without_parameters.split("::").skip(1) {
            if !python_definitions(text.as_str()).any(|defined| defined == name) {
                return Resolution::Fails(TargetProblem::NotDefined { name: name.to_owned(), file });
            }
            let inherits =
                text.as_str().split_once(&format!("class {name}(")).map(|(_, bases)| bases.split(')').next());
            if inherits.flatten().is_some_and(|bases| !bases.ends_with("TestCase")) {
                break;
            }
        }
        Resolution::Holds(TargetFile(file))
    }

    fn dead_target(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Result<Finding, Silence> {
        let (doc, target) = (unresolved.doc, unresolved.claim);
        self.may_be_ours(doc, target, unresolved.mention())?;
        if target.kind == TargetKind::Wrapper {
            return self.misnamed_wrapper(doc, target);
        }
        let held = self.last_held(unresolved).ok_or(&UNPROVEN)?;
        if let TargetProblem::NotDefined { name, file } = unresolved.problem {
            return Ok(self.lost_test(doc, target, name, file, &held));
        }
        let (view, old) = (&self.0.view, &held.referent.0);
        let fate = match view.cx.past.bases().iter().find(|base| base.commit == held.moment.commit) {
            Some(base) => removal::in_change(view, base, old),
            None => removal::in_history(view, old, None),
        };
        let meant = format!("the {} `{}` meant `{old}`, which", target.kind.noun(), target.written);
        let finding = match fate {
            Fate::Unmoved => return Err(&UNPROVEN),
            Fate::Renamed { to, by } => {
                self.has_not_kept_its_name(target, &to.path)?;
                // It has left the agent's folder under its own name, so it is shipped for others to install.
                if target.kind == TargetKind::SlashCommand
                    && repo_path::file_name(old) == repo_path::file_name(&to.path)
                    && !to.path.starts_with('.')
                    && !old.ends_with("/SKILL.md")
                {
                    return Err(&STILL_A_COMMAND);
                }
                let safety = if to.is_certain { Safety::Safe } else { Safety::Unsafe };
                new_finding(doc, target, format!("{meant} was renamed to `{}` {}", to.path, when(by)))
                    .with_label("renamed")
                    .with_fix(self.follow_rename(doc, target, old, &to.path, safety))
            }
            Fate::Deleted { by } => {
                new_finding(doc, target, format!("{meant} was removed {}", when(by))).with_label("removed")
            }
        };
        // With no new name here, it may have moved to a plugin, or to each user's own folder.
        let may_be_installed = target.kind == TargetKind::SlashCommand && finding.fix.is_none();
        Ok(finding.with_severity(if may_be_installed { Severity::Low } else { Severity::High }).caused_by(old))
    }

    fn may_be_ours(&self, doc: &Doc, target: &Target, mention: Mention) -> Result<(), Silence> {
        let is_published = self.0.view.classifier.published_folder(&doc.path).is_some();
        let mut words = target.written.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let stock_words = [&vocabulary::COMMON_STEMS, &vocabulary::SOURCE_DIRECTORIES, &vocabulary::STOCK_TASK_WORDS];
        let is_stock =
            target.kind == TargetKind::Wrapper || words.all(|word| stock_words.iter().any(|it| it.contains(word)));
        match mention {
            Mention::Negated => Err(&NEGATED),
            Mention::Example if is_stock && !doc.is_for_agents() => Err(&AN_EXAMPLE),
            _ if is_stock && (is_published || !is_for_contributors(doc)) => Err(&READERS_OWN),
            _ if BUILT_IN_SLASH_COMMANDS.contains(&target.written.as_str()) => Err(&STILL_A_COMMAND),
            Mention::Asserted | Mention::Example | Mention::Output => Ok(()),
        }
    }

    fn last_held(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Option<LastHeld<TargetFile>> {
        let (life, past) = (unresolved.evidence.life, self.0.view.cx.past);
        let held_at = |moment: &Moment| unresolved.evidence.referent_at(moment);
        let in_a_base = LastHeld::in_a_base(life, held_at);
        if in_a_base.is_some() || !life.is_committed() {
            return in_a_base;
        }
        let suspects = match unresolved.problem {
            TargetProblem::NotDefined { file, .. } => edits_since(past, life.birth()?, [file.as_str()]),
            TargetProblem::NoFile => {
                let (endings, history) = (endings_of(unresolved.claim), past.history()?);
                let removed = endings.iter().flat_map(|ending| self.0.removed_ending_with(ending, life));
                removed.filter_map(|path| history.last_removal(path)).collect()
            }
        };
        if suspects.is_empty() {
            return None;
        }
        LastHeld::in_history(life, life.birth()?, suspects, held_at)
    }

    /// A skill is called by the name in its front matter, whatever its folder's.
    fn has_not_kept_its_name(&self, target: &Target, successor: &str) -> Result<(), Silence> {
        let Some(name) = target.written.strip_prefix('/') else { return Ok(()) };
        let names_it =
            |line: &str| line.strip_prefix("name:").is_some_and(|it| it.trim_matches([' ', '"', '\'']) == name);
        let text = self.0.view.cx.snapshot.text(successor);
        if text.is_ok_and(|text| text.as_str().lines().any(names_it)) { Err(&STILL_A_COMMAND) } else { Ok(()) }
    }

    fn follow_rename(&self, doc: &Doc, target: &Target, old: &str, new: &str, safety: Safety) -> Option<Fix> {
        let edited = Target { written: respelled(target, old, new)?, ..target.clone() };
        if self.file_of(&doc.path, &edited)? != new {
            return None;
        }
        Some(rewrite(doc, target, &edited.written, safety).leading_to(&TargetFile(new.to_owned())))
    }

    fn lost_test(&self, doc: &Doc, target: &Target, name: &str, file: &str, held: &LastHeld<TargetFile>) -> Finding {
        let text = self.0.view.cx.snapshot.text(file).ok();
        let guess = text.as_ref().and_then(|text| nearest(name, python_definitions(text.as_str())));
        let edited = guess.map(|guess| target.written.replacen(&format!("::{name}"), &format!("::{guess}"), 1));
        new_finding(doc, target, format!("the test `{name}` was removed from `{file}`{}", held.until))
            .with_label("no such test")
            .with_fix(edited.map(|edited| rewrite(doc, target, &edited, Safety::Unsafe)))
            .caused_by(file)
    }

    /// A wrapper that was removed is reported as a path. This is for `./gradle`, where the script is `./gradlew`.
    fn misnamed_wrapper(&self, doc: &Doc, target: &Target) -> Result<Finding, Silence> {
        let wrapper = Target { written: format!("{}w", target.written), ..target.clone() };
        let file = self.file_of(&doc.path, &wrapper).ok_or(&UNPROVEN)?;
        let message = format!("there is no program `{}`; the wrapper is `{}`", target.written, wrapper.written);
        Ok(new_finding(doc, target, message)
            .with_severity(Severity::Medium)
            .with_label("no such program")
            .with_fix(rewrite(doc, target, &wrapper.written, Safety::Unsafe))
            .caused_by(file))
    }
}

fn is_for_contributors(doc: &Doc) -> bool {
    doc.is_for_agents() || classify::is_for_contributors(&doc.path) || classify::is_readme(&doc.path)
}

fn is_a_test_file(path: &str) -> bool {
    path.ends_with(".py") && repo_path::file_name(path).contains("test")
}

fn new_finding(doc: &Doc, target: &Target, message: String) -> Finding {
    Finding::new(&DEAD_COMMAND, doc.location(&target.span), doc.at(&target.span), message)
}

fn rewrite(doc: &Doc, target: &Target, text: &str, safety: Safety) -> Fix {
    Fix::replace(safety, format!("write `{text}` instead"), &doc.path, target.span.clone(), text)
}
