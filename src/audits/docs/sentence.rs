//! Cutting prose into sentences and words, to look for cue words in it.

use super::vocabulary;
use super::vocabulary::WordList;

/// Stands for any code span or path among the words.
const CODE: &str = "§";
/// Stands for the web address of a whole repository.
const REPOSITORY_ADDRESS: &str = "¶";
/// How much text on each side of a reference is read.
const REACH_BYTES: usize = 240;

/// The start of a text that follows a reference.
pub fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH_BYTES)]
}

/// The end of a text that precedes a reference.
pub fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(REACH_BYTES))..]
}

pub fn first_sentence(text: &str) -> &str {
    &text[..sentence_ends(text).next().unwrap_or(text.len())]
}

pub fn last_sentence(text: &str) -> &str {
    &text[sentence_ends(text).last().unwrap_or(0)..]
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    sentence_ends(text).chain([text.len()]).map(move |end| &text[std::mem::replace(&mut start, end)..end])
}

fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    let ends_sentence = |end: &usize| {
        let is_abbreviation = ["e.g.", "i.e.", "etc.", "vs.", ".."].iter().any(|short| text[..*end].ends_with(short));
        !is_abbreviation && text[*end..].trim_start_matches('*').starts_with(char::is_whitespace)
    };
    text.match_indices(['.', ';', '!', '?']).map(|(at, _)| at + 1).filter(ends_sentence)
}

/// Lower-case words without punctuation, each code span or path reduced to [`CODE`].
#[derive(PartialEq)]
pub struct Words(Vec<String>);

impl Words {
    pub fn new(text: &str) -> Self {
        let mut words = Vec::new();
        for (index, part) in text.split('`').enumerate() {
            let is_code_span = index % 2 == 1;
            if is_code_span {
                words.push(CODE.to_owned());
                continue;
            }
            for word in part
                .split(|character: char| character.is_whitespace() || matches!(character, '(' | ')' | ',' | ':' | '—'))
            {
                let word = word.trim_matches(|character: char| !character.is_alphanumeric() && character != '❌');
                if is_a_repository_address(word) {
                    words.push(REPOSITORY_ADDRESS.to_owned());
                } else if word.contains('/') {
                    words.push(CODE.to_owned());
                } else if !word.is_empty() {
                    words.push(if word.is_ascii() {
                        word.to_ascii_lowercase()
                    } else {
                        word.to_lowercase().replace('’', "'")
                    });
                }
            }
        }
        Self(words)
    }

    /// For the text before a reference, which may start inside a code span: a list item's span does, and so may a cut.
    pub fn leading_up_to(text: &str) -> Self {
        let starts_in_code = text.matches('`').count() % 2 == 1;
        if starts_in_code { Self::new(&format!("`{text}")) } else { Self::new(text) }
    }

    pub fn has(&self, phrases: &WordList) -> bool {
        self.ends_of(phrases).next().is_some()
    }

    /// The words after the last of these phrases, if any occurs.
    pub fn after_last(&self, phrases: &WordList) -> Option<Self> {
        let end = self.ends_of(phrases).max()?;
        Some(Self(self.0[end..].to_vec()))
    }

    /// Each word that has one of these phrases right before it, and one of these words right after.
    pub fn between(&self, before: &WordList, after: &WordList) -> Vec<&str> {
        let is_followed = |at: &usize| self.0.get(at + 1).is_some_and(|next| after.contains(next));
        self.ends_of(before).filter(is_followed).map(|at| self.0[at].as_str()).collect()
    }

    /// Whether one of these words comes at most `reach` words before a repository's address.
    pub fn has_an_address_after(&self, words: &WordList, reach: usize) -> bool {
        self.ends_of(words).any(|end| self.0[end..].iter().take(reach).any(|word| word == REPOSITORY_ADDRESS))
    }

    pub fn without(&self, words: &WordList) -> Self {
        Self(self.0.iter().filter(|word| !words.contains(word)).cloned().collect())
    }

    /// Such as "v1", "1.x" or "version 2".
    pub fn has_a_version(&self) -> bool {
        let is_numbered = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
        let is_a_version = |word: &String| {
            word.strip_prefix('v').is_some_and(is_numbered) || (is_numbered(word) && word.ends_with(".x"))
        };
        self.0.iter().any(is_a_version) || self.0.windows(2).any(|pair| pair[0] == "version" && is_numbered(&pair[1]))
    }

    /// A remark such as "(removed)" or "removed in v2", as opposed to "removed items go here".
    pub fn is_label(&self, labels: &WordList) -> bool {
        self.first(1).has(labels) && (self.0.len() <= 2 || self.first(2).has(&vocabulary::LABEL_CONTINUATIONS))
    }

    /// How many words there are, not counting a list of references.
    pub fn plain_count(&self) -> usize {
        self.0.iter().filter(|word| !is_part_of_a_list(word)).count()
    }

    /// The first `count` words, after any list of references.
    pub fn first(&self, count: usize) -> Self {
        Self(self.0.iter().skip_while(|word| is_part_of_a_list(word)).take(count).cloned().collect())
    }

    /// The last `count` words, before any list of references.
    pub fn last(&self, count: usize) -> Self {
        let end = self.0.iter().rposition(|word| !is_part_of_a_list(word)).map_or(0, |last| last + 1);
        Self(self.0[end.saturating_sub(count)..end].to_vec())
    }

    /// The position after each occurrence of any of the phrases.
    fn ends_of(&self, phrases: &WordList) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(move |(start, word)| {
            // Most phrases fail on their first byte, which is much quicker to compare.
            let likely = phrases.iter().filter(|phrase| phrase.as_bytes().first() == word.as_bytes().first());
            likely.filter_map(move |phrase| self.end_of(phrase, start))
        })
    }

    fn end_of(&self, phrase: &str, start: usize) -> Option<usize> {
        let mut end = start;
        for wanted in phrase.split(' ') {
            if self.0.get(end)? != wanted {
                return None;
            }
            end += 1;
        }
        Some(end)
    }
}

fn is_part_of_a_list(word: &str) -> bool {
    matches!(word, CODE | REPOSITORY_ADDRESS | "and" | "or")
}

/// The part after `https://`. A longer one leads to a file or an issue, which is as often our own.
fn is_a_repository_address(word: &str) -> bool {
    ["github.com/", "gitlab.com/"]
        .iter()
        .filter_map(|host| word.strip_prefix(host))
        .any(|rest| rest.matches('/').count() == 1)
}
