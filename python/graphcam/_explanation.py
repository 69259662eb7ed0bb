"""Each node's share of each logit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _core
from ._graphs import Floats


class Source(NamedTuple):
    """The model that explains."""

    core: _core.Model
    classes: Sequence[str]
    exact: bool
    has_classes: bool


class Explanation:
    """What a model gave for one graph: `cam.sum(1) + offset == logits`, up to rounding.

    In a notebook it draws itself.
    """

    __module__ = "graphcam"
    __slots__ = ("_graph", "_index", "_source", "_values")

    def __init__(self, source: Source, values: Floats, graph: _core.Part, index: int) -> None:
        self._source, self._values, self._graph, self._index = source, values, graph, index

    @property
    def logits(self) -> Floats:
        """The outputs before a final softmax, log-softmax or sigmoid."""
        return self._values[: len(self._source.classes)]

    @property
    def offset(self) -> Floats:
        """The part of each logit that belongs to no node."""
        outputs = len(self._source.classes)
        return self._values[outputs : 2 * outputs]

    @property
    def cam(self) -> Floats:
        """Each node's signed share of each logit, as `[output][node]`."""
        outputs = len(self._source.classes)
        return self._values[2 * outputs :].reshape(outputs, -1)

    @property
    def exact(self) -> bool:
        """Whether the head is linear. If not, `cam` is that of its linearisation at this graph."""
        return self._source.exact

    @property
    def class_name(self) -> str | None:
        """The predicted class; None if the model predicts labels or numbers."""
        return self._source.classes[int(self.logits.argmax())] if self._source.has_classes else None

    def svg(self, output: int | str | None = None) -> str:
        """The graph coloured by the CAM of `output`, a number or a name; by default the highest."""
        classes = self._source.classes
        if isinstance(output, str) and output in classes:
            output = classes.index(output)
        if isinstance(output, str) or (output is not None and output not in range(len(classes))):
            raise ValueError(f"there is no output {output!r}; the model has {list(classes)}")
        return self._source.core.picture(self._graph, self._index, output)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        logits = np.array2string(self.logits, precision=4, separator=", ")
        return f"Explanation(logits={logits}, nodes={self.cam.shape[1]}, exact={self.exact})"


class Explanations(list[Explanation]):
    """An `Explanation` for each graph of a batch or a list, and all of them side by side."""

    __module__ = "graphcam"

    @property
    def logits(self) -> Floats:
        """As `[graph][output]`."""
        return np.stack([each.logits for each in self])

    @property
    def offset(self) -> Floats:
        """As `[graph][output]`."""
        return np.stack([each.offset for each in self])

    @property
    def cam(self) -> Floats:
        """As `[output][node]`, with the nodes numbered as in a `Batch`."""
        return np.hstack([each.cam for each in self])
