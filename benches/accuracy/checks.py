"""Runs trueup on a private clone of each repository, and keeps the raw results."""

import hashlib
import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from labels import BadInput, Pin, Place

Mode = Literal["scan", "replay"]

TIMEOUT_SECONDS = 900
CONTEXT_LINES = 4


@dataclass(frozen=True)
class Finding:
    repository: str
    commit: str
    mode: Mode
    rule: str
    severity: str
    path: str
    line: int
    subject: str
    message: str
    fix: dict[str, str] | None
    # The numbered lines around it.
    context: list[str]

    @property
    def place(self) -> Place:
        return Place(self.repository, self.commit, self.path, self.line, self.rule)

    @property
    def is_high(self) -> bool:
        return self.severity in ("high", "critical")

    @property
    def has_safe_fix(self) -> bool:
        return self.fix is not None and self.fix["safety"] == "safe"


@dataclass(frozen=True)
class Check:
    """One run of `trueup check`."""

    repository: str
    commit: str
    mode: Mode
    findings: list[Finding]
    skips: list[str]
    # Why there is no report, as after exit status 2.
    error: str | None


def run(*command: str | Path, directory: Path | None = None) -> subprocess.CompletedProcess[str]:
    # The caller's git config and variables must not change a result.
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.run(
        command,
        cwd=directory,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TIMEOUT_SECONDS,
        check=False,
    )


def output_of(*command: str | Path, directory: Path | None = None) -> str:
    done = run(*command, directory=directory)
    if done.returncode != 0:
        raise BadInput(f"`{' '.join(map(str, command))}` exited with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


class Trueup:
    def __init__(self, binary: Path) -> None:
        self.binary = binary
        self.digest = hashlib.sha256(binary.read_bytes()).hexdigest()[:16]
        sections = output_of(binary, "explain", "--reference").split("\n## ")[1:]
        listed = output_of(binary, "explain", directory=Path(binary.anchor))
        self.rules = [line.split()[0] for line in listed.splitlines()]
        self.opt_in_rules = {section.split()[0] for section in sections if "Off until `[rules]`" in section}

    def arguments(self, commit: str, mode: Mode) -> list[str | Path]:
        """Neither `--trust` nor a record of trust is there, so no program that a repository names can run."""
        scope = ["--select", ",".join(self.rules)] if mode == "scan" else ["--since", f"{commit}^"]
        return [self.binary, "check", "--rev", commit, "--format", "json", "--ignore", "commands", *scope]


def find_source(clones: Path, repository: str) -> Path:
    folder = clones / repository.replace("/", "+")
    for candidate in (folder / ".git", folder, folder / "repo/.git", folder / "repo"):
        if (candidate / "HEAD").is_file() and (candidate / "objects").is_dir():
            return candidate
    raise BadInput(f"{folder} is not a clone of {repository}")


class Checker:
    """Checks one repository. `keep` holds its clone, and its results for each build of trueup."""

    def __init__(self, trueup: Trueup, pin: Pin, clones: Path, keep: Path) -> None:
        self.trueup = trueup
        self.pin = pin
        name = pin.repository.replace("/", "+")
        self.results = keep / "results" / trueup.digest / name
        self.results.mkdir(parents=True, exist_ok=True)
        self.clone = keep / "clones" / name
        if not self.clone.exists():
            output_of("git", "clone", "--quiet", "--bare", "--shared", find_source(clones, pin.repository), self.clone)
        if run("git", "cat-file", "-e", f"{pin.commit}^{{commit}}", directory=self.clone).returncode != 0:
            raise BadInput(f"the clone of {pin.repository} lacks the commit {pin.commit}")

    def scan_and_replay(self, count: int) -> list[Check]:
        listing = ["git", "rev-list", "--first-parent", "--min-parents=1", f"--max-count={count}", "--reverse"]
        commits = output_of(*listing, self.pin.commit, directory=self.clone).split()
        checks = [self.kept_or_new(self.pin.commit, "scan")]
        checks += [self.kept_or_new(commit, "replay") for commit in commits]
        print(f"{self.pin.repository}: scanned, and {len(commits)} commits replayed", file=sys.stderr, flush=True)
        return checks

    def kept_or_new(self, commit: str, mode: Mode) -> Check:
        file = self.results / f"{mode}-{commit}.json"
        if file.exists():
            kept = json.loads(file.read_text(encoding="utf-8"))
            return Check(**kept | {"findings": [Finding(**finding) for finding in kept["findings"]]})
        check = self.check(commit, mode)
        # A failure may be the machine's, so it is tried again next time.
        if check.error is None:
            draft = file.with_suffix(".part")
            draft.write_text(json.dumps(asdict(check)), encoding="utf-8")
            draft.replace(file)
        return check

    def check(self, commit: str, mode: Mode) -> Check:
        def failed(error: str) -> Check:
            return Check(self.pin.repository, commit, mode, findings=[], skips=[], error=error)

        try:
            done = run(*self.trueup.arguments(commit, mode), directory=self.clone)
        except subprocess.TimeoutExpired:
            return failed(f"no result in {TIMEOUT_SECONDS} s")
        if done.returncode not in (0, 1):
            return failed(f"exit status {done.returncode}: {done.stderr.strip()}")
        report = json.loads(done.stdout)
        docs: dict[str, list[str]] = {}
        findings = []
        for found in report["findings"]:
            if found["path"] not in docs:
                shown = run("git", "cat-file", "blob", f"{commit}:{found['path']}", directory=self.clone)
                docs[found["path"]] = shown.stdout.split("\n") if shown.returncode == 0 else []
            findings.append(self.finding(commit, mode, found, docs[found["path"]]))
        skips = sorted({entry["reason"] for entry in report["checks"] if entry["status"] == "skipped"})
        return Check(self.pin.repository, commit, mode, findings, skips, error=None)

    def finding(self, commit: str, mode: Mode, found: dict[str, Any], lines: list[str]) -> Finding:
        first, last = max(found["line"] - CONTEXT_LINES, 1), found["line"] + CONTEXT_LINES
        context = [f"{number}: {text}" for number, text in enumerate(lines[first - 1 : last], first)]
        copied = {name: found[name] for name in ("rule", "severity", "path", "line", "subject", "message", "fix")}
        return Finding(self.pin.repository, commit, mode, context=context, **copied)
