"""One run of `forward` on a graph without numbers."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import MessagePassing

from . import remedies, rows
from .call import Call
from .dispatch import tracing, watching
from .inputs import Input, emptied
from .refusal import Place, Refusal
from .rows import ARCS, NODES
from .stand_ins import standing_in
from .state import TRACE, Trace, cells, values
from .symbolic import Count, Symbolic, lift
from .values import Domain, Value


@dataclass(frozen=True)
class Followed:
    trace: Trace
    logits: Value
    link: str
    node_level: bool


def follow(module: nn.Module, call: Call, inputs: Mapping[str, Input], example: Data) -> Followed:
    """`module` must be a copy: it gets hooks, and may keep traced tensors."""
    _mark_layers(module)
    with tracing(trace := Trace()):
        try:
            graph = _graph(inputs, example)
            with watching(), standing_in(module):
                result = call(module, graph)
            return _output(trace, result)
        except Refusal as refusal:
            place = Place.of(traceback.walk_tb(refusal.__traceback__))
            raise place.error(module, refusal.what, refusal.remedy) from None
        except Exception as error:
            # The module has run on the examples, so it is the unknown sizes or numbers that it minds.
            place = Place.of(traceback.walk_tb(error.__traceback__))
            what = f"graphcam cannot follow this line ({type(error).__name__}: {error})"
            if "TorchScript interpreter" in str(error):
                raise place.error(
                    module, "it calls TorchScript", "leave out torch.jit.script"
                ) from None
            raise place.error(module, what, remedies.LISTED) from error


def _graph(inputs: Mapping[str, Input], example: Data) -> Batch:
    graph = emptied(Batch.from_data_list([example]))
    for key, given in inputs.items():
        graph[key] = _tensor(given)
    ends = [cells().of(rows.end(values(), which)) for which in ("Sender", "Receiver")]
    graph.edge_index = Symbolic(torch.stack(ends), ARCS, 1, torch.int64)
    graph.batch = Symbolic(lift([0]).cells, NODES, 0, torch.int64)
    graph.ptr = torch.stack([lift(0), Count(NODES).tensor()])
    graph.num_nodes = Count(NODES)
    return graph


def _tensor(given: Input) -> Symbolic:
    domain = max(given.domain, Domain.Node)
    value = values().make("Input", domain=domain, width=given.width, setting=given.key)
    if given.domain == Domain.Graph:
        # The runtime has no place for it, so each node carries a copy.
        value = values().without_slope(rows.pool(values(), "Max", value, NODES))
        return Symbolic(cells().of(value).view(given.shape), None, None, given.dtype)
    kind = NODES if domain == Domain.Node else ARCS
    return Symbolic(cells().of(value).view(1, *given.shape), kind, 0, given.dtype)


def _mark_layers(module: nn.Module) -> None:
    def note(layer: nn.Module, args: Any, kwargs: Any) -> None:
        x = args[0] if args else kwargs.get("x")
        if isinstance(x, Symbolic) and x.rows == NODES and x.dtype.is_floating_point:
            name = type(layer).__name__.lower()
            kind = name if name in ("graphconv", "conv") else name.removesuffix("conv")
            TRACE.get().layers.append((kind, cells().take(x.cells.unique())))

    if isinstance(module, MessagePassing):
        module.register_forward_pre_hook(note, with_kwargs=True)
    else:
        for child in module.children():
            _mark_layers(child)


def _output(trace: Trace, result: Any) -> Followed:
    if isinstance(result, tuple | list | Mapping):
        part = next(iter(result), 0) if isinstance(result, Mapping) else 0
        raise Refusal("it returns several things", f"choose one, as with output={part!r}")
    result = trace.latest(result)
    if not isinstance(result, Symbolic):
        kind = "does not depend on the graph" if isinstance(result, Tensor) else "is no tensor"
        raise Refusal(f"what it returns {kind}", "return a tensor of the graph's outputs")
    if result.rows not in (None, NODES):
        what = "edges" if result.rows.arcs else "only some nodes"
        remedy = (
            "return a row for the graph or for each node, and pick from those outside the model"
        )
        raise Refusal(f"it returns rows for {what}", remedy)
    if result.rows_each > 1:
        raise Refusal("it returns several rows for each node", "reshape it to [x.size(0), -1]")
    listed = result.cells.reshape(-1)
    link, logits = trace.links.get(tuple(listed.tolist()), ("None", listed))
    return Followed(trace, cells().take(logits), link, result.rows is not None)
