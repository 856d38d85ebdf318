//! Whether a citation is about a definition, as opposed to a library's or the reader's own of the same name.

use crate::audits::docs::classify;
use crate::base::repo_path;
use crate::formats::languages::cited::{CitedAs, CitedSymbol, Qualifier};
use crate::formats::languages::outline::{Definition, DefinitionKind};
use crate::formats::languages::words::{is_capitalised, is_compound};
use crate::formats::languages::{Language, is_own_module, is_own_object};

/// Words of a path that mark code whose names are made up.
const SAMPLE_WORDS: [&str; 8] = ["demo", "demos", "example", "examples", "sample", "samples", "template", "templates"];
const TEST_WORDS: [&str; 7] = ["conftest", "e2e", "mock", "mocks", "spec", "test", "tests"];
/// JavaScript below these was written by a bundler.
const BUNDLE_WORDS: [&str; 6] = ["assets", "bundle", "dist", "min", "public", "static"];

/// `in_sample` is for a citation in fenced code.
pub fn is_meant(claim: &CitedSymbol, definition: &Definition, path: &str, in_sample: bool) -> bool {
    let (name, owner) = (claim.name.as_str(), definition.owner());
    if definition.is_local
        || matches!(definition.kind, DefinitionKind::Value | DefinitionKind::Extension)
        || !could_be_meant(claim, path, in_sample)
    {
        return false;
    }
    match (&claim.qualifier, definition.kind) {
        _ if claim.owner().is_some() => claim.owner() == owner,
        (_, DefinitionKind::Field) => false,
        (Qualifier::Name(name), _) if is_own_object(name) => owner.is_some() && !in_sample,
        (Qualifier::Name(name), _) if is_own_module(name) => owner.is_none(),
        (Qualifier::Expression, _) => owner.is_some() && is_compound(name) && claim.form != CitedAs::Name,
        (Qualifier::Name(qualifier), _) => match owner {
            // Without parentheses, `a.b_c` is as likely a setting or a message of some protocol.
            Some(owner) => (is_compound(name) && claim.form != CitedAs::Name) || is_named_after(qualifier, owner),
            None => path.split(['/', '.']).any(|module| module.replace('-', "_") == *qualifier),
        },
        (Qualifier::None, DefinitionKind::Type) => true,
        (Qualifier::None, _) if claim.form == CitedAs::Type => false,
        (Qualifier::None, _) if claim.form == CitedAs::Name && !is_compound(name) && is_capitalised(name) => {
            definition.language.capitalises_functions && owner.is_none()
        }
        (Qualifier::None, _) => owner.is_none() || is_compound(name) || claim.form != CitedAs::Call || !in_sample,
    }
}

pub fn could_be_meant(claim: &CitedSymbol, path: &str, in_sample: bool) -> bool {
    Language::of_file(path).is_some_and(|language| claim.language.is_none_or(|cited| cited == language))
        && is_own_code(path)
        && (!is_test(path) || (!in_sample && claim.names().any(is_compound)))
}

pub fn is_own_code(path: &str) -> bool {
    let is_bundle = path.ends_with("js") && has_word(path, &BUNDLE_WORDS);
    !is_bundle && !classify::is_foreign(path) && !has_word(repo_path::parent(path), &SAMPLE_WORDS)
}

pub fn is_test(path: &str) -> bool {
    has_word(path, &TEST_WORDS)
}

/// Java keeps real code below `com/example`.
fn has_word(path: &str, marks: &[&str]) -> bool {
    let outside_package = path.split("/com/example").next().unwrap_or(path);
    outside_package.split(['/', '.', '_', '-']).any(|word| marks.contains(&word))
}

/// `store` or `user_store` for a `UserStore`.
fn is_named_after(variable: &str, owner: &str) -> bool {
    let variable = variable.replace('_', "").to_lowercase();
    variable.len() > 1 && owner.to_lowercase().ends_with(&variable)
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
            let (claim, outline) = (cited::in_span(citation).remove(0).symbol, Outline::of(path, source));
            assert_eq!(
                is_meant(&claim, outline.named(&claim.name).next().unwrap(), path, false),
                expected,
                "{citation} in {path}"
            );
        }
    }
}
