//! The seven states, and a state as a table cell or a dossier spells it.

use super::page::Page;
use crate::finding::{Fix, Safety};
use crate::formats::{Span, span_of};

pub const ACTIVE: &str = "active";
pub const DONE: &str = "done";
pub const ALL: [&str; 7] = [ACTIVE, "blocked", "suspended", DONE, "failed", "draft", "abandoned"];

/// How struck-out text, an HTML tag and an emoji code each open and close.
const DECORATIONS: [(&str, &str); 3] = [("~~", "~~"), ("<", ">"), (":", ":")];
const MOST_DECORATIONS: usize = 15;

pub struct WrittenState {
    /// In lower case; empty if the value is blank.
    pub name: String,
    /// For a blank value, the place to write one. `None` if there is no such place.
    span: Option<Span>,
}

impl WrittenState {
    /// For a row that ends before its State column.
    pub fn absent() -> Self {
        Self { name: String::new(), span: None }
    }

    /// The state is the first word of `value`, a slice of the page's prose: `active (blocked)` is
    /// `active`. Where that is no state, the words that run on from it belong to it.
    pub fn read(value: &str, page: &Page) -> Self {
        let current = after_decoration(value);
        let Some(start) = current.find(char::is_alphanumeric) else {
            let end = span_of(value.trim_end(), page.prose()).end;
            return Self { name: String::new(), span: Some(end..end) };
        };
        let up_to = |joiners: &[char]| {
            let rest = &current[start..];
            let end = rest.find(|next: char| !next.is_alphanumeric() && !joiners.contains(&next));
            rest[..end.unwrap_or(rest.len())].trim_end_matches(joiners)
        };
        let word = up_to(&[]);
        let written = if is_known(&word.to_lowercase()) { word } else { up_to(&['-', '_', ' ']) };
        Self { name: written.to_lowercase(), span: Some(span_of(written, page.prose())) }
    }

    /// Where the state is written, unless it is blank.
    pub fn written(&self) -> Option<Span> {
        self.span.clone().filter(|span| !span.is_empty())
    }

    /// Rewrites the state alone, so that markup and any remark after it stay.
    pub fn fix(&self, page: &Page, state: &str) -> Option<Fix> {
        let span = self.span.clone()?;
        let written = &page.prose()[span.clone()];
        let text = match written.chars().next() {
            None => format!(" {state}"),
            Some(_) if written.len() > 1 && !written.contains(char::is_lowercase) => state.to_uppercase(),
            Some(first) if first.is_uppercase() => state[..1].to_uppercase() + &state[1..],
            Some(_) => state.to_owned(),
        };
        // A phrase may say something that the state's name does not.
        let safety = if written.contains(' ') { Safety::Unsafe } else { Safety::Safe };
        Some(Fix::replace(safety, format!("set the state to `{state}`"), &page.path, span, text))
    }
}

pub fn is_known(name: &str) -> bool {
    ALL.contains(&name)
}

/// Past struck-out text, HTML tags and emoji codes: `~~active~~ :tada: <b>done</b>` says `done`.
fn after_decoration(mut value: &str) -> &str {
    for _ in 0..MOST_DECORATIONS {
        match after_one_decoration(value) {
            Some(rest) => value = rest,
            None => break,
        }
    }
    value
}

/// `None` if the value opens with no decoration, or has no word after it.
fn after_one_decoration(value: &str) -> Option<&str> {
    let (inside, close) =
        DECORATIONS.iter().find_map(|(open, close)| Some((value.trim_start().strip_prefix(open)?, close)))?;
    let (_, rest) = inside.split_once(close)?;
    if rest.contains(char::is_alphanumeric) { Some(rest) } else { None }
}
