//! Where a reference leads in one snapshot. History plays no part here.

use unicode_normalization::UnicodeNormalization;

use super::claims;
use super::names::Finder;
use super::setting::{NamedDirectories, Setting};
use crate::audits::docs::references::{Form, Origin, Reference, shape};
use crate::audits::docs::{Doc, kinds};
use crate::base::repo_path;
use crate::formats::glob;
use crate::formats::glob::Glob;
use crate::snapshot::{Located, Snapshot};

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
        /// Where it was looked for first.
        places: Vec<Place>,
        /// The directory that its section is about, if it lies outside that.
        owner: Option<String>,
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
    names: Finder<'a>,
}

impl<'a> Resolver<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, names: Finder::new(snapshot) }
    }

    pub fn names(&self) -> &Finder<'a> {
        &self.names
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
            if let Standing::Exact(place) | Standing::Loose { place, is_unique: true, .. } = &standing
                && matches!(reference.form, Form::CodeSpan | Form::Prose)
                && self.snapshot.is_directory(&place.path)
            {
                directories.add(doc, reference, &place.path);
            }
            standings.push(standing);
        }
        claims::judge_by_company(doc, references, &mut standings);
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
        if let Some((place, is_unique)) = loose {
            let owner = setting
                .owner()
                .filter(|owner| shape::has_known_extension(ending) && !repo_path::is_within(&place.path, owner));
            return Standing::Loose { owner: owner.map(str::to_owned), place, is_unique, places };
        }
        let is_claim = self.reads_as_claim(doc, reference, &places, setting);
        self.missing(places, is_claim)
    }

    pub(super) fn missing(&self, places: Vec<Place>, is_claim: bool) -> Standing {
        let other_case = places.iter().find_map(|place| Some((place, self.with_real_case(&place.path)?)));
        match other_case {
            // macOS may store an accent apart from its letter, and takes both spellings for one.
            Some((place, real)) if real.nfc().eq(place.path.nfc()) => {
                Standing::Exact(Place { path: real, ..place.clone() })
            }
            _ if places.is_empty()
                || places.iter().any(|place| self.is_an_empty_stage(place))
                || self.could_be_ignored(&places) =>
            {
                Standing::Unknowable
            }
            _ => Standing::Missing {
                other_case: other_case.map(|(place, path)| Place { path, ..place.clone() }),
                places,
                is_claim,
            },
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.snapshot.locate(path) != Located::Missing || self.snapshot.is_link(path)
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.snapshot.is_ignored(path, !shape::has_known_extension(path))
            || path.split('/').any(|name| matches!(name, ".git" | "node_modules"))
    }

    /// Records move between folders such as `plans/active/`, and git forgets one while it is empty.
    fn is_an_empty_stage(&self, place: &Place) -> bool {
        let is_below_its_base = repo_path::parent(&place.path).len() > place.base.len();
        is_below_its_base
            && !repo_path::file_name(&place.path).contains('.')
            && kinds::holds_records(repo_path::parent(&place.path))
            && self.snapshot.is_directory(repo_path::parent(&place.path))
    }

    fn could_be_ignored(&self, places: &[Place]) -> bool {
        // Under a rule such as `.claude/*` any name is ignored, which says nothing about this one.
        let ignores_all =
            |base: &str| !base.is_empty() && places.len() > 1 && self.is_ignored(&repo_path::child(base, "any-name"));
        let in_a_package = |place: &Place| {
            let (directory, name) = repo_path::strip_directory(&place.path, &place.base)?.rsplit_once('/')?;
            Some(
                self.names()
                    .ending_with(directory)
                    .take(16)
                    .any(|real| !ignores_all(real) && self.is_ignored(&repo_path::child(real, name))),
            )
        };
        places.iter().any(|place| self.is_ignored(&place.path) && !ignores_all(&place.base))
            || places.last().filter(|_| places.len() > 1 || places[0].base.is_empty()).and_then(in_a_package)
                == Some(true)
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

    fn with_implied_extension(&self, places: &[Place]) -> Option<(Place, bool)> {
        let with_extension = |place: &Place| {
            // A site's `.html` is made from Markdown.
            let stem = place.path.strip_suffix(".html");
            let extensions: &[&str] = match stem {
                Some(_) => &["md", "mdx"],
                None if shape::has_known_extension(&place.path) => return None,
                None => &shape::IMPLIED_EXTENSIONS,
            };
            let stem = Some([stem.unwrap_or(&place.path), "."].concat())
                .filter(|stem| self.snapshot.has_path_starting(stem))?;
            let mut paths = extensions.iter().map(|extension| [&stem, *extension].concat());
            Some(Place { path: paths.find(|path| self.snapshot.entry(path).is_some())?, ..place.clone() })
        };
        places.iter().find_map(with_extension).map(|place| (place, false))
    }

    /// The match nearest to the doc, and whether it is the only one.
    fn by_ending(&self, ending: &str, doc_path: &str) -> Option<(Place, bool)> {
        let mut endings = vec![ending.to_owned()];
        if !shape::has_known_extension(ending) && ending.contains('/') {
            endings.extend(shape::IMPLIED_EXTENSIONS.map(|extension| format!("{ending}.{extension}")));
        }
        endings.iter().find_map(|spelling| {
            let matches: Vec<_> = self.names().ending_with(spelling).take(64).collect();
            let nearest = matches
                .iter()
                .max_by_key(|path| path.bytes().zip(doc_path.bytes()).take_while(|(a, b)| a == b).count())?;
            Some((Place::implied(nearest, spelling), matches.len() == 1 && spelling == ending))
        })
    }

    fn glob_standing(&self, reference: &Reference, places: Vec<Place>) -> Standing {
        let first_match = |pattern: &str| {
            let Some(glob) = Glob::new(pattern) else { return Some(String::new()) };
            if self.snapshot.locate(glob.prefix()) != Located::Directory(glob.prefix().to_owned()) {
                return self.exists(glob.prefix()).then(|| glob.prefix().to_owned());
            }
            glob.first_covered(self.snapshot.files_below(glob.prefix()).map(|(path, _)| path))
                .map(|_| glob.prefix().to_owned())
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
            return Standing::Loose {
                place: Place { base: String::new(), path },
                is_unique: false,
                places: Vec::new(),
                owner: None,
            };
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
}

/// A path without its leading `./`, `../` or `/`, or its trailing `/`.
pub fn ending(path: &str) -> &str {
    let mut rest = path.trim_matches('/');
    while let Some(after) = rest.strip_prefix("./").or_else(|| rest.strip_prefix("../")) {
        rest = after;
    }
    rest
}
