//! All that gives the same commits another history: a shallow clone's edge, grafts, and `git replace`.

use crate::git::Repo;
use crate::git::process::RunGit;

impl Repo {
    /// Each is empty in an ordinary clone.
    pub fn history_overrides(&self) -> [Vec<u8>; 3] {
        let read = |name| std::fs::read(self.common_dir().join(name)).unwrap_or_default();
        [read("shallow"), read("info/grafts"), self.replacements()]
    }

    /// Git is asked only if there may be any, which spares a process.
    fn replacements(&self) -> Vec<u8> {
        let directory = self.common_dir();
        let packed = std::fs::read(directory.join("packed-refs")).unwrap_or_default();
        let may_have_any = memchr::memmem::find(&packed, b" refs/replace/").is_some()
            || directory.join("refs/replace").exists()
            || directory.join("reftable").exists();
        if !may_have_any || self.flag("core.useReplaceRefs") == Some(false) {
            return Vec::new();
        }
        self.git().args(["for-each-ref", "refs/replace"]).bytes().unwrap_or_default()
    }
}
