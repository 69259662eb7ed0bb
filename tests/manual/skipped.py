"""The steps that the tests do not take, and why. They take every other."""

import re
from typing import NamedTuple

from pages import Code


class Skip(NamedTuple):
    page: str | None  # None stands for all.
    pattern: str
    reason: str

    def covers(self, step: Code) -> bool:
        return self.page in (None, step.page) and re.search(self.pattern, step.text) is not None


SKIPPED = [
    Skip(None, r"^(\w+=\S+ )*cargo ", "it needs the checkout, and builds for minutes"),
    Skip(None, r"^(pip install|uvx) ", "it downloads; `cargo xtask dist --check` tries these"),
    Skip(None, r"\bgraphcam fetch ", "it downloads"),
    Skip(None, r"^sbatch ", "it needs Slurm; `cargo xtask test slurm` runs the scripts"),
    Skip("docs/microcontrollers.md", r"^probe-rs | --port /dev/", "it needs a real board"),
    Skip("docs/microcontrollers.md", r" -serial pty ", "it runs until it is stopped"),
    Skip("docs/microcontrollers.md", r"^renode | --port \./uart ", "it needs Renode"),
    Skip(
        "docs/gin-benchmark.md",
        r" study gin(-full)? --out ",
        "it makes hundreds of fits, on eight sets",
    ),
    Skip("docs/gin-benchmark.md", r" study reddit .*--out ", "it trains for thousands of epochs"),
    Skip("docs/gin-benchmark.md", r"^python xtask/peers/", "it trains for 20 minutes"),
    Skip("models/README.md", r"", "`cargo xtask models` runs these, and writes the page"),
]


def is_skipped(step: Code) -> bool:
    return any(skip.covers(step) for skip in SKIPPED)
