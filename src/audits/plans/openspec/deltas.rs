//! The open changes to one capability, tried on its main spec in the order of `openspec archive`.

use std::collections::{BTreeMap, BTreeSet};

use super::rules;
use super::spec::{SectionKind, SpecFile, SpecRequirement};
use crate::audits::kit::duplicates::group_by_key;
use crate::audits::kit::read::SourceFile;
use crate::audits::plans::fields::location_of;
use crate::finding::{Finding, Fix, Safety};
use crate::formats::single_spaced;

pub struct Delta<'a> {
    pub file: &'a SourceFile,
    pub spec: SpecFile<'a>,
}

/// A main spec, which need not exist yet, and what the open changes will do to it.
pub struct Capability<'a> {
    path: &'a str,
    by_name: BTreeMap<&'a str, &'a SpecRequirement<'a>>,
    by_folded_name: BTreeMap<String, Vec<&'a str>>,
    /// The names that some open change adds, or renames to.
    coming: BTreeSet<&'a str>,
    /// The names that some open change removes, or renames from.
    going: BTreeSet<&'a str>,
}

/// What a delta's own renames and removals have done so far.
#[derive(Default)]
struct AppliedSoFar<'a> {
    renamed: BTreeMap<&'a str, &'a SpecRequirement<'a>>,
    gone: BTreeSet<&'a str>,
}

impl<'a> Capability<'a> {
    pub fn new(path: &'a str, main: &'a SpecFile<'a>, deltas: &'a [Delta<'a>]) -> Self {
        let by_name: BTreeMap<_, _> = main.requirements.iter().map(|known| (known.name, known)).collect();
        let (mut coming, mut going) = (BTreeSet::new(), BTreeSet::new());
        for Delta { spec, .. } in deltas {
            coming.extend(spec.requirements_in(SectionKind::Added).map(|added| added.name));
            coming.extend(spec.renames.iter().map(|rename| rename.to));
            going.extend(spec.requirements_in(SectionKind::Removed).map(|removed| removed.name));
            going.extend(spec.renames.iter().map(|rename| rename.from));
        }
        let by_folded_name = group_by_key(by_name.keys().copied(), |name| folded(name));
        Self { path, by_name, by_folded_name, coming, going }
    }

    pub fn check(&self, delta: &'a Delta<'a>) -> Vec<Finding> {
        let Delta { file, spec } = delta;
        let (mut findings, mut applied) = (Vec::new(), AppliedSoFar::default());
        for rename in &spec.renames {
            if let Some(requirement) = self.find(rename.from, &applied) {
                applied.gone.insert(rename.from);
                applied.renamed.insert(rename.to, requirement);
                continue;
            }
            let is_misspelt = self.spellings_of(rename.from).iter().any(|name| *name != rename.to);
            let is_done_already = self.by_name.contains_key(rename.to) && !is_misspelt;
            if !is_done_already && !self.coming.contains(rename.from) {
                findings.push(self.unknown(file, rename.from, "renames"));
            }
        }
        for removed in spec.requirements_in(SectionKind::Removed) {
            let is_known = self.by_name.contains_key(removed.name) || self.coming.contains(removed.name);
            if !is_known && !self.spellings_of(removed.name).is_empty() {
                findings.push(self.unknown(file, removed.name, "removes"));
            }
            applied.gone.insert(removed.name);
        }
        for modified in spec.requirements_in(SectionKind::Modified) {
            match self.find(modified.name, &applied) {
                Some(current) => findings.extend(self.dropped_scenarios(file, modified, current)),
                None if self.coming.contains(modified.name) => {}
                None => findings.push(self.unknown(file, modified.name, "modifies")),
            }
        }
        findings.extend(spec.requirements_in(SectionKind::Added).filter_map(|added| self.already_added(file, added)));
        findings.into_iter().map(|finding| finding.caused_by(self.path)).collect()
    }

    fn find(&self, name: &str, applied: &AppliedSoFar<'a>) -> Option<&'a SpecRequirement<'a>> {
        match applied.renamed.get(name) {
            Some(renamed) => Some(renamed),
            None if applied.gone.contains(name) => None,
            None => self.by_name.get(name).copied(),
        }
    }

    /// The main spec's names that differ from this one at most in letter case and spacing.
    fn spellings_of(&self, name: &str) -> &[&'a str] {
        self.by_folded_name.get(&folded(name)).map_or(&[], Vec::as_slice)
    }

    fn unknown(&self, file: &SourceFile, name: &str, verb: &str) -> Finding {
        let location = location_of(name, file);
        let finding = |message| Finding::new(&rules::UNKNOWN_REQUIREMENT, location.clone(), name, message);
        if self.by_name.contains_key(name) {
            return finding(format!("this change {verb} `{name}`, which it also renames or removes"))
                .with_help("renames and removals come first, so use the new name or drop one of the two");
        }
        let finding = finding(format!("this change {verb} `{name}`, which is not a requirement in `{}`", self.path));
        let [spelling] = self.spellings_of(name) else {
            return finding
                .with_help("`openspec archive` will abort; use the name in the spec, or add the requirement");
        };
        let summary = format!("spell it `{spelling}`");
        finding.with_fix(Fix::replace(Safety::Safe, summary, &file.path, location.span.clone(), *spelling))
    }

    fn dropped_scenarios(&self, file: &SourceFile, new: &SpecRequirement, old: &SpecRequirement) -> Option<Finding> {
        let mut kept = group_by_key(&new.scenarios, |name| **name);
        let dropped = old.scenarios.iter().filter(|name| kept.get_mut(**name).and_then(Vec::pop).is_none());
        let dropped: Vec<_> = dropped.map(|name| format!("`{name}`")).collect();
        if dropped.is_empty() {
            return None;
        }
        let message = format!("`{}` would lose what it has in `{}`: {}", new.name, self.path, dropped.join(", "));
        let finding = Finding::new(&rules::DROPPED_SCENARIO, location_of(new.name, file), new.name, message);
        Some(finding.with_help("`openspec archive` will abort; copy those scenarios into this change"))
    }

    fn already_added(&self, file: &SourceFile, added: &SpecRequirement) -> Option<Finding> {
        let taken = match self.by_name.get(added.name) {
            Some(current) if current.has_the_text_of(added) => return None,
            Some(current) => current.name,
            None => *self.spellings_of(added.name).first()?,
        };
        if self.going.contains(taken) {
            return None;
        }
        let message = format!("this change adds `{}`, but `{}` already has `{taken}`", added.name, self.path);
        let finding = Finding::new(&rules::ALREADY_ADDED, location_of(added.name, file), added.name, message);
        Some(finding.with_help("`openspec archive` will abort; move it to `## MODIFIED Requirements`, or rename it"))
    }
}

fn folded(name: &str) -> String {
    single_spaced(name).to_lowercase()
}
