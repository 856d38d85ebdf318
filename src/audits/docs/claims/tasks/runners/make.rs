//! make: `make TARGET…`.

use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::arguments::{Flags, LaterWords, MakeLikeSyntax};
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{
    Runner, TaskCloseness, TaskDefinition, TaskKind, TaskRequest, TaskResolution,
};
use crate::audits::docs::claims::tasks::search::{MAY_BE_DEFINED, TaskSearch};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::manifests::{ManifestFormat, makefile};

pub(super) static RUNNER: Runner = Runner {
    programs: &["make", "gmake"],
    format: &makefile::FORMAT,
    is_task_file: |path| {
        let name = repo_path::file_name(path);
        TEMPLATES.contains(&name) || GENERATORS.contains(&name)
    },
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, scope| SYNTAX.read(arguments, scope),
};

static TARGET_IS_A_FILE: Reason =
    Reason::new("target-is-a-file", "a file has this name, or make's built-in rules can make one that does");

/// The sources from which a built-in rule makes a file with no extension.
const SOURCE_EXTENSIONS: [&str; 16] =
    ["c", "cc", "C", "cpp", "f", "F", "l", "m", "mod", "o", "p", "r", "s", "S", "sh", "y"];
/// A Makefile is made from these, with targets that they do not list.
const TEMPLATES: [&str; 3] = ["Makefile.am", "Makefile.in", "GNUmakefile.in"];
/// The same, in a directory that has no Makefile of its own.
const GENERATORS: [&str; 4] = ["CMakeLists.txt", "Makefile.PL", "configure", "configure.ac"];

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    directory: &["-C", "--directory"],
    file: &["-f", "--file", "--makefile"],
    unreadable: &["-E", "--eval"],
    with_a_value: &["-I", "--include-dir", "-o", "--old-file", "--assume-old", "-W", "--what-if", "--new-file"],
    switches: &[
        "-B", "-d", "-e", "-i", "-j", "-k", "-l", "-n", "-r", "-R", "-s", "-S", "-v", "-w", "--always-make", "--dry-run",
        "--ignore-errors", "--jobs", "--keep-going", "--no-print-directory", "--quiet", "--silent", "--trace",
    ],
};

static SYNTAX: MakeLikeSyntax =
    MakeLikeSyntax { kind: &MakeTarget, flags: FLAGS, after_first_task: LaterWords::AreTasks };

struct MakeTarget;

impl TaskKind for MakeTarget {
    fn noun(&self) -> &'static str {
        "target"
    }

    fn format(&self) -> &'static ManifestFormat {
        RUNNER.format
    }

    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let search = TaskSearch { format: self.format(), manifests, request, doc_path };
        let read = match search.manifests_of_working_directory() {
            Ok(read) => read,
            Err(reason) => return Resolution::Unknown(reason),
        };
        let resolution = search.among(&read);
        let is_farther_up = TaskDefinition::of(&resolution).is_some_and(|it| it.closeness == TaskCloseness::FartherUp);
        if !resolution.fails() || is_farther_up {
            return resolution;
        }
        let has = |directory: &str, file: &str| manifests.snapshot.contains(&repo_path::child(directory, file));
        let mut files = vec![request.name.clone()];
        files.extend(SOURCE_EXTENSIONS.map(|extension| format!("{}.{extension}", request.name)));
        for directory in search.directories() {
            let has_a_makefile = !manifests.in_directory(self.format(), &directory).is_empty();
            if (has_a_makefile || read.paths().is_empty()) && files.iter().any(|file| has(&directory, file)) {
                return Resolution::Unknown(&TARGET_IS_A_FILE);
            }
            let has_a_generator = !has_a_makefile && GENERATORS.iter().any(|file| has(&directory, file));
            if has_a_generator || TEMPLATES.iter().any(|file| has(&directory, file)) {
                return Resolution::Unknown(&MAY_BE_DEFINED);
            }
        }
        resolution
    }
}
