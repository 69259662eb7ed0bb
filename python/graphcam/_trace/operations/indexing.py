"""Reading by index: an arc's ends, a node's graph, a row of a table, or the rows that a mask keeps."""

from typing import Any

import torch
from torch import Tensor

from .. import remedies, rows
from ..cells import PLACES
from ..refusal import Refusal
from ..state import cells, values
from ..symbolic import Count, Symbolic, broadcast, constant, lift, of_value
from ..values import Domain, Value, ancestors
from .arithmetic import choose
from .layout import along_channels, is_all, moved
from .registry import define, operation


def _by_number(x: Symbolic) -> Refusal:
    noun = x.rows.noun if x.rows else "rows"
    return Refusal(f"it picks {noun} by their number", remedies.BY_NUMBER)


def _picked(x: Symbolic, dim: int, cell: int) -> Tensor:
    """The cells of `x` at one index along `dim`, which is left out."""
    index, channel = cells().source(cell)
    if dim == x.axis:
        if x.rows_each > 1:
            raise _by_number(x)
        own = x.cells.squeeze(dim)
        if (index.op, index.setting) == ("OwnLoop", x.rows):
            if all(value.op == "End" for value in cells().sources(own)):
                return cells().of(rows.number(values(), rows.NODES)).expand(own.shape)
            return cells().map(lambda a: rows.on_added_loops(values(), a), [own])
        if x.is_uniform or (index.op, index.setting) == ("Number", x.rows):
            return own
        if index.op != "End" or x.rows != rows.NODES:
            raise _by_number(x)
        if (value := x.only_value()) and value.op == "Number":
            return cells().of(rows.gather(values(), value, index.setting)).expand(own.shape)
        return cells().map(lambda a: rows.gather(values(), a, index.setting), [own])
    if index.op == "Constant":
        return x.cells.select(dim, int(index.tensors[0][channel]))
    if index.op in ("End", "Number"):
        what = f"it has a row of its own for each of {x.cells.shape[dim]} nodes or edges"
        raise Refusal(what, "give each node's number in a column of x, and embed that")
    choices = x.cells.movedim(dim, 0)
    key = _given(index, channel)
    if (table := cells().numbers(choices)) is not None:
        return cells().of(values().lookup(key, table.reshape(len(table), -1))).view(table.shape[1:])
    key, result = _within(key, len(choices)), choices[0]
    for number, choice in enumerate(choices[1:], 1):
        flag = cells().of(values().binary("Equal", key, number))
        result = cells().map(values().select, [flag.expand(choice.shape), choice, result])
    return result


def _given(index: Value, channel: int) -> Value:
    """A channel of `index`; or where that is an input made an integer, the input itself."""
    if index.op in PLACES:
        raise Refusal("it computes with the numbers of nodes or edges", remedies.BY_NUMBER)
    if index.op == "Truncated":
        sources = ancestors([given := index.inputs[1]], lambda value: value.op != "Input")
        if given.width == index.width and all(value.op in ("Slice", "Concat") for value in sources):
            index = given
    return values().slice(index, channel, 1)


def _within(index: Value, size: int) -> Value:
    """`index`, by way of a table: so one that is out of range is an error, as it is in torch."""
    if index.op == "Constant":
        return index
    return values().lookup(index, torch.arange(size).unsqueeze(1))


def checked(index: Any, size: int) -> Symbolic:
    each = [
        _within(_given(*cells().source(cell)), size) for cell in index.cells.reshape(-1).tolist()
    ]
    new = torch.cat([cells().of(value) for value in each])
    return lift(index).with_cells(new.view(index.cells.shape))


def select(x: Any, dim: int, index: Any) -> Symbolic:
    """`x[..., index, ...]` for a tensor of whole numbers."""
    x, index = lift(x), lift(index)
    dim = x.place(dim)
    if x.rows and index.rows and dim != x.axis:
        raise Refusal("it makes a matrix with a number for each pair of rows", remedies.ALL_PAIRS)
    parts = torch.stack([_picked(x, dim, cell) for cell in index.cells.reshape(-1).tolist()], dim)
    new = parts.reshape(x.cells.shape[:dim] + index.cells.shape + x.cells.shape[dim + 1 :])
    if index.axis is not None:
        return Symbolic(new, index.rows, dim + index.axis, x.dtype)
    if x.axis is None or x.axis == dim:
        return Symbolic(new, None, None, x.dtype)
    return Symbolic(new, x.rows, x.axis + (index.cells.ndim - 1) * (x.axis > dim), x.dtype)


