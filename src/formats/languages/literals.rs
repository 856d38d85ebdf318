//! The literal value that code gives to a name, in the forms that most languages share.

use serde::{Deserialize, Serialize};

use super::place::{QUOTES, WordPlace};
use super::words::{is_name_character, is_upper_snake};

/// Between a value and the one that stands in for it.
const FALLBACK_OPERATORS: [&str; 5] = ["??", "||", "?:", "or ", ".unwrap_or("];
/// In a call or an attribute, they come right before a default.
#[rustfmt::skip]
const DEFAULT_ARGUMENTS: [&str; 8] = [
    "default=", "default =", "default:", ".default(", "default_value(", "default_value =", "default_value_t =",
    "defaultValue:",
];
/// They may follow a literal, and leave its value as it is.
const CONVERSIONS: [&str; 4] = [".into()", ".to_string()", ".to_owned()", " as const"];
/// An attribute with its arguments is seldom longer.
const ATTRIBUTE_LINES: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GivenLiteral {
    /// As [`normalised`] spells it.
    pub value: String,
    pub form: LiteralForm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum LiteralForm {
    /// `KEY = 5`, which may as well override a default as give one.
    Assigned,
    /// `getenv("KEY", 5)` or `default=5`.
    Fallback,
}

pub fn literal_for(place: &WordPlace) -> Option<GivenLiteral> {
    let given = |literal: &str, form| GivenLiteral { value: normalised(literal), form };
    let fallback = if place.is_in_a_string() { fallback_of_text(place) } else { fallback_of_name(place) };
    match fallback {
        Some(literal) => Some(given(literal, LiteralForm::Fallback)),
        None => Some(given(assigned_to(place)?, LiteralForm::Assigned)),
    }
}

/// One spelling for `True` and `true`, for `1_000` and `1000.0`, and for a text with and without its quotes.
pub fn normalised(literal: &str) -> String {
    let text = literal.trim_matches(QUOTES);
    if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
        return text.to_lowercase();
    }
    number(text).map_or_else(|| text.to_owned(), |number| number.to_string())
}

pub fn number(text: &str) -> Option<f64> {
    if !text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    text.replace(['_', ','], "").parse().ok()
}

/// For a name that is looked up or registered as a text: `getenv("KEY", 5)`, `add_argument("--key", default=5)`.
fn fallback_of_text<'a>(place: &WordPlace<'a>) -> Option<&'a str> {
    if let Some(rest) = place.after.strip_prefix(":-") {
        return Some(rest.split_once('}')?.0).filter(|value| !value.is_empty() && !value.contains('$'));
    }
    let is_a_flag = place.word.starts_with("--");
    if !place.is_a_whole_string() && !is_a_flag {
        return None;
    }
    let (_, rest) = place.onward.split_once(QUOTES)?;
    let (arguments, after_the_call) = split_at_the_closing_bracket(rest);
    if let Some(literal) = after_a_default_argument(arguments) {
        return Some(literal);
    }
    let call = if place.lead().is_empty() { place.lines_above().next()? } else { place.lead() }.to_lowercase();
    let is_read = ["env", "get", "fetch", "flag", ".option("].iter().any(|verb| call.contains(verb))
        && !["set_", "setenv", ".env(", "stub"].iter().any(|verb| call.contains(verb));
    if !is_read {
        return None;
    }
    let Some(mut next) = arguments.strip_prefix(',') else { return in_the_chain_after(after_the_call) };
    // A short flag comes first in Go's `IntVarP`, and a description in commander.
    if call.contains("p(") || (is_a_flag && call.contains(".option(")) {
        next = next.split_once("\",").or_else(|| next.split_once("',"))?.1;
    }
    literal_at(next).filter(|literal| !is_no_value(literal.trim_matches(QUOTES), place.word))
}

/// After a variable's name, a helper may take a sentence that describes it, or the name of a related variable.
fn is_no_value(text: &str, name: &str) -> bool {
    let is_a_sentence = text.contains(' ') && text.ends_with('.');
    let is_of_its_family = is_upper_snake(text) && text.split('_').next() == name.split('_').next();
    is_a_sentence || is_of_its_family
}

fn fallback_of_name<'a>(place: &WordPlace<'a>) -> Option<&'a str> {
    if let Some(rest) = place.after.strip_prefix(":-") {
        return literal_at(rest);
    }
    if place.before.ends_with("env.") {
        return in_the_chain_after(place.after);
    }
    if !place.after.trim_start().starts_with([':', '=']) {
        return None;
    }
    let is_an_open_call = place.after.ends_with('(');
    let below = place.onward.get(place.after.len()..).filter(|_| is_an_open_call).unwrap_or_default();
    after_a_default_argument(place.after)
        .or_else(|| after_a_default_argument(split_at_the_closing_bracket(below).0))
        .or_else(|| in_the_attribute_above(place))
}

/// As in clap's `#[arg(long, default_value_t = 5)]`.
fn in_the_attribute_above<'a>(place: &WordPlace<'a>) -> Option<&'a str> {
    let mut lines = place.lines_above().take(ATTRIBUTE_LINES).peekable();
    lines.peek().filter(|nearest| nearest.ends_with(")]"))?;
    for line in lines {
        let literal = after_a_default_argument(line).filter(|_| line.contains("default_value"));
        if literal.is_some() || line.starts_with("#[") {
            return literal;
        }
    }
    None
}

