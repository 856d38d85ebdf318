"""Wall time and peak memory of whole commands."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from workspace import Command, NotMeasured, Repository

FEWEST_ROUNDS = 3
MOST_ROUNDS = 100


@dataclass(frozen=True)
class Contender:
    name: str
    repository: Repository
    command: Command
    prepare: Callable[[], object] = lambda: None
    """Runs before each run, off the clock."""
    codes: Sequence[int] = (0,)
    says: str = ""
    """Output which shows that the work was done."""

    def warm_up(self) -> None:
        self.prepare()
        if self.says not in self.repository.run(*self.command, codes=self.codes, errors_too=True):
            raise NotMeasured(f"{self.name} did not print `{self.says}`")

    def seconds(self) -> float:
        self.prepare()
        root, environment, nothing = self.repository.root, self.repository.environment, subprocess.DEVNULL
        start = time.perf_counter()
        code = subprocess.call(self.command, cwd=root, env=environment, stdin=nothing, stdout=nothing, stderr=nothing)
        elapsed = time.perf_counter() - start
        if code not in self.codes:
            raise NotMeasured(f"{self.name} exited with {code}")
        return elapsed

    def peak_megabytes(self) -> float:
        """Of the largest process. A child of Python would count Python's own memory, so GNU time starts it."""
        gnu_time = shutil.which("gtime") or shutil.which("time")
        if gnu_time is None:
            raise NotMeasured("measuring memory needs GNU time")
        self.prepare()
        with tempfile.NamedTemporaryFile() as file:
            self.repository.run(gnu_time, "--format=%M", f"--output={file.name}", *self.command, codes=self.codes)
            return int(Path(file.name).read_text().split()[-1]) * 1024 / 1e6


def median_milliseconds(contenders: Sequence[Contender], seconds: float) -> dict[str, float]:
    """The contenders take turns, so that a change in the machine's load falls on all alike."""
    for contender in contenders:
        contender.warm_up()
    rounds: list[list[float]] = []
    deadline = time.monotonic() + seconds
    while len(rounds) < FEWEST_ROUNDS or (len(rounds) < MOST_ROUNDS and time.monotonic() < deadline):
        rounds.append([contender.seconds() for contender in contenders])
    columns = zip(contenders, zip(*rounds, strict=True), strict=True)
    return {contender.name: 1000 * statistics.median(times) for contender, times in columns}
