//! The fragments that a link into a Markdown file may use, and attributes of embedded HTML.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::markdown::{Block, BlockKind, Document, InlineKind, comments_in};
use super::slugs::SlugStyle;
use super::{Span, span_of};

/// The ids of headings, those that the author gave, and HTML ids, in lower case.
pub fn of(document: &Document, source: &str, style: SlugStyle) -> BTreeSet<String> {
    let mut anchors = AnchorCollector { style, ids: BTreeSet::new(), uses: FxHashMap::default() };
    for block in document.blocks.iter().filter(|block| !matches!(block.kind, BlockKind::Code { .. })) {
        if let Some(title) = block.title() {
            anchors.add_markdown_heading(title, block, source);
        }
        for text in block.inlines_of(InlineKind::Text) {
            anchors.ids.extend(ids_in_text(&source[text.span.clone()]).map(str::to_lowercase));
        }
        for html in block.inlines_of(InlineKind::Html) {
            let values = |names| attribute_values(source, &html.span, names).map(|value| &source[value]);
            anchors.ids.extend(values(&["id", "name"]).map(str::to_lowercase));
            if style != SlugStyle::GitHub {
                // Components such as steps, tabs and accordions get an id from their title.
                anchors.ids.extend(values(&["title", "label"]).map(|title| style.slug(title)));
            }
            html_headings(&source[html.span.clone()]).for_each(|title| anchors.add_heading(title.trim()));
        }
    }
    if style != SlugStyle::GitHub {
        anchors.ids.extend(defined_terms(source).map(|term| style.slug(term)));
    }
    anchors.ids
}

/// The terms of definition lists, to which a site may give ids. A line that starts with a colon defines the one above.
fn defined_terms(source: &str) -> impl Iterator<Item = &str> {
    let starts = memchr::memmem::find_iter(source.as_bytes(), "\n: ");
    starts.filter_map(|at| Some(source[..at].trim_end().rsplit('\n').next()?.trim()))
}

struct AnchorCollector {
    style: SlugStyle,
    ids: BTreeSet<String>,
    uses: FxHashMap<String, usize>,
}

impl AnchorCollector {
    fn add_heading(&mut self, title: &str) {
        let slug = self.style.slug(title);
        let earlier = self.uses.entry(slug.clone()).or_default();
        self.ids.insert(self.style.numbered(&slug, *earlier));
        if self.style == SlugStyle::Unknown {
            self.ids.insert(self.style.slug(&title.replace('&', "and")));
            self.ids.extend((*earlier > 0).then(|| self.style.numbered(&slug, *earlier + 1)));
        }
        *earlier += 1;
    }

    fn add_markdown_heading(&mut self, title: &str, block: &Block, source: &str) {
        let (words, in_title) = split_attributes(title, block);
        let in_comment = block.inlines_of(InlineKind::Html).find_map(|html| id_in_comment(&source[html.span.clone()]));
        let given = in_title.or(in_comment);
        self.ids.extend(given.map(str::to_lowercase));
        self.ids.extend(without_pictures(words, block, source).map(|shown| self.style.slug(&shown)));
        if self.style == SlugStyle::GitHub {
            self.add_heading(title);
            if words != title {
                self.ids.insert(self.style.slug(words));
            }
        } else if given.is_none() {
            self.add_heading(words.trim());
            // Renderers differ over the space beside a badge or an icon, and over what a component holds.
            let before_any_tag = block.inlines.iter().take_while(|inline| inline.kind != InlineKind::Html);
            let before_any_tag: String = before_any_tag.map(|inline| &source[inline.span.clone()]).collect();
            let without_icons = without_shortcodes(words);
            let mut spellings = vec![title, &without_icons, without_icons.trim()];
            if block.inlines_of(InlineKind::Html).next().is_some() {
                spellings.push(before_any_tag.trim());
            }
            let others = spellings.into_iter().filter(|spelling| *spelling != words.trim());
            self.ids.extend(others.map(|spelling| self.style.slug(spelling)));
        }
    }
}

/// A title without its `{#id .class}`, `[#id]` or `[[id]]`, and that id.
fn split_attributes<'t>(title: &'t str, block: &Block) -> (&'t str, Option<&'t str>) {
    if block.inlines.last().is_some_and(|last| last.kind == InlineKind::Code) {
        return (title, None);
    }
    for (open, close) in [("[[", "]]"), ("[#", "]")] {
        if let Some((words, id)) = title.strip_suffix(close).and_then(|rest| rest.rsplit_once(open)) {
            return (words.trim(), Some(id.trim()));
        }
    }
    match title.strip_suffix('}').and_then(|rest| rest.rsplit_once('{')) {
        Some((words, attributes)) => (words.trim(), id_among(attributes)),
        None => (title, None),
    }
}

