"""From graphs as people hold them to the arrays that the core takes."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _molecules, _networkx
from ._core import Part
from ._schema import Field, Schema, Side

Floats = NDArray[np.float32]

_FORMS = (
    "a Data, a Batch, a networkx graph, the arrays (x, edge_index), a dict of arrays, "
    "or a list of any of them"
)


def read(schema: Schema, graphs: Any) -> tuple[list[Part], bool]:
    """The parts of `graphs`, and whether they are one graph that stands alone."""
    tensors = _tensors(schema, graphs)
    if tensors is not None:
        return [_part(schema, tensors)], tensors.get("batch") is None
    if isinstance(graphs, str) and schema.featurizer:
        return [_molecules.part([graphs], schema.featurizer)], True
    # A column of pandas or numpy is an array, and may hold strings.
    if (
        _is_array(graphs)
        and getattr(graphs, "ndim", 0) == 1
        and isinstance(next(iter(graphs), 0), str)
    ):
        graphs = list(graphs)
    if isinstance(graphs, str):
        raise TypeError(f"expected {_FORMS}, and got str; {_molecules.NO_FEATURIZER}")
    if isinstance(graphs, bytes | PathLike) or _is_array(graphs) or not _is_list(graphs):
        raise TypeError(f"expected {_FORMS}, and got {type(graphs).__name__}")
    parts, rest = [], iter(graphs)
    for index, graph in enumerate(rest):
        if index == 0 and isinstance(graph, str):
            return [_molecules.part([graph, *rest], schema.featurizer)], False
        try:
            tensors = _tensors(schema, graph)
            if tensors is None:
                raise TypeError(f"expected a graph, and got {type(graph).__name__}")
            parts.append(_part(schema, tensors))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"graph {index}: {error}") from None
    return parts, False


def data_type() -> Any:
    """PyG's `Data`, once somebody has imported it."""
    return getattr(sys.modules.get("torch_geometric.data"), "Data", None)


def _is_array(value: Any) -> bool:
    return hasattr(value, "__array__")


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) or hasattr(value, "__getitem__")


def _tensors(schema: Schema, graph: Any) -> Mapping[str, Any] | None:
    """A graph's tensors under PyTorch Geometric's keys, or None if this is no graph."""
    # A library that nobody has imported has made no graph, so none is imported here.
    pyg, networkx = sys.modules.get("torch_geometric.data"), sys.modules.get("networkx")
    if pyg and isinstance(graph, pyg.Data):
        tensors: Mapping[str, Any] = graph._store._mapping
        return tensors
    if pyg and isinstance(graph, pyg.HeteroData):
        raise TypeError("a model takes graphs of one kind of node; call to_homogeneous() first")
    if isinstance(graph, Mapping):
        return graph
    if networkx and isinstance(graph, networkx.Graph):
        return _networkx.tensors(schema, graph)
    if isinstance(graph, tuple) and len(graph) in (2, 3) and _is_array(graph[1]):
        only_weights = schema.edge_weights and not schema.edges.fields
        keys = ("x", "edge_index", "edge_weight" if only_weights else "edge_attr")
        return dict(zip(keys, graph, strict=False))
    return None


def _part(schema: Schema, tensors: Mapping[str, Any]) -> Part:
    is_plain = type(tensors) is dict and "torch" in sys.modules
    if is_plain and schema.shortcut and (part := schema.shortcut.part(tensors)):
        return part
    edge_index = _edge_index(tensors.get("edge_index"), schema.reads_arcs)
    arcs = edge_index.shape[1]
    attributes, labels = _side(schema.nodes, tensors, None)
    edge_attributes, edge_labels = _side(schema.edges, tensors, arcs)
    weights = None
    if schema.edge_weights:
        weights = _rows(Field("edge_weight", 1), "edge", tensors, arcs)
    if attributes is not None:
        nodes = len(attributes)
    else:
        nodes = len(labels) if labels is not None else _count_nodes(tensors, edge_index)
    ends, ids = _ends(tensors, nodes), tensors.get(_networkx.IDS, [])
    numbers = [
        None if rows is None else rows.ravel() for rows in (attributes, edge_attributes, weights)
    ]
    return Part(ends, edge_index.ravel(), numbers, [labels or [], edge_labels or [], ids])


def _numbers(key: str, value: Any) -> NDArray[Any]:
    if hasattr(value, "is_sparse"):
        try:
            array: NDArray[Any] = value.numpy()
        except (RuntimeError, TypeError):
            # It is on a GPU, has a gradient, is sparse, or has a type that numpy lacks.
            value = value.to_dense()
            array = (value.float() if value.is_floating_point() else value).numpy(force=True)
    else:
        try:
            array = np.asarray(value)
        except ValueError:
            raise ValueError(f"the rows of {key} differ in length") from None
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{key} must hold numbers, and holds {array.dtype}")
    return array


def _whole_numbers(key: str, value: Any) -> NDArray[np.int64]:
    array = _numbers(key, value)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{key} must hold integers, and holds {array.dtype}")
    return array.astype(np.int64, copy=False)


