"""Holds the findings against the verdicts, and the figures against the targets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from checks import Check, Finding
from labels import Verdicts

COMMITS_FOR_EACH_WRONG_BLOCK = 3000
PERCENT_TRUE_OF_HIGH = 95
PERCENT_TRUE_OF_MEDIUM = 85


@dataclass(frozen=True)
class Tally:
    good: int
    bad: int
    unlabelled: int

    @staticmethod
    def of(labels: Iterable[bool | None]) -> "Tally":
        listed = list(labels)
        return Tally(listed.count(True), listed.count(False), listed.count(None))

    @property
    def labelled(self) -> int:
        return self.good + self.bad

    @property
    def total(self) -> int:
        return self.labelled + self.unlabelled

    def true_of_labelled(self) -> str:
        return f"{self.good} of {self.labelled} ({self.good / self.labelled:.2f})" if self.labelled else ""

    def cells(self) -> list[object]:
        share = f"{self.good / self.labelled:.3f}" if self.labelled else ""
        return [self.total, self.good, self.bad, self.unlabelled, share]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


class Scores:
    def __init__(self, checks: list[Check], verdicts: Verdicts, opt_in_rules: set[str]) -> None:
        self.checks = checks
        self.verdicts = verdicts
        self.opt_in_rules = opt_in_rules
        self.replays = [check for check in checks if check.mode == "replay" and check.error is None]
        self.findings = [finding for check in checks for finding in check.findings]
        self.scanned = [finding for finding in self.findings if finding.mode == "scan"]
        replayed = [finding for finding in self.findings if finding.mode == "replay"]
        # A rule that is off until asked for has its own row, and no part in the totals.
        by_default = [finding for finding in self.scanned if finding.rule not in opt_in_rules]

        blocks = [check for check in self.replays if any(finding.is_high for finding in check.findings)]
        self.blocks = Tally.of(map(self.is_block_right, blocks))
        self.blocking = self.truth(finding for finding in replayed if finding.is_high)
        self.high = self.truth(finding for finding in by_default if finding.is_high)
        self.medium = self.truth(finding for finding in by_default if finding.severity == "medium")
        self.low = self.truth(finding for finding in by_default if finding.severity == "low")
        self.scan_fixes = self.safe_fixes(by_default)
        self.replay_fixes = self.safe_fixes(replayed)

    def truth(self, findings: Iterable[Finding]) -> Tally:
        return Tally.of(self.verdicts.is_true.get(finding.place) for finding in findings)

    def safe_fixes(self, findings: Iterable[Finding]) -> Tally:
        return Tally.of(self.is_fix_right(finding) for finding in findings if finding.has_safe_fix)

    def is_fix_right(self, finding: Finding) -> bool | None:
        # An edit of a true sentence is wrong, whatever it writes.
        if self.verdicts.is_true.get(finding.place) is False:
            return False
        return self.verdicts.is_fix_right.get(finding.place)

    def is_block_right(self, check: Check) -> bool | None:
        blocking = self.truth(finding for finding in check.findings if finding.is_high)
        if blocking.good:
            return True
        return None if blocking.unlabelled else False

    def unlabelled(self) -> list[Finding]:
        return [finding for finding in self.findings if self.lacks_verdict(finding)]

    def lacks_verdict(self, finding: Finding) -> bool:
        if finding.place not in self.verdicts.is_true:
            return True
        return finding.has_safe_fix and self.is_fix_right(finding) is None

    def misses(self) -> list[str]:
        misses = []
        if not self.replays:
            misses.append("No commit was replayed.")
        if any(check.mode == "scan" and check.error is not None for check in self.checks):
            misses.append("A repository could not be scanned.")
        if self.blocks.bad * COMMITS_FOR_EACH_WRONG_BLOCK > len(self.replays):
            misses.append(f"More than 1 commit in {COMMITS_FOR_EACH_WRONG_BLOCK:,} is blocked wrongly.")
        if self.high.good * 100 < self.high.labelled * PERCENT_TRUE_OF_HIGH:
            misses.append(f"Less than {PERCENT_TRUE_OF_HIGH / 100} of the high findings are true.")
        if self.medium.good * 100 < self.medium.labelled * PERCENT_TRUE_OF_MEDIUM:
            misses.append(f"Less than {PERCENT_TRUE_OF_MEDIUM / 100} of the medium findings are true.")
        if self.scan_fixes.bad or self.replay_fixes.bad:
            misses.append("A safe fix is wrong.")
        if self.high.unlabelled or self.blocking.unlabelled:
            misses.append("A high finding has no verdict.")
        if self.scan_fixes.unlabelled:
            misses.append("A safe fix of a scan has no verdict.")
        return misses

    def totals_table(self) -> str:
        rows = {
            f"Blocks in {len(self.replays):,} commits replayed": self.blocks,
            "High findings of those blocks": self.blocking,
            "Safe fixes in the replays": self.replay_fixes,
            "High findings in the scans": self.high,
            "Medium findings in the scans": self.medium,
            "Low findings in the scans": self.low,
            "Safe fixes in the scans": self.scan_fixes,
        }
        header = ["What", "All", "Right", "Wrong", "No verdict", "Share right"]
        return table(header, ([name, *tally.cells()] for name, tally in rows.items()))

    def rules_table(self) -> str:
        rows = []
        for rule in sorted({finding.rule for finding in self.scanned if finding.severity != "note"}):
            of_rule = [finding for finding in self.scanned if finding.rule == rule]
            tallies = [
                self.truth(finding for finding in of_rule if finding.is_high),
                self.truth(finding for finding in of_rule if finding.severity == "medium"),
                self.truth(finding for finding in of_rule if finding.severity == "low"),
            ]
            name = f"`{rule}` (opt-in)" if rule in self.opt_in_rules else f"`{rule}`"
            rows.append([name, *(tally.true_of_labelled() for tally in tallies)])
        return table(["True findings in the scans", "High", "Medium", "Low"], rows)

    def gaps(self) -> list[str]:
        """What trueup could not check."""
        failed = [check for check in self.checks if check.error is not None]
        # A scan always skips the audits that its repository has no use for.
        skipping = sum(1 for check in self.replays if check.skips)
        lines = [f"Runs that failed: {len(failed)} of {len(self.checks):,}. Replays that skipped a check: {skipping}."]
        for check in failed:
            cause = " ".join(str(check.error).split())
            lines.append(f"- {check.repository}, {check.mode} of {check.commit[:10]}: {cause}")
        return lines

    def markdown(self) -> str:
        repositories = len({check.repository for check in self.checks})
        outcome = [f"**Missed:** {miss}" for miss in self.misses()] or ["Every target is met."]
        parts = [
            f"Repositories: {repositories}. Verdicts are model-labelled; a share is of the findings that have one.",
            self.totals_table(),
            self.rules_table(),
            f"Findings that still lack a verdict, of any severity: {len(self.unlabelled()):,}.",
            "\n".join(self.gaps()),
            *outcome,
        ]
        return "\n\n".join(parts)
