"""Sums, extremes and statistics: along channels, or over all rows."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import remedies, rows
from ..refusal import Refusal
from ..state import cells, values
from ..symbolic import Symbolic, elementwise, length, lift, of_value
from ..values import Domain
from .arithmetic import binary, choose
from .layout import along_channels, is_all
from .registry import Handler, define, operation

Dims = int | Sequence[int] | None


def _dims(x: Symbolic, dim: Dims) -> list[int]:
    listed = [dim] if isinstance(dim, int) else dim or range(x.cells.ndim)
    return sorted({x.place(each) for each in listed}) if x.cells.ndim else []


def reduce(reducer: str, x: Symbolic, dim: Dims = None, keepdim: bool = False, **_: Any) -> Any:
    dims, new = _dims(x, dim), x.cells
    if reducer == "Max" and x.rows and all(v.op in ("End", "Number") for v in cells().sources(new)):
        return of_value(values().make("Highest", domain=Domain.Graph), None, x.dtype)
    dtype = torch.float32 if reducer == "Mean" else x.dtype
    dtype = torch.int64 if reducer == "Sum" and dtype == torch.bool else dtype
    shape = [1 if place in dims else size for place, size in enumerate(new.shape)]
    run = new.numel() // math.prod(shape)
    if run > 1:
        table = new.movedim(dims, list(range(-len(dims), 0))).reshape(-1, run)
        new = cells().fold("Sum" if reducer == "Mean" else reducer, table)
    result = x.with_cells(new.reshape(shape).clone(), dtype)
    result = lift(result / run) if reducer == "Mean" else result
    if (kind := x.rows) and x.axis in dims:
        pooled = elementwise(lambda a: rows.pool(values(), reducer, a, kind), result)
        result = Symbolic(pooled.cells, None, None, dtype)
    return result if keepdim or not dims else result.squeeze(dims)


def unknown_rows(extreme: Any) -> Symbolic:
    """The rows that have `extreme`. They come with it unasked, so only their use is refused."""
    found, unknown = lift(extreme), cells().of(values().make("Number", domain=Domain.Graph))
    return found.with_cells(unknown.expand(found.cells.shape), torch.int64)


def position(reducer: str, x: Symbolic, dim: int | None = None, keepdim: bool = False) -> Any:
    """The first place at which `x` has its extreme."""
    x, dim = (lift(x.flatten()), 0) if dim is None else (x, x.place(dim))
    extreme = reduce(reducer, x, dim, keepdim=True)
    if x.rows and dim == x.axis:
        found = unknown_rows(extreme)
        return found if keepdim else found.squeeze(dim)
    size = x.cells.shape[dim]
    places = torch.arange(size).view(-1, *[1] * (x.ndim - dim - 1))
    return reduce("Min", choose(x == extreme, places, size), dim, keepdim)


def _extreme(reducer: str, pair: Any) -> Handler:
    def handler(x: Any, dim: Any = None, keepdim: bool = False, other: Any = None) -> Any:
        if isinstance(other := dim if other is None else other, Tensor):
            return binary(reducer, x, other)
        found = reduce(reducer, x, dim, keepdim)
        return found if dim is None else pair((found, position(reducer, x, dim, keepdim)))

    return handler


@operation("var")
def variance(
    x: Symbolic,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    correction: Any = None,
) -> Any:
    dim, unbiased = (None, dim) if isinstance(dim, bool) else (dim, unbiased)
    centred, count = x - reduce("Mean", x, dim, keepdim=True), length(x, _dims(x, dim))
    biased = reduce("Mean", lift(centred * centred), dim, keepdim)
    correction = int(unbiased) if correction is None else correction
    return biased * (lift(count) / (count - correction)) if correction else biased


@operation("norm vector_norm")
def norm(x: Symbolic, p: Any = 2, dim: Dims = None, keepdim: bool = False, **named: Any) -> Any:
    p = named.get("ord", p)
    p = 2 if p in (None, "fro") else p
    if abs(p) == math.inf:
        return reduce("Max" if p > 0 else "Min", lift(x.abs()), dim, keepdim)
    total = reduce(
        "Sum", lift((x != 0).float() if p == 0 else x * x if p == 2 else x.abs() ** p), dim, keepdim
    )
    return total ** (1 / p) if p else total


@operation("logsumexp")
def logsumexp(x: Symbolic, dim: Dims, keepdim: bool = False) -> Any:
    shifted = lift((x - reduce("Max", x, dim, keepdim=True)).exp())
    return reduce("Sum", shifted, dim, keepdim).log() + reduce("Max", x, dim, keepdim)


def product_of(x: Any, total: Handler) -> Any:
    """A product by way of `total`, which sums over the same places."""
    size = total(choose(x == 0, 1.0, x.abs()).log()).exp()
    signed = size * (1 - 2 * (total((x < 0).float()) % 2))
    result = choose(total((x == 0).float()) > 0, 0.0, signed)
    if result.rows:
        return result
    # In CAM, each factor's share is the whole product. The bracket is 1, and has that slope.
    ones, still = total((~x.isnan()).float()), values().without_slope
    return elementwise(still, result) * (ones - elementwise(still, ones) + 1)


@operation("prod")
def product(x: Symbolic, dim: int | None = None, keepdim: bool = False, **_: Any) -> Any:
    if dim is None or x.place(dim) == x.axis:
        return product_of(x, lambda terms: reduce("Sum", terms, dim, keepdim))
    result: Any = math.prod(x.unbind(dim))
    return result.unsqueeze(dim) if keepdim else result


@operation("cumsum")
def cumsum(x: Symbolic, dim: int, **_: Any) -> Any:
    totals = list(x.unbind(along_channels(x, dim, "its running sum")))
    for place in range(1, len(totals)):
        totals[place] = totals[place - 1] * 1 + totals[place]
    return torch.stack(totals, dim)


@operation("segment_reduce")
def segments(x: Any, reduce: str, *, offsets: Any = None, dim: int = 0, **_: Any) -> Any:
    """Only with `ptr`, which for one graph has one segment."""
    if offsets is None or offsets.numel() != 2 or not is_all(offsets.flatten()[1], x):
        raise Refusal("it joins runs of rows", remedies.UNORDERED)
    return getattr(x, f"a{reduce}" if reduce in ("max", "min") else reduce)(dim, keepdim=True)


def _reducing(reducer: str) -> Handler:
    return lambda *args, **kwargs: reduce(reducer, *args, **kwargs)


define(
    {
        "sum": _reducing("Sum"),
        "mean": _reducing("Mean"),
        "amax": _reducing("Max"),
        "amin": _reducing("Min"),
        "max": _extreme("Max", torch.return_types.max),
        "min": _extreme("Min", torch.return_types.min),
        "argmax": lambda *args, **kwargs: position("Max", *args, **kwargs),
        "argmin": lambda *args, **kwargs: position("Min", *args, **kwargs),
        "any": lambda x, *args, **kwargs: reduce("Sum", x.bool(), *args, **kwargs) > 0,
        "all": lambda x, *args, **kwargs: reduce("Sum", ~x.bool(), *args, **kwargs) == 0,
        "count_nonzero": lambda x, dim=None: reduce("Sum", x.bool(), dim),
        "std": lambda *args, **kwargs: variance(*args, **kwargs).sqrt(),
        "diff": lambda x, dim=-1: (
            x.narrow(dim, 1, x.size(dim) - 1) - x.narrow(dim, 0, x.size(dim) - 1)
        ),
    }
)
