//! Where a written path leads in one snapshot. History plays no part here.

mod globs;
mod matches;
pub mod names;
mod nearby;
mod page_links;
mod plausibility;
mod trees;

use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

pub use self::matches::{Closeness, PathMatch, PathReferent, Reading};
use self::names::PathFinder;
use self::nearby::{NamedDirectories, NearbyDirectories};
pub use self::page_links::{PageLinks, REDIRECTED, is_a_route};
use super::references::{PathForm, PathVariable, Reference, shape};
use super::sites::Sites;
use super::{Doc, classify, vocabulary};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::snapshot::{Located, PathKind, Snapshot};

pub static IGNORED: Reason = Reason::new("ignored", "git ignores it, so it may be made when needed");
static OUTSIDE: Reason = Reason::new("outside-the-repository", "it leads out of the repository");
static EMPTY_FOLDER: Reason =
    Reason::new("may-be-empty", "work items pass through such a folder, and git forgets it while it is empty");

pub struct Resolver<'a> {
    pub snapshot: &'a Snapshot,
    names: PathFinder<'a>,
    sites: OnceLock<Sites<'a>>,
}

impl<'a> Resolver<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, names: PathFinder::new(snapshot), sites: OnceLock::new() }
    }

    pub fn sites(&self) -> &Sites<'a> {
        self.sites.get_or_init(|| Sites::of(self.snapshot))
    }

    pub fn names(&self) -> &PathFinder<'a> {
        &self.names
    }

    /// What each reference matches, were the doc at `doc_path`. Earlier ones may name the directory of later ones.
    pub fn match_all(&self, doc: &Doc, doc_path: &str, references: &[Reference]) -> Vec<PathMatch> {
        let mut directories = NamedDirectories::default();
        let mut matches: Vec<PathMatch> = Vec::with_capacity(references.len());
        while let Some(reference) = references.get(matches.len()) {
            let nearby = directories.around(doc, reference);
            if reference.is_in_a_tree() {
                let rest = &references[matches.len()..];
                let tree = &rest[..rest.iter().take_while(|entry| entry.form == reference.form).count()];
                matches.extend(self.match_tree(doc, doc_path, tree, &nearby));
                continue;
            }
            let found = self.match_one(doc, doc_path, reference, &nearby);
            if matches!(reference.form, PathForm::CodeSpan | PathForm::Prose)
                && let Some(PathReferent { reading, closeness }) = found.referent()
                && closeness.is_unambiguous()
                && self.snapshot.is_directory(&reading.path)
            {
                directories.add(doc, reference, &reading.path);
            }
            matches.push(found);
        }
        plausibility::infer_from_siblings(doc, references, &mut matches);
        matches
    }

    /// As the forge reads it. A link means the same whatever stands around it.
    fn match_link_as_a_path(&self, doc: &Doc, doc_path: &str, link: &Reference) -> PathMatch {
        self.match_one(doc, doc_path, link, &NearbyDirectories::default())
    }

    fn match_one(&self, doc: &Doc, doc_path: &str, reference: &Reference, nearby: &NearbyDirectories) -> PathMatch {
        if reference.path.is_empty() {
            return PathMatch::Exact(Reading { base: String::new(), path: doc_path.to_owned() });
        }
        let bases = self.bases(doc_path, reference, nearby);
        let tried: Vec<_> = bases.iter().filter_map(|base| Reading::new(base, &reference.path)).collect();
        if reference.is_glob() {
            return self.match_glob(reference, tried);
        }
        if let Some(position) = tried.iter().position(|reading| self.exists(&reading.path)) {
            return self.found_after(&tried[..position], tried[position].clone(), reference);
        }
        let Some(PathReferent { reading, closeness }) = self.near_match(doc_path, reference, &tried) else {
            let is_claim = self.reads_as_claim(doc, reference, &tried, nearby);
            return self.not_found(tried, is_claim);
        };
        let is_a_file = shape::has_known_extension(suffix_of(&reference.path));
        let outside_of = match nearby.owner() {
            Some(owner) if is_a_file && !repo_path::is_within(&reading.path, owner) => Some(owner.to_owned()),
            _ => None,
        };
        PathMatch::Approximate { reading, closeness, tried, outside_of }
    }

    /// In a package that has a `src`, `src/config.ts` may have meant the package's own and not the root's.
    fn found_after(&self, passed_over: &[Reading], reading: Reading, reference: &Reference) -> PathMatch {
        let is_plain =
            matches!(reference.form, PathForm::CodeSpan | PathForm::Prose) && !reference.path.starts_with(['.', '/']);
        if !is_plain || shape::is_bare(&reference.path) {
            return PathMatch::Exact(reading);
        }
        let has_its_directory = |nearer: &&Reading| self.snapshot.is_directory(repo_path::parent(&nearer.path));
        let tried: Vec<_> = passed_over.iter().filter(has_its_directory).cloned().collect();
        if tried.is_empty() {
            return PathMatch::Exact(reading);
        }
        PathMatch::Approximate { reading, closeness: Closeness::FartherUp, tried, outside_of: None }
    }

    fn not_found(&self, tried: Vec<Reading>, is_claim: bool) -> PathMatch {
        let other_case = tried.iter().find_map(|reading| Some((reading, self.with_real_case(&reading.path)?)));
        // macOS may store an accent apart from its letter, and takes both spellings for one.
        if let Some((reading, real)) = &other_case
            && real.nfc().eq(reading.path.nfc())
        {
            return PathMatch::Exact(reading.leading_to(real.clone()));
        }
        if tried.is_empty() {
            return PathMatch::Unknown(&OUTSIDE);
        }
        if tried.iter().any(|reading| self.may_be_an_empty_folder(reading)) {
            return PathMatch::Unknown(&EMPTY_FOLDER);
        }
        if self.could_be_ignored(&tried) {
            return PathMatch::Unknown(&IGNORED);
        }
        PathMatch::Missing { other_case: other_case.map(|(reading, real)| reading.leading_to(real)), tried, is_claim }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.snapshot.locate(path) != Located::Missing || self.snapshot.is_link(path)
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        let kind = if shape::has_known_extension(path) { PathKind::File } else { PathKind::Directory };
        self.snapshot.is_ignored(path, kind) || path.split('/').any(|name| matches!(name, ".git" | "node_modules"))
    }

    /// Such as `plans/active/`.
    fn may_be_an_empty_folder(&self, reading: &Reading) -> bool {
        let parent = repo_path::parent(&reading.path);
        let names_its_parent = parent.len() > reading.base.len();
        names_its_parent
            && !repo_path::file_name(&reading.path).contains('.')
            && classify::holds_work_items(parent)
            && self.snapshot.is_directory(parent)
    }

    fn could_be_ignored(&self, tried: &[Reading]) -> bool {
        // Under a rule such as `.claude/*` any name is ignored, which says nothing about this one.
        let ignores_any_name =
            |base: &str| !base.is_empty() && tried.len() > 1 && self.is_ignored(&repo_path::child(base, "any-name"));
        if tried.iter().any(|reading| self.is_ignored(&reading.path) && !ignores_any_name(&reading.base)) {
            return true;
        }
        // `src/out.js` may be ignored in some package that has a `src`.
        let Some(widest) = tried.last() else { return false };
        let is_tied_to_one_directory = tried.len() == 1 && !widest.base.is_empty();
        if is_tied_to_one_directory {
            return false;
        }
        let written = repo_path::strip_directory(&widest.path, &widest.base).unwrap_or_default();
        let Some((directory, name)) = written.rsplit_once('/') else { return false };
        let mut namesakes = self.names().ending_with(directory).take(16);
        namesakes.any(|real| !ignores_any_name(real) && self.is_ignored(&repo_path::child(real, name)))
    }

    /// The directories that a reference may be read from, the likeliest first.
    fn bases(&self, doc_path: &str, reference: &Reference, nearby: &NearbyDirectories) -> Vec<String> {
        let mut bases = match reference.variable {
            Some(PathVariable::ProjectDirectory) => vec![String::new()],
            Some(PathVariable::CursorProject) => {
                let holds_cursor = |above: &&str| self.snapshot.contains(&repo_path::child(above, ".cursor"));
                vec![repo_path::ancestors(doc_path).find(holds_cursor).unwrap_or_default().to_owned()]
            }
            Some(PathVariable::SkillDirectory) => {
                Vec::from_iter(classify::skill_directory(self.snapshot, doc_path).map(str::to_owned))
            }
            Some(PathVariable::PluginRoot) => {
                Vec::from_iter(classify::plugin_directory(self.snapshot, doc_path).map(str::to_owned))
            }
            None if !reference.form.is_relative_to_its_file() => {
                nearby.named.iter().cloned().chain(repo_path::ancestors(doc_path).map(str::to_owned)).collect()
            }
            None if reference.path.starts_with('/') => vec![String::new()],
            None => vec![repo_path::parent(doc_path).to_owned()],
        };
        if let Some(directory) = &reference.after_cd {
            let entered = bases.iter().filter_map(|base| repo_path::join(base, directory));
            let entered: Vec<_> = entered.filter(|path| self.snapshot.is_directory(path)).collect();
            bases.splice(0..0, entered);
        }
        bases
    }

    fn near_match(&self, doc_path: &str, reference: &Reference, tried: &[Reading]) -> Option<PathReferent> {
        // Only in a link can `setup/` be the page `setup.md`.
        let is_a_directory = reference.path.ends_with('/') && reference.form != PathForm::Link;
        if !is_a_directory && let Some(reading) = tried.iter().find_map(|reading| self.with_implied_extension(reading))
        {
            return Some(PathReferent { reading, closeness: Closeness::WithoutExtension });
        }
        // A link that starts with a slash may start at a website's root, which could be any directory.
        if reference.form.is_relative_to_its_file() && !reference.path.starts_with('/') {
            return None;
        }
        let found = self.by_suffix(suffix_of(&reference.path), doc_path)?;
        if is_a_directory && found.closeness == Closeness::WithoutExtension { None } else { Some(found) }
    }

    fn with_implied_extension(&self, reading: &Reading) -> Option<Reading> {
        let (stem, extensions): (_, &[&str]) = match reading.path.strip_suffix(".html") {
            // A site's `.html` is made from Markdown.
            Some(stem) => (stem, &["md", "mdx"]),
            None if shape::has_known_extension(&reading.path) => return None,
            None => (reading.path.as_str(), vocabulary::IMPLIED_EXTENSIONS.0),
        };
        let start = format!("{stem}.");
        if !self.snapshot.has_path_starting(&start) {
            return None;
        }
        let mut paths = extensions.iter().map(|extension| format!("{start}{extension}"));
        Some(reading.leading_to(paths.find(|path| self.snapshot.entry(path).is_some())?))
    }

    /// Of the paths that end like this, the one nearest to the doc.
    fn by_suffix(&self, suffix: &str, doc_path: &str) -> Option<PathReferent> {
        let mut spellings = vec![suffix.to_owned()];
        if !shape::has_known_extension(suffix) && suffix.contains('/') {
            spellings.extend(vocabulary::IMPLIED_EXTENSIONS.iter().map(|extension| format!("{suffix}.{extension}")));
        }
        let shared_start = |path: &&&str| path.bytes().zip(doc_path.bytes()).take_while(|(a, b)| a == b).count();
        spellings.iter().find_map(|spelling| {
            let paths: Vec<_> = self.names().ending_with(spelling).take(64).collect();
            let reading = Reading::of_suffix(paths.iter().max_by_key(shared_start)?, spelling);
            let is_in_own_folder = |path: &&&str| repo_path::is_within(path, repo_path::parent(doc_path));
            let is_the_only_one = paths.len() == 1 || paths.iter().filter(is_in_own_folder).count() == 1;
            let closeness = match is_the_only_one {
                _ if spelling != suffix => Closeness::WithoutExtension,
                true => Closeness::OnlyEnding,
                false => Closeness::OneOfSeveral,
            };
            Some(PathReferent { reading, closeness })
        })
    }

    /// The real path that matches, segment by segment, when letter case and accents' form are ignored.
    fn with_real_case(&self, path: &str) -> Option<String> {
        let existing = repo_path::ancestors(path).find(|directory| self.snapshot.is_directory(directory))?;
        let folded = |name: &str| name.nfc().flat_map(char::to_lowercase).collect::<String>();
        let mut real = existing.to_owned();
        for wanted in repo_path::strip_directory(path, existing)?.split('/') {
            let is_same = |name: &str| {
                if name.is_ascii() { name.eq_ignore_ascii_case(wanted) } else { folded(name) == folded(wanted) }
            };
            let (name, _) = self.snapshot.children(&real).into_iter().find(|(name, _)| is_same(name))?;
            real = repo_path::child(&real, name);
        }
        Some(real)
    }
}

/// A path without its leading `./`, `../` or `/`, or its trailing `/`.
pub fn suffix_of(path: &str) -> &str {
    let mut rest = path.trim_matches('/');
    while let Some(after) = rest.strip_prefix("./").or_else(|| rest.strip_prefix("../")) {
        rest = after;
    }
    rest
}
