"""Times the language server's diagnostics after an edit against a warm `check`, and watches its memory."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_OF_A_CHECK = 1 / 5
# Memory is level if it grows by less than this between the first quarter of the edits and the last.
MOST_GROWTH = 0.05
CHECKS = 5
# After this many edits the typist pauses, so that the server's full refresh counts towards its memory too.
EDITS_BETWEEN_PAUSES = 50
PAUSE_SECONDS = 3


class LanguageServer:
    def __init__(self, binary: Path, root: Path) -> None:
        self.process = subprocess.Popen([binary, "lsp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send("initialize", {"capabilities": {}, "rootUri": root.as_uri()}, id=1)
        self.receive()
        self.send("initialized", {})

    def send(self, method: str, params: dict[str, Any], **fields: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        header = self.process.stdout.readline()
        if not header:
            sys.exit("the server ended")
        self.process.stdout.readline()
        return dict(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))

    def diagnostics_of(self, version: int) -> list[Any]:
        while True:
            message = self.receive()
            if message["method"] != "textDocument/publishDiagnostics":
                sys.exit(f"the server said: {message['params']}")
            if message["params"]["version"] == version:
                return list(message["params"]["diagnostics"])

    def resident_mebibytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) / 1024

    def stop(self) -> None:
        self.process.communicate()


@dataclass(frozen=True)
class Edit:
    seconds: float
    resident_mebibytes: float


def time_check(binary: Path, root: Path) -> float:
    started = time.perf_counter()
    done = subprocess.run([binary, "check"], cwd=root, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"`trueup check` failed: {done.stderr}")
    return time.perf_counter() - started


def type_into(server: LanguageServer, doc: Path, count: int) -> list[Edit]:
    """Each edit ends the doc with a new dead link, which the diagnostics must name."""
    text = doc.read_text(encoding="utf-8")
    document = {"uri": doc.as_uri(), "languageId": "markdown", "version": 0, "text": text}
    server.send("textDocument/didOpen", {"textDocument": document})
    server.diagnostics_of(0)
    edits = []
    for version in range(1, count + 1):
        target = f"./gone-{version}.md"
        change = {
            "textDocument": {"uri": doc.as_uri(), "version": version},
            "contentChanges": [{"text": f"{text}\n## More\n\nSee [the notes]({target}).\n"}],
        }
        started = time.perf_counter()
        server.send("textDocument/didChange", change)
        diagnostics = server.diagnostics_of(version)
        edits.append(Edit(time.perf_counter() - started, server.resident_mebibytes()))
        if not any(target in diagnostic["message"] for diagnostic in diagnostics):
            sys.exit(f"no diagnostic names {target}; choose a doc in which `trueup check` would report that link")
        if version % EDITS_BETWEEN_PAUSES == 0:
            time.sleep(PAUSE_SECONDS)
    return edits


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the trueup to time")
    parser.add_argument("repository", type=Path, help="a full clone of vercel/ai; only trueup's caches are written")
    parser.add_argument("--doc", default="AGENTS.md", help="the doc to type into")
    parser.add_argument("--edits", type=int, default=1000)
    arguments = parser.parse_args()
    if arguments.edits < 4:
        parser.error("--edits must be at least 4")
    binary, root = arguments.binary.resolve(), arguments.repository.resolve()

    time_check(binary, root)
    check = statistics.median(time_check(binary, root) for _ in range(CHECKS))
    server = LanguageServer(binary, root)
    edits = type_into(server, root / arguments.doc, arguments.edits)
    server.stop()

    seconds = [edit.seconds for edit in edits]
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    quarter = len(edits) // 4
    early, late = (max(edit.resident_mebibytes for edit in part) for part in (edits[:quarter], edits[-quarter:]))
    is_quick, is_level = median < check * MOST_OF_A_CHECK, late < early * (1 + MOST_GROWTH)
    verdicts = {True: "met", False: "missed"}
    print(f"warm check: {check * 1000:.1f} ms")
    print(f"diagnostics after an edit of {arguments.doc}: {median * 1000:.1f} ms; 95% within {slow * 1000:.1f} ms")
    print(f"share of a check: {median / check:.3f}, against {MOST_OF_A_CHECK}: {verdicts[is_quick]}")
    print(f"memory over {len(edits)} edits: {early:.1f} MiB in the first quarter, {late:.1f} MiB in the last")
    print(f"growth: {late / early - 1:.1%}, against {MOST_GROWTH:.0%}: {verdicts[is_level]}")
    return 0 if is_quick and is_level else 1


if __name__ == "__main__":
    sys.exit(main())
