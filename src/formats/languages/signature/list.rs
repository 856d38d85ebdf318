//! Reading the text between a pair of parentheses as parameters or arguments.

use std::ops::Range;

use crate::formats::languages::Language;
use crate::formats::languages::outline::DefinedParameters;
use crate::formats::languages::tokens::Tokens;
use crate::formats::languages::words::{is_capitalised, is_compound, is_word_character};

/// How a language writes parameters and arguments.
pub struct ParameterSyntax {
    pub read: for<'a> fn(&ParameterList<'a>) -> Vec<Parameter<'a>>,
    /// Whether an item, which starts with a name and has more after it, is a parameter with its type.
    pub has_type: fn(&Tokens, &Range<usize>) -> bool,
    pub receiver: Receiver,
    /// If a closure's parameters open at the first index, the token that closes them. The second
    /// index is where the item starts.
    pub closure_end: fn(&Tokens, usize, usize) -> Option<&'static str>,
    /// Whether an argument with this first and last token stands for any number of arguments.
    pub is_spread: fn(&str, &str) -> bool,
    /// Whether a call can say `name=value`.
    pub has_keyword_arguments: bool,
    /// Words of a type, each with the lowercase word that means the same.
    pub type_synonyms: &'static [(&'static str, &'static str)],
    /// Words that make no difference to a type.
    pub ignored_type_words: &'static [&'static str],
}

impl ParameterSyntax {
    /// `name: Type = default`
    pub const ANNOTATED: Self = Self {
        read: annotated_parameters,
        has_type: has_annotation,
        receiver: Receiver::Unlisted,
        closure_end: |_, _, _| None,
        is_spread: |first, last| first == "..." || last == "...",
        has_keyword_arguments: false,
        type_synonyms: &[],
        ignored_type_words: &[],
    };
}

/// How a method lists its own object as the first parameter. A call does not pass it.
pub enum Receiver {
    Unlisted,
    Named(&'static [&'static str]),
    /// Only with a type, since the name alone is an argument.
    Typed(&'static str),
}

/// Which arguments a parameter takes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Takes {
    #[default]
    One,
    OneByKeyword,
    TheRest,
    OtherKeywords,
}

#[derive(Debug, Default)]
pub struct Parameter<'a> {
    /// `None` for a pattern, or a type alone.
    pub name: Option<&'a str>,
    pub type_words: Option<Vec<String>>,
    pub is_optional: bool,
    pub takes: Takes,
}

impl Parameter<'_> {
    /// Without leading underscores, which say only that the body does not use it.
    pub(super) fn plain_name(&self) -> Option<&str> {
        let name = self.name?.trim_start_matches('_');
        if name.is_empty() { None } else { Some(name) }
    }
}

/// The parameters or arguments between a pair of parentheses.
pub struct ParameterList<'a> {
    pub tokens: Tokens<'a>,
    /// Ranges of tokens, without the receiver and any ellipsis.
    pub items: Vec<Range<usize>>,
    /// An ellipsis or a comment stands for some of the items.
    pub is_abridged: bool,
    pub has_receiver: bool,
    syntax: &'static ParameterSyntax,
}

impl<'a> ParameterList<'a> {
    /// A list in a doc, which no grammar would accept.
    pub fn cited(text: &'a str, language: &'static Language) -> Self {
        let (tokens, syntax) = (Tokens::new(text, &language.tokens), &language.parameters);
        let mut items = split_at_commas(&tokens, syntax);
        let is_ellipsis =
            |item: &mut Range<usize>| item.len() == 1 && matches!(tokens.text(item.start), "..." | ".." | "…" | "etc");
        let has_ellipsis = items.extract_if(.., is_ellipsis).count() > 0;
        let is_abridged = has_ellipsis || has_comment_for_items(&tokens);
        Self { is_abridged, ..Self::of_items(tokens, items, syntax) }
    }

