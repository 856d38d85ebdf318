//! SARIF, annotations and Markdown.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser};
use serde_json::{Value, json};

use crate::support::{Ran, TestRepo};

/// The SARIF 2.1.0 schema, which the serde-sarif crate packages.
static SCHEMA: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--frozen", "--format-version=1", "--filter-platform=host-tuple"]);
    let metadata = Ran::of(cargo.current_dir(env!("CARGO_MANIFEST_DIR"))).exits(0).json();
    let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "serde-sarif");
    let file = Path::new(package.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json");
    // Its pattern for a language code has a stray bracket, and so is no regular expression.
    let schema: Value =
        serde_json::from_str(&std::fs::read_to_string(file).unwrap().replace("{2}]?$", "{2}$")).unwrap();
    jsonschema::options().should_validate_formats(true).build(&schema).unwrap()
});

/// The one run of a SARIF log, which must fit the schema and what code scanning demands besides.
#[track_caller]
pub fn valid_run(log: &str) -> Value {
    let log: Value = serde_json::from_str(log).unwrap();
    SCHEMA.validate(&log).unwrap();
    let [run] = &log["runs"].as_array().unwrap()[..] else { panic!("expected one run in {log}") };
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let characters = |text: &Value| text.as_str().unwrap().chars().count();
    for rule in rules {
        assert!((1..=1024).contains(&characters(&rule["shortDescription"]["text"])), "{rule}");
        assert!((1..=1024).contains(&characters(&rule["fullDescription"]["text"])), "{rule}");
        assert!(characters(&rule["help"]["text"]) > 0, "{rule}");
    }
    for result in run["results"].as_array().unwrap() {
        assert_eq!(rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
        assert!(characters(&result["message"]["text"]) > 0 && !uri(result).is_empty(), "{result}");
        assert!(result["partialFingerprints"].get("primaryLocationLineHash").is_none());
    }
    run.clone()
}

pub fn uri(result: &Value) -> &str {
    result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap()
}

fn with_a_cited_file_renamed(doc: &str, text: &str) -> TestRepo {
    let repo = TestRepo::with(&[(doc, text), ("src/login.ts", "export function login() {}\n")]);
    repo.rename("src/login.ts", "src/session.ts");
    repo
}

const CITING: &str = "# Guide\n\nLogin 🔑 lives in `src/login.ts`.\n";

#[test]
fn sarif_gives_the_finding_of_the_json_report() {
    let repo = with_a_cited_file_renamed("AGENTS.md", CITING);
    let run = valid_run(&repo.trueup(&["check", "--staged", "--format", "sarif"]).exits(1).stdout);
    let finding = &repo.check(&["--staged"])["findings"][0];
    let [result] = &run["results"].as_array().unwrap()[..] else { panic!("{run}") };
    assert_eq!([&result["ruleId"], &result["level"]], ["docs/dead-path", "error"]);
    assert_eq!(uri(result), "AGENTS.md");
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    let region = json!({"startLine": 3, "startColumn": 19, "endLine": 3, "endColumn": 31});
    assert_eq!(result["locations"][0]["physicalLocation"]["region"], region);
    assert!(result["message"]["text"].as_str().unwrap().contains("src/session.ts"));
    assert_eq!(result["partialFingerprints"]["trueup/v1"], finding["fingerprint"]);
    assert!(run.get("automationDetails").is_none(), "it would override the upload action's category");
}

#[test]
fn a_sarif_file_is_written_beside_the_chosen_format() {
    let repo = with_a_cited_file_renamed("AGENTS.md", CITING);
    repo.trueup(&["check", "--sarif", "../out.sarif", "--category", "docs/site"]).exits(1).says("--> AGENTS.md:3");
    assert_eq!(valid_run(&repo.read("../out.sarif"))["automationDetails"]["id"], "docs/site/");
    repo.trueup(&["check", "--sarif", "../absent/out.sarif"]).exits(2).says("cannot write ../absent/out.sarif");
}

#[test]
fn every_rule_has_valid_sarif_metadata_and_skips_are_notifications() {
    let repo = TestRepo::with(&[("README.md", "Nothing to see.\n")]);
    let audits = "docs,context,tracks,workflows,stories,project";
    let run = valid_run(&repo.trueup(&["check", "--format=sarif", "--select", audits]).exits(0).stdout);
    assert_eq!(run["results"], json!([]));
    let notifications = run["invocations"][0]["toolExecutionNotifications"].as_array().unwrap();
    let skipped =
        notifications.iter().find(|note| note["associatedRule"]["id"].as_str().unwrap().starts_with("workflows/"));
    assert!(skipped.unwrap()["message"]["text"].as_str().unwrap().starts_with("skipped: "));
}

#[test]
fn an_ignored_finding_is_left_out_of_sarif() {
    let repo = with_a_cited_file_renamed("AGENTS.md", "<!-- trueup: ignore docs/dead-path -->\nSee `src/login.ts`.\n");
    assert_eq!(valid_run(&repo.trueup(&["check", "--format=sarif"]).exits(0).stdout)["results"], json!([]));
}

#[test]
fn an_annotation_gives_the_place_the_rule_and_the_new_name() {
    let ran = with_a_cited_file_renamed("AGENTS.md", CITING).trueup(&["check", "--staged", "--format", "github"]);
    let lines: Vec<_> = ran.exits(1).stdout.lines().collect();
    let start =
        "::error file=AGENTS.md,line=3,endLine=3,col=19,endColumn=31,title=docs/dead-path (high)::AGENTS.md:3:19: ";
    assert!(lines[0].starts_with(start) && lines[0].contains("src/session.ts"), "{}", ran.stdout);
    assert_eq!(lines[1..], ["trueup: 1 finding (1 high)"]);
}

#[test]
fn annotations_come_worst_first_and_whatever_fails_is_an_error() {
    let repo = with_a_cited_file_renamed("AGENTS.md", "See [below](#nowhere).\n\nSee `src/login.ts`.\n");
    repo.write("trueup.toml", "[rules]\n\"docs/dead-anchor\" = \"medium\"\n");
    let starts = |flags: &[&str]| -> Vec<String> {
        let ran = repo.trueup(&[&["check", "--format=github"], flags].concat());
        ran.stdout.lines().filter_map(|line| Some(line.split_once(",endLine")?.0.to_owned())).collect()
    };
    assert_eq!(starts(&[]), ["::error file=AGENTS.md,line=3", "::warning file=AGENTS.md,line=1"]);
    assert_eq!(starts(&["--fail-on=medium"]), ["::error file=AGENTS.md,line=3", "::error file=AGENTS.md,line=1"]);
}

#[test]
fn no_report_holds_a_command_for_the_runner() {
    let meta = "status: \"x\\n  ::error::y ##[error]z\"\n";
    let repo = TestRepo::with(&[(".agent/kf/tracks/a/meta.yaml", meta)]);
    let checks = ["text", "json", "sarif", "markdown"].map(|format| ["check", "--format", format]);
    for arguments in checks.iter().chain([&["audit", "tracks", "--notes"]]) {
        let ran = repo.trueup(arguments);
        ran.exits(1).says("error::y").never_says("##[");
        assert!(ran.stdout.lines().all(|line| !line.trim_start().starts_with("::")), "{}", ran.stdout);
    }
}

#[cfg(unix)]
#[test]
fn an_odd_file_name_stays_text_in_every_format() {
    use pulldown_cmark::{Options, Tag};

    let repo = with_a_cited_file_renamed("a, b: 5% é\n::error::<b>`[x](y)/AGENTS.md", CITING);

    let run = valid_run(&repo.trueup(&["check", "--format=sarif"]).exits(1).stdout);
    let encoded = "a%2C%20b%3A%205%25%20%C3%A9%0A%3A%3Aerror%3A%3A%3Cb%3E%60%5Bx%5D%28y%29/AGENTS.md";
    assert_eq!(uri(&run["results"][0]), encoded);

    let annotations = repo.trueup(&["check", "--format=github"]);
    annotations.says("::error file=a%2C b%3A 5%25 é%0A%3A%3Aerror%3A%3A<b>`[x](y)/AGENTS.md,line=3,");
    assert_eq!(annotations.stdout.lines().count(), 2, "{}", annotations.stdout);

    let page = repo.trueup(&["check", "--format=markdown"]).stdout;
    let is_markup = |event: &Event| matches!(event, Event::InlineHtml(_) | Event::Start(Tag::Link { .. }));
    assert!(!Parser::new_ext(&page, Options::all()).any(|event| is_markup(&event)), "{page}");
}

#[test]
fn a_command_s_output_stays_text_in_every_format() {
    let config = "[[command]]\nname = \"lint\"\nrun = [\"sh\", \"-c\", \"cat said; exit 1\"]\n";
    let said = "```\n::add-mask::x\n##[error]y \u{1b}]0;title\u{7}\n<img src=z> [a](b)\n";
    let repo = TestRepo::with(&[("trueup.toml", config), ("said", said)]);
    let output = |format| {
        let ran = repo.trueup(&["check", "--trust", "--format", format]);
        ran.exits(1).says("add-mask").never_says("\u{1b}").never_says("\\u001b").stdout.clone()
    };
    assert!(valid_run(&output("sarif"))["results"][0]["message"]["text"].as_str().unwrap().contains(r"\[a\](b)"));
    let annotations = output("github");
    assert!(annotations.lines().count() == 2 && !annotations.contains("##["), "{annotations}");
    assert!(!Parser::new(&output("markdown")).any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_))));
}

#[test]
fn braces_in_a_sarif_message_are_doubled() {
    let repo = TestRepo::with(&[("AGENTS.md", "Call `open_cart({ id })`.\n"), ("cart.js", "function open_cart(a) {}")]);
    let log = repo.write("cart.js", "function open_cart(a, b) { a(b) }").trueup(&["check", "--format", "sarif"]).json();
    let message = log["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(message.contains("open_cart({{ id }})"), "{message}");
}
