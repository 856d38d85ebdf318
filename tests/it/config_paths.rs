//! The `config` audit.

use crate::incremental::holds_for;
use crate::support::{Random, TestRepo};

const WORKFLOW: &str = ".github/workflows/ci.yml";
const CODE: [(&str, &str); 2] = [("services/api/main.go", "package api\n"), ("services/web/main.go", "package web\n")];

fn repo_with(files: &[(&str, &str)]) -> TestRepo {
    TestRepo::with(&[&CODE[..], files].concat())
}

/// The severity and rule of each finding.
fn found(repo: &TestRepo, flags: &[&str]) -> Vec<String> {
    let report = repo.check(&[&["--select", "config"], flags].concat());
    let brief = |finding: &serde_json::Value| {
        format!("{} {}", finding["severity"].as_str().unwrap(), finding["rule"].as_str().unwrap())
    };
    report["findings"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_rename_is_stopped_and_followed_in_each_tools_file() {
    let cases = [
        (".github/CODEOWNERS", "* @all\n/services/api/ @api\n", "dead-pattern"),
        ("CODEOWNERS", "api/ @owners\n", "dead-pattern"),
        (".gitlab/CODEOWNERS", "[Server]\nservices/api/*.go @owners\n", "dead-pattern"),
        (WORKFLOW, "on:\n  push:\n    paths: ['services/api/**.go']\n", "dead-pattern"),
        (WORKFLOW, "on:\n  push:\n    paths: ['**', '!services/api/**']\n", "dead-pattern"),
        (WORKFLOW, "jobs:\n  a:\n    steps:\n      - working-directory: ./services/api\n", "dead-location"),
        (WORKFLOW, "jobs:\n  a:\n    steps:\n      - uses: ./services/api\n", "dead-location"),
        (
            ".gitlab-ci.yml",
            "a:\n  rules:\n    - changes:\n        paths: ['services/api/**/*.{go,mod}']\n",
            "dead-pattern",
        ),
        (".github/dependabot.yml", "updates:\n  - directories: [/services/api]\n", "dead-location"),
        (
            ".github/labeler.yml",
            "a:\n  - changed-files:\n      - any-glob-to-any-file: services/api/**\n",
            "dead-pattern",
        ),
    ];
    for (path, text, rule) in cases {
        let repo = repo_with(&[(path, text)]);
        repo.rename("services/api", "services/gateway").stage_all();
        assert_eq!(found(&repo, &["--staged"]), [format!("high config/{rule}")], "{text}");
        repo.trueup(&["fix", "--staged"]).exits(0);
        assert_eq!(repo.read(path), text.replacen("api", "gateway", 1));
    }
}

#[test]
fn a_sites_navigation_follows_a_page_in_its_own_form() {
    let docusaurus = ("docusaurus.config.js", "export default {};\n");
    let nextra = ("next.config.mjs", "export default nextra({})();\n");
    let cases = [
        ("mkdocs.yml", "nav:\n  - Use: [use/clay.md]\n", "docs/use/clay.md", None),
        (
            "docs/.vitepress/config.ts",
            "export default { nav: [{ link: '/use/clay#top' }] }\n",
            "docs/use/clay.md",
            None,
        ),
        ("docs/docs.json", r#"{"navigation": {"pages": ["use/clay"]}}"#, "docs/use/clay.mdx", None),
        ("sidebars.js", "export default { all: ['use/clay'] };\n", "docs/01-use/02-clay.md", Some(docusaurus)),
        ("content/_meta.js", "export default { 'clay': 'Clay' };\n", "content/clay.mdx", Some(nextra)),
    ];
    for (path, text, page, config) in cases {
        let repo = repo_with(&[(path, text), (page, "# A page\n"), config.unwrap_or(CODE[0])]);
        repo.rename(page, &page.replace("clay", "body")).stage_all();
        assert_eq!(found(&repo, &["--staged"]), ["high config/dead-page"], "{text}");
        repo.trueup(&["fix", "--staged"]).exits(0);
        assert_eq!(repo.read(path), text.replace("clay", "body"));
    }
}

#[test]
fn what_never_matched_or_may_be_made_is_left_alone() {
    let workflow = "on:\n  push:\n    paths: ['never/**']\njobs:\n  a:\n    steps:\n      - uses: actions/checkout@v5\n        \
        with: {repository: acme/other}\n      - working-directory: services/api\n";
    let repo = repo_with(&[(WORKFLOW, workflow), ("CODEOWNERS", "/services/web/ @web\n")]);
    repo.remove("services/api/main.go").remove("services/web/main.go").write(".gitignore", "web/\n").commit("remove");
    repo.write("CODEOWNERS", "/services/web/ @web\n/services/api/ @api\n").commit("name what has gone");
    assert_eq!(found(&repo, &[]), [""; 0]);
}

#[test]
fn a_working_directory_from_the_machines_root_is_not_in_the_repository() {
    let repo = repo_with(&[(WORKFLOW, "jobs:\n  a:\n    steps:\n      - working-directory: /services/api\n")]);
    repo.remove("services/api/main.go").commit("remove");
    assert_eq!(found(&repo, &[]), [""; 0]);
}

#[test]
fn a_pattern_that_is_only_left_over_does_not_block() {
    let filter = "on:\n  push:\n    paths: ['services/api/**', 'services/web/**', 'tools/*.sh', 'lib/**']\n";
    let repo = repo_with(&[(WORKFLOW, filter), ("tools/a.sh", "a\n"), ("tools/b.py", "b\n"), ("lib/c.rb", "c\n")]);
    repo.rename("services/api", "services/web/api").remove("tools/a.sh").remove("lib/c.rb").commit("tidy");
    assert_eq!(found(&repo, &[]), ["medium", "low", "medium"].map(|it| format!("{it} config/dead-pattern")));
}

#[test]
fn a_fix_that_would_take_in_other_files_is_not_safe() {
    let repo = repo_with(&[("CODEOWNERS", "/services/api/ @api\n")]);
    repo.rename("services/api/main.go", "services/web/api.go").stage_all();
    repo.trueup(&["fix", "--staged"]);
    assert_eq!(repo.read("CODEOWNERS"), "/services/api/ @api\n");
    assert_eq!(found(&repo, &["--staged"]), ["medium config/dead-pattern"]);
}

#[test]
fn each_file_takes_an_ignore_in_its_own_comments() {
    let repo = repo_with(&[
        ("CODEOWNERS", "# trueup: ignore config\n/docs/a.md @a\n"),
        (WORKFLOW, "on:\n  push:\n    paths: [docs/a.md] # trueup: ignore config/dead-pattern\n"),
        (
            "docs/.vitepress/config.ts",
            "export default [\n  // trueup: ignore\n  { link: '/a' },\n  { link: '/a' }, /* trueup: ignore */\n  { link: '/a' },\n]\n",
        ),
        ("docs/a.md", "# A\n"),
    ]);
    repo.remove("docs/a.md").stage_all();
    assert_eq!(found(&repo, &["--staged"]), ["high config/dead-page"]);
}

/// Pages come, go and move under a site, its navigation, its owners and a workflow.
fn edit(repo: &TestRepo, random: &mut Random) {
    let routes = ["use/clay", "use/glaze", "fire/cones", "fire/heat"];
    let page = |route: &str| format!("docs/{route}.md");
    if !repo.path("CODEOWNERS").exists() {
        let for_each = |line: fn(&str) -> String| routes.map(line).concat();
        routes.iter().for_each(|route| _ = repo.write(page(route), format!("# Top\n{route}\n")));
        repo.write("CODEOWNERS", for_each(|route| format!("/docs/{route}.md @a\n")));
        repo.write("docs/.vitepress/config.ts", for_each(|route| format!("add({{ link: '/{route}' }});\n")));
        repo.write("docs/index.md", for_each(|route| format!("[it](/{route}#top)\n\n")));
        repo.write(WORKFLOW, "jobs:\n  a:\n    steps: [{working-directory: docs/use}, {uses: ./docs/fire}]\n");
        return;
    }
    let (route, other) = (random.pick(&routes), random.pick(&routes));
    match random.below(5) {
        0 => _ = repo.write(page(route), format!("# {}\n{route}\n", random.pick(&["Top", "Other"]))),
        1 => _ = std::fs::rename(repo.path(page(route)), repo.path(page(&format!("{other}-2")))),
        2 => _ = repo.write("CODEOWNERS", format!("{}/docs/{route}.md @b\n", repo.read("CODEOWNERS"))),
        _ => _ = std::fs::remove_file(repo.path(page(route))),
    }
    repo.write("count", random.below(1 << 30).to_string());
}

#[test]
fn an_incremental_run_is_the_difference_of_two_full_ones() {
    holds_for("config,docs/dead-link,docs/dead-anchor", 6, edit);
}

#[test]
fn a_folder_that_its_manifest_has_since_left_is_no_safe_fix() {
    let updates = "version: 2\nupdates:\n  - package-ecosystem: gomod\n    directory: /services/api\n";
    let repo = repo_with(&[(".github/dependabot.yml", updates), ("services/api/go.mod", "module kiln\n")]);
    let safety = || repo.check(&["--select", "config"])["findings"][0]["fix"]["safety"].clone();
    repo.git(&["mv", "services/api", "services/server"]);
    repo.commit("rename");
    assert_eq!(safety(), "safe");

    repo.git(&["mv", "services/server/go.mod", "services/go.mod"]);
    repo.commit("share the module");
    assert_eq!(safety(), "unsafe");
}
