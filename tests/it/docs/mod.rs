mod anchors;
mod commands;
mod evidence;
mod facts;
mod fixes;
pub mod incremental;
mod names;
mod paths;

use crate::support::TestRepo;

/// Source files with distinct content, so that renames pair as git would pair them.
fn repo_with(doc: (&str, &str), files: &[&str]) -> TestRepo {
    let repo = TestRepo::new();
    for file in files {
        repo.write(file, format!("the content of file {}\n", file.replace(['/', '.'], " ")));
    }
    repo.write(doc.0, doc.1).commit("start");
    repo
}

/// The subjects of the findings, notes aside.
fn subjects(repo: &TestRepo, flags: &[&str]) -> Vec<String> {
    repo.findings(flags).iter().map(|finding| finding.splitn(4, ' ').last().unwrap().to_owned()).collect()
}
