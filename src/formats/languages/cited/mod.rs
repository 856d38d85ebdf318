//! The names, calls and declarations that a code span or a fenced block cites.

mod declarations;
mod reader;

use serde::{Deserialize, Serialize};

use self::reader::SnippetReader;
use super::words::{is_capitalised, words};
use super::{Language, is_code, is_own_object};
use crate::base::limits;
use crate::formats::{Span, span_of};

/// How a language's declarations look in a doc. The lists of words are pooled over all the languages,
/// since most snippets do not say which one they are in.
pub(super) struct SnippetSyntax {
    pub functions: FunctionSyntax,
    /// Words that declare a type.
    pub type_keywords: &'static [&'static str],
    /// Words that open a block of members for a type that is declared elsewhere.
    pub extension_keywords: &'static [&'static str],
    /// Words that may stand before a declaration.
    pub modifiers: &'static [&'static str],
    /// Words that may stand before a parenthesis, and name no function.
    pub keywords: &'static [&'static str],
    /// The token that opens the body of a type. After any but `{`, the body is what is indented.
    pub body_opener: &'static str,
    /// Whether a type's body declares a method as `name(…)`, with no keyword.
    pub has_bare_methods: bool,
}

/// How the declaration of a function starts.
pub(super) enum FunctionSyntax {
    /// `fn open(…)`
    Keyword(&'static str),
    /// `func (s *Store) Open(…)`, where the receiver may be left out.
    KeywordAndReceiver(&'static str),
    /// `Type open(…)`, where the type is capitalised or one of these.
    ResultFirst { primitives: &'static [&'static str] },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CitedAs {
    /// `Store`, `db::open`
    Name,
    /// `open()`, `open(path)`. With types in it, it turns out to be a declaration.
    Call,
    /// `fn open(path: &Path)`
    Function,
    /// `struct Store`
    Type,
    /// A field or variant in the body of a cited type.
    Field,
}

/// What stands before a cited name.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Qualifier {
    None,
    /// The type, module or variable just before the name, or the type whose body it is in.
    Name(String),
    /// As in `open().read()`. All that is known is that the name is a member of something.
    Expression,
}

/// What a citation says, wherever it stands.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CitedSymbol {
    pub form: CitedAs,
    pub name: String,
    pub qualifier: Qualifier,
    /// The text between the parentheses, unless they only show that it is a function.
    pub list: Option<String>,
    /// The type of a field, or of what a function returns.
    pub result: Option<String>,
    pub language: Option<&'static Language>,
}

/// A cited symbol, and where each part of it is written.
#[derive(Debug, Clone)]
pub struct Citation {
    pub symbol: CitedSymbol,
    /// From the first qualifier to the closing parenthesis.
    pub span: Span,
    pub name: Span,
    /// `None` when the qualifier is the type whose body it is in.
    pub qualifier: Option<Span>,
    pub list: Option<Span>,
    pub result: Option<Span>,
    /// A declaration with a body may be sample code, and not a description.
    pub has_body: bool,
}

/// After a dot, these end the name of a file or a host.
#[rustfmt::skip]
const FILE_ENDINGS: [&str; 20] = [
    "com", "css", "dev", "env", "html", "ini", "io", "json", "jsonc", "lock", "log", "md", "mdx", "mod", "org", "toml", "txt",
    "xml", "yaml", "yml",
];

impl CitedSymbol {
    pub fn of_name(name: &str) -> Self {
        let name = name.to_owned();
        Self { form: CitedAs::Name, name, qualifier: Qualifier::None, list: None, result: None, language: None }
    }

    /// The names that the code must have for the citation to be true.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.owner().into_iter().chain([self.name.as_str()])
    }

    /// The qualifier, if it is a type.
    pub fn owner(&self) -> Option<&str> {
        let Qualifier::Name(name) = &self.qualifier else { return None };
        let is_written_like_a_type = is_capitalised(name) && name.contains(char::is_lowercase) && !is_own_object(name);
        if is_written_like_a_type || self.form == CitedAs::Field { Some(name) } else { None }
    }
}

impl Citation {
    /// In prose, `open()` means the function, whatever it takes.
    fn in_prose(mut self) -> Self {
        let has_empty_list = self.symbol.list.as_ref().is_some_and(|list| list.trim().is_empty());
        if self.symbol.form == CitedAs::Call && has_empty_list && self.result.is_none() {
            self.symbol.list = None;
        }
        self
    }

    /// With its result, or the type of a field.
    pub fn whole_span(&self) -> Span {
        let result = self.result.as_ref().unwrap_or(&self.span);
        self.span.start.min(result.start)..self.span.end.max(result.end)
    }

    pub fn shifted(mut self, by: usize) -> Self {
        let optional = [&mut self.qualifier, &mut self.list, &mut self.result].into_iter().flatten();
        for span in optional.chain([&mut self.span, &mut self.name]) {
            *span = span.start + by..span.end + by;
        }
        self
    }
}

pub fn in_span(text: &str) -> Vec<Citation> {
    let (language, code) = match after_file_name(text) {
        Some((language, code)) => (Some(language), code),
        None => (None, text),
    };
    if is_file_name(code) || code.len() > limits::SIGNATURE_BYTES {
        return Vec::new();
    }
    let reader = SnippetReader::new(code, language);
    let citations = match reader.lone_name() {
        Some(name) => vec![name],
        None => reader.read(),
    };
    citations.into_iter().map(|citation| citation.in_prose().shifted(span_of(code, text).start)).collect()
}

pub fn in_block(code: &str, language: &'static Language) -> Vec<Citation> {
    SnippetReader::new(code, Some(language)).read()
}

/// A block that names no language, which is as often a diagram as code.
pub fn in_plain_block(text: &str) -> Vec<Citation> {
    SnippetReader::new(text, None).read().into_iter().map(Citation::in_prose).collect()
}

/// The names that a line such as `const { open, close } = useDoor()` binds.
pub fn variables_in_line(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_start().trim_start_matches("export ");
    let declared = ["const ", "let ", "var "].iter().find_map(|keyword| line.strip_prefix(keyword));
    let pattern = declared.and_then(|declared| declared.split_once('=')).map_or("", |(pattern, _)| pattern);
    let is_destructured = pattern.starts_with(['{', '[', '(']);
    words(if is_destructured { pattern } else { pattern.split(':').next().unwrap_or(pattern) })
}

/// The words that attributes such as `#[usage(long, choices("a"))]` write like calls.
pub fn words_of_attributes(code: &str) -> impl Iterator<Item = &str> {
    let attributes =
        code.split("#[").skip(1).filter_map(|rest| rest.split(']').next().filter(|inside| inside.len() < rest.len()));
    let is_called = move |word: &&str| code[span_of(word, code).end..].starts_with('(');
    attributes.flat_map(words).filter(is_called)
}

pub fn is_file_name(text: &str) -> bool {
    let Some((_, ending)) = text.rsplit_once('.') else { return false };
    is_code(text) || FILE_ENDINGS.contains(&ending) || Language::of_fence(ending).is_some()
}

/// The symbol in `src/db.rs::open`, `db.py:open` or `db.ts#open`.
fn after_file_name(text: &str) -> Option<(&'static Language, &str)> {
    let (file, rest) = text.split_once([':', '#'])?;
    if file.contains([' ', '(']) {
        return None;
    }
    Some((Language::of_file(file)?, rest.trim_start_matches(':')))
}

#[cfg(test)]
mod tests;
