"""The activations of `torch.nn.functional`."""

import math
from typing import Any

from ..state import TRACE
from ..symbolic import Symbolic, lift
from .arithmetic import binary, choose, unary
from .registry import define, operation


def _linked(link: str, logits: Symbolic, result: Any) -> Any:
    """Notes `result`, in case it is what `forward` returns: CAM explains what comes before it."""
    TRACE.get().links[tuple(result.cells.reshape(-1).tolist())] = link, logits.cells.clone()
    return result


def _is_whole_row(x: Symbolic, dim: int) -> bool:
    return x.place(dim) != x.axis and x.cells.shape[dim] == x.cells.numel()


def _implied(x: Symbolic, dim: int | None) -> int:
    """What torch takes if `dim` is left out."""
    return (0 if x.ndim in (0, 1, 3) else 1) if dim is None else dim


@operation("softmax")
def softmax(x: Symbolic, dim: int | None = None, *_: Any, **__: Any) -> Any:
    dim = _implied(x, dim)
    weights = (x - x.amax(dim, keepdim=True)).exp()
    result = weights / weights.sum(dim, keepdim=True)
    return _linked("Softmax", x, result) if _is_whole_row(x, dim) else result


@operation("log_softmax")
def log_softmax(x: Symbolic, dim: int | None = None, *_: Any, **__: Any) -> Any:
    dim = _implied(x, dim)
    shifted = x - x.amax(dim, keepdim=True)
    result = shifted - shifted.exp().sum(dim, keepdim=True).log()
    return _linked("LogSoftmax", x, result) if _is_whole_row(x, dim) else result


@operation("elu")
def elu(x: Symbolic, alpha: float = 1.0) -> Any:
    curve = unary("Elu", x)
    return curve if alpha == 1 else binary("Leaky", curve, alpha)


@operation("gelu")
def gelu(x: Symbolic, approximate: str = "none") -> Any:
    if approximate == "none":
        return unary("Gelu", x)
    return x * 0.5 * (1 + (math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)).tanh())


@operation("softplus")
def softplus(x: Symbolic, beta: float = 1.0, threshold: float = 20.0) -> Any:
    curve = unary("Softplus", x * beta) / beta
    return curve if threshold >= 20 else choose(x * beta > threshold, x, curve)


@operation("prelu")
def prelu(x: Symbolic, weight: Any) -> Any:
    shape = [-1, *[1] * (x.ndim - 2)] if weight.numel() > 1 else []
    return binary("Leaky", x, weight.view(shape))


@operation("logit")
def logit(x: Any, eps: float | None = None) -> Any:
    x = x if eps is None else x.clamp(eps, 1 - eps)
    return (x / (1 - x)).log()


@operation("glu")
def glu(x: Symbolic, dim: int = -1) -> Any:
    value, gate = x.chunk(2, dim)
    return value * gate.sigmoid()


define(
    {
        "relu": lambda x: unary("Relu", x) if x.is_floating_point() else x.clamp(min=0),
        "relu6": lambda x: x.clamp(0, 6),
        "leaky_relu": lambda x, negative_slope=0.01: binary("Leaky", x, negative_slope),
        "rrelu": lambda x, lower=1 / 8, upper=1 / 3, training=False: binary(
            "Leaky", x, (lower + upper) / 2
        ),
        "selu": lambda x: elu(x, 1.6732632423543772) * 1.0507009873554805,
        "celu": lambda x, alpha=1.0: x.relu() + elu(x.clamp(max=0) / alpha) * alpha,
        "silu": lambda x: unary("Silu", x),
        "mish": lambda x: x * softplus(x).tanh(),
        "tanh": lambda x: unary("Tanh", x),
        "sigmoid expit": lambda x: _linked("Sigmoid", x, unary("Sigmoid", x)),
        "log_sigmoid logsigmoid": lambda x: -softplus(lift(-x)),
        "softmin": lambda x, dim=None, **_: softmax(lift(-x), dim),
        "softsign": lambda x: x / (1 + x.abs()),
        "hardtanh": lambda x, min_val=-1.0, max_val=1.0: x.clamp(min_val, max_val),
        "hardsigmoid": lambda x: (x / 6 + 0.5).clamp(0, 1),
        "hardswish": lambda x: x * (x / 6 + 0.5).clamp(0, 1),
        "hardshrink": lambda x, lambd=0.5: choose(x.abs() > lambd, x, 0.0),
        "softshrink": lambda x, lambd=0.5: x - x.clamp(-lambd, lambd),
        "tanhshrink": lambda x: x - x.tanh(),
        "threshold": lambda x, threshold, value: choose(x > threshold, x, value),
    }
)
