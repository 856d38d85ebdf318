#!/usr/bin/env python3
"""Makes the npm packages: one with the binary for each release archive, and `trueup`, which starts the right one."""

import argparse
import io
import json
import sys
import tarfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Node's names for each target's system and processor. Linux gets the static build, which needs no particular libc.
PLATFORMS = {
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-apple-darwin": ("darwin", "x64"),
    "aarch64-unknown-linux-musl": ("linux", "arm64"),
    "x86_64-unknown-linux-musl": ("linux", "x64"),
    "x86_64-pc-windows-msvc": ("win32", "x64"),
}


def write_package(folder: Path, manifest: dict[str, object], files: dict[str, bytes]) -> None:
    files = {
        "package.json": json.dumps(manifest, indent=2).encode(),
        "LICENSE": (ROOT / "LICENSE").read_bytes(),
        **files,
    }
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(folder / f"{manifest['name']}-{manifest['version']}.tgz", "w:gz", compresslevel=6) as package:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(content)
            entry.mode = 0o755 if name.startswith("bin/") else 0o644
            package.addfile(entry, io.BytesIO(content))


def read_binary(archive: Path, name: str) -> bytes:
    with tarfile.open(archive) as opened:
        binary = opened.extractfile(name) if name in opened.getnames() else None
        if binary is None:
            sys.exit(f"{archive} has no file {name}")
        return binary.read()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", type=Path, help="the folder that has each trueup-TARGET.tar.gz")
    parser.add_argument("output", type=Path, help="gets the launcher, and the others in platforms/")
    parser.add_argument("--repository", help="the source's URL, which npm compares with the publisher")
    arguments = parser.parse_args()

    crate = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
    shared = {key: crate[key] for key in ("version", "description", "license")}
    if arguments.repository:
        shared["repository"] = {"type": "git", "url": f"git+{arguments.repository}.git"}

    for target, (system, processor) in PLATFORMS.items():
        name = "trueup.exe" if system == "win32" else "trueup"
        archive = arguments.archives / f"trueup-{target}.tar.gz"
        if not archive.is_file():
            sys.exit(f"there is no {archive}")
        manifest = {
            "name": f"trueup-{system}-{processor}",
            **shared,
            "os": [system],
            "cpu": [processor],
            # A hook runner's line looks for this name, to start trueup without Node.
            "bin": {"trueup-native": f"bin/{name}"},
            # Yarn would otherwise leave it in a zip file.
            "preferUnplugged": True,
        }
        write_package(arguments.output / "platforms", manifest, {f"bin/{name}": read_binary(archive, name)})

    launcher = {
        "name": "trueup",
        **shared,
        "keywords": crate["keywords"],
        "bin": {"trueup": "bin/trueup.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"trueup-{system}-{cpu}": crate["version"] for system, cpu in PLATFORMS.values()},
    }
    files = {"bin/trueup.js": (ROOT / "npm/trueup.js").read_bytes(), "README.md": (ROOT / "README.md").read_bytes()}
    write_package(arguments.output, launcher, files)


if __name__ == "__main__":
    main()
