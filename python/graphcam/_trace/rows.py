"""Which nodes or arcs a tensor has a row for, and the ways between nodes, arcs and the graph."""

import enum
from dataclasses import dataclass, replace

import torch

from . import remedies
from .refusal import Refusal
from .values import Domain, Value, Values, ancestors, negated

_LARGEST = torch.finfo(torch.float32).max


class Arcs(enum.Flag):
    BETWEEN = enum.auto()
    GIVEN_LOOPS = enum.auto()
    ADDED_LOOPS = enum.auto()


#: As the Rust library's `program::Loops` names them.
_LOOPS = {
    Arcs.BETWEEN | Arcs.GIVEN_LOOPS: "Kept",
    Arcs.BETWEEN: "Dropped",
    Arcs.BETWEEN | Arcs.GIVEN_LOOPS | Arcs.ADDED_LOOPS: "Added",
    Arcs.BETWEEN | Arcs.ADDED_LOOPS: "Replaced",
    Arcs.GIVEN_LOOPS: "Only",
}


@dataclass(frozen=True)
class Rows:
    #: None for the nodes.
    arcs: Arcs | None = None
    #: Only those rows count on which this is not 0.
    mask: Value | None = None

    @property
    def domain(self) -> Domain:
        return Domain.Node if self.arcs is None else Domain.Arc

    @property
    def noun(self) -> str:
        return "nodes" if self.arcs is None else "edges"

    def where(self, values: Values, mask: Value) -> "Rows":
        if mask.holds(1):
            return self
        if self.arcs and Arcs.BETWEEN in self.arcs:
            if (inner := negated(mask)) and inner.op == "Loop":
                return replace(self, arcs=Arcs.BETWEEN)
            if mask.op == "Loop" and self.arcs == ARCS.arcs:
                return replace(self, arcs=Arcs.GIVEN_LOOPS)
        both = values.select(self.mask, mask, values.constant(0)) if self.mask else mask
        return replace(self, mask=both)

    def with_loops(self, values: Values, nodes: "Rows") -> "Rows":
        """These arcs, and then a self-loop on each of `nodes`."""
        if not self.arcs or nodes.arcs or Arcs.BETWEEN not in self.arcs:
            what = f"it puts rows of {self.noun} and of {nodes.noun} end to end"
            raise Refusal(what, remedies.FIXED_GRAPH)
        if Arcs.ADDED_LOOPS in self.arcs:
            remedy = "add them once, or give the layer add_self_loops=False"
            raise Refusal("it adds self-loops to edges that have had them added", remedy)
        masks = self.mask or values.constant(1), nodes.mask or values.constant(1)
        mask = joined(values, *masks) if self.mask or nodes.mask else None
        return Rows(self.arcs | Arcs.ADDED_LOOPS, mask)


NODES, ARCS = Rows(), Rows(Arcs.BETWEEN | Arcs.GIVEN_LOOPS)
CLOSED = Rows(Arcs.BETWEEN | Arcs.ADDED_LOOPS)


def number(values: Values, rows: Rows) -> Value:
    """Each row's place among `rows`. Like `end`, it is good only for indexing."""
    return values.make("Number", domain=rows.domain, setting=rows)


def end(values: Values, which: str) -> Value:
    return values.make("End", domain=Domain.Arc, setting=which)


def gather(values: Values, a: Value, which: str) -> Value:
    if a is number(values, NODES):
        return end(values, which)
    if a.domain < Domain.Node:
        return a
    return values.make("Gather", [a], domain=Domain.Arc, setting=which)


def joined(values: Values, given: Value, of_nodes: Value) -> Value:
    """`given` on the graph's own arcs, and the node's row on its added self-loop."""
    added = values.make("Added", domain=Domain.Arc)
    return values.select(added, gather(values, of_nodes, "Receiver"), given)


def on_added_loops(values: Values, a: Value) -> Value:
    """For each node, what the arcs' value `a` is on its added self-loop."""
    new: dict[Value, Value] = {}
    for old in _of_arcs(a):
        inputs = [new.get(value, value) for value in old.inputs]
        if old.op == "Gather":
            new[old] = old.inputs[0]
        elif old.op in ("Added", "Loop", "Input"):
            new[old] = values.constant(torch.full([old.width], float(old.op != "Input")))
        elif old.op == "Select":
            new[old] = values.select(*inputs)
        else:
            new[old] = values.like(old, inputs, Domain.Node)
    return new.get(a, a)


def degree(values: Values, rows: Rows, which: str) -> Value:
    return reduce(values, "Sum", values.constant(1), rows, which)


def reduce(values: Values, reducer: str, a: Value, rows: Rows, which: str) -> Value:
    """Joins the arcs of which each node is the end `which`. No arcs give 0."""
    assert rows.arcs is not None
    if rows.mask:
        whole = replace(rows, mask=None)
        if reducer == "Sum":
            return reduce(values, "Sum", _masked(values, "Sum", a, rows.mask), whole, which)
        count = degree(values, rows, which)
        if reducer == "Mean":
            return _over(values, reduce(values, "Sum", a, rows, which), count)
        extreme = reduce(values, reducer, _masked(values, reducer, a, rows.mask), whole, which)
        return values.select(count, extreme, values.constant(0))
    if any(value.op == "Loop" for value in _of_arcs(a)):
        return _reduce_loops_apart(values, reducer, a, rows.arcs, which)
    arcs = (which, _LOOPS[rows.arcs])
    if a.op == "Constant" and reducer == "Sum":
        return values.binary("Mul", values.make("Degree", domain=Domain.Node, setting=arcs), a)
    if (reducer, arcs) == ("Sum", ("Receiver", "Replaced")) and (normalised := _gcn(values, a)):
        return normalised
    return values.make("Reduce", [a], domain=Domain.Node, setting=(reducer, arcs))


