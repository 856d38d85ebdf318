//! The finding for an entry that has lost its last match, and the edit that follows a rename.

use super::DEAD_PATTERN;
use super::dialect::{PathDialect, PathPattern};
use super::entry::{ConfigEntry, matches_in};
use super::loss::{Loss, LossTime};
use crate::audits::docs::{Fate, PathFates, Successor, sites};
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::finding::{Finding, Fix, Location, Safety, Severity};
use crate::formats::Span;
use crate::formats::languages::manifest_names;
use crate::git;

pub struct DeadEntry<'d, 'a> {
    pub cx: &'d Context<'a>,
    pub entry: &'d ConfigEntry,
    /// All the entries of its kind of file.
    pub others: &'d [ConfigEntry],
    pub loss: Loss<'a>,
    pub text: Text,
}

impl DeadEntry<'_, '_> {
    pub fn finding(&self, renames: &PathFates) -> Finding {
        let ConfigEntry { rule, file, written, pattern, .. } = self.entry;
        let last_match = self.loss.files.first().map_or("", String::as_str);
        let named = pattern.named_path_in(last_match).filter(|path| !self.cx.snapshot.contains(path));
        let gone = named.unwrap_or(last_match);
        let (fate, when) = match self.loss.when {
            LossTime::Since(base) => (renames.since(base, gone), "by this change".to_owned()),
            LossTime::In(commit) => (renames.starting_with(commit, gone), format!("in {}", git::short(commit.id))),
        };
        let location = Location::span(file, &self.text, self.written_span().unwrap_or(self.entry.span.clone()));
        let finding = |what: String| {
            let message = format!("`{written}` no longer matches anything: `{gone}` was {what} {when}");
            Finding::new(rule, location, written, message).caused_by(gone)
        };
        let is_a_pattern = **rule == DEAD_PATTERN;
        let Fate::Renamed { to, .. } = fate else {
            let severity = match named {
                None if is_a_pattern => Severity::Low,
                _ if is_a_pattern => Severity::Medium,
                _ => rule.severity,
            };
            return finding("removed".to_owned())
                .with_label("matches nothing")
                .with_severity(severity)
                .with_help("remove it, or correct it");
        };
        let finding =
            finding(format!("renamed to `{}`", to.path)).with_label(format!("now `{}`", to.path)).caused_by(&to.path);
        if self.is_covered(&to.path) {
            let severity = if is_a_pattern { Severity::Medium } else { rule.severity };
            return finding.with_severity(severity).with_help("remove it, since another entry covers the new place");
        }
        let is_in_doubt = named.is_none() || !to.is_certain;
        let fix = named.and_then(|old| self.fix(old, &to));
        finding.with_fix(fix).with_severity(if is_a_pattern && is_in_doubt { Severity::Medium } else { rule.severity })
    }

    /// Whether another entry of its list takes in all that is at the new place.
    fn is_covered(&self, new_path: &str) -> bool {
        let is_negated = |entry: &ConfigEntry| entry.written.starts_with('!');
        let is_a_fellow = |other: &&ConfigEntry| {
            (&other.file, &other.list, is_negated(other))
                == (&self.entry.file, &self.entry.list, is_negated(self.entry))
        };
        let fellows: Vec<_> = self.others.iter().filter(is_a_fellow).collect();
        if matches!(
            self.entry.pattern.dialect(),
            PathDialect::Page | PathDialect::Plain | PathDialect::ShellDirectories
        ) {
            return fellows.iter().any(|other| {
                other.pattern.matches(new_path) && other.pattern.named_path_in(new_path) == Some(new_path)
            });
        }
        let below = self.cx.snapshot.files_below(new_path).map(|(path, _)| path);
        let mut files = below.chain(self.cx.snapshot.entry(new_path).map(|_| new_path));
        files.all(|file| fellows.iter().any(|other| other.pattern.matches(file)))
    }

    /// `None` if the file spells it with escapes, or takes it from an alias.
    fn written_span(&self) -> Option<Span> {
        let ConfigEntry { span, written, .. } = self.entry;
        let start = span.start + self.text.as_str().get(span.clone())?.find(written.as_str())?;
        Some(start..start + written.len())
    }

