//! The names, calls and declarations that a code span or a fenced block cites.

mod code;

use self::code::Reader;
use super::Language;
use crate::formats::{Span, span_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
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

/// What a citation says, wherever it stands.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Claim {
    pub form: Form,
    pub name: String,
    /// The type, module or variable just before the name, or the type whose body it is in.
    pub qualifier: Option<String>,
    /// The text between the parentheses, unless they only show that it is a function.
    pub list: Option<String>,
    /// The type of a field, or of what a function returns.
    pub result: Option<String>,
    pub language: Option<Language>,
}

#[derive(Debug, Clone)]
pub struct Citation {
    pub claim: Claim,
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

impl Claim {
    pub fn of_name(name: &str) -> Self {
        Self { form: Form::Name, name: name.to_owned(), qualifier: None, list: None, result: None, language: None }
    }

    /// The names that the code must have for it to hold.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.owner().into_iter().chain([self.name.as_str()])
    }

    /// The qualifier, if it is written like a type.
    pub fn owner(&self) -> Option<&str> {
        let is_type = |name: &&str| super::is_capitalised(name) && name.contains(char::is_lowercase) && *name != "Self";
        self.qualifier.as_deref().filter(|name| is_type(name) || self.form == Form::Field)
    }
}

impl Citation {
    /// In prose, `open()` means the function, whatever it takes.
    fn in_prose(mut self) -> Self {
        self.claim
            .list
            .take_if(|list| self.claim.form == Form::Call && list.trim().is_empty() && self.result.is_none());
        self
    }

    pub fn shifted(mut self, by: usize) -> Self {
        let optional = [&mut self.qualifier, &mut self.list, &mut self.result].into_iter().flatten();
        optional.chain([&mut self.span, &mut self.name]).for_each(|span| *span = span.start + by..span.end + by);
        self
    }
}

pub fn in_span(text: &str) -> Vec<Citation> {
    let (language, code) = after_file_name(text).map_or((None, text), |(language, code)| (Some(language), code));
    let is_file_name =
        super::is_code(code) || code.rsplit_once('.').is_some_and(|(_, ending)| FILE_ENDINGS.contains(&ending));
    if is_file_name || code.len() > crate::base::limits::SIGNATURE_BYTES {
        return Vec::new();
    }
    let reader = Reader::new(code, language);
    let citations = reader.lone_name().map_or_else(|| reader.read(), |name| vec![name]);
    citations.into_iter().map(|citation| citation.in_prose().shifted(span_of(code, text).start)).collect()
}

pub fn in_block(code: &str, language: Language) -> Vec<Citation> {
    Reader::new(code, Some(language)).read()
}

/// A block that names no language, which is as often a diagram as code.
pub fn in_plain_block(text: &str) -> Vec<Citation> {
    Reader::new(text, None).read().into_iter().map(Citation::in_prose).collect()
}

/// The symbol in `src/db.rs::open`, `db.py:open` or `db.ts#open`.
fn after_file_name(text: &str) -> Option<(Language, &str)> {
    let (file, rest) = text.split_once([':', '#'])?;
    Some((Language::of_file(file).filter(|_| !file.contains([' ', '(']))?, rest.trim_start_matches(':')))
}

#[cfg(test)]
mod tests;
