//! The ids that renderers make of headings.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SlugStyle {
    GitHub,
    /// GitHub's slugs on a site, where `{#id}` and its kin take a slug's place.
    GitHubOnASite,
    PythonMarkdown,
    VitePress,
    MdBook,
    /// The renderer is set up to make its own, or has changed its ways. Only the letters are known.
    Unknown,
}

impl SlugStyle {
    pub const ALL: [Self; 6] =
        [Self::GitHub, Self::GitHubOnASite, Self::PythonMarkdown, Self::VitePress, Self::MdBook, Self::Unknown];

    /// In lower case.
    pub fn slug(self, title: &str) -> String {
        let title = title.to_lowercase();
        match self {
            Self::GitHub | Self::GitHubOnASite | Self::Unknown => {
                let is_kept = |it: &char| is_in_a_word(*it) || *it == ' ' || is_combining_mark(*it);
                title.chars().filter(is_kept).collect::<String>().replace(' ', "-")
            }
            Self::MdBook => {
                let is_kept = |it: &char| is_in_a_word(*it) || it.is_whitespace();
                title.trim().chars().filter(is_kept).collect::<String>().replace(char::is_whitespace, "-")
            }
            Self::PythonMarkdown => python_markdown(&title),
            Self::VitePress => vitepress(&title),
        }
    }

    /// The id of a heading whose slug `earlier` others have too.
    pub fn numbered(self, slug: &str, earlier: usize) -> String {
        match self {
            Self::PythonMarkdown if slug.is_empty() => format!("_{}", earlier + 1),
            _ if earlier == 0 => slug.to_owned(),
            Self::PythonMarkdown => format!("{slug}_{earlier}"),
            Self::GitHub | Self::GitHubOnASite | Self::VitePress | Self::MdBook | Self::Unknown => {
                format!("{slug}-{earlier}")
            }
        }
    }
}

fn is_in_a_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_')
}

fn python_markdown(title: &str) -> String {
    let kept: String = title.nfkd().filter(|it| it.is_ascii() && (is_in_a_word(*it) || it.is_whitespace())).collect();
    let mut slug = String::new();
    for character in kept.trim().chars() {
        if character != '-' && !character.is_whitespace() {
            slug.push(character.to_ascii_lowercase());
        } else if !slug.ends_with('-') {
            slug.push('-');
        }
    }
    slug
}

fn vitepress(title: &str) -> String {
    let plain: String = title.nfkd().filter(|it| !matches!(it, '\u{300}'..='\u{36f}') && !it.is_control()).collect();
    let parts_words = |it: char| it.is_whitespace() || it.is_ascii_punctuation() || "“”‘’".contains(it);
    let words: Vec<_> = plain.split(parts_words).filter(|word| !word.is_empty()).collect();
    // Its ids keep Hangul and kana taken apart. Nobody types them so, and the two look the same.
    let slug: String = words.join("-").to_lowercase().nfc().collect();
    if slug.starts_with(|first: char| first.is_ascii_digit()) { format!("_{slug}") } else { slug }
}
