#!/usr/bin/env python3
"""Reports the files under src/ that import each other in a circle, and the type names that several files declare.

A circle that holds only a module and modules below it is allowed. Test code is left out. An import counts as one of
the file that defines the item, whichever file re-exports it.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

TYPE_KEYWORDS = {"struct", "enum", "trait", "type"}
ITEM_KEYWORDS = TYPE_KEYWORDS | {"fn", "const", "static"}
TEST_ATTRIBUTE = re.compile(r"#\[(test|cfg\(test\)|cfg\(all\(([^()]*,)?test[,)].*)\]")
TOKEN = re.compile(
    r"""(?P<text> //[^\n]* | /\*.*?\*/ | [bc]?r(?P<hashes>\#*)".*?"(?P=hashes) | [bc]?"(?:\\.|[^"\\])*"
                | b?'(?:\\.[^']*|[^'\\])' | '\w+ )
        | \$?\w+ | :: | \.\. | \S""",
    re.DOTALL | re.VERBOSE,
)

Segments = tuple[str, ...]


class Token(NamedTuple):
    text: str
    line: int


class Use(NamedTuple):
    """A path that a module's code names."""

    segments: Segments
    line: int


@dataclass(eq=False)
class Module:
    file: Path
    # Where the files of its own modules are.
    folder: Path
    parent: Module | None
    children: dict[str, Module] = field(default_factory=dict)
    items: set[str] = field(default_factory=set)
    types: dict[str, int] = field(default_factory=dict)
    imports: dict[str, list[Segments]] = field(default_factory=dict)
    glob_imports: list[Segments] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)

    def with_descendants(self) -> list[Module]:
        return [self, *(module for child in self.children.values() for module in child.with_descendants())]

    def root(self) -> Module:
        return self.parent.root() if self.parent else self


class Item(NamedTuple):
    module: Module
    name: str


# For each file, the files that it imports, each with the first path that does so.
Graph = dict[Path, dict[Path, Use]]


def tokenize(source: str) -> list[Token]:
    """Leaves out comments, literals and lifetimes."""
    tokens = []
    line, position = 1, 0
    for match in TOKEN.finditer(source):
        line += source.count("\n", position, match.start())
        position = match.start()
        if not match["text"]:
            tokens.append(Token(match[0].replace("$crate", "crate"), line))
    return tokens


class Parser:
    """Reads as much of a file as it takes to know its modules, items and paths."""

    def __init__(self, file: Path) -> None:
        self.tokens = deque(tokenize(file.read_text(encoding="utf-8")))

    def peek(self, offset: int = 0) -> str:
        return self.tokens[offset].text if offset < len(self.tokens) else ""

    def take(self) -> str:
        return self.tokens.popleft().text

    def take_group(self) -> str:
        """Takes one token, or a bracket with everything up to its match."""
        text = self.take()
        closing = {"(": ")", "[": "]", "{": "}"}.get(text)
        if closing is None:
            return text
        while self.peek() != closing:
            text += self.take_group()
        return text + self.take()

    def skip_item(self) -> None:
        while self.peek() != "}":
            if self.take_group().endswith((";", "}")):
                return

    def read_block(self, module: Module, kind: str) -> None:
        """Reads up to the closing brace. `kind` is `mod`, `impl` (for a trait too) or `code`."""
        statement: list[str] = []
        while self.tokens and self.peek() != "}":
            text, line = self.tokens[0]
            if text == "#" and self.peek(1) == "[":
                if TEST_ATTRIBUTE.fullmatch(self.take() + self.take_group()):
                    self.skip_item()
            elif text == "{":
                self.take()
                is_impl = "fn" not in statement and ("impl" in statement or "trait" in statement)
                self.read_block(module, "impl" if is_impl else "code")
                statement = []
            elif text == ";":
                self.take()
                statement = []
            elif text == "mod":
                self.read_module(module)
                statement = []
            elif text == "use" and self.peek(1) != "<":
                self.take()
                self.read_use_tree(module, (), is_reexport="pub" in statement)
            elif text in ITEM_KEYWORDS and self.peek(1).isidentifier() and self.peek(1) not in ITEM_KEYWORDS:
                statement.append(self.take())
                name = self.take()
                if kind == "mod":
                    module.items.add(name)
                if text in TYPE_KEYWORDS and kind != "impl":
                    module.types.setdefault(name, line)
            elif text.isidentifier() and statement[-1:] not in (["."], ["::"]):
                statement.append(text)
                module.uses.append(Use(self.take_path(), line))
            else:
                statement.append(self.take())
        if self.tokens:
            self.take()

    def take_path(self) -> Segments:
        segments = [self.take()]
        while self.peek() == "::" and self.peek(1).isidentifier():
            self.take()
            segments.append(self.take())
        return tuple(segments)

    def read_module(self, parent: Module) -> None:
        self.take()
        name = self.take()
        folder = parent.folder / name
        if self.take() == "{":
            parent.children[name] = Module(parent.file, folder, parent)
            self.read_block(parent.children[name], "mod")
            return
        beside = folder.with_suffix(".rs")
        parent.children[name] = read_file(beside if beside.exists() else folder / "mod.rs", folder, parent)

    def read_use_tree(self, module: Module, prefix: Segments, *, is_reexport: bool) -> None:
        if self.peek() == "::":
            self.take()
        if self.peek() == "*":
            self.take()
            module.glob_imports.append(prefix)
            return
        if self.peek() == "{":
            while self.take() != "}":
                if self.peek() != "}":
                    self.read_use_tree(module, prefix, is_reexport=is_reexport)
            return
        line = self.tokens[0].line
        segments = prefix + self.take_path()
        if self.peek() == "::":
            self.read_use_tree(module, segments, is_reexport=is_reexport)
            return
        if segments[-1] == "self":
            segments = segments[:-1]
        name = segments[-1]
        if self.peek() == "as":
            self.take()
            name = self.take()
        module.imports.setdefault(name, []).append(segments)
        # A re-export counts only where the module's own code names it.
        if not is_reexport:
            module.uses.append(Use(segments, line))


