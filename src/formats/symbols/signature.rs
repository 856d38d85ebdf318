//! Comparing a cited parameter list with a defined one. One reader serves both, in the language of
//! the definition, since a code span does not say which language it is in.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Language;
use super::cited::{Claim, Form};
use super::outline::{Definition, Kind};
use super::tokens::Tokens;

/// How much of a citation agrees with a definition. Docs simplify, so a citation has drifted only
/// when it agrees less than it once did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Fit {
    Nothing,
    Count,
    Names,
    ParameterTypes,
    Everything,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Takes {
    #[default]
    One,
    OneByKeyword,
    TheRest,
    OtherKeywords,
}

#[derive(Debug, Default)]
struct Parameter<'a> {
    /// `None` for a pattern, or a type alone.
    name: Option<&'a str>,
    type_words: Option<Vec<String>>,
    is_optional: bool,
    takes: Takes,
}

/// The text between a pair of parentheses, cut at its commas.
struct List<'a> {
    tokens: Tokens<'a>,
    language: Language,
    items: Vec<Range<usize>>,
    /// An ellipsis or a comment stands for some of the items.
    is_abridged: bool,
}

pub fn fit(claim: &Claim, definition: &Definition) -> Fit {
    let language = definition.language;
    let words_of = |text: &Option<String>| {
        let tokens = Tokens::new(text.as_deref()?, Some(language));
        type_words(&tokens, 0..tokens.len())
    };
    let results_agree = || agree(&words_of(&claim.result), &words_of(&definition.result));
    if claim.form == Form::Field {
        return if definition.kind != Kind::Field || results_agree() { Fit::Everything } else { Fit::Names };
    }
    let (Some(cited), Some(defined)) = (&claim.list, &definition.parameters) else { return Fit::Everything };
    let (cited, defined) = (List::new(cited, language), List::new(defined, language).parameters());
    if !cited.declares(claim) {
        return if cited.can_call(&defined, definition.most_required) { Fit::Everything } else { Fit::Nothing };
    }
    match cited.fit_as_declaration(&defined) {
        Fit::ParameterTypes if results_agree() => Fit::Everything,
        fit => fit,
    }
}

/// Whether the citation gives parameters, as opposed to arguments.
pub fn is_declaration(claim: &Claim, language: Language) -> bool {
    claim.list.as_ref().is_some_and(|list| List::new(list, language).declares(claim))
}

/// The arguments of the shortest call, named after the parameters.
pub fn required_names(definition: &Definition) -> Option<String> {
    let parameters = List::new(definition.parameters.as_deref()?, definition.language).parameters();
    let written = |parameter: &Parameter| match parameter.takes {
        Takes::OneByKeyword => parameter.name.map(|name| format!("{name}={name}")),
        _ => parameter.name.map(str::to_owned),
    };
    let names: Option<Vec<_>> = parameters.iter().filter(|parameter| !parameter.is_optional).map(written).collect();
    Some(names?.join(", "))
}

/// For JavaScript, which marks nothing as optional: how many parameters come before the last ones
/// that the body is prepared to do without. `None` if the list does not tell what it accepts.
pub(super) fn required_by_body(list: &str, body: &str) -> Option<usize> {
    let body = Tokens::new(body, Some(Language::Script));
    let is_tested = |at: usize| {
        matches!(body.before(at), "!" | "typeof")
            || matches!(body.text(at + 1), "|" | "&" | "?" | "?." | "==" | "!")
            || (body.before(at) == "(" && body.before(at - 1) == "if" && body.text(at + 1) == ")")
    };
    let tested: rustc_hash::FxHashSet<_> =
        (0..body.len()).filter(|at| is_tested(*at)).map(|at| body.text(at)).collect();
    let parameters = List::new(list, Language::Script).parameters();
    let is_needed =
        |parameter: &Parameter| !parameter.is_optional && parameter.name.is_none_or(|name| !tested.contains(name));
    let reads_arguments = (0..body.len()).any(|at| body.text(at) == "arguments" && body.before(at) != ".");
    (!reads_arguments).then(|| parameters.iter().rposition(is_needed).map_or(0, |last| last + 1))
}

