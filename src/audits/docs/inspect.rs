//! Checking one doc, in two steps. The first looks only at a snapshot and yields doubts. The second
//! weighs each doubt against the past, which both sides of a change share. So a doubt that is the
//! same on both sides cannot be a new finding, and is dropped before any history is read.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::anchors::{Anchors, Unanchored};
use super::commands::{Lookup, Manifests, TaskHistory};
use super::imports::Imported;
use super::paths::{Case, Evidence, Resolver, Standing};
use super::references::invocation::Request;
use super::references::{Form, References};
use super::tone::Tone;
use super::{Doc, Stray, Survey, commands, kinds, rules, tone};
use crate::audits::kit::Context;
use crate::config::Config;
use crate::finding::{Finding, Outcome};
use crate::formats::Span;
use crate::snapshot::{Base, Snapshot};

#[derive(PartialEq)]
enum Problem {
    Path { form: Form, path: String, standing: Standing },
    RunBit(String),
    Anchor(Unanchored),
    Task(Request, Lookup),
}

struct Doubt {
    subject: Span,
    /// Among the doc's paths or, for a task, its invocations.
    index: usize,
    tone: Tone,
    problem: Problem,
}

/// One snapshot, with what has been worked out about it so far.
struct View<'a> {
    paths: Resolver<'a>,
    manifests: Manifests<'a>,
    anchors: Anchors<'a>,
    imported: Imported<'a>,
}

impl<'a> View<'a> {
    fn new(snapshot: &'a Snapshot, config: &'a Config) -> Self {
        Self {
            paths: Resolver::new(snapshot),
            manifests: Manifests::new(snapshot),
            anchors: Anchors::new(snapshot),
            imported: Imported::new(snapshot, config),
        }
    }

    fn references(&self, doc: &Doc) -> References {
        let mut references = References::of(doc);
        let mut imports = references.paths.iter_mut().filter(|reference| reference.form == Form::Import).peekable();
        // Elsewhere `@path` is no import, only a way of pointing at a file.
        if imports.peek().is_some() && !kinds::is_memory_file(&doc.path) && !self.imported.contains(&doc.path) {
            imports.for_each(|reference| reference.form = Form::Prose);
        }
        references
    }

    fn doubts(&self, doc: &Doc, references: &References, outcome: &mut Outcome) -> Vec<Doubt> {
        let doubt = |subject: &Span, index, problem| Doubt {
            subject: subject.clone(),
            index,
            tone: tone::of(doc, subject),
            problem,
        };
        let standings = self.paths.standings(doc, &doc.path, &references.paths);
        let mut doubts = Vec::new();
        for (index, (reference, standing)) in references.paths.iter().zip(standings).enumerate() {
            let problem = match &standing {
                Standing::Unknowable => None,
                Standing::Exact(place) if reference.form == Form::Link => {
                    match self.anchors.missing(doc.at(&reference.subject), &place.path) {
                        Ok(missing) => missing.map(Problem::Anchor),
                        Err(unreadable) => {
                            outcome.skip(&rules::DEAD_ANCHOR, unreadable.about(&place.path));
                            None
                        }
                    }
                }
                Standing::Exact(place) => commands::lacks_run_bit(self.paths.snapshot, reference, &place.path)
                    .then(|| Problem::RunBit(place.path.clone())),
                // Which tree it is in does not matter, and that number shifts with every edit above.
                _ if matches!(reference.form, Form::TreeEntry { .. }) => {
                    Some(Problem::Path { form: Form::TreeEntry { root: 0 }, path: reference.path.clone(), standing })
                }
                _ => Some(Problem::Path { form: reference.form, path: reference.path.clone(), standing }),
            };
            doubts.extend(problem.map(|problem| doubt(&reference.subject, index, problem)));
        }
        for (index, invocation) in references.invocations.iter().enumerate() {
            match self.manifests.look_up(&invocation.request, &doc.path) {
                Lookup::Defined { is_exact: true, .. } | Lookup::Unknowable => {}
                lookup => {
                    doubts.push(doubt(&invocation.subject, index, Problem::Task(invocation.request.clone(), lookup)))
                }
            }
        }
        doubts
    }
}

