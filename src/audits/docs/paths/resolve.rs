//! Where a reference leads in one snapshot. History plays no part here.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::names::Names;
use crate::audits::docs::Doc;
use crate::audits::docs::references::{Form, Origin, Reference, shape};
use crate::formats::glob::{self, Glob};
use crate::formats::markdown::BlockKind;
use crate::git::{Located, Snapshot};
use crate::repo_path;

/// Words that open a line giving its section's directory, as in "**Owner**: `services/mail/`".
const DIRECTORY_LABELS: [&str; 6] = ["owner", "root", "location", "directory", "path", "located"];

/// One reading of a reference.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    /// The directory that it is read from.
    pub base: String,
    pub path: String,
}

impl Place {
    pub fn new(base: &str, written: &str) -> Option<Self> {
        Some(Self { base: base.to_owned(), path: repo_path::join(base, written)? })
    }

    /// The reading of `ending` that leads to `path`.
    pub fn implied(path: &str, ending: &str) -> Self {
        Self {
            base: path.strip_suffix(ending).unwrap_or_default().trim_end_matches('/').to_owned(),
            path: path.to_owned(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Standing {
    Exact(Place),
    /// It is the end of a real path, or one without its extension.
    Loose {
        place: Place,
        is_unique: bool,
    },
    /// Ignored by git, or outside the repository.
    Unknowable,
    Missing {
        /// Where it was looked for, the likeliest first.
        places: Vec<Place>,
        /// The real path that differs from it only by letter case.
        other_case: Option<Place>,
        /// Whether its setting makes it a claim about this repository, even if it never resolved.
        is_claim: bool,
    },
}

impl Standing {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Exact(place) | Self::Loose { place, .. } => Some(place),
            Self::Unknowable | Self::Missing { .. } => None,
        }
    }
}

pub struct Resolver<'a> {
    pub snapshot: &'a Snapshot,
    names: OnceLock<Names<'a>>,
}

/// The directories that a reference may be relative to.
#[derive(Default)]
pub(super) struct Setting {
    /// Those that the text around it names, nearest first.
    pub named: Vec<String>,
    /// Whether the first of them is the directory that the whole section is about.
    pub is_owned: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, names: OnceLock::new() }
    }

    pub fn names(&self) -> &Names<'a> {
        self.names.get_or_init(|| Names::new(self.snapshot.files_below("").map(|(path, _)| path)))
    }

    /// The standing of each reference, were the doc at `doc_path`.
    pub fn standings(&self, doc: &Doc, doc_path: &str, references: &[Reference]) -> Vec<Standing> {
        let mut directories = NamedDirectories::default();
        let mut standings: Vec<Standing> = Vec::with_capacity(references.len());
        while let Some(reference) = references.get(standings.len()) {
            let setting = directories.around(doc, reference);
            if matches!(reference.form, Form::TreeEntry { .. }) {
                let rest = &references[standings.len()..];
                let tree = &rest[..rest.iter().take_while(|entry| entry.form == reference.form).count()];
                standings.extend(self.tree_standings(doc, doc_path, tree, &setting));
                continue;
            }
            let standing = self.standing(doc, doc_path, reference, &setting);
            if let Standing::Exact(place) | Standing::Loose { place, is_unique: true } = &standing
                && matches!(reference.form, Form::CodeSpan | Form::Prose)
                && self.snapshot.is_directory(&place.path)
            {
                directories.add(doc, reference, &place.path);
            }
            standings.push(standing);
        }
        infer_from_lists(doc, references, &mut standings);
        standings
    }

    pub(super) fn standing(&self, doc: &Doc, doc_path: &str, reference: &Reference, setting: &Setting) -> Standing {
        if reference.path.is_empty() {
            return Standing::Exact(Place { base: String::new(), path: doc_path.to_owned() });
        }
        let places: Vec<_> = self
            .bases(doc_path, reference, setting)
            .iter()
            .filter_map(|base| Place::new(base, &reference.path))
            .collect();
        if reference.form == Form::Scope || glob::has_wildcard(&reference.path) {
            return self.glob_standing(reference, places);
        }
        if let Some(place) = places.iter().find(|place| self.exists(&place.path)) {
            return Standing::Exact(place.clone());
        }
        let is_strict = reference.form.is_relative_to_its_file();
        let ending = ending(&reference.path);
        let loose = self
            .with_implied_extension(&places)
            .or_else(|| self.by_ending(ending, doc_path).filter(|_| !is_strict || reference.path.starts_with('/')));
        loose.unwrap_or_else(|| {
            let is_claim = self.reads_as_claim(doc, reference, &places, setting);
            self.missing(places, is_claim)
        })
    }

    pub(super) fn missing(&self, places: Vec<Place>, is_claim: bool) -> Standing {
        let other_case = places.iter().find_map(|place| Some((place, self.with_real_case(&place.path)?)));
        match other_case {
            // macOS may store an accent apart from its letter, and takes both spellings for one.
            Some((place, real)) if real.nfc().eq(place.path.nfc()) => {
                Standing::Exact(Place { path: real, ..place.clone() })
            }
            _ if places.is_empty() || places.iter().any(|place| self.is_ignored(&place.path)) => Standing::Unknowable,
            _ => Standing::Missing {
                other_case: other_case.map(|(place, path)| Place { path, ..place.clone() }),
                places,
                is_claim,
            },
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.snapshot.entry(path).is_some() || self.snapshot.locate(path) != Located::Missing
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.snapshot.is_ignored(path, !shape::has_known_extension(path))
            || path.split('/').any(|name| matches!(name, ".git" | "node_modules"))
    }

    pub(super) fn bases(&self, doc_path: &str, reference: &Reference, setting: &Setting) -> Vec<String> {
        let home = repo_path::parent(doc_path);
        let is_rooted = reference.path.starts_with('/');
        let mut bases = match reference.origin {
            Some(Origin::ProjectDirectory) => vec![String::new()],
            Some(Origin::SkillDirectory) => {
                let holds_skill =
                    |directory: &&str| self.snapshot.entry(&repo_path::child(directory, "SKILL.md")).is_some();
                repo_path::ancestors(doc_path).find(holds_skill).map(str::to_owned).into_iter().collect()
            }
            None if reference.form.is_relative_to_its_file() => vec![if is_rooted { "" } else { home }.to_owned()],
            None => setting.named.iter().cloned().chain(repo_path::ancestors(doc_path).map(str::to_owned)).collect(),
        };
        if let Some(directory) = &reference.after_cd {
            let entered: Vec<_> = bases
                .iter()
                .filter_map(|base| repo_path::join(base, directory))
                .filter(|path| self.snapshot.is_directory(path))
                .collect();
            bases.splice(0..0, entered);
        }
        bases
    }

    fn with_implied_extension(&self, places: &[Place]) -> Option<Standing> {
        let with_extension = |place: &Place| {
            // TypeScript is imported as `.js`, and a site's `.html` is made from Markdown.
            let stem = place.path.strip_suffix(".js").or_else(|| place.path.strip_suffix(".html"));
            let extensions: &[&str] = match stem {
                Some(_) if place.path.ends_with(".html") => &["md", "mdx"],
                None if !shape::has_known_extension(&place.path) => &shape::IMPLIED_EXTENSIONS,
                _ => &[],
            };
            let mut paths = extensions.iter().map(|extension| format!("{}.{extension}", stem.unwrap_or(&place.path)));
            Some(Place { path: paths.find(|path| self.snapshot.entry(path).is_some())?, ..place.clone() })
        };
        places.iter().find_map(with_extension).map(|place| Standing::Loose { place, is_unique: false })
    }

    /// Of several matches, the one nearest to the doc stands for all.
    pub(super) fn by_ending(&self, ending: &str, doc_path: &str) -> Option<Standing> {
        let mut endings = vec![ending.to_owned()];
        if !shape::has_known_extension(ending) && ending.contains('/') {
            endings.extend(shape::IMPLIED_EXTENSIONS.map(|extension| format!("{ending}.{extension}")));
        }
        endings.iter().find_map(|spelling| {
            let matches: Vec<_> = self.names().ending_with(spelling).take(64).collect();
            let nearest = matches
                .iter()
                .max_by_key(|path| path.bytes().zip(doc_path.bytes()).take_while(|(a, b)| a == b).count())?;
            Some(Standing::Loose {
                place: Place::implied(nearest, spelling),
                is_unique: matches.len() == 1 && spelling == ending,
            })
        })
    }

    fn glob_standing(&self, reference: &Reference, places: Vec<Place>) -> Standing {
        let first_match = |pattern: &str| {
            let Some(glob) = Glob::new(pattern) else { return Some(String::new()) };
            if self.snapshot.locate(glob.prefix()) != Located::Directory(glob.prefix().to_owned()) {
                return self.exists(glob.prefix()).then(|| glob.prefix().to_owned());
            }
            let matches = |path: &str| {
                repo_path::with_ancestors(path)
                    .take_while(|path| path.len() >= glob.prefix().len())
                    .any(|path| glob.matches(path))
            };
            self.snapshot.files_below(glob.prefix()).any(|(path, _)| matches(path)).then(|| glob.prefix().to_owned())
        };
        if let Some(place) =
            places.iter().find_map(|place| Some(Place { path: first_match(&place.path)?, ..place.clone() }))
        {
            return Standing::Exact(place);
        }
        // Claude Code reads `*.md` as the root only; Cursor and Copilot look at any depth.
        let pattern = ending(&reference.path);
        let fixed_start = pattern.split('/').next().filter(|first| !first.contains(['*', '?', '{', '[']));
        let deeper = match fixed_start {
            _ if reference.form == Form::Scope
                && (pattern.contains('/') || places.iter().any(|place| place.base.ends_with(".claude/rules"))) =>
            {
                None
            }
            Some(first) => self
                .names()
                .ending_with(first)
                .take(64)
                .find_map(|directory| first_match(&repo_path::child(repo_path::parent(directory), pattern))),
            None => first_match(&format!("**/{pattern}")),
        };
        if let Some(path) = deeper {
            return Standing::Loose { place: Place { base: String::new(), path }, is_unique: false };
        }
        let names_a_real_directory = |place: &Place| {
            Glob::new(&place.path)
                .is_some_and(|glob| glob.prefix().contains('/') && self.snapshot.is_directory(glob.prefix()))
        };
        let is_claim = reference.form == Form::Scope
            || (reference.form == Form::CodeSpan
                && shape::has_known_extension(pattern)
                && places.iter().any(names_a_real_directory));
        self.missing(places, is_claim)
    }

    /// The real path that matches, segment by segment, when letter case and accents' form are ignored.
    fn with_real_case(&self, path: &str) -> Option<String> {
        let existing = repo_path::ancestors(path).find(|directory| self.snapshot.is_directory(directory))?;
        let folded = |name: &str| name.nfc().flat_map(char::to_lowercase).collect::<String>();
        repo_path::strip_directory(path, existing)?.split('/').try_fold(existing.to_owned(), |directory, wanted| {
            let is_same = |name: &str| {
                if name.is_ascii() { name.eq_ignore_ascii_case(wanted) } else { folded(name) == folded(wanted) }
            };
            self.snapshot
                .children(&directory)
                .into_iter()
                .find(|(name, _)| is_same(name))
                .map(|(name, _)| repo_path::child(&directory, name))
        })
    }

    fn reads_as_claim(&self, doc: &Doc, reference: &Reference, places: &[Place], setting: &Setting) -> bool {
        let path = reference.path.as_str();
        let first = ending(path).split('/').next().unwrap_or_default();
        let starts_in_a_real_directory = |place: &Place| {
            !shape::is_bare(ending(path)) && self.snapshot.is_directory(&repo_path::child(&place.base, first))
        };
        let has_real_parent = |place: &Place| {
            !repo_path::parent(&place.path).is_empty() && self.snapshot.is_directory(repo_path::parent(&place.path))
        };
        let is_rooted = reference.origin.is_some() || places.iter().any(starts_in_a_real_directory);
        let is_script = repo_path::extension(path) == Some("sh");
        match reference.form {
            Form::Link if path.starts_with('/') => {
                shape::has_known_extension(path) && (is_rooted || path.ends_with(".md"))
            }
            Form::Link => shape::is_unmistakable(path) || (is_rooted && places.iter().any(has_real_parent)),
            Form::Import => shape::has_known_extension(path) && (!shape::is_bare(path) || path.ends_with(".md")),
            _ if shape::is_made_up(path) || !shape::is_unmistakable(path) => false,
            Form::Program => is_rooted || (is_script && reference.after_cd.is_none()),
            // An argument that names a file is more often an example than not.
            Form::Argument => is_rooted && (is_script || path.ends_with('/') || reference.after_cd.is_some()),
            _ if is_rooted => true,
            Form::CodeSpan if setting.is_owned => {
                shape::has_known_extension(path) && !shape::is_common(path) && !path.contains('/')
            }
            _ => path.ends_with(".md") && !shape::is_common(path) && is_pointed_to(doc, reference),
        }
    }
}

