"""Questions for the core: other methods than CAM, and patterns."""

import html
import json
import operator
from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np

from . import _core

METHODS = ("cam", "occlusion", "shapley")
#: What `Model.explain` takes beside the arrays of a graph.
OPTIONS = (
    *("method", "output", "versus", "logit", "node"),
    *("edges", "counterfactual", "threshold", "samples", "seed"),
)


def place(classes: Sequence[str], output: int | str | None) -> int | None:
    """Of an output that is given by its number or by its name."""
    if output is None:
        return None
    if isinstance(output, str) and output in classes:
        return classes.index(output)
    if not isinstance(output, str) and operator.index(output) in range(len(classes)):
        return operator.index(output)
    raise ValueError(f"there is no output {output}; the model has {', '.join(classes)}")


def count(name: str, number: int | None) -> int | None:
    if number is not None and operator.index(number) not in range(1 << 64):
        raise ValueError(f"{name} is a whole number from 0 up, not {number}")
    return None if number is None else operator.index(number)


def method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"there is no method {name!r}; choose one of {', '.join(METHODS)}")
    return name


def question(classes: Sequence[str], options: dict[str, Any]) -> dict[str, Any]:
    """`options` under the core's keys. Each graph has its own place for a `node`."""
    given = {key: value for key, value in options.items() if value is not None}
    asked = {key: bool(given.get(key)) for key in ("logit", "edges", "counterfactual")}
    numbers = {key: count(key, given[key]) for key in given if key in ("samples", "seed")}
    if "threshold" in given and not np.isfinite(np.float32(given["threshold"])):
        raise ValueError(f"the threshold must be a finite number, not {given['threshold']}")
    return {
        "method": method(given["method"]) if "method" in given else None,
        "class": place(classes, given.get("output")),
        "versus": place(classes, given.get("versus")),
        "node": 0 if "node" in given else None,
        "threshold": float(given["threshold"]) if "threshold" in given else None,
        **asked,
        **numbers,
    }


def belongs(classes: Sequence[str], task: str, output: int, y: Any) -> list[bool | None]:
    """For each graph, whether `y` gives it the class or label; None where it has NaN."""
    targets = np.asarray(y)
    if task == "regress":
        raise ValueError("a regression has no class for a graph to belong to; leave out y")
    if task == "multi-label" or len(classes) == 1:
        marks = targets.astype(float).reshape(-1, len(classes))[:, output]
        return [None if np.isnan(mark) else bool(mark == 1) for mark in marks]

    def is_it(target: Any) -> bool | None:
        if isinstance(target, float) and np.isnan(target):
            return None
        is_whole = isinstance(target, float) and target.is_integer()
        return place(classes, int(target) if is_whole else target) == output

    return [is_it(target) for target in targets.ravel().tolist()]


class Patterns(dict[str, Any]):
    """What `Model.patterns` found, under the keys of `graphcam patterns --json`.

    It prints as a table, and in a notebook it draws itself.
    """

    __module__ = "graphcam"

    def __init__(self, found: str, table: str, page: str) -> None:
        super().__init__(json.loads(found))
        self._table, self._page = table, page

    def html(self, path: str | PathLike[str] | None = None) -> str:
        """A page that draws each pattern, which is also written to `path` if given."""
        if path is not None:
            _core.Model.write(path, self._page)
        return self._page

    def __str__(self) -> str:
        return self._table

    def _repr_html_(self) -> str:
        # In a frame, the page's styles leave the notebook's alone.
        page = html.escape(self._page)
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:720px;border:0"></iframe>'
