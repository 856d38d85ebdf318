//! The distinctive names in a doc's code spans and fences.

use rustc_hash::FxHashSet;

use super::claim::{NameClaim, Setting};
use super::question::{ATTRIBUTE_ENDING, NameQuestion};
use crate::audits::docs::claims::renaming::is_part_of_a_path;
use crate::audits::docs::{Doc, vocabulary};
use crate::formats::languages::cited::{is_file_name, variables_in_line};
use crate::formats::languages::declaring::binds;
use crate::formats::languages::imports::ImportSyntax;
use crate::formats::languages::place::{WordPlace, comment_marker};
use crate::formats::languages::words::{is_distinctive, is_name_character, is_upper_snake, names, parts};
use crate::formats::markdown::{Block, BlockKind, InlineKind};
use crate::formats::{Span, span_of};

/// In these fences, only an environment variable is a name of ours.
const SHELL_FENCES: [&str; 10] = ["", "bash", "console", "dotenv", "env", "fish", "ps1", "sh", "shell", "zsh"];
/// In these, a key is one too.
const SETTINGS_FENCES: [&str; 7] = ["ini", "json", "json5", "jsonc", "toml", "yaml", "yml"];

pub fn of(doc: &Doc) -> Vec<NameClaim> {
    let (mut claims, mut samples_own) = (Vec::new(), FxHashSet::default());
    for block in &doc.markdown.blocks {
        match &block.kind {
            BlockKind::Code { language } => claims.extend(in_fence(doc, block, language, &mut samples_own)),
            _ => claims.extend(block.inlines_of(InlineKind::Code).flat_map(|code| in_span(doc, &code.span))),
        }
    }
    claims.retain(|claim| !samples_own.contains(doc.at(&claim.span)));
    claims
}

fn claim_of(doc: &Doc, name: &str, setting: Setting) -> NameClaim {
    NameClaim::new(span_of(name, doc.source()), NameQuestion::Name(name.to_owned()), setting)
}

fn in_span(doc: &Doc, span: &Span) -> Vec<NameClaim> {
    let text = doc.at(span);
    if let Some(flag) = text.split([' ', '=']).next().filter(|first| is_a_long_flag(first)) {
        let question = NameQuestion::Flag(flag[2..].to_owned());
        return vec![NameClaim::new(span_of(flag, doc.source()), question, Setting::Prose)];
    }
    if let Some(key) = dotted_key(text) {
        return vec![claim_of(doc, key, Setting::Prose)];
    }
    let is_one_term = !text.contains(' ');
    let is_cited = |place: &WordPlace| {
        if place.is_in_a_string() && !place.is_a_whole_string() {
            return false;
        }
        let is_a_call = place.after.starts_with('(');
        let opens_the_span = place.before.is_empty() && place.after.starts_with([':', '=', '<', '.']);
        // An argument is as often the reader's own variable.
        let is_plain = is_one_term && !place.before.contains(['(', '[', '=']);
        is_plain || opens_the_span || is_a_call || place.word.starts_with(char::is_uppercase)
    };
    distinctive_places(text).filter(is_cited).map(|place| claim_of(doc, place.word, Setting::Prose)).collect()
}

/// As in `--slow-cool`. A flag of one word that stands alone may be any program's.
fn is_a_long_flag(text: &str) -> bool {
    let Some(name) = text.strip_prefix("--") else { return false };
    let is_a_word = |part: &str| !part.is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric());
    name.contains('-') && name.split('-').all(is_a_word)
}

/// The `kiln.state` of `kiln.state.{branch}`. A key with a distinctive part is judged by that part.
fn dotted_key(text: &str) -> Option<&str> {
    let length = text.find(|it: char| !is_name_character(it) && it != '.').unwrap_or(text.len());
    let (key, rest) = (text[..length].trim_end_matches('.'), &text[length..]);
    let is_plain = |part: &str| part.len() > 1 && part.chars().all(|it| it.is_ascii_lowercase());
    let ends_there = rest.is_empty() || (text[..length].ends_with('.') && rest.starts_with(['{', '<', '*']));
    if key.contains('.') && key.split('.').all(is_plain) && ends_there && !is_file_name(key) { Some(key) } else { None }
}

