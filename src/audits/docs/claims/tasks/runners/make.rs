//! make: `make TARGET…`.

use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::arguments::{LaterWords, MakeLikeSyntax};
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{Runner, TaskKind, TaskRequest, TaskResolution};
use crate::audits::docs::claims::tasks::search::TaskSearch;
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::manifests::{ManifestFormat, makefile};

pub(super) static RUNNER: Runner = Runner {
    programs: &["make", "gmake"],
    format: &makefile::FORMAT,
    is_task_file: |_| false,
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, scope| SYNTAX.read(arguments, scope),
};

static TARGET_IS_A_FILE: Reason =
    Reason::new("target-is-a-file", "a file or directory has this name, and make needs no rule for one");

static SYNTAX: MakeLikeSyntax = MakeLikeSyntax {
    kind: &MakeTarget,
    directory_flags: &["-C", "--directory"],
    after_first_task: LaterWords::AreTasks,
};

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
        let is_a_file_beside = |makefile: &String| {
            manifests.snapshot.contains(&repo_path::child(repo_path::parent(makefile), &request.name))
        };
        if matches!(resolution, Resolution::Fails(_))
            && manifests.with_includes(self.format(), read.paths()).iter().any(is_a_file_beside)
        {
            return Resolution::Unknown(&TARGET_IS_A_FILE);
        }
        resolution
    }
}