    /// It is offered only if the new text matches at the new place, and is safe only if it matches nowhere else.
    fn fix(&self, old: &str, successor: &Successor) -> Option<Fix> {
        let (pattern, new) = (&self.entry.pattern, successor.path.as_str());
        let is_plain = |character: char| character.is_alphanumeric() || "/._-".contains(character);
        if !new.chars().all(is_plain) {
            return None;
        }
        let text =
            if pattern.dialect() == PathDialect::Page { self.new_page(old, new)? } else { self.new_pattern(old, new)? };
        let new_pattern = PathPattern::new(pattern.dialect(), pattern.base(), &text)?;
        let matches: Vec<_> = matches_in(&new_pattern, self.cx.snapshot).collect();
        if !matches.iter().any(|file| repo_path::is_within(file, new)) {
            return None;
        }
        let is_exact =
            pattern.dialect() == PathDialect::Page || matches.iter().all(|file| repo_path::is_within(file, new));
        let span = self.written_span()?;
        // A key or a value without quotes may not be able to hold the new text.
        let needs_quotes =
            span == self.entry.span && pattern.dialect() == PathDialect::Page && !self.entry.file.contains(".y");
        let text = if needs_quotes { format!("\"{text}\"") } else { text };
        let is_sure = successor.is_certain && is_exact && !self.may_have_another_name(new);
        let safety = if is_sure && !self.has_lost_its_manifest(old, new) { Safety::Safe } else { Safety::Unsafe };
        Some(Fix::replace(safety, format!("make it `{text}`"), &self.entry.file, span, text))
    }

    /// A site may know a page by its front matter, or by its path in lower case.
    fn may_have_another_name(&self, page: &str) -> bool {
        if self.entry.pattern.dialect() != PathDialect::Page || sites::is_a_page(&self.entry.written) {
            return false;
        }
        let below = repo_path::strip_directory(page, self.entry.pattern.base()).unwrap_or(page);
        let declares_one = |text: Text| !sites::route_declarations(text.as_str()).is_empty();
        below.contains(char::is_uppercase)
            || (sites::is_a_page(page) && self.cx.snapshot.text(page).is_ok_and(declares_one))
    }

    /// A tool that is pointed at a project's folder needs its manifest, which may have moved on alone since.
    fn has_lost_its_manifest(&self, old: &str, new: &str) -> bool {
        let past = self.cx.past;
        let LossTime::In(removal) = self.loss.when else { return false };
        let Some(before) = past.first_parent(removal.id) else { return false };
        manifest_names().any(|name| {
            past.had_path(before, &repo_path::child(old, name))
                && !self.cx.snapshot.contains(&repo_path::child(new, name))
        })
    }

    fn new_pattern(&self, old: &str, new: &str) -> Option<String> {
        let ConfigEntry { written, pattern, .. } = self.entry;
        let (before, after) = written.split_once(pattern.fixed())?;
        let stays_beside = repo_path::parent(old) == repo_path::parent(new);
        let path = match repo_path::strip_directory(new, old.strip_suffix(pattern.fixed())?.trim_end_matches('/')) {
            _ if pattern.is_anchored() => new.to_owned(),
            Some(below) if stays_beside => below.to_owned(),
            Some(_) | None => format!("/{new}"),
        };
        Some(format!("{before}{path}{after}"))
    }

    /// It leaves off what the old entry left off.
    fn new_page(&self, old: &str, new: &str) -> Option<String> {
        let ConfigEntry { written, pattern, file, .. } = self.entry;
        let (written, fragment) = written.split_at(written.find('#').unwrap_or(written.len()));
        let mut page = repo_path::strip_directory(new, pattern.base())?;
        // A folder's own list can name only what is directly in it.
        if repo_path::parent(file) == pattern.base() && file.contains("meta.") && page.contains('/') {
            return None;
        }
        let mut ending = if written.ends_with(".html") { ".html" } else { "" };
        if sites::is_a_page(old) && pattern.fixed() != old {
            page = sites::without_extension(page);
            let left_off_its_index = sites::is_an_index(old) && !sites::is_an_index(pattern.fixed());
            if sites::is_an_index(new) && (left_off_its_index || written.starts_with('/')) {
                page = repo_path::parent(page);
                ending = if written.starts_with('/') || written.ends_with('/') { "/" } else { "" };
            }
        } else if written.ends_with('/') {
            ending = "/";
        }
        let left_off_numbers = !old.starts_with(pattern.fixed().trim_end_matches(".html"));
        let strips_numbers =
            left_off_numbers || (sites::is_a_page(old) && repo_path::file_name(file).starts_with("sidebars."));
        let page = if strips_numbers { sites::without_number_prefixes(page) } else { page.to_owned() };
        let start = &written[..written.len() - written.trim_start_matches("./").trim_start_matches('/').len()];
        Some(format!("{start}{page}{ending}{fragment}"))
    }
}
