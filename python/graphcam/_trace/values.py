"""The values of a program, each made once, and simplified as it is made."""

import enum
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor


class Domain(enum.IntEnum):
    """What a value has a row for. One of an earlier domain can stand in for a later one."""

    Constant = 0
    Graph = 1
    Node = 2
    Arc = 3


@dataclass(frozen=True, eq=False)
class Value:
    """The result of an operation. Most are spelt as in the Rust library's `program::Op`."""

    #: Values are numbered as they are made, so each follows its inputs.
    number: int
    op: str
    inputs: tuple["Value", ...]
    domain: Domain
    width: int
    setting: Any = None
    #: In float64: a constant's channels, a table, or a dense step's weight and bias.
    tensors: tuple[Tensor, ...] = field(default=(), repr=False)

    def holds(self, number: float) -> bool:
        return self.op == "Constant" and bool((self.tensors[0] == number).all())

    def is_binary(self, kind: str) -> bool:
        return self.op == "Binary" and self.setting == kind


_FOLDED: dict[str, Any] = {
    "Add": torch.add,
    "Sub": torch.sub,
    "Mul": torch.mul,
    "Div": torch.div,
    "Max": torch.maximum,
    "Min": torch.minimum,
    "Greater": torch.gt,
    "Equal": torch.eq,
    "Leaky": lambda a, b: torch.where(a > 0, a, a * b),
    "Relu": torch.relu,
    "Elu": torch.nn.functional.elu,
    "Gelu": torch.nn.functional.gelu,
    "Silu": torch.nn.functional.silu,
    "Softplus": torch.nn.functional.softplus,
    "Tanh": torch.tanh,
    "Sigmoid": torch.sigmoid,
    "Exp": torch.exp,
    "Ln": torch.log,
    "Sqrt": torch.sqrt,
    "Erf": torch.erf,
}


def ancestors(
    roots: Iterable[Value], counts: Callable[[Value], bool] = lambda _: True
) -> list[Value]:
    """`roots` and all that they are computed from, in order, as far back as each `counts`."""
    found, unseen = set(), list(roots)
    while unseen:
        if (value := unseen.pop()) not in found and counts(value):
            found.add(value)
            unseen += value.inputs
    return sorted(found, key=lambda value: value.number)


