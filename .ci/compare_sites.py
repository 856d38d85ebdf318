"""Compares the routes and heading ids of real site generators with trueup's. `checks/site-generators` runs it.

Each generator builds the same pages. A further page then links to every route and id that any of them made, and
trueup must say that a link holds exactly if this generator's output has it.
"""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from urllib.parse import quote

TOOLS = Path(os.environ["CI_TOOLS"])
HEADINGS = [
    "Clay & Water",
    "2. Firing (cone 6)",
    "What's `kiln.fire()` for?",
    "snake_case and **bold**",
    "Crème brûlée",
    "A - B -- C",
    "Input/output: v1.2",
    "[Linked](https://example.com) words",
    "Notes",
    "Notes",
    "釉薬 glaze",
    "Reworded {#pinned}",
]
PAGES = {
    "index.md": "# Home\n",
    "headings.md": "# Headings\n\n" + "".join(f"## {title}\n\n" for title in HEADINGS),
    "use/index.md": "# Use\n",
    "use/01-clay.md": "# Clay\n",
    "fire/README.md": "# Fire\n",
    "fire/v1.2.md": "# Numbered\n",
}
NEVER_BUILT = {"/use/clay", "/fire/missing", "/headings/use"}


@dataclass
class Generator:
    name: str
    config: dict[str, str]
    command: list[str | Path]
    output: str


GENERATORS = [
    Generator(
        "MkDocs",
        {"mkdocs.yml": "site_name: Kiln\nmarkdown_extensions: [attr_list]\n"},
        [TOOLS / "sites-mkdocs/bin/mkdocs", "build", "--quiet"],
        "site",
    ),
    Generator(
        "VitePress",
        {"docs/.vitepress/config.mjs": "export default { title: 'Kiln' }\n"},
        [TOOLS / "sites-vitepress/node_modules/.bin/vitepress", "build", "docs"],
        "docs/.vitepress/dist",
    ),
    Generator(
        "mdBook",
        {
            "book.toml": '[book]\nsrc = "docs"\n[output.html]\nsmart-punctuation = false\n',
            "docs/SUMMARY.md": "".join(f"- [Page]({page})\n" for page in PAGES),
        },
        [TOOLS / "sites-mdbook/bin/mdbook", "build"],
        "book",
    ),
]


def build(generator: Generator, root: Path) -> set[str]:
    """The links that work on the built site: to each of our pages, and to each heading of one."""
    for name, text in ({f"docs/{page}": text for page, text in PAGES.items()} | generator.config).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    (root / ".gitignore").write_text(f"/{generator.output}\n/node_modules\n")
    (root / "node_modules").symlink_to(TOOLS / "sites-vitepress/node_modules")
    subprocess.run(["git", "init", "--quiet", root], check=True)
    subprocess.run(generator.command, cwd=root, check=True, stdout=subprocess.DEVNULL)
    links = set()
    for file in (root / generator.output).rglob("*.html"):
        route = re.sub(r"(/index)?\.html$", "", "/" + file.relative_to(root / generator.output).as_posix()) or "/"
        if route not in ("/404", "/print", "/toc"):
            links.add(route)
        if route == "/headings":
            ids = re.findall(r'<h2 id="([^"]+)"', file.read_text(encoding="utf-8"))
            links |= {f"{route}#{quote(unescape(found))}" for found in ids}
    return links


def links_that_hold(root: Path, links: set[str]) -> set[str]:
    (root / "docs/links.md").write_text("".join(f"[link]({link})\n\n" for link in sorted(links)), encoding="utf-8")
    command = [os.environ["TRUEUP"], "why", "docs/links.md", "--format", "json"]
    references = json.loads(subprocess.check_output(command, cwd=root))["references"]
    return {
        reference["text"]
        for reference in references
        if reference["status"] == "holds" and (reference["kind"] == "anchor") == ("#" in reference["text"])
    }


def main(sandbox: Path) -> int:
    built = {generator.name: build(generator, sandbox / generator.name) for generator in GENERATORS}
    asked = NEVER_BUILT.union(*built.values())
    failed = False
    for name, real in built.items():
        ours = links_that_hold(sandbox / name, asked)
        if ours != real or len(real) < len(PAGES) + len(HEADINGS):
            print(f"{name}: only the built site has {sorted(real - ours)}; only trueup has {sorted(ours - real)}")
            failed = True
        else:
            print(f"{name}: {len(real)} links hold and {len(asked - real)} do not, as on the built site")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
