#!/usr/bin/env python3
"""Measures how often trueup is right on pinned repositories, and prints Markdown tables.

Each repository is scanned with every rule on, and its last commits are replayed as a hook would see them.
Exits 1 if a target is missed, or if a high finding or a scan's safe fix has no verdict.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from checks import Check, Checker, Trueup
from labels import BadInput, Pin, read_pins, read_verdicts
from scores import Scores

HERE = Path(__file__).resolve().parent


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("clones", type=Path, help="a folder with a clone of each repository at OWNER+NAME; it is only read")
    add("--binary", type=Path, default=HERE.parents[1] / "target/release/trueup", help="default: the release build")
    add("--sample", action="append", metavar="NAME", help="may be repeated (default: that of the last row)")
    add("--jobs", type=positive, default=1, metavar="N", help="how many repositories to check at once")
    add("--commits", type=positive, default=250, metavar="N", help="how many to replay (default: %(default)s)")
    add("--keep", type=Path, metavar="DIR", help="keep the raw results here, and reuse those of the same binary")
    add("--unlabelled", type=Path, metavar="FILE", help="write each finding that lacks a verdict, as a line of JSON")
    add("--tables", type=Path, default=HERE, metavar="DIR", help="where repositories.tsv and verdicts.tsv are")
    return parser.parse_args()


def choose_pins(pins: list[Pin], samples: list[str] | None) -> list[Pin]:
    if not pins:
        raise BadInput("repositories.tsv lists no repository")
    known = sorted({pin.sample for pin in pins})
    for sample in samples or []:
        if sample not in known:
            raise BadInput(f"there is no sample `{sample}`; the samples are {', '.join(known)}")
    chosen = [pin for pin in pins if pin.sample in (samples or [pins[-1].sample])]
    if len({pin.repository for pin in chosen}) < len(chosen):
        raise BadInput("a repository is listed twice in the chosen samples")
    return chosen


def check_all(trueup: Trueup, pins: list[Pin], arguments: argparse.Namespace) -> list[Check]:
    with tempfile.TemporaryDirectory(prefix="trueup-accuracy-") as temporary:
        keep = (arguments.keep or Path(temporary)).resolve()
        checkers = [Checker(trueup, pin, arguments.clones.resolve(), keep) for pin in pins]
        with ThreadPoolExecutor(arguments.jobs) as pool:
            results = pool.map(lambda checker: checker.scan_and_replay(arguments.commits), checkers)
            return [check for checks in results for check in checks]


def evaluate(arguments: argparse.Namespace) -> int:
    pins = choose_pins(read_pins(arguments.tables / "repositories.tsv"), arguments.sample)
    verdicts = read_verdicts(arguments.tables / "verdicts.tsv")
    trueup = Trueup(arguments.binary.resolve())
    scores = Scores(check_all(trueup, pins, arguments), verdicts, trueup.opt_in_rules)
    if arguments.unlabelled:
        lines = (json.dumps(asdict(finding), ensure_ascii=False) + "\n" for finding in scores.unlabelled())
        arguments.unlabelled.write_text("".join(lines), encoding="utf-8")
    print(scores.markdown())
    return 1 if scores.misses() else 0


def main() -> int:
    try:
        return evaluate(parse_arguments())
    except (BadInput, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
