"""Holding a converted model against its module."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch_geometric.data import Batch, Data

from .._model import Model
from .call import Call, copy_of

#: Of the largest output.
TOLERANCE = 1e-4

#: Beyond that, so many times what the module itself loses in float32, where it is ill-conditioned.
ROUNDING = 10

Numbers = NDArray[np.float64]


class _InFloat64(TorchFunctionMode):
    """For a `forward` that calls `x.float()`, or makes tensors of the default type."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        func = Tensor.double if func is Tensor.float else func
        result = func(*args, **(kwargs or {}))
        is_single = isinstance(result, Tensor) and result.dtype == torch.float32
        return result.double() if is_single else result


class Reference:
    def __init__(self, module: nn.Module, call: Call) -> None:
        self.single, self._call = copy_of(module, torch.float32), call
        self._double = copy_of(module, torch.float64)

    def in_float32(self, graphs: list[Data]) -> Any:
        with torch.no_grad():
            return self._call(self.single, Batch.from_data_list(graphs).clone())

    def _in_float64(self, graph: Data) -> Any:
        def widened(tensor: Tensor) -> Tensor:
            return tensor.double() if tensor.is_floating_point() else tensor.clone()

        batch = Batch.from_data_list([graph]).apply(widened)
        with torch.no_grad(), _InFloat64():
            return self._call(self._double, batch)

    def is_steady(self, graph: Data) -> bool:
        """If not, its changes would pass for rounding."""
        first, second = (_flat(self.in_float32([graph])) for _ in range(2))
        return np.allclose(
            first, second, 0, 1e-6 * np.nanmax(np.abs(first), initial=0), equal_nan=True
        )

    def outputs(self, graph: Data) -> tuple[Numbers, float]:
        """The module's outputs, and how far its own rounding moves them."""
        single = _flat(self.in_float32([graph]))
        try:
            double = _flat(self._in_float64(graph))
        except RuntimeError:
            # It insists on float32.
            double = single
        with np.errstate(invalid="ignore"):
            return double, float(np.abs(double - single).max(initial=0))


def _flat(result: Tensor) -> Numbers:
    return np.asarray(result.double().reshape(-1).numpy())


def difference(
    model: Model, reference: Reference, examples: list[Data], probes: Iterable[tuple[str, Data]]
) -> tuple[str, Data | None] | None:
    """In words, the first graph on which the two do not agree; and that graph, if it is a probe."""
    if not reference.is_steady(examples[0]):
        return "on example 0, it gives other outputs each time", None
    named = [(f"example {index}", graph) for index, graph in enumerate(examples)]
    typical, compared = 0.0, 0
    for place, (name, graph) in enumerate([*named, *probes]):
        is_example = place < len(examples)
        probe = None if is_example else graph
        try:
            wanted, rounding = reference.outputs(graph)
        except Exception as error:
            if is_example:
                raise ValueError(f"the module itself fails on {name}: {error}") from error
            # The module has no answer for such a graph, so there is nothing to differ from.
            continue
        if not (np.isfinite(wanted).all() and np.isfinite(rounding)):
            continue
        compared += is_example
        size = float(np.abs(wanted).max(initial=0))
        typical = max(typical, size) if is_example else typical
        try:
            got = model.predict(graph)
        except ValueError as error:
            return (
                f"on {name}, the converted model fails where the module does not ({error})",
                probe,
            )
        if got.size != wanted.size:
            return (
                f"on {name}, it gives {wanted.size} numbers and the converted model {got.size}",
                probe,
            )
        orders = [got.reshape(-1), got.T.reshape(-1)] if model.node_level else [got.reshape(-1)]
        error_size = min(float(np.abs(order - wanted).max(initial=0)) for order in orders)
        if not error_size <= TOLERANCE * max(size, typical) + ROUNDING * rounding:
            how_far = f"{error_size:.2g} in outputs of up to {size:.2g}"
            return f"on {name}, the converted model is off by {how_far}", probe
    if not compared:
        raise ValueError("the module's outputs are infinite or NaN on all examples")
    return None


def mixes_graphs(model: Model, reference: Reference, examples: list[Data]) -> bool:
    """Whether the module's result for a graph depends on the others in its batch."""
    graphs = examples[:4]
    try:
        together, apart = _flat(reference.in_float32(graphs)), model.predict(graphs).reshape(-1)
    except (RuntimeError, ValueError, IndexError, AssertionError):
        # It takes one graph at a time.
        return False
    if together.size != apart.size:
        return False
    return bool(np.abs(together - apart).max() > 1e-2 * np.abs(apart).max())
