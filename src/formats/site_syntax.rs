//! What a page holds that only a site's generator understands.

use serde::{Deserialize, Serialize};

use super::markdown::{BlockKind, Document};

/// How a line starts that stands for other content: another file, or a reference made from source code.
#[rustfmt::skip]
const INCLUDES: [&str; 13] = [
    "--8<--", "{!", "{{#include", "{{#rustdoc_include", "{% include", "{%include",
    "{%- include", "[[autodoc]]", "<include", "<Snippet", "{{< include", "{{% include", "::include",
];
/// The same, as the language of a MyST fence.
const INCLUDING_FENCES: [&str; 5] = ["{include}", "{eval-rst}", "{auto", "{glossary}", "{py:"];
const ADMONITIONS: [&str; 3] = [":::", "!!! ", "??? "];

/// From the least to the most doubt about which ids a rendered page has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SiteSyntax {
    None,
    /// Admonitions, given ids and the like, which add no headings.
    Markup,
    /// A component or a macro, which may.
    Components,
    Includes,
}

impl SiteSyntax {
    pub fn of(document: &Document, source: &str) -> Self {
        let front_matter = document.front_matter.clone().map_or("", |span| &source[span]);
        if front_matter.lines().any(|line| line.starts_with("openapi") || line.starts_with("asyncapi")) {
            return Self::Includes;
        }
        let mut most = Self::None;
        for block in &document.blocks {
            let text = &source[block.span.clone()];
            let found = match &block.kind {
                BlockKind::Code { .. } => Self::of_fence(text),
                BlockKind::Heading { title, .. } if title.ends_with("]]") || title.contains("{#") => Self::Markup,
                BlockKind::Html if is_filled_by_code(text) => Self::Components,
                _ => text.lines().map(|line| Self::of_line(line.trim())).fold(Self::None, Self::max),
            };
            most = most.max(found);
        }
        most
    }

    fn of_fence(text: &str) -> Self {
        let info = text.trim_start().trim_start_matches(['`', '~']);
        if INCLUDING_FENCES.iter().any(|name| info.starts_with(name)) { Self::Includes } else { Self::None }
    }

    fn of_line(line: &str) -> Self {
        let imports_a_page = line.starts_with("import ") && !line.contains('{') && line.contains(".md");
        // In mkdocstrings, a dotted name follows the colons. Elsewhere they open an admonition.
        let names_an_object = line.strip_prefix("::: ").is_some_and(|name| !is_an_admonition(name));
        if imports_a_page
            || names_an_object
            || orders_an_include(line)
            || INCLUDES.iter().any(|mark| line.starts_with(mark))
        {
            Self::Includes
        } else if line.starts_with("{{") || line.starts_with("{%") {
            Self::Components
        } else if ADMONITIONS.iter().any(|mark| line.starts_with(mark)) {
            Self::Markup
        } else {
            Self::None
        }
    }
}

/// Each site that takes its orders from comments spells this one in its own way. A note to a writer names no file.
fn orders_an_include(line: &str) -> bool {
    let order = line.strip_prefix("<!--").unwrap_or_default().trim_start_matches([' ', '@', '#']);
    let is_a_path = |word: &str| word.trim_end_matches(['.', '-', '>']).contains(['.', '/']);
    order.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("include")) && order.split(' ').take(2).any(is_a_path)
}

fn is_an_admonition(after_colons: &str) -> bool {
    let kinds = ["tip", "info", "note", "warning", "danger", "caution", "important", "details", "raw", "code-group"];
    kinds.contains(&after_colons.to_lowercase().as_str()) || after_colons.contains(' ')
}

/// A component that closes itself and is given no text, as `<Options />` and `<Table rows={rows} />` are.
fn is_filled_by_code(html: &str) -> bool {
    html.split('<').skip(1).any(|tag| {
        tag.starts_with(char::is_uppercase)
            && tag.trim_end().ends_with("/>")
            && (!tag.contains('=') || tag.contains("={"))
    })
}
