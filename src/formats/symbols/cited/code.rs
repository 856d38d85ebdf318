//! Picking declarations and calls out of code that need not be complete or correct.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Citation, Claim, Form};
use crate::base::limits;
use crate::formats::symbols::tokens::Tokens;
use crate::formats::symbols::{Language, is_capitalised};

#[rustfmt::skip]
const MODIFIERS: [&str; 19] = [
    "abstract", "async", "const", "declare", "default", "export", "extern", "final", "get", "override", "private",
    "protected", "pub", "public", "readonly", "sealed", "static", "synchronized", "unsafe",
];
/// Words that stand before a parenthesis or a call, and name nothing.
#[rustfmt::skip]
const KEYWORDS: [&str; 32] = [
    "and", "assert", "async", "await", "case", "catch", "def", "defer", "elif", "else", "fn", "for", "func", "function", "go",
    "if", "import", "in", "let", "match", "new", "not", "or", "pub", "raise", "return", "super", "switch", "throw", "while",
    "with", "yield",
];
/// How many tokens may stand between a type's name and its body, or make up a result.
const CLAUSE_TOKENS: usize = 48;

pub struct Reader<'a> {
    code: &'a str,
    tokens: Tokens<'a>,
    language: Option<Language>,
    /// The type that each opening brace is the body of.
    bodies: FxHashMap<usize, Body<'a>>,
    /// The open Python class, with the indent of its own line and of its members.
    class: Option<(&'a str, usize, Option<usize>)>,
    found: Vec<Citation>,
}

#[derive(Clone, Copy)]
struct Body<'a> {
    owner: &'a str,
    is_enum: bool,
}

impl<'a> Reader<'a> {
    pub fn new(code: &'a str, language: Option<Language>) -> Self {
        Self {
            code,
            tokens: Tokens::new(code, language),
            language,
            bodies: FxHashMap::default(),
            class: None,
            found: Vec::new(),
        }
    }

    /// All of the code, if it is one name such as `db::Store<T>`.
    pub fn lone_name(&self) -> Option<Citation> {
        let start = usize::from(matches!(self.tokens.text(0), "&" | "@" | "*") && self.tokens.is_attached(1));
        let name = self.end_of_path(start)?;
        let end = if self.tokens.text(name + 1) == "<" { self.tokens.after(name + 1) } else { name + 1 };
        (end == self.tokens.len()).then(|| self.cite(Form::Name, start, name))
    }

    pub fn read(mut self) -> Vec<Citation> {
        // Where the statement or member starts, after its modifiers.
        let (mut at, mut start) = (0, 0);
        while at < self.tokens.len() {
            if let Some(indent) = self.tokens.indent(at).filter(|_| self.tokens.inside(at).is_none()) {
                self.follow_indent(indent);
            }
            let follows_member = self.tokens.before(at) == "," && self.body_around(at).is_some();
            if self.tokens.indent(at).is_some() || matches!(self.tokens.before(at), "{" | "}" | ";") || follows_member {
                start = at;
            }
            if let Some(next) = self.after_modifier(at).filter(|_| at == start) {
                (at, start) = (next, next);
                continue;
            }
            let declared = (at == start).then(|| self.declaration(at)).flatten();
            at = declared.or_else(|| self.call(at, at == start)).unwrap_or(at + 1);
        }
        self.found
    }

    fn after_modifier(&self, at: usize) -> Option<usize> {
        let tokens = &self.tokens;
        match tokens.text(at) {
            "pub" if tokens.text(at + 1) == "(" => Some(tokens.after(at + 1)),
            word => (MODIFIERS.contains(&word) && tokens.word(at + 1).is_some()).then_some(at + 1),
        }
    }

    fn follow_indent(&mut self, indent: usize) {
        self.class.take_if(|(_, own, _)| indent <= *own);
        if let Some((_, _, members)) = &mut self.class {
            members.get_or_insert(indent);
        }
    }

