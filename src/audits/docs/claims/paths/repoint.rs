//! The edit that makes a reference lead to another path, in the style in which it was written.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::route_text::RouteText;
use crate::audits::docs::Doc;
use crate::audits::docs::references::{PathForm, Reference, References, shape};
use crate::audits::docs::resolver::{PageLinks, PathReferent, Reading, suffix_of};
use crate::audits::docs::view::View;
use crate::base::repo_path;
use crate::finding::{Edit, Fix, Safety};
use crate::formats::markdown::is_markdown;
use crate::formats::{Span, span_of};

const UNSAFE_IN_A_LINK: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'#').add(b'?').add(b'%').add(b'"');

pub struct Repointing<'r, 'a> {
    pub view: &'r View<'a>,
    pub doc: &'r Doc,
    pub reference: &'r Reference,
    /// The directory that it is read from, and the path that it is to stop naming.
    pub place: &'r Reading,
    pub target: &'r str,
}

impl Repointing<'_, '_> {
    /// `None` where the new path cannot be written in this form. `then` is how the reference was read while
    /// its doc was at `old_doc_path`: a link that was a route stays one.
    pub fn fix(&self, then: &Reading, old_doc_path: &str, safety: Safety) -> Option<Fix> {
        let links = PageLinks::new(&self.view.paths, self.doc, &self.doc.path);
        let route = RouteText { links: &links, link: self.reference, then, old_doc_path, doc_path: &self.doc.path };
        let is_a_route = self.reference.form == PathForm::Link && !links.are_only_paths() && route.is_needed();
        let path = if is_a_route {
            route.leading_to(self.target)?
        } else if self.reference.is_glob() {
            self.new_glob()?
        } else {
            self.new_path()?
        };
        let text = self.escaped(path)?;
        if text.is_empty() || text == self.written() {
            return None;
        }
        let replace = |span| Edit::Replace { path: self.doc.path.clone(), span, text: text.clone() };
        let edits = self.link_text().into_iter().chain([self.reference.written.clone()]).map(replace).collect();
        let summary = if self.reference.form == PathForm::Import {
            format!("point it at `@{text}`")
        } else if is_a_route {
            format!("point it at `{}`, as `{text}`", self.target)
        } else {
            format!("point it at `{}`", self.target)
        };
        // Of text that is no longer read as a path, nothing could show afterwards where it leads.
        if self.may_stay_dead(&links, &text) || !self.is_read_as_a_path(&text) {
            return Some(Fix::edits(Safety::Unsafe, summary, edits));
        }
        let referent = PathReferent::exactly(self.place.leading_to(self.target.to_owned()));
        Some(Fix::edits(safety, summary, edits).leading_to(&referent))
    }

    /// Whether the site may not take a link of this form. Only a known one shows that its pages end in `.html`.
    fn may_stay_dead(&self, links: &PageLinks, text: &str) -> bool {
        let is_a_guessed_address = !links.site().is_known() && text.ends_with(".html") && is_markdown(self.target);
        let is_left_as_written = links.site().keeps_links_to_files() && is_markdown(text);
        self.reference.form == PathForm::Link && (is_a_guessed_address || is_left_as_written)
    }

    /// `user guide/` in a code span looks like a command, and `tools/run` in prose like any two words.
    fn is_read_as_a_path(&self, text: &str) -> bool {
        let alone = match self.reference.form {
            PathForm::CodeSpan => format!("`{text}`"),
            PathForm::Prose => text.to_owned(),
            PathForm::Argument => return shape::path_in(text).is_some(),
            _ => return true,
        };
        let doc = Doc::new(&self.doc.path, self.doc.kind, alone.as_str().into());
        References::of(&doc).paths.iter().any(|reference| doc.at(&reference.written) == text)
    }

    fn written(&self) -> &str {
        self.doc.at(&self.reference.written)
    }