pub struct Inspector<'a> {
    cx: Context<'a>,
    now: View<'a>,
    bases: Vec<(&'a Base, OnceLock<View<'a>>)>,
    removed_paths: Evidence<'a>,
    removed_tasks: TaskHistory<'a>,
}

impl<'a> Inspector<'a> {
    pub fn new(cx: &Context<'a>) -> Self {
        let differs = |base: &&Base| {
            !base.change.files().is_empty() && cx.snapshot.origin() != crate::snapshot::Origin::Commit(base.commit)
        };
        Self {
            cx: *cx,
            now: View::new(cx.snapshot, cx.config),
            bases: cx.past.bases().iter().filter(differs).map(|base| (base, OnceLock::new())).collect(),
            removed_paths: Evidence::new(cx.past),
            removed_tasks: TaskHistory::new(cx.past),
        }
    }

    /// With `subjects`, judges only those. With `since`, leaves out what that base shares.
    pub fn check(&self, doc: &Doc, subjects: Option<&BTreeSet<String>>, since: Option<&Base>) -> Outcome {
        let mut outcome = Outcome::default();
        let references = self.now.references(doc);
        references.limits_met.iter().for_each(|reason| outcome.skip_all(&rules::ON_REFERENCES, reason));
        let mut doubts = self.now.doubts(doc, &references, &mut outcome);
        doubts.retain(|doubt| subjects.is_none_or(|subjects| subjects.contains(doc.at(&doubt.subject))));
        if let Some(base) = since.filter(|_| !doubts.is_empty()) {
            self.drop_shared(doc, &mut doubts, base);
        }
        let earlier = OnceLock::new();
        let in_bases = || earlier.get_or_init(|| self.standings_in_bases(doc, &references));
        let findings = doubts.iter().filter_map(|doubt| self.judge(doc, &references, doubt, &in_bases));
        outcome.findings.extend(findings);
        // The spellings of one `{a,b}` share a place.
        outcome.findings.dedup_by(|a, b| a.location == b.location);
        outcome
    }

    /// What could not be checked in any doc.
    pub fn skips(&self) -> Outcome {
        let mut outcome = Outcome::default();
        self.now.manifests.unread().into_iter().for_each(|reason| outcome.skip(&rules::DEAD_COMMAND, reason));
        outcome
    }

    pub fn survey(&self, doc: &Doc) -> Survey {
        let references = self.now.references(doc);
        let standings = self.now.paths.standings(doc, &doc.path, &references.paths);
        let mut survey = Survey::default();
        for (reference, standing) in
            references.paths.iter().zip(&standings).filter(|(reference, _)| !reference.path.is_empty())
        {
            if let Standing::Loose { place, owner: Some(owner), .. } = standing {
                survey.strays.push(Stray {
                    span: reference.subject.clone(),
                    owner: owner.clone(),
                    found: place.path.clone(),
                });
            }
            match standing.place() {
                Some(_) if reference.form == Form::Program => survey.live_commands.push(reference.subject.clone()),
                Some(place) => survey.live_paths.push((reference.subject.clone(), place.path.clone())),
                None => {}
            }
        }
        let defined = references.invocations.iter().filter(|invocation| {
            matches!(self.now.manifests.look_up(&invocation.request, &doc.path), Lookup::Defined { .. })
        });
        survey.live_commands.extend(defined.map(|invocation| invocation.subject.clone()));
        survey
    }

    fn views_of_bases(&self) -> impl Iterator<Item = (&'a Base, &View<'a>)> {
        self.bases.iter().map(|(base, view)| (*base, view.get_or_init(|| View::new(base.snapshot(), self.cx.config))))
    }

