//! The fragments that a link into a Markdown file may use, and attributes of embedded HTML.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::markdown::{Document, InlineKind};
use super::{Span, span_of};

/// GitHub's heading slugs, `{#id}` and HTML ids, in lower case.
pub fn of(document: &Document, source: &str) -> BTreeSet<String> {
    let mut anchors = BTreeSet::new();
    let mut uses = FxHashMap::<String, usize>::default();
    let mut add_heading = |title: &str, anchors: &mut BTreeSet<String>| {
        let slug = slug(title);
        let count = uses.entry(slug.clone()).or_default();
        anchors.insert(if *count == 0 { slug } else { format!("{slug}-{count}") });
        *count += 1;
    };
    for block in &document.blocks {
        if let Some(title) = block.title() {
            add_heading(title, &mut anchors);
            if let Some((title, id)) = title.strip_suffix('}').and_then(|title| title.rsplit_once('{')) {
                let id = id.split('#').nth(1).and_then(|id| id.split_whitespace().next());
                anchors.extend(id.map(str::to_lowercase).into_iter().chain([slug(title.trim())]));
            }
        }
        for html in block.inlines_of(InlineKind::Html) {
            anchors.extend(attribute_values(source, &html.span, &["id", "name"]).map(|id| source[id].to_lowercase()));
            html_headings(&source[html.span.clone()]).for_each(|title| add_heading(title.trim(), &mut anchors));
        }
    }
    anchors
}

pub fn slug(title: &str) -> String {
    let is_kept = |character: &char| {
        character.is_alphanumeric()
            || matches!(character, '-' | '_' | ' ')
            || unicode_normalization::char::is_combining_mark(*character)
    };
    title
        .to_lowercase()
        .chars()
        .filter(is_kept)
        .map(|character| if character == ' ' { '-' } else { character })
        .collect()
}

fn html_headings(html: &str) -> impl Iterator<Item = String> {
    let headings = html.split("<h").skip(1).filter(|rest| rest.starts_with(['1', '2', '3', '4', '5', '6']));
    headings.filter_map(|rest| {
        let (content, _) = rest.split_once("</h")?;
        let text_after_each_tag = content.split('<').filter_map(|part| Some(part.split_once('>')?.1));
        Some(text_after_each_tag.collect())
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
    let mut parts = html.split("<!--");
    let before_the_first = parts.next();
    before_the_first.into_iter().chain(parts.filter_map(|part| Some(part.split_once("-->")?.1)))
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
        let anchors = of(&Document::parse(source), source);
        assert_eq!(
            Vec::from_iter(anchors),
            ["big-one", "café", "café-own", "notes", "notes-1", "old", "own", "set-up--run"]
        );
    }
}
