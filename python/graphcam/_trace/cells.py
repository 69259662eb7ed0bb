"""Channels by number.

Every channel of every value has a number, its *cell*, and a traced tensor is a tensor of those. So
views, slices and permutations cost the program nothing: torch does them on the cells. Only when
something is computed are the cells gathered into one value, in whichever order is cheapest.
"""

import bisect
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from . import remedies
from .refusal import Refusal
from .values import Value, Values

#: What has no numbers in the runtime.
PLACES = ("End", "Number", "OwnLoop", "Highest")


class Cells:
    def __init__(self) -> None:
        self.values = Values()
        self._first: dict[Value, int] = {}
        self._starts: list[int] = []
        self._owners: list[Value] = []

    def of(self, value: Value) -> Tensor:
        if value.op == "Concat":
            return torch.cat([self.of(part) for part in value.inputs])
        if value not in self._first:
            first = self._starts[-1] + self._owners[-1].width if self._owners else 0
            self._first[value] = first
            self._starts.append(first)
            self._owners.append(value)
        return torch.arange(value.width) + self._first[value]

    def source(self, cell: int) -> tuple[Value, int]:
        """A cell's value, and its channel there."""
        place = bisect.bisect_right(self._starts, cell) - 1
        return self._owners[place], cell - self._starts[place]

    def sources(self, cells: Tensor) -> list[Value]:
        places = torch.bucketize(cells.reshape(-1).clone(), torch.tensor(self._starts), right=True)
        return [self._owners[place - 1] for place in places.unique().tolist()]

    def numbers(self, cells: Tensor) -> Tensor | None:
        """What the cells hold, if all are constants."""
        found = torch.zeros(cells.shape, dtype=torch.float64)
        for value in self.sources(cells):
            if value.op != "Constant":
                return None
            channels = cells - self._first[value]
            inside = (channels >= 0) & (channels < value.width)
            found[inside] = value.tensors[0][channels[inside]]
        return found

    def take(self, cells: Tensor) -> Value:
        """One value whose channels are these cells."""
        cells = cells.reshape(-1)
        if (numbers := self.numbers(cells)) is not None:
            return self.values.constant(numbers)
        return self.values.repeat(self.take_narrow(cells), len(cells))

    def take_narrow(self, cells: Tensor) -> Value:
        """As `take`, but if each cell comes several times in a row, then only once."""
        numbers = self.numbers(cells)
        _, runs = (cells if numbers is None else numbers).unique_consecutive(return_counts=True)
        run = int(runs[0]) if (runs == runs[0]).all() else 1
        if numbers is not None:
            return self.values.constant(numbers[::run])
        parts, listed, start = [], cells[::run].tolist(), 0
        while start < len(listed):
            value, channel = self.source(listed[start])
            if value.op in PLACES:
                raise Refusal("it computes with the numbers of nodes or edges", remedies.BY_NUMBER)
            most = min(len(listed) - start, value.width - channel)
            width = next((i for i in range(most) if listed[start + i] != listed[start] + i), most)
            parts.append(self.values.slice(value, channel, width))
            if len(parts) > 1 and parts[-1].op == parts[-2].op == "Constant":
                parts[-2:] = [self.values.concat(parts[-2:])]
            start += width
        return self.values.concat(parts)

    def map(self, make: Callable[..., Value], operands: Sequence[Tensor]) -> Tensor:
        """The cells of `make`, which works channel by channel, on operands of one shape."""
        columns = [cells.reshape(-1) for cells in operands]
        # Each combination is computed once, in the order of the operand that has most to lose.
        variety = [len(c.unique()) * (self.numbers(c) is None) for c in columns]
        order = sorted(range(len(columns)), key=lambda place: -variety[place])
        table = torch.stack([columns[place] for place in order], 1)
        distinct, back = table.unique(dim=0, return_inverse=True)
        taken = [self.take_narrow(distinct[:, order.index(i)]) for i in range(len(columns))]
        widest = max(value.width for value in taken)
        if any(widest % value.width for value in taken):
            taken[order[0]] = self.values.repeat(taken[order[0]], len(distinct))
        result = self.of(make(*taken))
        return result[back // (len(distinct) // len(result))].view(operands[0].shape)

    def fold(self, reducer: str, cells: Tensor) -> Tensor:
        """Joins each row of a matrix of cells."""
        rows, length = cells.shape
        distinct, back = cells.sort(1).values.unique(dim=0, return_inverse=True)
        breaks_along = int((distinct.reshape(-1).diff() != 1).sum())
        breaks_across = int((distinct.diff(dim=0) != 1).sum()) + 2 * length
        if breaks_along <= breaks_across:
            return self.of(self.values.fold(reducer, self.take(distinct), len(distinct)))[back]
        kind = "Add" if reducer == "Sum" else reducer
        result = cells[:, 0]
        for column in cells.T[1:]:
            result = self.map(lambda a, b: self.values.binary(kind, a, b), [result, column])
        return result.view(rows)

    def dense(self, cells: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """`weight @ cells + bias`. It is the weights that are put in order, not the cells."""
        weight, bias = weight.double(), bias.double()
        distinct, back = cells.unique(return_inverse=True)
        weight = weight.new_zeros(len(weight), len(distinct)).index_add_(1, back, weight)
        varies = torch.ones(len(distinct), dtype=torch.bool)
        for value in self.sources(distinct):
            if value.op == "Constant":
                inside = torch.isin(distinct, self.of(value))
                bias = bias + weight[:, inside] @ self.take(distinct[inside]).tensors[0]
                varies &= ~inside
        if not varies.any():
            return self.of(self.values.constant(bias))
        return self.of(self.values.dense(self.take(distinct[varies]), weight[:, varies], bias))
