//! Picking names and calls out of code that need not be complete or correct.
//!
//! Positions here are indices of tokens. A method that reads something records it in `found` and returns
//! the position to go on from, or `None` if that thing does not start at the position it was given.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Citation, CitedAs, CitedSymbol, FunctionSyntax, Qualifier};
use crate::base::limits;
use crate::formats::languages::tokens::{TokenSyntax, Tokens};
use crate::formats::languages::{LANGUAGES, Language, TypeStyle, any_language_lists};

/// How many tokens may stand between a type's name and its body, or make up a result.
pub const CLAUSE_TOKENS: usize = 48;
/// A body that starts with one of these is a placeholder, or is not there and the next declaration has begun.
const STUB_STARTS: [&str; 11] = ["", "}", "...", "…", "..", "pass", "todo", "def", "class", "async", "@"];

pub struct SnippetReader<'a> {
    code: &'a str,
    pub tokens: Tokens<'a>,
    pub language: Option<&'static Language>,
    /// The type that each opening brace is the body of.
    pub braced_bodies: FxHashMap<usize, TypeBody<'a>>,
    pub indented_body: Option<IndentedBody<'a>>,
    pub found: Vec<Citation>,
}

#[derive(Clone, Copy)]
pub struct TypeBody<'a> {
    pub owner: &'a str,
    pub is_enum: bool,
}

/// The body of a class that is open, in a language without braces.
#[derive(Clone, Copy)]
pub struct IndentedBody<'a> {
    pub owner: &'a str,
    pub header_indent: usize,
    /// `None` until its first line has been read.
    pub member_indent: Option<usize>,
}

impl<'a> SnippetReader<'a> {
    pub fn new(code: &'a str, language: Option<&'static Language>) -> Self {
        Self {
            code,
            tokens: Tokens::new(code, language.map_or(&TokenSyntax::UNLABELLED, |language| &language.tokens)),
            language,
            braced_bodies: FxHashMap::default(),
            indented_body: None,
            found: Vec::new(),
        }
    }

    /// All of the code, if it is one name such as `db::Store<T>`.
    pub fn lone_name(&self) -> Option<Citation> {
        let has_sigil = matches!(self.tokens.text(0), "&" | "@" | "*") && self.tokens.is_attached(1);
        let start = usize::from(has_sigil);
        let name = self.end_of_path(start)?;
        let end = if self.tokens.text(name + 1) == "<" { self.tokens.after(name + 1) } else { name + 1 };
        if end == self.tokens.len() { Some(self.cite(CitedAs::Name, start, name)) } else { None }
    }

    pub fn read(mut self) -> Vec<Citation> {
        let mut at = 0;
        // Where the statement or member starts, after its modifiers.
        let mut statement = 0;
        while at < self.tokens.len() {
            self.follow_indent(at);
            if self.starts_statement(at) {
                statement = at;
            }
            if at == statement {
                if let Some(next) = self.after_modifier(at) {
                    (at, statement) = (next, next);
                    continue;
                }
                if let Some(next) = self.declaration(at) {
                    at = next;
                    continue;
                }
            }
            at = self.call(at, statement).unwrap_or(at + 1);
        }
        self.found
    }

    fn starts_statement(&self, at: usize) -> bool {
        let follows_member = self.tokens.before(at) == "," && self.body_around(at).is_some();
        self.tokens.indent(at).is_some() || matches!(self.tokens.before(at), "{" | "}" | ";") || follows_member
    }

    fn after_modifier(&self, at: usize) -> Option<usize> {
        let tokens = &self.tokens;
        if tokens.text(at) == "pub" && tokens.text(at + 1) == "(" {
            return Some(tokens.after(at + 1));
        }
        tokens.word(at + 1)?;
        if any_language_lists(tokens.text(at), |language| language.snippets.modifiers) { Some(at + 1) } else { None }
    }

    /// At the start of a line outside all brackets, closes the indented body or learns its members' indent.
    fn follow_indent(&mut self, at: usize) {
        let (Some(indent), None) = (self.tokens.indent(at), self.tokens.inside(at)) else { return };
        self.indented_body.take_if(|body| indent <= body.header_indent);
        if let Some(body) = &mut self.indented_body {
            body.member_indent.get_or_insert(indent);
        }
    }