impl<'a> List<'a> {
    fn new(text: &'a str, language: Language) -> Self {
        let tokens = Tokens::new(text, Some(language));
        let mut items = Vec::new();
        // The parameters of a closure have commas of their own.
        let (mut start, mut closure_end) = (0, None);
        for at in tokens.outermost(0..tokens.len()) {
            match tokens.text(at) {
                mark if closure_end.is_some() => closure_end = closure_end.filter(|end| *end != mark),
                "|" if language == Language::Rust && (at == start || tokens.before(at) == "move") => {
                    closure_end = Some("|")
                }
                "lambda" if language == Language::Python => closure_end = Some(":"),
                "," => items.push(std::mem::replace(&mut start, at + 1)..at),
                _ => {}
            }
        }
        items.push(start..tokens.len());
        items.retain(|item| !item.is_empty());
        let is_ellipsis =
            |item: &mut Range<usize>| item.len() == 1 && matches!(tokens.text(item.start), "..." | ".." | "…" | "etc");
        let has_ellipsis = items.extract_if(.., is_ellipsis).count() > 0;
        let has_comment = ["/*", "// ...", "# ..."].iter().any(|comment| text.contains(comment))
            || (items.is_empty() && !text.trim().is_empty());
        let is_receiver = |item: &Range<usize>| {
            let name = item.clone().take_while(|at| tokens.text(*at) != ":").last().map(|at| tokens.text(at));
            match language {
                Language::Rust => name == Some("self"),
                Language::Python => matches!(name, Some("self" | "cls")),
                Language::Script => name == Some("this") && item.len() > 1,
                Language::Go | Language::Java => false,
            }
        };
        if items.first().is_some_and(is_receiver) {
            items.remove(0);
        }
        Self { tokens, language, items, is_abridged: has_ellipsis || has_comment }
    }

    fn find(&self, item: &Range<usize>, mark: &str) -> Option<usize> {
        self.tokens.outermost(item.clone()).find(|at| self.tokens.text(*at) == mark)
    }

    fn declares(&self, claim: &Claim) -> bool {
        claim.form == Form::Function || claim.result.is_some() || self.items.iter().any(|item| self.has_type(item))
    }

    fn has_type(&self, item: &Range<usize>) -> bool {
        let (tokens, second) = (&self.tokens, item.start + 1);
        let starts_with_name = tokens.word(item.start).is_some_and(|word| !["new", "func", "lambda"].contains(&word));
        let is_spaced_word = |at| tokens.word(at).is_some() && !tokens.is_attached(at);
        starts_with_name
            && item.len() > 1
            && match self.language {
                Language::Go => {
                    !tokens.is_attached(second) && (is_spaced_word(second) || tokens.is_attached(second + 1))
                }
                Language::Java => {
                    let last = item.end - 1;
                    is_spaced_word(last)
                        && (tokens.word(last - 1).is_some() || matches!(tokens.before(last), ">" | "]" | "..."))
                }
                _ => tokens.text(second) == ":" || (tokens.text(second), tokens.text(second + 1)) == ("?", ":"),
            }
    }

