"""What is measured, and the target for each."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from generate import CITED, TRACK_DATE, Shape
from measure import Contender, median_milliseconds
from workspace import NotMeasured, Repository, Workspace

ABOUT_TEN = 12
HOOK = ("git", "hook", "run", "pre-commit")
GIT_DIFF = "`git diff --cached --name-only`"
GIT_LOG = "`git log --no-renames --name-status`"
REAL_REPOSITORIES = ("ruff", "workers-sdk")


@dataclass(frozen=True)
class Result:
    work: str
    trueup: str
    against: str
    outcome: str
    target: str
    met: bool


def milliseconds(value: float) -> str:
    return f"{value:.1f} ms" if value < 100 else f"{value:,.0f} ms"


def faster(work: str, times: dict[str, float], peers: list[str], factor: int) -> Result:
    ratio = min(times[peer] for peer in peers) / times["trueup"]
    against = ", ".join(f"{peer} {milliseconds(times[peer])}" for peer in peers)
    target = f"{factor}x faster" if factor > 1 else "faster"
    return Result(work, milliseconds(times["trueup"]), against, f"{ratio:.2f}x faster", target, ratio >= factor)


def within(work: str, times: dict[str, float], other: str, factor: float) -> Result:
    ratio = times["trueup"] / times[other]
    against = f"{other} {milliseconds(times[other])}"
    return Result(work, milliseconds(times["trueup"]), against, f"{ratio:.2f}x", f"at most {factor}x", ratio <= factor)


def stage_edit(repository: Repository) -> None:
    (repository.root / CITED.path()).write_text(CITED.text(revision=-1))
    repository.git("add", CITED.path())


def stage_rename(repository: Repository) -> str:
    renamed = str(Path(CITED.path()).with_stem("renamed"))
    repository.git("mv", CITED.path(), renamed)
    return renamed


def git_diff(repository: Repository, prepare: Callable[[], object] = lambda: None) -> Contender:
    return Contender(GIT_DIFF, repository, ["git", "diff", "--cached", "--name-only"], prepare)


def our_hook(repository: Repository) -> Contender:
    return Contender("trueup", repository, HOOK, partial(repository.use_hooks_of, "trueup"))


def peer_hooks(repository: Repository) -> list[Contender]:
    return [
        Contender(peer, repository, HOOK, partial(repository.use_hooks_of, peer), says=ran)
        for peer, ran in (("prek", "Passed"), ("lefthook", "no-op ❯"))  # noqa: RUF001
    ]


class Rows:
    def __init__(self, workspace: Workspace, clones: dict[str, str | None], shrink: int, seconds: float) -> None:
        def shrunk(count: int) -> int:
            return max(count // shrink, 3)

        self.workspace = workspace
        self.clones = clones
        self.time = partial(median_milliseconds, seconds=seconds)
        self.small = Shape(files=shrunk(1_000), docs=shrunk(20))
        self.large = Shape(files=shrunk(100_000), docs=shrunk(200))
        middle = replace(self.large, files=shrunk(10_000))
        with_findings = replace(self.small, docs=self.large.docs)
        self.tenfold = {
            "files": (middle, self.large),
            "docs": (middle, replace(middle, docs=shrunk(2_000))),
            "findings": tuple(replace(with_findings, findings=shrunk(count)) for count in (1_000, 10_000)),
            "commits": tuple(replace(self.small, commits=shrunk(count)) for count in (1_000, 10_000)),
            "tracks": tuple(replace(self.small, tracks=shrunk(count)) for count in (1_000, 10_000)),
            "plans": tuple(replace(self.small, plans=shrunk(count)) for count in (1_000, 10_000)),
        }

    def by_name(self) -> dict[str, Callable[[], Iterator[Result]]]:
        return {
            "edit-small": partial(self.edit, self.small, 3),
            "edit-large": partial(self.edit, self.large, 8),
            "edit-beside-plans": self.edit_beside_plans,
            "rename": self.rename,
            "command-small": partial(self.command, self.small),
            "command-large": partial(self.command, self.large),
            "fix": self.fix,
            **{f"warm-{name}": partial(self.warm, name) for name in REAL_REPOSITORIES},
            **{f"cold-{name}": partial(self.cold, name) for name in REAL_REPOSITORIES},
            "memory": self.memory,
            **{f"scale-{part}": partial(self.scale, part) for part in self.tenfold},
        }

    def prepare(self) -> None:
        for shape in {self.small, self.large}.union(*self.tenfold.values()):
            self.workspace.generated(shape)
        for name, source in self.clones.items():
            if source is not None:
                self.workspace.cloned(name, source)

    def with_hooks(self, shape: Shape, config: str | None = None) -> Repository:
        repository = self.workspace.generated(shape)
        if config is not None:
            (repository.root / "trueup.toml").write_text(config)
            repository.git("add", "trueup.toml")
            repository.git("commit", "--quiet", "--no-verify", "--message", "Configure trueup")
        self.workspace.install_hooks(repository)
        return repository

    def check(self, repository: Repository, *, cold: bool) -> Contender:
        prepare = repository.drop_cache if cold else lambda: None
        return Contender("trueup", repository, [self.workspace.trueup, "check"], prepare, codes=(0, 1))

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

    def real(self, name: str) -> tuple[Repository, str]:
        repository = self.workspace.cloned(name, self.clones[name])
        return repository, f"`check` of {name} at {repository.git('rev-parse', '--short=7', 'HEAD')}"

    def warm(self, name: str) -> Iterator[Result]:
        repository, work = self.real(name)
        agnix = Contender("agnix", repository, [self.workspace.peers["agnix"], "."], codes=(0, 1))
        yield faster(f"{work}, warm cache", self.time([self.check(repository, cold=False), agnix]), ["agnix"], 1)

    def cold(self, name: str) -> Iterator[Result]:
        repository, work = self.real(name)
        log = Contender(GIT_LOG, repository, ["git", "log", "--no-renames", "--name-status"])
        yield within(f"{work}, cold cache", self.time([self.check(repository, cold=True), log]), GIT_LOG, 1.5)

    def memory(self) -> Iterator[Result]:
        def under(work: str, contender: Contender, limit: int) -> Result:
            peak = contender.peak_megabytes()
            work = f"peak memory, {work}, {self.large.files:,} files"
            return Result(work, f"{peak:.0f} MB", "", "", f"under {limit} MB", peak < limit)

        repository = self.with_hooks(self.large)
        yield under("`check`", self.check(repository, cold=True), 300)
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

    def scale(self, part: str) -> Iterator[Result]:
        def contender(shape: Shape) -> Contender:
            check = self.check(self.workspace.generated(shape), cold=True)
            check = replace(check, name=f"{getattr(shape, part):,}", says=f"({shape.findings} high)")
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
