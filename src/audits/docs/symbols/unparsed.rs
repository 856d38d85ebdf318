//! Code in a language that is not parsed. The rules cannot pass for it, so it is logged as unread.

use std::collections::BTreeSet;

use super::Suspect;
use super::meaning::{is_own_code, is_test};
use super::names::Names;
use super::standing::Standing;
use crate::audits::kit::Context;
use crate::base::text::Text;
use crate::formats::languages::unparsed;
use crate::snapshot::Base;

/// For a check of everything: the languages of the repository's own code.
pub fn note_languages(cx: &Context) {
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
    if !languages.is_empty() {
        let languages = Vec::from_iter(languages).join(", ");
        cx.snapshot.read_log().note_reason(format!("definitions are not read in {languages}"));
    }
}

/// For a check of a change: the files that lost a cited name which no code has now.
pub fn note_lost_names(cx: &Context, base: &Base, suspects: &[Suspect]) {
    let is_lost = |suspect: &&Suspect| {
        suspect.proof.is_none() && matches!(suspect.standing, Standing::Gone | Standing::OwnerGone)
    };
    let lost = Names::new(suspects.iter().filter(is_lost).map(|suspect| {
        let claim = &suspect.cited.citation.symbol;
        claim.owner().filter(|_| suspect.standing == Standing::OwnerGone).unwrap_or(&claim.name)
    }));
    if lost.all.is_empty() {
        return;
    }
    for file in base.change.files() {
        let path = &file.path;
        let Some(language) = unparsed::language_of(path) else { continue };
        let Ok(old) = cx.past.read_at(base.commit, path).map(Text::decode) else { continue };
        if let Some(name) = lost.found_in(path, old.as_str()).into_keys().min() {
            let reason =
                format!("`{path}` no longer has the cited `{name}`, but definitions are not read in {language}");
            cx.snapshot.read_log().note_reason(reason);
        }
    }
}
