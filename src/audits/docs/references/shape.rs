//! What a piece of text must look like to be taken for a path, and to be taken for a real one.

use crate::audits::docs::vocabulary;
use crate::base::{limits, repo_path};

pub fn has_known_extension(path: &str) -> bool {
    repo_path::extension(path).is_some_and(|extension| vocabulary::EXTENSIONS.contains(extension))
}

/// It ends the way only a path does.
pub fn is_unmistakable(path: &str) -> bool {
    has_known_extension(path) || (path.ends_with('/') && path.len() > 1)
}

/// It is a single name, which says nothing of where it lies.
pub fn is_bare(path: &str) -> bool {
    !path.trim_end_matches('/').contains('/')
}

/// The path in a word, without a trailing `:12`, `#anchor` or `::test`, if it can be one at all.
pub fn path_in(word: &str) -> Option<&str> {
    let path = &word[..word.find([':', '#']).unwrap_or(word.len())];
    let is_url = word[path.len()..].starts_with("://");
    let is_impossible = path.contains(['<', '>', '$', '=', '|', ';', '"', '\'', '\\', '%', '!', '^', '`', '…', '\n'])
        || path.contains("...")
        || path.contains("//");
    if is_url
        || is_impossible
        || path.starts_with(['~', '-'])
        || path.len() > limits::REFERENCE_BYTES
        || !path.contains(char::is_alphanumeric)
    {
        return None;
    }
    let is_dotfile = path.starts_with('.') && !vocabulary::EXTENSIONS.contains(path.rsplit('.').next()?);
    let has_extension =
        repo_path::extension(path).is_some_and(|extension| extension.chars().all(char::is_alphanumeric));
    let is_a_naming_pattern = is_bare(path) && path.contains('*');
    let looks_like_a_file = has_extension || is_dotfile || vocabulary::NAMES_WITHOUT_EXTENSION.contains(path);
    if !is_a_naming_pattern && (path.contains('/') || looks_like_a_file) { Some(path) } else { None }
}

/// It stands for a name that the reader is to supply.
pub fn is_placeholder(path: &str) -> bool {
    path.contains("path/to")
        || path.contains("X.Y")
        || path.contains(['{', '}'])
        || words(path).iter().any(|word| vocabulary::PLACEHOLDER_WORDS.contains(word))
}

/// It is a placeholder, or a name of the kind that examples use.
pub fn is_made_up(path: &str) -> bool {
    let lower = path.to_lowercase();
    let stem = repo_path::file_name(lower.trim_end_matches('/')).split('.').next().unwrap_or_default();
    let stem = stem
        .trim_start_matches("test_")
        .trim_end_matches("_test")
        .trim_end_matches(|digit: char| digit.is_ascii_digit());
    is_placeholder(path)
        || path.contains(['[', ']', '(', ')', ',', ' ', '?'])
        || vocabulary::MADE_UP_STEMS.contains(stem)
        || (stem.is_empty() && repo_path::file_name(path).starts_with(|first: char| first.is_ascii_digit()))
        || words(path).iter().any(|word| vocabulary::MADE_UP_WORDS.contains(word))
}

/// Whether any project might have a file of this name.
pub fn is_common(path: &str) -> bool {
    let name = repo_path::file_name(path.trim_end_matches('/')).to_lowercase();
    name.starts_with('.')
        || name.contains(".config.")
        || vocabulary::COMMON_STEMS.contains(name.split('.').next().unwrap_or_default())
}

/// Whether any project might have this very path, as with `src/index.ts`, `docs/plans/` and `.github/CODEOWNERS`.
pub fn is_stock(path: &str) -> bool {
    let is_shallow = path.matches('/').count() < 2;
    path.starts_with('.')
        || is_made_up(path)
        || (is_shallow && (is_common(path) || !has_known_extension(path) || path.contains('*')))
}

/// The lower-case words of a name in any of the usual casings.
fn words(path: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for character in path.chars() {
        if !character.is_alphabetic() || (character.is_uppercase() && previous.is_lowercase()) {
            words.push(String::new());
        }
        if character.is_alphabetic()
            && let Some(word) = words.last_mut()
        {
            word.extend(character.to_lowercase());
        }
        previous = character;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_some_words_can_be_paths() {
        let cases = [
            ("src/a.ts:12-20", Some("src/a.ts")),
            ("tests/a.py::test_b", Some("tests/a.py")),
            ("docs/a.md#b", Some("docs/a.md")),
            ("Makefile", Some("Makefile")),
            (".nvmrc", Some(".nvmrc")),
            ("app/[id]/page.tsx", Some("app/[id]/page.tsx")),
            ("https://a.example/b.md", None),
            ("src/<area>/a.ts", None),
            ("~/.acme/state.db", None),
            ("$HOME/a", None),
            ("./pkg/...", None),
            ("*.spec.ts", None),
            (".ts", None),
            ("fr-CA", None),
        ];
        cases.into_iter().for_each(|(word, path)| assert_eq!(path_in(word), path, "{word}"));
    }

    #[test]
    fn stock_words_mark_a_path_as_made_up() {
        for path in [
            "src/foo.ts",
            "src/MyWidget.tsx",
            "tests/test_file.py",
            "path/to/it.md",
            "docs/NNN-title.md",
            "src/{area}/a.ts",
        ] {
            assert!(is_made_up(path), "{path}");
        }
        for path in ["src/food.ts", "src/mysql/pool.ts", "src/file_store.rs", "docs/renew.md"] {
            assert!(!is_made_up(path), "{path}");
        }
    }
}
