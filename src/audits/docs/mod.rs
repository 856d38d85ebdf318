//! The `docs` audit: paths, links, commands and symbols that Markdown cites.

mod affected;
mod anchors;
mod commands;
pub mod config;
mod doc;
#[cfg(test)]
mod fuzz;
mod imports;
mod inspect;
pub mod kinds;
mod memo;
mod paths;
mod references;
pub mod rules;
mod symbols;
pub mod tone;

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use self::affected::Impact;
pub use self::doc::Doc;
use self::inspect::Inspector;
pub use self::kinds::DocKind;
use super::kit::{Audit, Context, Focus, Presence};
use crate::base::limits;
use crate::base::wording::counted;
use crate::config::Config;
use crate::finding::{Outcome, Rule};
use crate::formats::Span;
use crate::snapshot::{Change, Snapshot};

static RULES: [&Rule; 6] = [
    &rules::DEAD_PATH,
    &rules::DEAD_LINK,
    &rules::DEAD_ANCHOR,
    &rules::DEAD_COMMAND,
    &symbols::DEAD_SYMBOL,
    &symbols::SIGNATURE,
];

pub struct Docs;

impl Audit for Docs {
    fn name(&self) -> &'static str {
        "docs"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &RULES
    }

    fn presence(&self, _: &Snapshot, _: &Config) -> Presence {
        Presence::On("it reads any Markdown".to_owned())
    }

    /// Any file may be cited. `check` works out what the change did, and usually stops there.
    fn is_affected_by(&self, change: &Change, _: &Context) -> bool {
        !change.files().is_empty()
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        let wants_any = |rules: &[&Rule]| rules.iter().any(|rule| cx.wants(rule));
        let mut outcome =
            if wants_any(&rules::ON_REFERENCES) { check_references(cx, focus) } else { Outcome::default() };
        cx.skip_unread(&rules::ON_REFERENCES, &mut outcome);
        let is_unaffected = matches!(focus, Focus::NewSince(base) if !symbols::is_affected_by(&base.change, cx));
        if wants_any(&[&symbols::DEAD_SYMBOL, &symbols::SIGNATURE]) && !is_unaffected {
            let mut of_symbols = symbols::check(cx, focus);
            cx.skip_unread(&[&symbols::DEAD_SYMBOL, &symbols::SIGNATURE], &mut of_symbols);
            outcome.absorb(of_symbols);
        }
        let history_matters = cx.past.history_was_needed() || matches!(focus, Focus::Everything);
        if let Some(gap) = cx.past.history_gap().filter(|_| history_matters) {
            outcome.skip_all(&rules::ON_REFERENCES, &gap);
        }
        Ok(outcome)
    }
}

fn check_references(cx: &Context, focus: &Focus) -> Outcome {
    let since = if let Focus::NewSince(base) = focus { Some(*base) } else { None };
    let subjects = if let Focus::Subjects(subjects) = focus { Some(*subjects) } else { None };
    let impact = since.map(|base| Impact::of(&base.change, cx.snapshot));
    if impact.as_ref().is_some_and(|impact| impact.docs.is_empty() && !impact.reaches_other_docs()) {
        return Outcome::default();
    }
    let mut docs = kinds::list(cx.snapshot, cx.config);
    docs.retain(|(path, _)| subjects.is_none_or(|subjects| subjects.contains_key(*path)));
    docs.retain(|(path, _)| {
        impact.as_ref().is_none_or(|impact| impact.reaches_other_docs() || impact.docs.contains(*path))
    });
    let (matcher, inspector) = (impact.as_ref().map(Impact::matcher), Inspector::new(cx));
    let check = |(path, kind): &(&str, DocKind)| {
        let mut outcome = Outcome::default();
        match cx.snapshot.text(path) {
            Ok(text) if matcher.as_ref().is_none_or(|matcher| matcher.could_affect(path, text.as_str())) => {
                outcome = inspector.check(&Doc::new(path, *kind, text), subjects.and_then(|all| all.get(*path)), since);
            }
            Ok(_) => {}
            Err(unreadable) => outcome.skip_all(&rules::ON_REFERENCES, &unreadable.about(path)),
        }
        outcome
    };
    let found = AtomicUsize::new(0);
    let check_within_limit = |doc| {
        if found.load(Ordering::Relaxed) >= limits::DOC_FINDINGS {
            return None;
        }
        let outcome = check(doc);
        found.fetch_add(outcome.findings.len(), Ordering::Relaxed);
        Some(outcome)
    };
    // Starting the thread pool costs more than checking a few docs.
    let checked: Vec<_> = if docs.len() < 8 {
        docs.iter().map(check_within_limit).collect()
    } else {
        docs.par_iter().map(check_within_limit).collect()
    };
    // The threads reach the limit at no fixed place. Going through in order gives the same cut in every run.
    let mut outcome = Outcome::default();
    for (index, (doc, checked)) in docs.iter().zip(checked).enumerate() {
        if outcome.findings.len() >= limits::DOC_FINDINGS {
            let (count, limit) = (counted(docs.len() - index, "doc"), limits::DOC_FINDINGS);
            let reason = format!("the limit of {limit} findings in docs left {count} unchecked, from `{}` on", doc.0);
            outcome.skip_all(&rules::ON_REFERENCES, &reason);
            break;
        }
        outcome.absorb(checked.unwrap_or_else(|| check(doc)));
    }
    outcome.absorb(inspector.skips());
    outcome
}

/// The references of one doc that hold.
#[derive(Debug, Default)]
pub struct Survey {
    /// Each with the path that it resolves to.
    pub live_paths: Vec<(Span, String)>,
    pub live_commands: Vec<Span>,
    /// Those of the live paths that are not where their section says.
    pub strays: Vec<Stray>,
}

/// A file named in a section about one directory, and found only outside it.
#[derive(Debug)]
pub struct Stray {
    pub span: Span,
    pub owner: String,
    pub found: String,
}

pub fn survey(cx: &Context, docs: &[&Doc]) -> Vec<Survey> {
    let inspector = Inspector::new(cx);
    docs.iter().map(|doc| inspector.survey(doc)).collect()
}