def read_file(file: Path, folder: Path, parent: Module | None) -> Module:
    module = Module(file, folder, parent)
    Parser(file).read_block(module, "mod")
    return module


def look_up(module: Module, name: str, visited: frozenset[Item]) -> list[Module | Item]:
    """What a name means in a module. It can be both a module and a function."""
    if name == "crate":
        return [module.root()]
    if name == "self":
        return [module]
    if name == "super":
        return [module.parent] if module.parent else []
    found: list[Module | Item] = []
    if name in module.children:
        found.append(module.children[name])
    if name in module.items:
        found.append(Item(module, name))
    if Item(module, name) in visited:
        return found
    visited |= {Item(module, name)}
    for segments in module.imports.get(name, []):
        found += resolve(module, segments, visited)
    if not found and name not in module.imports:
        for segments in module.glob_imports:
            for source in resolve(module, segments, visited):
                if isinstance(source, Module):
                    found += look_up(source, name, visited)
    return found


def resolve(module: Module, segments: Segments, visited: frozenset[Item] = frozenset()) -> list[Module | Item]:
    """What a path means, as far as its first item. A path into another crate means nothing."""
    found = look_up(module, segments[0], visited)
    if len(segments) == 1:
        return found
    for inner in found:
        if isinstance(inner, Module):
            return resolve(inner, segments[1:], visited)
    # `text::Text` is not a path into a function named `text`.
    return found if segments[0][0].isupper() else []


def import_graph(root: Module) -> Graph:
    graph: Graph = defaultdict(dict)
    for module in root.with_descendants():
        for use in module.uses:
            for target in resolve(module, use.segments):
                if isinstance(target, Item) and target.module.file != module.file:
                    graph[module.file].setdefault(target.module.file, use)
    return graph


def shortest_route(graph: Graph, start: Path, goal: Path, allowed: set[Path]) -> list[Path] | None:
    routes = {start: [start]}
    queue = deque([start])
    while queue:
        file = queue.popleft()
        if file == goal:
            return routes[file]
        for imported in graph[file]:
            if imported in allowed and imported not in routes:
                routes[imported] = [*routes[file], imported]
                queue.append(imported)
    return None


def find_circles(root: Module, graph: Graph) -> list[tuple[Path, ...]]:
    """For each import from one of a module's children to another, the shortest way back that avoids the module."""
    circles = set()
    for parent in root.with_descendants():
        child_of = {module.file: child for child in parent.children.values() for module in child.with_descendants()}
        child_of.pop(parent.file, None)
        files = set(child_of)
        for file in files:
            for imported in graph[file]:
                if imported not in files or child_of[imported] is child_of[file]:
                    continue
                if route := shortest_route(graph, imported, file, files):
                    first = route.index(min(route))
                    circles.add((*route[first:], *route[:first]))
    return sorted(circles, key=lambda circle: (len(circle), circle))


def find_repeated_types(root: Module) -> dict[str, dict[Path, int]]:
    declarations: dict[str, dict[Path, int]] = defaultdict(dict)
    for module in root.with_descendants():
        for name, line in module.types.items():
            declarations[name].setdefault(module.file, line)
    return {name: places for name, places in sorted(declarations.items()) if len(places) > 1}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="show only what concerns these folders or files")
    given: list[Path] = parser.parse_args().folders
    for folder in given:
        if not folder.exists():
            parser.error(f"{folder} does not exist")
    project = Path(__file__).resolve().parent.parent
    source = project / "src"
    folders = [folder.resolve() for folder in given] or [source]

    def is_shown(file: Path) -> bool:
        return any(file.is_relative_to(folder) for folder in folders)

    # Nothing in a library can import its binary, so main.rs is then in no circle.
    library = source / "lib.rs"
    root = read_file(library if library.exists() else source / "main.rs", source, None)
    graph = import_graph(root)

    circles = [circle for circle in find_circles(root, graph) if any(map(is_shown, circle))]
    for circle in circles:
        print(f"circle of {len(circle)} files:")
        for file, imported in pairwise((*circle, circle[0])):
            use = graph[file][imported]
            print(f"  {file.relative_to(project)}:{use.line} uses {'::'.join(use.segments)}")

    types = {name: places for name, places in find_repeated_types(root).items() if any(map(is_shown, places))}
    for name, places in types.items():
        print(f"type {name} is declared in {len(places)} files:")
        for file, line in sorted(places.items()):
            print(f"  {file.relative_to(project)}:{line}")

    print(f"circles: {len(circles)}, repeated type names: {len(types)}")
    return 1 if circles or types else 0


if __name__ == "__main__":
    sys.exit(main())
