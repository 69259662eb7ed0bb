"""Operations that only move numbers about. torch does them itself, on the cells."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves

from .. import remedies, rows
from ..refusal import Refusal
from ..state import cells, values
from ..symbolic import Count, Symbolic, as_size, lift, of_value, promoted
from .registry import Handler, define, operation

#: A function is tried on so many rows, each marked with its number, to see where they go.
_ROWS = 7


def listed(sizes: Sequence[Any]) -> list[Any]:
    """Sizes that were given one by one, or as one sequence."""
    given = sizes[0] if len(sizes) == 1 and isinstance(sizes[0], Sequence) else sizes
    return [as_size(size) for size in given]


def _marks(shape: Sequence[int], axis: int) -> Tensor:
    marks = torch.arange(_ROWS).repeat_interleave(shape[axis] // _ROWS)
    return marks.view(-1, *[1] * (len(shape) - axis - 1)).expand(*shape)


def moved(function: Callable[..., Any], *operands: Any) -> Any:
    """`function` of `operands`, if it leaves each row whole and in its place."""
    traced = [lift(each) for each in operands]
    kinds, dtype = {each.rows for each in traced if each.rows}, promoted(traced)
    if len(kinds) > 1:
        raise Refusal("it combines different sets of nodes or edges", "mask both the same way")
    kind = kinds.pop() if kinds else None
    wide, marks = [], []
    for each in traced:
        shape = [_ROWS * size.factor if isinstance(size, Count) else size for size in each.sizes]
        is_folded = each.rows_each > 1
        wide.append(
            torch.cat([each.cells] * _ROWS, each.axis or 0)
            if is_folded
            else each.cells.expand(shape)
        )
        marks.append(torch.full(shape, -1) if each.axis is None else _marks(shape, each.axis))

    def settled(new: Tensor, marked: Tensor) -> Symbolic:
        if kind is None:
            return Symbolic(new, None, None, dtype)
        for axis, size in enumerate(new.shape):
            if size and size % _ROWS == 0 and torch.equal(marked, _marks(new.shape, axis)):
                return Symbolic(new.narrow(axis, 0, size // _ROWS), kind, axis, dtype)
        raise Refusal(f"it reorders or regroups the {kind.noun}", remedies.ANY_SIZE)

    new, marked = function(*wide), function(*marks)
    return settled(new, marked) if isinstance(new, Tensor) else tuple(map(settled, new, marked))


def along_channels(x: Symbolic, dim: int, what: str) -> int:
    if x.rows and x.place(dim) == x.axis:
        raise Refusal(f"{what} depends on the order of the {x.rows.noun}", remedies.BY_NUMBER)
    return x.place(dim)


@operation("view reshape")
def reshape(x: Any, *shape: Any, **named: Any) -> Symbolic:
    sizes, x = listed([*shape, *named.values()]), lift(x)
    counts = [size for size in sizes if isinstance(size, Count)]
    if any(count.rows != x.rows for count in counts) or len(counts) > 1:
        raise Refusal("it reshapes by the size of another tensor", remedies.ANY_SIZE)
    plain = [_ROWS * size.factor if isinstance(size, Count) else int(size) for size in sizes]
    try:
        result: Symbolic = moved(lambda cells: cells.reshape(plain), x)
    except RuntimeError:
        result = lift(0)
    axis = result.axis
    if x.rows and (axis is None or not (isinstance(sizes[axis], Count) or sizes[axis] == -1)):
        what = f"it reshapes to {sizes}, which fits only some numbers of {x.rows.noun}"
        raise Refusal(what, remedies.ANY_SIZE)
    return result


@operation("expand broadcast_to")
def expand(x: Any, *shape: Any, **named: Any) -> Symbolic:
    sizes, x = listed([*shape, *named.values()]), lift(x)
    found: set[tuple[rows.Rows | None, int, int]] = {
        (s.rows, axis, s.factor) for axis, s in enumerate(sizes) if isinstance(s, Count)
    }
    if x.rows and x.axis is not None:
        axis = x.axis + len(sizes) - x.cells.ndim
        is_kept = isinstance(sizes[axis], Count) or sizes[axis] == -1
        found.add((x.rows if is_kept else None, axis, x.rows_each))
    if len({axis for _, axis, _ in found}) > 1:
        raise Refusal("it makes a matrix with a number for each pair of rows", remedies.SPARSE)
    if len(found) > 1 or any(kind is None for kind, _, _ in found):
        raise Refusal(f"it makes a tensor of the size {sizes}", remedies.ANY_SIZE)
    kind, place, _ = found.pop() if found else (None, None, 1)
    new = x.cells.expand([size.factor if isinstance(size, Count) else int(size) for size in sizes])
    return Symbolic(new, kind, place, x.dtype)


@operation("repeat tile")
def repeat(x: Any, *times: Any) -> Symbolic:
    counts = listed(times)
    counts = [1] * (lift(x).cells.ndim - len(counts)) + counts
    plain = [1 if isinstance(count, Count) else int(count) for count in counts]
    result = moved(lambda cells: cells.repeat(plain), x)
    if any(
        isinstance(count, Count) and size != 1
        for count, size in zip(counts, result.cells.shape, strict=True)
    ):
        raise Refusal("it repeats several rows for each node", remedies.ANY_SIZE)
    return expand(result, [count if isinstance(count, Count) else -1 for count in counts])


@operation("cat concat concatenate")
def cat(tensors: Sequence[Any], dim: int = 0) -> Symbolic:
    parts = [part for part in map(lift, tensors) if part.cells.numel()]
    if len(parts) == 1 or not any(part.rows and part.place(dim) == part.axis for part in parts):
        return moved(lambda *cells: torch.cat(cells, dim), *parts)  # type: ignore[no-any-return]
    if len(parts) > 2 or any((part.place(dim), 1) != (part.axis, part.rows_each) for part in parts):
        raise Refusal("it adds nodes or edges to the graph", remedies.FIXED_GRAPH)
    arcs, loops = sorted(parts, key=lambda part: part.rows is None or part.rows.arcs is None)
    assert arcs.rows and loops.rows
    kind = arcs.rows.with_loops(values(), loops.rows)
    own = cells().of(rows.number(values(), rows.NODES))
    if (loops.cells == own).all() and all(v.op == "End" for v in cells().sources(arcs.cells)):
        new = arcs.cells.clone()
    else:
        new = cells().map(lambda a, b: rows.joined(values(), a, b), [arcs.cells, loops.cells])
    return Symbolic(new, kind, arcs.axis, promoted(parts))


@operation("pad constant_pad_nd")
def pad(x: Symbolic, pad: Sequence[int], mode: Any = "constant", value: Any = None) -> Symbolic:
    mode, value = (mode, value) if isinstance(mode, str) else ("constant", mode)
    for place in range(len(pad) // 2):
        if any(pad[2 * place : 2 * place + 2]):
            along_channels(x, -1 - place, "its padding")
    fill = int(lift(value or 0).cells) if mode == "constant" else None
    return x.with_cells(torch.nn.functional.pad(x.cells.double(), pad, mode, fill).long())


def _any_way(name: str) -> Handler:
    def handler(x: Any, *args: Any, **kwargs: Any) -> Any:
        if any(isinstance(leaf, Symbolic | Count) for leaf in tree_leaves((args, kwargs))):
            raise Refusal(f"its {name} depends on the graph", remedies.ANY_SIZE)
        return moved(lambda cells: getattr(cells, name)(*args, **kwargs), x)

    return handler


def _along(name: str, place: int) -> Handler:
    """A method that takes `dim` as its argument number `place`, with the default 0."""

    def handler(x: Symbolic, *args: Any, **kwargs: Any) -> Any:
        dim = args[place] if len(args) > place else kwargs.get("dim", kwargs.get("dimension", 0))
        along_channels(x, dim, f"its {name}")
        return _any_way(name)(x, *args, **kwargs)

    return handler


def is_all(size: Any, x: Symbolic) -> bool:
    """Whether `size` is the number of the rows of `x`."""
    size = as_size(
        size.reshape(())
        if isinstance(size, Symbolic) and size.cells.numel() == 1 and not size.rows
        else size
    )
    return isinstance(size, Count) and (size.rows, size.factor) == (x.rows, x.rows_each)


@operation("split split_with_sizes")
def split(x: Symbolic, *args: Any, dim: int = 0, **named: Any) -> Any:
    sizes, dim = (*args, *named.values(), dim)[:2]
    is_one = isinstance(sizes, list | tuple) and len(sizes) == 1 and is_all(sizes[0], x)
    return (x,) if is_one else _along("split", 1)(x, sizes, dim)


@operation("repeat_interleave")
def repeat_each(x: Any, repeats: Any, dim: int | None = None, **_: Any) -> Any:
    """By the graphs' sizes, it takes a row of the graph to its nodes."""
    nodes = of_value(rows.number(values(), rows.NODES), rows.NODES)
    if is_all(repeats, nodes):
        x, dim = (lift(x).flatten(), 0) if dim is None else (x, dim)
        return repeat(
            x, [Count(rows.NODES) if place == dim % x.ndim else 1 for place in range(x.ndim)]
        )
    return _any_way("repeat_interleave")(x, repeats, dim)


_ANY_WAY = "permute transpose t swapaxes swapdims movedim moveaxis squeeze unsqueeze flatten ravel "
_ANY_WAY += "unflatten flip roll diagonal"
_ALONG = {"chunk": 1, "tensor_split": 1, "unbind": 0, "narrow": 0, "unfold": 0}

define({name: _any_way(name) for name in _ANY_WAY.split()})
define({name: _along(name, place) for name, place in _ALONG.items()})
define(
    {
        "T": lambda x: x.permute(*reversed(range(x.ndim))),
        "mT": lambda x: x.transpose(-2, -1),
        "view_as reshape_as": lambda x, other: reshape(x, other.shape),
        "expand_as": lambda x, other: expand(x, other.shape),
        "stack": lambda tensors, dim=0: moved(lambda *cells: torch.stack(cells, dim), *tensors),
        "hstack": lambda tensors: cat(tensors, min(1, tensors[0].ndim - 1)),
        "vstack": lambda tensors: cat([t[None] if t.ndim < 2 else t for t in tensors]),
        "column_stack": lambda tensors: cat([t[:, None] if t.ndim < 2 else t for t in tensors], 1),
        "iter": lambda x: iter(x.unbind(0)),
    }
)
