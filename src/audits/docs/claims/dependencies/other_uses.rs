//! Whether a repository still names a package that it no longer depends on: as a peer, an indirect dependency, part of
//! a new package's name, a tool that something runs, or its own module.

use rustc_hash::FxHashSet;

use crate::audits::docs::{classify, vocabulary};
use crate::base::repo_path;
use crate::formats::manifests;
use crate::snapshot::Snapshot;

/// Besides the manifests that are parsed, a file with one of these in its path may install or run a package.
#[rustfmt::skip]
const OTHER_INSTALLERS: [&str; 20] = [
    ".csproj", ".gemspec", ".github/workflows/", ".gitlab-ci.yml", ".gradle", ".pre-commit-config.", ".props", "Brewfile",
    "Dockerfile", "Makefile", "Pipfile", "Taskfile", "deno.json", "environment.yml", "flake.nix", "justfile", "noxfile.py",
    "setup.cfg", "setup.py", "tox.ini",
];

/// Of one snapshot.
#[derive(Default)]
pub(super) struct OtherUses {
    /// The folders and files of its code, also without their extensions.
    modules: FxHashSet<String>,
    /// The text of every file that may install or run a package.
    installers: String,
}

impl OtherUses {
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut uses = Self::default();
        for (path, entry) in snapshot.files_below("") {
            if repo_path::extension(path).is_some_and(|it| it != "md" && vocabulary::IMPLIED_EXTENSIONS.contains(it)) {
                for segment in folded(path).split('/') {
                    let stems = segment.match_indices('.').map(|(dot, _)| &segment[..dot]);
                    uses.modules.extend(stems.chain([segment]).map(str::to_owned));
                }
            }
            let may_install = manifests::format_with_versions(path).is_some()
                || OTHER_INSTALLERS.iter().any(|installer| path.contains(installer));
            if may_install
                && entry.kind.is_file()
                && !classify::is_foreign(path)
                && let Ok(text) = snapshot.text(path)
            {
                uses.installers.extend([&folded(text.as_str()), "\n"]);
            }
        }
        uses
    }

    pub fn has(&self, package: &str) -> bool {
        let name = folded(package);
        self.modules.contains(&name) || memchr::memmem::find(self.installers.as_bytes(), name.as_bytes()).is_some()
    }
}

fn folded(text: &str) -> String {
    text.to_lowercase().replace('_', "-")
}
