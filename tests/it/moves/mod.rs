//! A few random histories of moves, through real git. `src/repair/moves.rs` runs many more in memory.

mod model;

use self::model::{FixScope, MovingRepo};
use crate::support::{Random, TestRepo};

struct RepoOnDisk(TestRepo);

impl Default for RepoOnDisk {
    fn default() -> Self {
        Self(TestRepo::new())
    }
}

impl MovingRepo for RepoOnDisk {
    fn read_file(&self, path: &str) -> String {
        self.0.read(path)
    }

    fn write_file(&mut self, path: &str, text: &str) {
        self.0.write(path, text).stage_all();
    }

    fn move_file(&mut self, from: &str, to: &str) {
        self.0.rename(from, to);
    }

    fn commit_all(&mut self) {
        self.0.commit("work");
    }

    fn fix(&mut self, scope: FixScope) -> Result<(), String> {
        let first = self.0.git(&["rev-list", "--max-parents=0", "HEAD"]);
        let flags: &[&str] = match scope {
            FixScope::Everything => &[],
            FixScope::Staged => &["--staged"],
            FixScope::SinceTheFirstCommit => &["--since", &first],
        };
        let ran = self.0.trueup(&[&["fix"], flags].concat());
        if ran.code == 0 { Ok(()) } else { Err(ran.output()) }
    }

    fn findings(&self) -> Vec<String> {
        let report = self.0.check(&[]);
        let describe = |finding: &serde_json::Value| {
            ["fingerprint", "severity", "path", "message", "fix"].map(|field| finding[field].to_string()).join(" ")
        };
        report["findings"].as_array().unwrap().iter().map(describe).collect()
    }
}

#[test]
fn after_fix_every_reference_leads_to_the_same_file() {
    for seed in 0..6 * crate::incremental::histories().div_ceil(3) {
        model::fix_keeps_every_target::<RepoOnDisk>(seed).unwrap_or_else(|failure| panic!("{failure}"));
    }
}

#[test]
fn rewrapping_and_editing_other_lines_changes_no_finding() {
    for seed in 0..crate::incremental::histories() {
        model::other_edits_keep_every_finding::<RepoOnDisk>(seed).unwrap_or_else(|failure| panic!("{failure}"));
    }
}

#[test]
fn in_a_range_a_file_is_followed_through_names_that_others_have_had() {
    let [cone, shelf] = ["cone", "shelf"].map(|name| format!("export const {name} = '{name}';\n"));
    let doc = "# A guide to the kiln\n\nIt has two parts.\n\n[Cone](a.js) and [shelf](b.js).\n";
    let repo = TestRepo::with(&[("guide.md", doc), ("a.js", &cone), ("b.js", &shelf)]);
    repo.rename("a.js", "c.js").commit("one").rename("b.js", "a.js").rename("guide.md", "docs/guide.md");

    repo.trueup(&["fix", "--since", "HEAD^"]).exits(0);

    assert_eq!(repo.read("docs/guide.md"), doc.replace("a.js", "../c.js").replace("b.js", "../a.js"));
}
