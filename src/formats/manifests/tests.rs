use proptest::prelude::*;

use super::*;

static FORMATS_WITH_TASKS: [&ManifestFormat; 9] = [
    &package_json::FORMAT,
    &makefile::FORMAT,
    &justfile::FORMAT,
    &taskfile::FORMAT,
    &rakefile::FORMAT,
    &gradle_settings::FORMAT,
    &compose_file::FORMAT,
    &tox_ini::FORMAT,
    &noxfile::FORMAT,
];

fn parse(path: &str, source: &str) -> Manifest {
    let mut formats = FORMATS_WITH_TASKS.iter().chain(FORMATS_WITH_VERSIONS);
    formats.find(|format| format.can_read(path)).unwrap().parse_or_unknown(path, source)
}

#[test]
fn each_format_gives_its_tasks_and_patterns() {
    let cases = [
        ("package.json", r#"{"name": "a", "scripts": {"b:c": "x", "d": "y"}}"#, "b:c d"),
        ("package.json", "{ broken", "*"),
        (
            "a.rake",
            "namespace :a do\n  task b: :environment do\n  end\nend\ntask 'c'\nRake::TestTask.new(:d)\n",
            "a:b c d",
        ),
        ("settings.gradle", "include ':a:b',\n  'c'\n// include 'd'\nincludeBuild('tools/e')\n", "a a:b c e e:*"),
        ("settings.gradle.kts", "names.forEach { include(it) }\n", "*"),
        ("compose.test.yml", "services:\n  a: {image: b}\n", "a"),
        ("tox.ini", "[tox]\nenvlist = a, b\n[testenv:c]\n[testenv:{d,e}]\n", "a b c d e"),
        (
            "noxfile.py",
            "@nox.session\ndef a(s): pass\n@nox.session(name='b-c')\ndef d(s): pass\ndef e(): pass\n",
            "a b-c",
        ),
        ("mise.toml", "[tasks.a]\nalias = 'b'\n", "a b"),
        (
            "Makefile",
            "X := a:b\nALL = c d\n.PHONY: ghost\nb $(ALL): e ## help\n\techo f: g\nrun-%:\n$(OUT)/x:\nh \\\n i::\n",
            "b c d h i run-* */x",
        ),
        ("rules.mk", "define rule\nhidden:\nendef\nbuild: CFLAGS += -g\n", "build"),
        ("Makefile", "ALL = a\nALL += b\n$(ALL):\n", "a b"),
        ("Makefile", "$(call program,a)\n", "*"),
        ("Makefile", "${eval a: b}\n", "*"),
        ("Makefile", "$(info hello)\n$(if $(A),,$(error no A))\nlater = $(eval x)\na:\n", "a"),
        ("package.yaml", "scripts:\n  a: x\n", "a"),
        ("Makefile", "include $(SDK)/rules.mk\n", "*"),
        (
            "justfile",
            "set shell := ['sh']\nv := '1'\nalias t := test\n[private]\n@test a='b:c' *rest: lint\n  x: y\nmod web\n",
            "t test web web::*",
        ),
        (
            "Taskfile.yml",
            "includes: {docs: ./docs}\ntasks:\n  a: {aliases: [b]}\n  'c:*': echo\n",
            "a b docs c:* docs:*",
        ),
    ];
    for (path, source, expected) in cases {
        let manifest = parse(path, source);
        let patterns = manifest.task_patterns.iter().map(|pattern| format!("{}*{}", pattern.prefix, pattern.suffix));
        let names: Vec<_> = manifest.tasks.keys().cloned().chain(patterns).collect();
        assert_eq!(names.join(" "), expected, "{source}");
    }
}

#[test]
fn a_crate_installs_its_binaries_and_the_crates_from_outside() {
    let source = "[package]\nname = 'a'\n[[bin]]\nname = 'b'\n[dependencies]\nc = '1'\nd.path = '../d'\n";
    let manifest = parse("Cargo.toml", source);
    assert_eq!(manifest.package.as_deref(), Some("a"));
    assert_eq!(Vec::from_iter(manifest.installed_names()), ["b", "c"]);
}

#[test]
fn each_format_gives_its_versions() {
    let cases = [
        (
            "package.json",
            r#"{"dependencies": {"a": "^1"}, "engines": {"node": ">=20"}, "packageManager": "pnpm@9.1.0+sha1.x"}"#,
            "a ^1, node >=20, pnpm 9.1.0",
        ),
        ("composer.json", r#"{"require": {"php": "^8.2"}, "require-dev": {"a/b": "1.0"}}"#, "php ^8.2, a/b 1.0"),
        (
            "Cargo.toml",
            "[package]\nrust-version = '1.80'\n[dependencies]\na = { version = '0.7' }\nb.workspace = true\n",
            "a 0.7, rust 1.80",
        ),
        ("rust-toolchain.toml", "[toolchain]\nchannel = 'stable'\n", "rust stable"),
        (
            "pyproject.toml",
            "[project]\nrequires-python = '>=3.11'\ndependencies = ['a[x] >=2,<3; os_name == \"nt\"', 'b']\n",
            "python >=3.11, a >=2,<3",
        ),
        ("requirements-dev.txt", "# a==1\r\n-r base.txt\r\nb==2.1 # pinned\r\n", "b ==2.1"),
        (
            "go.mod",
            "module x.io/m\ngo 1.22\nrequire (\n\tx.io/a/v4 v4.1.0\n\tx.io/b v1.0.0 // indirect\n)\nrequire x.io/c v0.2.0\n",
            "go 1.22, a v4.1.0, c v0.2.0",
        ),
        ("Gemfile", "ruby '3.3.0'\ngem \"a\", \"~> 7.1\"\ngem 'b'\n", "ruby 3.3.0, a ~> 7.1"),
        (".tool-versions", "nodejs 22.1.0 # lts\n", "nodejs 22.1.0"),
        ("global.json", r#"{"sdk": {"version": "8.0.100"}}"#, "dotnet 8.0.100"),
        (
            "Package.swift",
            "// swift-tools-version: 5.9\n.package(url: \"https://a.example/b.git\", from: \"1.2.0\")",
            "swift 5.9, b 1.2.0",
        ),
        ("gradle/libs.versions.toml", "[versions]\nkotlin = '2.1.0'\n", "kotlin 2.1.0"),
        ("pom.xml", "<maven.compiler.release>17</maven.compiler.release><a.version>2.1</a.version>", "java 17, a 2.1"),
        ("mise.toml", "[tools]\nnode = '22'\n", "node 22"),
        ("pnpm-workspace.yaml", "catalog: {a: ^1}\ncatalogs: {old: {b: ^2}}\n", "b ^2, a ^1"),
        ("gradle-wrapper.properties", "distributionUrl=https\\://a.example/gradle-8.10-bin.zip\r\n", "gradle 8.10"),
        ("Package.swift", "platforms: [.macOS(.v10_15), .iOS(\"17.2\")]", "macOS 10.15, iOS 17.2"),
        ("pom.xml", "<!-- <java.version>8</java.version> --><java.version>1.8</java.version>", "java 8"),
        ("web/.nvmrc", "v22\n", "node v22"),
        (".python-version", "3.12\n", "python 3.12"),
    ];
    for (path, source, expected) in cases {
        let versions = format_with_versions(path).unwrap().parse(path, source).unwrap().versions;
        let shown: Vec<_> = versions.iter().map(|version| format!("{} {}", version.name, version.written)).collect();
        assert_eq!(shown.join(", "), expected);
    }
}

proptest! {
    #![proptest_config(crate::base::property::repeatable())]

    #[test]
    fn a_task_or_an_error_is_found_in_the_text(
        source in r#"(include |define |endef|alias |mod |import |tasks:|:=|\$\(|é|[a-c]|[ \t\n:=+%*#@'"(){}\\]){0,30}"#,
    ) {
        for format in FORMATS_WITH_TASKS.iter().chain(FORMATS_WITH_VERSIONS) {
            match format.parse(format.id, &source) {
                Ok(manifest) => {
                    let mut letters = manifest.tasks.keys().flat_map(|task| task.chars()).filter(|it| it.is_alphabetic());
                    prop_assert!(letters.all(|letter| source.contains(letter)));
                }
                Err(error) => prop_assert!(error.offset <= source.len()),
            }
        }
    }
}
