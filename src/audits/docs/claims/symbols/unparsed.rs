//! Code in a language that is not parsed. The rules cannot pass for it, so they are shown as skipped.

use std::collections::BTreeSet;

use super::lookup::{Suspect, SymbolProblem};
use super::namesakes::{is_own_code, is_test};
use crate::audits::docs::source::name_search::NameSearch;
use crate::audits::kit::Context;
use crate::base::text::Text;
use crate::formats::languages::unparsed;
use crate::formats::languages::words::is_distinctive;
use crate::snapshot::Base;

/// A sentence that names the unparsed languages of the repository's own code, if it has any.
pub fn languages_in_use(cx: &Context) -> Option<String> {
    let mut languages = BTreeSet::new();
    for (path, _) in cx.snapshot.files_below("") {
        if let Some(language) = unparsed::language_of(path)
            && !languages.contains(language)
            && is_own_code(path)
            && !is_test(path)
            && !cx.config.exclude.matches(path)
        {
            languages.insert(language);
        }
    }
    if languages.is_empty() {
        return None;
    }
    let languages = Vec::from_iter(languages).join(", ");
    Some(format!("signatures and one-word names are not checked in {languages}; `docs/dead-name` covers longer names"))
}

/// Logs each unparsed file from which the change took a cited name that no code has now.
pub fn note_lost_names<'c>(cx: &Context, base: &Base, unproven: impl Iterator<Item = &'c Suspect<'c>>) {
    let missing = unproven.filter_map(|suspect| match suspect.problem {
        SymbolProblem::NameMissing => Some(suspect.symbol().name.as_str()),
        SymbolProblem::TypeMissing => suspect.missing_type(),
        SymbolProblem::Misfit(_) | SymbolProblem::NotOnType => None,
    });
    // The rule on names judges the distinctive ones, in any language.
    let lost = NameSearch::new(missing.filter(|name| !is_distinctive(name)));
    if lost.names.is_empty() {
        return;
    }
    for file in base.change.files() {
        let path = &file.path;
        let Some(language) = unparsed::language_of(path) else { continue };
        let Ok(old) = cx.past.read_at(base.commit, path).map(Text::decode) else { continue };
        if let Some(name) = lost.found_in(path, old.as_str()).into_keys().min() {
            let reason =
                format!("`{path}` no longer has the cited `{name}`, but one-word names are not checked in {language}");
            cx.snapshot.read_log().note_reason(reason);
        }
    }
}
