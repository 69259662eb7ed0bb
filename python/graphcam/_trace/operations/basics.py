"""Making tensors, asking for their shape, changing their type, and leaving torch."""

from typing import Any

import torch
from torch import Tensor

from .. import remedies, rows
from ..refusal import Refusal, caller_is_pyg
from ..state import TRACE, values
from ..symbolic import GUESSED_NODES, Count, Symbolic, as_size, length, lift, of_value
from .arithmetic import truncate
from .layout import expand, listed
from .registry import Handler, define, operation


def _dtype(given: Any) -> torch.dtype:
    dtype: torch.dtype = {float: torch.float32, int: torch.int64, bool: torch.bool}.get(
        given, given
    )
    return torch.float32 if dtype.is_floating_point else dtype


def cast(x: Any, dtype: Any) -> Symbolic:
    traced, dtype = lift(x), _dtype(dtype)
    if dtype == traced.dtype:
        return traced
    if dtype == torch.bool:
        return lift(traced != 0)
    if traced.dtype.is_floating_point:
        traced = truncate(traced)
    return traced.with_cells(traced.cells.clone(), dtype)


@operation("to type type_as")
def to(x: Any, *args: Any, **kwargs: Any) -> Any:
    for given in (*args, *kwargs.values()):
        if isinstance(given, type) and hasattr(given, "dtype") or isinstance(given, Tensor):
            given = given.dtype
        if isinstance(given, torch.dtype | type):
            return cast(x, given)
    return x


@operation("full")
def full(size: Any, fill_value: Any, dtype: Any = None, **_: Any) -> Symbolic:
    fill = lift(fill_value)
    result = expand(cast(fill, dtype or fill.dtype), size)
    return result.with_cells(result.cells.clone())


def _filled(number: int) -> Handler:
    def make(*size: Any, dtype: Any = None, **named: Any) -> Symbolic:
        return full(named.get("size", listed(size)), number, dtype or torch.float32)

    return make


def _new(number: int) -> Handler:
    def make(x: Tensor, *size: Any, dtype: Any = None, **named: Any) -> Symbolic:
        return full(named.get("size", listed(size)), number, dtype or x.dtype)

    return make


@operation("full_like fill")
def full_like(x: Tensor, fill_value: Any, dtype: Any = None, **_: Any) -> Symbolic:
    return full(x.shape, fill_value, dtype or x.dtype)


@operation("arange")
def arange(*bounds: Any, dtype: Any = None, **_: Any) -> Symbolic:
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    stop = as_size(stop)
    if not (isinstance(stop, Count) and stop.factor == 1 and (start, step) == (0, 1)):
        raise Refusal("it makes a range whose length depends on the graph", remedies.BY_NUMBER)
    return of_value(rows.number(values(), stop.rows), stop.rows, _dtype(dtype or torch.int64))


@operation("tensor as_tensor asarray scalar_tensor")
def tensor(data: Any, dtype: Any = None, **_: Any) -> Symbolic:
    if isinstance(data, list | tuple):
        data = torch.stack([tensor(each) for each in data])
    traced = lift(data)
    return cast(traced, dtype or traced.dtype)


@operation("item")
def as_number(x: Any) -> Any:
    """A number stays a tensor, or a size: most code cannot tell. What can, is refused then."""
    value = x.only_value()
    if x.rows or (value and value.op == "Highest"):
        return leave(x)
    return as_size(x.reshape(()).clone())


@operation("tolist")
def as_list(x: Any) -> Any:
    return [as_list(x[i]) for i in range(len(x.cells))] if x.ndim and not x.rows else as_number(x)


@operation("numpy __array__ __index__ __bool__ __int__ __float__")
def leave(x: Symbolic, *_: Any, **__: Any) -> Any:
    value = x.only_value()
    if value and value.op == "Highest" and caller_is_pyg():
        what = "PyG has to guess the number of nodes from edge_index, which misses the last ones"
        TRACE.get().assume(
            f"{what} if they have no edges", "pass x.size(0) as num_nodes or dim_size"
        )
        return GUESSED_NODES - 1
    if value and value.op in ("Highest", "NodeCount"):
        raise Refusal("it reads the number of nodes as a number", remedies.KEEP_SIZE)
    if x.dtype == torch.bool:
        raise Refusal("it branches on the graph's data", f"{remedies.BRANCH}; leave out asserts")
    remedy = "keep it a tensor, without tolist(), numpy(), int() or float()"
    raise Refusal("it takes numbers that depend on the graph out of torch", remedy)


def _size(x: Symbolic, dim: int | None = None) -> Any:
    return torch.Size(x.sizes) if dim is None else x.sizes[dim]


def _casting(dtype: torch.dtype) -> Handler:
    return lambda x, **_: cast(x, dtype)


define(
    {
        "size shape": _size,
        "len": lambda x: x.sizes[0].__index__(),
        "dim ndim ndimension": lambda x: x.cells.ndim,
        "numel nelement": lambda x: length(x, range(x.cells.ndim)),
        "contiguous detach data cpu cuda requires_grad_": lambda x, *_, **__: x,
        "format": lambda x, _: repr(x),
        "clone": lambda x, **_: x.with_cells(x.cells.clone()),
        "copy": lambda x, source, *_, **__: cast(source, x.dtype),
        "float double half bfloat16": _casting(torch.float32),
        "int long short": _casting(torch.int64),
        "bool": _casting(torch.bool),
        "zeros empty": _filled(0),
        "ones": _filled(1),
        "new_zeros new_empty": _new(0),
        "new_ones": _new(1),
        "new_full": lambda x, size, fill_value, dtype=None, **_: full(
            size, fill_value, dtype or x.dtype
        ),
        "new_tensor": lambda x, data, dtype=None, **_: tensor(data, dtype or x.dtype),
        "zeros_like empty_like zero": lambda x, **named: full_like(x, 0, **named),
        "ones_like": lambda x, **named: full_like(x, 1, **named),
    }
)