/// A path without its leading `./`, `../` or `/`, or its trailing `/`.
pub fn ending(path: &str) -> &str {
    let mut rest = path.trim_matches('/');
    while let Some(after) = rest.strip_prefix("./").or_else(|| rest.strip_prefix("../")) {
        rest = after;
    }
    rest
}

/// As in "see QUICKSTART.md".
fn is_pointed_to(doc: &Doc, reference: &Reference) -> bool {
    let before = &doc.source()[..reference.subject.start];
    let mut words = before
        .rsplit([' ', '`', '*', '('])
        .filter(|word| !word.is_empty() && !word.contains('.') && *word != "and")
        .take(1);
    words.any(|word| word.eq_ignore_ascii_case("see"))
}

/// In a list whose items mostly open with a real path, an item that opens with a missing one is a claim.
fn infer_from_lists(doc: &Doc, references: &[Reference], standings: &mut [Standing]) {
    let mut lists = FxHashMap::<_, Vec<usize>>::default();
    for (index, reference) in
        references.iter().enumerate().filter(|(_, reference)| matches!(reference.form, Form::CodeSpan | Form::Prose))
    {
        let Some(block) = reference.block.map(|block| &doc.markdown.blocks[block]) else { continue };
        if block.kind == BlockKind::Item
            && block.inlines.first().is_some_and(|first| first.span.start == reference.subject.start)
        {
            lists.entry((block.heading, block.lead_in)).or_default().push(index);
        }
    }
    for items in lists.into_values() {
        let real = items.iter().filter(|index| matches!(standings[**index], Standing::Exact(_))).count();
        for index in items.iter().filter(|_| real >= 2 && 2 * real >= items.len()) {
            let path = &references[*index].path;
            if let Standing::Missing { is_claim, .. } = &mut standings[*index] {
                *is_claim |= shape::is_unmistakable(path) && !shape::is_made_up(path) && !path.starts_with('/');
            }
        }
    }
}