def _factors(a: Value) -> list[Value]:
    return [f for part in a.inputs for f in _factors(part)] if a.is_binary("Mul") else [a]


def _gcn(values: Values, messages: Value) -> Value | None:
    """If `messages` are `h_u / √(d_u d_v)`, their sum in the form of the runtime's fused loop."""
    root = values.unary("Sqrt", degree(values, CLOSED, "Receiver"))
    scale = values.binary("Div", values.constant(1), root)
    scales, factors = (
        [gather(values, scale, which) for which in ("Sender", "Receiver")],
        _factors(messages),
    )
    rest = [factor for factor in factors if factor not in scales]
    if (
        len(factors) != 3
        or not set(scales) < set(factors)
        or (rest[0].op, rest[0].setting) != ("Gather", "Sender")
    ):
        return None

    def spread(h: Value) -> Value:
        sent = gather(values, values.binary("Div", h, root), "Sender")
        total = values.make(
            "Reduce", [sent], domain=Domain.Node, setting=("Sum", ("Receiver", "Replaced"))
        )
        return values.binary("Div", total, root)

    # The loop ends in a dense step, where PyG's layer begins with one. That can change places with
    # the sum, unless it has a bias or the sum would be over far more channels.
    h = rest[0].inputs[0]
    if h.op != "Dense":
        return spread(h)
    if h.inputs[0].width <= 2 * h.width and not h.tensors[1].any():
        return values.dense(spread(h.inputs[0]), *h.tensors)
    return values.dense(spread(h), torch.eye(h.width), torch.zeros(h.width))


def _masked(values: Values, reducer: str, a: Value, mask: Value) -> Value:
    neutral = {"Sum": 0, "Max": -_LARGEST, "Min": _LARGEST}[reducer]
    return values.select(mask, a, values.constant(neutral))


def _over(values: Values, total: Value, count: Value) -> Value:
    return values.binary("Div", total, values.binary("Max", count, 1))


def _of_arcs(a: Value) -> list[Value]:
    """The values of arcs that `a` is computed from, on the same arc."""
    return ancestors([a], lambda value: value.domain == Domain.Arc)


def _reduce_loops_apart(values: Values, reducer: str, a: Value, arcs: Arcs, which: str) -> Value:
    """No step tells the graph's self-loops from other arcs, but a reduction can take them alone."""
    if reducer == "Mean":
        total = _reduce_loops_apart(values, "Sum", a, arcs, which)
        return _over(values, total, degree(values, Rows(arcs), which))
    results = []
    for part, is_loop in (
        (arcs & ~Arcs.GIVEN_LOOPS, values.make("Added", domain=Domain.Arc)),
        (arcs & Arcs.GIVEN_LOOPS, values.constant(1)),
    ):
        if part:
            new: dict[Value, Value] = {}
            for old in _of_arcs(a):
                inputs = [new.get(value, value) for value in old.inputs]
                new[old] = is_loop if old.op == "Loop" else values.like(old, inputs, Domain.Arc)
            count = degree(values, Rows(part), which)
            results.append((reduce(values, reducer, new[a], Rows(part), which), count))
    if len(results) == 1:
        return results[0][0]
    (first, of_first), (second, of_second) = results
    total = values.binary("Add", first, second)
    if reducer == "Sum":
        return total
    has_both = values.binary("Mul", of_first, of_second)
    return values.select(has_both, values.binary(reducer, first, second), total)


def count(values: Values, rows: Rows) -> Value:
    if rows == NODES:
        return values.make("NodeCount", domain=Domain.Graph)
    each = degree(values, rows, "Receiver") if rows.arcs else rows.mask
    assert each is not None
    tally = values.make("Pool", [each], domain=Domain.Graph, setting="Sum")
    values.tallies.add(tally)
    return tally


def pool(values: Values, reducer: str, a: Value, rows: Rows) -> Value:
    """Joins all rows. No rows give 0."""
    if a.op == "Constant" and reducer == "Sum":
        return values.binary("Mul", count(values, rows), a)
    if a.op == "Constant" and rows == NODES:
        return a
    if a.op == "Concat":
        # Part by part, so that the layers of a jumping knowledge need not all be kept.
        return values.concat([pool(values, reducer, part, rows) for part in a.inputs])
    if rows == NODES:
        return values.make("Pool", [a], domain=Domain.Graph, setting=reducer)
    if reducer == "Mean":
        return _over(values, pool(values, "Sum", a, rows), count(values, rows))
    if rows.arcs:
        has_arcs = values.binary("Greater", degree(values, rows, "Receiver"), 0)
        nodes = NODES if reducer == "Sum" else Rows(mask=has_arcs)
        return pool(values, reducer, reduce(values, reducer, a, rows, "Receiver"), nodes)
    assert rows.mask is not None
    joined = pool(values, reducer, _masked(values, reducer, a, rows.mask), NODES)
    if reducer == "Sum":
        return joined
    return values.select(count(values, rows), joined, values.constant(0))
