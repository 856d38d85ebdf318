//! The shape of a name, which is much the same in every language.

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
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

/// How many words a name joins: 3 for `load_user_list` and for `HTTPUserList`.
pub fn count_parts(name: &str) -> usize {
    let letters: Vec<_> = name.chars().collect();
    let starts_a_part = |at: &usize| {
        let (letter, Some(before)) = (letters[*at], letters[..*at].last()) else { return letters[*at] != '_' };
        let ends_capitals = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        letter != '_' && (*before == '_' || (letter.is_uppercase() && (before.is_lowercase() || ends_capitals)))
    };
    (0..letters.len()).filter(starts_a_part).count()
}
