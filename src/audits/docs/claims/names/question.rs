//! What is asked of each source file about a name, a flag or a default, and how one file answers.

use serde::{Deserialize, Serialize};

use crate::audits::docs::source::files::{FileRole, SourceVersion, is_source};
use crate::audits::docs::source::question::SourceQuestion;
use crate::audits::docs::vocabulary;
use crate::base::repo_path;
use crate::formats::languages::command_line::{self, CommandLineUse, SUBCOMMAND_ENDINGS};
use crate::formats::languages::declaring::{Declaration, declaration_at};
use crate::formats::languages::is_code;
use crate::formats::languages::literals::{GivenLiteral, literal_for};
use crate::formats::languages::place::{QUOTES, WordPlace};
use crate::formats::languages::words::{is_capitalised, is_upper_snake, names, parts, snake_case, spellings};

/// C# leaves this off where an attribute is used.
pub const ATTRIBUTE_ENDING: &str = "Attribute";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NameQuestion {
    /// One word, or a `dotted.key`.
    Name(String),
    /// Without its dashes.
    Flag(String),
    Subcommand(String),
    /// `key` is a name, or a flag with its dashes.
    Default {
        key: String,
        value: String,
    },
    /// A name in any spelling, outside tests.
    Spelled(String),
    /// A text from which names may be built, such as `KILN_` or `kiln.`, without its last character.
    Prefix(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum NameAnswer {
    /// A test uses it, which keeps nothing alive.
    UsedByATest,
    Held,
    Declared(Declaration),
    Registered,
    Literals(Vec<GivenLiteral>),
}

impl NameQuestion {
    /// What a claim that holds refers to.
    pub fn referent(&self) -> String {
        match self {
            Self::Name(_) | Self::Spelled(_) | Self::Prefix(_) => "a name in the source".to_owned(),
            Self::Flag(_) => "a flag in the source".to_owned(),
            Self::Subcommand(_) => "a subcommand in the source".to_owned(),
            Self::Default { key, .. } => format!("a value of `{key}` in the source"),
        }
    }

    /// The other ways in which the source could still have the name.
    pub fn follow_ups(&self) -> Vec<Self> {
        match self {
            Self::Name(name) => {
                let others = [Self::spelled(name)].into_iter().chain(Self::without_a_verb(name));
                others.chain(Self::splits(name).into_iter().flatten()).collect()
            }
            Self::Flag(_) | Self::Subcommand(_) | Self::Default { .. } | Self::Spelled(_) | Self::Prefix(_) => {
                Vec::new()
            }
        }
    }

    pub fn spelled(name: &str) -> Self {
        Self::Spelled(snake_case(name))
    }

    /// The property from which a method such as `getPageSize` may be generated.
    pub fn without_a_verb(name: &str) -> Option<Self> {
        let rest = vocabulary::ACCESSOR_VERBS.iter().find_map(|verb| name.strip_prefix(verb))?;
        if is_capitalised(rest) && parts(rest).len() > 1 { Some(Self::spelled(rest)) } else { None }
    }

    /// Each way to build the name from a prefix and a rest.
    pub fn splits(name: &str) -> Vec<[Self; 2]> {
        let separator = if name.contains('.') { '.' } else { '_' };
        if separator == '_' && !is_upper_snake(name) {
            return Vec::new();
        }
        let split = |(at, _): (usize, _)| {
            // What follows the prefix may itself be a path through nested settings.
            let rest = name[at + 1..].rsplit("__").next().unwrap_or_default();
            [Self::Prefix(name[..at].to_owned()), Self::spelled(rest)]
        };
        // As in `"KILN_#{model}_TIMEOUT"`, whose middle is filled in.
        let ends = name.find('_').zip(name.rfind('_')).filter(|(first, last)| first < last);
        let around_a_gap =
            ends.map(|(first, last)| [Self::Prefix(name[..first].to_owned()), Self::Name(name[last..].to_owned())]);
        name.match_indices(separator).take(3).map(split).chain(around_a_gap).collect()
    }

    /// The words, in `snake_case`, by which an edit can reach the answer.
    pub fn keys(&self) -> Vec<String> {
        match self {
            Self::Name(name) | Self::Prefix(name) => name.split('.').map(snake_case).collect(),
            Self::Flag(name) => vec![snake_case(name), snake_case(name.trim_start_matches("no-"))],
            Self::Subcommand(name) | Self::Spelled(name) | Self::Default { key: name, .. } => vec![snake_case(name)],
        }
    }
}

impl SourceQuestion for NameQuestion {
    type Answer = NameAnswer;

    fn may_be_proven_in(path: &str) -> bool {
        is_code(path) || holds_settings(path)
    }

    fn is_put_to_tests(&self) -> bool {
        matches!(self, Self::Name(_))
    }

    fn search_words(&self) -> Vec<String> {
        // A text with a hyphen or a dot in it is found by its longest word.
        let longest = |text: &str| names(text).max_by_key(|name| name.len()).unwrap_or_default().to_owned();
        let mut words = match self {
            Self::Name(name) if name.contains('.') => vec![longest(name)],
            Self::Name(name) if is_capitalised(name) => vec![name.clone(), format!("{name}{ATTRIBUTE_ENDING}")],
            Self::Name(name) => vec![name.clone()],
            Self::Prefix(prefix) => vec![longest(prefix), format!("{prefix}_"), format!("{prefix}__")],
            Self::Flag(name) => {
                let name = name.trim_start_matches("no-");
                [spellings(name), spellings(&format!("no-{name}")), vec![longest(name)]].concat()
            }
            Self::Subcommand(name) => [subcommand_spellings(name), vec![longest(name)]].concat(),
            Self::Spelled(name) => [spellings(name), vec![longest(&name.replace('_', "-"))]].concat(),
            Self::Default { key, .. } => key_spellings(key).iter().map(|spelling| longest(spelling)).collect(),
        };
        words.extend(words.clone().iter().map(|word| format!("${word}")));
        words
    }

    fn answer_in(&self, file: &SourceVersion) -> Option<NameAnswer> {
        match self {
            Self::Name(key) if key.contains('.') => dotted_key_in(file, key),
            Self::Name(name) => name_in(file, name),
            Self::Flag(name) => flag_in(file, name).map(registered),
            Self::Subcommand(name) => subcommand_in(file, name).map(registered),
            Self::Default { key, .. } => literals_in(file, key),
            Self::Spelled(name) => {
                let mut forms = spellings(name).into_iter().chain([name.replace('_', "-")]);
                held_if(file.role != FileRole::Test && forms.any(|form| file.has(&form)))
            }
            Self::Prefix(prefix) => held_if(file.role != FileRole::Test && has_prefix(file, prefix)),
        }
    }

    fn is_settled_by(&self, answer: &NameAnswer) -> bool {
        match answer {
            NameAnswer::UsedByATest => false,
            NameAnswer::Held | NameAnswer::Declared(_) | NameAnswer::Registered => true,
            NameAnswer::Literals(literals) => {
                matches!(self, Self::Default { value, .. } if literals.iter().any(|literal| literal.value == *value))
            }
        }
    }

    fn is_proven_by(&self, answer: &NameAnswer) -> bool {
        *answer != NameAnswer::Held && self.is_settled_by(answer)
    }
}

fn held_if(is_held: bool) -> Option<NameAnswer> {
    if is_held { Some(NameAnswer::Held) } else { None }
}

fn registered(registration: CommandLineUse) -> NameAnswer {
    match registration {
        CommandLineUse::Certain => NameAnswer::Registered,
        CommandLineUse::Possible => NameAnswer::Held,
    }
}

/// A file of the product's own settings, as opposed to those of a tool that it is built with.
fn holds_settings(path: &str) -> bool {
    let is_data = matches!(repo_path::extension(path), Some("ini" | "json" | "properties" | "toml" | "yaml" | "yml"));
    let mut words = repo_path::file_name(path).split(['.', '-', '_']);
    is_data
        && !path.starts_with('.')
        && words.next().is_some_and(|first| vocabulary::SETTINGS_STEMS.contains(first))
        && is_source(path)
}

fn name_in(file: &SourceVersion, name: &str) -> Option<NameAnswer> {
    let attribute = format!("{name}{ATTRIBUTE_ENDING}");
    let as_attribute = if file.path.ends_with(".cs") { Some(file.places_of(&attribute)) } else { None };
    let places = file.places_of(name).chain(as_attribute.into_iter().flatten());
    let declaration = |place: WordPlace| match is_code(&file.path) {
        true => declaration_at(&place),
        false if holds_settings(&file.path) && is_a_key(&place) => Some(Declaration::Field),
        false => None,
    };
    // A module may have no name but that of its file.
    let names_the_file = || !file.source().is_empty() && file.path.split(['/', '.']).any(|segment| segment == name);
    match places.map(declaration).max() {
        Some(Some(declaration)) => Some(NameAnswer::Declared(declaration)),
        _ if names_the_file() => Some(NameAnswer::Held),
        Some(None) if file.role == FileRole::Test => Some(NameAnswer::UsedByATest),
        Some(None) => Some(NameAnswer::Held),
        None => None,
    }
}

fn is_a_key(place: &WordPlace) -> bool {
    let is_in_first_place = place.lead().is_empty() || (place.before.ends_with('.') && !place.before.contains(' '));
    is_in_first_place && place.after.trim_start_matches(QUOTES).trim_start().starts_with([':', '='])
}

fn dotted_key_in(file: &SourceVersion, key: &str) -> Option<NameAnswer> {
    let is_declared = |place: WordPlace| match is_code(&file.path) {
        true => {
            let is_the_whole_key =
                place.is_a_whole_string() || (place.starts_a_string() && place.after.starts_with(".{"));
            is_the_whole_key && !place.lead().ends_with("from") && !place.before.contains("import")
        }
        false => holds_settings(&file.path) && place.lead().is_empty() && is_a_key(&place),
    };
    match file.places_of(key).map(is_declared).max()? {
        _ if file.role == FileRole::Test => Some(NameAnswer::UsedByATest),
        true => Some(NameAnswer::Declared(Declaration::Field)),
        false => Some(NameAnswer::Held),
    }
}

/// As in `env_prefix = "KILN_"`, `SetEnvPrefix("KILN")` and `f"kiln.{name}"`.
fn has_prefix(file: &SourceVersion, prefix: &str) -> bool {
    let is_left_open = |place: WordPlace| {
        let is_called_a_prefix = place.is_a_whole_string() && place.before.to_lowercase().contains("prefix");
        is_called_a_prefix
            || place.after.strip_prefix('.').is_some_and(|rest| rest.starts_with(['{', '$', '%', '"', '\'', '#']))
    };
    file.has(&format!("{prefix}_")) || file.has(&format!("{prefix}__")) || file.places_of(prefix).any(is_left_open)
}

fn flag_in(file: &SourceVersion, name: &str) -> Option<CommandLineUse> {
    if !file.may_read_a_command_line() {
        return None;
    }
    let written = |name: &str| {
        let dashed = format!("--{name}");
        let mut forms = spellings(name);
        forms.extend([name.to_owned()].into_iter().filter(|name| name.contains('-')));
        let bare = forms.iter().flat_map(|form| file.places_of(form)).filter(|place| !place.is_hyphenated());
        let with_dashes = file.places_of(&dashed).filter(|place| !place.is_hyphenated());
        let with_dashes = with_dashes.map(|place| command_line::dashed_flag_at(&place));
        with_dashes.chain(bare.filter_map(|place| command_line::bare_flag_at(&place))).max()
    };
    // Many libraries make `--no-color` from `--color`.
    let negated = || {
        written(name.strip_prefix("no-")?).filter(|it| *it == CommandLineUse::Certain).map(|_| CommandLineUse::Possible)
    };
    written(name).or_else(negated)
}

fn subcommand_spellings(name: &str) -> Vec<String> {
    let with_endings = SUBCOMMAND_ENDINGS.iter().map(|ending| format!("{}_{ending}", snake_case(name)));
    spellings(name).into_iter().filter(|form| form.contains(char::is_lowercase)).chain(with_endings).collect()
}

fn subcommand_in(file: &SourceVersion, name: &str) -> Option<CommandLineUse> {
    // A program may take its aliases from settings that it ships with.
    if !is_code(&file.path) && file.has("aliases") && file.places_of(name).any(|place| is_a_key(&place)) {
        return Some(CommandLineUse::Possible);
    }
    if !file.may_read_a_command_line() {
        return None;
    }
    let mut forms = subcommand_spellings(name);
    forms.extend([name.to_owned()].into_iter().filter(|name| name.contains('-')));
    let places = forms.iter().flat_map(|form| file.places_of(form)).filter(|place| !place.is_hyphenated());
    let written = places.filter_map(|place| command_line::subcommand_at(&place)).max();
    // Some libraries make a subcommand of each file in a folder.
    let names_the_file = file.path.contains("commands/") && file.path.split(['/', '.']).any(|segment| segment == name);
    if names_the_file { written.or(Some(CommandLineUse::Possible)) } else { written }
}

/// A flag's value may stand beside its field, and any key's in a constant that is named for it.
fn key_spellings(key: &str) -> Vec<String> {
    let mut forms = vec![key.to_owned(), format!("DEFAULT_{}", snake_case(key).to_uppercase())];
    if let Some(bare) = key.strip_prefix("--") {
        forms.extend(spellings(bare).into_iter().chain([bare.to_owned()]));
    }
    forms.sort_unstable();
    forms.dedup();
    forms
}

fn literals_in(file: &SourceVersion, key: &str) -> Option<NameAnswer> {
    let is_mere_data = repo_path::extension(&file.path) == Some("json") && !holds_settings(&file.path);
    if file.role != FileRole::Product || is_mere_data || (key.starts_with("--") && !file.may_read_a_command_line()) {
        return None;
    }
    // Rust keeps a file's tests at its end.
    let code = file.source().split("\n#[cfg(test)]").next().unwrap_or_default();
    let forms = key_spellings(key);
    let places = forms.iter().flat_map(|form| WordPlace::find_all(code, form));
    let places = places.filter(|place| !place.is_hyphenated() && !file.is_a_comment(place) && !is_printed(place));
    // A flag's name without its dashes is a common word, which counts only where it is registered.
    let is_the_key = |place: &WordPlace| {
        !key.starts_with("--")
            || place.word == key
            || place.word.starts_with("DEFAULT_")
            || command_line::bare_flag_at(place) == Some(CommandLineUse::Certain)
    };
    let mut literals: Vec<_> = places.filter(is_the_key).filter_map(|place| literal_for(&place)).collect();
    literals.sort_unstable();
    literals.dedup();
    if literals.is_empty() { None } else { Some(NameAnswer::Literals(literals)) }
}

/// What stands in for a missing value in a message, such as "not set", is no default.
fn is_printed(place: &WordPlace) -> bool {
    let mut words = names(place.before).take(2).map(str::to_lowercase);
    words.any(|word| matches!(word.as_str(), "console" | "echo" | "log" | "logger" | "print" | "println" | "puts"))
}
