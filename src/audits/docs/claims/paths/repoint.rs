//! The edit that makes a reference lead to another path, in the style in which it was written.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::audits::docs::Doc;
use crate::audits::docs::references::{PathForm, Reference};
use crate::audits::docs::resolver::{PathReferent, Reading, suffix_of};
use crate::base::repo_path;
use crate::finding::{Edit, Fix, Safety};
use crate::formats::Span;

const UNSAFE_IN_A_LINK: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'#').add(b'?').add(b'%').add(b'"');

pub struct Repointing<'r> {
    pub doc: &'r Doc,
    pub reference: &'r Reference,
    /// The directory that it is read from, and the path that it is to stop naming.
    pub place: &'r Reading,
    pub target: &'r str,
}

impl Repointing<'_> {
    /// `None` where the new path cannot be written in this form.
    pub fn fix(&self, safety: Safety) -> Option<Fix> {
        let path = if self.reference.is_glob() { self.new_glob()? } else { self.new_path()? };
        let text = self.escaped(path)?;
        if text.is_empty() || text == self.written() {
            return None;
        }
        let replace = |span| Edit::Replace { path: self.doc.path.clone(), span, text: text.clone() };
        let edits = self.link_text().into_iter().chain([self.reference.written.clone()]).map(replace).collect();
        let shown = if self.reference.form == PathForm::Import { format!("@{text}") } else { self.target.to_owned() };
        let referent = PathReferent::exactly(self.place.leading_to(self.target.to_owned()));
        Some(Fix::edits(safety, format!("point it at `{shown}`"), edits).leading_to(&referent))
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
        let is_in_a_tree = matches!(self.reference.form, PathForm::TreeEntry { .. });
        let mut text = if is_in_a_tree { self.new_tree_entry()? } else { self.path_from_base() };
        let goes_up = text == ".." || text.starts_with("../");
        let would_be_a_command = self.reference.form == PathForm::Program && !text.contains('/');
        if written.starts_with('/') {
            text.insert(0, '/');
        } else if (written.starts_with("./") && !goes_up) || would_be_a_command {
            text.insert_str(0, "./");
        }
        Some(if written.ends_with('/') { text + "/" } else { text })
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
        match repo_path::strip_directory(self.target, &self.place.base) {
            _ if is_relative && !written.starts_with('/') => repo_path::relative_to(self.target, &self.place.base),
            Some("") | None => self.target.to_owned(),
            Some(below) => below.to_owned(),
        }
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
        let written = self.written();
        let up_to_text_end =
            self.doc.source()[..self.reference.written.start].strip_suffix("](")?.trim_end_matches('`');
        let before_text = up_to_text_end.strip_suffix(written)?;
        if before_text.trim_end_matches('`').ends_with('[') {
            Some(before_text.len()..up_to_text_end.len())
        } else {
            None
        }
    }
}
