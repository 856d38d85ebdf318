#!/usr/bin/env python3
"""Times trueup beside its peers and prints a Markdown table. Exits 1 unless every chosen target is met."""

import argparse
import json
import os
import platform
import subprocess
import sys
from pathlib import Path

from real_rows import RealRows
from rows import Rows
from workspace import HERE, NotMeasured, Workspace, say


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="run only the rows whose names start so, such as edit or scale-docs")
    add("--binary", type=Path, help="a ready trueup, in place of a release build of this checkout")
    add("--keep", type=Path, default=HERE.parent / "target/bench", metavar="DIR", help="where repositories are kept")
    add("--clones", type=Path, metavar="DIR", help="a full clone of each real repository at OWNER+NAME; needed once")
    add("--seconds", type=float, default=6, help="how long to repeat each row (default: %(default)s)")
    add("--shrink", type=int, default=1, metavar="N", help="divide every size by N, to try the benchmark itself")
    add("--prepare", action="store_true", help="only install the peers and generate the repositories")
    return parser.parse_args()


def build() -> Path:
    command = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=HERE.parent, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return Path(next(path for line in messages if (path := json.loads(line).get("executable"))))


def machine() -> str:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    model = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    return f"{platform.system()}, {os.cpu_count()} cores of {model}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells), "|", flush=True)


def main() -> int:
    arguments = parse_arguments()
    workspace = Workspace(arguments.keep.resolve(), (arguments.binary or build()).resolve(strict=True))
    rows = Rows(workspace, arguments.shrink, arguments.seconds)
    real_rows = RealRows(workspace, arguments.clones and arguments.clones.resolve(), arguments.seconds)
    if arguments.prepare:
        rows.prepare()
        return 0
    known = real_rows.by_name() | rows.by_name()
    for wanted in arguments.rows:
        if not any(name.startswith(wanted) for name in known):
            say(f"there is no row `{wanted}`; the rows are {', '.join(known)}")
            return 2

    print(f"{machine()}; {', '.join(workspace.versions())}.\n")
    print_row("Row", "Work", "trueup", "Against", "Result", "Target", "Verdict")
    print("|---|---|--:|---|--:|---|---|")
    all_met = True
    for name, measure in known.items():
        if not name.startswith(tuple(arguments.rows or [""])):
            continue
        try:
            for result in measure():
                verdict = ("met" if result.met else "**missed**") if result.target else ""
                print_row(name, result.work, result.trueup, result.against, result.outcome, result.target, verdict)
                all_met &= result.met
        except NotMeasured as reason:
            print_row(name, str(reason), "", "", "", "", "**not measured**")
            all_met = False
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
