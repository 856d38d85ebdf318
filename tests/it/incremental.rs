//! The law that every audit keeps: an incremental run gives exactly the findings of a full run on
//! the new snapshot, minus those of a full run on the base. Each audit's tests bring a generator.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Random, TestRepo, brief};

/// A rule, a path, a subject and an occurrence.
type Identity = (String, String, String, usize);

/// Builds random histories, in which `edit` makes each commit's change to the work tree. It should
/// also make the first commit's files, in an empty repository, and must remove nothing that it
/// could not have made.
pub fn holds_for(selection: &str, commits: usize, edit: impl Fn(&TestRepo, &mut Random)) {
    let (mut new_findings, mut old_findings) = (0, 0);
    for seed in 0..histories() {
        let (repo, mut random) = (TestRepo::new(), Random(seed));
        edit(&repo, &mut random);
        repo.commit("start");
        for step in 0..commits {
            let check = |flags: &[&str]| identified(&repo.check(&[&["--select", selection], flags].concat()));
            edit(&repo, &mut random);
            let on_disk = check(&["--since", "HEAD"]);
            repo.stage_all();
            let staged = check(&["--staged"]);
            repo.commit("next");
            let incremental = check(&["--rev", "HEAD", "--since", "HEAD^"]);

            let mut expected = check(&["--rev", "HEAD"]);
            let renames = renames(&repo);
            for (rule, path, subject, occurrence) in check(&["--rev", "HEAD^"]).into_keys() {
                let path = renames.get(&path).cloned().unwrap_or(path);
                old_findings += usize::from(expected.remove(&(rule, path, subject, occurrence)).is_some());
            }
            // Findings about the clone or about age are on both sides, so they cancel out too.
            let case = format!("seed {seed}, step {step}:\n{}", repo.git(&["show", "--format=", "-M"]));
            assert_eq!(listed(&incremental), listed(&expected), "a commit against its parent, {case}");
            assert_eq!(listed(&staged), listed(&expected), "the index against HEAD, {case}");
            assert_eq!(listed(&on_disk), listed(&expected), "the work tree against HEAD, {case}");
            new_findings += expected.len();
        }
    }
    assert!(new_findings > 0 && old_findings > 0, "the histories must hold both new and old findings");
}

/// `TRUEUP_TEST_HISTORIES` asks for more than the quick default.
pub fn histories() -> u64 {
    std::env::var("TRUEUP_TEST_HISTORIES").map_or(3, |count| count.parse().unwrap())
}

pub fn identified(report: &Value) -> BTreeMap<Identity, String> {
    let mut findings = BTreeMap::new();
    for finding in report["findings"].as_array().unwrap() {
        let text = |field: &str| finding[field].as_str().unwrap().to_owned();
        let identity = (0..)
            .map(|occurrence| (text("rule"), text("path"), text("subject"), occurrence))
            .find(|identity| !findings.contains_key(identity));
        findings.insert(identity.unwrap(), brief(finding));
    }
    findings
}

/// Without the occurrences, which cannot be counted in a report that leaves the old findings out.
fn listed(findings: &BTreeMap<Identity, String>) -> Vec<&String> {
    findings.values().collect()
}

/// Git's own view of the last commit's renames, old name to new.
fn renames(repo: &TestRepo) -> BTreeMap<String, String> {
    let listed = repo.git(&["diff", "-z", "-M", "--name-status", "--diff-filter=R", "HEAD^", "HEAD"]);
    let fields: Vec<_> = listed.split('\0').collect();
    fields.chunks_exact(3).map(|rename| (rename[1].to_owned(), rename[2].to_owned())).collect()
}
