"""Tensors without numbers, and sizes that are not known."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NoReturn

import torch
from torch import Tensor

from . import remedies
from . import rows as between
from .refusal import Refusal, caller_is_pyg
from .rows import NODES, Rows
from .state import TRACE, cells, values
from .values import Domain, Value

#: What PyG gets where it takes the highest index plus 1, as an `int`, for the number of nodes.
GUESSED_NODES = 2**40


class Symbolic(Tensor):
    """A tensor that depends on the graph.

    `cells` has its shape, but on the `axis` that runs over `rows` only the places of one node or
    arc: usually 1. A tensor of the whole graph has neither. Views share their cells' storage, so
    writing in place reaches them all.
    """

    cells: Tensor
    rows: Rows | None
    axis: int | None
    #: Set by `dispatch`, which knows all operations.
    handler: ClassVar[Callable[..., Any]]

    @staticmethod
    def __new__(  # noqa: PYI034
        cls: Any, cells: Tensor, rows: Rows | None, axis: int | None, dtype: torch.dtype
    ) -> "Symbolic":
        self: Symbolic = Tensor._make_wrapper_subclass(cls, cells.shape, dtype=dtype)
        self.cells, self.rows, self.axis = cells, rows, axis
        return self

    def __init__(self, *_: Any) -> None:
        pass

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return cls.handler(func, args, kwargs or {})

    @classmethod
    def __torch_dispatch__(cls, func: Any, *_: Any, **__: Any) -> NoReturn:  # type: ignore[override]
        raise Refusal(f"it runs compiled code ({func})", "call the plain Python function")

    def __repr__(self) -> str:  # type: ignore[override]
        return f"tensor(not yet known, size={self.sizes})"

    @property
    def sizes(self) -> list[Any]:
        lengths = enumerate(self.cells.shape)
        return [Count(self.rows, n) if self.rows and i == self.axis else n for i, n in lengths]

    @property
    def rows_each(self) -> int:
        """More than 1 after the likes of `x.view(-1, channels)` on a tensor with heads."""
        return 1 if self.axis is None else self.cells.shape[self.axis]

    @property
    def is_uniform(self) -> bool:
        """Whether all its rows are the same."""
        return all(value.domain <= Domain.Graph for value in cells().sources(self.cells))

    def only_value(self) -> Value | None:
        """The value of one channel that stands in every place, if there is one."""
        distinct = self.cells.unique()
        value = cells().source(int(distinct[0]))[0]
        return value if len(distinct) == value.width == 1 else None

    def with_cells(self, new: Tensor, dtype: torch.dtype | None = None) -> "Symbolic":
        return Symbolic(new, self.rows, self.axis, dtype or self.dtype)

    def place(self, dim: int) -> int:
        if not -self.cells.ndim <= dim < self.cells.ndim and self.cells.ndim:
            raise IndexError(f"there is no dimension {dim}")
        return dim % max(1, self.cells.ndim)


class Count(torch.SymInt):
    """The number of `rows`, times a factor. torch takes it wherever it takes a size."""

    def __init__(self, rows: Rows, factor: int = 1) -> None:
        self.rows, self.factor = rows, factor

    def tensor(self) -> Symbolic:
        total = values().binary("Mul", between.count(values(), self.rows), self.factor)
        return of_value(total, None, torch.int64)

    def __repr__(self) -> str:
        return self.rows.noun if self.factor == 1 else f"{self.factor} * {self.rows.noun}"

    def __hash__(self) -> int:
        return hash((self.rows, self.factor))

    def __mul__(self, other: Any) -> Any:
        if type(other) is int and other >= 0:
            return Count(self.rows, self.factor * other) if other else 0
        return self.tensor() * other

    def __floordiv__(self, other: Any) -> Any:
        if type(other) is int and other > 0 and self.factor % other == 0:
            return Count(self.rows, self.factor // other)
        return self.tensor() // other

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Count) and self.factor == other.factor == 1:
            arcs, nodes = sorted((self.rows, other.rows), key=lambda rows: -rows.domain)
            if arcs.arcs and nodes == NODES and between.Arcs.ADDED_LOOPS not in arcs.arcs:
                return Count(arcs.with_loops(values(), nodes))
        return self if type(other) is int and other == 0 else self.tensor() + other

    __rmul__, __radd__ = __mul__, __add__

    def compare(self, test: Callable[[Any, Any], Any], other: Any) -> Any:
        other = as_size(other)
        if isinstance(other, Tensor):
            return test(self.tensor(), other)
        if isinstance(other, Count):
            if other.rows == self.rows:
                return test(self.factor, other.factor)
        elif not isinstance(other, int | float):
            return NotImplemented
        elif other <= 0 and test(0, other) == test(1, other):
            return test(1, other)
        elif other < 2 * self.factor and (self.rows.mask is None or caller_is_pyg()):
            # Only the smallest graphs can go the other way, and the check tries those.
            if not caller_is_pyg():
                what = f"it treats graphs with fewer than two {self.rows.noun} differently"
                remedy = f"{remedies.BRANCH}; for max(n, 1), write torch.tensor(n).clamp(min=1)"
                TRACE.get().assume(what, remedy, self.rows.noun)
            return test(2 * self.factor, other)
        what = f"it branches on the number of {self.rows.noun}"
        raise Refusal(what, f"{remedies.BRANCH}, where a size is torch.tensor(x.size(0))")

    def __bool__(self) -> bool:
        return bool(self.compare(operator.ne, 0))

    def __index__(self) -> NoReturn:
        raise Refusal(f"it reads the number of {self.rows.noun} as a number", remedies.KEEP_SIZE)

    __int__ = __float__ = __index__


def _add_operators() -> None:
    def comparison(test: Any) -> Any:
        return lambda self, other: self.compare(test, other)

    def as_tensor(name: str) -> Any:
        return lambda self, *others: getattr(self.tensor(), name)(*others)

    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        setattr(Count, f"__{name}__", comparison(getattr(operator, name)))
    swappable = ("sub", "truediv", "mod", "pow")
    for name in (*swappable, *(f"r{name}" for name in swappable), "rfloordiv", "neg", "abs"):
        setattr(Count, f"__{name}__", as_tensor(f"__{name}__"))


_add_operators()


def as_size(size: Any) -> Any:
    """`size`, as a `Count` or an `int` if it is one of those in another form, such as `ptr[1]`."""
    if isinstance(size, Symbolic) and not size.rows and size.cells.ndim == 0:
        value = size.only_value()
        return Count(NODES) if value and value.op == "NodeCount" else size
    return Count(NODES) if type(size) is int and size == GUESSED_NODES else size


def lift(given: Any) -> Symbolic:
    """A tensor, a number or a size as a `Symbolic`."""
    if isinstance(given, Symbolic):
        return given
    if isinstance(given := as_size(given), Count):
        return given.tensor()
    plain = torch.as_tensor(given, dtype=torch.float64 if isinstance(given, float) else None)
    if plain.layout != torch.strided:
        raise Refusal("it computes with a sparse tensor of its own", remedies.SPARSE)
    dtype = torch.float32 if plain.is_floating_point() else plain.dtype
    if plain.numel() == 0:
        return Symbolic(plain.long(), None, None, dtype)
    return Symbolic(cells().of(values().constant(plain)).view(plain.shape), None, None, dtype)


def constant(given: Any, what: str) -> Tensor:
    """`given` as a plain tensor; `what` is refused if it depends on the graph."""
    if not isinstance(given, Symbolic | Count):
        return torch.as_tensor(given)
    traced = lift(given)
    numbers = None if traced.rows else cells().numbers(traced.cells)
    if numbers is None:
        raise Refusal(f"{what} depends on the graph", remedies.LISTED)
    return numbers if traced.dtype.is_floating_point else numbers.to(traced.dtype)


def of_value(value: Value, rows: Rows | None, dtype: torch.dtype = torch.float32) -> Symbolic:
    """A value of one channel as a tensor of one dimension, or without rows of none."""
    return Symbolic(cells().of(value).view((1,) if rows else ()), rows, 0 if rows else None, dtype)


def broadcast(operands: Sequence[Symbolic]) -> list[Symbolic]:
    ndim = max(each.cells.ndim for each in operands)
    axes = {(t.rows, t.axis + ndim - t.cells.ndim) for t in operands if t.axis is not None}
    if len({axis for _, axis in axes}) > 1:
        raise Refusal("it makes a matrix with a number for each pair of rows", remedies.ALL_PAIRS)
    if len(axes) > 1:
        raise Refusal("it combines different sets of nodes or edges", "mask both the same way")
    rows, axis = axes.pop() if axes else (None, None)
    expanded = torch.broadcast_tensors(*(each.cells for each in operands))
    if rows and expanded[0].shape[axis] != max(each.rows_each for each in operands):
        raise Refusal(
            f"it fits only graphs of {expanded[0].shape[axis]} {rows.noun}", remedies.ANY_SIZE
        )
    return [Symbolic(new, rows, axis, t.dtype) for new, t in zip(expanded, operands, strict=True)]


def fitted(new: Symbolic, target: Symbolic) -> Symbolic:
    """`new` in the shape of `target`, into which it is to be written."""
    new = broadcast([target, new])[1]
    if new.rows != target.rows:
        raise Refusal("it writes rows of a graph into a tensor of fixed size", remedies.ANY_SIZE)
    return new


def promoted(operands: Sequence[Symbolic]) -> torch.dtype:
    if any(each.dtype.is_floating_point for each in operands):
        return torch.float32
    return torch.bool if all(each.dtype == torch.bool for each in operands) else torch.int64


def elementwise(
    make: Callable[..., Value], *operands: Any, dtype: torch.dtype | None = None
) -> Symbolic:
    traced = broadcast([lift(each) for each in operands])
    new = cells().map(make, [each.cells for each in traced])
    return traced[0].with_cells(new, dtype or promoted(traced))


def length(x: Symbolic, dims: Sequence[int]) -> Any:
    """The number of places along `dims`."""
    fixed = math.prod(x.cells.shape[dim] for dim in dims)
    return Count(x.rows) * fixed if x.rows and x.axis in dims else fixed
