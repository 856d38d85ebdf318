"""The rows on public repositories: their last commits, and a first check of each."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from generate import PEER_CONFIGS
from measure import Contender, median_milliseconds
from results import Result, milliseconds, our_hook, peer_hooks
from workspace import NotMeasured, Repository, Workspace

WITH_COMMITS = {
    "nrslib/takt": "766135cefefb1a671bee22428dfb70ff71b33e08",
    "vitest-dev/vitest": "c3ba16b35847d27fb9f01f38cdcb047c77e121f8",
    "modelcontextprotocol/python-sdk": "57394b0548d1e2dc2dce8d67d84985769df3b8bb",
    "max-sixty/worktrunk": "7ee9c628fdfe1744c28f18cb913935ad17b7892a",
    "typescript-eslint/typescript-eslint": "56c9ed90d0aee0b5a71cfc39fc76b715b82e3ea8",
}
WITH_FIRST_CHECK = {
    "vercel/ai": "ed857f50f112e23930b0c2dd8d532cc8bebbc911",
    "pydantic/pydantic-ai": "4fda38988f2939fa6ea9cdefcf120693e10ef491",
    "nearai/ironclaw": "01ded0ecf59b124af4a8716ae6acb7d7944aef2f",
    "astral-sh/ruff": "fca5c7cf2cd2f8338f18b9485f936b8e9f07bd0b",
}
COMMITS = 60
ROUNDS = 3
STAGE_EVERY = 10
GIT_DIFF = "`git diff -M`"
GIT_LOG_AND_GREP = "`git log` and `git grep`"


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def compared(work: str, ours: float, name: str, theirs: float, factor: float | None) -> Result:
    target, met = ("", True) if factor is None else (f"at most {factor}x", ours / theirs <= factor)
    return Result(work, milliseconds(ours), f"{name} {milliseconds(theirs)}", f"{ours / theirs:.2f}x", target, met)


class RealRows:
    def __init__(self, workspace: Workspace, clones: Path | None, seconds: float) -> None:
        self.workspace = workspace
        self.clones = clones
        self.seconds = seconds

    def by_name(self) -> dict[str, Callable[[], Iterator[Result]]]:
        return {
            "real-commits": self.commits,
            "real-staged": self.staged,
            "real-memory": self.commit_memory,
            "real-first-check": self.first_check,
            "real-later-check": self.later_check,
        }

    def repository(self, name: str) -> Repository:
        return self.workspace.cloned(name, (WITH_COMMITS | WITH_FIRST_CHECK)[name], self.clones)

    def check(self, repository: Repository, *flags: str) -> Contender:
        # The repository's own commands are not trueup's work, and must not run.
        command: list[str | Path] = [self.workspace.trueup, "check", "--ignore=commands", *flags]
        return Contender("trueup", repository, command, codes=(0, 1))

    def start_replay(self, name: str) -> tuple[Repository, list[str]]:
        """The last commits, oldest first, and the cache as one full check before them leaves it."""
        repository = self.repository(name)
        commits = repository.git("rev-list", "--first-parent", "--reverse", f"-{COMMITS}", "HEAD").split()
        repository.drop_cache()
        self.check(repository, f"--rev={commits[0]}^").seconds()
        return repository, commits

    def check_of_commit(self, repository: Repository, commit: str) -> Contender:
        return self.check(repository, f"--rev={commit}", f"--since={commit}^")

    def replay(self, name: str) -> list[tuple[float, float]]:
        """Our time and git's for each commit, in milliseconds."""
        repository, commits = self.start_replay(name)
        times = []
        for commit in commits:
            diff = Contender(GIT_DIFF, repository, ["git", "diff", "-M", f"{commit}^", commit])
            times.append((1000 * self.check_of_commit(repository, commit).seconds(), 1000 * diff.seconds()))
        return times

    def commits(self) -> Iterator[Result]:
        ours: list[float] = []
        gits: list[float] = []
        for name in WITH_COMMITS:
            by_commit = list(zip(*(self.replay(name) for _ in range(ROUNDS)), strict=True))
            ours += [statistics.median(our for our, _ in rounds) for rounds in by_commit]
            gits += [statistics.median(git for _, git in rounds) for rounds in by_commit]
            count = len(by_commit)
            yield compared(f"{count} commits of {name}", sum(ours[-count:]), GIT_DIFF, sum(gits[-count:]), None)
        yield compared(f"all {len(ours)} commits", sum(ours), GIT_DIFF, sum(gits), 3)
        yield compared("the median commit", percentile(ours, 50), GIT_DIFF, percentile(gits, 50), None)
        yield compared("the 99th percentile", percentile(ours, 99), GIT_DIFF, percentile(gits, 99), 3)

    def commit_memory(self) -> Iterator[Result]:
        peaks = []
        for name in WITH_COMMITS:
            repository, commits = self.start_replay(name)
            peaks += [self.check_of_commit(repository, commit).peak_megabytes() for commit in commits]
        work = f"peak memory, the worst of {len(peaks)} commits"
        yield Result(work, f"{max(peaks):.0f} MB", "", "", "under 150 MB", max(peaks) < 150)

    def staged(self) -> Iterator[Result]:
        """Each tool's hook runs once for a commit, as it does for a person."""
        times: dict[str, list[float]] = {}
        for name in WITH_COMMITS:
            repository, commits = self.start_replay(name)
            for commit in commits[::STAGE_EVERY]:
                self.stage(repository, commit)
                for hook in [replace(our_hook(repository), codes=(0, 1)), *peer_hooks(repository)]:
                    times.setdefault(hook.name, []).append(1000 * hook.seconds())
        count = len(times["trueup"])
        for what, percent in (("median", 50), ("slowest", 100)):
            of_tool = {tool: percentile(values, percent) for tool, values in times.items()}
            ours = of_tool.pop("trueup")
            against = ", ".join(f"{peer} {milliseconds(time)}" for peer, time in of_tool.items())
            outcome = f"{min(of_tool.values()) / ours:.2f}x faster"
            yield Result(f"pre-commit, the {what} of {count} commits", milliseconds(ours), against, outcome, "", True)

    def stage(self, repository: Repository, commit: str) -> None:
        repository.check_out(commit)
        repository.git("reset", "--quiet", "--soft", f"{commit}^")
        # The repository's own hooks must not run, so the peers get the config of the generated repositories.
        if repository.git("ls-files", "*/.pre-commit-config.yaml", "*prek.toml"):
            raise NotMeasured(f"prek would run hooks of {repository.root.name}'s own")
        # A copy may lack its largest blobs, and prek could not stash the files that are missing for that.
        if missing := repository.git("ls-files", "--deleted").splitlines():
            repository.git("update-index", "--skip-worktree", "--", *missing)
        for path, text in PEER_CONFIGS.items():
            (repository.root / path).write_text(text)
        repository.git("add", "--force", *PEER_CONFIGS)
        self.workspace.install_hooks(repository)

    def first_check(self) -> Iterator[Result]:
        ours, gits = [], []
        for name in WITH_FIRST_CHECK:
            repository = self.repository(name)
            check = replace(self.check(repository), prepare=repository.drop_cache)
            git = partial(Contender, repository=repository, codes=(0, 1))
            log = git("log", command=["git", "log", "--no-renames", "--name-status"])
            grep = git("grep", command=["git", "grep", "--count", "--fixed-strings", "no_such_name", "HEAD"])
            times = median_milliseconds([check, log, grep], self.seconds)
            ours.append(times["trueup"])
            gits.append(times["log"] + times["grep"])
            yield compared(f"first `check` of {name}", ours[-1], GIT_LOG_AND_GREP, gits[-1], 4)
        yield compared(f"all {len(ours)} first checks", sum(ours), GIT_LOG_AND_GREP, sum(gits), 3)

    def later_check(self) -> Iterator[Result]:
        for name in WITH_FIRST_CHECK:
            repository = self.repository(name)
            agnix = Contender("agnix", repository, [self.workspace.peers["agnix"], "."], codes=(0, 1))
            times = median_milliseconds([self.check(repository), agnix], self.seconds)
            yield compared(f"`check` of {name} with the cache", times["trueup"], "agnix", times["agnix"], None)
