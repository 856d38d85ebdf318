//! Documented commands: whether the runner would find what they ask for. None is ever run.

mod lookup;
mod verdict;

use self::lookup::{Lookup, Manifests};
use self::verdict::TaskHistory;
use super::{Affected, Claim, ClaimKind, Decision, Resolution, ResolutionOf, UNPROVEN, Unresolved};
use crate::audits::docs::Doc;
use crate::audits::docs::edits::{self, Versions};
use crate::audits::docs::references::References;
use crate::audits::docs::references::invocation::Invocation;
use crate::audits::docs::view::View;
use crate::finding::Reason;
use crate::finding::Rule;
use crate::formats::Span;
use crate::formats::tasks::Runner;
use crate::snapshot::Base;

pub static DEAD_COMMAND: Rule = Rule {
    id: "docs/dead-command",
    summary: "A documented command asks for a script, target, recipe or crate that is not there.",
    explanation: "\
Reads npm, pnpm, yarn and bun scripts (with workspaces and `cd`), make targets (with includes and pattern rules), just and Task \
recipes, `cargo -p` and `--bin`, and scripts run by their path, which must exist and be executable. No command is ever run.

The finding is high when the task was once defined. It is medium, and only in agent docs, when no manifest ever defined it.

Correct the command or restore the task. The safe fix follows a task that was renamed with its body unchanged, and sets a missing run bit.",
    example: "Run `npm run test:unit` before you push.    (after package.json renamed it to `test:fast`)",
    ..Rule::DEFAULTS
};

static ONLY_THE_RUNNER_KNOWS: Reason = Reason::new("only-the-runner-knows", "only the runner could tell");

pub struct Tasks<'a> {
    view: View<'a>,
    manifests: Manifests<'a>,
    history: TaskHistory<'a>,
}

impl Tasks<'_> {
    /// The commands in a doc whose task some manifest defines.
    pub fn defined_in(&self, doc: &Doc) -> Vec<Span> {
        let is_defined = |invocation: &&Invocation| {
            matches!(self.manifests.look_up(&invocation.request, &doc.path), Lookup::Defined { .. })
        };
        doc.derived(References::of).invocations.iter().filter(is_defined).map(Invocation::span).collect()
    }
}

impl<'a> ClaimKind<'a> for Tasks<'a> {
    const NAME: &'static str = "task";
    const RULES: &'static [&'static Rule] = &[&DEAD_COMMAND];

    type Claim = Invocation;
    type Referent = String;
    type Problem = Lookup;

    fn new(view: View<'a>) -> Self {
        Self { manifests: Manifests::new(view.cx.snapshot), history: TaskHistory::new(view.cx.past), view }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let mut affected = Affected::by_moved_files();
        for file in base.change.files() {
            let runner = match Runner::of_file(&file.path) {
                Some(runner) if edits::is_edit(file) => {
                    let differs = Versions::of(&base.change, file).may_differ(|old, new| {
                        !runner.parse(old.as_str()).offers_the_same_as(&runner.parse(new.as_str()))
                    });
                    if !differs {
                        continue;
                    }
                    runner
                }
                Some(runner) => runner,
                None if !edits::is_edit(file) && file.path.ends_with("src/main.rs") => Runner::Cargo,
                None => continue,
            };
            let programs: &[&str] = match runner {
                Runner::Node => &["npm", "pnpm", "yarn", "bun"],
                Runner::Make => &["make", "gmake"],
                Runner::Just => &["just"],
                Runner::Task => &["task"],
                Runner::Cargo => &["cargo"],
            };
            affected.words.extend(programs.iter().map(|program| (*program).to_owned()));
        }
        affected
    }

    fn extract(&self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<Invocation> {
        let references = doc.derived(References::of);
        unchecked.extend_from_slice(&references.limits_met);
        references.invocations.clone()
    }

    fn resolve(&self, _: &Doc, doc_path: &str, invocations: &[Invocation]) -> Vec<ResolutionOf<'a, Self>> {
        let resolve = |invocation: &Invocation| match self.manifests.look_up(&invocation.request, doc_path) {
            Lookup::Defined { file, is_exact: true } => Resolution::Holds(file),
            Lookup::Unknowable => Resolution::Unknown(&ONLY_THE_RUNNER_KNOWS),
            lookup => Resolution::Fails(lookup),
        };
        invocations.iter().map(resolve).collect()
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let mut earlier = Vec::new();
        for (tasks, resolution) in self.view.cx.past.bases().iter().filter_map(|base| unresolved.in_base(base)) {
            match resolution {
                Resolution::Holds(file) => {
                    earlier.push((&tasks.manifests, Lookup::Defined { file: file.clone(), is_exact: true }))
                }
                Resolution::Fails(lookup) => earlier.push((&tasks.manifests, lookup.clone())),
                Resolution::Unknown(_) | Resolution::Unreadable(_) => {}
            }
        }
        let now = (unresolved.problem, unresolved.mention());
        self.history.finding(&self.manifests, unresolved.doc, unresolved.claim, now, &earlier).ok_or(&UNPROVEN).into()
    }

    fn unchecked(&self) -> Vec<String> {
        self.manifests.unread().into_iter().collect()
    }
}

impl Claim for Invocation {
    fn span(&self) -> Span {
        self.subject.clone()
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        self.request == other.request
    }
}
