//! Cited functions, methods and types, against what the code defines and what it used to.
//!
//! `citations` reads a doc, `standing` judges a claim in the checked snapshot, `proof` looks for an
//! earlier commit in which it stood better, and `drift` words the finding. `touched` narrows all
//! this to what a change could affect.

mod citations;
mod drift;
mod meaning;
mod names;
mod proof;
mod rules;
mod sources;
mod standing;
mod touched;
mod unparsed;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::citations::{Cited, Site};
use self::proof::{Proof, Question};
pub use self::rules::{DEAD_SYMBOL, SIGNATURE};
use self::standing::{Care, Judge, Standing};
use super::mention::Mention;
use super::{Doc, DocKind, classify};
use crate::audits::kit::{Context, Focus};
use crate::cache::Cache;
use crate::finding::Outcome;
use crate::formats::languages::is_code;
use crate::formats::markdown::is_markdown;
use crate::snapshot::Change;

const CACHE: &str = "symbols.cache";

/// A citation that does not hold now.
struct Suspect<'a> {
    doc: &'a Doc,
    cited: &'a Cited,
    standing: Standing,
    proof: Option<Proof>,
}

pub fn is_affected_by(change: &Change, cx: &Context) -> bool {
    changed_docs(change, cx).next().is_some() || change.files().iter().any(|file| is_code(&file.path))
}

pub fn check(cx: &Context, focus: &Focus) -> Outcome {
    let mut outcome = Outcome::default();
    let docs = match focus {
        Focus::Everything => read(cx, classify::list(cx.snapshot, cx.config), |_, _| true),
        Focus::NewSince(base) => touched::citations(cx, base),
        Focus::Subjects(subjects) => {
            let listed =
                classify::list(cx.snapshot, cx.config).into_iter().filter(|(path, _)| subjects.contains_key(*path));
            read(cx, listed.collect(), |doc, cited| subjects[&doc.path].contains(&cited.subject))
        }
    };
    if matches!(focus, Focus::Everything) {
        unparsed::note_languages(cx);
    }
    if docs.is_empty() {
        return outcome;
    }
    let cache = Cache::open(cx.snapshot, CACHE);
    let mut judge = Judge::new(cx, &cache);
    let all = docs.iter().flat_map(|(doc, citations)| citations.iter().map(move |cited| (doc, cited)));
    let unjudged = all.map(|(doc, cited)| Suspect { doc, cited, standing: Standing::Holds, proof: None });
    let mut suspects = judged(unjudged.collect(), &mut judge, Care::Quick);
    proof::attach(cx, focus, &cache, &mut suspects);
    if let Focus::NewSince(base) = focus {
        unparsed::note_lost_names(cx, base, &suspects);
    }
    suspects.retain(Suspect::is_reportable);
    // Nothing is reported before every file that holds the name has been parsed.
    let suspects = judged(suspects, &mut judge, Care::Thorough);
    if !judge.has_gap() {
        outcome.findings.extend(
            suspects
                .iter()
                .filter(|suspect| suspect.is_reportable())
                .filter_map(|suspect| drift::finding(cx, &cache, suspect)),
        );
    }
    outcome
}

fn changed_docs<'a>(change: &'a Change, cx: &'a Context) -> impl Iterator<Item = &'a str> {
    let paths = change.files().iter().filter(|file| !file.is_removal()).map(|file| file.path.as_str());
    paths.filter(|path| is_markdown(path) && classify::kind_of(path, cx.config).is_some())
}

/// Each doc with its citations of the subjects that `is_chosen` picks. A doc with none is left out.
fn read(
    cx: &Context,
    docs: Vec<(&str, DocKind)>,
    is_chosen: impl Fn(&Doc, &Cited) -> bool + Sync,
) -> Vec<(Doc, Vec<Cited>)> {
    let snapshot = cx.snapshot;
    let read_one = |(path, kind)| {
        let doc = Doc::load(snapshot, path, kind).ok()?;
        let mut citations = citations::of(&doc);
        let chosen: FxHashSet<_> =
            citations.iter().filter(|cited| is_chosen(&doc, cited)).map(|cited| cited.subject.clone()).collect();
        citations.retain(|cited| chosen.contains(&cited.subject));
        if citations.is_empty() { None } else { Some((doc, citations)) }
    };
    docs.into_par_iter().filter_map(read_one).collect()
}

/// Sets each one's standing, and keeps those that do not hold.
fn judged<'a>(mut suspects: Vec<Suspect<'a>>, judge: &mut Judge, care: Care) -> Vec<Suspect<'a>> {
    let claims: Vec<_> = suspects.iter().map(|suspect| &suspect.cited.citation.symbol).collect();
    for (suspect, standing) in suspects.iter_mut().zip(judge.standings(&claims, care)) {
        suspect.standing = standing;
    }
    // A type that is gone is reported once, and not again for each member in its body.
    let is_covered =
        |suspect: &Suspect| suspect.standing == Standing::OwnerGone && suspect.cited.citation.qualifier.is_none();
    suspects.retain(|suspect| suspect.standing != Standing::Holds && !is_covered(suspect));
    suspects
}

impl Suspect<'_> {
    fn question(&self) -> Question {
        Question::new(&self.cited.citation.symbol, &self.standing, self.cited.site == Site::Block)
    }

    fn is_reportable(&self) -> bool {
        let mention = || Mention::of(self.doc, &self.cited.citation.name);
        match &self.proof {
            Some(proof) => proof.is_better_than(&self.standing) && mention() != Mention::Negated,
            None => self.cited.is_contradicted_by(&self.standing) && mention() == Mention::Asserted,
        }
    }
}