    fn parameters(&self) -> Vec<Parameter<'a>> {
        match self.language {
            Language::Go => self.go_parameters(),
            Language::Java => self.items.iter().map(|item| self.java_parameter(item)).collect(),
            Language::Rust | Language::Script | Language::Python => self.annotated_parameters(),
        }
    }

    /// `name: Type = default`
    fn annotated_parameters(&self) -> Vec<Parameter<'a>> {
        let (tokens, mut parameters, mut usual) = (&self.tokens, Vec::new(), Takes::One);
        for item in &self.items {
            let takes = match tokens.text(item.start) {
                "*" | "..." => Takes::TheRest,
                "**" => Takes::OtherKeywords,
                _ => usual,
            };
            usual = if takes == Takes::TheRest { Takes::OneByKeyword } else { usual };
            if item.len() == 1 && matches!(tokens.text(item.start), "*" | "/") {
                continue;
            }
            let default = self.find(item, "=");
            let declared = item.start..default.unwrap_or(item.end);
            let colon = self.find(&declared, ":");
            let pattern = item.start..colon.unwrap_or(declared.end);
            let last = tokens.outermost(pattern.clone()).filter(|at| tokens.text(*at) != "?").last();
            parameters.push(Parameter {
                name: last.and_then(|at| tokens.word(at)),
                type_words: colon.and_then(|colon| type_words(tokens, colon + 1..declared.end)),
                is_optional: default.is_some()
                    || self.find(&pattern, "?").is_some()
                    || matches!(takes, Takes::TheRest | Takes::OtherKeywords),
                takes,
            });
        }
        parameters
    }

    /// `a, b int`, or types alone.
    fn go_parameters(&self) -> Vec<Parameter<'a>> {
        let are_named = self.items.iter().any(|item| self.has_type(item));
        let mut parameters = Vec::<Parameter>::new();
        for item in self.items.iter().rev() {
            let type_words = match are_named {
                true => {
                    type_words(&self.tokens, item.start + 1..item.end).or_else(|| parameters.last()?.type_words.clone())
                }
                // One word alone could as well be a name.
                false => type_words(&self.tokens, item.clone()).filter(|_| item.len() > 1),
            };
            parameters.push(Parameter {
                name: self.tokens.word(item.start).filter(|_| are_named),
                type_words,
                ..self.variadic(item)
            });
        }
        parameters.reverse();
        parameters
    }

    /// `@Note final Type name`
    fn java_parameter(&self, item: &Range<usize>) -> Parameter<'a> {
        let (tokens, mut start) = (&self.tokens, item.start);
        while start + 2 < item.end && matches!(tokens.text(start), "@" | "final" | "(") {
            start = if tokens.text(start) == "@" { start + 2 } else { tokens.after(start) };
        }
        let name = tokens.word(item.end - 1).filter(|name| start + 1 < item.end || !super::is_capitalised(name));
        Parameter {
            name,
            type_words: type_words(tokens, start..item.end - usize::from(name.is_some())),
            ..self.variadic(item)
        }
    }

    fn variadic(&self, item: &Range<usize>) -> Parameter<'a> {
        let is_optional = self.find(item, "...").is_some();
        Parameter { is_optional, takes: if is_optional { Takes::TheRest } else { Takes::One }, ..Parameter::default() }
    }

    fn fit_as_declaration(&self, defined: &[Parameter]) -> Fit {
        let cited = self.parameters();
        let pairs: Option<Vec<_>> = match self.is_abridged {
            true => cited.iter().map(|one| Some((one, defined.iter().find(|other| one.is_named_as(other))?))).collect(),
            false => (cited.len() == defined.len()).then(|| cited.iter().zip(defined).collect()),
        };
        match pairs {
            None if self.can_count_as(&cited, defined) => Fit::Count,
            None => Fit::Nothing,
            Some(pairs) if !pairs.iter().all(|(one, other)| one.is_named_as(other)) => Fit::Count,
            Some(pairs) if !pairs.iter().all(|(one, other)| agree(&one.type_words, &other.type_words)) => Fit::Names,
            Some(_) => Fit::ParameterTypes,
        }
    }

    /// A declaration that leaves out optional parameters still shows how to call the function.
    fn can_count_as(&self, cited: &[Parameter], defined: &[Parameter]) -> bool {
        let required = defined.iter().filter(|parameter| !parameter.is_optional);
        cited.len() <= defined.len()
            && required.count() <= cited.len()
            && cited.iter().all(|one| defined.iter().any(|other| one.is_named_as(other)))
    }

    fn can_call(&self, defined: &[Parameter], most_required: Option<usize>) -> bool {
        let tokens = &self.tokens;
        let is_spread = |item: &Range<usize>| match self.language {
            Language::Python => matches!(tokens.text(item.start), "*" | "**"),
            _ => tokens.text(item.start) == "..." || tokens.before(item.end) == "...",
        };
        let keyword = |item: &Range<usize>| {
            tokens.word(item.start).filter(|_| self.language == Language::Python && tokens.text(item.start + 1) == "=")
        };
        let keywords: Vec<_> = self.items.iter().filter_map(keyword).collect();
        let accepts = |takes| defined.iter().any(|parameter| parameter.takes == takes);
        let place_of = |name| defined.iter().position(|parameter| parameter.name == Some(name));
        if !accepts(Takes::OtherKeywords) && keywords.iter().any(|name| place_of(name).is_none()) {
            return false;
        }
        if self.is_abridged || self.items.iter().any(is_spread) {
            return true;
        }
        let by_place: Vec<_> = self.items.iter().filter(|item| keyword(item).is_none()).collect();
        let places = defined.iter().filter(|parameter| parameter.takes == Takes::One).count();
        let is_given = |(place, parameter): (usize, &Parameter)| {
            parameter.is_optional
                || place < by_place.len().min(places)
                || parameter.name.is_some_and(|name| keywords.contains(&name))
        };
        // `copy(from, to)` no longer describes `copy(to, from)`.
        let is_misplaced = |(place, item): (usize, &&Range<usize>)| {
            item.len() == 1 && place_of(tokens.text(item.start)).is_some_and(|own| own != place && own < places)
        };
        (by_place.len() <= places || accepts(Takes::TheRest))
            && defined.iter().enumerate().take(most_required.unwrap_or(usize::MAX)).all(is_given)
            && !by_place.iter().enumerate().any(is_misplaced)
    }
}