fn assigned_to<'a>(place: &WordPlace<'a>) -> Option<&'a str> {
    if place.is_in_a_string() && !place.is_a_whole_string() {
        return None;
    }
    let rest = place.after.trim_start_matches(QUOTES).trim_start();
    if let Some(value) = rest.strip_prefix(":=").or_else(|| rest.strip_prefix('=')) {
        return literal_at(value);
    }
    if rest.starts_with("{ get") {
        return literal_at(rest.split_once("} =")?.1);
    }
    let typed = rest.strip_prefix(':')?;
    match typed.split_once('=') {
        Some((given_type, value)) if !given_type.contains([',', '(', '"', '\'', '#']) => {
            let first_argument =
                ["Field(", "typer.Option("].iter().find_map(|call| value.trim_start().strip_prefix(call));
            literal_at(first_argument.unwrap_or(value))
        }
        Some(_) | None => literal_at(typed),
    }
}

/// What is still inside the brackets that are open at the start of the text, and what follows them.
fn split_at_the_closing_bracket(text: &str) -> (&str, &str) {
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => return (&text[..at], &text[at + 1..]),
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    (text, "")
}

fn after_a_default_argument(text: &str) -> Option<&str> {
    let is_code = |at: usize| text[..at].matches(['"', '\'']).count().is_multiple_of(2);
    let mut starts = DEFAULT_ARGUMENTS.iter().flat_map(|argument| text.match_indices(argument));
    let (at, argument) = starts.find(|(at, _)| is_code(*at))?;
    literal_at(&text[at + argument.len()..])
}

/// As in `?? 5` and `.ok().and_then(parse).unwrap_or(5)`.
fn in_the_chain_after(text: &str) -> Option<&str> {
    let mut rest = text.trim_start_matches([')', ' ']).trim_start();
    loop {
        if let Some(value) = FALLBACK_OPERATORS.iter().find_map(|operator| rest.strip_prefix(operator)) {
            return literal_at(value);
        }
        let (method, arguments) = rest.strip_prefix('.')?.split_once('(')?;
        if !matches!(method, "ok" | "and_then") {
            return None;
        }
        rest = split_at_the_closing_bracket(arguments).1.trim_start();
    }
}

/// The literal at the start of a text, unless it is part of a computation.
fn literal_at(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let length = match text.chars().next()? {
        quote @ ('"' | '\'') => text[1..].find(quote)? + 2,
        _ => text.find(|it: char| !is_name_character(it) && !matches!(it, '.' | '-')).unwrap_or(text.len()),
    };
    let (literal, rest) = text.split_at(length);
    let is_a_text = literal.starts_with(QUOTES) && literal.len() > 2 && !literal.contains(['{', '$', '\\', '\n']);
    let is_plain = is_a_text || number(literal).is_some() || matches!(literal, "true" | "True" | "false" | "False");
    let rest = CONVERSIONS.iter().find_map(|conversion| rest.strip_prefix(conversion)).unwrap_or(rest);
    let rest = rest.trim_start_matches([' ', '\t', '\r']);
    let ends_there = rest.is_empty() || rest.starts_with([',', ';', ')', '}', '#', '\n']) || rest.starts_with("//");
    if is_plain && ends_there { Some(literal) } else { None }
}

#[cfg(test)]
mod tests {
    use super::LiteralForm::*;
    use super::*;

    #[test]
    fn only_a_plain_literal_is_a_value() {
        let cases = [
            (Some(("1000", Assigned)), "KEY = 1_000  # ms"),
            (Some(("5", Assigned)), "const KEY: u32 = 5;"),
            (Some(("5", Assigned)), "public int KEY { get; set; } = 5;"),
            (Some(("red", Assigned)), "  \"KEY\": \"red\","),
            (Some(("true", Fallback)), "    KEY: bool = Field(\n        default=True,\n    )"),
            (Some(("red", Fallback)), "getenv(\"KEY\", \"red\")"),
            (Some(("8", Fallback)), "Number(process.env.KEY ?? 8)"),
            (Some(("8", Fallback)), "env::var(\"KEY\")\n  .ok()\n  .and_then(|a| a.parse().ok())\n  .unwrap_or(8);"),
            (Some(("8", Fallback)), "a=\"${KEY:-8}\""),
            (Some(("8", Fallback)), "#[arg(long, default_value_t = 8)]\npub KEY: u8,"),
            (Some(("8", Fallback)), "cmd.Flags().IntVarP(&a, \"KEY\", \"k\", 8, \"how\")"),
            (Some(("8", Fallback)), "program.option('--KEY <n>', 'how', 8)"),
            (Some(("2.5", Fallback)), "add_argument(\n  '--KEY',\n  type=float,\n  default=2.50,\n)"),
            (None, "KEY = 5 * 60"),
            (None, "if KEY == 5:"),
            (None, "KEY = OTHER"),
            (None, "setenv(\"KEY\", \"5\")"),
            (None, "add_argument('--KEY')\nadd_argument('--other', default=2)"),
        ];
        for (expected, source) in cases {
            let place = WordPlace::find_all(source, "--KEY").chain(WordPlace::find_all(source, "KEY")).next().unwrap();
            let found = literal_for(&place);
            assert_eq!(found.as_ref().map(|it| (it.value.as_str(), it.form)), expected, "{source}");
        }
    }
}