    pub fn defined(list: &'a DefinedParameters, language: &'static Language) -> Self {
        let tokens = Tokens::new(&list.text, &language.tokens);
        let (mut items, mut start) = (Vec::new(), 0);
        for at in 0..tokens.len() {
            if list.ends.binary_search(&tokens.span(at..at + 1).end).is_ok() && start <= at {
                items.push(start..at + 1);
                start = at + 2;
            }
        }
        Self::of_items(tokens, items, &language.parameters)
    }

    fn of_items(tokens: Tokens<'a>, mut items: Vec<Range<usize>>, syntax: &'static ParameterSyntax) -> Self {
        let has_receiver = items.first().is_some_and(|first| syntax.receiver.matches(&tokens, first));
        if has_receiver {
            items.remove(0);
        }
        Self { tokens, items, is_abridged: false, has_receiver, syntax }
    }

    pub fn parameters(&self) -> Vec<Parameter<'a>> {
        (self.syntax.read)(self)
    }

    pub fn has_type(&self, item: &Range<usize>) -> bool {
        let starts_with_name = self.tokens.word(item.start).is_some_and(|word| !EXPRESSION_KEYWORDS.contains(&word));
        starts_with_name && item.len() > 1 && (self.syntax.has_type)(&self.tokens, item)
    }

    pub fn type_words(&self, range: Range<usize>) -> Option<Vec<String>> {
        type_words(&self.tokens, range, self.syntax)
    }

    /// A parameter with no name or type yet. It takes the rest of the arguments if the item has `...` in it.
    pub fn plain_or_variadic(&self, item: &Range<usize>) -> Parameter<'a> {
        if self.find(item, "...").is_some() {
            Parameter { is_optional: true, takes: Takes::TheRest, ..Parameter::default() }
        } else {
            Parameter::default()
        }
    }

    /// The `name` of an argument `name=value`.
    pub(super) fn keyword(&self, item: &Range<usize>) -> Option<&'a str> {
        if self.syntax.has_keyword_arguments && self.tokens.text(item.start + 1) == "=" {
            self.tokens.word(item.start)
        } else {
            None
        }
    }

    pub(super) fn is_spread(&self, item: &Range<usize>) -> bool {
        (self.syntax.is_spread)(self.tokens.text(item.start), self.tokens.before(item.end))
    }

    fn find(&self, item: &Range<usize>, mark: &str) -> Option<usize> {
        self.tokens.outermost(item.clone()).find(|at| self.tokens.text(*at) == mark)
    }
}

/// An argument that starts with one of these has a second word, which is not a type.
const EXPRESSION_KEYWORDS: [&str; 3] = ["func", "lambda", "new"];

impl Receiver {
    fn matches(&self, tokens: &Tokens, item: &Range<usize>) -> bool {
        let Some(name) = item.clone().map(|at| tokens.text(at)).take_while(|text| *text != ":").last() else {
            return false;
        };
        match self {
            Self::Unlisted => false,
            Self::Named(names) => names.contains(&name),
            Self::Typed(own) => name == *own && item.len() > 1,
        }
    }
}

/// Whether a comment stands in the place of items, as opposed to remarking on one.
fn has_comment_for_items(tokens: &Tokens) -> bool {
    tokens.outermost(0..tokens.len()).chain([tokens.len()]).any(|at| {
        let gap = tokens.gap_before(at);
        if gap.trim().is_empty() {
            return false;
        }
        let fills_a_place = matches!(tokens.before(at), "" | ",") && matches!(tokens.text(at), "" | ",");
        let only_ends_a_line = at > 0 && gap.split_once('\n').is_some_and(|(_, below)| below.trim().is_empty());
        gap.contains("...") || gap.contains('…') || (fills_a_place && !only_ends_a_line)
    })
}