    /// The type that this token is directly in the body of.
    pub fn body_around(&self, at: usize) -> Option<TypeBody<'a>> {
        if let Some(bracket) = self.tokens.inside(at) {
            return self.braced_bodies.get(&bracket).copied();
        }
        let body = self.indented_body?;
        let line_start = if self.tokens.before(at) == "async" { at - 1 } else { at };
        if self.tokens.indent(line_start)? == body.member_indent? {
            Some(TypeBody { owner: body.owner, is_enum: false })
        } else {
            None
        }
    }

    /// A call, or a declaration that has no keyword and so starts like one.
    fn call(&mut self, start: usize, statement: usize) -> Option<usize> {
        let name = self.end_of_path(start)?;
        let Some((mut citation, close)) = self.with_list(CitedAs::Call, start, name) else { return Some(name + 1) };
        let before = self.tokens.before(start);
        let is_being_declared = before == "class" || language_of_function_keyword(before).is_some();
        let is_keyword = name == start
            && before != "."
            && any_language_lists(self.tokens.text(name), |language| language.snippets.keywords);
        if is_being_declared || is_keyword || self.is_in_an_attribute(start) {
            return Some(name + 1);
        }
        if name == start && matches!(before, "." | "?." | "::") {
            citation.symbol.qualifier = Qualifier::Expression;
        }
        if start == statement && self.has_result_or_body(start, name, close) {
            // `size(list) -> 3` shows a value, so only a body makes it certain that this is a declaration.
            if self.tokens.text(close + 1) == "{" {
                citation.symbol.form = CitedAs::Function;
            }
            return Some(self.finish_function(citation, start, close));
        }
        self.found.push(citation);
        Some(name + 1)
    }

    /// In `#[serde(rename("a"))]`, the macro alone says what the words mean.
    fn is_in_an_attribute(&self, at: usize) -> bool {
        let tokens = &self.tokens;
        let opens_one = |bracket: usize| {
            let is_inner = tokens.before(bracket) == "!" && tokens.before(bracket - 1) == "#";
            tokens.text(bracket) == "[" && (tokens.before(bracket) == "#" || is_inner)
        };
        std::iter::successors(tokens.inside(at), |bracket| tokens.inside(*bracket)).take(CLAUSE_TOKENS).any(opens_one)
    }

    /// Whether what follows `name(…)` belongs to it.
    fn has_result_or_body(&self, start: usize, name: usize, close: usize) -> bool {
        let (tokens, style) = (&self.tokens, type_style(self.language));
        let is_marked = match tokens.text(close + 1) {
            "->" | "→" => true,
            ":" => matches!(style, Some(TypeStyle::Colon) | None),
            "{" => style == Some(TypeStyle::Colon),
            _ => false,
        };
        if is_marked {
            return tokens.indent(close + 1).is_none();
        }
        // A whole span such as `Open(path string) error`.
        let has_typed_parameter =
            || (name + 1..close).any(|at| tokens.word(at).is_some() && tokens.word(at + 1).is_some());
        self.language.is_none() && start == 0 && !self.clause(close + 1).is_empty() && has_typed_parameter()
    }

    /// Records a function, with its owner, its result and whether it has a body.
    pub fn finish_function(&mut self, mut citation: Citation, start: usize, close: usize) -> usize {
        if citation.symbol.qualifier == Qualifier::None
            && let Some(body) = self.body_around(start)
        {
            citation.symbol.qualifier = Qualifier::Name(body.owner.to_owned());
        }
        let result = self.result_after(close, citation.symbol.language);
        let end = result.end;
        let is_handler = citation.symbol.qualifier == Qualifier::None && self.is_registered_by_a_decorator(start);
        citation.has_body = is_handler || (matches!(self.tokens.text(end), "{" | ":") && !self.is_stub(end + 1));
        self.set_result(&mut citation, result);
        self.found.push(citation);
        end
    }

    /// Below a line such as `@app.route("/")`, a function is the reader's own, however empty.
    fn is_registered_by_a_decorator(&self, start: usize) -> bool {
        let tokens = &self.tokens;
        let starts_a_line = |at: &usize| tokens.indent(*at).is_some() && tokens.text(*at) != ")";
        let mut line_starts = (start.saturating_sub(CLAUSE_TOKENS)..=start)
            .rev()
            .filter(|at| tokens.inside(*at).is_none())
            .filter(starts_a_line);
        line_starts.nth(1).is_some_and(|above| tokens.text(above) == "@" && tokens.text(above + 2) == ".")
    }

    /// Whether the body that starts here is a placeholder, or only a docstring.
    fn is_stub(&self, start: usize) -> bool {
        let tokens = &self.tokens;
        if !tokens.text(start).starts_with("\"\"\"") {
            return STUB_STARTS.contains(&tokens.text(start));
        }
        STUB_STARTS.contains(&tokens.text(start + 1)) || tokens.indent(start + 1) != tokens.indent(start)
    }

    /// The result that follows a parameter list. Empty if there is none.
    fn result_after(&self, close: usize, language: Option<&Language>) -> Range<usize> {
        let style = type_style(language);
        match self.tokens.text(close + 1) {
            "->" | "→" => self.clause(close + 2),
            ":" if matches!(style, Some(TypeStyle::Colon) | None) => self.clause(close + 2),
            next if next != "{" && matches!(style, Some(TypeStyle::AfterName) | None) => self.clause(close + 1),
            _ => close + 1..close + 1,
        }
    }

    /// The type that starts here and runs to the end of its line at most, unless it is a wrapped union.
    pub fn clause(&self, start: usize) -> Range<usize> {
        let tokens = &self.tokens;
        let ends = |at: &usize| match tokens.text(*at) {
            "" | ";" | "," | ":" | "=" | ")" | "]" | "}" | "where" | "throws" => true,
            "{" => *at > start && !matches!(tokens.before(*at), "interface" | "struct" | "|" | "&"),
            "|" => false,
            _ if tokens.before(*at) == "|" => false,
            text => tokens.indent(*at).is_some() || text.starts_with('`'),
        };
        start..tokens.outermost(start..start + CLAUSE_TOKENS).find(ends).unwrap_or(start)
    }

    pub fn set_result(&self, citation: &mut Citation, clause: Range<usize>) {
        if !clause.is_empty() {
            citation.result = Some(self.tokens.span(clause.clone()));
            citation.symbol.result = Some(self.tokens.joined(clause));
        }
    }

    /// The last name of `a.b::c#d`.
    pub fn end_of_path(&self, start: usize) -> Option<usize> {
        let (tokens, mut name) = (&self.tokens, start);
        tokens.word(start)?;
        while matches!(tokens.text(name + 1), "." | "::" | "?." | "#")
            && tokens.is_attached(name + 1)
            && tokens.is_attached(name + 2)
            && tokens.word(name + 2).is_some()
        {
            name += 2;
        }
        Some(name)
    }

    /// The citation of a name with its list, and where the list closes.
    pub fn with_list(&self, form: CitedAs, start: usize, name: usize) -> Option<(Citation, usize)> {
        let tokens = &self.tokens;
        tokens.word(name)?;
        let open = self.opening_of_list(form, name)?;
        let close = tokens.partner(open)?;
        let list = tokens.span(open..open + 1).end..tokens.span(close..close + 1).start;
        let mut citation = self.cite(form, start, name);
        if list.len() <= limits::SIGNATURE_BYTES {
            citation.span.end = list.end + 1;
            citation.symbol.list = Some(self.code[list.clone()].to_owned());
            citation.list = Some(list);
        }
        Some((citation, close))
    }

    /// The parenthesis after a name, past any type arguments as in `open::<T>(`, `open[T](` or `open?(`.
    fn opening_of_list(&self, form: CitedAs, name: usize) -> Option<usize> {
        let (tokens, is_declared) = (&self.tokens, form == CitedAs::Function);
        let mut open = name + 1;
        if tokens.text(open) == "::" || (is_declared && tokens.text(open) == "?") {
            open += 1;
        }
        if tokens.text(open) == "<" || (is_declared && tokens.text(open) == "[" && tokens.is_attached(open)) {
            open = tokens.after(open);
        }
        if tokens.text(open) != "(" {
            return None;
        }
        // Where a type follows its name, a parenthesis after a space opens that type.
        let may_follow_a_space = is_declared && type_style(self.language) != Some(TypeStyle::AfterName);
        if tokens.is_attached(open) || may_follow_a_space { Some(open) } else { None }
    }

    /// The citation of the path that runs from `start` to `name`.
    pub fn cite(&self, form: CitedAs, start: usize, name: usize) -> Citation {
        let tokens = &self.tokens;
        let mut citation = Citation {
            symbol: CitedSymbol { form, language: self.language, ..CitedSymbol::of_name(tokens.text(name)) },
            span: tokens.span(start..name + 1),
            name: tokens.span(name..name + 1),
            qualifier: None,
            list: None,
            result: None,
            has_body: false,
        };
        if name > start {
            self.set_qualifier(&mut citation, name - 2);
        }
        citation
    }

    pub fn set_qualifier(&self, citation: &mut Citation, at: usize) {
        citation.symbol.qualifier = Qualifier::Name(self.tokens.text(at).to_owned());
        citation.qualifier = Some(self.tokens.span(at..at + 1));
    }
}

pub fn type_style(language: Option<&Language>) -> Option<TypeStyle> {
    language.map(|language| language.type_style)
}

pub fn language_of_function_keyword(word: &str) -> Option<&'static Language> {
    LANGUAGES.iter().copied().find(|language| match language.snippets.functions {
        FunctionSyntax::Keyword(keyword) | FunctionSyntax::KeywordAndReceiver(keyword) => keyword == word,
        FunctionSyntax::ResultFirst { .. } => false,
    })
}
