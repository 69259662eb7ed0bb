"""The examples, and what their tensors have a row for."""

import copy
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import Batch, Data, HeteroData

from .._errors import UnsupportedModel
from .._molecules import from_smiles
from . import remedies
from .values import Domain

MOST_EXAMPLES = 64

#: Of a larger example, the first so many nodes are checked: in float64 it might not fit the memory.
MOST_NODES = 20_000


@dataclass(frozen=True)
class Input:
    key: str
    domain: Domain
    #: Of one row; or for the graph, of the whole tensor.
    shape: tuple[int, ...]
    dtype: torch.dtype

    @property
    def width(self) -> int:
        return math.prod(self.shape)


def _graphs(given: Any, featurizer: Any) -> Iterator[Data]:
    if isinstance(given, HeteroData):
        raise UnsupportedModel(
            f"The examples have several kinds of node.\nInstead: {remedies.ONE_KIND}."
        )
    if isinstance(given, Batch):
        yield from (given.get_example(index) for index in range(given.num_graphs))
    elif isinstance(given, Data):
        yield given
    elif isinstance(given, str) and featurizer is not None:
        yield from _graphs(from_smiles(given, featurizer), featurizer)
    elif isinstance(given, Mapping):
        yield Data(**{key: torch.as_tensor(value) for key, value in given.items()})
    elif isinstance(given, str | Tensor) or not (
        isinstance(given, Iterable) or hasattr(given, "__getitem__")
    ):
        raise TypeError(f"examples must be a list of Data, and one is a {type(given).__name__}")
    else:
        for each in given:
            yield from _graphs(each, featurizer)


def _plain(index: int, graph: Data) -> Data:
    """A copy on the CPU, in float32, whose numbers are tensors as they would be in a batch."""
    if "adj_t" in graph or "adj" in graph:
        raise ValueError(
            f"example {index} has a matrix for its edges; give it an edge_index instead"
        )
    plain, nodes = copy.copy(graph), graph.num_nodes or 0
    for key, value in graph.to_dict().items():
        if key in ("batch", "ptr", "num_nodes"):
            del plain[key]
        elif isinstance(value, Tensor | int | float):
            tensor = torch.as_tensor(value if isinstance(value, Tensor) else [value])
            tensor = tensor.detach().cpu().to_dense()
            plain[key] = tensor.float() if tensor.is_floating_point() else tensor
    edges = torch.as_tensor(plain.get("edge_index", torch.empty(2, 0, dtype=torch.long)))
    if edges.ndim != 2 or len(edges) != 2 or edges.is_floating_point():
        raise ValueError(f"example {index}: edge_index must be integers of the shape [2, edges]")
    if edges.numel() and not 0 <= edges.min() <= edges.max() < nodes:
        raise ValueError(
            f"example {index}: edge_index names a node that its {nodes} do not include"
        )
    # PyG's `EdgeIndex` is a tensor with ways of its own.
    plain.edge_index, plain.num_nodes = getattr(edges, "_data", edges).long(), nodes
    return plain.subgraph(torch.arange(MOST_NODES)) if nodes > MOST_NODES else plain


def emptied(graph: Data) -> Data:
    """A graph of the same class, which may have methods that `forward` calls."""
    empty = copy.copy(graph)
    for key in list(empty.keys()):
        del empty[key]
    return empty


def read_examples(given: Any, featurizer: str | None = None) -> list[Data]:
    graphs = itertools.islice(_graphs(given, featurizer), MOST_EXAMPLES)
    examples = [_plain(index, graph) for index, graph in enumerate(graphs)]
    if not any(example.num_nodes for example in examples):
        raise ValueError("from_torch needs at least one example with a node")
    return [example for example in examples if example.num_nodes]


def inputs_of(examples: list[Data]) -> dict[str, Input]:
    """Each tensor that all examples have, with a row for each node, for each arc or for the graph."""
    found = {}
    for key in examples[0].keys():  # noqa: SIM118
        if "_index" in key or not all(isinstance(each.get(key), Tensor) for each in examples):
            continue
        counts = {
            Domain.Node: [e.num_nodes for e in examples],
            Domain.Arc: [e.num_edges for e in examples],
        }
        lengths = [len(each[key]) if each[key].ndim else -1 for each in examples]
        order = sorted(counts, reverse="edge" in key)
        domain = next((domain for domain in order if counts[domain] == lengths), Domain.Graph)
        rows = int(domain != Domain.Graph)
        shapes = {
            tuple(each[key].shape[rows:]) or (1,) * (1 - rows)
            for each in examples
            if each[key].numel()
        }
        shapes = shapes or {tuple(examples[0][key].shape[rows:])}
        if key in ("x", "edge_attr", "edge_weight") and (len(shapes) > 1 or not rows):
            noun = "node" if key == "x" else "edge"
            raise ValueError(f"in all examples, {key} must have a row of one width for each {noun}")
        if len(shapes) == 1 and math.prod(shape := shapes.pop()) > 0:
            found[key] = Input(key, domain, shape, examples[0][key].dtype)
    return found
