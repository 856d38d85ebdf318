//! The files that the repository's own scripts make. One of those is missing only until its script has run.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::base::repo_path;
use crate::base::text::Text;
use crate::formats::shell::parse_line;
use crate::snapshot::Snapshot;

/// Each is part of the path of some kind of script.
const SCRIPT_MARKS: [&str; 6] = [".sh", "Makefile", "justfile", "Justfile", "Taskfile.", ".github/workflows/"];
/// The last argument of each is what it makes.
const COPYING_PROGRAMS: [&str; 4] = ["cp", "install", "ln", "rsync"];
/// What may stand before a command in a Makefile or a YAML file.
const LINE_OPENERS: [&str; 4] = ["- ", "run:", "cmd:", "@"];

pub struct MadeFiles<'a> {
    snapshot: &'a Snapshot,
    paths: OnceLock<FxHashSet<String>>,
}

impl<'a> MadeFiles<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, paths: OnceLock::new() }
    }

    /// The first call reads every script, so ask only about a file that would otherwise be reported.
    pub fn contains(&self, path: &str) -> bool {
        self.paths.get_or_init(|| self.read_scripts()).contains(path)
    }

    fn read_scripts(&self) -> FxHashSet<String> {
        let mut made = FxHashSet::default();
        let scripts = SCRIPT_MARKS.iter().flat_map(|mark| self.snapshot.paths_containing(mark));
        // `.sh` is also how `.shader` starts.
        for script in scripts.filter(|path| path.ends_with(".sh") || !path.contains(".sh")) {
            let Ok(text) = self.snapshot.read_unlogged(script).map(Text::decode) else { continue };
            for written in text.as_str().lines().flat_map(made_by) {
                // A script is run from the root, or from its own folder.
                made.extend(["", repo_path::parent(script)].iter().filter_map(|from| repo_path::join(from, &written)));
            }
        }
        made
    }
}

fn made_by(line: &str) -> Vec<String> {
    let line = LINE_OPENERS.iter().fold(line, |rest, opener| rest.trim_start().trim_start_matches(opener));
    let mut made = Vec::new();
    for mut command in parse_line(line) {
        let copies = command.words.first().is_some_and(|program| COPYING_PROGRAMS.contains(&program.as_str()));
        // Copying into a folder does not make the folder.
        if copies && let Some(copy) = command.words.pop_if(|last| repo_path::extension(&last.text).is_some()) {
            made.push(copy.text);
        }
        made.extend(command.writes.into_iter().map(|file| file.text));
    }
    made
}
