//! Comparing a cited parameter list with a defined one. Both are read in the language of the
//! definition, since a code span does not say which language it is in.

mod list;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(super) use self::list::{Parameter, ParameterList, ParameterSyntax, Receiver};
use self::list::{Takes, UNION, type_words};
use super::cited::{CitedAs, CitedSymbol};
use super::outline::{Definition, DefinitionKind};
use super::tokens::Tokens;
use super::words::is_capitalised;
use super::{FALLBACK, Language, TypeStyle};

/// How much of a citation agrees with a definition, from least to most. Docs simplify, so a citation has
/// drifted only when it agrees less than it once did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Fit {
    Nothing,
    Count,
    Names,
    ParameterTypes,
    Everything,
}

pub fn fit(symbol: &CitedSymbol, definition: &Definition) -> Fit {
    if symbol.form == CitedAs::Field {
        let agrees = definition.kind != DefinitionKind::Field || results_agree(symbol, definition);
        return if agrees { Fit::Everything } else { Fit::Names };
    }
    let (Some(cited), Some(defined)) = (&symbol.list, &definition.parameters) else { return Fit::Everything };
    let cited = ParameterList::cited(cited, definition.language);
    let defined = ParameterList::defined(defined, definition.language).parameters();
    if !declares(&cited, symbol) {
        return if can_call(&cited, &defined, definition.most_required) { Fit::Everything } else { Fit::Nothing };
    }
    let fit = fit_as_declaration(&cited, &defined);
    if fit == Fit::ParameterTypes && results_agree(symbol, definition) { Fit::Everything } else { fit }
}

/// Whether the citation gives parameters, as opposed to arguments, when it is read in this language.
pub fn is_declaration(symbol: &CitedSymbol, language: Option<&'static Language>) -> bool {
    let Some(list) = &symbol.list else { return false };
    declares(&ParameterList::cited(list, language.unwrap_or(FALLBACK)), symbol)
}

/// Whether sample code that gives no type or receiver before the name could still be showing this method.
pub fn could_show_a_method(symbol: &CitedSymbol, method: &Definition) -> bool {
    let language = method.language;
    let has_only_methods = language.type_style == TypeStyle::BeforeName;
    if has_only_methods {
        return true;
    }
    if symbol.form == CitedAs::Call {
        return is_declaration(symbol, Some(language));
    }
    let (Some(cited), Some(defined)) = (&symbol.list, &method.parameters) else { return false };
    matches!(language.parameters.receiver, Receiver::Named(_))
        && ParameterList::cited(cited, language).has_receiver == ParameterList::defined(defined, language).has_receiver
}

/// The arguments of the shortest call, named after the parameters.
pub fn required_names(definition: &Definition) -> Option<String> {
    let mut arguments = Vec::new();
    for parameter in ParameterList::defined(definition.parameters.as_ref()?, definition.language).parameters() {
        if parameter.is_optional {
            continue;
        }
        let name = parameter.name?;
        arguments.push(if parameter.takes == Takes::OneByKeyword { format!("{name}={name}") } else { name.to_owned() });
    }
    Some(arguments.join(", "))
}

fn declares(list: &ParameterList, symbol: &CitedSymbol) -> bool {
    symbol.form == CitedAs::Function || symbol.result.is_some() || list.items.iter().any(|item| list.has_type(item))
}

fn results_agree(symbol: &CitedSymbol, definition: &Definition) -> bool {
    let words_of = |text: &Option<String>| {
        let tokens = Tokens::new(text.as_deref()?, &definition.language.tokens);
        type_words(&tokens, 0..tokens.len(), &definition.language.parameters)
    };
    let (cited, defined) = (words_of(&symbol.result), words_of(&definition.result));
    types_agree(&cited, &defined) || (definition.kind == DefinitionKind::Field && is_in_union(&cited, &defined))
}

/// Compares the parameters alone, so the best that it gives is [`Fit::ParameterTypes`].
fn fit_as_declaration(list: &ParameterList, defined: &[Parameter]) -> Fit {
    let cited = list.parameters();
    let pairs: Option<Vec<_>> = if list.is_abridged {
        cited.iter().map(|one| Some((one, defined.iter().find(|other| names_agree(one, other))?))).collect()
    } else if cited.len() == defined.len() {
        Some(cited.iter().zip(defined).collect())
    } else {
        None
    };
    let Some(pairs) = pairs else {
        return if omits_only_optional(&cited, defined) { Fit::Count } else { Fit::Nothing };
    };
    if !pairs.iter().all(|(one, other)| names_agree(one, other)) {
        return Fit::Count;
    }
    if !pairs.iter().all(|(one, other)| {
        types_agree(&one.type_words, &other.type_words) || is_in_union(&one.type_words, &other.type_words)
    }) {
        return Fit::Names;
    }
    Fit::ParameterTypes
}