class Values:
    def __init__(self) -> None:
        self._known: dict[Hashable, Value] = {}
        #: Poolings that only count rows. Nothing is to be explained by them.
        self.tallies: set[Value] = set()

    def make(
        self,
        op: str,
        inputs: Sequence[Value] = (),
        *,
        domain: Domain | None = None,
        width: int | None = None,
        setting: Hashable = None,
        tensors: Sequence[Tensor] = (),
    ) -> Value:
        """The domain and the width are by default the greatest among the inputs."""
        domain = max(value.domain for value in inputs) if domain is None else domain
        width = max((value.width for value in inputs), default=1) if width is None else width
        tensors = tuple(tensor.detach().double().contiguous().clone() for tensor in tensors)
        key = (op, tuple(inputs), domain, width, setting, *(t.numpy().tobytes() for t in tensors))
        if key not in self._known:
            number = len(self._known)
            self._known[key] = Value(number, op, tuple(inputs), domain, width, setting, tensors)
        return self._known[key]

    def like(self, old: Value, inputs: Sequence[Value], domain: Domain) -> Value:
        """The same operation on other inputs."""
        op, width, setting = old.op, old.width, old.setting
        return self.make(
            op, inputs, domain=domain, width=width, setting=setting, tensors=old.tensors
        )

    def constant(self, numbers: Tensor | float) -> Value:
        row = torch.as_tensor(numbers, dtype=torch.float64).reshape(-1)
        return self.make("Constant", domain=Domain.Constant, width=len(row), tensors=[row])

    def unary(self, function: str, a: Value) -> Value:
        if a.op == "Constant":
            return self.constant(_FOLDED[function](a.tensors[0]))
        if function == "Relu" and (a.op, a.setting) == ("Unary", "Relu"):
            return a
        return self.make("Unary", [a], setting=function)

    def binary(self, kind: str, a: Value, b: Value | float) -> Value:
        """The narrower operand has each channel repeated."""
        b = b if isinstance(b, Value) else self.constant(b)
        width = max(a.width, b.width)
        if a.op == b.op == "Constant":
            return self.constant(_FOLDED[kind](*(self.repeat(v, width).tensors[0] for v in (a, b))))
        if a.op == "Constant" and kind in ("Add", "Mul", "Max", "Min", "Equal"):
            a, b = b, a
        if kind == "Sub" and b.op == "Constant":
            # The passes fold sums and products into a dense step.
            kind, b = "Add", self.constant(-b.tensors[0])
        if kind == "Div" and b.op == "Constant" and a.op == "Dense" and b.tensors[0].all():
            kind, b = "Mul", self.constant(1 / b.tensors[0])
        if (kind == "Add" and b.holds(0)) or (kind in ("Mul", "Div") and b.holds(1)):
            return self.repeat(a, width)
        if kind == "Max" and b.holds(0) and a.domain != Domain.Graph:
            return self.repeat(self.unary("Relu", a), width)
        if kind == "Equal" and b.holds(0) and (inner := negated(a)) and inner.op == "Loop":
            return self.repeat(inner, width)
        if kind == "Equal" and b.holds(math.inf) and _is_of_closed_degree(a):
            return self.constant(torch.zeros(width))
        if kind == "Div" and (mean := self._mean(a, b)):
            return mean
        return self.make("Binary", [a, b], setting=kind)

    def _mean(self, total: Value, divisor: Value) -> Value | None:
        """A sum over its count as one step, which fused loops and an exact CAM need."""
        at_least_1 = divisor.is_binary("Max") and divisor.inputs[1].holds(1)
        count = divisor.inputs[0] if at_least_1 else divisor
        parts = total.inputs if total.op == "Concat" else ()
        is_count = count.op == "NodeCount" or count in self.tallies
        if total.op == "Reduce" and at_least_1 and count.op == "Degree":
            if total.setting == ("Sum", count.setting):
                mean = ("Mean", count.setting)
                return self.make("Reduce", total.inputs, domain=Domain.Node, setting=mean)
        elif (total.op, total.setting) == ("Pool", "Sum") and count.op == "NodeCount":
            return self.make("Pool", total.inputs, domain=Domain.Graph, setting="Mean")
        elif (total.op, total.setting) == ("Pool", "Sum") and count in self.tallies:
            # Among the nodes, where the count is no readout.
            each = self.binary("Div", total.inputs[0], divisor)
            return self.make("Pool", [each], domain=Domain.Graph, setting="Sum")
        elif all(part.op == "Pool" for part in parts) and is_count and len(parts) > 1:
            return self.concat([self.binary("Div", part, divisor) for part in parts])
        return None

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        width = max(condition.width, yes.width, no.width)
        if condition.holds(0) or condition.holds(1) or yes is no:
            return self.repeat(no if condition.holds(0) else yes, width)
        if condition.op == yes.op == no.op == "Constant":
            chosen, a, b = (self.repeat(v, width).tensors[0] for v in (condition, yes, no))
            return self.constant(torch.where(chosen != 0, a, b))
        if condition.is_binary("Greater") and condition.inputs == (yes, no):
            return self.binary("Max", no, yes)
        return self.make("Select", [condition, yes, no])

    def repeat(self, a: Value, width: int) -> Value:
        if a.width == width:
            return a
        if a.op == "Constant":
            return self.constant(a.tensors[0].repeat_interleave(width // a.width))
        return self.make("Repeat", [a], width=width)

    def slice(self, a: Value, first: int, width: int) -> Value:
        if width == a.width:
            return a
        if a.op == "Constant":
            return self.constant(a.tensors[0][first : first + width])
        if a.op == "Concat":
            start = 0
            for part in a.inputs:
                if start <= first and first + width <= start + part.width:
                    return self.slice(part, first - start, width)
                start += part.width
        return self.make("Slice", [a], width=width, setting=first)

    def concat(self, parts: Sequence[Value]) -> Value:
        if len(parts) == 1:
            return parts[0]
        if all(part.op == "Constant" for part in parts):
            return self.constant(torch.cat([part.tensors[0] for part in parts]))
        return self.make("Concat", parts, width=sum(part.width for part in parts))

    def fold(self, reducer: str, a: Value, width: int) -> Value:
        """Joins each run of channels, to leave `width`."""
        if a.op == "Constant":
            join = {"Sum": torch.sum, "Max": torch.amax, "Min": torch.amin}[reducer]
            return self.constant(join(a.tensors[0].view(width, -1), 1))  # type: ignore[operator]
        return a if a.width == width else self.make("Fold", [a], width=width, setting=reducer)

    def dense(self, a: Value, weight: Tensor, bias: Tensor) -> Value:
        return self.make("Dense", [a], width=len(bias), tensors=[weight, bias])

    def lookup(self, index: Value, table: Tensor) -> Value:
        """`table` has a row for each index."""
        return self.make("Lookup", [index], width=table.shape[1], tensors=[table.T])

    def without_slope(self, a: Value) -> Value:
        """`a`, as a constant to CAM: `(a + 2¹⁰⁰) − 2¹⁰⁰` is 0, and has the slope of `a`."""
        if a.domain != Domain.Graph:
            return a
        # The maximum keeps the passes from cancelling the two.
        lost = self.binary("Max", self.binary("Add", a, 2.0**100), 1)
        return self.binary("Sub", a, self.binary("Sub", lost, 2.0**100))


def _is_of_closed_degree(value: Value) -> bool:
    """Whether it is a root or the reciprocal of a degree that is at least 1, and so finite."""
    if (value.op, value.setting) == ("Unary", "Sqrt") or (
        value.is_binary("Div") and value.inputs[0].holds(1)
    ):
        return _is_of_closed_degree(value.inputs[-1])
    return value.op == "Degree" and value.setting[1] in ("Added", "Replaced")


def negated(value: Value) -> Value | None:
    """The `a` of `a == 0`."""
    return value.inputs[0] if value.is_binary("Equal") and value.inputs[1].holds(0) else None
