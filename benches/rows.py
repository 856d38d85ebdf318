"""The rows on generated repositories, and the target for each."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import claims
from generate import CITED, TRACK_DATE, Shape
from measure import Contender, median_milliseconds
from results import HOOK, Result, faster, milliseconds, our_hook, peer_hooks, within
from workspace import NotMeasured, Repository, Workspace

ABOUT_TEN = 12
GIT_LOG = "`git log --no-renames --name-status`"
GIT_DIFF = "`git diff --cached --name-only`"


def stage_edit(repository: Repository) -> None:
    (repository.root / CITED.path()).write_text(CITED.text(revision=-1))
    repository.git("add", CITED.path())


def stage_rename(repository: Repository) -> str:
    renamed = str(Path(CITED.path()).with_stem("renamed"))
    repository.git("mv", CITED.path(), renamed)
    return renamed


def merge_main_repeatedly(repository: Repository, count: int) -> Path:
    """Makes a branch that merges each of main's last commits, then renames a cited file. Gives pre-push's input."""
    repository.git("update-ref", "refs/remotes/origin/main", "HEAD")
    tip, *merged = repository.git("rev-list", "--reverse", f"-{count + 1}", "HEAD").split()
    for commit in merged:
        tip = repository.git("commit-tree", "-m", "Merge main", "-p", tip, "-p", commit, f"{commit}^{{tree}}")
    stage_rename(repository)
    tip = repository.git("commit-tree", "-m", "Rename", "-p", tip, repository.git("write-tree"))
    line = repository.root / ".git/pushed"
    line.write_text(f"refs/heads/topic {tip} refs/heads/topic {'0' * len(tip)}\n")
    return line


def git_diff(repository: Repository, prepare: Callable[[], object] = lambda: None) -> Contender:
    return Contender(GIT_DIFF, repository, ["git", "diff", "--cached", "--name-only"], prepare)


class Rows:
    def __init__(self, workspace: Workspace, shrink: int, seconds: float) -> None:
        def shrunk(count: int) -> int:
            return max(count // shrink, 3)

        self.workspace = workspace
        self.time = partial(median_milliseconds, seconds=seconds)
        self.small = Shape(files=shrunk(1_000), docs=shrunk(20))
        self.large = Shape(files=shrunk(100_000), docs=shrunk(200))
        self.long = replace(self.small, commits=shrunk(100_000))
        middle = replace(self.large, files=shrunk(10_000))
        with_findings = replace(self.small, docs=self.large.docs)
        self.tenfold = {
            "files": (middle, self.large),
            "docs": (middle, replace(middle, docs=shrunk(2_000))),
            "findings": tuple(replace(with_findings, findings=shrunk(count)) for count in (1_000, 10_000)),
            "commits": tuple(replace(self.small, commits=shrunk(count)) for count in (1_000, 10_000)),
            "claims": tuple(replace(self.small, claims=shrunk(count)) for count in (300, 3_000)),
            "tracks": tuple(replace(self.small, tracks=shrunk(count)) for count in (1_000, 10_000)),
            "plans": tuple(replace(self.small, plans=shrunk(count)) for count in (1_000, 10_000)),
        }

    def by_name(self) -> dict[str, Callable[[], Iterator[Result]]]:
        return {
            "edit-small": partial(self.edit, self.small, 4),
            "edit-large": partial(self.edit, self.large, 10),
            "edit-beside-plans": self.edit_beside_plans,
            "rename": self.rename,
            "command-small": partial(self.command, self.small),
            "command-large": partial(self.command, self.large),
            "fix": self.fix,
            "history": self.history,
            "memory": self.memory,
            **{f"scale-{part}": partial(self.scale, part) for part in self.tenfold},
            "scale-merges": self.merges,
        }

    def prepare(self) -> None:
        for shape in {self.small, self.large, self.long}.union(*self.tenfold.values()):
            self.workspace.generated(shape)

    def with_hooks(self, shape: Shape, config: str | None = None) -> Repository:
        repository = self.workspace.generated(shape)
        if config is not None:
            (repository.root / "trueup.toml").write_text(config)
            repository.git("add", "trueup.toml")
            repository.git("commit", "--quiet", "--no-verify", "--message", "Configure trueup")
        self.workspace.install_hooks(repository)
        return repository

    def first_check(self, repository: Repository) -> Contender:
        return Contender("trueup", repository, [self.workspace.trueup, "check"], repository.drop_cache, codes=(0, 1))

    def edit(self, shape: Shape, factor: int) -> Iterator[Result]:
        repository = self.with_hooks(shape)
        stage_edit(repository)
        times = self.time([our_hook(repository), *peer_hooks(repository), git_diff(repository)])
        work = f"pre-commit, one edited file of {shape.files:,}"
        yield faster(work, times, ["prek", "lefthook"], factor)
        if shape == self.large:
            yield within(work, times, GIT_DIFF, 2)

    def edit_beside_plans(self) -> Iterator[Result]:
        shape = self.tenfold["plans"][-1]
        repository = self.with_hooks(shape)
        stage_edit(repository)
        self.require_passing(repository, "plans", "--staged")
        without = "the same with `TRUEUP_SKIP=plans`"
        hook = our_hook(repository)
        # Both go through `env`, so that its start is in both times.
        ours = replace(hook, command=["env", "TRUEUP_SKIP=", *HOOK])
        times = self.time([ours, replace(hook, name=without, command=["env", "TRUEUP_SKIP=plans", *HOOK])])
        yield within(f"pre-commit, one edited source file beside {shape.plans:,} items a format", times, without, 1.05)

    def rename(self) -> Iterator[Result]:
        repository = self.with_hooks(self.large)
        blocked = replace(our_hook(repository), codes=(1,), says=stage_rename(repository))
        times = self.time([blocked, *peer_hooks(repository)])
        yield faster(f"pre-commit, a cited file of {self.large.files:,} renamed", times, ["prek", "lefthook"], 4)

    def command(self, shape: Shape) -> Iterator[Result]:
        repository = self.with_hooks(shape, '[[command]]\nname = "no-op"\nrun = ["true", "{files}"]\n')
        stage_edit(repository)
        self.require_passing(repository, "commands/no-op", "--staged")
        times = self.time([our_hook(repository), *peer_hooks(repository)])
        yield faster(f"pre-commit with a no-op command, {shape.files:,} files", times, ["prek", "lefthook"], 2)

    def fix(self) -> Iterator[Result]:
        repository = self.workspace.generated(self.large)
        citing = repository.git("grep", "--cached", "-lF", CITED.path(), "--", "*.md").splitlines()
        renamed = stage_rename(repository)
        undo = partial(repository.git, "checkout", "--quiet", "HEAD", "--", *citing)
        fix = Contender("trueup", repository, [self.workspace.trueup, "fix", "--staged"], undo)
        times = self.time([git_diff(repository, undo), fix])
        if renamed not in repository.git("show", ":AGENTS.md"):
            raise NotMeasured("the fix was not staged")
        yield within(f"`fix --staged`, one rename among {self.large.files:,} files", times, GIT_DIFF, 30)

    def history(self) -> Iterator[Result]:
        """Whether a new, dead path was ever here is a question for history."""
        repository = self.with_hooks(self.long)
        invented = str(Path(CITED.path()).with_stem("never_written"))
        with (repository.root / "AGENTS.md").open("a") as doc:
            doc.write(f"\nSessions are kept in `{invented}`.\n")
        repository.git("add", "AGENTS.md")
        repository.use_hooks_of("trueup")
        first = replace(our_hook(repository), prepare=repository.drop_cache, says="medium")
        log = Contender(GIT_LOG, repository, ["git", "log", "--no-renames", "--name-status"])
        work = f"the first pre-commit that needs history, at {self.long.commits:,} commits"
        yield within(work, self.time([first, log]), GIT_LOG, 0.25)

    def merges(self) -> Iterator[Result]:
        def push_after(count: int) -> Contender:
            repository = self.with_hooks(replace(self.small, commits=count + 3))
            line = merge_main_repeatedly(repository, count)
            hook = ["git", "hook", "run", f"--to-stdin={line}", "pre-push", "--", "origin", "origin"]
            repository.use_hooks_of("trueup")
            return Contender(f"{count} merges", repository, hook, codes=(1,), says="docs/dead-path")

        fewer, more = self.time([push_after(20), push_after(200)]).values()
        work = "pre-push of a branch that merged main 200 times"
        yield within(work, {"trueup": more, "20 times": fewer}, "20 times", ABOUT_TEN)

    def memory(self) -> Iterator[Result]:
        def under(work: str, contender: Contender, limit: int) -> Result:
            peak = contender.peak_megabytes()
            work = f"peak memory, {work}, {self.large.files:,} files"
            return Result(work, f"{peak:.0f} MB", "", "", f"under {limit} MB", peak < limit)

        repository = self.with_hooks(self.large)
        yield under("`check`", self.first_check(repository), 300)
        stage_edit(repository)
        repository.drop_cache()
        yield under("pre-commit of an edit", our_hook(repository), 100)
        stage_rename(repository)
        repository.drop_cache()
        yield under("pre-commit of a rename", replace(our_hook(repository), codes=(1,)), 100)

    def require_passing(self, repository: Repository, rules: str, *flags: str) -> None:
        """A skipped check would be quick, and its time meaningless."""
        checks = json.loads(repository.run(self.workspace.trueup, "check", "--format=json", *flags))["checks"]
        if not any(check["rule"].startswith(rules) and check["status"] == "passed" for check in checks):
            raise NotMeasured(f"trueup did not run {rules}")

    def require_findings(self, repository: Repository, rules: Sequence[str]) -> None:
        report = repository.run(self.workspace.trueup, "check", "--format=json", codes=(0, 1))
        if silent := set(rules) - {finding["rule"] for finding in json.loads(report)["findings"]}:
            raise NotMeasured(f"trueup found nothing by {', '.join(sorted(silent))}")

    def scale(self, part: str) -> Iterator[Result]:
        def contender(shape: Shape) -> Contender:
            check = self.first_check(self.workspace.generated(shape))
            check = replace(check, name=f"{getattr(shape, part):,}", says=f"{shape.findings} findings")
            if part == "claims":
                self.require_findings(check.repository, claims.RULES)
                return replace(check, says="findings")
            if part not in ("tracks", "plans"):
                return check
            flags = [f"--select={part}", f"--now={TRACK_DATE}"]
            self.require_passing(check.repository, part, *flags)
            return replace(check, command=[*check.command, *flags], codes=(0,), says="no findings")

        def result(what: str, values: list[float], show: Callable[[float], str]) -> Result:
            ratio = values[1] / values[0]
            work, against = f"{what} of `check`, {more.name} {part}", f"{fewer.name} {part} {show(values[0])}"
            return Result(work, show(values[1]), against, f"{ratio:.2f}x", f"at most {ABOUT_TEN}x", ratio <= ABOUT_TEN)

        fewer, more = map(contender, self.tenfold[part])
        yield result("time", list(self.time([fewer, more]).values()), milliseconds)
        yield result("memory", [fewer.peak_megabytes(), more.peak_megabytes()], lambda peak: f"{peak:.0f} MB")
