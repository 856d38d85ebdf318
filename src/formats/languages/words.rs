//! The shape of a name, which is much the same in every language.

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Without the `$` that a shell, PHP or a template puts before a name.
pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_name_character(character)).filter(|name| !name.is_empty())
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_word_character)
}

/// Every run of characters that could be a name, wherever it stands.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_character(character)).filter(|word| !word.is_empty())
}

pub fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Whether a name joins several words, as `load_user` and `loadUser` do. One word alone is easily
/// a coincidence.
pub fn is_compound(name: &str) -> bool {
    let name = name.trim_matches('_');
    name.contains('_') || (name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase))
}

/// Whether a name is unlikely to be shared by accident: it joins two real words or more, unlike `iOS`, `URLs` and `a_1`.
pub fn is_distinctive(name: &str) -> bool {
    let is_a_word = |part: &&String| part.len() >= 2 && part.starts_with(char::is_alphabetic);
    name.len() >= 6
        && name.is_ascii()
        && is_compound(name)
        && name.starts_with(|first: char| !first.is_numeric())
        && !name.ends_with('_')
        && parts(name).iter().filter(is_a_word).count() >= 2
}

/// One spelling for `page_size`, `page-size` and `PageSize`.
pub fn snake_case(name: &str) -> String {
    parts(name).join("_")
}

/// As in `MAX_RETRIES`.
pub fn is_upper_snake(name: &str) -> bool {
    is_capitalised(name) && name.contains('_') && !name.contains(char::is_lowercase)
}

/// How many words a name joins: 3 for `load_user_list` and for `HTTPUserList`.
pub fn count_parts(name: &str) -> usize {
    parts(name).len()
}

/// The words that a name joins, in lower case.
pub fn parts(name: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    let (mut letters, mut before) = (name.chars().peekable(), '_');
    while let Some(letter) = letters.next() {
        if letter.is_alphanumeric() {
            let ends_capitals = letters.peek().is_some_and(|next| next.is_lowercase());
            if !before.is_alphanumeric() || (letter.is_uppercase() && (before.is_lowercase() || ends_capitals)) {
                parts.push(String::new());
            }
            parts.last_mut().into_iter().for_each(|part| part.extend(letter.to_lowercase()));
        }
        before = letter;
    }
    parts
}

/// `page_size`, `PAGE_SIZE`, `pageSize` and `PageSize`, each once.
pub fn spellings(name: &str) -> Vec<String> {
    let parts = parts(name);
    let capitalised = |part: &String| {
        let mut letters = part.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let Some((first, rest)) = parts.split_first() else { return Vec::new() };
    let (snake, rest) = (parts.join("_"), rest.iter().map(capitalised).collect::<String>());
    let mut spellings = vec![snake.to_uppercase(), snake, format!("{first}{rest}"), capitalised(first) + &rest];
    spellings.sort_unstable();
    spellings.dedup();
    spellings
}