impl Parameter<'_> {
    /// A leading underscore says only that the body does not use it.
    fn is_named_as(&self, other: &Self) -> bool {
        let [one, other] = [self.name, other.name]
            .map(|name| name.map(|name| name.trim_start_matches('_')).filter(|name| !name.is_empty()));
        agree(&one, &other)
    }
}

fn agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_none() || other.is_none() || one == other
}

/// A type without what is mere spelling: module paths, lifetimes, case, order and synonyms.
fn type_words(tokens: &Tokens, range: Range<usize>) -> Option<Vec<String>> {
    let is_python_subscript = |at| tokens.text(at) == "[" && tokens.text(at + 1) != "]";
    let mut words = Vec::new();
    for at in range.clone().filter(|at| !is_python_subscript(*at)) {
        let is_qualifier = at + 1 < range.end && matches!(tokens.text(at + 1), "::" | ".");
        match tokens.text(at).trim_matches(['"', '\'']) {
            "..." | "…" | "_" if range.len() == 1 || tokens.before(at) == "<" => return None,
            _ if is_qualifier || tokens.before(at) == "'" => {}
            "Union" | "readonly" => {}
            "Optional" => words.push("none".to_owned()),
            "[" | "ReadonlyArray" => words.push("array".to_owned()),
            "interface" => words.push("any".to_owned()),
            text if matches!(text, "&" | "*") || text.starts_with(super::is_word_character) => {
                words.push(text.to_lowercase())
            }
            _ => {}
        }
    }
    words.sort();
    (!words.is_empty()).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::super::cited;
    use super::super::outline::Outline;
    use super::Fit::*;

    #[test]
    fn a_citation_fits_as_far_as_it_agrees() {
        let rust = ("a.rs", "fn f<'a>(&self, key: &'a str, mut map: std::Map<u8, u8>) -> u8 {}");
        let python = ("a.py", "def f(a, b: Optional[int] = None, *, c=1): pass");
        let typescript = ("a.ts", "function f(a: Map<string, number>, b?: string[]): void {}");
        let go = ("a.go", "package a\nfunc f(a, b int, rest ...string) error {}");
        let java = ("A.java", "class A { int f(@NotNull final List<String> a, int... b) {} }");
        let cases = [
            (rust, "fn f(&self, key: &str, map: Map<u8, u8>) -> u8", Everything),
            (rust, "f(key: &str, map: Map<u8, u8>) -> u16", ParameterTypes),
            (rust, "fn f(key: String, map)", Names),
            (rust, "fn f(id, map)", Count),
            (rust, "fn f(key: &str)", Nothing),
            (rust, "fn f(map, ...)", Everything),
            (rust, "f(\"a, b\", |x, y| x)", Everything),
            (rust, "f(map, key)", Nothing),
            (rust, "f(/* anything */)", Everything),
            (python, "f(1)", Everything),
            (python, "f(lambda x, y: x, c=2)", Everything),
            (python, "f(1, d=2)", Nothing),
            (python, "f(1, 2, 3)", Nothing),
            (python, "f(b=2)", Nothing),
            (python, "f(*args)", Everything),
            (python, "def f(a, b: int | None = None, *, c)", Everything),
            (python, "def f(a)", Count),
            (typescript, "f({ a: 1, b: 2 })", Everything),
            (typescript, "f(a: Map<string, number>, b?: Array<string>): void", Everything),
            (typescript, "f(a, b: string)", Names),
            (typescript, "f(x, y, z)", Nothing),
            (go, "f(a int, b int, rest ...string) error", Everything),
            (go, "f(1, 2, \"x\", \"y\")", Everything),
            (go, "f(1)", Nothing),
            (go, "func f(a, b int64, rest ...string)", Names),
            (java, "int f(List<String> a, int... b)", Everything),
            (java, "f(new ArrayList<>(), 1, 2)", Everything),
            (java, "f(Set<String> a, int... b)", Names),
            (("a.js", "function f(a, b) { return a + b }"), "f(1)", Nothing),
            (("a.js", "function f(a, b) { b = b || {} }"), "f(1)", Everything),
            (("a.js", "function f() { return arguments[0] }"), "f(1)", Everything),
        ];
        for ((path, source), citation, expected) in cases {
            let outline = Outline::of(path, source);
            let definition = outline.named("f").next().unwrap();
            assert_eq!(super::fit(&cited::in_span(citation)[0].claim, definition), expected, "{citation} in {path}");
        }
    }
}
