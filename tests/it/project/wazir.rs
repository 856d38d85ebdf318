use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use super::{found, skill, status_of};
use crate::support::{NONE, TestRepo};

pub const MANIFEST_FILE: &str = "wazir.manifest.yaml";
pub const MANIFEST: &str = "\
manifest_version: 2
paths: {roles: roles, state: \"~/.kit/{project_slug}\"}
hosts: [claude, codex]
export_targets: [claude]
roles: [editor]
workflows: [final_pass]
required_hooks: [session_start]
prohibited_terms: [silver bullet]
";
pub const DEFINITION_FILE: &str = "hooks/definitions/session_start.yaml";
pub const DEFINITION: &str = "id: session_start\nexit_code: 2\nhost_fallback: {claude: native, codex: wrapper}\n";
pub const SOURCES: [(&str, &str); 4] = [
    (MANIFEST_FILE, MANIFEST),
    ("roles/editor.md", "# Editor\nCuts the text.\n"),
    ("workflows/final-pass.md", "# Final pass\n"),
    (DEFINITION_FILE, DEFINITION),
];

pub fn write_kit(repo: &TestRepo) {
    let manifest_schema = json!({
        "required": ["roles"],
        "additionalProperties": false,
        "properties": {"manifest_version": {"const": 2}, "hosts": {"items": {"$ref": "#/$defs/host"}}},
        "patternProperties": {"^(paths|roles|workflows|.*_(targets|hooks|terms))$": {}},
        "$defs": {"host": {"enum": ["claude", "codex", "gemini"]}},
    });
    repo.write_all(&SOURCES).write_all(&[
        ("schemas/wazir-manifest.schema.json", &manifest_schema.to_string()),
        ("schemas/hook.schema.json", r#"{"properties": {"exit_code": {"type": "integer"}}}"#),
        (
            "expertise/composition-map.yaml",
            "always: {editor: [voice.md]}\nstacks: {elm: {editor: [voice.md]}}\npolicy: {tier: review}\n",
        ),
        ("expertise/voice.md", "# Voice\n"),
        ("roles/README.md", "No silver bullet here.\n"),
        ("skills/tidy/SKILL.md", &skill("wz:tidy")),
        (".gitignore", ".wazir/\n"),
    ]);
    export(repo);
}

/// Does what the repository's own export command would.
pub fn export(repo: &TestRepo) {
    let hash = |path: &str| {
        let digest = Sha256::digest(std::fs::read(repo.path(path)).ok()?);
        Some((path.to_owned(), digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()))
    };
    let hashes: Map<_, _> = SOURCES.iter().filter_map(|(path, _)| hash(path)).collect();
    for host in ["claude", "codex"] {
        let file = |name: &str| format!("exports/hosts/{host}/{name}");
        repo.write(file("export.manifest.json"), format!("{:#}", json!({"host": host, "source_hashes": hashes})));
        repo.write(file("host-package.json"), json!({"host": host, "files": ["rules.txt"]}).to_string());
        repo.write(file("rules.txt"), host);
    }
}

pub fn kit() -> TestRepo {
    let repo = TestRepo::new();
    write_kit(&repo);
    repo.commit("start");
    repo
}

fn found_but_for_exports(repo: &TestRepo) -> Vec<String> {
    found(repo, &["--ignore", "project/stale-export"])
}

#[test]
fn a_sound_kit_passes_every_rule() {
    let repo = kit();
    repo.trueup(&["audit", "project"]).exits(0).says("no findings").never_says("WARN");
    for rule in ["project/manifest", "project/hook-definition", "project/stale-export"] {
        assert_eq!(status_of(&repo, rule, &[]), "passed");
    }
}

#[test]
fn the_manifest_is_held_to_its_schema_and_its_files() {
    let repo = kit();
    let cases: [(&str, &str, &[&str]); 9] = [
        ("version: 2", "version: 1", &["manifest wazir.manifest.yaml:1 manifest_version"]),
        ("version: 2", "version: '2'", &["manifest wazir.manifest.yaml:1 manifest_version"]),
        (
            "roles: [editor]",
            "cast: [editor]",
            &["manifest wazir.manifest.yaml:1 roles", "manifest wazir.manifest.yaml:5 cast"],
        ),
        (
            "roles: roles,",
            "a: cast, b: ../up,",
            &["manifest wazir.manifest.yaml:2 cast", "manifest wazir.manifest.yaml:2 ../up"],
        ),
        ("targets: [claude]", "targets: [gemini]", &["manifest wazir.manifest.yaml:4 gemini"]),
        ("[editor]", "[editor, critic]", &["missing-role wazir.manifest.yaml:5 critic"]),
        ("final_pass", "first_pass", &["missing-workflow wazir.manifest.yaml:6 first_pass"]),
        ("silver bullet", "silver bullet, CUTS, tex", &["prohibited-term roles/editor.md:2 CUTS"]),
        ("hosts: [", "hosts: ]", &["syntax wazir.manifest.yaml:3 syntax"]),
    ];
    for (old, new, expected) in cases {
        repo.write(MANIFEST_FILE, MANIFEST.replace(old, new));
        let expected: Vec<_> = expected.iter().map(|finding| format!("high {finding}")).collect();
        assert_eq!(found_but_for_exports(&repo), expected, "{new}");
    }
}

#[test]
fn a_schema_that_cannot_be_used_never_passes_the_manifest() {
    let (repo, schema) = (kit(), "schemas/wazir-manifest.schema.json");
    repo.write(schema, r#"{"$ref": "other.schema.json"}"#);
    assert!(status_of(&repo, "project/manifest", &[]).starts_with("skipped"));
    assert_eq!(found(repo.write(schema, "{\n\"type\": 7}"), &[]), [format!("high invalid-schema {schema}:2 schema")]);
    assert_eq!(found(repo.write(schema, r##"{"allOf": [{"$ref": "#"}]}"##), &[]), NONE);
    assert_eq!(found(repo.remove(schema), &["--staged"]), [format!("high manifest wazir.manifest.yaml:1 {schema}")]);
}

#[test]
fn hook_definitions_match_the_required_hooks_exactly() {
    let repo = kit();
    repo.write(MANIFEST_FILE, MANIFEST.replace("[session_start]", "[session_start, stop]"));
    repo.write("hooks/definitions/extra.yml", DEFINITION.replace("session_start", "extra"));
    repo.write(DEFINITION_FILE, "id: start\nexit_code: two\nhost_fallback: {claude: native, codex: ''}\n");
    let expected = [
        "hooks/definitions/session_start.yaml:1 id",
        "hooks/definitions/session_start.yaml:2 exit_code",
        "hooks/definitions/session_start.yaml:3 host_fallback.codex",
        "wazir.manifest.yaml:7 hooks/definitions/extra.yml",
        "wazir.manifest.yaml:7 stop",
    ];
    assert_eq!(found_but_for_exports(&repo), expected.map(|place| format!("high hook-definition {place}")));
}

#[test]
fn a_missing_expertise_module_is_reported_once() {
    let expected = ["high missing-expertise expertise/composition-map.yaml:1 voice.md"];
    assert_eq!(found(kit().remove("expertise/voice.md"), &["--staged"]), expected);
}

#[test]
fn docs_name_only_skills_and_schemas_that_exist() {
    let repo = kit();
    let doc = "Use `wz:tidy`, wz:critic, wz:<name> and schemas/hook.schema.json.\n\nThen /wz:gone and schemas/gone.json.\n\n\
        ```\nwz:sample schemas/sample.json\n```\n";
    repo.write_all(&[("docs/guide.md", doc), ("docs/plans/next.md", doc), ("agents/critic.md", "# Critic\n")]);
    let expected =
        ["low unknown-skill docs/guide.md:3 /wz:gone", "low unknown-schema docs/guide.md:3 schemas/gone.json"];
    assert_eq!(found(&repo, &[]), expected);
    repo.commit("docs").remove("skills/tidy");
    assert_eq!(found(&repo, &["--staged"]), ["low unknown-skill docs/guide.md:1 wz:tidy"]);
}

#[test]
fn an_edited_source_makes_every_host_stale_until_it_is_rebuilt() {
    let repo = kit();
    repo.write("roles/editor.md", "# Editor\nCuts more.\n").stage_all();
    let stale = |host| format!("high stale-export exports/hosts/{host}/export.manifest.json:5 roles/editor.md");
    assert_eq!(found(&repo, &["--staged"]), ["claude", "codex"].map(stale));
    export(&repo);
    assert_eq!(found(&repo, &["--staged"]).len(), 2, "the rebuilt export is not staged yet");
    assert_eq!(found(repo.stage_all(), &["--staged"]), NONE);
}

#[test]
fn an_export_needs_its_files_and_a_record_of_each_declared_source() {
    let repo = kit();
    repo.write(MANIFEST_FILE, MANIFEST.replace("[editor]", "[editor, critic]")).write("roles/critic.md", "# Critic\n");
    export(&repo);
    repo.remove("exports/hosts/claude/rules.txt").remove("exports/hosts/codex/export.manifest.json");
    let expected = [
        "exports/hosts/claude/export.manifest.json:3 roles/critic.md",
        "exports/hosts/claude/host-package.json:1 exports/hosts/claude/rules.txt",
        "wazir.manifest.yaml:3 exports/hosts/codex/export.manifest.json",
    ];
    assert_eq!(found(&repo, &[]), expected.map(|place| format!("high stale-export {place}")));
}

#[test]
fn a_checkout_with_crlf_is_not_stale() {
    let clone = kit().clone_to("clone", &["--config", "core.autocrlf=true"]);
    assert!(clone.read("roles/editor.md").contains('\r'));
    assert_eq!(found(&clone, &[]), NONE);
}

#[test]
fn only_the_trusted_export_command_mends_a_stale_export() {
    let repo = kit();
    repo.write("roles/editor.md", "# Editor\nCuts more.\n");
    export(&repo);
    std::fs::rename(repo.path("exports"), repo.path("built")).unwrap();
    repo.git(&["checkout", "-q", "exports"]);
    let command = "[[command]]\nname = \"wazir-export\"\nrun = [\"true\"]\nfix = [\"cp\", \"-R\", \"built/hosts\", \"exports\"]\n";
    repo.write("trueup.toml", command).commit("edit a role");
    repo.trueup(&["audit", "project", "--fix"]).exits(1).says("trust");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.trueup(&["audit", "project", "--fix", "--trust"]).exits(0);
    assert_eq!(found(&repo, &[]), NONE);
}
