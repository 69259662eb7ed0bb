"""Normalisations."""

from typing import Any

import torch

from ..state import cells, values
from ..symbolic import Symbolic, lift
from .registry import define, operation


def _affine(x: Any, weight: Any, bias: Any, shape: Any) -> Any:
    x = x if weight is None else x * weight.view(shape)
    return x if bias is None else x + bias.view(shape)


def _standardised(x: Any, dims: list[int], eps: float) -> Any:
    centred = x - x.mean(dims, keepdim=True)
    return centred / ((centred * centred).mean(dims, keepdim=True) + eps).sqrt()


def _by_channel(
    x: Any, dims: list[int], statistics: Any, weight: Any, bias: Any, eps: float
) -> Any:
    shape = [-1, *[1] * (x.ndim - 2)]
    if statistics is None:
        return _affine(_standardised(x, dims, eps), weight, bias, shape)
    mean, variance = (each.double().view(shape) for each in statistics)
    factor = (variance + eps).rsqrt() * (1 if weight is None else weight.view(shape))
    return _affine((x - mean) * factor, None, bias, shape)


@operation("batch_norm")
def batch_norm(
    x: Symbolic,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: Any = None,
    eps: float = 1e-5,
) -> Any:
    statistics = None if training else (running_mean, running_var)
    return _by_channel(x, [0, *range(2, x.ndim)], statistics, weight, bias, eps)


@operation("instance_norm")
def instance_norm(
    x: Symbolic,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    use_input_stats: bool = True,
    momentum: Any = None,
    eps: float = 1e-5,
) -> Any:
    statistics = None if use_input_stats else (running_mean, running_var)
    return _by_channel(x, list(range(2, x.ndim)), statistics, weight, bias, eps)


@operation("layer_norm")
def layer_norm(
    x: Symbolic, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> Any:
    shape = list(normalized_shape)
    is_row = x.axis is None or x.axis < x.ndim - len(shape)
    if is_row and x.cells.numel() == torch.Size(shape).numel() and eps >= 1e-30:
        row = cells().take(x.cells)
        if row.op != "Constant":
            normal = cells().of(values().make("LayerNorm", [row], setting=eps))
            return _affine(x.with_cells(normal.view(x.cells.shape)), weight, bias, shape)
    return _affine(_standardised(x, list(range(-len(shape), 0)), eps), weight, bias, shape)


@operation("group_norm")
def group_norm(
    x: Any, num_groups: int, weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> Any:
    groups = x.unflatten(1, (num_groups, -1))
    normal = _standardised(groups, list(range(2, groups.ndim)), eps).flatten(1, 2)
    return _affine(normal, weight, bias, [-1, *[1] * (x.ndim - 2)])


@operation("rms_norm")
def rms_norm(x: Any, normalized_shape: Any, weight: Any = None, eps: float | None = None) -> Any:
    squares = (x * x).mean(list(range(-len(normalized_shape), 0)), keepdim=True)
    normal = x / (squares + (torch.finfo(torch.float32).eps if eps is None else eps)).sqrt()
    return _affine(normal, weight, None, list(normalized_shape))


@operation("normalize")
def normalize(x: Any, p: float = 2.0, dim: Any = 1, eps: float = 1e-12) -> Any:
    return x / lift(x).norm(p, dim, keepdim=True).clamp(min=eps)


define(
    {
        "cosine_similarity": lambda a, b, dim=1, eps=1e-8: (
            normalize(a, 2, dim, eps) * normalize(b, 2, dim, eps)
        ).sum(dim),
        "cdist": lambda a, b, p=2.0, **_: (a.unsqueeze(-2) - b.unsqueeze(-3)).norm(p, -1),
        "pairwise_distance": lambda a, b, p=2.0, eps=1e-6, keepdim=False: (a - b + eps).norm(
            p, -1, keepdim
        ),
    }
)
