"""Writing by index: from arcs to their ends, from nodes to their graph, or into masked rows."""

from typing import Any

import torch
from torch import Tensor

from .. import remedies, rows
from ..refusal import Refusal
from ..rows import NODES, Arcs, Rows
from ..state import cells, values
from ..symbolic import Count, Symbolic, as_size, broadcast, elementwise, fitted, lift
from ..values import Value
from .arithmetic import binary, choose
from .indexing import checked, split_index
from .layout import expand, moved
from .reductions import product_of
from .registry import define, operation

_REDUCERS = {"sum": "Sum", "add": "Sum", "mean": "Mean", "amax": "Max", "amin": "Min"}


def _arrived(out: Symbolic, dim: int, index: Symbolic, source: Symbolic, how: str) -> Symbolic:
    """What `source` comes to in each place of `out`; 0 where nothing arrives."""
    reducer, kind, key = _REDUCERS[how], source.rows, index.only_value()
    assert kind is not None

    def each(make: Any) -> Tensor:
        return elementwise(make, source).cells

    if dim != out.axis:
        # Rows that name a place among a fixed number of them, as `batch` does.
        if key and key.op in ("End", "Number"):
            what = f"it fits only graphs of {out.cells.shape[dim]} nodes"
            raise Refusal(what, "size the result by x.size(0)")

        index = checked(index, out.cells.shape[dim])

        def pooled(place: int) -> Tensor:
            chosen = kind.where(values(), cells().take(lift(index == place).cells))
            return each(lambda a: rows.pool(values(), reducer, a, chosen))

        new = torch.cat([pooled(place) for place in range(out.cells.shape[dim])], dim)
        return Symbolic(new, None, None, source.dtype)
    if out.rows_each > 1:
        raise Refusal("it writes to rows by their number", remedies.BY_NUMBER)
    if key and key.op == "End" and out.rows == NODES:
        new = each(lambda a: rows.reduce(values(), reducer, a, kind, key.setting))
    elif key and (key.op, key.setting) == ("Number", out.rows):
        new = each(lambda a: values().select(_among(kind, key.setting), a, values().constant(0)))
    elif key and (key.op, key.setting) == ("OwnLoop", out.rows):
        new = each(lambda a: rows.joined(values(), values().constant(0), a))
    else:
        raise Refusal("it writes to rows by their number", remedies.BY_NUMBER)
    return Symbolic(new, out.rows, dim, source.dtype)


def _among(part: Rows, whole: Rows) -> Value:
    """1 on the rows of `whole` that `part` has."""
    mask = part.mask or values().constant(1)
    if part.arcs == whole.arcs:
        return mask
    is_loop = values().make("Loop", domain=part.domain)
    chosen = values().binary("Equal", is_loop, 0) if part.arcs == Arcs.BETWEEN else is_loop
    return values().binary("Mul", mask, chosen)


def spread(out: Any, dim: int, index: Any, source: Any, how: str, include_self: bool = True) -> Any:
    """`out` after row `i` of `source` has gone to row `index[i]`, along `dim`."""
    out, index = lift(out), lift(index)
    dim = out.place(dim)
    if index.cells.shape != (1,) or not index.rows:
        return _spread_channels(out, dim, index, lift(source), how, include_self)
    sizes = [Count(index.rows) if place == dim else size for place, size in enumerate(out.sizes)]
    source = expand(source, sizes)
    key = index.only_value()
    if how == "set" and key and key.op == "Number" and key.setting == out.rows == index.rows:
        return source
    ones = expand(1, [size if place == dim else 1 for place, size in enumerate(sizes)])
    count = _arrived(out, dim, index, ones, "sum")
    if how in ("prod", "multiply"):
        new = product_of(source, lambda terms: _arrived(out, dim, index, terms, "sum"))
        return out * new if include_self else choose(count, new, out)
    if how == "set":
        # torch leaves it open which of several rows is written. Of a node's self-loops, the greatest is.
        is_one = (key and key.op in ("Number", "OwnLoop")) or index.rows.arcs == Arcs.GIVEN_LOOPS
        if not (is_one or source.is_uniform):
            raise Refusal(
                "it writes several rows to one place, where any may win", remedies.UNORDERED
            )
        how, include_self = "amax", False
    if include_self and how == "mean":
        return (out + _arrived(out, dim, index, source, "sum")) / (count + 1)
    new = _arrived(out, dim, index, source, how)
    numbers = cells().numbers(out.cells)
    if include_self and _REDUCERS[how] == "Sum":
        return out + new
    if not include_self and numbers is not None and not numbers.any():
        return new
    return choose(count, binary(_REDUCERS[how], out, new) if include_self else new, out)


