"""A made-up documentation site in which each page makes one claim of each kind, and a commit that breaks a tenth."""

from collections.abc import Iterator

BROKEN_EVERY = 10
PAGES_PER_FOLDER = 50
RULES = (
    "config/dead-pattern",
    "docs/dead-anchor",
    "docs/dead-flag",
    "docs/dead-link",
    "docs/dead-name",
    "docs/dropped-dependency",
    "docs/incomplete-list",
    "docs/stale-default",
    "docs/stale-line",
    "docs/stale-version",
)
"""Each reports something once the claims are broken."""


def word(number: int) -> str:
    """Some rules take no name with a digit in it."""
    return "kin" + "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(number))


def page_path(number: int) -> str:
    return f"docs/part{number // PAGES_PER_FOLDER}/{word(number)}.md"


def files_of_page(number: int, is_broken: bool) -> Iterator[tuple[str, str]]:
    name, constant = word(number), word(number).upper()
    folder = f"steps/part{number // PAGES_PER_FOLDER}/{name}"
    now = f"{name}new" if is_broken else name
    padding = "import sys\n" * (3 if is_broken else 1)
    yield (
        f"{folder}/options.py",
        (
            f"{padding}import argparse\nimport os\n\nparser = argparse.ArgumentParser()\n"
            f'parser.add_argument("--{now}-mode")\ntoken = os.environ["{now.upper()}_ACCESS_CODE"]\n'
            f"{constant}_RETRY_LIMIT = {7 if is_broken else 5}\n"
        ),
    )
    for part in ["first", "second", "third", "fourth"][: 4 if is_broken else 3]:
        yield f"{folder}/stages/{part}_{name}.py", f"# The {part} stage of {name}.\n"
    library = "" if is_broken else f', "{name}-client": "^1.0.0"'
    yield f"{folder}/package.json", f'{{"dependencies": {{"{name}-core": "^{3 if is_broken else 2}.0.0"{library}}}}}\n'
    yield page_path(number).replace(".md", "-details.md"), f"# Details\n\n## About {now}\n"
    if not is_broken:
        yield page_path(number).replace(".md", "-notes-for-users.md"), f"# More on {name}\n"
        yield (
            page_path(number),
            (
                f"# Using {name}\n\nRead [the details]({name}-details.md#about-{name}) and "
                f"[more](../{name}-notes-for-users/).\n"
            ),
        )
        yield (
            f"{folder}/AGENTS.md",
            f"# {name}\n\nIt is built with `{name}-core@2.0` and uses the `{name}-client` library.\n\n"
            f"Set `{constant}_ACCESS_CODE`, and run `kiln --{name}-mode`. `{constant}_RETRY_LIMIT` defaults to `5`.\n\n"
            f"The parser is made at `{folder}/options.py:5`.\n\nThe stages in `{folder}/stages/` are:\n\n"
            + "".join(f"- `{part}_{name}.py`\n" for part in ("first", "second", "third")),
        )


def first_files(count: int) -> Iterator[tuple[str, str]]:
    yield "mkdocs.yml", "site_name: Kiln\n"
    yield "pyproject.toml", '[project]\nname = "kiln"\n\n[project.scripts]\nkiln = "steps:main"\n'
    yield ".github/CODEOWNERS", "".join(f"/{path} @team\n" for path in owned_paths(range(count)))
    for number in range(count):
        yield from files_of_page(number, is_broken=False)


def edited_files(count: int) -> Iterator[tuple[str, str]]:
    for number in range(0, count, BROKEN_EVERY):
        yield from files_of_page(number, is_broken=True)


def removed_files(count: int) -> Iterator[str]:
    return owned_paths(range(0, count, BROKEN_EVERY))


def owned_paths(numbers: range) -> Iterator[str]:
    return (page_path(number).replace(".md", "-notes-for-users.md") for number in numbers)
