"""A networkx graph as PyTorch Geometric's tensors."""

from collections.abc import Mapping, Sequence
from typing import Any

from ._schema import Field, Schema, Side

#: The key of the nodes' own names. No tensor can have it.
IDS = "node ids"

#: What node-link JSON calls them.
_ALIASES = {"edge_attr": "x", "edge_weight": "weight", "edge_label": "label"}

Rows = Sequence[tuple[Any, Mapping[str, Any]]]


def tensors(schema: Schema, graph: Any) -> dict[str, Any]:
    """Nodes are numbered in the order of `graph.nodes`. An undirected edge is two arcs."""
    numbers = {node: number for number, node in enumerate(graph)}
    arcs = [((u, v), data) for u, v, data in graph.edges(data=True)]
    if not graph.is_directed():
        arcs += [((v, u), data) for (u, v), data in arcs if u != v]
    found = {
        "num_nodes": len(numbers),
        "edge_index": [[numbers[ends[end]] for ends, _ in arcs] for end in (0, 1)],
        IDS: [str(node) for node in numbers],
    }
    if schema.edge_weights:
        found["edge_weight"] = _values(Field("edge_weight", 1), "edge", arcs)
    found |= {f.key: graph.graph.get(f.key) for f in schema.nodes.fields if f.of_graph}
    nodes = list(graph.nodes(data=True))
    if schema.labels_are_ids:
        nodes = [(node, {"label": node} | data) for node, data in nodes]
    return found | _side(schema.nodes, nodes) | _side(schema.edges, arcs)


def _side(side: Side, rows: Rows) -> dict[str, Any]:
    fields = [*side.fields, *[Field(side.label_key, 1)] * bool(side.labels)]
    return {field.key: _values(field, side.noun, rows) for field in fields if not field.of_graph}


def _values(field: Field, noun: str, rows: Rows) -> list[Any]:
    keys = list(dict.fromkeys([field.key, _ALIASES.get(field.key, field.key)]))

    def value(name: Any, data: Mapping[str, Any]) -> Any:
        if field.columns and all(column in data for column in field.columns):
            return [data[column] for column in field.columns]
        for key in keys:
            if key in data:
                return data[key].tolist() if hasattr(data[key], "tolist") else data[key]
        ways = [*map(repr, keys), *[f"all of {list(field.columns)}"] * bool(field.columns)]
        raise ValueError(f"{noun} {name!r} needs the attribute {' or '.join(ways)}")

    return [value(name, data) for name, data in rows]
