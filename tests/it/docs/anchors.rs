use super::subjects;
use crate::support::{NONE, TestRepo};

#[test]
fn a_fragment_may_be_a_slug_an_id_or_a_line() {
    let guide = "# Set up `it`!\n## Notes\n## Notes\n## Other {#own}\n<a id=\"Spot\"></a>\n";
    let links = "[](g.md#set-up-it) [](g.md#notes-1) [](g.md#own) [](g.md#Spot) [](a.rs#L2) [](#here) [](#top)\n\
                 [](g.md#notes-2) [](a.rs#L3-L9) [](#there)\n# Here\n";
    let repo = TestRepo::with(&[("AGENTS.md", links), ("g.md", guide), ("a.rs", "1\n2\n")]);
    assert_eq!(subjects(&repo, &["--select", "docs/dead-anchor"]), ["g.md#notes-2", "a.rs#L3-L9", "#there"]);
}

#[test]
fn renaming_a_heading_fails_the_untouched_doc_that_links_to_it() {
    let repo = TestRepo::with(&[
        ("docs/start.md", "[](g.md#running-tests) [](g.md#site-made)\n"),
        ("docs/g.md", "## Running tests\n"),
        ("mkdocs.yml", ""),
    ]);
    assert_eq!(repo.findings(&[]), NONE);
    repo.write("docs/g.md", "## Running the tests\n").stage_all();
    let expected = ["high docs/dead-anchor docs/start.md:1 g.md#running-tests"];
    assert_eq!(repo.findings(&["--staged"]), expected);
    assert_eq!(repo.commit("reword").findings(&[]), expected);
    repo.trueup(&["fix", "--unsafe"]).exits(0);
    assert!(repo.read("docs/start.md").starts_with("[](g.md#running-the-tests) "));
}

#[test]
fn shortening_a_file_fails_a_link_to_its_last_line() {
    let repo = TestRepo::with(&[("README.md", "[](src/a.rs#L3)\n"), ("src/a.rs", "1\n2\n3\n")]);
    repo.write("src/a.rs", "1\n2\n").stage_all();
    repo.trueup(&["check", "--staged"]).exits(1).says("which has 2 lines");
}

#[test]
fn past_many_guesses_dead_anchors_are_still_reported() {
    let doc: String = (0..500).map(|number| format!("# h{number}\n[](#g{number})\n")).collect();
    let report = TestRepo::with(&[("AGENTS.md", &doc)]).check(&[]);
    assert!(report["findings"][0]["fix"].is_object());
    assert_eq!(
        (&report["findings"][499]["subject"], report["findings"][499]["fix"].is_null()),
        (&"#g499".into(), true)
    );
}
