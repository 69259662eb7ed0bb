"""What a model reads from a graph."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ._core import Shortcut


@dataclass(frozen=True)
class Field:
    """A tensor with a row for each node or arc, such as `x`."""

    key: str
    width: int
    columns: Sequence[str] = ()
    #: It belongs to the whole graph, and each node is given a copy.
    of_graph: bool = False


@dataclass(frozen=True)
class Side:
    """What is read from the nodes, or from the arcs."""

    noun: str
    fields: Sequence[Field]
    #: The categories that a model of the command line knows. They come under `label_key`, or as
    #: one-hot columns at the end of `usual_key`.
    labels: Sequence[str]
    label_key: str
    usual_key: str

    @property
    def columns(self) -> list[str]:
        return [
            field.columns[i] if field.columns else f"{field.key}[{i}]"
            for field in self.fields
            for i in range(field.width)
        ]


@dataclass(frozen=True)
class Schema:
    nodes: Side
    edges: Side
    edge_weights: bool
    reads_arcs: bool
    labels_are_ids: bool
    #: If the model reads no more than one can take.
    shortcut: Shortcut | None
    #: If it takes SMILES: the featurizer's name, and whether that gives chirality.
    featurizer: tuple[str, bool] | None

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> "Schema":
        """From the core's description of a model."""

        def side(noun: str, prefix: str, usual_key: str) -> Side:
            width, fields = facts[f"{prefix}attributes"], facts[f"{noun}_fields"]
            fields = fields or [{"key": usual_key, "width": width}] * (width > 0)
            names = iter(facts[f"{noun}_columns"])
            known = [Field(**f | {"columns": list(islice(names, f["width"]))}) for f in fields]
            return Side(noun, known, facts[f"{prefix}labels"], f"{prefix}label", usual_key)

        nodes, edges = side("node", "", "x"), side("edge", "edge_", "edge_attr")
        weights = Field("edge_weight", int(facts["edge_weights"]))
        fields = [*nodes.fields, *(edges.fields or [Field("edge_attr", 0)]), weights]
        is_plain = len(nodes.fields) == 1 and len(fields) == 3 and not fields[0].of_graph
        is_plain = is_plain and not nodes.labels and not edges.labels
        shortcut = Shortcut([(sys.intern(f.key), f.width) for f in fields]) if is_plain else None
        stored = facts["featurizer"]
        featurizer = stored and (stored["columns"], stored["chirality"])
        flags = facts["edge_weights"], facts["reads_arcs"], facts["labels_are_ids"]
        return cls(nodes, edges, *flags, shortcut, featurizer)
