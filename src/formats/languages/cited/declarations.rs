//! The part of [`SnippetReader`] that reads declarations: functions, types and their members.

use std::ops::Range;

use super::reader::{CLAUSE_TOKENS, IndentedBody, SnippetReader, TypeBody, language_of_function_keyword, type_style};
use super::{CitedAs, FunctionSyntax, Qualifier};
use crate::formats::languages::words::is_capitalised;
use crate::formats::languages::{LANGUAGES, Language, TypeStyle, any_language_lists};

impl SnippetReader<'_> {
    pub fn declaration(&mut self, at: usize) -> Option<usize> {
        self.tokens.word(at)?;
        self.declaration_with_keyword(at).or_else(|| self.function_with_result_first(at)).or_else(|| self.member(at))
    }

    fn declaration_with_keyword(&mut self, at: usize) -> Option<usize> {
        let keyword = self.tokens.text(at);
        if let Some(language) = language_of_function_keyword(keyword) {
            return self.function(at, language);
        }
        if any_language_lists(keyword, |language| language.snippets.type_keywords) {
            return self.declared_type(at);
        }
        if any_language_lists(keyword, |language| language.snippets.extension_keywords) {
            return self.extension(at);
        }
        None
    }

    fn function(&mut self, keyword: usize, language: &'static Language) -> Option<usize> {
        let (tokens, next) = (&self.tokens, keyword + 1);
        let may_have_receiver = matches!(language.snippets.functions, FunctionSyntax::KeywordAndReceiver(_));
        let receiver_end = if may_have_receiver && tokens.text(next) == "(" { tokens.partner(next) } else { None };
        let start = match receiver_end {
            Some(end) => end + 1,
            None if tokens.text(next) == "*" => next + 1,
            None => next,
        };
        let (mut citation, close) = self.with_list(CitedAs::Function, start, self.end_of_path(start)?)?;
        if let Some(end) = receiver_end
            && let Some(receiver) = tokens.outermost(next + 1..end).filter(|at| tokens.word(*at).is_some()).last()
        {
            self.set_qualifier(&mut citation, receiver);
        }
        citation.symbol.language = Some(language);
        Some(self.finish_function(citation, keyword, close))
    }

    /// `Type name(…)`
    fn function_with_result_first(&mut self, at: usize) -> Option<usize> {
        let tokens = &self.tokens;
        let first = tokens.word(at)?;
        let starts_a_function = |language: &&Language| match language.snippets.functions {
            FunctionSyntax::ResultFirst { primitives } => is_capitalised(first) || primitives.contains(&first),
            FunctionSyntax::Keyword(_) | FunctionSyntax::KeywordAndReceiver(_) => false,
        };
        let candidates = if self.language.is_some() { self.language.as_slice() } else { LANGUAGES };
        let language = candidates.iter().copied().find(starts_a_function)?;
        let is_type_suffix = |at: &usize| matches!(tokens.text(*at), "<" | "[");
        let name = tokens.outermost(at + 1..at + CLAUSE_TOKENS).find(|at| !is_type_suffix(at))?;
        let is_on_the_next_line = tokens.indent(name).is_some();
        if is_on_the_next_line {
            return None;
        }
        let (mut citation, close) = self.with_list(CitedAs::Function, name, name)?;
        citation.symbol.language = Some(language);
        self.set_result(&mut citation, at..name);
        Some(self.finish_function(citation, at, close))
    }

    /// A variant, a field or a method, in the body of a type.
    fn member(&mut self, at: usize) -> Option<usize> {
        let (tokens, body) = (&self.tokens, self.body_around(at)?);
        if body.is_enum {
            return self.field(body, at, at..at);
        }
        let after_name = if matches!(tokens.text(at + 1), "?" | "!") { at + 2 } else { at + 1 };
        if tokens.text(after_name) == ":" {
            return self.field(body, at, self.clause(after_name + 1));
        }
        let is_constructor = tokens.text(at) == body.owner || tokens.text(at) == "constructor";
        if is_constructor {
            return None;
        }
        if self.language.is_none_or(|language| language.snippets.has_bare_methods)
            && let Some((citation, close)) = self.with_list(CitedAs::Function, at, at)
        {
            return Some(self.finish_function(citation, at, close));
        }
        match type_style(self.language)? {
            TypeStyle::Arrow | TypeStyle::Colon => None,
            TypeStyle::AfterName => {
                let written_type = self.clause(at + 1);
                let is_embedded_type = tokens.is_attached(at + 1) || written_type.is_empty();
                if is_embedded_type { None } else { self.field(body, at, written_type) }
            }
            TypeStyle::BeforeName => {
                let name = self.clause(at).end.saturating_sub(1);
                if name > at { self.field(body, name, at..name) } else { None }
            }
        }
    }

    fn field(&mut self, body: TypeBody, name: usize, written_type: Range<usize>) -> Option<usize> {
        self.tokens.word(name)?;
        let mut citation = self.cite(CitedAs::Field, name, name);
        citation.symbol.qualifier = Qualifier::Name(body.owner.to_owned());
        let end = written_type.end.max(name + 1);
        self.set_result(&mut citation, written_type);
        self.found.push(citation);
        Some(end)
    }

    fn declared_type(&mut self, keyword: usize) -> Option<usize> {
        let (tokens, name) = (&self.tokens, keyword + 1);
        let owner = tokens.word(name)?;
        let is_in_import_list =
            tokens.inside(keyword).is_some_and(|brace| matches!(tokens.before(brace), "import" | "export"));
        if !is_capitalised(owner) || is_in_import_list {
            return None;
        }
        let opening = self.opening_of_body(name + 1);
        match opening {
            Some(brace) if tokens.text(brace) == "{" => {
                self.braced_bodies.insert(brace, TypeBody { owner, is_enum: tokens.text(keyword) == "enum" });
            }
            Some(_) => {
                let header_indent = tokens.indent(keyword).unwrap_or_default();
                self.indented_body = Some(IndentedBody { owner, header_indent, member_indent: None });
            }
            None => {}
        }
        let header_end = opening.unwrap_or(name);
        let mut citation = self.cite(CitedAs::Type, name, name);
        // A subclass is how a tutorial starts the reader's own code, so it counts as sample code.
        citation.has_body = tokens.text(keyword) == "class"
            && (name..header_end).any(|at| matches!(tokens.text(at), "extends" | "implements" | "("));
        self.found.push(citation);
        Some(header_end + 1)
    }

    /// `impl Trait for Type {`
    fn extension(&mut self, keyword: usize) -> Option<usize> {
        let (tokens, brace) = (&self.tokens, self.opening_of_body(keyword + 1)?);
        let header = tokens.outermost(keyword + 1..brace).take_while(|at| tokens.text(*at) != "where");
        let name = header.filter(|at| tokens.word(*at).is_some()).last()?;
        self.braced_bodies.insert(brace, TypeBody { owner: tokens.text(name), is_enum: false });
        self.found.push(self.cite(CitedAs::Name, name, name));
        Some(brace + 1)
    }

    fn opening_of_body(&self, start: usize) -> Option<usize> {
        let tokens = &self.tokens;
        let continues_header = |at: &usize| match tokens.text(*at) {
            "" | ";" | "|" => false,
            "{" | "where" | "extends" | "implements" => true,
            _ => tokens.indent(*at).is_none(),
        };
        let opener = self.language.map_or("{", |language| language.snippets.body_opener);
        tokens
            .outermost(start..start + CLAUSE_TOKENS)
            .take_while(continues_header)
            .find(|at| tokens.text(*at) == opener)
    }
}
