//! Whether a task that cannot be found was once there, and what it is called now.

use std::sync::Arc;

use super::DEAD_COMMAND;
use super::lookup::{Lookup, Manifests};
use crate::audits::docs::Doc;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::invocation::{Invocation, Request, Wanted};
use crate::base::text::Text;
use crate::base::wording::nearest;
use crate::base::{limits, repo_path};
use crate::finding::{Finding, Fix, Safety, Severity};
use crate::formats::tasks::{Runner, TaskFile};
use crate::git;
use crate::git::{ObjectId, Touch};
use crate::snapshot::Past;

/// Tasks that any project has, so that a guide may well mean the reader's own.
const COMMON_TASKS: [&str; 11] =
    ["build", "test", "dev", "start", "lint", "deploy", "install", "preview", "serve", "clean", "format"];
/// Docs that speak to those who work on the repository itself.
const CONTRIBUTOR_WORDS: [&str; 5] = ["readme", "contribut", "develop", "hacking", "building"];

/// When a task stopped being defined.
struct Loss {
    file: String,
    /// With no commit, it is the change being checked.
    commit: Option<ObjectId>,
    before: Arc<TaskFile>,
    after: Arc<TaskFile>,
}

pub struct TaskHistory<'a> {
    past: &'a Past,
    /// Each version of a manifest, newest first, with the commit that made it.
    versions: Memo<String, Vec<(ObjectId, Text)>>,
}

impl<'a> TaskHistory<'a> {
    pub fn new(past: &'a Past) -> Self {
        Self { past, versions: Memo::default() }
    }

    /// `in_bases` holds each base's manifests with the same request's look-up there.
    pub fn finding(
        &self,
        manifests: &Manifests,
        doc: &Doc,
        invocation: &Invocation,
        (lookup, mention): (&Lookup, Mention),
        in_bases: &[(&Manifests, Lookup)],
    ) -> Option<Finding> {
        let request = &invocation.request;
        if mention == Mention::Negated || !is_about_this_repository(doc, request, mention) {
            return None;
        }
        let loss = in_bases.iter().find_map(|(then, earlier)| lost_since_base(manifests, doc, lookup, then, earlier));
        let finding = |message: String| {
            Finding::new(&DEAD_COMMAND, doc.location(&invocation.subject), doc.at(&invocation.subject), message)
        };
        if let (Lookup::NoSuchWorkspace, Some(workspace)) = (lookup, &request.workspace) {
            let is_proven = loss.is_some() || self.was_a_package(workspace);
            let message =
                format!("{} package `{workspace}`", if is_proven { "there is no longer a" } else { "there is no" });
            let finding = finding(message).with_label("no such workspace").with_severity(if is_proven {
                Severity::High
            } else {
                Severity::Medium
            });
            return (is_proven || (doc.is_for_agents() && mention == Mention::Asserted)).then_some(finding);
        }
        let (files, is_claim) =
            if let Lookup::Undefined { files, is_claim } = lookup { (&files[..], *is_claim) } else { (&[][..], false) };
        let loss = loss.or_else(|| {
            self.lost_earlier(manifests, request, files).filter(|_| doc.is_for_agents() || mention == Mention::Asserted)
        });
        let (noun, name) = (noun(request), &request.name);
        let rename = |to: &str, safety| {
            Fix::replace(safety, format!("call `{to}` instead"), &doc.path, invocation.name.clone(), to)
        };
        if let Some((loss, to)) = loss.as_ref().and_then(|loss| Some((loss, new_name(manifests, request, loss)?))) {
            let message = format!("the {noun} `{name}` was renamed to `{to}` in `{}`", loss.file);
            return Some(
                finding(message)
                    .with_label(format!("now `{to}`"))
                    .with_fix(rename(&to, Safety::Safe))
                    .caused_by(&loss.file),
            );
        }
        let parsed: Vec<_> =
            files.iter().chain(loss.as_ref().map(|loss| &loss.file)).map(|file| manifests.parsed(file)).collect();
        let guess = nearest(name, parsed.iter().flat_map(|file| offered(request, file)));
        let hint = guess.map(|guess| format!("; the nearest is `{guess}`")).unwrap_or_default();
        let finding = match loss {
            Some(Loss { file, commit, .. }) => {
                let when =
                    commit.map_or_else(|| "by this change".to_owned(), |commit| format!("in {}", git::short(commit)));
                finding(format!("the {noun} `{name}` was removed from `{file}` {when}{hint}"))
                    .with_label(format!("removed {when}"))
                    .caused_by(file)
            }
            None if is_claim && !request.is_made_up() && doc.is_for_agents() && mention < Mention::Output => {
                let finding = finding(format!("there is no {noun} `{name}`{hint}"))
                    .with_label(format!("no such {noun}"))
                    .with_severity(Severity::Medium);
                files.iter().fold(finding, Finding::caused_by)
            }
            None => return None,
        };
        Some(finding.with_fix(guess.map(|guess| rename(guess, Safety::Unsafe))))
    }

    fn versions(&self, file: &str) -> Arc<Vec<(ObjectId, Text)>> {
        self.versions.get(file.to_owned(), || {
            let touches = self
                .past
                .history()
                .into_iter()
                .flat_map(|history| history.touches(file))
                .take(limits::VERSIONS_SEARCHED);
            touches
                .map(|touch| {
                    (touch.commit.id, Text::decode(self.past.read_at(touch.commit.id, file).unwrap_or_default()))
                })
                .collect()
        })
    }