fn split_at_commas(tokens: &Tokens, syntax: &ParameterSyntax) -> Vec<Range<usize>> {
    let (mut items, mut start) = (Vec::new(), 0);
    // The parameters of a closure have commas of their own.
    let mut closure_end = None;
    for at in tokens.outermost(0..tokens.len()) {
        if let Some(end) = closure_end {
            if tokens.text(at) == end {
                closure_end = None;
            }
        } else if tokens.text(at) == "," {
            items.push(start..at);
            start = at + 1;
        } else {
            closure_end = (syntax.closure_end)(tokens, at, start);
        }
    }
    items.push(start..tokens.len());
    items.retain(|item| !item.is_empty());
    items
}

/// `name: Type` or `name?: Type`
fn has_annotation(tokens: &Tokens, item: &Range<usize>) -> bool {
    let second = item.start + 1;
    tokens.text(second) == ":" || (tokens.text(second) == "?" && tokens.text(second + 1) == ":")
}

fn annotated_parameters<'a>(list: &ParameterList<'a>) -> Vec<Parameter<'a>> {
    let (tokens, mut parameters) = (&list.tokens, Vec::new());
    let mut is_after_the_rest = false;
    for item in &list.items {
        let takes = match tokens.text(item.start) {
            "*" | "..." => Takes::TheRest,
            "**" => Takes::OtherKeywords,
            _ if is_after_the_rest => Takes::OneByKeyword,
            _ => Takes::One,
        };
        is_after_the_rest |= takes == Takes::TheRest;
        let is_separator = item.len() == 1 && matches!(tokens.text(item.start), "*" | "/");
        if is_separator {
            continue;
        }
        let default = list.find(item, "=");
        let declared = item.start..default.unwrap_or(item.end);
        let colon = list.find(&declared, ":");
        let pattern = item.start..colon.unwrap_or(declared.end);
        let last = tokens.outermost(pattern.clone()).filter(|at| tokens.text(*at) != "?").last();
        parameters.push(Parameter {
            name: last.and_then(|at| tokens.word(at)),
            type_words: colon.and_then(|colon| list.type_words(colon + 1..declared.end)),
            is_optional: default.is_some()
                || list.find(&pattern, "?").is_some()
                || matches!(takes, Takes::TheRest | Takes::OtherKeywords),
            takes,
        });
    }
    parameters
}

/// Among the words of a type, it marks a union.
pub(super) const UNION: &str = "|";

/// A type without what is mere spelling: module paths, lifetimes, order, synonyms, and the case of a single word.
/// `None` if it is missing, or partly left out as in `Result<_>`.
pub(super) fn type_words(tokens: &Tokens, range: Range<usize>, syntax: &ParameterSyntax) -> Option<Vec<String>> {
    let mut words = Vec::new();
    for at in range.clone() {
        let text = tokens.text(at).trim_matches(['"', '\'']);
        if matches!(text, "..." | "…" | "_") && (range.len() == 1 || tokens.before(at) == "<") {
            return None;
        }
        let opens_type_arguments = tokens.text(at) == "[" && tokens.text(at + 1) != "]";
        let is_module = at + 1 < range.end && matches!(tokens.text(at + 1), "::" | ".");
        let is_lifetime = tokens.before(at) == "'";
        let is_annotation = tokens.before(at) == "@";
        if matches!(text, "|" | "Optional" | "Union") {
            words.push(UNION.to_owned());
        }
        if opens_type_arguments
            || is_module
            || is_lifetime
            || is_annotation
            || syntax.ignored_type_words.contains(&text)
        {
            continue;
        }
        if let Some((_, synonym)) = syntax.type_synonyms.iter().find(|(word, _)| *word == text) {
            words.push((*synonym).to_owned());
        } else if text == "[" {
            words.push("array".to_owned());
        } else if is_compound(text) || (text.len() == 1 && is_capitalised(text)) {
            words.push(text.to_owned());
        } else if matches!(text, "&" | "*") || text.starts_with(is_word_character) {
            words.push(text.to_lowercase());
        }
    }
    words.sort();
    if words.is_empty() { None } else { Some(words) }
}
