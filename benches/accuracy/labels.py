"""The two tables beside this file.

repositories.tsv pins each repository (OWNER/NAME) to a commit, and names the sample that it belongs to.

verdicts.tsv holds the model-labelled verdicts. `verdict` is `true` or `false`. `fix` is `right` or `wrong` for a
finding with a safe fix, and otherwise empty. A row covers every finding of its rule on its line. Of two rows for
one place, `false` and `wrong` win.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class BadInput(Exception):
    """A table, an option or a clone cannot be used."""


class Pin(NamedTuple):
    repository: str
    commit: str
    sample: str


class Place(NamedTuple):
    repository: str
    commit: str
    path: str
    line: int
    rule: str


@dataclass
class Verdicts:
    is_true: dict[Place, bool] = field(default_factory=dict)
    is_fix_right: dict[Place, bool] = field(default_factory=dict)


def read_rows(file: Path, required: tuple[str, ...]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row, with its file and line for a message."""
    with file.open(encoding="utf-8", newline="") as stream:
        reader = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        for row in reader:
            where = f"{file}:{reader.line_num}"
            for column in required:
                if not row.get(column):
                    raise BadInput(f"{where}: no {column}")
            # A short id would match no finding, and look like a missing verdict.
            if len(row["commit"]) not in (40, 64):
                raise BadInput(f"{where}: give the commit's full id")
            yield where, row


def read_pins(file: Path) -> list[Pin]:
    return [Pin(row["repository"], row["commit"], row["sample"]) for _, row in read_rows(file, Pin._fields)]


def read_verdicts(file: Path) -> Verdicts:
    verdicts = Verdicts()
    for where, row in read_rows(file, (*Place._fields, "verdict")):
        fix = row.get("fix", "")
        if not row["line"].isdecimal():
            raise BadInput(f"{where}: the line is not a number")
        if row["verdict"] not in ("true", "false"):
            raise BadInput(f"{where}: the verdict is neither `true` nor `false`")
        if fix not in ("right", "wrong", ""):
            raise BadInput(f"{where}: the fix is neither `right`, `wrong` nor empty")
        place = Place(row["repository"], row["commit"], row["path"], int(row["line"]), row["rule"])
        verdicts.is_true[place] = verdicts.is_true.get(place, True) and row["verdict"] == "true"
        if fix:
            verdicts.is_fix_right[place] = verdicts.is_fix_right.get(place, True) and fix == "right"
    return verdicts
