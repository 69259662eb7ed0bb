"""Follows a page as its reader would, in a folder outside the checkout."""

import contextlib
import os
import re
import subprocess
import tempfile
import traceback
from pathlib import Path
from typing import Any

import stock
from pages import ROOT, Code, steps
from skipped import is_skipped

SECONDS_FOR_A_STEP = 300
FILE = r"[\w./-]*\w\.(?:csv|gcam|graphml|h|hex|html|jsonl?|png|safetensors|svg|tgz|toml|tsv)"
END = r"(?=[\s,;]|$)"
OUTPUT = rf"\s(?:--out|--svg|--html) ([\w./-]+){END}"

# Each command gets a new shell, which takes over the variables, functions and folder of the last.
# `set -e` passes over a failure before `&&`, hence the test of the status.
SCRIPT = """\
source "$0/state"; set -ae -o pipefail
{command}
status=$?; [ $status = 0 ] || exit $status
{{ export -p; declare -f; }} > "$0/state"; pwd > "$0/folder"
"""


class Failure(Exception):
    """A step does not work as its page says."""


class Reader:
    def __init__(self, page: str, home: Path, notes: Path, gradients: bool) -> None:
        self.folder, self.notes, self.gradients = stock.files(page, home), notes, gradients
        self.variables = {"GRAPHCAM_DATA": str(home), "npm_config_update_notifier": "false"}
        self.names: dict[str, Any] | None = None
        (notes / "state").touch()

    def take(self, step: Code) -> None:
        outputs = [self.folder / name for name in re.findall(OUTPUT, step.text)]
        # So that a file from an earlier step does not pass for this one's.
        for path in filter(Path.is_file, outputs):
            os.utime(path, (0, 0))
        {"sh": self.shell, "python": self.python, "js": self.javascript}[step.language](step)
        for path in [*outputs, *(self.folder / name for name in files_named(step))]:
            if not has_contents(path) or (path in outputs and path.stat().st_mtime == 0):
                raise Failure(f"{step}\nAfter it, {path.name} is missing, empty or not written.")

    def shell(self, step: Code) -> None:
        command = step.text
        if not self.gradients and command.startswith("graphcam train "):
            self.bash(step, command, status=2)
            command = re.sub(r" --arch \S+", "", command).replace("train", "train --arch gesn", 1)
        self.bash(step, command)
        self.folder = Path((self.notes / "folder").read_text().rstrip("\n"))

    def bash(self, step: Code, command: str, status: int = 0) -> None:
        self.run(step, ["bash", "-c", SCRIPT.format(command=command), str(self.notes)], status)

    def python(self, step: Code) -> None:
        """In this process, since importing PyTorch Geometric takes longer than most pages do."""
        import stock_python  # Only here, so that the other steps need no torch.

        if self.names is None:
            self.names = stock_python.names(step.page, self.folder)
        os.chdir(self.folder)
        source = "\n" * (step.line - 1) + step.text
        try:
            exec(compile(source, ROOT / step.page, "exec"), self.names)  # noqa: S102
        except Exception as error:
            raise Failure(f"{step}\n{traceback.format_exc()}") from error

    def javascript(self, step: Code) -> None:
        self.run(step, ["node", "--input-type=module", "--eval", step.text])

    def run(self, step: Code, words: list[str], status: int = 0) -> None:
        done = subprocess.run(
            # Unlike the time-out of `subprocess`, this also ends what the shell has started.
            ["timeout", str(SECONDS_FOR_A_STEP), *words],
            cwd=self.folder,
            env=os.environ | self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode != status:
            ending = f"It ended with the status {done.returncode}, not {status}"
            raise Failure(f"{step}\n{ending}:\n{done.stdout[-4000:]}")


def files_named(step: Code) -> list[str]:
    """The step's inputs and outputs, also those in a comment such as `# then open a/b.html`."""
    if step.language == "sh":
        return re.findall(rf"\s({FILE}){END}", step.text)
    return re.findall(rf"""["']({FILE})["']""", re.sub(r"(#|// ).*", "", step.text))


def has_contents(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists() and path.stat().st_size > 0


def follow(page: str, gradients: bool = True, python: bool = True) -> int:
    """Takes the page's steps in order, and returns their number. Raises `Failure`."""
    chosen = [step for step in steps(page) if not is_skipped(step)]
    chosen = [step for step in chosen if python or step.language != "python"]
    with contextlib.ExitStack() as stack:
        home, notes = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        stack.callback(os.chdir, Path.cwd())
        reader = Reader(page, home, notes, gradients)
        for step in chosen:
            reader.take(step)
    return len(chosen)