@operation("nonzero argwhere")
def nonzero(mask: Symbolic, as_tuple: bool = False) -> Any:
    if not mask.rows or mask.cells.shape != (1,):
        what = "it keeps some of a row's numbers, so that their count depends on the data"
        raise Refusal(what, remedies.BRANCH)
    chosen = cells().take(lift(mask.bool()).cells)
    if chosen.op == "Loop" and mask.rows == rows.CLOSED:
        # There is exactly one for each node, and they stand in the nodes' order.
        loops = values().make("OwnLoop", domain=Domain.Node, setting=mask.rows)
        index = of_value(loops, rows.NODES, torch.int64)
    else:
        kept = mask.rows.where(values(), chosen)
        index = of_value(rows.number(values(), mask.rows), kept, torch.int64)
    return (index,) if as_tuple else index.unsqueeze(1)


def split_index(x: Symbolic, index: Any) -> tuple[tuple[Any, ...], int, Symbolic | None]:
    """`x[index]` is `x[plain]`, indexed along `dim` by the traced tensor if there is one."""
    parts = list(index) if isinstance(index, tuple) else [index]

    def spans(part: Any) -> int:
        is_mask = isinstance(part, Tensor) and part.dtype == torch.bool
        return 0 if part is None or part is Ellipsis else part.ndim if is_mask else 1

    rest = [slice(None)] * (x.cells.ndim - sum(map(spans, parts)))
    dots = next((i for i, part in enumerate(parts) if part is Ellipsis), len(parts))
    parts[dots : dots + 1] = rest
    traced, where, dim = None, 0, 0
    for place, part in enumerate(parts):
        on_rows = x.axis is not None and dim <= x.axis < dim + spans(part)
        if isinstance(part, Symbolic) or (on_rows and not isinstance(part, slice)):
            if traced is not None or (isinstance(part, Count) and not x.is_uniform):
                raise _by_number(x)
            traced = lift(0 if isinstance(part, Count) else part)
            where = sum(not isinstance(earlier, int) for earlier in parts[:place])
            parts[place] = slice(None)
        elif on_rows:
            to_end = part.stop is None or is_all(part.stop, x)
            if part.start or part.step not in (None, 1) or not to_end:
                raise _by_number(x)
            parts[place] = slice(None)
        dim += spans(part)
    if traced is not None and any(isinstance(part, Tensor | list) for part in parts):
        raise Refusal("it indexes by two tensors at once", "index by one after the other")
    if traced is not None and traced.dtype == torch.bool:
        traced = nonzero(traced, as_tuple=True)[0]
    return tuple(parts), where, traced


@operation("getitem")
def getitem(x: Any, index: Any) -> Any:
    x = lift(x)
    if isinstance(index, Symbolic) and index.dtype == torch.bool and index.cells.numel() == 1:
        # Such as the mask of `to_dense_batch`, which has a dimension for the one graph.
        x, index = lift(x.flatten(0, index.ndim - 1)), index.flatten()
    plain, dim, traced = split_index(x, index)
    view = moved(lambda cells: cells[plain], x)
    return view if traced is None else select(view, dim, traced)


@operation("gather take_along_dim")
def gather(x: Any, dim: Any, index: Any = None, **named: Any) -> Any:
    dim, index = (index, dim) if isinstance(dim, Tensor) else (dim, index)
    x, index = lift(x), lift(named.get("indices", index))
    dim = x.place(dim)
    if dim == index.axis and len(index.cells.unique()) == 1:
        return select(x, dim, Symbolic(index.cells.unique(), index.rows, 0, index.dtype))
    choices = x.split(1, along_channels(x, dim, "its gather"))
    result, index = broadcast([choices[0], checked(index, len(choices))])
    for number, choice in enumerate(choices[1:], 1):
        result = choose(index == number, choice, result)
    return result


@operation("embedding")
def embedding(
    index: Any, weight: Any, max_norm: Any = None, norm_type: float = 2.0, **_: Any
) -> Any:
    if max_norm is not None:
        weight = constant(weight, "its table").renorm(norm_type, 0, max_norm)
    return select(weight, 0, index)


@operation("one_hot")
def one_hot(x: Symbolic, num_classes: int = -1) -> Any:
    if num_classes < 0:
        raise Refusal("the width of its one_hot depends on the data", "pass num_classes")
    return (checked(x, num_classes).unsqueeze(-1) == torch.arange(num_classes)).long()


@operation("bucketize")
def bucketize(x: Any, boundaries: Any, right: bool = False, **_: Any) -> Any:
    x = lift(x).unsqueeze(-1)
    return (x >= boundaries if right else x > boundaries).sum(-1)


define({"index_select select": select, "masked_select": getitem})
