//! Markdown and HTML links that point into the repository.

use percent_encoding::percent_decode_str;

use super::{PathForm, ReferenceCollector, split_variable};
use crate::audits::docs::sentence::tail;
use crate::base::{limits, repo_path};
use crate::formats::markdown::Link;
use crate::formats::{Span, anchors};

impl<'a> ReferenceCollector<'a> {
    pub(super) fn markdown_link(&mut self, link: &Link) {
        self.block = link.block;
        self.link(self.doc.at(&link.span), &link.destination);
    }

    pub(super) fn html_links(&mut self, html: &Span) {
        let doc = self.doc;
        let values = |names| {
            let values = anchors::attribute_values(doc.source(), html, names);
            values
                .filter(|value| !ends_in_a_custom_element(doc.at(&(html.start..value.start))))
                .map(|value| doc.at(&value))
        };
        // Each image of a `srcset` may be followed by its width. A `data:` URL has commas of its own.
        let sets = values(&["srcset"]).filter(|set| !set.contains("data:"));
        let candidates = sets.flat_map(str::split_whitespace).flat_map(|word| {
            word.split(move |character| character == ',' && !word.contains("//")).filter(|part| !is_a_size(part))
        });
        let properties = anchors::property_values(doc.source(), html, &["href", "link", "to"]);
        let routes = values(&["to"]).chain(properties).filter(|route| route.starts_with(['/', '.']));
        for written in values(&["href", "src", "poster"]).chain(candidates).chain(routes) {
            // HTML inside another tag's attribute has its quotes escaped.
            let written = written.trim_start_matches("&quot;").trim_end_matches("&quot;");
            self.link(written, &written.replace("&amp;", "&"));
        }
    }

    fn link(&mut self, subject: &'a str, destination: &str) {
        let (variable, destination) = split_variable(destination);
        let path = without_suffix(destination);
        let is_external = path.split('/').next().is_some_and(|first| first.contains([':', '@']))
            || path.starts_with("//")
            || path.starts_with("www.");
        let is_template =
            destination.contains(['{', '<', '$', '*', '…', '|']) || path.contains("...") || path.starts_with('~');
        if !is_external && !is_template && !destination.is_empty() && destination.len() <= limits::REFERENCE_BYTES {
            let path = repo_path::from_bytes(&percent_decode_str(path).collect::<Vec<_>>()).into_owned();
            self.push(PathForm::Link, subject, without_suffix(split_variable(subject).1), path).variable = variable;
        }
    }
}

/// One such as `<code-block src="…">` is some generator's, which reads its paths from a folder of its own.
fn ends_in_a_custom_element(html: &str) -> bool {
    let tag = tail(html).rsplit_once('<').map_or("", |(_, tag)| tag);
    tag.split_whitespace().next().is_some_and(|name| name.contains('-'))
}

fn without_suffix(destination: &str) -> &str {
    destination.split(['#', '?']).next().unwrap_or_default()
}

/// As `2x` and `480w` are.
fn is_a_size(word: &str) -> bool {
    word.trim_end_matches(['x', 'w']).parse::<f32>().is_ok()
}
