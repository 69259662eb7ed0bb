"""What one run of `forward` has gathered so far."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from torch import Tensor

from .cells import Cells
from .refusal import Place
from .values import Value, Values


@dataclass
class Assumption:
    """Something that the trace took for granted, and that a failed check may be due to."""

    place: Place
    what: str
    remedy: str
    #: `nodes` or `edges`, if it fails only for graphs with fewer than two of those.
    few: str | None

    def may_fail(self, nodes: int, edges: int) -> bool:
        return self.few is None or {"nodes": nodes, "edges": edges}[self.few] < 2


@dataclass
class Trace:
    cells: Cells = field(default_factory=Cells)
    #: By the cells of a softmax or a sigmoid: which it is, and the cells of its logits.
    links: dict[tuple[int, ...], tuple[str, Tensor]] = field(default_factory=dict)
    #: By `id`: plain tensors that something traced was written into, and what they have become.
    overwritten: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)
    #: Each message-passing layer's kind, and the embeddings that it was given.
    layers: list[tuple[str, Value]] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    #: How many handlers are running, one within another.
    depth: int = 0

    def latest(self, given: Any) -> Any:
        return self.overwritten[id(given)][1] if id(given) in self.overwritten else given

    def assume(self, what: str, remedy: str, few: str | None = None) -> None:
        self.assumptions.append(Assumption(Place.here(), what, remedy, few))


TRACE: ContextVar[Trace] = ContextVar("trace")


def cells() -> Cells:
    return TRACE.get().cells


def values() -> Values:
    return TRACE.get().cells.values
