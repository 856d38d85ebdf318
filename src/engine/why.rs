//! Explaining a doc as `check` would treat it: the audit's decisions, then the user's own settings.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::{Run, generated};
use crate::audits::docs;
use crate::base::wording::counted;
use crate::finding::{Decision, DocExplanation, Outcome, Reason, ResolvedClaim};
use crate::formats::Span;

static RULE_IS_OFF: Reason = Reason::new("rule-is-off", "it is false, but trueup.toml turns its rule off");
static IGNORED_INLINE: Reason = Reason::new("ignored-inline", "it is false, but a `trueup: ignore` comment covers it");
static ACCEPTED: Reason = Reason::new("accepted", "it is false, but the baseline accepts it");

impl Run<'_> {
    /// For each of some docs, what the claims that overlap these spans refer to.
    pub fn resolve_claims_at(&self, places: &BTreeMap<&str, Vec<Span>>) -> BTreeMap<String, Vec<ResolvedClaim>> {
        docs::resolve_claims_at(&self.context(), places)
    }

    /// With no line, the whole doc.
    pub fn explain_line(&self, path: &str, line: Option<usize>) -> Result<DocExplanation> {
        let mut explanation = self.explain_doc(path)?;
        let Some(line) = line else { return Ok(explanation) };
        if let Ok(text) = self.scope.snapshot.text(&explanation.path) {
            let lines = text.as_str().lines().count();
            ensure!((1..=lines).contains(&line), "`{path}` has no line {line}: it has {}", counted(lines, "line"));
        }
        explanation.claims.retain(|claim| (claim.location.start.line..=claim.location.end.line).contains(&line));
        Ok(explanation)
    }

    pub fn explain_doc(&self, path: &str) -> Result<DocExplanation> {
        let mut explanation = docs::explain(&self.context(), path)?;
        let mut found = Outcome::default();
        for claim in &explanation.claims {
            if let Decision::Report(finding) = &claim.decision {
                found.report((**finding).clone());
            }
        }
        let mut settled = self.apply_config(found, &self.scope.snapshot).findings;
        generated::withhold_fixes(&mut settled, &self.scope.snapshot);
        for claim in &mut explanation.claims {
            let Decision::Report(finding) = &claim.decision else { continue };
            let from_here = &settled[settled.partition_point(|other| other.location < finding.location)..];
            let mut here = from_here.iter().take_while(|other| other.location == finding.location);
            claim.decision = match here.find(|other| other.rule == finding.rule && other.message == finding.message) {
                Some(kept) if self.policy.baseline.accepts(kept) => Decision::Silent(&ACCEPTED),
                Some(kept) => Decision::Report(Box::new(kept.clone())),
                None if self.wanted.contains(&finding.rule) => Decision::Silent(&IGNORED_INLINE),
                None => Decision::Silent(&RULE_IS_OFF),
            };
        }
        Ok(explanation)
    }
}