    fn lost_earlier(&self, manifests: &Manifests, request: &Request, files: &[String]) -> Option<Loss> {
        if request.wanted == Wanted::Binary {
            let sources = [format!("src/bin/{}.rs", request.name), format!("src/bin/{}/main.rs", request.name)];
            if let Some(source) = self
                .removals()
                .filter(|touch| sources.iter().any(|source| touch.path.ends_with(source)))
                .max_by_key(|touch| touch.commit)
            {
                return Some(Loss {
                    file: source.path.to_owned(),
                    commit: Some(source.commit.id),
                    before: Arc::default(),
                    after: Arc::default(),
                });
            }
        }
        // Any manifest may have held a crate, a removed one too; the likeliest lie in its own directory.
        let mut files = files.to_vec();
        if request.runner == Runner::Cargo {
            files.retain(|file| files_might_hold(file, &request.name) || manifests.of(Runner::Cargo).nth(8).is_none());
            files.extend(
                self.removed_manifests(Runner::Cargo)
                    .filter(|file| files_might_hold(file, &request.name))
                    .map(str::to_owned),
            );
        }
        files.into_iter().take(8).find_map(|file| {
            let versions = self.versions(&file);
            let parse = |text: &Text| Arc::new(request.runner.parse(text.as_str()));
            let defines = |text: &Text| {
                text.as_str().contains(&request.name)
                    && offered(request, &parse(text)).any(|name| *name == request.name)
            };
            let pair = versions.windows(2).find(|pair| defines(&pair[1].1))?;
            Some(Loss { file, commit: Some(pair[0].0), before: parse(&pair[1].1), after: parse(&pair[0].1) })
        })
    }

    fn removals(&self) -> impl Iterator<Item = Touch<'a>> {
        self.past.history().into_iter().flat_map(|history| history.removals_below(""))
    }

    fn removed_manifests(&self, runner: Runner) -> impl Iterator<Item = &'a str> {
        self.removals().map(|touch| touch.path).filter(move |path| Runner::of_manifest(path) == Some(runner))
    }

    fn was_a_package(&self, name: &str) -> bool {
        let mut likely = self
            .removed_manifests(Runner::Node)
            .filter(|file| files_might_hold(file, repo_path::file_name(name)))
            .take(8);
        likely.any(|file| {
            self.versions(file)
                .iter()
                .take(4)
                .any(|(_, text)| Runner::Node.parse(text.as_str()).package.as_deref() == Some(name))
        })
    }
}

/// Whether a manifest's directory is named after the package, as `crates/cli` is after `acme-cli`.
fn files_might_hold(manifest: &str, package: &str) -> bool {
    package.replace('_', "-").ends_with(&repo_path::file_name(repo_path::parent(manifest)).replace('_', "-"))
}

fn lost_since_base(manifests: &Manifests, doc: &Doc, now: &Lookup, then: &Manifests, earlier: &Lookup) -> Option<Loss> {
    let Lookup::Defined { file, is_exact } = earlier else { return None };
    let (before, after) = (then.parsed(file), manifests.parsed(file));
    let is_lost = match now {
        // The task may still be there, and only the doc have moved away from it.
        Lookup::Defined { .. } => *is_exact && !before.offers_the_same_as(&after),
        _ => *is_exact || doc.is_for_agents(),
    };
    is_lost.then(|| Loss { file: file.clone(), commit: None, before, after })
}

/// The one name that appeared with the same body when the old one went, if it is still defined.
fn new_name(manifests: &Manifests, request: &Request, loss: &Loss) -> Option<String> {
    let is_current = |name: &&String| offered(request, &manifests.parsed(&loss.file)).any(|offered| offered == *name);
    if request.wanted == Wanted::Crate {
        return loss.after.package.as_ref().filter(is_current).cloned();
    }
    let body = loss.before.tasks.get(&request.name).filter(|body| !body.is_empty())?;
    let mut twins = loss
        .after
        .tasks
        .iter()
        .filter(|(name, other)| *other == body && !loss.before.tasks.contains_key(*name))
        .map(|(name, _)| name);
    twins.next().filter(|_| twins.next().is_none()).filter(is_current).cloned()
}

fn offered<'f>(request: &Request, file: &'f TaskFile) -> impl Iterator<Item = &'f str> + use<'f> {
    let package = file.package.as_deref().filter(|_| request.runner == Runner::Cargo);
    let has_tasks = request.wanted != Wanted::Crate;
    file.tasks.keys().map(String::as_str).filter(move |_| has_tasks).chain(package)
}

fn is_about_this_repository(doc: &Doc, request: &Request, mention: Mention) -> bool {
    let is_for_contributors = || CONTRIBUTOR_WORDS.iter().any(|word| doc.path.to_lowercase().contains(word));
    doc.is_for_agents()
        || (mention < Mention::Output && (!COMMON_TASKS.contains(&request.name.as_str()) || is_for_contributors()))
}

fn noun(request: &Request) -> &'static str {
    match (request.runner, request.wanted) {
        (Runner::Node, _) => "script",
        (Runner::Make, _) => "target",
        (Runner::Just, _) => "recipe",
        (Runner::Task, _) => "task",
        (Runner::Cargo, Wanted::Binary) => "binary",
        (Runner::Cargo, _) => "crate",
    }
}
