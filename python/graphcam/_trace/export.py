"""The traced values as the Rust library's `Program`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .follow import Followed
from .inputs import Input
from .values import Domain, Value, ancestors

_OPERAND_DOMAINS = {"Gather": Domain.Node, "Reduce": Domain.Arc, "Pool": Domain.Node}


class Export:
    """Only what the outputs need is written, and only the inputs that it reads are asked for."""

    def __init__(self, followed: Followed, inputs: Mapping[str, Input]) -> None:
        self.instructions: list[dict[str, Any]] = []
        self.tensors: list[NDArray[np.float32]] = []
        self._numbers: dict[tuple[Value, Domain], int] = {}
        self._tensor_numbers: dict[tuple[Any, bytes], int] = {}
        live = ancestors([followed.logits])
        read = [inputs[value.setting] for value in live if value.op == "Input"]
        read.sort(key=lambda given: (given.key not in ("x", "edge_attr"), -given.domain, given.key))
        weights = [given for given in read if (given.key, given.width) == ("edge_weight", 1)]
        self.edge_weights = bool(weights)
        self.nodes = [given for given in read if given.domain != Domain.Arc]
        self.edges = [
            given for given in read if given.domain == Domain.Arc and given not in weights
        ]
        for value in live:
            if value.op != "Constant":
                self._number(value, value.domain)
        domain = Domain.Node if followed.node_level else Domain.Graph
        self.output = self._number(followed.logits, domain)
        self.layers = [
            {"kind": kind, "value": self._number(value, Domain.Node)}
            for kind, value in _layers(followed, live)
        ]

    def _push(self, op: Any, domain: Domain, width: int) -> int:
        self.instructions.append({"op": op, "domain": domain.name, "width": width})
        return len(self.instructions) - 1

    def _tensor(self, tensor: Tensor) -> int:
        matrix = tensor.float().reshape(len(tensor), -1).numpy()
        key = matrix.shape, matrix.tobytes()
        if key not in self._tensor_numbers:
            self._tensor_numbers[key] = len(self.tensors)
            self.tensors.append(matrix)
        return self._tensor_numbers[key]

    def _number(self, value: Value, domain: Domain) -> int:
        """The instruction that gives `value` with a row for each of `domain`."""
        if (value, domain) not in self._numbers:
            if value.op == "Constant":
                number = self._constant(value.tensors[0].float(), domain)
            elif value.op == "Truncated":
                number = self._number(value.inputs[0], domain)
            elif value.domain == domain:
                number = self._push(self._op(value), domain, value.width)
            else:
                whole = self._number(value, Domain.Graph)
                number = self._push({"Broadcast": whole}, domain, value.width)
            self._numbers[value, domain] = number
        return self._numbers[value, domain]

    def _constant(self, row: Tensor, domain: Domain) -> int:
        if row.isfinite().all():
            return self._push({"Constant": self._tensor(row)}, domain, len(row))
        # A file holds only finite numbers, so the others are divisions by 0.
        parts = row.nan_to_num(0, 1, -1), torch.isfinite(row).float()
        a, b = (self._constant(part, domain) for part in parts)
        return self._push({"Binary": {"kind": "Div", "a": a, "b": b}}, domain, len(row))

    def _input(self, value: Value, first: int, width: int) -> Any:
        side = self.nodes if value.domain == Domain.Node else self.edges
        keys = [given.key for given in side]
        if value.setting not in keys:
            return "Weight"
        if side is self.nodes and width == sum(given.width for given in side):
            return "Features"
        return {
            "Attributes": {"first": first + sum(g.width for g in side[: keys.index(value.setting)])}
        }

    def _op(self, value: Value) -> Any:
        op, setting = value.op, value.setting
        if op == "Input":
            return self._input(value, 0, value.width)
        if op == "Slice" and value.inputs[0].op == "Input":
            return self._input(value.inputs[0], setting, value.width)
        if op == "Lookup" and (index := value.inputs[0]).op == "Input":
            # Raw, as an integer model scales its features.
            given = self._input(index, 0, 0)
            operands = [self._push(given, index.domain, 1)]
        else:
            operands = [
                self._number(v, _OPERAND_DOMAINS.get(op, value.domain)) for v in value.inputs
            ]
        tensors, x = [self._tensor(tensor) for tensor in value.tensors], next(iter(operands), None)
        parts: Any
        match op:
            case "NodeCount" | "Added":
                return op
            case "Degree":
                parts = _arcs(setting)
            case "Lookup":
                parts = {"index": x, "table": tensors[0]}
            case "Dense":
                parts = {"input": x, "affine": {"weight": tensors[0], "bias": tensors[1]}}
            case "Binary":
                parts = {"kind": setting, "a": x, "b": operands[1]}
            case "Select":
                parts = dict(zip(("condition", "yes", "no"), operands, strict=True))
            case "Concat":
                parts = operands
            case "Repeat":
                parts = x
            case "Reduce":
                parts = {"input": x, "reducer": setting[0], "arcs": _arcs(setting[1])}
            case _:
                names = {
                    "Unary": "function",
                    "LayerNorm": "epsilon",
                    "Slice": "first",
                    "Gather": "end",
                }
                parts = {"input": x, (names | {"Fold": "reducer", "Pool": "reducer"})[op]: setting}
        return {op: parts}


def _arcs(setting: tuple[str, str]) -> dict[str, str]:
    return {"end": setting[0], "loops": setting[1]}


def _layers(followed: Followed, live: list[Value]) -> list[tuple[str, Value]]:
    """Each layer ends where the next begins, and the last at what is pooled or returned."""
    starts = {value: kind for kind, value in followed.trace.layers if value in set(live)}
    starts = {value: kind for value, kind in starts.items() if value.domain == Domain.Node}
    head = ancestors([followed.logits], lambda value: value.domain == Domain.Graph)
    pooled = [value.inputs[0] for value in head if value.op == "Pool"]
    ends = [v for v in [*pooled, followed.logits] if v.domain == Domain.Node]
    if not starts or not ends:
        return []
    marks = sorted(starts, key=lambda value: value.number)
    last = max(ends, key=lambda value: (value.width > 1, value.number))
    kinds = ["input", *(starts[value] for value in marks)]
    return list(zip(kinds, marks + [last] * (last.number > marks[-1].number), strict=False))