def _edge_index(value: Any, is_needed: bool) -> NDArray[np.int64]:
    if value is None and is_needed:
        raise ValueError("the graph has no edge_index; give one of shape [2, 0] if it has no edges")
    array = _whole_numbers("edge_index", () if value is None else value)
    if array.ndim == 2 and len(array) == 2:
        return array
    if array.size == 0:
        return array.reshape(2, 0)
    hint = "; transpose it" if array.shape[1:] == (2,) else ""
    raise ValueError(f"edge_index must have the shape [2, edges], not {list(array.shape)}{hint}")


def _by_name(field: Field, value: Any) -> Any:
    """The model's columns of a data frame, unless either has no names for them."""
    names = list(getattr(value, "columns", ()))
    if not field.columns or not any(isinstance(name, str) for name in names):
        return value
    if missing := [column for column in field.columns if column not in names]:
        raise ValueError(f"the model reads the column {missing[0]!r}, and {field.key} has {names}")
    return value[list(field.columns)]


def _rows(field: Field, noun: str, tensors: Mapping[str, Any], count: int | None) -> Floats:
    key, width, value = field.key, field.width, tensors.get(field.key)
    if value is None:
        if count == 0:
            return np.empty((0, width), np.float32)
        raise ValueError(f"the model reads {key} from each {noun}, and the graph has none")
    array = _numbers(key, _by_name(field, value))
    if array.ndim == 0 or array.size != len(array) * width:
        raise ValueError(
            f"the model reads {key} with {width} numbers for each {noun}, "
            f"and this one has the shape {list(array.shape)}"
        )
    if count is not None and len(array) != count:
        raise ValueError(f"{key} has {len(array)} rows, and the graph has {count} {noun}s")
    return array.astype(np.float32, copy=False).reshape(-1, width)


def _side(
    side: Side, tensors: Mapping[str, Any], count: int | None
) -> tuple[Floats | None, list[str] | None]:
    """The attributes and the labels of the nodes, or of `count` arcs."""
    if side.labels and tensors.get(side.label_key) is None:
        return _one_hot(side, tensors, count)
    rows = None
    for field in side.fields:
        if field.of_graph:
            part = _copies(field, tensors, count)
        else:
            part = _rows(field, side.noun, tensors, count)
        rows, count = part if rows is None else np.hstack([rows, part]), len(part)
    if not side.labels:
        return rows, None
    labels = _names(tensors[side.label_key])
    if count is not None and len(labels) != count:
        raise ValueError(f"there are {len(labels)} labels for {count} {side.noun}s")
    return rows, labels


def _copies(field: Field, tensors: Mapping[str, Any], nodes: int | None) -> Floats:
    if nodes is None:
        nodes = _count_nodes(tensors, _edge_index(tensors.get("edge_index"), False))
    sizes = np.diff(_ends(tensors, nodes), prepend=0)
    given = tensors.get(field.key)
    rows = np.empty(0) if given is None else _numbers(field.key, given)
    if rows.size != len(sizes) * field.width:
        raise ValueError(f"the model reads {field.key} with {field.width} numbers for each graph")
    return rows.astype(np.float32).reshape(-1, field.width).repeat(sizes, 0)


def _names(labels: Any) -> list[str]:
    listed: Sequence[Any] = labels.reshape(-1).tolist() if _is_array(labels) else labels
    return [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in listed]


def _one_hot(
    side: Side, tensors: Mapping[str, Any], count: int | None
) -> tuple[Floats | None, list[str]]:
    """As `TUDataset` gives them: any attributes, and then a column for each label."""
    width, key = sum(field.width for field in side.fields), side.usual_key
    expected = (
        f"the model reads a label from each {side.noun} ({', '.join(side.labels[:12])}): give "
        f"them as {side.label_key}, or as {len(side.labels)} one-hot columns at the end of {key}"
    )
    try:
        rows = _rows(Field(key, width + len(side.labels)), side.noun, tensors, count)
    except ValueError as error:
        raise ValueError(f"{expected}; {error}") from None
    places = rows[:, width:].argmax(1)
    if not np.array_equal(rows[:, width:], np.equal.outer(places, range(len(side.labels)))):
        raise ValueError(f"{expected}; those columns are not one-hot")
    return rows[:, :width] if width else None, [side.labels[i] for i in places]


def _count_nodes(tensors: Mapping[str, Any], edge_index: NDArray[np.int64]) -> int:
    if (count := tensors.get("num_nodes")) is not None:
        if not 0 <= count < 2**32:
            raise ValueError(f"no graph has {count} nodes")
        return int(count)
    lists = (tensors[key] for key in ("x", "pos", "batch") if tensors.get(key) is not None)
    return next(map(len, lists), int(edge_index.max(initial=-1)) + 1)


def _ends(tensors: Mapping[str, Any], nodes: int) -> list[int]:
    if tensors.get("batch") is None:
        return [nodes]
    batch = _whole_numbers("batch", tensors["batch"])
    if batch.shape != (nodes,) or (np.diff(batch, prepend=0) < 0).any():
        raise ValueError(f"batch must give each of the {nodes} nodes its graph, ascending from 0")
    if tensors.get("ptr") is not None:
        graphs = len(tensors["ptr"]) - 1
    elif batch.max(initial=0) <= nodes:
        graphs = 0
    else:
        raise ValueError(f"batch names graph {batch[-1]} for {nodes} nodes; count graphs from 0")
    ends: list[int] = np.bincount(batch, minlength=graphs).cumsum().tolist()
    return ends