/// The real directories that a doc has named so far.
#[derive(Default)]
struct NamedDirectories {
    by_block: FxHashMap<usize, Vec<String>>,
    /// By heading, the directory that its title or its owner line gives.
    owners: FxHashMap<Option<usize>, String>,
}

impl NamedDirectories {
    const MOST_IN_A_BLOCK: usize = 4;

    fn add(&mut self, doc: &Doc, reference: &Reference, directory: &str) {
        let Some(index) = reference.block else { return };
        let block = &doc.markdown.blocks[index];
        let opening = || {
            doc.at(&(block.span.start..reference.subject.start))
                .split(|character: char| !character.is_alphabetic())
                .filter(|word| !word.is_empty())
        };
        if block.title().is_some() {
            self.owners.insert(Some(index), directory.to_owned());
        } else if opening().nth(2).is_none()
            && opening().any(|word| DIRECTORY_LABELS.contains(&word.to_lowercase().as_str()))
        {
            self.owners.insert(block.heading, directory.to_owned());
        }
        let named = self.by_block.entry(index).or_default();
        named.insert(0, directory.to_owned());
        named.truncate(Self::MOST_IN_A_BLOCK);
    }

    fn around(&self, doc: &Doc, reference: &Reference) -> Setting {
        let Some(index) = reference.block.filter(|_| !self.by_block.is_empty()) else { return Setting::default() };
        let blocks = &doc.markdown.blocks;
        let headings = std::iter::successors(Some(blocks[index].heading), |heading| {
            heading.map(|heading| blocks[heading].heading)
        });
        let mut named: Vec<_> = headings.filter_map(|heading| self.owners.get(&heading)).take(1).cloned().collect();
        let is_owned = self.owners.contains_key(&blocks[index].heading);
        let nearby = std::iter::successors(Some(index), |block| blocks[*block].lead_in).take(4);
        named.extend(nearby.filter_map(|block| self.by_block.get(&block)).flatten().cloned());
        Setting { named, is_owned }
    }
}
