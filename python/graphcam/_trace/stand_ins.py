"""The few parts of PyG that sort or pad for speed, and what they come to for one graph."""

import contextlib
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import torch
import torch_geometric
from torch import nn
from torch_geometric.nn import Aggregation, HeteroLinear
from torch_geometric.nn.models.rev_gnn import InvertibleModule
from torch_geometric.utils import to_dense_batch

from . import remedies
from .refusal import Refusal
from .rows import NODES
from .symbolic import Symbolic

_ORIGINAL = to_dense_batch


def _dense_batch(
    x: Any,
    batch: Any = None,
    fill_value: Any = 0.0,
    max_num_nodes: Any = None,
    batch_size: Any = None,
) -> Any:
    if not isinstance(x, Symbolic):
        return _ORIGINAL(x, batch, fill_value, max_num_nodes, batch_size)
    if x.rows != NODES or not (batch is None or batch.is_uniform):
        raise Refusal("it lines up each node's neighbours", remedies.UNORDERED)
    if max_num_nodes is not None:
        raise Refusal(f"it cuts or pads each graph to {max_num_nodes} nodes", remedies.ANY_SIZE)
    return x.unsqueeze(0).clone(), torch.ones(1, x.size(0), dtype=torch.bool)


def _hetero_linear(layer: Any, x: Any, type_vec: Any) -> Any:
    each = (x @ layer.weight).movedim(0, -2)
    chosen = (each * torch.eye(layer.num_types)[type_vec].unsqueeze(-1)).sum(-2)
    return chosen if layer.bias is None else chosen + layer.bias[type_vec]


@contextlib.contextmanager
def standing_in(module: nn.Module) -> Iterator[None]:
    """`module` must be a copy. What is changed outside of it is put back."""
    part: Any
    for part in module.modules():
        if type(part).forward is HeteroLinear.forward:
            part.forward = partial(_hetero_linear, part)
        elif isinstance(part, Aggregation):
            part.assert_sorted_index = lambda index: None
        elif isinstance(part, InvertibleModule):
            part.disable = True
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.object(torch_geometric.backend, "use_segment_matmul", False))
        for loaded in list(sys.modules.values()):
            if getattr(loaded, "__dict__", {}).get("to_dense_batch") is _ORIGINAL:
                stack.enter_context(mock.patch.object(loaded, "to_dense_batch", _dense_batch))
        yield
