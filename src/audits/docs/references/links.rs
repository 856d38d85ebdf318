//! Markdown and HTML links that point into the repository.

use percent_encoding::percent_decode_str;

use super::{PathForm, ReferenceCollector, split_variable};
use crate::base::{limits, repo_path};
use crate::formats::markdown::Link;
use crate::formats::{Span, anchors};

impl<'a> ReferenceCollector<'a> {
    pub(super) fn markdown_link(&mut self, link: &Link) {
        self.block = link.block;
        self.link(self.doc.at(&link.span), &link.destination);
    }

    pub(super) fn html_links(&mut self, html: &Span) {
        for value in anchors::attribute_values(self.doc.source(), html, &["href", "src"]) {
            let written = self.doc.at(&value);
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

fn without_suffix(destination: &str) -> &str {
    destination.split(['#', '?']).next().unwrap_or_default()
}