fn id_among(attributes: &str) -> Option<&str> {
    let mut words = attributes.trim_start_matches(':').split_whitespace();
    words.find_map(|word| word.strip_prefix('#').or_else(|| Some(word.strip_prefix("id=")?.trim_matches(['"', '\'']))))
}

/// Docusaurus takes `<!-- #id -->` and `{/* #id */}` after a title.
fn id_in_comment(html: &str) -> Option<&str> {
    let comment = html.strip_prefix("<!--").or_else(|| html.strip_prefix("{/*"))?;
    comment.trim_end_matches(['-', '>', '*', '/', '}']).split_whitespace().next()?.strip_prefix('#')
}

/// The `{#id}` after any element, and MyST's `(id)=`.
fn ids_in_text(text: &str) -> impl Iterator<Item = &str> {
    let attributes = text.split('{').skip(1).filter_map(|rest| id_among(rest.split_once('}')?.0));
    attributes.chain(text.trim().strip_prefix('(').and_then(|label| label.strip_suffix(")=")))
}

/// Most renderers leave a picture's description out of an id. `None` if the title has no picture.
fn without_pictures(title: &str, block: &Block, source: &str) -> Option<String> {
    let descriptions = block.inlines.iter().filter(|inline| source[..inline.span.start].ends_with("!["));
    let shown = descriptions.fold(title.to_owned(), |rest, description| {
        match rest.rsplit_once(&source[description.span.clone()]) {
            Some((before, after)) => format!("{before}{after}"),
            None => rest,
        }
    });
    if shown == title { None } else { Some(shown) }
}

/// Such as `:rocket:`, which a site turns into a picture.
fn without_shortcodes(title: &str) -> String {
    let is_a_shortcode = |word: &str| word.len() > 2 && word.starts_with(':') && word.ends_with(':');
    title.split(' ').map(|word| if is_a_shortcode(word) { "" } else { word }).collect::<Vec<_>>().join(" ")
}

fn html_headings(html: &str) -> impl Iterator<Item = String> {
    let headings = html.split("<h").skip(1).filter(|rest| rest.starts_with(['1', '2', '3', '4', '5', '6']));
    headings.filter_map(|rest| {
        let (content, _) = rest.split_once("</h")?;
        let text_after_each_tag = content.split('<').filter_map(|part| Some(part.split_once('>')?.1));
        Some(text_after_each_tag.collect())
    })
}

/// The quoted values of these keys in the JavaScript of a component's attributes, as in `items={[{ href: '/a' }]}`.
pub fn property_values<'a>(source: &'a str, html: &Span, keys: &'a [&str]) -> impl Iterator<Item = &'a str> + use<'a> {
    let scripts = outside_comments(&source[html.clone()]).filter_map(|part| Some(part.split_once("={")?.1));
    scripts.flat_map(move |script| {
        script.match_indices(':').filter_map(move |(colon, _)| {
            let key = script[..colon].rsplit(|character: char| !character.is_alphanumeric()).next()?;
            let value = script[colon + 1..].trim_start().strip_prefix(['"', '\''])?;
            if keys.contains(&key) { value.split(['"', '\'']).next() } else { None }
        })
    })
}

/// The values of the named attributes in a piece of HTML, outside its comments.
pub fn attribute_values<'a>(source: &'a str, html: &Span, names: &'a [&str]) -> impl Iterator<Item = Span> + use<'a> {
    let parts = outside_comments(&source[html.clone()]);
    let tags = parts.flat_map(|part| part.split('<').skip(1)).filter_map(|rest| rest.split('>').next());
    let values = tags.flat_map(move |tag| tag.match_indices('=').filter_map(move |(at, _)| value_at(tag, at, names)));
    values.map(move |value| span_of(value, source))
}

fn outside_comments(html: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let comments = comments_in(html).map(|comment| span_of(comment, html));
    comments.chain(std::iter::once(html.len()..html.len())).map(move |comment| {
        let before = &html[start..comment.start];
        start = comment.end;
        before
    })
}

/// The value after the `=` at this position of a tag, if the attribute has one of the names.
fn value_at<'a>(tag: &'a str, equals_sign: usize, names: &[&str]) -> Option<&'a str> {
    let name = tag[..equals_sign].trim_end().rsplit(char::is_whitespace).next()?;
    if !names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)) {
        return None;
    }
    let value = tag[equals_sign + 1..].trim_start();
    match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split(quote).next(),
        _ => value.split_whitespace().next(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_follow_github() {
        let source = "# Set `up` & run!\n## Notes\n## Notes\n## Café {#own}\n<a name='Old'></a>\n\n<h2 align=center><b>Big</b> one</h2>\n\n<!-- <a id=no> -->\n";
        let anchors = of(&Document::parse(source), source, SlugStyle::GitHub);
        assert_eq!(
            Vec::from_iter(anchors),
            ["big-one", "café", "café-own", "notes", "notes-1", "old", "own", "set-up--run"]
        );
    }
}
