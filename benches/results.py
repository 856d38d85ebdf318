"""A row of the table, and the hooks that several rows time."""

from dataclasses import dataclass
from functools import partial

from measure import Contender
from workspace import Repository

HOOK = ("git", "hook", "run", "pre-commit")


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


def our_hook(repository: Repository) -> Contender:
    return Contender("trueup", repository, HOOK, partial(repository.use_hooks_of, "trueup"))


def peer_hooks(repository: Repository) -> list[Contender]:
    return [
        Contender(peer, repository, HOOK, partial(repository.use_hooks_of, peer), says=ran)
        for peer, ran in (("prek", "Passed"), ("lefthook", "no-op ❯"))  # noqa: RUF001
    ]