fn distinctive_places(code: &str) -> impl Iterator<Item = WordPlace<'_>> {
    let places = names(code).filter(|name| is_distinctive(name)).map(|name| WordPlace::new(code, span_of(name, code)));
    places.filter(|place| !is_part_of_a_path(place) && !place.is_hyphenated() && !is_a_pattern(place))
}

/// As in `{user_id}`, `<repo_name>` and `load_user*`.
fn is_a_pattern(place: &WordPlace) -> bool {
    let is_enclosed = |open, close| place.before.ends_with(open) && place.after.starts_with(close);
    let is_a_placeholder =
        is_enclosed("{", "}") || (is_enclosed("<", ">") && !place.word.starts_with(char::is_uppercase));
    (is_a_placeholder && !place.before.ends_with("${")) || place.after.starts_with('*') || place.before.ends_with('*')
}

/// Adds the names that the fence itself defines or imports to `samples_own`.
fn in_fence<'d>(doc: &'d Doc, block: &Block, label: &str, samples_own: &mut FxHashSet<&'d str>) -> Vec<NameClaim> {
    let Some(code) = doc.code_of(block) else { return Vec::new() };
    // A fence that is never closed has swallowed the prose after it.
    if label.is_empty() && span_of(code, doc.source()).end >= doc.source().trim_end().len() {
        let spans = code.lines().flat_map(|line| line.split('`').skip(1).step_by(2));
        return spans.flat_map(|text| in_span(doc, &span_of(text, doc.source()))).collect();
    }
    let marker = comment_marker(label);
    let places = distinctive_places(code).filter(|place| !place.is_in_a_comment(marker));
    let cited: Vec<_> = if SHELL_FENCES.contains(&label) {
        places.filter(|place| is_upper_snake(place.word) && place.after.starts_with('=')).collect()
    } else if SETTINGS_FENCES.contains(&label) {
        places.filter(is_a_key).collect()
    } else if marker.is_some() {
        samples_own.extend(code.lines().flat_map(variables_in_line));
        let imports = ImportSyntax::of_fence(label).map(|syntax| syntax.statements_in(code)).unwrap_or_default();
        for statement in imports {
            samples_own.extend(statement.names.into_iter().chain(names(statement.module)));
        }
        let (bound, used): (Vec<_>, Vec<_>) = places.partition(binds);
        samples_own.extend(bound.iter().flat_map(|place| [place.word, place.word.trim_end_matches(ATTRIBUTE_ENDING)]));
        used.into_iter().filter(is_a_use).collect()
    } else {
        Vec::new()
    };
    cited
        .iter()
        .filter(|place| !is_made_up(place.word))
        .map(|place| claim_of(doc, place.word, Setting::SampleCode))
        .collect()
}

/// As `MyService` and `TestDatabase` are, which a sample leaves to the reader.
fn is_made_up(name: &str) -> bool {
    parts(name).first().is_some_and(|first| vocabulary::OPENINGS_OF_SAMPLE_NAMES.contains(first))
}

fn is_a_key(place: &WordPlace) -> bool {
    let after = place.after.trim_start_matches(['"', '\'', ' ']);
    place.lead().trim_end_matches('-').trim().is_empty() && after.starts_with([':', '='])
}

/// A bare name in lower case is mostly a variable that the sample leaves to the reader.
fn is_a_use(place: &WordPlace) -> bool {
    if place.is_in_a_string() {
        return is_upper_snake(place.word) && place.is_a_whole_string();
    }
    let is_a_member = [".", "->", "::"].iter().any(|joint| place.before.ends_with(joint));
    let is_named_argument = place.after.starts_with([':', '=']) && !place.before.ends_with('$');
    place.word.starts_with(char::is_uppercase) || place.after.starts_with('(') || is_a_member || is_named_argument
}