/// A declaration that leaves out optional parameters still shows how to call the function.
fn omits_only_optional(cited: &[Parameter], defined: &[Parameter]) -> bool {
    let required = defined.iter().filter(|parameter| !parameter.is_optional);
    cited.len() <= defined.len()
        && required.count() <= cited.len()
        && cited.iter().all(|one| defined.iter().any(|other| names_agree(one, other)))
}

fn can_call(arguments: &ParameterList, defined: &[Parameter], most_required: Option<usize>) -> bool {
    let accepts = |takes| defined.iter().any(|parameter| parameter.takes == takes);
    let position_of = |name| defined.iter().position(|parameter| parameter.name == Some(name));
    let keywords: Vec<_> = arguments.items.iter().filter_map(|item| arguments.keyword(item)).collect();
    let has_unknown_keyword = keywords.iter().any(|name| position_of(name).is_none());
    if has_unknown_keyword && !accepts(Takes::OtherKeywords) {
        return false;
    }
    if arguments.is_abridged || arguments.items.iter().any(|item| arguments.is_spread(item)) {
        return true;
    }
    let positional: Vec<_> = arguments.items.iter().filter(|item| arguments.keyword(item).is_none()).collect();
    let positions = defined.iter().filter(|parameter| parameter.takes == Takes::One).count();
    if positional.len() > positions && !accepts(Takes::TheRest) {
        return false;
    }
    let is_given = |(position, parameter): (usize, &Parameter)| {
        parameter.is_optional
            || position < positional.len().min(positions)
            || parameter.name.is_some_and(|name| keywords.contains(&name))
    };
    if !defined.iter().enumerate().take(most_required.unwrap_or(usize::MAX)).all(is_given) {
        return false;
    }
    // `copy(from, to)` no longer describes `copy(to, from)`.
    let is_misplaced = |(position, item): (usize, &&Range<usize>)| {
        item.len() == 1
            && position_of(arguments.tokens.text(item.start)).is_some_and(|own| own != position && own < positions)
    };
    !positional.iter().enumerate().any(is_misplaced)
}

fn names_agree(one: &Parameter, other: &Parameter) -> bool {
    agree(&one.plain_name(), &other.plain_name())
}

/// Where the code has one name in place of a type that the doc writes out, that may be an alias for it.
/// A type parameter may stand for anything.
fn types_agree(cited: &Option<Vec<String>>, defined: &Option<Vec<String>>) -> bool {
    let (Some(cited), Some(defined)) = (cited, defined) else { return true };
    let [cited, defined] = [cited, defined].map(|words| Vec::from_iter(words.iter().filter(|word| *word != UNION)));
    let named: Vec<_> = defined.iter().filter(|word| !matches!(word.as_str(), "none" | "null")).collect();
    let stands_for_it = match named[..] {
        [name] if is_capitalised(name) && !cited.contains(name) => {
            name.len() == 1 || cited.iter().filter(|word| !defined.contains(word)).count() > 1
        }
        _ => false,
    };
    cited == defined || stands_for_it
}

/// A parameter or field that takes more than the doc says still takes what it says.
fn is_in_union(cited: &Option<Vec<String>>, defined: &Option<Vec<String>>) -> bool {
    let (Some(cited), Some(defined)) = (cited, defined) else { return false };
    defined.iter().any(|word| word == UNION) && cited.iter().all(|word| defined.contains(word))
}

/// What one side leaves unsaid agrees with anything.
fn agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_none() || other.is_none() || one == other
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
            (("a.ts", "function f(a: KilnSettings) {}"), "f(a: Record<string, number>)", Everything),
            (("a.ts", "function f(a: KilnSettings) {}"), "f(a: OvenSettings)", Names),
            (("a.ts", "function f(a: string | Url | null) {}"), "f(a: string)", Everything),
            (("a.ts", "function f(a: string) {}"), "f(a: string | Url)", Names),
            (("a.ts", "function f<T extends Settings>(a: T) {}"), "f(a: Settings)", Everything),
            (("a.ts", "const f: Fetch = (a, b) => 1"), "f(1)", Everything),
            (typescript, "f(a<b, c>d)", Everything),
            (python, "f(a<b, c>d, 3)", Nothing),
            (typescript, "f(x /* first */, y, z)", Nothing),
            (("a.js", "function f(a, b) { return a + b }"), "f(1)", Nothing),
            (("a.js", "function f(a, b) { b = b || {} }"), "f(1)", Everything),
            (("a.js", "function f() { return arguments[0] }"), "f(1)", Everything),
        ];
        for ((path, source), citation, expected) in cases {
            let outline = Outline::of(path, source);
            let definition = outline.named("f").next().unwrap();
            assert_eq!(super::fit(&cited::in_span(citation)[0].symbol, definition), expected, "{citation} in {path}");
        }
    }
}