    fn escaped(&self, path: String) -> Option<String> {
        let is_plain = |character: char| character.is_alphanumeric() || "/.-_@+*{},".contains(character);
        match self.reference.form {
            _ if path.chars().all(is_plain) => Some(path),
            PathForm::Link => Some(utf8_percent_encode(&repo_path::to_lossy(&path), UNSAFE_IN_A_LINK).to_string()),
            PathForm::CodeSpan if path.chars().all(|it| is_plain(it) || "[]() ".contains(it)) => Some(path),
            _ => None,
        }
    }

    fn new_path(&self) -> Option<String> {
        let written = self.written();
        let is_one_of_a_set = written.contains('{');
        if is_one_of_a_set || repo_path::to_lossy(self.target) != self.target {
            return None;
        }
        let is_in_a_tree = self.reference.is_in_a_tree();
        let mut text = if is_in_a_tree { self.new_tree_entry()? } else { self.path_from_base() };
        let goes_up = text == ".." || text.starts_with("../");
        let would_be_a_command = self.reference.form == PathForm::Program && !text.contains('/');
        if written.starts_with('/') {
            text.insert(0, '/');
        } else if (written.starts_with("./") && !goes_up) || would_be_a_command {
            text.insert_str(0, "./");
        }
        let is_a_bare_directory = !text.contains(['/', '.']) && self.view.paths.snapshot.is_directory(self.target);
        let needs_a_slash = is_a_bare_directory && matches!(self.reference.form, PathForm::CodeSpan | PathForm::Prose);
        Some(if written.ends_with('/') || needs_a_slash { text + "/" } else { text })
    }

    /// A line of a tree can change its name, but not the branch that it hangs from.
    fn new_tree_entry(&self) -> Option<String> {
        let written = suffix_of(self.written());
        let above = repo_path::ancestors(&self.place.path).nth(written.split('/').count() - 1)?;
        let name = repo_path::strip_directory(self.target, above)?;
        let is_wrong_only_above = self.place.path == self.target && name == written;
        if is_wrong_only_above { None } else { Some(name.to_owned()) }
    }

    fn path_from_base(&self) -> String {
        let (written, reference) = (self.written(), self.reference);
        let is_relative = reference.form.is_relative_to_its_file()
            || written.starts_with("../")
            || written.starts_with("./")
            || reference.variable.is_some()
            || reference.after_cd.is_some();
        let path = match repo_path::strip_directory(self.target, &self.place.base) {
            _ if is_relative && !written.starts_with('/') => repo_path::relative_to(self.target, &self.place.base),
            Some("") | None => self.target.to_owned(),
            Some(below) => below.to_owned(),
        };
        if self.is_read_as_a_namesake(&path) { repo_path::relative_to(self.target, self.doc.directory()) } else { path }
    }

    /// A path in running text is read from the nearest directory above its doc that has it.
    fn is_read_as_a_namesake(&self, path: &str) -> bool {
        let is_in_text = matches!(self.reference.form, PathForm::CodeSpan | PathForm::Prose);
        let says_where_it_starts =
            self.written().starts_with('/') || self.reference.variable.is_some() || self.reference.after_cd.is_some();
        let is_a_named_directory = !repo_path::is_within(&self.doc.path, &self.place.base);
        if !is_in_text || says_where_it_starts || is_a_named_directory {
            return false;
        }
        let mut readings =
            repo_path::ancestors(&self.doc.path).filter_map(|directory| repo_path::join(directory, path));
        readings.find(|reading| self.view.paths.exists(reading)).is_some_and(|nearest| nearest != self.target)
    }

    /// A glob follows the directory that it starts with.
    fn new_glob(&self) -> Option<String> {
        let old = repo_path::strip_directory(&self.place.path, &self.place.base)?;
        if old.is_empty() {
            return None;
        }
        let rest = self.written().strip_prefix(old)?;
        Some(format!("{}{rest}", repo_path::strip_directory(self.target, &self.place.base).unwrap_or(self.target)))
    }

    /// The text of a link that only repeats its destination, as in `[docs/a.md](docs/a.md)`.
    fn link_text(&self) -> Option<Span> {
        let label = self.doc.at(&self.reference.label(self.doc)?).trim_matches('`');
        if label == self.written() { Some(span_of(label, self.doc.source())) } else { None }
    }
}
