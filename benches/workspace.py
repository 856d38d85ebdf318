"""The directory that holds the peers and the repositories, and running programs in them."""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import generate

HERE = Path(__file__).resolve().parent
Command = Sequence[str | Path]


class NotMeasured(Exception):
    """A row cannot be run, or a program did not do the work that was to be timed."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Repository:
    root: Path
    environment: dict[str, str]

    def run(self, *command: str | Path, codes: Sequence[int] = (0,), errors_too: bool = False) -> str:
        done = subprocess.run(
            command, cwd=self.root, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        output, errors = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        if done.returncode not in codes:
            shown = " ".join([Path(command[0]).name, *map(str, command[1:])])
            raise NotMeasured(f"`{shown}` exited with {done.returncode}: {(output + errors)[-400:]}")
        return output + errors if errors_too else output

    def git(self, *arguments: str) -> str:
        return self.run("git", *arguments).strip()

    def settle_index(self) -> None:
        """Git reads again every file that is as new as the index, until some command rewrites the index."""
        time.sleep(1.1)
        self.git("update-index", "-q", "--refresh", "--force-write-index")

    def check_out(self, commit: str) -> None:
        """Unlike `git checkout`, it runs no hook, and gets through a copy that lacks its largest blobs."""
        self.git("update-ref", "--no-deref", "HEAD", commit)
        self.git("read-tree", "--reset", commit)
        self.run("git", "checkout-index", "--all", "--force", "--index", codes=(0, 1))
        self.git("clean", "--quiet", "--force", "-d")
        self.settle_index()

    def drop_cache(self) -> None:
        shutil.rmtree(self.root / ".git/trueup", ignore_errors=True)

    def use_hooks_of(self, tool: str) -> None:
        hooks = self.root / ".git/hooks"
        hooks.unlink(missing_ok=True)
        hooks.symlink_to(f"hooks-of-{tool}")


class Workspace:
    def __init__(self, directory: Path, trueup: Path) -> None:
        self.directory = directory
        self.trueup = trueup
        (directory / "home").mkdir(parents=True, exist_ok=True)
        self.peers = self._install_peers()
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(directory / "home"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "DO_NOT_TRACK": "1",
            "AGNIX_TELEMETRY": "0",
            # Spares its hook script a search for the program.
            "LEFTHOOK_BIN": str(self.peers["lefthook"]),
        }
        for role in ("AUTHOR", "COMMITTER"):
            self.environment |= {f"GIT_{role}_NAME": "Bench", f"GIT_{role}_EMAIL": "bench@example.com"}

    def _install_peers(self) -> dict[str, Path]:
        venv = self.directory / "peers"
        if not (venv / "bin/pip").exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        install = ["install", "--quiet", "--disable-pip-version-check", "--only-binary", ":all:"]
        subprocess.run([venv / "bin/pip", *install, "-r", HERE / "requirements.txt"], check=True, stdout=sys.stderr)
        # lefthook's wheel starts it through Python, which is not lefthook's own cost.
        system = os.uname()
        machine = system.machine.replace("aarch64", "arm64")
        [lefthook] = venv.glob(f"lib/*/site-packages/lefthook/bin/lefthook-{system.sysname.lower()}-{machine}/lefthook")
        return {"prek": venv / "bin/prek", "lefthook": lefthook, "agnix": venv / "bin/agnix"}

    def versions(self) -> list[str]:
        here = Repository(self.directory, self.environment)
        programs: list[str | Path] = [self.trueup, *self.peers.values(), "git"]
        return [here.run(program, "--version").strip().replace(" version", "") for program in programs]

    def generated(self, shape: generate.Shape) -> Repository:
        """A repository of this shape, as it was generated. It is made again when the generator changes."""
        repository = Repository(self.directory / "repositories" / shape.name(), self.environment)
        stamp = repository.root / ".git/generator"
        generator = hashlib.sha256((HERE / "generate.py").read_bytes()).hexdigest()
        if not stamp.exists() or stamp.read_text() != generator:
            say(f"generating {shape.name()}")
            _generate(repository, shape)
            stamp.write_text(generator)
        repository.git("reset", "--quiet", "--hard", "generated")
        repository.drop_cache()
        return repository

    def cloned(self, name: str, commit: str, clones: Path | None) -> Repository:
        """Our own clone of a real repository at a commit, so that no cache is left in or dropped from the user's."""
        repository = Repository(self.directory / "repositories" / name.replace("/", "+"), self.environment)
        if not repository.root.exists():
            if clones is None:
                raise NotMeasured(f"give `--clones` a folder with a clone of {name} at {repository.root.name}")
            say(f"cloning {name}")
            unfinished = repository.root.with_name("unfinished")
            shutil.rmtree(unfinished, ignore_errors=True)
            here = Repository(self.directory, self.environment)
            here.git("clone", "--quiet", "--no-checkout", "--", str(clones / repository.root.name), str(unfinished))
            unfinished.rename(repository.root)
        repository.check_out(commit)
        return repository

    def install_hooks(self, repository: Repository) -> None:
        """Each tool's own installer writes its hooks, which are then set aside for `use_hooks_of`."""
        hooks = repository.root / ".git/hooks"
        if hooks.is_symlink():
            hooks.unlink()
        for program in (self.trueup, self.peers["prek"], self.peers["lefthook"]):
            aside = hooks.with_name(f"hooks-of-{'trueup' if program == self.trueup else program.name}")
            for directory in (hooks, aside):
                shutil.rmtree(directory, ignore_errors=True)
            hooks.mkdir()
            repository.run(program, "install")
            hooks.rename(aside)


def _generate(repository: Repository, shape: generate.Shape) -> None:
    shutil.rmtree(repository.root, ignore_errors=True)
    repository.root.mkdir(parents=True)
    repository.git("init", "--quiet", "--template=", "--initial-branch=main")
    repository.git("config", "gc.auto", "0")
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=repository.root, env=repository.environment, stdin=subprocess.PIPE) as importer:
        assert importer.stdin is not None
        generate.write_history(shape, importer.stdin)
    if importer.returncode != 0:
        raise NotMeasured("`git fast-import` failed")
    repository.git("tag", "generated")
    # fast-import's packs are slower to read than those of a clone.
    repository.git("repack", "-adfq")
    repository.git("reset", "--quiet", "--hard")
    repository.settle_index()
