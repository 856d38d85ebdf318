//! Putting a verdict on a path into words, with the edit that mends it.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::removal::Removal;
use super::verdict::{DeadPath, MissingPath};
use crate::audits::docs::classify;
use crate::audits::docs::references::{PathForm, shape};
use crate::audits::docs::resolver::{Reading, Resolver, suffix_of};
use crate::base::repo_path;
use crate::base::wording::nearest;
use crate::finding::{Edit, Finding, Fix, Safety, Severity};
use crate::formats::{Span, glob};
use crate::git;

const UNSAFE_IN_A_LINK: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'#').add(b'?').add(b'%').add(b'"');

impl MissingPath<'_> {
    pub fn finding(&self, resolver: &Resolver, verdict: DeadPath) -> Finding {
        let shown = self.shown();
        let finding = |message: String, label: &str| {
            Finding::new(
                self.rule,
                self.doc.location(&self.reference.subject),
                self.doc.at(&self.reference.subject),
                message,
            )
            .with_label(label)
        };
        match verdict {
            DeadPath::Gone { place, fate: Removal::Renamed { to, is_certain }, is_unique }
                if !self.is_glob() || !resolver.exists(&place.path) =>
            {
                let safety =
                    if is_certain && is_unique && self.can_follow(&place, &to) { Safety::Safe } else { Safety::Unsafe };
                let old = if self.is_glob() { &place.path } else { shown };
                finding(format!("`{old}` was renamed to `{to}`"), &format!("now `{to}`"))
                    .with_fix(self.repoint(&place, &to, safety))
                    .caused_by(place.path)
                    .caused_by(to)
            }
            DeadPath::Gone { place, .. } if self.is_glob() => {
                finding(format!("`{shown}` no longer matches any file"), "matches nothing").caused_by(place.path)
            }
            DeadPath::Gone { place, fate, .. } => {
                let when = if let Removal::Deleted { by: Some(commit) } = fate {
                    format!("in {}", git::short(commit))
                } else {
                    "by this change".to_owned()
                };
                self.with_guess(
                    finding(format!("`{shown}` no longer exists: it was removed {when}"), &format!("removed {when}")),
                    resolver,
                    &place,
                )
            }
            DeadPath::LeftBehind { target } => {
                let here = Reading { base: self.doc.directory().to_owned(), path: String::new() };
                finding(
                    format!("`{shown}` no longer leads to `{target}`, because this file moved"),
                    "relative to the old place",
                )
                .with_fix(self.repoint(&here, &target, Safety::Safe))
            }
            DeadPath::WrongCase { real } => {
                let message = format!("`{shown}` differs in letter case from the real name, `{}`", real.path);
                finding(message, "wrong letter case")
                    .with_fix(self.repoint(&real, &real.path, Safety::Safe))
                    .caused_by(real.path)
            }
            DeadPath::Unfounded { place } => {
                let problem = if self.is_glob() { "matches no file" } else { "does not exist" };
                let finding = self.with_guess(finding(format!("`{shown}` {problem}"), problem), resolver, &place);
                finding.with_severity(self.severity_without_history(resolver))
            }
        }
    }

    /// Whether putting the new name in the old one's place is sure to say what was meant.
    fn can_follow(&self, place: &Reading, target: &str) -> bool {
        // A command works only from one directory, which is a guess unless a `cd` led there.
        let led_there = |directory: &str| repo_path::ends_with(&place.base, suffix_of(directory));
        let is_run = matches!(self.reference.form, PathForm::Program | PathForm::Argument)
            && !self.reference.after_cd.as_deref().is_some_and(led_there);
        let leaves_its_directory =
            is_run && place.base != self.doc.directory() && !repo_path::is_within(target, &place.base);
        // A tree that draws both names is telling them apart.
        let name = repo_path::file_name(target);
        let tree = self.reference.block.filter(|_| matches!(self.reference.form, PathForm::TreeEntry { .. }));
        let draws_both = name != repo_path::file_name(&place.path)
            && tree.is_some_and(|block| {
                self.doc.at(&self.doc.markdown.blocks[block].span).split_whitespace().any(|word| word == name)
            });
        !leaves_its_directory && !draws_both
    }

    fn severity_without_history(&self, resolver: &Resolver) -> Severity {
        let path = &self.reference.path;
        match self.reference.form {
            // Broken as a link, but an agent that reads it from the root finds the file.
            PathForm::Link if !path.starts_with('.') && resolver.exists(suffix_of(path)) => Severity::Note,
            _ if shape::is_placeholder(path) && self.reference.form != PathForm::Scope => Severity::Note,
            _ if self.reference.form.is_relative_to_its_file() => Severity::High,
            _ => Severity::Medium,
        }
    }

    /// A tree entry is shown with the directories above it.
    fn shown(&self) -> &str {
        if matches!(self.reference.form, PathForm::TreeEntry { .. }) || self.is_one_of_a_set() {
            &self.reference.path
        } else {
            self.doc.at(&self.reference.written)
        }
    }

    fn is_glob(&self) -> bool {
        glob::has_wildcard(&self.reference.path) || (self.reference.form == PathForm::Scope && self.is_one_of_a_set())
    }

    fn is_one_of_a_set(&self) -> bool {
        self.doc.at(&self.reference.written).contains('{')
    }

    /// Adds the only file of the same name, or else a neighbour with a name much like it.
    fn with_guess(&self, finding: Finding, resolver: &Resolver, place: &Reading) -> Finding {
        let finding = finding.caused_by(&place.path);
        let (directory, name) = (repo_path::parent(&place.path), repo_path::file_name(&place.path));
        let only = |ending: &str| match resolver
            .names()
            .ending_with(ending)
            .filter(|path| !classify::is_foreign(path))
            .take(2)
            .collect::<Vec<_>>()[..]
        {
            [only] => Some(only.to_owned()),
            _ => None,
        };
        let neighbour = || {
            let names = resolver.snapshot.children(directory).into_iter().map(|(other, _)| other);
            let alike = names.filter(|other| strsim::normalized_levenshtein(name, other) >= 0.75);
            nearest(name, alike).map(|other| repo_path::child(directory, other))
        };
        let same_name =
            || only(suffix_of(&self.reference.path)).or_else(|| only(name).filter(|_| !shape::is_common(name)));
        match (!self.is_glob()).then(|| same_name().or_else(neighbour)).flatten() {
            Some(guess) => {
                Finding { message: format!("{}; the nearest real name is `{guess}`", finding.message), ..finding }
                    .with_fix(self.repoint(place, &guess, Safety::Unsafe))
            }
            None => finding.with_help("correct the reference, or remove it"),
        }
    }

    /// The edit that makes the reference lead to `target`, in the style in which it was written.
    fn repoint(&self, place: &Reading, target: &str, safety: Safety) -> Option<Fix> {
        let written = self.doc.at(&self.reference.written);
        let text = if self.is_glob() { self.reglob(place, target)? } else { self.respell(place, target)? };
        let is_plain = |character: char| character.is_alphanumeric() || "/.-_@+*{},".contains(character);
        let text = match self.reference.form {
            PathForm::Link if text.chars().all(is_plain) => text,
            PathForm::Link => utf8_percent_encode(&repo_path::to_lossy(&text), UNSAFE_IN_A_LINK).to_string(),
            PathForm::CodeSpan if text.chars().all(|character| is_plain(character) || "[]() ".contains(character)) => {
                text
            }
            _ => text.chars().all(is_plain).then_some(text)?,
        };
        let replace = |span| Edit::Replace { path: self.doc.path.clone(), span, text: text.clone() };
        let edits = self.link_text().into_iter().chain([self.reference.written.clone()]).map(replace).collect();
        let shown = if self.reference.form == PathForm::Import { format!("@{text}") } else { target.to_owned() };
        (text != written && !text.is_empty()).then(|| Fix::edits(safety, format!("point it at `{shown}`"), edits))
    }

    fn respell(&self, place: &Reading, target: &str) -> Option<String> {
        let written = self.doc.at(&self.reference.written);
        if self.is_one_of_a_set() || repo_path::to_lossy(target) != target {
            return None;
        }
        let is_relative =
            self.reference.form.is_relative_to_its_file() || written.starts_with("../") || written.starts_with("./");
        let mut text = match repo_path::strip_directory(target, &place.base) {
            // A line of a tree can change its name, but not the branch that it hangs from.
            _ if matches!(self.reference.form, PathForm::TreeEntry { root: _ }) => {
                let segments = suffix_of(written).split('/').count();
                let above = repo_path::ancestors(&place.path).nth(segments - 1)?;
                let is_right_so_far = |name: &&str| place.path != target || *name != suffix_of(written);
                repo_path::strip_directory(target, above).filter(is_right_so_far)?.to_owned()
            }
            Some(below) if written.starts_with('/') => below.to_owned(),
            _ if written.starts_with('/') => target.to_owned(),
            _ if is_relative || self.reference.variable.is_some() || self.reference.after_cd.is_some() => {
                repo_path::relative_to(target, &place.base)
            }
            Some(below) if !below.is_empty() => below.to_owned(),
            _ => target.to_owned(),
        };
        if written.starts_with('/') {
            text.insert(0, '/');
        } else if (written.starts_with("./") && text != ".." && !text.starts_with("../"))
            || (self.reference.form == PathForm::Program && !text.contains('/'))
        {
            text.insert_str(0, "./");
        }
        Some(if written.ends_with('/') { text + "/" } else { text })
    }

    /// A glob follows the directory that it starts with.
    fn reglob(&self, place: &Reading, target: &str) -> Option<String> {
        let old = repo_path::strip_directory(&place.path, &place.base).filter(|old| !old.is_empty())?;
        let rest = self.doc.at(&self.reference.written).strip_prefix(old)?;
        Some(format!("{}{rest}", repo_path::strip_directory(target, &place.base).unwrap_or(target)))
    }

    /// The text of a link that only repeats its destination, as in `[docs/a.md](docs/a.md)`.
    fn link_text(&self) -> Option<Span> {
        let written = self.doc.at(&self.reference.written);
        let text = self.doc.source()[..self.reference.written.start].strip_suffix("](")?.trim_end_matches('`');
        text.strip_suffix(written)?.trim_end_matches('`').ends_with('[').then(|| text.len() - written.len()..text.len())
    }
}
