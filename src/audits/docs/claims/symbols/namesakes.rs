//! Telling the definition that a citation is about from a library's or the reader's own of the same name.

use super::citations::CitedIn;
use crate::audits::docs::classify;
use crate::audits::docs::vocabulary::{self, WordList};
use crate::base::repo_path;
use crate::formats::languages::cited::{CitedAs, CitedSymbol, Qualifier};
use crate::formats::languages::outline::{Definition, DefinitionKind};
use crate::formats::languages::words::{is_capitalised, is_compound};
use crate::formats::languages::{Language, is_own_module, is_own_object, signature};

/// Whether the citation is about this definition, which has its name and is in the file at `path`.
pub fn is_meant(symbol: &CitedSymbol, definition: &Definition, path: &str, cited_in: CitedIn) -> bool {
    if definition.is_local || !could_be_meant(symbol, path, cited_in) {
        return false;
    }
    match (definition.kind, symbol.owner()) {
        (DefinitionKind::Value | DefinitionKind::Extension, _) | (DefinitionKind::Field, None) => false,
        (DefinitionKind::Function | DefinitionKind::Type | DefinitionKind::Field, Some(cited_type)) => {
            definition.owner() == Some(cited_type)
        }
        (DefinitionKind::Function | DefinitionKind::Type, None) => match &symbol.qualifier {
            Qualifier::None => is_meant_by_bare_name(symbol, definition, cited_in),
            Qualifier::Name(name) if is_own_object(name) => definition.owner().is_some() && cited_in == CitedIn::Prose,
            Qualifier::Name(name) if is_own_module(name) => definition.owner().is_none(),
            Qualifier::Name(name) => match definition.owner() {
                Some(owner) => is_distinctive_method(symbol) || is_named_after(name, owner),
                None => path.split(['/', '.']).any(|module| module.replace('-', "_") == *name),
            },
            Qualifier::Expression => definition.owner().is_some() && is_distinctive_method(symbol),
        },
    }
}

fn is_meant_by_bare_name(symbol: &CitedSymbol, definition: &Definition, cited_in: CitedIn) -> bool {
    if definition.kind == DefinitionKind::Type {
        return true;
    }
    let (is_method, is_one_word) = (definition.owner().is_some(), !is_compound(&symbol.name));
    match symbol.form {
        CitedAs::Type => false,
        // `Open` is a type or an ordinary word, unless the language writes functions so.
        CitedAs::Name if is_one_word && is_capitalised(&symbol.name) => {
            definition.language.capitalises_functions && !is_method
        }
        CitedAs::Call if is_one_word && cited_in == CitedIn::SampleCode => !is_method,
        CitedAs::Call | CitedAs::Function if is_method && cited_in == CitedIn::SampleCode => {
            signature::could_show_a_method(symbol, definition)
        }
        CitedAs::Name | CitedAs::Call | CitedAs::Function | CitedAs::Field => true,
    }
}

/// Without parentheses, `a.b_c` is as likely a setting or a message of some protocol.
fn is_distinctive_method(symbol: &CitedSymbol) -> bool {
    is_compound(&symbol.name) && symbol.form != CitedAs::Name
}

/// `store` or `user_store` for a `UserStore`.
fn is_named_after(variable: &str, owner: &str) -> bool {
    let variable = variable.replace('_', "").to_lowercase();
    variable.len() > 1 && owner.to_lowercase().ends_with(&variable)
}

/// Whether the citation could be about anything in this file.
pub fn could_be_meant(symbol: &CitedSymbol, path: &str, cited_in: CitedIn) -> bool {
    let Some(language) = Language::of_file(path) else { return false };
    if symbol.language.is_some_and(|cited| cited != language) || !is_own_code(path) {
        return false;
    }
    let could_name_a_test = cited_in == CitedIn::Prose && symbol.names().any(is_compound);
    could_name_a_test || !is_test(path)
}

/// Whether the file is not an example, a bundle or someone else's.
pub fn is_own_code(path: &str) -> bool {
    let is_bundle = path.ends_with("js") && has_word(path, &vocabulary::BUNDLE_WORDS);
    !is_bundle && !classify::is_foreign(path) && !has_word(repo_path::parent(path), &vocabulary::SAMPLE_WORDS)
}

pub fn is_test(path: &str) -> bool {
    has_word(path, &vocabulary::TEST_WORDS)
}

fn has_word(path: &str, list: &WordList) -> bool {
    // Java keeps real code below `com/example`.
    let outside_package = path.split("/com/example").next().unwrap_or(path);
    outside_package.split(['/', '.', '_', '-']).any(|word| list.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::languages::cited;
    use crate::formats::languages::outline::Outline;

    #[test]
    fn a_shared_name_is_not_enough() {
        let source =
            "def load_all(): pass\nclass UserStore:\n  def get(self): pass\n  def get_many(self): pass\n  size = 1";
        let cases = [
            (true, "db.load_all", "app/db.py"),
            (true, "store.get()", "app/db.py"),
            (true, "users.get_many()", "app/db.py"),
            (true, "UserStore.size", "app/db.py"),
            (true, "load_all", "tests/db.py"),
            (false, "yaml.load_all", "app/db.py"),
            (false, "requests.get()", "app/db.py"),
            (false, "users.get_many", "app/db.py"),
            (false, "store.size", "app/db.py"),
            (false, "get()", "tests/db.py"),
            (false, "load_all", "examples/db.py"),
            (false, "load_all", "vendor/db.py"),
        ];
        for (expected, citation, path) in cases {
            let (symbol, outline) = (cited::in_span(citation).remove(0).symbol, Outline::of(path, source));
            assert_eq!(
                is_meant(&symbol, outline.named(&symbol.name).next().unwrap(), path, CitedIn::Prose),
                expected,
                "{citation} in {path}"
            );
        }
    }
}