    fn body_around(&self, at: usize) -> Option<Body<'a>> {
        if let Some(bracket) = self.tokens.inside(at) {
            return self.bodies.get(&bracket).copied();
        }
        let (owner, _, members) = self.class?;
        let line_start = if self.tokens.before(at) == "async" { at - 1 } else { at };
        (members.is_some() && self.tokens.indent(line_start) == members).then_some(Body { owner, is_enum: false })
    }

    /// Like the other readers, it records what it finds and says where to go on.
    fn declaration(&mut self, at: usize) -> Option<usize> {
        let keyword = self.tokens.word(at)?;
        let declared = match keyword {
            "fn" => self.function(at, Language::Rust),
            "def" => self.function(at, Language::Python),
            "func" => self.function(at, Language::Go),
            "function" => self.function(at, Language::Script),
            "struct" | "enum" | "trait" | "interface" | "class" | "type" | "record" => self.declared_type(at),
            "impl" => self.implementation(at),
            _ => None,
        };
        declared.or_else(|| self.java_method(at)).or_else(|| self.member(at))
    }

    fn function(&mut self, keyword: usize, language: Language) -> Option<usize> {
        let tokens = &self.tokens;
        let receiver_end =
            tokens.partner(keyword + 1).filter(|_| language == Language::Go && tokens.text(keyword + 1) == "(");
        let start = receiver_end.map_or(keyword + 1 + usize::from(tokens.text(keyword + 1) == "*"), |end| end + 1);
        let (mut citation, close) = self.with_list(Form::Function, start, self.end_of_path(start)?)?;
        let receiver = receiver_end
            .and_then(|end| tokens.outermost(keyword + 2..end).filter(|at| tokens.word(*at).is_some()).last());
        if let Some(receiver) = receiver {
            citation.claim.qualifier = Some(tokens.text(receiver).to_owned());
            citation.qualifier = Some(tokens.span(receiver..receiver + 1));
        }
        citation.claim.language = Some(language);
        Some(self.finish_function(citation, keyword, close))
    }

    /// `Type name(…)`
    fn java_method(&mut self, at: usize) -> Option<usize> {
        let tokens = &self.tokens;
        let is_type = |word: &str| {
            is_capitalised(word)
                || ["void", "int", "long", "boolean", "double", "float", "byte", "char"].contains(&word)
        };
        if self.language.is_some_and(|language| language != Language::Java) || !is_type(tokens.word(at)?) {
            return None;
        }
        let is_type_suffix = |at: &usize| matches!(tokens.text(*at), "<" | "[");
        let name = tokens.outermost(at + 1..at + CLAUSE_TOKENS).find(|at| !is_type_suffix(at))?;
        let (mut citation, close) =
            self.with_list(Form::Function, name, name).filter(|_| tokens.indent(name).is_none())?;
        citation.claim.language = Some(Language::Java);
        self.set_result(&mut citation, at..name);
        Some(self.finish_function(citation, at, close))
    }

    fn member(&mut self, at: usize) -> Option<usize> {
        let (tokens, body) = (&self.tokens, self.body_around(at)?);
        let next = at + 1 + usize::from(matches!(tokens.text(at + 1), "?" | "!"));
        let (name, written_type) = match self.language {
            _ if body.is_enum => (at, None),
            _ if tokens.text(next) == ":" => (at, Some(self.clause(next + 1))),
            Some(Language::Python | Language::Rust) => return None,
            _ if tokens.text(at) == body.owner || tokens.text(at) == "constructor" => return None,
            _ if let Some((citation, close)) = self.with_list(Form::Function, at, at) => {
                return Some(self.finish_function(citation, at, close));
            }
            Some(Language::Go) => (
                at,
                Some(self.clause(at + 1))
                    .filter(|_| !tokens.is_attached(at + 1))
                    .filter(|clause| !clause.is_empty())
                    .map(Some)?,
            ),
            Some(Language::Java) => {
                let name = self.clause(at).end.checked_sub(1).filter(|name| *name > at)?;
                (name, Some(at..name))
            }
            _ => return None,
        };
        tokens.word(name)?;
        let mut citation = self.cite(Form::Field, name, name);
        citation.claim.qualifier = Some(body.owner.to_owned());
        let end = written_type.as_ref().map_or(0, |clause| clause.end).max(name + 1);
        written_type.into_iter().for_each(|clause| self.set_result(&mut citation, clause));
        self.found.push(citation);
        Some(end)
    }

    fn declared_type(&mut self, keyword: usize) -> Option<usize> {
        let (tokens, name) = (&self.tokens, keyword + 1);
        let owner = tokens.word(name).filter(|word| is_capitalised(word))?;
        let is_import_list =
            tokens.inside(keyword).is_some_and(|brace| matches!(tokens.before(brace), "import" | "export"));
        if is_import_list {
            return None;
        }
        let mut citation = self.cite(Form::Type, name, name);
        let opening = self.opening_of_body(name + 1);
        match opening.map(|opening| (opening, tokens.text(opening))) {
            Some((brace, "{")) => {
                _ = self.bodies.insert(brace, Body { owner, is_enum: tokens.text(keyword) == "enum" })
            }
            Some(_) => self.class = Some((owner, tokens.indent(keyword).unwrap_or_default(), None)),
            None => {}
        }
        // A subclass is how a tutorial starts the reader's own code.
        citation.has_body =
            (name..opening.unwrap_or(name)).any(|at| matches!(tokens.text(at), "extends" | "implements" | "("));
        self.found.push(citation);
        Some(opening.unwrap_or(name) + 1)
    }

    fn implementation(&mut self, keyword: usize) -> Option<usize> {
        let (tokens, brace) = (&self.tokens, self.opening_of_body(keyword + 1)?);
        let header = tokens.outermost(keyword + 1..brace).take_while(|at| tokens.text(*at) != "where");
        let name = header.filter(|at| tokens.word(*at).is_some()).last()?;
        self.bodies.insert(brace, Body { owner: tokens.text(name), is_enum: false });
        self.found.push(self.cite(Form::Name, name, name));
        Some(brace + 1)
    }

    fn opening_of_body(&self, start: usize) -> Option<usize> {
        let tokens = &self.tokens;
        let continues = |at: &usize| {
            !matches!(tokens.text(*at), "" | ";" | "|")
                && (tokens.indent(*at).is_none()
                    || matches!(tokens.text(*at), "{" | "where" | "extends" | "implements"))
        };
        let is_python = self.language == Some(Language::Python);
        tokens
            .outermost(start..start + CLAUSE_TOKENS)
            .take_while(continues)
            .find(|at| tokens.text(*at) == if is_python { ":" } else { "{" })
    }

    fn call(&mut self, start: usize, starts_statement: bool) -> Option<usize> {
        let tokens = &self.tokens;
        let name = self.end_of_path(start)?;
        let is_declared = matches!(tokens.before(start), "fn" | "def" | "func" | "function" | "class");
        let is_keyword = name == start && KEYWORDS.contains(&tokens.text(name)) && tokens.before(start) != ".";
        let Some((mut citation, close)) =
            self.with_list(Form::Call, start, name).filter(|_| !is_declared && !is_keyword)
        else {
            return Some(name + 1);
        };
        if name == start && matches!(tokens.before(start), "." | "?." | "::") {
            // The receiver is an expression, so all that is known is that this is a member.
            citation.claim.qualifier = Some(String::new());
        }
        let declares = match (tokens.text(close + 1), self.language) {
            ("->" | "→", _) | (":" | "{", Some(Language::Script)) | (":", None) => tokens.indent(close + 1).is_none(),
            _ => {
                self.language.is_none()
                    && start == 0
                    && !self.clause(close + 1).is_empty()
                    && self.has_go_parameters(name + 1..close)
            }
        };
        if starts_statement && declares {
            // `size(list) -> 3` shows a value, so an arrow alone does not make a declaration.
            citation.claim.form = if tokens.text(close + 1) == "{" { Form::Function } else { Form::Call };
            return Some(self.finish_function(citation, start, close));
        }
        self.found.push(citation);
        Some(name + 1)
    }

    fn has_go_parameters(&self, list: Range<usize>) -> bool {
        list.into_iter().any(|at| self.tokens.word(at).is_some() && self.tokens.word(at + 1).is_some())
    }

    /// Adds the owner, the result and whether there is a body.
    fn finish_function(&mut self, mut citation: Citation, start: usize, close: usize) -> usize {
        let tokens = &self.tokens;
        if citation.claim.qualifier.is_none() {
            citation.claim.qualifier = self.body_around(start).map(|body| body.owner.to_owned());
        }
        let result = match (tokens.text(close + 1), citation.claim.language) {
            ("->" | "→", _) | (":", Some(Language::Script) | None) => self.clause(close + 2),
            ("{", _) => close + 1..close + 1,
            (_, Some(Language::Go) | None) => self.clause(close + 1),
            _ => close + 1..close + 1,
        };
        let body = result.end + usize::from(matches!(tokens.text(result.end), "{" | ":"));
        let is_stub = matches!(
            tokens.text(body),
            "" | "}" | "..." | "…" | ".." | "pass" | "todo" | "def" | "class" | "async" | "@"
        ) || tokens.text(body).starts_with("\"\"\"");
        citation.has_body = body > result.end && !is_stub;
        let end = result.end;
        self.set_result(&mut citation, result);
        self.found.push(citation);
        end
    }

    /// The type that starts here and runs to the end of its line at most.
    fn clause(&self, start: usize) -> Range<usize> {
        let tokens = &self.tokens;
        let ends = |at: &usize| match tokens.text(*at) {
            "" | ";" | "," | ":" | "=" | ")" | "]" | "}" | "where" | "throws" => true,
            "{" => *at > start && !matches!(tokens.before(*at), "interface" | "struct" | "|" | "&"),
            text => tokens.indent(*at).is_some() || text.starts_with('`'),
        };
        start..tokens.outermost(start..start + CLAUSE_TOKENS).find(ends).unwrap_or(start)
    }

    fn set_result(&self, citation: &mut Citation, clause: Range<usize>) {
        if !clause.is_empty() {
            citation.result = Some(self.tokens.span(clause.clone()));
            citation.claim.result = Some(self.tokens.joined(clause));
        }
    }

    /// The last name of `a.b::c#d`.
    fn end_of_path(&self, start: usize) -> Option<usize> {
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
    fn with_list(&self, form: Form, start: usize, name: usize) -> Option<(Citation, usize)> {
        let tokens = &self.tokens;
        tokens.word(name)?;
        let mut open = name
            + 1
            + usize::from(tokens.text(name + 1) == "::" || (tokens.text(name + 1) == "?" && form == Form::Function));
        if tokens.text(open) == "<" || (tokens.text(open) == "[" && form == Form::Function && tokens.is_attached(open))
        {
            open = tokens.after(open);
        }
        let is_list = tokens.text(open) == "("
            && (tokens.is_attached(open) || (form == Form::Function && self.language != Some(Language::Go)));
        let close = tokens.partner(open).filter(|_| is_list)?;
        let list = tokens.span(open..open + 1).end..tokens.span(close..close + 1).start;
        let mut citation = self.cite(form, start, name);
        if list.len() <= limits::SIGNATURE_BYTES {
            citation.span.end = list.end + 1;
            citation.claim.list = Some(self.code[list.clone()].to_owned());
            citation.list = Some(list);
        }
        Some((citation, close))
    }

    fn cite(&self, form: Form, start: usize, name: usize) -> Citation {
        let tokens = &self.tokens;
        let qualifier = (name > start).then(|| name - 2);
        Citation {
            claim: Claim {
                form,
                qualifier: qualifier.map(|at| tokens.text(at).to_owned()),
                language: self.language,
                ..Claim::of_name(tokens.text(name))
            },
            span: tokens.span(start..name + 1),
            name: tokens.span(name..name + 1),
            qualifier: qualifier.map(|at| tokens.span(at..at + 1)),
            list: None,
            result: None,
            has_body: false,
        }
    }
}
