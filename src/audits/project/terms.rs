//! Words and phrases that must not appear in some files.

use anyhow::Result;
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::config::Prohibited;
use super::inspection::Inspection;
use super::part::{Part, configured_by};
use crate::audits::kit::read::{SourceFile, read_or_skip};
use crate::config;
use crate::finding::{Finding, Outcome, Rule};
use crate::formats::Span;

pub static PROHIBITED: Rule = Rule {
    id: "project/prohibited-term",
    summary: "A file holds a term that the project has ruled out.",
    explanation: "The terms come from `[[project.prohibited]]` in the config, and from a Wazir manifest's \
        `prohibited_terms` for its role and workflow files. They are found as whole words, in any letter case.",
    example: "terms = [\"Acme Classic\"], and docs/setup.md says \"install acme classic\"",
    ..Rule::DEFAULTS
};

pub(super) static PART: Part = Part {
    rules: &[&PROHIBITED],
    presence: |_, config| configured_by("[[project.prohibited]]", !config.project.prohibited.is_empty()),
    is_affected_by: |watch| {
        let lists = &watch.cx.config.project.prohibited;
        watch.change.files().iter().any(|file| lists.iter().any(|list| covers(list, &file.path)))
    },
    check,
};

/// The config and the baseline have to spell the terms out.
fn covers(list: &Prohibited, path: &str) -> bool {
    list.files.matches(path) && !list.except.matches(path) && ![config::FILE, "trueup-baseline.json"].contains(&path)
}

fn check(inspection: &mut Inspection) -> Result<()> {
    let snapshot = inspection.snapshot;
    let paths = inspection.files_in_focus("");
    for list in &inspection.cx.config.project.prohibited {
        let case = if list.match_case { LetterCase::Matched } else { LetterCase::Ignored };
        let terms = Terms::new(list.terms.iter().map(String::as_str), case);
        let search = |path: &&str| {
            let mut outcome = Outcome::default();
            if let Ok(source) = read_or_skip(snapshot, path, &[&PROHIBITED], &mut outcome)
                && !is_binary(&source)
            {
                outcome.findings = terms.findings(&source);
            }
            outcome.findings.iter_mut().for_each(|finding| finding.help.clone_from(&list.help));
            outcome
        };
        let outcomes: Vec<_> = paths.par_iter().filter(|path| covers(list, path)).map(search).collect();
        inspection.outcome.absorb(outcomes.into_iter().collect());
    }
    Ok(())
}

fn is_binary(source: &SourceFile) -> bool {
    source.text.as_str().contains('\0')
}

#[derive(Clone, Copy)]
pub enum LetterCase {
    Matched,
    Ignored,
}

/// Each term, with the pattern that finds it.
pub struct Terms<'a>(Vec<(&'a str, Regex)>);

impl<'a> Terms<'a> {
    pub fn new(terms: impl Iterator<Item = &'a str>, case: LetterCase) -> Self {
        let ignores_case = matches!(case, LetterCase::Ignored);
        let compile =
            |term| Some((term, RegexBuilder::new(&regex::escape(term)).case_insensitive(ignores_case).build().ok()?));
        Self(terms.filter(|term| !term.trim().is_empty()).filter_map(compile).collect())
    }

    pub fn findings(&self, source: &SourceFile) -> Vec<Finding> {
        let text = source.text.as_str();
        let mut findings = Vec::new();
        for (term, pattern) in &self.0 {
            for found in pattern.find_iter(text).filter(|found| is_whole_word(text, found.range())) {
                let message = format!("`{term}` is a prohibited term");
                findings.push(Finding::new(&PROHIBITED, source.at(found.range()), *term, message));
            }
        }
        findings
    }
}

/// Whether neither end of a span lies inside a word.
pub fn is_whole_word(text: &str, span: Span) -> bool {
    // Chinese, Japanese and the other scripts from this code point on put no spaces between words.
    const FIRST_UNSPACED: char = '\u{2E80}';
    let is_word = |character: char| character == '_' || (character.is_alphanumeric() && character < FIRST_UNSPACED);
    [span.start, span.end].into_iter().all(|at| !(text[..at].ends_with(is_word) && text[at..].starts_with(is_word)))
}
