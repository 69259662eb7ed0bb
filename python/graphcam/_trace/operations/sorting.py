"""Sorting a row's few channels, by counting for each how many come before it."""

from typing import Any

import torch

from .. import remedies, rows
from ..refusal import Refusal
from ..state import values
from ..symbolic import Symbolic, of_value
from .arithmetic import choose
from .registry import define, operation

#: The work grows with the square of this.
_MOST = 128


@operation("sort")
def sort(x: Any, dim: int = -1, descending: bool = False, **_: Any) -> Any:
    if x.rows and x.cells.shape == (1,) and x.is_uniform:
        # `batch`, which for one graph is in order.
        return torch.return_types.sort(
            (x, of_value(rows.number(values(), x.rows), x.rows, torch.int64))
        )
    if x.place(dim) == x.axis:
        raise Refusal(f"it sorts the {x.rows.noun}", remedies.UNORDERED)
    if x.size(dim) > _MOST:
        raise Refusal(f"it sorts more than {_MOST} channels", "narrow them with a Linear first")
    row, places = x.movedim(dim, -1).unsqueeze(-2), torch.arange(x.size(dim))
    is_ahead = row > row.mT if descending else row < row.mT
    ranks = (is_ahead | ((row == row.mT) & (places < places[:, None]))).sum(-1)
    is_there = ranks.unsqueeze(-2) == places[:, None]
    found, order = (choose(is_there, part, 0).sum(-1).movedim(-1, dim) for part in (row, places))
    return torch.return_types.sort((found, order))


@operation("topk")
def topk(x: Symbolic, k: int, dim: int = -1, largest: bool = True, *_: Any, **__: Any) -> Any:
    found, order = (part.narrow(dim, 0, k) for part in sort(x, dim, largest))
    return torch.return_types.topk((found, order))


@operation("median")
def median(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    if dim is None:
        return median(x.flatten(), 0).values
    parts = [part.narrow(dim, (x.size(dim) - 1) // 2, 1) for part in sort(x, dim)]
    found, order = (part if keepdim else part.squeeze(dim) for part in parts)
    return torch.return_types.median((found, order))


define({"argsort": lambda *args, **kwargs: sort(*args, **kwargs).indices})
