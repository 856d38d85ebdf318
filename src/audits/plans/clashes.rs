//! Ids that are taken twice: in one snapshot, or once here and once on the default branch.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::format::{PlanFormat, Survey};
use super::numbers::{HighestNumbers, IdKind, Series, SeriesItem};
use crate::audits::kit::{Context, FindingRef, Moves};
use crate::finding::{Finding, Outcome, Severity};
use crate::snapshot::{Base, Snapshot};

/// How many items of one clash are named.
const MOST_NAMED: usize = 6;

/// A plan's items in some other snapshot: by rule and series, then by id.
struct OtherSide {
    groups: BTreeMap<(&'static str, String), BTreeMap<String, Vec<SeriesItem>>>,
}

impl OtherSide {
    fn of(format: &dyn PlanFormat, root: &str, snapshot: &Snapshot) -> Self {
        let mut groups = BTreeMap::new();
        for series in Survey::take(format, root, snapshot).series {
            let owned = series.groups().into_iter().map(|(id, items)| (id, items.into_iter().cloned().collect()));
            groups.insert((series.rule.id, series.key.clone()), owned.collect());
        }
        Self { groups }
    }

    fn by_id(&self, series: &Series) -> Option<&BTreeMap<String, Vec<SeriesItem>>> {
        self.groups.get(&(series.rule.id, series.key.clone()))
    }

    fn has_items_in(&self, series: &Series) -> bool {
        self.by_id(series).is_some_and(|groups| !groups.is_empty())
    }

    fn items(&self, series: &Series, id: &str) -> &[SeriesItem] {
        self.by_id(series).and_then(|groups| groups.get(id)).map_or(&[], Vec::as_slice)
    }

    fn numbers(&self, series: &Series) -> impl Iterator<Item = &str> + use<'_> {
        self.by_id(series).into_iter().flat_map(BTreeMap::values).flatten().map(|item| item.id.as_str())
    }
}

/// The branch that the pushed commit will be merged into.
struct MergeTarget {
    name: String,
    snapshot: Snapshot,
    tip: OtherSide,
    /// The commit at which the two parted.
    fork: OtherSide,
}

impl MergeTarget {
    fn find(format: &dyn PlanFormat, root: &str, cx: &Context) -> Option<Self> {
        let (repo, pushed) = (&cx.environment.repo, *cx.past.tips().first()?);
        let branch = repo.default_remote_branch()?;
        let fork = repo.merge_base(pushed, branch.commit)?;
        // Either the pushed commit has all of that branch, or this push replaces it.
        if fork == branch.commit || cx.past.bases().iter().any(|base| base.commit == branch.commit) {
            return None;
        }
        let snapshot = cx.past.snapshot_at(branch.commit)?;
        Some(Self {
            name: format!("{}/{}", branch.remote?, branch.name),
            tip: OtherSide::of(format, root, &snapshot),
            fork: OtherSide::of(format, root, &cx.past.snapshot_at(fork)?),
            snapshot,
        })
    }

    /// The items that it has gained under an id, apart from those that are ours under any name.
    fn rivals(&self, series: &Series, id: &str, ours: &[&SeriesItem], snapshot: &Snapshot) -> Vec<&SeriesItem> {
        let (now, at_fork) = (self.tip.items(series, id), self.fork.items(series, id));
        if now.len() <= at_fork.len() {
            return Vec::new();
        }
        let blob_of = |item: &SeriesItem, snapshot: &Snapshot| snapshot.entry(item.path.as_ref()?)?.id;
        let our_blobs: FxHashSet<_> = ours.iter().filter_map(|item| blob_of(item, snapshot)).collect();
        let known_names: FxHashSet<_> = ours.iter().copied().chain(at_fork).map(|item| &item.name).collect();
        let is_ours = |item: &SeriesItem| {
            known_names.contains(&item.name) || blob_of(item, &self.snapshot).is_some_and(|id| our_blobs.contains(&id))
        };
        now.iter().filter(|item| !is_ours(item)).collect()
    }
}

/// Two or more items with one id.
struct Clash<'a> {
    series: &'a Series,
    id: String,
    /// In the checked snapshot. Never empty.
    ours: Vec<&'a SeriesItem>,
    /// On the default branch alone.
    rivals: Vec<&'a SeriesItem>,
}