def _spread_channels(
    out: Symbolic, dim: int, index: Symbolic, source: Symbolic, how: str, include_self: bool
) -> Any:
    """Within each row, as `one_hot` is often written."""
    if (
        dim == out.axis
        or (index.ndim == out.ndim and dim == index.axis)
        or how not in ("set", "sum", "add")
        or not (include_self or how == "set")
    ):
        raise Refusal("it writes to rows by their number", remedies.BY_NUMBER)
    if index.ndim < out.ndim:
        index = lift(index.view(-1, *[1] * (out.ndim - dim - 1)))
    index, source = broadcast([checked(index, out.cells.shape[dim]), source])
    places = torch.arange(out.cells.shape[dim]).view(-1, *[1] * (out.ndim - dim - 1))
    for at, value in zip(index.split(1, dim), source.split(1, dim), strict=True):  # type: ignore[no-untyped-call]
        out = choose(at == places, value if how == "set" else out + value, out)
    return out


@operation("scatter_reduce")
def scatter(
    out: Any, dim: int, index: Any, src: Any, reduce: str = "set", include_self: bool = True
) -> Any:
    index = lift(index)
    if index.rows and index.place(dim) == index.axis:
        distinct, fits = index.cells.unique(), lift(src).cells.shape in (index.cells.shape, ())
        if len(distinct) > 1 or not fits:
            raise Refusal("it scatters each column by an index of its own", "scatter whole rows")
        index = Symbolic(distinct, index.rows, 0, index.dtype)
    return spread(out, dim, index, src, reduce, include_self)


@operation("setitem")
def setitem(x: Any, index: Any, value: Any, how: str = "set") -> Any:
    """It gives all of the new `x`, which `dispatch` writes."""
    x = lift(x)
    is_mask = isinstance(index, Symbolic) and index.dtype == torch.bool
    if is_mask and how == "set" and not lift(value).rows and (index.ndim > 1 or not index.rows):
        return choose(index[(..., *[None] * (x.ndim - index.ndim))], value, x)
    plain, dim, traced = split_index(x, index)
    result = x.with_cells(x.cells.clone())
    places = x.with_cells(torch.arange(x.cells.numel()).view(x.cells.shape))
    view, places = (moved(lambda cells: cells[plain], each) for each in (result, places))
    if traced is None:
        new = view + value if how == "sum" else lift(value)
    else:
        new = spread(view, dim, traced, value, how)
    new = fitted(lift(lift(new).to(x.dtype)), view)
    result.cells = result.cells.contiguous()
    result.cells.view(-1)[places.cells.reshape(-1)] = new.cells.reshape(-1)
    return result


@operation("bincount")
def bincount(index: Symbolic, weights: Any = None, minlength: Any = 0) -> Any:
    size, numbers = as_size(minlength), cells().numbers(index.cells)
    if numbers is not None:
        size = max(size, int(numbers.max()) + 1)
    elif not isinstance(size, Count) and not size:
        raise Refusal("the length of its bincount depends on the data", "pass minlength")
    return spread(expand(0, [size]), 0, index, 1 if weights is None else weights, "sum")


@operation("unique unique_consecutive")
def unique(x: Symbolic, *_: Any, return_counts: bool = False, **named: Any) -> Any:
    """Only of `batch`, as it is often asked for the graphs and their sizes."""
    numbers = cells().numbers(x.cells)
    if numbers is None or x.rows != NODES or numbers.numel() != 1 or named.get("return_inverse"):
        raise Refusal(
            "it looks for distinct values, whose count depends on the data", remedies.UNORDERED
        )
    found = numbers.to(x.dtype)
    return (found, Count(NODES).tensor()[None]) if return_counts else found


define(
    {
        "scatter": lambda out, dim, index, src=None, reduce="set", value=None: scatter(
            out, dim, index, value if src is None else src, reduce
        ),
        "scatter_add": lambda out, dim, index, src: scatter(out, dim, index, src, "sum"),
        "index_add": lambda out, dim, index, source, alpha=1: spread(
            out, dim, index, source * alpha, "sum"
        ),
        "index_reduce": lambda out, dim, index, source, reduce, include_self=True: spread(
            out, dim, index, source, reduce, include_self
        ),
        "index_copy index_fill": lambda out, dim, index, source: spread(
            out, dim, index, source, "set"
        ),
        "index_put": lambda x, indices, values, accumulate=False: setitem(
            x, tuple(indices), values, "sum" if accumulate else "set"
        ),
    }
)
