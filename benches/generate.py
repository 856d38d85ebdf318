"""Writes a made-up monorepo and its history as a `git fast-import` stream. The same shape gives the same commits."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import claims

NOUNS = (
    "account", "billing", "cache", "catalog", "device", "export", "gateway", "invoice", "ledger", "member",
    "notice", "order", "payment", "policy", "quota", "report", "search", "session", "tenant", "upload",
)  # fmt: skip
VERBS = ("load", "parse", "render", "resolve", "store", "validate", "merge", "publish")
LAYERS = ("api", "core", "jobs", "models", "storage")
LANGUAGES = ("ts", "ts", "py", "rs", "go")
FILES_PER_DIRECTORY = 10
FILES_PER_PACKAGE = 500
CITATIONS_PER_DOC = 12
FIRST_COMMIT_TIME = 1_750_000_000
TRACK_DATE = "2025-06-20"

FUNCTIONS = {
    "ts": "export function {name}(input: string, limit: number): string[] {{\n"
    '  const parts = input.split(",");\n  return parts.slice(0, limit + {number});\n}}\n',
    "py": "def {name}(text: str, limit: int) -> list[str]:\n"
    '    parts = text.split(",")\n    return parts[: limit + {number}]\n',
    "rs": "pub fn {name}(input: &str, limit: usize) -> Vec<&str> {{\n"
    "    let parts = input.split(',');\n    parts.take(limit + {number}).collect()\n}}\n",
    "go": "func {name}(input string, limit int) []string {{\n"
    '\tparts := strings.Split(input, ",")\n\treturn parts[:limit+{number}]\n}}\n',
}

# Each peer runs `true` on the staged files.
PEER_CONFIGS = {
    ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
    "  - {id: no-op, name: no-op, language: system, entry: 'true'}\n",
    "lefthook.yml": "no_auto_install: true\npre-commit:\n  commands:\n    no-op:\n      run: 'true {staged_files}'\n",
}


@dataclass(frozen=True)
class Shape:
    files: int
    """Source files. The docs and manifests come on top."""
    docs: int
    findings: int = 20
    """Citations of files that the second commit removed."""
    commits: int = 100
    tracks: int = 0
    plans: int = 0
    """Items in each of the six planning formats."""
    claims: int = 0
    """Of each kind that needs a site, a manifest or a search for a name."""

    def name(self) -> str:
        return "-".join(f"{count}{part}" for part, count in vars(self).items() if count)


def package(number: int) -> str:
    return f"packages/{NOUNS[number % len(NOUNS)]}-{number}"


@dataclass(frozen=True)
class Source:
    number: int

    def language(self) -> str:
        return LANGUAGES[self.number // FILES_PER_PACKAGE % len(LANGUAGES)]

    def noun(self) -> str:
        return NOUNS[self.number * 7 % len(NOUNS)]

    def path(self) -> str:
        directory = self.number % FILES_PER_PACKAGE // FILES_PER_DIRECTORY
        folder = f"{LAYERS[directory % len(LAYERS)]}/{NOUNS[directory // len(LAYERS)]}"
        return f"{package(self.number // FILES_PER_PACKAGE)}/src/{folder}/{self.noun()}_{self.number}.{self.language()}"

    def function(self, index: int) -> str:
        verb = VERBS[(self.number + index) % len(VERBS)]
        if self.language() in ("py", "rs"):
            return f"{verb}_{self.noun()}_{self.number}"
        return f"{verb}{self.noun().title()}{self.number}"

    def text(self, revision: int = 0) -> str:
        """Revisions differ in the body of one function."""
        header = 'package app\n\nimport "strings"\n\n' if self.language() == "go" else ""
        form = FUNCTIONS[self.language()]
        numbers = [revision, *range(1, 3 + self.number % 6)]
        return header + "\n".join(form.format(name=self.function(i), number=number) for i, number in enumerate(numbers))


CITED = Source(0)
"""The first doc cites this file, and a function in it."""


def doc_path(number: int, packages: int) -> str:
    if number == 0:
        return "AGENTS.md"
    if number % 2 == 1 and number // 2 < packages:
        return f"{package(number // 2)}/{'AGENTS' if number % 4 == 1 else 'CLAUDE'}.md"
    topic = f"{NOUNS[number % len(NOUNS)]}-{number}"
    return f".claude/rules/{topic}.md" if number % 3 else f".claude/agents/{topic}.md"


def doc_text(number: int, shape: Shape, packages: int) -> str:
    chance = random.Random(number)
    home = number // 2 % packages
    nearby = range(home * FILES_PER_PACKAGE, min(shape.files, (home + 1) * FILES_PER_PACKAGE))
    cited = [Source(each) for each in chance.sample(nearby, min(CITATIONS_PER_DOC, len(nearby)))]
    linked, *listed = [*cited, CITED] if number == 0 else cited
    to_root = "../" * doc_path(number, packages).count("/")
    lines = [
        f"# Working on {NOUNS[number % len(NOUNS)]}",
        (
            f"Most of this lives under `{package(home)}/src/`. Start with [the entry point]({to_root}{linked.path()}),\n"
            "and see [the commands](#commands) before you push. Requests and replies are `application/json`."
        ),
        "## Layout",
        "\n".join(
            f"- `{source.path()}` handles each {source.noun()}. Call `{source.function(0)}()` first, since it\n"
            "  trims the input and applies the limit that the caller's plan allows."
            for source in listed
        ),
        "## Commands",
        f"```sh\nnpm run lint\nmake check\n./scripts/setup.sh\ncd {package(home)} && npm run build\n```",
        "## Conventions",
        (
            "Keep functions small, and put a test beside each change. Rebase on `origin/main` before asking for\n"
            "a review, and make sure that the description says why the change is needed."
        ),
        *(f"Retries are handled in `{removed(each)}`." for each in range(number, shape.findings, shape.docs)),
    ]
    return "\n\n".join(lines) + "\n"


def removed(number: int) -> str:
    return f"{package(0)}/src/retry/group{number // FILES_PER_DIRECTORY}/backoff_{number}.ts"


def track_files(number: int) -> Iterator[tuple[str, str]]:
    """Each track depends on the one before it, so together they make one long chain."""

    def track_id(number: int) -> str:
        return f"{NOUNS[number % len(NOUNS)]}-{number}_{TRACK_DATE.replace('-', '')}090000Z"

    shared = f"title: Step {number}\nstatus: pending\ntype: feature\ncreated: '{TRACK_DATE}'\nupdated: '{TRACK_DATE}'\n"
    deps = f"deps:\n- {track_id(number - 1)}\n" if number else "deps: []\n"
    plan = "spec:\n  summary: One step.\nplan:\n- phase: Build\n  tasks:\n  - text: Write it\n    done: false\n"
    yield f".agent/kf/tracks/{track_id(number)}/meta.yaml", f"{shared}approved: false\n{deps}"
    yield f".agent/kf/tracks/{track_id(number)}/track.yaml", f"id: {track_id(number)}\n{shared}{plan}"


def plan_files(count: int) -> Iterator[tuple[str, str]]:
    """Sound plans with `count` items in each format. The tasks make one long chain, and the lists one long file each."""
    numbers = range(1, count + 1)
    yield ".specify/memory/constitution.md", "# Principles\n"
    yield "backlog/config.yml", "project_name: monorepo\n"
    rows = "".join(f"| [{number}]({number:05}-step.md) | Accepted |\n" for number in numbers)
    yield "docs/adr/README.md", f"| Record | Status |\n|---|---|\n{rows}"
    entries = "".join(f"  {number}-1-step: done\n" for number in numbers)
    yield "_bmad-output/sprint-status.yaml", f"development_status:\n{entries}"
    yield ".planning/ROADMAP.md", "".join(f"- [ ] {number:02}-01-PLAN.md\n" for number in numbers)
    blocks = [f"### Requirement: Step {number}\nIt SHALL work.\n#### Scenario: Once\n" for number in numbers]
    yield "openspec/specs/steps/spec.md", "## Requirements\n" + "".join(blocks)
    for number, block in zip(numbers, blocks, strict=True):
        yield f"openspec/changes/step-{number}/specs/steps/spec.md", f"## MODIFIED Requirements\n{block}"
        yield f"docs/adr/{number:05}-step.md", f"# {number}. Step\n\nStatus: Accepted\n"
        earlier = f"task-{number - 1}" if number > 1 else ""
        task = f"---\nid: task-{number}\nstatus: To Do\ndependencies: [{earlier}]\n---\n"
        yield f"backlog/tasks/task-{number} - Step.md", task
        yield f"_bmad-output/{number}-1-step.md", f"# Story {number}.1\n\nStatus: done\n"
        yield f"specs/{number:03}-step/spec.md", f"# Step {number}\n\n- **FR-001**: It works\n"
        yield f".planning/phases/{number:02}-step/{number:02}-01-PLAN.md", f"---\ndepends_on: []\n---\nStep {number}\n"


def first_files(shape: Shape) -> Iterator[tuple[str, str]]:
    packages = -(-shape.files // FILES_PER_PACKAGE)
    scripts = {"build": "tsc --build", "lint": "eslint .", "test": "vitest run"}
    yield from PEER_CONFIGS.items()
    yield ".gitignore", "node_modules/\ndist/\n"
    yield "Makefile", "check:\n\tnpm run lint\n"
    yield "scripts/setup.sh", "#!/bin/sh\nnpm install\n"
    yield "package.json", json.dumps({"name": "monorepo", "workspaces": ["packages/*"], "scripts": scripts}, indent=2)
    for number in range(packages):
        yield f"{package(number)}/package.json", json.dumps({"name": f"@app/p{number}", "scripts": scripts}, indent=2)
        yield (
            f"{package(number)}/README.md",
            f"# Package {number}\n\nIts scripts are in [the manifest](package.json).\n",
        )
    for source in map(Source, range(shape.files)):
        yield source.path(), source.text()
    for number in range(shape.findings):
        yield removed(number), f"export const attempts{number} = {number};\n"
    for number in range(shape.docs):
        yield doc_path(number, packages), doc_text(number, shape, packages)
    if shape.tracks:
        yield ".agent/kf/config.yaml", "project_name: monorepo\nprimary_branch: main\n"
    for number in range(shape.tracks):
        yield from track_files(number)
    if shape.plans:
        yield from plan_files(shape.plans)
    if shape.claims:
        yield from claims.first_files(shape.claims)


def write_history(shape: Shape, stream: IO[bytes]) -> None:
    def commit(number: int) -> None:
        committer = f"committer Bench <bench@example.com> {FIRST_COMMIT_TIME + 60 * number} +0000"
        stream.write(f"commit refs/heads/main\n{committer}\ndata <<END\nChange {number}\nEND\n".encode())

    def put(path: str, text: str) -> None:
        mode = "755" if path.endswith(".sh") else "644"
        stream.write(f"M {mode} inline {path}\ndata {len(text)}\n{text}\n".encode("ascii"))

    commit(0)
    for path, text in first_files(shape):
        put(path, text)
    commit(1)
    stream.writelines(f"D {removed(number)}\n".encode() for number in range(shape.findings))
    stream.writelines(f"D {path}\n".encode() for path in claims.removed_files(shape.claims))
    for path, text in claims.edited_files(shape.claims):
        put(path, text)
    chance = random.Random(0)
    for number in range(2, shape.commits):
        commit(number)
        for source in map(Source, chance.sample(range(shape.files), 3)):
            put(source.path(), source.text(revision=number))