/// A finding for each id that is taken twice. `bases` are those that a new id is new against.
pub fn check(format: &dyn PlanFormat, root: &str, all_series: &[Series], bases: &[&Base], cx: &Context) -> Outcome {
    let grouped: Vec<_> = all_series.iter().map(|series| (series, series.groups())).collect();
    let has_clashes = grouped.iter().flat_map(|(_, groups)| groups.values()).any(|items| items.len() > 1);
    let mut outcome = Outcome::default();
    if !has_clashes && !cx.environment.is_before_push {
        return outcome;
    }
    let is_a_base = cx.snapshot.origin() != cx.past.checked().origin();
    let bases = if is_a_base { &[] } else { bases };
    let earlier: Vec<_> = bases.iter().map(|base| OtherSide::of(format, root, base.snapshot())).collect();
    let is_added = |series: &Series, id: &str, count: usize| {
        !earlier.is_empty() && earlier.iter().all(|base| base.items(series, id).len() < count)
    };
    let adds_any = |(series, groups): &(&Series, BTreeMap<String, Vec<&SeriesItem>>)| {
        groups.iter().any(|(id, items)| is_added(series, id, items.len()))
    };
    let wants_target = cx.environment.is_before_push && grouped.iter().any(adds_any);
    let target = if wants_target { MergeTarget::find(format, root, cx) } else { None };

    for (series, groups) in grouped {
        let theirs = target.iter().flat_map(|target| target.tip.numbers(series));
        let highest = HighestNumbers::of(series.numbers().chain(theirs));
        for (id, ours) in groups {
            let is_new = is_added(series, &id, ours.len());
            let rivals = match &target {
                Some(target) if is_new => target.rivals(series, &id, &ours, cx.snapshot),
                _ => Vec::new(),
            };
            if ours.len() + rivals.len() < 2 {
                continue;
            }
            // A plan that arrives whole, by a move or an import, has added nothing on top of anything.
            let is_on_top = !rivals.is_empty() || earlier.iter().any(|base| base.has_items_in(series));
            let clash = Clash { series, id, ours, rivals };
            let Some(finding) = clash.finding(&highest, target.as_ref()) else { continue };
            outcome.report(if is_new && is_on_top { finding.with_severity(Severity::High) } else { finding });
        }
    }
    outcome
}

impl Clash<'_> {
    fn finding(&self, highest: &HighestNumbers, target: Option<&MergeTarget>) -> Option<Finding> {
        let Self { series, id, ours, rivals } = self;
        let (last, count) = (ours.last()?, ours.len() + rivals.len());
        let branch = target.map_or("", |target| &target.name);
        let theirs = rivals.iter().map(|item| format!("`{}` on `{branch}`", item.path.as_ref().unwrap_or(&item.name)));
        let mut named: Vec<_> = theirs.chain(ours.iter().map(|item| describe(item))).take(MOST_NAMED).collect();
        if count > MOST_NAMED {
            named.push(format!("{} more", count - MOST_NAMED));
        }
        let final_one = named.pop()?;
        let (noun, written) = (series.noun, &last.id);
        let (kind, next) = match series.id_kind {
            IdKind::Number => ("number", highest.next_like(written)),
            IdKind::Name => ("name", None),
        };
        let plural = noun.strip_suffix('y').map_or_else(|| format!("{noun}s"), |stem| format!("{stem}ies"));
        let message = format!("{count} {plural} have the {kind} `{written}`: {} and {final_one}", named.join(", "));

        let which = if rivals.is_empty() { format!("the newer {noun}") } else { format!("this {noun}") };
        let mut help = format!("give {which} another {kind}");
        if let Some(next) = next {
            help += &format!("; the next free one is `{next}`");
        }
        if let Some(remedy) = series.remedy {
            help += &format!("\n{remedy}");
        }
        let severity = ours.iter().map(|item| item.severity).max()?;
        let finding = Finding::new(series.rule, last.location.clone(), subject(id, count), message);
        Some(finding.with_severity(severity).with_help(help).caused_by_all(ours.iter().flat_map(|item| &item.path)))
    }
}

fn describe(item: &SeriesItem) -> String {
    match &item.path {
        Some(path) => format!("`{path}`"),
        None => format!("line {}", item.location.start.line),
    }
}

/// A third item makes another finding, which neither a base nor the baseline has.
fn subject(id: &str, count: usize) -> String {
    if count > 2 { format!("{id} ({count} times)") } else { id.to_owned() }
}

/// A clash that has gained no item is the one that the base had, whichever file stands for it now.
pub fn moves(format: &dyn PlanFormat, root: &str, base: &Snapshot, snapshot: &Snapshot) -> Moves {
    let mut moves = Moves::new();
    let mut earlier = None;
    for series in Survey::take(format, root, snapshot).series {
        for (id, items) in series.groups().into_iter().filter(|(_, items)| items.len() > 1) {
            let before = earlier.get_or_insert_with(|| OtherSide::of(format, root, base)).items(&series, &id);
            let key = |last: &SeriesItem, count| FindingRef {
                rule: series.rule.id,
                path: last.location.path.clone(),
                subject: subject(&id, count),
            };
            if before.len() >= items.len()
                && let (Some(last), Some(last_before)) = (items.last(), before.last())
            {
                moves.insert(key(last, items.len()), Some(key(last_before, before.len())));
            }
        }
    }
    moves
}
