"""Reads the manual's pages: their prose, their fenced blocks, and the steps in those."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLACES = ["README.md", "*/README.md", "runtime/*/README.md", "tests/*/README.md", "docs/**/*.md"]
PAGES = sorted(
    {
        path.relative_to(ROOT).as_posix()
        for place in PLACES
        for path in ROOT.glob(place)
        if not any(part.startswith(".") for part in path.relative_to(ROOT).parts)
    }
)

RUN = {"sh", "python", "js"}
SHOWN = {"c", "cmake", "json", "rust", "text", "toml"}
FENCE = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```$", re.MULTILINE)


@dataclass(frozen=True)
class Code:
    page: str
    line: int
    language: str
    text: str

    def __str__(self) -> str:
        return f"{self.page}:{self.line}: {self.text}"


def name(page: str) -> str:
    """A page's name in a test's. Only the root's README keeps that word, for `-k README`."""
    return page.removesuffix("/README.md").removesuffix(".md")


def read(page: str) -> str:
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page: str) -> str:
    return FENCE.sub("", read(page))


def blocks(page: str) -> Iterator[Code]:
    text = read(page)
    for found in FENCE.finditer(text):
        yield Code(page, text.count("\n", 0, found.start(2)) + 1, found[1], found[2])


@cache
def steps(page: str) -> list[Code]:
    """What a reader runs, in order: each command of the shell, and each other block whole."""
    found: list[Code] = []
    for block in blocks(page):
        if block.language in RUN:
            found += commands(block) if block.language == "sh" else [block]
    return found


def commands(block: Code) -> Iterator[Code]:
    held: list[str] = []
    for number, line in enumerate(block.text.splitlines(), block.line):
        if held or not re.fullmatch(r"\s*(#.*)?", line):
            held.append(line)
        if held and is_whole(text := "\n".join(held)):
            yield Code(block.page, number + 1 - len(held), "sh", text.strip())
            held = []
    assert not held, f"{block.page}:{block.line}: the block ends within a command"


def is_whole(command: str) -> bool:
    parsed = subprocess.run(["bash", "-n", "-c", command], capture_output=True, check=False)
    # Of a here-document without its end, bash only warns.
    return parsed.returncode == 0 and b"here-doc" not in parsed.stderr and command[-1] != "\\"