    fn drop_shared(&self, doc: &Doc, doubts: &mut Vec<Doubt>, base: &Base) {
        // The second step also reads ignore rules, and an inline ignore that goes makes a finding new.
        let rules_changed = base.change.files().iter().any(|file| file.path.ends_with(".gitignore"));
        let Some((_, view)) =
            self.views_of_bases().find(|(other, _)| other.commit == base.commit).filter(|_| !rules_changed)
        else {
            return;
        };
        let loaded;
        let old_doc = match base.change.get(&doc.path) {
            None => doc,
            Some(file) if file.old.is_some_and(|old| old.kind.is_file()) => {
                loaded = Doc::load(base.snapshot(), &doc.path, doc.kind);
                match &loaded {
                    Ok(old) if !old.source().contains("trueup:") => old,
                    _ => return,
                }
            }
            Some(_) => return,
        };
        if kinds::kind_of(&doc.path, self.cx.config) != Some(doc.kind) {
            return;
        }
        let old_doubts = view.doubts(old_doc, &view.references(old_doc), &mut Outcome::default());
        let (old, new) = (by_subject(old_doc, &old_doubts), by_subject(doc, doubts));
        let shared: BTreeSet<_> = new
            .iter()
            .filter(|(subject, doubts)| old.get(*subject) == Some(doubts))
            .map(|(subject, _)| *subject)
            .collect();
        doubts.retain(|doubt| !shared.contains(doc.at(&doubt.subject)));
    }

    fn standings_in_bases(&self, doc: &Doc, references: &References) -> Vec<(&'a Base, Vec<Standing>)> {
        let moves_files = |base: &Base| {
            base.change.files().iter().any(|file| file.old.map(|old| old.kind) != file.new.map(|new| new.kind))
        };
        let views = self.views_of_bases().filter(|(base, _)| moves_files(base));
        views.map(|(base, view)| (base, view.paths.standings(doc, path_in(base, doc), &references.paths))).collect()
    }

    fn judge<'e>(
        &self,
        doc: &Doc,
        references: &References,
        doubt: &Doubt,
        in_bases: &impl Fn() -> &'e Vec<(&'a Base, Vec<Standing>)>,
    ) -> Option<Finding>
    where
        'a: 'e,
    {
        let past = self.cx.past;
        match &doubt.problem {
            Problem::Path { standing, .. } => {
                let case = Case { doc, reference: &references.paths[doubt.index], standing, tone: doubt.tone };
                let earlier: Vec<_> =
                    in_bases().iter().map(|(base, standings)| (*base, &standings[doubt.index])).collect();
                let verdict = self.removed_paths.verdict(&self.now.paths, &case, &earlier)?;
                Some(case.finding(&self.now.paths, verdict))
            }
            Problem::RunBit(_) if doubt.tone == Tone::Denied || doc.source().contains("chmod ") => None,
            Problem::RunBit(script) => commands::run_bit_finding(past, doc, &references.paths[doubt.index], script),
            Problem::Anchor(unanchored) => self.now.anchors.finding(past, doc, &doubt.subject, unanchored),
            Problem::Task(request, lookup) => {
                let earlier: Vec<_> = self
                    .views_of_bases()
                    .map(|(base, view)| (&view.manifests, view.manifests.look_up(request, path_in(base, doc))))
                    .collect();
                self.removed_tasks.finding(
                    &self.now.manifests,
                    doc,
                    &references.invocations[doubt.index],
                    (lookup, doubt.tone),
                    &earlier,
                )
            }
        }
    }
}

fn path_in<'p>(base: &'p Base, doc: &'p Doc) -> &'p str {
    base.change.renamed_from(&doc.path).unwrap_or(&doc.path)
}

fn by_subject<'d, 'p>(doc: &'d Doc, doubts: &'p [Doubt]) -> FxHashMap<&'d str, Vec<(Tone, &'p Problem)>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for doubt in doubts {
        groups.entry(doc.at(&doubt.subject)).or_default().push((doubt.tone, &doubt.problem));
    }
    groups
}
