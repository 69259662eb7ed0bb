"""The explanations of several graphs."""

import numpy as np

from ._core import Explanation
from ._graphs import Floats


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

    @property
    def contrast(self) -> Floats:
        """For each node, its share of the margin of its own graph's decision."""
        return np.hstack([each.contrast for each in self])

    @property
    def scores(self) -> Floats:
        """As `cam`, by the method that was asked for."""
        return np.hstack([each.scores for each in self])
