mod conventions;
mod coverage;
mod hook_scripts;
mod incremental;
mod registries;
mod skills;
pub mod wazir;

use crate::support::{NONE, TestRepo};

/// The audit's findings, with `project/` left out of the rule ids.
#[track_caller]
fn found(repo: &TestRepo, flags: &[&str]) -> Vec<String> {
    let findings = repo.findings(&[&["--select", "project"], flags].concat());
    findings.iter().map(|finding| finding.replacen("project/", "", 1)).collect()
}

/// A rule's statuses in a report of the whole audit, each with any reason.
#[track_caller]
fn status_of(repo: &TestRepo, rule: &str, flags: &[&str]) -> String {
    let report = repo.check(&[&["--select", "project"], flags].concat());
    let checks = report["checks"].as_array().unwrap().iter().filter(|check| check["rule"] == rule);
    let words = checks.flat_map(|check| ["status", "reason"].map(|field| check[field].as_str())).flatten();
    words.collect::<Vec<_>>().join(": ")
}

fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Does one thing.\n---\nSteps.\n")
}

#[test]
fn rules_with_nothing_to_check_are_not_shown_as_passed() {
    let repo = TestRepo::with(&[("schemas/a.json", "{}")]);
    let report = repo.check(&[]);
    let rules = report["checks"].as_array().unwrap().iter().map(|check| check["rule"].as_str().unwrap());
    assert_eq!(rules.filter(|rule| rule.starts_with("project/")).collect::<Vec<_>>(), ["project/invalid-schema"]);
    assert_eq!(status_of(&repo, "project/stale-export", &[]), "skipped: there is no `wazir.manifest.yaml`");
}

#[test]
fn a_schema_must_be_json() {
    let repo = TestRepo::with(&[
        ("schemas/good.json", "\u{FEFF}{\r\n\t\"type\": \"object\"}"),
        ("schemas/bad.json", "{\n  \"type\": \"object\",\n}\n"),
        ("schemas/README.md", "{"),
        ("schemas/fixtures/broken.json", "{"),
    ]);
    assert_eq!(found(&repo, &[]), ["high invalid-schema schemas/bad.json:3 syntax"]);
}

#[test]
fn laying_out_schemas_is_opt_in_and_changes_only_white_space() {
    let repo = TestRepo::with(&[("schemas/a.json", "{\"z\":[1.50,\"\\u00e9\"],\r\n\"a\":{}}")]);
    assert_eq!(found(&repo, &[]), NONE);
    repo.write("trueup.toml", "[rules]\n\"project/schema-format\" = \"medium\"\n");
    assert_eq!(found(&repo, &[]), ["medium schema-format schemas/a.json:1 layout"]);
    repo.trueup(&["audit", "project", "--fix"]).exits(0);
    let tidy = "{\n  \"z\": [\n    1.50,\n    \"\\u00e9\"\n  ],\n  \"a\": {}\n}\n";
    assert_eq!(repo.read("schemas/a.json"), tidy.replace('\n', "\r\n"));
    assert_eq!(found(&repo, &[]), NONE);
}

#[test]
fn prohibited_terms_are_whole_words_in_the_chosen_files() {
    let config = "[[project.prohibited]]\nterms = [\"Old Name\", \"C++\", \"café\"]\nfiles = [\"**\"]\n\
        except = [\"history\"]\nhelp = \"say New Name\"\n\n\
        [[project.prohibited]]\nterms = [\"TODO\"]\nfiles = [\"*.txt\"]\nmatch-case = true\n";
    let repo = TestRepo::with(&[
        ("trueup.toml", config),
        ("a.txt", "bold name, old names, todo\nthe OLD NAME.\nin C++17\nTODO\n"),
        ("b.rs", "// TODO\n"),
        ("history/c.txt", "Old Name\n"),
    ]);
    repo.write("accent.txt", "un CAFÉ\n");
    repo.write("latin.txt", b"un caf\xE9, Old Name\n").write("image.bin", b"\x89\0\0\0 Old Name");
    let expected = ["a.txt:2 Old Name", "a.txt:3 C++", "a.txt:4 TODO", "accent.txt:1 café", "latin.txt:1 Old Name"];
    assert_eq!(found(&repo, &[]), expected.map(|place| format!("high prohibited-term {place}")));
    repo.trueup(&["audit", "project"]).exits(1).says("say New Name").says("FAIL");
}
